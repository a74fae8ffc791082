//! Gathers Pending pods into batches, and writes the claims that the engine plans for each.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dryfit_engine::live::{Pipeline, Situation};
use futures::{StreamExt, stream};
use kube::ResourceExt;
use tokio::time::{sleep, timeout};

use super::{Provisioner, market, written};
use crate::api::node_claim::{INITIALIZED, NodeClaim};
use crate::api::node_pool::NodePool;
use crate::run::client::Error;
use crate::run::context::compute;
use crate::run::events::Subject;
use crate::run::metrics::labels;
use crate::run::pace::{age, lock};

const CLASS_POLL: Duration = Duration::from_millis(20);

/// By `namespace/name`, each pod's uid and the claim that it was planned onto.
#[derive(Default)]
pub struct Nominations(BTreeMap<String, (String, String)>);

impl Nominations {
    pub fn pods_of(&self, claim: &str) -> Vec<String> {
        self.0.iter().filter(|(_, (_, it))| it == claim).map(|(pod, _)| pod.clone()).collect()
    }
}

/// The cluster as the engine is to see it.
pub struct View {
    pub situation: Situation,
    pub pipeline: Pipeline,
    /// By name.
    pub pools: HashMap<String, Arc<NodePool>>,
}

impl Provisioner {
    pub(super) async fn keep_batching(self: &Arc<Self>) {
        let (times, trigger) = (&self.settings.times, &self.store.signals.batch);
        let (mut backoff, mut unsure, mut told) = (self.backoff(), false, HashSet::new());
        trigger.notify_one();
        loop {
            if timeout(times.batch_max_duration, trigger.notified()).await.is_ok() {
                let fill =
                    async { while timeout(times.batch_idle_duration, trigger.notified()).await.is_ok() {} };
                let _ = timeout(times.batch_max_duration, fill).await;
            }
            if !self.has_work() {
                continue;
            }
            // Or a lighter pool would get the pods of one whose class is about to be ready.
            let _ = timeout(times.batch_max_duration, self.classes_resolved()).await;
            match self.pass(&mut unsure, &mut told).await {
                Ok(()) => backoff.reset(),
                Err(error) => {
                    self.metrics.failed("batch", &error);
                    sleep(backoff.delay().min(times.batch_max_duration)).await;
                    trigger.notify_one();
                }
            }
        }
    }

    fn has_work(&self) -> bool {
        let store = &self.store;
        store.pods.any(|it| it.waits())
            || store.claims.any(|it| it.is_deleting() && it.provider_id().is_some())
            || store.nodes.any(|it| it.meta.deletion_timestamp.is_some())
            || store.pools.any(|it| it.spec.replicas.is_some())
    }

    async fn classes_resolved(&self) {
        let is_resolved = |class: &Arc<_>| lock(&self.account).knows(class);
        while !self.store.classes.those(|it| it.metadata.deletion_timestamp.is_none()).iter().all(is_resolved)
        {
            sleep(CLASS_POLL).await;
        }
    }

    /// `unsure` is whether a claim may have been created unbeknown. `told` has the errors already logged.
    async fn pass(self: &Arc<Self>, unsure: &mut bool, told: &mut HashSet<String>) -> anyhow::Result<()> {
        if *unsure {
            self.store.claims.catch_up().await?;
            *unsure = false;
        }
        let (closed, pods) = (Instant::now(), self.store.pods.those(|it| it.waits()).len());
        if pods > 0 {
            tracing::info!(pods, "batch closed");
        }
        let _writing = self.writing.write().await;
        let View { situation, pipeline, pools } = self.view();
        let decision = compute(move || situation.pass(&pipeline)).await?;
        let planning = closed.elapsed();
        self.metrics.passes.inc();
        self.metrics.scheduling_duration_seconds.observe(planning.as_secs_f64());
        for error in decision.errors.iter().filter(|it| !told.contains(*it)) {
            tracing::warn!(error, "an object is left out of the plan");
        }
        *told = decision.errors.into_iter().collect();

        let planned = decision
            .claims
            .into_iter()
            .filter_map(|claim| Some((pools.get(&claim.node_pool)?.clone(), claim)));
        let writes = planned.map(|(pool, claim)| self.write(pool, claim)).collect::<Vec<_>>();
        let width = self.settings.process.kube_client_concurrency.into();
        let results: Vec<Result<usize, Error>> =
            stream::iter(writes).buffer_unordered(width).map(|it| Ok(it?.1)).collect().await;
        let (claims, placed) = (results.iter().flatten().count(), results.iter().flatten().sum::<usize>());
        if claims > 0 {
            let [milliseconds, planning_milliseconds] =
                [closed.elapsed(), planning].map(|it| it.as_millis() as u64);
            tracing::info!(claims, pods = placed, milliseconds, planning_milliseconds, "claims written");
        }
        if let Some(error) = results.into_iter().find_map(Result::err) {
            *unsure = true;
            return Err(anyhow::Error::from(error).context("a NodeClaim could not be created"));
        }
        for claim in decision.surplus.iter().filter_map(|it| self.store.claims.get(it)) {
            self.give_up(&claim, "static_surplus").await?;
        }
        Ok(())
    }

