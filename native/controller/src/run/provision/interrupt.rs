//! Acts on the interruption queue. EC2 takes the instance whatever the budgets say, so none is asked.

use dryfit_engine::catalog::CapacityType;
use futures::future::join_all;
use kube::ResourceExt;

use super::Provisioner;
use crate::api::names;
use crate::api::node_claim::NodeClaim;
use crate::aws::{Interruption, Message, Unavailable, instance_id};
use crate::run::events::Subject;
use crate::run::metrics::labels;

/// Karpenter's name for it in metrics, its Event's reason, and what it means.
fn words(interruption: Interruption) -> [&'static str; 3] {
    match interruption {
        Interruption::Spot => {
            ["spot_interrupted", "SpotInterrupted", "EC2 takes the spot instance back in 2 minutes"]
        }
        Interruption::Rebalance => [
            "rebalance_recommendation",
            "SpotRebalanceRecommendation",
            "EC2 is likely to take the spot instance back",
        ],
        Interruption::Stopped => ["instance_stopped", "InstanceStopping", "The instance was stopped"],
        Interruption::Terminated => {
            ["instance_terminated", "InstanceTerminating", "The instance was terminated"]
        }
        Interruption::Reservation => [
            "capacity_reservation_interrupted",
            "CapacityReservationInstanceInterrupted",
            "The owner of the instance's reservation takes it back",
        ],
        Interruption::Scheduled => {
            ["scheduled_change", "InstanceUnhealthy", "AWS has scheduled work on the instance"]
        }
    }
}

impl Provisioner {
    pub(super) async fn keep_listening(&self) {
        let Some(queue) = self.settings.interruption_queue.as_deref().filter(|it| !it.is_empty()) else {
            return;
        };
        let mut backoff = self.backoff();
        loop {
            let listened: anyhow::Result<()> = async {
                let url = Box::pin(self.cloud.queue_url(queue)).await?;
                loop {
                    let messages = Box::pin(self.cloud.receive(&url)).await?;
                    backoff.reset();
                    let results =
                        join_all(messages.iter().map(|it| self.take(&url, it)).collect::<Vec<_>>()).await;
                    results
                        .iter()
                        .filter_map(|it| it.as_ref().err())
                        .for_each(|it| self.metrics.failed("interruption", it));
                }
            }
            .await;
            if let Err(error) = listened {
                self.metrics
                    .failed("interruption", &error.context(format!("the queue {queue} cannot be read")));
            }
            backoff.wait().await;
        }
    }

    /// A message that fails stays in the queue, and comes again.
    async fn take(&self, url: &str, message: &Message) -> anyhow::Result<()> {
        if let Some((interruption, ids)) = &message.notice {
            let is_named = |claim: &NodeClaim| {
                let id = claim.provider_id().and_then(instance_id);
                claim.spec.node_class_ref.is_ec2() && ids.iter().any(|it| id == Some(it))
            };
            for claim in self.store.claims.those(|it| is_named(it) && !it.is_deleting()) {
                self.interrupt(&claim, *interruption).await?;
            }
        }
        let kind = message.notice.as_ref().map_or("no_op", |it| words(it.0)[0]);
        self.metrics.interruption_messages.get_or_create(&labels([("kind", kind)])).inc();
        Ok(Box::pin(self.cloud.acknowledge(url, message)).await?)
    }

    async fn interrupt(&self, claim: &NodeClaim, interruption: Interruption) -> anyhow::Result<()> {
        let ([kind, reason, meaning], label) = (words(interruption), |key| claim.labels().get(key).cloned());
        let stays = interruption == Interruption::Rebalance;
        let message =
            format!("{meaning}. The node {}.", if stays { "stays" } else { "is drained and removed" });
        self.warn(claim, reason, message.as_str());
        self.nodes_of(claim).iter().for_each(|node| self.warn(Subject::node(node), reason, message.as_str()));
        // First, so that the replacement is not launched into the same shortage.
        let lost = match interruption {
            Interruption::Spot => {
                label(names::INSTANCE_TYPE).zip(label(names::ZONE)).map(|(instance_type, zone)| {
                    Unavailable::Offering { instance_type, zone, capacity_type: CapacityType::Spot }
                })
            }
            Interruption::Reservation => label(names::RESERVATION).map(|id| Unavailable::Reservation { id }),
            _ => None,
        };
        self.avoid(claim, lost.into_iter().collect());
        if stays { Ok(()) } else { self.give_up(claim, kind).await }
    }
}
