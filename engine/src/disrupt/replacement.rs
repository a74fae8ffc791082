//! Which instance types are cheap enough to stand in for the nodes that go.

use alloc::vec::Vec;

use super::candidate::Candidate;
use crate::base::names;
use crate::base::order::Order;
use crate::base::symbol::Sym;
use crate::catalog::CapacityType;
use crate::cluster::Cluster;
use crate::scheduling::constraint::Constraint;
use crate::solve::claim::Claim;
use crate::solve::written::NodeClaim;
use crate::supply::offerings::capacity_label;

/// One spot node makes way for another only if EC2 gets this many cheaper types to pick from.
pub const SPOT_CHOICES: usize = 15;
/// The percentage of their price that is worth draining nodes for, when they are repacked.
const LEAST_SAVING: u64 = 1;

/// One type that could hold the pods.
#[derive(Clone, Copy)]
pub struct Quote {
    pub index: usize,
    pub pool: usize,
    /// What it would be launched as.
    pub capacity_type: CapacityType,
    /// The dearest offering of that capacity type, which is what has to be cheaper.
    pub worst: u64,
    /// The cheapest of all.
    pub best: u64,
}

/// Why there is no replacement.
#[derive(Clone, Copy)]
pub enum Dear {
    /// This one comes closest.
    Price(Option<Quote>),
    /// There is this cheaper one, but spot does not replace spot.
    SpotGate(Quote),
    /// There are only so many cheaper types, and this is the cheapest.
    FewSpot(usize, Quote),
    /// The cheaper types of this pool fall short on this key.
    MinValues(usize, Sym),
}

/// Narrows a claim to the types that may replace the nodes. Returns the price of the cheapest.
pub fn keep_cheaper(cluster: &Cluster, claim: &mut Claim, nodes: &[&Candidate]) -> Result<u64, Dear> {
    let label = |it: &Candidate, key| cluster.node(it.id).labels.get(key);
    let spot_to_spot = may_be_spot(cluster, claim)
        && nodes.iter().all(|it| label(it, names::CAPACITY_TYPE) == Some(names::SPOT));
    let mut quotes = quotes(cluster, claim);
    quotes.retain(|it| !spot_to_spot || it.capacity_type == CapacityType::Spot);

    let mut ceiling = nodes.iter().map(|it| it.price).sum();
    // Rather than launch a type that one of several nodes has, Karpenter would keep that node.
    for node in nodes.iter().filter(|_| nodes.len() > 1) {
        let index =
            label(node, names::INSTANCE_TYPE).and_then(|it| cluster.supply.find(&cluster.symbols[it]));
        let total: u64 = nodes.iter().map(|it| it.price).sum();
        if quotes.iter().any(|it| Some(it.index) == index && it.worst < total) {
            ceiling = node.price.min(ceiling);
        }
    }
    let closest = quotes.iter().copied().min_by_key(|it| it.worst);
    quotes.retain(|it| it.worst < ceiling);
    quotes.order_by_key(|it| it.best);
    let cheapest = *quotes.first().ok_or(Dear::Price(closest))?;
    if spot_to_spot && !cluster.settings.spot_to_spot {
        return Err(Dear::SpotGate(cheapest));
    }
    let picky = spot_to_spot && nodes.len() == 1;
    if picky && quotes.len() < SPOT_CHOICES {
        return Err(Dear::FewSpot(quotes.len(), cheapest));
    }

    // With only the cheapest on offer, what EC2 picks is not replaced again.
    narrow(cluster, claim, &quotes, if picky { SPOT_CHOICES } else { usize::MAX })?;
    Ok(cheapest.best)
}

/// Narrows several claims so that they cost less than the nodes whatever EC2 picks for each.
/// Returns them with the price of the cheapest picks.
pub fn keep_cheaper_together<'c>(
    cluster: &'c Cluster,
    written: &[NodeClaim],
    nodes: &[&Candidate],
) -> Result<(Vec<Claim<'c>>, u64), Dear> {
    let (mut claims, mut all_quotes, mut floors) = (Vec::new(), Vec::new(), Vec::new());
    for it in written {
        let claim = reopen(cluster, it);
        let quotes = quotes(cluster, &claim);
        floors.push(quotes.iter().map(|it| it.worst).min().ok_or(Dear::Price(None))?);
        all_quotes.push(quotes);
        claims.push(claim);
    }
    let (old, floor): (u64, u64) = (nodes.iter().map(|it| it.price).sum(), floors.iter().sum());
    let most = most_for(old);
    if floor > most {
        return Err(Dear::Price(None));
    }
    let mut price = 0;
    for ((claim, mut quotes), own) in claims.iter_mut().zip(all_quotes).zip(floors) {
        // Each may cost more by the same share.
        quotes.retain(|it| it.worst * floor <= own * most);
        quotes.order_by_key(|it| it.best);
        narrow(cluster, claim, &quotes, usize::MAX)?;
        price += quotes[0].best;
    }
    Ok((claims, price))
}

