//! The running nodes that a change removes, and whether their pods still fit.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::edits::{self, Edit, Edits};
use crate::base::finding::Finding;
use crate::base::time::Time;
use crate::base::{Map, names, text};
use crate::cluster::NodeId;
use crate::cluster::node::Node;
use crate::disrupt::aging::broken_requirement;
use crate::disrupt::verdict::located;
use crate::disrupt::wording;
use crate::manifest::model::Reach;
use crate::options::{Effort, Options};
use crate::report::{Removal, RemovedNode};
use crate::simulation::Simulation;

/// The end of the year 9999, when every wait and every timed protection is over.
const EVENTUALLY: Time = Time(253_402_300_799);

/// The findings are located in the new input.
pub fn between(old: &Simulation, new: &Simulation) -> (Vec<RemovedNode>, Vec<Finding>) {
    let edits = edits::between(old, new);
    let nodes = removed(old, new, &edits).unwrap_or_default();
    let own = |pool: &str| -> Vec<&RemovedNode> { nodes.iter().filter(|it| it.node_pool == pool).collect() };
    let knows_nodes = running(old).next().is_some();
    let mut findings: Vec<Finding> =
        edits.deleted_pools.iter().map(|pool| deletion(pool, &own(pool))).collect();
    findings
        .extend(edits.by_pool.iter().filter_map(|(pool, edits)| drift(pool, edits, &own(pool), knows_nodes)));
    if !edits.half_seen.is_empty() {
        let message = format!(
            "One side has EC2NodeClass {} as the cluster's export leaves it, so a change to its userData, role, tags, security \
             groups or AMI ids does not show. Such a change replaces its nodes too.",
            text::and(&edits.half_seen)
        );
        findings.push(Finding::note("assumptions", message));
    }
    findings.retain(|it| !new.is_allowed(it));
    (nodes, findings)
}

/// The nodes of the input that name a pool, with its name.
fn running(side: &Simulation) -> impl Iterator<Item = (NodeId, &Node, &str)> {
    side.cluster.nodes().filter(|(_, node)| node.launch.is_none()).filter_map(|(id, node)| {
        let pool = node.labels.get(names::NODE_POOL).or(node.labels.get(names::PROVISIONER_NAME))?;
        Some((id, node, &side.cluster.symbols[pool]))
    })
}

fn removed(old: &Simulation, new: &Simulation, edits: &Edits) -> Option<Vec<RemovedNode>> {
    let of_pool = |pool: &str| edits.by_pool.iter().find(|it| it.0 == pool).map(|it| &it.1[..]);
    running(old).find(|it| edits.deleted_pools.contains(&it.2) || of_pool(it.2).is_some())?;
    let was_allowed = |node| broken_requirement(&old.cluster, &old.facts, node).is_none();
    let was_allowed: Map<&str, bool> =
        running(old).map(|(_, node, _)| (&old.cluster.symbols[node.name], was_allowed(node))).collect();

    // A new side without nodes is laid over the old one.
    let (base, over) =
        if running(new).next().is_some() { (new, &[][..]) } else { (old, &new.given.sources[..]) };
    let options = Options { fixes: Effort::None, lenient: true, trace: false, ..new.options.clone() };
    let mut after =
        base.again_without(&[&base.given.sources, over].concat(), &options, &edits.deleted_pools)?;

    let (mut orphans, mut drifted) = (Vec::new(), Vec::new());
    for (id, node, pool) in running(&after) {
        let symbols = &after.cluster.symbols;
        let Some(&was_allowed) = was_allowed.get(&symbols[node.name]) else { continue };
        let cause = |edit: &Edit| match edit.reach {
            Reach::RuledOut => {
                let broken =
                    broken_requirement(&after.cluster, &after.facts, node).filter(|_| was_allowed)?;
                Some((Removal::Drift, wording::drift(broken, &format!("NodePool {pool}"), symbols).0))
            }
            Reach::All if edit.is_certain => Some((Removal::Drift, format!("{} changes", edit.field))),
            _ => Some((Removal::PossibleDrift, format!("{} changes", edit.field))),
        };
        let cause = match of_pool(pool) {
            _ if edits.deleted_pools.contains(&pool) => {
                Some((Removal::PoolDeleted, format!("NodePool {pool} is deleted")))
            }
            edits => edits.into_iter().flatten().filter_map(cause).min_by_key(|it| it.0),
        };
        let Some((removal, cause)) = cause else { continue };
        let removed = RemovedNode {
            node: symbols[node.name].into(),
            node_pool: pool.into(),
            instance_type: node.labels.get(names::INSTANCE_TYPE).map(|it| symbols[it].into()),
            removal,
            cause,
            pods: 0,
            fits: true,
            stranded: Vec::new(),
            held: Vec::new(),
        };
        if removal == Removal::PoolDeleted { &mut orphans } else { &mut drifted }.push((id, removed));
    }

    let ids = |nodes: &[(NodeId, RemovedNode)]| -> Vec<NodeId> { nodes.iter().map(|it| it.0).collect() };
    let fates = after.disrupter(EVENTUALLY).roll_over(&ids(&orphans), &ids(&drifted));
    let locator = after.locator();
    let nodes = orphans.into_iter().chain(drifted).zip(fates).map(|((_, it), fate)| RemovedNode {
        pods: fate.pods as u32,
        fits: fate.fits,
        stranded: fate.stranded,
        held: located(fate.held, &locator),
        ..it
    });
    Some(nodes.collect())
}

