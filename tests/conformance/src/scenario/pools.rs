//! NodePools, each with an EC2NodeClass of its own.

use serde_json::{Value, json};

use super::draft::*;
use super::{classes, nodes, placement};

const MOST_POOLS: usize = 4;

pub struct Pool {
    pub name: String,
    pub spec: Value,
    /// The `spec` of its class; null if the class is missing.
    pub class: Value,
    /// Whether it launches ordinary nodes for pods.
    pub general: bool,
    /// Whether a feature depends on its requirements staying as they are.
    pub settled: bool,
}

impl Pool {
    pub fn template(&mut self) -> &mut Value {
        &mut self.spec["template"]["spec"]
    }

    pub fn require(&mut self, requirement: Value) {
        push(&mut self.template()["requirements"], requirement);
    }

    pub fn drop_requirements(&mut self, key: &str) {
        self.template()["requirements"].as_array_mut().expect("a list").retain(|it| it["key"] != key);
    }

    pub fn names(&self, key: &str) -> bool {
        self.spec["template"]["spec"]["requirements"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|it| it["key"] == key)
    }

    pub fn label(&mut self, key: &str, value: &str) {
        self.spec["template"]["metadata"]["labels"][key] = json!(value);
    }

    pub fn objects(&self) -> Vec<Value> {
        let class = object("karpenter.k8s.aws/v1", "EC2NodeClass", &self.name, self.class.clone());
        let pool = object("karpenter.sh/v1", "NodePool", &self.name, self.spec.clone());
        if self.class.is_null() { vec![pool] } else { vec![class, pool] }
    }
}

pub fn class_ref(name: &str) -> Value {
    json!({"group": "karpenter.k8s.aws", "kind": "EC2NodeClass", "name": name})
}

/// A pool with no requirements.
pub fn add(draft: &mut Draft, name: &str) -> Option<usize> {
    let spec = json!({
        "template": {"spec": {"nodeClassRef": class_ref(name), "requirements": []}},
        "disruption": {"consolidateAfter": "Never", "budgets": [{"nodes": "0"}]},
    });
    let pool = Pool { name: name.into(), spec, class: classes::default(), general: false, settled: false };
    (draft.pools.len() < MOST_POOLS).then(|| draft.pools.push(pool))?;
    Some(draft.pools.len() - 1)
}

pub fn add_general(draft: &mut Draft) -> Option<usize> {
    let name = *["general", "batch", "services", "extra"].get(draft.pools.len())?;
    let at = add(draft, name)?;
    let capacity_types: [&[&str]; 3] = [&["on-demand"], &["spot"], &["spot", "on-demand"]];
    let requirements = [
        (70, expression(CATEGORY, "In", draft.pick(&[&["c", "m", "r"][..], &["c", "m"], &["m", "r", "t"]]))),
        (70, expression(CAPACITY_TYPE, "In", draft.pick(&capacity_types))),
        (25, expression(ARCH, "In", &[draft.pick(&["amd64", "amd64", "arm64"])])),
        (60, expression(CPU, "In", draft.pick(&[&["2", "4"][..], &["4", "8"], &["2", "4", "8", "16"]]))),
    ];
    for (percent, requirement) in requirements {
        if draft.chance(percent) {
            draft.pools[at].require(requirement);
        }
    }
    draft.pools[at].label("team", name);
    draft.pools[at].general = true;
    Some(at)
}

/// Replaces the requirements of the pool that is tried first, or failing that of another.
fn settle(draft: &mut Draft, requirements: Value) -> Option<usize> {
    let first = Some(draft.first_pool()).filter(|&at| !draft.pools[at].settled);
    let at = first.or_else(|| draft.pool_where(|pool| !pool.settled))?;
    draft.pools[at].template()["requirements"] = requirements;
    draft.pools[at].settled = true;
    Some(at)
}

fn narrow(draft: &mut Draft, choices: &[Value]) -> Option<()> {
    let at = draft.pool_where(|pool| !pool.settled).or_else(|| add_general(draft))?;
    let requirement = draft.pick(choices);
    draft.pools[at].require(requirement);
    Some(())
}

pub fn cut_600(draft: &mut Draft) -> Option<()> {
    let capacity_type = draft.pick(&["spot", "on-demand"]);
    settle(draft, json!([expression(CAPACITY_TYPE, "In", &[capacity_type])])).map(drop)
}

pub fn cut_60(draft: &mut Draft) -> Option<()> {
    settle(draft, json!([expression(CATEGORY, "In", &["c", "m", "r"])])).map(drop)
}

