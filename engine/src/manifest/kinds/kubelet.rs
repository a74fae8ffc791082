//! The kubelet settings that decide a node's allocatable resources.

use alloc::format;
use alloc::vec::Vec;

use super::common::amount;
use crate::base::names;
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::manifest::field::{Field, alternatives};
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{Amount, Kubelet, Threshold};

pub const KUBELET: Keys = keys!(
    maxPods podsPerCore kubeReserved systemReserved evictionHard evictionSoft evictionSoftGracePeriod
    evictionMaxPodGracePeriod clusterDNS containerRuntime cpuCFSQuota imageGCHighThresholdPercent
    imageGCLowThresholdPercent
);
const RESERVED: Keys = &["cpu", "memory", "ephemeral-storage", "pid"];
const SIGNALS: Keys = &[
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "pid.available",
];

pub fn kubelet(field: Field) -> Option<Kubelet> {
    field.present()?.with_keys(KUBELET);
    Some(Kubelet {
        max_pods: field.get("maxPods").count_at(),
        pods_per_core: field.get("podsPerCore").count_at(),
        kube_reserved: reserved(field.get("kubeReserved")),
        system_reserved: reserved(field.get("systemReserved")),
        eviction_hard: thresholds(field.get("evictionHard")),
        eviction_soft: thresholds(field.get("evictionSoft")),
    })
}

/// The CRDs refuse any other key in these maps, and since v1 any value but a string.
fn entries_among<'a>(field: Field<'a>, known: Keys) -> impl Iterator<Item = (&'a str, Field<'a>)> {
    field.entries().inspect(move |(key, value)| {
        if value.object.version == "v1" {
            value.str();
        }
        if !known.contains(key) {
            value.fault("invalid-value", &format!("is not allowed: the key must be {}", alternatives(known)));
        }
    })
}

fn reserved(field: Field) -> Vec<Amount> {
    let entries = entries_among(field, RESERVED).filter(|&(resource, _)| resource != "pid");
    entries.filter_map(|(resource, value)| amount(resource, value)).collect()
}

fn thresholds(field: Field) -> Vec<(Sym, At<Threshold>)> {
    let read = |(signal, value): (&str, Field)| {
        let threshold = threshold(value)?;
        let resource = match signal {
            "memory.available" => names::MEMORY,
            "nodefs.available" => names::EPHEMERAL_STORAGE,
            _ => return None,
        };
        Some((resource, value.at(threshold)))
    };
    entries_among(field, SIGNALS).filter_map(read).collect()
}

fn threshold(value: Field) -> Option<Threshold> {
    let Some(number) = value.text()?.strip_suffix('%') else {
        return value.quantity().map(Threshold::Absolute);
    };
    let percent =
        Quantity::parse(number).filter(|percent| (Quantity::ZERO..=Quantity::units(100)).contains(percent));
    percent.map(Threshold::Percent).or_else(|| value.invalid("a quantity, or a percentage from 0% to 100%"))
}
