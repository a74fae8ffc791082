//! PodDisruptionBudgets.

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
    let (min_available, max_unavailable) = (count_or_percent(least), count_or_percent(most));
    let blocking = match (min_available, max_unavailable) {
        (_, Some(Count(0) | Percent(0))) => Some(most.origin()),
        (Some(Percent(100)), _) => Some(least.origin()),
        _ => None,
    };
    let policy = spec.get("unhealthyPodEvictionPolicy").one_of(keys!(IfHealthyBudget AlwaysAllow));
    let status = root.get("status");
    // `kubectl create --dry-run` writes a status of zeros.
    let is_blank = !root.object.is_live() && status.get("expectedPods").count() == Some(0);
    let budget = DisruptionBudget {
        meta,
        selector: label_selector(spec.get("selector")),
        blocking,
        spares_unhealthy: policy != Some("AlwaysAllow"),
        min_available: min_available.map(|it| least.at(it)),
        max_unavailable: max_unavailable.map(|it| most.at(it)),
        allowed: status.get("disruptionsAllowed").count_at().filter(|_| !is_blank),
    };
    root.object.keep(|all| &mut all.budgets, budget.meta.handle(), budget);
}
