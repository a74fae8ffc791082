//! Pods and pod templates.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::common::{self, METADATA, amounts, check_annotations, condition, labels};
use super::container::{containers, resources};
use super::disruption_marks::{DO_NOT_DISRUPT, eviction, is_timed};
use super::placement::{read_affinity, spreads, tolerations};
use super::{controller, storage};
use crate::base::finding::Severity;
use crate::base::origin::At;
use crate::limits::MOST_CONSTRAINTS;
use crate::manifest::field::{Field, Judge, Keys, keys};
use crate::manifest::model::{Meta, Pod, PodSpec, PodTemplate, PodVolume, VolumeSource};

pub const POD_SPEC: Keys = keys!(
    containers initContainers ephemeralContainers volumes nodeName nodeSelector affinity tolerations
    topologySpreadConstraints resources overhead runtimeClassName priority priorityClassName preemptionPolicy
    schedulerName schedulingGates resourceClaims restartPolicy terminationGracePeriodSeconds
    activeDeadlineSeconds dnsPolicy dnsConfig serviceAccountName serviceAccount automountServiceAccountToken
    hostNetwork hostPID hostIPC hostUsers hostAliases hostname hostnameOverride subdomain setHostnameAsFQDN
    shareProcessNamespace securityContext imagePullSecrets readinessGates enableServiceLinks os workloadRef
    schedulingGroup
);

/// The fields of a pod or a container whose loss changes a plan.
pub const PLACING: Keys = keys!(
    containers initContainers volumes resources ports nodeName nodeSelector affinity tolerations
    topologySpreadConstraints runtimeClassName priorityClassName hostNetwork
);

pub fn pod(root: Field, meta: Meta) {
    let (spec, status) = (common::spec(root).required(), root.get("status"));
    let unschedulable = condition(status, "PodScheduled").is_some_and(|(condition, status)| {
        status == "False" && condition.get("reason").str() == Some("Unschedulable")
    });
    let pod = Pod {
        spec: shared_spec(spec, status, &meta),
        node: spec.get("nodeName").name(),
        finished: matches!(status.get("phase").str(), Some("Succeeded" | "Failed")),
        unschedulable,
        unready: condition(status, "Ready").is_some_and(|(_, status)| status == "False"),
        do_not_disrupt: do_not_disrupt(root.get("metadata").get("annotations").get(DO_NOT_DISRUPT)),
        eviction: eviction(root, Some(status)),
        nominated_node: status.get("nominatedNodeName").name(),
        volumes: volumes(spec),
        meta,
    };
    controller::detect(root, spec);
    root.object.keep(|all| &mut all.pods, pod.meta.handle(), pod);
}

/// Karpenter ignores any other value.
fn do_not_disrupt(field: Field) -> Option<At<bool>> {
    let text = field.str()?;
    (text == "true" || is_timed(text)).then(|| field.at(text == "true"))
}

/// The spec of an earlier pod of the same owner, where it is equal. That keeps a dump small.
fn shared_spec(field: Field, status: Field, meta: &Meta) -> Arc<PodSpec> {
    let reader = field.object.reader;
    let origins = reader.manifests().origins.count();
    let findings = reader.manifests().findings.len();
    let spec = Arc::new(pod_spec(field, status.present()));
    let Some(owner) = meta.owner.filter(|_| field.object.faults() == 0) else { return spec };

    let state = &mut *reader.state.borrow_mut();
    let (_, shared) = state.pod_specs.get_or_insert(((owner.kind, meta.namespace, owner.name), spec.clone()));
    // A finding holds on to origins of its own.
    if !Arc::ptr_eq(shared, &spec) && state.manifests.findings.len() == findings {
        state.manifests.origins.truncate(origins);
    }
    shared.clone()
}

pub fn pod_template(root: Field, meta: Meta) {
    root.with_keys(keys!(apiVersion kind metadata template));
    let template = template(root.get("template"));
    root.object.keep(|all| &mut all.pod_templates, meta.handle(), (meta, template));
}

pub fn template(field: Field) -> PodTemplate {
    let field = field.required().with_keys(keys!(metadata spec));
    let metadata = field.get("metadata").with_keys(METADATA);
    check_annotations(metadata);
    let spec = field.get("spec").required();
    PodTemplate {
        labels: labels(metadata.get("labels")),
        eviction: eviction(field, None),
        spec: Arc::new(pod_spec(spec, None)),
        node: spec.get("nodeName").name(),
        volumes: volumes(spec),
    }
}

fn pod_spec(field: Field, status: Option<Field>) -> PodSpec {
    field.with_keys(POD_SPEC);
    field.unread(keys!(volumes securityContext imagePullSecrets dnsConfig hostAliases), PLACING);
    for gang in ["workloadRef", "schedulingGroup"] {
        field.get(gang).not_modelled(Severity::Warning, "each pod is planned without its group");
    }
    let host_network = field.get("hostNetwork").is_true();
    let (requests, limits) = resources(field.get("resources"));
    let (priority, scheduler, claims) =
        (field.get("priority"), field.get("schedulerName"), field.get("resourceClaims"));
    let mut spec = PodSpec {
        containers: containers(field, status, host_network),
        requests,
        limits,
        overhead: amounts(field.get("overhead")),
        runtime_class: field.get("runtimeClassName").name(),
        node_selector: labels(field.get("nodeSelector")),
        spreads: spreads(field.get("topologySpreadConstraints")),
        tolerations: tolerations(field.get("tolerations")),
        host_network,
        priority: priority.integer(i32::MIN.into()..=i32::MAX.into()).map(|value| priority.at(value as i32)),
        priority_class: field.get("priorityClassName").name(),
        scheduler_name: (scheduler.str() != Some("default-scheduler")).then(|| scheduler.name()).flatten(),
        scheduling_gates: field.get("schedulingGates").list(|gate| gate.get("name").required_name()),
        resource_claims: claims.items().next().map(|_| claims.origin()),
        origin: field.origin(),
        ..PodSpec::default()
    };
    read_affinity(field.get("affinity"), &mut spec);
    if constraints(&spec) > MOST_CONSTRAINTS {
        let problem =
            format!("has more than {MOST_CONSTRAINTS} node selector, affinity and spread constraints");
        field.judged_by(Judge::Dryfit).fault("input-too-large", &problem);
    }
    spec
}

fn constraints(spec: &PodSpec) -> usize {
    let terms = spec.required_terms.iter().chain(spec.preferred_terms.iter().map(|(_, term)| term));
    let of_nodes: usize = terms.map(|it| (it.expressions.len() + it.fields.len()).max(1)).sum();
    of_nodes
        + spec.node_selector.iter().count()
        + spec.affinity.len()
        + spec.anti_affinity.len()
        + spec.spreads.len()
}

fn volumes(spec: Field) -> Vec<PodVolume> {
    const SOURCES: [&str; 2] = ["persistentVolumeClaim", "ephemeral"];
    spec.get("volumes").list(|volume| {
        volume
            .get("awsElasticBlockStore")
            .not_modelled(Severity::Warning, "the volume's zone and attach limit are ignored");
        volume.with_near_keys(&SOURCES);
        let source = if let Some(claim) = volume.get("persistentVolumeClaim").present() {
            VolumeSource::Claim(claim.with_keys(keys!(claimName readOnly)).get("claimName").required_name()?)
        } else {
            let template = volume.get("ephemeral").present()?.get("volumeClaimTemplate").required();
            VolumeSource::Ephemeral(storage::claim_spec(template))
        };
        Some(PodVolume { name: volume.get("name").sym(), source, origin: volume.origin() })
    })
}
