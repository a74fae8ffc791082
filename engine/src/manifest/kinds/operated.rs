//! Other projects' kinds that hold pod templates: an Argo Rollout, a CloneSet, a RayCluster.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::common::{condition, object_ref};
use super::expression::label_selector;
use super::pod::template;
use super::{storage, workload};
use crate::base::origin::At;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::CountOrPercent::{Count, Percent};
use crate::manifest::model::{
    Meta, Operated, PodTemplate, PodVolume, Strategy, VolumeSource, Workload, WorkloadKind,
};
use crate::yaml::{Node, Scalar, Value};

/// The names that operators give a number of pods, or of groups of them.
pub const COUNTS: Keys = keys!(replicas count parallelism);
/// How many pods each replica has, in a RayCluster and a LeaderWorkerSet.
pub const SIZES: Keys = keys!(numOfHosts size);
pub const PART_NAMES: Keys = keys!(name groupName);
/// A policy describes other pods under these, and an analysis runs its own only for a moment.
pub const NOT_ITS_OWN: Keys = keys!(rules metrics);
const MOST_TEMPLATES: usize = 100;

pub fn is_pod_spec(node: &Node) -> bool {
    let is_container = |item: &Node| item.get("name").is_some() || item.get("image").is_some();
    node.get("containers").is_some_and(|containers| containers.items().iter().any(is_container))
}

pub fn is_template(node: &Node) -> bool {
    node.get("spec").is_some_and(is_pod_spec)
}

pub fn holds_pod_spec(node: &Node) -> bool {
    is_pod_spec(node)
        || node.entries().iter().any(|it| !NOT_ITS_OWN.contains(&&*it.key) && holds_pod_spec(&it.node))
        || node.items().iter().any(holds_pod_spec)
}

/// Whether an object of a kind that has no reader stands for pods.
pub fn is_operated(node: &Node, kind: &str) -> bool {
    let refers = |spec: &Node| kind == "Rollout" && spec.get("workloadRef").is_some();
    node.get("spec").is_some_and(|spec| refers(spec) || holds_pod_spec(spec))
}

pub fn read(root: Field, meta: Meta) {
    let (spec, kind) = (root.get("spec"), root.object.kind);
    let reference = (kind == "Rollout").then(|| spec.get("workloadRef")).and_then(Field::present);
    let mut found = Vec::new();
    // A template is there to be used by other objects, and starts nothing itself.
    if !kind.ends_with("Template") {
        find_templates(spec, None, "", &mut found);
    }
    let is_plain = matches!(&found[..], [only] if only.template.steps().len() == 2);
    let is_whole = found.len() == 1;
    let workloads = if is_plain || reference.is_some() {
        Vec::from([plain(spec, meta.clone(), found.pop())])
    } else {
        found
            .into_iter()
            .enumerate()
            .map(|(index, it)| part(it, &meta, (!is_whole).then_some(index)))
            .collect()
    };
    let ends = ["Succeeded", "Complete", "Completed", "Failed"];
    let operated = Operated {
        kind: root.get("kind").at(root.intern(kind)),
        workloads,
        in_parts: !is_plain && reference.is_none(),
        finished: ends.iter().any(|end| condition(root.get("status"), end).is_some_and(|it| it.1 == "True")),
        template_from: reference.and_then(object_ref),
        retires_source: reference.and_then(|it| it.get("scaleDown").str()).is_some_and(|it| it != "never"),
        meta,
    };
    root.object.keep(|all| &mut all.operated, operated.meta.handle(), operated);
}

struct Found<'a> {
    template: Field<'a>,
    /// The product of the counts on the way to it.
    count: Option<At<u32>>,
    name: &'a str,
}

