//! Amazon Linux 2 and Windows: a call of the image's bootstrap script, with the kubelet's flags.

use super::{Error, Node, joined, mime};

pub fn al2(node: &Node) -> Result<String, Error> {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let mut lines = vec![
        format!("/etc/eks/bootstrap.sh {}", quoted(&node.cluster)),
        format!("--apiserver-endpoint {}", quoted(&node.endpoint)),
        format!("--b64-cluster-ca {}", quoted(&node.ca_bundle)),
        "--use-max-pods false".into(),
    ];
    if let Some(dns) = node.dns() {
        lines.push(format!("--dns-cluster-ip {}", quoted(dns)));
        lines.extend(dns.contains(':').then(|| "--ip-family ipv6".into()));
    }
    lines.extend(node.raid0.then(|| "--local-disks raid0".into()));
    lines.push(format!("--kubelet-extra-args {}", quoted(&kubelet_flags(node))));
    let script = format!("#!/bin/bash\nset -eux\n{}\n", lines.join(" \\\n  "));
    mime::archive(&node.custom, |_| mime::SHELL, mime::part(mime::SHELL, &script))
}

pub fn windows(node: &Node) -> Result<String, Error> {
    // PowerShell takes curly single quotes for straight ones.
    let quoted = |text: &str| {
        let times = |it: char| if matches!(it, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 };
        format!("'{}'", String::from_iter(text.chars().flat_map(|it| std::iter::repeat_n(it, times(it)))))
    };
    let mut call = format!(
        r#"& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1" -EKSClusterName {} -APIServerEndpoint {} -Base64ClusterCA {} -KubeletExtraArgs {}"#,
        quoted(&node.cluster),
        quoted(&node.endpoint),
        quoted(&node.ca_bundle),
        quoted(&kubelet_flags(node)),
    );
    call.extend(node.dns().map(|dns| format!(" -DNSClusterIP {}", quoted(dns))));
    let gap = if node.custom.is_empty() { "" } else { "\n" };
    Ok(format!("<powershell>\n{}{gap}{call}\n</powershell>", node.custom))
}

fn kubelet_flags(node: &Node) -> String {
    let taints = node.taints.iter().map(|it| match it.value.as_deref() {
        None | Some("") => format!("{}:{}", it.key, it.effect),
        Some(value) => format!("{}={value}:{}", it.key, it.effect),
    });
    let mut flags =
        vec![node.labels_flag(), format!("--register-with-taints=\"{}\"", Vec::from_iter(taints).join(","))];
    let it = &node.kubelet;
    for (name, number) in [
        ("max-pods", it.max_pods),
        ("pods-per-core", it.pods_per_core),
        ("eviction-max-pod-grace-period", it.eviction_max_pod_grace_period),
        ("image-gc-high-threshold", it.image_gc_high_threshold_percent),
        ("image-gc-low-threshold", it.image_gc_low_threshold_percent),
    ] {
        flags.extend(number.map(|number| format!("--{name}={number}")));
    }
    for (name, table, between) in [
        ("system-reserved", &it.system_reserved, '='),
        ("kube-reserved", &it.kube_reserved, '='),
        ("eviction-hard", &it.eviction_hard, '<'),
        ("eviction-soft", &it.eviction_soft, '<'),
        ("eviction-soft-grace-period", &it.eviction_soft_grace_period, '='),
    ] {
        let table = table.as_ref().filter(|table| !table.is_empty());
        flags.extend(table.map(|table| format!("--{name}=\"{}\"", joined(table, between))));
    }
    flags.extend(it.cpu_cfs_quota.map(|on| format!("--cpu-cfs-quota={on}")));
    flags.join(" ")
}
