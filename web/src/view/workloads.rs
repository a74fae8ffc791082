//! The legend of the pods' colours, which is also each workload's count by zone.

use dryfit_engine::report::{Workload, Zone};
use leptos::prelude::*;

use super::parts::Limit;
use super::placement::Stage;
use super::pods::Legend;
use super::zones;
use crate::format::{self, number};
use crate::session::Session;

#[component]
pub fn Workloads(stage: Stage) -> impl IntoView {
    let (session, limit) = (stage.session, Limit::new(8));
    move || {
        let [plan, whole] = stage.plans().filter(|[plan, _]| !plan.workloads.is_empty())?;
        let legend = Legend::of(&plan);
        let zones: Vec<_> = plan.zones.iter().filter(|zone| zones::matters([&plan, &whole], zone)).collect();
        let headings = zones.iter().map(|zone| {
            let suffix = zone.name.strip_prefix(&plan.region).unwrap_or(&zone.name).trim_start_matches('-');
            view! { <th class="figure" title=zone.name.clone()>{format!("Zone {suffix}")}</th> }
        });
        // By how they end, so that the slider does not shuffle them.
        let mut ranked: [Vec<_>; 3] = Default::default();
        for (workload, ended) in plan.workloads.iter().zip(&whole.workloads) {
            ranked[if ended.pending > 0 { 0 } else { 1 + usize::from(ended.kind == "DaemonSet") }]
                .push(workload);
        }
        let workloads = ranked.concat();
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
                                <th class="figure">{stage.unplaced()}</th>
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
