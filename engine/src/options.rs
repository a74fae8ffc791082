//! What a caller may choose about a plan.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

/// Start from the default and set fields: more may be added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// Wins over the Scenario's region and over zone names.
    pub region: Option<String>,
    /// As in `v0.36.1`. Wins over the Scenario's version and over what the input shows.
    pub karpenter_version: Option<String>,
    /// Mends Karpenter's faults over unpublished prices and the requirement cap.
    pub corrected: bool,
    /// Stops after this many of Karpenter's passes.
    pub passes: Option<u32>,
    /// Adds each pass's claims and bindings to the plan.
    pub trace: bool,
    /// The replica count of each workload that a HorizontalPodAutoscaler scales.
    pub replicas: Replicas,
    /// Replica counts by workload id. They win over all others.
    pub scale: BTreeMap<String, u32>,
    /// Zones, by name, where nothing can be launched and whose Nodes are unreachable.
    pub zones_down: Vec<String>,
    /// EC2 has no spot capacity, and reclaims the spot Nodes of the input.
    pub no_spot: bool,
    /// For an editor, whose text changes under its options: a name in `scale` or `zones_down` that the
    /// input lacks is a warning, not an [`Error`](crate::Error).
    pub lenient: bool,
    /// Values for placeholders, by name. They take effect in [`Input::read_with`](crate::Input::read_with).
    pub set: BTreeMap<String, String>,
    /// Codes of findings to leave out. A Pending pod still fails the plan.
    pub allow: Vec<String>,
    pub fixes: Effort,
    /// Names of sources that [`fix`](crate::fix()) leaves alone. A plan still lists the fixes there.
    pub read_only: Vec<String>,
    pub packing: Packing,
    /// Under Karpenter's packing, adds what the cheapest would save, and how Karpenter could get closest.
    pub savings: bool,
    /// The most vCPUs that the cheapest packing gives a node.
    pub max_node_cpu: Option<u32>,
    /// The fewest instance types that the cheapest packing leaves a spot launch to choose from.
    pub min_spot_types: Option<u32>,
    /// The budget of the cheapest packing's search.
    pub packing_steps: Option<u32>,
}

impl Options {
    /// What the cheapest packing goes by, whichever is chosen.
    pub fn cheapest(&self) -> Cheapest {
        Cheapest {
            max_node_cpu: self.max_node_cpu,
            min_spot_types: self.min_spot_types,
            steps: self.packing_steps,
        }
    }

    /// `None` under Karpenter's packing.
    pub(crate) fn packed(&self) -> Option<Cheapest> {
        (!cfg!(dryfit_compact) && self.packing == Packing::Cheapest).then(|| self.cheapest())
    }

    /// `None` chooses Karpenter's packing.
    pub fn pack(&mut self, cheapest: Option<Cheapest>) {
        self.packing = if cheapest.is_some() { Packing::Cheapest } else { Packing::Karpenter };
        let Cheapest { max_node_cpu, min_spot_types, steps } = cheapest.unwrap_or_default();
        (self.max_node_cpu, self.min_spot_types, self.packing_steps) = (max_node_cpu, min_spot_types, steps);
    }
}

/// How pods are packed onto new nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Packing {
    /// Karpenter's first fit, which does not look at prices.
    #[default]
    Karpenter,
    /// The lowest hourly price that a bounded search finds.
    Cheapest,
}

/// The [`Options`] of the cheapest packing. Start from the default and set fields: more may be added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cheapest {
    pub max_node_cpu: Option<u32>,
    pub min_spot_types: Option<u32>,
    pub steps: Option<u32>,
}

impl Cheapest {
    pub const DEFAULT_STEPS: u32 = 40_000_000;
    /// CreateFleet is offered no more.
    pub const MOST_SPOT_TYPES: u32 = 60;

    pub(crate) fn budget(self) -> u64 {
        self.steps.unwrap_or(Self::DEFAULT_STEPS).into()
    }

    pub(crate) fn share(self, parts: u32) -> Self {
        Self { steps: Some(self.steps.unwrap_or(Self::DEFAULT_STEPS) / parts), ..self }
    }

    /// Whether it asks for something that may be worth a higher price.
    pub(crate) fn has_guards(self) -> bool {
        self.max_node_cpu.is_some() || self.min_spot_types.is_some()
    }
}

/// How hard a plan looks for fixes. Each one that it tries costs another plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Effort {
    /// No fixes, and none of the notes that take another plan.
    None,
    /// Little enough to plan on each keystroke.
    #[default]
    Usual,
    Thorough,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
pub enum Replicas {
    Min,
    #[default]
    Current,
    Max,
}

/// Narrows an explanation; each field's default is all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// An id, or a name that only one workload has.
    pub workload: Option<String>,
    pub pool: Option<String>,
    /// Only these instance types, by name, and each with its `detail`.
    pub types: Vec<String>,
}
