//! The labels, capacity and allocatable of an instance type under a node class.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dryfit_engine::catalog::{Device, InstanceType};
use serde_json::Value;

use super::json::*;
use super::keys::*;

pub struct Size {
    pub capacity: Resources,
    pub allocatable: Resources,
}

impl Size {
    pub fn fits(&self, requests: &Resources) -> bool {
        self.allocatable.values().all(|&left| left >= 0)
            && requests.iter().all(|(resource, &wanted)| wanted <= amount(&self.allocatable, resource))
    }
}

/// In lower case, as in an alias.
pub fn ami_family(class: &Value) -> String {
    let alias = text(&class["amiSelectorTerms"][0]["alias"]).split_once('@').map(|(family, _)| family);
    class["amiFamily"].as_str().or(alias).unwrap_or("al2023").to_lowercase()
}

/// Kept between scenarios, since making them is much of a check's time.
pub fn type_labels(it: &InstanceType, region: &str, ami_family: &str) -> Arc<Labels> {
    static MADE: Mutex<BTreeMap<String, Arc<Labels>>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().expect("making labels does not panic");
    let entry = made.entry([&it.name, region, ami_family].join(" "));
    entry.or_insert_with(|| make_labels(it, region, ami_family).into()).clone()
}

fn make_labels(it: &InstanceType, region: &str, ami_family: &str) -> Labels {
    let (family, size) = it.name.split_once('.').expect("a type's name has a dot");
    let category: String = family.chars().take_while(char::is_ascii_alphabetic).collect();
    let rest = &family[category.len()..];
    let rest = rest.strip_prefix('-').and_then(|rest| rest.split_once("tb")).map_or(rest, |(_, rest)| rest);
    let generation: String = rest.chars().take_while(char::is_ascii_digit).collect();
    let shaped = !generation.is_empty();
    let only = |devices: &[Device]| (devices.len() == 1).then(|| devices[0].clone());
    let (gpu, accelerator) = (only(&it.gpus), only(&it.accelerators));
    let number = |number: Option<u32>| number.map(|number| number.to_string());
    let of_aws = [
        ("family", Some(family.into())),
        ("size", Some(size.into())),
        ("category", shaped.then_some(category)),
        ("generation", shaped.then_some(generation)),
        ("capability-flex", Some(family.contains("-flex").to_string())),
        ("cpu", number(Some(it.vcpus))),
        ("memory", number(Some(it.memory_mib))),
        ("cpu-manufacturer", Some(it.cpu_manufacturer.clone())),
        ("cpu-sustained-clock-speed-mhz", number(Some(it.clock_mhz))),
        ("hypervisor", Some(it.hypervisor.clone())),
        ("encryption-in-transit-supported", Some(it.encryption_in_transit.to_string())),
        ("local-nvme", number(it.instance_store_gb.filter(|_| it.nvme))),
        ("ebs-bandwidth", number(it.ebs_mbps)),
        ("network-bandwidth", number(it.network_mbps)),
        ("gpu-name", gpu.as_ref().map(|gpu| gpu.name.clone())),
        ("gpu-manufacturer", gpu.as_ref().map(|gpu| gpu.manufacturer.clone())),
        ("gpu-count", number(gpu.as_ref().map(|gpu| gpu.count))),
        ("gpu-memory", number(gpu.as_ref().map(|gpu| gpu.memory_mib))),
        ("accelerator-name", accelerator.as_ref().map(|device| device.name.clone())),
        ("accelerator-manufacturer", accelerator.as_ref().map(|device| device.manufacturer.clone())),
        ("accelerator-count", number(accelerator.as_ref().map(|device| device.count))),
        ("tenancy", Some("default".into())),
    ];
    let build = match ami_family {
        "windows2019" => Some("10.0.17763"),
        "windows2022" => Some("10.0.20348"),
        "windows2025" => Some("10.0.26100"),
        _ => None,
    };
    let os = if build.is_some() { Some("windows").filter(|_| it.arch == "amd64") } else { Some("linux") };
    let of_kubernetes = [
        (INSTANCE_TYPE, Some(it.name.as_str())),
        (ARCH, Some(&it.arch)),
        (REGION, Some(region)),
        (OS, os),
        (WINDOWS_BUILD, build),
    ];
    let of_aws =
        of_aws.into_iter().filter_map(|(key, value)| Some(([AWS, "instance-", key].concat(), value?)));
    of_aws
        .chain(of_kubernetes.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))))
        .collect()
}

