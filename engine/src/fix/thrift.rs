//! What the cheapest packing saves, and pool requirements that steer Karpenter's own packing toward it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::trial::{Lab, is_worse};
use super::{Candidate, Search};
use crate::base::order::Order;
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{names, text};
use crate::manifest::model::ApiVersion;
use crate::options::{Effort, Packing};
use crate::pack::lower_bound;
use crate::report::{Fix, Packings};
use crate::simulate::Standing;
use crate::simulation::Simulation;

/// Ten times what a plan spends on its fixes.
const EFFORT: usize = 3_000_000;
const MOST_SIZES: usize = 5;
const ASSUMPTION: &str = "that the pods stay much as they are, and EC2 has enough of these few types";

/// A key, an operator and values.
type Requirement = (Sym, &'static str, Vec<String>);

/// `None` unless the options ask for the cheapest packing or for savings.
pub fn packings(shown: &Simulation) -> Option<Packings> {
    let mut other = None;
    if shown.options.savings && shown.options.packing == Packing::Karpenter {
        let mut options = shown.options.clone();
        (options.packing, options.trace) = (Packing::Cheapest, false);
        other = shown.again_with(&shown.given.sources, &options);
    }
    let cheapest = other.as_ref().unwrap_or(shown);
    let comparison = cheapest.outcome.comparison.as_ref()?;
    let (bound, steps) =
        lower_bound(&cheapest.cluster, &cheapest.outcome.crowded_daemons, shown.options.cheapest());
    let saves = comparison.cheapest.price < comparison.karpenter.price;
    Some(Packings {
        shown: shown.options.packing,
        karpenter: comparison.karpenter.bill(),
        cheapest: comparison.cheapest.bill(),
        lower_bound: bound.as_f64(),
        steps: comparison.steps + steps,
        advice: other.as_ref().filter(|_| saves).and_then(|cheapest| advice(shown, cheapest)),
    })
}

/// Each candidate is drawn from the `cheapest` plan's nodes, written into the text and planned again.
fn advice(before: &Simulation, cheapest: &Simulation) -> Option<Fix> {
    let mut lab = Lab::new(before, Effort::None).with_effort(EFFORT);
    let mut search = Search::new(before, &mut lab);
    let standing = |it: &Simulation| Standing::of(&it.cluster, &it.outcome, before.options.cheapest());
    let (own, most_fragile, mut best) = (standing(before), standing(cheapest).fragile, None::<Candidate>);
    let mut lowest = own.price;
    for pool in 0..before.cluster.pools.len() {
        let earlier = best.clone();
        let mut is_better = |requirements: &[&Option<Requirement>]| {
            let base = earlier.as_ref().and_then(|it| it.trial.as_deref()).unwrap_or(before);
            let candidate = search.candidate(earlier.as_ref(), &remedy(base, pool, requirements)?)?;
            search.tried.clear();
            let after = candidate.trial.as_ref()?;
            let standing = standing(after);
            let is_sound =
                standing.is_as_good_as(&own) && !is_worse(before, after) && standing.fragile <= most_fragile;
            (is_sound && standing.price < lowest).then(|| (lowest, best) = (standing.price, Some(candidate)))
        };
        let [families, mut sizes, types] =
            [names::INSTANCE_FAMILY, names::INSTANCE_CPU, names::INSTANCE_TYPE]
                .map(|key| by_spend(cheapest, pool, key));
        if types.is_empty() || before.cluster.pools[pool].assumed || !before.cluster.pools[pool].provisions()
        {
            continue;
        }
        sizes.truncate(MOST_SIZES);
        // First fit wastes least on small nodes, whichever sizes the cheapest plan has.
        for size in ["8", "4", "16"].map(String::from) {
            sizes.extend((!sizes.contains(&size)).then_some(size));
        }
        let among = |key, values: &[String]| Some((key, "In", values.into()));
        let below = |size: &String| {
            Some((names::INSTANCE_CPU, "Lt", alloc::vec![format!("{}", size.parse::<u32>().ok()? + 1)]))
        };
        let (all, mut cap) = (among(names::INSTANCE_FAMILY, &families), None);
        // The simplest comes first, and so wins a tie.
        for size in sizes.iter().map(below).chain([None]) {
            if is_better(&[&size]).is_some() | is_better(&[&all, &size]).is_some() {
                cap = size;
            }
        }
        for count in 1..families.len().min(3) {
            is_better(&[&among(names::INSTANCE_FAMILY, &families[..count]), &cap]);
        }
        for count in (1..types.len().min(4)).chain([types.len()]) {
            is_better(&[&among(names::INSTANCE_TYPE, &types[..count])]);
        }
    }
    Some(best?.report(before, true))
}

/// A label's values on the pool's new nodes, the one that costs most first.
fn by_spend(plan: &Simulation, pool: usize, key: Sym) -> Vec<String> {
    let mut values: Vec<(Sym, u64)> = Vec::new();
    for (_, node) in plan.cluster.nodes().filter(|(_, node)| node.pool == Some(pool)) {
        let Some((launch, value)) = node.launch.as_ref().zip(node.labels.get(key)) else { continue };
        match values.iter_mut().find(|it| it.0 == value) {
            Some(known) => known.1 += launch.price.0,
            None => values.push((value, launch.price.0)),
        }
    }
    values.order_by_key(|it| Reverse(it.1));
    values.iter().map(|it| plan.cluster.symbols[it.0].into()).collect()
}

fn remedy(base: &Simulation, pool: usize, requirements: &[&Option<Requirement>]) -> Option<Remedy> {
    let (pool, symbols) = (base.cluster.pools.get(pool)?, &base.cluster.symbols);
    let is_flat = pool.spec.api.value == ApiVersion::V1alpha5;
    let list =
        Spot::at(pool.spec.meta.origin).root().path(if is_flat { "spec" } else { "spec.template.spec" });
    let (mut words, mut changes) = (Vec::new(), Vec::new());
    for (key, operator, values) in requirements.iter().copied().flatten() {
        let key = &symbols[*key];
        words.push(format!("{key} {operator} [{}]", values.join(", ")));
        let values = Literal::list(values.iter().map(String::as_str));
        let item = Literal::map([("key", key.into()), ("operator", (*operator).into()), ("values", values)]);
        changes.push(Change::Append(list.clone().key("requirements"), item));
    }
    let description = format!("Require {} in {} {}.", text::and(&words), pool.kind(), &symbols[pool.name()]);
    (!changes.is_empty())
        .then(|| Remedy::new(Intent::Replaced, description, changes).assuming([ASSUMPTION.into()]))
}
