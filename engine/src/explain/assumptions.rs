//! What a plan assumes, estimates or does not model.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::request_origin;
use super::{Explainer, drains};
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::{Set, names, text};
use crate::catalog::PriceSource;
use crate::cluster::WorkloadId;
use crate::cluster::class::{PodClass, Role};
use crate::cluster::node::Node;
use crate::manifest::model::{AmiFamily, ApiVersion, Manifests, NodeClass, VolumeSource};

const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";

pub fn findings(explainer: &Explainer, manifests: &Manifests, region_assumed: bool) -> Vec<Finding> {
    let mut findings: Vec<Finding> = missing_input(explainer, region_assumed).into_iter().collect();
    findings.extend(prices(explainer));
    findings.extend(estimated_tables(explainer));
    findings.extend(kubernetes_versions(explainer, manifests));
    unmodelled(explainer, manifests, &mut findings);
    findings.extend(overfull_placement_groups(explainer));
    findings.extend(free_volumes(explainer, manifests));

    let elsewhere: u32 = explainer.workloads.iter().map(|workload| workload.elsewhere).sum();
    if let Some(first) = explainer.workloads.iter().find(|workload| workload.elsewhere > 0) {
        let message = format!(
            "The input lacks the Nodes of {}. They count as running, but not toward any spread, affinity or limit.",
            text::count(elsewhere, "bound pod")
        );
        findings.push(Finding::note("nodes-missing", message).at(first.origin));
    }
    findings.extend(drains::finding(explainer, manifests));
    findings
}

/// EC2 enforces these rules at launch, where the plan takes every launch to succeed.
fn overfull_placement_groups(explainer: &Explainer) -> Vec<Finding> {
    const MOST_SPREAD_IN_A_ZONE: usize = 7;
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let warnings = cluster.supply.scenario.placement_groups.iter().filter_map(|group| {
        let class_of = |node: &Node| {
            let resolved = &cluster.types_of(&cluster.pools[node.pool?]).resolved;
            let own = resolved.placement_group.as_ref()?;
            ((own.id, own.name) == (group.id, group.name)).then_some(resolved.class.meta.origin)
        };
        let nodes: Vec<&Node> = cluster.nodes().map(|(_, node)| node).filter(|node| class_of(node).is_some()).collect();
        let zones: Vec<_> = nodes.iter().filter_map(|node| node.labels.get(names::ZONE)).collect();
        let mut launched = nodes.iter().filter(|node| node.launch.is_some());
        let (rule, refused) = match &symbols[group.strategy] {
            "cluster" => ("in one zone", launched.next().filter(|_| zones.iter().any(|&zone| zone != zones[0]))?),
            "spread" => {
                let beside = |node: &Node| zones.iter().filter(|&&zone| node.labels.get(names::ZONE) == Some(zone)).count();
                ("to 7 instances a zone", launched.find(|node| beside(node) > MOST_SPREAD_IN_A_ZONE)?)
            }
            _ => return None,
        };
        let message = format!(
            "EC2 keeps {} placement group {} {rule}, which dryfit does not model. This plan breaks that rule, so some of its launches \
             would fail and their pods may stay Pending.",
            &symbols[group.strategy],
            &symbols[if group.name == names::EMPTY { group.id } else { group.name }]
        );
        Some(Finding::warning("not-modelled", message).at(class_of(refused)?))
    });
    warnings.collect()
}

/// Kubernetes binds a claim to a free volume of its class before it provisions a new one.
fn free_volumes(explainer: &Explainer, manifests: &Manifests) -> Option<Finding> {
    let symbols = &explainer.cluster.symbols;
    let promised: Set<_> = manifests
        .volumes
        .iter()
        .filter_map(|it| it.claim)
        .map(|(namespace, name)| (namespace, name.value))
        .collect();
    let named: Set<_> =
        manifests.volume_claims.iter().filter_map(|it| it.spec.volume_name).map(|name| name.value).collect();
    let given =
        manifests.volume_claims.iter().filter(|it| !promised.contains(&(it.meta.namespace, it.meta.name)));
    let templates = manifests.workloads.iter().flat_map(|it| &it.claim_templates).map(|(_, spec)| spec);
    let mounted = manifests
        .workloads
        .iter()
        .flat_map(|it| &it.template.volumes)
        .chain(manifests.pods.iter().flat_map(|it| &it.volumes));
    let ephemeral = mounted.filter_map(|volume| match &volume.source {
        VolumeSource::Ephemeral(spec) => Some(spec),
        VolumeSource::Claim(_) => None,
    });
    let default =
        manifests.storage_classes.iter().rfind(|it| it.is_default).map_or(names::EMPTY, |it| it.meta.name);
    let unbound =
        given.map(|it| &it.spec).chain(templates).chain(ephemeral).filter(|spec| spec.volume_name.is_none());
    let mut wanted: Set<_> =
        unbound.map(|spec| spec.storage_class.map_or(default, |name| name.value)).collect();
    // A class without a provisioner has a finding of its own.
    for class in
        manifests.storage_classes.iter().filter(|it| &symbols[it.provisioner.value] == NO_PROVISIONER)
    {
        wanted.remove(&class.meta.name);
    }
    let free = manifests
        .volumes
        .iter()
        .filter(|it| it.claim.is_none() && !it.meta.deleting && !named.contains(&it.meta.name));
    let free: Vec<_> = free.filter(|it| wanted.contains(&it.storage_class)).map(|it| &it.meta).collect();
    let message = format!(
        "An unbound claim may bind to PersistentVolume {}, unclaimed and of its class. dryfit does not match claims to statically \
         provisioned volumes, so the claim's pod may not run where the plan says.",
        text::or(free.iter().map(|meta| &symbols[meta.name]))
    );
    Some(Finding::warning("not-modelled", message).at(free.first()?.origin))
}

