//! The pools' offerings as bins.

mod claim;

use alloc::vec::Vec;
use core::cell::OnceCell;

use fixedbitset::FixedBitSet;

use super::search::{Bin, Item, Search, Size};
use crate::base::names;
use crate::base::order::Order;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::catalog::CapacityType;
use crate::cluster::Cluster;
use crate::manifest::model::{Amount, HostPort};
use crate::options::Cheapest;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::scheduling::resources::is_bytes;
use crate::solve::launch::{MOST_FLEET_TYPES, is_exotic};
use crate::solve::starting_types;
use crate::supply::TypeSet;
use crate::supply::allocatable::ebs_attach_limit;
use crate::supply::offerings::is_offering_key;

/// More vCPUs than any instance type has.
const MOST_CPUS: u64 = 4096;

/// Where some pods may go.
#[derive(Clone, Default, PartialEq)]
pub struct Wish {
    pub labels: Requirements,
    pub pools: Vec<usize>,
    pub ports: Vec<HostPort>,
    /// Each odd step waives the least number of spot types, and each even one doubles the cap on size.
    pub leeway: u32,
}

impl Wish {
    /// A claim's requirements with these pods on it, and which of `types` are then left.
    pub fn reach(
        &self,
        cluster: &Cluster,
        pool: usize,
        mut types: TypeSet,
    ) -> Option<(Requirements, TypeSet)> {
        let (pool, symbols) = (&cluster.pools[pool], &cluster.symbols);
        pool.requirements.admits_all(&self.labels, Undefined::PassesIfWellKnown, symbols).then_some(())?;
        let (all, labels) = (cluster.types_of(pool), pool.requirements.joined(&self.labels, symbols));
        all.narrow(&pool.requirements, &labels, cluster.taken(), &mut types, symbols);
        pool.room.keep_port_free(&self.ports, &mut types);
        types.difference_with(&all.imageless);
        Some((labels.into_owned(), types))
    }

    pub fn loosened(&self, options: Cheapest) -> Option<Self> {
        let is_last = self.leeway % 2 == 1 && self.most_cpus(options) >= MOST_CPUS;
        (options.has_guards() && !is_last).then(|| Self { leeway: self.leeway + 1, ..self.clone() })
    }

    fn most_cpus(&self, options: Cheapest) -> u64 {
        options.max_node_cpu.map_or(MOST_CPUS, |cap| u64::from(cap.max(1)) << (self.leeway / 2))
    }

    fn least_types(&self, options: Cheapest, capacity_type: CapacityType) -> usize {
        let applies = capacity_type == CapacityType::Spot && self.leeway.is_multiple_of(2);
        (options.min_spot_types.filter(|_| applies).unwrap_or(1) as usize).min(MOST_FLEET_TYPES)
    }
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub options: Cheapest,
    /// Of each pool's limits. Without them, the market is for a bound and has every doubtful bin too.
    pub remaining: Option<&'a [Vec<Amount>]>,
    /// The DaemonSets that a bound cannot count on.
    pub absent: &'a [usize],
}

/// What one pool has to offer.
#[derive(Default)]
struct Stall {
    /// By wish.
    reach: Vec<Option<(Requirements, TypeSet)>>,
    /// By type, and no more than all items need.
    rooms: Vec<Size>,
    /// By slot: its types with their prices, cheapest first.
    ranked: Vec<Vec<(usize, u64)>>,
    /// The wishes that each slot grants, each type, and each way to set the labels that are left open.
    grants: [Vec<FixedBitSet>; 3],
}

/// What a bin stands for.
pub struct Source {
    pub pool: usize,
    slot: usize,
    lead: usize,
    /// The lead, and enough other types for `minValues` and spot. Each has the bin's room.
    pub types: TypeSet,
}

pub struct Market<'a> {
    cluster: &'a Cluster,
    wishes: Vec<Wish>,
    rules: Rules<'a>,
    stalls: Vec<Stall>,
    pub bins: Vec<Bin>,
    pub sources: Vec<Source>,
    /// By wish, the bins that grant it.
    granting: Vec<Vec<usize>>,
    pub steps: u64,
}

