//! The `dryfit/v1` Scenario: what manifests cannot say.

use alloc::vec::Vec;

use super::{Reservation, Subnet};
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;
use crate::base::version::Version;
use crate::catalog::{CapacityType, Price};

/// Several Scenarios add up: lists are appended, and a later value replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Scenario {
    pub region: Option<At<Sym>>,
    pub subnets: Vec<Subnet>,
    pub offerings: Vec<OfferingRow>,
    /// `capacityReservations`.
    pub reservations: Vec<Reservation>,
    pub placement_groups: Vec<PlacementGroup>,
    pub version: Option<At<Version>>,
    pub settings: Vec<Setting>,
    /// From the options: no document can state it.
    pub outage: Outage,
}

/// Where EC2 launches nothing, whatever the offerings' rows say.
#[derive(Clone, Debug, Default)]
pub struct Outage {
    /// By name.
    pub zones: Vec<Sym>,
    pub spot: bool,
}

/// Later rows win, and an absent key matches all.
#[derive(Clone, Debug, Default)]
pub struct OfferingRow {
    /// A glob.
    pub instance_type: Option<At<Sym>>,
    /// A name or an id.
    pub zone: Option<At<Sym>>,
    pub capacity_type: Option<CapacityType>,
    pub available: Option<At<bool>>,
    /// `Some(None)` is `price: unpublished`.
    pub price: Option<At<Option<Price>>>,
}

#[derive(Clone, Debug, Default)]
pub struct PlacementGroup {
    pub id: Sym,
    pub name: Sym,
    /// `cluster`, `partition` or `spread`.
    pub strategy: Sym,
    pub partitions: u32,
}

/// One of the controller's environment variables.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub name: Sym,
    pub value: Sym,
    pub origin: Origin,
}
