//! Carries out what the engine decides of consolidation and drift: replace first, then delete.
//!
//! What is under way is kept in memory only. A node that is marked and belongs to nothing under way is
//! put back in service, which is both the rollback and the recovery from a crash.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, bail};
use dryfit_engine::live::{Command, Moment, Route, Situation};
use dryfit_engine::report::Method;
use kube::ResourceExt;
use serde_json::json;
use tokio::task::{Id, JoinSet};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Provisioner;
use super::batch::View;
use crate::api::common::{Taint, Verdict};
use crate::api::node_claim::{DISRUPTION_REASON, INITIALIZED, NodeClaim};
use crate::api::node_pool::NodePool;
use crate::run::client::is_stale;
use crate::run::context::compute;
use crate::run::events::Subject;
use crate::run::metrics::labels;
use crate::run::pace::now;

/// Of a write that meets a newer version of its object.
const TRIES: u32 = 5;
/// A route that takes no step for so long is given up, since other consolidation waits for it.
const ROUTE_PATIENCE: Duration = Duration::from_hours(1);

/// A command that has begun. All are names of claims.
#[derive(Clone)]
struct Begun {
    old: Vec<String>,
    new: Vec<String>,
}

#[derive(Default)]
struct Underway {
    tasks: JoinSet<()>,
    commands: HashMap<Id, Begun>,
    /// The steps that are left, and when the last began.
    route: Option<(Route, Instant)>,
}

impl Underway {
    /// Returns false if none ends by then.
    async fn one_ends(&mut self, until: Instant) -> bool {
        match timeout_at(until, self.tasks.join_next_with_id()).await {
            Ok(Some(ended)) => {
                self.commands.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                true
            }
            _ => false,
        }
    }

    fn removing(&self) -> BTreeSet<String> {
        self.commands.values().flat_map(|it| it.old.clone()).collect()
    }
}

impl Provisioner {
    pub(super) async fn keep_disrupting(self: &Arc<Self>) {
        let (mut underway, mut has_begun) = (Underway::default(), false);
        loop {
            let pause = if has_begun { Default::default() } else { self.settings.times.disruption_interval };
            self.rest(&mut underway, Instant::now() + pause).await;
            has_begun = self.disrupt(&mut underway).await.unwrap_or_else(|error| {
                self.metrics.failed("disruption", &error);
                false
            });
        }
    }

    /// Meanwhile it puts back the nodes of each command that fails.
    async fn rest(&self, underway: &mut Underway, until: Instant) {
        loop {
            if let Err(error) = self.restore(&underway.removing()).await {
                self.metrics.failed("disruption", &error);
            }
            if !underway.one_ends(until).await {
                return tokio::time::sleep_until(until).await;
            }
        }
    }

    /// Whether a command began.
    async fn disrupt(self: &Arc<Self>, underway: &mut Underway) -> anyhow::Result<bool> {
        let Some((situation, moment, mut pools)) = self.moment(underway) else { return Ok(false) };
        let found = compute(move || situation.disruption(&moment)).await?;
        self.metrics.disruption_runs.inc();
        let Some(mut command) = found else { return Ok(false) };
        if command.waits() {
            self.rest(underway, Instant::now() + self.settings.times.validation_delay).await;
            let Some((situation, moment, current)) = self.moment(underway) else { return Ok(false) };
            let method = command.method;
            (command, pools) = match compute(move || situation.validate(&moment, &command)).await? {
                Ok(valid) => (valid, current),
                Err(why) => {
                    tracing::info!(method = method.as_str(), why, "a disruption no longer holds");
                    self.count(method.as_str(), "invalid");
                    return Ok(false);
                }
            };
        }
        let begun = self.begin(&command, &pools).await?;
        if !matches!(command.method, Method::Emptiness | Method::Drift) {
            underway.route = command.route.take().map(|it| (it.with_launched(&begun.new), Instant::now()));
        }
        let task = underway.tasks.spawn(self.clone().finish(command, begun.clone()));
        underway.commands.insert(task.id(), begun);
        Ok(true)
    }

    /// `None` while the engine would judge from a part of the cluster, or from a stale hash.
    fn moment(&self, underway: &Underway) -> Option<(Situation, Moment, HashMap<String, Arc<NodePool>>)> {
        let store = &self.store;
        let is_whole = store.claims.unreadable().is_none() && store.nodes.unreadable().is_none();
        if !is_whole || !store.claims.any(|it| it.conditions().is_true(INITIALIZED)) {
            return None;
        }
        let View { situation, pipeline, pools } = self.view();
        let mut moment = Moment::at(now());
        // A replacement is empty until the old node's pods have come.
        let replacements = underway.commands.values().flat_map(|it| &it.new);
        moment.nominated = pipeline.nominations.values().chain(replacements).cloned().collect();
        (moment.pipeline, moment.removing) = (pipeline, underway.removing());
        if let Some((route, _)) = underway.route.as_ref().filter(|it| it.1.elapsed() < ROUTE_PATIENCE) {
            moment.route = route.clone();
        }
        pools.values().all(|it| it.is_stamped()).then_some((situation, moment, pools))
    }

