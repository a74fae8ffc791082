//! Writes down each round as it happens, while its pods and nodes still exist.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::base::names;
use crate::base::order::{Order, ordered};
use crate::base::symbol::{Sym, Symbols};
use crate::cluster::node::Phase;
use crate::cluster::{Cluster, NodeId, Pod, PodId};
use crate::load::Workload;
use crate::report::{Binding, Claim, Override, Pass, Requirement};
use crate::scheduling::constraint::Constraint;
use crate::solve::claim::Refusal;
use crate::solve::launch::custom_labels;
use crate::solve::written::NodeClaim;

/// Writes nothing unless it was given the workloads.
pub struct Trace<'a> {
    workloads: Option<&'a [Workload]>,
    round: Pass,
    /// Whether a node or a pod has changed in this round.
    eventful: bool,
}

impl<'a> Trace<'a> {
    pub fn new(workloads: Option<&'a [Workload]>) -> Self {
        Self { workloads, round: Pass::default(), eventful: false }
    }

    fn bindings(&self, cluster: &Cluster, pairs: &[(PodId, NodeId)]) -> Vec<Binding> {
        let Some(workloads) = self.workloads else { return Vec::new() };
        let binding = |&(pod, node): &(PodId, NodeId)| Binding {
            pod: cluster.pod_name(cluster.pod(pod)),
            workload: workloads[cluster.class_of(pod).workload.index()].id.clone(),
            node: cluster.symbols[cluster.node(node).name].into(),
        };
        pairs.iter().map(binding).collect()
    }

    fn name(&self, cluster: &Cluster, pod: PodId) -> Option<String> {
        self.workloads.map(|_| cluster.pod_name(cluster.pod(pod)))
    }

    pub fn deleted(&mut self, cluster: &Cluster, pod: &Pod) {
        self.eventful = true;
        self.round.deleted_pods.extend(self.workloads.map(|_| cluster.pod_name(pod)));
    }

    pub fn bound_early(&mut self, cluster: &Cluster, pairs: &[(PodId, NodeId)]) {
        self.eventful |= !pairs.is_empty();
        self.round.early_bindings.extend(self.bindings(cluster, pairs));
    }

    pub fn nominated(&mut self, cluster: &Cluster, pod: PodId, node: NodeId) {
        self.round.nominated.extend(self.bindings(cluster, &[(pod, node)]));
    }

    pub fn refused(&mut self, cluster: &Cluster, pod: PodId, refusal: Refusal) {
        let name = self.name(cluster, pod);
        match refusal {
            Refusal::Unfit => self.round.failed.extend(name),
            Refusal::ReservationsHeld => self.round.deferred.extend(name),
        }
    }

    pub fn transition(&mut self, cluster: &Cluster, id: NodeId) {
        self.eventful = true;
        let node = cluster.node(id);
        let list = if node.phase == Phase::Deleting {
            &mut self.round.deleted_nodes
        } else {
            &mut self.round.initialized_nodes
        };
        list.extend(self.workloads.map(|_| cluster.symbols[node.name].into()));
    }

    pub fn bound(&mut self, cluster: &Cluster, pairs: &[(PodId, NodeId)]) {
        self.eventful |= !pairs.is_empty();
        self.round.bindings.extend(self.bindings(cluster, pairs));
    }

    pub fn claim(&mut self, cluster: &mut Cluster, claim: &NodeClaim, node: Option<NodeId>) {
        self.eventful |= node.is_some();
        if self.workloads.is_none() {
            return;
        }
        let serial = node.unwrap_or(cluster.next_node_id()).index() as i64;
        let labels =
            custom_labels(&cluster.pools[claim.pool], &claim.shape.solved, serial, &mut cluster.symbols);
        let (pool, shape, symbols) = (&cluster.pools[claim.pool], &claim.shape, &cluster.symbols);
        let type_name = |index: u32| String::from(cluster.supply.name(index as usize));
        let instance_types: Vec<String> = shape.types.iter().copied().map(type_name).collect();

        let mut requirements = Vec::new();
        for (key, constraint) in shape.requirements.iter() {
            let mut items = items(key, constraint, cluster.settings.since(1, 9), symbols);
            if key == names::INSTANCE_TYPE && pool.spec.replicas.is_none() {
                items.truncate(1);
                (items[0].operator, items[0].values) = ("In".into(), instance_types.clone());
                items[0].values.order();
            }
            requirements.extend(items);
        }
        requirements.order_by(|a, b| a.key.cmp(&b.key));
        let slots = &cluster.types_of(pool).offerings.slots;
        let overrides = shape.outcome.iter().flat_map(|fleet| &fleet.0).map(|&(index, slot)| Override {
            instance_type: type_name(index),
            zone: symbols[slots[slot as usize].zone].into(),
            capacity_type: slots[slot as usize].capacity_type,
        });
        self.round.claims.push(Claim {
            node_pool: symbols[pool.name()].into(),
            requirements,
            labels: ordered(
                labels.iter().map(|label| (symbols[label.key].into(), symbols[label.value].into())),
            ),
            instance_types,
            requests: claim.requests.to_list(symbols),
            pods: claim.pods.iter().map(|&pod| cluster.pod_name(cluster.pod(pod))).collect(),
            node: node.map(|node| symbols[cluster.node(node).name].into()),
            overrides: overrides.collect(),
        });
    }

    /// Whether it changed a node or a pod.
    pub fn end_round(&mut self, rounds: &mut Vec<Pass>) -> bool {
        rounds.extend(self.workloads.map(|_| core::mem::take(&mut self.round)));
        core::mem::take(&mut self.eventful)
    }
}

/// A bounded key loses its exclusions. Before `inclusive` operators, it also lost its upper bound.
fn items(key: Sym, constraint: &Constraint, inclusive: bool, symbols: &Symbols) -> Vec<Requirement> {
    let item = |operator: &str, values| Requirement {
        key: symbols[key].into(),
        operator: operator.into(),
        values,
        min_values: Some(constraint.min_values).filter(|&count| count > 0),
    };
    let bound = |operator, value: i64, step: i64| match inclusive {
        true => item(&format!("{operator}e"), alloc::vec![value.to_string()]),
        false => item(operator, alloc::vec![value.saturating_add(step).to_string()]),
    };
    let bounds =
        [constraint.at_least.map(|it| bound("Gt", it, -1)), constraint.at_most.map(|it| bound("Lt", it, 1))];
    let bounds: Vec<Requirement> = bounds.into_iter().flatten().take(if inclusive { 2 } else { 1 }).collect();
    if !bounds.is_empty() {
        return bounds;
    }
    let values: Vec<String> =
        symbols.sorted(constraint.named().iter().copied()).into_iter().map(String::from).collect();
    let operator = match (constraint.is_open(), values.is_empty()) {
        (true, true) => "Exists",
        (true, false) => "NotIn",
        (false, true) => "DoesNotExist",
        (false, false) => "In",
    };
    alloc::vec![item(operator, values)]
}
