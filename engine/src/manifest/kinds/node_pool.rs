//! NodePools.

use alloc::vec::Vec;

use super::auto_mode;
use super::common::{self, amounts, api_version, check_annotations};
use super::disruption::{self, duration};
use super::disruption_marks::stamp;
use super::expression::Dialect;
use super::kubelet::kubelet;
use super::requirements::{requirements, taints, template_labels};
use crate::base::origin::At;
use crate::base::remedy::{Intent, Literal};
use crate::base::spelling;
use crate::base::symbol::Sym;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{ApiVersion, Disruption, Lifetime, Meta, NodePool};
use crate::yaml::{Scalar, Value};

pub const SPEC: Keys = keys!(template disruption limits weight replicas);
pub const SPEC_BETA: Keys = keys!(template disruption limits weight);
pub const NODE: Keys =
    keys!(requirements nodeClassRef taints startupTaints expireAfter terminationGracePeriod);
pub const NODE_BETA: Keys = keys!(requirements nodeClassRef taints startupTaints kubelet resources);
pub const REFERENCE: Keys = keys!(group kind name);
pub const REFERENCE_BETA: Keys = keys!(apiVersion kind name);
pub const AWS_GROUP: &str = "karpenter.k8s.aws";

pub fn node_pool(root: Field, meta: Meta) {
    let api = api_version(root);
    let v1 = api.value == ApiVersion::V1;
    let spec = common::spec(root).required().with_keys(if v1 { SPEC } else { SPEC_BETA });
    let template = spec.get("template").required().with_keys(keys!(metadata spec));
    let metadata = template.get("metadata").with_keys(keys!(labels annotations));
    let node = template.get("spec").required().with_keys(if v1 { NODE } else { NODE_BETA });
    let list = node.get("requirements").required_like(|| Some(Literal::List(Vec::new())));
    let replicas = v1.then(|| spec.get("replicas").count_at()).flatten();
    if replicas.is_some() {
        check_static(spec);
    }

    let group = node.get("nodeClassRef").get("group");
    let auto_mode = (v1 && group.str() == Some(auto_mode::GROUP)).then(|| group.origin());
    match auto_mode {
        Some(_) => root.object.reader.manifests().providers.auto_mode_pool = true,
        None => root.object.reader.manifests().providers.karpenter_pool = true,
    }

    let mut pool = NodePool {
        shut: None,
        meta,
        api,
        weight: weight(spec),
        replicas,
        limits: amounts(spec.get("limits")),
        labels: template_labels(metadata.get("labels")),
        requirements: requirements(list, Dialect::Karpenter(api.value)),
        default_requirements: Vec::new(),
        taints: taints(node.get("taints")),
        startup_taints: taints(node.get("startupTaints")),
        node_class: class_name(node.get("nodeClassRef").expected()),
        auto_mode,
        kubelet: (!v1).then(|| kubelet(node.get("kubelet"))).flatten(),
        disruption: Disruption::default(),
        lifetime: Lifetime::default(),
        stamp: stamp(root),
    };
    check_annotations(metadata);
    pool.disruption = disruption::read(spec.get("disruption"), v1);
    pool.lifetime = lifetime(if v1 { node } else { spec.get("disruption") });
    let resources = node.get("resources");
    if !v1 && resources.mapping().is_some() && resources.size() > 0 {
        resources
            .fault("invalid-value", "is set, but only a NodeClaim may have requests")
            .mended_by([resources.remove(Intent::Dropped)]);
    }
    root.object.keep(|all| &mut all.pools, pool.meta.handle(), pool);
}

pub fn weight(spec: Field) -> Option<At<u32>> {
    let field = spec.get("weight").judged_by(Judge::ApiServer);
    // No weight ranks below 1, which is what 0 asks for.
    if field.node().is_some_and(|node| matches!(node.value, Value::Scalar(Scalar::Integer(0), _))) {
        return field.invalid("from 1 to 100, or left out").mended_by([field.remove(Intent::Slip)]).none();
    }
    field.on_scale(1, 100).map(|weight| field.at(weight))
}

pub fn lifetime(node: Field) -> Lifetime {
    let usual = Lifetime::default();
    Lifetime {
        expire_after: duration(node.get("expireAfter"), true).unwrap_or(usual.expire_after),
        grace: duration(node.get("terminationGracePeriod"), false).unwrap_or(usual.grace),
    }
}

/// Reads a `nodeClassRef` or a `providerRef`.
pub fn class_name(reference: Field) -> Option<At<Sym>> {
    if reference.present()?.object.version != "v1" {
        reference.with_keys(REFERENCE_BETA).get("apiVersion").str();
        reference.get("kind").str();
        return reference.get("name").judged_by(Judge::Both).required_name();
    }
    let group = reference.with_keys(REFERENCE).get("group").expected_like(Some(AWS_GROUP.into()));
    let (own_group, own_kind) = match group.str() {
        Some(auto_mode::GROUP) => (auto_mode::GROUP, "NodeClass"),
        _ => (AWS_GROUP, "EC2NodeClass"),
    };
    let kind = reference.get("kind").expected_like(Some(own_kind.into()));
    for (field, wanted) in [(group, own_group), (kind, own_kind)] {
        let Some(text) = field.str().filter(|&text| text != wanted) else { continue };
        let by_schema = text.is_empty() || (wanted == AWS_GROUP && text.contains('/'));
        // Another cloud's pool is no slip.
        let is_foreign =
            group.str().is_some_and(|it| it != own_group && it.contains('.') && !is_aws_group(it));
        field
            .judged_by(if by_schema { Judge::ApiServer } else { Judge::Karpenter })
            .invalid(wanted)
            .mended_by((!is_foreign).then(|| field.set(wanted)));
    }
    reference.get("name").required_name()
}

fn is_aws_group(group: &str) -> bool {
    spelling::nearest(group.split('/').next().unwrap_or_default(), [AWS_GROUP, "karpenter.sh"]).is_some()
}

fn check_static(spec: Field) {
    let limits = spec.get("limits").entries().filter(|&(resource, _)| resource != "nodes");
    for field in limits.map(|(_, limit)| limit).chain([spec.get("weight")]).filter_map(Field::present) {
        field
            .fault(
                "invalid-value",
                "is set, but a pool with spec.replicas may have no weight and no limit but nodes",
            )
            .and_at(spec.get("replicas").origin())
            .mended_by([field.remove(Intent::Dropped)]);
    }
}
