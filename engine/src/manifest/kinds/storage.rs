//! Volumes, their claims and their classes.

use alloc::vec::Vec;

use super::common;
use super::expression::has_unknown_values;
use super::expression::node_terms;
use crate::base::finding::Severity;
use crate::base::names;
use crate::base::origin::At;
use crate::base::symbol::Sym;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{
    CsiNode, Expression, Meta, NodeTerm, Operator, StorageClass, Volume, VolumeClaim, VolumeClaimSpec,
};

pub const CLAIM: Keys = keys!(
    accessModes resources storageClassName volumeName volumeMode selector dataSource dataSourceRef
    volumeAttributesClassName
);
pub const VOLUME: Keys = keys!(nodeAffinity storageClassName awsElasticBlockStore hostPath);
pub const CLASS: Keys = keys!(
    apiVersion kind metadata provisioner parameters reclaimPolicy mountOptions allowVolumeExpansion
    volumeBindingMode allowedTopologies
);

fn annotation<'a>(object: Field<'a>, key: &'a str) -> Field<'a> {
    object.get("metadata").get("annotations").get(key)
}

/// The in-tree plugin and EKS Auto Mode's driver make the same volumes as the EBS driver.
fn driver(name: Field) -> Sym {
    match name.str() {
        Some("kubernetes.io/aws-ebs" | "ebs.csi.eks.amazonaws.com") => names::EBS_DRIVER,
        _ => name.sym(),
    }
}

pub fn claim(root: Field, meta: Meta) {
    let phase = root.get("status").get("phase").str();
    let claim = VolumeClaim {
        meta,
        spec: claim_spec(root),
        bind_completed: annotation(root, "pv.kubernetes.io/bind-completed").is_present()
            || phase == Some("Bound"),
        live: phase.is_some() || root.object.is_live(),
        lost: phase == Some("Lost"),
    };
    root.object.keep(|all| &mut all.volume_claims, claim.meta.handle(), claim);
}

/// The spec of a claim, or of a template for one.
pub fn claim_spec(claim: Field) -> VolumeClaimSpec {
    const MODES: Keys = keys!(ReadWriteOnce ReadOnlyMany ReadWriteMany ReadWriteOncePod);
    let spec = common::spec(claim).with_keys(CLAIM);
    spec.unread(keys!(resources), keys!(storageClassName volumeName accessModes));
    // The old annotation still takes precedence over the field.
    let legacy = annotation(claim, "volume.beta.kubernetes.io/storage-class");
    let class = legacy.present().or(spec.get("storageClassName").present());
    spec.get("selector")
        .not_modelled(Severity::Note, "it does not narrow the volumes that the claim can bind to");
    VolumeClaimSpec {
        storage_class: class.map(|class| class.at(class.sym())),
        volume_name: spec.get("volumeName").name(),
        single_pod: spec
            .get("accessModes")
            .words()
            .filter(|mode| mode.one_of(MODES) == Some("ReadWriteOncePod"))
            .count()
            > 0,
        origin: spec.origin(),
    }
}

pub fn volume(root: Field, meta: Meta) {
    let spec = common::spec(root).with_near_keys(VOLUME);
    spec.unread(keys!(csi awsElasticBlockStore local capacity claimRef), keys!(nodeAffinity));
    let in_tree = spec.get("awsElasticBlockStore").is_present();
    let volume = Volume {
        meta,
        driver: if in_tree { names::EBS_DRIVER } else { driver(spec.get("csi").get("driver")) },
        claim: spec.get("claimRef").get("name").name().map(|name| {
            (spec.get("claimRef").get("namespace").name().map_or(names::DEFAULT, |it| it.value), name)
        }),
        storage_class: spec.get("storageClassName").sym(),
        local: spec.get("local").is_present() || spec.get("hostPath").is_present(),
        node_affinity: node_terms(spec.get("nodeAffinity").with_keys(keys!(required)).get("required")),
    };
    root.object.keep(|all| &mut all.volumes, volume.meta.handle(), volume);
}

pub fn class(root: Field, meta: Meta) {
    root.with_keys(CLASS).unread(keys!(parameters), keys!(volumeBindingMode allowedTopologies));
    let field = root.get("provisioner");
    let mut provisioner = field.required_name().unwrap_or_default();
    provisioner.value = driver(field);
    let mode = root.get("volumeBindingMode");
    let waits = mode.choice(&[("Immediate", false), ("WaitForFirstConsumer", true)]);
    let defaults =
        ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
    let class = StorageClass {
        provisioner,
        waits_for_consumer: waits.map_or(At::new(false, meta.origin), |waits| mode.at(waits)),
        is_default: defaults.iter().any(|key| annotation(root, key).str() == Some("true")),
        allowed_topologies: root.get("allowedTopologies").items().map(topology_term).collect(),
        meta,
    };
    root.object.keep(|all| &mut all.storage_classes, class.meta.handle(), class);
}

fn topology_term(term: Field) -> NodeTerm {
    let expressions =
        term.with_keys(keys!(matchLabelExpressions)).get("matchLabelExpressions").list(|item| {
            item.with_keys(keys!(key values));
            let values = item.get("values").required().words().filter_map(Field::required_name).collect();
            let key = item.get("key").required_name()?;
            let is_unknown = has_unknown_values(item, Operator::In);
            let (operator, values) =
                if is_unknown { (Operator::Exists, Vec::new()) } else { (Operator::In, values) };
            Some(Expression { key, operator, values, min_values: None, origin: item.origin() })
        });
    NodeTerm { expressions, origin: term.origin(), ..NodeTerm::default() }
}

pub fn csi_node(root: Field, meta: Meta) {
    let drivers = common::spec(root).with_keys(keys!(drivers)).get("drivers");
    let limits = drivers.list(|item| {
        Some((driver(item.get("name").required()), item.get("allocatable").get("count").count_at()?))
    });
    root.object.keep(|all| &mut all.csi_nodes, meta.handle(), CsiNode { meta, limits });
}
