//! Whether Karpenter is alive. Two provisioners would launch twice, and terminate each other's instances.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;
use kube::api::ListParams;
use kube::{Api, Client, ResourceExt};

use super::client::{Error, at_once};
use super::pace::age;

pub const LEASE: &str = "karpenter-leader-election";
pub const LABEL: &str = "app.kubernetes.io/name=karpenter";
/// To select Events the API server reads them all, so while all is quiet only every so many checks do.
const EVENT_TURN: u32 = 12;

pub struct Lookout {
    client: Client,
    quiet: Duration,
    /// By namespace, each held Lease's time of renewal and when that was first seen.
    renewals: HashMap<String, (Timestamp, Instant)>,
    quiet_checks: u32,
}

fn title(object: &impl ResourceExt) -> String {
    format!("{}/{}", object.namespace().unwrap_or_default(), object.name_any())
}

impl Lookout {
    pub fn new(client: &Client, quiet: Duration) -> Self {
        Self { client: client.clone(), quiet, renewals: HashMap::new(), quiet_checks: 0 }
    }

    /// Why Karpenter may be alive, as a clause. A check that fails proves nothing, so it counts too.
    pub async fn sign(&mut self) -> Option<String> {
        let sign = self
            .look()
            .await
            .unwrap_or_else(|error| Some(format!("the check for Karpenter failed, as {error}")));
        self.quiet_checks = if sign.is_some() { 0 } else { (self.quiet_checks + 1) % EVENT_TURN };
        sign
    }

    async fn look(&mut self) -> Result<Option<String>, Error> {
        if let Some(sign) = self.lease().await? {
            return Ok(Some(sign));
        }
        match self.deployment().await? {
            None if self.quiet_checks == 0 => self.event().await,
            sign => Ok(sign),
        }
    }

    async fn lease(&mut self) -> Result<Option<String>, Error> {
        let params = ListParams::default().fields(&format!("metadata.name={LEASE}"));
        let mut sign = None;
        for lease in at_once(Api::<Lease>::all(self.client.clone()).list(&params)).await? {
            let Some((spec, renewed)) =
                lease.spec.as_ref().and_then(|it| Some((it, it.renew_time.as_ref()?.0)))
            else {
                continue;
            };
            // A rollout releases the Lease for a moment, so a released one counts for the quiet period too.
            let mut alive = age(renewed) < self.quiet;
            if spec.holder_identity.as_ref().is_some_and(|it| !it.is_empty()) {
                // Its holder's clock may be behind, so it must also be seen to stand still.
                let seen = self.renewals.entry(title(&lease)).or_insert((renewed, Instant::now()));
                if seen.0 != renewed {
                    *seen = (renewed, Instant::now());
                }
                alive |= seen.1.elapsed() < self.quiet
                    || age(renewed).as_secs_f64() < f64::from(spec.lease_duration_seconds.unwrap_or(0));
            }
            sign = sign
                .or(alive
                    .then(|| format!("Karpenter's Lease {} is held, or was a moment ago", title(&lease))));
        }
        Ok(sign)
    }

    async fn deployment(&self) -> Result<Option<String>, Error> {
        let all =
            at_once(Api::<Deployment>::all(self.client.clone()).list(&ListParams::default().labels(LABEL)))
                .await?;
        let runs = |it: &&Deployment| {
            let counts =
                [it.spec.as_ref().and_then(|it| it.replicas), it.status.as_ref().and_then(|it| it.replicas)];
            counts.into_iter().flatten().any(|count| count > 0)
        };
        Ok(all.iter().find(runs).map(|it| format!("Karpenter's Deployment {} has replicas", title(it))))
    }

    async fn event(&self) -> Result<Option<String>, Error> {
        let (api, mut params) = (
            Api::<Event>::all(self.client.clone()),
            ListParams::default().fields("source=karpenter").limit(500),
        );
        loop {
            let page = at_once(api.list(&params)).await?;
            let is_recent = |it: &Event| {
                let series = it.series.as_ref().and_then(|it| it.last_observed_time.as_ref());
                let times = [
                    it.last_timestamp.as_ref().map(|it| it.0),
                    series.or(it.event_time.as_ref()).map(|it| it.0),
                ];
                times.into_iter().flatten().any(|time| age(time) < self.quiet)
            };
            if page.iter().any(is_recent) {
                return Ok(Some("Karpenter wrote an Event a moment ago".into()));
            }
            params.continue_token = page.metadata.continue_.filter(|it| !it.is_empty());
            if params.continue_token.is_none() {
                return Ok(None);
            }
        }
    }
}
