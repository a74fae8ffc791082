//! A pod as the API server admits it.

use serde_json::{Value, json};

use super::json::*;
use super::matching::{self, Expression, all_hold};

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

#[derive(Clone, Debug)]
pub struct Pod {
    /// `namespace/name`.
    pub id: String,
    pub namespace: String,
    pub workload: String,
    pub labels: Labels,
    pub spec: Value,
    pub requests: Resources,
    /// Names of its PersistentVolumeClaims, each with the spec to make it from if it is missing.
    pub claims: Vec<(String, Value)>,
    pub node: Option<String>,
    /// Whether the input has it on that node.
    pub given: bool,
    pub daemon: bool,
    /// Whether a rollout is to replace it.
    pub outdated: bool,
    pub terminating: bool,
    /// Whether a LimitRange forbids it.
    pub refused: bool,
}

pub struct HostPort {
    pub number: u64,
    protocol: String,
    address: String,
}

impl HostPort {
    pub fn clashes_with(&self, other: &Self) -> bool {
        let any_address = self.address == "0.0.0.0" || other.address == "0.0.0.0";
        self.number == other.number
            && self.protocol == other.protocol
            && (any_address || self.address == other.address)
    }
}

impl Pod {
    /// `template` is a Pod or a pod template.
    pub fn admit(objects: &[Value], template: &Value, namespace: &str, name: &str, workload: &str) -> Self {
        let mut spec = template["spec"].clone();
        let refused = apply_defaults(&mut spec, objects, namespace);
        if let Some(class) = named(objects, "RuntimeClass", text(&spec["runtimeClassName"])) {
            spec["overhead"] = class["overhead"]["podFixed"].clone();
            for (key, value) in entries(&class["scheduling"]["nodeSelector"]) {
                spec["nodeSelector"][key] = value.clone();
            }
            spec["tolerations"] =
                json!([items(&spec["tolerations"]), items(&class["scheduling"]["tolerations"])].concat());
        }
        let claims =
            items(&spec["volumes"]).iter().filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
        Self {
            id: format!("{namespace}/{name}"),
            namespace: namespace.into(),
            workload: workload.into(),
            labels: labels(&template["metadata"]["labels"]),
            requests: requests(&spec),
            claims: claims.map(|name| (name.into(), Value::Null)).collect(),
            spec,
            node: None,
            given: false,
            daemon: false,
            outdated: false,
            terminating: template["metadata"]["deletionTimestamp"].is_string(),
            refused,
        }
    }

    /// Whether it never reaches the scheduler's queue.
    pub fn is_held(&self) -> bool {
        self.refused || !items(&self.spec["schedulingGates"]).is_empty()
    }

    pub fn tolerations(&self) -> &Value {
        &self.spec["tolerations"]
    }

    pub fn node_terms(&self) -> &[Value] {
        items(&self.spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"])
    }

    pub fn preferred_terms(&self) -> Vec<Vec<Expression>> {
        let terms =
            items(&self.spec["affinity"]["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"]);
        let read = |term: &Value| {
            matching::list(&term["preference"]["matchExpressions"])
                .iter()
                .map(Expression::unaliased)
                .collect()
        };
        terms.iter().map(read).collect()
    }

    /// The required terms of `podAffinity` or `podAntiAffinity`.
    pub fn pod_terms(&self, kind: &str) -> &[Value] {
        items(&self.spec["affinity"][kind][REQUIRED])
    }

    pub fn hard_spreads(&self) -> Vec<&Value> {
        let spreads = items(&self.spec["topologySpreadConstraints"]).iter();
        spreads.filter(|spread| spread["whenUnsatisfiable"] == "DoNotSchedule").collect()
    }

    pub fn selects_node(&self, name: &str, labels: &Labels) -> bool {
        let term_holds = |term: &Value| {
            all_hold(&matching::list(&term["matchExpressions"]), labels)
                && matching::list(&term["matchFields"]).iter().all(|field| field.holds(Some(name)))
        };
        all_hold(&matching::from_map(&self.spec["nodeSelector"]), labels)
            && (self.node_terms().is_empty() || self.node_terms().iter().any(term_holds))
    }

    /// For Karpenter: the node selector joined to each required term in turn.
    pub fn alternatives(&self) -> Vec<Vec<Expression>> {
        let terms = if self.node_terms().is_empty() { &[Value::Null] } else { self.node_terms() };
        let join = |term: &Value| {
            let both =
                [matching::from_map(&self.spec["nodeSelector"]), matching::list(&term["matchExpressions"])];
            both.iter().flatten().map(Expression::unaliased).collect()
        };
        terms.iter().map(join).collect()
    }

    /// Karpenter overlooks those of sidecars.
    pub fn host_ports(&self, with_sidecars: bool) -> Vec<HostPort> {
        let sidecars =
            items(&self.spec["initContainers"]).iter().filter(|it| with_sidecars && is_sidecar(it));
        let ports = items(&self.spec["containers"]).iter().chain(sidecars).flat_map(|it| items(&it["ports"]));
        let read = |port: &Value| {
            Some(HostPort {
                number: port[if self.spec["hostNetwork"] == true { "containerPort" } else { "hostPort" }]
                    .as_u64()?,
                protocol: port["protocol"].as_str().unwrap_or("TCP").into(),
                address: port["hostIP"].as_str().unwrap_or("0.0.0.0").into(),
            })
        };
        ports.filter_map(read).collect()
    }

    pub fn clashing_port(&self, other: &Self, with_sidecars: bool) -> Option<u64> {
        let taken = other.host_ports(with_sidecars);
        let clashes = |port: &HostPort| taken.iter().any(|it| it.clashes_with(port));
        self.host_ports(with_sidecars).into_iter().find(clashes).map(|port| port.number)
    }

    /// Whether the label selector of one of its own terms or spreads selects the other pod, once
    /// the pod's values for `matchLabelKeys` and `mismatchLabelKeys` are merged in.
    pub fn selects_pod(&self, rule: &Value, other: &Self) -> bool {
        let same = |field: &str| -> Vec<bool> {
            let keys = items(&rule[field]).iter().map(text).filter(|&key| self.labels.contains_key(key));
            keys.map(|key| self.labels.get(key) == other.labels.get(key)).collect()
        };
        matching::selects(&rule["labelSelector"], &other.labels)
            && !same("matchLabelKeys").contains(&false)
            && !same("mismatchLabelKeys").contains(&true)
    }

    /// As [`Self::selects_pod`], for an affinity term, which also chooses namespaces.
    pub fn term_selects(&self, term: &Value, other: &Self, objects: &[Value]) -> bool {
        let (listed, selector) = (items(&term["namespaces"]), &term["namespaceSelector"]);
        let in_scope = || {
            if listed.is_empty() && selector.is_null() {
                return other.namespace == self.namespace;
            }
            let namespace = named(objects, "Namespace", &other.namespace).unwrap_or(&Value::Null);
            let mut labels = labels(&namespace["metadata"]["labels"]);
            labels.insert("kubernetes.io/metadata.name".into(), other.namespace.clone());
            listed.iter().any(|it| *it == other.namespace) || matching::selects(selector, &labels)
        };
        self.selects_pod(term, other) && in_scope()
    }
}

fn containers(spec: &mut Value) -> impl Iterator<Item = &mut Value> {
    let lists = spec
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(field, _)| ["containers", "initContainers"].contains(&field.as_str()));
    lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
}

