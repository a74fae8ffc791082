//! Karpenter's EC2NodeClass, `karpenter.k8s.aws/v1`.
//!
//! Values that Karpenter enumerates are strings here, so that an object with a newer one still reads.

mod check;
mod spec;
mod status;

use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::spec::*;
pub use self::status::*;

/// Karpenter's hashes derive from Go values, so dryfit's carry a version of their own.
pub const HASH_VERSION: &str = "dryfit-v1";

/// The form of user data that an image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Al2,
    Al2023,
    Bottlerocket,
    /// With the year of its release.
    Windows(u16),
    Custom,
}

impl Family {
    /// Reads an `amiFamily`, or the part of an alias before the `@`.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "al2" => Self::Al2,
            "al2023" => Self::Al2023,
            "bottlerocket" => Self::Bottlerocket,
            "windows2019" => Self::Windows(2019),
            "windows2022" => Self::Windows(2022),
            "windows2025" => Self::Windows(2025),
            "custom" => Self::Custom,
            _ => return None,
        })
    }
}

impl Ec2NodeClassSpec {
    /// The alias, as its family's name and its version.
    pub fn alias(&self) -> Option<(&str, &str)> {
        let alias = self.ami_selector_terms.iter().find_map(|term| term.alias.as_deref())?;
        Some(alias.split_once('@').unwrap_or((alias, "")))
    }

    /// `None` if the class names no family, or an unknown one.
    pub fn family(&self) -> Option<Family> {
        Family::parse(self.ami_family.as_deref().or(self.alias().map(|(family, _)| family))?)
    }

    /// The spec without its selectors, whose matches are in the status.
    pub fn without_selectors(&self) -> Self {
        Self {
            subnet_selector_terms: Vec::new(),
            security_group_selector_terms: Vec::new(),
            capacity_reservation_selector_terms: Vec::new(),
            ami_selector_terms: Vec::new(),
            ami_family: self.family().map(|family| format!("{family:?}")),
            ..self.clone()
        }
    }
}

impl Ec2NodeClass {
    /// Changes with the fields that an instance is launched from, but for those that drift no node.
    pub fn launch_hash(&self) -> String {
        digest(&Ec2NodeClassSpec { ip_prefix_count: None, ..self.spec.without_selectors() }).to_string()
    }

    /// Whether the status is Ready, and speaks of the present spec.
    pub fn is_ready(&self) -> bool {
        let mut conditions = self.status.iter().flat_map(|status| &status.conditions);
        conditions.any(|it| {
            it.type_ == "Ready" && it.status == "True" && it.observed_generation == self.metadata.generation
        })
    }
}

/// A hash that stays the same across releases: a field that is added and left unset does not move it.
pub(crate) fn digest(value: &impl serde::Serialize) -> u64 {
    fn prune(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.sort_keys();
                fields.values_mut().for_each(prune);
            }
            Value::Array(items) => items.iter_mut().for_each(prune),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(value).expect("plain data has a JSON form");
    prune(&mut value);
    Sha256::digest(value.to_string()).iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}
