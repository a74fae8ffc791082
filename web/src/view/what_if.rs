//! The what-if controls. All their state is in the question's options.

use dryfit_engine::catalog::REGIONS;
use dryfit_engine::report::{Plan, Workload};
use dryfit_engine::{Options, Packing, Replicas};
use leptos::prelude::*;
use leptos::web_sys::HtmlInputElement;

use super::changes::changes;
use super::parts::{self, Choices};
use crate::session::Session;
use crate::sight;
use crate::what_if::{Control, change};

/// Suggestions only: the field takes any version. The last two are under the old cap on requirements.
const VERSIONS: [&str; 7] = ["v1.14.1", "v1.8.0", "v1.5.0", "v1.2.0", "v1.0.0", "v0.37.0", "v0.32.10"];
const LEVELS: [(&str, Replicas); 3] =
    [("min", Replicas::Min), ("current", Replicas::Current), ("max", Replicas::Max)];

#[component]
pub fn WhatIf(session: Session) -> impl IntoView {
    let (section, in_sight) = sight::watch();
    // Only a narrow page folds the controls away.
    let open = RwSignal::new(false);
    let is_plain =
        move || Control::ALL.iter().all(|it| it.setting(&session.question.read().options).is_none());
    let reset = move |_| change(session, |options| Control::ALL.iter().for_each(|it| it.clear(options)));
    let corrected = "Mend two of Karpenter's faults: use offerings that have no published price, and keep a \
                     NodeClaim under the cap on requirements";
    let cheapest = "Choose types and pack pods by price, as dryfit's own provisioner can. Karpenter does not";
    let pack = |options: &mut Options, on: bool| options.pack(on.then(|| options.cheapest()));
    let no_spot = "No spot node can be launched, and those of the input are reclaimed";
    view! {
        <section class="what-if" aria-labelledby="what-if" node_ref=section>
            <div class="lead">
                <h3 id="what-if">"What if"</h3>
                <button
                    class="disclosure"
                    aria-expanded=move || open.get().to_string()
                    on:click=move |_| open.update(|open| *open = !*open)
                >
                    "What if…"
                </button>
                <button class="reset" aria-disabled=move || is_plain().to_string() on:click=reset>"Reset"</button>
            </div>
            <div class="controls" class:open=open>
                {replicas(session)}
                {autoscalers(session)}
                {zone_down(session)}
                {switch(session, "No spot", no_spot, |it| it.no_spot, |it, on| it.no_spot = on)}
                {region(session)}
                {version(session)}
                {switch(session, "Corrected", corrected, |it| it.corrected, |it, on| it.corrected = on)}
                {switch(session, "Cheapest packing", cheapest, |it| it.packing == Packing::Cheapest, pack)}
            </div>
            {changes(session, in_sight)}
        </section>
    }
}

fn scalable(plan: &Plan) -> impl Iterator<Item = &Workload> {
    plan.workloads.iter().filter(|workload| workload.scalable)
}

fn replicas(session: Session) -> impl IntoView {
    let picked = RwSignal::new(String::new());
    // Its id and its count. Until the user picks, a workload that is scaled already.
    let subject = Memo::new(move |_| {
        let (plan, scale) = (session.plan()?, &session.question.read().options.scale);
        let workload =
            scalable(&plan).min_by_key(|it| (it.id != *picked.read(), !scale.contains_key(&it.id)))?;
        Some((workload.id.clone(), scale.get(&workload.id).copied().unwrap_or(workload.replicas)))
    });
    let choices = move || {
        let (plan, (id, _)) = (session.plan()?, subject.get()?);
        Some(Choices::of(scalable(&plan).map(|it| &it.id), &id))
    };
    let set = move |text: String, done: bool| {
        let Some((id, _)) = subject.get_untracked() else { return };
        picked.set(id.clone());
        match text.parse() {
            Ok(count) => change(session, |options| _ = options.scale.insert(id, count)),
            // While a number is retyped, the field is empty for a moment.
            Err(_) if done => change(session, |options| _ = options.scale.remove(&id)),
            Err(_) => {}
        }
    };
    let count = move || subject.get().map(|(_, count)| count.to_string()).unwrap_or_default();
    view! {
        <div class="control" hidden=move || subject.read().is_none()>
            {parts::select("Replicas of", "Replicas of", Box::new(choices), Box::new(move |id| picked.set(id)))}
            <input
                type="number"
                aria-label="Replica count"
                min="0"
                placeholder=count
                prop:value=count
                on:input=move |event| set(event_target_value(&event), false)
                on:change=move |event| {
                    let field = event_target::<HtmlInputElement>(&event);
                    set(field.value(), true);
                    // What is no count must not stay beside the answer for another.
                    field.set_value(&untrack(count));
                }
            />
        </div>
    }
}

