//! User data, read back by the kinds of program that read it on a node.

use std::io::Write;
use std::process::{Command, Stdio};

use dryfit_conformance::local_aws;
use dryfit_controller::api::node_class::Family;
use dryfit_controller::user_data::{Error, MOST_BYTES, Node, render};
use serde_json::{Value, json};

use crate::account::assert_has;

const GENERATED: [Family; 4] = [Family::Al2023, Family::Al2, Family::Bottlerocket, Family::Windows(2022)];
const AWKWARD: &str = "it's \"a\" $(echo x) `y` #: \\";

fn node(custom: &str) -> Node {
    let kubelet = json!({
        "maxPods": 29,
        "clusterDNS": ["10.100.0.10"],
        "kubeReserved": {"cpu": "100m"},
        "evictionHard": {"memory.available": "5%"},
        "imageGCHighThresholdPercent": 80,
        "cpuCFSQuota": false,
    });
    let labels = json!({"karpenter.sh/nodepool": "gpu", "team": "on", "kubernetes.io/arch": "amd64", "node.k8s.io/a": "b", "notk8s.io/a": "b"});
    let taints = json!([{"key": "gpu", "value": "on", "effect": "NoSchedule"}, {"key": "karpenter.sh/unregistered", "effect": "NoExecute"}]);
    Node {
        cluster: AWKWARD.into(),
        endpoint: "https://api.example".into(),
        ca_bundle: "Y2E=".into(),
        service_cidr: "10.100.0.0/16".into(),
        labels: serde_json::from_value(labels).unwrap(),
        taints: serde_json::from_value(taints).unwrap(),
        kubelet: serde_json::from_value(kubelet).unwrap(),
        raid0: true,
        image_version: "latest".into(),
        custom: custom.into(),
    }
}

fn through(command: &mut Command, input: &str) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

/// Each part's type and decoded body, by Python's `email`, which cloud-init uses.
fn parts(family: Family, node: &Node) -> Option<Vec<(String, String)>> {
    let script = "import email, json, sys\n\
        parts = email.message_from_file(sys.stdin).get_payload()\n\
        print(json.dumps([[it.get_content_type(), it.get_payload(decode=True).decode()] for it in parts]))";
    let printed = through(
        Command::new(local_aws::python()?).args(["-S", "-c", script]),
        &render(family, node).unwrap(),
    );
    Some(serde_json::from_str(&printed).unwrap())
}

#[test]
fn al2023_gets_a_node_config_after_the_users_part() {
    let Some(parts) = parts(Family::Al2023, &node("echo hello\r\n")) else { return };
    assert_eq!(parts[0], ("text/x-shellscript".into(), "echo hello\n".into()));
    assert_eq!((parts.len(), &*parts[1].0), (2, "application/node.eks.aws"));
    let expected = json!({"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {
        "cluster": {"name": AWKWARD, "apiServerEndpoint": "https://api.example", "certificateAuthority": "Y2E=", "cidr": "10.100.0.0/16"},
        "kubelet": {
            "config": {
                "maxPods": 29,
                "clusterDNS": ["10.100.0.10"],
                "kubeReserved": {"cpu": "100m"},
                "evictionHard": {"memory.available": "5%"},
                "imageGCHighThresholdPercent": 80,
                "cpuCFSQuota": false,
                "registerWithTaints": node("").taints,
            },
            "flags": ["--node-labels=\"karpenter.sh/nodepool=gpu,notk8s.io/a=b,team=on\""],
        },
        "instance": {"localStorage": {"strategy": "RAID0"}},
    }});
    assert_eq!(serde_yaml::from_str::<Value>(&parts[1].1).unwrap(), expected);
}

