//! A pool's node class, with its subnets, reservations and placement group resolved.

use alloc::format;
use alloc::vec::Vec;

use crate::base::finding::Finding;
use crate::base::names;
use crate::base::origin::At;
use crate::base::symbol::{Sym, Symbols};
use crate::base::text;
use crate::cluster::Cluster;
use crate::cluster::pool::{Unready, pool_key};
use crate::manifest::model::{
    AmiFamily, Label, Labels, Manifests, Meta, NodeClass, NodePool, Operator, PlacementGroup, Reservation,
    SelectorTerm, Subnet,
};
use crate::scheduling::matching::glob;
use crate::supply::ResolvedClass;
use crate::supply::offerings::ASSUMED_RESERVATION_SIZE;

pub fn resolve(
    cluster: &Cluster,
    manifests: &Manifests,
    pool: &NodePool,
    unready: &mut Vec<Unready>,
) -> ResolvedClass {
    let symbols = &cluster.symbols;
    let name = pool.node_class.map_or(names::DEFAULT, |class| class.value);
    // During a migration, an AWSNodeTemplate and an EC2NodeClass often share a name.
    let same_era = |class: &&NodeClass| {
        (class.api.value.is_alpha(), class.auto_mode) == (pool.api.value.is_alpha(), pool.auto_mode.is_some())
    };
    // EKS makes that class itself.
    let built_in = pool.auto_mode.is_some() && name == names::DEFAULT;
    let candidates = || manifests.node_classes.iter().filter(same_era);
    let given = candidates().find(|class| class.meta.name == name);
    if let (None, Some(wanted)) = (given, pool.node_class) {
        let others: Vec<Sym> = candidates().filter(|it| !it.inline).map(|it| it.meta.name).collect();
        let is_class = |kind| ["EC2NodeClass", "AWSNodeTemplate", "NodeClass"].contains(&&symbols[kind]);
        if manifests.refused.iter().any(|it| is_class(it.kind) && it.name == name) {
            unready.push(Unready::RefusedClass(wanted));
        } else if (!others.is_empty() || (manifests.whole && pool.auto_mode.is_none())) && !built_in {
            unready.push(Unready::MissingClass(wanted, others));
        }
    }
    let of_auto_mode = || pool.auto_mode.map(|_| NodeClass::of_auto_mode(Meta { name, ..Meta::default() }));
    let class = given.cloned().or_else(of_auto_mode).unwrap_or_else(|| NodeClass {
        meta: Meta { name, ..Meta::default() },
        api: At::assumed(pool.api.value),
        // AL2023 came after the last release to serve Provisioners.
        ami_family: At::assumed(if pool.api.value.is_alpha() { AmiFamily::Al2 } else { AmiFamily::Al2023 }),
        ..NodeClass::default()
    });
    unready.extend(class.not_ready.map(Unready::ClassNotReady));

    let stated = &cluster.supply.scenario.subnets;
    let subnets_assumed = stated.is_empty() && class.subnets.is_empty();
    let mut subnets: Vec<Subnet> = if subnets_assumed {
        assumed_subnets(cluster, manifests, pool)
    } else if stated.is_empty() {
        class.subnets.clone()
    } else {
        let selected = |it: &&Subnet| {
            class.subnet_terms.is_empty() || selects(&class.subnet_terms, it.id, &it.tags, symbols)
        };
        stated.iter().filter(selected).cloned().collect()
    };
    for subnet in &mut subnets {
        let zone = cluster.supply.zones.find(subnet.zone.value).or(cluster.supply.zones.find(subnet.zone_id));
        subnet.zone.value = zone.map_or(subnet.zone.value, |zone| zone.name);
    }
    if subnets.is_empty() {
        unready.push(Unready::NoSubnets(
            class.subnet_terms.first().map_or(class.meta.origin, |term| term.origin),
        ));
    }

    let placement_group = class.placement_group.as_ref().and_then(|term| {
        let group = placement_group(term, &cluster.supply.scenario.placement_groups);
        unready.extend(group.is_none().then_some(Unready::MissingPlacementGroup(term.origin)));
        group
    });
    ResolvedClass {
        kubelet: class.kubelet.clone().or(pool.kubelet.clone()).unwrap_or_default(),
        reservations: reservations(cluster, &class),
        assumed: given.is_none(),
        class,
        subnets,
        subnets_assumed,
        placement_group,
    }
}

/// One in every regular zone, and in each Local Zone that a pool of this class names or has a node in.
fn assumed_subnets(cluster: &Cluster, manifests: &Manifests, pool: &NodePool) -> Vec<Subnet> {
    let siblings = || manifests.pools.iter().filter(|other| other.node_class == pool.node_class);
    let listed = siblings().flat_map(|pool| &pool.requirements).filter(|it| it.operator == Operator::In);
    let mut named: Vec<Sym> = listed.flat_map(|it| &it.values).map(|value| value.value).collect();
    named.extend(siblings().flat_map(|pool| pool.labels.iter()).map(|label| label.value));
    let is_theirs =
        |labels: &&Labels| siblings().any(|pool| labels.get(pool_key(pool)) == Some(pool.meta.name));
    let nodes = manifests.nodes.iter().map(|node| &node.meta.labels).filter(is_theirs);
    named.extend(nodes.filter_map(|labels| labels.get(names::ZONE)));
    let zones = cluster
        .supply
        .zones
        .iter()
        .filter(|zone| !zone.local || named.contains(&zone.name) || named.contains(&zone.id));
    zones.map(|zone| Subnet { zone: At::assumed(zone.name), zone_id: zone.id, ..Subnet::default() }).collect()
}

