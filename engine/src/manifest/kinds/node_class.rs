//! EC2NodeClasses, and the AWSNodeTemplates that came before them.

use alloc::format;
use alloc::vec::Vec;

use super::common::{self, api_version, condition, labels};
use super::expression::{Dialect, expressions};
use super::kubelet::{KUBELET, kubelet};
use crate::base::finding::Severity;
use crate::base::origin::At;
use crate::manifest::field::{Field, alternatives};
use crate::manifest::keys::{Keys, keys};
use crate::manifest::model::{
    AmiFamily, ApiVersion, BlockDevice, Label, Meta, NetworkInterface, NodeClass, Reservation, SelectorTerm,
    Subnet,
};

const SPEC: Keys = keys!(
    amiFamily amiSelectorTerms subnetSelectorTerms securityGroupSelectorTerms role instanceProfile kubelet
    blockDeviceMappings instanceStorePolicy capacityReservationSelectorTerms placementGroupSelector
    networkInterfaces cpuOptions connectionTracking ipPrefixCount associatePublicIPAddress context
    detailedMonitoring metadataOptions tags userData
);
const SPEC_BETA: Keys = keys!(
    amiFamily amiSelectorTerms subnetSelectorTerms securityGroupSelectorTerms role instanceProfile
    blockDeviceMappings instanceStorePolicy associatePublicIPAddress context detailedMonitoring metadataOptions
    tags userData
);
const TEMPLATE: Keys = keys!(
    amiFamily amiSelector subnetSelector securityGroupSelector instanceProfile launchTemplate blockDeviceMappings
    context detailedMonitoring metadataOptions tags userData apiVersion kind
);
const EBS: Keys = keys!(
    volumeSize volumeType iops throughput encrypted kmsKeyID snapshotID deleteOnTermination volumeInitializationRate
);
const ALIASES: [(&str, AmiFamily); 6] = [
    ("al2", AmiFamily::Al2),
    ("al2023", AmiFamily::Al2023),
    ("bottlerocket", AmiFamily::Bottlerocket),
    ("windows2019", AmiFamily::Windows2019),
    ("windows2022", AmiFamily::Windows2022),
    ("windows2025", AmiFamily::Windows2025),
];

pub fn node_class(root: Field, meta: Meta) {
    let api = api_version(root);
    let v1 = api.value == ApiVersion::V1;
    let known = if v1 { SPEC } else { SPEC_BETA };
    let kubelet_home =
        if v1 { "under spec.kubelet" } else { "in a v1beta1 NodePool, under spec.template.spec.kubelet" };
    let elsewhere = [
        (keys!(kubelet kubeletConfiguration), kubelet_home),
        (KUBELET, kubelet_home),
        (SPEC, "to karpenter.k8s.aws/v1"),
        (TEMPLATE, "to an AWSNodeTemplate; an EC2NodeClass has lists of selector terms"),
        (keys!(requirements taints startupTaints limits), "in the NodePool"),
    ];
    let (spec, status) = (common::spec(root, known).with_keys_or(known, &elsewhere), root.get("status"));
    let policy = spec.get("instanceStorePolicy");
    let failed = condition(status, "Ready").filter(|&(_, status)| status == "False");
    let mut class = NodeClass {
        meta,
        api,
        images: status.get("amis").list(|image| {
            Some(image.at(expressions(image.get("requirements"), Dialect::Karpenter(ApiVersion::V1))))
        }),
        subnet_terms: spec.get("subnetSelectorTerms").list(|term| selector_term(term, keys!(id tags))),
        subnets: status_subnets(status),
        block_devices: block_devices(spec),
        raid0: policy.one_of(&["RAID0"]).map(|_| policy.origin()),
        not_ready: failed.map(|(ready, _)| ready.at(ready.get("message").sym())),
        ..NodeClass::default()
    };
    read_images(spec, &mut class);
    if v1 {
        read_v1_fields(spec, status, &mut class);
    }
    root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
}

fn read_v1_fields(spec: Field, status: Field, class: &mut NodeClass) {
    let nested = spec.get("cpuOptions").with_keys(keys!(nestedVirtualization)).get("nestedVirtualization");
    class.kubelet = kubelet(spec.get("kubelet"));
    class.network_interfaces = spec.get("networkInterfaces").list(network_interface);
    class.nested_virtualization =
        (nested.one_of(keys!(enabled disabled)) == Some("enabled")).then(|| nested.origin());
    class.connection_tracking = spec.get("connectionTracking").present().map(Field::origin);
    class.placement_group = selector_term(spec.get("placementGroupSelector"), keys!(id name));
    class.reservations = status.get("capacityReservations").list(|item| {
        let expiring = item.get("state").str() == Some("expiring");
        Some(Reservation { expiring, ..reservation(item, "availabilityZone")? })
    });
    class.reservation_terms = spec.get("capacityReservationSelectorTerms").list(|term| {
        for key in ["ownerID", "instanceMatchCriteria"].into_iter().filter(|_| class.reservations.is_empty())
        {
            term.get(key)
                .not_modelled(Severity::Note, "it does not narrow the reservations that the term selects");
        }
        selector_term(term, keys!(id tags ownerID instanceMatchCriteria))
    });
}

