//! What a plan of the cheapest packing promises, judged from its report and that of Karpenter's.

use dryfit_engine::report::{CapacityType, Node, Plan};
use dryfit_engine::{Catalog, Options};

use crate::plain::Violation;

const CPUS: &str = "karpenter.k8s.aws/instance-cpu";

/// Both plans must have a trace. `options` are those of the cheapest.
pub fn check(
    karpenter: &Plan,
    cheapest: &Plan,
    options: &Options,
    catalog: &Catalog,
) -> Result<(), Violation> {
    let require = |holds: bool, rule, detail: String| holds.then_some(()).ok_or(Violation { rule, detail });
    for (old, new) in karpenter.workloads.iter().zip(&cheapest.workloads) {
        let detail = format!("{} has {} pods, not {}", old.id, new.scheduled, old.scheduled);
        require(old.kind == "DaemonSet" || new.scheduled >= old.scheduled, "fewer-pods", detail)?;
    }
    let (old, new) = (karpenter.summary.hourly_cost, cheapest.summary.hourly_cost);
    let places_more =
        cheapest.summary.scheduled > karpenter.summary.scheduled || buffered(cheapest) > buffered(karpenter);
    let is_sturdier = karpenter.nodes.iter().any(|node| is_fragile(karpenter, node, options, catalog));
    require(new <= old || places_more || is_sturdier, "dearer", format!("{new}, not {old}"))?;

    let packings = cheapest.packing.as_ref().expect("a plan of the cheapest packing compares the two");
    let bills =
        [packings.karpenter, packings.cheapest].map(|it| (it.scheduled, it.new_nodes, it.hourly_cost));
    let summaries =
        [karpenter, cheapest].map(|it| (it.summary.scheduled, it.summary.new_nodes, it.summary.hourly_cost));
    require(bills == summaries, "bills", format!("{bills:?}, not {summaries:?}"))?;
    require(packings.lower_bound <= new, "bound", format!("{} is above {new}", packings.lower_bound))?;

    // A static pool's claims have no pods, and leave the packing no choice.
    let packed = cheapest.passes.iter().flatten().flat_map(|it| &it.claims).filter(|it| !it.pods.is_empty());
    let names: Vec<&String> = packed.flat_map(|it| &it.node).collect();
    let fragile = cheapest
        .nodes
        .iter()
        .find(|it| is_fragile(cheapest, it, options, catalog) && names.contains(&&it.name));
    let warns = cheapest.findings.iter().any(|it| it.code == "fragile-node");
    require(fragile.is_some() == warns, "fragile-node", format!("{fragile:?}, and warns = {warns}"))
}

fn is_fragile(plan: &Plan, node: &Node, options: &Options, catalog: &Catalog) -> bool {
    if !node.new || node.capacity_type == Some(CapacityType::Reserved) {
        return false;
    }
    let cpus = node.labels.as_ref().and_then(|it| it.get(CPUS)?.parse::<u32>().ok());
    let is_too_large = |cpus| options.max_node_cpu.is_some_and(|most| cpus > Some(most));
    let claims = plan.passes.iter().flatten().flat_map(|it| &it.claims);
    let mut offered = claims.filter(|it| it.node.as_ref() == Some(&node.name)).flat_map(|it| &it.overrides);
    is_too_large(cpus)
        || (node.capacity_type == Some(CapacityType::Spot)
            && (node.candidate_types < options.min_spot_types
                || offered
                    .any(|it| is_too_large(catalog.instance_type(&it.instance_type).map(|it| it.vcpus)))))
}

/// A buffer's virtual pods are never bound, so those that the last pass has room for count as placed.
fn buffered(plan: &Plan) -> usize {
    let Some(last) = plan.passes.iter().flatten().last() else { return 0 };
    let launched = last.claims.iter().filter(|it| it.node.is_some()).flat_map(|it| &it.pods);
    let buffers = || plan.workloads.iter().filter(|it| it.kind == "CapacityBuffer");
    let is_virtual = |pod: &&String| buffers().any(|it| pod.starts_with(&it.id));
    launched.chain(last.nominated.iter().map(|it| &it.pod)).filter(is_virtual).count()
}
