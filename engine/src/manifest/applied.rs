//! What an object keeps from the stored one that it is applied over: its status, and the fields that
//! controllers fill in.

use alloc::format;
use alloc::vec::Vec;

use super::model::{Labels, Manifests, Meta, NodeClass, SelectorTerm};
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Set, text};

/// Marks the first source as a cluster's objects.
#[derive(Debug)]
pub struct Underlay {
    pub findings: Vec<Finding>,
    /// [`settle`], by a pointer so that a program that reads no cluster does not link it.
    pub settle: fn(&mut Manifests, Manifests, &Self),
}

/// `replaced` holds the stored objects that later sources took the place of.
pub fn settle(all: &mut Manifests, replaced: Manifests, underlay: &Underlay) {
    forget_replaced(all);
    all.findings.extend(underlay.findings.iter().cloned());
    let Manifests { pods, nodes, namespaces, workloads, autoscalers, volume_claims, volumes, .. } = replaced;
    for old in pods {
        // Next to nothing that scheduling reads can change in a Pod.
        if let Some(new) = all.pods.iter_mut().find(|it| same(&it.meta, &old.meta)) {
            *new = old;
        }
    }
    for old in nodes {
        let Some(new) = all.nodes.iter_mut().find(|it| same(&it.meta, &old.meta)) else { continue };
        let (mut meta, taints, cordoned) = (new.meta.clone(), new.taints.clone(), new.cordoned);
        merge(&mut meta, &old.meta);
        *new = old;
        new.taints = if taints.is_empty() { new.taints.clone() } else { taints };
        (new.meta, new.cordoned) = (meta, cordoned.or(new.cordoned));
    }
    for old in namespaces {
        all.namespaces.iter_mut().filter(|it| same(it, &old)).for_each(|new| merge(new, &old));
    }
    for old in workloads {
        let path = |origin| all.origins.get(origin).map_or("", |it| &all.symbols[it.path]);
        let is_progress = |path: &str| path.starts_with("status") || path == "spec.completions";
        let progress = old.replicas.filter(|it| is_progress(path(it.origin)));
        for new in all.workloads.iter_mut().filter(|it| it.kind == old.kind && same(&it.meta, &old.meta)) {
            merge(&mut new.meta, &old.meta);
            // What a Job has finished does not run again.
            new.replicas = progress.or(new.replicas).or(old.replicas);
        }
    }
    for old in autoscalers {
        all.autoscalers
            .iter_mut()
            .filter(|it| same(&it.meta, &old.meta))
            .for_each(|it| it.current = old.current);
    }
    for old in volume_claims {
        // Its class and volume cannot change.
        if let Some(new) = all.volume_claims.iter_mut().find(|it| same(&it.meta, &old.meta)) {
            *new = old;
        }
    }
    for old in volumes {
        all.volumes
            .iter_mut()
            .filter(|it| same(&it.meta, &old.meta))
            .for_each(|it| it.claim = it.claim.or(old.claim));
    }
    for old in replaced.node_claims {
        if let Some(new) = all.node_claims.iter_mut().find(|it| same(&it.meta, &old.meta)) {
            *new = old;
        }
    }
    replaced.node_classes.into_iter().for_each(|old| keep_class_status(all, old));
    if all.pools.is_empty() && all.refused_pools(&all.symbols).next().is_none() {
        let message = "Neither the cluster nor the input has a NodePool, so nothing would launch a node. The \
                       plan is of a default pool.";
        all.findings.push(Finding::warning("assumptions", message.into()));
    }
}

fn same(new: &Meta, old: &Meta) -> bool {
    (new.namespace, new.name) == (old.namespace, old.name)
}

fn merge(new: &mut Meta, old: &Meta) {
    new.labels = old.labels.iter().chain(new.labels.iter()).copied().collect::<Labels>();
    (new.owner, new.created, new.deleting) = (new.owner.or(old.owner), old.created, old.deleting);
}

/// Drops what the reader said of each stored object that a later source has too.
fn forget_replaced(all: &mut Manifests) {
    let place = |origin: Origin| all.origins.get(origin).and_then(|it| Some((it.object, it.span?.source)));
    let origins = all.findings.iter().flat_map(|it| it.origins.first().copied());
    let mut given: Set<Sym> = origins.filter_map(place).filter(|it| it.1 > 0).map(|it| it.0).collect();
    let metas = (all.pools.iter().map(|it| &it.meta))
        .chain(all.node_classes.iter().map(|it| &it.meta))
        .chain(all.workloads.iter().map(|it| &it.meta))
        .chain(all.overlays.iter().map(|it| &it.meta));
    given.extend(metas.filter_map(|it| place(it.origin)).filter(|it| it.1 > 0).map(|it| it.0));
    let is_stale =
        |origin: Origin| place(origin).is_some_and(|(object, source)| source == 0 && given.contains(&object));
    all.findings.retain(|it| !it.origins.first().copied().is_some_and(is_stale));
}

/// A status says what selectors found in EC2, so it holds only where they are unchanged.
fn keep_class_status(all: &mut Manifests, old: NodeClass) {
    let is_it = |it: &&mut NodeClass| it.auto_mode == old.auto_mode && same(&it.meta, &old.meta);
    let Some(new) = all.node_classes.iter_mut().find(is_it) else { return };
    let mut unknown = Vec::new();
    if same_terms(&new.subnet_terms, &old.subnet_terms) {
        new.subnets = old.subnets;
    } else {
        new.subnets.clear();
        unknown.push("subnets");
    }
    if same_terms(&new.reservation_terms, &old.reservation_terms) {
        new.reservations = old.reservations;
    } else if !new.reservation_terms.is_empty() {
        new.reservations.clear();
        unknown.push("capacity reservations");
    }
    // An export hides which images a class names, and new ones are nearly always for the same machines.
    let same_images = (new.ami_family.value, new.custom_images) == (old.ami_family.value, old.custom_images);
    new.images = if same_images { old.images } else { Vec::new() };

    let (name, origin) = (&all.symbols[new.meta.name], new.meta.origin);
    if !unknown.is_empty() {
        let message = format!(
            "The given node class {name} selects other {} than the cluster's does, and only EC2 can tell \
             which. The plan does without the status that the class has now.",
            text::and(unknown)
        );
        all.findings.push(Finding::warning("assumptions", message).at(origin));
    }
    if let Some(failure) = old.not_ready {
        let message =
            format!("The cluster's node class {name} is not ready. The plan takes the given one to be.");
        all.findings.push(Finding::warning("assumptions", message).at(origin).near([failure.origin]));
    }
}

fn same_terms(new: &[SelectorTerm], old: &[SelectorTerm]) -> bool {
    let within = |some: &[SelectorTerm], others: &[SelectorTerm]| {
        some.iter().all(|a| others.iter().any(|b| (a.id, a.name, &a.tags) == (b.id, b.name, &b.tags)))
    };
    within(new, old) && within(old, new)
}
