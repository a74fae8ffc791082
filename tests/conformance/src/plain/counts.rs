//! The plan's totals, against the cluster that the replay ended with.

use std::collections::BTreeMap;

use dryfit_engine::report::Plan;

use super::claims::PRICE_TOLERANCE;
use super::cluster::Cluster;
use super::json::{reported, sum};
use super::keys::ZONE;
use super::{Verdict, ensure, violation};

fn tally<'a>(names: impl Iterator<Item = &'a str>) -> BTreeMap<String, u32> {
    let mut counts = BTreeMap::new();
    names.for_each(|name| *counts.entry(name.into()).or_default() += 1);
    counts
}

pub fn check(cluster: &Cluster, plan: &Plan) -> Verdict {
    let (found, expected) =
        (tally(plan.nodes.iter().map(|it| &*it.name)), tally(cluster.nodes.iter().map(|it| &*it.name)));
    ensure!(found == expected, "node-list", "{found:?}, not {expected:?}");
    for found in &plan.nodes {
        let (name, node) = (&found.name, cluster.node(&found.name)?);
        let pods = tally(cluster.pods_on(node).map(|pod| &*pod.workload));
        ensure!(found.pods == pods, "node-pods", "{name} has {:?}, not {pods:?}", found.pods);
        let requested = sum(cluster.pods_on(node).map(|pod| &pod.requests));
        ensure!(
            reported(&found.requested) == requested,
            "node-requested",
            "{name}: {:?}, not {requested:?}",
            found.requested
        );
    }

    let (mut all_scheduled, mut all_pending) = (0, 0);
    for workload in cluster.workloads.iter().filter(|it| it.kind != "CapacityBuffer") {
        let id = &workload.id;
        let found = plan
            .workloads
            .iter()
            .find(|it| it.id == *id)
            .ok_or_else(|| violation!("workload-counts", "no {id}"))?;
        let running = || cluster.pods_of(workload).filter(|pod| pod.node.is_some());
        let bound = running().filter(|pod| pod.given).count();
        let scheduled = running().count() - bound;
        let pending = workload.desired.saturating_sub(running().filter(|pod| !pod.outdated).count());
        let counts =
            [found.bound, found.scheduled, found.pending, found.replicas].map(|count| count as usize);
        let expected = [bound, scheduled, pending, bound + scheduled + pending];
        ensure!(counts == expected, "workload-counts", "{id} has {counts:?}, not {expected:?}");
        let zones = tally(running().filter_map(|pod| cluster.node(pod.node.as_ref()?).ok()?.label(ZONE)));
        ensure!(found.zones == zones, "workload-zones", "{id} has {:?}, not {zones:?}", found.zones);
        let requests = workload.replica(0).requests;
        ensure!(
            reported(&found.requests) == requests,
            "workload-requests",
            "{id}: {:?}, not {requests:?}",
            found.requests
        );
        if workload.kind != "DaemonSet" {
            (all_scheduled, all_pending) = (all_scheduled + scheduled, all_pending + pending);
        }
    }

    let (summary, prices) =
        (&plan.summary, Vec::from_iter(cluster.nodes.iter().filter_map(|node| node.price)));
    let counts =
        [summary.scheduled, summary.pending, summary.pods, summary.new_nodes].map(|count| count as usize);
    let expected = [all_scheduled, all_pending, all_scheduled + all_pending, prices.len()];
    ensure!(counts == expected, "summary", "{counts:?}, not {expected:?}");
    let cost: f64 = prices.iter().sum();
    let close = (summary.hourly_cost - cost).abs() <= PRICE_TOLERANCE * prices.len() as f64;
    ensure!(close, "summary", "the cost is {}, not {cost}", summary.hourly_cost);
    Ok(())
}
