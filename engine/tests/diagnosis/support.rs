//! Planning many texts quickly.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::{fs, thread};

use dryfit_engine::report::{Finding, Plan, Severity};
use dryfit_engine::{Catalog, Effort, Input, Options, Simulation, Source};

/// The valid configurations, by file name.
pub static CONFIGURATIONS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnosis/configurations");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .map(|it| (it.file_name().unwrap().to_str().unwrap().into(), fs::read_to_string(&it).unwrap()))
        .collect()
});

pub fn catalog(region: &str) -> Arc<Catalog> {
    static PARSED: Mutex<BTreeMap<String, Arc<Catalog>>> = Mutex::new(BTreeMap::new());
    let parse = || {
        let path = format!("{}/../catalog-snapshots/{region}.txt", env!("CARGO_MANIFEST_DIR"));
        Arc::new(Catalog::parse(&fs::read_to_string(path).unwrap()).unwrap())
    };
    PARSED.lock().unwrap().entry(region.into()).or_insert_with(parse).clone()
}

pub fn plan(text: &str, region: &str, fixes: Effort) -> Plan {
    let mut options = Options::default();
    (options.region, options.fixes) = (Some(region.into()), fixes);
    let input = Input::read(&[Source::new("input.yaml", text)]);
    Simulation::run(input, catalog(region), &options).unwrap().plan()
}

/// Errors and warnings.
pub fn complaints(plan: &Plan) -> impl Iterator<Item = &Finding> {
    plan.findings.iter().filter(|finding| finding.severity != Severity::Note)
}

/// Maps on every core, and keeps the order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                loop {
                    let position = next.fetch_add(1, Ordering::Relaxed);
                    let Some(item) = items.get(position) else { break };
                    let result = work(item);
                    results.lock().unwrap().insert(position, result);
                }
            });
        }
    });
    results.into_inner().unwrap().into_values().collect()
}

/// A count or a range, from the environment.
pub fn seeds(variable: &str, count: u64) -> std::ops::Range<u64> {
    let asked = std::env::var(variable).unwrap_or(count.to_string());
    let (start, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let number = |text: &str| text.parse().unwrap_or_else(|_| panic!("{variable} is a count or a range"));
    number(start)..number(end)
}
