//! What AWS's user guide says of EKS Auto Mode's nodes, where they differ from Karpenter's.

use crate::base::quantity::Quantity;
use crate::catalog::InstanceType;

pub const MOST_PODS: i64 = 110;

const FAMILIES: &str = "\
    c4 c5 c5a c5ad c5d c5n c6a c6g c6gd c6gn c6i c6id c6in c7a c7g c7gd c7gn c7i c7i-flex c8a c8g c8gb c8gd \
    c8gn c8i c8i-flex c8id d3 d3en g4ad g4dn g5 g5g g6 g6e g7e gr6 hpc8a i3 i3en i4g i4i i7i i7ie i8g i8ge \
    im4gn inf1 inf2 is4gen m4 m5 m5a m5ad m5d m5dn m5n m5zn m6a m6g m6gd m6i m6id m6idn m6in m7a m7g m7gd m7i \
    m7i-flex m8a m8azn m8g m8gb m8gd m8gn m8i m8i-flex m8id p3dn p4d p4de p5 p5e p5en p6-b200 p6-b300 r4 r5 \
    r5a r5ad r5b r5d r5dn r5n r6a r6g r6gd r6i r6id r6idn r6in r7a r7g r7gd r7i r7iz r8a r8g r8gb r8gd r8gn \
    r8i r8i-flex r8id t2 t3 t3a t4g trn1 trn1n trn2 x2gd x2idn x2iedn x2iezn x8aedz x8g x8i z1d";

pub fn supports(info: &InstanceType) -> bool {
    let (family, size) = info.name.split_once('.').unwrap_or_default();
    info.vcpus > 1
        && !matches!(size, "nano" | "micro" | "small")
        && FAMILIES.split(' ').any(|it| it == family)
}

pub fn default_volume() -> Quantity {
    Quantity::gibi(80)
}

/// Local NVMe disks take the place of a volume that is smaller.
pub fn local_storage(info: &InstanceType, volume: Quantity) -> Option<Quantity> {
    let size = Quantity::units(i64::from(info.instance_store_gb?) * 1_000_000_000);
    (info.nvme && size > volume).then_some(size)
}
