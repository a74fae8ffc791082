//! What the user has asked, and what the engine has answered.
//!
//! Each answer is stored with its question, so being stale is a comparison and not a flag to keep right.

use std::sync::Arc;

use dryfit_engine::report::{Explanation, Fix, Plan, Workload};
use dryfit_engine::{Options, Query};
use gloo::storage::{SessionStorage, Storage};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::editor::Editor;
use crate::engine::{self, Failure, Question, Report};

pub const EXAMPLE: &str = include_str!("../examples/shop.yaml");
const DRAFT_KEY: &str = "dryfit-draft";

#[derive(Clone)]
struct Answer<Q, T> {
    question: Q,
    result: Result<Arc<T>, Failure>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub editor: Editor,
    pub question: RwSignal<Question>,
    /// The workload and pool that the user picked. They may since have left the text.
    pub picked: RwSignal<Query>,
    /// The workload and pool to explain, if the plan has one of each.
    pub subject: Memo<Option<Query>>,
    /// The fix that made the last change to the text.
    pub applied: RwSignal<Option<Fix>>,
    plan: RwSignal<Option<Answer<Question, Plan>>>,
    explanation: RwSignal<Option<Answer<(Question, Query), Explanation>>>,
}

impl Session {
    pub fn start() -> Self {
        let text = load_draft().unwrap_or_else(|| EXAMPLE.into()).into();
        let picked = RwSignal::new(Query::default());
        let plan = RwSignal::new(None::<Answer<Question, Plan>>);
        let session = Self {
            editor: Editor::new(),
            question: RwSignal::new(Question { text, options: Options::default(), attempt: 0 }),
            picked,
            subject: Memo::new(move |_| subject(plan.read().as_ref()?.result.as_ref().ok()?, &picked.read())),
            applied: RwSignal::new(None),
            plan,
            explanation: RwSignal::new(None),
        };
        Effect::new(move || session.ask_for_plan());
        Effect::new(move || session.ask_for_explanation());
        session
    }

    pub fn set_text(self, text: String) {
        save_draft(&text);
        self.question.write().text = text.into();
        self.applied.set(None);
    }

    /// Does nothing unless the editor still holds `planned`, the text that the fix was made for.
    pub fn apply(self, planned: &str, fix: &Fix) {
        if self.editor.apply(planned, &fix.edits) {
            self.applied.set(Some(fix.clone()));
        }
    }

    /// The text of the last plan.
    pub fn planned_text(self) -> Arc<str> {
        self.plan.read().as_ref().map(|answer| answer.question.text.clone()).unwrap_or_default()
    }

    pub fn retry(self) {
        self.question.write().attempt += 1;
    }

    /// The last plan, which may be stale.
    pub fn plan(self) -> Option<Arc<Plan>> {
        self.plan.read().as_ref()?.result.clone().ok()
    }

    /// The last explanation, which may be stale.
    pub fn explanation(self) -> Option<Arc<Explanation>> {
        self.explanation.read().as_ref()?.result.clone().ok()
    }

    /// The last plan's region, unless the user had chosen it.
    pub fn inferred_region(self) -> Option<String> {
        let chosen = self.plan.read().as_ref()?.question.options.region.is_some();
        self.plan().filter(|_| !chosen).map(|plan| plan.region.clone())
    }

    pub fn plan_failure(self) -> Option<Failure> {
        self.plan.read().as_ref()?.result.clone().err()
    }

    pub fn explanation_failure(self) -> Option<Failure> {
        self.explanation.read().as_ref()?.result.clone().err()
    }

    pub fn plan_is_stale(self) -> bool {
        self.plan.read().as_ref().is_none_or(|answer| answer.question != *self.question.read())
    }

    pub fn explanation_is_stale(self) -> bool {
        let wanted = self.subject.get().map(|query| (self.question.get(), query));
        wanted.is_some() && self.explanation.read().as_ref().map(|answer| &answer.question) != wanted.as_ref()
    }

    fn ask_for_plan(self) {
        let question = self.question.get();
        spawn_local(async move {
            let Some(result) = engine::ask::<Plan>(&question, Report::Plan).await else { return };
            if question == *self.question.read_untracked() {
                self.editor.mark(result.as_ref().map_or(&[], |plan| &plan.findings));
                self.plan.set(Some(Answer { question, result }));
            }
        });
    }

    /// Follows the plan, which says what there is to explain. Asked any sooner, it would take the
    /// place of the plan's own request.
    fn ask_for_explanation(self) {
        let answered = self.plan.read().as_ref().map(|answer| answer.question.clone());
        let (Some(question), Some(query)) = (answered, self.subject.get()) else { return };
        if question != *self.question.read_untracked() {
            return;
        }
        spawn_local(async move {
            if let Some(result) = engine::ask(&question, Report::Explain { query: &query }).await {
                self.explanation.set(Some(Answer { question: (question, query), result }));
            }
        });
    }
}

/// The workloads that Karpenter could launch a node for.
pub fn explainable(plan: &Plan) -> impl Iterator<Item = &Workload> {
    plan.workloads.iter().filter(|workload| workload.kind != "DaemonSet")
}

/// Until the user picks: a workload with Pending pods, and the pool that its other pods got.
fn subject(plan: &Plan, picked: &Query) -> Option<Query> {
    let workload =
        explainable(plan).find(|workload| Some(&workload.id) == picked.workload.as_ref()).or_else(|| {
            explainable(plan).min_by_key(|workload| (workload.pending == 0, workload.scheduled == 0))
        })?;
    let named = |name: Option<&String>| plan.pools.iter().find(|pool| Some(&pool.name) == name);
    let host = plan.nodes.iter().find(|node| node.new && node.pods.contains_key(&workload.id));
    let pool =
        named(picked.pool.as_ref()).or_else(|| named(host?.node_pool.as_ref())).or(plan.pools.first())?;

    let mut query = Query::default();
    query.workload = Some(workload.id.clone());
    query.pool = Some(pool.name.clone());
    Some(query)
}

/// gloo throws where a browser's settings forbid storage.
fn storage_is_allowed() -> bool {
    matches!(window().session_storage(), Ok(Some(_)))
}

fn load_draft() -> Option<String> {
    storage_is_allowed().then(|| SessionStorage::get(DRAFT_KEY).ok())?
}

/// For this tab only: manifests should not outlive it on a shared computer.
fn save_draft(text: &str) {
    if storage_is_allowed() && SessionStorage::set(DRAFT_KEY, text).is_err() {
        // Over the quota. An older draft would pass for this one.
        SessionStorage::delete(DRAFT_KEY);
    }
}
