//! Compares the steady states of two inputs.

mod edits;
mod removals;
mod updates;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::base::order::Order;
use crate::report::{
    Changes, Diff, FORMAT_VERSION, Finding, NodeChange, Plan, Pods, PoolChange, Severity, Side, Workload,
    WorkloadChange,
};
use crate::simulation::Simulation;

/// What going from `old` to `new` does to pods, pools, nodes and price. Run both with the same
/// effort on fixes, since some findings come of trying them.
pub fn diff(old: &Simulation, new: &Simulation) -> Diff {
    let (before, after) = (old.plan(), new.plan());
    let workloads = workloads(&before, &after);
    let (resolved, added) = unmatched_findings(&before, &after);
    let (removed_nodes, removals) = removals::between(old, new);
    let of_change = new.locator().findings(updates::refused(old, new).iter().chain(&removals));
    let worse = of_change.iter().any(|it| it.severity == Severity::Error)
        || removed_nodes.iter().any(|it| !it.fits)
        || workloads.iter().any(|it| it.newly_pending > 0)
        || added.iter().any(|it| it.severity == Severity::Error && !is_next_cause(it, &resolved, &after));
    let mut new_findings: Vec<Finding> = of_change.into_iter().chain(added.into_iter().cloned()).collect();
    new_findings.order_by_key(|it| it.severity);
    Diff {
        format_version: FORMAT_VERSION,
        worse,
        old: side(&before),
        new: side(&after),
        hourly_cost_change: cost_change(&before, &after),
        workloads,
        pools: pools(old, new),
        nodes: nodes(&before, &after),
        removed_nodes,
        new_findings,
        resolved_findings: resolved.into_iter().cloned().collect(),
    }
}

/// The part of a [`diff`] that two finished plans show by themselves.
pub fn changes(old: &Plan, new: &Plan) -> Changes {
    Changes {
        hourly_cost_change: cost_change(old, new),
        workloads: workloads(old, new),
        nodes: nodes(old, new),
    }
}

fn side(plan: &Plan) -> Side {
    Side {
        region: plan.region.clone(),
        karpenter_version: plan.karpenter_version.clone(),
        summary: plan.summary.clone(),
    }
}

fn cost_change(old: &Plan, new: &Plan) -> Option<f64> {
    // Prices are whole millionths, and so is their difference.
    let millionths = |plan: &Plan| (plan.summary.hourly_cost * 1e6 + 0.5) as i64;
    (old.summary.currency == new.summary.currency).then(|| (millionths(new) - millionths(old)) as f64 / 1e6)
}

fn workloads(old: &Plan, new: &Plan) -> Vec<WorkloadChange> {
    let mut pairs: BTreeMap<_, [Option<&Workload>; 2]> = BTreeMap::new();
    for (side, plan) in [old, new].into_iter().enumerate() {
        for it in &plan.workloads {
            // An id gains its kind when another workload takes the same name.
            let key = (it.id.split('/').next(), it.id.rsplit('/').next(), &it.kind);
            pairs.entry(key).or_default()[side] = Some(it);
        }
    }
    let mut changes: Vec<_> = pairs.into_values().filter_map(|pair| workload(pair, &new.findings)).collect();
    changes.order_by_key(|it| Reverse((it.newly_pending, it.newly_placed)));
    changes
}

fn workload(pair: [Option<&Workload>; 2], findings: &[Finding]) -> Option<WorkloadChange> {
    let Workload { id, kind, .. } = pair[1].or(pair[0])?;
    let pods = |it: &Workload| Pods {
        placed: it.bound + it.scheduled,
        pending: it.pending,
        zones: it.zones.clone(),
    };
    let [old, new] = pair.map(|it| it.map(pods));
    let pending = |side: &Option<Pods>| side.as_ref().map(|it| it.pending);
    // A DaemonSet's pods follow the nodes, whose change is told by itself.
    if old == new || (kind == "DaemonSet" && pending(&old) == pending(&new)) {
        return None;
    }
    let none = Pods::default();
    let (before, after) = (old.as_ref().unwrap_or(&none), new.as_ref().unwrap_or(&none));
    let newly_pending = after.pending.saturating_sub(before.pending);
    let newly_placed =
        before.pending.saturating_sub(after.pending).min(after.placed.saturating_sub(before.placed));
    let is_cause = |it: &&Finding| it.severity == Severity::Error && it.workload.as_ref() == Some(id);
    let causes =
        if newly_pending > 0 { findings.iter().filter(is_cause).cloned().collect() } else { Vec::new() };
    Some(WorkloadChange { id: id.clone(), kind: kind.clone(), old, new, newly_pending, newly_placed, causes })
}

