//! Containers: their resources and host ports.

use alloc::format;
use alloc::vec::Vec;

use super::common::{amount, amounts};
use super::pod::PLACING;
use crate::base::finding::Severity;
use crate::base::order::Order;
use crate::base::remedy::{Change, Intent, Remedy};
use crate::base::{Map, names};
use crate::manifest::field::{Field, Keys, keys, literal};
use crate::manifest::guess;
use crate::manifest::model::{Amount, Container, ContainerRole, HostPort};

pub const CONTAINER: Keys = keys!(
    name image resources ports env envFrom command args workingDir imagePullPolicy volumeMounts volumeDevices
    livenessProbe readinessProbe startupProbe lifecycle securityContext terminationMessagePath
    terminationMessagePolicy restartPolicy restartPolicyRules resizePolicy stdin stdinOnce tty
);

pub const RESOURCES: Keys = keys!(requests limits claims);
pub const PORT: Keys = keys!(containerPort name protocol hostPort hostIP);
/// Blocks that are not read, and that a line indented too far ends up in.
const UNREAD: Keys = keys!(volumeMounts livenessProbe readinessProbe startupProbe lifecycle securityContext);

const STANDARD_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// Init containers, then the regular ones. `status` is the Pod's, if this is not a template.
pub fn containers(spec: Field, status: Option<Field>, host_network: bool) -> Vec<Container> {
    let regular = spec.get("containers").required();
    if regular.is_present() && regular.has_no_items() {
        regular.fault("missing-field", "is empty, but must have at least one container");
    }
    let mut containers = Vec::new();
    for (list, statuses, role) in [
        (spec.get("initContainers"), "initContainerStatuses", ContainerRole::Init),
        (regular, "containerStatuses", ContainerRole::Regular),
    ] {
        let statuses = status.into_iter().flat_map(|status| status.get(statuses).items());
        let mut statuses: Map<_, _> = statuses.map(|status| (status.get("name").sym(), status)).collect();
        for item in list.items() {
            let mut container = container(item, role, host_network);
            if let Some(status) = statuses.remove(&container.name) {
                raise(&mut container.requests, status.get("resources").get("requests"));
                raise(&mut container.requests, status.get("allocatedResources"));
            }
            containers.push(container);
        }
    }
    containers
}

fn container(item: Field, role: ContainerRole, host_network: bool) -> Container {
    item.with_keys(CONTAINER);
    item.unread(UNREAD, PLACING);
    let sidecar = role == ContainerRole::Init && item.get("restartPolicy").str() == Some("Always");
    let (requests, limits) = resources(item.get("resources"));
    Container {
        name: item.get("name").sym(),
        role: if sidecar { ContainerRole::Sidecar } else { role },
        requests,
        limits,
        host_ports: item.get("ports").list(|port| host_port(port, host_network)),
        origin: item.origin(),
    }
}

/// A node holds room for the larger figure while a resize is under way.
fn raise(requests: &mut Vec<Amount>, actual: Field) {
    if !actual.is_present() {
        return;
    }
    let mut largest: Map<_, _> = requests.iter().map(|request| (request.resource, *request)).collect();
    for (resource, value) in actual.entries() {
        if value.quantity() > largest.get(&value.intern(resource)).map(|request| request.quantity) {
            largest.extend(amount(resource, value).map(|amount| (amount.resource, amount)));
        }
    }
    *requests = largest.into_values().collect();
    requests.order_by_key(|request| request.resource);
}

/// Requests and limits.
pub fn resources(field: Field) -> (Vec<Amount>, Vec<Amount>) {
    field.with_keys(RESOURCES);
    let (requests, limits) = (field.get("requests"), field.get("limits"));
    for (resource, value) in requests.scalar_entries().chain(limits.scalar_entries()) {
        check_resource(resource, value);
    }
    let ceilings: Map<&str, Field> = limits.entries().collect();
    for (resource, request) in requests.scalar_entries() {
        check_against_limit(
            resource,
            request,
            ceilings.get(resource).copied().unwrap_or_else(|| limits.absent(resource)),
        );
    }
    (amounts(requests), amounts(limits))
}

fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

fn check_resource(resource: &str, value: Field) {
    if is_extended(resource) {
        if value.quantity().is_some_and(|quantity| quantity.0 % 1000 != 0) {
            value.invalid("a whole number");
        }
    } else if !resource.contains('/')
        && !STANDARD_RESOURCES.contains(&resource)
        && !resource.starts_with("hugepages-")
    {
        let meant = meant_resource(resource);
        let hint = meant.map(|meant| format!(". Did you mean {meant}?")).unwrap_or_default();
        let expected =
            "cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, as in nvidia.com/gpu";
        let free = meant.filter(|meant| value.object.find(&value.beside(meant)).is_none());
        value
            .fault("unknown-resource", &format!("is not a container's resource. Expected {expected}{hint}"))
            .mended_by(free.map(|meant| value.rename(meant)));
    }
}

fn meant_resource(resource: &str) -> Option<&'static str> {
    match &*resource.to_ascii_lowercase() {
        "gpu" | "gpus" | "nvidia-gpu" | "nvidia.com-gpu" | "nvidia.com.gpu" => Some("nvidia.com/gpu"),
        "mem" | "ram" => Some("memory"),
        "vcpu" | "vcpus" | "cores" => Some("cpu"),
        "disk" => Some("ephemeral-storage"),
        _ => guess::choice(resource, &STANDARD_RESOURCES),
    }
}

fn check_against_limit(resource: &str, request: Field, limit: Field) {
    let Some(wanted) = request.quantity() else { return };
    let exact = is_extended(resource) || resource.starts_with("hugepages-");
    let raised = |intent| {
        let description = format!("Set the limit of {resource} to its request, {}.", request.text()?);
        Some(Remedy::new(intent, description, [Change::Set(limit.spot(), literal(request.node()?)?)]))
    };
    if exact && !limit.is_present() {
        let problem = "has no limit. The API server refuses it without an equal one, so one is assumed";
        request.remark(Severity::Warning, "missing-limit", problem).mended_with(|| raised(Intent::Slip));
    } else if limit.quantity().is_some_and(|ceiling| wanted > ceiling || (exact && wanted != ceiling)) {
        let relation = if exact { "equal to" } else { "at most" };
        request
            .invalid(&format!("{relation} its limit of {}", limit.text().unwrap_or_default()))
            .and_at(limit.origin())
            .mended_with(|| raised(Intent::Widened));
    }
}

fn host_port(item: Field, host_network: bool) -> Option<HostPort> {
    item.with_keys(PORT);
    let bound = |key| item.get(key).within(0, u16::MAX.into()).filter(|&port| port != 0);
    let (host, own) = (bound("hostPort"), bound("containerPort"));
    let protocol = item.get("protocol").unless_blank().one_of(&["TCP", "UDP", "SCTP"]).unwrap_or("TCP");
    let port = host.or(own.filter(|_| host_network))? as u16;
    let ip = item.get("hostIP").str().filter(|ip| !matches!(*ip, "0.0.0.0" | "::"));
    let ip = ip.map_or(names::EMPTY, |ip| item.intern(ip));
    Some(HostPort { port, protocol: item.intern(protocol), ip, origin: item.origin() })
}
