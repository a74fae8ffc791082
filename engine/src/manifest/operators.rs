//! Decides, once all is read, which objects of other projects' kinds are workloads. One whose
//! controller has made a StatefulSet, a Deployment or a Job is counted through that.

use alloc::format;
use alloc::vec::Vec;

use super::model::{Manifests, Meta, Operated, Workload, WorkloadKind};
use super::object::{Identity, title};
use crate::base::finding::Finding;
use crate::base::origin::At;
use crate::base::{Map, Set, text};

/// Kinds whose rules are known, so that nothing is assumed of them.
const MODELLED: [&str; 4] = ["Rollout", "CloneSet", "StatefulSet", "DaemonSet"];

fn owner_of(meta: &Meta) -> Option<Identity> {
    meta.owner.map(|owner| (owner.kind, meta.namespace, owner.name))
}

pub fn settle(all: &mut Manifests) {
    let operated = core::mem::take(&mut all.operated);
    if operated.is_empty() {
        return;
    }
    let identity = |it: &Operated| (it.kind.value, it.meta.namespace, it.meta.name);
    let positions: Map<Identity, usize> = (all.workloads.iter().zip(0..))
        .map(|(it, at)| ((it.kind.symbol(&mut all.symbols), it.meta.namespace, it.meta.name), at))
        .collect();
    let with_pods: Set<Identity> = all.pods.iter().filter_map(|pod| owner_of(&pod.meta)).collect();
    let owners: Map<Identity, Identity> =
        operated.iter().filter_map(|it| Some((identity(it), owner_of(&it.meta)?))).collect();
    let is_counted = |it: &Operated| !it.workloads.is_empty() || with_pods.contains(&identity(it));
    let below = all.workloads.iter().filter(|it| it.kind != WorkloadKind::ReplicaSet).map(|it| &it.meta);
    // Kueue's Workload only mirrors the object that owns it.
    let is_mirror = |it: &Operated| &all.symbols[it.kind.value] == "Workload" && it.meta.owner.is_some();
    let below = below.chain(operated.iter().filter(|it| is_counted(it) && !is_mirror(it)).map(|it| &it.meta));
    let mut represented: Set<Identity> = operated.iter().filter(|it| is_mirror(it)).map(identity).collect();
    for meta in below {
        let mut above = owner_of(meta);
        while let Some(owner) = above.filter(|&owner| represented.insert(owner)) {
            above = owners.get(&owner).copied();
        }
    }

    let (mut assumed, mut sources) = (Vec::new(), Set::default());
    for mut it in operated {
        let own = identity(&it);
        // Which template a pod came from cannot be told, so the pods stand for themselves.
        if represented.contains(&own) || it.finished || (it.in_parts && with_pods.contains(&own)) {
            continue;
        }
        let name = title(&all.symbols[own.0], &all.symbols[own.1], &all.symbols[own.2]);
        if let Some(source) = it.template_from {
            let position = positions.get(&(source.kind, own.1, source.name)).copied();
            let mut templates =
                all.pod_templates.iter().filter(|_| &all.symbols[source.kind] == "PodTemplate");
            let alone = templates.find(|(meta, _)| (meta.namespace, meta.name) == (own.1, source.name));
            let Some(template) = position.map(|at| &all.workloads[at].template).or(alone.map(|it| &it.1))
            else {
                let (kind, wanted) = (&all.symbols[source.kind], &all.symbols[source.name]);
                let message = format!(
                    "{name} takes its pod template from {kind} {wanted}, which the input lacks, so no new pod of it is planned."
                );
                all.findings.push(Finding::warning("unknown-workload", message).at(source.origin));
                continue;
            };
            it.workloads[0].template = template.clone();
            if let Some(position) = position {
                let lender: &mut Workload = &mut all.workloads[position];
                it.workloads[0].selector = it.workloads[0].selector.take().or(lender.selector.clone());
                if it.retires_source {
                    lender.replicas = Some(At::new(0, source.origin));
                }
                sources.insert(position);
            }
        } else if it.workloads.is_empty() {
            let message = format!(
                "{name} describes containers, but no pods that dryfit can count, so none is planned."
            );
            all.findings.push(Finding::warning("unknown-workload", message).at(it.kind.origin));
        } else if !MODELLED.contains(&&all.symbols[it.kind.value]) {
            assumed.push((name, it.meta.origin));
        }
        all.workloads.append(&mut it.workloads);
    }
    for position in sources {
        // It belongs to the Rollout now, so at 0 replicas it is spent and not idle.
        let lender = &mut all.workloads[position].meta;
        lender.owner = lender.owner.or(Some(Default::default()));
    }
    if !assumed.is_empty() {
        let message = format!(
            "Each pod template of {} is planned as written, with the count beside it or else one pod. \
             Its controller may add pods, containers or constraints.",
            text::and(assumed.iter().map(|(name, _)| name))
        );
        all.findings.push(Finding::note("assumed-workload", message).at(assumed[0].1));
    }
}
