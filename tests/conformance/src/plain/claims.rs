//! A NodeClaim: its pool, its pods and each of its candidate types.

use std::collections::BTreeSet;

use dryfit_engine::report::Claim;

use super::cluster::Cluster;
use super::json::*;
use super::keys::{CAPACITY_TYPE, RESERVATION};
use super::matching::{Expression, untolerated};
use super::offerings::Offering;
use super::pod::Pod;
use super::pool::{Pool, Type, gate_is_open};
use super::question::is_ignored;
use super::{Verdict, ensure, violation};

const MOST_TYPES: usize = 600;

/// Reports round prices to millionths.
pub const PRICE_TOLERANCE: f64 = 1.5e-6;

pub fn requirements(claim: &Claim) -> Vec<Expression> {
    let all = claim.requirements.iter();
    all.map(|it| Expression { key: it.key.clone(), operator: it.operator.clone(), values: it.values.clone() })
        .collect()
}

pub fn pods<'c>(cluster: &'c Cluster, claim: &Claim) -> Vec<&'c Pod> {
    cluster.pods.iter().filter(|pod| claim.pods.contains(&pod.id)).collect()
}

/// The type's available offerings that both the pool and these requirements allow.
pub fn usable<'t, 'a>(pool: &Pool, it: &'t Type<'a>, wanted: &[Expression]) -> Vec<&'t Offering<'a>> {
    let usable = |offering: &&Offering| {
        offering.is_available()
            && it.satisfies(offering, &pool.requirements)
            && it.satisfies(offering, wanted)
    };
    let suitable = it.suits_class && it.has_labels_for(&pool.requirements) && it.has_labels_for(wanted);
    if suitable { it.offerings.iter().filter(usable).collect() } else { Vec::new() }
}

pub fn distinct_values<'t>(types: impl IntoIterator<Item = &'t Type<'t>>, key: &str) -> usize {
    types.into_iter().flat_map(|it| it.values(key)).collect::<BTreeSet<_>>().len()
}

/// Under BestEffort the claim's own figures, which may be lower than the pool's, are the ones to meet.
pub fn check_min_values(pool: &Pool, claim: &Claim, types: &[&Type]) -> Verdict {
    let own = claim.requirements.iter().filter_map(|it| Some((it.key.as_str(), it.min_values? as usize)));
    let strict = pool.min_values().into_iter().filter(|_| pool.setting("MIN_VALUES_POLICY") != "BestEffort");
    for (key, wanted) in own.chain(strict) {
        let found = distinct_values(types.iter().copied(), key);
        ensure!(
            found >= wanted,
            "min-values",
            "a claim of {} shows {found} of {key}, not {wanted}",
            pool.name
        );
    }
    Ok(())
}

pub fn check(cluster: &Cluster, claim: &Claim) -> Verdict {
    let (pool, pods) = (cluster.pool(&claim.node_pool)?, pods(cluster, claim));
    ensure!(pool.ready, "pool-not-ready", "{} has a claim", pool.name);
    ensure!(
        pool.is_static() == pods.is_empty(),
        "static-pool",
        "a claim of {} has {} pods",
        pool.name,
        pods.len()
    );
    if pool.is_static() {
        ensure!(gate_is_open(pool.account, "StaticCapacity"), "static-pool", "the gate is closed");
        return Ok(());
    }
    for (position, pod) in pods.iter().enumerate() {
        ensure!(!is_ignored(cluster, pod), "claim-pod-ignored", "{}", pod.id);
        ensure!(
            untolerated(pod.tolerations(), pool.taints()).is_none(),
            "claim-taint",
            "{} in {}",
            pod.id,
            pool.name
        );
        let clash = pods[..position].iter().find_map(|other| pod.clashing_port(other, false));
        ensure!(clash.is_none(), "claim-host-port", "{} shares {clash:?}", pod.id);
    }
    let (limits, usage) = (resources(&pool.spec["limits"]), cluster.usage(pool));
    let below_limit = limits.get("nodes").is_none_or(|&limit| usage["nodes"] < limit);
    ensure!(below_limit, "pool-limit", "{} has as many nodes as it may", pool.name);

    let count = claim.instance_types.len();
    ensure!((1..=MOST_TYPES).contains(&count), "claim-types", "a claim has {count} types");
    let (wanted, own_requests) = (requirements(claim), sum(pods.iter().map(|pod| &pod.requests)));
    let covered =
        own_requests.iter().all(|(resource, &own)| own <= amount(&reported(&claim.requests), resource));
    ensure!(covered, "claim-requests", "{:?} is less than its pods ask for", claim.requests);

    let unpinned = wanted.iter().filter(|it| ![RESERVATION, CAPACITY_TYPE].contains(&&*it.key));
    let before_pinning =
        wanted.iter().any(|it| it.key == RESERVATION).then(|| Vec::from_iter(unpinned.cloned()));
    let (mut types, mut last_price) = (Vec::new(), 0.0);
    for name in &claim.instance_types {
        let it = pool.instance_type(name).ok_or_else(|| violation!("unknown-type", "{name}"))?;
        let price = usable(pool, it, &wanted).iter().map(|offering| offering.price).reduce(f64::min);
        // A claim is pinned to its reservations last, and keeps the types that it had before.
        let kept = !types.is_empty()
            && before_pinning.as_ref().is_some_and(|wanted| !usable(pool, it, wanted).is_empty());
        let price = price.or(kept.then_some(f64::INFINITY));
        let price =
            price.ok_or_else(|| violation!("claim-offering", "{name} has none for {:?}", claim.pods))?;
        let in_order = price >= last_price - PRICE_TOLERANCE;
        ensure!(in_order, "claim-order", "{name} at {price} comes after {last_price}");
        last_price = price;

        let [daemons, _] = pool.daemons(it, &cluster.daemons);
        let requests = sum(daemons.iter().map(|pod| &pod.requests).chain([&own_requests]));
        ensure!(
            it.size.fits(&requests),
            "claim-fit",
            "{name} has {:?} for {requests:?}",
            it.size.allocatable
        );
        let clash =
            daemons.iter().any(|daemon| pods.iter().any(|pod| pod.clashing_port(daemon, false).is_some()));
        ensure!(!clash, "claim-host-port", "on {name} a DaemonSet has a port of {:?}", claim.pods);
        ensure!(within_limits(&limits, &usage, it), "pool-limit", "{name} is too large for {}", pool.name);
        types.push(it);
    }
    check_min_values(pool, claim, &types)
}

/// The limit on nodes aside.
pub fn within_limits(limits: &Resources, usage: &Resources, it: &Type) -> bool {
    let mut limits = limits.iter().filter(|(resource, _)| *resource != "nodes");
    limits.all(|(resource, &limit)| amount(usage, resource) + amount(&it.size.capacity, resource) <= limit)
}
