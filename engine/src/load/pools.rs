//! Pools, in Karpenter's order, each with its instance types.

use alloc::format;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{auto_mode, classes};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::cluster::Cluster;
use crate::cluster::pool::{MOST_STATIC_NODES, Pool, Unready, pool_key};
use crate::manifest::model::{Manifests, Meta, NodePool};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::validation::check_pool;
use crate::supply::InstanceTypes;
use crate::supply::overlay::{self, Target};

pub fn load(cluster: &mut Cluster, manifests: &Manifests, findings: &mut Vec<Finding>) {
    let mut specs = manifests.pools.clone();
    let assumed =
        !manifests.whole && specs.is_empty() && manifests.refused_pools(&cluster.symbols).next().is_none();
    if assumed {
        let meta = Meta { name: names::DEFAULT, ..Meta::default() };
        let auto_mode = manifests.node_classes.first().filter(|it| it.auto_mode).map(|it| it.api.origin);
        specs.push(NodePool {
            meta,
            auto_mode,
            node_class: Some(At::assumed(names::DEFAULT)),
            ..NodePool::default()
        });
    }
    auto_mode::adapt(&mut specs, &mut cluster.symbols, findings);
    specs.order_by_key(|spec| {
        Reverse((spec.weight.map_or(0, |weight| weight.value), &cluster.symbols[spec.meta.name]))
    });

    let overlaid = cluster.settings.node_overlay && !manifests.overlays.is_empty();
    let mut by_class: Map<(bool, bool, Option<Sym>), usize> = Map::default();
    for mut spec in specs {
        if let Some(only) = manifests.node_classes.first().filter(|_| assumed) {
            (spec.node_class, spec.api) = (Some(At::assumed(only.meta.name)), At::assumed(only.api.value));
        }
        let mut unready: Vec<Unready> =
            check_pool(&spec, &cluster.symbols).into_iter().map(Unready::Invalid).collect();
        unready.extend(spec.meta.deleting.then_some(Unready::Deleting));
        let resolved = classes::resolve(cluster, manifests, &spec, &mut unready);

        // A pool's own kubelet settings, and overlays, give it types that no other pool has.
        let shared = (!overlaid && spec.kubelet.is_none()).then(|| {
            (spec.api.value.is_alpha(), spec.auto_mode.is_some(), spec.node_class.map(|class| class.value))
        });
        let types = shared.and_then(|class| by_class.get(&class).copied()).unwrap_or_else(|| {
            let types =
                InstanceTypes::new(&cluster.supply, resolved, &cluster.settings, &mut cluster.symbols);
            cluster.instance_types.push(types);
            cluster.instance_types.len() - 1
        });
        by_class.extend(shared.map(|class| (class, types)));
        cluster
            .pools
            .push(Pool { assumed, ..Pool::new(spec, types, unready, &cluster.settings, &cluster.symbols) });
    }
    classes::check(cluster, manifests, findings);

    if overlaid {
        let targets = cluster.pools.iter().zip(&mut cluster.instance_types).map(|(pool, types)| {
            let mut labels = pool.spec.labels.clone();
            labels.set(pool_key(&pool.spec), pool.name());
            Target { labels: Requirements::from_labels(&labels, &cluster.symbols), types }
        });
        overlay::apply(
            &manifests.overlays,
            &mut targets.collect::<Vec<_>>(),
            &cluster.supply,
            &cluster.symbols,
            findings,
        );
    } else if let Some(first) = manifests.overlays.first() {
        findings.push(gate_off("NodeOverlay", "NodeOverlays change nothing").at(first.meta.origin));
    }
    for (pool, replicas) in cluster.pools.iter().filter_map(|pool| Some((pool, pool.spec.replicas?))) {
        let name = &cluster.symbols[pool.name()];
        if !cluster.settings.static_capacity {
            findings.push(
                gate_off("StaticCapacity", &format!("static NodePool {name} launches nothing"))
                    .at(replicas.origin),
            );
        } else if replicas.value > MOST_STATIC_NODES {
            let message = format!(
                "Static NodePool {name} is planned with {MOST_STATIC_NODES} nodes, the most that Kubernetes supports."
            );
            findings.push(Finding::warning("too-many-nodes", message).at(replicas.origin));
        }
    }
}

pub fn gate_off(gate: &str, effect: &str) -> Finding {
    let message = format!(
        "The {gate} feature gate is off unless set, so {effect}. If your Karpenter has it on, say so in a \
         Scenario: karpenter.settings.FEATURE_GATES: {gate}=true."
    );
    Finding::warning("feature-gate-off", message)
}
