//! Requirements, node selector terms and label selectors.

use alloc::format;
use alloc::vec::Vec;

use super::common::labels;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Intent, Literal, Remedy};
use crate::manifest::field::{Field, Judge, Keys, alternatives, keys, literal};
use crate::manifest::guess;
use crate::manifest::model::{ApiVersion, Expression, LabelSelector, NodeTerm, Operator};

/// Where an expression stands, which decides the operators and values it may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    LabelSelector,
    NodeSelector,
    Karpenter(ApiVersion),
    Overlay,
}

pub const EXPRESSION: Keys = keys!(key operator values);
pub const REQUIREMENT: Keys = keys!(key operator values minValues);
pub const NODE_TERM: Keys = keys!(matchExpressions matchFields);
pub const SELECTOR: Keys = keys!(matchLabels matchExpressions);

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
            Self::Karpenter(ApiVersion::V1) | Self::Overlay => &OPERATORS,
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
    item.with_keys(if dialect.has_min_values() { REQUIREMENT } else { EXPRESSION });
    let key = item.get("key").required_name();
    let operator = operator(item, dialect);
    let list = item.get("values");
    let mut values: Vec<_> =
        list.words().filter_map(|value| Some(value.at(value.intern(value.str()?)))).collect();
    let minimum = item.get("minValues");
    let min_values = dialect.has_min_values().then(|| minimum.on_scale(1, 50)).flatten();

    let operator = operator?;
    if has_unknown_values(item, operator) {
        // Whatever the values are, this much holds.
        let operator = if operator == Operator::NotIn { operator } else { Operator::Exists };
        values.retain(|_| operator == Operator::NotIn);
        return Some(Expression { key: key?, operator, values, min_values: None, origin: item.origin() });
    }
    check_values(item, operator, dialect);
    if matches!(operator, Operator::Exists | Operator::DoesNotExist) {
        values.clear();
    }
    let written = list.node().map_or(0, |node| node.items().len());
    if operator == Operator::In && written > 0 && min_values.is_some_and(|least| least as usize > written) {
        let remedy = Remedy { intent: Intent::Widened, ..minimum.set(Literal::bare(written)) };
        minimum.invalid(&format!("at most {written}, the number of values")).mended_by([remedy]);
    }
    let min_values = min_values.map(|least| minimum.at(least));
    Some(Expression { key: key?, operator, values, min_values, origin: item.origin() })
}

/// Whether placeholders stand for the whole list, for a bound or for values that EC2 decides.
pub fn has_unknown_values(item: Field, operator: Operator) -> bool {
    let (list, key) = (item.get("values"), item.get("key").str().unwrap_or_default());
    let is_unknown = |value: &Field| match operator {
        Operator::Exists | Operator::DoesNotExist => false,
        Operator::In | Operator::NotIn => value.is_unknown_value_of(key),
        _ => !value.unless_unknown().is_present() && value.is_present(),
    };
    list.unknown().is_some() || list.items().filter(is_unknown).count() > 0
}

fn operator(item: Field, dialect: Dialect) -> Option<Operator> {
    let usual = || Some(if item.has("values") { "In" } else { "Exists" }.into());
    let (field, known) = (item.get("operator").required_like(usual), dialect.operators());
    let (strict, step) = match field.str()? {
        "Gte" if known.len() < OPERATORS.len() => ("Gt", -1),
        "Lte" if known.len() < OPERATORS.len() => ("Lt", 1),
        _ => return field.choice(known),
    };
    // The operator that is spelt most alike would move the bound by one.
    let shifted = || {
        let value = item.get("values").items().next().filter(|_| dialect != Dialect::LabelSelector)?;
        let bound = value.text()?.parse::<i64>().ok()?.checked_add(step)?;
        let changes = [field.set(strict).changes, value.set(format!("{bound}")).changes].concat();
        Some(Remedy::new(Intent::Slip, format!("Write the same bound as {strict} {bound}."), changes))
    };
    let names: Vec<&str> = known.iter().map(|&(name, _)| name).collect();
    field.invalid(&alternatives(&names)).mended_with(shifted).none()
}

