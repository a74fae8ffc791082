//! The kinds that change a pod when it is admitted, and Namespaces.

use super::common::{self, amounts, labels};
use super::placement::tolerations;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{LimitRange, Meta, PriorityClass, RuntimeClass};

pub const LIMIT: Keys = keys!(type default defaultRequest min max maxLimitRequestRatio);
pub const RUNTIME_CLASS: Keys = keys!(apiVersion kind metadata handler overhead scheduling);
pub const PRIORITY_CLASS: Keys =
    keys!(apiVersion kind metadata value globalDefault description preemptionPolicy);

pub fn namespace(root: Field, meta: Meta) {
    common::spec(root);
    root.object.keep(|all| &mut all.namespaces, meta.handle(), meta);
}

pub fn limit_range(root: Field, meta: Meta) {
    let mut range = LimitRange { meta, ..LimitRange::default() };
    for item in common::spec(root).with_keys(keys!(limits)).get("limits").items() {
        item.with_keys(LIMIT);
        let bounds = match item.get("type").required().one_of(&["Container", "Pod", "PersistentVolumeClaim"])
        {
            Some("Container") => {
                range.default_requests.extend(amounts(item.get("defaultRequest")));
                range.default_limits.extend(amounts(item.get("default")));
                &mut range.container
            }
            Some("Pod") => &mut range.pod,
            _ => continue,
        };
        bounds.min.extend(amounts(item.get("min")));
        bounds.max.extend(amounts(item.get("max")));
        bounds.max_ratio.extend(amounts(item.get("maxLimitRequestRatio")));
    }
    root.object.keep(|all| &mut all.limit_ranges, range.meta.handle(), range);
}

pub fn runtime_class(root: Field, meta: Meta) {
    root.with_keys(RUNTIME_CLASS);
    let scheduling = root.get("scheduling").with_keys(keys!(nodeSelector tolerations));
    let class = RuntimeClass {
        meta,
        overhead: amounts(root.get("overhead").with_keys(keys!(podFixed)).get("podFixed")),
        node_selector: labels(scheduling.get("nodeSelector")),
        tolerations: tolerations(scheduling.get("tolerations")),
    };
    root.object.keep(|all| &mut all.runtime_classes, class.meta.handle(), class);
}

pub fn priority_class(root: Field, meta: Meta) {
    root.with_keys(PRIORITY_CLASS);
    let value = root.get("value").integer(i32::MIN.into()..=i32::MAX.into()).unwrap_or(0) as i32;
    let class = PriorityClass { meta, value, global_default: root.get("globalDefault").is_true() };
    root.object.keep(|all| &mut all.priority_classes, class.meta.handle(), class);
}
