//! The name, and the options of a plan.

use dryfit_engine::catalog::REGIONS;
use leptos::prelude::*;

use crate::session::Session;

#[component]
pub fn Header(session: Session) -> impl IntoView {
    let automatic = move || {
        let inferring = session.question.read().options.region.is_none();
        match session.inferred_region().filter(|_| inferring) {
            Some(region) => format!("Automatic: {region}"),
            None => "Automatic".into(),
        }
    };
    let pick_region = move |event| {
        let code = event_target_value(&event);
        session.question.write().options.region = (!code.is_empty()).then_some(code);
    };
    let regions = REGIONS
        .iter()
        .map(|region| {
            view! { <option value=region.code>{format!("{} ({})", region.code, region.place)}</option> }
        })
        .collect_view();
    view! {
        <header class="masthead">
            <h1><img src="icon.svg" alt="" width="22" height="22" />"dryfit"</h1>
            <p>"The nodes Karpenter would launch. Your manifests never leave this page."</p>
            <label>
                <span class="caption">"Region"</span>
                <select aria-label="Region" on:change=pick_region>
                    <option value="">{automatic}</option>
                    {regions}
                </select>
            </label>
            <label title="Mend two of Karpenter's faults: use offerings that have no published price, \
                          and keep a NodeClaim under the cap on requirements">
                <input
                    type="checkbox"
                    role="switch"
                    on:change=move |event| {
                        session.question.write().options.corrected = event_target_checked(&event);
                    }
                />
                "Corrected"
            </label>
        </header>
    }
}