fn check_values(item: Field, operator: Operator, dialect: Dialect) {
    let (list, karpenter) = (item.get("values"), matches!(dialect, Dialect::Karpenter(_) | Dialect::Overlay));
    let refuse =
        |problem: &str| list.fault("invalid-value", &format!("{problem} for the operator {operator:?}"));
    let instead = |name| Remedy { intent: Intent::Replaced, ..item.get("operator").set(name) };
    match operator {
        Operator::Exists | Operator::DoesNotExist if karpenter => {}
        Operator::NotIn if karpenter && dialect != Dialect::Overlay => {}
        Operator::In | Operator::NotIn if list.has_no_items() => {
            let code = if list.is_present() { "invalid-value" } else { "missing-field" };
            let list = list.judged_by(if dialect == Dialect::Karpenter(ApiVersion::V1alpha5) {
                Judge::Karpenter
            } else {
                Judge::ApiServer
            });
            list.fault(
                code,
                &format!("is empty, but must have at least one value for the operator {operator:?}"),
            )
            .mended_by([item.remove(Intent::Dropped)]);
        }
        Operator::Exists | Operator::DoesNotExist if !list.has_no_items() => {
            let listing = instead(if operator == Operator::Exists { "In" } else { "NotIn" });
            refuse("has values, but must be empty").mended_by([listing, list.remove(Intent::Dropped)]);
        }
        Operator::In | Operator::NotIn | Operator::Exists | Operator::DoesNotExist => {}
        Operator::Gt | Operator::Lt | Operator::Gte | Operator::Lte => {
            match &list.items().collect::<Vec<_>>()[..] {
                [value] => check_bound(item, *value, operator, karpenter),
                values => {
                    _ = refuse(&format!("has {} values, but must have exactly one integer", values.len()))
                }
            }
        }
    }
}

fn check_bound(item: Field, value: Field, operator: Operator, karpenter: bool) {
    let is_bound = |text: &str| text.parse::<i64>().is_ok_and(|bound| bound >= 0 || !karpenter);
    let Some(text) = value.str().filter(|text| !is_bound(text)) else { return };
    // Karpenter's labels give memory in MiB.
    let in_mebibytes = || {
        item.get("key")
            .str()
            .filter(|key| key.ends_with("-memory") && text.ends_with(char::is_alphabetic))?;
        let bytes = Quantity::parse(&guess::quantity(text)?)?.ceil_units();
        Some(value.set(format!("{}", bytes >> 20)))
    };
    // The API server does not look at a pod's bound, which then matches no node.
    let (value, expected) = if karpenter {
        (value, "an integer of 0 or more")
    } else {
        (value.judged_by(Judge::Dryfit), "an integer")
    };
    value.invalid(&format!("{expected} for the operator {operator:?}")).mended_with(in_mebibytes);
}

pub fn node_term(term: Field) -> NodeTerm {
    term.with_keys(NODE_TERM);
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
    if let Some(terms) = selector.node().filter(|node| !node.items().is_empty()) {
        // Pod affinity takes its terms this way.
        let nested = literal(terms).map(|terms| Literal::map([("nodeSelectorTerms", terms)]));
        let description = "Put the terms under nodeSelectorTerms.".into();
        let remedy =
            nested.filter(|_| terms.items().iter().all(|term| term.get("nodeSelectorTerms").is_none()));
        if let Some(nested) = remedy {
            selector
                .fault("wrong-type", "is a list, but must be a mapping that holds nodeSelectorTerms")
                .mended_by([Remedy { description, ..selector.set(nested) }]);
        }
    }
    selector.with_keys(keys!(nodeSelectorTerms));
    let terms = selector.get("nodeSelectorTerms");
    if selector.mapping().is_some() && terms.has_no_items() {
        terms.fault("missing-field", "is missing or empty, but must have at least one term");
    }
    terms.items().map(node_term).collect()
}

pub fn label_selector(field: Field) -> Option<LabelSelector> {
    field.present()?.with_keys(SELECTOR);
    let mut all: Vec<Expression> =
        labels(field.get("matchLabels")).iter().map(Expression::from_label).collect();
    all.extend(expressions(field.get("matchExpressions"), Dialect::LabelSelector));
    Some(LabelSelector { expressions: all, origin: field.origin() })
}
