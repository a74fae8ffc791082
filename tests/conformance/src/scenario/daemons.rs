//! DaemonSets.

use serde_json::{Value, json};

use super::draft::*;
use super::{GROUP_LABEL, resources};

const NAMESPACE: &str = "kube-system";

pub struct Daemon {
    name: String,
    pub size: (u32, u32),
    limits_only: bool,
    tolerates_all: bool,
    /// It runs on nodes with any one of these labels, or everywhere.
    labels: Vec<(&'static str, String)>,
    host_port: Option<u32>,
}

impl Daemon {
    fn spec(&self) -> Value {
        let mut spec = json!({"containers": [container("main", self.size)]});
        if self.limits_only {
            spec["containers"][0]["resources"] = json!({"limits": amounts(self.size)});
        }
        if let Some(port) = self.host_port {
            spec["containers"][0]["ports"] = json!([{"containerPort": port, "hostPort": port}]);
        }
        if self.tolerates_all {
            spec["tolerations"] = json!([{"operator": "Exists"}]);
        }
        match self.labels.as_slice() {
            [] => {}
            [(key, value)] => spec["nodeSelector"] = json!({*key: value}),
            several => {
                let terms = several
                    .iter()
                    .map(|(key, value)| json!({"matchExpressions": [expression(key, "In", &[value])]}));
                spec["affinity"]["nodeAffinity"][super::placement::REQUIRED]["nodeSelectorTerms"] =
                    terms.collect();
            }
        }
        spec
    }

    pub fn object(&self) -> Value {
        let labels = json!({GROUP_LABEL: self.name});
        let template = json!({"metadata": {"labels": labels}, "spec": self.spec()});
        namespaced(
            "apps/v1",
            "DaemonSet",
            NAMESPACE,
            &self.name,
            json!({"selector": {"matchLabels": labels}, "template": template}),
        )
    }

    /// Its pod for a node with these labels and lasting taints, if it has one.
    pub fn pod(&self, node: &str, labels: &Value, taints: &[Value]) -> Option<Value> {
        let selected = self.labels.is_empty() || self.labels.iter().any(|(key, value)| labels[key] == *value);
        let tolerated =
            self.tolerates_all || taints.iter().all(|taint| taint["effect"] == "PreferNoSchedule");
        let mut pod = namespaced("v1", "Pod", NAMESPACE, &format!("{}-{node}", self.name), self.spec());
        pod["metadata"]["labels"] = json!({GROUP_LABEL: self.name});
        pod["metadata"]["ownerReferences"] = owned_by("DaemonSet", &self.name);
        pod["spec"]["containers"][0]["resources"]["requests"] = amounts(self.size);
        (selected && tolerated).then_some(pod)
    }
}

fn add(draft: &mut Draft) -> &mut Daemon {
    let (cpu, memory) = draft.pick(&[(25, 50), (100, 200), (200, 400), (300, 100)]);
    let daemon = Daemon {
        name: format!("agent-{}", draft.daemons.len()),
        size: draft.size(cpu, memory),
        limits_only: draft.chance(15),
        tolerates_all: draft.chance(70),
        labels: Vec::new(),
        host_port: None,
    };
    draft.daemons.push(daemon);
    draft.daemons.last_mut().expect("just added")
}

pub fn daemon_set(draft: &mut Draft) -> Option<()> {
    for _ in 0..draft.number(1..=2) {
        add(draft);
    }
    Some(())
}

pub fn selective_daemon_set(draft: &mut Draft) -> Option<()> {
    let choices = [
        (ARCH, "arm64".into()),
        (ARCH, "amd64".into()),
        (OS, "linux".into()),
        (CATEGORY, "c".into()),
        (CAPACITY_TYPE, "spot".into()),
        (ZONE, draft.zone()),
        ("team", "general".into()),
    ];
    let labels = (0..draft.pick(&[1, 1, 2])).map(|_| draft.pick(&choices)).collect();
    add(draft).labels = labels;
    Some(())
}

/// A group wants the same port, so it needs a node without the DaemonSet.
pub fn daemon_set_host_port(draft: &mut Draft) -> Option<()> {
    let label = draft.pick(&[(ARCH, "arm64"), (CATEGORY, "c"), (CATEGORY, "m"), ("team", "services")]);
    let daemon = add(draft);
    (daemon.labels, daemon.host_port) = (vec![(label.0, label.1.into())], Some(9100));
    let group = draft.group();
    push(&mut draft.groups[group].spec["containers"][0]["ports"], resources::port(9100));
    Some(())
}
