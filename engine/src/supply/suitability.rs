//! Types that a node class cannot use, whatever the pool and the pod say.

use alloc::vec::Vec;

use super::{InstanceTypes, ResolvedClass, Supply, TypeSet, auto_mode};
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::symbol::Symbols;
use crate::catalog::InstanceType;
use crate::manifest::model::AmiFamily;
use crate::scheduling::requirements::Requirements;

#[derive(Clone, Copy, Debug)]
pub struct Unsuited {
    /// What the class needs, to follow "lacks".
    pub needs: &'static str,
    pub origin: Origin,
}

pub fn unsuited(supply: &Supply, resolved: &ResolvedClass, symbols: &Symbols) -> Vec<(Unsuited, TypeSet)> {
    let class = &resolved.class;
    let mut found = Vec::new();
    let mut require = |origin: Option<Origin>, needs, suits: &dyn Fn(&InstanceType) -> bool| {
        if let Some(origin) = origin {
            found.push((
                Unsuited { needs, origin },
                supply.those(|index| !suits(&supply.catalog.types[index])),
            ));
        }
    };
    let al2023 = (class.ami_family.value == AmiFamily::Al2023).then_some(class.ami_family.origin);
    require(al2023, "a processor that AL2023 supports", &|info| !info.name.starts_with("a1."));
    require(class.auto_mode.then_some(class.api.origin), "support in EKS Auto Mode", &auto_mode::supports);
    require(class.nested_virtualization, "nested virtualization", &|info| info.nested_virtualization);
    require(class.connection_tracking, "the Nitro hypervisor, for connectionTracking", &|info| {
        info.hypervisor == "nitro"
    });

    let interfaces = &class.network_interfaces;
    let efas = interfaces.iter().filter(|interface| interface.efa_only).count();
    require(interfaces.first().map(|first| first.origin), "the listed networkInterfaces", &|info| {
        efas <= info.efas as usize
            && interfaces
                .iter()
                .all(|interface| interface.card < info.network_cards && interface.device < info.enis)
    });
    if let Some(group) = resolved.placement_group.as_ref().filter(|group| group.strategy != names::EMPTY) {
        let selector = class.placement_group.as_ref().map(|term| term.origin);
        require(selector, "support for the placement group's strategy", &|info| {
            info.placement_strategies.iter().any(|strategy| *strategy == symbols[group.strategy])
        });
    }
    found
}

pub fn imageless(supply: &Supply, types: &InstanceTypes, symbols: &Symbols) -> TypeSet {
    let class = &types.resolved.class;
    if !class.images.is_empty() {
        let mut imageless = supply.all();
        for image in &class.images {
            let mut suited = supply.all();
            for (key, constraint) in Requirements::default().with(&image.value, symbols).iter() {
                types.keep_matching(key, constraint, &mut suited, symbols);
            }
            imageless.difference_with(&suited);
        }
        return imageless;
    }
    supply.those(|index| {
        let info = &supply.catalog.types[index];
        let accelerated = !info.gpus.is_empty() || !info.accelerators.is_empty();
        class.custom_images.is_none()
            && match class.ami_family.value {
                AmiFamily::Al2 => accelerated && info.arch == "arm64",
                AmiFamily::Windows2019 | AmiFamily::Windows2022 | AmiFamily::Windows2025 => {
                    info.arch == "arm64"
                }
                _ => false,
            }
    })
}
