//! `dryfit explain`: for each workload and pool, the funnel, its survivors and its nearest misses.

use std::cmp::Reverse;
use std::collections::HashSet;

use dryfit_engine::Source;
use dryfit_engine::report::{Explanation, PoolExplanation, Reason, Severity, TypeVerdict};

use super::page::{BAD, DIM, GOOD, PLAIN, Page};
use super::table::Align::{Left, Right};
use super::table::{Table, cell, styled};
use super::words::{Prices, count, number, place};
use super::{detail, findings, plan};

const MOST_WORKLOADS: usize = 10;
const MOST_SURVIVORS: usize = 5;
const MOST_MISSES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Funnel,
    /// For each type in the explanation, which the caller has narrowed.
    EveryReason,
}

pub fn explanation(page: &mut Page, explanation: &Explanation, detail: Detail, sources: &[Source]) {
    plan::verdict(page, &explanation.summary, &explanation.findings);
    page.paragraph(2, DIM, &explanation.region);
    findings::conditions(page, &explanation.findings, sources);
    findings::errors(page, &explanation.findings, sources);

    let errors = findings::of_severity(&explanation.findings, Severity::Error);
    let troubled: HashSet<&String> = errors.iter().filter_map(|it| it.workload.as_ref()).collect();
    let mut workloads: Vec<_> = explanation.workloads.iter().collect();
    workloads.sort_by_key(|workload| !troubled.contains(&workload.id));
    let mut prices = Prices::new(&explanation.summary.currency);
    for workload in workloads.iter().take(MOST_WORKLOADS) {
        for pool in &workload.pools {
            let left = pool.funnel.last().map_or(pool.types.len(), |step| step.remaining as usize);
            let fit = if left == 0 { "no instance type".into() } else { count(left, "instance type") };
            page.heading(&format!("{} in pool {}: {fit} can host a pod", workload.id, pool.name));
            match detail {
                Detail::Funnel => overview(page, pool, &mut prices),
                Detail::EveryReason => every_reason(page, pool, &mut prices),
            }
        }
    }
    page.gap();
    prices.legend(page);
    if workloads.is_empty() {
        page.paragraph(
            0,
            PLAIN,
            "There is no workload to explain. `dryfit types` lists what the pools allow.",
        );
    } else if workloads.len() > MOST_WORKLOADS {
        let rest = count(workloads.len() - MOST_WORKLOADS, "more workload");
        page.paragraph(2, DIM, &format!("… and {rest}; choose one with --workload."));
    } else if detail == Detail::Funnel {
        page.paragraph(2, DIM, "For the reasons of other types, add --type, as in --type 'm7*.large'.");
    }
    findings::remarks(page, &explanation.findings, sources);
}

fn every_reason(page: &mut Page, pool: &PoolExplanation, prices: &mut Prices) {
    verdicts(page, &pool.types.iter().collect::<Vec<_>>(), prices);
    for it in &pool.types {
        it.detail.iter().for_each(|own| detail::detail(page, &it.name, own, prices));
    }
}

fn overview(page: &mut Page, pool: &PoolExplanation, prices: &mut Prices) {
    funnel(page, pool);
    for (title, types) in [("Cheapest that can", cheapest(pool)), ("Nearest misses", nearest_misses(pool))] {
        if !types.is_empty() {
            page.gap();
            page.paragraph(2, PLAIN, title);
            verdicts(page, &types, prices);
        }
    }
}

fn funnel(page: &mut Page, pool: &PoolExplanation) {
    let mut table = Table::new([("LEFT", Right), ("CUT", Right), ("AT", Left), ("CONSTRAINT", Left)]);
    let mut before = pool.types.len() as u32;
    table.row([cell(number(before)), cell(""), cell(""), cell("all types in the region")]);
    for step in &pool.funnel {
        let cut = before - step.remaining;
        let style = match (cut, step.remaining) {
            (0, _) => DIM,
            (_, 0) => BAD,
            _ => PLAIN,
        };
        table.row([
            styled(style, number(step.remaining)),
            styled(style, if cut == 0 { String::new() } else { format!("-{}", number(cut)) }),
            styled(DIM, step.location.as_ref().map(place).unwrap_or_default()),
            styled(style, &step.label),
        ]);
        before = step.remaining;
    }
    table.draw(page);
}

fn cheapest(pool: &PoolExplanation) -> Vec<&TypeVerdict> {
    let mut eligible: Vec<_> = pool.types.iter().filter(|it| it.reasons.is_empty()).collect();
    eligible.sort_by(|a, b| price(a).total_cmp(&price(b)));
    eligible.truncate(MOST_SURVIVORS);
    eligible
}

fn price(verdict: &TypeVerdict) -> f64 {
    verdict.hourly_price.unwrap_or(f64::INFINITY)
}

/// The types that fail the fewest constraints, one for each way of failing.
fn nearest_misses(pool: &PoolExplanation) -> Vec<&TypeVerdict> {
    let mut misses: Vec<_> = pool.types.iter().filter(|it| !it.reasons.is_empty()).collect();
    let fewest = misses.iter().map(|it| it.reasons.len()).min();
    misses.retain(|it| Some(it.reasons.len()) == fewest);
    // Of the types that are too small, the largest is nearest. Of any others, the cheapest matters most.
    let size = |it: &TypeVerdict| it.reasons.iter().any(is_too_small).then_some((it.vcpus, it.memory_mib));
    misses.sort_by(|a, b| {
        size(b).cmp(&size(a)).then(price(a).total_cmp(&price(b))).then(a.vcpus.cmp(&b.vcpus))
    });
    misses.sort_by_key(|it| Reverse(it.reasons[0].step));
    let mut ways = HashSet::new();
    misses.retain(|it| ways.insert(it.reasons.iter().map(|reason| reason.step).collect::<Vec<_>>()));
    misses.truncate(MOST_MISSES);
    misses
}

fn is_too_small(reason: &Reason) -> bool {
    reason.code == "too-small"
}

/// A row for each type, and one more for each further reason.
fn verdicts(page: &mut Page, types: &[&TypeVerdict], prices: &mut Prices) {
    let mut table = Table::new([
        ("TYPE", Left),
        ("vCPUs", Right),
        ("MEMORY", Right),
        ("PER HOUR", Right),
        ("CAPACITY", Left),
        ("VERDICT", Left),
    ]);
    for it in types {
        let mut reasons = it.reasons.iter().map(|reason| match &reason.location {
            Some(location) => cell(format!("{} ({})", reason.message, place(location))),
            None => cell(&reason.message),
        });
        let eligible = it.reasons.is_empty();
        table.row([
            cell(&it.name),
            cell(it.vcpus),
            cell(format!("{}Gi", (f64::from(it.memory_mib) / 102.4).round() / 10.0)),
            cell(prices.show(it.hourly_price.filter(|_| eligible), it.price_source)),
            cell(it.capacity_type.filter(|_| eligible).map_or("", |it| it.as_str())),
            reasons.next().unwrap_or_else(|| styled(GOOD, "eligible")),
        ]);
        for reason in reasons {
            table.row([cell(""), cell(""), cell(""), cell(""), cell(""), reason]);
        }
    }
    table.draw(page);
}