fn pools(old: &Simulation, new: &Simulation) -> Vec<PoolChange> {
    let (old, new, none) = (launchable_types(old), launchable_types(new), BTreeSet::new());
    let names: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    let changed = names.into_iter().filter(|name| old.get(name) != new.get(name));
    let changes = changed.map(|name| {
        let (old, new) = (old.get(name), new.get(name));
        let (before, after) = (old.unwrap_or(&none), new.unwrap_or(&none));
        PoolChange {
            name: name.into(),
            old: old.map(|types| types.len() as u32),
            new: new.map(|types| types.len() as u32),
            types_gained: after.difference(before).copied().map(String::from).collect(),
            types_lost: before.difference(after).copied().map(String::from).collect(),
        }
    });
    changes.collect()
}

/// For each pool of the input. One that is not ready can launch nothing.
fn launchable_types(simulation: &Simulation) -> BTreeMap<&str, BTreeSet<&str>> {
    let cluster = simulation.cluster();
    let pools = cluster.pools.iter().filter(|pool| !pool.assumed).map(|pool| {
        let types = pool.eligible.ones().filter(|_| pool.unready.is_empty());
        (&cluster.symbols[pool.name()], types.map(|index| cluster.supply.name(index)).collect())
    });
    pools.collect()
}

fn nodes(old: &Plan, new: &Plan) -> Vec<NodeChange> {
    let mut counts: BTreeMap<_, [u32; 2]> = BTreeMap::new();
    for (side, plan) in [old, new].into_iter().enumerate() {
        let kinds = plan.nodes.iter().filter(|node| node.new).filter_map(|it| {
            Some((it.node_pool.as_ref()?, it.instance_type.as_ref()?, it.zone.as_ref()?, it.capacity_type?))
        });
        kinds.for_each(|kind| counts.entry(kind).or_default()[side] += 1);
    }
    let changed = counts.into_iter().filter(|(_, [old, new])| old != new);
    let changes = changed.map(|((pool, instance_type, zone, capacity_type), [old, new])| NodeChange {
        node_pool: pool.clone(),
        instance_type: instance_type.clone(),
        zone: zone.clone(),
        capacity_type,
        old,
        new,
    });
    changes.collect()
}

/// The findings that only the old plan has, and those that only the new one has. A finding stays
/// the same one when its lines move, or when the figures in its message change.
fn unmatched_findings<'p>(old: &'p Plan, new: &'p Plan) -> (Vec<&'p Finding>, Vec<&'p Finding>) {
    let mut sides: [Vec<&Finding>; 2] = [old, new].map(|plan| plan.findings.iter().collect());
    drop_pairs(&mut sides, |it| (it.severity, &it.code, &it.message));
    drop_pairs(&mut sides, |it| {
        let field = it.locations.first().map(|at| (&at.object, without_indices(&at.path)));
        (it.severity, &it.code, &it.workload, field)
    });
    sides.into()
}

/// Takes away one finding from each side for as long as two have the same key.
fn drop_pairs<'p, K: Ord>(sides: &mut [Vec<&'p Finding>; 2], key: impl Fn(&'p Finding) -> K) {
    let mut counts: BTreeMap<K, [usize; 2]> = BTreeMap::new();
    for (side, findings) in sides.iter().enumerate() {
        findings.iter().for_each(|it| counts.entry(key(it)).or_default()[side] += 1);
    }
    for (side, findings) in sides.iter_mut().enumerate() {
        findings.retain(|it| {
            let partners = &mut counts.entry(key(it)).or_default()[1 - side];
            let is_alone = *partners == 0;
            *partners = partners.saturating_sub(1);
            is_alone
        });
    }
}

/// An item's index changes when another is put before it.
fn without_indices(path: &str) -> String {
    path.split(['[', ']']).filter(|part| part.parse::<usize>().is_err()).collect()
}

/// Mending one cause of a Pending workload may bring the next to light, which makes nothing worse.
fn is_next_cause(error: &Finding, resolved: &[&Finding], new: &Plan) -> bool {
    let is_pending = |it: &Workload| Some(&it.id) == error.workload.as_ref() && it.pending > 0;
    new.workloads.iter().any(is_pending)
        && resolved.iter().any(|it| it.severity == Severity::Error && it.workload == error.workload)
}
