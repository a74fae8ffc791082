//! Every API version in one model, with only the fields that scheduling reads.
//!
//! Values stand as written, with their origins. Keys are not unaliased here, since
//! kube-scheduler takes them literally. An absent string is [`names::EMPTY`](crate::base::names).

mod disruption;
mod karpenter;
mod node;
mod pod;
mod scenario;
mod storage;
mod workload;

use alloc::vec::Vec;

pub use disruption::*;
pub use karpenter::*;
pub use node::*;
pub use pod::*;
pub use scenario::*;
pub use storage::*;
pub use workload::*;

use crate::base::Set;
use crate::base::finding::Finding;
use crate::base::order::position;
use crate::base::origin::{At, Origin, Origins};
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::version::Version;
use crate::logs::Logs;

/// All that was read, each kind in the order of the input.
#[derive(Clone, Debug, Default)]
pub struct Manifests {
    pub symbols: Symbols,
    pub origins: Origins,
    pub findings: Vec<Finding>,
    /// The whole input was refused, unread.
    pub too_large: bool,
    /// The input is all of a cluster, so a pool, a class or a volume that it lacks does not exist.
    pub whole: bool,
    /// Objects that were meant to count but could not be read.
    pub refused: Vec<Refused>,
    /// Each object, as a `Place` names it, with each code that its annotation allows.
    pub allowed: Set<(Sym, Sym)>,
    pub immutable: Vec<Immutable>,
    pub drifting: Vec<Drifting>,
    /// Some EC2NodeClass is as an export leaves it.
    pub has_exported_class: bool,
    /// What logs and events say. The objects rebuilt from them are among the others.
    pub logs: Logs,

    pub scenario: Scenario,
    /// From the image or the chart labels of Karpenter's own Deployment or Pod.
    pub controller_version: Option<At<Version>>,
    /// From that container's `env`. The Scenario's settings win over these.
    pub controller_settings: Vec<Setting>,
    pub providers: Providers,
    pub pools: Vec<NodePool>,
    pub node_classes: Vec<NodeClass>,
    pub node_claims: Vec<NodeClaim>,
    pub overlays: Vec<NodeOverlay>,
    pub buffers: Vec<CapacityBuffer>,

    pub nodes: Vec<Node>,
    pub csi_nodes: Vec<CsiNode>,
    pub pods: Vec<Pod>,
    pub workloads: Vec<Workload>,
    /// Empty once reading ends, when those that count have joined `workloads`.
    pub operated: Vec<Operated>,
    pub pod_templates: Vec<(Meta, PodTemplate)>,
    pub autoscalers: Vec<Autoscaler>,
    pub budgets: Vec<DisruptionBudget>,
    pub namespaces: Vec<Meta>,
    pub limit_ranges: Vec<LimitRange>,
    pub runtime_classes: Vec<RuntimeClass>,
    pub priority_classes: Vec<PriorityClass>,
    pub volume_claims: Vec<VolumeClaim>,
    pub volumes: Vec<Volume>,
    pub storage_classes: Vec<StorageClass>,
}

impl Manifests {
    /// Those that no other pool of their name stands in for.
    pub fn refused_pools(&self, symbols: &Symbols) -> impl Iterator<Item = &Refused> {
        self.refused.iter().filter(|it| {
            matches!(&symbols[it.kind], "NodePool" | "Provisioner")
                && self.pools.iter().all(|pool| pool.meta.name != it.name)
        })
    }
}

/// As much of a broken document as could be told; either field may be empty.
#[derive(Clone, Debug)]
pub struct Refused {
    pub kind: Sym,
    pub name: Sym,
}

#[derive(Clone, Debug, Default)]
pub struct Meta {
    pub name: Sym,
    /// `default` if absent; empty for cluster-scoped kinds.
    pub namespace: Sym,
    pub labels: Labels,
    /// The owner reference that is the controller, or else the first.
    pub owner: Option<ObjectRef>,
    /// `creationTimestamp`, whose text sorts by time; empty if absent.
    pub created: Sym,
    pub deleting: bool,
    /// Of `metadata.name`.
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    pub kind: Sym,
    pub name: Sym,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub key: Sym,
    pub value: Sym,
    pub origin: Origin,
}

/// A map of labels or tags, kept sorted so that equal maps compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels(Vec<Label>);

impl Labels {
    pub fn find(&self, key: Sym) -> Option<&Label> {
        let Ok(index) = position(&self.0, key.index(), |label| label.key.index()) else { return None };
        Some(&self.0[index])
    }

    pub fn get(&self, key: Sym) -> Option<Sym> {
        self.find(key).map(|label| label.value)
    }

    pub fn insert(&mut self, label: Label) {
        match position(&self.0, label.key.index(), |known| known.key.index()) {
            Ok(index) => self.0[index] = label,
            Err(index) => self.0.insert(index, label),
        }
    }

    /// Sets a label that no text spells out.
    pub fn set(&mut self, key: Sym, value: Sym) {
        self.insert(Label { key, value, origin: Origin::NONE });
    }

    pub fn iter(&self) -> core::slice::Iter<'_, Label> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<Label> for Labels {
    fn from_iter<I: IntoIterator<Item = Label>>(labels: I) -> Self {
        let mut map = Self::default();
        labels.into_iter().for_each(|label| map.insert(label));
        map
    }
}

/// One entry of a resource list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Amount {
    pub resource: Sym,
    pub quantity: Quantity,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    Gte,
    Lte,
}

/// One item of `requirements` or `matchExpressions`. A bound has exactly one value, an integer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    pub key: At<Sym>,
    pub operator: Operator,
    pub values: Vec<At<Sym>>,
    pub min_values: Option<At<u32>>,
    /// Of the whole item.
    pub origin: Origin,
}

impl Expression {
    /// One entry of a label map, as `key In [value]`.
    pub fn from_label(label: &Label) -> Self {
        Self {
            key: At::new(label.key, label.origin),
            operator: Operator::In,
            values: alloc::vec![At::new(label.value, label.origin)],
            min_values: None,
            origin: label.origin,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Taint {
    pub key: Sym,
    pub value: Sym,
    pub effect: Effect,
    pub origin: Origin,
}

/// An absolute number, or a percentage of some total.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CountOrPercent {
    Count(u32),
    Percent(u32),
}

impl CountOrPercent {
    pub fn rounded_up(self, total: u32) -> u32 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => percent.saturating_mul(total).div_ceil(100),
        }
    }
}
