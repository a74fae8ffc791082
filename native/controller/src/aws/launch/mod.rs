//! Launches one instance for a claim, and never a second.
//!
//! [`Cloud::prepare`] fixes a client token and the exact request, as an [`Attempt`]. The caller stores
//! it on the claim, and only then calls [`Cloud::launch`]. Whoever finds it there sends it again, and
//! EC2 repeats its first answer. The token changes only once EC2 has answered it with errors
//! and no instance.

mod attempt;
mod blueprint;
mod fleet;
mod prepare;
mod templates;
mod validate;

use std::collections::BTreeMap;

use dryfit_engine::catalog::{CapacityType, Price};
use k8s_openapi::api::core::v1::Taint;

pub use self::attempt::{ATTEMPT_ANNOTATION, Attempt};
pub(super) use self::templates::Known;
#[cfg(doc)]
use super::Cloud;
use super::Instance;
use crate::api::node_class::Ec2NodeClass;

/// What the engine chose for a claim.
#[derive(Clone, Debug)]
pub struct Order<'a> {
    /// With its status resolved.
    pub class: &'a Ec2NodeClass,
    pub claim: String,
    pub claim_uid: String,
    pub node_pool: String,
    /// All of the claim's labels.
    pub labels: BTreeMap<String, String>,
    /// The claim's taints and startup taints.
    pub taints: Vec<Taint>,
    pub capacity_type: CapacityType,
    pub dedicated: bool,
    /// Whether the claim needs Nitro Enclaves.
    pub enclave: bool,
    /// Whether an overlay has changed prices, so that EC2 should go by ours.
    pub prioritized: bool,
    /// Cheapest first. EC2 picks among them.
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug, Default)]
pub struct Override {
    pub instance_type: String,
    pub zone: String,
    pub price: Price,
    pub image_id: String,
    /// As it was planned. The class's own `maxPods` wins.
    pub max_pods: u32,
    /// The EFA interfaces to attach.
    pub efas: u32,
    pub reservation_id: Option<String>,
    pub partition: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Launched {
        instance: Instance,
        unavailable: Vec<Unavailable>,
    },
    /// Delete the claim, and plan again.
    NoCapacity {
        unavailable: Vec<Unavailable>,
        message: String,
    },
    /// Store `next` on the claim, and prepare again from it later.
    Refused {
        reason: String,
        message: String,
        unavailable: Vec<Unavailable>,
        next: Attempt,
    },
}

/// What to avoid for a while.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unavailable {
    Offering {
        instance_type: String,
        zone: String,
        capacity_type: CapacityType,
    },
    /// Every subnet that the class has there is full.
    Zone {
        zone: String,
    },
    /// The account lacks the service-linked role for spot.
    Spot,
    Reservation {
        id: String,
    },
}
