//! Requirements, node selector terms and label selectors.

use alloc::format;
use alloc::vec::Vec;

use super::common::labels;
use crate::manifest::field::Field;
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{ApiVersion, Expression, LabelSelector, NodeTerm, Operator};

/// Where an expression stands, which decides the operators and values it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    LabelSelector,
    NodeSelector,
    Karpenter(ApiVersion),
}

const OPERATORS: [(&str, Operator); 8] = [
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("Exists", Operator::Exists),
    ("DoesNotExist", Operator::DoesNotExist),
    ("Gt", Operator::Gt),
    ("Lt", Operator::Lt),
    ("Gte", Operator::Gte),
    ("Lte", Operator::Lte),
];

impl Dialect {
    fn operators(self) -> &'static [(&'static str, Operator)] {
        match self {
            Self::LabelSelector => &OPERATORS[..4],
            Self::Karpenter(ApiVersion::V1) => &OPERATORS,
            Self::NodeSelector | Self::Karpenter(_) => &OPERATORS[..6],
        }
    }

    fn has_min_values(self) -> bool {
        matches!(self, Self::Karpenter(ApiVersion::V1 | ApiVersion::V1beta1))
    }
}

pub fn expressions(field: Field, dialect: Dialect) -> Vec<Expression> {
    field.list(|item| expression(item, dialect))
}

fn expression(item: Field, dialect: Dialect) -> Option<Expression> {
    let known: Keys = if dialect.has_min_values() {
        keys!(key operator values minValues)
    } else {
        keys!(key operator values)
    };
    item.with_keys_or(known, &[(keys!(minValues), "in a NodePool's requirements")]);
    let key = item.get("key").required_name();
    let operator = item.get("operator").required().choice(dialect.operators());
    let list = item.get("values");
    let mut values = list.list(|value| Some(value.at(value.intern(value.str()?))));
    let minimum = item.get("minValues");
    let min_values = dialect.has_min_values().then(|| minimum.within(1, 50)).flatten();

    let operator = operator?;
    check_values(list, operator, dialect);
    if matches!(operator, Operator::Exists | Operator::DoesNotExist) {
        values.clear();
    }
    let written = list.node().map_or(0, |node| node.items().len());
    if operator == Operator::In && written > 0 && min_values.is_some_and(|least| least as usize > written) {
        minimum.invalid::<()>(&format!("at most {written}, the number of values"));
    }
    let min_values = min_values.map(|least| minimum.at(least));
    Some(Expression { key: key?, operator, values, min_values, origin: item.origin() })
}

fn check_values(list: Field, operator: Operator, dialect: Dialect) {
    let karpenter = matches!(dialect, Dialect::Karpenter(_));
    let refuse =
        |problem: &str| list.fault("invalid-value", &format!("{problem} for the operator {operator:?}"));
    match operator {
        Operator::NotIn | Operator::Exists | Operator::DoesNotExist if karpenter => {}
        Operator::In | Operator::NotIn if list.has_no_items() => {
            refuse("is empty, but must have at least one value")
        }
        Operator::Exists | Operator::DoesNotExist if !list.has_no_items() => {
            refuse("has values, but must be empty")
        }
        Operator::In | Operator::NotIn | Operator::Exists | Operator::DoesNotExist => {}
        Operator::Gt | Operator::Lt | Operator::Gte | Operator::Lte => {
            match &list.items().collect::<Vec<_>>()[..] {
                [value] => {
                    let is_bound =
                        |text: &str| text.parse::<i64>().is_ok_and(|bound| bound >= 0 || !karpenter);
                    if value.str().is_some_and(|text| !is_bound(text)) {
                        let expected = if karpenter { "an integer of 0 or more" } else { "an integer" };
                        value.invalid::<()>(&format!("{expected} for the operator {operator:?}"));
                    }
                }
                values => refuse(&format!("has {} values, but must have exactly one integer", values.len())),
            }
        }
    }
}

pub fn node_term(term: Field) -> NodeTerm {
    term.with_keys_or(
        keys!(matchExpressions matchFields),
        &[(keys!(key operator values), "in an item of matchExpressions")],
    );
    let fields = term.get("matchFields").list(|item| {
        item.get("key").one_of(&["metadata.name"]);
        item.get("operator").one_of(&["In", "NotIn"]);
        expression(item, Dialect::NodeSelector)
    });
    NodeTerm {
        expressions: expressions(term.get("matchExpressions"), Dialect::NodeSelector),
        fields,
        origin: term.origin(),
    }
}

/// The alternatives of a required node affinity.
pub fn node_terms(selector: Field) -> Vec<NodeTerm> {
    selector.with_keys_or(
        keys!(nodeSelectorTerms),
        &[(keys!(matchExpressions), "in an item of nodeSelectorTerms")],
    );
    let terms = selector.get("nodeSelectorTerms");
    if selector.mapping().is_some() && terms.has_no_items() {
        terms.fault("missing-field", "is missing or empty, but must have at least one term");
    }
    terms.items().map(node_term).collect()
}

pub fn label_selector(field: Field) -> Option<LabelSelector> {
    field.present()?.with_keys(keys!(matchLabels matchExpressions));
    let mut all: Vec<Expression> =
        labels(field.get("matchLabels")).iter().map(Expression::from_label).collect();
    all.extend(expressions(field.get("matchExpressions"), Dialect::LabelSelector));
    Some(LabelSelector { expressions: all, origin: field.origin() })
}
