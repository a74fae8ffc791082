//! `dryfit types`: a row for each instance type.

use std::collections::BTreeSet;

use dryfit_engine::Source;
use dryfit_engine::report::{CapacityType, InstanceType, LabelValue, PriceSource, TypeList};

use super::findings;
use super::page::{BOLD, DIM, Page};
use super::table::Align::{Left, Right};
use super::table::{Table, cell};
use super::words::{Prices, count, list};

const GPUS: [&str; 3] = ["nvidia.com/gpu", "amd.com/gpu", "habana.ai/gaudi"];

pub fn types(page: &mut Page, report: &TypeList, sources: &[Source]) {
    let pools: BTreeSet<&String> = report.types.iter().flat_map(|it| &it.pools).collect();
    let allowed = if pools.is_empty() { String::new() } else { format!(", allowed by {}", list(&pools, 4)) };
    let types = count(report.types.len(), "instance type");
    page.paragraph(0, BOLD, &format!("{types} in {}{allowed}", report.region));
    findings::errors(page, &report.findings, sources);
    if !report.types.is_empty() {
        page.gap();
        table(page, report, pools.len() > 1);
    }
    findings::remarks(page, &report.findings, sources);
}

fn table(page: &mut Page, report: &TypeList, show_pools: bool) {
    let numbers = ["CPU", "MEMORY", "STORAGE", "PODS", "GPUS", "ZONES", "RESERVED", "SPOT", "ON-DEMAND"];
    let columns = [("TYPE", Left), ("ARCH", Left)].into_iter().chain(numbers.map(|title| (title, Right)));
    let mut table = Table::new(columns.chain([("POOLS", Left)]));
    let mut prices = Prices::new(&report.currency);
    let mut types: Vec<&InstanceType> = report.types.iter().collect();
    types.sort_by_cached_key(|it| {
        let size = ["cpu", "memory"].map(|key| label(it, &format!("karpenter.k8s.aws/instance-{key}")));
        (it.name.split('.').next(), size.map(|value| value.parse::<u64>().ok()))
    });
    for it in types {
        let amount = |resource: &str| it.allocatable.get(resource).map_or("", String::as_str);
        let zones: BTreeSet<&String> = it.offerings.iter().map(|offering| &offering.zone).collect();
        let mut row = vec![cell(&it.name), cell(label(it, "kubernetes.io/arch"))];
        row.extend(["cpu", "memory", "ephemeral-storage", "pods"].map(amount).map(cell));
        row.extend([cell(GPUS.map(amount).concat()), cell(zones.len())]);
        row.extend(CapacityType::ALL.map(|kind| cell(lowest_price(it, kind, &mut prices))));
        row.push(cell(if show_pools { list(&it.pools, 4) } else { String::new() }));
        table.row(row);
    }
    table.draw(page);
    page.gap();
    page.paragraph(2, DIM, "Resources are allocatable. Prices are per hour, in the cheapest zone.");
    prices.legend(page);
}

fn label<'a>(instance_type: &'a InstanceType, key: &str) -> &'a str {
    match instance_type.labels.get(key) {
        Some(LabelValue::One(value)) => value,
        _ => "",
    }
}

/// An unpublished price shows only where there is no other, since Karpenter cannot use it.
fn lowest_price(instance_type: &InstanceType, kind: CapacityType, prices: &mut Prices) -> String {
    let offerings = instance_type.offerings.iter().filter(|it| it.capacity_type == kind);
    // Prices are not negative, so their bits sort as they do.
    let lowest =
        offerings.min_by_key(|it| (it.price_source == PriceSource::Unpublished, it.hourly_price.to_bits()));
    prices.show(lowest.map(|it| it.hourly_price), lowest.map(|it| it.price_source))
}
