//! Whether a pod is of its workload's present template, as far as scheduling goes.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::members::{Member, is_from_cluster};
use super::owners::TEMPLATE_HASH;
use super::workloads::Loader;
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::symbol::{Sym, Symbols};
use crate::base::text;
use crate::cluster::class::container_requests;
use crate::manifest::model::{
    AffinityTerm, Container, Expression, LabelSelector, Pod, PodSpec, PodVolume, Spread, Strategy,
    VolumeSource, Workload, WorkloadKind,
};

#[derive(PartialEq, Eq)]
pub enum Revision {
    Current,
    Old,
    /// Old only in that it has these and the template does not. A webhook could have added them.
    Doubtful(Vec<At<String>>),
}

impl Loader<'_> {
    /// The template of the ReplicaSet in `between` tells better than the pod does.
    pub fn revision(&self, pod: &Pod, between: Option<&Workload>, owner: &Workload) -> Revision {
        if owner.strategy == Strategy::Never {
            return Revision::Current;
        }
        let wanted = &owner.template;
        let same_spec = match between.map(|it| &it.template) {
            Some(own) => {
                could_come_from(&own.spec, &wanted.spec, false)
                    && could_come_from(&wanted.spec, &own.spec, false)
                    && same_items(own.volumes.iter(), wanted.volumes.iter())
            }
            None => {
                could_come_from(&pod.spec, &wanted.spec, owner.kind == WorkloadKind::DaemonSet)
                    && same_volumes(pod, owner, &self.cluster.symbols)
            }
        };
        if !same_spec || wanted.labels.iter().any(|label| pod.meta.labels.get(label.key) != Some(label.value))
        {
            return Revision::Old;
        }
        let removed = if between.is_some() { Vec::new() } else { self.removed(pod, &wanted.spec) };
        if removed.is_empty() { Revision::Current } else { Revision::Doubtful(removed) }
    }

    /// The pod's tolerations and requests that neither the template nor known admission explains.
    fn removed(&self, pod: &Pod, template: &PodSpec) -> Vec<At<String>> {
        let (spec, symbols) = (&pod.spec, &self.cluster.symbols);
        // The VPC resource controller's webhook asks for branch interfaces and Windows addresses.
        let is_from_eks = |key: Sym| symbols[key].starts_with("vpc.amazonaws.com/");
        let is_requested = |key| spec.containers.iter().any(|it| container_requests(it).get(key).0 > 0);
        let mut removed = Vec::new();
        for toleration in spec.tolerations.iter().filter(|it| !template.tolerations.contains(it)) {
            let key = &symbols[toleration.key];
            let admitted = key.starts_with("node.kubernetes.io/") || is_requested(toleration.key);
            if !admitted && !is_from_eks(toleration.key) && spec.runtime_class.is_none() {
                let key = if key.is_empty() { "every taint" } else { key };
                removed.push(At::new(format!("a toleration of {key}"), toleration.origin));
            }
        }
        let ranges =
            || self.manifests.limit_ranges.iter().filter(|it| it.meta.namespace == pod.meta.namespace);
        let is_defaulted = |resource| {
            let defaults = ranges().flat_map(|it| {
                [&it.default_requests, &it.default_limits, &it.container.min, &it.container.max]
            });
            defaults.flatten().any(|amount| amount.resource == resource)
        };
        for own in &spec.containers {
            let Some(wanted) = template.containers.iter().find(|it| it.name == own.name) else { continue };
            let written = container_requests(wanted);
            for (resource, _) in container_requests(own).nonzero() {
                if written.get(resource).0 == 0 && !is_defaulted(resource) && !is_from_eks(resource) {
                    removed.push(At::new(format!("a request for {}", &symbols[resource]), own.origin));
                }
            }
        }
        if template.requests.is_empty() && template.limits.is_empty() {
            removed.extend(spec.requests.first().map(|it| At::new("pod-level requests".into(), it.origin)));
        }
        removed
    }

    /// A Deployment whose pods have several hashes is in a rollout, if only of an image. The pod
    /// that was created last is of the revision that it rolls to.
    pub fn keep_newest_revision(&self, owner: &Workload, members: &mut [Member]) {
        let symbols = &self.cluster.symbols;
        if owner.kind != WorkloadKind::Deployment || owner.strategy == Strategy::Never {
            return;
        }
        let hash = |it: &Member| it.object.meta.labels.get(symbols.find(TEMPLATE_HASH)?);
        let hashed = members.iter().filter(|it| it.current && hash(it).is_some());
        let newest = hashed
            .max_by_key(|it| (&symbols[it.object.meta.created], it.object.node.is_none()))
            .and_then(hash);
        for member in members {
            member.current &= hash(member).is_none_or(|own| Some(own) == newest);
        }
    }

    pub fn report_rollout(&mut self, owner: &Workload, old: &[&Member]) {
        let Some(first) = old.first() else { return };
        let (count, origins) =
            (text::count(old.len(), "pod"), [owner.template.spec.origin, first.object.meta.origin]);
        let message = |it: &str| {
            format!("The template of {it} differs from its {count}, so it is planned as a rollout.")
        };
        self.report(|it| Finding::note("rollout", message(it)).at_all(origins));
    }

    pub fn report_removed(&mut self, owner: &Workload, removed: &[At<String>]) {
        let mut parts: Vec<&str> = removed.iter().map(|it| it.value.as_str()).collect();
        parts.order();
        parts.dedup();
        let message = |it: &str| {
            format!(
                "A pod of {it} has {}, which its template lacks. The plan takes the template to have changed. If a webhook or a LimitRange \
                 made the difference, new pods will have it too.",
                text::and(parts)
            )
        };
        let origins = [owner.template.spec.origin, removed[0].origin];
        self.report(|it| Finding::warning("ambiguous-template", message(it)).at_all(origins));
    }

    /// New pods are copies of `live`. Without its ReplicaSet, nothing shows who added a container.
    pub fn report_copied(&mut self, owner: &Workload, live: Option<&Member>) {
        let Some(live) = live.filter(|it| is_from_cluster(it.object) && !it.has_replica_set) else { return };
        let is_extra = |own: &&Container| owner.template.spec.containers.iter().all(|it| it.name != own.name);
        let extra: Vec<&Container> = live.object.spec.containers.iter().filter(is_extra).collect();
        let Some(first) = extra.first() else { return };
        let symbols = &self.cluster.symbols;
        let copied = text::and(extra.iter().map(|it| format!("container {}", &symbols[it.name])));
        let message = |it: &str| {
            format!(
                "A pod of {it} has {copied}, which its template lacks. The plan takes that for a webhook's work, and copies it to new pods. \
                 If the template has changed instead, it rolls out without."
            )
        };
        let origins = [owner.template.spec.origin, first.origin];
        self.report(|it| Finding::warning("ambiguous-template", message(it)).at_all(origins));
    }
}