/// The API server refuses a claim that names fewer values than its `minValues`.
fn is_too_narrow(labels: &Requirements) -> bool {
    labels.iter().any(|(_, it)| !it.is_open() && (1..it.min_values as usize).contains(&it.named().len()))
}

/// Bytes are counted whole, which keeps every sum exact.
pub fn size_of(
    cluster: &Cluster,
    resources: &[Sym],
    amount: &dyn Fn(Sym) -> Quantity,
    round_up: bool,
) -> Size {
    let mut size = Size::default();
    for (size, &resource) in size.iter_mut().zip(resources) {
        let (amount, unit) =
            (amount(resource).0, if is_bytes(resource, &cluster.symbols) { 1000 } else { 1 });
        *size = (amount.div_euclid(unit) + i64::from(round_up && amount % unit > 0)) as f64;
    }
    size
}

impl<'a> Market<'a> {
    pub fn new(
        cluster: &'a Cluster,
        wishes: &[Wish],
        resources: &[Sym],
        items: &[Item],
        rules: Rules<'a>,
    ) -> Self {
        let mut total = Size::default();
        for item in items {
            total.iter_mut().zip(item.size).for_each(|(total, size)| *total += size * item.count);
        }
        let (stalls, bins, sources, granting) = Default::default();
        let mut market =
            Self { cluster, wishes: wishes.into(), rules, stalls, bins, sources, granting, steps: 0 };
        for pool in 0..cluster.pools.len() {
            let is_wanted = wishes.iter().any(|wish| wish.pools.contains(&pool));
            market.stalls.push(if is_wanted {
                market.stall(pool, resources, &total)
            } else {
                Stall::default()
            });
        }
        market.stock(&|_, _| 0.0);
        market
    }

    fn stall(&self, at: usize, resources: &[Sym], total: &Size) -> Stall {
        let (cluster, symbols, pool) = (self.cluster, &self.cluster.symbols, &self.cluster.pools[at]);
        let (all, catalog, mut stall) =
            (cluster.types_of(pool), &cluster.supply.catalog.types, Stall::default());
        let types =
            self.rules.remaining.map_or(pool.eligible.clone(), |it| starting_types(cluster, at, &it[at]));
        for wish in &self.wishes {
            let reach = wish.pools.contains(&at).then(|| wish.reach(cluster, at, types.clone())).flatten();
            let mut reach = reach.filter(|it| self.rules.remaining.is_none() || !is_too_narrow(&it.0));
            if let Some((_, types)) = &mut reach {
                let most = wish.most_cpus(self.rules.options);
                (0..catalog.len())
                    .filter(|&it| u64::from(catalog[it].vcpus) > most)
                    .for_each(|it| types.remove(it));
            }
            stall.reach.push(reach);
        }
        let granted = |test: &dyn Fn(&Wish, &Requirements, &TypeSet) -> bool| {
            let mut granted = FixedBitSet::with_capacity(self.wishes.len());
            for (at, reach) in stall.reach.iter().enumerate() {
                granted.set(at, reach.as_ref().is_some_and(|it| test(&self.wishes[at], &it.0, &it.1)));
            }
            granted
        };

        stall.rooms = alloc::vec![Size::default(); catalog.len()];
        for group in &pool.room.groups {
            let daemons = super::bound::overhead(cluster, pool, group, self.rules);
            for index in group.types.ones() {
                let left = |resource| match resource {
                    names::EBS_DRIVER => Quantity::units(ebs_attach_limit(&catalog[index]).into()),
                    _ => all.sizes[index].allocatable.get(resource) - daemons.get(resource),
                };
                let room = size_of(cluster, resources, &left, false);
                stall.rooms[index] = core::array::from_fn(|it| room[it].min(total[it]));
            }
        }
        stall.ranked = alloc::vec![Vec::new(); all.offerings.slots.len()];
        for index in 0..catalog.len() {
            stall.grants[1].push(granted(&|_, _, types| types.contains(index)));
            for offer in all.offerings.of(index).iter().filter(|_| !stall.grants[1][index].is_clear()) {
                let slot = all.offerings.slot(offer);
                if slot.reservation.is_none() && slot.available.contains(index) {
                    stall.ranked[offer.slot as usize].push((index, offer.price.0));
                }
            }
        }
        for (slot, ranked) in all.offerings.slots.iter().zip(&mut stall.ranked) {
            ranked.order_by_key(|it| it.1);
            stall.grants[0].push(granted(&|_, labels, _| slot.agrees(labels, symbols)));
        }
        let first = types.minimum().unwrap_or(0);
        let is_open = |key| !is_offering_key(key) && (!all.defines(key) || all.values(first, key).len() > 1);
        for (chosen, _) in stall.reach.iter().flatten() {
            let suits = |(key, wanted): (Sym, &Constraint)| {
                !is_open(key)
                    || chosen.get(key).map_or(wanted.is_negative(), |it| it.is_within(wanted, symbols))
            };
            let granted =
                granted(&|wish, _, _| self.rules.remaining.is_none() || wish.labels.iter().all(suits));
            if !stall.grants[2].iter().any(|known| granted.is_subset(known)) {
                stall.grants[2].push(granted);
            }
            if stall.grants[2]
                .last()
                .is_some_and(|it| it.count_ones(..) == stall.reach.iter().flatten().count())
            {
                break;
            }
        }
        stall
    }

