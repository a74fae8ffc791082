//! NodeOverlay. Only the engine reads one, so this type is just for its CRD.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::common::{Requirement, Resources};

/// It counts only under the NodeOverlay feature gate.
#[derive(CustomResource, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "karpenter.sh",
    version = "v1alpha1",
    kind = "NodeOverlay",
    category = "karpenter",
    doc = "Changes the price or the resources of some instance types, for planning."
)]
#[serde(rename_all = "camelCase")]
pub struct NodeOverlaySpec {
    /// The instance types and offerings that it applies to.
    #[schemars(length(max = 100))]
    pub requirements: Vec<Requirement>,
    /// An hourly price, in place of the catalog's.
    pub price: Option<String>,
    /// An amount or a percentage with its sign, such as -10%.
    pub price_adjustment: Option<String>,
    /// Extended resources that the types are taken to have.
    #[serde(default, skip_serializing_if = "Resources::is_empty")]
    pub capacity: Resources,
    /// Where overlays disagree, the heavier wins.
    pub weight: Option<i32>,
}
