//! The plan: nodes, workloads and their spreads.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::Locator;
use crate::base::order::{Order, ordered};
use crate::base::symbol::Sym;
use crate::base::{Set, names};
use crate::catalog::{CapacityType, Price, PriceSource};
use crate::cluster::class::Role;
use crate::cluster::node::Node;
use crate::cluster::{ClassId, Cluster, NodeId, WorkloadId};
use crate::explain::{Explainer, wording};
use crate::load::Workload;
use crate::report::{self, FORMAT_VERSION, Plan, Summary};

/// Saying why nothing can be launched into a domain takes a funnel for each pool.
const MOST_FUNNELS: usize = 600;
const MOST_CAUSES_PER_SPREAD: usize = 8;
/// Each bare Pod is a workload, so their spreads over hosts would grow with pods times nodes.
const MOST_DOMAINS_OF_PODS: usize = 100_000;

pub fn summary(explainer: &Explainer) -> Summary {
    let cluster = explainer.cluster;
    let planned = cluster.pods().filter(|(_, pod)| !pod.given && pod.node.is_some());
    let scheduled = planned.filter(|(_, pod)| cluster.class(pod.class).role == Role::Regular).count() as u32;
    let pending =
        (0..explainer.workloads.len()).map(|position| pending(explainer, WorkloadId::new(position))).sum();
    let launches = || cluster.nodes().filter_map(|(_, node)| node.launch.as_ref());
    Summary {
        pods: scheduled + pending,
        scheduled,
        pending,
        new_nodes: launches().count() as u32,
        hourly_cost: Price(launches().map(|launch| launch.price.0).sum()).as_f64(),
        currency: cluster.supply.catalog.currency.clone(),
        cost_estimated: launches()
            .any(|launch| launch.price_source != PriceSource::Listed && launch.reservation.is_none()),
        passes: explainer.outcome.launching_passes,
        rounds: explainer.outcome.rounds,
    }
}

fn pending(explainer: &Explainer, workload: WorkloadId) -> u32 {
    (explainer.pending(workload).len() + explainer.held(workload)) as u32
}

pub fn plan(explainer: &Explainer, locator: &Locator, findings: Vec<report::Finding>, traced: bool) -> Plan {
    let cluster = explainer.cluster;
    let workloads = workloads(explainer, locator);
    let pools = cluster.pools.iter().map(|pool| report::Pool {
        name: cluster.symbols[pool.name()].into(),
        weight: pool.weight(),
        ready: pool.unready.is_empty(),
        instance_types: if pool.unready.is_empty() { pool.eligible.count_ones(..) as u32 } else { 0 },
    });
    Plan {
        format_version: FORMAT_VERSION,
        region: cluster.supply.catalog.region.clone(),
        karpenter_version: cluster.settings.version.value.to_string(),
        summary: summary(explainer),
        zones: zones(cluster, &workloads),
        pools: pools.collect(),
        nodes: cluster.nodes().map(|(id, _)| node(cluster, explainer.workloads, id, traced)).collect(),
        workloads,
        findings,
        passes: traced.then(|| explainer.outcome.trace.clone()),
        packing: None,
    }
}

fn zones(cluster: &Cluster, workloads: &[report::Workload]) -> Vec<report::Zone> {
    let symbols = &cluster.symbols;
    let subnets = cluster
        .instance_types
        .iter()
        .flat_map(|types| &types.resolved.subnets)
        .map(|subnet| subnet.zone.value);
    let occupied = cluster.nodes().filter_map(|(_, node)| node.zone());
    let spreads =
        workloads.iter().flat_map(|it| &it.spreads).filter(|it| it.topology_key == symbols[names::ZONE]);
    let counted = spreads.flat_map(|spread| &spread.domains).filter_map(|domain| symbols.find(&domain.name));

    let mut launchable: Set<Sym> = Set::default();
    for pool in cluster.pools.iter().filter(|pool| pool.unready.is_empty()) {
        let slots = cluster.types_of(pool).offerings.slots.iter();
        let open = slots.filter(|slot| {
            slot.agrees(&pool.requirements, symbols) && !slot.available.is_disjoint(&pool.eligible)
        });
        launchable.extend(open.map(|slot| slot.zone));
    }
    let zone = |name: Sym| report::Zone {
        name: symbols[name].into(),
        id: cluster.supply.zones.find(name).map(|zone| symbols[zone.id].into()),
        launchable: launchable.contains(&name),
        down: cluster.supply.scenario.outage.zones.contains(&name),
    };
    let mut zones: Vec<report::Zone> =
        subnets.chain(occupied).chain(counted).collect::<Set<Sym>>().into_iter().map(zone).collect();
    zones.order_by(|a, b| a.name.cmp(&b.name));
    zones
}

