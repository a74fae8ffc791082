//! The tables of new and existing nodes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use dryfit_engine::report::{Node, Plan};

use super::page::Page;
use super::table::Align::{Left, Right};
use super::table::{Table, cell};
use super::words::{Prices, left_out, list, number};

const MOST_NEW_GROUPS: usize = 20;
const MOST_EXISTING_GROUPS: usize = 8;
const MOST_WORKLOADS: usize = 2;

pub fn draw(page: &mut Page, plan: &Plan) {
    let (new, existing): (Vec<&Node>, Vec<&Node>) = plan.nodes.iter().partition(|node| node.new);
    let daemons = plan.workloads.iter().filter(|it| it.kind == "DaemonSet").map(|it| it.id.as_str());
    let daemons: HashSet<&str> = daemons.collect();
    let mut prices = Prices::new(&plan.summary.currency);
    for (title, nodes, most) in
        [("New nodes", new, MOST_NEW_GROUPS), ("Existing nodes", existing, MOST_EXISTING_GROUPS)]
    {
        if nodes.is_empty() {
            continue;
        }
        let groups = group(nodes);
        page.heading(title);
        table(&groups[..groups.len().min(most)], plan.pools.len() > 1, &daemons, &mut prices).draw(page);
        let nodes_in = |count| groups.iter().take(count).map(Vec::len).sum();
        left_out(page, nodes_in(groups.len()), nodes_in(most), "node");
    }
    prices.legend(page);
}

/// Nodes of one offering and pool, the largest group first.
fn group(nodes: Vec<&Node>) -> Vec<Vec<&Node>> {
    let mut groups: BTreeMap<_, Vec<&Node>> = BTreeMap::new();
    for it in nodes {
        let price = it.hourly_price.map(f64::to_bits);
        let key = (&it.node_pool, &it.instance_type, &it.zone, it.capacity_type, price);
        groups.entry(key).or_default().push(it);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.len()));
    groups
}

fn table(groups: &[Vec<&Node>], show_pool: bool, daemons: &HashSet<&str>, prices: &mut Prices) -> Table {
    let mut table = Table::new([
        ("COUNT", Right),
        ("NAME", Left),
        ("TYPE", Left),
        ("ZONE", Left),
        ("CAPACITY", Left),
        ("POOL", Left),
        ("EACH/HOUR", Right),
        ("CPU", Right),
        ("MEMORY", Right),
        ("PODS", Left),
    ]);
    for group in groups {
        let node = group[0];
        let (count, name) = if node.new {
            (number(group.len()), String::new())
        } else {
            (String::new(), list(group.iter().map(|node| &node.name), 1))
        };
        table.row([
            cell(count),
            cell(name),
            cell(node.instance_type.as_deref().unwrap_or_default()),
            cell(node.zone.as_deref().unwrap_or_default()),
            cell(node.capacity_type.map_or("", |it| it.as_str())),
            cell(node.node_pool.as_deref().filter(|_| show_pool).unwrap_or_default()),
            cell(prices.show(node.hourly_price, node.price_source)),
            cell(fill(group, "cpu")),
            cell(fill(group, "memory")),
            cell(pods(group, daemons)),
        ]);
    }
    table
}

/// The share of allocatable that is requested, or its range.
fn fill(group: &[&Node], resource: &str) -> String {
    let shares = || group.iter().map(|node| node.utilization.get(resource).copied().unwrap_or(0));
    match (shares().min().unwrap_or(0), shares().max().unwrap_or(0)) {
        (low, high) if low == high => format!("{low}%"),
        (low, high) => format!("{low}-{high}%"),
    }
}

/// The pods of the whole group. A DaemonSet's are on every node, so they would say nothing.
fn pods(group: &[&Node], daemons: &HashSet<&str>) -> String {
    let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
    for (id, count) in group.iter().flat_map(|node| &node.pods) {
        if !daemons.contains(id.as_str()) {
            *counts.entry(id).or_default() += count;
        }
    }
    if counts.len() > MOST_WORKLOADS {
        return format!("{} of {} workloads", number(counts.values().sum::<u32>()), number(counts.len()));
    }
    let name = |id: &str| id.rsplit('/').next().unwrap_or(id).to_owned();
    list(counts.iter().map(|(id, count)| format!("{} {}", number(count), name(id))), MOST_WORKLOADS)
}
