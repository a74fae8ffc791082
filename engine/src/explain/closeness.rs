//! Which pool a Pending pod's finding leads with.

use super::funnel::{Funnel, Party, Test};
use crate::base::quantity::Quantity;
use crate::cluster::Cluster;
use crate::manifest::model::Shut;
use crate::scheduling::resources::CORE;

/// Higher is closer. It is the funnel's progress, except that a pool which plainly is not for this pod
/// falls behind one that only its taint keeps the pod from.
pub fn closeness(cluster: &Cluster, funnel: &Funnel) -> (i32, u32) {
    let (kinship, stage) = funnel.progress();
    let mut left = cluster.supply.all();
    let mut steps = funnel.steps.iter().filter(|step| !matches!(step.test, Test::Taint(_)));
    let obstacle = steps.find(|step| {
        let is_last = left.is_subset(&step.rejected);
        if !is_last {
            left.difference_with(&step.rejected);
        }
        is_last
    });
    let sizes = &cluster.types_of(&cluster.pools[funnel.pool]).sizes;
    match obstacle.map(|step| &step.test) {
        Some(Test::Label(demand)) if demand.by == Party::Pod => (kinship - 1, 1),
        Some(Test::Resource(resource, _))
            if !CORE.contains(resource)
                && left.ones().all(|index| sizes[index].capacity.get(*resource) == Quantity::ZERO) =>
        {
            (kinship - 1, 1)
        }
        Some(Test::Limit(..)) if let Some(why) = cluster.pools[funnel.pool].spec.shut => match why {
            Shut::AtLimits => (kinship, 2 * stage.min(u32::MAX / 2)),
            Shut::TypesUnknown => (i32::MIN, 0),
        },
        // It is switched off, but may well be the pod's own.
        Some(Test::Limit(_, Quantity::ZERO)) => (kinship - 1, 3),
        _ => (kinship, 2 * stage.min(u32::MAX / 2)),
    }
}
