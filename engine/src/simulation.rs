//! The front door: an input and a catalog go in, and each report can be drawn from the result.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::base::finding::{Finding, Severity};
use crate::base::order::Order;
use crate::base::origin::Source;
use crate::base::symbol::Sym;
use crate::base::time::Time;
use crate::base::{Map, Set, text};
use crate::catalog::{Catalog, Price};
use crate::cluster::class::Role;
use crate::cluster::{Cluster, WorkloadId};
use crate::disrupt::{self, Disrupter, Facts};
use crate::explain::Explainer;
use crate::explain::written::Given;
use crate::input::Input;
use crate::load::region;
use crate::load::{Loaded, Release, Workload, load};
use crate::manifest::model::Manifests;
use crate::options::{Options, Query};
use crate::present::{self, Locator};
use crate::report::{
    Autoscaler, Consolidation, Explanation, FORMAT_VERSION, Plan, TypeList, WorkloadExplanation,
};
use crate::simulate::{Outcome, Simulator, cheapest};
use crate::supply::Stock;
use crate::{fix, logs, manifest, what_if};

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
    #[error("There is no instance type \"{name}\" in {region}.")]
    InstanceType { name: String, region: String },
    #[error("\"{0}\" is not a time. Write it like 2026-01-31T09:00:00Z.")]
    Time(String),
}

impl core::str::FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| Error::Time(text.into()))
    }
}

/// What a caller knows beyond the text. It is applied each time the text is read again.
pub(crate) trait Amend: core::fmt::Debug + Send + Sync {
    fn apply(&self, manifests: &mut Manifests);
}

/// A cluster that has been brought to its steady state.
#[derive(Debug)]
pub struct Simulation {
    pub(crate) given: Given,
    pub(crate) cluster: Cluster,
    pub(crate) workloads: Vec<Workload>,
    pub(crate) outcome: Outcome,
    pub(crate) options: Options,
    pub(crate) amend: Option<Arc<dyn Amend>>,
    pub(crate) facts: Facts,
    releases: Vec<Release>,
    /// Each with its workload's position.
    autoscalers: Vec<(usize, Autoscaler)>,
    /// By workload id, held pods included.
    pending: Map<String, u32>,
    namespace: String,
    allowed: Set<(Sym, Sym)>,
    /// Whether the catalog was chosen by what the input names.
    region_inferred: bool,
    /// What holds whatever becomes of the pods, and all that depends on that.
    input_findings: Vec<Finding>,
    plan_findings: Vec<Finding>,
    /// About logs and events, which no edit to the manifests can mend.
    seen_findings: Vec<Finding>,
}

impl Simulation {
    pub fn run(mut input: Input, catalog: Arc<Catalog>, options: &Options) -> Result<Self, Error> {
        if let Some(asked) = options.region.as_ref().filter(|&asked| *asked != catalog.region) {
            return Err(Error::Region { asked: asked.clone(), catalog: catalog.region.clone() });
        }
        let stock = Stock::new(catalog, &mut input.manifests.symbols);
        Self::with_stock(input, stock, options)
    }

    /// The same run on other text. `None` if that would call for another catalog or other options.
    pub(crate) fn again(&self, sources: &[Source]) -> Option<Self> {
        self.again_with(sources, &self.options)
    }

    pub(crate) fn again_with(&self, sources: &[Source], options: &Options) -> Option<Self> {
        self.again_without(sources, options, &[])
            .filter(|after| after.region_inferred || !self.region_inferred)
    }

    /// On the same catalog, whatever the text names, and without the pools of these names.
    pub(crate) fn again_without(
        &self,
        sources: &[Source],
        options: &Options,
        pools: &[&str],
    ) -> Option<Self> {
        let mut manifests = manifest::read(sources, &self.namespace, self.cluster.symbols.clone());
        logs::read(sources, &self.namespace, &mut manifests);
        self.amend.iter().for_each(|amend| amend.apply(&mut manifests));
        manifests.pools.retain(|it| !pools.contains(&&manifests.symbols[it.meta.name]));
        let input = Input { sources: sources.into(), namespace: self.namespace.clone(), manifests };
        Self::with_stock(input, self.cluster.supply.stock(), options).ok()
    }

