//! Instance types, from DescribeInstanceTypes. A test holds this to the shipped snapshots.

use aws_sdk_ec2::types::InstanceTypeInfo;
use dryfit_engine::catalog::{CapacityType, Device, InstanceType};

use super::Progress;
use crate::aws::{Clients, During, Error, tags};

/// By name, with no offerings yet.
pub async fn fetch(
    clients: &Clients,
    progress: &Progress,
    notes: &mut Vec<String>,
) -> Result<Vec<InstanceType>, Error> {
    let step = progress.step("Instance types");
    let call = (clients.ec2.describe_instance_types())
        .filters(tags::filter("supported-virtualization-type", ["hvm"]))
        .filters(tags::filter("processor-info.supported-architecture", ["x86_64", "arm64"]));
    let (mut pages, mut types) = (call.max_results(100).into_paginator().send(), Vec::new());
    while let Some(page) = pages.try_next().await.during("DescribeInstanceTypes")? {
        step.add(page.instance_types().len());
        for info in page.instance_types() {
            match (instance_type(info), info.instance_type()) {
                (Some(it), _) => types.push(it),
                (None, Some(name)) => {
                    notes.push(format!("{name} is left out: EC2 does not give its size or network limits."))
                }
                (None, None) => {}
            }
        }
    }
    types.sort_by(|a, b| a.name.cmp(&b.name));
    types.dedup_by(|a, b| a.name == b.name);
    step.finish();
    Ok(types)
}

fn instance_type(info: &InstanceTypeInfo) -> Option<InstanceType> {
    let (processor, network) = (info.processor_info()?, info.network_info()?);
    let arch = processor.supported_architectures().iter().find_map(|it| match it.as_str() {
        "x86_64" => Some("amd64"),
        "arm64" => Some("arm64"),
        _ => None,
    });
    let cards = network.network_cards();
    let default_card = cards.get(number(network.default_network_card_index())? as usize)?;
    let baseline: u32 = cards.iter().map(|card| thousandths(card.baseline_bandwidth_in_gbps())).sum();
    let store = info.instance_storage_info();
    let ebs =
        info.ebs_info().filter(|it| it.ebs_optimized_support().is_some_and(|it| it.as_str() == "default"));
    let strategies = info.placement_group_info().map(|it| it.supported_strategies()).unwrap_or_default();
    let sold =
        |kind: &CapacityType| info.supported_usage_classes().iter().any(|it| it.as_str() == kind.as_str());

    let mut it = InstanceType {
        name: info.instance_type()?.as_str().into(),
        arch: arch?.into(),
        vcpus: number(info.v_cpu_info()?.default_v_cpus())?,
        memory_mib: number(info.memory_info()?.size_in_mib())?,
        cpu_manufacturer: kebab(processor.manufacturer()),
        clock_mhz: thousandths(processor.sustained_clock_speed_in_ghz()),
        hypervisor: kebab(info.hypervisor().map(|it| it.as_str())),
        encryption_in_transit: network.encryption_in_transit_supported() == Some(true),
        instance_store_gb: number(store.and_then(|it| it.total_size_in_gb())),
        nvme: store.is_some_and(|it| it.nvme_support().is_none_or(|it| it.as_str() != "unsupported")),
        ebs_mbps: number(ebs.and_then(|it| it.ebs_optimized_info()?.maximum_bandwidth_in_mbps())),
        network_mbps: Some(baseline).filter(|mbps| *mbps > 0),
        enis: number(default_card.maximum_network_interfaces())?,
        ipv4_per_eni: number(network.ipv4_addresses_per_interface())?,
        network_cards: number(network.maximum_network_cards())?,
        pod_enis: 0,
        efas: number(network.efa_info().and_then(|it| it.maximum_efa_interfaces())).unwrap_or(0),
        gpus: gpus(info),
        accelerators: accelerators(info),
        placement_strategies: strategies.iter().map(|it| it.as_str().into()).collect(),
        nested_virtualization: processor
            .supported_features()
            .iter()
            .any(|it| it.as_str() == "nested-virtualization"),
        capacity_types: [CapacityType::Spot, CapacityType::OnDemand].into_iter().filter(sold).collect(),
        offerings: Vec::new(),
    };
    it.pod_enis = it.usual_pod_enis(number(network.maximum_network_interfaces())?);
    Some(it)
}

fn device(
    manufacturer: Option<&str>,
    name: Option<&str>,
    [count, memory, cores]: [Option<i32>; 3],
) -> Device {
    let [count, memory_mib, neuron_cores] = [count, memory, cores].map(|it| number(it).unwrap_or(0));
    Device { manufacturer: kebab(manufacturer), name: kebab(name), count, memory_mib, neuron_cores }
}

fn gpus(info: &InstanceTypeInfo) -> Vec<Device> {
    let all = info.gpu_info().into_iter().flat_map(|it| it.gpus());
    Vec::from_iter(all.map(|it| {
        device(
            it.manufacturer(),
            it.name(),
            [it.count(), it.memory_info().and_then(|it| it.size_in_mib()), None],
        )
    }))
}

/// Neuron devices, or else inference accelerators.
fn accelerators(info: &InstanceTypeInfo) -> Vec<Device> {
    let neuron =
        Vec::from_iter(info.neuron_info().into_iter().flat_map(|it| it.neuron_devices()).map(|it| {
            let (memory, cores) =
                (it.memory_info().and_then(|it| it.size_in_mib()), it.core_info().and_then(|it| it.count()));
            device(Some("aws"), it.name(), [it.count(), memory, cores])
        }));
    if !neuron.is_empty() {
        return neuron;
    }
    Vec::from_iter(info.inference_accelerator_info().into_iter().flat_map(|it| it.accelerators()).map(|it| {
        device(
            it.manufacturer(),
            it.name(),
            [it.count(), it.memory_info().and_then(|it| it.size_in_mib()), None],
        )
    }))
}

fn number(value: Option<impl TryInto<u32>>) -> Option<u32> {
    value?.try_into().ok()
}

fn thousandths(value: Option<f64>) -> u32 {
    (value.unwrap_or(0.0) * 1000.0).round() as u32
}

fn kebab(text: Option<&str>) -> String {
    text.unwrap_or_default().to_lowercase().replace(' ', "-")
}
