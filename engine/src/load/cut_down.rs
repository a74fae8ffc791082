//! What every real Node has, and one that was written by hand or cut down may lack.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::quantity::Quantity;
use crate::cluster::Cluster;
use crate::cluster::node::Node;
use crate::manifest::model::{self, Amount};
use crate::scheduling::resources::Resources;
use crate::supply::InstanceTypes;
use crate::supply::offerings::is_offering_key;

/// The node's type, under its pool's class or else under any.
fn instance_type<'a>(cluster: &'a Cluster, node: &Node) -> Option<(&'a InstanceTypes, usize)> {
    let index = cluster.supply.find(&cluster.symbols[node.labels.get(names::INSTANCE_TYPE)?])?;
    Some((cluster.instance_types.get(node.pool.map_or(0, |pool| cluster.pools[pool].types))?, index))
}

/// Every kubelet sets the OS label, so a node without it was cut down. Returns whether it was.
pub fn fill_labels(cluster: &mut Cluster, node: &mut Node) -> bool {
    if node.labels.get(names::OS).is_some() {
        return false;
    }
    let region = cluster.symbols.intern(&cluster.supply.catalog.region);
    let pool_labels = node.pool.iter().flat_map(|&pool| cluster.pools[pool].labels.iter());
    let mut implied: Vec<_> = pool_labels.map(|label| (label.key, label.value)).collect();
    if let Some((types, index)) = instance_type(cluster, node) {
        // Only Karpenter's own nodes carry its labels.
        let set = |key| key == names::ARCH || (node.pool.is_some() && !is_offering_key(key));
        implied.extend(
            types
                .labels(index)
                .filter(|&(key, _)| set(key))
                .filter_map(|(key, values)| Some((key, *values.first()?))),
        );
    }
    implied.extend([(names::OS, names::LINUX), (names::REGION, region)]);
    implied.extend(node.labels.get(names::ZONE).map(|zone| (names::EBS_ZONE, zone)));
    for (key, value) in implied {
        if node.labels.get(key).is_none() {
            node.labels.set(key, value);
        }
    }
    true
}

/// Takes what `status` leaves out from the node's type, or else from what it does give.
pub fn fill_size(cluster: &Cluster, given: &model::Node, node: &mut Node) {
    let typical = instance_type(cluster, node).map(|(types, index)| &types.sizes[index]);
    let stated = |amounts: &[Amount]| (!amounts.is_empty()).then(|| Resources::from_amounts(amounts));
    let (capacity, allocatable) = (stated(&given.capacity), stated(&given.allocatable));
    node.capacity = capacity
        .clone()
        .or(typical.map(|it| it.capacity.clone()))
        .or(allocatable.clone())
        .unwrap_or_default();
    node.allocatable =
        allocatable.or(capacity).or(typical.map(|it| it.allocatable.clone())).unwrap_or_default();
    if node.allocatable == Resources::default() {
        return;
    }
    // The kubelet's default, and what a default root volume leaves.
    for (resource, usual) in
        [(names::PODS, Quantity::units(110)), (names::EPHEMERAL_STORAGE, Quantity::gibi(17))]
    {
        let cut = given.meta.labels.get(names::OS).is_none() || resource == names::PODS;
        if cut && given.allocatable.iter().chain(&given.capacity).all(|amount| amount.resource != resource) {
            node.allocatable.set(resource, typical.map_or(usual, |it| it.allocatable.get(resource)));
        }
    }
}
