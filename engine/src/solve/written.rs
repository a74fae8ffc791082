//! A planned claim as the NodeClaim that Karpenter writes, and what would come of it.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::claim::Claim;
use super::launch::{self, Fleet};
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::cluster::pool::{Pool, SIMULATED};
use crate::cluster::{Cluster, PodId};
use crate::manifest::model::ApiVersion;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;
use crate::supply::TypeSet;
use crate::supply::offerings::{capacity_label, is_offering_key};

const MOST_TYPES: usize = 600;

#[derive(Clone, Debug)]
pub struct NodeClaim {
    pub pool: usize,
    pub pods: Vec<PodId>,
    /// Its pods, and the least that DaemonSets will need.
    pub requests: Resources,
    pub shape: Arc<Shape>,
}

/// All that follows from a claim's pool, requirements and types, which many claims share.
#[derive(Debug)]
pub struct Shape {
    /// As solved. The node's labels come from these.
    pub solved: Requirements,
    /// As written, except that the instance types' names are in `types`.
    pub requirements: Requirements,
    /// How many items the requirements are written as.
    pub items: usize,
    /// Cheapest first.
    pub types: Vec<u32>,
    pub outcome: Result<Fleet, Fault>,
}

/// Why a claim does not become a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The 600 cheapest types fall short of `minValues` on this key, so no claim is written.
    MinValuesAtCut(Sym),
    /// The API server refuses so many requirement items.
    OverCap {
        items: usize,
        cap: usize,
    },
    /// The claim is narrowed to fewer values of this key than its `minValues`, which the API server refuses.
    MinValuesRefused(Sym),
    /// The 60 cheapest fall short at launch.
    MinValuesAtLaunch(Sym),
    NoImage,
    NoOffering,
}

#[derive(Default)]
pub struct Writer {
    shapes: Map<(usize, Requirements, TypeSet), Arc<Shape>>,
}

impl Writer {
    pub fn write(&mut self, cluster: &Cluster, claim: Claim) -> NodeClaim {
        let pool = &cluster.pools[claim.pool];
        let mut requests = claim.requests;
        // A static pool's claims never pass through the scheduler.
        if pool.spec.replicas.is_none() {
            requests.add(&pool.room.least_overhead(&claim.types));
        }
        let mut solved = claim.requirements.into_owned();
        solved.retain(|key, _| SIMULATED.iter().all(|(simulated, _)| key != *simulated));
        if !claim.reservations.is_empty() {
            solved.replace(names::CAPACITY_TYPE, Constraint::exactly(names::RESERVED));
            solved.add(names::RESERVATION_ID, &Constraint::one_of(claim.reservations), &cluster.symbols);
        }
        let shape = (self.shapes.entry((claim.pool, solved, claim.types)))
            .or_insert_with_key(|(_, solved, types)| Arc::new(shape(cluster, pool, solved, types)));
        NodeClaim { pool: claim.pool, pods: claim.pods, requests, shape: shape.clone() }
    }
}

fn shape(cluster: &Cluster, pool: &Pool, solved: &Requirements, types: &TypeSet) -> Shape {
    let (all, symbols) = (cluster.types_of(pool), &cluster.symbols);
    let mut offers = launch::open_offers(cluster, pool, solved, types);
    // A claim that is pinned to its reservations keeps its other types, which then rank last.
    let mut unoffered = types.clone();
    let mut types = launch::ranked_types(&offers);
    types.iter().for_each(|&index| unoffered.remove(index as usize));
    types.extend(unoffered.ones().map(|index| index as u32));
    types.truncate(MOST_TYPES);
    let cut = launch::keep_types(cluster, pool, solved, &mut offers, &types);

    let mut requirements = solved.clone();
    // A static pool's claim leaves the choice of types to the launch.
    if pool.spec.replicas.is_none() {
        requirements.add(names::INSTANCE_TYPE, &Constraint::any(), symbols);
    }
    if cluster.settings.since(1, 9) && pool.spec.replicas.is_none() {
        let offered =
            offers.iter().map(|offer| capacity_label(all.offerings.slot(offer.offer).capacity_type));
        requirements.add(names::CAPACITY_TYPE, &Constraint::one_of(offered), symbols);
    }
    let cap = if pool.spec.api.value == ApiVersion::V1alpha5 {
        usize::MAX
    } else {
        cluster.settings.requirement_cap()
    };
    if cluster.settings.corrected {
        shorten(cluster, &mut requirements, cap);
    }
    let items = count_items(cluster, &requirements);
    let too_narrow = requirements.iter().find(|&(key, it)| {
        key != names::INSTANCE_TYPE
            && !it.is_open()
            && (1..it.min_values as usize).contains(&it.named().len())
    });
    let outcome = match (cut, too_narrow) {
        (Err(key), _) => Err(Fault::MinValuesAtCut(key)),
        _ if items > cap => Err(Fault::OverCap { items, cap }),
        (_, Some((key, _))) => Err(Fault::MinValuesRefused(key)),
        _ => launch::fleet(cluster, pool, solved, offers),
    };
    Shape { solved: solved.clone(), requirements, items, types, outcome }
}

fn count_items(cluster: &Cluster, requirements: &Requirements) -> usize {
    let split = |key: Sym, it: &Constraint| {
        key != names::INSTANCE_TYPE
            && it.at_least.is_some()
            && it.at_most.is_some()
            && cluster.settings.since(1, 9)
    };
    requirements.iter().map(|(key, constraint)| 1 + usize::from(split(key, constraint))).sum()
}

/// Drops what the claim's labels already say and then, if need be, what its instance types imply.
fn shorten(cluster: &Cluster, requirements: &mut Requirements, cap: usize) {
    let essential = |key: Sym, constraint: &Constraint| {
        constraint.min_values > 0
            || is_offering_key(key)
            || [names::INSTANCE_TYPE, names::TENANCY, names::PLACEMENT_GROUP, names::PLACEMENT_PARTITION]
                .contains(&key)
    };
    let names_pool = |key| key == names::NODE_POOL || key == names::PROVISIONER_NAME;
    requirements.retain(|key, constraint| {
        essential(key, constraint) || (names::is_well_known(key) && !names_pool(key))
    });
    if count_items(cluster, requirements) > cap {
        requirements.retain(essential);
    }
}
