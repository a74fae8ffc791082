//! The legend of the pods' colours, which is also each workload's count by zone.

use dryfit_engine::report::{Workload, Zone};
use leptos::prelude::*;

use super::parts::Limit;
use super::pods::Legend;
use super::zones;
use crate::format::{self, number};
use crate::session::Session;

#[component]
pub fn Workloads(session: Session) -> impl IntoView {
    let limit = Limit::new(8);
    move || {
        let plan = session.plan().filter(|plan| !plan.workloads.is_empty())?;
        let legend = Legend::of(&plan);
        let zones: Vec<_> = plan.zones.iter().filter(|zone| zones::matters(&plan, zone)).collect();
        let headings = zones.iter().map(|zone| {
            let suffix = zone.name.strip_prefix(&plan.region).unwrap_or(&zone.name).trim_start_matches('-');
            view! { <th class="figure" title=zone.name.clone()>{format!("Zone {suffix}")}</th> }
        });
        let mut workloads: Vec<_> = plan.workloads.iter().collect();
        workloads.sort_by_key(|workload| (workload.pending == 0, workload.kind == "DaemonSet"));
        let rows = workloads.iter().take(limit.get()).map(|workload| row(session, workload, &zones, &legend));
        Some(view! {
            <section class="workloads" aria-label="Workloads">
                <div class="scroller">
                    <table>
                        <thead>
                            <tr>
                                <th>"Workload"</th>
                                <th class="optional">"Each pod requests"</th>
                                {headings.collect_view()}
                                <th class="figure">"Pending"</th>
                            </tr>
                        </thead>
                        <tbody>{rows.collect_view()}</tbody>
                    </table>
                </div>
                {limit.button(workloads.len().saturating_sub(limit.get()), "workload")}
            </section>
        })
    }
}

fn row(session: Session, workload: &Workload, zones: &[&Zone], legend: &Legend) -> impl IntoView + use<> {
    let requests = workload.requests.iter().filter(|(name, _)| *name != "pods");
    let requests: Vec<_> =
        requests.map(|(name, amount)| format!("{amount} {}", format::resource(name))).collect();
    let cells = zones.iter().map(|zone| {
        let pods = workload.zones.get(&zone.name).copied().unwrap_or(0);
        // A zero is worth reading only where the skew is measured against it.
        let counts = pods > 0 || zones::domains(workload, zone).next().is_some();
        view! { <td class="figure" class:none=!counts>{if counts { number(pods) } else { "–".into() }}</td> }
    });
    let location = workload.location.clone();
    let select = move |_| location.iter().for_each(|location| session.editor.select(location));
    let pending = workload.pending > 0;
    view! {
        <tr>
            <th scope="row">
                {legend.square(&workload.id)}
                <button class="plain" on:click=select>{workload.id.clone()}</button>
                <span class="kind optional">{workload.kind.clone()}</span>
            </th>
            <td class="requests optional">{requests.join(", ")}</td>
            {cells.collect_view()}
            <td class="figure" class:none=!pending class:stuck=pending>
                {if pending { number(workload.pending) } else { "–".into() }}
            </td>
        </tr>
    }
}
