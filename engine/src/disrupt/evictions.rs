//! What stands against evicting a pod, and what evicting it costs.

use alloc::vec::Vec;

use super::Facts;
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::time::Time;
use crate::cluster::class::Role;
use crate::cluster::{ClassId, Cluster, Pod};
use crate::load::Workload;
use crate::manifest::model::{Effect, Eviction, Taint};
use crate::scheduling::matching::{selects, tolerates};

/// What it costs to evict an ordinary pod, or to drain a node at all.
pub const UNIT: i64 = 1 << 27;

#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    Annotation(At<Time>),
    /// These hold positions among the PodDisruptionBudgets.
    Budget(usize),
    Budgets(usize, usize),
}

/// A PodDisruptionBudget's pods.
#[derive(Clone, Copy, Default)]
pub struct Health {
    pub healthy: u32,
    pub expected: u32,
}

pub struct Evictions<'a> {
    facts: &'a Facts,
    now: Time,
    /// By workload.
    templates: Vec<Eviction>,
    /// By class: the budgets that select it, and whether a drain evicts it.
    classes: Vec<(Vec<usize>, bool)>,
    pub health: Vec<Health>,
}

impl<'a> Evictions<'a> {
    pub fn new(cluster: &mut Cluster, facts: &'a Facts, workloads: &[Workload], now: Time) -> Self {
        let template = |workload: &Workload| {
            facts.templates.iter().find(|it| it.0.same(workload.origin)).map(|it| it.1).unwrap_or_default()
        };
        let (templates, health) =
            (workloads.iter().map(template).collect(), alloc::vec![Health::default(); facts.budgets.len()]);
        let mut all = Self { facts, now, templates, classes: Vec::new(), health };
        all.learn_classes(cluster);
        if !facts.budgets.is_empty() {
            for (_, pod) in cluster
                .pods()
                .filter(|(_, it)| !it.terminating && cluster.class(it.class).role != Role::Buffer)
            {
                // A pod that the plan has placed gets ready.
                let is_healthy = pod.node.is_some() && !all.of(cluster, pod).1;
                all.count(pod.class, 1, is_healthy);
            }
            workloads
                .iter()
                .filter(|it| it.elsewhere > 0)
                .for_each(|it| all.count(it.class, it.elsewhere, true));
        }
        all
    }

    /// Takes in the classes that were added since the last time.
    pub fn learn_classes(&mut self, cluster: &mut Cluster) {
        let key = cluster.symbols.intern("karpenter.sh/disrupted");
        let disrupted = Taint { key, value: names::EMPTY, effect: Effect::NoSchedule, origin: Origin::NONE };
        for class in &cluster.classes()[self.classes.len()..] {
            let budgets = (0..self.facts.budgets.len()).filter(|&at| {
                let budget = &self.facts.budgets[at];
                budget.meta.namespace == class.namespace
                    && budget
                        .selector
                        .as_ref()
                        .is_some_and(|it| selects(&it.expressions, &class.labels, &cluster.symbols))
            });
            let stays = class.role == Role::Static
                || tolerates(&class.spec.tolerations, &disrupted, &cluster.symbols);
            self.classes.push((budgets.collect(), !stays));
        }
    }

    fn count(&mut self, class: ClassId, pods: u32, are_healthy: bool) {
        for &at in &self.classes[class.index()].0 {
            self.health[at].expected += pods;
            self.health[at].healthy += if are_healthy { pods } else { 0 };
        }
    }

    /// Its annotations, and whether it is not Ready.
    fn of(&self, cluster: &Cluster, pod: &Pod) -> (Eviction, bool) {
        let class = cluster.class(pod.class);
        if pod.ordinal.is_some() {
            return (self.templates[class.workload.index()], false);
        }
        let (eviction, unready) = self.facts.pod(class.namespace, pod.name);
        (eviction, unready && pod.given)
    }

    /// What a budget's status says, or else what its controller would make of the pods.
    fn allows_eviction(&self, at: usize) -> bool {
        let (budget, Health { healthy, expected }) = (&self.facts.budgets[at], self.health[at]);
        match (budget.allowed, budget.max_unavailable, budget.min_available) {
            _ if budget.blocking.is_some() => false,
            (Some(allowed), ..) => allowed.value > 0,
            (_, Some(most), _) => expected - healthy < most.value.rounded_up(expected),
            (_, _, Some(least)) => healthy > least.value.rounded_up(expected),
            (None, None, None) => false,
        }
    }

    /// Its cost, which is never below 0, and what keeps it on its node.
    pub fn judge(&self, cluster: &Cluster, pod: &Pod) -> (i64, Option<Guard>) {
        let ((eviction, unready), (budgets, is_evicted)) =
            (self.of(cluster, pod), &self.classes[pod.class.index()]);
        let priority = cluster.class(pod.class).spec.priority.map_or(0, |it| i64::from(it.value));
        let cost = (UNIT + i64::from(eviction.deletion_cost) + 4 * priority).clamp(0, 10 * UNIT);
        let guard = match (eviction.protected_until, &budgets[..]) {
            (Some(until), _) if self.now < until.value => Some(Guard::Annotation(until)),
            _ if !is_evicted => None,
            (_, &[first, second, ..]) => Some(Guard::Budgets(first, second)),
            (_, &[only]) if self.facts.budgets[only].spares_unhealthy || !unready => {
                (!self.allows_eviction(only)).then_some(Guard::Budget(only))
            }
            _ => None,
        };
        (cost, guard)
    }

    /// Whether Karpenter expects the pod to leave, and so finds room for it.
    pub fn may_lift(&self, guard: Guard) -> bool {
        matches!(guard, Guard::Budget(at) if self.facts.budgets[at].blocking.is_none())
    }
}
