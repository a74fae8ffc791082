//! What a message means, in plain words, and the way out.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::message::{
    Amounts, Cause, Entry, Filter, LaunchFault, Message, Requirement, Said, Taint, Topology, Types,
};
use crate::base::order::Order;
use crate::base::quantity::Quantity;
use crate::base::text;
use crate::manifest::model::{Operator, Shut};

const MOST_ENTRIES: usize = 8;
/// What Karpenter's later releases allow on a claim.
const HIGHER_CAP: u32 = 100;

/// Whole sentences, with a line for each pool.
pub fn meaning(message: &Message) -> String {
    let (pod, of_pool) = (pods(message), |pool: &Option<String>| {
        pool.as_ref().map_or(String::new(), |it| format!(" of pool {it}"))
    });
    let times = if message.times > message.pods.len().max(1) {
        format!(" ({} times)", message.times)
    } else {
        String::new()
    };
    match &message.said {
        Said::NoPool(entries) => {
            format!("The log shows that Karpenter could not schedule {pod}{times}{}", no_pool(entries))
        }
        Said::NoNode { nodes, filters } => {
            format!(
                "A FailedScheduling event shows that kube-scheduler found no node for {pod}{times}: {}",
                no_node(*nodes, filters)
            )
        }
        Said::Nominated(place) => format!(
            "An event shows that Karpenter expects {pod} on {place}{times}. If it stays Pending, see whether that node launched and turned Ready."
        ),
        Said::ClaimRefused { pool, items, cap } => {
            format!(
                "The log shows that the API server refused a NodeClaim{}{times}, so no node was launched. {}",
                of_pool(pool),
                refused(*items, *cap)
            )
        }
        Said::PoolUnused { pool, why } => {
            let which = pool.as_ref().map_or("launches nothing".into(), |it| format!("skips pool {it}"));
            format!("The log shows that Karpenter {which}{times}: {}. {}.", why.meaning, why.advice)
        }
        Said::LaunchFailed { pool, faults } => {
            let faults: Vec<String> = faults.iter().map(launch_fault).collect();
            format!(
                "The log shows that a node{} failed to launch{times}: {}",
                of_pool(pool),
                faults.join("\nAlso, ")
            )
        }
    }
}

fn pods(message: &Message) -> String {
    let names = message.pods.iter().map(|it| {
        if it.namespace.is_empty() { it.name.clone() } else { format!("{}/{}", it.namespace, it.name) }
    });
    match message.pods.len() {
        0 => "a pod".into(),
        1 => format!("pod {}", text::and(names)),
        _ => format!("pods {}", text::list(names, 2, "and")),
    }
}

fn no_pool(entries: &[Entry]) -> String {
    // The pool that came closest first, and each line once.
    let mut sorted: Vec<&Entry> = entries.iter().collect();
    sorted.order_by_key(|it| match it.causes.first() {
        Some(Cause::Types(_) | Cause::Topology(_) | Cause::Limits { .. }) => 0,
        Some(Cause::Taint(_)) => 2,
        Some(_) => 1,
        None => 3,
    });
    let (mut lines, mut told, mut advised): (Vec<String>, Vec<&Entry>, Vec<String>) = Default::default();
    for entry in sorted {
        if told.contains(&entry) {
            continue;
        }
        told.push(entry);
        let (reasons, mut advice): (Vec<String>, Vec<String>) =
            entry.causes.iter().map(|it| cause(it, entry)).unzip();
        advice.retain(|it| {
            !advised.contains(it) && {
                advised.push(it.clone());
                true
            }
        });
        let place = match &entry.pool {
            Some(name) => {
                format!("In {} {name}, ", if entry.is_provisioner { "Provisioner" } else { "NodePool" })
            }
            None if matches!(entry.causes[..], [Cause::Stock(_)]) => "The reason is that ".into(),
            None => "In a pool that it does not name, ".into(),
        };
        let reasons = if reasons.is_empty() {
            "the reason is cut off, or not one that dryfit knows".into()
        } else {
            reasons.join("; and ")
        };
        lines.push(format!(
            "\n{place}{reasons}.{}",
            advice.iter().map(|it| format!(" {it}.")).collect::<String>()
        ));
    }
    if lines.is_empty() {
        return ". The reason is cut off, or not one that dryfit knows.".into();
    }
    let more = lines.len().saturating_sub(MOST_ENTRIES);
    lines.truncate(MOST_ENTRIES);
    lines.extend((more > 0).then(|| format!("\n{} refused it too.", text::count(more, "more pool"))));
    format!(".{}", lines.concat())
}

