//! Where the pods go: nodes, workloads and spreads, as they stand after the pass that a slider picks.

use std::sync::Arc;

use dryfit_engine::report::{Plan, Summary};
use leptos::html::Input;
use leptos::prelude::*;

use super::parts;
use super::spreads::Spreads;
use super::workloads::Workloads;
use super::zones::Zones;
use crate::follow_up::{Ask, FollowUp};
use crate::format::{count, number};
use crate::session::Session;

/// The steady state, or the engine's plan when it is stopped after an earlier pass.
#[derive(Clone, Copy)]
pub struct Stage {
    pub session: Session,
    /// `None` for the steady state.
    pass: RwSignal<Option<u32>>,
    earlier: FollowUp<Plan>,
    plans: Memo<Option<[Arc<Plan>; 2]>>,
    midway: Memo<bool>,
}

impl Stage {
    fn new(session: Session) -> Self {
        let pass = RwSignal::new(None);
        let wanted =
            move || pass.get().map(|pass| Ask::variant(session, |options| options.passes = Some(pass)));
        let earlier = FollowUp::new(session, "pass", RwSignal::new(true), Box::new(wanted));
        // An edit is answered with the steady state, which is what the verdict is about.
        Effect::new(move || {
            session.question.track();
            pass.maybe_update(|pass| pass.take().is_some());
        });
        let both =
            move |_: Option<&_>| session.plan().map(|whole| [earlier.get().unwrap_or(whole.clone()), whole]);
        let plans = Memo::new_with_compare(both, |old, new| match (old, new) {
            (Some(Some(old)), Some(Some(new))) => {
                !old.iter().zip(new).all(|(old, new)| place_alike(old, new))
            }
            _ => true,
        });
        Self { session, pass, earlier, plans, midway: Memo::new(move |_| earlier.get().is_some()) }
    }

    /// The plan at this stage, and in the end. Their findings are not followed.
    pub fn plans(self) -> Option<[Arc<Plan>; 2]> {
        self.plans.get()
    }

    fn is_midway(self) -> bool {
        self.midway.get()
    }

    /// The heading for pods that have no node.
    pub fn unplaced(self) -> &'static str {
        if self.is_midway() { "Waiting" } else { "Pending" }
    }
}

fn place_alike(old: &Plan, new: &Plan) -> bool {
    (&old.region, &old.summary, &old.zones, &old.nodes, &old.workloads)
        == (&new.region, &new.summary, &new.zones, &new.nodes, &new.workloads)
}

#[component]
pub fn Placement(session: Session) -> impl IntoView {
    let stage = Stage::new(session);
    view! {
        <div class="placement" class:midway=stage.midway aria-busy=move || stage.earlier.is_busy().to_string()>
            {slider(stage)}
            {move || stage.earlier.failure().map(|failure| parts::failure(session, failure))}
            <Zones stage />
            <Workloads stage />
            <Spreads stage />
        </div>
    }
}

/// Only single attributes follow the plan: an input that is redrawn whole would drop a drag.
fn slider(stage: Stage) -> impl IntoView {
    // The pass that is picked, and the last.
    let range = Memo::new(move |_| {
        let whole = stage.session.plan().filter(|plan| plan.summary.passes > 0 || plan.summary.rounds > 1)?;
        Some((stage.pass.get().unwrap_or(whole.summary.rounds), whole.summary.rounds))
    });
    let input = NodeRef::<Input>::new();
    Effect::new(move || {
        if let (Some(input), Some((pass, last))) = (input.get(), range.get()) {
            // In this order, or the value would be cut to the old maximum.
            input.set_max(&last.to_string());
            input.set_value(&pass.to_string());
        }
    });
    let when = move || {
        range.get().map(|(pass, last)| match pass {
            0 => "Before Karpenter's first pass".into(),
            _ => format!("After pass {} of {}", number(pass), number(last)),
        })
    };
    let counts = move || {
        let [plan, _] = stage.plans()?;
        let Summary { new_nodes, scheduled, pending, .. } = plan.summary;
        let (nodes, pods) = (count(new_nodes, "new node"), count(scheduled, "pod"));
        let state = if stage.is_midway() { "waiting" } else { "Pending" };
        Some(format!("{nodes}, {pods} placed, {} {state}", number(pending)))
    };
    let pick = move |event| {
        let last = range.get().map(|(_, last)| last);
        stage.pass.set(event_target_value(&event).parse().ok().filter(|&pass| Some(pass) < last));
    };
    view! {
        <div class="passes" class:earlier=move || stage.pass.read().is_some() hidden=move || range.read().is_none()>
            <label>"Pass" <input type="range" min="0" aria-valuetext=when node_ref=input on:input=pick /></label>
            <p><strong>{when}</strong> " " <span aria-live="polite">{counts}</span></p>
        </div>
    }
}
