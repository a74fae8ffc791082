//! Phrases for the things that messages mention.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::{Demand, Party};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{names, spelling, text};
use crate::cluster::Cluster;
use crate::cluster::class::{Ignored, VolumeFault, VolumeFaultKind};
use crate::cluster::pool::{Pool, Unready};
use crate::manifest::model::{Expression, Operator, Taint};
use crate::scheduling::resources::is_bytes;
use crate::scheduling::validation::Invalid;
use crate::solve::group::Kind;

const MEBI: i64 = Quantity::mebi(1).0;

pub fn pool(pool: &Pool, symbols: &Symbols) -> String {
    if pool.assumed {
        "the assumed NodePool".into()
    } else {
        format!("{} {}", pool.kind(), &symbols[pool.name()])
    }
}

/// A well-known key without its prefix, and any other as it is.
pub fn short_key(key: Sym, symbols: &Symbols) -> &str {
    let full = &symbols[key];
    let known = names::is_well_known(key) || key == names::HOSTNAME;
    full.split_once('/').filter(|_| known).map_or(full, |(_, name)| name)
}

/// As in `In [c, m, r]`, `Gt 4` or `Exists`.
pub fn condition(expression: &Expression, symbols: &Symbols) -> String {
    let mut values: Vec<&str> = expression.values.iter().map(|value| &symbols[value.value]).collect();
    let operator = expression.operator;
    match operator {
        Operator::Exists | Operator::DoesNotExist => format!("{operator:?}"),
        Operator::In | Operator::NotIn if values.len() > 8 => {
            let more = values.split_off(6).len();
            format!("{operator:?} [{} and {more} more]", values.join(", "))
        }
        Operator::In | Operator::NotIn => format!("{operator:?} [{}]", values.join(", ")),
        _ => format!("{operator:?} {}", values.join(", ")),
    }
}

pub fn expression(expression: &Expression, symbols: &Symbols) -> String {
    format!("{} {}", &symbols[expression.key.value], condition(expression, symbols))
}

/// As in `the pod requires`.
pub(super) fn party(demand: &Demand, symbols: &Symbols) -> String {
    match demand.by {
        Party::Pool => "the pool requires".into(),
        Party::PoolDefault => "the Provisioner's defaults require".into(),
        Party::Pod => "the pod requires".into(),
        Party::Preference => "the pod prefers".into(),
        Party::Volume(claim) => format!("volume {} requires", &symbols[claim]),
        Party::Question => "that takes".into(),
    }
}

/// As in `the pod requires kubernetes.io/arch In [arm64]`.
pub(super) fn demand(demand: &Demand, symbols: &Symbols) -> String {
    format!("{} {}", party(demand, symbols), expression(&demand.expression, symbols))
}

pub fn taint(taint: &Taint, symbols: &Symbols) -> String {
    let equals = if taint.value == names::EMPTY { "" } else { "=" };
    format!("{}{equals}{}:{:?}", &symbols[taint.key], &symbols[taint.value], taint.effect)
}

pub fn resource(resource: Sym, symbols: &Symbols) -> &str {
    if resource == names::CPU { "CPU" } else { &symbols[resource] }
}

/// Amounts in one unit, so that they compare at a glance. Bytes are rounded to Mi, the first amount
/// up and the others down, so a need that exceeds what there is never looks equal to it.
pub fn amounts<const N: usize>(resource: Sym, amounts: [Quantity; N], symbols: &Symbols) -> [String; N] {
    let all_whole = |unit: i64| amounts.iter().all(|amount| amount.0 % unit == 0);
    core::array::from_fn(|at| match amounts[at].0 {
        0 => "0".into(),
        milli if !is_bytes(resource, symbols) && all_whole(1000) => format!("{}", milli / 1000),
        milli if !is_bytes(resource, symbols) => format!("{milli}m"),
        milli if all_whole(1024 * MEBI) => format!("{}Gi", milli / 1024 / MEBI),
        milli if milli.unsigned_abs() < MEBI as u64 => amounts[at].to_bytes(),
        milli => format!("{}Mi", milli.div_euclid(MEBI) + i64::from(at == 0 && milli.rem_euclid(MEBI) > 0)),
    })
}

pub fn rule(kind: Kind) -> &'static str {
    match kind {
        Kind::Spread => "topology spread",
        Kind::Affinity => "pod affinity",
        Kind::AntiAffinity => "pod anti-affinity",
    }
}

