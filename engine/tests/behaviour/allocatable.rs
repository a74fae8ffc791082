use crate::support::*;

fn under(spec: &str) -> Run {
    run(&[&class(spec)])
}

fn sizes(run: &Run, instance_type: &str) -> [String; 4] {
    ["cpu", "memory", "pods", "ephemeral-storage"].map(|resource| run.allocatable(instance_type, resource))
}

const AL2023: &str = "amiSelectorTerms: [{alias: al2023@latest}]";
const BOTTLEROCKET: &str = "amiSelectorTerms: [{alias: bottlerocket@latest}]";

#[test]
fn al2023_defaults() {
    let run = under(AL2023);
    assert_eq!(sizes(&run, "m5.large"), ["1930m", "6903Mi", "29", "17Gi"]);
    assert_eq!(sizes(&run, "c6g.xlarge"), ["3920m", "6525Mi", "58", "17Gi"]);
    assert_eq!(run.allocatable("m5.24xlarge", "cpu"), "95690m");
    assert_eq!(run.allocatable("g5.12xlarge", "nvidia.com/gpu"), "4");
    assert_eq!(run.allocatable("inf2.xlarge", "aws.amazon.com/neuroncore"), "2");
}

#[test]
fn max_pods_moves_reserved_memory_on_bottlerocket_but_not_on_al2023() {
    let kubelet = "kubelet: {maxPods: 110}";
    assert_eq!(
        sizes(&under(&format!("{AL2023}, {kubelet}")), "m5.large"),
        ["1930m", "6903Mi", "110", "17Gi"]
    );
    // 7577 - (11 * 110 + 255) - 100
    assert_eq!(
        sizes(&under(&format!("{BOTTLEROCKET}, {kubelet}")), "m5.large"),
        ["1930m", "6012Mi", "110", "17Gi"]
    );
}

#[test]
fn bottlerocket_ignores_pods_per_core() {
    let kubelet = "kubelet: {podsPerCore: 4}";
    assert_eq!(under(&format!("{AL2023}, {kubelet}")).allocatable("m5.large", "pods"), "8");
    assert_eq!(under(&format!("{BOTTLEROCKET}, {kubelet}")).allocatable("m5.large", "pods"), "29");
}

#[test]
fn windows_has_110_pods_a_larger_disk_and_private_addresses() {
    let run = under("amiSelectorTerms: [{alias: windows2022@latest}]");
    assert_eq!(sizes(&run, "m5.large"), ["1930m", "6012Mi", "110", "44Gi"]);
    assert_eq!(run.allocatable("m5.large", "vpc.amazonaws.com/PrivateIPv4Address"), "9");
}

#[test]
fn each_family_takes_storage_from_its_own_device() {
    let devices = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 30Gi}}, \
                   {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}, {deviceName: /dev/xvdc, ebs: {volumeSize: 50Gi}}]";
    for (family, expected) in [
        (AL2023, "26Gi"),
        (BOTTLEROCKET, "89Gi"),
        ("amiFamily: Custom, amiSelectorTerms: [{id: ami-1}]", "44Gi"),
    ] {
        assert_eq!(
            under(&format!("{family}, {devices}")).allocatable("m5.large", "ephemeral-storage"),
            expected
        );
    }
}

#[test]
fn raid0_uses_the_instance_store_in_decimal_gigabytes() {
    let run = under(&format!("{AL2023}, instanceStorePolicy: RAID0"));
    assert_eq!(
        run.allocatable("m5d.large", "ephemeral-storage"),
        (67_500_000_000_u64 - (1 << 30)).to_string()
    );
    assert_eq!(run.allocatable("m5.large", "ephemeral-storage"), "17Gi");
}

#[test]
fn reservations_replace_defaults_key_by_key() {
    let kubelet = "kubelet: {kubeReserved: {cpu: 200m}, systemReserved: {memory: 100Mi}, evictionHard: {memory.available: 500Mi, nodefs.available: 100%}}";
    assert_eq!(sizes(&under(&format!("{AL2023}, {kubelet}")), "m5.large"), ["1800m", "6403Mi", "29", "19Gi"]);
}

#[test]
fn controller_settings_change_memory_and_pods() {
    let settings = scenario("karpenter: {settings: {VM_MEMORY_OVERHEAD_PERCENT: '0', RESERVED_ENIS: '1'}}");
    assert_eq!(sizes(&run(&[&class(AL2023), &settings]), "m5.large"), ["1930m", "7518Mi", "20", "17Gi"]);
}

#[test]
fn a_pod_needs_the_larger_of_its_running_and_its_starting_requests() {
    let init = "initContainers: [{name: a, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 1Gi}}}, \
                {name: b, resources: {limits: {cpu: 1, memory: 1Mi}}}], overhead: {cpu: 5m}";
    let run = run(&[&deployment("web", 1, "cpu: 500m, memory: 1Gi", init)]);
    let requests = &run.workload("web").requests;
    assert_eq!((&*requests["cpu"], &*requests["memory"]), ("1105m", "2Gi"));
}

#[test]
fn admission_adds_limit_range_defaults_and_runtime_class_overhead() {
    let range =
        object("v1", "LimitRange", "defaults", "spec: {limits: [{type: Container, default: {memory: 2Gi}}]}");
    let runtime = object(
        "node.k8s.io/v1",
        "RuntimeClass",
        "sandbox",
        "handler: kata\noverhead: {podFixed: {cpu: 250m}}",
    );
    let run = run(&[&range, &runtime, &deployment("web", 1, "cpu: 1", "runtimeClassName: sandbox")]);
    let requests = &run.workload("web").requests;
    assert_eq!((&*requests["cpu"], &*requests["memory"]), ("1250m", "2Gi"));
}

#[test]
fn a_pod_level_limit_stands_in_before_a_limit_range_applies() {
    let range = object(
        "v1",
        "LimitRange",
        "defaults",
        "spec: {limits: [{type: Container, defaultRequest: {memory: 100Mi}}]}",
    );
    let run = run(&[&range, &deployment("web", 1, "cpu: 1", "resources: {limits: {memory: 1Gi}}")]);
    assert_eq!(run.workload("web").requests["memory"], "1Gi");
}

#[test]
fn a_pod_outside_its_limit_range_is_never_created() {
    let range = object("v1", "LimitRange", "small", "spec: {limits: [{type: Container, max: {cpu: 1}}]}");
    let run = run(&[&range, &deployment("web", 2, "cpu: 2", "")]);
    assert_eq!(run.counts(), (0, 2, 0));
    assert!(run.finding("pod-refused").message.contains("requests 2 cpu, above the limit of 1"));
}

#[test]
fn a_daemonset_is_charged_only_to_the_types_it_runs_on() {
    let plugin = workload("DaemonSet", "plugin", "cpu: 1", "nodeSelector: {kubernetes.io/arch: arm64}", "");
    let run =
        run(&[&pool("general", "m6g.large, m5.large"), &plugin, &deployment("web", 1, "cpu: 1500m", "")]);
    assert_eq!(run.launched(), ["general m5.large a"]);
    assert_eq!(run.workload("plugin").scheduled, 0);
}

#[test]
fn daemonset_pods_fill_nodes_but_not_the_summary() {
    let agent = workload("DaemonSet", "agent", "cpu: 500m", "", "");
    let run = run(&[&pool("general", "m5.large"), &agent, &deployment("web", 2, "cpu: 900m", "")]);
    assert_eq!(run.counts(), (2, 0, 2));
    assert_eq!(run.plan.nodes[0].requested["cpu"], "1400m");
    assert_eq!(run.workload("agent").scheduled, 2);
}
