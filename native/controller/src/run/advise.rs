//! Puts the cause and the fix on each Pending pod, and findings on each pool and class.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use dryfit_engine::live::{Advice, Object};
use dryfit_engine::report::{Finding, Severity};
use kube::ResourceExt;
use tokio::time::sleep;

use super::context::{Context, compute};
use super::events::{FAILED_PROVISIONING, MOST_BYTES, Subject, shorten};
use super::metrics::{Metrics, labels};
use super::pace::lock;
use super::settings::Mode;
use super::store::{Pod, slim};
use crate::api::node_class::Ec2NodeClass;
use crate::aws::Cloud;

/// Of an Event's 1,024 bytes, so that a long cause leaves room for its fix.
const MOST_FIX: usize = 380;

/// `cloud` is for resolving classes, where nothing else does.
pub async fn run(context: &Context, cloud: Option<&Cloud>) {
    let resolutions = AtomicU64::new(0);
    // Apart, so that an EC2 which does not answer holds up no advice.
    let resolving = async {
        if let Some(cloud) = cloud.filter(|_| context.settings.mode == Mode::Advise) {
            keep_resolving(context, cloud, &resolutions).await;
        }
    };
    tokio::join!(resolving, keep_advising(context, &resolutions), super::verdicts::keep_judging(context));
}

async fn keep_resolving(context: &Context, cloud: &Cloud, resolutions: &AtomicU64) {
    let (times, mut refreshed) = (&context.settings.times, None::<Instant>);
    loop {
        let is_due = refreshed.is_none_or(|it| it.elapsed() >= times.class_refresh_interval);
        resolve_classes(context, cloud, is_due, resolutions).await;
        if is_due {
            refreshed = Some(Instant::now());
        }
        sleep(times.advice_interval).await;
    }
}

async fn keep_advising(context: &Context, resolutions: &AtomicU64) {
    let _shown = Shown(&context.metrics);
    let (mut advice, mut inputs) = (Advice::default(), None);
    loop {
        let catalog = context.catalog.borrow().as_ref().map(|it| Arc::as_ptr(&it.catalog).addr());
        let revision = context.store.revision() + resolutions.load(Ordering::Relaxed);
        let now = Some((revision, context.is_corrected(), catalog));
        if inputs != now {
            match advise(context).await {
                Ok(new) => (advice, inputs) = (new, now),
                Err(error) => {
                    context.metrics.failed("advice", &error);
                    advice = Advice::default();
                }
            }
        }
        publish(context, &advice);
        sleep(context.settings.times.advice_interval).await;
    }
}

async fn advise(context: &Context) -> anyhow::Result<Advice> {
    let mut situation = context.situation(context.cluster(), context.is_corrected());
    // A want of capacity passes in minutes, and has Events of its own.
    situation.account.unavailable.clear();
    let advice = compute(move || situation.advice()).await??;
    context.metrics.advice_runs.inc();
    Ok(advice)
}

async fn resolve_classes(context: &Context, cloud: &Cloud, all: bool, resolutions: &AtomicU64) {
    lock(&context.account).retain_classes(|name| context.store.classes.get(name).is_some());
    for class in context.store.classes.all() {
        if !all && lock(&context.account).knows(&class) {
            continue;
        }
        let version = match context.kubernetes_version().await {
            Ok(version) => version,
            Err(error) => return context.metrics.failed("class", &error),
        };
        let mut resolution = cloud.resolve(&class, &version).await;
        // Karpenter acts on the status that it wrote, and sees more than a reader can, such as a dry run.
        let is_faulted = class
            .status
            .iter()
            .flat_map(|it| &it.conditions)
            .any(|it| it.type_ == "Ready" && it.status == "False");
        let object = (resolution.errors.is_empty() && !is_faulted)
            .then(|| with_status(context, &class, &resolution))
            .flatten();
        lock(&context.account).learn(&class, &resolution, object);
        resolutions.fetch_add(1, Ordering::Relaxed);
        if let Some(error) = resolution.errors.drain(..).next() {
            let subject = format!("EC2NodeClass {} is taken from its status", class.name_any());
            context.metrics.failed("class", &anyhow::Error::from(error).context(subject));
        }
    }
}

fn with_status(
    context: &Context,
    class: &Ec2NodeClass,
    resolution: &crate::aws::Resolution,
) -> Option<Object> {
    let class = Ec2NodeClass { status: Some(resolution.status.clone()), ..class.clone() };
    slim(&context.store.classes.resource, serde_json::to_value(class).and_then(serde_json::from_value).ok()?)
}

/// Takes the figures away when this replica stops leading.
struct Shown<'a>(&'a Metrics);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        self.0.pending_pods.clear();
        self.0.nodepool_findings.clear();
    }
}

fn publish(context: &Context, advice: &Advice) {
    let (store, metrics) = (&context.store, &context.metrics);
    drop(Shown(metrics));
    for stranded in &advice.stranded {
        let pods: Vec<Arc<Pod>> =
            stranded.pods.iter().filter_map(|it| store.pods.get(it)).filter(|it| it.waits()).collect();
        if !pods.is_empty() {
            let message: Arc<str> = message(&stranded.finding).into();
            pods.iter().for_each(|pod| context.warn(Subject::pod(pod), FAILED_PROVISIONING, message.clone()));
            metrics
                .pending_pods
                .get_or_create(&labels([("code", &stranded.finding.code)]))
                .inc_by(pods.len() as f64);
        }
    }
    for fault in &advice.faults {
        let (finding, name) = (&fault.finding, fault.name.as_str());
        let subject = match fault.kind {
            "NodePool" => {
                let severity = if finding.severity == Severity::Error { "error" } else { "warning" };
                let labels = labels([("nodepool", name), ("code", &finding.code), ("severity", severity)]);
                metrics.nodepool_findings.get_or_create(&labels).inc();
                store.pools.get(name).map(|it| Subject::from(&*it))
            }
            _ => store.classes.get(name).map(|it| Subject::from(&*it)),
        };
        subject.into_iter().for_each(|it| context.warn(it, "Misconfigured", message(finding)));
    }
}

fn message(finding: &Finding) -> String {
    let fix = finding.fixes.first().map(|fix| {
        let doubt = if fix.verified { "" } else { " (not verified)" };
        let assumes = if fix.assumes.is_empty() {
            String::new()
        } else {
            format!(" This assumes {}.", fix.assumes.join(", and "))
        };
        shorten(&format!(" Fix{doubt}: {}{assumes}", fix.description), MOST_FIX)
    });
    let end = format!("{} [{}]", fix.unwrap_or_default(), finding.code);
    shorten(&finding.message, MOST_BYTES - end.len()) + &end
}