/// A clause, and the way out.
fn cause(cause: &Cause, entry: &Entry) -> (String, String) {
    match cause {
        Cause::Taint(it) => (
            format!("the pod does not tolerate the taint {}", taint(it)),
            "If the pod is meant for that pool, give it a toleration".into(),
        ),
        Cause::Conflict { wanted, allowed, by_volume } => {
            let allowed = allowed.as_ref().map_or("which the pool rules out".into(), |it| {
                format!("but the pool has {}", condition(it))
            });
            let (who, advice) = match by_volume {
                true => {
                    ("the pod's volume", "A volume cannot move, so let the pool and the pod use its zone")
                }
                false => {
                    ("the pod", "Change the pod's selector or affinity, or widen the pool's requirement")
                }
            };
            (format!("{who} requires {}, {allowed}", requirement(wanted)), advice.into())
        }
        Cause::UnknownKey { key, meant, in_topology } => {
            let uses = if *in_topology { "has as a topologyKey" } else { "requires" };
            let advice = match meant {
                _ if key == "karpenter.sh/provisioner-name" => {
                    "A NodePool's nodes have karpenter.sh/nodepool in its place: select on that".into()
                }
                Some(meant) => {
                    format!("Karpenter suspects a typo of {meant}; if not, add the label to the pool")
                }
                None => "Add it to the pool's template labels or requirements, or correct the key in the pod"
                    .into(),
            };
            (format!("the pod {uses} the label {key}, which the pool does not define"), advice)
        }
        Cause::Topology(it) => topology(it),
        Cause::Types(it) => (
            types(it, entry),
            it.reason.map_or("Check the requirements, the requests and the subnets", |it| it.advice).into(),
        ),
        Cause::Limits { on_nodes } => {
            let what = if *on_nodes {
                "the limit on nodes is used up"
            } else {
                "every instance type that is left would exceed the pool's limits"
            };
            (
                what.into(),
                "Raise spec.limits or free some nodes; the pool's status.resources shows what is in use"
                    .into(),
            )
        }
        Cause::Stock(it) => (it.meaning.into(), it.advice.into()),
    }
}

fn types(types: &Types, entry: &Entry) -> String {
    let mut text = String::from(
        types
            .reason
            .map_or("no instance type has the labels, the room and an offering together", |it| it.meaning),
    );
    if !types.too_few.is_empty() {
        text += &format!(" on {}", text::and(&types.too_few));
    }
    if let Some(total) = &types.resources {
        let pods = total.iter().find(|(name, _)| name == "pods").map_or(1, |(_, count)| count.ceil_units());
        text += &format!(". A node has to hold {}", amounts(total));
        text += &match &entry.overhead {
            _ if pods <= 1 => String::new(),
            Some(overhead) => format!(", of which DaemonSets take {}", amounts(overhead)),
            None => format!(", for the pod and {}", text::count(pods - 1, "DaemonSet pod")),
        };
    }
    let own: Vec<&Requirement> = types.requirements.iter().filter(|it| !it.is_added()).collect();
    if !own.is_empty() {
        text += &format!(
            ". Pool and pod together require {}",
            text::list(own.iter().map(|it| requirement(it)), 12, "and")
        );
    }
    let is_emptied = |it: &&&Requirement| {
        it.operator == Operator::DoesNotExist
            && (it.key.ends_with("/zone") || it.key.ends_with("/capacity-type"))
    };
    if let Some(emptied) = own.iter().find(is_emptied) {
        text += &format!(
            ". Every node has {}, so DoesNotExist means that the pool, the pod, its volumes and its topology rules have no value in common",
            emptied.key
        );
    }
    if !types.whole {
        text += ". The message is cut short";
    }
    text
}

fn topology(Topology { rule, key, counts, pod_domains, node_domains }: &Topology) -> (String, String) {
    let mut text = format!("the {rule} on {key} leaves no domain that the pool can launch into");
    if !counts.is_empty() {
        let counts = counts.iter().map(|(domain, count)| format!("{count} in {domain}"));
        text += &format!(". Matching pods number {}", text::list(counts, 8, "and"));
    }
    for (who, domains) in [("pod", pod_domains), ("pool", node_domains)] {
        if let Some(domains) = domains.as_ref().filter(|it| it.operator != Operator::Exists) {
            text += &format!(". The {who} is held to {}", condition(domains));
        }
    }
    let least = counts.iter().map(|&(_, count)| count).min();
    let is_closed = |domain: &String| {
        node_domains.as_ref().is_some_and(|it| match it.operator {
            Operator::In => it.others == 0 && !it.values.contains(domain),
            _ => it.values.contains(domain),
        })
    };
    let blocked: Vec<&String> = counts
        .iter()
        .filter(|(it, count)| Some(*count) == least && is_closed(it))
        .map(|(it, _)| it)
        .collect();
    let advice = match *rule {
        "topology spread" if !blocked.is_empty() => format!(
            "The next pod is due in {0}, which counts although the pool cannot launch there: let a pool launch there, or keep the pod out of {0} with node affinity",
            text::or(blocked)
        ),
        "topology spread" => "Let a pool launch into the emptiest domain, keep the pod out of it with node affinity, or use ScheduleAnyway".into(),
        "pod affinity" => "Start the pods that it wants to be near, in a domain that the pool allows, or make the affinity preferred".into(),
        _ => "Each domain takes one such pod: allow more domains, run fewer replicas, or use a topology spread instead".into(),
    };
    (text, advice)
}