    fn with_stock(input: Input, stock: Stock, options: &Options) -> Result<Self, Error> {
        let version = options
            .karpenter_version
            .as_ref()
            .map(|text| text.parse().map_err(|_| Error::Version(text.clone())));
        let region_inferred = options.region.is_none() && input.region(options) == stock.catalog.region;
        let Input { sources, namespace, mut manifests } = input;
        let region_assumed = region_inferred && region::infer(&manifests).is_none();
        let mut input_findings = core::mem::take(&mut manifests.findings);
        let mut outages = what_if::apply(&mut manifests, options);
        let Loaded { mut cluster, workloads, mut releases } =
            load(&mut manifests, stock, options, version.transpose()?, &mut input_findings);
        for error in unknown_names(&cluster, &workloads, options) {
            let Error::Unknown { name, what, .. } = &error else { continue };
            if !options.lenient {
                return Err(error);
            }
            outages.retain(|it| !it.message.starts_with(&what_if::opening(name)));
            let message =
                format!("The options name the {what} {name}, which is not there, so that part is ignored.");
            outages.push(Finding::warning("option-ignored", message));
        }
        input_findings.extend(outages);
        let autoscalers = autoscalers(&manifests, &cluster, &workloads);

        let (traced, packing) = (options.trace.then_some(&workloads[..]), options.packed());
        let outcome = cheapest::run(&mut cluster, &mut releases, traced, options.passes, packing);
        let given = Given::take(sources, &mut manifests, &cluster.symbols);
        let explainer = Explainer::new(&cluster, &given, &workloads, &releases, &outcome);
        input_findings.extend(explainer.lints());
        let mut plan_findings = explainer.verdict_findings();
        explainer.qualify_by_logs(&mut plan_findings, &manifests.logs);
        let seen_findings = explainer.seen_findings(&manifests.logs, &mut plan_findings);
        plan_findings.extend(explainer.caveats(&manifests, region_assumed));
        plan_findings.extend(packing.and_then(|it| explainer.fragility(it)));
        explainer.qualify_by_placeholders(&mut input_findings, &mut plan_findings);
        let count = |id| (explainer.pending(id).len() + explainer.held(id)) as u32;
        let pending = workloads
            .iter()
            .enumerate()
            .map(|(at, it)| (it.id.clone(), count(WorkloadId::new(at))))
            .collect();
        plan_findings.extend(try_idle_workloads(&mut cluster, &given, &workloads));
        let facts = Facts::take(&mut manifests, &cluster.symbols);
        let (options, allowed) = (options.clone(), manifests.allowed);
        Ok(Self {
            given,
            cluster,
            workloads,
            outcome,
            options,
            amend: None,
            facts,
            releases,
            autoscalers,
            pending,
            namespace,
            allowed,
            region_inferred,
            input_findings,
            plan_findings,
            seen_findings,
        })
    }

    pub(crate) fn explainer(&self) -> Explainer<'_> {
        Explainer::new(&self.cluster, &self.given, &self.workloads, &self.releases, &self.outcome)
    }

    pub(crate) fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub(crate) fn locator(&self) -> Locator<'_> {
        Locator::new(&self.given.sources, &self.given.origins, &self.cluster.symbols)
    }

    /// `None` if there is no such workload.
    pub(crate) fn pending_of(&self, workload: &str) -> Option<u32> {
        self.pending.get(workload).copied()
    }

    pub(crate) fn hourly_cost(&self) -> Price {
        Price(self.cluster.nodes().filter_map(|(_, node)| Some(node.launch.as_ref()?.price.0)).sum())
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.seen_findings.iter().chain(&self.input_findings).chain(&self.plan_findings)
    }

    /// Errors and warnings, allowed or not.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Finding> {
        self.findings().skip(self.seen_findings.len()).filter(|it| it.severity != Severity::Note)
    }

    /// By the options, or by the annotation on its workload or on an object that it points at.
    pub(crate) fn is_allowed(&self, finding: &Finding) -> bool {
        let by_annotation = |code: Sym| {
            let workload = self.workloads.iter().find(|it| Some(&it.id) == finding.workload.as_ref());
            let origins = finding.origins.iter().copied().chain(workload.map(|it| it.origin));
            origins
                .filter_map(|it| self.given.origins.get(it))
                .any(|it| self.allowed.contains(&(it.object, code)))
        };
        self.options.allow.iter().any(|it| it == finding.code)
            || (!self.allowed.is_empty()
                && self.cluster.symbols.find(finding.code).is_some_and(by_annotation))
    }

    pub fn plan(&self) -> Plan {
        let (explainer, locator) = (self.explainer(), self.locator());
        let notes = explainer.narrow_fits().into_iter().chain(explainer.surprises());
        let findings = self.findings().cloned().chain(notes).filter(|it| !self.is_allowed(it)).collect();
        let findings = fix::with_fixes(self, findings, self.options.fixes);
        let shown =
            findings.iter().filter(|(it, _)| !self.is_allowed(it)).map(|(it, fixes)| (it, fixes.clone()));
        let mut plan = present::plan(&explainer, &locator, locator.with_fixes(shown), self.options.trace);
        self.autoscalers
            .iter()
            .for_each(|&(at, autoscaler)| plan.workloads[at].autoscaler = Some(autoscaler));
        plan.packing = if cfg!(dryfit_compact) { None } else { fix::thrift::packings(self) };
        plan
    }

    /// What Karpenter would remove or replace from the steady state, with the clock standing at `at`,
    /// and why each other node stays. The simulation is left as it was.
    pub fn consolidate(&mut self, at: Time) -> Consolidation {
        let checkpoint = self.cluster.checkpoint();
        let traced = self.options.trace;
        let (mut report, own) = self.disrupter(at).preview(traced);
        self.cluster.rollback(checkpoint);
        let findings = own.iter().chain(self.findings()).filter(|it| !self.is_allowed(it));
        report.findings = self.locator().findings(findings);
        report
    }

    /// It changes the cluster.
    pub(crate) fn disrupter(&mut self, at: Time) -> Disrupter<'_> {
        disrupt::pin_volumes(&mut self.cluster, &self.facts);
        let mut disrupter = Disrupter::new(&mut self.cluster, &self.facts, &self.given, &self.workloads, at);
        disrupter.packing = self.options.packed();
        disrupter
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

        let mut types = Vec::new();
        for name in &query.types {
            let (name, region) = (name.clone(), self.cluster.supply.catalog.region.clone());
            types.push(self.cluster.supply.find(&name).ok_or(Error::InstanceType { name, region })?);
        }

        let workloads = chosen.into_iter().map(|at| WorkloadExplanation {
            id: ids[at].into(),
            pools: pools
                .iter()
                .map(|&pool| present::explanation(&explainer, &locator, WorkloadId::new(at), pool, &types))
                .collect(),
        });
        Ok(Explanation {
            format_version: FORMAT_VERSION,
            region: self.cluster.supply.catalog.region.clone(),
            summary: present::summary(&explainer),
            workloads: workloads.collect(),
            findings: locator.findings(self.findings().filter(|it| !self.is_allowed(it))),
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
            findings: self.locator().findings(
                self.input_findings.iter().chain(&pools).chain(assumptions).filter(|it| !self.is_allowed(it)),
            ),
        }
    }
}

