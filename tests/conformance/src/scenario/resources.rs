//! What a pod asks of its node, and what admission adds to that.

use serde_json::{Value, json};

use super::draft::*;
use super::workloads::{self, Group};

pub fn port(number: u32) -> Value {
    json!({"containerPort": number, "hostPort": number})
}

pub fn limits_only(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    let resources = draft.groups[at].resources();
    for resource in ["cpu", "memory"] {
        resources["limits"][resource] = resources["requests"].as_object_mut()?.remove(resource)?;
    }
    Some(())
}

fn add_init_container<'a>(
    draft: &'a mut Draft,
    at: usize,
    name: &str,
    cpu: u32,
    memory: u32,
) -> &'a mut Value {
    let (size, first) = (draft.size(cpu, memory), draft.chance(50));
    let group = &mut draft.groups[at];
    group.total = (group.total.0 + size.0, group.total.1 + size.1);
    push(&mut group.spec["initContainers"], container(name, size));
    let containers = group.spec["initContainers"].as_array_mut().expect("a list");
    // An init container is charged only for the sidecars that start before it.
    containers.rotate_right(usize::from(first));
    containers.iter_mut().find(|it| it["name"] == name).expect("just added")
}

pub fn init_container(draft: &mut Draft) -> Option<()> {
    let (at, (cpu, memory)) =
        (draft.group_where(Group::is_new)?, draft.pick(&[(1500, 100), (100, 3500), (1000, 2000)]));
    add_init_container(draft, at, "setup", cpu, memory);
    Some(())
}

pub fn sidecar(draft: &mut Draft) -> Option<()> {
    let with_init = draft.group_where(|group| group.spec["initContainers"].is_array());
    let at = with_init.or_else(|| draft.group_where(Group::is_new))?;
    add_init_container(draft, at, "proxy", 300, 400)["restartPolicy"] = json!("Always");
    Some(())
}

fn add_runtime_class(draft: &mut Draft, name: &str, field: &str, value: Value) -> Option<()> {
    let at = draft.group_where(|group| group.is_new() && group.spec["runtimeClassName"].is_null())?;
    draft.groups[at].spec["runtimeClassName"] = json!(name);
    let class = json!({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name}, "handler": name, field: value});
    draft.objects.push(class);
    Some(())
}

pub fn overhead(draft: &mut Draft) -> Option<()> {
    let overhead = json!({"podFixed": amounts(draft.size(250, 300))});
    add_runtime_class(draft, "kata", "overhead", overhead)
}

pub fn runtime_class_scheduling(draft: &mut Draft) -> Option<()> {
    let scheduling = json!({"nodeSelector": {"sandbox": "gvisor"}, "tolerations": [{"key": "dedicated", "operator": "Exists"}]});
    add_runtime_class(draft, "gvisor", "scheduling", scheduling)?;
    let pool = draft.pool();
    draft.pools[pool].label("sandbox", "gvisor");
    Some(())
}

pub fn pod_eni(draft: &mut Draft) -> Option<()> {
    let at = draft.group();
    draft.groups[at].ask_for("vpc.amazonaws.com/pod-eni", "1");
    Some(())
}

/// Two uses of one port, which clash or not by their protocol and address.
pub fn host_port(draft: &mut Draft) -> Option<()> {
    let (first, second) = (draft.group(), draft.group());
    for at in if first == second { vec![first] } else { vec![first, second] } {
        let mut port = port(8080);
        match draft.number(0..=4) {
            0 => port["protocol"] = json!("UDP"),
            1 | 2 => port["hostIP"] = json!(draft.pick(&["10.0.0.1", "10.0.0.2", "0.0.0.0"])),
            _ => {}
        }
        push(&mut draft.groups[at].spec["containers"][0]["ports"], port);
    }
    Some(())
}

pub fn sidecar_host_port(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    draft.groups[at].replicas = draft.number(2..=3);
    let sidecar = add_init_container(draft, at, "exporter", 20, 20);
    (sidecar["restartPolicy"], sidecar["ports"]) = (json!("Always"), json!([port(9200)]));
    Some(())
}

pub fn limit_range(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    let (namespace, size) = (workloads::own_namespace(draft, at), draft.size(300, 400));
    // A default limit also serves as the default request.
    let field = draft.pick(&["default", "defaultRequest"]);
    let spec = &mut draft.groups[at].spec;
    for list in ["containers", "initContainers"].into_iter().filter(|_| field == "default") {
        for container in spec.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            for (resource, amount) in container["resources"]["requests"].as_object()?.clone() {
                container["resources"]["limits"][resource] = amount;
            }
        }
    }
    push(&mut spec["containers"], json!({"name": "logger", "image": "example.com/logger:1"}));
    let total = &mut draft.groups[at].total;
    *total = (total.0 + size.0, total.1 + size.1);
    let limits = json!({"limits": [{"type": "Container", field: amounts(size)}]});
    draft.objects.push(namespaced("v1", "LimitRange", &namespace, "defaults", limits));
    Some(())
}

pub fn pod_level_resources(draft: &mut Draft) -> Option<()> {
    let at = draft.group_where(Group::is_new)?;
    let (cpu, memory) = draft.groups[at].total;
    let mut requests = amounts(draft.size(cpu + 300, memory + 500));
    if draft.chance(30) {
        requests.as_object_mut()?.remove("memory");
    }
    draft.groups[at].spec["resources"] = json!({"requests": requests});
    Some(())
}

/// Just too large for the types of its nominal size, and now and then for all.
pub fn oversized_pod(draft: &mut Draft) -> Option<()> {
    let at = workloads::add_group(draft);
    let (cpu, memory) = draft.pick(&[(1930, 1000), (1930, 6800), (3920, 1000), (500, 14_000), (500, 40_000)]);
    let total = draft.size(cpu, memory);
    let group = &mut draft.groups[at];
    (group.total, group.replicas) = (total, group.replicas.min(2));
    group.resources()["requests"] = amounts(total);
    Some(())
}
