//! A workload's Pod objects: which of them still count, and which are of its present template.

use alloc::vec::Vec;

use super::draining;
use super::owners::Family;
use super::revisions::Revision;
use super::workloads::Loader;
use crate::base::names;
use crate::cluster::class::{Role, Traits};
use crate::cluster::node::Phase;
use crate::cluster::{Pod, PodId};
use crate::manifest::model::{self, Strategy, WorkloadKind};

/// A Pod object that is not terminating.
pub struct Member<'a> {
    pub object: &'a model::Pod,
    /// Absent if its node is not in the input.
    pub id: Option<PodId>,
    /// It is of the workload's present template.
    pub current: bool,
    /// The input has the ReplicaSet that made it, and so its template.
    pub has_replica_set: bool,
}

/// Such a pod has been through admission already.
pub fn is_from_cluster(pod: &model::Pod) -> bool {
    pod.node.is_some() || pod.meta.created != names::EMPTY
}

impl Loader<'_> {
    pub fn add_members<'p>(&mut self, family: &Family<'p>, base: &Traits, rank: u32) -> Vec<Member<'p>> {
        let (mut members, mut removed) = (Vec::new(), None);
        for (&(object, between), position) in family.pods.iter().zip(0..) {
            let traits = match is_from_cluster(object) {
                true => Traits { spec: object.spec.clone(), ..base.clone() },
                false => self.admit(&object.spec, base.clone()),
            };
            let refused = traits.refused.is_some();
            let mut pod = self.factory.given(self.cluster, object, traits, [rank, position]);
            if position == 0 {
                self.workload().class = pod.class;
            }
            pod.node = object.node.and_then(|name| self.nodes.get(&name.value).copied());
            pod.given = pod.node.is_some();
            let elsewhere = object.node.is_some() && pod.node.is_none();

            let revision =
                family.object.map_or(Revision::Current, |owner| self.revision(object, between, owner));
            let current = revision == Revision::Current;

            let draining = pod.node.is_some_and(|node| self.cluster.node(node).phase == Phase::Deleting);
            if draining && !pod.terminating && base.role == Role::Regular {
                pod.hold = draining::hold(object, self.manifests, &mut self.cluster.symbols);
            }
            let evicted = draining && !pod.holds_node();
            // Only a StatefulSet waits for a terminating pod to go before it makes another.
            let comes_back = !pod.terminating || self.workload().kind == "StatefulSet";
            if evicted && comes_back && base.role == Role::Regular {
                pod = Pod { node: None, given: false, terminating: false, unschedulable: true, ..pod };
            }
            let id = if pod.terminating {
                // A successor that is created only once this pod is gone never competes with it.
                let awaited = family.object.is_some_and(|owner| match owner.kind {
                    WorkloadKind::StatefulSet => true,
                    WorkloadKind::DaemonSet => !draining,
                    _ => owner.strategy == Strategy::Recreate && !current,
                });
                // Any other holds its room for a while, but is no longer a replica.
                (pod.node.is_some() && !awaited).then(|| self.cluster.add_pod(pod));
                continue;
            } else if elsewhere {
                self.workload().elsewhere += 1;
                None
            } else if pod.node.is_none() && base.role != Role::Regular {
                continue;
            } else if refused {
                self.hold_for_good(base.workload, [pod].into());
                continue;
            } else {
                Some(self.cluster.add_pod(pod))
            };
            if let Revision::Doubtful(parts) = revision {
                removed.get_or_insert(parts);
            }
            members.push(Member { object, id, current, has_replica_set: between.is_some() });
        }
        if let Some(owner) = family.object {
            self.keep_newest_revision(owner, &mut members);
            if let Some(removed) = removed {
                self.report_removed(owner, &removed);
            }
        }
        members
    }
}
