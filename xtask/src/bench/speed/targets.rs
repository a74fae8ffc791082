//! What the figures must reach, and what they aim at.

use super::workloads::Shape;
use super::{MEGABYTE, Measured};

struct Target {
    name: String,
    reached: f64,
    unit: &'static str,
    /// The aim is the harder of the two, which shows whether more is better.
    must: f64,
    aim: f64,
}

impl Target {
    fn reaches(&self, bound: f64) -> bool {
        if self.aim > self.must { self.reached >= bound } else { self.reached <= bound }
    }
}

/// Prints each target that the workloads bear on, and returns those that are missed.
pub fn judge(all: &[Measured]) -> Vec<String> {
    println!("\ntarget                                     reached     must      aim");
    let mut missed = Vec::new();
    for target in targets(all) {
        let Target { name, reached, unit, must, aim } = &target;
        let verdict = match (target.reaches(*must), target.reaches(*aim)) {
            (true, true) => "met",
            (true, false) => "met, short of the aim",
            (false, _) => "MISSED",
        };
        println!("{name:<38} {reached:>8.2} {unit:<2} {must:>8} {aim:>8}  {verdict}");
        missed.extend((!target.reaches(*must)).then_some(target.name));
    }
    missed
}

fn targets(all: &[Measured]) -> Vec<Target> {
    let mut targets = Vec::new();
    let mut add = |name, reached, unit, must, aim| targets.push(Target { name, reached, unit, must, aim });
    for (shape, must, aim) in [(Shape::Mixed, 200.0, 1000.0), (Shape::Distinct, 50.0, 200.0)] {
        let same = all.iter().filter(|it| it.workload.shape == shape);
        let finished = same.filter_map(|it| Some((it, it.karpenter.filter(|run| run.finished)?)));
        if let Some((it, karpenter)) = finished.max_by_key(|(it, _)| it.workload.pods) {
            let lead = karpenter.seconds / it.native.solve.seconds;
            add(format!("{}: Karpenter against native", it.workload), lead, "x", must, aim);
        }
    }
    for Measured { workload, native, .. } in all.iter().filter(|it| !it.workload.shape.is_bare_pods()) {
        add(format!("{workload}: solve"), native.solve.seconds * 1e3, "ms", 1000.0, 200.0);
        if let Some(peak) = native.peak {
            add(format!("{workload}: peak memory"), peak as f64 / MEGABYTE as f64, "MB", 500.0, 500.0);
        }
    }
    for small in all {
        let (shape, pods) = (small.workload.shape, small.workload.pods * 10);
        if let Some(large) = all.iter().find(|it| (it.workload.shape, it.workload.pods) == (shape, pods)) {
            let growth = large.native.solve.seconds / small.native.solve.seconds;
            add(format!("{}: against a tenth", large.workload), growth, "x", 13.0, 10.0);
        }
    }
    for Measured { workload, native, wasm, .. } in all {
        add(
            format!("{workload}: wasm against native"),
            wasm.solve.seconds / native.solve.seconds,
            "x",
            2.0,
            1.3,
        );
    }
    targets
}