    /// Lists the bins that no cheaper one matches. `toll` adds to a price, by pool and type.
    pub fn stock(&mut self, toll: &dyn Fn(usize, usize) -> f64) {
        let mut offers = Vec::new();
        for (pool, stall) in self.stalls.iter().enumerate() {
            for (slot, ranked) in
                stall.ranked.iter().enumerate().filter(|it| !stall.grants[0][it.0].is_clear())
            {
                // A price of 0 has no ratio.
                let price = |&(index, price): &(usize, u64)| price.max(1) as f64 + toll(pool, index);
                offers.extend(ranked.iter().map(|it| (price(it), pool, slot, it.0)));
            }
        }
        offers.order_by(|a, b| a.0.total_cmp(&b.0));
        self.steps = 100 * offers.len() as u64 + 10_000;
        (self.bins, self.sources) = (Vec::new(), Vec::new());
        self.granting = alloc::vec![Vec::new(); self.wishes.len()];
        // By pool, the offers that are matched however their open labels are set.
        let mut settled = Vec::from_iter(self.stalls.iter().map(|_| Vec::<Bin>::new()));
        let mut wishes = FixedBitSet::new();
        for (price, pool, slot, lead) in offers {
            let (Stall { grants, rooms, .. }, settled) = (&self.stalls[pool], &mut settled[pool]);
            wishes.clone_from(&grants[0][slot]);
            wishes.intersect_with(&grants[1][lead]);
            if settled.iter().rev().any(|it| it.matches(&rooms[lead], &wishes)) {
                continue;
            }
            let (room, mut is_settled) = (rooms[lead], true);
            for labels in 0..grants[2].len() {
                let mut bin = Bin { price, room, wishes: wishes.clone() };
                bin.wishes.intersect_with(&self.stalls[pool].grants[2][labels]);
                self.list(&bin, pool, slot, lead);
                is_settled &= self.is_matched(&room, &bin.wishes);
            }
            settled.extend(is_settled.then(|| Bin { price, room, wishes: wishes.clone() }));
        }
    }

    /// Adds as many bins as it takes to grant the offer's wishes.
    fn list(&mut self, offer: &Bin, pool: usize, slot: usize, lead: usize) {
        let (mut left, smaller) = (offer.wishes.clone(), OnceCell::new());
        while let Some(wish) = left.minimum().filter(|_| !self.is_matched(&offer.room, &left)) {
            left.remove(wish);
            let Some((bin, source)) = self.supported(offer, pool, slot, lead, wish, &smaller) else {
                continue;
            };
            left.difference_with(&bin.wishes);
            if !self.is_matched(&bin.room, &bin.wishes) {
                bin.wishes.ones().for_each(|wish| self.granting[wish].push(self.bins.len()));
                self.bins.push(bin);
                self.sources.push(source);
            }
        }
    }

