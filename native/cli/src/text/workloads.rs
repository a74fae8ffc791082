//! The table of workloads by zone, and the spread domains that nothing can be launched into.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use dryfit_engine::report::{Domain, Plan, Spread, Workload};

use super::page::{BAD, DIM, PLAIN, Page, WARN};
use super::table::Align::{Left, Right};
use super::table::{Cell, Table, cell, styled};
use super::words::{left_out, list, number};

const MOST_WORKLOADS: usize = 20;
const MOST_CAUSES: usize = 4;
/// With more zones than this, their names are shortened.
const MOST_FULL_NAMES: usize = 4;
const ZONE_KEY: &str = "topology.kubernetes.io/zone";

pub fn draw(page: &mut Page, plan: &Plan) {
    if plan.workloads.is_empty() {
        return;
    }
    let mut workloads: Vec<&Workload> = plan.workloads.iter().collect();
    workloads.sort_by_key(|it| (Reverse(it.pending > 0), it.kind == "DaemonSet", it.scheduled == 0));
    workloads.truncate(MOST_WORKLOADS);

    let occupied = workloads.iter().flat_map(|it| it.zones.keys());
    let counted = workloads.iter().flat_map(|it| zone_domains(it)).map(|domain| &domain.name);
    let zones: BTreeSet<&str> = occupied.chain(counted).map(String::as_str).collect();
    // `us-west-2a` becomes `2a`.
    let prefix = plan.region.trim_end_matches(|c: char| c.is_ascii_digit());
    let prefix = if zones.len() > MOST_FULL_NAMES { prefix } else { "" };
    let titles = zones.iter().map(|zone| (zone.strip_prefix(prefix).unwrap_or(zone), Right));

    let columns = [("NAME", Left), ("KIND", Left), ("PLACED", Right), ("PENDING", Right)];
    let mut table = Table::new(columns.into_iter().chain(titles));
    for it in &workloads {
        let placed = format!("{}/{}", number(it.bound + it.scheduled), number(it.replicas));
        let pending = if it.pending == 0 { cell("") } else { styled(BAD, number(it.pending)) };
        let cells = [cell(&it.id), cell(&it.kind), cell(placed), pending];
        table.row(cells.into_iter().chain(zones.iter().map(|zone| zone_cell(it, zone))));
    }
    page.heading("Workloads");
    table.draw(page);
    left_out(page, plan.workloads.len(), MOST_WORKLOADS, "workload");
    blocked_domains(page, &workloads);
}

fn zone_domains(workload: &Workload) -> impl Iterator<Item = &Domain> {
    workload.spreads.iter().filter(|spread| spread.topology_key == ZONE_KEY).flat_map(|it| &it.domains)
}

fn zone_cell(workload: &Workload, zone: &str) -> Cell {
    let count = workload.zones.get(zone).copied().unwrap_or(0);
    let domain = zone_domains(workload).find(|domain| domain.name == zone);
    match domain {
        Some(domain) if !domain.launchable => styled(WARN, format!("blocked {}", number(count))),
        None if count == 0 => styled(DIM, "-"),
        _ => cell(number(count)),
    }
}

/// Each cause once, with the workloads and domains that share it.
fn blocked_domains(page: &mut Page, workloads: &[&Workload]) {
    let mut causes: BTreeMap<_, (BTreeSet<&str>, BTreeSet<&str>)> = BTreeMap::new();
    for workload in workloads {
        for Spread { topology_key, domains, .. } in &workload.spreads {
            let mut blocked = domains.iter().filter(|domain| !domain.launchable).peekable();
            // Zones have a column each. Any other key may have a thousand domains: one stands for all.
            let first_cause = blocked.peek().map(|domain| &domain.cause);
            for domain in blocked {
                let cause = first_cause.filter(|_| topology_key != ZONE_KEY).unwrap_or(&domain.cause);
                let (ids, names) = causes.entry(cause.as_deref().unwrap_or_default()).or_default();
                ids.insert(&workload.id);
                names.insert(&domain.name);
            }
        }
    }
    for (cause, (ids, names)) in causes.iter().take(MOST_CAUSES) {
        let (verb, lead) = match names.first() {
            Some(first) if names.len() > 1 => ("are", format!("Take {first}. ")),
            _ => ("is", String::new()),
        };
        page.gap();
        page.paragraph(2, WARN, &format!("{} {verb} blocked for {}", list(names, 3), list(ids, 3)));
        page.paragraph(4, PLAIN, &format!("{lead}{cause}"));
    }
    left_out(page, causes.len(), MOST_CAUSES, "cause");
}
