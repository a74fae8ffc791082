//! The annotations and the status that bear on disruption. Karpenter ignores a value that it cannot
//! read there, and so does this.

use super::common::condition;
use crate::base::origin::At;
use crate::base::time::Time;
use crate::manifest::field::Field;
use crate::manifest::guess;
use crate::manifest::model::{Eviction, Progress, Stamp};

pub const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";

/// `object` is what has the `metadata`.
pub fn annotation<'a>(object: Field<'a>, key: &'a str) -> Option<(Field<'a>, &'a str)> {
    let text = object.node()?.get("metadata")?.get("annotations")?.string(key)?;
    Some((object.get("metadata").get("annotations").get(key), text))
}

fn time(field: Field) -> Option<At<Time>> {
    Some(field.at(Time::parse(field.node()?.as_str()?)?))
}

/// Whether `karpenter.sh/do-not-disrupt` has a duration as its value.
pub fn is_timed(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit())
        && text.ends_with(['h', 'm', 's'])
        && text.chars().all(|it| "0123456789.hms".contains(it))
        && text.contains(|it| ('1'..='9').contains(&it))
}

/// A template has no `status`. Its pods are judged once a duration is over.
pub fn eviction(object: Field, status: Option<Field>) -> Eviction {
    let protected_until = annotation(object, DO_NOT_DISRUPT).and_then(|(field, text)| {
        if text == "true" {
            return Some(field.at(Time::NEVER));
        }
        let start = time(status.filter(|_| is_timed(text))?.get("startTime"));
        let seconds = guess::seconds(text).unwrap_or(0) as i64;
        Some(field.at(start.map_or(Time::NEVER, |start| start.value.plus(seconds))))
    });
    let cost = annotation(object, "controller.kubernetes.io/pod-deletion-cost");
    let cost = cost.and_then(|(_, text)| text.parse::<i64>().ok()?.try_into().ok());
    Eviction { protected_until, deletion_cost: cost.unwrap_or(0) }
}

pub fn stamp(root: Field) -> Stamp {
    let (field, hash) = annotation(root, "karpenter.sh/nodepool-hash")?;
    let (_, version) = annotation(root, "karpenter.sh/nodepool-hash-version")?;
    Some((field.at(field.intern(hash)), field.intern(version)))
}

pub fn progress(status: Field) -> Progress {
    let holds = |name| condition(status, name).filter(|&(_, status)| status == "True").map(|(it, _)| it);
    let since = |condition: Field| time(condition.get("lastTransitionTime"));
    Progress {
        last_pod_event: time(status.get("lastPodEventTime")).or_else(|| since(holds("Initialized")?)),
        drifted: holds("Drifted")
            .map(|it| (it.at(it.get("reason").sym()), since(it).unwrap_or_default().value)),
        disrupting: holds("DisruptionReason").is_some(),
        instance_terminating: holds("InstanceTerminating").is_some(),
    }
}