fn find_templates<'a>(field: Field<'a>, count: Option<At<u32>>, name: &'a str, found: &mut Vec<Found<'a>>) {
    let Some(node) = field.node().filter(|it| found.len() < MOST_TEMPLATES && holds_pod_spec(it)) else {
        return;
    };
    if !node.items().is_empty() {
        return field.items().for_each(|item| find_templates(item, count, name, found));
    }
    if is_template(node) {
        return found.push(Found { template: field, count, name });
    }
    let is_number = |it: &Node| matches!(it.value, Value::Scalar(Scalar::Integer(_), _));
    // Operators use the other names for more than counts.
    let is_count = |key: &&&str| node.get(key).is_some_and(|it| **key == "replicas" || is_number(it));
    let own = COUNTS.iter().find(is_count).and_then(|key| field.get(key).count_at());
    let times = count.map_or(1, |it| it.value);
    let count = own.map(|own| At::new(own.value.saturating_mul(times), own.origin)).or(count);
    let name = PART_NAMES.iter().find_map(|key| node.string(key)).unwrap_or(name);
    for (key, child) in field.entries().filter(|(key, _)| !NOT_ITS_OWN.contains(key)) {
        // A list's items have names of their own, and `template` tells no part from another.
        let is_name = child.node().is_some_and(|it| it.items().is_empty())
            && !matches!(key, "spec" | "template" | "podTemplate");
        let size = |key| node.get(key).filter(|it| is_number(it)).and_then(|_| field.get(key).count_at());
        let size = match key {
            // The size counts the leader too.
            "workerTemplate" => size("size").map(|it| {
                At::new(it.value.saturating_sub(node.get("leaderTemplate").is_some().into()), it.origin)
            }),
            _ => size("numOfHosts"),
        };
        let count = size
            .map(|it| At::new(it.value.saturating_mul(count.map_or(1, |it| it.value)), it.origin))
            .or(count);
        find_templates(child, count, if is_name { key } else { name }, found);
    }
}

fn bare(spec: Field, meta: Meta, template: PodTemplate, replicas: Option<At<u32>>) -> Workload {
    Workload {
        meta,
        kind: WorkloadKind::Other(spec.intern(spec.object.kind)),
        replicas,
        selector: None,
        template,
        strategy: Strategy::Never,
        ordered: false,
        first_ordinal: 0,
        claim_templates: Vec::new(),
    }
}

/// One of several templates is named after its place, as in `train-worker`.
fn part(found: Found, meta: &Meta, index: Option<usize>) -> Workload {
    let (field, mut meta) = (found.template, meta.clone());
    if let Some(index) = index {
        let own = found.name.trim_end_matches("Spec").trim_end_matches("Template").trim_end_matches("Group");
        let own: String = own.chars().take(63).map(|it| it.to_ascii_lowercase()).collect();
        let own = if own.is_empty() { format!("{index}") } else { own };
        meta.name = field.intern(&format!("{}-{own}", field.object.name));
    }
    bare(field, meta, template(field), found.count)
}

/// A kind that is shaped like a Deployment.
fn plain(spec: Field, meta: Meta, found: Option<Found>) -> Workload {
    let replicas = found.as_ref().map_or_else(|| spec.get("replicas").count_at(), |it| it.count);
    let mut it = bare(spec, meta, found.map(|it| template(it.template)).unwrap_or_default(), replicas);
    let is_selector = |node: &Node| node.get("matchLabels").or(node.get("matchExpressions")).is_some();
    if spec.get("selector").node().is_some_and(is_selector) {
        it.selector = label_selector(spec.get("selector"));
    }
    let rolling = |field: Field, surge, unavailable| Strategy::Rolling {
        max_surge: workload::count_or_percent(field.get("maxSurge")).unwrap_or(surge),
        max_unavailable: workload::count_or_percent(field.get("maxUnavailable")).unwrap_or(unavailable),
    };
    let claims = || {
        spec.get("volumeClaimTemplates").list(|claim| {
            Some((claim.get("metadata").get("name").required_name()?, storage::claim_spec(claim)))
        })
    };
    match spec.object.kind {
        "Rollout" if spec.get("paused").is_true() => {}
        "Rollout" if spec.get("strategy").has("blueGreen") => {
            it.strategy = Strategy::Rolling { max_surge: Percent(100), max_unavailable: Count(0) };
        }
        "Rollout" => it.strategy = rolling(spec.get("strategy").get("canary"), Percent(25), Percent(25)),
        "CloneSet" => {
            it.strategy = rolling(spec.get("updateStrategy"), Count(0), Percent(20));
            // Each pod has claims of its own, which go when it does.
            it.template.volumes.extend(claims().into_iter().map(|(name, claim)| PodVolume {
                name: name.value,
                source: VolumeSource::Ephemeral(claim),
                origin: name.origin,
            }));
        }
        // OpenKruise's two, which extend those of Kubernetes.
        "DaemonSet" => it.kind = WorkloadKind::DaemonSet,
        "StatefulSet" => {
            (it.kind, it.claim_templates) = (WorkloadKind::StatefulSet, claims());
            it.ordered = spec.get("podManagementPolicy").str() != Some("Parallel");
        }
        _ => {}
    }
    it
}