pub fn node(cluster: &Cluster, workloads: &[Workload], id: NodeId, traced: bool) -> report::Node {
    let symbols = &cluster.symbols;
    let (node, usage) = (cluster.node(id), cluster.usage(id));
    let text = |value: Sym| String::from(&symbols[value]);
    let label = |key| node.labels.get(key).map(text);
    let mut pods: BTreeMap<String, u32> = BTreeMap::new();
    for alike in usage.pods.chunk_by(|&a, &b| cluster.class_of(a).workload == cluster.class_of(b).workload) {
        let workload = &workloads[cluster.class_of(alike[0]).workload.index()];
        *pods.entry(workload.id.clone()).or_default() += alike.len() as u32;
    }
    let utilization = usage.requested.nonzero().filter_map(|(resource, used)| {
        let share = (i128::from(used.0) * 100).checked_div(node.allocatable.get(resource).0.into())?;
        Some((text(resource), share.try_into().unwrap_or(u32::MAX)))
    });
    let price = node
        .launch
        .as_ref()
        .map(|launch| (launch.price, launch.price_source))
        .or_else(|| going_price(cluster, node));
    report::Node {
        name: text(node.name),
        new: node.launch.is_some(),
        node_pool: label(names::NODE_POOL).or(label(names::PROVISIONER_NAME)),
        instance_type: label(names::INSTANCE_TYPE).or(label(names::BETA_INSTANCE_TYPE)),
        zone: node.zone().map(text),
        capacity_type: label(names::CAPACITY_TYPE).and_then(|it| CapacityType::parse(&it)),
        hourly_price: price.map(|(price, _)| price.as_f64()),
        price_source: price.map(|(_, source)| source),
        allocatable: node.allocatable.to_list(symbols),
        requested: usage.requested.to_list(symbols),
        utilization: ordered(utilization),
        pods,
        taints: node.all_taints().map(|taint| wording::taint(taint, symbols)).collect(),
        candidate_types: node.launch.as_ref().map(|launch| launch.candidates),
        labels: traced.then(|| ordered(node.labels.iter().map(|label| (text(label.key), text(label.value))))),
        attach_limits: traced
            .then(|| ordered(node.attach_limits.iter().map(|&(driver, limit)| (text(driver), limit)))),
    }
}

/// What the offering that an existing node's labels name costs today.
fn going_price(cluster: &Cluster, node: &Node) -> Option<(Price, PriceSource)> {
    let index = cluster.supply.find(&cluster.symbols[node.labels.get(names::INSTANCE_TYPE)?])?;
    let offerings =
        &cluster.instance_types.get(node.pool.map_or(0, |pool| cluster.pools[pool].types))?.offerings;
    let same = |offer: &&_| {
        [names::ZONE, names::CAPACITY_TYPE]
            .iter()
            .all(|&key| offerings.slot(offer).label(key) == node.labels.get(key))
    };
    offerings.of(index).iter().find(same).map(|offer| (offerings.hourly_price(offer), offer.source))
}

fn workloads(explainer: &Explainer, locator: &Locator) -> Vec<report::Workload> {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let mut funnels = 0;
    let mut workloads: Vec<report::Workload> = Vec::new();
    let mut domains = 0;
    for (position, workload) in explainer.workloads.iter().enumerate() {
        let id = WorkloadId::new(position);
        let class = explainer.class_of(id);
        let is_bare = workload.kind == "Pod";
        let shown = if is_bare && domains > MOST_DOMAINS_OF_PODS {
            0
        } else {
            cluster.class(class).spec.spreads.len()
        };
        let spreads: Vec<report::Spread> =
            (0..shown).map(|at| spread(explainer, locator, class, at, &mut funnels)).collect();
        domains += spreads
            .iter()
            .filter(|_| is_bare)
            .map(|it| it.domains.len() + it.vacant_hosts as usize)
            .sum::<usize>();
        workloads.push(report::Workload {
            id: workload.id.clone(),
            kind: workload.kind.clone(),
            replicas: 0,
            scalable: workload.scalable,
            autoscaler: None,
            bound: workload.elsewhere,
            scheduled: 0,
            pending: pending(explainer, id),
            requests: cluster.class(class).requests.to_list(symbols),
            zones: BTreeMap::new(),
            spreads,
            location: locator.locate(workload.origin),
        });
    }
    for (_, pod) in cluster.pods() {
        let Some(node) = pod.node else { continue };
        let workload = &mut workloads[cluster.class(pod.class).workload.index()];
        *if pod.given { &mut workload.bound } else { &mut workload.scheduled } += 1;
        if let Some(zone) = cluster.node(node).zone() {
            *workload.zones.entry(symbols[zone].into()).or_default() += 1;
        }
    }
    workloads.iter_mut().for_each(|it| it.replicas = it.bound + it.scheduled + it.pending);
    workloads
}

fn spread(
    explainer: &Explainer,
    locator: &Locator,
    class: ClassId,
    at: usize,
    funnels: &mut usize,
) -> report::Spread {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let spread = &cluster.class(class).spec.spreads[at];
    let (key, mut causes) = (spread.topology_key.value, 0);
    let (domains, vacant) = explainer.domains_and_vacant_hosts(class, at);
    let min_domains = spread.min_domains.map(|count| count.value);
    let counts = || domains.iter().map(|domain| domain.count);
    let enough = vacant == 0 && domains.len() >= min_domains.unwrap_or(0) as usize;
    let least = counts().min().filter(|_| enough).unwrap_or(0);
    let skew = counts().max().unwrap_or(0) - least;
    let domains = domains.into_iter().map(|domain| {
        let cause = (!domain.launchable).then(|| {
            causes += 1;
            let affordable = causes <= MOST_CAUSES_PER_SPREAD && *funnels <= MOST_FUNNELS;
            *funnels += if affordable { cluster.pools.len() } else { 0 };
            let detail = affordable.then(|| explainer.why_not_launchable(class, key, domain.name)).flatten();
            let detail = detail.unwrap_or("Nothing can be launched there".into());
            format!("It counts because {}. {detail}.", explainer.why_it_counts(key, &domain).0)
        });
        report::Domain {
            name: symbols[domain.name].into(),
            count: domain.count,
            launchable: domain.launchable,
            has_node: domain.has_node,
            cause,
        }
    });
    report::Spread {
        topology_key: symbols[key].into(),
        max_skew: spread.max_skew.value,
        when_unsatisfiable: if spread.hard { "DoNotSchedule" } else { "ScheduleAnyway" }.into(),
        min_domains,
        least,
        skew,
        domains: domains.collect(),
        vacant_hosts: vacant as u32,
        location: locator.locate(spread.topology_key.origin),
    }
}
