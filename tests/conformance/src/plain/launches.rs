//! The node that a NodeClaim becomes.

use dryfit_engine::report::{self, Claim, Plan};
use serde_json::Value;

use super::claims::{self, PRICE_TOLERANCE, usable, within_limits};
use super::cluster::{Cluster, Node, Phase};
use super::json::*;
use super::keys::*;
use super::matching::{Expression, allows};
use super::offerings::Offering;
use super::pool::{Pool, Type};
use super::question::alternatives;
use super::{Verdict, ensure, violation};

const EFA: &str = "vpc.amazonaws.com/efa";
const MOST_FLEET_TYPES: usize = 60;
const MOST_REQUIREMENTS: usize = 100;

pub fn launch(cluster: &mut Cluster, plan: &Plan, claim: &Claim) -> Verdict {
    let Some(name) = &claim.node else { return Ok(()) };
    let reported = plan.nodes.iter().find(|node| node.name == *name && node.new);
    let reported = reported.ok_or_else(|| violation!("unknown-node", "the plan lacks {name}"))?;
    ensure!(cluster.node(name).is_err(), "node-launched-twice", "{name}");
    let items = claim.requirements.len();
    ensure!(items <= MOST_REQUIREMENTS, "requirement-cap", "the claim of {name} has {items} requirements");
    let too_few = claim
        .requirements
        .iter()
        .find(|it| it.operator == "In" && it.min_values > Some(it.values.len() as u32));
    ensure!(too_few.is_none(), "claim-min-values", "the API server refuses {too_few:?}");

    let pool = cluster.pool(&claim.node_pool)?;
    let labels = reported.labels.as_ref().expect("a trace has labels");
    let type_name = reported.instance_type.as_deref().unwrap_or_default();
    let it = pool.instance_type(type_name).ok_or_else(|| violation!("unknown-type", "{type_name}"))?;
    let is_it = |offering: &&Offering| {
        OF_OFFERING.iter().all(|&key| offering.label(key) == labels.get(key).map(String::as_str))
    };
    let offering = usable(pool, it, &claims::requirements(claim)).into_iter().find(is_it);
    let offering =
        offering.ok_or_else(|| violation!("launch-offering", "{name} is no usable offering: {labels:?}"))?;
    check_fleet(cluster, pool, claim, it, offering)?;
    check_limits(cluster, pool, it, offering)?;

    let mut node = Node {
        name: name.clone(),
        phase: Phase::InFlight,
        labels: expected_labels(pool, claim, it, offering, labels)?,
        taints: pool.taints().into(),
        startup_taints: Vec::new(),
        cordoned: false,
        capacity: it.size.capacity.clone(),
        allocatable: it.size.allocatable.clone(),
        attach_limits: reported.attach_limits.clone().unwrap_or_default(),
        // A reservation is paid for in any case, whatever an overlay says.
        price: Some(if offering.reservation.is_some() { 0.0 } else { offering.price }),
    };
    // EFA interfaces are attached only for a claim that requests them, or a class that lists them.
    if !claim.requests.contains_key(EFA) && pool.class["networkInterfaces"].is_null() {
        node.capacity.remove(EFA);
        node.allocatable.remove(EFA);
    }
    node.initialize();
    check_report(&node, reported)?;
    for pod in claims::pods(cluster, claim) {
        let satisfied = |wanted: &Vec<Expression>| {
            let undefined = |key: &str| key == PARTITION && node.label(key).is_none();
            wanted.iter().all(|it| undefined(&it.key) || allows(wanted, &it.key, node.label(&it.key)))
        };
        // A preference that contradicts a selector reads as DoesNotExist, and Karpenter launches for that.
        let required = alternatives(cluster, pod, true);
        let preferring = pod
            .preferred_terms()
            .into_iter()
            .flat_map(|term| required.iter().map(move |it| [&it[..], &term].concat()));
        ensure!(
            preferring.chain(required.clone()).any(|wanted| satisfied(&wanted)),
            "launch-for-pod",
            "{} cannot use {name}",
            pod.id
        );
    }
    // A static pool's nodes are still on their way during the first pass.
    if pool.is_static() {
        node.phase = Phase::InFlight;
    }
    cluster.nodes.push(node);
    Ok(())
}

fn is_spent(cluster: &Cluster, reservation: &Value) -> bool {
    let uses_it =
        |node: &&Node| node.price.is_some() && node.label(RESERVATION) == reservation["id"].as_str();
    reservation["count"]
        .as_u64()
        .is_some_and(|count| cluster.nodes.iter().filter(uses_it).count() as u64 >= count)
}

/// Leaves out reservations that the plan's launches have used up.
pub fn still_in_stock(cluster: &Cluster, offering: &Offering) -> bool {
    offering.in_stock && !offering.reservation.is_some_and(|reservation| is_spent(cluster, reservation))
}