    fn is_matched(&self, room: &Size, wishes: &FixedBitSet) -> bool {
        let rarest = wishes.ones().map(|wish| &self.granting[wish]).min_by_key(|bins| bins.len());
        rarest.is_none_or(|bins| bins.iter().rev().any(|&at| self.bins[at].matches(room, wishes)))
    }

    /// By item, whether no bin takes it.
    pub fn homeless(&self, search: &Search, items: &[Item]) -> Vec<bool> {
        let is_homeless = |item: &Item| !self.granting[item.wish].iter().any(|&bin| search.fits(item, bin));
        items.iter().map(is_homeless).collect()
    }

    /// Whether Fleet could be offered both. It sets metal and accelerators aside if other types will do.
    fn goes_with(&self, pool: usize, lead: usize, other: usize) -> bool {
        let pool = &self.cluster.pools[pool];
        let [a, b] = [lead, other].map(|it| is_exotic(self.cluster, self.cluster.types_of(pool), it));
        a == b || pool.requirements.has_min_values()
    }

    /// Adds the types that `wish` needs beside the lead, those first that cost the bin the least room.
    fn supported(
        &self,
        bin: &Bin,
        at: usize,
        slot: usize,
        lead: usize,
        wish: usize,
        smaller: &OnceCell<Vec<usize>>,
    ) -> Option<(Bin, Source)> {
        let (pool, stall) = (&self.cluster.pools[at], &self.stalls[at]);
        let all = self.cluster.types_of(pool);
        let least = |wish: usize| {
            self.wishes[wish].least_types(self.rules.options, all.offerings.slots[slot].capacity_type)
        };
        let shortfall = |types: &TypeSet| {
            let values = all.short_of_min_values(&pool.requirements, types).map(|(key, shown)| {
                pool.requirements.get(key).map_or(0, |it| (it.min_values - shown) as usize)
            });
            least(wish).saturating_sub(types.count_ones(..)) + values.sum::<usize>()
        };
        let (mut room, mut types) = (bin.room, self.cluster.supply.none());
        types.insert(lead);
        let mut missing = if self.rules.remaining.is_some() { shortfall(&types) } else { 0 };
        if missing > 0 {
            let allowed = &stall.reach[wish].as_ref()?.1;
            (shortfall(allowed) == 0).then_some(())?;
            let ranked = || stall.ranked[slot].iter().map(|it| it.0).filter(|&it| it != lead);
            let is_roomy =
                |&other: &usize| stall.rooms[other].iter().zip(bin.room).all(|(a, b)| b <= 0.0 || *a >= b);
            let by_share = || {
                let share = |other: usize| {
                    let shares = stall.rooms[other].iter().zip(bin.room).filter(|it| it.1 > 0.0);
                    shares.fold(1.0, |least, (a, b)| f64::min(least, a / b))
                };
                let mut others =
                    Vec::from_iter(ranked().filter(|it| !is_roomy(it)).map(|it| (share(it), it)));
                others.order_by(|a, b| b.0.total_cmp(&a.0));
                others.iter().map(|it| it.1).collect()
            };
            // Sorting is dear, and seldom needed.
            let rest = core::iter::once_with(|| smaller.get_or_init(by_share)).flatten().copied();
            for other in ranked().filter(is_roomy).chain(rest).filter(|&it| allowed.contains(it)) {
                types.set(other, self.goes_with(at, lead, other));
                let still = shortfall(&types);
                types.set(other, still < missing);
                if still < missing {
                    room.iter_mut().zip(stall.rooms[other]).for_each(|(room, other)| *room = room.min(other));
                    missing = still;
                }
                if missing == 0 {
                    break;
                }
            }
        }
        let mut wishes = bin.wishes.clone();
        for wish in bin.wishes.ones().filter(|_| self.rules.remaining.is_some()) {
            wishes.set(
                wish,
                least(wish) <= types.count_ones(..) && types.is_subset(&stall.reach[wish].as_ref()?.1),
            );
        }
        (missing == 0)
            .then_some((Bin { price: bin.price, room, wishes }, Source { pool: at, slot, lead, types }))
    }
}