    pub(super) fn view(&self) -> View {
        let store = &self.store;
        // First, so that none was made from a later pool than is here.
        let (claims, claim_objects): (Vec<Arc<NodeClaim>>, Vec<_>) = store.claims.pairs().into_iter().unzip();
        let (pools, mut objects): (Vec<_>, Vec<_>) =
            store.pools.pairs().into_iter().filter(|(it, _)| it.node_class().is_ec2()).unzip();
        let usable = store
            .classes
            .pairs()
            .into_iter()
            .filter(|(it, _)| it.is_ready() && it.metadata.deletion_timestamp.is_none());
        objects.extend(usable.map(|(_, it)| it).chain(claim_objects).chain(store.workload()));

        let standing = || claims.iter().filter(|it| !it.is_deleting() && it.spec.node_class_ref.is_ec2());
        let launching = standing().filter(|it| it.provider_id().is_none());
        let launching = launching.map(|it| (it.name_any(), market::request(it))).collect();
        // kube-scheduler needs a moment once a node is ready. A pod that waits longer is planned afresh.
        let patience = self.settings.times.batch_max_duration * 2;
        let awaited = standing()
            .filter(|it| it.conditions().true_since(INITIALIZED).is_none_or(|it| age(it) < patience));
        let awaited: HashSet<String> = awaited.map(|it| it.name_any()).collect();
        let nominations = {
            let kept = &mut lock(&self.nominations).0;
            // A later pod of the same name may need another kind of node.
            kept.retain(|pod, (uid, claim)| {
                awaited.contains(claim) && store.pods.get(pod).is_some_and(|it| it.uid == *uid)
            });
            kept.iter().map(|(pod, (_, claim))| (pod.clone(), claim.clone())).collect()
        };
        let (situation, pipeline) = (self.situation(objects, true), Pipeline { launching, nominations });
        View { situation, pipeline, pools: pools.into_iter().map(|it| (it.name_any(), it)).collect() }
    }

    /// Returns the claim's name, and how many pods it is for.
    pub(super) async fn write(
        &self,
        pool: Arc<NodePool>,
        mut planned: dryfit_engine::report::Claim,
    ) -> Result<(String, usize), Error> {
        let pods = std::mem::take(&mut planned.pods);
        let claim = written::claim(&pool, planned);
        let name = claim.name_any();
        // Before the call, since a claim may be created although the call fails.
        let known = pods.iter().filter_map(|it| self.store.pods.get(it));
        lock(&self.nominations).0.extend(known.map(|pod| (pod.key(), (pod.uid.clone(), name.clone()))));
        if let Err(error) = self.store.claims.create(&claim).await {
            if matches!(error.code(), Some(400 | 403 | 422)) {
                self.warn(
                    &*pool,
                    "FailedCreate",
                    format!(
                        "A NodeClaim could not be created: {}.",
                        error.to_string().replace(&name, "NAME")
                    ),
                );
            }
            return Err(error);
        }
        self.metrics.nodeclaims_created.get_or_create(&labels([("nodepool", &pool.name_any())])).inc();
        tracing::debug!(claim = name, pods = pods.len(), "claim created");
        if let Some(pod) = pods.first().and_then(|it| self.store.pods.get(it)) {
            self.notice(
                Subject::pod(&pod),
                "Nominated",
                format!("The pod should run on the node of NodeClaim {name}."),
            );
        }
        Ok((name, pods.len()))
    }
}
