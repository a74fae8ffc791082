//! The engine for a controller: a whole cluster's objects in, and what to do now out.
//!
//! Keep each watched object as an [`Object`]. Then, for one [`Situation`]:
//! - [`Situation::pass`] gives the NodeClaims to write, which are those of a plan's first pass;
//! - [`Situation::market`] gives what to ask of CreateFleet for a claim;
//! - [`Situation::advice`] gives the cause and the fix for each Pending pod, and each pool's findings;
//! - [`Situation::disruption`] gives the nodes to remove next, and [`Situation::verdicts`] why others stay;
//! - [`Situation::aging`] gives the claims that have drifted or expired.
//!
//! A paste may be part of a cluster, and this is all of one: what it lacks does not exist.

mod advice;
mod aging;
mod claim;
mod disruption;
mod market;
mod object;
mod pass;
mod reading;
mod route;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

pub use self::advice::{Advice, Fault, Stranded};
pub use self::aging::{Aging, Drifted};
pub use self::disruption::{Command, Moment, Verdict};
pub use self::market::{Fleet, Launched, Market, NoFleet, Override, Request};
pub use self::object::{Object, Texts, export, region};
pub use self::pass::{Decision, Pipeline};
pub use self::route::Route;
use crate::base::quantity::Quantity;
use crate::base::symbol::Symbols;
use crate::catalog::{CapacityType, Catalog};
use crate::options::Cheapest;
use crate::report::ResourceList;
use crate::scheduling::resources::Resources;

#[derive(Clone, Debug)]
pub struct Situation {
    /// Of workloads, only DaemonSets and Karpenter's own Deployment are read: pods stand for the rest.
    pub objects: Vec<Object>,
    pub catalog: Arc<Catalog>,
    pub settings: Settings,
    pub account: Account,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// dryfit provisions: Karpenter's faults are mended, and its Deployment has no say.
    pub corrected: bool,
    pub karpenter_version: Option<String>,
    /// Karpenter's environment variables, by name.
    pub variables: BTreeMap<String, String>,
    /// `None` packs as Karpenter does.
    pub cheapest: Option<Cheapest>,
}

/// What EC2 has said that no object records.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    pub unavailable: Vec<Unavailable>,
    /// By subnet id.
    pub free_addresses: BTreeMap<String, u32>,
    /// Instances left, by reservation id.
    pub reservations: BTreeMap<String, u32>,
    pub placement_groups: Vec<PlacementGroup>,
}

/// Offerings that just failed. An absent field matches all.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unavailable {
    pub instance_type: Option<String>,
    pub zone: Option<String>,
    pub capacity_type: Option<CapacityType>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlacementGroup {
    pub id: String,
    pub name: String,
    pub strategy: String,
    pub partitions: u32,
}

/// A Kubernetes quantity, in cores, bytes or pieces.
pub fn amount(quantity: &str) -> Option<f64> {
    Quantity::parse(quantity).map(|it| it.0 as f64 / 1000.0)
}

/// Leaves out what is not a quantity, and what comes to zero.
pub fn total<'a>(lists: impl IntoIterator<Item = &'a ResourceList>) -> ResourceList {
    let (mut symbols, mut sum) = (Symbols::default(), Resources::default());
    lists.into_iter().for_each(|list| sum.add(&resources(list, &mut symbols)));
    sum.to_list(&symbols)
}

fn resources(list: &ResourceList, symbols: &mut Symbols) -> Resources {
    let mut resources = Resources::default();
    for (name, quantity) in list {
        resources.set(symbols.intern(name), Quantity::parse(quantity).unwrap_or(Quantity::ZERO));
    }
    resources
}
