//! What the verdict hangs on, then errors and warnings in full, and the notes folded away.

use dryfit_engine::report::{Finding, Severity};
use leptos::prelude::*;

use super::fixes;
use super::parts::{self, Limit};
use crate::session::Session;
use crate::wording;

const MAX_LOCATIONS: usize = 6;

#[component]
pub fn Conditions(session: Session) -> impl IntoView {
    let limit = Limit::new(2);
    move || {
        let plan = session.whole_plan()?;
        let conditions: Vec<_> = plan.findings.iter().filter(|finding| finding.is_condition()).collect();
        (!conditions.is_empty()).then(|| {
            view! {
                <section class="conditions" aria-label="What the verdict depends on" aria-busy=busy(session)>
                    {list(session, &conditions, limit)}
                </section>
            }
        })
    }
}

#[component]
pub fn Findings(session: Session) -> impl IntoView {
    let (problem_limit, note_limit) = (Limit::new(4), Limit::new(20));
    let notes_open = RwSignal::new(false);
    move || {
        let plan = session.whole_plan().filter(|plan| !plan.findings.iter().all(Finding::is_condition))?;
        let others = plan.findings.iter().filter(|finding| !finding.is_condition());
        let (notes, problems): (Vec<_>, Vec<_>) =
            others.partition(|finding| finding.severity == Severity::Note);
        let folded = (!notes.is_empty()).then(|| {
            view! {
                <button
                    class="disclosure"
                    aria-expanded=move || notes_open.get().to_string()
                    on:click=move |_| notes_open.update(|open| *open = !*open)
                >
                    {format!("Assumptions and notes ({})", notes.len())}
                </button>
                <div hidden=move || !notes_open.get()>{list(session, &notes, note_limit)}</div>
            }
        });
        Some(view! {
            <section class="findings" aria-label="Findings" aria-busy=busy(session)>
                {list(session, &problems, problem_limit)}
                {folded}
            </section>
        })
    }
}

/// While the user types, these keep to the last whole plan, so that fixes do not come and go.
fn busy(session: Session) -> impl Fn() -> String {
    move || session.plan_is_stale().to_string()
}

fn list(session: Session, findings: &[&Finding], limit: Limit) -> impl IntoView + use<> {
    view! {
        <ul>{findings.iter().take(limit.get()).map(|finding| item(session, finding)).collect_view()}</ul>
        {limit.button(findings.len().saturating_sub(limit.get()), "finding")}
    }
}

fn item(session: Session, finding: &Finding) -> impl IntoView + use<> {
    let severity = wording::severity(finding.severity);
    let (cause, detail) = finding.message.split_once('\n').unwrap_or((&finding.message, ""));
    let links = |related: bool| -> Vec<_> {
        let locations = finding.locations.iter().filter(|location| location.related == related);
        locations.take(MAX_LOCATIONS).map(|location| parts::location_link(session, location)).collect()
    };
    let (cited, related) = (links(false), links(true));
    view! {
        <li class=format!("finding {severity}")>
            <span class="severity">{if finding.is_condition() && finding.severity == Severity::Note { "depends" } else { severity }}</span>
            <div>
                <p>{cause.to_owned()}</p>
                {(!detail.is_empty()).then(|| view! { <p class="detail">{detail.to_owned()}</p> })}
                <p class="where">
                    {cited}
                    {(!related.is_empty()).then(|| view! { <span>"compare with"</span> {related} })}
                    <a href=format!("docs/findings/{}.html", finding.code) target="_blank" title="What this finding means">
                        {finding.code.clone()}
                    </a>
                </p>
                {fixes::list(session, &finding.fixes)}
            </div>
        </li>
    }
}
