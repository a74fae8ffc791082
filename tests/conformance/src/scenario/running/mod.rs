//! Seeded clusters whose nodes and pods already run, for consolidation.

mod objects;
mod rules;

use std::collections::BTreeSet;

use dryfit_engine::catalog::{CapacityType, InstanceType};
use dryfit_engine::{Catalog, Options};
use fastrand::Rng;
use serde_json::{Value, json};

use super::Scenario;
use super::draft::{ARCH, CAPACITY_TYPE, CATEGORY, CPU, GENERATION, expression};
use crate::price::workloads as price;
pub use objects::{after, scaled_down};

/// What kube-reserved, eviction and the DaemonSet leave unusable, in millicores and MiB.
const RESERVED: (u32, u32) = (80, 700);
const DAEMON: (u32, u32) = (100, 128);

struct Running<'a> {
    rng: Rng,
    catalog: &'a Catalog,
    account: Value,
    pools: Vec<Pool>,
    nodes: Vec<Node<'a>>,
    groups: Vec<Group>,
    has_daemon: bool,
    others: Vec<Value>,
}

struct Pool {
    name: &'static str,
    capacity_types: &'static [&'static str],
    spec: Value,
}

struct Node<'a> {
    pool: usize,
    instance_type: &'a InstanceType,
    zone: usize,
    capacity_type: &'static str,
    /// Each as its group.
    pods: Vec<usize>,
    /// Merged into its Node.
    patch: Value,
    is_drifted: bool,
}

/// Pods that are alike.
struct Group {
    size: (u32, u32),
    /// Merged into each pod.
    patch: Value,
    zone: Option<usize>,
    is_solitary: bool,
    pending: u32,
}

/// Three to eight nodes, with Karpenter's rules of disruption mixed in. No rule depends on the time.
pub fn small(seed: u64, catalog: &Catalog, with_pending: bool) -> Scenario {
    let mut cluster = Running::new(seed, catalog);
    for name in ["general", "batch"].into_iter().take(cluster.pick(&[1, 1, 1, 2])) {
        let capacity_types: [&[&str]; 5] =
            [&["on-demand"], &["on-demand"], &["on-demand"], &["spot"], &["spot", "on-demand"]];
        let capacity_types = cluster.pick(&capacity_types);
        cluster.add_pool(name, capacity_types);
    }
    (0..cluster.rng.u32(2..=5)).for_each(|_| cluster.add_group(1200));
    (0..cluster.rng.u32(3..=8)).for_each(|_| cluster.add_node(2..=16));
    rules::mix_in(&mut cluster);
    let fullness = cluster.pick(&[30, 60, 80, 100, 100]);
    for node in 0..cluster.nodes.len() {
        if cluster.chance(2) {
            continue;
        }
        let percent = cluster.rng.u32(fullness / 2..=fullness);
        cluster.fill(node, percent, 8);
        // A pod may be larger than that share.
        cluster.fill(node, 100, 1);
    }
    if with_pending && cluster.chance(50) {
        let group = cluster.rng.usize(..cluster.groups.len());
        cluster.groups[group].pending = cluster.rng.u32(1..=6);
    }
    cluster.finish()
}

/// On-demand nodes of mixed sizes that scaling down has left 30% to 80% full, under the default budget.
/// One workload in four is spread over zones, and one in ten keeps its pods on separate nodes.
pub fn fragmented(seed: u64, catalog: &Catalog, nodes: usize, pool: price::Pool) -> Scenario {
    let mut cluster = Running::new(seed, catalog);
    cluster.add_pool("general", &["on-demand"]);
    let is_lifted =
        |key: &Value| (key == CPU && pool != price::Pool::Small) || (key == ARCH && pool == price::Pool::Any);
    let requirements = cluster.pools[0].spec["template"]["spec"]["requirements"].as_array_mut();
    requirements.expect("a list").retain(|it| !is_lifted(&it["key"]));
    let most_cpu = cluster.pick(&[1000, 2000, 3000]);
    cluster.add_groups(8 + nodes / 4, most_cpu);
    for node in 0..nodes {
        cluster.add_node(4..=16);
        let percent = cluster.rng.u32(30..=80);
        cluster.fill(node, percent, usize::MAX);
    }
    cluster.finish()
}

/// As `fragmented`, but with `pods` on each node, which fill it to about `percent`.
pub fn crowded(seed: u64, catalog: &Catalog, nodes: usize, pods: usize, percent: u32) -> Scenario {
    let mut cluster = Running::new(seed, catalog);
    cluster.add_pool("general", &["on-demand"]);
    cluster.has_daemon = false;
    cluster.add_groups(nodes, 1000);
    let mean = 16_000 * percent / 100 / pods as u32;
    for group in &mut cluster.groups {
        let cpu = cluster.rng.u32(mean / 2..=mean * 3 / 2);
        group.size = (cpu, cpu * 3 / 2);
    }
    for node in 0..nodes {
        cluster.add_node(16..=16);
        while cluster.nodes[node].pods.len() < pods {
            cluster.nodes[node].pods.clear();
            cluster.fill(node, 100, pods);
        }
    }
    cluster.finish()
}