/// The most that may be paid in place of this price, when nodes are repacked.
pub fn most_for(old: u64) -> u64 {
    old - old.div_ceil(100 / LEAST_SAVING)
}

/// What a claim costs at most, once it is narrowed to its cheapest type.
pub fn least_sure_price(cluster: &Cluster, written: &NodeClaim) -> Option<u64> {
    quotes(cluster, &reopen(cluster, written)).iter().map(|it| it.worst).min()
}

fn reopen<'c>(cluster: &'c Cluster, written: &NodeClaim) -> Claim<'c> {
    let mut claim = Claim::new(cluster, written.pool, cluster.supply.none());
    claim.types.extend(written.shape.types.iter().map(|&index| index as usize));
    written.pods.iter().for_each(|&pod| claim.requests.add(&cluster.class_of(pod).requests));
    (claim.pods, *claim.requirements.to_mut()) = (written.pods.clone(), written.shape.solved.clone());
    claim
}

/// Leaves the claim the first `enough` of the quoted types, or more if `minValues` needs them.
fn narrow(cluster: &Cluster, claim: &mut Claim, quotes: &[Quote], enough: usize) -> Result<(), Dear> {
    let all = cluster.types_of(&cluster.pools[claim.pool]);
    let mut types = cluster.supply.none();
    let short = |types: &_| all.short_of_min_values(&claim.requirements, types).next();
    for (count, quote) in quotes.iter().enumerate() {
        if count >= enough && short(&types).is_none() {
            break;
        }
        types.insert(quote.index);
    }
    if let Some((key, _)) = short(&types) {
        return Err(Dear::MinValues(claim.pool, key));
    }
    claim.types = types;
    // The price holds only for spot, so the launch must not fall back to on-demand.
    if may_be_spot(cluster, claim) {
        let spot = Constraint::exactly(capacity_label(CapacityType::Spot));
        claim.requirements.to_mut().add(names::CAPACITY_TYPE, &spot, &cluster.symbols);
    }
    Ok(())
}

fn may_be_spot(cluster: &Cluster, claim: &Claim) -> bool {
    let wanted = claim.requirements.get(names::CAPACITY_TYPE);
    claim.reservations.is_empty() && wanted.is_none_or(|it| it.allows(names::SPOT, &cluster.symbols))
}

fn quotes(cluster: &Cluster, claim: &Claim) -> Vec<Quote> {
    let offerings = &cluster.types_of(&cluster.pools[claim.pool]).offerings;
    let open: Vec<bool> = (offerings.slots.iter())
        .map(|slot| {
            let is_held = slot
                .reservation
                .as_ref()
                .map_or(claim.reservations.is_empty(), |it| claim.reservations.contains(&it.id));
            is_held && slot.is_open(&claim.requirements, cluster.taken(), &cluster.symbols)
        })
        .collect();
    let mut quotes = Vec::new();
    for index in claim.types.ones() {
        let mut found: Option<Quote> = None;
        for offer in offerings
            .of(index)
            .iter()
            .filter(|it| open[it.slot as usize] && offerings.slot(it).available.contains(index))
        {
            let (capacity_type, price) =
                (offerings.slot(offer).capacity_type, offerings.hourly_price(offer).0);
            let quote = found.get_or_insert(Quote {
                index,
                pool: claim.pool,
                capacity_type,
                worst: price,
                best: price,
            });
            quote.best = quote.best.min(price);
            if capacity_type < quote.capacity_type
                || (capacity_type == quote.capacity_type && price > quote.worst)
            {
                (quote.capacity_type, quote.worst) = (capacity_type, price);
            }
        }
        quotes.extend(found);
    }
    quotes
}
