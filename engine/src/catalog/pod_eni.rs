//! The estimate that every maker of a snapshot uses for `pod-eni`.

use super::InstanceType;

impl InstanceType {
    /// EC2 does not report branch interfaces. Usually they and the ordinary interfaces share an
    /// allowance that depends on the size.
    pub fn usual_pod_enis(&self, interfaces: u32) -> u32 {
        let burstable = matches!(self.name.as_bytes(), [b't', b'0'..=b'9', ..]);
        if self.hypervisor == "xen" || burstable {
            return 0;
        }
        let generation = self.name.chars().find_map(|it| it.to_digit(10));
        let recent_x86 = self.arch == "amd64" && generation >= Some(6);
        let allowance: u32 = match self.vcpus {
            0..=1 => 6,
            2..=3 => 12,
            4..=7 => 22,
            8..=15 => 42,
            32..=47 if recent_x86 => 92,
            48..=63 if recent_x86 => 122,
            16..=63 => 62,
            _ => 122,
        };
        allowance.saturating_sub(interfaces)
    }
}
