//! `dryfit explain --type`: one type's allocatable line by line, and its offerings.

use dryfit_engine::report::{LineKind, OfferingVerdict, TypeDetail};

use super::page::{BAD, DIM, GOOD, PLAIN, Page};
use super::table::Align::{Left, Right};
use super::table::{Table, cell, styled};
use super::words::{Prices, count, place};

pub fn detail(page: &mut Page, name: &str, detail: &TypeDetail, prices: &mut Prices) {
    page.gap();
    let room = if detail.pods_that_fit == 0 { "no pod".into() } else { count(detail.pods_that_fit, "pod") };
    page.paragraph(2, PLAIN, &format!("{name} has room for {room}"));
    let titles: Vec<String> = detail.resources.iter().map(|it| title(it)).collect();
    let columns = titles.iter().map(|title| (title.as_str(), Right));
    let mut table = Table::new([("", Left)].into_iter().chain(columns).chain([("", Left)]));
    for line in &detail.sum {
        let taken = matches!(line.kind, LineKind::Reserved | LineKind::DaemonSet);
        let amounts = line.amounts.iter().map(|amount| match (taken, amount.quantity.as_str()) {
            (true, "0") => cell(""),
            (true, quantity) => styled(DIM, format!("-{quantity}")),
            (false, quantity) => styled(if amount.short { BAD } else { PLAIN }, quantity),
        });
        let short = if line.amounts.iter().any(|amount| amount.short) { "does not fit" } else { "" };
        let label = styled(if taken { DIM } else { PLAIN }, &line.label);
        table.row([label].into_iter().chain(amounts).chain([styled(BAD, short)]));
    }
    table.draw(page);

    if !detail.offerings.is_empty() {
        page.gap();
        offerings(page, &detail.offerings, prices);
    }
}

/// A row for all the zones that have an offering on the same terms.
fn offerings(page: &mut Page, all: &[OfferingVerdict], prices: &mut Prices) {
    let mut rows: Vec<(OfferingVerdict, Vec<&str>)> = Vec::new();
    for it in all {
        let terms = OfferingVerdict { zone: String::new(), ..it.clone() };
        match rows.iter_mut().find(|(other, _)| *other == terms) {
            Some((_, zones)) => zones.push(&it.zone),
            None => rows.push((terms, vec![&it.zone])),
        }
    }
    let mut table = Table::new([("CAPACITY", Left), ("PER HOUR", Right), ("ZONES", Left)]);
    for (it, zones) in rows {
        let zones = zones.join(", ");
        let verdict = match (&it.ruled_out, &it.location) {
            (None, _) => styled(GOOD, format!("{zones}: allowed")),
            (Some(why), None) => cell(format!("{zones}: {why}")),
            (Some(why), Some(location)) => cell(format!("{zones}: {why} ({})", place(location))),
        };
        let price = prices.show(Some(it.hourly_price), Some(it.price_source));
        table.row([cell(it.capacity_type.as_str()), cell(price), verdict]);
    }
    table.draw(page);
}

fn title(resource: &str) -> String {
    if resource.contains('/') {
        resource.into()
    } else {
        resource.trim_start_matches("ephemeral-").to_uppercase()
    }
}
