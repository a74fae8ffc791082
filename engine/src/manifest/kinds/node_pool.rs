//! NodePools, and the Provisioners that came before them.

use alloc::format;
use alloc::vec::Vec;

use super::common::{self, amounts, api_version, labels, taints};
use super::expression::{Dialect, expressions};
use super::kubelet::{KUBELET, kubelet};
use super::node_class;
use crate::base::names;
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::manifest::field::Field;
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{ApiVersion, Expression, Meta, NodeClass, NodePool, Operator};

const SPEC: Keys = keys!(template disruption limits weight replicas);
const SPEC_BETA: Keys = keys!(template disruption limits weight);
const NODE: Keys = keys!(requirements nodeClassRef taints startupTaints expireAfter terminationGracePeriod);
const NODE_BETA: Keys = keys!(requirements nodeClassRef taints startupTaints kubelet resources);
const PROVISIONER: Keys = keys!(
    requirements labels annotations taints startupTaints provider providerRef kubeletConfiguration limits weight
    consolidation ttlSecondsAfterEmpty ttlSecondsUntilExpired
);
/// The most requirements, and the most labels, that any release's CRD takes on a pool.
const MAX_ITEMS: usize = 100;

pub fn node_pool(root: Field, meta: Meta) {
    let api = api_version(root);
    let v1 = api.value == ApiVersion::V1;
    let (spec_keys, node_keys) = if v1 { (SPEC, NODE) } else { (SPEC_BETA, NODE_BETA) };
    let kubelet_home =
        if v1 { "in the EC2NodeClass, under spec.kubelet" } else { "under spec.template.spec.kubelet" };
    let elsewhere = [
        (node_keys, "under spec.template.spec"),
        (spec_keys, "directly under spec"),
        (keys!(labels annotations), "under spec.template.metadata"),
        (keys!(metadata), "under spec.template"),
        (keys!(kubelet kubeletConfiguration), kubelet_home),
        (KUBELET, kubelet_home),
        (PROVISIONER, "to a Provisioner, not a NodePool"),
        (keys!(replicas expireAfter terminationGracePeriod), "there only in karpenter.sh/v1"),
    ];
    let spec = common::spec(root, spec_keys).required().with_keys_or(spec_keys, &elsewhere);
    let template = spec.get("template").required().with_keys_or(keys!(metadata spec), &elsewhere);
    let metadata = template.get("metadata").with_keys_or(keys!(labels annotations), &elsewhere);
    let node = template.get("spec").required().with_keys_or(node_keys, &elsewhere);
    let requirements = node.get("requirements").required();

    let pool = NodePool {
        meta,
        api,
        weight: weight(spec),
        replicas: v1.then(|| spec.get("replicas").count_at()).flatten(),
        limits: amounts(spec.get("limits")),
        labels: labels(metadata.get("labels")),
        requirements: expressions(requirements, Dialect::Karpenter(api.value)),
        default_requirements: Vec::new(),
        taints: taints(node.get("taints")),
        startup_taints: taints(node.get("startupTaints")),
        node_class: class_name(node.get("nodeClassRef")),
        kubelet: (!v1).then(|| kubelet(node.get("kubelet"))).flatten(),
    };
    for (field, count) in
        [(requirements, pool.requirements.len()), (metadata.get("labels"), pool.labels.iter().len())]
    {
        if count > MAX_ITEMS {
            field.fault("invalid-value", &format!("has {count} items, but may have at most {MAX_ITEMS}"));
        }
    }
    if pool.replicas.is_some() {
        check_static(spec);
    }
    check_disruption(spec.get("disruption"), v1);
    if v1 {
        check_duration(node.get("expireAfter"), true);
        check_duration(node.get("terminationGracePeriod"), false);
    }
    root.object.keep(|all| &mut all.pools, pool.meta.handle(), pool);
}

fn weight(spec: Field) -> Option<At<u32>> {
    let field = spec.get("weight");
    field.within(1, 100).map(|weight| field.at(weight))
}

fn class_name(reference: Field) -> Option<At<Sym>> {
    let group = reference.present()?.with_keys(keys!(name kind group apiVersion)).get("group");
    match group.str() {
        Some("eks.amazonaws.com") => {
            group.fault(
                "auto-mode-not-modelled",
                "is eks.amazonaws.com: this is a pool of EKS Auto Mode, which is not modelled",
            );
        }
        _ => _ = group.one_of(&["karpenter.k8s.aws"]),
    }
    reference.get("name").required_name()
}

fn check_static(spec: Field) {
    let limits =
        spec.get("limits").entries().filter(|&(resource, _)| resource != "nodes").map(|(_, limit)| limit);
    for field in limits.chain(spec.get("weight").present()) {
        field.fault(
            "invalid-value",
            "is set, but a pool with spec.replicas may have no weight and no limit but nodes",
        );
    }
}