/// A Scenario that gives no id, or no tags, is taken to match on them.
fn selects(terms: &[SelectorTerm], id: Sym, tags: &Labels, symbols: &Symbols) -> bool {
    terms.iter().any(|term| {
        let tagged = |wanted: &Label| {
            tags.get(wanted.key).is_some_and(|value| glob(&symbols[wanted.value], &symbols[value]))
        };
        (term.id == names::EMPTY || id == names::EMPTY || term.id == id)
            && (tags.is_empty() || term.tags.iter().all(tagged))
    })
}

/// The Scenario's that the class selects, then the rest of those in its status.
fn reservations(cluster: &Cluster, class: &NodeClass) -> Vec<Reservation> {
    if !cluster.settings.reserved_capacity {
        return Vec::new();
    }
    let in_status = |id| class.reservations.iter().any(|it| it.id == id);
    let selected = |it: &&Reservation| {
        in_status(it.id) || selects(&class.reservation_terms, it.id, &it.tags, &cluster.symbols)
    };
    let mut found: Vec<Reservation> =
        cluster.supply.scenario.reservations.iter().filter(selected).cloned().collect();
    for reservation in &class.reservations {
        if found.iter().all(|known| known.id != reservation.id) {
            found.push(reservation.clone());
        }
    }
    found
}

/// With no groups in the Scenario, the group is taken to exist, and its strategy is unknown.
fn placement_group(term: &SelectorTerm, stated: &[PlacementGroup]) -> Option<PlacementGroup> {
    let same = |wanted: Sym, own: Sym| wanted != names::EMPTY && wanted == own;
    let id = if term.id == names::EMPTY { term.name } else { term.id };
    match stated {
        [] => Some(PlacementGroup { id, name: term.name, ..PlacementGroup::default() }),
        _ => stated.iter().find(|group| same(term.id, group.id) || same(term.name, group.name)).cloned(),
    }
}

/// Says what the classes and the Scenario leave open, or name in vain.
pub fn check(cluster: &Cluster, manifests: &Manifests, findings: &mut Vec<Finding>) {
    let (symbols, supply) = (&cluster.symbols, &cluster.supply);
    let region = &supply.catalog.region;
    let subnets =
        supply.scenario.subnets.iter().chain(manifests.node_classes.iter().flat_map(|class| &class.subnets));
    let zones = subnets.filter(|it| supply.zones.find(it.zone_id).is_none());
    let zones = zones
        .map(|it| if it.zone.value == names::EMPTY { At::new(it.zone_id, it.zone.origin) } else { it.zone });
    let zones = zones.chain(supply.scenario.offerings.iter().filter_map(|row| row.zone));
    for zone in zones.chain(supply.scenario.reservations.iter().map(|it| it.zone)) {
        if supply.zones.find(zone.value).is_none() {
            let known =
                text::and(symbols.sorted(supply.zones.iter().filter(|it| !it.local).map(|it| it.name)));
            let message = format!(
                "The catalog of {region} has no zone {}, so nothing is launched there. Its regular zones are {known}.",
                &symbols[zone.value]
            );
            findings.push(Finding::warning("unknown-zone", message).at(zone.origin));
        }
    }
    let reserved = supply.scenario.reservations.iter().map(|reservation| reservation.instance_type);
    for pattern in supply.scenario.offerings.iter().filter_map(|row| row.instance_type).chain(reserved) {
        if !supply.catalog.types.iter().any(|info| glob(&symbols[pattern.value], &info.name)) {
            let message =
                format!("The Scenario's {} matches no instance type in {region}.", &symbols[pattern.value]);
            findings.push(Finding::warning("unknown-instance-type", message).at(pattern.origin));
        }
    }

    let mut seen = Vec::new();
    for resolved in cluster.instance_types.iter().map(|types| &types.resolved) {
        let class = &resolved.class;
        if seen.contains(&class.meta.name) {
            continue;
        }
        seen.push(class.meta.name);
        let mut open = |origin, what: &str, field: &str| {
            let message = format!(
                "Node class {} {what}. A Scenario's {field} can say more.",
                &symbols[class.meta.name]
            );
            findings.push(Finding::warning("unresolved-selector", message).at(origin));
        };
        let by_id =
            !class.subnet_terms.is_empty() && class.subnet_terms.iter().all(|term| term.id != names::EMPTY);
        if resolved.subnets_assumed && by_id && class.subnet_terms.len() < resolved.subnets.len() {
            let what = format!(
                "selects {} by id, so it has fewer zones than the {} that are assumed, and the input does not say which",
                text::count(class.subnet_terms.len(), "subnet"),
                resolved.subnets.len(),
            );
            open(class.subnet_terms[0].origin, &what, "subnets");
        }
        if let Some(uncounted) = resolved.reservations.iter().find(|it| it.count.is_none()) {
            let what = format!(
                "has reservations of unknown size, each taken to have {ASSUMED_RESERVATION_SIZE} instance left"
            );
            open(uncounted.origin, &what, "capacityReservations");
        } else if let Some(term) = class.reservation_terms.first()
            && cluster.settings.reserved_capacity
            && resolved.reservations.is_empty()
        {
            open(
                term.origin,
                "selects capacity reservations that the input does not list, so none is used",
                "capacityReservations",
            );
        }
        if let Some(term) =
            class.placement_group.as_ref().filter(|_| supply.scenario.placement_groups.is_empty())
        {
            open(
                term.origin,
                "selects a placement group of unknown strategy, taken to suit every type",
                "placementGroups",
            );
        }
    }
}
