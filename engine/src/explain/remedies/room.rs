//! Remedies for too little room. None cuts a request.

use alloc::format;
use alloc::vec::Vec;

use super::Adviser;
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Change, Intent, Literal, Spot};
use crate::base::symbol::Sym;
use crate::explain::reasons::Reasons;
use crate::explain::wording;
use crate::manifest::model::{AmiFamily, Amount};
use crate::scheduling::resources::{is_bytes, show};

fn round_up(amount: Quantity, unit: Quantity) -> Quantity {
    Quantity(((amount + unit).0 - 1) / unit.0 * unit.0)
}

impl Adviser<'_> {
    pub(super) fn raise_limit(&mut self, member: usize, remaining: &Amount, limit: Quantity) {
        let Reasons { pool, all, symbols, .. } = self.reasons;
        let (Some((index, _)), Some(pod), resource) =
            (self.set.cheapest_without(member), self.pod(), remaining.resource)
        else {
            return;
        };
        let each =
            if resource == names::NODES { Quantity::ONE } else { all.sizes[index].capacity.get(resource) };
        let per_node = pod
            .requests
            .nonzero()
            .map(|(it, wanted)| pool.room.left(index).get(it).0 / wanted.0)
            .min()
            .unwrap_or(1);
        // Topology can keep the pods from sharing nodes.
        let mut counts = Vec::from([self.pending.div_ceil(per_node.max(1) as usize), self.pending]);
        counts.dedup();
        for nodes in counts {
            let unit = if is_bytes(resource, symbols) { Quantity::gibi(1) } else { Quantity::ONE };
            let raised =
                round_up(limit - remaining.quantity + Quantity(each.0.saturating_mul(nodes as i64)), unit);
            let text = show(resource, raised, symbols);
            let description =
                format!("Raise limits.{} of {} to {text}.", &symbols[resource], wording::pool(pool, symbols));
            let was_quoted = self.written.value(remaining.origin).1;
            let value = if was_quoted { text.into() } else { Literal::Bare(text) };
            self.offer(Intent::Widened, description, [Change::Set(Spot::at(remaining.origin), value)]);
        }
    }

    pub(super) fn add_replicas(&mut self) {
        let Reasons { cluster, pool, symbols, .. } = self.reasons;
        let Some(replicas) = pool.spec.replicas.filter(|_| cluster.settings.static_capacity) else { return };
        for more in [1, self.pending.div_ceil(2), self.pending] {
            let count = replicas.value as usize + more;
            let description = format!("Raise the replicas of {} to {count}.", wording::pool(pool, symbols));
            self.offer(
                Intent::Widened,
                description,
                [Change::Set(Spot::at(replicas.origin), Literal::bare(count))],
            );
        }
    }

    pub(super) fn drop_setting(&mut self, resource: Sym, origin: Origin) {
        let path = self.written.path(origin);
        if resource == names::EPHEMERAL_STORAGE && path.contains("blockDeviceMappings") {
            self.enlarge_disk(self.pod().map_or(Quantity::ZERO, |pod| pod.requests.get(resource)));
        }
        let intent = if path.ends_with("rootVolume") { Intent::Slip } else { Intent::Replaced };
        if !path.ends_with("volumeSize") {
            let description =
                format!("Remove {path} from {}, so that the default applies.", self.written.title(origin));
            self.offer(intent, description, [Change::Remove(Spot::at(origin))]);
        }
    }

    pub(super) fn enlarge_disk(&mut self, wanted: Quantity) {
        let Reasons { pool, all, .. } = self.reasons;
        let Some(index) = pool.eligible.minimum().or((!all.sizes.is_empty()).then_some(0)) else { return };
        let (disk, class) =
            (self.reasons.breakdown(index, names::EPHEMERAL_STORAGE).hardware, &all.resolved.class);
        // The eviction threshold takes a tenth of what is added.
        let short = wanted - pool.room.left(index).get(names::EPHEMERAL_STORAGE);
        let size = round_up(disk.value + Quantity(short.0 / 9 * 10) + Quantity::ONE, Quantity::gibi(10))
            .max(Quantity::gibi(20));
        let size = format!("{}Gi", size.0 / Quantity::gibi(1).0);
        let mapping = |device: &str, size: &str| {
            let ebs = Literal::map([
                ("volumeSize", size.into()),
                ("volumeType", "gp3".into()),
                ("encrypted", Literal::bare(true)),
            ]);
            let list = Spot::at(class.meta.origin).root().path("spec.blockDeviceMappings");
            Change::Append(list, Literal::map([("deviceName", device.into()), ("ebs", ebs)]))
        };
        let device = match class.ami_family.value {
            AmiFamily::Al2 | AmiFamily::Al2023 | AmiFamily::Custom => "/dev/xvda",
            AmiFamily::Bottlerocket => "/dev/xvdb",
            _ => "/dev/sda1",
        };
        let changes = match self.written.path(disk.origin).rsplit('.').next() {
            Some("volumeSize") => [Change::Set(Spot::at(disk.origin), size.as_str().into())].into(),
            Some("rootVolume") => {
                [Change::Set(Spot::at(disk.origin).up().path("ebs.volumeSize"), size.as_str().into())].into()
            }
            // Listing one device drops the default mapping of the other.
            _ if device == "/dev/xvdb" && class.block_devices.is_empty() => {
                [mapping("/dev/xvda", "4Gi"), mapping(device, &size)].into()
            }
            _ => Vec::from([mapping(device, &size)]),
        };
        self.advice.related.push(disk.origin);
        let uncounted =
            class.block_devices.iter().filter(|it| it.size.is_some_and(|it| it.value > disk.value));
        for other in uncounted.filter(|_| disk.origin.same(Origin::NONE)) {
            let description = format!(
                "Map the large volume as {device}: Karpenter counts only that device, not {}.",
                &self.reasons.symbols[other.name.value]
            );
            self.advice.related.push(other.name.origin);
            self.offer(
                Intent::Replaced,
                description,
                [Change::Set(Spot::at(other.name.origin), device.into())],
            );
        }
        let which = match device {
            "/dev/xvdb" => " on /dev/xvdb, the device that Bottlerocket's pods use",
            _ => "",
        };
        self.offer(
            Intent::Widened,
            format!("Give node class {} a disk of {size}{which}.", self.reasons.class_name()),
            changes,
        );
    }
}
