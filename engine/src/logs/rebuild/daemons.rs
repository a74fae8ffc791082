//! The DaemonSet overhead that messages show, beyond that of the input's own DaemonSets.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use super::{Rebuilder, Target, requests};
use crate::base::quantity::Quantity;
use crate::base::{Set, names};
use crate::cluster::class::requests_of;
use crate::cluster::pool::pool_key;
use crate::logs::message::Entry;
use crate::manifest::model::{
    Amount, Container, Labels, Manifests, Meta, NodePool, PodSpec, PodTemplate, Strategy, Toleration,
    TolerationOperator, Workload, WorkloadKind,
};
use crate::scheduling::resources::Resources;

const NAME: &str = "overhead-in-log";
/// An instance type has no more pod slots.
const MOST_PODS: Quantity = Quantity::units(737);

impl Rebuilder<'_> {
    /// One DaemonSet stands for all of a pool's, and takes as many pod slots.
    pub(super) fn daemons(&mut self) {
        let given = self.daemon_requests();
        let mut overheads: Vec<(Option<String>, usize, Resources)> = Vec::new();
        for at in self.current() {
            for entry in self.logs.seen[at].message.said.entries().to_vec() {
                if overheads.iter().all(|(pool, ..)| *pool != entry.pool) {
                    let overhead = self.overhead(&entry, self.logs.seen[at].target);
                    overheads.extend(overhead.map(|it| (entry.pool, at, it.minus(&given))));
                }
            }
        }
        let is_uniform = overheads.iter().all(|(.., it)| *it == overheads[0].2);
        for (pool, at, lacking) in overheads.iter().take(if is_uniform { 1 } else { usize::MAX }) {
            let mut selector = Labels::default();
            let name = match pool.as_ref().filter(|_| !is_uniform) {
                Some(name) => {
                    let is_it = |it: &&_| self.is_named(it, name);
                    let Some(pool) = self.manifests.pools.iter().find(is_it) else { continue };
                    selector.set(pool_key(pool), pool.meta.name);
                    format!("{NAME}-{name}")
                }
                None if is_uniform => NAME.into(),
                None => continue,
            };
            if lacking.get(names::PODS) >= Quantity::ONE {
                self.daemon(&name, *at, lacking, selector);
            }
        }
    }

    pub(super) fn is_named(&self, pool: &NodePool, name: &str) -> bool {
        self.manifests.symbols[pool.meta.name] == *name
    }

    /// Of all the input's DaemonSets, whichever nodes they run on.
    pub(super) fn daemon_requests(&self) -> Resources {
        let daemons = self.manifests.workloads.iter().filter(|it| it.kind == WorkloadKind::DaemonSet);
        let mut sum = daemons.fold(Resources::default(), |sum, it| sum.plus(&requests_of(&it.template.spec)));
        // Without the DaemonSets, their pods stand for them.
        if sum == Resources::default() {
            let mut owners = Set::default();
            for pod in &self.manifests.pods {
                let owner = pod.meta.owner.filter(|it| &self.manifests.symbols[it.kind] == "DaemonSet");
                if owner.is_some_and(|it| owners.insert(it.name)) {
                    sum.add(&requests_of(&pod.spec));
                }
            }
        }
        sum
    }

    /// Since v1.5 it is not printed, but a pod of the input can be taken off the total.
    fn overhead(&mut self, entry: &Entry, target: Target) -> Option<Resources> {
        let overhead = match &entry.overhead {
            Some(overhead) => self.resources(overhead),
            None => {
                let total = self.resources(entry.types()?.resources.as_ref()?);
                let Manifests { pods, workloads, .. } = &*self.manifests;
                let spec = match target {
                    Target::Pod(namespace, name) => {
                        &pods.iter().find(|it| (it.meta.namespace, it.meta.name) == (namespace, name))?.spec
                    }
                    Target::Workload(origin) => {
                        &workloads.iter().find(|it| it.meta.origin.same(origin))?.template.spec
                    }
                    _ => return None,
                };
                let rest = total.minus(&requests_of(spec));
                // A pod whose requests were since changed would pass the difference off as overhead.
                let is_plausible = rest.iter().all(|(resource, it)| match resource {
                    names::CPU => it <= Quantity(500 * rest.get(names::PODS).ceil_units().min(1000)),
                    names::MEMORY => it <= Quantity::gibi(rest.get(names::PODS).ceil_units().clamp(0, 1000)),
                    _ => [names::PODS, names::EPHEMERAL_STORAGE].contains(&resource) || it.0 == 0,
                });
                Some(rest).filter(|it| it.first_negative().is_none() && is_plausible)?
            }
        };
        Some(overhead).filter(|it| it.get(names::PODS) <= MOST_PODS)
    }

    fn daemon(&mut self, name: &str, seen: usize, resources: &Resources, node_selector: Labels) {
        let origin = self.origin(&format!("DaemonSet/kube-system/{name}"), seen);
        let [name, namespace] = [name, "kube-system"].map(|it| self.manifests.symbols.intern(it));
        let slots = resources.get(names::PODS) - Quantity::ONE;
        let everything = Toleration {
            key: names::EMPTY,
            operator: TolerationOperator::Exists,
            value: names::EMPTY,
            effect: None,
            origin,
        };
        let spec = PodSpec {
            containers: vec![Container {
                name,
                requests: requests(resources, origin),
                origin,
                ..Container::default()
            }],
            overhead: vec![Amount { resource: names::PODS, quantity: slots, origin }],
            tolerations: vec![everything],
            node_selector,
            origin,
            ..PodSpec::default()
        };
        self.manifests.workloads.push(Workload {
            meta: Meta { name, namespace, origin, ..Meta::default() },
            kind: WorkloadKind::DaemonSet,
            replicas: None,
            selector: None,
            template: PodTemplate { spec: Arc::new(spec), ..PodTemplate::default() },
            strategy: Strategy::Never,
            ordered: false,
            first_ordinal: 0,
            claim_templates: Vec::new(),
        });
    }
}
