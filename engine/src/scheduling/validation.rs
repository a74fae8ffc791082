//! The checks that Karpenter makes at run time, after the API server has accepted an object.
//! A pool that fails one is not ready, and a pod that fails one is ignored.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{ApiVersion, Expression, NodePool, Operator, PodSpec, Taint};
use crate::paste::placeholder;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invalid {
    KeySyntax(At<Sym>),
    ValueSyntax {
        key: Sym,
        value: At<Sym>,
    },
    RestrictedKey(At<Sym>),
    /// Too few of the values are among the key's `known` ones.
    UnknownValues {
        expression: Expression,
        known: &'static [Sym],
    },
    TaintSyntax(Taint),
    RepeatedTaint(Taint),
    MatchFields(Origin),
}

impl Invalid {
    pub fn origin(&self) -> Origin {
        match self {
            Self::KeySyntax(at) | Self::RestrictedKey(at) | Self::ValueSyntax { value: at, .. } => at.origin,
            Self::UnknownValues { expression, known } => {
                let stray = expression.values.iter().find(|value| !known.contains(&value.value));
                stray.map_or(expression.origin, |value| value.origin)
            }
            Self::TaintSyntax(taint) | Self::RepeatedTaint(taint) => taint.origin,
            Self::MatchFields(origin) => *origin,
        }
    }
}

pub fn check_pool(pool: &NodePool, symbols: &Symbols) -> Vec<Invalid> {
    let mut faults = Vec::new();
    for label in pool.labels.iter() {
        let key = At::new(label.key, label.origin);
        if label.key == names::NODE_POOL {
            faults.push(Invalid::RestrictedKey(key));
        }
        check_syntax(&Expression::from_label(label), key.value, symbols, &mut faults);
    }
    for expression in &pool.requirements {
        if expression.key.value == names::NODE_POOL {
            faults.push(Invalid::RestrictedKey(expression.key));
        }
        check_expression(expression, symbols, &mut faults);
    }
    excuse_provisioner_keys(pool.api.value == ApiVersion::V1alpha5, &mut faults);
    let taints: Vec<&Taint> = pool.taints.iter().chain(&pool.startup_taints).collect();
    for (index, &taint) in taints.iter().enumerate() {
        let value = &symbols[taint.value];
        if !is_qualified_name(&symbols[taint.key]) || !(value.is_empty() || is_qualified_name(value)) {
            faults.push(Invalid::TaintSyntax(*taint));
        }
        if taints[..index].iter().any(|earlier| (earlier.key, earlier.effect) == (taint.key, taint.effect)) {
            faults.push(Invalid::RepeatedTaint(*taint));
        }
    }
    faults
}

pub fn check_pod(spec: &PodSpec, serves_provisioners: bool, symbols: &Symbols) -> Option<Invalid> {
    let mut faults = Vec::new();
    for label in spec.node_selector.iter() {
        check_expression(&Expression::from_label(label), symbols, &mut faults);
    }
    for term in &spec.required_terms {
        faults.extend(term.fields.first().map(|field| Invalid::MatchFields(field.origin)));
        term.expressions.iter().for_each(|expression| check_expression(expression, symbols, &mut faults));
    }
    excuse_provisioner_keys(serves_provisioners, &mut faults);
    faults.into_iter().next()
}

const PROVISIONER_KEYS: [Sym; 2] = [names::PROVISIONER_NAME, names::INSTANCE_PODS];

fn excuse_provisioner_keys(serves_provisioners: bool, faults: &mut Vec<Invalid>) {
    let is_theirs = |fault: &Invalid| matches!(fault, Invalid::RestrictedKey(key) if PROVISIONER_KEYS.contains(&key.value));
    faults.retain(|fault| !(serves_provisioners && is_theirs(fault)));
}

pub fn check_expression(expression: &Expression, symbols: &Symbols, faults: &mut Vec<Invalid>) {
    let key = names::unalias(expression.key.value);
    check_syntax(expression, key, symbols, faults);
    if let Some(known) = known_values(key).filter(|_| expression.operator == Operator::In) {
        let valid = expression.values.iter().filter(|value| known.contains(&value.value)).count();
        if valid < expression.min_values.map_or(1, |count| count.value as usize) {
            faults.push(Invalid::UnknownValues { expression: expression.clone(), known });
        }
    }
}

/// The only two labels whose values Karpenter checks.
pub fn known_values(key: Sym) -> Option<&'static [Sym]> {
    match key {
        names::CAPACITY_TYPE => Some(&[names::ON_DEMAND, names::SPOT, names::RESERVED]),
        names::TENANCY => Some(&[names::DEFAULT, names::DEDICATED]),
        _ => None,
    }
}

fn check_syntax(expression: &Expression, key: Sym, symbols: &Symbols, faults: &mut Vec<Invalid>) {
    if !is_qualified_name(&symbols[key]) {
        faults.push(Invalid::KeySyntax(expression.key));
    } else if is_restricted(key, symbols) {
        faults.push(Invalid::RestrictedKey(expression.key));
    }
    for &value in &expression.values {
        let text = &symbols[value.value];
        if !text.is_empty() && !is_name(text) && !placeholder::is_in(text) {
            faults.push(Invalid::ValueSyntax { key, value });
        }
    }
}

pub fn is_restricted(key: Sym, symbols: &Symbols) -> bool {
    let domain = symbols[key].split_once('/').map_or("", |(domain, _)| domain);
    let under =
        |parent| domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    key == names::HOSTNAME
        || PROVISIONER_KEYS.contains(&key)
        || (!names::is_well_known(key)
            && (under("karpenter.sh") || (under("karpenter.k8s.aws") && !symbols.is_auto_mode())))
}

fn is_qualified_name(text: &str) -> bool {
    if placeholder::is_in(text) {
        return true;
    }
    let is_dns_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
            && label.trim_matches('-') == label
    };
    match text.split_once('/') {
        Some((domain, name)) => domain.len() <= 253 && domain.split('.').all(is_dns_label) && is_name(name),
        None => is_name(text),
    }
}

fn is_name(text: &str) -> bool {
    let punctuation = ['-', '_', '.'];
    (1..=63).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(&c))
        && text.trim_matches(punctuation) == text
}
