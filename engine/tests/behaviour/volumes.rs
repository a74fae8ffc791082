use crate::support::*;

fn storage_class(more: &str) -> String {
    object("storage.k8s.io/v1", "StorageClass", "gp3", &format!("provisioner: ebs.csi.aws.com\n{more}"))
}

fn claim() -> String {
    object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: gp3}")
}

const LATE: &str = "volumeBindingMode: WaitForFirstConsumer";
const MOUNT: &str = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";

fn stateful(replicas: u32) -> String {
    let spec = format!(
        "replicas: {replicas}, podManagementPolicy: Parallel, volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{storageClassName: gp3}}}}]"
    );
    workload("StatefulSet", "db", "cpu: 100m", "", &spec)
}

#[test]
fn allowed_topologies_narrow_the_zone() {
    let class = storage_class(&format!(
        "{LATE}\nallowedTopologies: [{{matchLabelExpressions: [{{key: topology.ebs.csi.aws.com/zone, values: [us-east-2c]}}]}}]"
    ));
    assert_eq!(run(&[&pool("general", "m5.large"), &class, &stateful(2)]).launched(), ["general m5.large c"]);
}

#[test]
fn a_stateful_pod_returns_to_its_own_volume() {
    let claim = object("v1", "PersistentVolumeClaim", "data-db-1", "spec: {volumeName: disk}");
    let affinity = format!(
        "spec: {{nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{}]}}]}}}}}}",
        is_in(ZONE, "us-east-2b")
    );
    let pods = stateful(2).replace("100m", "1500m");
    let run = run(&[
        &pool("general", "m5.large"),
        &claim,
        &object("v1", "PersistentVolume", "disk", &affinity),
        &pods,
    ]);
    assert_eq!(run.launched(), ["general m5.large a", "general m5.large b"]);
}

#[test]
fn an_unbound_claim_with_immediate_binding_holds_its_pod_back() {
    let run = run(&[&storage_class(""), &claim(), &deployment("web", 1, "", MOUNT)]);
    assert_eq!(run.counts(), (0, 1, 0));
    assert!(run.finding("pod-ignored").message.contains("Immediate"));
}

#[test]
fn a_new_claim_with_immediate_binding_gets_its_volume() {
    let templated = run(&[&storage_class(""), &stateful(2)]);
    assert_eq!(templated.counts().0, 2);
    assert!(templated.finding("immediate-binding").message.contains("WaitForFirstConsumer"));
    let efs = storage_class("").replace("ebs", "efs");
    assert_eq!(run(&[&efs, &claim(), &deployment("web", 2, "", MOUNT)]).counts().0, 2);
}

#[test]
fn a_volume_finds_its_claim_by_claim_ref_or_by_phase() {
    let affinity = format!(
        "nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{}]}}]}}}}",
        is_in(ZONE, "us-east-2b")
    );
    for (claim, reference) in [
        ("spec: {}", "claimRef: {namespace: default, name: data}"),
        ("spec: {volumeName: disk}\nstatus: {phase: Bound}", ""),
    ] {
        let volume = object("v1", "PersistentVolume", "disk", &format!("spec: {{{affinity}, {reference}}}"));
        let claim = object("v1", "PersistentVolumeClaim", "data", claim);
        assert_eq!(
            run(&[&pool("general", "m5.large"), &claim, &volume, &deployment("web", 1, "", MOUNT)])
                .launched(),
            ["general m5.large b"]
        );
    }
}

#[test]
fn only_kube_scheduler_reads_a_volumes_zone_label() {
    let volume =
        object("v1", "PersistentVolume", &format!("disk, labels: {{{ZONE}: us-east-2b}}"), "spec: {}");
    let claim = object("v1", "PersistentVolumeClaim", "data", "spec: {volumeName: disk}");
    let run = run(&[&pool("general", "m5.large"), &claim, &volume, &deployment("web", 1, "", MOUNT)]);
    assert_eq!(run.launched(), ["general m5.large a"]);
    assert!(run.finding("keeps-launching").message.contains("the location of volume data"));
}

#[test]
fn one_ebs_volume_on_several_nodes_is_a_warning() {
    let run = run(&[
        &pool("general", "m5.large"),
        &storage_class(LATE),
        &claim(),
        &deployment("web", 2, "cpu: 1", MOUNT),
    ]);
    assert!(run.finding("volume-on-several-nodes").message.contains("default/data"));
}

#[test]
fn a_claim_that_was_not_pasted_is_assumed_unless_others_were() {
    let pods = deployment("web", 1, "", MOUNT);
    assert!(run(&[&pods]).finding("assumed-volumes").message.contains("PersistentVolumeClaim data"));
    let other = object("v1", "PersistentVolumeClaim", "logs", "spec: {}");
    assert_eq!(run(&[&pods, &other]).counts(), (0, 1, 0));
}

#[test]
fn pods_that_share_a_new_ebs_volume_end_up_in_one_zone() {
    let pods = deployment("web", 3, "cpu: 100m", &format!("{MOUNT}, {}", spread("web", ZONE, "")));
    let run = run(&[&pool("general", "m5.large"), &storage_class(LATE), &claim(), &pods]);
    assert_eq!((run.zones("web"), run.counts().1), (vec![1], 2));
}

fn run_beside_two_attachments(workloads: &[&str]) -> Run {
    let limit = object(
        "storage.k8s.io/v1",
        "CSINode",
        "old",
        "spec: {drivers: [{name: ebs.csi.aws.com, nodeID: i-1, allocatable: {count: 2}}]}",
    );
    let (pool, node) = (pool("general", "m5.large"), node("old", "us-east-2a", "", ""));
    run(&[&[&*pool, &node, &limit, &storage_class(LATE)], workloads].concat())
}

#[test]
fn an_existing_node_attaches_no_more_than_its_driver_allows() {
    let run = run_beside_two_attachments(&[&stateful(3)]);
    assert_eq!((run.counts(), run.plan.nodes[0].pods["default/db"]), ((3, 0, 1), 2));
}

#[test]
fn a_volume_that_pods_share_is_attached_once() {
    let run =
        run_beside_two_attachments(&[&claim(), &deployment("app", 4, "cpu: 200m", MOUNT), &stateful(2)]);
    let pods = &run.plan.nodes[0].pods;
    assert_eq!((run.counts(), pods["default/app"], pods["default/db"]), ((6, 0, 1), 4, 1));
}

#[test]
fn karpenter_overlooks_the_attach_limit_of_a_new_node_until_it_has_joined() {
    let run = run(&[&pool("general", "m5.2xlarge"), &storage_class(LATE), &stateful(40)]);
    assert_eq!((run.counts(), run.plan.summary.passes), ((40, 0, 2), 2));
}
