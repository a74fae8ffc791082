//! The parts that several kinds share.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use dryfit_engine::report;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

/// Quantities, by resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Resources(pub report::ResourceList);

impl Resources {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'de> Deserialize<'de> for Resources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = BTreeMap::<String, serde_json::Value>::deserialize(deserializer)?;
        let text = |it: serde_json::Value| it.as_str().map_or_else(|| it.to_string(), String::from);
        Ok(Self(written.into_iter().map(|(resource, quantity)| (resource, text(quantity))).collect()))
    }
}

impl JsonSchema for Resources {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Resources".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": {"x-kubernetes-int-or-string": true}})
    }
}

/// Restricts the values of one node label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Requirement {
    pub key: String,
    #[schemars(extend("enum" = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"]))]
    pub operator: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// How many distinct values the candidate instance types must have between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 50))]
    pub min_values: Option<i32>,
}

impl From<report::Requirement> for Requirement {
    fn from(report::Requirement { key, operator, values, min_values }: report::Requirement) -> Self {
        Self { key, operator, values, min_values: min_values.and_then(|it| it.try_into().ok()) }
    }
}

impl From<Requirement> for report::Requirement {
    fn from(Requirement { key, operator, values, min_values }: Requirement) -> Self {
        Self { key, operator, values, min_values: min_values.and_then(|it| it.try_into().ok()) }
    }
}

/// Keeps off the pods that do not tolerate it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[schemars(extend("enum" = ["NoSchedule", "PreferNoSchedule", "NoExecute"]))]
    pub effect: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_added: Option<String>,
}

impl Taint {
    /// Of a node that is on its way out.
    pub fn disrupted() -> Self {
        Self { key: super::names::DISRUPTED.into(), effect: "NoSchedule".into(), ..Self::default() }
    }

    /// A node has one taint for each key and effect.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.key, &self.effect) == (&other.key, &other.effect)
    }
}

/// The node class that says how instances are launched.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NodeClassRef {
    pub group: String,
    pub kind: String,
    pub name: String,
}

impl NodeClassRef {
    /// Any other, such as EKS Auto Mode's, has a controller of its own.
    pub fn is_ec2(&self) -> bool {
        self.group == "karpenter.k8s.aws" && self.kind == "EC2NodeClass"
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    #[schemars(extend("enum" = ["True", "False", "Unknown"]))]
    pub status: String,
    #[serde(default)]
    pub reason: String,
    #[serde(default)]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub last_transition_time: Time,
}

/// What a condition says. All but `True` have a reason and a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    True,
    /// True, for a reason.
    Because(String, String),
    False(String, String),
    Unknown(String, String),
}

impl Verdict {
    pub fn no(reason: &str, message: impl Into<String>) -> Self {
        Self::False(reason.into(), message.into())
    }

    pub fn unknown(reason: &str, message: impl Into<String>) -> Self {
        Self::Unknown(reason.into(), message.into())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Conditions(pub Vec<Condition>);

impl Conditions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, kind: &str) -> Option<&Condition> {
        self.0.iter().find(|it| it.kind == kind)
    }

    /// Since when it has been True, if it is.
    pub fn true_since(&self, kind: &str) -> Option<SystemTime> {
        self.get(kind).filter(|it| it.status == "True").map(|it| it.last_transition_time.0.into())
    }

    pub fn is_true(&self, kind: &str) -> bool {
        self.true_since(kind).is_some()
    }

    /// The time of transition moves only when the status does.
    pub fn set(&mut self, kind: &str, verdict: Verdict, generation: Option<i64>) {
        let (status, reason, message) = match verdict {
            Verdict::True => ("True", kind.into(), String::new()),
            Verdict::Because(reason, message) => ("True", reason, message),
            Verdict::False(reason, message) => ("False", reason, message),
            Verdict::Unknown(reason, message) => ("Unknown", reason, message),
        };
        let since = self.get(kind).filter(|it| it.status == status).map(|it| it.last_transition_time.clone());
        let condition = Condition {
            kind: kind.into(),
            status: status.into(),
            reason,
            message,
            observed_generation: generation,
            last_transition_time: since.unwrap_or_else(|| Time(Timestamp::now())),
        };
        match self.0.iter_mut().find(|it| it.kind == kind) {
            Some(old) => *old = condition,
            None => self.0.push(condition),
        }
    }

    pub fn remove(&mut self, kind: &str) {
        self.0.retain(|it| it.kind != kind);
    }

    /// Sets Ready from its parts: True if all are, else False if one is, else Unknown.
    pub fn set_ready(&mut self, parts: &[&str], generation: Option<i64>) {
        let lacking: Vec<&str> = parts.iter().copied().filter(|it| !self.is_true(it)).collect();
        let message = format!("Not True: {}.", lacking.join(", "));
        let verdict = match lacking.iter().any(|it| self.get(it).is_some_and(|it| it.status == "False")) {
            _ if lacking.is_empty() => Verdict::True,
            true => Verdict::no("UnhealthyDependents", message),
            false => Verdict::unknown("ReconcilingDependents", message),
        };
        self.set("Ready", verdict, generation);
    }
}

/// As Go writes one, such as `1h30m`. `None` for a negative one, and for `Never`.
pub fn duration(text: &str) -> Option<Duration> {
    let is_go = text.chars().all(|it| "0123456789.hmsunµ".contains(it));
    text.parse::<SignedDuration>().ok().filter(|_| is_go)?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_go_writes_them() {
        let seconds = ["1h30m", "720h0m0s", "1.5h", "45s", "Never", "-5m", "true", "5 minutes"].map(duration);
        let expected = [Some(5400), Some(2_592_000), Some(5400), Some(45), None, None, None, None];
        assert_eq!(seconds.map(|it| it.map(|it| it.as_secs())), expected);
    }

    #[test]
    fn a_condition_keeps_its_time_until_its_status_changes() {
        let mut conditions = Conditions::default();
        conditions.set("Launched", Verdict::unknown("A", "a"), None);
        conditions.0[0].last_transition_time = Time(Timestamp::UNIX_EPOCH);
        conditions.set("Launched", Verdict::unknown("B", "b"), None);
        assert_eq!(conditions.0[0].last_transition_time.0, Timestamp::UNIX_EPOCH);
        conditions.set("Launched", Verdict::True, None);
        assert!(conditions.true_since("Launched").unwrap() > SystemTime::UNIX_EPOCH);
    }
}