fn check_limits(cluster: &Cluster, pool: &Pool, it: &Type, offering: &Offering) -> Verdict {
    ensure!(still_in_stock(cluster, offering), "reservation-overdrawn", "{:?}", offering.reservation);
    let usage = cluster.usage(pool);
    ensure!(
        within_limits(&resources(&pool.spec["limits"]), &usage, it),
        "pool-limit",
        "{} uses {usage:?}",
        pool.name
    );
    let short =
        pool.spec["replicas"].as_i64().is_none_or(|replicas| usage["nodes"] < i128::from(replicas) * UNIT);
    ensure!(short, "static-pool", "{} has all its nodes", pool.name);
    Ok(())
}

/// The node is the cheapest of what CreateFleet is offered, and all of that is usable.
fn check_fleet(cluster: &Cluster, pool: &Pool, claim: &Claim, launched: &Type, chosen: &Offering) -> Verdict {
    let (wanted, mut types, mut offered) = (claims::requirements(claim), Vec::<&Type>::new(), false);
    for choice in &claim.overrides {
        let it = pool
            .instance_type(&choice.instance_type)
            .filter(|it| claim.instance_types.contains(&it.facts.name));
        let it = it.ok_or_else(|| violation!("fleet-override", "the claim lacks {choice:?}"))?;
        let is_it = |offering: &&Offering| {
            offering.zone.name == choice.zone && offering.capacity_type == choice.capacity_type
        };
        let in_stock =
            |offering: &&Offering| offering.reservation.is_none() || still_in_stock(cluster, offering);
        let offerings: Vec<&Offering> = usable(pool, it, &wanted).into_iter().filter(is_it).collect();
        ensure!(!offerings.is_empty(), "fleet-override", "{choice:?} is not usable");
        ensure!(
            choice.capacity_type == chosen.capacity_type,
            "fleet-override",
            "{choice:?} is of another capacity type"
        );
        let cheaper =
            offerings.into_iter().filter(in_stock).any(|it| it.price < chosen.price - PRICE_TOLERANCE);
        ensure!(!cheaper, "launch-not-cheapest", "{choice:?} is cheaper than {}", launched.facts.name);
        offered |= it.facts.name == launched.facts.name && choice.zone == chosen.zone.name;
        if types.iter().all(|other| other.facts.name != it.facts.name) {
            types.push(it);
        }
    }
    ensure!(offered, "fleet-override", "{} in {} is not among them", launched.facts.name, chosen.zone.name);
    ensure!(types.len() <= MOST_FLEET_TYPES, "fleet-override", "there are {} types", types.len());
    Ok(())
}

/// The plan chooses the value of a custom key, within the requirements.
fn expected_labels(
    pool: &Pool,
    claim: &Claim,
    it: &Type,
    offering: &Offering,
    reported: &Labels,
) -> Verdict<Labels> {
    let mut labels = Labels::clone(&it.labels);
    labels.extend(OF_OFFERING.iter().filter_map(|&key| Some((key.into(), offering.label(key)?.into()))));
    let wanted = claims::requirements(claim);
    for key in pool.requirements.iter().chain(&wanted).map(|it| &it.key).filter(|key| !is_of_instance(key)) {
        let value = reported.get(key).map(String::as_str);
        let allowed = allows(&pool.requirements, key, value) && allows(&wanted, key, value);
        ensure!(allowed, "node-labels", "{key} is {value:?} on a node of {}", pool.name);
        labels.extend(value.map(|value| (key.clone(), value.into())));
    }
    // A corrected claim holds its custom keys as labels.
    labels.extend(claim.labels.clone().into_iter().filter(|(key, _)| !is_of_instance(key)));
    Ok(labels)
}

fn check_report(node: &Node, reported: &report::Node) -> Verdict {
    let (name, labels) = (&node.name, reported.labels.as_ref().expect("a trace has labels"));
    for key in node.labels.keys().chain(labels.keys()) {
        let (found, expected) = (labels.get(key), node.labels.get(key));
        ensure!(found == expected, "node-labels", "{key} of {name} is {found:?}, not {expected:?}");
    }
    let fields = [
        reported.node_pool.as_deref(),
        reported.zone.as_deref(),
        reported.capacity_type.map(|it| it.as_str()),
    ];
    ensure!(
        fields == [NODE_POOL, ZONE, CAPACITY_TYPE].map(|key| node.label(key)),
        "node-labels",
        "{name} has {fields:?}"
    );

    let written = |taint: &Value| match text(&taint["value"]) {
        "" => format!("{}:{}", text(&taint["key"]), text(&taint["effect"])),
        value => format!("{}={value}:{}", text(&taint["key"]), text(&taint["effect"])),
    };
    let taints: Vec<String> = node.taints.iter().map(written).collect();
    ensure!(reported.taints == taints, "node-taints", "{name} has {:?}, not {taints:?}", reported.taints);
    let (found, expected) = (super::json::reported(&reported.allocatable), &node.allocatable);
    ensure!(found == *expected, "node-allocatable", "{name} has {found:?}, not {expected:?}");
    let (found, expected) = (reported.hourly_price, node.price);
    let close =
        found.zip(expected).is_some_and(|(found, expected)| (found - expected).abs() < PRICE_TOLERANCE);
    ensure!(close, "node-price", "{name} costs {found:?}, not {expected:?}");
    Ok(())
}
