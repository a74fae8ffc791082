//! Takes the pods off a node, in tiers and within their budgets, and waits for their volumes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures::future::join_all;
use k8s_openapi::api::core::v1 as core;
use kube::Api;
use kube::api::{DeleteParams, EvictParams, Preconditions};

use super::Provisioner;
use crate::run::client::Error;
use crate::run::events::Subject;
use crate::run::pace::Backoff;
use crate::run::store::{Node, Pod, Protection, UNFINISHED};

/// A pod so long past its grace period is on a node that no longer answers.
const STUCK: Duration = Duration::from_mins(1);
/// With no grace at all, a StatefulSet's next pod could start while this one still runs.
const LEAST_GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Notes {
    /// By uid, when a pod that is still there may be evicted again.
    tried: HashMap<String, (Instant, Backoff)>,
    /// When EC2 last showed the instance of a Node that is not Ready.
    pub seen_alive: Option<Instant>,
}

impl Notes {
    fn due<'a>(&self, mut removals: Vec<(&'a Pod, Removal)>) -> Vec<(&'a Pod, Removal)> {
        removals.retain(|(pod, how)| {
            *how != Removal::Evict || self.tried.get(&pod.uid).is_none_or(|it| it.0 <= Instant::now())
        });
        removals
    }

    /// The watch may show an evicted pod as running for a while yet.
    fn record(&mut self, pod: &Pod, is_accepted: bool, interval: Duration) {
        let fresh = || (Instant::now(), Backoff::new(interval, 10));
        let (again, backoff) = self.tried.entry(pod.uid.clone()).or_insert_with(fresh);
        *again = Instant::now() + if is_accepted { STUCK } else { backoff.delay() };
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Removal {
    Evict,
    /// Past every budget, with so much grace.
    Delete(Duration),
}

fn is_awaited(pod: &Pod, now: SystemTime) -> bool {
    !pod.stays && pod.deleted.is_none_or(|it| now < it + STUCK)
}

fn is_protected(pod: &Pod, now: SystemTime) -> bool {
    match pod.do_not_disrupt {
        Protection::None => false,
        Protection::Until(end) => now < end,
        Protection::Always => true,
    }
}

/// What to do now about each of the pods that are awaited.
fn removals(pods: &[Arc<Pod>], deadline: Option<SystemTime>, now: SystemTime) -> Vec<(&Pod, Removal)> {
    let tier = |pod: &Pod| (pod.critical, pod.daemon);
    let first = pods.iter().map(|it| tier(it)).min();
    let removal = |pod: &Pod| {
        let left = deadline.map(|it| it.duration_since(now).unwrap_or_default());
        match (left.filter(|&left| left <= pod.grace).map(|it| it.max(LEAST_GRACE)), pod.deleted) {
            (Some(grace), deleted) if deleted.is_none_or(|it| it > now + grace + LEAST_GRACE) => {
                Some(Removal::Delete(grace))
            }
            (None, None) if Some(tier(pod)) == first && !is_protected(pod, now) => Some(Removal::Evict),
            _ => None,
        }
    };
    pods.iter().filter_map(|pod| Some((&**pod, removal(pod)?))).collect()
}

impl Provisioner {
    fn pods_on(&self, node: &Node) -> Vec<Arc<Pod>> {
        self.store.pods.those(|it| it.node.as_deref() == Some(node.name()))
    }

    /// One round. Returns whether no pod is left to wait for.
    pub(super) async fn drain(&self, node: &Node, deadline: Option<SystemTime>, notes: &mut Notes) -> bool {
        let (mut pods, now) = (self.pods_on(node), SystemTime::now());
        pods.retain(|it| is_awaited(it, now));
        let due = notes.due(removals(&pods, deadline, now));
        for (result, (pod, _)) in
            join_all(due.iter().map(|&(pod, how)| self.remove(pod, how)).collect::<Vec<_>>())
                .await
                .into_iter()
                .zip(&due)
        {
            notes.record(pod, result.is_ok(), self.settings.times.drain_interval);
            let Err(error) = result else { continue };
            self.warn(
                Subject::node(node),
                "FailedDraining",
                format!("Pod {} is not evicted yet: {error}", pod.key()),
            );
        }
        let is_held = |it: &&Arc<Pod>| {
            it.deleted.is_none() && is_protected(it, now) && due.iter().all(|(pod, _)| pod.uid != it.uid)
        };
        for pod in pods.iter().filter(is_held) {
            self.warn(
                Subject::node(node),
                "FailedDraining",
                format!("The drain waits for pod {}, which has karpenter.sh/do-not-disrupt.", pod.key()),
            );
        }
        pods.is_empty()
    }

    /// By the API server's word, since a watch that is behind would hide a pod from its budget.
    pub(super) async fn is_surely_empty(&self, node: &Node) -> Result<bool, Error> {
        let pods = self.store.pods.select(&format!("spec.nodeName={},{UNFINISHED}", node.name())).await?;
        Ok(!pods.iter().any(|it| is_awaited(it, SystemTime::now())))
    }

    async fn remove(&self, pod: &Pod, how: Removal) -> Result<(), Error> {
        let api = Api::<core::Pod>::namespaced(self.kube.client.clone(), &pod.namespace);
        let params = DeleteParams::default()
            .preconditions(Preconditions { uid: Some(pod.uid.clone()), resource_version: None });
        let (result, reason, message) = match how {
            Removal::Evict => {
                let params = EvictParams { delete_options: Some(params), ..EvictParams::default() };
                (
                    self.kube.call(api.evict(&pod.name, &params)).await.map(drop),
                    "Evicted",
                    "Evicted, since its node is being removed.",
                )
            }
            Removal::Delete(grace) => {
                let params = params.grace_period(grace.as_secs().try_into().unwrap_or(u32::MAX));
                let message = "Deleted, since its node's terminationGracePeriod is running out.";
                (self.kube.call(api.delete(&pod.name, &params)).await.map(drop), "Disrupted", message)
            }
        };
        match result {
            Ok(()) => self.notice(Subject::pod(pod), reason, message),
            // It is gone, or another pod has its name.
            Err(error) if matches!(error.code(), Some(404 | 409)) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Whether a volume of a drained pod is still attached. Ending the instance first would delay its next use.
    pub(super) fn has_volumes(&self, node: &Node) -> bool {
        let (pods, now) = (self.pods_on(node), SystemTime::now());
        let staying = pods.iter().filter(|it| !is_awaited(it, now));
        let claims =
            staying.flat_map(|pod| pod.claims.iter().map(|claim| format!("{}/{claim}", pod.namespace)));
        let kept: HashSet<String> =
            claims.filter_map(|it| self.store.volume_claims.get(&it)?.volume.clone()).collect();
        self.store.attachments.any(|it| {
            it.node.as_deref() == Some(node.name()) && it.volume.as_ref().is_some_and(|it| !kept.contains(it))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: SystemTime = SystemTime::UNIX_EPOCH;

    fn pod(name: &str, change: impl FnOnce(&mut Pod)) -> Arc<Pod> {
        let mut pod = Pod { name: name.into(), grace: Duration::from_secs(30), ..Pod::default() };
        change(&mut pod);
        Arc::new(pod)
    }

    fn named(pods: &[Arc<Pod>], seconds_left: Option<u64>) -> Vec<(&str, Removal)> {
        let deadline = seconds_left.map(|it| NOW + Duration::from_secs(it));
        removals(pods, deadline, NOW).into_iter().map(|(pod, how)| (pod.name.as_str(), how)).collect()
    }

    #[test]
    fn each_tier_waits_for_the_one_before() {
        let pods = [
            pod("web", |_| {}),
            pod("logs", |it| it.daemon = true),
            pod("dns", |it| it.critical = true),
            pod("cni", |it| (it.critical, it.daemon) = (true, true)),
        ];
        for (at, name) in ["web", "logs", "dns", "cni"].into_iter().enumerate() {
            assert_eq!(named(&pods[at..], None), [(name, Removal::Evict)]);
        }
    }

    #[test]
    fn a_protected_or_terminating_pod_holds_back_later_tiers() {
        let logs = pod("logs", |it| it.daemon = true);
        assert_eq!(named(&[pod("job", |it| it.do_not_disrupt = Protection::Always), logs.clone()], None), []);
        assert_eq!(named(&[pod("web", |it| it.deleted = Some(NOW)), logs.clone()], None), []);
        let over = [pod("job", |it| it.do_not_disrupt = Protection::Until(NOW)), logs];
        assert_eq!(named(&over, None), [("job", Removal::Evict)]);
    }

    #[test]
    fn a_pod_is_evicted_once_though_the_watch_is_behind() {
        let pods = ["gone", "refused"].map(|name| pod(name, |it| it.uid = name.into()));
        let mut notes = Notes::default();
        notes.record(&pods[0], true, Duration::ZERO);
        notes.record(&pods[1], false, Duration::ZERO);
        let due =
            |deadline| Vec::from_iter(notes.due(removals(&pods, deadline, NOW)).iter().map(|it| &*it.0.name));
        assert_eq!((due(None), due(Some(NOW))), (vec!["refused"], vec!["gone", "refused"]));
    }

    #[test]
    fn a_deadline_deletes_each_pod_in_time_for_its_own_grace() {
        let pods = [
            pod("job", |it| it.do_not_disrupt = Protection::Always),
            pod("dns", |it| (it.critical, it.grace) = (true, Duration::from_secs(60))),
        ];
        let delete = |seconds| Removal::Delete(Duration::from_secs(seconds));
        assert_eq!(named(&pods, Some(61)), []);
        assert_eq!(named(&pods, Some(45)), [("dns", delete(45))]);
        assert_eq!(named(&pods, Some(0)), [("job", delete(1)), ("dns", delete(1))]);
        let slow = [pod("slow", |it| it.deleted = Some(NOW + Duration::from_secs(30)))];
        assert_eq!((named(&slow, Some(10)), named(&slow, Some(30))), (vec![("slow", delete(10))], vec![]));
    }
}
