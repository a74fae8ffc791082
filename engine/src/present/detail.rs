//! One instance type in full: the sum down to what is left for pods, and each of its offerings.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Locator;
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::explain::reasons::Reasons;
use crate::report::{LineKind, OfferingVerdict, SumAmount, SumLine, TypeDetail};
use crate::scheduling::resources::{Resources, is_bytes};

/// One line of the sum, with an amount for each resource.
struct Line {
    kind: LineKind,
    label: String,
    amounts: Vec<At<Quantity>>,
}

pub fn detail(reasons: &Reasons, locator: &Locator, index: usize) -> TypeDetail {
    let (symbols, left) = (reasons.symbols, reasons.pool.room.left(index));
    let none = Resources::default();
    let requests = reasons.funnel.class.map_or(&none, |class| &reasons.cluster.class(class).requests);
    let mut resources = alloc::vec![names::CPU, names::MEMORY, names::EPHEMERAL_STORAGE, names::PODS];
    let wanted = requests.plus(&reasons.pool.room.group_of(index).requests);
    let devices = symbols.sorted(wanted.nonzero().map(|it| it.0).filter(|it| !resources.contains(it)));
    resources.extend(devices.into_iter().filter_map(|name| symbols.find(name)));

    let lines = lines(reasons, index, &resources, requests);
    let columns = resources.iter().enumerate().map(|(at, &it)| column(&lines, at, is_bytes(it, symbols)));
    let columns: Vec<Vec<String>> = columns.collect();
    let sum = lines.into_iter().enumerate().map(|(row, Line { kind, label, amounts })| {
        let amounts = amounts.iter().zip(&columns).zip(&resources).map(|((amount, column), &resource)| {
            let wanted = if kind == LineKind::Request { amount.value } else { Quantity::ZERO };
            SumAmount {
                quantity: column[row].clone(),
                short: matches!(kind, LineKind::Left | LineKind::Request) && left.get(resource) < wanted,
                location: locator.locate(amount.origin),
            }
        });
        SumLine { kind, label, amounts: amounts.collect() }
    });
    let fits = requests.nonzero().map(|(resource, wanted)| left.get(resource).0 / wanted.0).min();
    TypeDetail {
        resources: resources.iter().map(|&it| symbols[it].into()).collect(),
        sum: sum.collect(),
        pods_that_fit: fits.filter(|_| left.first_negative().is_none()).unwrap_or(0).try_into().unwrap_or(0),
        offerings: offerings(reasons, locator, index),
    }
}

fn lines(reasons: &Reasons, index: usize, resources: &[Sym], requests: &Resources) -> Vec<Line> {
    let terms: Vec<_> = resources.iter().map(|&resource| reasons.terms(index, resource)).collect();
    let mut lines = Vec::new();
    let mut add = |kind, label: &str, amount: &dyn Fn(usize, Sym) -> At<Quantity>| {
        let amounts: Vec<_> =
            resources.iter().enumerate().map(|(at, &resource)| amount(at, resource)).collect();
        if kind != LineKind::Reserved || amounts.iter().any(|amount| amount.value != Quantity::ZERO) {
            lines.push(Line { kind, label: label.into(), amounts });
        }
    };
    add(LineKind::Capacity, "capacity", &|at, _| terms[at].total);
    for (position, (_, label)) in terms[0].reserved.iter().enumerate() {
        add(LineKind::Reserved, label, &|at, _| terms[at].reserved[position].0);
    }
    let (allocatable, room) = (&reasons.all.sizes[index].allocatable, &reasons.pool.room);
    add(LineKind::Allocatable, "allocatable", &|_, it| At::assumed(allocatable.get(it)));
    for daemon in reasons.daemons(index) {
        let (class, label) = (daemon.class, format!("DaemonSet {}", &reasons.symbols[daemon.name]));
        let share = |_, it| At::new(daemon.requests.get(it), reasons.request_origin(class, it));
        add(LineKind::DaemonSet, &label, &share);
    }
    add(LineKind::Left, "left for pods", &|_, it| At::assumed(room.left(index).get(it)));
    let origin = |it| reasons.funnel.class.map_or(Origin::NONE, |class| reasons.request_origin(class, it));
    add(LineKind::Request, "one pod requests", &|_, it| At::new(requests.get(it), origin(it)));
    lines
}

/// One resource's amounts, in one unit. Each running total is rounded down, and what is taken off is
/// the step between two of them, so that the figures add up as shown.
fn column(lines: &[Line], at: usize, bytes: bool) -> Vec<String> {
    let units = if bytes {
        [(Quantity::gibi(1).0, "Gi"), (Quantity::mebi(1).0, "Mi")]
    } else {
        [(1000, ""), (1, "m")]
    };
    let whole = lines.iter().all(|line| line.amounts[at].value.0 % units[0].0 == 0);
    let (unit, suffix) = units[usize::from(!whole)];
    let mut total = Quantity::ZERO;
    let figures = lines.iter().map(|line| {
        let (amount, before) = (line.amounts[at].value, total.0.div_euclid(unit));
        let figure = match line.kind {
            LineKind::Reserved | LineKind::DaemonSet => {
                total -= amount;
                before - total.0.div_euclid(unit)
            }
            LineKind::Request => amount.0 / unit + i64::from(amount.0 % unit > 0),
            LineKind::Capacity | LineKind::Allocatable | LineKind::Left => {
                total = amount;
                total.0.div_euclid(unit)
            }
        };
        if figure == 0 { "0".into() } else { format!("{figure}{suffix}") }
    });
    figures.collect()
}

fn offerings(reasons: &Reasons, locator: &Locator, index: usize) -> Vec<OfferingVerdict> {
    let offerings = &reasons.all.offerings;
    let mut positions: Vec<usize> = offerings.range(index).collect();
    positions.order_by_key(|&at| {
        let slot = offerings.slot(&offerings.offers[at]);
        (!slot.has_subnet, &reasons.symbols[slot.zone])
    });
    let verdicts = positions.into_iter().map(|at| {
        let (offer, slot) = (&offerings.offers[at], offerings.slot(&offerings.offers[at]));
        let (ruled_out, origin) = reasons.why_not_offering(at).unzip();
        OfferingVerdict {
            zone: reasons.symbols[slot.zone].into(),
            capacity_type: slot.capacity_type,
            hourly_price: offerings.hourly_price(offer).as_f64(),
            price_source: offer.source,
            ruled_out,
            location: origin.and_then(|origin| locator.locate(origin)),
        }
    });
    verdicts.collect()
}
