//! Zones as columns of nodes, and the tray of Pending pods.

use std::collections::BTreeMap;

use dryfit_engine::report::{Domain, Node, Plan, Workload, Zone};
use leptos::prelude::*;

use super::node;
use super::parts::Limit;
use super::pods::Legend;
use crate::format::count;
use crate::session::Session;

/// A zone with more nodes than this stacks the ones that look alike.
const MAX_UNSTACKED: usize = 4;
const MAX_COLUMNS: usize = 4;
const MAX_CAUSES: usize = 3;

#[component]
pub fn Zones(session: Session) -> impl IntoView {
    let (card_limit, pending_limit) = (Limit::new(MAX_UNSTACKED), Limit::new(12));
    move || {
        let plan = session.plan().filter(|plan| !plan.nodes.is_empty() || plan.summary.pending > 0)?;
        let legend = Legend::of(&plan);
        let (shown, idle): (Vec<_>, Vec<_>) = plan.zones.iter().partition(|zone| matters(&plan, zone));
        let mut columns: Vec<_> = shown.into_iter().map(Some).collect();
        if plan.nodes.iter().any(|node| node.zone.is_none()) {
            columns.push(None);
        }
        let idle: Vec<_> = idle.iter().map(|zone| zone.name.as_str()).collect();
        // Rows of equal length: six zones are two rows of three, not four and two.
        let per_row = columns.len().div_ceil(columns.len().div_ceil(MAX_COLUMNS).max(1));
        // About a screenful: a lone zone has room for cards abreast, and many zones take several rows.
        let max_cards = match columns.len() {
            1 => card_limit.get() * 3,
            ..=MAX_COLUMNS => card_limit.get(),
            _ => card_limit.get() / 2,
        };
        let idle = (!idle.is_empty() && !columns.is_empty()).then(|| format!("None in {}", idle.join(", ")));
        let columns = columns.into_iter().map(|zone| column(&plan, zone, &legend, max_cards, card_limit));
        Some(view! {
            <section aria-labelledby="nodes">
                <div class="heading">
                    <h3 id="nodes">"Nodes"</h3>
                    <p>{idle}</p>
                </div>
                <div class="zones" style=format!("--columns: {}", per_row.max(1))>
                    {columns.collect_view()}
                </div>
                {pending_tray(&plan, &legend, pending_limit)}
            </section>
        })
    }
}

/// Whether the zone holds a node or counts toward a spread.
pub fn matters(plan: &Plan, zone: &Zone) -> bool {
    plan.nodes.iter().any(|node| node.zone.as_ref() == Some(&zone.name))
        || plan.workloads.iter().any(|workload| domains(workload, zone).next().is_some())
}

/// The zone as the workload's spreads see it. They may go by its name or by its id.
pub fn domains<'a>(workload: &'a Workload, zone: &'a Zone) -> impl Iterator<Item = &'a Domain> {
    let all = workload.spreads.iter().flat_map(|spread| &spread.domains);
    all.filter(|domain| domain.name == zone.name || Some(&domain.name) == zone.id.as_ref())
}

fn column(
    plan: &Plan,
    zone: Option<&Zone>,
    legend: &Legend,
    max_cards: usize,
    limit: Limit,
) -> impl IntoView + use<> {
    let name = zone.map(|zone| &zone.name);
    let nodes: Vec<_> = plan.nodes.iter().filter(|node| node.zone.as_ref() == name).collect();
    let stacks = stacks(&nodes);
    let (shown, hidden) = stacks.split_at(stacks.len().min(max_cards));
    let cards = shown.iter().map(|(node, copies)| node::card(node, *copies, legend, &plan.summary.currency));
    let notice = zone.and_then(|zone| blocked_notice(plan, zone, legend));
    let blocked = notice.is_some();
    let name = name.map_or("No zone", String::as_str).to_owned();
    view! {
        <div class="zone" class:blocked=blocked role="group" aria-label=name.clone()>
            <div class="title">
                <h4 title=zone.and_then(|zone| zone.id.clone())>{name.clone()}</h4>
                <span>{if nodes.is_empty() { "no nodes".into() } else { count(nodes.len(), "node") }}</span>
            </div>
            {notice}
            <ul>{cards.collect_view()}</ul>
            {limit.button(hidden.iter().map(|(_, copies)| copies).sum(), "node")}
        </div>
    }
}

/// Each card's node and how many it stands for, in the plan's order.
fn stacks<'a>(nodes: &[&'a Node]) -> Vec<(&'a Node, usize)> {
    if nodes.len() <= MAX_UNSTACKED {
        return nodes.iter().map(|node| (*node, 1)).collect();
    }
    let mut stacks = Vec::new();
    let mut positions = BTreeMap::new();
    for &node in nodes {
        let kind = (node.new, &node.node_pool, &node.instance_type, node.capacity_type, &node.taints);
        let position = *positions.entry((kind, &node.pods, &node.utilization)).or_insert(stacks.len());
        if position == stacks.len() {
            stacks.push((node, 0));
        }
        stacks[position].1 += 1;
    }
    stacks
}

fn blocked_notice(plan: &Plan, zone: &Zone, legend: &Legend) -> Option<impl IntoView + use<>> {
    let mut causes = BTreeMap::<&str, Vec<&str>>::new();
    for workload in &plan.workloads {
        if let Some(domain) = domains(workload, zone).find(|domain| !domain.launchable) {
            causes.entry(domain.cause.as_deref().unwrap_or_default()).or_default().push(&workload.id);
        }
    }
    let paragraphs = causes.iter().take(MAX_CAUSES).map(|(cause, ids)| {
        let whose = match ids[..] {
            [id] => id.to_owned(),
            _ => format!("{} and {}", ids[0], count(ids.len() - 1, "other")),
        };
        view! {
            <p class="whose">{legend.square(ids[0])}{whose}</p>
            <p>{cause.to_string()}</p>
        }
    });
    let hidden = causes.len().saturating_sub(MAX_CAUSES);
    (!causes.is_empty()).then(|| {
        view! {
            <div class="cause">
                <strong>"Counts toward a spread, but no node can be launched here for"</strong>
                {paragraphs.collect_view()}
                {(hidden > 0).then(|| view! { <p>{format!("And {}.", count(hidden, "more cause"))}</p> })}
            </div>
        }
    })
}

fn pending_tray(plan: &Plan, legend: &Legend, limit: Limit) -> impl IntoView + use<> {
    let pending: Vec<_> = plan.workloads.iter().filter(|workload| workload.pending > 0).collect();
    let items = pending.iter().take(limit.get()).map(|workload| {
        view! { <li>{legend.squares(&workload.id, workload.pending)}<span>{workload.id.clone()}</span></li> }
    });
    (!pending.is_empty()).then(|| {
        view! {
            <div class="pending" role="group" aria-label="Pending">
                <h4>"Pending"</h4>
                <ul>{items.collect_view()}</ul>
                {limit.button(pending.len().saturating_sub(limit.get()), "workload")}
            </div>
        }
    })
}
