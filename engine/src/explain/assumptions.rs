//! What a plan assumes, estimates or does not model.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Explainer;
use super::funnel::request_origin;
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::{Set, names, text};
use crate::catalog::PriceSource;
use crate::cluster::WorkloadId;
use crate::cluster::class::{PodClass, Role};
use crate::cluster::node::Node;
use crate::manifest::model::{AmiFamily, ApiVersion, Manifests, NodeClass};

pub fn findings(explainer: &Explainer, manifests: &Manifests, region_assumed: bool) -> Vec<Finding> {
    let mut findings: Vec<Finding> = missing_input(explainer, region_assumed).into_iter().collect();
    findings.extend(prices(explainer));
    findings.extend(estimated_tables(explainer));
    findings.extend(kubernetes_versions(explainer, manifests));
    unmodelled(explainer, manifests, &mut findings);

    let elsewhere: u32 = explainer.workloads.iter().map(|workload| workload.elsewhere).sum();
    if let Some(first) = explainer.workloads.iter().find(|workload| workload.elsewhere > 0) {
        let message = format!(
            "The input lacks the Nodes of {}. They count as running, but not toward any spread, affinity or limit.",
            text::count(elsewhere, "bound pod")
        );
        findings.push(Finding::note("nodes-missing", message).at(first.origin));
    }
    let symbols = &explainer.cluster.symbols;
    let going: Vec<_> = manifests.nodes.iter().map(|node| &node.meta).filter(|meta| meta.deleting).collect();
    if let Some(first) = going.first() {
        let list = text::and(going.iter().map(|meta| &symbols[meta.name]));
        findings.push(
            Finding::note("nodes-deleting", format!("The pods on {list}, being deleted, are planned anew."))
                .at(first.origin),
        );
    }
    findings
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
    if let Some(class) = manifests
        .storage_classes
        .iter()
        .find(|it| &symbols[it.provisioner.value] == "kubernetes.io/no-provisioner")
    {
        let message = format!(
            "StorageClass {} has no provisioner. dryfit does not match claims to statically provisioned volumes, so a pod with an unbound claim of that class may not run where it says.",
            &symbols[class.meta.name]
        );
        findings.push(Finding::warning("not-modelled", message).at(class.provisioner.origin));
    }
}