/// One note for all that the input does not say.
fn missing_input(explainer: &Explainer, region_assumed: bool) -> Option<Finding> {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let mut parts: Vec<String> = Vec::new();
    parts.extend(region_assumed.then(|| format!("the region is {}", cluster.supply.catalog.region)));
    if cluster.pools.iter().any(|pool| pool.assumed) {
        parts.push("one NodePool allows every type, spot and on-demand".into());
    }
    let classes = || {
        cluster
            .pools
            .iter()
            .filter(|pool| pool.unready.is_empty())
            .map(|pool| &cluster.types_of(pool).resolved)
    };
    if let Some(first) = classes().find(|it| it.assumed) {
        let missing = symbols.sorted(classes().filter(|it| it.assumed).map(|it| it.class.meta.name));
        let (noun, verb) = if missing.len() == 1 { ("class", "is") } else { ("classes", "are") };
        parts.push(format!(
            "node {noun} {} {verb} plain {}",
            text::and(missing),
            if first.class.auto_mode { "EKS Auto Mode" } else { first.class.ami_family.value.as_str() }
        ));
    }
    if classes().any(|it| it.subnets_assumed) {
        let zones = classes()
            .filter(|it| it.subnets_assumed)
            .flat_map(|it| &it.subnets)
            .map(|subnet| subnet.zone.value);
        let local =
            symbols.sorted(zones.filter(|&zone| cluster.supply.zones.find(zone).is_some_and(|it| it.local)));
        let also = if local.is_empty() { String::new() } else { format!(" and in {}", text::and(local)) };
        parts.push(format!("there is a subnet in every Availability Zone{also}"));
    }
    if cluster.daemons.is_empty() && !explainer.workloads.is_empty() {
        parts.push("there are no DaemonSets, so real nodes will have less room".into());
    }
    let message = format!("Assumed, since the input does not say: {}.", parts.join("; "));
    (!parts.is_empty()).then(|| Finding::note("assumptions", message))
}

fn prices(explainer: &Explainer) -> Vec<Finding> {
    let symbols = &explainer.cluster.symbols;
    let with = |source| -> Vec<&Node> {
        let nodes = explainer.cluster.nodes().map(|(_, node)| node);
        nodes
            .filter(|node| {
                node.launch.as_ref().is_some_and(|it| it.price_source == source && it.reservation.is_none())
            })
            .collect()
    };
    let values = |nodes: &[&Node], key| {
        text::and(symbols.sorted(nodes.iter().filter_map(|node| node.labels.get(key))))
    };
    let mut findings = Vec::new();
    let (spot, on_demand): (Vec<&Node>, Vec<&Node>) = with(PriceSource::Estimated)
        .into_iter()
        .partition(|node| node.labels.get(names::CAPACITY_TYPE) == Some(names::SPOT));
    if !spot.is_empty() {
        let message = "Spot prices are estimates, and EC2 Fleet may launch any of a spot node's candidate types, not only the cheapest one shown.";
        findings.push(Finding::note("estimated-price", message.into()));
    }
    if !on_demand.is_empty() {
        let message = format!(
            "The catalog has no listed price for {}, so that is an estimate.",
            values(&on_demand, names::INSTANCE_TYPE)
        );
        findings.push(Finding::note("estimated-price", message));
    }
    let unpublished = with(PriceSource::Unpublished);
    if !unpublished.is_empty() {
        let [types, capacity, zones] =
            [names::INSTANCE_TYPE, names::CAPACITY_TYPE, names::ZONE].map(|key| values(&unpublished, key));
        let message = format!(
            "AWS publishes no price for {types} as {capacity} in {zones}. The corrected plan uses an estimate; Karpenter itself would not launch it."
        );
        findings.push(Finding::note("unpublished-price", message));
    }
    findings
}

