//! Kubernetes' own tests: selectors, tolerations and host ports. They take label keys literally.

use crate::base::names;
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{
    Effect, Expression, HostPort, Labels, NodeTerm, Operator, PodSpec, Taint, Toleration, TolerationOperator,
};

fn holds(expression: &Expression, value: Option<Sym>, symbols: &Symbols) -> bool {
    let listed = || expression.values.iter().any(|listed| Some(listed.value) == value);
    let order = || {
        let bound = symbols.integer(expression.values.first()?.value)?;
        Some(symbols.integer(value?)?.cmp(&bound))
    };
    match expression.operator {
        Operator::In => listed(),
        Operator::NotIn => !listed(),
        Operator::Exists => value.is_some(),
        Operator::DoesNotExist => value.is_none(),
        Operator::Gt => order().is_some_and(|order| order.is_gt()),
        Operator::Lt => order().is_some_and(|order| order.is_lt()),
        Operator::Gte => order().is_some_and(|order| order.is_ge()),
        Operator::Lte => order().is_some_and(|order| order.is_le()),
    }
}

pub fn selects(expressions: &[Expression], labels: &Labels, symbols: &Symbols) -> bool {
    expressions.iter().all(|expression| holds(expression, labels.get(expression.key.value), symbols))
}

/// Whether some term matches the node. No terms match every node, and an empty term matches none.
pub fn terms_match(terms: &[NodeTerm], name: Sym, labels: &Labels, symbols: &Symbols) -> bool {
    terms.is_empty()
        || terms.iter().any(|term| {
            !(term.expressions.is_empty() && term.fields.is_empty())
                && selects(&term.expressions, labels, symbols)
                && term.fields.iter().all(|field| holds(field, Some(name), symbols))
        })
}

/// `nodeSelector` and required node affinity.
pub fn wants_node(spec: &PodSpec, name: Sym, labels: &Labels, symbols: &Symbols) -> bool {
    spec.node_selector.iter().all(|label| labels.get(label.key) == Some(label.value))
        && terms_match(&spec.required_terms, name, labels, symbols)
}

pub fn tolerates(tolerations: &[Toleration], taint: &Taint, symbols: &Symbols) -> bool {
    tolerations.iter().any(|toleration| {
        let order = || Some(symbols.integer(taint.value)?.cmp(&symbols.integer(toleration.value)?));
        toleration.effect.is_none_or(|effect| effect == taint.effect)
            && (toleration.key == names::EMPTY || toleration.key == taint.key)
            && match toleration.operator {
                TolerationOperator::Exists => true,
                TolerationOperator::Equal => toleration.value == taint.value,
                TolerationOperator::Gt => order().is_some_and(|order| order.is_gt()),
                TolerationOperator::Lt => order().is_some_and(|order| order.is_lt()),
            }
    })
}

/// A pod's tolerations, and whether PreferNoSchedule taints hold it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tolerance<'a> {
    pub tolerations: &'a [Toleration],
    pub heeds_preference: bool,
}

impl<'a> Tolerance<'a> {
    /// As kube-scheduler filters, and as Karpenter does once it has relaxed a pod fully.
    pub fn lenient(spec: &'a PodSpec) -> Self {
        Self { tolerations: &spec.tolerations, heeds_preference: false }
    }

    /// As Karpenter starts out.
    pub fn strict(spec: &'a PodSpec) -> Self {
        Self { tolerations: &spec.tolerations, heeds_preference: true }
    }

    pub fn bears(self, taint: &Taint, symbols: &Symbols) -> bool {
        (!self.heeds_preference && taint.effect == Effect::PreferNoSchedule)
            || tolerates(self.tolerations, taint, symbols)
    }

    pub fn bears_all(self, taints: &[Taint], symbols: &Symbols) -> bool {
        taints.is_empty() || taints.iter().all(|taint| self.bears(taint, symbols))
    }
}

/// The first of `wanted` that is taken.
pub fn port_clash<'a>(wanted: &'a [HostPort], taken: &[HostPort]) -> Option<&'a HostPort> {
    wanted.iter().find(|a| {
        taken.iter().any(|b| {
            (a.port, a.protocol) == (b.port, b.protocol)
                && (a.ip == b.ip || a.ip == names::EMPTY || b.ip == names::EMPTY)
        })
    })
}

/// Matches `*` and `?`, as EC2's filters do.
pub fn glob(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match pattern.get(p) {
            Some(b'*') => {
                p += 1;
                retry = Some((p, t));
            }
            Some(&byte) if byte == b'?' || byte == text[t] => (p, t) = (p + 1, t + 1),
            _ => {
                let Some((after_star, from)) = retry else { return false };
                (p, t) = (after_star, from + 1);
                retry = Some((p, t));
            }
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

#[cfg(test)]
mod tests {
    use super::glob;

    #[test]
    fn a_glob_matches_the_whole_text() {
        for (pattern, expected) in
            [("g5.*", true), ("*", true), ("g?.*large", true), ("*x*e", true), ("g5", false), ("*.l*", false)]
        {
            assert_eq!(glob(pattern, "g5.xlarge"), expected, "{pattern}");
        }
    }
}