#[test]
fn the_users_text_keeps_its_meaning_in_the_archive() {
    for (custom, content_type) in [
        ("apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n", "application/node.eks.aws"),
        ("#!/bin/sh\necho note: this reads as YAML\n", "text/x-shellscript"),
        ("#cloud-config\npackages: [jq]\n", "text/cloud-config"),
        ("cat <<END\n--//\nContent-Type: text/plain\n\n--//--\n--part-1--\nEND", "text/x-shellscript"),
    ] {
        let Some(parts) = parts(Family::Al2023, &node(custom)) else { return };
        assert_eq!((&parts[0], parts.len()), (&(content_type.into(), custom.into()), 2));
    }
    let archive = "\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=\"B\"\r\n\r\n--B\r\n\
        Content-Type: text/x-shellscript\r\n\r\necho one\r\n\r\n--B\r\n\
        Content-Type: text/cloud-config\r\nContent-Transfer-Encoding: base64\r\n\r\nYTogYg==\r\n--B--\r\n";
    for family in [Family::Al2023, Family::Al2] {
        let Some(parts) = parts(family, &node(archive)) else { return };
        assert_eq!(
            parts[..2],
            [("text/x-shellscript".into(), "echo one\n".into()), ("text/cloud-config".into(), "a: b".into())]
        );
        assert_eq!(parts.len(), 3);
        for broken in [
            "Content-Type: text/x-shellscript\n\necho",
            "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\necho",
        ] {
            assert_eq!(render(family, &node(broken)), Err(Error::Mime), "{broken}");
        }
    }
}

#[test]
fn an_archive_without_its_closing_line_loses_nothing() {
    let archive = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n--B\n\
        Content-Type: text/x-shellscript\n\necho one\n--B\nContent-Type: text/x-shellscript\n\necho two\n";
    let Some(parts) = parts(Family::Al2023, &node(archive)) else { return };
    assert_eq!((parts.len(), parts[0].1.trim(), parts[1].1.trim()), (3, "echo one", "echo two"));
}

#[test]
fn al2s_script_hands_each_value_to_the_bootstrap_script_unchanged() {
    let mut node = node("");
    node.kubelet.cluster_dns = Some(vec!["fd00::a".into()]);
    let Some(parts) = parts(Family::Al2, &node) else { return };
    let script = parts[0].1.replace("set -eux", "").replace("/etc/eks/bootstrap.sh", "printf '%s\\n'");
    let flags = "--node-labels=\"karpenter.sh/nodepool=gpu,notk8s.io/a=b,team=on\" \
        --register-with-taints=\"gpu=on:NoSchedule,karpenter.sh/unregistered:NoExecute\" --max-pods=29 \
        --image-gc-high-threshold=80 --kube-reserved=\"cpu=100m\" --eviction-hard=\"memory.available<5%\" --cpu-cfs-quota=false";
    let options = "--apiserver-endpoint https://api.example --b64-cluster-ca Y2E= --use-max-pods false \
        --dns-cluster-ip fd00::a --ip-family ipv6 --local-disks raid0 --kubelet-extra-args";
    let expected = Vec::from_iter([AWKWARD].into_iter().chain(options.split(' ')).chain([flags]));
    assert_eq!(Vec::from_iter(through(&mut Command::new("bash"), &script).lines()), expected);
}