/// Metal and accelerated types, with or without ordinary ones to prefer.
pub fn exotic_types(draft: &mut Draft) -> Option<()> {
    let requirement = draft.pick(&[
        expression(CATEGORY, "In", &["g", "inf", "i"]),
        expression(CATEGORY, "In", &["g", "inf"]),
        expression(SIZE, "In", &["metal", "16xlarge"]),
    ]);
    settle(draft, json!([requirement])).map(drop)
}

pub fn spot_dearer_than_on_demand(draft: &mut Draft) -> Option<()> {
    let both = expression(CAPACITY_TYPE, "In", &["spot", "on-demand"]);
    settle(draft, json!([both, expression(CATEGORY, "In", &["c", "m"])]))?;
    let row =
        json!({"instanceType": draft.pick(&["c*", "*.large", "*"]), "capacityType": "spot", "price": 0.9});
    push(&mut draft.account["offerings"], row);
    Some(())
}

pub fn pool_not_in(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression(FAMILY, "NotIn", &["c6g", "m6g", "t4g"]),
        expression(SIZE, "NotIn", &["medium", "large"]),
        expression(ZONE, "NotIn", &[draft.zone()]),
        expression("karpenter.k8s.aws/instance-gpu-name", "NotIn", &["t4"]),
        expression("karpenter.k8s.aws/instance-cpu-manufacturer", "NotIn", &["amd"]),
    ];
    narrow(draft, &choices)
}

pub fn pool_exists(draft: &mut Draft) -> Option<()> {
    narrow(
        draft,
        &[exists(LOCAL_NVME, "Exists"), exists("karpenter.k8s.aws/instance-ebs-bandwidth", "Exists")],
    )
}

pub fn pool_does_not_exist(draft: &mut Draft) -> Option<()> {
    narrow(draft, &[exists(LOCAL_NVME, "DoesNotExist"), exists("example.com/tier", "DoesNotExist")])
}

pub fn pool_gt_lt(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression(GENERATION, "Gt", &["5"]),
        expression(GENERATION, "Lt", &["7"]),
        expression(CPU, "Lt", &["8"]),
        expression(MEMORY, "Gt", &["8192"]),
    ];
    narrow(draft, &choices)
}

pub fn pool_gte_lte(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression(GENERATION, "Gte", &["6"]),
        expression(CPU, "Gte", &["4"]),
        expression(CPU, "Lte", &["4"]),
        expression(MEMORY, "Lte", &["16384"]),
    ];
    narrow(draft, &choices)
}

pub fn pool_alias(draft: &mut Draft) -> Option<()> {
    let choices = [
        expression("beta.kubernetes.io/arch", "In", &["amd64"]),
        expression("beta.kubernetes.io/instance-type", "NotIn", &["c6g.large", "c6g.xlarge", "m6g.large"]),
        expression(LEGACY_ZONE, "In", &draft.zones(2)),
        expression(EBS_ZONE, "In", &draft.zones(2)),
    ];
    narrow(draft, &choices)
}

pub fn pool_zones(draft: &mut Draft) -> Option<()> {
    let ids = [draft.zones[0].id.clone(), draft.zones[2].id.clone()];
    let choices = [
        expression(ZONE, "In", &draft.zones(2)),
        expression(ZONE, "In", &draft.zones(1)),
        expression(ZONE_ID, "In", &ids),
    ];
    narrow(draft, &choices)
}

/// A custom key whose value the pod chooses, or else Karpenter.
pub fn open_custom_key(draft: &mut Draft) -> Option<()> {
    const KEY: &str = "example.com/shard";
    let (pool, group) = (draft.first_pool(), draft.group());
    let choices = [exists(KEY, "Exists"), expression(KEY, "NotIn", &["1"]), expression(KEY, "Gt", &["2"])];
    let requirement = draft.pick(&choices);
    draft.pools[pool].require(requirement);
    let wanted = draft.pick(&[expression(KEY, "In", &["5"]), expression(KEY, "In", &["1", "5", "7"])]);
    placement::require(draft, group, wanted);
    Some(())
}

/// Enough labels to bring a claim to about 100 requirements.
pub fn requirement_cap(draft: &mut Draft) -> Option<()> {
    let at = draft.pool();
    for label in 0..draft.number(84..=94) {
        draft.pools[at].label(&format!("l{label}"), "x");
    }
    Some(())
}

pub fn weights(draft: &mut Draft) -> Option<()> {
    if draft.pools.iter().filter(|pool| pool.general).count() < 2 {
        add_general(draft)?;
    }
    for at in 0..draft.pools.len() {
        if at == 0 || draft.chance(60) {
            draft.pools[at].spec["weight"] = json!(draft.pick(&[1, 10, 10, 50, 100]));
        }
    }
    Some(())
}

