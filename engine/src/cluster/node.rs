//! A node, given or planned, and what its pods use of it.

use alloc::vec::Vec;

use super::{Attachment, PodId};
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::catalog::{Price, PriceSource};
use crate::manifest::model::{HostPort, Labels, Taint};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: Sym,
    pub labels: Labels,
    /// The labels as Karpenter reads them.
    pub requirements: Requirements,
    pub taints: Vec<Taint>,
    /// Taints that clear when it is initialized. Karpenter looks past them; kube-scheduler cannot.
    pub startup_taints: Vec<Taint>,
    pub capacity: Resources,
    pub allocatable: Resources,
    /// The most volumes, by CSI driver.
    pub attach_limits: Vec<(Sym, u32)>,
    /// Its position among the cluster's pools.
    pub pool: Option<usize>,
    pub phase: Phase,
    /// Set on a node that the plan launched.
    pub launch: Option<Launch>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// A NodeClaim with no Node yet, which only Karpenter knows of.
    InFlight,
    Starting,
    #[default]
    Initialized,
    Deleting,
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub price: Price,
    pub price_source: PriceSource,
    pub reservation: Option<Sym>,
    /// How many types EC2 Fleet could pick from.
    pub candidates: u32,
    /// The vCPUs of the largest of them.
    pub most_cpus: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub pods: Vec<PodId>,
    pub requested: Resources,
    pub daemon_requested: Resources,
    pub ports: Vec<HostPort>,
    /// Only kube-scheduler reads these.
    pub sidecar_ports: Vec<HostPort>,
    pub volumes: Vec<Attachment>,
    /// One for each volume, however many pods mount it.
    pub drivers: Vec<Sym>,
}

/// The kubelet, the cloud controller and the EBS driver still set the deprecated keys on a new Node.
pub fn add_deprecated_labels(labels: &mut Labels) {
    for (alias, key) in names::ALIASES {
        labels.get(key).into_iter().for_each(|value| labels.set(alias, value));
    }
}

impl Node {
    pub fn zone(&self) -> Option<Sym> {
        self.labels.get(names::ZONE).or(self.labels.get(names::BETA_ZONE))
    }

    pub fn vcpus(&self, symbols: &Symbols) -> u32 {
        self.labels.get(names::INSTANCE_CPU).and_then(|it| symbols[it].parse().ok()).unwrap_or(0)
    }

    /// Every taint on the Node object.
    pub fn all_taints(&self) -> impl Iterator<Item = &Taint> {
        self.taints.iter().chain(&self.startup_taints)
    }

    /// Whether `wanted` stays within each driver's limit, beside the bound and the `nominated` pods' volumes.
    pub fn can_attach(&self, usage: &Usage, nominated: &[Attachment], wanted: &[Attachment]) -> bool {
        wanted.is_empty()
            || self.attach_limits.iter().all(|&(driver, limit)| {
                let extra = || nominated.iter().chain(wanted).filter(|it| it.driver == driver);
                let is_new = |&(at, it): &(usize, &Attachment)| {
                    usage.volumes.iter().chain(extra().take(at)).all(|other| other.claim != it.claim)
                };
                let attached = usage.drivers.iter().filter(|&&it| it == driver).count();
                attached + extra().count() <= limit as usize
                    || wanted.iter().all(|volume| volume.driver != driver)
                    || attached + extra().enumerate().filter(is_new).count() <= limit as usize
            })
    }
}
