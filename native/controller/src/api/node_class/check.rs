//! The rules that span fields. Karpenter's CRD enforces most of them; the generated one does not.

use super::{Ec2NodeClassSpec, Family};
use crate::aws::tags;

impl Ec2NodeClassSpec {
    /// The first reason why nothing can be launched from this spec.
    pub fn fault(&self) -> Option<String> {
        let given = |field: &Option<String>| field.as_ref().is_some_and(|text| !text.is_empty());
        if given(&self.role) == given(&self.instance_profile) {
            return Some("Give exactly one of spec.role and spec.instanceProfile.".into());
        }
        self.image_fault().or_else(|| self.tag_fault()).or_else(|| self.disk_fault()).or_else(|| {
            let mut interfaces = self.network_interfaces.iter();
            let primary = self.network_interfaces.is_empty()
                || interfaces.any(|it| {
                    (it.network_card_index, it.device_index, &*it.interface_type) == (0, 0, "interface")
                });
            let lack = "spec.networkInterfaces needs an entry of type interface for card 0, device 0.";
            self.kubelet_fault().or((!primary).then(|| lack.into()))
        })
    }

    fn image_fault(&self) -> Option<String> {
        let Some(family) = self.family() else {
            return Some("The class needs an alias of a known family, or a known spec.amiFamily.".into());
        };
        let (name, _) = self.alias()?;
        if self.ami_selector_terms.len() > 1 {
            return Some("An alias must be the only term of spec.amiSelectorTerms.".into());
        }
        (family != Family::Custom && Family::parse(name) != Some(family))
            .then(|| format!("With the alias of {name}, spec.amiFamily must be that family or Custom."))
    }

    fn tag_fault(&self) -> Option<String> {
        if self.tags.len() > tags::MOST_OF_A_CLASS {
            return Some(format!("spec.tags may hold {} tags: EC2 allows 50 in all.", tags::MOST_OF_A_CLASS));
        }
        self.tags.iter().find_map(|(key, value)| {
            if tags::is_reserved(key) {
                return Some(format!("The tag {key} is reserved: remove it from spec.tags."));
            }
            (!(1..=127).contains(&key.chars().count()) || value.chars().count() > 256).then(|| {
                format!("The tag \"{key}\" needs a key of 1 to 127 characters and a value of at most 256.")
            })
        })
    }

    fn disk_fault(&self) -> Option<String> {
        let mut disks = self.block_device_mappings.iter().filter_map(|it| it.ebs.as_ref());
        disks.find_map(|ebs| match &ebs.volume_size {
            Some(size) if ebs.gibibytes().is_none() => {
                Some(format!("The volumeSize \"{size}\" should be a whole number of Gi, G, Ti or T."))
            }
            None if ebs.snapshot_id.is_none() => Some("A disk needs a volumeSize or a snapshotID.".into()),
            _ => None,
        })
    }

    /// A kubelet with either of these does not start.
    fn kubelet_fault(&self) -> Option<String> {
        let kubelet = self.kubelet.as_ref()?;
        if let (Some(high), Some(low)) =
            (kubelet.image_gc_high_threshold_percent, kubelet.image_gc_low_threshold_percent)
            && high <= low
        {
            return Some("imageGCHighThresholdPercent must be above imageGCLowThresholdPercent.".into());
        }
        let periods = kubelet.eviction_soft_grace_period.as_ref();
        let mut signals = kubelet.eviction_soft.as_ref()?.keys();
        let signal = signals.find(|signal| periods.is_none_or(|it| !it.contains_key(*signal)))?;
        Some(format!("The signal {signal} in evictionSoft needs an entry in evictionSoftGracePeriod."))
    }
}
