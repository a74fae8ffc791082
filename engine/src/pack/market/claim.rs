//! A packed bin as a NodeClaim.

use alloc::vec::Vec;

use super::Market;
use crate::base::names;
use crate::catalog::CapacityType;
use crate::cluster::PodId;
use crate::manifest::model::Amount;
use crate::pack::limits::capacity;
use crate::pack::search::{Item, Node, Size};
use crate::scheduling::constraint::Constraint;
use crate::solve::claim::Claim;
use crate::solve::launch::MOST_FLEET_TYPES;
use crate::solve::written::{NodeClaim, Writer};
use crate::supply::offerings::capacity_label;

impl Market<'_> {
    /// The claim lists the cheapest types that hold the load. `slack` is how much larger than the
    /// bin's they may be, by pool.
    pub fn write(
        &self,
        writer: &mut Writer,
        node: &Node,
        items: &[Item],
        pods: Vec<PodId>,
        slack: &[Vec<Amount>],
    ) -> Option<NodeClaim> {
        let (cluster, symbols, source) = (self.cluster, &self.cluster.symbols, &self.sources[node.bin]);
        let (pool, stall) = (&cluster.pools[source.pool], &self.stalls[source.pool]);
        let (all, mut labels, mut allowed) =
            (cluster.types_of(pool), pool.requirements.clone(), pool.eligible.clone());
        let (mut size, mut least) = (Size::default(), 1);
        for &(at, count) in &node.load {
            let (item, wish) = (&items[at], &self.wishes[items[at].wish]);
            size.iter_mut().zip(item.size).for_each(|(sum, size)| *sum += size * count);
            wish.labels.iter().for_each(|(key, constraint)| labels.add(key, constraint, symbols));
            allowed.intersect_with(&stall.reach[item.wish].as_ref()?.1);
            least = least.max(wish.least_types(self.rules.options, CapacityType::Spot));
        }
        if all.offerings.has_reservations() {
            labels.add(names::CAPACITY_TYPE, &Constraint::none_of([names::RESERVED]), symbols);
        }
        for slack in &slack[source.pool] {
            let most = capacity(cluster, source.pool, &source.types, slack.resource) + slack.quantity;
            pool.room.keep_within(&Amount { quantity: most, ..*slack }, all, &mut allowed);
        }
        let holds = |&index: &usize| {
            allowed.contains(index)
                && stall.rooms[index].iter().zip(size).all(|(&room, size)| room >= size)
                && self.goes_with(source.pool, source.lead, index)
        };
        let mut listed = cluster.supply.none();
        listed.extend(stall.ranked[source.slot].iter().map(|it| it.0).filter(holds).take(MOST_FLEET_TYPES));

        // If Fleet would launch something dearer or have too little choice, it gets less to choose from.
        let capacity_type = all.offerings.slots[source.slot].capacity_type;
        let price = stall.ranked[source.slot].iter().find(|it| it.0 == source.lead)?.1;
        for (attempt, types) in [&listed, &listed, &source.types].into_iter().enumerate() {
            if attempt == 1 {
                labels.add(
                    names::CAPACITY_TYPE,
                    &Constraint::exactly(capacity_label(capacity_type)),
                    symbols,
                );
            }
            let mut claim = Claim::new(cluster, source.pool, types.clone());
            pods.iter().for_each(|&pod| claim.requests.add(&cluster.class_of(pod).requests));
            (claim.pods, *claim.requirements.to_mut()) = (pods.clone(), labels.clone());
            let claim = writer.write(cluster, claim);
            let Ok(fleet) = &claim.shape.outcome else { continue };
            let (index, slot) = fleet.0[0];
            let offer = all.offerings.of(index as usize).iter().find(|it| it.slot == slot)?;
            let is_spot = all.offerings.slot(offer).capacity_type == CapacityType::Spot;
            let mut offered = cluster.supply.none();
            fleet.0.iter().for_each(|it| offered.insert(it.0 as usize));
            if offer.price.0 <= price && (!is_spot || offered.count_ones(..) >= least) {
                return Some(claim);
            }
        }
        None
    }
}
