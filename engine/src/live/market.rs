//! From a NodeClaim that exists to what CreateFleet is offered, and from an instance to its labels.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::Situation;
use super::claim::Claim;
use crate::base::finding::Severity;
use crate::base::origin::At;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::base::{Set, names};
use crate::catalog::{CapacityType, Price};
use crate::cluster::Cluster;
use crate::cluster::pool::Unready;
use crate::explain::wording;
use crate::manifest::model::{Manifests, NodePool};
use crate::report::{self, Requirement, ResourceList};
use crate::scheduling::requirements::Requirements;
use crate::supply::InstanceTypes;

/// What a NodeClaim asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub node_class: String,
    pub labels: BTreeMap<String, String>,
    pub requirements: Vec<Requirement>,
    pub requests: ResourceList,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fleet {
    pub capacity_type: CapacityType,
    pub dedicated: bool,
    /// An overlay has changed prices, so EC2 must go by these and not by its own.
    pub prioritized: bool,
    /// Cheapest first. Never empty.
    pub overrides: Vec<Override>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Override {
    pub instance_type: String,
    pub zone: String,
    pub price: Price,
    /// A position in the class's `status.amis`.
    pub image: usize,
    pub max_pods: u32,
    /// How many EFA interfaces to attach.
    pub efas: u32,
    pub reservation: Option<String>,
    /// Of the placement group, if the claim restricts that.
    pub partition: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoFleet {
    #[error("Its node class {0} does not exist, or is not valid.")]
    NoClass(String),
    #[error("Its requirement on {0} has an unknown operator, or a bound that is not one integer.")]
    BadRequirement(String),
    #[error("No instance type that meets its requirements and its requests is on offer now.")]
    NoOffering,
    #[error("No image of its node class suits the instance types that it allows.")]
    NoImage,
    #[error("The instance types on offer fall short of its minValues on {0}.")]
    MinValues(String),
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launched {
    /// The claim's own, with those of the type and the offering.
    pub labels: BTreeMap<String, String>,
    pub capacity: ResourceList,
    pub allocatable: ResourceList,
}

/// The catalog under a cluster's pools, classes and overlays. It serves any number of claims.
#[derive(Debug)]
pub struct Market {
    cluster: Cluster,
    prioritized: bool,
    /// Why each pool or class is not valid, by `KIND/NAME`.
    invalid: BTreeMap<String, String>,
}

impl Situation {
    /// Needs no pods and no nodes among the objects.
    pub fn market(&self) -> Market {
        let mut manifests = self.read(false).0.manifests;
        manifests.pools.retain(|pool| pool.auto_mode.is_none());
        let mut invalid = refusals(&manifests);
        let given: Set<Sym> = manifests.pools.iter().map(|it| it.meta.name).collect();
        add_spare_pools(&mut manifests);
        let cluster = self.load(&mut manifests, &mut Vec::new()).cluster;
        for pool in cluster.pools.iter().filter(|it| given.contains(&it.name())) {
            if let Some(why) = pool.unready.iter().find(|it| matches!(it, Unready::Invalid(_))) {
                let name = ["NodePool/", &cluster.symbols[pool.name()]].concat();
                invalid.insert(name, wording::unready(why, &cluster, pool));
            }
        }
        let prioritized =
            cluster.settings.node_overlay && manifests.overlays.iter().any(|it| it.price.is_some());
        Market { cluster, prioritized, invalid }
    }
}

fn refusals(manifests: &Manifests) -> BTreeMap<String, String> {
    let errors = manifests.findings.iter().rev().filter(|it| it.severity == Severity::Error);
    let refusals = errors.filter_map(|finding| {
        let place = finding.origins.iter().find_map(|&it| manifests.origins.get(it))?;
        Some((manifests.symbols[place.object].into(), finding.message.clone()))
    });
    refusals.collect()
}

/// Types are worked out for pools, and a claim may name a class that no pool does.
fn add_spare_pools(manifests: &mut Manifests) {
    for class in &manifests.node_classes {
        let node_class = Some(At::assumed(class.meta.name));
        if manifests.pools.iter().all(|pool| pool.node_class.map(|it| it.value) != Some(class.meta.name)) {
            manifests.pools.push(NodePool { node_class, ..NodePool::default() });
        }
    }
}

/// Gives the position of the first image that suits a type.
fn images(cluster: &Cluster, all: &InstanceTypes) -> impl Fn(usize) -> Option<usize> + use<> {
    let suited: Vec<_> = (all.resolved.class.images.iter())
        .map(|image| {
            let mut suited = cluster.supply.all();
            let wanted = Requirements::default().with(&image.value, &cluster.symbols);
            wanted.iter().for_each(|(key, it)| all.keep_matching(key, it, &mut suited, &cluster.symbols));
            suited
        })
        .collect();
    move |index| suited.iter().position(|it| it.contains(index))
}

impl Market {
    /// The position in the class's `status.amis` of the image that this type is launched with.
    pub fn image(&mut self, node_class: &str, instance_type: &str) -> Option<usize> {
        let request = Request { node_class: node_class.into(), ..Request::default() };
        let claim = Claim::read(&mut self.cluster, &request).ok()?;
        images(&self.cluster, claim.types(&self.cluster))(self.cluster.supply.find(instance_type)?)
    }

    /// Why the object is refused, if it is. The kind is `NodePool` or `EC2NodeClass`.
    pub fn invalid(&self, kind: &str, name: &str) -> Option<&str> {
        self.invalid.get(&[kind, "/", name].concat()).map(String::as_str)
    }

    pub fn fleet(&mut self, request: &Request) -> Result<Fleet, NoFleet> {
        let claim = Claim::read(&mut self.cluster, request)?;
        let (cluster, symbols) = (&self.cluster, &self.cluster.symbols);
        let (all, offers) = (claim.types(cluster), claim.offers(cluster)?);
        let image_of = images(cluster, all);
        let (first, capacity_type) = (offers[0].0, all.offerings.slot(offers[0].1).capacity_type);
        let overrides = offers.iter().map(|&(index, offer)| {
            let (slot, capacity) = (all.offerings.slot(offer), &all.sizes[index].capacity);
            let restricted = claim.requirements.get(names::PLACEMENT_PARTITION);
            let partition = restricted.and_then(|_| claim.value(cluster, index, names::PLACEMENT_PARTITION));
            let efas = if claim.requests.get(names::EFA) == Quantity::ZERO {
                Quantity::ZERO
            } else {
                capacity.get(names::EFA)
            };
            Ok(Override {
                instance_type: cluster.supply.name(index).into(),
                zone: symbols[slot.zone].into(),
                price: offer.price,
                image: image_of(index).ok_or(NoFleet::NoImage)?,
                max_pods: capacity.get(names::PODS).ceil_units() as u32,
                efas: efas.ceil_units() as u32,
                reservation: slot.reservation.as_ref().map(|it| symbols[it.id].into()),
                partition: partition.and_then(|it| symbols[it].parse().ok()),
            })
        });
        Ok(Fleet {
            capacity_type,
            dedicated: claim.value(cluster, first, names::TENANCY) == Some(names::DEDICATED),
            prioritized: self.prioritized,
            overrides: overrides.collect::<Result<_, _>>()?,
        })
    }

    /// What the claim has become, now that EC2 has picked `launched`. It need not be on offer still.
    /// `None` if the class or the type is gone.
    pub fn launched(
        &mut self,
        request: &Request,
        launched: &report::Override,
        reservation: Option<&str>,
    ) -> Option<Launched> {
        let claim = Claim::read(&mut self.cluster, request).ok()?;
        let (cluster, symbols) = (&self.cluster, &self.cluster.symbols);
        let mut slots = claim.types(cluster).offerings.slots.iter();
        let slot = slots.find(|it| {
            let reserved = it.reservation.as_ref().map(|it| &symbols[it.id]);
            symbols[it.zone] == *launched.zone
                && it.capacity_type == launched.capacity_type
                && (reserved.is_none() || reserved == reservation)
        });
        let node = claim.node(cluster, cluster.supply.find(&launched.instance_type)?, slot);
        Some(Launched {
            labels: node.labels.iter().map(|it| (symbols[it.key].into(), symbols[it.value].into())).collect(),
            capacity: node.capacity.to_list(symbols),
            allocatable: node.allocatable.to_list(symbols),
        })
    }
}
