//! The parts that many kinds share: metadata, labels, resource lists, taints and conditions.

use alloc::vec::Vec;

use crate::base::decimal;
use crate::base::order::Order;
use crate::base::origin::At;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{Amount, ApiVersion, Effect, Label, Labels, Meta, ObjectRef, Taint};
use crate::manifest::{guess, syntax};
use crate::yaml::{Scalar, Value};

pub const METADATA: Keys = keys!(
    name generateName namespace labels annotations ownerReferences finalizers uid resourceVersion generation
    creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink clusterName
);

pub const TOP: Keys = keys!(apiVersion kind metadata spec status);
pub const TAINT: Keys = keys!(key value effect timeAdded);

pub const EFFECTS: &[(&str, Effect)] = &[
    ("NoSchedule", Effect::NoSchedule),
    ("PreferNoSchedule", Effect::PreferNoSchedule),
    ("NoExecute", Effect::NoExecute),
];

pub fn meta(root: Field) -> Meta {
    let object = root.object;
    let metadata = root.get("metadata").with_keys(METADATA);
    let name = metadata.get("name").unless_blank();
    let name = name.present().or(metadata.get("generateName").unless_blank().present()).unwrap_or(name);
    if !object.is_scenario() && name.required().str().is_some_and(|text| text.len() > 253) {
        name.invalid("at most 253 characters long");
    }
    if object.is_custom() {
        check_name(name);
    }
    check_annotations(metadata);
    check_namespace(metadata.get("namespace"));
    let owners: Vec<Field> = metadata.get("ownerReferences").items().collect();
    let owner = owners.iter().find(|owner| owner.get("controller").is_true()).or(owners.first());
    Meta {
        name: root.intern(object.name),
        namespace: root.intern(object.namespace),
        labels: labels(metadata.get("labels")),
        owner: owner.and_then(|&owner| object_ref(owner)),
        created: metadata.get("creationTimestamp").sym(),
        deleting: metadata.get("deletionTimestamp").is_present(),
        origin: name.origin(),
    }
}

fn check_namespace(field: Field) {
    let is_name = |text: &str| text.len() <= 63 && !text.contains('.') && syntax::is_domain(text);
    // A kind that has no namespace ignores the field.
    let used = field.str().filter(|text| *text == field.object.namespace && !text.is_empty());
    if let Some(text) = used.filter(|it| !is_name(it) && !guess::is_placeholder(it)) {
        let meant = text.trim_matches([' ', '.']).to_ascii_lowercase().replace(['_', '.'], "-");
        field
            .invalid("at most 63 lower-case letters, digits and -, with a letter or digit at each end")
            .mended_by(is_name(&meant).then(|| field.set(meant)));
    }
}

fn check_name(field: Field) {
    // A generated name gets a suffix, so its stem may end in a hyphen.
    let is_name =
        |text: &str| syntax::is_domain(text) || (text.ends_with('-') && field.key() == "generateName");
    match field.str().filter(|text| !is_name(text)) {
        Some(text) if guess::is_placeholder(text) => field.cut_out(None),
        Some(text) => {
            let meant =
                Some(guess::label_name(text).to_ascii_lowercase().replace('_', "-")).filter(|it| is_name(it));
            field
                .invalid("lower-case letters, digits, - and ., with a letter or digit at each end")
                .mended_by(meant.map(|meant| field.set(meant)));
        }
        None => {}
    }
}

pub fn check_annotations(metadata: Field) {
    if !metadata.object.is_live() {
        check_strings(metadata.get("annotations"));
    }
}

/// A map of strings that is not read.
pub fn check_strings(map: Field) {
    map.scalar_entries().for_each(|(_, value)| _ = value.str());
}

/// The `spec` of an object that has the usual top-level keys.
pub fn spec(root: Field) -> Field {
    root.with_keys(TOP).get("spec")
}

/// The version of one of Karpenter's kinds.
pub fn api_version(root: Field) -> At<ApiVersion> {
    root.get("apiVersion").at(match root.object.version {
        "v1" => ApiVersion::V1,
        "v1beta1" => ApiVersion::V1beta1,
        _ => ApiVersion::V1alpha5,
    })
}

pub fn object_ref(field: Field) -> Option<ObjectRef> {
    let (kind, name) = (field.present()?.get("kind").required().sym(), field.get("name").required().sym());
    Some(ObjectRef { kind, name, origin: field.origin() })
}

pub fn labels(field: Field) -> Labels {
    let label = |(key, value): (&str, Field)| Label {
        key: value.intern(key),
        value: value.sym(),
        origin: value.origin(),
    };
    let known = field.scalar_entries().filter(|(key, value)| !value.is_unknown_value_of(key));
    let mut labels: Vec<Label> = known.map(label).collect();
    // In order, each insertion is an append.
    labels.order_by_key(|label| label.key);
    labels.into_iter().collect()
}

/// A resource list, sorted by resource.
pub fn amounts(field: Field) -> Vec<Amount> {
    let mut amounts: Vec<Amount> =
        field.scalar_entries().filter_map(|(resource, value)| amount(resource, value)).collect();
    amounts.order_by_key(|amount| amount.resource);
    amounts
}

pub fn amount(resource: &str, value: Field) -> Option<Amount> {
    Some(Amount { quantity: value.quantity()?, resource: value.intern(resource), origin: value.origin() })
}

pub fn taints(field: Field) -> Vec<Taint> {
    field.list(|taint| {
        taint.with_keys(TAINT);
        let (key, value) = (taint.get("key").required_name(), taint.get("value").sym());
        let effect = taint.get("effect").required_like(|| Some("NoSchedule".into())).choice(EFFECTS)?;
        Some(Taint { key: key?.value, value, effect, origin: taint.origin() })
    })
}

/// The condition of that type, with its status.
pub fn condition<'a>(status: Field<'a>, wanted: &str) -> Option<(Field<'a>, &'a str)> {
    let condition = status.get("conditions").items().find(|item| item.get("type").str() == Some(wanted))?;
    // A status is written by a controller and never applied, so an unquoted True is no fault.
    let status = match &condition.get("status").node()?.value {
        Value::Scalar(Scalar::Bool(true), _) => "True",
        Value::Scalar(Scalar::Bool(false), _) => "False",
        _ => condition.get("status").str()?,
    };
    Some((condition, status))
}

/// A decimal amount of money, in millionths.
pub fn millionths(text: &str) -> Option<u64> {
    let amount = decimal::parse(text).filter(|amount| (0.0..1e9).contains(amount))?;
    Some((amount * 1e6 + 0.5) as u64)
}