pub fn limits(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    let choices = [("cpu", "8"), ("cpu", "16"), ("cpu", "40"), ("memory", "32Gi"), ("memory", "100Gi")];
    let (resource, limit) = draft.pick(&choices);
    draft.pools[at].spec["limits"][resource] = json!(limit);
    if draft.chance(40) {
        nodes::add(draft, Some(at));
    }
    Some(())
}

pub fn node_limit(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    draft.pools[at].spec["limits"]["nodes"] = json!(draft.pick(&["1", "2", "3"]));
    if draft.chance(60) {
        nodes::add(draft, Some(at));
    }
    Some(())
}

pub fn taints(draft: &mut Draft) -> Option<()> {
    let (at, effect) = (draft.pool(), draft.pick(&["NoSchedule", "NoSchedule", "NoExecute"]));
    push(
        &mut draft.pools[at].template()["taints"],
        json!({"key": "dedicated", "value": "a", "effect": effect}),
    );
    let only_pool = draft.pools.iter().filter(|pool| pool.general).count() == 1;
    for group in 0..draft.groups.len() {
        let toleration = if draft.chance(if only_pool { 92 } else { 50 }) {
            draft.pick(&[
                json!({"key": "dedicated", "operator": "Equal", "value": "a", "effect": effect}),
                json!({"key": "dedicated", "value": "a"}),
                json!({"key": "dedicated", "operator": "Exists"}),
                json!({"operator": "Exists", "effect": effect}),
            ])
        } else {
            draft.pick(&[
                json!({"key": "dedicated", "value": "b"}),
                json!({"key": "dedicated", "operator": "Exists", "effect": "PreferNoSchedule"}),
            ])
        };
        push(&mut draft.groups[group].spec["tolerations"], toleration);
    }
    Some(())
}

pub fn prefer_no_schedule(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    push(
        &mut draft.pools[at].template()["taints"],
        json!({"key": "reluctant", "effect": "PreferNoSchedule"}),
    );
    Some(())
}

pub fn startup_taints(draft: &mut Draft) -> Option<()> {
    let at = draft.first_pool();
    add_startup_taint(&mut draft.pools[at]);
    Some(())
}

pub fn add_startup_taint(pool: &mut Pool) {
    pool.template()["startupTaints"] =
        json!([{"key": "example.com/agent-not-ready", "effect": "NoSchedule"}]);
}

pub fn min_values_strict(draft: &mut Draft) -> Option<()> {
    let choices = [(FAMILY, 2), (FAMILY, 5), (FAMILY, 9), (INSTANCE_TYPE, 4), (INSTANCE_TYPE, 15), (ZONE, 2)];
    add_min_values(draft, &choices);
    Some(())
}

/// The policy is the controller's, so it cannot be had beside the strict one.
pub fn min_values_best_effort(draft: &mut Draft) -> Option<()> {
    let asks = |pool: &Pool| pool.spec.to_string().contains("minValues");
    (!draft.pools.iter().any(asks)).then(|| draft.set("MIN_VALUES_POLICY", "BestEffort"))?;
    add_min_values(draft, &[(FAMILY, 8), (FAMILY, 30), (INSTANCE_TYPE, 20), (INSTANCE_TYPE, 50)]);
    Some(())
}

fn add_min_values(draft: &mut Draft, choices: &[(&str, u32)]) {
    let (at, (key, count)) = (draft.first_pool(), draft.pick(choices));
    draft.pools[at].require(json!({"key": key, "operator": "Exists", "minValues": count}));
}

pub fn static_pool(draft: &mut Draft) -> Option<()> {
    let at = add(draft, "static")?;
    draft.open_gate("StaticCapacity");
    let name = draft.common_type().name;
    draft.pools[at].spec["replicas"] = json!(draft.number(1..=2));
    draft.pools[at].require(expression(INSTANCE_TYPE, "In", &[name]));
    draft.pools[at].require(expression(CAPACITY_TYPE, "In", &["on-demand"]));
    if draft.chance(50) {
        nodes::add(draft, Some(at));
    }
    Some(())
}

/// It has the highest weight, so it would be used if it were ready.
pub fn pool_not_ready(draft: &mut Draft) -> Option<()> {
    let at = add(draft, "unready")?;
    let fault = draft.number(0..=4);
    let pool = &mut draft.pools[at];
    pool.spec["weight"] = json!(100);
    match fault {
        0 => pool.class = Value::Null,
        1 => pool.class["subnetSelectorTerms"] = json!([{"tags": {"karpenter.sh/discovery": "other"}}]),
        2 => pool.require(expression(CAPACITY_TYPE, "In", &["ondemand"])),
        3 => pool.require(expression("karpenter.k8s.aws/ec2nodeclass", "In", &["unready"])),
        _ => {
            add_startup_taint(pool);
            pool.template()["taints"] = pool.template()["startupTaints"].clone();
        }
    }
    Some(())
}
