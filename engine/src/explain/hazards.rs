//! Plans that kube-scheduler accepts, and that would still go wrong.

use alloc::format;
use alloc::vec::Vec;

use super::{Explainer, wording};
use crate::base::finding::Finding;
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names, text};
use crate::cluster::NodeId;

pub fn findings(explainer: &Explainer) -> Vec<Finding> {
    let mut findings = addresses(explainer);
    findings.extend(crowded_daemons(explainer));
    findings.extend(shared_disks(explainer));
    findings.extend(unseen_images(explainer));
    findings
}

fn crowded_daemons(explainer: &Explainer) -> Vec<Finding> {
    let cluster = explainer.cluster;
    let crowded = cluster.daemons.iter().enumerate().filter_map(|(position, daemon)| {
        let nodes = explainer.outcome.crowded_daemons.get(&position)?;
        let id = &explainer.workloads[cluster.class(daemon.class).workload.index()].id;
        let nodes = text::and(nodes.iter().map(|&name| &cluster.symbols[name]));
        let mut message = format!("DaemonSet {id} lacks the room or the host port for its pod on {nodes}. That pod waits, or preempts others.");
        let left = daemon.rollout.iter().flat_map(|it| &it.old).filter(|&&pod| cluster.has_pod(pod)).count();
        if left > 0 {
            message += &format!(
                " While it waits, the rollout stalls with {} left. Kubernetes takes the nodes in no set order, so it may stall on another.",
                text::count(left, "old pod")
            );
        }
        Some(Finding::warning("daemonset-does-not-fit", message).about(id).at(daemon.origin))
    });
    crowded.collect()
}

/// kube-scheduler does not know that an EBS volume attaches to one node at a time.
fn shared_disks(explainer: &Explainer) -> Vec<Finding> {
    let cluster = explainer.cluster;
    let (mut first_node, mut reported): (Map<Sym, NodeId>, Set<Sym>) = Default::default();
    let mut findings = Vec::new();
    for (node, pod) in cluster.pods().filter_map(|(_, pod)| Some((pod.node?, pod))) {
        for volume in
            pod.volumes.iter().filter(|volume| volume.driver == names::EBS_DRIVER && !pod.terminating)
        {
            if *first_node.entry(volume.claim).or_insert(node) != node
                && !pod.given
                && reported.insert(volume.claim)
            {
                let workload = &explainer.workloads[cluster.class(pod.class).workload.index()];
                let message = format!(
                    "Pods on several nodes mount the EBS volume of claim {}. They are scheduled, but without Multi-Attach only those on one node start.",
                    &cluster.symbols[volume.claim]
                );
                findings.push(
                    Finding::warning("volume-on-several-nodes", message)
                        .about(&workload.id)
                        .at(workload.origin),
                );
            }
        }
    }
    findings
}

/// An image that is selected by id, name or tags has one architecture, which the input does not give.
fn unseen_images(explainer: &Explainer) -> Vec<Finding> {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let used: Set<usize> =
        cluster.nodes().filter(|(_, node)| node.launch.is_some()).filter_map(|(_, node)| node.pool).collect();
    let pools = cluster.pools.iter().enumerate().filter(|(position, _)| used.contains(position));
    let unseen = pools.filter_map(|(_, pool)| {
        let (types, class) = (cluster.types_of(pool), &cluster.types_of(pool).resolved.class);
        let origin = class.custom_images.filter(|_| class.images.is_empty())?;
        let message = format!(
            "Node class {} is taken to select an AMI for both amd64 and arm64, since the input lacks its status.amis. Karpenter launches only \
             types that an AMI suits, so require kubernetes.io/arch in {} if there is one image.",
            &symbols[class.meta.name], wording::pool(pool, symbols),
        );
        (types.values_among(names::ARCH, &pool.eligible).count() > 1).then(|| Finding::warning("assumed-images", message).at(origin))
    });
    unseen.collect()
}

/// Each new node takes an address, and so does each of its pods that is not on the host's network.
fn addresses(explainer: &Explainer) -> Vec<Finding> {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let mut needed: Map<_, u64> = Map::default();
    for (id, node) in cluster.nodes().filter(|(_, node)| node.launch.is_some()) {
        let pods =
            cluster.usage(id).pods.iter().filter(|&&pod| !cluster.class_of(pod).spec.host_network).count();
        *needed.entry(node.labels.get(names::ZONE)).or_default() += 1 + pods as u64;
    }
    let short = cluster.supply.zones.iter().filter_map(|zone| {
        let here = cluster.supply.scenario.subnets.iter().filter(|it| it.zone.value == zone.name || it.zone_id == zone.id);
        let counts = here.map(|subnet| subnet.free_addresses).collect::<Option<Vec<_>>>()?;
        let (free, needed) = (counts.iter().map(|it| u64::from(it.value)).sum::<u64>(), *needed.get(&Some(zone.name))?);
        let message = format!(
            "The new nodes and pods in {} need at least {needed} addresses, and its subnets have {free} free. Launches or pod sandboxes would fail.",
            &symbols[zone.name]
        );
        Some(Finding::warning("subnet-addresses", message).at(counts.first()?.origin)).filter(|_| needed > free)
    });
    short.collect()
}
