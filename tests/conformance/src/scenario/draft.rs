//! A scenario in the making.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use dryfit_engine::catalog::{InstanceType, Zone};
use dryfit_engine::{Catalog, Options};
use fastrand::Rng;
use serde_json::{Value, json};

use super::daemons::Daemon;
use super::nodes::{self, Node};
use super::pools::{self, Pool};
use super::workloads::{self, Group};
use super::{Feature, Profile, Scenario, account, catalog};

pub const ARCH: &str = "kubernetes.io/arch";
pub const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub const CATEGORY: &str = "karpenter.k8s.aws/instance-category";
pub const CPU: &str = "karpenter.k8s.aws/instance-cpu";
pub const FAMILY: &str = "karpenter.k8s.aws/instance-family";
pub const GENERATION: &str = "karpenter.k8s.aws/instance-generation";
pub const HOSTNAME: &str = "kubernetes.io/hostname";
pub const INSTANCE_TYPE: &str = "node.kubernetes.io/instance-type";
pub const LOCAL_NVME: &str = "karpenter.k8s.aws/instance-local-nvme";
pub const MEMORY: &str = "karpenter.k8s.aws/instance-memory";
pub const NODE_POOL: &str = "karpenter.sh/nodepool";
pub const OS: &str = "kubernetes.io/os";
pub const SIZE: &str = "karpenter.k8s.aws/instance-size";
pub const ZONE: &str = "topology.kubernetes.io/zone";
pub const ZONE_ID: &str = "topology.k8s.aws/zone-id";
pub const EBS_ZONE: &str = "topology.ebs.csi.aws.com/zone";
pub const LEGACY_ZONE: &str = "failure-domain.beta.kubernetes.io/zone";
pub const RACK: &str = "example.com/rack";

pub struct Draft {
    pub rng: Rng,
    pub profile: Profile,
    pub catalog: Arc<Catalog>,
    /// Those with a subnet.
    pub zones: Vec<Zone>,
    /// The `spec` of the Scenario object.
    pub account: Value,
    pub pools: Vec<Pool>,
    pub nodes: Vec<Node>,
    pub daemons: Vec<Daemon>,
    pub groups: Vec<Group>,
    /// Finished objects that the others refer to.
    pub objects: Vec<Value>,
    pub options: Options,
    sizes: u32,
}

impl Draft {
    pub fn new(mut rng: Rng, profile: Profile, wanted: &[Feature]) -> Self {
        let catalog = catalog(account::region(&mut rng, wanted));
        let mut draft = Self {
            rng,
            profile,
            account: json!({"region": catalog.region}),
            zones: Vec::new(),
            catalog: catalog.clone(),
            pools: Vec::new(),
            nodes: Vec::new(),
            daemons: Vec::new(),
            groups: Vec::new(),
            objects: Vec::new(),
            options: Options::default(),
            sizes: 0,
        };
        draft.options.passes = (profile == Profile::FirstPass).then_some(1);
        catalog.zones.iter().take(3).for_each(|zone| account::add_subnet(&mut draft, zone));
        for _ in 0..draft.pick(&[1, 1, 2, 2, 3]) {
            pools::add_general(&mut draft);
        }
        for _ in 0..draft.pick(&[2, 2, 3, 3, 4]) {
            workloads::add_group(&mut draft);
        }
        draft
    }

    pub fn finish(mut self, features: BTreeSet<Feature>) -> Scenario {
        let workloads = workloads::objects(&mut self);
        let nodes = nodes::objects(&self);
        let mut objects = vec![json!({"apiVersion": "dryfit/v1", "kind": "Scenario", "spec": self.account})];
        objects.extend(self.objects);
        objects.extend(self.pools.iter().flat_map(Pool::objects));
        objects.extend(self.daemons.iter().map(Daemon::object));
        objects.extend(nodes);
        objects.extend(workloads);
        Scenario { region: self.catalog.region.clone(), objects, options: self.options, features }
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    pub fn number(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.rng.u32(range)
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.u32(0..items.len() as u32) as usize].clone()
    }