impl<'a> Running<'a> {
    fn new(seed: u64, catalog: &'a Catalog) -> Self {
        let mut rng = Rng::with_seed(seed);
        let subnets = catalog.zones[..3].iter().enumerate().map(|(at, zone)| {
            json!({"id": super::account::subnet_id(at), "zone": zone.name, "zoneID": zone.id, "tags": {"karpenter.sh/discovery": "dryfit"}})
        });
        let account = json!({"region": catalog.region, "subnets": Vec::from_iter(subnets)});
        Self {
            has_daemon: rng.bool(),
            rng,
            catalog,
            account,
            pools: vec![],
            nodes: vec![],
            groups: vec![],
            others: vec![],
        }
    }

    fn finish(self) -> Scenario {
        let region = self.catalog.region.clone();
        Scenario {
            region,
            objects: objects::all(&self),
            options: Options::default(),
            features: BTreeSet::new(),
        }
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(0..100) < percent
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.u32(0..items.len() as u32) as usize].clone()
    }

    fn add_pool(&mut self, name: &'static str, capacity_types: &'static [&'static str]) {
        let requirements = [
            expression(CATEGORY, "In", &["c", "m", "r"]),
            expression(GENERATION, "Gt", &["4"]),
            expression(CPU, "In", &["2", "4", "8", "16"]),
            expression(CAPACITY_TYPE, "In", capacity_types),
            expression(ARCH, "In", &["amd64"]),
        ];
        let template = json!({"spec": {"nodeClassRef": super::pools::class_ref("default"), "requirements": requirements}});
        let spec = json!({"template": template, "disruption": {"consolidateAfter": "0s"}});
        self.pools.push(Pool { name, capacity_types, spec });
    }

    /// With 1 to 8 GiB a CPU.
    fn add_group(&mut self, most_cpu: u32) {
        let cpu = self.rng.u32(100..=most_cpu);
        let size = (cpu, cpu * self.pick(&[1, 2, 2, 4, 4, 8]));
        self.groups.push(Group { size, patch: json!({}), zone: None, is_solitary: false, pending: 0 });
    }

    fn add_groups(&mut self, count: usize, most_cpu: u32) {
        for group in 0..count {
            self.add_group(most_cpu);
            match self.rng.u32(0..100) {
                0..25 => rules::spread_over_zones(self, group),
                25..35 => rules::keep_apart(self, group),
                _ => {}
            }
        }
    }

    fn add_node(&mut self, vcpus: std::ops::RangeInclusive<u32>) {
        let instance_type = self.sold_type(&["c5", "c6i", "m5", "m6i", "m7i", "r5", "r6i"], vcpus);
        let (pool, zone) = (self.rng.u32(0..self.pools.len() as u32) as usize, self.rng.u32(0..3) as usize);
        let capacity_type = self.pick(self.pools[pool].capacity_types);
        self.nodes.push(Node {
            pool,
            instance_type,
            zone,
            capacity_type,
            pods: vec![],
            patch: json!({}),
            is_drifted: false,
        });
    }

    /// One that all three zones sell both ways.
    fn sold_type(&mut self, families: &[&str], vcpus: std::ops::RangeInclusive<u32>) -> &'a InstanceType {
        let is_sold = |it: &InstanceType, zone, way| {
            it.offerings.iter().any(|it| (it.zone, it.capacity_type) == (zone, way))
        };
        let suits = |it: &&InstanceType| {
            it.name.split_once('.').is_some_and(|it| families.contains(&it.0) && it.1.ends_with("large"))
                && vcpus.contains(&it.vcpus)
                && (0..3).all(|zone| {
                    is_sold(it, zone, CapacityType::Spot) && is_sold(it, zone, CapacityType::OnDemand)
                })
        };
        self.pick(&Vec::from_iter(self.catalog.types.iter().filter(suits)))
    }

    /// Adds pods of random groups while they fit in that share of the node.
    fn fill(&mut self, at: usize, percent: u32, most_pods: usize) {
        let (cpu, memory) = self.nodes[at].allocatable();
        let mut left = ((cpu - DAEMON.0) * percent / 100, (memory - DAEMON.1) * percent / 100);
        let (most_pods, mut misses) = (most_pods.min(self.nodes[at].most_pods() - 1), 0);
        while self.nodes[at].pods.len() < most_pods && misses < 8 {
            let drawn = self.rng.u32(0..self.groups.len() as u32) as usize;
            let (group, node) = (&self.groups[drawn], &mut self.nodes[at]);
            let is_welcome = group.zone.is_none_or(|it| it == node.zone)
                && !(group.is_solitary && node.pods.contains(&drawn));
            match left
                .0
                .checked_sub(group.size.0)
                .zip(left.1.checked_sub(group.size.1))
                .filter(|_| is_welcome)
            {
                Some(rest) => {
                    left = rest;
                    node.pods.push(drawn);
                }
                None => misses += 1,
            }
        }
    }
}

impl Node<'_> {
    fn capacity(&self) -> (u32, u32) {
        (self.instance_type.vcpus * 1000, self.instance_type.memory_mib * 37 / 40)
    }

    fn allocatable(&self) -> (u32, u32) {
        (self.capacity().0 - RESERVED.0, self.capacity().1 - RESERVED.1)
    }

    fn most_pods(&self) -> usize {
        match self.instance_type.vcpus {
            ..4 => 29,
            4..16 => 58,
            _ => 234,
        }
    }
}
