//! The kubelet settings that decide a node's allocatable resources.

use alloc::format;
use alloc::vec::Vec;

use super::common::amount;
use crate::base::names;
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Intent, Literal, Remedy};
use crate::base::symbol::Sym;
use crate::manifest::field::{Field, Judge, Keys, alternatives, keys};
use crate::manifest::model::{Amount, Kubelet, Threshold};
use crate::manifest::{guess, syntax};

/// With a Provisioner's one extra key at the end.
const KUBELET_ALPHA: Keys = keys!(
    maxPods podsPerCore kubeReserved systemReserved evictionHard evictionSoft evictionSoftGracePeriod
    evictionMaxPodGracePeriod clusterDNS cpuCFSQuota imageGCHighThresholdPercent imageGCLowThresholdPercent
    containerRuntime
);
pub const KUBELET: Keys = KUBELET_ALPHA.split_at(KUBELET_ALPHA.len() - 1).0;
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
    let alpha = field.object.kind == "Provisioner";
    field.present()?.with_keys(if alpha { KUBELET_ALPHA } else { KUBELET });
    check_unread(field, alpha);
    let count = |key| field.get(key).judged_by(Judge::ApiServer).count_at();
    Some(Kubelet {
        max_pods: count("maxPods"),
        pods_per_core: count("podsPerCore"),
        kube_reserved: reserved(field.get("kubeReserved"), alpha),
        system_reserved: reserved(field.get("systemReserved"), alpha),
        eviction_hard: thresholds(field.get("evictionHard")),
        eviction_soft: thresholds(field.get("evictionSoft")),
    })
}

/// The settings that change no plan, but can have the object refused.
fn check_unread(field: Field, alpha: bool) {
    field.get("clusterDNS").syms();
    field.get("cpuCFSQuota").bool();
    field
        .get("evictionMaxPodGracePeriod")
        .judged_by(Judge::ApiServer)
        .integer(i32::MIN.into()..=i32::MAX.into());
    let [high, low] = ["imageGCHighThresholdPercent", "imageGCLowThresholdPercent"].map(|key| field.get(key));
    let percent = |field: Field| field.judged_by(Judge::ApiServer).on_scale(0, 100);
    let (soft, grace) = (field.get("evictionSoft"), field.get("evictionSoftGracePeriod"));
    entries_among(grace, SIGNALS).for_each(|(_, period)| _ = period.str());
    let percents = percent(high).zip(percent(low));
    if alpha {
        field.get("containerRuntime").str();
        return;
    }
    if let Some((upper, lower)) = percents.filter(|(upper, lower)| upper <= lower) {
        let changes =
            [high.set(Literal::bare(lower)).changes, low.set(Literal::bare(upper)).changes].concat();
        let swap = Remedy::new(Intent::Slip, "Swap the two image GC thresholds.".into(), changes);
        high.invalid(&format!("above imageGCLowThresholdPercent, which is {lower}"))
            .and_at(low.origin())
            .mended_by((upper < lower).then_some(swap));
    }
    for signal in SIGNALS {
        for (own, other) in [(soft, grace), (grace, soft)] {
            // A misspelt signal is reported by itself, and is probably the partner.
            let is_clean = other.entries().all(|(key, _)| SIGNALS.contains(&key));
            if own.has(signal) && !other.has(signal) && is_clean {
                let field = own.get(signal);
                let remedy = match other.key() {
                    "evictionSoft" => field.remove(Intent::Dropped),
                    _ => Remedy { intent: Intent::Widened, ..other.get(signal).set("1m") },
                };
                field
                    .fault(
                        "invalid-value",
                        &format!("has no entry in {}, but the two come in pairs", other.key()),
                    )
                    .mended_by([remedy]);
            }
        }
    }
}

fn entries_among<'a>(field: Field<'a>, known: Keys) -> impl Iterator<Item = (&'a str, Field<'a>)> {
    field.scalar_entries().filter(|(_, value)| value.is_present()).inspect(move |&(key, value)| {
        if !known.contains(&key) {
            // Reservations are named by resource and thresholds by signal, which invites a mix-up.
            let stem = |name: &'a str| name.split('.').next().unwrap_or_default();
            let meant =
                guess::choice(key, known).or(known.iter().copied().find(|name| stem(name) == stem(key)));
            value
                .fault("invalid-value", &format!("is not allowed: the key must be {}", alternatives(known)))
                .mended_by(meant.filter(|meant| !field.has(meant)).map(|meant| value.rename(meant)));
        }
    })
}

fn reserved(field: Field, alpha: bool) -> Vec<Amount> {
    let read = |(resource, value): (&str, Field)| {
        if !alpha && value.str()?.starts_with('-') {
            return value.invalid("zero or more").none();
        }
        amount(resource, value.judged_by(Judge::ApiServer)).filter(|_| resource != "pid")
    };
    entries_among(field, RESERVED).filter_map(read).collect()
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
    let text = value.str()?;
    let Some(number) = text.strip_suffix('%') else {
        // The CRDs let an empty threshold through.
        let judged = if text.is_empty() { value.judged_by(Judge::Dryfit) } else { value };
        return judged.quantity().map(Threshold::Absolute);
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
    let is_short = syntax::is_decimal(number) && (whole.len() <= 2 || whole == "100") && fraction.len() <= 2;
    let percent = Quantity::parse(number)
        .filter(|percent| (Quantity::ZERO..=Quantity::units(100)).contains(percent))
        .filter(|_| is_short || value.object.kind == "Provisioner");
    let expected = "a quantity, or a percentage from 0% to 100% with at most two decimals";
    percent.map(Threshold::Percent).or_else(|| value.invalid(expected).none())
}
