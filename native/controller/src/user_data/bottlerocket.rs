//! Bottlerocket: the user's TOML, with the cluster's settings written over it.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::{Error, Node};

/// The keys of `settings.kubernetes` that Karpenter passes on. An unknown key stops Bottlerocket from
/// booting, so a class that works under Karpenter needs the others dropped here too.
const KNOWN: &str = "allowed-unsafe-sysctls api-server cloud-provider cluster-certificate cluster-dns-ip \
    cluster-domain cluster-name container-log-max-files container-log-max-size container-log-max-workers \
    container-log-monitor-interval cpu-cfs-quota-enforced cpu-manager-policy cpu-manager-policy-options \
    cpu-manager-reconcile-period credential-providers device-ownership-from-security-context event-burst \
    event-qps eviction-hard eviction-max-pod-grace-period eviction-soft eviction-soft-grace-period \
    hostname-override-source ids-per-pod image-gc-high-threshold-percent image-gc-low-threshold-percent \
    kube-api-burst kube-api-qps kube-reserved log-level max-pods memory-manager-policy node-labels \
    node-taints pod-pids-limit registry-burst registry-qps seccomp-default server-tls-bootstrap \
    shutdown-grace-period shutdown-grace-period-for-critical-pods single-process-oom-kill static-pods \
    system-reserved topology-manager-policy topology-manager-policy-options topology-manager-scope";

pub fn write(node: &Node) -> Result<String, Error> {
    let mut document: Table = node.custom.parse().map_err(|fault: toml::de::Error| {
        // The fault's own text quotes the line, which may hold a secret.
        let before = fault.span().and_then(|span| node.custom.get(..span.start)).unwrap_or_default();
        Error::Toml(format!("line {}: {}.", before.matches('\n').count() + 1, fault.message()))
    })?;
    let settings = table(&mut document, "settings")?;
    if node.raid0 {
        let commands = table(settings, "bootstrap-commands")?;
        commands.insert("000-mount-instance-storage".into(), raid_command(&node.image_version).into());
    }
    let kubernetes = table(settings, "kubernetes")?;
    kubernetes.retain(|key, _| KNOWN.split(' ').any(|known| known == key));
    let labels = node.labels.iter().map(|(key, value)| (key.clone(), value.as_str().into()));
    table(kubernetes, "node-labels")?.extend(labels);

    let mut taints = BTreeMap::<String, Vec<String>>::new();
    for it in &node.taints {
        let value = it.value.as_deref().unwrap_or_default();
        taints.entry(it.key.clone()).or_default().push(format!("{value}:{}", it.effect));
    }
    let it = &node.kubelet;
    let percent = |number: Option<i32>| number.map(|number| number.to_string().into());
    let generated: [(&str, Option<Value>); _] = [
        ("cluster-name", Some(node.cluster.as_str().into())),
        ("api-server", Some(node.endpoint.as_str().into())),
        ("cluster-certificate", Some(node.ca_bundle.as_str().into())),
        ("node-taints", Some(taints.into())),
        ("max-pods", it.max_pods.map(Value::from)),
        ("cluster-dns-ip", node.dns().cloned().map(Value::from)),
        ("kube-reserved", it.kube_reserved.clone().map(Value::from)),
        ("system-reserved", it.system_reserved.clone().map(Value::from)),
        ("eviction-hard", it.eviction_hard.clone().map(Value::from)),
        ("eviction-soft", it.eviction_soft.clone().map(Value::from)),
        ("eviction-soft-grace-period", it.eviction_soft_grace_period.clone().map(Value::from)),
        ("eviction-max-pod-grace-period", it.eviction_max_pod_grace_period.map(Value::from)),
        ("image-gc-high-threshold-percent", percent(it.image_gc_high_threshold_percent)),
        ("image-gc-low-threshold-percent", percent(it.image_gc_low_threshold_percent)),
        ("cpu-cfs-quota-enforced", it.cpu_cfs_quota.map(Value::from)),
    ];
    kubernetes.extend(generated.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    Ok(document.to_string())
}

fn table<'a>(parent: &'a mut Table, key: &str) -> Result<&'a mut Table, Error> {
    let value = parent.entry(key).or_insert_with(|| Table::new().into());
    value.as_table_mut().ok_or_else(|| Error::Toml(format!("`{key}` should be a table.")))
}

fn raid_command(image_version: &str) -> Table {
    let mut bind = vec!["apiclient", "ephemeral-storage", "bind"];
    if !knows_what_to_bind(image_version) {
        bind.extend(["--dirs", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"]);
    }
    let commands = vec![vec!["apiclient", "ephemeral-storage", "init"], bind];
    let fields = [("commands", Value::from(commands)), ("essential", true.into()), ("mode", "always".into())];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

/// From version 1.46. An image's name holds the version as `-v1.46.0-`.
fn knows_what_to_bind(image_version: &str) -> bool {
    let version = |word: &str| {
        let numbers: Option<Vec<u32>> =
            word.trim_start_matches('v').split('.').map(|it| it.parse().ok()).collect();
        numbers.filter(|numbers| numbers.len() == 3)
    };
    image_version == "latest"
        || image_version.split('-').find_map(version).is_some_and(|it| (it[0], it[1]) >= (1, 46))
}
