//! The kinds that create pods, and the HorizontalPodAutoscaler.

use alloc::format;
use alloc::vec::Vec;

use super::common::{self, condition, labels, object_ref};
use super::expression::label_selector;
use super::pod::template;
use super::{controller, storage};
use crate::base::Map;
use crate::base::finding::Severity;
use crate::base::origin::At;
use crate::base::remedy::{Intent, Literal, Remedy};
use crate::manifest::field::{Field, Keys, MAX_COUNT, keys, shorten};
use crate::manifest::model::CountOrPercent::{self, Count, Percent};
use crate::manifest::model::{Autoscaler, Expression, LabelSelector, Meta, Strategy, Workload, WorkloadKind};

pub const DEPLOYMENT: Keys = keys!(replicas selector template strategy minReadySeconds revisionHistoryLimit paused progressDeadlineSeconds);
pub const STATEFUL_SET: Keys = keys!(
    replicas selector template volumeClaimTemplates serviceName podManagementPolicy updateStrategy
    revisionHistoryLimit minReadySeconds persistentVolumeClaimRetentionPolicy ordinals
);
pub const REPLICA_SET: Keys = keys!(replicas selector template minReadySeconds);
pub const DAEMON_SET: Keys = keys!(selector template updateStrategy minReadySeconds revisionHistoryLimit);
pub const JOB: Keys = keys!(
    parallelism completions template selector manualSelector suspend activeDeadlineSeconds backoffLimit
    backoffLimitPerIndex maxFailedIndexes podFailurePolicy successPolicy ttlSecondsAfterFinished completionMode
    podReplacementPolicy managedBy
);
pub const CRON_JOB: Keys = keys!(
    schedule jobTemplate timeZone startingDeadlineSeconds concurrencyPolicy suspend successfulJobsHistoryLimit
    failedJobsHistoryLimit
);
pub const AUTOSCALER: Keys =
    keys!(scaleTargetRef minReplicas maxReplicas metrics behavior targetCPUUtilizationPercentage);
pub const STRATEGY: Keys = keys!(type rollingUpdate);
pub const ROLLING: Keys = keys!(maxSurge maxUnavailable partition);

fn workload_spec<'a>(root: Field<'a>, known: Keys) -> Field<'a> {
    common::spec(root).required().with_keys(known)
}

/// What all kinds share, with no replica count and no rollout.
fn workload(spec: Field, meta: Meta, kind: WorkloadKind) -> Workload {
    let selector = spec.get("selector");
    let selector = if kind == WorkloadKind::ReplicationController {
        check_selects_template(selector, spec);
        let expressions = labels(selector).iter().map(Expression::from_label).collect();
        selector.present().map(|selector| LabelSelector { expressions, origin: selector.origin() })
    } else {
        check_selects_template(selector.get("matchLabels"), spec);
        label_selector(selector)
    };
    Workload {
        meta,
        kind,
        replicas: None,
        selector,
        template: template(spec.get("template")),
        strategy: Strategy::Never,
        ordered: false,
        first_ordinal: 0,
        claim_templates: Vec::new(),
    }
}

fn replicated(spec: Field, meta: Meta, kind: WorkloadKind) -> Workload {
    Workload { replicas: spec.get("replicas").count_at(), ..workload(spec, meta, kind) }
}

fn keep(root: Field, workload: Workload) {
    root.object.keep(|all| &mut all.workloads, workload.meta.handle(), workload);
}

/// A template with no labels at all is taken to have been cut down.
fn check_selects_template<'a>(wanted: Field<'a>, spec: Field<'a>) {
    let written = spec.get("template").get("metadata").get("labels");
    let Some(labels) = written.mapping() else { return };
    let labels: Map<&str, _> =
        labels.entries().iter().map(|entry| (&*entry.key, entry.node.as_str())).collect();
    for (key, field) in wanted.scalar_entries() {
        let Some(value) = field.str() else { continue };
        let found = match labels.get(key) {
            Some(Some(other)) if *other != value => format!("is {:?}", shorten(other)),
            Some(_) => continue,
            None => "is missing".into(),
        };
        let problem = format!("is {:?}, but must match the template's label, which {found}", shorten(value));
        let reported = field.fault("selector-mismatch", &problem);
        if spec.object.is_swamped() {
            continue;
        }
        // A selector cannot be changed once it is applied, so the label comes first.
        let label = written.get(key);
        let description = format!("Give the template the label {}: {}.", shorten(key), shorten(value));
        let other = label.str().map(|other| Remedy { intent: Intent::Replaced, ..field.set(other) });
        reported
            .and_at(label.origin())
            .mended_by([Remedy { description, ..label.set(value) }].into_iter().chain(other));
    }
}

pub fn deployment(root: Field, meta: Meta) {
    let spec = workload_spec(root, DEPLOYMENT);
    let strategy =
        strategy(spec.get("strategy"), ("Recreate", Strategy::Recreate), (Percent(25), Percent(25)));
    let strategy = if spec.get("paused").is_true() { Strategy::Never } else { strategy };
    let deployment = Workload { strategy, ..replicated(spec, meta, WorkloadKind::Deployment) };
    controller::detect(root, spec.get("template").get("spec"));
    keep(root, deployment);
}

