//! Expressions, selectors and tolerations.

use serde_json::Value;

use super::json::{Labels, entries, items, text};
use super::keys::unalias;

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub key: String,
    pub operator: String,
    pub values: Vec<String>,
}

impl Expression {
    /// A StorageClass's expressions have no operator.
    pub fn read(value: &Value) -> Self {
        let values = items(&value["values"]).iter().map(|value| text(value).into()).collect();
        Self {
            key: text(&value["key"]).into(),
            operator: value["operator"].as_str().unwrap_or("In").into(),
            values,
        }
    }

    pub fn equals(key: &str, value: &str) -> Self {
        Self { key: key.into(), operator: "In".into(), values: vec![value.into()] }
    }

    /// As Karpenter reads it.
    pub fn unaliased(&self) -> Self {
        Self { key: unalias(&self.key).into(), ..self.clone() }
    }

    /// Kubernetes' meaning, for a label with this value or none.
    pub fn holds(&self, value: Option<&str>) -> bool {
        let listed = || value.is_some_and(|value| self.values.iter().any(|it| it == value));
        let order = || Some(value?.parse::<i64>().ok()?.cmp(&self.values[0].parse().ok()?));
        match self.operator.as_str() {
            "In" => listed(),
            "NotIn" => !listed(),
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            "Gt" => order().is_some_and(|it| it.is_gt()),
            "Gte" => order().is_some_and(|it| it.is_ge()),
            "Lt" => order().is_some_and(|it| it.is_lt()),
            "Lte" => order().is_some_and(|it| it.is_le()),
            other => panic!("{other:?} is not an operator"),
        }
    }
}

pub fn list(value: &Value) -> Vec<Expression> {
    items(value).iter().map(Expression::read).collect()
}

pub fn from_map(value: &Value) -> Vec<Expression> {
    entries(value).map(|(key, value)| Expression::equals(key, text(value))).collect()
}

pub fn all_hold(expressions: &[Expression], labels: &Labels) -> bool {
    expressions.iter().all(|it| it.holds(labels.get(&it.key).map(String::as_str)))
}

/// Values enough to tell whether expressions on one key have any in common.
pub fn samples<'a>(expressions: impl IntoIterator<Item = &'a Expression>) -> Vec<String> {
    let mut samples = vec!["123456789".to_string()];
    for value in expressions.into_iter().flat_map(|it| &it.values) {
        samples.push(value.clone());
        samples.extend(
            value.parse::<i64>().into_iter().flat_map(|it| [it - 1, it + 1]).map(|it| it.to_string()),
        );
    }
    samples
}

/// Karpenter's meaning of one party's expressions on a key. It merges them first, and takes a
/// merger that excludes values, or allows none, to allow a missing label.
pub fn allows(expressions: &[Expression], key: &str, value: Option<&str>) -> bool {
    let on_key = || expressions.iter().filter(|it| it.key == key);
    let has = |operator: &str| on_key().any(|it| it.operator == operator);
    let allows_none = || samples(on_key()).iter().all(|sample| on_key().any(|it| !it.holds(Some(sample))));
    on_key().all(|it| it.holds(value)) || value.is_none() && (has("NotIn") && !has("In") || allows_none())
}

/// An absent selector selects nothing, and an empty one everything.
pub fn selects(selector: &Value, labels: &Labels) -> bool {
    !selector.is_null()
        && all_hold(&from_map(&selector["matchLabels"]), labels)
        && all_hold(&list(&selector["matchExpressions"]), labels)
}

pub fn tolerates(tolerations: &Value, taint: &Value) -> bool {
    items(tolerations).iter().any(|toleration| {
        let open_or_equal = |field| text(&toleration[field]).is_empty() || toleration[field] == taint[field];
        open_or_equal("key")
            && open_or_equal("effect")
            && (toleration["operator"] == "Exists" || text(&toleration["value"]) == text(&taint["value"]))
    })
}

/// The first taint that keeps the pod off. PreferNoSchedule never does in the end.
pub fn untolerated<'a>(tolerations: &Value, taints: &'a [Value]) -> Option<&'a Value> {
    taints.iter().find(|taint| taint["effect"] != "PreferNoSchedule" && !tolerates(tolerations, taint))
}
