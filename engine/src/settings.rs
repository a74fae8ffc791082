//! Which Karpenter is being predicted: its version, settings and feature gates.

use alloc::format;
use alloc::vec::Vec;

use crate::base::decimal;
use crate::base::finding::Finding;
use crate::base::origin::At;
use crate::base::version::Version;
use crate::manifest::model::{ApiVersion, Manifests};

#[derive(Clone, Debug)]
pub struct Settings {
    pub version: At<Version>,
    /// The version is only the last one that serves the input's API versions.
    pub version_inferred: bool,
    /// What it is inferred from is the wording of a log.
    pub version_logged: bool,
    pub corrected: bool,
    pub vm_memory_overhead: f64,
    pub reserved_enis: u32,
    pub ignore_preferences: bool,
    pub best_effort_min_values: bool,
    pub ignore_dra: bool,
    pub reserved_capacity: bool,
    pub node_overlay: bool,
    pub static_capacity: bool,
    pub capacity_buffer: bool,
    pub spot_to_spot: bool,
}

impl Settings {
    pub fn resolve(
        manifests: &Manifests,
        version: Option<Version>,
        corrected: bool,
        findings: &mut Vec<Finding>,
    ) -> Self {
        let stated = version.map(At::assumed).or(manifests.scenario.version).or(manifests.controller_version);
        let served = last_to_serve(manifests);
        let logged = manifests.logs.version.filter(|it| stated.is_none() && it.value <= served.value);
        let mut settings = Self {
            version: stated.or(logged).unwrap_or(served),
            version_logged: logged.is_some(),
            version_inferred: stated.is_none(),
            corrected,
            vm_memory_overhead: 0.075,
            reserved_enis: 0,
            ignore_preferences: false,
            best_effort_min_values: false,
            ignore_dra: true,
            reserved_capacity: true,
            node_overlay: false,
            static_capacity: false,
            capacity_buffer: false,
            spot_to_spot: false,
        };
        for setting in manifests.controller_settings.iter().chain(&manifests.scenario.settings) {
            let (name, value) = (&manifests.symbols[setting.name], &manifests.symbols[setting.value]);
            if let Err(expected) = settings.apply(name, value.trim()) {
                let message =
                    format!("The setting {name} is \"{value}\" but must be {expected}. Its default is used.");
                findings.push(Finding::error("bad-setting", message).at(setting.origin));
            }
        }
        settings
    }

    /// Fails with what the value should have been. The readers have reported unknown names.
    fn apply(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let choice = |off: &str, on: &str, expected| match value {
            _ if value == off => Ok(false),
            _ if value == on => Ok(true),
            _ => Err(expected),
        };
        match name {
            "VM_MEMORY_OVERHEAD_PERCENT" => {
                let share = decimal::parse(value).filter(|share| (0.0..1.0).contains(share));
                self.vm_memory_overhead = share.ok_or("a fraction from 0 to 1, such as 0.075")?;
            }
            "RESERVED_ENIS" => self.reserved_enis = value.parse().map_err(|_| "a whole number")?,
            "PREFERENCE_POLICY" => {
                self.ignore_preferences = choice("Respect", "Ignore", "Respect or Ignore")?
            }
            "MIN_VALUES_POLICY" => {
                self.best_effort_min_values = choice("Strict", "BestEffort", "Strict or BestEffort")?;
            }
            "IGNORE_DRA_REQUESTS" => self.ignore_dra = choice("false", "true", "true or false")?,
            "FEATURE_GATES" => {
                self.apply_gates(value).ok_or("a list such as NodeOverlay=true,StaticCapacity=true")?
            }
            _ => {}
        }
        Ok(())
    }

    fn apply_gates(&mut self, list: &str) -> Option<()> {
        let gates = list.split(',').filter(|gate| !gate.trim().is_empty()).map(|gate| {
            let (name, value) = gate.split_once('=')?;
            Some((name.trim(), value.trim().to_ascii_lowercase().parse().ok()?))
        });
        for (name, on) in gates.collect::<Option<Vec<(&str, bool)>>>()? {
            match name {
                "ReservedCapacity" => self.reserved_capacity = on,
                "NodeOverlay" => self.node_overlay = on,
                "StaticCapacity" => self.static_capacity = on,
                "CapacityBuffer" => self.capacity_buffer = on,
                "SpotToSpotConsolidation" => self.spot_to_spot = on,
                // The other gates bear on nothing that is modelled.
                _ => {}
            }
        }
        Some(())
    }

    pub fn since(&self, major: u32, minor: u32) -> bool {
        self.version.value >= Version::new(major, minor, 0)
    }

    /// The most requirement items that this release's NodeClaim CRD takes.
    pub fn requirement_cap(&self) -> usize {
        let Version { major, minor, patch } = self.version.value;
        match (major, minor, patch) {
            (0, ..=32, _) | (0, 33 | 35, ..=5) | (0, 34, ..=6) | (0, 36, ..=2) | (0, 37, 0) => 30,
            _ => 100,
        }
    }
}

fn last_to_serve(manifests: &Manifests) -> At<Version> {
    let pools = manifests.pools.iter().map(|pool| pool.api);
    let oldest =
        pools.chain(manifests.node_classes.iter().map(|class| class.api)).min_by_key(|api| api.value);
    match oldest {
        Some(At { value: ApiVersion::V1alpha5, origin }) => At::new(Version::new(0, 32, 10), origin),
        Some(At { value: ApiVersion::V1beta1, origin }) => At::new(Version::new(1, 0, 0), origin),
        _ => At::assumed(Version::MODELLED),
    }
}
