//! A workload's Pod objects: which of them still count, and which are of its present template.

use alloc::vec::Vec;

use super::owners::Family;
use super::workloads::Loader;
use crate::base::names;
use crate::cluster::class::{Role, Traits, container_requests};
use crate::cluster::node::Phase;
use crate::cluster::{Pod, PodId};
use crate::manifest::model::{self, AffinityTerm, Labels, PodSpec, Strategy, Workload, WorkloadKind};

/// A Pod object that is not terminating.
pub struct Member<'a> {
    pub object: &'a model::Pod,
    /// Absent if its node is not in the input.
    pub id: Option<PodId>,
    /// It is of the workload's present template.
    pub current: bool,
}

/// Such a pod has been through admission already.
pub fn is_from_cluster(pod: &model::Pod) -> bool {
    pod.node.is_some() || pod.meta.created != names::EMPTY
}

impl Loader<'_> {
    pub fn add_members<'p>(&mut self, family: &Family<'p>, base: &Traits, rank: u32) -> Vec<Member<'p>> {
        let mut members = Vec::new();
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

            let evicted = pod.node.is_some_and(|node| self.cluster.node(node).phase == Phase::Deleting);
            // Only a StatefulSet waits for a terminating pod to go before it makes another.
            let comes_back = !pod.terminating || self.workload().kind == "StatefulSet";
            if evicted && comes_back && base.role == Role::Regular {
                pod = Pod { node: None, given: false, terminating: false, unschedulable: true, ..pod };
            }
            let id = if pod.terminating {
                // It holds its room until it is gone, but is no longer a replica.
                pod.node.is_some().then(|| self.cluster.add_pod(pod));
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
            let current = family.object.is_none_or(|owner| is_current(object, between, owner));
            members.push(Member { object, id, current });
        }
        members
    }
}

/// The template of the ReplicaSet in `between` tells better than the pod does.
fn is_current(pod: &model::Pod, between: Option<&Workload>, owner: &Workload) -> bool {
    let (wanted, labels) = (&owner.template.spec, (&pod.meta.labels, &owner.template.labels));
    match between.map(|it| &it.template.spec) {
        _ if owner.strategy == Strategy::Never => true,
        Some(own) => {
            could_come_from(own, wanted, labels, false) && could_come_from(wanted, own, labels, false)
        }
        None => could_come_from(&pod.spec, wanted, labels, owner.kind == WorkloadKind::DaemonSet),
    }
}

/// Whether a pod could have come from the template, as far as scheduling goes. Admission and
/// webhooks add containers, requests, tolerations and selector terms, so additions do not count.
fn could_come_from(pod: &PodSpec, template: &PodSpec, labels: (&Labels, &Labels), is_daemon: bool) -> bool {
    let same_terms = |own: &[AffinityTerm], wanted: &[AffinityTerm]| {
        let gist = |term: &AffinityTerm| (term.weight, term.topology_key, term.namespaces.clone());
        own.iter().map(gist).eq(wanted.iter().map(gist))
    };
    let spread_gist = |it: &model::Spread| {
        (it.topology_key, it.max_skew, it.min_domains, it.hard, it.honor_affinity, it.honor_taints)
    };
    let has_container = |wanted: &model::Container| {
        pod.containers.iter().any(|own| {
            let requests = container_requests(own);
            (own.name, own.role, &own.host_ports) == (wanted.name, wanted.role, &wanted.host_ports)
                && container_requests(wanted)
                    .nonzero()
                    .all(|(resource, quantity)| requests.get(resource) == quantity)
        })
    };
    labels.1.iter().all(|label| labels.0.get(label.key) == Some(label.value))
        && template.containers.iter().all(has_container)
        && template.requests.iter().all(|amount| pod.requests.contains(amount))
        && template.tolerations.iter().all(|toleration| pod.tolerations.contains(toleration))
        && (pod.node_selector == template.node_selector || pod.runtime_class.is_some())
        && pod.runtime_class == template.runtime_class
        // The DaemonSet controller replaces the terms with the node's name.
        && (is_daemon || pod.required_terms == template.required_terms)
        && pod.preferred_terms == template.preferred_terms
        && same_terms(&pod.affinity, &template.affinity)
        && same_terms(&pod.anti_affinity, &template.anti_affinity)
        && pod.spreads.iter().map(spread_gist).eq(template.spreads.iter().map(spread_gist))
}
