//! A further request about the plan that is shown, which the verdict never waits for.

use std::sync::Arc;

use dryfit_engine::{Effort, Options, Query};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::de::DeserializeOwned;

use crate::engine::{self, Failure, Question, Report};
use crate::session::Session;

#[derive(Clone, PartialEq)]
pub struct Ask {
    pub question: Question,
    pub report: Report,
}

impl Ask {
    pub fn explanation(session: Session, query: Query) -> Self {
        Self { question: session.question.get(), report: Report::Explain { query } }
    }

    /// `at` is in RFC 3339.
    pub fn consolidation(session: Session, at: String) -> Self {
        Self { question: session.question.get(), report: Report::Consolidate { at } }
    }

    /// The plan under other options. It has no fixes, which would each take another plan.
    pub fn variant(session: Session, change: impl FnOnce(&mut Options)) -> Self {
        let mut question = session.question.get();
        question.options.fixes = Effort::None;
        change(&mut question.options);
        Self { question, report: Report::Plan }
    }
}

type Answer<T> = (Ask, Result<Arc<T>, Failure>);

pub struct FollowUp<T> {
    wanted: Memo<Option<Ask>>,
    in_sight: RwSignal<bool>,
    answer: RwSignal<Option<Answer<T>>>,
}

impl<T> Clone for FollowUp<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for FollowUp<T> {}

impl<T: DeserializeOwned + Send + Sync + 'static> FollowUp<T> {
    /// It asks for what is `wanted` once the whole plan has come, and only while `in_sight`.
    pub fn new(
        session: Session,
        lane: &'static str,
        in_sight: RwSignal<bool>,
        wanted: Box<dyn Fn() -> Option<Ask> + Send + Sync>,
    ) -> Self {
        let this = Self {
            wanted: Memo::new(move |_| session.plan().and_then(|_| wanted())),
            in_sight,
            answer: RwSignal::new(None),
        };
        Effect::new(move || {
            let Some(ask) = this.wanted.get() else { return this.answer.set(None) };
            if !in_sight.get() || session.plan_is_stale() {
                return;
            }
            if this.answer.read_untracked().as_ref().is_none_or(|(last, _)| *last != ask) {
                spawn_local(this.ask(lane, ask));
            }
        });
        this
    }

    async fn ask(self, lane: &'static str, ask: Ask) {
        let is_wanted = || self.wanted.read_untracked().as_ref() == Some(&ask);
        let report = ask.report.clone();
        if let Some(result) = engine::ask_in(lane, &ask.question, report).await.filter(|_| is_wanted()) {
            self.answer.set(Some((ask, result)));
        }
    }

    /// The last report, which may be stale.
    pub fn get(self) -> Option<Arc<T>> {
        self.answer.read().as_ref()?.1.clone().ok()
    }

    pub fn failure(self) -> Option<Failure> {
        self.answer.read().as_ref()?.1.clone().err()
    }

    pub fn is_stale(self) -> bool {
        let wanted = self.wanted.read();
        wanted.is_some() && self.answer.read().as_ref().map(|(ask, _)| ask) != wanted.as_ref()
    }

    /// Whether an answer is on its way.
    pub fn is_busy(self) -> bool {
        self.in_sight.get() && self.is_stale()
    }
}
