//! Plans a demo's text as `<dryfit-demo>` would.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use dryfit_engine::report::Plan;
use dryfit_engine::{Catalog, Input, Options, Simulation, Source};

pub fn plan(text: &str, options: &Options) -> Plan {
    simulate(text, options).plan()
}

pub fn simulate(text: &str, options: &Options) -> Simulation {
    static CATALOGS: Mutex<BTreeMap<String, Arc<Catalog>>> = Mutex::new(BTreeMap::new());
    let input = Input::read_with(&[Source::new("demo.yaml", text)], "default", options);
    let parse = |region: &String| {
        Arc::new(Catalog::parse(&crate::read(&format!("catalog-snapshots/{region}.txt"))).unwrap())
    };
    let catalog = CATALOGS.lock().unwrap().entry(input.region(options)).or_insert_with_key(parse).clone();
    Simulation::run(input, catalog, options).unwrap()
}

/// From the element's attributes, as in `region="eu-west-1" corrected`.
pub fn options_of_attributes(attributes: &str) -> Options {
    let mut options = Options::default();
    options.lenient = true;
    let mut rest = attributes.trim_start();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find([' ', '=']).unwrap_or(rest.len()));
        let quoted = after.strip_prefix("=\"").and_then(|it| it.split_once('"'));
        let (value, after) = quoted.unwrap_or(("", after));
        match name {
            "region" => options.region = Some(value.into()),
            "karpenter-version" => options.karpenter_version = Some(value.into()),
            "corrected" => options.corrected = true,
            "no-spot" => options.no_spot = true,
            "passes" => options.passes = Some(value.parse().unwrap()),
            "zone-down" => options.zones_down.push(value.into()),
            "packing" => options.packing = serde_json::from_value(value.into()).unwrap(),
            "max-node-cpu" => options.max_node_cpu = Some(value.parse().unwrap()),
            "min-spot-types" => options.min_spot_types = Some(value.parse().unwrap()),
            "set" => {
                let pairs = value.split_whitespace().map(|pair| pair.split_once('=').unwrap());
                options.set = pairs.map(|(name, it)| (name.into(), it.into())).collect();
            }
            "view" | "workload" | "pool" | "readonly" | "label" => {}
            _ => panic!("cannot test a demo with `{rest}`"),
        }
        rest = after.trim_start();
    }
    options
}

/// The attributes that stand for flags with values, as in `--packing cheapest`.
pub fn attributes_of_flags(flags: &str) -> String {
    let attribute = |flag: &str| {
        let (name, value) = flag.trim().split_once(' ').expect("a flag and its value");
        format!("{name}=\"{value}\"")
    };
    flags.split("--").skip(1).map(attribute).collect::<Vec<_>>().join(" ")
}
