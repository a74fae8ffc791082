//! A lower bound from HiGHS, which shares nothing with the engine's search but sizes and prices.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dryfit_engine::Simulation;
use dryfit_engine::live::amount;
use dryfit_engine::report::{Plan, PriceSource, ResourceList};
use serde_json::{Value, json};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/price/bound.py");
const RESOURCES: [&str; 4] = ["cpu", "memory", "pods", "nvidia.com/gpu"];

/// In thousandths, which are whole.
fn size(list: &ResourceList) -> [i64; 4] {
    RESOURCES
        .map(|name| list.get(name).and_then(|it| amount(it)).map_or(0, |it| (it * 1000.0).round() as i64))
}

/// The pods, and each type's price and room. It takes every DaemonSet to run on every node.
pub fn problem(simulation: &Simulation, plan: &Plan) -> Value {
    let (daemons, pods): (Vec<_>, Vec<_>) = plan.workloads.iter().partition(|it| it.kind == "DaemonSet");
    let has_subnet = |zone: &str| plan.zones.iter().any(|it| it.name == zone && it.launchable);
    let types = simulation.types().types.into_iter().filter_map(|it| {
        let sold = it
            .offerings
            .iter()
            .filter(|it| has_subnet(&it.zone) && it.price_source != PriceSource::Unpublished);
        let (price, mut room) = (sold.map(|it| it.hourly_price).reduce(f64::min)?, size(&it.allocatable));
        for daemon in &daemons {
            room.iter_mut().zip(size(&daemon.requests)).for_each(|(room, taken)| *room -= taken);
        }
        Some(json!({"price": price, "room": room}))
    });
    let pods = pods.iter().map(|it| json!({"count": it.scheduled, "size": size(&it.requests)}));
    json!({"types": Vec::from_iter(types), "pods": Vec::from_iter(pods)})
}

/// The answer is kept beside `file`, and stands while the problem and the script stay the same.
pub fn bound(python: &Path, problem: &Value, file: &Path) -> Result<f64> {
    let question = json!({"problem": problem, "script": fs::read_to_string(SCRIPT)?}).to_string();
    let answer = file.with_extension("bound");
    if !(answer.exists() && fs::read_to_string(file).is_ok_and(|known| known == question)) {
        fs::create_dir_all(file.parent().context("the file has no folder")?)?;
        if answer.exists() {
            fs::remove_file(&answer)?;
        }
        fs::write(file, question)?;
        let output = Command::new(python).arg(SCRIPT).arg(file).output().context("could not start Python")?;
        ensure!(output.status.success(), "HiGHS failed: {}", String::from_utf8_lossy(&output.stderr));
        fs::write(&answer, output.stdout)?;
    }
    Ok(fs::read_to_string(answer)?.trim().parse()?)
}