fn names(nodes: &[&RemovedNode]) -> String {
    text::list(nodes.iter().map(|it| &it.node), 3, "and")
}

fn deletion(pool: &str, nodes: &[&RemovedNode]) -> Finding {
    let mut message = format!(
        "Deleting NodePool {pool} removes ALL its nodes at once, outside any budget and before any replacement starts."
    );
    if !nodes.is_empty() {
        let pods = text::count(nodes.iter().map(|it| it.pods).sum::<u32>(), "pod");
        message += &format!(" It has {} with {pods}: {}.", text::count(nodes.len(), "node"), names(nodes));
    }
    let stranded: Vec<&String> = nodes.iter().flat_map(|it| &it.stranded).collect();
    if !stranded.is_empty() {
        message += &format!(" No other pool or node takes {}.", text::list(&stranded, 3, "and"));
    }
    message += " To move its pods within its budgets, first add a taint to its template, and delete it once it has no nodes.";
    if stranded.is_empty() {
        Finding::warning("pool-deleted", message)
    } else {
        Finding::error("pool-deleted", message)
    }
}

fn drift(pool: &str, edits: &[Edit], nodes: &[&RemovedNode], knows_nodes: bool) -> Option<Finding> {
    let first = &edits[0];
    let (opening, origin) = (format!("The change to {}", first.field), first.origin);
    if nodes.is_empty() {
        // Which nodes new requirements rule out cannot be told without them, and most such edits rule out none.
        let verb = match first.reach {
            _ if knows_nodes => return None,
            Reach::All if first.is_certain => "replaces",
            Reach::RuledOut => return None,
            _ => "may replace",
        };
        let message = format!(
            "{opening} {verb} every running node of NodePool {pool}, within its budgets. Compare with --cluster to see whether their pods still fit."
        );
        return Some(Finding::note("nodes-replaced", message).at(origin));
    }
    let verb = if nodes.iter().any(|it| it.removal == Removal::Drift) { "replaces" } else { "may replace" };
    let mut message = format!(
        "{opening} {verb} {} of NodePool {pool}, within its budgets: {}.",
        text::count(nodes.len(), "running node"),
        names(nodes)
    );
    let stranded: Vec<&String> = nodes.iter().flat_map(|it| &it.stranded).collect();
    if !stranded.is_empty() {
        message += &format!(" No node then takes {}.", text::list(&stranded, 3, "and"));
        return Some(Finding::error("nodes-replaced", message).at(origin));
    }
    let Some(held) = nodes.iter().filter(|it| !it.held.is_empty()).min_by_key(|it| it.fits) else {
        return Some(Finding::note("nodes-replaced", message + " Their pods still fit.").at(origin));
    };
    let stuck: Vec<&RemovedNode> = nodes.iter().copied().filter(|it| !it.held.is_empty()).collect();
    let reason = held.held.last().map_or("", |it| &it.message);
    message += &format!(" But {} would stay as drifted. On {}: {reason}", names(&stuck), held.node);
    Some(Finding::warning("nodes-replaced", message).at(origin))
}
