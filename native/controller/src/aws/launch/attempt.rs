//! What is stored on a claim before EC2 is called. A later release must send the same request for it.

use std::fmt;
use std::str::FromStr;

use dryfit_engine::catalog::CapacityType;
use serde::{Deserialize, Serialize};

use crate::api::node_class::Tags;

pub const ATTEMPT_ANNOTATION: &str = "dryfit/launch";
/// Keeps the annotation small. Beyond it, an instance is still found by its tag.
const MOST_REFUSED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub(super) claim_uid: String,
    /// How many of this claim's tokens EC2 has answered with no instance.
    pub(super) spent: u32,
    /// `None` once it has been refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) request: Option<Box<Request>>,
    /// The requests with this token whose calls were refused. An earlier send of one may have got through.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) refused: Vec<Request>,
    /// False if it was read from a claim, and so may have been sent long ago.
    #[serde(skip)]
    pub(super) fresh: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub capacity_type: CapacityType,
    pub market: Market,
    pub prioritized: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    pub tags: Tags,
    pub places: Vec<Place>,
    pub configs: Vec<Config>,
    /// The addresses that the instance takes at least.
    pub addresses: u32,
}

/// How EC2 is asked for the capacity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Market {
    Spot,
    /// Also an ordinary reservation.
    OnDemand,
    CapacityBlock,
    Interruptible,
}

/// The subnet that was chosen in a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Place {
    pub zone: String,
    pub zone_id: Option<String>,
    pub subnet: String,
    /// Whether the class has no other subnet there to try.
    pub last: bool,
}

/// A launch template and its overrides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Config {
    pub template: String,
    pub image: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reservation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition: Option<u32>,
    /// An instance type, an index into `places`, and a price in millionths.
    pub overrides: Vec<(String, usize, u64)>,
}

/// One override of a request.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub config: &'a Config,
    pub instance_type: &'a str,
    pub place: &'a Place,
    pub price: u64,
}

impl Request {
    pub fn choices_of<'a>(&'a self, config: &'a Config) -> impl Iterator<Item = Choice<'a>> {
        config.overrides.iter().filter_map(move |(instance_type, place, price)| {
            Some(Choice { config, instance_type, place: self.places.get(*place)?, price: *price })
        })
    }

    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        self.configs.iter().flat_map(|config| self.choices_of(config))
    }
}

impl Attempt {
    /// Whether it holds a request whose outcome is not known. Launch it; do not prepare another.
    pub fn is_open(&self) -> bool {
        self.request.is_some()
    }

    /// Whether it was made for this claim, rather than copied from another or restored from a backup.
    pub fn is_for(&self, claim_uid: &str) -> bool {
        self.claim_uid == claim_uid
    }

    pub fn token(&self) -> String {
        format!("{}-{}", self.claim_uid, self.spent)
    }

    /// `spent` only if EC2 answered this token with no instance. An error of the whole call proves
    /// nothing about an earlier call with the same token.
    pub(super) fn closed(&self, spent: bool) -> Self {
        let mut next = Self { request: None, fresh: false, ..self.clone() };
        if spent {
            (next.spent, next.refused) = (self.spent.saturating_add(1), Vec::new());
        } else if let Some(request) = self.request.as_deref().filter(|it| !self.refused.contains(it)) {
            next.refused.push(request.clone());
            next.refused.truncate(MOST_REFUSED);
        }
        next
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Attempt {
    type Err = serde_json::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        serde_json::from_str(text)
    }
}
