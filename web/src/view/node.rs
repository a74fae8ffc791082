//! A node as a card.

use std::collections::BTreeMap;

use dryfit_engine::report::Node;
use leptos::prelude::*;

use super::parts;
use super::pods::Legend;
use crate::format::{self, count, number};

/// CPU and memory always have a bar; another resource, only when it is a device or this full.
const NOTABLE_PERCENT: u32 = 50;

/// Whether they hold the same pods and are as full.
pub fn are_alike(nodes: &[&Node]) -> bool {
    nodes.iter().all(|it| it.pods == nodes[0].pods && it.utilization == nodes[0].utilization)
}

/// A stand-in for nodes of one kind, with all their pods and their mean fill.
fn merged(nodes: &[&Node]) -> Node {
    let mut all = Node { pods: BTreeMap::new(), utilization: BTreeMap::new(), ..nodes[0].clone() };
    for node in nodes {
        for (sums, own) in [(&mut all.pods, &node.pods), (&mut all.utilization, &node.utilization)] {
            for (key, &amount) in own {
                let sum = sums.entry(key.clone()).or_default();
                *sum = sum.saturating_add(amount);
            }
        }
    }
    all.utilization.values_mut().for_each(|sum| *sum /= nodes.len() as u32);
    all
}

/// One card for nodes of one kind.
pub fn card(nodes: &[&Node], legend: &Legend, currency: &str) -> impl IntoView + use<> {
    let (copies, merged) = (nodes.len(), (!are_alike(nodes)).then(|| merged(nodes)));
    let (node, mixed) = (merged.as_ref().unwrap_or(nodes[0]), merged.is_some());
    let title = node.instance_type.clone().unwrap_or_else(|| node.name.clone());
    let existing_name =
        (!node.new && copies == 1 && node.instance_type.is_some()).then_some(node.name.as_str());
    let facts = [
        (!node.new).then_some("existing"),
        node.capacity_type.map(|capacity_type| capacity_type.as_str()),
        node.node_pool.as_deref(),
        existing_name,
    ];
    let tooltip = match node.candidate_types {
        Some(types) if types > 1 => {
            format!("{}: the likely launch, of {} offered to EC2 Fleet", node.name, count(types, "type"))
        }
        _ => node.name.clone(),
    };
    let taints = node.taints.iter().map(|taint| view! { <p class="taint">{format!("taint {taint}")}</p> });
    view! {
        <li class="node" class:existing=!node.new class:stack={copies > 1}>
            <div class="title">
                <strong title=tooltip>{title}</strong>
                {(copies > 1).then(|| view! { <span class="copies">{format!("×{}", number(copies))}</span> })}
                {node.hourly_price.map(|price| parts::price(price, currency, node.price_source))}
            </div>
            <p class="facts">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</p>
            {taints.collect_view()}
            {mixed.then(|| view! { <p class="facts">"pods in all, and mean fill"</p> })}
            {legend.node_pods(&node.pods)}
            {fill_bars(node, mixed)}
        </li>
    }
}

fn fill_bars(node: &Node, mixed: bool) -> impl IntoView + use<> {
    let always = ["cpu", "memory"];
    let others = node.utilization.iter().filter(|(name, percent)| {
        !always.contains(&name.as_str()) && (name.contains('/') || **percent >= NOTABLE_PERCENT)
    });
    let bars = always.into_iter().chain(others.map(|(name, _)| name.as_str())).filter_map(|name| {
        let allocatable = node.allocatable.get(name)?;
        let requested = node.requested.get(name).map_or("0", String::as_str);
        let percent = node.utilization.get(name).copied().unwrap_or(0);
        let amounts = (!mixed).then(|| format!("{name}: {requested} requested of {allocatable} allocatable"));
        Some(view! {
            <div class="fill" title=amounts>
                <span>{format::resource(name).to_owned()}</span>
                {parts::bar(percent)}
                <span>{format!("{percent}%")}</span>
            </div>
        })
    });
    view! { <div class="fills">{bars.collect_view()}</div> }
}
