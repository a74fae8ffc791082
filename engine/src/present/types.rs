//! The instance types that the pools allow.

use alloc::string::String;
use alloc::vec::Vec;

use crate::base::order::{Order, ordered};
use crate::cluster::Cluster;
use crate::cluster::pool::Pool;
use crate::report::{InstanceType, LabelValue, Offering};
use crate::supply::TypeSet;

pub fn types(cluster: &Cluster) -> Vec<InstanceType> {
    let symbols = &cluster.symbols;
    let pools = cluster.pools.iter().filter(|pool| pool.unready.is_empty()).map(|pool| {
        let (all, mut allowed) = (cluster.types_of(pool), cluster.supply.all());
        pool.requirements
            .iter()
            .for_each(|(key, constraint)| all.keep_matching(key, constraint, &mut allowed, symbols));
        if !pool.assumed {
            all.unsuited.iter().for_each(|(_, unsuited)| allowed.difference_with(unsuited));
        }
        let open = all
            .offerings
            .slots
            .iter()
            .map(|slot| slot.has_subnet && slot.agrees(&pool.requirements, symbols));
        (pool, allowed, open.collect())
    });
    let pools: Vec<(&Pool, TypeSet, Vec<bool>)> = pools.collect();

    let listed = (0..cluster.supply.catalog.types.len()).filter_map(|index| {
        let (mut allowing, mut offerings) = (Vec::new(), Vec::new());
        for (pool, _, open) in pools.iter().filter(|(_, allowed, _)| allowed.contains(index)) {
            let sold = &cluster.types_of(pool).offerings;
            let mut offers = sold
                .of(index)
                .iter()
                .filter(|offer| open[offer.slot as usize] && offer.withdrawn.is_none())
                .peekable();
            // With no pool given, the list is the region's, offered in a regular zone or not.
            if offers.peek().is_some() || pool.assumed {
                allowing.push(*pool);
            }
            for offer in offers {
                let (zone, capacity_type) = (&symbols[sold.slot(offer).zone], sold.slot(offer).capacity_type);
                let (hourly_price, price_source) = (sold.hourly_price(offer).as_f64(), offer.source);
                offerings.push(Offering { zone: zone.into(), capacity_type, hourly_price, price_source });
            }
        }
        offerings.order_by(|a, b| (&a.zone, a.capacity_type).cmp(&(&b.zone, b.capacity_type)));
        offerings.dedup_by(|a, b| (&a.zone, a.capacity_type) == (&b.zone, b.capacity_type));
        let all = cluster.types_of(allowing.first()?);
        let labels = all.labels(index).filter_map(|(key, values)| {
            let value = match symbols.sorted(values.iter().copied()).as_slice() {
                [] => return None,
                [one] => LabelValue::One((*one).into()),
                several => LabelValue::Several(several.iter().copied().map(String::from).collect()),
            };
            Some((symbols[key].into(), value))
        });
        Some(InstanceType {
            name: cluster.supply.name(index).into(),
            pools: allowing
                .iter()
                .filter(|pool| !pool.assumed)
                .map(|pool| symbols[pool.name()].into())
                .collect(),
            labels: ordered(labels),
            allocatable: all.sizes[index].allocatable.to_list(symbols),
            offerings,
        })
    });
    listed.collect()
}
