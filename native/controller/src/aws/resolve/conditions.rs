//! A class's conditions, each set from what became of its part.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;

use super::Lack;
use crate::api::node_class::Ec2NodeClass;
use crate::aws::Error;

pub struct Conditions<'a> {
    old: &'a [Condition],
    generation: Option<i64>,
    new: Vec<Condition>,
    errors: Vec<Error>,
}

impl<'a> Conditions<'a> {
    pub fn new(class: &'a Ec2NodeClass) -> Self {
        let old = class.status.as_ref().map_or(&[][..], |status| &status.conditions);
        Self { old, generation: class.metadata.generation, new: Vec::new(), errors: Vec::new() }
    }

    pub fn set(&mut self, kind: &str, status: &str, reason: &str, message: &str) {
        let same = self.old.iter().find(|it| it.type_ == kind && it.status == status);
        // The API server keeps whole seconds.
        let now = || Time(Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default());
        self.new.push(Condition {
            type_: kind.into(),
            status: status.into(),
            reason: reason.into(),
            message: message.into(),
            observed_generation: self.generation,
            last_transition_time: same.map_or_else(now, |it| it.last_transition_time.clone()),
        });
    }

    /// Keeps the old verdict, if there was one about the present spec.
    pub fn keep(&mut self, kind: &str) -> bool {
        let mut old = self.old.iter();
        let old = old.find(|it| {
            it.type_ == kind && it.observed_generation == self.generation && it.status != "Unknown"
        });
        self.new.extend(old.cloned());
        old.is_some()
    }

    /// Gives the part's new value: empty if the class is at fault, and `None` if AWS did not say.
    pub fn judge<T: Default>(&mut self, kind: &str, outcome: Result<T, Lack>) -> Option<T> {
        match outcome {
            Ok(value) => {
                self.set(kind, "True", kind, "");
                Some(value)
            }
            Err(Lack::Fault(reason, message)) => {
                self.set(kind, "False", reason, &message);
                Some(T::default())
            }
            Err(Lack::Error(error)) => {
                if !self.keep(kind) {
                    self.set(kind, "Unknown", &error.reason(), &error.to_string());
                }
                self.errors.push(error);
                None
            }
        }
    }

    pub fn all_true(&self) -> bool {
        self.new.iter().all(|it| it.status == "True")
    }

    /// Adds Ready, which repeats the first cause.
    pub fn finish(mut self) -> (Vec<Condition>, Vec<Error>) {
        let with = |status| self.new.iter().find(|it| it.status == status);
        match with("False").or_else(|| with("Unknown")).cloned() {
            Some(it) => self.set(
                "Ready",
                &it.status,
                &it.reason,
                &format!("{}={}: {}", it.type_, it.status, it.message),
            ),
            None => self.set("Ready", "True", "Ready", ""),
        }
        (self.new, self.errors)
    }
}
