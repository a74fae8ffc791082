//! Karpenter's packing beside the cheapest, and the bound on both.

use dryfit_engine::report::{Bill, Packings, Plan};
use dryfit_engine::{Packing, Source};

use super::page::{DIM, PLAIN, Page};
use super::plan::HOURS_A_MONTH;
use super::table::{Align, Table, cell};
use super::words::{count, money, number};
use super::{edits, fixes};

pub(super) fn draw(page: &mut Page, plan: &Plan, sources: &[Source]) {
    let Some(packings) = &plan.packing else { return };
    let Packings { shown, karpenter, cheapest, lower_bound, advice, .. } = packings;
    page.heading("Packing");
    if karpenter.new_nodes + cheapest.new_nodes == 0 {
        return page.paragraph(2, PLAIN, "Neither packing launches a node, so there is nothing to save.");
    }
    let amount =
        |amount, decimals| money(amount, decimals, &plan.summary.currency, plan.summary.cost_estimated);
    let prices = |hourly| [cell(amount(hourly, 4)), cell(amount(hourly * HOURS_A_MONTH, 0))];
    let numbers = ["PODS", "NODES", "AN HOUR", "A MONTH"].map(|title| (title, Align::Right));
    let mut table = Table::new([("PACKING", Align::Left)].into_iter().chain(numbers));
    for (name, bill) in [("karpenter", karpenter), ("cheapest", cheapest)] {
        let counts = [cell(name), cell(number(bill.scheduled)), cell(number(bill.new_nodes))];
        table.row(counts.into_iter().chain(prices(bill.hourly_cost)));
    }
    table.row([cell("lower bound"), cell(""), cell("")].into_iter().chain(prices(*lower_bound)));
    table.draw(page);

    let left = match percent(cheapest.hourly_cost - lower_bound, cheapest.hourly_cost) {
        0.0 => "No packing of its pods costs less.".into(),
        // Rounded up, since it is a promise.
        left => {
            format!("No packing of its pods saves more than another {:.1}%.", (left * 10.0).ceil() / 10.0)
        }
    };
    page.paragraph(2, PLAIN, &format!("The cheapest packing {}. {left}", gain(karpenter, cheapest)));
    if let Some(fix) = advice {
        fixes::line(page, "with Karpenter:", fix);
        edits::draw(page, &fix.edits, sources);
    } else if *shown == Packing::Karpenter && cheapest.hourly_cost < karpenter.hourly_cost {
        page.paragraph(
            2,
            DIM,
            "None of the pool requirements that were tried makes Karpenter's own plan cheaper.",
        );
    }
}

fn gain(karpenter: &Bill, cheapest: &Bill) -> String {
    let (more_pods, saved) = (
        cheapest.scheduled.saturating_sub(karpenter.scheduled),
        karpenter.hourly_cost - cheapest.hourly_cost,
    );
    match percent(saved, karpenter.hourly_cost) {
        _ if more_pods > 0 => format!("places {}", count(more_pods, "more pod")),
        0.0 => "saves nothing".into(),
        saving @ 0.0.. => format!("saves {saving:.1}%"),
        saving => {
            format!("costs {:.1}% more, for smaller nodes, more spot types or more of a buffer", -saving)
        }
    }
}

fn percent(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { 100.0 * part / whole } else { 0.0 }
}
