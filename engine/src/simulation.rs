//! The front door: an input and a catalog go in, and each report can be drawn from the result.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::origin::{Origins, Source};
use crate::base::{Set, text};
use crate::catalog::Catalog;
use crate::cluster::class::Role;
use crate::cluster::{Cluster, WorkloadId};
use crate::explain::Explainer;
use crate::input::Input;
use crate::load::region::{self, DEFAULT_REGION};
use crate::load::{Loaded, Release, Workload, load};
use crate::options::{Options, Query};
use crate::present::{self, Locator};
use crate::report::{Explanation, FORMAT_VERSION, Plan, TypeList, WorkloadExplanation};
use crate::simulate::{Outcome, Simulator};

/// Each trial is a plan of its own, so only this many workloads at 0 replicas are tried.
const MOST_TRIALS: usize = 100;

/// A mistake in the call. Whatever is wrong with the input is a finding instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("\"{0}\" is not a Karpenter version. Write it like v1.14.1.")]
    Version(String),
    #[error("The catalog is for {catalog}, but {asked} was asked for.")]
    Region { asked: String, catalog: String },
    #[error("There is no {what} \"{name}\". The input has {known}.")]
    Unknown { what: &'static str, name: String, known: String },
}

/// A cluster that has been brought to its steady state.
#[derive(Debug)]
pub struct Simulation {
    sources: Vec<Source>,
    origins: Origins,
    cluster: Cluster,
    workloads: Vec<Workload>,
    releases: Vec<Release>,
    outcome: Outcome,
    /// About the input and its pools, and about all that depends on its pods.
    input_findings: Vec<Finding>,
    plan_findings: Vec<Finding>,
    traced: bool,
}

impl Simulation {
    pub fn run(input: Input, catalog: Arc<Catalog>, options: &Options) -> Result<Self, Error> {
        let version = options
            .karpenter_version
            .as_ref()
            .map(|text| text.parse().map_err(|_| Error::Version(text.clone())));
        if let Some(asked) = options.region.as_ref().filter(|&asked| *asked != catalog.region) {
            return Err(Error::Region { asked: asked.clone(), catalog: catalog.region.clone() });
        }
        let Input { sources, mut manifests, .. } = input;
        let region_assumed = options.region.is_none()
            && catalog.region == DEFAULT_REGION
            && region::infer(&manifests).is_none();
        let mut input_findings = core::mem::take(&mut manifests.findings);
        let Loaded { mut cluster, workloads, mut releases } =
            load(&mut manifests, catalog, options, version.transpose()?, &mut input_findings);
        let scalable = || workloads.iter().filter(|it| it.scalable).map(|it| it.id.as_str());
        if let Some(name) = options.scale.keys().find(|&name| scalable().all(|id| id != name)) {
            return Err(Error::Unknown {
                what: "scalable workload",
                name: name.clone(),
                known: text::and(scalable()),
            });
        }

        let outcome = Simulator::new(&mut cluster, &mut releases, options.trace.then_some(&workloads))
            .run(options.passes);
        let explainer = Explainer::new(&cluster, &workloads, &releases, &outcome);
        let mut plan_findings = explainer.verdict_findings();
        plan_findings.extend(explainer.caveats(&manifests, region_assumed));
        plan_findings.extend(try_idle_workloads(&mut cluster, &workloads));
        let (origins, traced) = (manifests.origins, options.trace);
        Ok(Self {
            sources,
            origins,
            cluster,
            workloads,
            releases,
            outcome,
            input_findings,
            plan_findings,
            traced,
        })
    }

    fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.cluster, &self.workloads, &self.releases, &self.outcome)
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    fn locator(&self) -> Locator<'_> {
        Locator::new(&self.sources, &self.origins, &self.cluster.symbols)
    }

    pub fn plan(&self) -> Plan {
        let locator = self.locator();
        let findings = locator.findings(self.input_findings.iter().chain(&self.plan_findings));
        present::plan(&self.explainer(), &locator, findings, self.traced)
    }

    /// Every type's reasons, for each workload and pool that the query leaves. DaemonSets, which
    /// launch no node, are explained only by name.
    pub fn explain(&self, query: &Query) -> Result<Explanation, Error> {
        let (explainer, locator, symbols) = (self.explainer(), self.locator(), &self.cluster.symbols);
        let pool_names: Vec<&str> = self.cluster.pools.iter().map(|pool| &symbols[pool.name()]).collect();
        let pools = select("pool", &pool_names, query.pool.as_deref())?;
        let ids: Vec<&str> = self.workloads.iter().map(|workload| workload.id.as_str()).collect();
        let mut chosen = select("workload", &ids, query.workload.as_deref())?;
        chosen.retain(|&at| {
            query.workload.is_some() || matches!(self.workloads[at].role, Role::Regular | Role::Buffer)
        });

        let workloads = chosen.into_iter().map(|at| WorkloadExplanation {
            id: ids[at].into(),
            pools: pools
                .iter()
                .map(|&pool| present::explanation(&explainer, &locator, WorkloadId::new(at), pool))
                .collect(),
        });
        Ok(Explanation {
            format_version: FORMAT_VERSION,
            region: self.cluster.supply.catalog.region.clone(),
            summary: present::summary(&explainer),
            workloads: workloads.collect(),
            findings: locator.findings(self.input_findings.iter().chain(&self.plan_findings)),
        })
    }

    /// The types that the input's pools allow; with no pool, all of the region's.
    pub fn types(&self) -> TypeList {
        let pools = self.explainer().pool_findings(&Set::default());
        let assumptions = self.plan_findings.iter().filter(|finding| finding.code == "assumptions");
        let catalog = &self.cluster.supply.catalog;
        TypeList {
            format_version: FORMAT_VERSION,
            region: catalog.region.clone(),
            currency: catalog.currency.clone(),
            types: present::types(&self.cluster),
            findings: self.locator().findings(self.input_findings.iter().chain(&pools).chain(assumptions)),
        }
    }
}

/// Plans the first pod of each workload at 0 replicas, and takes it back.
fn try_idle_workloads(cluster: &mut Cluster, workloads: &[Workload]) -> Vec<Finding> {
    let idle = workloads
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((WorkloadId::new(at), it.first_pod.clone()?)));
    let trials = idle.take(MOST_TRIALS).map(|(workload, pod)| {
        let checkpoint = cluster.checkpoint();
        let pod = cluster.add_pod(pod);
        let outcome = Simulator::new(cluster, &mut [], None).try_pod(pod);
        let finding = Explainer::new(cluster, workloads, &[], &outcome).trial_finding(workload, pod);
        cluster.rollback(checkpoint);
        finding
    });
    trials.collect()
}

/// The positions of all `names`, or of the one that is `wanted` or that alone ends in it.
fn select(what: &'static str, names: &[&str], wanted: Option<&str>) -> Result<Vec<usize>, Error> {
    let Some(wanted) = wanted else { return Ok((0..names.len()).collect()) };
    let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&at| test(names[at])).collect()
    };
    let found = [matching(&|name| name == wanted), matching(&|name| name.rsplit('/').next() == Some(wanted))];
    let unknown = || Error::Unknown { what, name: wanted.into(), known: text::and(names) };
    found.into_iter().find(|found| found.len() == 1).ok_or_else(unknown)
}
