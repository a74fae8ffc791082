//! Instance types and zones, from the EC2 replies that moto recorded.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use dryfit_engine::catalog::{CapacityType, Device, InstanceType, Zone};
use serde::Deserialize;
use serde_json::Value;

use super::wheel::Wheel;

const RESOURCES: &str = "moto/ec2/resources";

/// The types that Karpenter would list, by name, with no offerings yet.
pub fn instance_types(moto: &mut Wheel) -> Result<Vec<InstanceType>> {
    let replies: BTreeMap<String, Value> = moto.json(&format!("{RESOURCES}/instance_types.json.gz"))?;
    let mut types = Vec::new();
    for (name, reply) in &replies {
        let arch =
            items(&reply["ProcessorInfo"]["SupportedArchitectures"]).find_map(|it| match it.as_str()? {
                "x86_64" => Some("amd64"),
                "arm64" => Some("arm64"),
                _ => None,
            });
        if let Some(arch) = arch
            && has(&reply["SupportedVirtualizationTypes"], "hvm")
        {
            let instance_type = instance_type(name, arch, reply);
            types.push(instance_type.with_context(|| format!("{name} lacks a required field"))?);
        }
    }
    Ok(types)
}

fn instance_type(name: &str, arch: &str, reply: &Value) -> Option<InstanceType> {
    let (processor, network) = (&reply["ProcessorInfo"], &reply["NetworkInfo"]);
    let (store, ebs) = (&reply["InstanceStorageInfo"], &reply["EbsInfo"]);
    let cards = &network["NetworkCards"];
    let default_card = &cards[number(&network["DefaultNetworkCardIndex"])? as usize];
    let baseline: u32 = items(cards).map(|card| thousandths(&card["BaselineBandwidthInGbps"])).sum();

    let mut accelerators = devices(&reply["NeuronInfo"]["NeuronDevices"]);
    for neuron in &mut accelerators {
        neuron.manufacturer = "aws".into();
    }
    if accelerators.is_empty() {
        accelerators = devices(&reply["InferenceAcceleratorInfo"]["Accelerators"]);
    }

    let mut instance_type = InstanceType {
        name: name.into(),
        arch: arch.into(),
        vcpus: number(&reply["VCpuInfo"]["DefaultVCpus"])?,
        memory_mib: number(&reply["MemoryInfo"]["SizeInMiB"])?,
        cpu_manufacturer: kebab(&processor["Manufacturer"]),
        clock_mhz: thousandths(&processor["SustainedClockSpeedInGhz"]),
        hypervisor: kebab(&reply["Hypervisor"]),
        encryption_in_transit: network["EncryptionInTransitSupported"] == true,
        instance_store_gb: number(&store["TotalSizeInGB"]),
        nvme: store.is_object() && store["NvmeSupport"] != "unsupported",
        ebs_mbps: number(&ebs["EbsOptimizedInfo"]["MaximumBandwidthInMbps"])
            .filter(|_| ebs["EbsOptimizedSupport"] == "default"),
        network_mbps: Some(baseline).filter(|mbps| *mbps > 0),
        enis: number(&default_card["MaximumNetworkInterfaces"])?,
        ipv4_per_eni: number(&network["Ipv4AddressesPerInterface"])?,
        network_cards: number(&network["MaximumNetworkCards"])?,
        pod_enis: 0,
        efas: number(&network["EfaInfo"]["MaximumEfaInterfaces"]).unwrap_or(0),
        gpus: devices(&reply["GpuInfo"]["Gpus"]),
        accelerators,
        placement_strategies: items(&reply["PlacementGroupInfo"]["SupportedStrategies"]).map(kebab).collect(),
        nested_virtualization: has(&processor["SupportedFeatures"], "nested-virtualization"),
        capacity_types: [CapacityType::Spot, CapacityType::OnDemand]
            .into_iter()
            .filter(|kind| has(&reply["SupportedUsageClasses"], kind.as_str()))
            .collect(),
        offerings: Vec::new(),
    };
    let interfaces = number(&network["MaximumNetworkInterfaces"])?;
    instance_type.pod_enis = instance_type.usual_pod_enis(interfaces);
    Some(instance_type)
}

fn devices(list: &Value) -> Vec<Device> {
    let device = |it: &Value| Device {
        manufacturer: kebab(&it["Manufacturer"]),
        name: kebab(&it["Name"]),
        count: number(&it["Count"]).unwrap_or(0),
        memory_mib: number(&it["MemoryInfo"]["SizeInMiB"]).unwrap_or(0),
        neuron_cores: number(&it["CoreInfo"]["Count"]).unwrap_or(0),
    };
    items(list).map(device).collect()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn has(list: &Value, wanted: &str) -> bool {
    items(list).any(|item| item == wanted)
}

fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

fn thousandths(value: &Value) -> u32 {
    (value.as_f64().unwrap_or(0.0) * 1000.0).round() as u32
}

fn kebab(value: &Value) -> String {
    value.as_str().unwrap_or("").to_lowercase().replace(' ', "-")
}

/// A region's Availability Zones, each with the names of the types it sells.
pub fn zones(moto: &mut Wheel, region: &str) -> Result<Vec<(Zone, BTreeSet<String>)>> {
    let mut by_id = offerings(moto, "availability-zone-id", region)?;
    let mut zones = Vec::new();
    // No reply pairs a name with its id, but the two sell the same types. Ties go in order.
    for (name, sells) in offerings(moto, "availability-zone", region)? {
        let id = by_id.iter().find(|(_, same)| **same == sells).map(|(id, _)| id.clone());
        let id = id.with_context(|| format!("no zone id sells what {name} does"))?;
        by_id.remove(&id);
        zones.push((Zone { id, name, local: false }, sells));
    }
    Ok(zones)
}

fn offerings(
    moto: &mut Wheel,
    location_type: &str,
    region: &str,
) -> Result<BTreeMap<String, BTreeSet<String>>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Offering {
        instance_type: String,
        location: String,
    }

    let path = format!("{RESOURCES}/instance_type_offerings/{location_type}/{region}.json.gz");
    let mut locations = BTreeMap::<_, BTreeSet<_>>::new();
    for offering in moto.json::<Vec<Offering>>(&path)? {
        locations.entry(offering.location).or_default().insert(offering.instance_type);
    }
    Ok(locations)
}
