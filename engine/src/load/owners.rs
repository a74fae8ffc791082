//! Groups pods under the workload at the top of their chain of owners, so that each counts once.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::Map;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{Manifests, Meta, Pod, Workload, WorkloadKind};
use crate::scheduling::matching::selects;

pub const TEMPLATE_HASH: &str = "pod-template-hash";
pub const ROLLOUT_HASH: &str = "rollouts-pod-template-hash";

/// Namespace, kind and name.
type Key = (Sym, Sym, Sym);

pub struct Family<'a> {
    pub namespace: Sym,
    pub kind: Sym,
    pub name: Sym,
    pub origin: Origin,
    /// Absent for a bare pod, and where the input lacks the pods' owner.
    pub object: Option<&'a Workload>,
    /// Unfinished pods by name, each with the ReplicaSet or Job that stands between, if given.
    pub pods: Vec<(&'a Pod, Option<&'a Workload>)>,
}

pub fn families<'a>(manifests: &'a Manifests, symbols: &mut Symbols) -> Vec<Family<'a>> {
    let objects: Map<Key, &Workload> = (manifests.workloads.iter())
        .map(|it| ((it.meta.namespace, it.kind.symbol(symbols), it.meta.name), it))
        .collect();
    let [pod_kind, deployment_kind, rollout_kind, hash_key, rollout_hash_key] =
        ["Pod", "Deployment", "Rollout", TEMPLATE_HASH, ROLLOUT_HASH].map(|it| symbols.intern(it));
    let symbols = &*symbols;
    let key_of = |it: &Workload| {
        (it.meta.namespace, symbols.find(it.kind.name(symbols)).unwrap_or_default(), it.meta.name)
    };
    let owner_of = |meta: &Meta| meta.owner.map(|owner| (meta.namespace, owner.kind, owner.name));
    let parent_of = |it: &Workload| {
        let nested = matches!(it.kind, WorkloadKind::ReplicaSet | WorkloadKind::Job);
        let parent = objects.get(&owner_of(&it.meta)?).copied()?;
        let is_top =
            matches!(parent.kind, WorkloadKind::Deployment | WorkloadKind::CronJob | WorkloadKind::Other(_));
        (nested && is_top).then_some(parent)
    };

    let mut families: Vec<Family> = Vec::new();
    let mut positions: Map<Key, usize> = Map::default();
    let mut family = |key: Key, origin, object| -> usize {
        *positions.entry(key).or_insert_with(|| {
            families.push(Family {
                namespace: key.0,
                kind: key.1,
                name: key.2,
                origin,
                object,
                pods: Vec::new(),
            });
            families.len() - 1
        })
    };
    let roots: Vec<&Workload> = manifests.workloads.iter().filter(|it| parent_of(it).is_none()).collect();
    roots.iter().for_each(|&root| _ = family(key_of(root), root.meta.origin, Some(root)));

    let mut members = Vec::new();
    for pod in manifests.pods.iter().filter(|pod| !pod.finished) {
        let meta = &pod.meta;
        let (top_kind, hash) = match meta.labels.get(rollout_hash_key) {
            None => (deployment_kind, meta.labels.get(hash_key)),
            hash => (rollout_kind, hash),
        };
        let direct = owner_of(meta).and_then(|key| objects.get(&key).copied());
        // A Deployment or a Rollout names its ReplicaSets after itself and their hash.
        let by_name = || {
            let owner = meta.owner.filter(|owner| &symbols[owner.kind] == "ReplicaSet")?;
            let (stem, suffix) = symbols[owner.name].rsplit_once('-')?;
            hash.is_none_or(|hash| &symbols[hash] == suffix).then_some(())?;
            objects.get(&(meta.namespace, top_kind, symbols.find(stem)?)).copied()
        };
        let adopts = |root: &&Workload| {
            let selector = root.selector.as_ref().filter(|selector| !selector.expressions.is_empty());
            root.meta.namespace == meta.namespace
                && match root.kind {
                    WorkloadKind::Deployment => hash.is_some() && top_kind == deployment_kind,
                    WorkloadKind::Other(kind) if kind == rollout_kind => top_kind == rollout_kind,
                    _ => true,
                }
                && selector.is_some_and(|selector| selects(&selector.expressions, &meta.labels, symbols))
        };
        let root = match (direct, meta.owner) {
            (Some(direct), _) => Some(parent_of(direct).unwrap_or(direct)),
            (None, Some(_)) => by_name(),
            (None, None) => roots.iter().copied().find(adopts),
        };
        let shared_owner = owner_of(meta).filter(|&(_, kind, _)| &symbols[kind] != "Node");
        let key = root.map(key_of).or(shared_owner).unwrap_or((meta.namespace, pod_kind, meta.name));
        members.push((family(key, meta.origin, root), pod, direct.filter(|it| parent_of(it).is_some())));
    }
    for (position, pod, between) in members {
        families[position].pods.push((pod, between));
    }
    for family in &mut families {
        family.pods.order_by_key(|(pod, _)| (symbols[pod.meta.name].len(), &symbols[pod.meta.name]));
    }
    // Spent revisions of a Deployment that the input lacks, and finished Jobs, are of no interest.
    families.retain(|family| {
        let spent = |it: &Workload| {
            it.meta.owner.is_some() && it.replicas.is_some_and(|replicas| replicas.value == 0)
        };
        !(family.pods.is_empty() && family.object.is_some_and(spent))
    });
    families
}

/// `namespace/name`, or `namespace/kind/name` where two kinds share a name.
pub fn ids(families: &[Family], symbols: &Symbols) -> Vec<String> {
    let mut uses: Map<(Sym, Sym), u32> = Map::default();
    families.iter().for_each(|family| *uses.entry((family.namespace, family.name)).or_default() += 1);
    let id = |family: &Family| {
        let (namespace, name) = (&symbols[family.namespace], &symbols[family.name]);
        match uses[&(family.namespace, family.name)] {
            1 => format!("{namespace}/{name}"),
            _ => format!("{namespace}/{}/{name}", symbols[family.kind].to_ascii_lowercase()),
        }
    };
    families.iter().map(id).collect()
}
