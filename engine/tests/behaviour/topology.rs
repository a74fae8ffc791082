use crate::support::*;

fn web(replicas: u32, pod: &str) -> String {
    deployment("web", replicas, "cpu: 100m", pod)
}

fn in_zones(name: &str, zones: &str, node: &str) -> String {
    pool_with(name, &[ON_DEMAND, &is_in(TYPE, "m5.large"), &is_in(ZONE, zones)], node, "")
}

fn two_zones() -> String {
    in_zones("general", "us-east-2a, us-east-2b", "")
}

const TAINTS: &str = "taints: [{key: other, effect: NoSchedule}]";
const ONLY_A_AND_B: &str = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [\
                            {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [us-east-2a, us-east-2b]}]}]}}}";

#[test]
fn a_foreign_node_makes_its_zone_count() {
    let third = node("third", "us-east-2c", "", TAINTS);
    let zones = |pod: &str| run(&[&two_zones(), &third, &web(10, pod)]).zones("web");
    assert_eq!(zones(&spread("web", ZONE, "")), [1, 1]);
    assert_eq!(zones(&spread("web", ZONE, "nodeTaintsPolicy: Honor")), [5, 5]);
    assert_eq!(zones(&format!("{}, {ONLY_A_AND_B}", spread("web", ZONE, ""))), [5, 5]);
}

#[test]
fn a_blocked_domain_says_why_it_counts_and_why_it_is_closed() {
    let run =
        run(&[&two_zones(), &node("third", "us-east-2c", "", TAINTS), &web(4, &spread("web", ZONE, ""))]);
    let domains = &run.workload("web").spreads[0].domains;
    assert_eq!(
        domains.iter().map(|it| (it.count, it.launchable)).collect::<Vec<_>>(),
        [(1, true), (1, true), (0, false)]
    );
    let cause = domains[2].cause.as_ref().unwrap();
    assert!(cause.contains("node third") && cause.contains("In [us-east-2a, us-east-2b]"), "{cause}");
}

#[test]
fn a_blocked_domain_blames_the_pool_that_is_meant_for_the_pod() {
    let run = run(&[
        &two_zones(),
        &in_zones("other", "us-east-2c", TAINTS),
        &deployment("web", 4, "cpu: 1", &spread("web", ZONE, "")),
    ]);
    let cause = run.workload("web").spreads[0].domains[2].cause.as_ref().unwrap();
    assert!(
        cause.contains("NodePool other names it")
            && cause.contains("NodePool general comes closest: the pool requires"),
        "{cause}"
    );
}

#[test]
fn min_domains_caps_each_domain_at_max_skew_until_it_is_met() {
    assert_eq!(run(&[&two_zones(), &web(10, &spread("web", ZONE, "minDomains: 2"))]).zones("web"), [5, 5]);
    let short = run(&[&two_zones(), &web(10, &spread("web", ZONE, "minDomains: 3"))]);
    assert_eq!(short.zones("web"), [1, 1]);
    assert!(short.finding("topology").message.contains("2 domains, fewer than minDomains 3"));
}

#[test]
fn an_unusable_pool_stops_launches_but_not_kube_scheduler() {
    let pods = deployment("web", 10, "cpu: 600m", &spread("web", ZONE, ""));
    let run = run(&[&two_zones(), &in_zones("other", "us-east-2c", TAINTS), &pods]);
    assert_eq!((run.counts(), run.zones("web")), ((6, 4, 2), vec![3, 3]));
}

#[test]
fn under_affinity_policy_ignore_karpenter_waits_for_a_binding_that_never_comes() {
    let pod = format!("{}, {ONLY_A_AND_B}", spread("web", ZONE, "nodeAffinityPolicy: Ignore"));
    let run = run(&[&two_zones(), &node("third", "us-east-2c", "", ""), &web(6, &pod)]);
    assert_eq!(run.counts(), (2, 4, 2));
    assert!(run.finding("scheduler-disagrees").message.contains("topology spread"));
}

#[test]
fn a_tied_domain_that_fails_gives_way_to_the_next() {
    let closed = scenario("offerings: [{zone: us-east-2a, available: false}]");
    assert_eq!(
        run(&[&pool("general", "m5.large"), &closed, &web(2, &spread("web", ZONE, ""))]).launched(),
        ["general m5.large b", "general m5.large c"]
    );
}

#[test]
fn a_hostname_spread_takes_a_node_for_each_pod() {
    assert_eq!(run(&[&two_zones(), &web(3, &spread("web", HOSTNAME, ""))]).counts(), (3, 0, 3));
}