#[test]
fn bottlerockets_settings_are_written_over_the_users() {
    let custom = "[settings.kubernetes]\nmax-pods = 9\nkube-api-qps = 30\nno-such-key = 1\n\
        node-labels = {team = 'mine', extra = 'kept'}\nnode-taints = {old = [':NoSchedule']}\n\
        kube-reserved = {memory = '1Gi'}\n[settings.motd]\ntext = 'hello'\n";
    let read = |node: &Node| toml::from_str::<Value>(&render(Family::Bottlerocket, node).unwrap()).unwrap();
    let commands =
        json!([["apiclient", "ephemeral-storage", "init"], ["apiclient", "ephemeral-storage", "bind"]]);
    let expected = json!({"settings": {
        "motd": {"text": "hello"},
        "bootstrap-commands": {"000-mount-instance-storage": {"commands": commands, "essential": true, "mode": "always"}},
        "kubernetes": {
            "cluster-name": AWKWARD,
            "api-server": "https://api.example",
            "cluster-certificate": "Y2E=",
            "cluster-dns-ip": "10.100.0.10",
            "max-pods": 29,
            "kube-api-qps": 30,
            "node-labels": {"karpenter.sh/nodepool": "gpu", "team": "on", "extra": "kept", "notk8s.io/a": "b"},
            "node-taints": {"gpu": ["on:NoSchedule"], "karpenter.sh/unregistered": [":NoExecute"]},
            "kube-reserved": {"cpu": "100m"},
            "eviction-hard": {"memory.available": "5%"},
            "image-gc-high-threshold-percent": "80",
            "cpu-cfs-quota-enforced": false,
        },
    }});
    assert_eq!(read(&node(custom)), expected);
    for (version, names_folders) in
        [("v1.45.9", true), ("", true), ("bottlerocket-aws-k8s-1.33-x86_64-v1.46.0-431fe75a", false)]
    {
        let text = read(&Node { image_version: version.into(), ..node("") }).to_string();
        assert_eq!(text.contains("--dirs"), names_folders, "{version}");
    }
    assert_eq!(
        render(Family::Bottlerocket, &node("settings = 1")),
        Err(Error::Toml("`settings` should be a table.".into()))
    );
}

#[test]
fn windows_runs_the_users_script_first_and_doubles_quotes() {
    let text =
        render(Family::Windows(2022), &Node { cluster: "a'b\u{2019}c".into(), ..node("Write-Host hi") })
            .unwrap();
    assert!(
        text.starts_with("<powershell>\nWrite-Host hi\n& ") && text.ends_with("\n</powershell>"),
        "{text}"
    );
    for part in [
        "-EKSClusterName 'a''b\u{2019}\u{2019}c' ",
        "-KubeletExtraArgs '--node-labels=",
        "-DNSClusterIP '10.100.0.10'",
    ] {
        assert_has(&text, part);
    }
}

#[test]
fn custom_text_is_sent_unchanged_up_to_the_limit() {
    let text = "x\r\n ".repeat(MOST_BYTES / 4);
    assert_eq!(render(Family::Custom, &node(&text)).as_ref(), Ok(&text));
    assert_eq!(
        render(Family::Custom, &node(&(text + "x"))),
        Err(Error::TooLong { total: 16_385, custom: 16_385 })
    );
}

#[test]
fn a_hundred_labels_fit_and_the_longest_wait_for_registration() {
    for family in GENERATED {
        for (prefix, fits) in [("example.com".to_owned(), true), ("a.".repeat(120) + "com", false)] {
            let mut node = node("");
            node.labels.extend((0..100).map(|number| (format!("{prefix}/label-{number}"), "v".repeat(63))));
            let text = render(family, &node).unwrap();
            assert_eq!(text.matches("/label-").count(), if fits { 100 } else { 0 });
            assert!(
                text.len() <= MOST_BYTES
                    && text.contains("karpenter.sh/nodepool")
                    && text.contains("unregistered")
            );
        }
    }
}

#[test]
fn text_that_a_bootstrap_script_would_misread_is_refused() {
    let spoilers: [fn(&mut Node, String); 4] = [
        |node, text| drop(node.labels.insert("team".into(), text)),
        |node, text| node.taints[0].value = Some(text),
        |node, text| node.kubelet.system_reserved = Some([("cpu".into(), text)].into()),
        |node, text| node.kubelet.cluster_dns = Some(vec![text]),
    ];
    for (family, spoil) in GENERATED.into_iter().flat_map(|family| spoilers.map(|spoil| (family, spoil))) {
        for text in ["a'b", "a\"b", "a b", "a,b=c", "$(a)", "a\nb"] {
            let mut node = node("");
            spoil(&mut node, text.into());
            assert!(matches!(render(family, &node), Err(Error::Character { .. })), "{text}");
        }
    }
}
