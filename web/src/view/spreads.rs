//! Each topology spread constraint: its counts by domain, and its skew against `maxSkew`.

use dryfit_engine::report::{Domain, Spread, Workload};
use leptos::prelude::*;

use super::parts::{self, Limit};
use super::placement::Stage;
use super::pods::Legend;
use crate::format::{count, number};
use crate::session::Session;

/// A spread with more domains than this has one row for all those that have the same count.
const MAX_ROWS: usize = 6;
const MAX_CAUSES: usize = 3;
const HOSTNAME: &str = "kubernetes.io/hostname";

/// One domain, or several that are alike.
struct Row<'a> {
    /// Absent for the hosts that hold no counted pod.
    first: Option<&'a Domain>,
    domains: u32,
}

#[component]
pub fn Spreads(stage: Stage) -> impl IntoView {
    let (card_limit, row_limit) = (Limit::new(4), Limit::new(MAX_ROWS + 1));
    move || {
        let [plan, whole] = stage.plans()?;
        // By how they end, so that the slider does not shuffle them.
        let mut ranked: [Vec<_>; 3] = Default::default();
        for (workload, ended) in plan.workloads.iter().zip(&whole.workloads) {
            for (spread, last) in workload.spreads.iter().zip(&ended.spreads) {
                let strained = last.skew > last.max_skew || last.domains.iter().any(|it| !it.launchable);
                ranked[if ended.pending > 0 { 0 } else { 2 - usize::from(strained) }]
                    .push((workload, spread));
            }
        }
        let spreads = Some(ranked.concat()).filter(|spreads| !spreads.is_empty())?;
        let legend = Legend::of(&plan);
        let cards = spreads.iter().take(card_limit.get());
        let cards = cards.map(|(workload, spread)| card(stage.session, workload, spread, &legend, row_limit));
        Some(view! {
            <section aria-labelledby="spreads">
                <div class="heading">
                    <h3 id="spreads">"Topology spread"</h3>
                    <p><span class="ceiling-key" aria-hidden="true"></span>"the lowest count plus maxSkew"</p>
                </div>
                <div class="spreads">{cards.collect_view()}</div>
                {card_limit.button(spreads.len().saturating_sub(card_limit.get()), "constraint")}
            </section>
        })
    }
}

fn card(
    session: Session,
    workload: &Workload,
    spread: &Spread,
    legend: &Legend,
    limit: Limit,
) -> impl IntoView + use<> {
    let (tone, sign) = match spread.skew.cmp(&spread.max_skew) {
        std::cmp::Ordering::Less => ("skew", "<"),
        std::cmp::Ordering::Equal => ("skew", "="),
        std::cmp::Ordering::Greater => ("skew over", ">"),
    };
    let min_domains = spread.min_domains.map(|domains| format!(" · minDomains {domains}"));
    let rows = rows(spread);
    let shown = rows.iter().take(limit.get()).map(|it| row(it, spread));
    let causes = spread.domains.iter().filter_map(|it| Some((&it.name, it.cause.as_ref()?)));
    let hidden = causes.clone().count().saturating_sub(MAX_CAUSES);
    let causes = causes.take(MAX_CAUSES).map(|(name, cause)| {
        view! { <p class="cause"><strong>{format!("{name} is blocked. ")}</strong>{cause.clone()}</p> }
    });
    let remarks = [
        (hidden > 0).then(|| format!("And {}.", count(hidden, "more blocked domain"))),
        (spread.skew > spread.max_skew).then(|| excuse(spread).into()),
        rows.is_empty().then(|| "No domain counts.".into()),
    ];
    view! {
        <div class="spread" role="group" aria-label=format!("{} on {}", workload.id, spread.topology_key)>
            <div class="title">
                <h4>{legend.square(&workload.id)}{workload.id.clone()}</h4>
                <span class=tone>{format!("skew {} {sign} maxSkew {}", number(spread.skew), number(spread.max_skew))}</span>
            </div>
            <p class="facts">
                {parts::text_link(session, spread.topology_key.clone(), spread.location.as_ref())}
                {format!(" · {}{}", spread.when_unsatisfiable, min_domains.unwrap_or_default())}
            </p>
            <ul>{shown.collect_view()}</ul>
            {limit.button(rows.len().saturating_sub(limit.get()), "row")}
            {causes.collect_view()}
            <p class="facts">{remarks.into_iter().flatten().collect::<Vec<String>>().join(" ")}</p>
        </div>
    }
}

/// How a skew can be over its limit.
fn excuse(spread: &Spread) -> &'static str {
    if spread.when_unsatisfiable == "ScheduleAnyway" {
        "ScheduleAnyway is only a preference."
    } else {
        "maxSkew is checked only as a pod is bound, and only among domains that have a node by then."
    }
}

/// By name; once grouped, from the fullest down.
fn rows(spread: &Spread) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let grouped = spread.domains.len() > MAX_ROWS;
    let key = |it: &Domain| (!it.launchable, it.count, it.has_node);
    for domain in &spread.domains {
        let at = if grouped {
            rows.partition_point(|row| row.first.map(key) > Some(key(domain)))
        } else {
            rows.len()
        };
        match rows.get_mut(at).filter(|row| row.first.map(key) == Some(key(domain))) {
            Some(row) => row.domains += 1,
            None => rows.insert(at, Row { first: Some(domain), domains: 1 }),
        }
    }
    rows.extend((spread.vacant_hosts > 0).then_some(Row { first: None, domains: spread.vacant_hosts }));
    rows
}

fn row(row: &Row, spread: &Spread) -> impl IntoView + use<> {
    let name = match (row.first, row.domains) {
        (Some(domain), 1) => domain.name.clone(),
        (_, domains) => count(domains, if spread.topology_key == HOSTNAME { "node" } else { "domain" }),
    };
    let (pods, blocked) = row.first.map_or((0, false), |it| (it.count, !it.launchable));
    let state = match row.first {
        _ if blocked => "blocked",
        Some(domain) if !domain.has_node => "no node",
        _ => "",
    };
    let ceiling = u64::from(spread.least) + u64::from(spread.max_skew);
    // Room to the right of the longest bar, so that the mark is never on the edge.
    let full = ceiling.max((spread.least + spread.skew).into()).max(1) * 11;
    let share = |pods: u64| format!("{}%", pods * 1000 / full);
    view! {
        <li class:blocked=blocked>
            <span class="name">{name}</span>
            <span class="track">
                <span class="amount" style:width=share(pods.into())></span>
                <span class="ceiling" style:left=share(ceiling)></span>
                <span class="state">{state}</span>
            </span>
            <span class="figure">{format!("{}{}", count(pods, "pod"), if row.domains > 1 { " each" } else { "" })}</span>
        </li>
    }
}