/// The workloads and zones that the options name in vain.
fn unknown_names(cluster: &Cluster, workloads: &[Workload], options: &Options) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut check = |what, name: &String, known: &[&str]| {
        if !known.contains(&name.as_str()) {
            errors.push(Error::Unknown { what, name: name.clone(), known: text::and(known) });
        }
    };
    let scalable: Vec<&str> = workloads.iter().filter(|it| it.scalable).map(|it| it.id.as_str()).collect();
    options.scale.keys().for_each(|name| check("scalable workload", name, &scalable));
    if !options.zones_down.is_empty() {
        let occupied = cluster.nodes().filter_map(|(_, node)| node.zone());
        let sold = cluster.supply.zones.iter().map(|zone| zone.name);
        let mut zones = cluster.symbols.sorted(sold.chain(occupied));
        // Regular zones have the shortest names.
        zones.order_by_key(|name| name.len());
        options.zones_down.iter().for_each(|name| check("zone", name, &zones));
    }
    errors
}

fn autoscalers(manifests: &Manifests, cluster: &Cluster, workloads: &[Workload]) -> Vec<(usize, Autoscaler)> {
    // Where two have one target, the first counts, so it is written last.
    let found = manifests.autoscalers.iter().rev().filter_map(|it| {
        let [namespace, kind, name] =
            [it.meta.namespace, it.target.kind, it.target.name].map(|it| &cluster.symbols[it]);
        let is_target = |it: &Workload| {
            it.kind == kind
                && it.id.rsplit('/').next() == Some(name)
                && it.id.split('/').next() == Some(namespace)
        };
        let at = workloads.iter().position(|it| it.scalable && is_target(it))?;
        Some((at, Autoscaler { min: it.min.value, max: it.max.value }))
    });
    found.collect()
}

/// Plans the first pod of each workload at 0 replicas, and takes it back.
fn try_idle_workloads(cluster: &mut Cluster, given: &Given, workloads: &[Workload]) -> Vec<Finding> {
    let idle = workloads
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((WorkloadId::new(at), it.first_pod.clone()?)));
    let trials = idle.take(MOST_TRIALS).map(|(workload, pod)| {
        let checkpoint = cluster.checkpoint();
        let pod = cluster.add_pod(pod);
        let outcome = Simulator::new(cluster, &mut [], None).try_pod(pod);
        let finding = Explainer::new(cluster, given, workloads, &[], &outcome).trial_finding(workload, pod);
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