fn no_node(nodes: u32, filters: &[(Option<u32>, Filter)]) -> String {
    let (mut clauses, mut advice) = (Vec::new(), String::new());
    for (count, filter) in filters {
        let what = match filter {
            Filter::Insufficient(resource) => format!("had too little {resource} left"),
            Filter::Taint(Some(it)) => format!("had the taint {}, which it does not tolerate", taint(it)),
            Filter::Taint(None) => "had a taint that it does not tolerate".into(),
            Filter::Spread => "would have broken its topology spread".into(),
            Filter::VolumeZone => "stood outside the zone of its volume".into(),
            Filter::Stock(it) => {
                advice.extend((!it.advice.is_empty()).then(|| format!(" {}.", it.advice)));
                it.meaning.into()
            }
        };
        clauses.push(count.map_or(format!("they {what}"), |count| format!("{count} {what}")));
    }
    let counted = match (nodes, clauses.is_empty()) {
        (0, _) => "the cluster had no nodes".into(),
        (_, false) if filters.iter().all(|(count, _)| count.is_none()) => {
            clauses.join("; ").replacen("they", "its nodes", 1)
        }
        (_, true) => format!("it turned down {}, for reasons that are cut off", text::count(nodes, "node")),
        _ => format!("of {}, {}", text::count(nodes, "node"), clauses.join("; ")),
    };
    if advice.is_empty() {
        advice += " That message is about existing nodes only, and is what sets Karpenter to work. If no node follows, Karpenter's own event or log says why.";
    }
    format!("{counted}.{advice}")
}

fn refused(items: Option<u32>, cap: Option<u32>) -> String {
    let Some(items) = items else {
        return "A claim copies its pool's template, so correct the field that the message goes on to name there.".into();
    };
    let allowed = cap.map_or("more than its CRD allows".into(), |cap| format!("and its CRD allows {cap}"));
    let fewer =
        cap.filter(|&cap| cap < items).map_or("some".into(), |cap| format!("at least {}", items - cap));
    let upgrade = match cap {
        Some(cap) if cap < HIGHER_CAP => {
            format!(", or upgrade Karpenter and its CRDs: v0.37.1 and later allow {HIGHER_CAP}")
        }
        _ => String::new(),
    };
    format!(
        "It has {items} requirements, {allowed}. Each label of the pool's template becomes one, beside the pool's own requirements, the pod's and a few that Karpenter adds. Remove {fewer} of the pool's labels or requirements{upgrade}."
    )
}

fn launch_fault(LaunchFault { kind, details }: &LaunchFault) -> String {
    let code = Some(kind.phrase).filter(|it| !it.contains(' ')).map(String::from);
    let cited: Vec<String> =
        code.into_iter().chain((!details.is_empty()).then(|| text::and(details))).collect();
    let cited = if cited.is_empty() { String::new() } else { format!(" ({})", cited.join(": ")) };
    format!("{}{cited}. {}.", kind.meaning, kind.advice)
}

pub fn shut(why: Shut) -> &'static str {
    match why {
        Shut::AtLimits => {
            "the log shows that the pool's limits are used up. Raise spec.limits or free some nodes"
        }
        Shut::TypesUnknown => {
            "no message shows the pool's instance types, so dryfit cannot tell without its manifest"
        }
    }
}

pub fn taint(Taint { key, value, effect }: &Taint) -> String {
    let equals = if value.is_empty() { "" } else { "=" };
    format!("{key}{equals}{value}{}", effect.map_or(String::new(), |it| format!(":{it:?}")))
}

pub fn requirement(requirement: &Requirement) -> String {
    format!("{} {}", requirement.key, condition(requirement))
}

fn condition(Requirement { operator, values, others, bounds, min_values, .. }: &Requirement) -> String {
    let others = if *others > 0 { format!(" and {others} others") } else { String::new() };
    let own = match operator {
        Operator::In | Operator::NotIn => Some(format!("{operator:?} [{}{others}]", values.join(", "))),
        _ => bounds.is_empty().then(|| format!("{operator:?}")),
    };
    let bounds = bounds.iter().map(|(operator, bound)| format!("{operator:?} {bound}"));
    own.into_iter()
        .chain(bounds)
        .chain(min_values.map(|it| format!("minValues {it}")))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A sum of requests is seldom round.
fn bytes(quantity: Quantity) -> String {
    let (exact, mebi) = (quantity.to_bytes(), quantity.ceil_units() >> 20);
    if mebi > 0 && exact.ends_with(|it: char| it.is_ascii_digit()) {
        format!("about {mebi}Mi")
    } else {
        exact
    }
}

fn amounts(amounts: &Amounts) -> String {
    let show = |(name, quantity): &(String, Quantity)| match name.as_str() {
        "cpu" => format!("{} of CPU", quantity.to_decimal()),
        "memory" | "ephemeral-storage" => format!("{} of {name}", bytes(*quantity)),
        "pods" => text::count(quantity.ceil_units(), "pod"),
        _ => format!("{} of {name}", quantity.to_decimal()),
    };
    text::and(amounts.iter().map(show))
}