/// Provisioning does not read these, but the API server refuses the whole pool over them.
fn check_disruption(disruption: Field, v1: bool) {
    const KEYS: Keys = keys!(consolidationPolicy consolidateAfter budgets);
    const KEYS_BETA: Keys = keys!(consolidationPolicy consolidateAfter budgets expireAfter);
    let policy = disruption.get("consolidationPolicy");
    if v1 {
        disruption.with_keys_or(KEYS, &[(keys!(expireAfter), "under spec.template.spec")]);
        if policy.str() == Some("WhenUnderutilized") {
            policy.invalid::<()>("WhenEmptyOrUnderutilized, its name in karpenter.sh/v1");
        }
        policy.one_of(keys!(WhenEmpty WhenEmptyOrUnderutilized Balanced));
        if disruption.is_present() {
            disruption.get("consolidateAfter").required();
        }
    } else {
        disruption.with_keys(KEYS_BETA);
        policy.one_of(keys!(WhenEmpty WhenUnderutilized));
        check_duration(disruption.get("expireAfter"), true);
    }
    check_duration(disruption.get("consolidateAfter"), true);
    for budget in disruption.get("budgets").items() {
        let nodes = budget.with_keys(keys!(nodes schedule duration reasons)).get("nodes");
        let is_budget = |text: &str| match text.strip_suffix('%') {
            Some(percent) => percent.parse::<u8>().is_ok_and(|percent| percent <= 100),
            None => text.parse::<u64>().is_ok(),
        };
        if nodes.str().is_some_and(|text| !is_budget(text)) {
            nodes.invalid::<()>("a count, or a percentage from 0% to 100%");
        }
        if budget.get("schedule").is_present() != budget.get("duration").is_present() {
            budget.fault(
                "invalid-value",
                "has only one of schedule and duration, but must have both or neither",
            );
        }
    }
}

fn check_duration(field: Field, may_be_never: bool) {
    let is_part = |part: &str| {
        part.strip_suffix(['h', 'm', 's'])
            .is_some_and(|count| !count.is_empty() && count.bytes().all(|byte| byte.is_ascii_digit()))
    };
    let Some(text) = field.text().filter(|&text| !(may_be_never && text == "Never")) else { return };
    if text.is_empty() || !text.split_inclusive(['h', 'm', 's']).all(is_part) {
        let never = if may_be_never { ", or Never" } else { "" };
        field.invalid::<()>(&format!("a duration in h, m and s, such as 1h30m{never}"));
    }
}

pub fn provisioner(root: Field, meta: Meta) {
    let elsewhere = [
        (keys!(template nodeClassRef disruption kubelet), "to a NodePool, not a Provisioner"),
        (KUBELET, "under spec.kubeletConfiguration"),
    ];
    let spec = common::spec(root, PROVISIONER).with_keys_or(PROVISIONER, &elsewhere);
    let limits = spec
        .get("limits")
        .with_keys_or(keys!(resources), &[(keys!(cpu memory), "under spec.limits.resources")]);
    let requirements = expressions(spec.get("requirements"), Dialect::Karpenter(ApiVersion::V1alpha5));
    let (provider, reference) = (spec.get("provider"), spec.get("providerRef"));
    if provider.is_present() && reference.is_present() {
        provider.fault("invalid-value", "is set beside spec.providerRef, but only one of the two is allowed");
    }
    let inline = provider.present().map(|provider| {
        let name = provider.intern(&format!("{} (inline provider)", root.object.name));
        let meta = Meta { name, origin: provider.origin(), ..Meta::default() };
        NodeClass { inline: true, ..node_class::template_spec(provider, meta, api_version(root)) }
    });
    let mut pool = NodePool {
        meta,
        api: api_version(root),
        weight: weight(spec),
        limits: amounts(limits.get("resources")),
        labels: labels(spec.get("labels")),
        requirements,
        taints: taints(spec.get("taints")),
        startup_taints: taints(spec.get("startupTaints")),
        node_class: inline
            .as_ref()
            .map(|class| At::new(class.meta.name, class.meta.origin))
            .or(class_name(reference)),
        kubelet: kubelet(spec.get("kubeletConfiguration")),
        ..NodePool::default()
    };
    pool.default_requirements = webhook_defaults(&pool, spec.get("requirements").present().unwrap_or(spec));
    if let Some(class) = inline {
        root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
    }
    root.object.keep(|all| &mut all.pools, pool.meta.handle(), pool);
}

fn webhook_defaults(pool: &NodePool, place: Field) -> Vec<Expression> {
    const TYPE_KEYS: &[Sym] =
        &[names::INSTANCE_TYPE, names::INSTANCE_FAMILY, names::INSTANCE_CATEGORY, names::INSTANCE_GENERATION];
    // Each default, with the keys that rule it out.
    const DEFAULTS: [(Sym, Operator, Keys, &[Sym]); 5] = [
        (names::OS, Operator::In, &["linux"], &[names::OS]),
        (names::ARCH, Operator::In, &["amd64"], &[names::ARCH]),
        (names::CAPACITY_TYPE, Operator::In, &["on-demand"], &[names::CAPACITY_TYPE]),
        (names::INSTANCE_CATEGORY, Operator::In, &["c", "m", "r"], TYPE_KEYS),
        (names::INSTANCE_GENERATION, Operator::Gt, &["2"], TYPE_KEYS),
    ];
    let origin = place.origin();
    let constrains =
        |keys: &[Sym]| pool.requirements.iter().any(|item| keys.contains(&names::unalias(item.key.value)));
    let defaults =
        DEFAULTS.into_iter().filter(|(.., keys)| !constrains(keys)).map(|(key, operator, values, _)| {
            let values = values.iter().map(|value| At::new(place.intern(value), origin)).collect();
            Expression { key: At::new(key, origin), operator, values, min_values: None, origin }
        });
    defaults.collect()
}
