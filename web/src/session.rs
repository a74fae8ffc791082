//! What the user has asked, and what the engine has answered.
//!
//! Each answer is stored with its question, so being stale is a comparison and not a flag to keep right.

use std::sync::Arc;
use std::time::Duration;

use dryfit_engine::Effort;
use dryfit_engine::report::{Fix, Plan};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::draft::Draft;
use crate::editor::Editor;
use crate::engine::{self, Failure, MAIN_LANE, Question, Report};

/// Each fix that is tried costs a plan. So a keystroke gets a plan without them, and the whole one
/// follows once the typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone)]
struct Answer {
    question: Question,
    result: Result<Arc<Plan>, Failure>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub editor: Editor,
    pub question: RwSignal<Question>,
    /// The fix that made the last change to the text.
    pub applied: RwSignal<Option<Fix>>,
    /// Whether a plan has been asked for and has not come.
    pub planning: RwSignal<bool>,
    /// The text as the last keystroke left it, until its plan is asked for.
    typed: StoredValue<Option<Arc<str>>>,
    /// The last plan, with or without fixes.
    plan: RwSignal<Option<Answer>>,
    /// The last one with them, and its JSON.
    whole: RwSignal<Option<(Answer, Arc<str>)>>,
    stale: Memo<bool>,
}

impl Session {
    pub fn start(draft: Draft) -> Self {
        let question = RwSignal::new(Question::from(draft));
        let plan = RwSignal::new(None::<Answer>);
        let whole = RwSignal::new(None::<(Answer, _)>);
        let session = Self {
            editor: Editor::new(),
            question,
            applied: RwSignal::new(None),
            planning: RwSignal::new(false),
            typed: StoredValue::new(None),
            plan,
            whole,
            stale: Memo::new(move |_| {
                // Typing can lead back to the whole plan's text, with another's plan on show.
                let is_current = |answer: &Answer| answer.question == *question.read();
                !(whole.read().as_ref().is_some_and(|(answer, _)| is_current(answer))
                    && plan.read().as_ref().is_some_and(is_current))
            }),
        };
        Effect::new(move || session.ask_for_plan());
        session
    }

    /// Does not subscribe to it.
    pub fn draft(self) -> Draft {
        let Question { text, options, catalog, .. } = self.question.get_untracked();
        Draft { text, options, catalog }
    }

    pub fn set_draft(self, draft: Draft) {
        self.editor.replace(&draft.text);
        self.question.set(draft.into());
    }

    pub fn set_text(self, text: String, typed: bool) {
        let text: Arc<str> = text.into();
        self.typed.set_value(typed.then(|| text.clone()));
        self.question.write().text = text;
        if self.applied.read_untracked().is_some() {
            self.applied.set(None);
        }
    }

    /// For the editor's quick fixes, which count as in the last whole plan.
    pub fn apply_nth(self, finding: usize, fix: usize) {
        let Some(plan) = untrack(|| self.whole_plan()) else { return };
        if let Some(fix) = plan.findings.get(finding).and_then(|finding| finding.fixes.get(fix)) {
            self.apply(&untrack(|| self.planned_text()), fix);
        }
    }

    /// Does nothing unless the editor still holds `planned`, the text that the fix was made for.
    pub fn apply(self, planned: &str, fix: &Fix) {
        if self.editor.apply(planned, &fix.edits) {
            self.applied.set(Some(fix.clone()));
        }
    }

    /// The text of the last whole plan.
    pub fn planned_text(self) -> Arc<str> {
        self.whole.read().as_ref().map(|(answer, _)| answer.question.text.clone()).unwrap_or_default()
    }

    pub fn cancel(self) {
        engine::cancel();
        let failure =
            Failure { message: "Planning was cancelled. Your text is untouched.".into(), crashed: false };
        self.receive(self.question.get_untracked(), Err(failure), true);
    }

    pub fn retry(self) {
        self.question.write().attempt += 1;
    }

    /// The last plan, which may be stale.
    pub fn plan(self) -> Option<Arc<Plan>> {
        self.plan.read().as_ref()?.result.clone().ok()
    }

    /// The last plan that has its fixes, and the findings that take further plans. It may be stale.
    pub fn whole_plan(self) -> Option<Arc<Plan>> {
        self.whole.read().as_ref()?.0.result.clone().ok()
    }

    /// The whole plan as the command line would print it.
    pub fn whole_plan_json(self) -> Option<Arc<str>> {
        self.whole.read().as_ref().map(|(_, json)| json.clone())
    }

    /// The last plan's region, unless the user had chosen it.
    pub fn inferred_region(self) -> Option<String> {
        let chosen = self.plan.read().as_ref()?.question.options.region.is_some();
        self.plan().filter(|_| !chosen).map(|plan| plan.region.clone())
    }

    pub fn plan_failure(self) -> Option<Failure> {
        self.plan.read().as_ref()?.result.clone().err()
    }

    /// True until the whole plan has come.
    pub fn plan_is_stale(self) -> bool {
        self.stale.get()
    }

    /// True until any plan has come.
    pub fn verdict_is_stale(self) -> bool {
        self.plan.read().as_ref().is_none_or(|answer| answer.question != *self.question.read())
    }

    fn ask_for_plan(self) {
        let question = self.question.get();
        let typed = self.typed.write_value().take().is_some_and(|text| Arc::ptr_eq(&text, &question.text));
        self.ask(question, !typed);
    }

    fn ask(self, question: Question, whole: bool) {
        self.planning.set(true);
        spawn_local(async move {
            let mut asked = question.clone();
            if !whole {
                asked.options.fixes = Effort::None;
            }
            let Some(json) = engine::ask_for_json(MAIN_LANE, &asked, Report::Plan).await else { return };
            if question == *self.question.read_untracked() {
                self.receive(question, json, whole);
            }
        });
    }

    fn receive(self, question: Question, json: Result<String, Failure>, whole: bool) {
        let result = json.as_ref().map_err(Failure::clone).and_then(|json| engine::parse::<Plan>(json));
        let answer = Answer { question: question.clone(), result };
        self.planning.set(false);
        if whole || answer.result.is_err() {
            self.editor.mark(answer.result.as_ref().map_or(&[], |plan| &plan.findings));
            if let Ok(plan) = &answer.result {
                engine::suggest_from(&plan.region, &question);
            }
            self.whole.set(Some((answer.clone(), json.unwrap_or_default().into())));
        } else if let Some((known, _)) =
            self.whole.get_untracked().filter(|(it, _)| it.question == question && it.result.is_ok())
        {
            self.editor.mark(known.result.as_ref().map_or(&[], |plan| &plan.findings));
            return self.plan.set(Some(known));
        } else {
            let follow = move || {
                // By identity, since later typing may have led back to the same text.
                let now = self.question.get_untracked();
                if Arc::ptr_eq(&now.text, &question.text) && now == question {
                    self.ask(question, true);
                }
            };
            set_timeout(follow, PAUSE);
        }
        self.plan.set(Some(answer));
    }
}
