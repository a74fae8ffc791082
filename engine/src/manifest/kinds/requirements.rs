//! The label keys and values that Karpenter's CRDs take in requirements, labels and taints.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::common::{self, labels};
use super::expression::{Dialect, expressions};
use crate::base::remedy::{Intent, Remedy};
use crate::base::symbol::Sym;
use crate::base::{names, spelling};
use crate::manifest::field::Field;
use crate::manifest::model::{Expression, Labels, Taint};
use crate::manifest::object::Object;
use crate::manifest::{guess, syntax};

/// The most requirements, and the most labels, that any release's CRD takes.
const MOST_ITEMS: usize = 100;
const LONGEST_KEY: usize = 316;
const LONGEST_VALUE: usize = 63;
const KEY_FORM: &str = "a label key: letters, digits, -, _ and ., after an optional lower-case domain and /";

pub fn requirements(list: Field, dialect: Dialect) -> Vec<Expression> {
    let read = expressions(list.at_most(MOST_ITEMS), dialect);
    for item in list.items() {
        let field = item.get("key");
        let Some(key) = field.str() else { continue };
        if key.len() > LONGEST_KEY {
            field.invalid(&format!("at most {LONGEST_KEY} characters long"));
        } else if !syntax::is_label_key(key) {
            field.invalid(KEY_FORM).mended_with(|| Some(field.set(meant_key(item.object, key)?)));
        } else if let Some((problem, remedy)) = restriction(item, key, |meant| field.set(meant)) {
            field.fault("restricted-key", &format!("is {key}, which {problem}")).mended_by(remedy);
        }
    }
    read
}

/// The CRDs check the form of a label's value, but leave that of its key to Karpenter.
pub fn template_labels(map: Field) -> Labels {
    for (key, field) in map.at_most(MOST_ITEMS).scalar_entries().filter(|(_, field)| field.is_present()) {
        if let Some((problem, remedy)) = restriction(field, key, |meant| field.rename(&meant)) {
            field.fault("restricted-key", &problem).mended_by(remedy);
        }
        let is_value = |text: &str| text.len() <= LONGEST_VALUE && syntax::is_label_name(text);
        if let Some(value) = field.str().filter(|value| !value.is_empty() && !is_value(value)) {
            let meant = Some(guess::label_name(value)).filter(|meant| is_value(meant));
            field
                .invalid("at most 63 letters, digits, -, _ and ., with a letter or digit at each end")
                .mended_by(meant.map(|meant| field.set(meant)));
        }
    }
    labels(map)
}

pub fn taints(list: Field) -> Vec<Taint> {
    for taint in list.items() {
        let (key, value, added) = (taint.get("key"), taint.get("value"), taint.get("timeAdded"));
        if let Some(text) = key.str().filter(|text| !text.is_empty() && !syntax::is_label_key(text)) {
            key.invalid(KEY_FORM).mended_with(|| {
                // As `kubectl taint` takes it.
                let (name, rest) = text.split_once('=').filter(|_| !value.is_present())?;
                let mut remedy = key.set(name);
                remedy.changes.extend(value.set(rest.split(':').next()?).changes);
                Some(Remedy { description: format!("Split {text} into a key and a value."), ..remedy })
            });
        }
        match value.str() {
            Some("") => {
                _ = value.invalid("left out, if there is none").mended_by([value.remove(Intent::Slip)])
            }
            Some(text) if !syntax::is_label_key(text) => {
                value.invalid("letters, digits, -, _ and ., with a letter or digit at each end");
            }
            _ => {}
        }
        if added.str().is_some_and(|text| !syntax::is_timestamp(text)) {
            added.invalid("a time such as 2026-01-02T03:04:05Z");
        }
    }
    common::taints(list)
}

/// Why `key` is refused, and how to mend `entry`, which is its requirement or its label.
fn restriction(
    entry: Field,
    key: &str,
    change: impl Fn(String) -> Remedy,
) -> Option<(String, Option<Remedy>)> {
    let object = entry.object;
    // The CRD that stored it may be of a later release, with more keys.
    if object.is_live() {
        return None;
    }
    let symbol = entry.intern(key);
    let is_pool_name = [names::NODE_POOL, names::PROVISIONER_NAME].contains(&symbol);
    if symbol == names::HOSTNAME || (is_pool_name && object.kind == "NodePool") {
        let intent = if is_pool_name { Intent::Slip } else { Intent::Dropped };
        return Some(("is restricted: Karpenter sets that label itself".into(), Some(entry.remove(intent))));
    }
    let domain = restricted_domain(object, key).filter(|_| !is_allowed(object, symbol))?;
    if names::is_well_known(symbol) || symbol == names::NODE_CLASS {
        let problem = format!("is not among the keys that a {} {} may use", object.version, object.kind);
        return Some((problem, Some(entry.remove(Intent::Dropped))));
    }
    let meant = meant_key(object, key);
    let hint = meant.as_ref().map(|meant| format!(". Did you mean {meant}?")).unwrap_or_default();
    Some((format!("is restricted: only well-known keys may be under {domain}{hint}"), meant.map(change)))
}

/// The CRDs test a plain suffix, so `notkarpenter.sh` counts.
fn restricted_domain(object: &Object, key: &str) -> Option<&'static str> {
    let domain = key.split('/').next()?;
    let among = |parents: &[&'static str]| parents.iter().copied().find(|parent| domain.ends_with(parent));
    let open = among(&["node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io"]).is_some();
    let auto_mode = object.reader.manifests().symbols.is_auto_mode();
    among(if auto_mode { &["karpenter.sh"] } else { &["karpenter.sh", "karpenter.k8s.aws"] }).or(among(&[
        "kubernetes.io",
        "k8s.io",
    ])
    .filter(|_| object.version == "v1beta1" && !open))
}

fn is_allowed(object: &Object, key: Sym) -> bool {
    let of_launch = (names::TENANCY..=names::PLACEMENT_PARTITION).contains(&key);
    match key {
        names::PROVISIONER_NAME | names::INSTANCE_PODS => false,
        names::NODE_POOL => object.kind != "NodePool",
        names::NODE_CLASS | names::INSTANCE_FLEX | names::CPU_CLOCK => object.version != "v1beta1",
        _ if of_launch => object.version == "v1",
        _ => names::is_well_known(names::unalias(key)),
    }
}

/// The well-known key of that name under any prefix, or one that is spelt nearly so.
fn meant_key(object: &Object, key: &str) -> Option<String> {
    let symbols = &object.reader.manifests().symbols;
    let known = || names::well_known().filter(|&key| is_allowed(object, key)).map(|key| &symbols[key]);
    fn name(key: &str) -> &str {
        key.rsplit('/').next().unwrap_or_default().trim()
    }
    let own = name(key);
    let short = |key| name(key).trim_start_matches("instance-");
    let by_name = || {
        let nearest = spelling::nearest(own, known().map(name))?;
        known().find(|key| name(key) == nearest)
    };
    let same = known().find(|key| name(key) == own || short(key) == own.trim_start_matches("instance-"));
    same.or_else(by_name).map(String::from)
}
