//! Everything that is asked of AWS. No scheduling decision is made here.

mod clients;
mod error;
mod instances;
mod launch;
mod lookup;
mod profiles;
mod queue;
mod resolve;
pub(crate) mod tags;

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::OnceCell;

pub use self::clients::{Clients, Options};
pub(crate) use self::error::During;
pub use self::error::Error;
pub use self::instances::{Instance, Termination, instance_id};
pub use self::launch::{ATTEMPT_ANNOTATION, Attempt, Order, Outcome, Override, Unavailable};
pub use self::queue::{Interruption, Message};
pub use self::resolve::{PlacementGroup, Resolution};
use crate::api::node_class::PlacementGroupSelector;

/// The cluster that nodes join. DescribeCluster supplies what is missing, but for `dns`.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub name: String,
    pub endpoint: Option<String>,
    /// In base64.
    pub ca_bundle: Option<String>,
    pub service_cidr: Option<String>,
    /// The address of the kube-dns Service.
    pub dns: Option<IpAddr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Every write is refused before it is sent.
    ReadOnly,
    Manage,
}

/// One cluster's share of an AWS account.
pub struct Cloud {
    clients: Clients,
    cluster: Cluster,
    access: Access,
    open_reservations: bool,
    described: OnceCell<Cluster>,
    lookups: lookup::Lookups,
    memory: Mutex<Memory>,
}

/// What only saves calls or improves a choice. A restart loses it safely.
#[derive(Default)]
struct Memory {
    parameters: HashMap<String, (String, Instant)>,
    placement_groups: HashMap<PlacementGroupSelector, PlacementGroup>,
    /// By subnet, less what launches have taken since EC2 was asked.
    free_addresses: HashMap<String, u32>,
    /// When a launch last found each subnet full.
    full_subnets: HashMap<String, Instant>,
    templates: HashMap<String, launch::Known>,
    /// When each state of a class last passed its dry runs.
    validated: HashMap<u64, Instant>,
    /// Since when each managed profile has been seen unused.
    idle_profiles: HashMap<String, Instant>,
}

impl Cloud {
    pub fn new(clients: Clients, cluster: Cluster, access: Access) -> Self {
        let (described, lookups, memory) = Default::default();
        Self { clients, cluster, access, open_reservations: false, described, lookups, memory }
    }

    /// Lets launches fall into open reservations, as they do with the ReservedCapacity gate off.
    pub fn with_open_reservations(self) -> Self {
        Self { open_reservations: true, ..self }
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn may_write(&self, action: &'static str) -> Result<(), Error> {
        match self.access {
            Access::Manage => Ok(()),
            Access::ReadOnly => {
                Err(Error::own(action, "ReadOnly", format!("{action} is a write, and access is read-only.")))
            }
        }
    }

    /// The cluster, with what was not given filled in from EKS.
    async fn described_cluster(&self) -> Result<&Cluster, Error> {
        let describe = || async {
            let given = self.cluster.clone();
            let reply = self.clients.eks.describe_cluster().name(&given.name).send().await;
            let reply = reply.during("DescribeCluster")?;
            let found = reply.cluster();
            let network = found.and_then(|it| it.kubernetes_network_config());
            let cidr = network.and_then(|it| it.service_ipv4_cidr().or(it.service_ipv6_cidr()));
            Ok(Cluster {
                endpoint: given.endpoint.or_else(|| found?.endpoint.clone()),
                ca_bundle: given.ca_bundle.or_else(|| found?.certificate_authority()?.data.clone()),
                service_cidr: given.service_cidr.or(cidr.map(String::from)),
                ..given
            })
        };
        self.described.get_or_try_init(describe).await
    }
}