fn autoscalers(session: Session) -> impl IntoView {
    let choices = move || {
        let (plan, level) = (session.plan()?, session.question.read().options.replicas);
        let bounds: Vec<_> = plan.workloads.iter().filter_map(|it| it.autoscaler).collect();
        let option = |(name, level): (&str, Replicas)| match (level, &bounds[..]) {
            (Replicas::Min, [only]) => (name.into(), format!("min ({})", only.min)),
            (Replicas::Max, [only]) => (name.into(), format!("max ({})", only.max)),
            _ => (name.into(), name.into()),
        };
        let chosen = LEVELS.iter().find(|it| it.1 == level)?.0.into();
        (!bounds.is_empty()).then(|| Choices { options: LEVELS.map(option).into(), chosen })
    };
    let pick = move |name: String| {
        LEVELS
            .iter()
            .filter(|it| it.0 == name)
            .for_each(|it| change(session, |options| options.replicas = it.1));
    };
    parts::select("Autoscalers at", "Autoscalers at", Box::new(choices), Box::new(pick))
}

fn zone_down(session: Session) -> impl IntoView {
    let choices = move || {
        let chosen = session.question.read().options.zones_down.first().cloned().unwrap_or_default();
        let plan = session.plan();
        let mut choices =
            Choices::of(plan.iter().flat_map(|plan| &plan.zones).map(|zone| &zone.name), &chosen);
        choices.options.insert(0, (String::new(), "None".into()));
        Some(choices)
    };
    let pick = move |zone| change(session, |options| options.zones_down = filled(zone).into_iter().collect());
    parts::select("Zone down", "Zone down", Box::new(choices), Box::new(pick))
}

fn region(session: Session) -> impl IntoView {
    let is_fixed = move || session.question.read().catalog.is_some();
    let choices = move || {
        if is_fixed() {
            let region = session.plan().map(|plan| plan.region.clone()).unwrap_or_default();
            let options = vec![(String::new(), format!("{region} (your catalog)"))];
            return Some(Choices { options, chosen: String::new() });
        }
        let chosen = session.question.read().options.region.clone().unwrap_or_default();
        let automatic = match session.inferred_region().filter(|_| chosen.is_empty()) {
            Some(region) => format!("Automatic: {region}"),
            None => "Automatic".into(),
        };
        let regions = REGIONS.iter().map(|it| (it.code.into(), format!("{} ({})", it.code, it.place)));
        Some(Choices { options: [(String::new(), automatic)].into_iter().chain(regions).collect(), chosen })
    };
    let pick = move |code| {
        change(session, |options| {
            options.region = filled(code);
            // It was one of the other region's.
            options.zones_down.clear();
        })
    };
    view! {
        <fieldset class="control" disabled=is_fixed>
            {parts::select("Region", "Region", Box::new(choices), Box::new(pick))}
        </fieldset>
    }
}

fn version(session: Session) -> impl IntoView {
    // A memo, so that an answer does not overwrite what is being typed.
    let chosen =
        Memo::new(move |_| session.question.read().options.karpenter_version.clone().unwrap_or_default());
    let set = move |event| {
        change(session, |options| {
            options.karpenter_version = filled(event_target_value(&event).trim().into())
        });
    };
    view! {
        <label>
            "Karpenter"
            <input
                type="text"
                aria-label="Karpenter version"
                list="versions"
                spellcheck="false"
                autocapitalize="off"
                placeholder=move || session.plan().map(|plan| plan.karpenter_version.clone())
                prop:value=move || chosen.get()
                on:change=set
            />
            <datalist id="versions">{VERSIONS.map(|version| view! { <option value=version></option> })}</datalist>
        </label>
    }
}

fn switch(
    session: Session,
    label: &'static str,
    help: &'static str,
    get: fn(&Options) -> bool,
    set: fn(&mut Options, bool),
) -> impl IntoView {
    view! {
        <label title=help>
            <input
                type="checkbox"
                role="switch"
                prop:checked=move || get(&session.question.read().options)
                on:change=move |event| change(session, |options| set(options, event_target_checked(&event)))
            />
            {label}
        </label>
    }
}

fn filled(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