/// Karpenter reads these two from tables of its own, which the catalog only approximates.
fn estimated_tables(explainer: &Explainer) -> Vec<Finding> {
    let cluster = explainer.cluster;
    let classes = || cluster.classes().iter();
    let on_pools = cluster.pools.iter().flat_map(|pool| &pool.spec.requirements);
    let on_pods = classes().flat_map(|class| &class.spec.required_terms).flat_map(|term| &term.expressions);
    let bandwidth =
        on_pools.chain(on_pods).find(|it| it.key.value == names::NETWORK_BANDWIDTH).map(|it| it.origin);
    let selected =
        || classes().find_map(|class| Some(class.spec.node_selector.find(names::NETWORK_BANDWIDTH)?.origin));
    let pod_eni = classes().find(|class| class.requests.get(names::POD_ENI).0 > 0);
    let pod_eni = pod_eni.map(|class| request_origin(class, names::POD_ENI));
    let note = |(key, origin): (_, Option<Origin>)| {
        let message = format!(
            "The catalog estimates {} for each type, and is wrong for about one in ten.",
            &cluster.symbols[key]
        );
        Some(Finding::note("estimated-table", message).at(origin?))
    };
    [(names::NETWORK_BANDWIDTH, bandwidth.or_else(selected)), (names::POD_ENI, pod_eni)]
        .into_iter()
        .filter_map(note)
        .collect()
}

/// Two aliases resolve only on some releases of Kubernetes, which the input does not name.
fn kubernetes_versions(explainer: &Explainer, manifests: &Manifests) -> Vec<Finding> {
    let by_alias = |class: &&NodeClass| {
        class.api.value == ApiVersion::V1 && class.custom_images.is_none() && class.images.is_empty()
    };
    let notes = manifests.node_classes.iter().filter(by_alias).filter_map(|class| {
        let supported = match class.ami_family.value {
            AmiFamily::Al2 => "1.32 or older",
            AmiFamily::Windows2025 => "1.35 or newer",
            _ => return None,
        };
        let (name, family) = (&explainer.cluster.symbols[class.meta.name], class.ami_family.value.as_str());
        let message = format!("Kubernetes is taken to be {supported}. On any other, the {family} alias has no AMI and node class {name} is not ready.");
        Some(Finding::note("assumed-kubernetes-version", message).at(class.ami_family.origin))
    });
    notes.collect()
}

fn unmodelled(explainer: &Explainer, manifests: &Manifests, findings: &mut Vec<Finding>) {
    let (cluster, symbols) = (explainer.cluster, &explainer.cluster.symbols);
    let priority = |class: &PodClass| class.spec.priority.map_or(0, |priority| priority.value);
    let given = cluster.pods().filter(|(_, pod)| pod.given).map(|(_, pod)| cluster.class(pod.class));
    let lowest_given = given.filter(|class| class.role == Role::Regular).map(priority).min();
    let planned: Set<WorkloadId> = cluster
        .pods()
        .filter(|(_, pod)| !pod.given)
        .map(|(_, pod)| cluster.class(pod.class).workload)
        .collect();
    let refused = explainer.outcome.fates.keys().filter(|&&pod| cluster.has_pod(pod));
    let refused: Set<WorkloadId> = refused.map(|&pod| cluster.class_of(pod).workload).collect();

    for (position, workload) in
        explainer.workloads.iter().enumerate().filter(|(at, _)| planned.contains(&WorkloadId::new(*at)))
    {
        let id = WorkloadId::new(position);
        let (class, subject) =
            (cluster.class(explainer.class_of(id)), format!("{} {}", workload.kind, workload.id));
        let mut add = |finding: Finding, origin| findings.push(finding.about(&workload.id).at(origin));
        if let Some(origin) = class.spec.resource_claims {
            let effect = if cluster.settings.ignore_dra {
                "No existing node is taken to have the devices"
            } else {
                "The plan leaves the devices out"
            };
            let message =
                format!("{subject} uses dynamic resource allocation, which dryfit does not model. {effect}.");
            add(Finding::warning("not-modelled", message), origin);
        }
        if let Some(name) = class.spec.scheduler_name {
            let message = format!(
                "{subject} uses the scheduler {}, and is planned as if that were kube-scheduler.",
                &symbols[name.value]
            );
            add(Finding::warning("not-modelled", message), name.origin);
        }
        if refused.contains(&id) && lowest_given.is_some_and(|lowest| lowest < priority(class)) {
            let message = format!(
                "{subject} outranks some running pods. kube-scheduler may preempt them, which dryfit does not model."
            );
            add(
                Finding::note("not-modelled", message),
                class.spec.priority.map_or(workload.origin, |it| it.origin),
            );
        }
        if let Some(name) = class
            .spec
            .runtime_class
            .filter(|name| manifests.runtime_classes.iter().all(|it| it.meta.name != name.value))
        {
            let message = format!(
                "The input lacks RuntimeClass {}, which is taken to add no overhead or selector to {subject}.",
                &symbols[name.value]
            );
            add(Finding::note("assumed-runtime-class", message), name.origin);
        }
    }
    if let Some(class) =
        manifests.storage_classes.iter().find(|it| &symbols[it.provisioner.value] == NO_PROVISIONER)
    {
        let message = format!(
            "StorageClass {} has no provisioner. dryfit does not match claims to statically provisioned volumes, so a pod with an unbound claim of that class may not run where it says.",
            &symbols[class.meta.name]
        );
        findings.push(Finding::warning("not-modelled", message).at(class.provisioner.origin));
    }
}
