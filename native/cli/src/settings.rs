//! The flags of one call, laid over the repository's defaults.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use dryfit_engine::catalog::Region;
use dryfit_engine::{Catalog, Cheapest, Input, Options, Simulation, Source};

use crate::args::{Common, Deny, Packing, PackingArgs, Replicas, SimulationArgs};
use crate::cluster::Cluster;
use crate::config::Config;
use crate::sources::Files;
use crate::terminal::Terminal;
use crate::{codes, progress, sources, text};

#[derive(Clone)]
pub struct Settings {
    pub options: Options,
    pub deny: Deny,
    pub base: Vec<PathBuf>,
    /// Under `--cluster`, its objects. They take the place of the base files.
    cluster: Option<Source>,
    /// The file that the defaults came from.
    pub config: Option<PathBuf>,
    namespace: String,
    catalog: Option<Arc<Catalog>>,
}

impl Settings {
    pub fn new(flags: &Common, simulation: &SimulationArgs, terminal: &Terminal) -> Result<Self> {
        Self::with_savings(flags, simulation, false, terminal)
    }

    pub fn with_savings(
        flags: &Common,
        simulation: &SimulationArgs,
        savings: bool,
        terminal: &Terminal,
    ) -> Result<Self> {
        let config = match &flags.config {
            Some(path) => Config::read(path)?,
            None if flags.no_config => Config::default(),
            None => Config::nearest(Path::new("."))?.unwrap_or_default(),
        };
        for code in &flags.allow {
            codes::find(code)?;
        }
        let cluster = flags.cluster.is_asked().then(|| Cluster::connect(&flags.cluster)).transpose()?;
        let namespace = (flags.namespace.clone().or(config.namespace))
            .unwrap_or_else(|| cluster.as_ref().map_or("default", Cluster::namespace).into());
        ensure!(
            is_dns_label(&namespace),
            "\"{namespace}\" is not a namespace. A name has up to 63 lower-case letters, digits and hyphens."
        );

        let objects = cluster.as_ref().map(|it| it.objects(terminal)).transpose()?;
        let controller = cluster.as_ref().and_then(|it| it.controller(terminal));
        let live = (cluster.zip(controller.as_ref()).filter(|_| flags.catalog.is_none()))
            .and_then(|(cluster, controller)| cluster.catalog(controller, flags.region.as_deref(), terminal));

        // A catalog and a region each imply the other, so either flag wins over both defaults.
        let (catalog, region) = match (&flags.catalog, &flags.region) {
            (Some(path), region) => (Some(read_catalog(path)?), region.clone()),
            (None, _) if live.is_some() => (live.map(Arc::new), None),
            (None, region) => {
                let catalog = config.catalog.as_deref().map(read_catalog).transpose()?;
                let fits = |it: &Arc<Catalog>| region.as_ref().is_none_or(|region| *region == it.region);
                (catalog.filter(fits), region.clone().or(config.region))
            }
        };

        let mut options = Options::default();
        if flags.packing.packing.or(config.packing) == Some(Packing::Cheapest) {
            options.packing = dryfit_engine::Packing::Cheapest;
        }
        options.savings = savings;
        options.max_node_cpu = flags.packing.max_node_cpu.or(config.max_node_cpu).map(u32::from);
        options.min_spot_types = flags.packing.min_spot_types.or(config.min_spot_types).map(u32::from);
        options.packing_steps = flags.packing.packing_steps.or(config.packing_steps);
        check_packing(&flags.packing, &options)?;
        options.region = region.or_else(|| Some(catalog.as_ref()?.region.clone()));
        options.karpenter_version = flags.karpenter_version.clone().or(config.karpenter_version);
        options.corrected =
            flags.corrected.unwrap_or(config.corrected || controller.is_some_and(|it| it.provisions));
        options.allow = [config.allow, flags.allow.clone()].concat();
        options.set = config.set.into_iter().map(|(name, value)| (name, value.into())).collect();
        options.set.extend(flags.set.iter().cloned());
        options.passes = simulation.passes;
        options.scale = simulation.scale.iter().cloned().collect();
        options.zones_down = simulation.zone_down.clone();
        options.no_spot = simulation.no_spot;
        options.replicas = match simulation.replicas.or(config.replicas) {
            Some(Replicas::Min) => dryfit_engine::Replicas::Min,
            Some(Replicas::Current) | None => dryfit_engine::Replicas::Current,
            Some(Replicas::Max) => dryfit_engine::Replicas::Max,
        };
        let deny = flags.deny.or(config.deny).unwrap_or(Deny::Errors);
        Ok(Self {
            options,
            deny,
            base: config.base,
            cluster: objects,
            config: config.path,
            namespace,
            catalog,
        })
    }

    pub fn has_cluster(&self) -> bool {
        self.cluster.is_some()
    }

    /// `inputs`, over the cluster if there is one, and else over `base`.
    pub fn files_over(&self, base: &[PathBuf], inputs: &[PathBuf]) -> Result<Files> {
        match &self.cluster {
            Some(cluster) => Ok(Files::read(&[], inputs)?.over(cluster.clone())),
            None => Files::read(base, inputs),
        }
    }

    /// With no input and no cluster, a piped standard input.
    pub fn files(&self, inputs: &[PathBuf], terminal: &Terminal) -> Result<Files> {
        if self.has_cluster() && inputs.is_empty() && sources::is_stdin_redirected() {
            let message = "Standard input is not read. Give - to lay it over the cluster.";
            terminal.complain(|page| text::aside(page, message));
        }
        self.files_over(&self.base, &sources::or_stdin(inputs, self.has_cluster())?)
    }

    pub fn read(&self, sources: &[Source]) -> Input {
        progress::with_bar(sources, |progress| {
            Input::read_with_progress(sources, &self.namespace, &self.options, progress)
        })
    }

    pub fn catalog(&self, input: &Input) -> Result<Arc<Catalog>> {
        if let Some(catalog) = &self.catalog {
            return Ok(catalog.clone());
        }
        let region = input.region(&self.options);
        Catalog::builtin(&region).map(Arc::new).with_context(|| Region::unknown(&region))
    }

    pub fn simulate(&self, input: Input) -> Result<Simulation> {
        let catalog = self.catalog(&input)?;
        Ok(Simulation::run(input, catalog, &self.options)?)
    }
}

fn check_packing(flags: &PackingArgs, options: &Options) -> Result<()> {
    let most = Cheapest::MOST_SPOT_TYPES;
    ensure!(
        options.min_spot_types.is_none_or(|it| it <= most),
        "min-spot-types can be at most {most}, since a launch is offered no more types than that."
    );
    let is_tuned = flags.max_node_cpu.or(flags.min_spot_types).is_some() || flags.packing_steps.is_some();
    ensure!(
        !is_tuned || options.savings || options.packing == dryfit_engine::Packing::Cheapest,
        "--max-node-cpu, --min-spot-types and --packing-steps do not change Karpenter's packing. Add --packing cheapest, or to a plan --savings."
    );
    Ok(())
}

fn read_catalog(path: &Path) -> Result<Arc<Catalog>> {
    let catalog = Catalog::parse(&sources::read_file(path)?);
    catalog.map(Arc::new).map_err(|error| anyhow!("{}:{}: {}.", path.display(), error.line, error.cause))
}

fn is_dns_label(name: &str) -> bool {
    (1..=63).contains(&name.len())
        && name.trim_matches('-') == name
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}
