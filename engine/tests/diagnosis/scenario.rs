//! A configuration as trees that can be varied and edited. A YAML tag marks what was planted.

use serde::Deserialize;
use serde_yaml::Value;

use crate::random::Random;

pub type Kinds = &'static [&'static str];

pub const POOLS: Kinds = &["NodePool", "Provisioner"];
pub const CLASSES: Kinds = &["EC2NodeClass", "AWSNodeTemplate"];
pub const WORKLOADS: Kinds = &["Deployment", "StatefulSet", "Job", "CronJob", "Pod"];

/// The region that the configurations are written for.
pub const HOME: &str = "us-west-2";
/// Each has zones a, b and c.
pub const REGIONS: [&str; 6] =
    [HOME, "us-east-1", "us-east-2", "eu-west-1", "eu-central-1", "ap-southeast-2"];

#[derive(Clone)]
pub struct Scenario {
    pub objects: Vec<Value>,
    pub region: &'static str,
}

impl Scenario {
    pub fn parse(text: &str) -> Self {
        let documents = serde_yaml::Deserializer::from_str(text);
        Self { objects: documents.map(|it| Value::deserialize(it).unwrap()).collect(), region: HOME }
    }

    /// Other names, in another order.
    pub fn rename(&mut self, random: &Random) {
        let names: Vec<Value> = self.objects.iter().map(|it| it["metadata"]["name"].clone()).collect();
        let prefix = random.pick(&["", "prod-", "blue-", "team7-", "eks-"]);
        let suffix = random.pick(&["", "", "-v2", "-main", "-01"]);
        self.each_scalar(|_, value| {
            if value.is_string() && names.contains(value) {
                *value = format!("{prefix}{}{suffix}", text(value)).into();
            }
        });
        let turn = random.below(self.objects.len());
        self.objects.rotate_left(turn);
    }

    /// Other names, amounts and region. The result may no longer work.
    pub fn vary(&mut self, random: &Random) {
        self.rename(random);
        let region = random.pick(&REGIONS);
        self.region = region;
        self.each_scalar(|key, value| match (key, text(value)) {
            ("replicas" | "parallelism", _) if value.as_u64() > Some(3) => {
                *value = (value.as_u64().unwrap() + random.below(5) as u64).into();
            }
            ("cpu", "500m") => *value = random.pick(&["200m", "250m", "500m", "750m"]).into(),
            ("memory", "512Mi") => *value = random.pick(&["256Mi", "400Mi", "512Mi", "1536Mi"]).into(),
            (_, zone) if zone.starts_with(HOME) => *value = zone.replace(HOME, region).into(),
            _ => {}
        });
    }

    fn each_scalar(&mut self, mut change: impl FnMut(&str, &mut Value)) {
        fn visit(key: &str, value: &mut Value, change: &mut impl FnMut(&str, &mut Value)) {
            match value {
                Value::Mapping(map) => map.iter_mut().for_each(|(key, it)| visit(text(key), it, change)),
                Value::Sequence(items) => items.iter_mut().for_each(|it| visit(key, it, change)),
                scalar => change(key, scalar),
            }
        }
        self.objects.iter_mut().for_each(|it| visit("", it, &mut change));
    }

    /// Any value that passes `test`, in an object of these kinds, whose path ends with `path`. A path is
    /// written as `spec.taints.*`, and the empty one is the object itself.
    pub fn any_that(
        &mut self,
        random: &Random,
        kinds: Kinds,
        path: &str,
        test: impl Fn(&Value) -> bool,
    ) -> Option<&mut Value> {
        fn visit<'a>(
            value: &'a mut Value,
            at: String,
            wanted: &dyn Fn(&str, &Value) -> bool,
        ) -> Vec<&'a mut Value> {
            if wanted(&at, value) {
                return vec![value];
            }
            match value {
                Value::Mapping(map) => map
                    .iter_mut()
                    .flat_map(|(key, it)| visit(it, format!("{at}.{}", text(key)), wanted))
                    .collect(),
                Value::Sequence(items) => {
                    items.iter_mut().flat_map(|it| visit(it, format!("{at}.*"), wanted)).collect()
                }
                _ => Vec::new(),
            }
        }
        let ending = format!(".{path}");
        let wanted = |at: &str, value: &Value| (at == path || at.ends_with(&ending)) && test(value);
        let objects = self.objects.iter_mut().filter(|it| kinds.contains(&text(&it["kind"])));
        random.any(objects.flat_map(|it| visit(it, String::new(), &wanted)))
    }

    pub fn any(&mut self, random: &Random, kinds: Kinds, path: &str) -> Option<&mut Value> {
        self.any_that(random, kinds, path, |_| true)
    }

    /// A NodePool or an EC2NodeClass of the current API.
    pub fn v1(&mut self, random: &Random, kinds: Kinds) -> Option<&mut Value> {
        self.any_that(random, kinds, "", |it| text(&it["apiVersion"]).ends_with("/v1"))
    }

    /// A pool's `In` requirement on `key`.
    pub fn requirement(&mut self, random: &Random, key: &str) -> Option<&mut Value> {
        self.any_that(random, POOLS, "requirements.*", |it| it["key"] == key && it["operator"] == "In")
    }

    /// Gives a pool these requirements, in place of any on their keys.
    pub fn require(&mut self, random: &Random, items: &str) -> Option<()> {
        let (list, items) = (self.any(random, POOLS, "requirements")?.as_sequence_mut()?, yaml(items));
        let items = items.as_sequence()?;
        list.retain(|old| items.iter().all(|new| new["key"] != old["key"]));
        let at = random.below(list.len() + 1);
        list.splice(at..at, items.iter().cloned());
        Some(())
    }

    /// A workload's pod spec.
    pub fn pod(&mut self, random: &Random) -> Option<&mut Value> {
        self.any_that(random, WORKLOADS, "spec", |it| it.get("containers").is_some())
    }

    pub fn zone(&self, letter: char) -> String {
        format!("{}{letter}", self.region)
    }
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// Empty for anything but a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// As `!planted` does in text.
pub fn planted(value: impl Into<Value>) -> Value {
    use serde_yaml::value::{Tag, TaggedValue};
    Value::Tagged(Box::new(TaggedValue { tag: Tag::new("planted"), value: value.into() }))
}
