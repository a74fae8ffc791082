//! Leader election on a Lease. Each write is conditional, and no two clocks are compared.

use std::time::{Duration, Instant};

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client};
use tokio::time::{sleep, timeout, timeout_at};

use super::client::{Error, at_once, found};
use super::settings::Election;

const RELEASE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Candidate {
    api: Api<Lease>,
    settings: Election,
    identity: String,
    /// The Lease as it was last seen to change, and when that was.
    seen: Option<(LeaseSpec, Instant)>,
    /// When the last renewal that succeeded was begun.
    renewed: Option<Instant>,
}

impl Candidate {
    pub fn new(client: &Client, settings: &Election) -> Self {
        let namespace = settings.leader_election_namespace.as_deref().unwrap_or(client.default_namespace());
        Self {
            api: Api::namespaced(client.clone(), namespace),
            identity: format!("{}_{:08x}", settings.pod_name, fastrand::u32(..)),
            settings: settings.clone(),
            seen: None,
            renewed: None,
        }
    }

    /// Returns once this replica leads.
    pub async fn win(&mut self) {
        while !self.settings.disable_leader_election && self.try_to_hold().await != Some(true) {
            sleep(self.settings.lease_renew_interval).await;
        }
    }

    /// Returns once it may no longer lead, which is well before another can take over.
    pub async fn keep(&mut self) {
        if self.settings.disable_leader_election {
            return std::future::pending().await;
        }
        while let Some(renewed) = self.renewed {
            let deadline = renewed + self.settings.lease_duration.mul_f64(0.75);
            let renewal = async {
                sleep(self.settings.lease_renew_interval).await;
                self.try_to_hold().await
            };
            if matches!(timeout_at(deadline.into(), renewal).await, Err(_) | Ok(Some(false))) {
                return;
            }
        }
    }

    /// Lets another take over without waiting for the Lease to run out.
    pub async fn release(&self) {
        let release = async {
            loop {
                match self.vacate().await {
                    // Its own last renewal was still on its way.
                    Err(error) if error.code() == Some(409) => {}
                    outcome => return outcome,
                }
            }
        };
        if self.renewed.is_some() && !matches!(timeout(RELEASE_PATIENCE, release).await, Ok(Ok(()))) {
            tracing::warn!("the Lease could not be released, so the next leader waits for it to run out");
        }
    }

    async fn vacate(&self) -> Result<(), Error> {
        let mut lease = at_once(self.api.get(&self.settings.leader_election_name)).await?;
        let own = lease.spec.as_mut().filter(|it| it.holder_identity.as_ref() == Some(&self.identity));
        if let Some(spec) = own {
            spec.holder_identity = None;
            self.replace(&lease).await?;
        }
        Ok(())
    }

    /// `None` if there is no telling.
    async fn try_to_hold(&mut self) -> Option<bool> {
        let began = Instant::now();
        match self.hold().await {
            Ok(held) => {
                self.renewed = held.then_some(began);
                Some(held)
            }
            Err(error) if error.code() == Some(409) => None,
            Err(error) => {
                tracing::warn!(%error, "the Lease could not be read or written");
                None
            }
        }
    }

    async fn hold(&mut self) -> Result<bool, Error> {
        let name = &self.settings.leader_election_name;
        let existing = found(at_once(self.api.get(name)).await)?;
        let old = existing.as_ref().and_then(|it| it.spec.clone()).unwrap_or_default();
        // A Lease that was deleted may have had a holder, who has not noticed yet.
        if existing.is_some() && self.seen.as_ref().is_none_or(|(seen, _)| *seen != old) {
            self.seen = Some((old.clone(), Instant::now()));
        }
        let is_others = |it: &LeaseSpec| {
            it.holder_identity.as_ref().is_some_and(|it| !it.is_empty() && *it != self.identity)
        };
        if let Some((seen, since)) = self.seen.as_ref().filter(|(seen, _)| is_others(seen))
            && since.elapsed().as_secs_f64() < f64::from(seen.lease_duration_seconds.unwrap_or(0))
        {
            return Ok(false);
        }

        let (now, is_own) =
            (MicroTime(Timestamp::now()), old.holder_identity.as_ref() == Some(&self.identity));
        let spec = Some(LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: self.settings.lease_duration.as_secs().try_into().ok(),
            acquire_time: if is_own { old.acquire_time } else { Some(now.clone()) },
            renew_time: Some(now),
            lease_transitions: Some(
                old.lease_transitions.map_or(0, |it| it.saturating_add((!is_own).into())),
            ),
            ..LeaseSpec::default()
        });
        match existing {
            Some(lease) => self.replace(&Lease { spec, ..lease }).await?,
            None => {
                let metadata = ObjectMeta { name: Some(name.clone()), ..ObjectMeta::default() };
                at_once(self.api.create(&PostParams::default(), &Lease { metadata, spec })).await?
            }
        };
        Ok(true)
    }

    async fn replace(&self, lease: &Lease) -> Result<Lease, Error> {
        at_once(self.api.replace(&self.settings.leader_election_name, &PostParams::default(), lease)).await
    }
}