fn ami_family(field: Field, api: ApiVersion) -> Option<At<AmiFamily>> {
    use AmiFamily::{Al2, Al2023, Bottlerocket, Custom, Ubuntu, Windows2019, Windows2022, Windows2025};
    let families: &[AmiFamily] = match api {
        ApiVersion::V1 => &[Al2, Al2023, Bottlerocket, Custom, Windows2019, Windows2022, Windows2025],
        ApiVersion::V1beta1 => &[Al2, Al2023, Bottlerocket, Ubuntu, Custom, Windows2019, Windows2022],
        ApiVersion::V1alpha5 => &[Al2, Bottlerocket, Ubuntu, Custom, Windows2019, Windows2022],
    };
    let choices: Vec<_> = families.iter().map(|&family| (family.as_str(), family)).collect();
    field.choice(&choices).map(|family| field.at(family))
}

fn read_images(spec: Field, class: &mut NodeClass) {
    let v1 = class.api.value == ApiVersion::V1;
    let known: Keys =
        if v1 { keys!(alias id name owner tags ssmParameter) } else { keys!(id name owner tags) };
    let list = spec.get("amiSelectorTerms");
    let terms = list.list(|term| {
        Some(term.with_keys_or(known, &[(keys!(alias ssmParameter), "to karpenter.k8s.aws/v1")]))
    });
    let alias = terms.iter().find_map(|term| term.get("alias").present()).filter(|_| v1);
    let aliased = alias.and_then(alias_family);
    let field = spec.get("amiFamily");
    let written = ami_family(field, class.api.value);

    if alias.is_some() && terms.len() > 1 {
        list.fault("invalid-value", &format!("has {} terms, but an alias must be the only one", terms.len()));
    }
    if let (Some(written), Some(aliased)) = (written, aliased)
        && ![aliased.value, AmiFamily::Custom].contains(&written.value)
    {
        field.invalid::<()>(&format!("{} or Custom, to go with the alias", aliased.value.as_str()));
    }
    if alias.is_none() && !terms.is_empty() {
        class.custom_images = Some(list.origin());
        field.required();
    }
    let default = if v1 { AmiFamily::Al2023 } else { AmiFamily::Al2 };
    class.ami_family = written.or(aliased).unwrap_or(At::new(default, class.meta.origin));
}

fn alias_family(alias: Field) -> Option<At<AmiFamily>> {
    let (name, version) = alias.str()?.split_once('@').unwrap_or_default();
    match ALIASES.iter().find(|(known, _)| *known == name && !version.is_empty()) {
        Some(_) if name.starts_with("windows") && version != "latest" => {
            alias.invalid(&format!("{name}@latest"))
        }
        Some(&(_, family)) => Some(alias.at(family)),
        None => {
            let families = alternatives(&ALIASES.map(|(name, _)| name));
            alias.invalid(&format!("family@version, as in al2023@latest, with the family {families}"))
        }
    }
}

fn selector_term(term: Field, known: Keys) -> Option<SelectorTerm> {
    term.with_keys(known).mapping()?;
    if !known.iter().any(|key| term.get(key).is_present()) {
        term.fault("missing-field", &format!("selects nothing, but must have {}", alternatives(known)));
    }
    let name = if known.contains(&"name") { term.get("name").sym() } else { Default::default() };
    Some(SelectorTerm {
        id: term.get("id").sym(),
        name,
        tags: labels(term.get("tags")),
        origin: term.origin(),
    })
}

fn status_subnets(status: Field) -> Vec<Subnet> {
    status.get("subnets").list(|subnet| {
        let (id, zone_id) = (subnet.get("id").sym(), subnet.get("zoneID").sym());
        Some(Subnet { id, zone: subnet.get("zone").required_name()?, zone_id, ..Subnet::default() })
    })
}

