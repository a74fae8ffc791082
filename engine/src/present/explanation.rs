//! The explanation: for a workload and a pool, the funnel and every type's reasons.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Locator;
use super::detail::detail;
use crate::base::origin::Origin;
use crate::cluster::WorkloadId;
use crate::explain::Explainer;
use crate::explain::reasons::{Reasons, code};
use crate::report::{PoolExplanation, Reason, Step, TypeVerdict};

/// With `chosen` types, only those, and each in detail.
pub fn explanation(
    explainer: &Explainer,
    locator: &Locator,
    workload: WorkloadId,
    pool: usize,
    chosen: &[usize],
) -> PoolExplanation {
    let cluster = explainer.cluster;
    let funnel = explainer.funnel(workload, pool);
    let reasons = Reasons::new(cluster, &funnel);

    let mut left = cluster.supply.all();
    let steps = funnel.steps.iter().enumerate().map(|(position, step)| {
        left.difference_with(&step.rejected);
        Step {
            code: code(&step.test).into(),
            label: reasons.label(position),
            remaining: left.count_ones(..) as u32,
            rejects: step.rejected.count_ones(..) as u32,
            location: locator.locate(step.origin),
        }
    });
    let steps: Vec<Step> = steps.collect();

    let offerings = &reasons.all.offerings;
    let types = cluster.supply.catalog.types.iter().enumerate();
    let types =
        types.filter(|(index, _)| chosen.is_empty() || chosen.contains(index)).map(|(index, info)| {
            let detail = (!chosen.is_empty()).then(|| Box::new(detail(&reasons, locator, index)));
            let failed = funnel.steps.iter().enumerate().filter(|(_, step)| step.rejected.contains(index));
            let reasons = failed.map(|(position, step)| {
                let (message, origin) = reasons.reason(position, index);
                let location = if Origin::same(origin, step.origin) {
                    steps[position].location.clone()
                } else {
                    locator.locate(origin)
                };
                Reason { code: code(&step.test).into(), message, step: position as u32, location }
            });
            let usable = offerings
                .range(index)
                .filter(|&at| funnel.taken_by[at].is_none())
                .map(|at| &offerings.offers[at]);
            let offer = usable.min_by_key(|offer| (offerings.slot(offer).capacity_type, offer.price));
            TypeVerdict {
                name: info.name.clone(),
                vcpus: info.vcpus,
                memory_mib: info.memory_mib,
                hourly_price: offer.map(|offer| offerings.hourly_price(offer).as_f64()),
                price_source: offer.map(|offer| offer.source),
                capacity_type: offer.map(|offer| offerings.slot(offer).capacity_type),
                reasons: reasons.collect(),
                detail,
            }
        });
    PoolExplanation {
        name: cluster.symbols[reasons.pool.name()].into(),
        types: types.collect(),
        funnel: steps,
    }
}
