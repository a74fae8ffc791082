//! Short ways to write manifests, and to ask about their plan.

use std::sync::Arc;

use dryfit_engine::report::{Finding, Fix, Plan, PoolExplanation, Severity, Workload};
use dryfit_engine::{Catalog, Input, Options, Query, Simulation, Source};

pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const TYPE: &str = "node.kubernetes.io/instance-type";
pub const ON_DEMAND: &str = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}";

pub fn is_in(key: &str, values: &str) -> String {
    format!("{{key: {key}, operator: In, values: [{values}]}}")
}

/// `node` and `spec` are further fields of the template's spec and of the pool's own.
pub fn pool_with(name: &str, requirements: &[&str], node: &str, spec: &str) -> String {
    format!(
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec: {{template: {{spec: {{\n  \
         nodeClassRef: {{group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}},\n  requirements: [\n    {}],\n  \
         {node}}}}}, {spec}}}\n",
        requirements.join(",\n    ")
    )
}

/// On-demand, of the listed types.
pub fn pool(name: &str, types: &str) -> String {
    pool_with(name, &[ON_DEMAND, &is_in(TYPE, types)], "", "")
}

pub fn class(spec: &str) -> String {
    object("karpenter.k8s.aws/v1", "EC2NodeClass", "default", &format!("spec: {{{spec}}}"))
}

pub fn scenario(spec: &str) -> String {
    format!("apiVersion: dryfit/v1\nkind: Scenario\nspec: {{{spec}}}\n")
}

pub fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}

/// `pod` and `spec` are further fields of the pod's spec and of the workload's own.
pub fn workload(kind: &str, name: &str, requests: &str, pod: &str, spec: &str) -> String {
    let body = format!(
        "spec: {{selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels: {{app: {name}}}}}, spec: {{\n  \
         containers: [{{name: main, resources: {{requests: {{{requests}}}}}}}],\n  {pod}}}}}, {spec}}}"
    );
    object("apps/v1", kind, name, &body)
}

pub fn deployment(name: &str, replicas: u32, requests: &str, pod: &str) -> String {
    workload("Deployment", name, requests, pod, &format!("replicas: {replicas}"))
}

/// A ready node with 4 CPUs. `labels` follow its zone.
pub fn node(name: &str, zone: &str, labels: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Node\nmetadata: {{name: {name}, labels: {{{ZONE}: {zone}, {labels}}}}}\nspec: {{{spec}}}\n\
         status: {{allocatable: {{cpu: 4, memory: 16Gi, pods: 50}}}}\n"
    )
}

pub fn bound_pod(name: &str, node: &str, metadata: &str, requests: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, {metadata}}}\n\
         spec: {{nodeName: {node}, containers: [{{name: main, resources: {{requests: {{{requests}}}}}}}]}}\n"
    )
}

pub fn spread(app: &str, key: &str, more: &str) -> String {
    format!(
        "topologySpreadConstraints: [{{topologyKey: {key}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, \
         labelSelector: {{matchLabels: {{app: {app}}}}}, {more}}}]"
    )
}

/// `kind` is `podAffinity` or `podAntiAffinity`.
pub fn affinity(kind: &str, app: &str, key: &str, more: &str) -> String {
    format!(
        "affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {key}, \
         labelSelector: {{matchLabels: {{app: {app}}}}}, {more}}}]}}}}"
    )
}

pub fn catalog(region: &str) -> Arc<Catalog> {
    let path = format!("{}/../catalog-snapshots/{region}.txt", env!("CARGO_MANIFEST_DIR"));
    Arc::new(Catalog::parse(&std::fs::read_to_string(path).unwrap()).unwrap())
}

pub struct Run {
    pub text: String,
    pub simulation: Simulation,
    pub plan: Plan,
}

/// In us-east-2, whose zones are a, b and c, with a trace.
pub fn run(documents: &[&str]) -> Run {
    run_with(documents, |_| {})
}

pub fn run_with(documents: &[&str], configure: impl FnOnce(&mut Options)) -> Run {
    let mut options = Options::default();
    (options.region, options.trace) = (Some("us-east-2".into()), true);
    configure(&mut options);
    let text = documents.join("---\n");
    let input = Input::read(&[Source::new("input.yaml", text.as_str())]);
    let catalog = catalog(&input.region(&options));
    let simulation = Simulation::run(input, catalog, &options).unwrap();
    Run { text, plan: simulation.plan(), simulation }
}

impl Run {
    /// Scheduled, pending and new nodes.
    pub fn counts(&self) -> (u32, u32, u32) {
        let summary = &self.plan.summary;
        (summary.scheduled, summary.pending, summary.new_nodes)
    }

    /// Each new node as `POOL TYPE ZONE-LETTER`.
    pub fn launched(&self) -> Vec<String> {
        let text = |field: &Option<String>| field.clone().unwrap();
        let new = self.plan.nodes.iter().filter(|node| node.new);
        new.map(|it| {
            format!("{} {} {}", text(&it.node_pool), text(&it.instance_type), text(&it.zone).pop().unwrap())
        })
        .collect()
    }

    pub fn workload(&self, name: &str) -> &Workload {
        self.plan.workloads.iter().find(|workload| workload.id.ends_with(&format!("/{name}"))).unwrap()
    }

    /// The workload's pods in each zone that has any.
    pub fn zones(&self, name: &str) -> Vec<u32> {
        self.workload(name).zones.values().copied().collect()
    }

    pub fn finding(&self, code: &str) -> &Finding {
        let found = self.plan.findings.iter().find(|finding| finding.code == code);
        found.unwrap_or_else(|| panic!("no finding {code} among {:#?}", self.plan.findings))
    }

    pub fn note(&self, code: &str) -> Option<String> {
        self.plan
            .findings
            .iter()
            .find(|it| it.code == code && it.severity == Severity::Note)
            .map(|it| it.message.clone())
    }

    /// The codes of errors and warnings.
    pub fn warnings(&self) -> Vec<&str> {
        self.plan
            .findings
            .iter()
            .filter(|it| it.severity != Severity::Note)
            .map(|it| it.code.as_str())
            .collect()
    }

    /// The text of each location that is part of the fault.
    pub fn cited(&self, code: &str) -> Vec<&str> {
        let own = self.finding(code).locations.iter().filter(|it| !it.related);
        own.map(|it| &self.text[it.start as usize..it.end as usize]).collect()
    }

    pub fn fixed_by(&self, fix: &Fix) -> String {
        assert!(fix.verified, "{fix:?}");
        let mut text = self.text.clone();
        fix.edits
            .iter()
            .rev()
            .for_each(|it| text.replace_range(it.start as usize..it.end as usize, &it.text));
        text
    }

    pub fn explain(&self, workload: &str, pool: &str) -> PoolExplanation {
        let mut query = Query::default();
        (query.workload, query.pool) = (Some(workload.into()), Some(pool.into()));
        self.simulation.explain(&query).unwrap().workloads.remove(0).pools.remove(0)
    }

    /// One type's allocatable amount.
    pub fn allocatable(&self, instance_type: &str, resource: &str) -> String {
        let types = self.simulation.types().types;
        types
            .into_iter()
            .find(|it| it.name == instance_type)
            .unwrap()
            .allocatable
            .remove(resource)
            .unwrap_or_default()
    }
}