    pub fn try_pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| self.pick(items))
    }

    pub fn zone(&mut self) -> String {
        self.zones(1).remove(0)
    }

    pub fn zones(&mut self, count: usize) -> Vec<String> {
        let mut names: Vec<String> = self.zones.iter().map(|zone| zone.name.clone()).collect();
        while names.len() > count {
            names.remove(self.rng.u32(0..names.len() as u32) as usize);
        }
        names
    }

    /// A current general-purpose type of modest size, sold in every Availability Zone with a subnet.
    pub fn common_type(&mut self) -> InstanceType {
        let catalog = self.catalog.clone();
        let common = |it: &&InstanceType| {
            ["c5", "c6", "m5", "m6", "m7", "r5", "r6"].iter().any(|family| it.name.starts_with(family))
                && (2..=8).contains(&it.vcpus)
                && (0..3).all(|zone| it.offerings.iter().any(|offering| offering.zone == zone))
        };
        self.pick(&catalog.types.iter().filter(common).collect::<Vec<_>>()).clone()
    }

    /// Millicores and MiB a little above these, and unlike any before: Karpenter orders equal pods
    /// at random.
    pub fn size(&mut self, cpu: u32, memory: u32) -> (u32, u32) {
        self.sizes += 1;
        (cpu + self.sizes, memory + self.sizes)
    }

    /// A pool that launches ordinary nodes for pods, and passes the test.
    pub fn pool_where(&mut self, test: impl Fn(&Pool) -> bool) -> Option<usize> {
        let found = (0..self.pools.len()).filter(|&at| self.pools[at].general && test(&self.pools[at]));
        self.try_pick(&found.collect::<Vec<_>>())
    }

    pub fn pool(&mut self) -> usize {
        self.pool_where(|_| true).expect("the skeleton has a general pool")
    }

    /// The pool that Karpenter tries first, where a change is most likely to matter.
    pub fn first_pool(&self) -> usize {
        let rank = |&at: &usize| (self.pools[at].spec["weight"].as_u64(), &self.pools[at].name);
        let general = (0..self.pools.len()).filter(|&at| self.pools[at].general);
        general.max_by_key(rank).expect("the skeleton has a general pool")
    }

    /// A group that needs no special hardware, and passes the test.
    pub fn group_where(&mut self, test: impl Fn(&Group) -> bool) -> Option<usize> {
        let found = (0..self.groups.len()).filter(|&at| self.groups[at].general && test(&self.groups[at]));
        self.try_pick(&found.collect::<Vec<_>>())
    }

    pub fn group(&mut self) -> usize {
        self.group_where(|_| true).expect("the skeleton has a general group")
    }

    pub fn set(&mut self, setting: &str, value: &str) {
        self.account["karpenter"]["settings"][setting] = json!(value);
    }

    pub fn open_gate(&mut self, gate: &str) {
        let before = self.account.pointer("/karpenter/settings/FEATURE_GATES").and_then(Value::as_str);
        let gates = before.map_or(format!("{gate}=true"), |before| format!("{before},{gate}=true"));
        self.set("FEATURE_GATES", &gates);
    }
}

/// Appends to a list, which may not exist yet.
pub fn push(list: &mut Value, item: Value) {
    match list.as_array_mut() {
        Some(items) => items.push(item),
        None => *list = json!([item]),
    }
}

pub fn expression<T: serde::Serialize>(key: &str, operator: &str, values: &[T]) -> Value {
    match values {
        [] => json!({"key": key, "operator": operator}),
        _ => json!({"key": key, "operator": operator, "values": values}),
    }
}

pub fn exists(key: &str, operator: &str) -> Value {
    expression::<&str>(key, operator, &[])
}

pub fn amounts((cpu, memory): (u32, u32)) -> Value {
    json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi")})
}

pub fn container(name: &str, size: (u32, u32)) -> Value {
    json!({"name": name, "image": "example.com/app:1", "resources": {"requests": amounts(size)}})
}

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

pub fn namespaced(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    let mut object = object(api_version, kind, name, spec);
    object["metadata"]["namespace"] = json!(namespace);
    object
}

pub fn owned_by(kind: &str, name: &str) -> Value {
    let uid = format!("uid-of-{name}");
    json!([{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": uid, "controller": true}])
}