pub fn stateful_set(root: Field, meta: Meta) {
    let spec = workload_spec(root, STATEFUL_SET);
    let policy = spec.get("podManagementPolicy").unless_blank();
    let claim_templates = spec.get("volumeClaimTemplates").list(|claim| {
        let spec = storage::claim_spec(claim);
        Some((claim.get("metadata").get("name").required_name()?, spec))
    });
    let set = Workload {
        strategy: update_strategy(spec),
        ordered: policy.choice(&[("OrderedReady", true), ("Parallel", false)]).unwrap_or(true),
        first_ordinal: spec.get("ordinals").with_keys(keys!(start)).get("start").count().unwrap_or(0),
        claim_templates,
        ..replicated(spec, meta, WorkloadKind::StatefulSet)
    };
    keep(root, set);
}

pub fn replica_set(root: Field, meta: Meta) {
    keep(root, replicated(workload_spec(root, REPLICA_SET), meta, WorkloadKind::ReplicaSet));
}

pub fn replication_controller(root: Field, meta: Meta) {
    keep(root, replicated(workload_spec(root, REPLICA_SET), meta, WorkloadKind::ReplicationController));
}

pub fn daemon_set(root: Field, meta: Meta) {
    let spec = workload_spec(root, DAEMON_SET);
    keep(root, Workload { strategy: update_strategy(spec), ..workload(spec, meta, WorkloadKind::DaemonSet) });
}

pub fn job(root: Field, meta: Meta) {
    let spec = workload_spec(root, JOB);
    let replicas = running_at_once(spec, root.get("status"));
    keep(root, Workload { replicas, ..workload(spec, meta, WorkloadKind::Job) });
}

pub fn cron_job(root: Field, meta: Meta) {
    let outer = common::spec(root).required().with_keys(CRON_JOB);
    let job = outer.get("jobTemplate").required().with_keys(keys!(metadata spec));
    let spec = job.get("spec").required().with_keys(JOB);
    let replicas = running_at_once(spec, job.get("status"));
    let replicas = outer.get("suspend").flag().map(|origin| At::new(0, origin)).or(replicas);
    keep(root, Workload { replicas, ..workload(spec, meta, WorkloadKind::CronJob) });
}

fn running_at_once(spec: Field, status: Field) -> Option<At<u32>> {
    let (parallelism, completions) = (spec.get("parallelism").count_at(), spec.get("completions").count_at());
    let ends = ["Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"];
    let ended =
        ends.into_iter().filter_map(|end| condition(status, end)).find(|&(_, status)| status == "True");
    if let Some(origin) = spec.get("suspend").flag().or(ended.map(|(condition, _)| condition.origin())) {
        return Some(At::new(0, origin));
    }
    let succeeded = status.get("succeeded").count().unwrap_or(0);
    let left = match completions {
        Some(total) => Some(At::new(total.value.saturating_sub(succeeded), total.origin)),
        // A work queue starts no more pods once one has succeeded.
        None if succeeded > 0 => Some(status.get("succeeded").at(status.get("active").count().unwrap_or(0))),
        None => None,
    };
    left.filter(|left| left.value < parallelism.map_or(1, |at_once| at_once.value)).or(parallelism)
}

fn update_strategy(spec: Field) -> Strategy {
    strategy(spec.get("updateStrategy"), ("OnDelete", Strategy::Never), (Count(0), Count(1)))
}

/// `other` is the kind's alternative to RollingUpdate, and `defaults` its surge and unavailability.
fn strategy(field: Field, other: (&str, Strategy), defaults: (CountOrPercent, CountOrPercent)) -> Strategy {
    field.with_keys(STRATEGY);
    let update = field.get("rollingUpdate").with_keys(ROLLING);
    if update.get("partition").count().is_some_and(|partition| partition > 0) {
        update.get("partition").not_modelled(Severity::Note, "a rollout is planned for every ordinal");
    }
    let rolling = Strategy::Rolling {
        max_surge: count_or_percent(update.get("maxSurge")).unwrap_or(defaults.0),
        max_unavailable: count_or_percent(update.get("maxUnavailable")).unwrap_or(defaults.1),
    };
    field.get("type").unless_blank().choice(&[("RollingUpdate", rolling), other]).unwrap_or(rolling)
}

pub fn count_or_percent(field: Field) -> Option<CountOrPercent> {
    let Some(text) = field.node()?.as_str() else { return field.count().map(Count) };
    let percent = text.strip_suffix('%').and_then(|number| number.parse().ok());
    percent.map(Percent).or_else(|| {
        let meant = text.parse::<u32>().ok().map(|count| field.set(Literal::bare(count)));
        field.invalid("an integer without quotes, or a percentage such as 25%").mended_by(meant).none()
    })
}

pub fn autoscaler(root: Field, meta: Meta) {
    let spec = common::spec(root).required().with_keys(AUTOSCALER);
    spec.unread(keys!(scaleTargetRef), keys!(minReplicas maxReplicas));
    let target = object_ref(spec.get("scaleTargetRef").required());
    let min = spec.get("minReplicas").count_at().unwrap_or(At::assumed(1));
    let most = spec.get("maxReplicas").required();
    let max = most.within(min.value.max(1), MAX_COUNT).map(|count| most.at(count));
    let status = |key| root.get("status").get(key).count_at();
    let current = status("desiredReplicas").filter(|count| count.value > 0).or(status("currentReplicas"));
    if let (Some(target), Some(max)) = (target, max) {
        root.object.keep(
            |all| &mut all.autoscalers,
            meta.handle(),
            Autoscaler { meta, target, min, max, current },
        );
    }
}
