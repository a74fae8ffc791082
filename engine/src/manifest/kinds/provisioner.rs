//! Provisioners, which came before NodePools. Their CRD checks types, and Karpenter's webhook values.

use alloc::format;
use alloc::vec::Vec;

use super::common::{self, amounts, api_version, check_strings, labels, taints};
use super::expression::{Dialect, expressions};
use super::kubelet::kubelet;
use super::node_pool::{class_name, weight};
use super::node_template::template_spec;
use crate::base::names;
use crate::base::origin::At;
use crate::base::remedy::Intent;
use crate::base::symbol::Sym;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{
    ApiVersion, Disruption, Expression, Lifetime, Meta, NodeClass, NodePool, Operator, Policy,
};

pub const SPEC: Keys = keys!(
    requirements labels annotations taints startupTaints provider providerRef kubeletConfiguration limits weight
    consolidation ttlSecondsAfterEmpty ttlSecondsUntilExpired
);

pub fn provisioner(root: Field, meta: Meta) {
    let spec = common::spec(root).judged_by(Judge::Both).with_keys(SPEC);
    root.object.reader.manifests().providers.karpenter_pool = true;
    let limits = spec.get("limits").judged_by(Judge::ApiServer).with_keys(keys!(resources));
    check_strings(spec.get("annotations"));
    let consolidates = spec.get("consolidation").with_keys(keys!(enabled)).get("enabled").is_true();
    let seconds = |key| spec.get(key).at(spec.get(key).integer(i64::MIN..=i64::MAX));
    let (after_empty, expire_after) = (seconds("ttlSecondsAfterEmpty"), seconds("ttlSecondsUntilExpired"));
    let mut disruption = Disruption { budgets: Vec::new(), ..Disruption::default() };
    if !consolidates {
        (disruption.policy, disruption.consolidate_after) =
            (At::new(Policy::WhenEmpty, after_empty.origin), after_empty);
    }
    let requirements = expressions(spec.get("requirements"), Dialect::Karpenter(ApiVersion::V1alpha5));
    let (provider, reference) = (spec.get("provider"), spec.get("providerRef"));
    if provider.mapping().is_some() && reference.is_present() {
        provider
            .fault("invalid-value", "is set beside spec.providerRef, but only one of the two is allowed")
            .mended_by([provider.remove(Intent::Dropped)]);
    }
    let inline = provider.mapping().map(|_| {
        let name = provider.intern(&format!("{} (inline provider)", root.object.name));
        let meta = Meta { name, origin: provider.origin(), ..Meta::default() };
        NodeClass {
            inline: true,
            ..template_spec(provider.judged_by(Judge::Karpenter), meta, api_version(root))
        }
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
        disruption,
        lifetime: Lifetime { expire_after, ..Lifetime::default() },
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
