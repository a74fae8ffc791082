//! The steady state under the cheapest packing, which stands only if it is no worse than Karpenter's.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{Outcome, Simulator, Standing};
use crate::cluster::Cluster;
use crate::load::{Release, Workload};
use crate::options::Cheapest;
use crate::pack::Packer;

/// A unit of effort takes about as long as this many steps.
pub const STEPS_AN_EFFORT: u64 = 100;

#[derive(Clone, Debug)]
pub struct Comparison {
    pub karpenter: Standing,
    pub cheapest: Standing,
    pub steps: u64,
}

/// As [`Simulator::run`], which is all that it does without `options`.
pub fn run(
    cluster: &mut Cluster,
    releases: &mut [Release],
    traced: Option<&[Workload]>,
    passes: Option<u32>,
    options: Option<Cheapest>,
) -> Outcome {
    let Some(options) = options.filter(|_| !cfg!(dryfit_compact)) else {
        return Simulator::new(cluster, releases, traced).run(passes);
    };
    let (daemons, mut karpenter, mut steps) = (cluster.daemons.clone(), None::<Standing>, 0);
    // Karpenter's plan, then the cheapest, and if that is worse Karpenter's again.
    let mut turns = alloc::vec![None, Some(Packer::new(options)), None];
    // A full pool's room may have gone to other workloads, which need not cost the other pools their saving.
    if cluster.pools.len() > 1 && cluster.pools.iter().any(|it| !it.spec.limits.is_empty()) {
        turns.insert(2, Some(Packer::wary(options.share(2))));
    }
    for (turn, mut packer) in turns.into_iter().enumerate() {
        let (checkpoint, mut own): (_, Vec<Release>) = (cluster.checkpoint(), releases.into());
        let mut simulator = Simulator::new(cluster, &mut own, traced.filter(|_| turn > 0));
        simulator.packer = packer.as_mut();
        let mut outcome = simulator.run(passes);
        steps += packer.as_ref().map_or(0, |it| it.steps);
        let standing = Standing::of(cluster, &outcome, options);
        let stands = |karpenter: &mut Standing| {
            let rank = |it: &Standing| (Reverse(it.placed()), it.fragile, it.price);
            packer.is_none() || (standing.is_as_good_as(karpenter) && rank(&standing) <= rank(karpenter))
        };
        if let Some(karpenter) = karpenter.take_if(stands) {
            cluster.commit(checkpoint);
            releases.swap_with_slice(&mut own);
            outcome.effort = outcome.effort * (turn + 1) + (steps / STEPS_AN_EFFORT) as usize;
            outcome.comparison = Some(Comparison { karpenter, cheapest: standing, steps });
            return outcome;
        }
        karpenter.get_or_insert(standing);
        cluster.rollback(checkpoint);
        cluster.daemons.clone_from(&daemons);
        cluster.refresh_pools();
    }
    unreachable!("the last turn stands")
}
