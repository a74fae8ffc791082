//! A node class's disks.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::quantity::Quantity;
use crate::base::remedy::Intent;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{ApiVersion, BlockDevice};
use crate::manifest::{guess, syntax};

pub const EBS: Keys = keys!(
    volumeSize volumeType iops throughput encrypted kmsKeyID snapshotID deleteOnTermination volumeInitializationRate
);
const EBS_BEFORE_V1: Keys = EBS.split_at(EBS.len() - 1).0;
const MOST_DEVICES: usize = 50;

pub fn block_devices(spec: Field, api: ApiVersion) -> Vec<BlockDevice> {
    let (list, mut has_root) = (spec.get("blockDeviceMappings"), false);
    if !api.is_alpha() {
        list.at_most(MOST_DEVICES);
    }
    list.list(|device| {
        device.with_keys(if api.is_alpha() {
            keys!(deviceName ebs)
        } else {
            keys!(deviceName ebs rootVolume)
        });
        let flag = device.get("rootVolume");
        let root = flag.flag().filter(|_| !api.is_alpha());
        if root.is_some() && core::mem::replace(&mut has_root, true) {
            flag.fault("invalid-value", "is true on a second device, but only one may be the root volume")
                .mended_by([flag.remove(Intent::Replaced)]);
        }
        let ebs = device.get("ebs").with_keys(if api == ApiVersion::V1 { EBS } else { EBS_BEFORE_V1 });
        check_ebs(ebs, api);
        let size = ebs.get("volumeSize").judged_by(Judge::ApiServer);
        Some(BlockDevice {
            name: device.get("deviceName").name().unwrap_or_default(),
            size: volume_size(size, api).map(|bytes| size.at(bytes)),
            root,
        })
    })
}

fn check_ebs(ebs: Field, api: ApiVersion) {
    for key in keys!(encrypted deleteOnTermination) {
        ebs.get(key).bool();
    }
    for key in keys!(iops throughput) {
        ebs.get(key).integer(i64::MIN..=i64::MAX);
    }
    for key in keys!(kmsKeyID snapshotID volumeType) {
        ebs.get(key).str();
    }
    if api.is_alpha() || ebs.mapping().is_none() {
        return;
    }
    ebs.get("volumeType").one_of(keys!(standard io1 io2 gp2 sc1 st1 gp3));
    if !ebs.has("snapshotID") && !ebs.has("volumeSize") {
        ebs.get("volumeSize").fault("missing-field", "is required where there is no snapshotID");
    }
    let rate = ebs.get("volumeInitializationRate");
    if api == ApiVersion::V1
        && rate.on_scale(100, 300).is_some()
        && !ebs.get("snapshotID").unless_blank().is_present()
    {
        rate.fault("invalid-value", "is set, but needs a snapshotID")
            .mended_by([rate.remove(Intent::Dropped)]);
    }
}

fn volume_size(size: Field, api: ApiVersion) -> Option<Quantity> {
    // Before v1 it may be a number of bytes, which no pattern applies to.
    let checked = match api {
        ApiVersion::V1 => size.text(),
        ApiVersion::V1beta1 => size.node()?.as_str(),
        ApiVersion::V1alpha5 => None,
    };
    match checked {
        Some("T" | "Ti") if api == ApiVersion::V1 => size.judged_by(Judge::Karpenter).quantity(),
        Some(text) if !is_volume_size(text) => {
            let expected = match text.strip_suffix("Ti").and_then(|count| count.parse::<u8>().ok()) {
                Some(1..=58) => "written in Gi: the CRD's pattern leaves out this number of Ti",
                _ => "a whole number of Gi, G, Ti or T, up to 59000Gi or 64T",
            };
            size.invalid(expected).mended_with(|| Some(size.set(meant_size(text)?))).none()
        }
        _ => size.quantity(),
    }
}

fn is_volume_size(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let count = text[..text.len() - unit.len()].parse::<u32>().ok().filter(|_| !text.starts_with('0'));
    count.is_some_and(|count| match unit {
        "Gi" => count <= 59_000,
        "G" => count <= 64_000,
        "Ti" => count < 10 || count == 58 || (count < 58 && count % 10 < 8),
        "T" => count <= 64,
        _ => false,
    })
}

fn meant_size(text: &str) -> Option<String> {
    // EC2's own API takes a bare number of GiB.
    let meant = if syntax::is_digits(text) { format!("{text}Gi") } else { guess::quantity(text)? };
    let bytes = u64::try_from(Quantity::parse(&meant)?.ceil_units()).ok()?;
    let rounded = (bytes >= 1 << 30).then(|| format!("{}Gi", bytes.div_ceil(1 << 30)));
    [Some(meant), rounded].into_iter().flatten().find(|size| is_volume_size(size))
}
