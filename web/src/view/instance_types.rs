//! Which instance types a workload could get from a pool, and why not the others.

use dryfit_engine::report::{Explanation, PoolExplanation};
use leptos::prelude::*;

use super::funnel::Funnel;
use super::parts;
use super::type_table::{Filter, TypeTable};
use crate::session::{self, Session};

/// The one pool that the page asks about.
pub fn pool_of(explanation: &Explanation) -> Option<&PoolExplanation> {
    explanation.workloads.first()?.pools.first()
}

#[component]
pub fn InstanceTypes(session: Session) -> impl IntoView {
    let filter = Filter::new();
    let workloads = move || {
        let (plan, subject) = (session.plan()?, session.subject.get()?);
        Some(options(session::explainable(&plan).map(|workload| &workload.id), subject.workload.as_ref()))
    };
    let pools = move || {
        let (plan, subject) = (session.plan()?, session.subject.get()?);
        Some(options(plan.pools.iter().map(|pool| &pool.name), subject.pool.as_ref()))
    };
    let pick_workload = move |event| {
        let mut picked = session.picked.write();
        picked.workload = Some(event_target_value(&event));
        picked.pool = None;
    };
    view! {
        <section
            class="instance-types"
            aria-labelledby="instance-types"
            aria-busy=move || session.explanation_is_stale().to_string()
            hidden=move || session.subject.read().is_none()
        >
            <div class="heading">
                <h3 id="instance-types">"Instance types"</h3>
                <label>"for" <select aria-label="Workload" on:change=pick_workload>{workloads}</select></label>
                <label>
                    "from NodePool"
                    <select
                        aria-label="NodePool"
                        on:change=move |event| session.picked.write().pool = Some(event_target_value(&event))
                    >
                        {pools}
                    </select>
                </label>
            </div>
            {move || session.explanation_failure().map(|failure| parts::failure(session, failure))}
            <div class="explanation" hidden=move || session.explanation().is_none()>
                <Funnel session filter />
                <TypeTable session filter />
            </div>
        </section>
    }
}

fn options<'a>(names: impl Iterator<Item = &'a String>, chosen: Option<&String>) -> AnyView {
    let option = |name: &String| {
        view! { <option value=name.clone() prop:selected=Some(name) == chosen>{name.clone()}</option> }
    };
    names.map(option).collect_view().into_any()
}
