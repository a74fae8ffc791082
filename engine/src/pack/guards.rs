//! The options that keep cheap from meaning fragile: a cap on size, and a least number of spot types.

use alloc::vec::Vec;

use crate::base::names;
use crate::cluster::Cluster;
use crate::cluster::node::Node;
use crate::options::Cheapest;
use crate::solve::claim::Claim;
use crate::solve::launch;
use crate::solve::written::{NodeClaim, Writer};

/// How a node falls short of the options: what it has, and what they ask.
pub enum Frailty {
    Cpus(u32, u32),
    /// The largest of the spot types that EC2 may pick for it.
    SpotCpus(u32, u32),
    SpotTypes(u32, u32),
}

/// Static pools and reservations leave the packing no choice, so their nodes have none.
pub fn frailty(cluster: &Cluster, node: &Node, options: Cheapest) -> Option<Frailty> {
    let launch = node.launch.as_ref().filter(|it| it.reservation.is_none())?;
    cluster.pools[node.pool?].provisions().then_some(())?;
    let (cpus, is_spot) =
        (node.vcpus(&cluster.symbols), node.labels.get(names::CAPACITY_TYPE) == Some(names::SPOT));
    match (options.max_node_cpu, options.min_spot_types) {
        (Some(most), _) if cpus > most => Some(Frailty::Cpus(cpus, most)),
        (Some(most), _) if is_spot && launch.most_cpus > most => {
            Some(Frailty::SpotCpus(launch.most_cpus, most))
        }
        (_, Some(least)) if is_spot && launch.candidates < least => {
            Some(Frailty::SpotTypes(launch.candidates, least))
        }
        _ => None,
    }
}

pub fn is_fragile(cluster: &mut Cluster, claims: &[NodeClaim], options: Cheapest) -> bool {
    options.has_guards()
        && likely_nodes(cluster, claims).iter().flatten().any(|it| frailty(cluster, it, options).is_some())
}

/// Takes from Karpenter's claims the types above the cap, or above the likely one if that is larger.
pub fn narrow(cluster: &Cluster, claims: &mut [NodeClaim], cap: u32) {
    let (catalog, mut writer) = (&cluster.supply.catalog.types, Writer::default());
    for claim in claims {
        let (pool, Ok(fleet)) = (&cluster.pools[claim.pool], &claim.shape.outcome) else { continue };
        let (all, likely) = (cluster.types_of(pool), fleet.0[0]);
        let (most, mut types) = (cap.max(catalog[likely.0 as usize].vcpus), cluster.supply.none());
        types.extend(claim.shape.types.iter().map(|&it| it as usize).filter(|&it| catalog[it].vcpus <= most));
        if types.count_ones(..) == claim.shape.types.len()
            || !pool.provisions()
            || all.offerings.slots[likely.1 as usize].reservation.is_some()
            || all.short_of_min_values(&claim.shape.solved, &types).next().is_some()
        {
            continue;
        }
        let mut smaller = Claim::new(cluster, claim.pool, types);
        smaller.requirements.to_mut().clone_from(&claim.shape.solved);
        let shape = writer.write(cluster, smaller).shape;
        if shape.outcome.as_ref().is_ok_and(|it| it.0[0] == likely) {
            claim.shape = shape;
        }
    }
}

/// None for a claim that would not be launched.
pub fn likely_nodes(cluster: &mut Cluster, claims: &[NodeClaim]) -> Vec<Option<Node>> {
    let node = |claim: &NodeClaim| {
        Some(launch::node(cluster, claim, claim.shape.outcome.as_ref().ok()?, names::UNBORN_HOSTNAME))
    };
    claims.iter().map(node).collect()
}
