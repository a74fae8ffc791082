//! PodDisruptionBudgets, as far as they keep a pod on a node that is being deleted.

use super::common;
use super::expression::label_selector;
use super::workload::count_or_percent;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::CountOrPercent::{Count, Percent};
use crate::manifest::model::{DisruptionBudget, Meta};

pub const SPEC: Keys = keys!(selector minAvailable maxUnavailable unhealthyPodEvictionPolicy);

pub fn budget(root: Field, meta: Meta) {
    let spec = common::spec(root).with_keys(SPEC);
    let (least, most) = (spec.get("minAvailable"), spec.get("maxUnavailable"));
    let blocking = match (count_or_percent(least), count_or_percent(most)) {
        (_, Some(Count(0) | Percent(0))) => Some(most.origin()),
        (Some(Percent(100)), _) => Some(least.origin()),
        _ => None,
    };
    let policy = spec.get("unhealthyPodEvictionPolicy").one_of(keys!(IfHealthyBudget AlwaysAllow));
    let budget = DisruptionBudget {
        meta,
        selector: label_selector(spec.get("selector")),
        blocking,
        spares_unhealthy: policy != Some("AlwaysAllow"),
    };
    root.object.keep(|all| &mut all.budgets, budget.meta.handle(), budget);
}