fn invalid(invalid: &Invalid, symbols: &Symbols) -> String {
    match invalid {
        Invalid::KeySyntax(key) => format!("\"{}\" is not a valid label key", &symbols[key.value]),
        Invalid::ValueSyntax { key, value } => {
            format!("\"{}\" is not a valid value for {}", &symbols[value.value], &symbols[*key])
        }
        Invalid::RestrictedKey(key) => {
            let current =
                names::well_known().filter(|&known| known != key.value).map(|known| &symbols[known]);
            let hint =
                spelling::nearest(&symbols[key.value], current).map(|it| format!(" (did you mean {it}?)"));
            format!("the key {} is restricted{}", &symbols[key.value], hint.unwrap_or_default())
        }
        Invalid::UnknownValues { expression: own, known } => {
            let known = text::or(known.iter().map(|&value| &symbols[value]));
            let lack = if own.min_values.is_some() {
                "fewer valid values than its minValues"
            } else {
                "no valid value"
            };
            format!("{} has {lack}; the key takes {known}", expression(own, symbols))
        }
        Invalid::TaintSyntax(own) => format!("the taint {} has an invalid key or value", taint(own, symbols)),
        Invalid::RepeatedTaint(own) => {
            format!("the taint {} repeats another's key and effect", taint(own, symbols))
        }
        Invalid::MatchFields(_) => "matchFields is not supported".into(),
    }
}

pub fn unready(why: &Unready, cluster: &Cluster, pool: &Pool) -> String {
    let symbols = &cluster.symbols;
    let class = &symbols[cluster.types_of(pool).resolved.class.meta.name];
    match why {
        Unready::Invalid(fault) => invalid(fault, symbols),
        Unready::Deleting => "it is being deleted".into(),
        Unready::MissingClass(_, others) if others.is_empty() => {
            format!("it refers to node class {class}, and there is none")
        }
        Unready::MissingClass(_, others) => {
            format!(
                "it refers to node class {class}, but the input has only {}",
                text::and(symbols.sorted(others.iter().copied()))
            )
        }
        Unready::RefusedClass(_) => format!("its node class {class} was refused"),
        Unready::ClassNotReady(message) => {
            format!("its node class {class} is not ready ({})", &symbols[message.value])
        }
        Unready::NoSubnets(_) => format!("its node class {class} selects none of the Scenario's subnets"),
        Unready::MissingPlacementGroup(_) => {
            format!("its node class {class} selects none of the Scenario's placement groups")
        }
    }
}

pub fn ignored(why: &Ignored, symbols: &Symbols) -> String {
    match why {
        Ignored::Refused(_) => "the API server refuses to create the pod".into(),
        Ignored::Gated(gate) => format!("the pod waits on the scheduling gate {}", &symbols[gate.value]),
        Ignored::OptedOut(_) => {
            "the pod requires karpenter.sh/nodepool DoesNotExist, so Karpenter ignores it".into()
        }
        Ignored::Invalid(fault) => format!("Karpenter ignores the pod, because {}", invalid(fault, symbols)),
        Ignored::Volume(fault) => format!(
            "neither kube-scheduler nor Karpenter places the pod while {}",
            volume_fault(fault, symbols)
        ),
        Ignored::DynamicResources(_) => {
            "the pod has resourceClaims, and Karpenter launches nothing for those".into()
        }
    }
}

fn volume_fault(fault: &VolumeFault, symbols: &Symbols) -> String {
    let state = match fault.kind {
        VolumeFaultKind::Missing => "is missing (the input has other claims of the namespace)".into(),
        VolumeFaultKind::Deleting => "is being deleted".into(),
        VolumeFaultKind::Lost => "is Lost".into(),
        VolumeFaultKind::MissingVolume(it) => format!("names PersistentVolume {}, which is not among those in the input", &symbols[it.value]),
        VolumeFaultKind::DeletingVolume(it) => format!("is bound to PersistentVolume {}, which is being deleted", &symbols[it.value]),
        VolumeFaultKind::BindingIncomplete(it) => format!("names PersistentVolume {} but is not bound to it", &symbols[it.value]),
        VolumeFaultKind::NoClass => "is unbound and has no StorageClass (dryfit does not match claims to statically provisioned volumes)".into(),
        VolumeFaultKind::MissingClass(it) => format!("names StorageClass {}, which is not among those in the input", &symbols[it.value]),
        VolumeFaultKind::Immediate(it) => format!(
            "is unbound. StorageClass {} has Immediate binding, not WaitForFirstConsumer, so the volume has to come first, in a zone chosen without regard to the pod",
            &symbols[it.value]
        ),
    };
    format!("PersistentVolumeClaim {} {state}", &symbols[fault.claim.value])
}