/// `added` is the capacity that NodeOverlays give it.
pub fn size(it: &InstanceType, class: &Value, settings: &Value, added: Resources) -> Size {
    let (kubelet, family) = (&class["kubelet"], ami_family(class));
    let (windows, bottlerocket) = (family.starts_with("windows"), family == "bottlerocket");
    let vcpus = i128::from(it.vcpus);

    let overhead: f64 =
        settings["VM_MEMORY_OVERHEAD_PERCENT"].as_str().unwrap_or("0.075").parse().expect("a share");
    let mib = it.memory_mib - if it.arch == "arm64" { 64 } else { 0 };
    let memory = (i128::from(mib) - (f64::from(mib) * overhead).ceil() as i128) * MIB;

    let interfaces = items(&class["networkInterfaces"]);
    let efa_only = || interfaces.iter().filter(|it| it["interfaceType"] == "efa-only");
    let eni_pods = |reserved: i128| {
        let usable = i128::from(it.enis)
            - reserved
            - efa_only().filter(|it| it["networkCardIndex"] == 0).count() as i128;
        if usable > 0 { usable * (i128::from(it.ipv4_per_eni) - 1) + 2 } else { 0 }
    };
    let reserved_enis = settings["RESERVED_ENIS"].as_str().unwrap_or("0").parse().expect("a count");
    let default_pods = if windows { 110 } else { eni_pods(reserved_enis) };
    let mut pods = kubelet["maxPods"].as_i64().map_or(default_pods, i128::from);
    if let Some(per_core) = kubelet["podsPerCore"].as_i64().filter(|&count| count > 0 && !bottlerocket) {
        pods = pods.min(i128::from(per_core) * vcpus);
    }

    let storage = ephemeral_storage(it, class, &family);
    let gpus =
        |maker: &str| it.gpus.iter().filter(|gpu| gpu.manufacturer == maker).map(|gpu| gpu.count).sum();
    let neurons = || it.accelerators.iter().filter(|device| device.neuron_cores > 0);
    let devices = [
        ("nvidia.com/gpu", gpus("nvidia")),
        ("amd.com/gpu", gpus("amd")),
        ("habana.ai/gaudi", gpus("habana")),
        ("aws.amazon.com/neuron", neurons().map(|device| device.count).sum()),
        (
            "aws.amazon.com/neuroncore",
            neurons().next().map_or(0, |device| device.count * device.neuron_cores),
        ),
        ("vpc.amazonaws.com/efa", if interfaces.is_empty() { it.efas } else { efa_only().count() as u32 }),
        ("vpc.amazonaws.com/pod-eni", if it.in_interface_table() { it.pod_enis } else { 0 }),
        (
            "vpc.amazonaws.com/PrivateIPv4Address",
            if windows && it.arch == "amd64" && it.in_interface_table() { it.ipv4_per_eni - 1 } else { 0 },
        ),
    ];
    let standard =
        [("cpu", vcpus * UNIT), ("memory", memory), ("pods", pods * UNIT), ("ephemeral-storage", storage)];
    let all =
        standard.into_iter().chain(devices.map(|(resource, count)| (resource, i128::from(count) * UNIT)));
    let mut capacity: Resources = all.map(|(resource, amount)| (resource.into(), amount)).collect();
    capacity.extend(added);

    let cores = |from: i128, to: i128| (vcpus.min(to) - from).max(0);
    let mut kube_reserved = Resources::from([
        ("cpu".into(), cores(0, 1) * 60 + cores(1, 2) * 10 + cores(2, 4) * 5 + cores(4, vcpus) * 5 / 2),
        ("memory".into(), (11 * if windows || bottlerocket { pods } else { eni_pods(0) } + 255) * MIB),
        ("ephemeral-storage".into(), GIB),
    ]);
    kube_reserved.extend(resources(&kubelet["kubeReserved"]));
    let threshold = |signal: &str, default: &str, capacity: i128| {
        let setting = kubelet["evictionHard"][signal].as_str().unwrap_or(default);
        match setting.strip_suffix('%').map(|percent| percent.parse::<f64>().expect("a percentage")) {
            Some(100.0) => 0,
            Some(percent) => ((capacity / UNIT) as f64 / 100.0 * percent).ceil() as i128 * UNIT,
            None => quantity(setting),
        }
    };
    let huge_pages: i128 =
        capacity.iter().filter(|(it, _)| it.starts_with("hugepages-")).map(|(_, size)| size).sum();
    let withheld = Resources::from([
        ("memory".into(), threshold("memory.available", "100Mi", memory)),
        ("ephemeral-storage".into(), threshold("nodefs.available", "10%", storage)),
    ]);
    let taken = sum([&kube_reserved, &resources(&kubelet["systemReserved"]), &withheld]);
    let mut allocatable: Resources =
        capacity.iter().map(|(it, size)| (it.clone(), size - amount(&taken, it))).collect();
    if huge_pages > 0 {
        allocatable.insert("memory".into(), (allocatable["memory"] - huge_pages).max(0));
    }
    Size { capacity: nonzero(capacity), allocatable: nonzero(allocatable) }
}

fn ephemeral_storage(it: &InstanceType, class: &Value, family: &str) -> i128 {
    let mappings = items(&class["blockDeviceMappings"]);
    let size = |mapping: Option<&Value>| mapping?["ebs"]["volumeSize"].as_str().map(quantity);
    let device = |name: &str| mappings.iter().find(|mapping| mapping["deviceName"] == name);
    let (own_device, default) = match family {
        "al2" | "al2023" => (device("/dev/xvda"), 20),
        "bottlerocket" => (device("/dev/xvdb"), 20),
        "custom" => (mappings.last(), 20),
        _ => (device("/dev/sda1"), 50),
    };
    let raid = it.instance_store_gb.filter(|_| class["instanceStorePolicy"] == "RAID0");
    raid.map(|gigabytes| quantity(&format!("{gigabytes}G")))
        .or(size(mappings.iter().find(|mapping| mapping["rootVolume"] == true)))
        .or(size(own_device))
        .unwrap_or(default * GIB)
}

/// Whether the type has what the class asks of it.
pub fn suits(it: &InstanceType, class: &Value, placement_group: Option<&Value>) -> bool {
    let has_interface = |interface: &Value| {
        interface["networkCardIndex"].as_u64() < Some(it.network_cards.into())
            && interface["deviceIndex"].as_u64() < Some(it.enis.into())
            && (interface["interfaceType"] != "efa-only" || it.efas > 0)
    };
    !(it.name.starts_with("a1.") && ami_family(class) == "al2023")
        && items(&class["networkInterfaces"]).iter().all(has_interface)
        && placement_group
            .is_none_or(|group| it.placement_strategies.iter().any(|it| group["strategy"] == *it))
}
