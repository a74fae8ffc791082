//! CapacityBuffers: virtual pods that Karpenter keeps room for.

use alloc::format;

use super::Workload;
use super::pods::Mould;
use super::pools::gate_off;
use super::workloads::Loader;
use crate::base::finding::Finding;
use crate::base::quantity::Quantity;
use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names};
use crate::cluster::WorkloadId;
use crate::cluster::class::{Role, Traits, requests_of};
use crate::manifest::model::{CapacityBuffer, Manifests, PodTemplate, WorkloadKind};

pub fn load(loader: &mut Loader) {
    let manifests = loader.manifests;
    for buffer in &manifests.buffers {
        let (meta, symbols) = (&buffer.meta, &mut loader.cluster.symbols);
        let (namespace, name) = (&symbols[meta.namespace], &symbols[meta.name]);
        let mut id = format!("{namespace}/{name}");
        if !loader.cluster.settings.capacity_buffer {
            loader.findings.push(
                gate_off("CapacityBuffer", &format!("CapacityBuffer {id} holds no room")).at(meta.origin),
            );
            continue;
        }
        let Some((template, count)) = resolve(buffer, manifests, &loader.sizes, symbols) else {
            let message =
                format!("CapacityBuffer {id} refers to an object that the input lacks, so it holds no room.");
            loader.findings.push(Finding::warning("buffer-unresolved", message).at(meta.origin));
            continue;
        };
        if loader.workloads.iter().any(|workload| workload.id == id) {
            id = format!("{namespace}/capacitybuffer/{name}");
        }
        let stem = symbols.intern(&format!("capacity-buffer-{name}"));
        let workload = WorkloadId::new(loader.workloads.len());
        let (labels, spec) = (template.labels.clone(), template.spec.clone());
        let traits = Traits {
            workload,
            role: Role::Buffer,
            namespace: meta.namespace,
            labels,
            spec,
            ..Traits::default()
        };
        let class = loader.factory.class(loader.cluster, traits.clone());
        let kind = "CapacityBuffer".into();
        loader.workloads.push(Workload {
            id,
            kind,
            origin: meta.origin,
            role: Role::Buffer,
            scalable: false,
            class,
            elsewhere: 0,
            first_pod: None,
        });
        if loader.make_room_for(count as usize, meta.origin) {
            let mould = Mould { traits, stem, rank: u32::MAX, volumes: &[], claim_templates: None };
            for ordinal in 1..=count {
                let pod = loader.factory.replica(loader.cluster, &mould, ordinal);
                loader.cluster.add_pod(pod);
            }
        }
    }
}

/// The larger of `replicas` and `percentage`, held within `limits`.
fn resolve<'a>(
    buffer: &CapacityBuffer,
    manifests: &'a Manifests,
    sizes: &Map<(Sym, WorkloadKind, Sym), u32>,
    symbols: &Symbols,
) -> Option<(&'a PodTemplate, u32)> {
    let namespace = buffer.meta.namespace;
    let (template, share) = match buffer.pod_template {
        Some(name) => {
            let mut templates = manifests.pod_templates.iter();
            (&templates.find(|(meta, _)| (meta.namespace, meta.name) == (namespace, name.value))?.1, None)
        }
        None => {
            let target = buffer.scalable?;
            let object = manifests.workloads.iter().find(|it| {
                (it.meta.namespace, it.meta.name, it.kind.name(symbols))
                    == (namespace, target.name, &symbols[target.kind])
            })?;
            let planned = sizes.get(&(namespace, object.kind, target.name)).copied();
            let replicas = u64::from(planned.or(object.replicas.map(|count| count.value)).unwrap_or(1));
            let share = buffer.percentage.map(|percent| (replicas * u64::from(percent.value)).div_ceil(100));
            (&object.template, share.filter(|_| replicas > 0))
        }
    };
    let desired = share.max(buffer.replicas.map(|count| count.value.into()));
    let mut requests = requests_of(&template.spec);
    requests.set(names::PODS, Quantity::ZERO);
    let allowed =
        buffer.limits.iter().filter_map(|it| it.quantity.0.checked_div(requests.get(it.resource).0));
    let count = allowed.map(|count| count.max(0) as u64).chain(desired).min().unwrap_or(0);
    Some((template, count.try_into().unwrap_or(u32::MAX)))
}
