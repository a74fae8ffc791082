//! A topology rule as Karpenter applied it. It rests on pods that no message lists, but comes down to
//! a requirement on the domains that it left open.

use super::exists;
use crate::logs::message::{Requirement, Topology};
use crate::manifest::model::Operator;

/// `None` where the counts do not tell, as for hostnames, of which each new node is another.
pub fn open_domains(Topology { rule, key, counts, pod_domains, .. }: &Topology) -> Option<Requirement> {
    let is_allowed = |domain| {
        pod_domains.as_ref().is_none_or(|it| match it.operator {
            Operator::In => it.others > 0 || it.values.contains(domain),
            _ => !it.values.contains(domain),
        })
    };
    let counts = || counts.iter().filter(|(domain, _)| is_allowed(domain));
    let least = counts().map(|&(_, count)| count).min()?;
    let is_listed = |count: u32| if *rule == "topology spread" { count == least } else { count > 0 };
    let open = Requirement {
        operator: if *rule == "pod anti-affinity" { Operator::NotIn } else { Operator::In },
        values: counts().filter(|(_, count)| is_listed(*count)).map(|(domain, _)| domain.clone()).collect(),
        ..exists(key)
    };
    (!open.values.is_empty() && !open.is_added()).then_some(open)
}