/// Admission and webhooks add containers, requests and tolerations, so additions do not count.
fn could_come_from(pod: &PodSpec, template: &PodSpec, is_daemon: bool) -> bool {
    let has_container = |wanted: &Container| {
        pod.containers.iter().any(|own| {
            let requests = container_requests(own);
            (own.name, own.role, &own.host_ports) == (wanted.name, wanted.role, &wanted.host_ports)
                && container_requests(wanted)
                    .nonzero()
                    .all(|(resource, quantity)| requests.get(resource) == quantity)
        })
    };
    template.containers.iter().all(has_container)
        && template.requests.iter().all(|amount| pod.requests.contains(amount))
        && template.tolerations.iter().all(|toleration| pod.tolerations.contains(toleration))
        && template.node_selector.iter().all(|label| pod.node_selector.get(label.key) == Some(label.value))
        && (pod.node_selector == template.node_selector || pod.runtime_class.is_some())
        && pod.runtime_class == template.runtime_class
        && (template.priority_class.is_none() || pod.priority_class == template.priority_class)
        && (template.scheduler_name.is_none() || pod.scheduler_name == template.scheduler_name)
        && pod.resource_claims.is_some() == template.resource_claims.is_some()
        // The DaemonSet controller replaces the terms with the node's name.
        && (is_daemon || pod.required_terms == template.required_terms)
        && pod.preferred_terms == template.preferred_terms
        && pairwise(&pod.affinity, &template.affinity, same_term)
        && pairwise(&pod.anti_affinity, &template.anti_affinity, same_term)
        && pairwise(&pod.spreads, &template.spreads, same_spread)
}

fn same_term(own: &AffinityTerm, wanted: &AffinityTerm) -> bool {
    let merged = [&own.match_label_keys[..], &own.mismatch_label_keys[..]].concat();
    (own.weight, own.topology_key, &own.namespaces)
        == (wanted.weight, wanted.topology_key, &wanted.namespaces)
        && (&own.match_label_keys, &own.mismatch_label_keys)
            == (&wanted.match_label_keys, &wanted.mismatch_label_keys)
        && same_selector(own.selector.as_ref(), wanted.selector.as_ref(), &merged)
        && same_selector(own.namespace_selector.as_ref(), wanted.namespace_selector.as_ref(), &[])
}

fn same_spread(own: &Spread, wanted: &Spread) -> bool {
    let gist = |it: &Spread| {
        (it.topology_key, it.max_skew, it.min_domains, it.hard, it.honor_affinity, it.honor_taints)
    };
    gist(own) == gist(wanted)
        && own.match_label_keys == wanted.match_label_keys
        && same_selector(own.selector.as_ref(), wanted.selector.as_ref(), &own.match_label_keys)
}

/// The API server writes the `merged` keys into a pod's selector, so they do not count.
fn same_selector(own: Option<&LabelSelector>, wanted: Option<&LabelSelector>, merged: &[Sym]) -> bool {
    let (Some(own), Some(wanted)) = (own, wanted) else { return own.is_none() && wanted.is_none() };
    let written = |it: &&Expression| !merged.contains(&it.key.value);
    same_items(own.expressions.iter().filter(written), wanted.expressions.iter().filter(written))
}

/// A StatefulSet gives each pod a volume for each claim template, in place of any of that name.
fn same_volumes(pod: &Pod, owner: &Workload, symbols: &Symbols) -> bool {
    let is_personal = |volume: &PodVolume| {
        owner.kind == WorkloadKind::StatefulSet
            && matches!(volume.source, VolumeSource::Claim(claim)
                if symbols[claim.value] == format!("{}-{}", &symbols[volume.name], &symbols[pod.meta.name]))
    };
    let shared = |it: &&PodVolume| {
        !is_personal(it) && owner.claim_templates.iter().all(|(name, _)| name.value != it.name)
    };
    same_items(pod.volumes.iter().filter(shared), owner.template.volumes.iter().filter(shared))
}

/// In any order.
fn same_items<T: PartialEq>(own: impl Iterator<Item = T>, wanted: impl Iterator<Item = T>) -> bool {
    let (own, wanted): (Vec<T>, Vec<T>) = (own.collect(), wanted.collect());
    own.iter().all(|it| wanted.contains(it)) && wanted.iter().all(|it| own.contains(it))
}

fn pairwise<T>(own: &[T], wanted: &[T], same: fn(&T, &T) -> bool) -> bool {
    own.len() == wanted.len() && own.iter().zip(wanted).all(|(own, wanted)| same(own, wanted))
}
