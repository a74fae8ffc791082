//! "Why not this one?": a type's reasons, its allocatable line by line, and its zones and prices.

use dryfit_engine::report::{
    CapacityType, Explanation, LineKind, OfferingVerdict, PriceSource, SumLine, TypeDetail, TypeVerdict,
};
use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;

use super::instance_types::{Types, pool_of};
use super::{parts, type_table};
use crate::format::{self, count};
use crate::session::Session;

#[component]
pub fn TypeSheet(types: Types) -> impl IntoView {
    let sheet = NodeRef::<Div>::new();
    Effect::new(move || parts::focus(types.chosen.get().and(sheet.get()).map(Into::into)));
    let is_open = Memo::new(move |_| types.chosen.read().is_some());
    let content = move || match (types.one.get(), types.one.failure()) {
        (Some(explanation), _) => answer(types.session, &explanation).into_any(),
        (_, failure) => {
            view! { <p class="hint">{failure.map_or("Working it out…".into(), |it| it.message)}</p> }
                .into_any()
        }
    };
    move || {
        is_open.get().then(|| {
            view! {
                <div
                    class="type-sheet"
                    role="dialog"
                    aria-label=move || types.chosen.get()
                    tabindex="0"
                    node_ref=sheet
                    on:keydown=move |event: ev::KeyboardEvent| {
                        if event.key() == "Escape" {
                            types.close();
                        }
                    }
                >
                    <button class="dismiss" aria-label="Close" on:click=move |_| types.close()></button>
                    <div class:stale=move || types.one.is_stale()>{content}</div>
                </div>
            }
        })
    }
}

fn answer(session: Session, explanation: &Explanation) -> Option<impl IntoView + use<>> {
    let pool = pool_of(explanation)?;
    let verdict @ TypeVerdict { name, reasons, .. } = pool.types.first()?;
    let detail = verdict.detail.as_ref()?;
    let title = if reasons.is_empty() { format!("{name} would do") } else { format!("Why not {name}?") };
    let facts = format!(
        "{} · {} GiB · for {} from {}",
        count(verdict.vcpus, "vCPU"),
        format::gibibytes(verdict.memory_mib),
        explanation.workloads.first()?.id,
        pool.name
    );
    let reasons = reasons
        .iter()
        .map(|it| view! { <li>{parts::reason(session, &it.message, it.location.as_ref())}</li> });
    Some(view! {
        <div class="heading"><h4>{title}</h4><span>{facts}</span></div>
        {type_table::eligible(verdict)}
        <ul class="why">{reasons.collect_view()}</ul>
        <div class="halves">
            {sum(session, detail)}
            {offerings(session, &detail.offerings, &explanation.summary.currency)}
        </div>
    })
}

fn sum(session: Session, detail: &TypeDetail) -> impl IntoView + use<> {
    let headings = detail.resources.iter().map(|name| {
        view! { <th class="figure" title=name.clone()>{format::sentence(format::resource(name))}</th> }
    });
    let room = match detail.pods_that_fit {
        0 => "No room for the pod.".into(),
        pods => format!("Room for {}, by requests alone.", count(pods, "pod")),
    };
    view! {
        <div class="sum">
            <table aria-label="Allocatable">
                <thead><tr><th>"Line by line"</th>{headings.collect_view()}</tr></thead>
                <tbody>{detail.sum.iter().map(|line| sum_line(session, line)).collect_view()}</tbody>
            </table>
            <p>{room}</p>
        </div>
    }
}

fn sum_line(session: Session, line: &SumLine) -> impl IntoView + use<> {
    let taken = matches!(line.kind, LineKind::Reserved | LineKind::DaemonSet);
    let amounts = line.amounts.iter().map(|amount| {
        let text = match amount.quantity.as_str() {
            "0" if taken || line.kind == LineKind::Request => String::new(),
            quantity if taken => format!("−{quantity}"),
            quantity => format!("{}{}", if amount.short { "✗ " } else { "" }, quantity.replace('-', "−")),
        };
        let location = amount.location.as_ref().filter(|_| !text.is_empty());
        view! { <td class="figure" class:short=amount.short>{parts::text_link(session, text, location)}</td> }
    });
    let class = match line.kind {
        LineKind::Allocatable | LineKind::Left => "total",
        _ if taken => "taken",
        _ => "",
    };
    view! { <tr class=class><th scope="row">{format::sentence(&line.label)}</th>{amounts.collect_view()}</tr> }
}

/// A row for all the zones where the type is sold on the same terms.
fn offerings(session: Session, all: &[OfferingVerdict], currency: &str) -> impl IntoView + use<> {
    let mut rows: Vec<(Vec<String>, &[OfferingVerdict])> = Vec::new();
    for own in all.chunk_by(|a, b| a.zone == b.zone) {
        let alike = |other: &[OfferingVerdict]| other.iter().map(terms).eq(own.iter().map(terms));
        match rows.iter_mut().find(|(_, other)| alike(other)) {
            Some((zones, _)) => zones.push(own[0].zone.clone()),
            None => rows.push((vec![own[0].zone.clone()], own)),
        }
    }
    let rows = rows.into_iter().map(|(zones, own)| {
        let (allowed, others): (Vec<_>, Vec<_>) = own.iter().partition(|it| it.ruled_out.is_none());
        let groups = allowed.chunks(1).chain(others.chunk_by(|a, b| a.ruled_out == b.ruled_out));
        let offers: Vec<_> = groups.map(|group| offers(session, group, currency)).collect();
        view! { <li><p class="where">{zones.join(", ")}</p>{offers}</li> }
    });
    let plan = session.plan();
    let zones = plan.iter().flat_map(|plan| &plan.zones).map(|zone| zone.name.clone());
    let unsold: Vec<_> = zones.filter(|zone| all.iter().all(|it| it.zone != *zone)).collect();
    view! {
        <div class="offerings">
            <p class="caption" hidden=all.is_empty()>"Zones and hourly prices"</p>
            <ul aria-label="Zones and prices" hidden=all.is_empty()>{rows.collect_view()}</ul>
            <p>{(!unsold.is_empty()).then(|| format!("Not sold in {}.", unsold.join(", ")))}</p>
        </div>
    }
}

/// Offerings that have one verdict.
fn offers(session: Session, group: &[&OfferingVerdict], currency: &str) -> impl IntoView + use<> {
    let prices = group.iter().map(|it| {
        view! { <span>{it.capacity_type.as_str()} " " {parts::price(it.hourly_price, currency, Some(it.price_source))}</span> " " }
    });
    let why = group[0].ruled_out.as_ref().map(|why| parts::reason(session, why, group[0].location.as_ref()));
    let class = if why.is_some() { "offer ruled-out" } else { "offer" };
    view! { <div class=class><p>{prices.collect_view()}</p>{why}</div> }
}

fn terms(it: &OfferingVerdict) -> (CapacityType, f64, PriceSource, Option<&String>) {
    (it.capacity_type, it.hourly_price, it.price_source, it.ruled_out.as_ref())
}
