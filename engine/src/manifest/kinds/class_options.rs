//! The rest of what a node class says about an instance: its role, tags, metadata service and network.

use alloc::format;
use alloc::vec::Vec;

use crate::base::Set;
use crate::base::remedy::Intent;
use crate::manifest::field::{Field, Keys, keys};
use crate::manifest::model::{ApiVersion, NetworkInterface};

pub const METADATA_OPTIONS: Keys = keys!(httpEndpoint httpProtocolIPv6 httpPutResponseHopLimit httpTokens);
const MOST_INTERFACES: usize = 150;

/// What every version has.
pub fn check(spec: Field, api: ApiVersion) {
    for key in keys!(context instanceProfile) {
        spec.get(key).str();
    }
    spec.get("detailedMonitoring").bool();
    let script = spec.get("userData");
    if script.node().is_some_and(|node| node.as_str().is_none()) {
        script.fault("wrong-type", "must be a string");
    }
    for (key, tag) in spec.get("tags").scalar_entries() {
        if tag.str().is_some() && is_restricted_tag(key, api) {
            let problem =
                if key.is_empty() { "has an empty key" } else { "is a tag that only Karpenter may set" };
            tag.fault("restricted-key", problem).mended_by([tag.remove(Intent::Slip)]);
        }
    }
    let options = spec.get("metadataOptions").with_keys(METADATA_OPTIONS);
    let hops = options.get("httpPutResponseHopLimit");
    if api.is_alpha() {
        hops.integer(i64::MIN..=i64::MAX);
        keys!(httpEndpoint httpProtocolIPv6 httpTokens).iter().for_each(|key| _ = options.get(key).str());
        return;
    }
    hops.on_scale(1, 64);
    options.get("httpEndpoint").one_of(keys!(enabled disabled));
    options.get("httpProtocolIPv6").one_of(keys!(enabled disabled));
    options.get("httpTokens").one_of(keys!(required optional));
    spec.get("associatePublicIPAddress").bool();
    check_identity(spec);
}

fn is_restricted_tag(key: &str, api: ApiVersion) -> bool {
    match key {
        _ if api.is_alpha() => false,
        "" | "karpenter.sh/nodepool" | "karpenter.sh/nodeclaim" | "karpenter.k8s.aws/ec2nodeclass" => true,
        "eks:eks-cluster-name" => api == ApiVersion::V1,
        "karpenter.sh/managed-by" => api == ApiVersion::V1beta1,
        _ => key.starts_with("kubernetes.io/cluster"),
    }
}

fn check_identity(spec: Field) {
    let (role, profile) = (spec.get("role"), spec.get("instanceProfile"));
    for (field, other) in [(role, profile), (profile, role)] {
        if field.str() == Some("") {
            field.invalid("a name").mended_by(other.is_present().then(|| field.remove(Intent::Slip)));
            return;
        }
    }
    if role.is_present() && profile.is_present() {
        profile
            .fault("invalid-value", "is set beside spec.role, but only one of the two is allowed")
            .and_at(role.origin())
            .mended_by([profile, role].map(|field| field.remove(Intent::Dropped)));
    } else if spec.is_present() && !profile.is_present() {
        role.expected();
    }
}

pub fn check_connection_tracking(field: Field) {
    const TIMEOUTS: Keys = keys!(tcpEstablishedTimeout udpStreamTimeout udpTimeout);
    for (key, (least, most)) in TIMEOUTS.iter().zip([(60, 432_000), (60, 180), (30, 60)]) {
        field.get(key).on_scale(least, most);
    }
    if field.with_keys(TIMEOUTS).mapping().is_some() && !TIMEOUTS.iter().any(|key| field.has(key)) {
        field.fault("missing-field", "sets no timeout, but must have at least one");
    }
}

pub fn network_interfaces(list: Field) -> Vec<NetworkInterface> {
    let (mut slots, mut efa_cards) = (Set::default(), Set::default());
    let interfaces = list.at_most(MOST_INTERFACES).list(|item| {
        let interface = network_interface(item)?;
        let NetworkInterface { card, device, efa_only, .. } = interface;
        if !slots.insert((card, device)) {
            item.fault("invalid-value", &format!("is a second interface at device {device} of card {card}"));
        } else if efa_only && !efa_cards.insert(card) {
            item.fault(
                "invalid-value",
                &format!("is a second efa-only interface on card {card}, which may have one"),
            );
        }
        Some(interface)
    });
    let is_primary = |it: &NetworkInterface| (it.card, it.device, it.efa_only) == (0, 0, false);
    if !interfaces.is_empty() && interfaces.len() == list.size() && !interfaces.iter().any(is_primary) {
        list.fault("invalid-value", "has no primary: one of interfaceType interface at device 0 of card 0");
    }
    interfaces
}

fn network_interface(item: Field) -> Option<NetworkInterface> {
    item.with_keys(keys!(networkCardIndex deviceIndex interfaceType));
    let (card, device) =
        (item.get("networkCardIndex").required().count(), item.get("deviceIndex").required().count());
    let efa_only =
        item.get("interfaceType").required().choice(&[("interface", false), ("efa-only", true)])?;
    Some(NetworkInterface { card: card?, device: device?, efa_only, origin: item.origin() })
}
