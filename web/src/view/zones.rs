//! Zones as columns of nodes, and the tray of Pending pods.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use dryfit_engine::report::{Domain, Node, Plan, Workload, Zone};
use leptos::prelude::*;

use super::node;
use super::parts::Limit;
use super::placement::Stage;
use super::pods::Legend;
use crate::format::count;

/// A zone with more nodes than this stacks the ones that look alike.
const MAX_UNSTACKED: usize = 4;
const MAX_COLUMNS: usize = 4;

#[component]
pub fn Zones(stage: Stage) -> impl IntoView {
    let (card_limit, pending_limit) = (Limit::new(MAX_UNSTACKED), Limit::new(12));
    let room = Room { limit: card_limit, apart: RwSignal::new(false) };
    move || {
        let [plan, whole] =
            stage.plans().filter(|[plan, _]| !plan.nodes.is_empty() || plan.summary.pending > 0)?;
        let legend = Legend::of(&plan);
        let (shown, idle): (Vec<_>, Vec<_>) =
            plan.zones.iter().partition(|zone| matters([&plan, &whole], zone));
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
        let columns = columns.into_iter().map(|zone| column(&plan, zone, &legend, max_cards, room));
        Some(view! {
            <section aria-labelledby="nodes">
                <div class="heading">
                    <h3 id="nodes">"Nodes"</h3>
                    <p>{idle}</p>
                </div>
                <div class="zones" style=format!("--columns: {}", per_row.max(1))>
                    {columns.collect_view()}
                </div>
                {pending_tray(&plan, stage.unplaced(), &legend, pending_limit)}
            </section>
        })
    }
}

/// Whether the zone is down, or holds a node or counts toward a spread at the shown pass or in the end.
pub fn matters(plans: [&Plan; 2], zone: &Zone) -> bool {
    zone.down
        || plans.iter().any(|plan| {
            plan.nodes.iter().any(|node| node.zone.as_ref() == Some(&zone.name))
                || plan.workloads.iter().any(|workload| domains(workload, zone).next().is_some())
        })
}

/// The zone as the workload's spreads see it. They may go by its name or by its id.
pub fn domains<'a>(workload: &'a Workload, zone: &'a Zone) -> impl Iterator<Item = &'a Domain> {
    let all = workload.spreads.iter().flat_map(|spread| &spread.domains);
    all.filter(|domain| domain.name == zone.name || Some(&domain.name) == zone.id.as_ref())
}

/// How many cards a column has room for. It outlives an answer.
#[derive(Clone, Copy)]
struct Room {
    limit: Limit,
    /// The user has asked for nodes with different pods to be kept apart.
    apart: RwSignal<bool>,
}

fn column(
    plan: &Plan,
    zone: Option<&Zone>,
    legend: &Legend,
    max_cards: usize,
    room: Room,
) -> impl IntoView + use<> {
    let name = zone.map(|zone| &zone.name);
    let nodes: Vec<_> = plan.nodes.iter().filter(|node| node.zone.as_ref() == name).collect();
    let mut stacks = match nodes.len() {
        ..=MAX_UNSTACKED => nodes.iter().map(|&node| vec![node]).collect(),
        _ => stack(&nodes, true),
    };
    let (crowded, apart) = (stacks.len() > max_cards && nodes.len() > MAX_UNSTACKED, room.apart.get());
    if crowded && !apart {
        stacks = stack(&nodes, false);
    }
    let (shown, hidden) = stacks.split_at(stacks.len().min(max_cards));
    let cards = shown.iter().map(|stack| node::card(stack, legend, &plan.summary.currency));
    let split = (crowded && (apart || shown.iter().any(|stack| !node::are_alike(stack)))).then(|| {
        let text = if apart { "Group by type" } else { "Split by pods" };
        view! { <button class="more" on:click=move |_| room.apart.set(!apart)>{text}</button> }
    });
    let notice = zone.and_then(|zone| notice(plan, zone, legend));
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
            {room.limit.button(hidden.iter().map(Vec::len).sum(), "node")}
            {split}
        </div>
    }
}

/// Nodes of one kind, and if `by_pods` with the same pods. The largest stack is first.
pub fn stack<'a>(nodes: &[&'a Node], by_pods: bool) -> Vec<Vec<&'a Node>> {
    let mut stacks: Vec<Vec<&Node>> = Vec::new();
    let mut positions = BTreeMap::new();
    for &node in nodes {
        let kind = (node.new, &node.node_pool, &node.instance_type, node.capacity_type, &node.taints);
        let load = by_pods.then_some((&node.pods, &node.utilization));
        let position = *positions.entry((kind, load)).or_insert(stacks.len());
        if position == stacks.len() {
            stacks.push(Vec::new());
        }
        stacks[position].push(node);
    }
    stacks.sort_by_key(|stack| Reverse(stack.len()));
    stacks
}

/// The cause is with the spread.
fn notice(plan: &Plan, zone: &Zone, legend: &Legend) -> Option<impl IntoView + use<>> {
    let mut blocked = plan.workloads.iter().filter(|it| domains(it, zone).any(|domain| !domain.launchable));
    let whose = blocked.next().map(|first| {
        let text = match blocked.count() {
            0 => first.id.clone(),
            others => format!("{} and {}", first.id, count(others, "other")),
        };
        view! { <p class="whose">{legend.square(&first.id)}{text}</p> }
    });
    let headline = match (zone.down, whose.is_some()) {
        (false, false) => return None,
        (false, true) => "Counts toward a spread, but no node can be launched here for",
        (true, false) => "Down",
        (true, true) => "Down, and still counts toward the spread of",
    };
    Some(view! { <div class="cause"><strong>{headline}</strong>{whose}</div> })
}

fn pending_tray(plan: &Plan, title: &'static str, legend: &Legend, limit: Limit) -> impl IntoView + use<> {
    let pending: Vec<_> = plan.workloads.iter().filter(|workload| workload.pending > 0).collect();
    let items = pending.iter().take(limit.get()).map(|workload| {
        view! { <li>{legend.squares(&workload.id, workload.pending)}<span>{workload.id.clone()}</span></li> }
    });
    (!pending.is_empty()).then(|| {
        view! {
            <div class="pending" role="group" aria-label=title>
                <h4>{title}</h4>
                <ul>{items.collect_view()}</ul>
                {limit.button(pending.len().saturating_sub(limit.get()), "workload")}
            </div>
        }
    })
}
