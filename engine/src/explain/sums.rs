//! The sum from what an instance type has down to what is left for pods.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::request_origin;
use super::reasons::Reasons;
use super::wording;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::base::{names, text};
use crate::cluster::ClassId;
use crate::cluster::daemons::Daemon;
use crate::supply::allocatable::{Breakdown, Sizing};

/// What a type has of one resource, and each part of it that is not allocatable.
pub struct Terms {
    pub total: At<Quantity>,
    pub reserved: [(At<Quantity>, &'static str); 5],
}

impl<'a> Reasons<'a> {
    /// The resource that is negative before any pod comes.
    pub fn overdrawn(&self, index: usize) -> Sym {
        let left = self.pool.room.left(index);
        self.all.sizes[index].allocatable.first_negative().or(left.first_negative()).unwrap_or(names::PODS)
    }

    /// Of the types that reach the fatal step, the one that is overdrawn by least.
    pub fn overdrawn_type(&self) -> Option<usize> {
        self.funnel
            .fatal()?
            .1
            .ones()
            .max_by_key(|&index| self.pool.room.left(index).get(self.overdrawn(index)))
    }

    pub fn breakdown(&self, index: usize, resource: Sym) -> Breakdown {
        let sizing = Sizing::new(&self.all.resolved, &self.cluster.settings, self.symbols);
        sizing.breakdown(&self.cluster.supply.catalog.types[index], resource)
    }

    /// The DaemonSets that Karpenter sets room aside for on this type.
    pub fn daemons(&self, index: usize) -> impl Iterator<Item = &'a Daemon> {
        self.pool.room.group_of(index).daemons.iter().map(|&at| &self.cluster.daemons[at])
    }

    /// The DaemonSets that request the resource on this type, each with its share.
    fn daemon_shares(&self, index: usize, resource: Sym) -> impl Iterator<Item = (&'a Daemon, Quantity)> {
        self.daemons(index)
            .map(move |it| (it, it.requests.get(resource)))
            .filter(|(_, share)| *share != Quantity::ZERO)
    }

    pub fn request_origin(&self, class: ClassId, resource: Sym) -> Origin {
        request_origin(self.cluster.class(class), resource)
    }

    pub fn terms(&self, index: usize, resource: Sym) -> Terms {
        let (sum, size) = (self.breakdown(index, resource), &self.all.sizes[index]);
        let total = if sum.hardware.value == Quantity::ZERO {
            At::new(size.capacity.get(resource), sum.hardware.origin)
        } else {
            sum.hardware
        };
        let reserved =
            sum.vm_overhead + sum.kube_reserved.value + sum.system_reserved.value + sum.eviction.value;
        let reserved = [
            (At::assumed(sum.vm_overhead), "VM overhead"),
            (sum.kube_reserved, "kubeReserved"),
            (sum.system_reserved, "systemReserved"),
            (sum.eviction, "eviction threshold"),
            (At::assumed(total.value - reserved - size.allocatable.get(resource)), "hugepages"),
        ];
        Terms { total, reserved }
    }

    pub fn sum(&self, index: usize, resource: Sym) -> String {
        let Terms { total: At { value: total, .. }, reserved } = self.terms(index, resource);
        let mut parts: Vec<(Quantity, String)> =
            reserved.map(|(amount, what)| (amount.value, String::from(what))).into();
        parts.extend(
            self.daemon_shares(index, resource)
                .map(|(it, share)| (share, format!("for DaemonSet {}", &self.symbols[it.name]))),
        );
        parts.retain(|(amount, _)| *amount != Quantity::ZERO);

        let left = self.pool.room.left(index).get(resource);
        let show = |amount| {
            let [_, shown] = wording::amounts(resource, [left, amount], self.symbols);
            shown
        };
        let device = self.volume_name(resource, index);
        if parts.is_empty() {
            return format!("{}{device} in all", show(total));
        }
        let parts = parts.iter().map(|(amount, what)| format!("{} {what}", show(*amount)));
        format!("{}{device} less {}", show(total), text::list(parts, 8, "and"))
    }

    /// Which disk the storage is taken from.
    fn volume_name(&self, resource: Sym, index: usize) -> String {
        let class = &self.all.resolved.class;
        let on_instance_store =
            class.raid0.is_some() && self.cluster.supply.catalog.types[index].instance_store_gb.is_some();
        match class
            .block_devices
            .iter()
            .find(|device| device.root.is_some())
            .filter(|device| device.size.is_some())
        {
            _ if resource != names::EPHEMERAL_STORAGE => String::new(),
            _ if on_instance_store => " of instance store".into(),
            Some(root) => format!(" on {} (the rootVolume)", &self.symbols[root.name.value]),
            None => " of disk".into(),
        }
    }

    /// The lines behind [`Self::sum`].
    pub fn sum_origins(&self, index: usize, resource: Sym) -> Vec<Origin> {
        let sum = self.breakdown(index, resource);
        let settings =
            [sum.hardware, sum.kube_reserved, sum.system_reserved, sum.eviction].map(|it| it.origin);
        settings
            .into_iter()
            .chain(self.daemon_shares(index, resource).map(|(daemon, _)| daemon.origin))
            .collect()
    }
}