fn default_requests(holder: &mut Value, defaults: &Value) {
    for (resource, amount) in entries(defaults) {
        if holder["resources"]["requests"][resource].is_null() {
            holder["resources"]["requests"][resource] = amount.clone();
        }
    }
}

/// Limits stand in for missing requests, and then LimitRanges do. Whether one of those refuses the pod.
fn apply_defaults(spec: &mut Value, objects: &[Value], in_namespace: &str) -> bool {
    for container in containers(spec) {
        let limits = container["resources"]["limits"].clone();
        default_requests(container, &limits);
    }
    let pod_limits = spec["resources"]["limits"].clone();
    if !pod_limits.is_null() {
        let of_containers =
            requests(spec).into_iter().filter(|(resource, _)| ["cpu", "memory"].contains(&resource.as_str()));
        default_requests(
            spec,
            &of_containers.map(|(resource, amount)| (resource, format!("{amount}m"))).collect(),
        );
        default_requests(spec, &pod_limits);
    }
    let ranges = of_kind(objects, "LimitRange").filter(|range| namespace(range) == in_namespace);
    let rows: Vec<&Value> = ranges.flat_map(|range| items(&range["spec"]["limits"])).collect();
    let mut refused = false;
    for row in rows.iter().filter(|row| row["type"] == "Container") {
        for container in containers(spec) {
            ["defaultRequest", "default", "max", "min"]
                .into_iter()
                .for_each(|field| default_requests(container, &row[field]));
            for (resource, amount) in ["default", "max"].into_iter().flat_map(|field| entries(&row[field])) {
                if container["resources"]["limits"][resource].is_null() {
                    container["resources"]["limits"][resource] = amount.clone();
                }
            }
            let [own, limits] = ["requests", "limits"].map(|list| resources(&container["resources"][list]));
            refused |= limits.iter().any(|(resource, most)| amount(&own, resource) > *most)
                || breaks(row, &own, &limits);
        }
    }
    let mut at_limits = spec.clone();
    at_limits["resources"]["requests"] = pod_limits;
    containers(&mut at_limits).for_each(|it| it["resources"]["requests"] = it["resources"]["limits"].clone());
    let (own, limits) = (requests(spec), requests(&at_limits));
    refused || rows.iter().any(|row| row["type"] == "Pod" && breaks(row, &own, &limits))
}

/// Whether one row of a LimitRange forbids these requests and limits.
fn breaks(row: &Value, requests: &Resources, limits: &Resources) -> bool {
    let any = |field: &str, test: fn(i128, i128, i128) -> bool| {
        resources(&row[field])
            .iter()
            .any(|(it, bound)| test(amount(requests, it), amount(limits, it), *bound))
    };
    any("min", |request, _, min| request < min)
        || any("max", |request, limit, max| limit == 0 || request.max(limit) > max)
        || any("maxLimitRequestRatio", |request, limit, ratio| limit == 0 || limit * UNIT > request * ratio)
}

fn is_sidecar(init_container: &Value) -> bool {
    init_container["restartPolicy"] == "Always"
}

fn requests(spec: &Value) -> Resources {
    let own = |container: &Value| resources(&container["resources"]["requests"]);
    let (mut running, mut stages) = (Resources::new(), Vec::new());
    for container in items(&spec["initContainers"]) {
        let stage = sum([&running, &own(container)]);
        if is_sidecar(container) {
            running = stage.clone();
        }
        stages.push(stage);
    }
    stages.push(items(&spec["containers"]).iter().fold(running, |total, it| sum([&total, &own(it)])));

    let mut peak = Resources::from([("pods".into(), UNIT)]);
    for (resource, wanted) in stages.into_iter().flatten() {
        let most = wanted.max(amount(&peak, &resource));
        peak.insert(resource, most);
    }
    peak.extend(resources(&spec["resources"]["requests"]));
    nonzero(sum([&peak, &resources(&spec["overhead"])]))
}