#[test]
fn zonal_anti_affinity_places_one_pod_a_pass() {
    let manifests = [&*pool("general", "m5.large"), &web(4, &affinity("podAntiAffinity", "web", ZONE, ""))];
    let whole = run(&manifests);
    assert_eq!(
        (whole.counts(), whole.plan.summary.passes, whole.zones("web")),
        ((3, 1, 3), 3, vec![1, 1, 1])
    );
    assert_eq!(run_with(&manifests, |options| options.passes = Some(2)).counts(), (2, 2, 2));
}

#[test]
fn anti_affinity_also_repels_the_pods_that_it_selects() {
    let loner = deployment("loner", 1, "cpu: 1", &affinity("podAntiAffinity", "web", HOSTNAME, ""));
    assert_eq!(run(&[&two_zones(), &loner, &web(2, "")]).counts(), (3, 0, 2));
}

#[test]
fn affinity_follows_a_match_within_its_namespaces() {
    let cache = [
        &*node("full", "us-east-2b", "", ""),
        &bound_pod("cache", "full", "namespace: data, labels: {app: cache}", "cpu: 4"),
    ];
    let follow = |more| {
        run(&[&two_zones(), cache[0], cache[1], &web(1, &affinity("podAffinity", "cache", ZONE, more))])
    };
    assert!(follow("").finding("topology").message.contains("matches no pod"));
    for more in [
        "namespaces: [data]",
        "namespaceSelector: {}",
        "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}",
    ] {
        assert_eq!(follow(more).launched(), ["general m5.large b"], "{more}");
    }
}

#[test]
fn a_pod_that_selects_itself_starts_its_group() {
    let pods = deployment("web", 3, "cpu: 1", &affinity("podAffinity", "web", ZONE, ""));
    assert_eq!(run(&[&two_zones(), &pods]).zones("web"), [3]);
    let together = deployment("web", 3, "cpu: 1", &affinity("podAffinity", "web", HOSTNAME, ""));
    assert_eq!(run(&[&two_zones(), &together]).counts(), (1, 2, 1));
}

#[test]
fn existing_nodes_fill_least_allocated_first() {
    let nodes = [
        &*node("a", "us-east-2a", "", ""),
        &node("b", "us-east-2b", "", ""),
        &bound_pod("old", "a", "", "cpu: 2"),
    ];
    let run = run(&[&two_zones(), nodes[0], nodes[1], nodes[2], &deployment("web", 7, "cpu: 1", "")]);
    let early: Vec<&str> =
        run.plan.passes.as_ref().unwrap()[0].early_bindings.iter().map(|it| &*it.node).collect();
    assert_eq!((early, run.counts()), (vec!["b", "b", "a", "b", "a", "b"], (7, 0, 1)));
}

#[test]
fn a_host_port_takes_a_node_for_each_pod() {
    let pods = web(2, "").replace("{name: main,", "{name: main, ports: [{containerPort: 80, hostPort: 80}],");
    assert_eq!(run(&[&two_zones(), &pods]).counts(), (2, 0, 2));
    let proxy = workload("DaemonSet", "proxy", "", "", "")
        .replace("{name: main,", "{name: main, ports: [{containerPort: 80, hostPort: 80}],");
    assert!(
        run(&[&two_zones(), &pods, &proxy])
            .finding("host-port")
            .message
            .contains("80 is taken by DaemonSet proxy")
    );
}

#[test]
fn a_node_that_kube_scheduler_refuses_would_be_launched_again_and_again() {
    let run = run(&[&two_zones(), &web(1, "nodeSelector: {karpenter.k8s.aws/placement-group-id: pg-1}")]);
    assert_eq!(run.counts(), (0, 1, 1));
    assert!(run.finding("keeps-launching").message.contains("would go on launching"));
}

#[test]
fn the_spreads_of_bare_pods_do_not_grow_with_pods_times_nodes() {
    let pod = |at| {
        let pod = bound_pod(&format!("web-{at}"), &format!("node-{at}"), "labels: {app: web}", "cpu: 1");
        let host = node(&format!("node-{at}"), "us-east-2a", &format!("{HOSTNAME}: node-{at}"), "");
        format!(
            "{host}---\n{}",
            pod.replace("spec: {", &format!("spec: {{{}, ", spread("web", HOSTNAME, "")))
        )
    };
    let plan = run(&[&Vec::from_iter((0..400).map(pod)).join("---\n")]).plan;
    let domains: usize = plan.workloads.iter().flat_map(|it| &it.spreads).map(|it| it.domains.len()).sum();
    assert_eq!((plan.workloads[0].spreads[0].domains.len(), domains), (400, 100_400));
}