    async fn begin(
        &self,
        command: &Command,
        pools: &HashMap<String, Arc<NodePool>>,
    ) -> anyhow::Result<Begun> {
        tracing::info!(method = command.method.as_str(), claims = ?command.claims, why = command.message, "disrupting");
        for name in &command.claims {
            self.insist(name, async |claim| self.taint(claim, true).await).await?;
        }
        // A pass in between would see the pods of marked nodes, and no replacement for them.
        let _writing = self.writing.write().await;
        let reason = Verdict::Because(command.method.reason().into(), command.message.clone());
        for name in &command.claims {
            self.insist(name, async |claim| {
                self.report(claim, DISRUPTION_REASON, reason.clone()).await.map(drop)
            })
            .await?;
        }
        let mut new = Vec::new();
        for planned in &command.replacements {
            let pool = pools.get(&planned.node_pool).context("a replacement's pool is gone")?;
            new.push(self.write(pool.clone(), planned.clone()).await?.0);
        }
        Ok(Begun { old: command.claims.clone(), new })
    }

    async fn finish(self: Arc<Self>, command: Command, Begun { old, new }: Begun) {
        let (method, limit) = (command.method, self.settings.times.replacement_timeout);
        if !new.is_empty() {
            let message = format!("{} It waits for NodeClaim {}.", command.message, new.join(", "));
            self.tell(&old, "DisruptionLaunching", &message);
        }
        let outcome = async {
            let late = || format!("no replacement was initialized in {}", humantime::format_duration(limit));
            timeout(limit, self.initialized(&new)).await.with_context(late)??;
            self.tell(&old, "DisruptionTerminating", &command.message);
            for claim in old.iter().filter_map(|it| self.store.claims.get(it)).filter(|it| !it.is_deleting())
            {
                self.give_up(&claim, &method.reason().to_lowercase()).await?;
            }
            anyhow::Ok(())
        };
        if let Err(error) = outcome.await {
            let why = format!("{error:#}");
            tracing::warn!(method = method.as_str(), claims = ?old, why, "a disruption is rolled back");
            for claim in old.iter().filter_map(|it| self.store.claims.get(it)).filter(|it| !it.is_deleting())
            {
                self.warn(&*claim, "DisruptionFailed", format!("Its node is put back in service: {why}."));
            }
            return self.count(method.as_str(), "rolled_back");
        }
        self.count(method.as_str(), "done");
        let mut changes = self.store.claims.subscribe();
        while old.iter().any(|it| self.store.claims.get(it).is_some()) && changes.changed().await.is_ok() {}
    }

    async fn initialized(&self, claims: &[String]) -> anyhow::Result<()> {
        let mut changes = self.store.claims.subscribe();
        loop {
            let mut all = true;
            for name in claims {
                let Some(claim) = self.store.claims.get(name).filter(|it| !it.is_deleting()) else {
                    bail!("the replacement {name} was deleted");
                };
                all &= claim.conditions().is_true(INITIALIZED);
            }
            if all {
                return Ok(());
            }
            changes.changed().await?;
        }
    }

    /// Takes the marks off each node that is neither being deleted nor among `removing`.
    async fn restore(&self, removing: &BTreeSet<String>) -> anyhow::Result<()> {
        let tainted = self.store.nodes.those(|it| it.is_disrupted() && it.meta.deletion_timestamp.is_none());
        let is_marked = |claim: &NodeClaim| {
            claim.conditions().get(DISRUPTION_REASON).is_some()
                || claim
                    .provider_id()
                    .is_some_and(|id| tainted.iter().any(|it| it.provider_id.as_deref() == Some(id)))
        };
        let stranded = self.store.claims.those(|it| {
            it.spec.node_class_ref.is_ec2()
                && !it.is_deleting()
                && is_marked(it)
                && !removing.contains(&it.name_any())
        });
        let mut result = Ok(());
        for name in stranded.iter().map(|it| it.name_any()) {
            let restored = self.insist(&name, async |claim| {
                self.taint(claim, false).await?;
                self.update(claim, |status| status.conditions.remove(DISRUPTION_REASON)).await.map(drop)
            });
            result = result.and(restored.await.inspect(|()| tracing::info!(claim = name, "back in service")));
        }
        result
    }

    async fn taint(&self, claim: &NodeClaim, on: bool) -> anyhow::Result<()> {
        for node in self.nodes_of(claim).iter().filter(|it| it.is_disrupted() != on) {
            let others = node.taints.iter().filter(|it| !it.is_like(&Taint::disrupted())).cloned();
            let taints: Vec<Taint> = others.chain(on.then(Taint::disrupted)).collect();
            self.store.nodes.patch(&node.meta, json!({"spec": {"taints": taints}})).await?;
        }
        Ok(())
    }

    /// Writes again, from the claim as it is by then, if another writer came first.
    async fn insist(
        &self,
        name: &str,
        write: impl AsyncFn(&NodeClaim) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        for left in (0..TRIES).rev() {
            let claim = self.store.claims.get(name).filter(|it| !it.is_deleting());
            match write(&*claim.with_context(|| format!("NodeClaim {name} is being deleted"))?).await {
                Err(error) if is_stale(&error) && left > 0 => sleep(self.settings.times.retry_delay).await,
                other => return other,
            }
        }
        Ok(())
    }

    fn tell(&self, claims: &[String], reason: &'static str, message: &str) {
        for claim in claims.iter().filter_map(|it| self.store.claims.get(it)) {
            self.notice(&*claim, reason, message);
            self.nodes_of(&claim).iter().for_each(|node| self.notice(Subject::node(node), reason, message));
        }
    }

    fn count(&self, method: &str, outcome: &str) {
        self.metrics.disruptions.get_or_create(&labels([("method", method), ("outcome", outcome)])).inc();
    }
}