/// What a class's status and a Scenario both say of a reservation.
pub fn reservation<'a>(item: Field<'a>, zone_key: &'a str) -> Option<Reservation> {
    let (instance_type, zone) =
        (item.get("instanceType").required_name(), item.get(zone_key).required_name());
    Some(Reservation {
        id: item.get("id").required().sym(),
        capacity_block: item.get("reservationType").one_of(&["default", "capacity-block"])
            == Some("capacity-block"),
        interruptible: item.get("interruptible").is_true(),
        instance_type: instance_type?,
        zone: zone?,
        origin: item.origin(),
        ..Reservation::default()
    })
}

fn block_devices(spec: Field) -> Vec<BlockDevice> {
    let mut has_root = false;
    spec.get("blockDeviceMappings").list(|device| {
        device.with_keys_or(keys!(deviceName ebs rootVolume), &[(EBS, "under ebs")]);
        let ebs = device.get("ebs").with_keys_or(EBS, &[(keys!(rootVolume deviceName), "beside ebs")]);
        let root = device.get("rootVolume").flag();
        if root.is_some() && core::mem::replace(&mut has_root, true) {
            device
                .get("rootVolume")
                .fault("invalid-value", "is true on a second device, but only one may be the root volume");
        }
        let size = ebs.get("volumeSize");
        if spec.object.version == "v1" && size.text().is_some_and(|text| !is_volume_size(text)) {
            size.invalid::<()>("a whole number of Gi, G, Ti or T");
        }
        Some(BlockDevice {
            name: device.get("deviceName").sym(),
            size: size.quantity().map(|bytes| size.at(bytes)),
            root,
        })
    })
}

fn is_volume_size(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    unit.len() < text.len() && matches!(unit, "Gi" | "G" | "Ti" | "T")
}

fn network_interface(item: Field) -> Option<NetworkInterface> {
    item.with_keys(keys!(networkCardIndex deviceIndex interfaceType));
    let (card, device) =
        (item.get("networkCardIndex").required().count(), item.get("deviceIndex").required().count());
    let efa_only =
        item.get("interfaceType").required().choice(&[("interface", false), ("efa-only", true)])?;
    Some(NetworkInterface { card: card?, device: device?, efa_only, origin: item.origin() })
}

pub fn node_template(root: Field, meta: Meta) {
    let class = NodeClass {
        subnets: status_subnets(root.get("status")),
        ..template_spec(common::spec(root, TEMPLATE), meta, api_version(root))
    };
    root.object.keep(|all| &mut all.node_classes, class.meta.handle(), class);
}

/// An AWSNodeTemplate's spec, or a Provisioner's inline `provider`.
pub fn template_spec(spec: Field, meta: Meta, api: At<ApiVersion>) -> NodeClass {
    spec.with_keys_or(TEMPLATE, &[(SPEC, "to an EC2NodeClass")]);
    let launch_template = spec.get("launchTemplate");
    launch_template.not_modelled(Severity::Warning, "its image, disks and kubelet flags are unknown");
    NodeClass {
        api,
        ami_family: ami_family(spec.get("amiFamily"), api.value)
            .unwrap_or(At::new(AmiFamily::Al2, meta.origin)),
        custom_images: spec.get("amiSelector").present().or(launch_template.present()).map(Field::origin),
        subnet_terms: selector_map_terms(spec.get("subnetSelector")),
        block_devices: block_devices(spec),
        meta,
        ..NodeClass::default()
    }
}

/// A selector map's values are comma-separated alternatives, so each combination is one term.
fn selector_map_terms(selector: Field) -> Vec<SelectorTerm> {
    const MAX_TERMS: usize = 256;
    const MAX_TAGS: usize = 50;
    let Some(map) = selector.mapping() else { return Vec::new() };
    let mut terms = Vec::from([SelectorTerm { origin: selector.origin(), ..SelectorTerm::default() }]);
    for (key, field) in selector.entries() {
        let values: Vec<&str> = field.str().unwrap_or_default().split(',').map(str::trim).collect();
        if terms.len().saturating_mul(values.len()) > MAX_TERMS || map.entries().len() > MAX_TAGS {
            selector.fault(
                "input-too-large",
                &format!("has more than {MAX_TAGS} tags or {MAX_TERMS} combinations of values"),
            );
            break;
        }
        let origin = field.origin();
        let narrow = |term: &SelectorTerm, value: &str| {
            let (mut term, value) = (term.clone(), field.intern(value));
            match key {
                "aws-ids" | "aws::ids" => term.id = value,
                _ => term.tags.insert(Label { key: field.intern(key), value, origin }),
            }
            term
        };
        terms = terms.iter().flat_map(|term| values.iter().map(|value| narrow(term, value))).collect();
    }
    terms
}
