//! AWSNodeTemplates, which came before EC2NodeClasses. Their CRD checks types, and Karpenter's webhook values.

use alloc::format;
use alloc::vec::Vec;

use super::block_device::block_devices;
use super::class_options;
use super::common::{self, api_version, check_strings};
use super::images::ami_family;
use super::node_class::status_subnets;
use crate::base::finding::Severity;
use crate::base::origin::At;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{AmiFamily, ApiVersion, Label, Meta, NodeClass, SelectorTerm};

pub const SPEC: Keys = keys!(
    amiFamily amiSelector subnetSelector securityGroupSelector instanceProfile launchTemplate blockDeviceMappings
    context detailedMonitoring metadataOptions tags userData apiVersion kind
);

pub fn node_template(root: Field, meta: Meta) {
    let class = NodeClass {
        subnets: status_subnets(root.get("status")),
        ..template_spec(common::spec(root).judged_by(Judge::Both), meta, api_version(root))
    };
    root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
}

/// An AWSNodeTemplate's spec, or a Provisioner's inline `provider`.
pub fn template_spec(spec: Field, meta: Meta, api: At<ApiVersion>) -> NodeClass {
    class_options::check(spec.with_keys(SPEC), api.value);
    keys!(amiSelector securityGroupSelector).iter().for_each(|key| check_strings(spec.get(key)));
    keys!(launchTemplate apiVersion kind).iter().for_each(|key| _ = spec.get(key).str());
    let launch_template = spec.get("launchTemplate");
    launch_template.not_modelled(Severity::Warning, "its image, disks and kubelet flags are unknown");
    NodeClass {
        api,
        ami_family: ami_family(spec.get("amiFamily"), api.value)
            .unwrap_or(At::new(AmiFamily::Al2, meta.origin)),
        custom_images: spec.get("amiSelector").present().or(launch_template.present()).map(Field::origin),
        subnet_terms: selector_map_terms(spec.get("subnetSelector")),
        block_devices: block_devices(spec, api.value),
        meta,
        ..NodeClass::default()
    }
}

/// A selector map's values are comma-separated alternatives, so each combination is one term.
fn selector_map_terms(selector: Field) -> Vec<SelectorTerm> {
    const MAX_TERMS: usize = 256;
    const MAX_TAGS: usize = 50;
    let Some(map) = selector.mapping() else { return Vec::new() };
    let mut terms = Vec::from([SelectorTerm { origin: selector.origin(), ..SelectorTerm::default() }]);
    for (key, field) in selector.entries() {
        let values: Vec<&str> = field.str().unwrap_or_default().split(',').map(str::trim).collect();
        if terms.len().saturating_mul(values.len()) > MAX_TERMS || map.entries().len() > MAX_TAGS {
            selector.judged_by(Judge::Dryfit).fault(
                "input-too-large",
                &format!("has more than {MAX_TAGS} tags or {MAX_TERMS} combinations of values"),
            );
            break;
        }
        let origin = field.origin();
        let narrow = |term: &SelectorTerm, value: &str| {
            let (mut term, value) = (term.clone(), field.intern(value));
            match key {
                "aws-ids" | "aws::ids" => term.id = value,
                _ => term.tags.insert(Label { key: field.intern(key), value, origin }),
            }
            term
        };
        terms = terms.iter().flat_map(|term| values.iter().map(|value| narrow(term, value))).collect();
    }
    terms
}
