//! What dryfit says of a recording's scenario.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Context, Result};
use dryfit_engine::report::{Binding, CapacityType, Pass, Plan, Requirement, TypeList};
use dryfit_engine::{Catalog, Effort, Input, Simulation, Source};
use serde_json::{Value, json};

use super::objects::workload_of;
use super::outcome::{Claim, Counts, Fleet, Outcome, Verdicts, count};
use super::recording::Recording;

/// Whether the API server refuses a NodeClaim with these requirements.
fn breaks_crd(requirements: &[Requirement]) -> bool {
    let too_few = |it: &Requirement| it.operator == "In" && it.min_values > Some(it.values.len() as u32);
    requirements.len() > 100 || requirements.iter().any(too_few)
}

pub struct Prediction {
    pub plan: Plan,
    pub pass: Pass,
    /// Its failed pods include the ignored ones.
    pub outcome: Outcome,
    pub bound_first: Counts,
    simulation: Simulation,
    types: OnceCell<TypeList>,
}

impl Prediction {
    pub fn new(recording: &Recording, catalog: Arc<Catalog>) -> Result<Self> {
        let mut options = recording.options.clone();
        (options.passes, options.trace, options.fixes) = (Some(1), true, Effort::None);
        let documents: Vec<String> = recording.objects.iter().map(Value::to_string).collect();
        let input = Input::read(&[Source::new("scenario.yaml", documents.join("\n---\n"))]);
        let simulation = Simulation::run(input, catalog, &options)?;
        let mut plan = simulation.plan();
        let pass = plan.passes.take().into_iter().flatten().next().context("the plan has no pass")?;

        let workload = |pod: &String| workload_of(&recording.objects, pod);
        let placed = |binding: &Binding| {
            let new = plan.nodes.iter().find(|node| node.new && node.name == binding.node);
            // A static pool's new node has a random name, so it goes by its pool's.
            let node = new.and_then(|node| node.node_pool.as_ref()).unwrap_or(&binding.node);
            format!("{} on {node}", workload(&binding.pod))
        };
        let (refused, created): (Vec<_>, Vec<_>) =
            pass.claims.iter().partition(|claim| breaks_crd(&claim.requirements));
        let mut claims = Vec::new();
        for claim in created {
            let offered = claim.overrides.iter().map(|it| (it.instance_type.as_str(), it.zone.as_str()));
            let fleet =
                claim.overrides.first().map(|it| Fleet::new(it.capacity_type == CapacityType::Spot, offered));
            claims.push(Claim::new(
                &claim.node_pool,
                &json!(claim.requirements),
                &json!(claim.requests),
                fleet,
            )?);
        }
        claims.sort();
        let claimed: usize = pass.claims.iter().map(|claim| claim.pods.len()).sum();
        let verdicts = Verdicts {
            unready_pools: plan
                .pools
                .iter()
                .filter(|pool| !pool.ready)
                .map(|pool| pool.name.clone())
                .collect(),
            pods: (claimed + pass.nominated.len() + pass.failed.len() + pass.deferred.len()) as u32,
            failed: count(pass.failed.iter().map(workload)),
            deferred: pass.deferred.len() as u32,
            refused_claims: refused.len() as u32,
            nominated: Some(count(pass.nominated.iter().map(placed))),
            ..Verdicts::default()
        };
        let bound_first = count(pass.early_bindings.iter().map(placed));
        let outcome = Outcome { verdicts, claims };
        Ok(Self { plan, pass, outcome, bound_first, simulation, types: OnceCell::new() })
    }

    /// The price that ranks a type on a claim: that of its cheapest offering there.
    pub fn price(&self, claim: &Claim, instance_type: &str) -> Option<f64> {
        let types = &self.types.get_or_init(|| self.simulation.types()).types;
        let offerings = &types.iter().find(|it| it.name == instance_type)?.offerings;
        let open = offerings.iter().filter(|it| {
            let id =
                self.plan.zones.iter().find(|zone| zone.name == it.zone).and_then(|zone| zone.id.as_deref());
            claim.allows("topology.kubernetes.io/zone", &it.zone)
                && id.is_some_and(|id| claim.allows("topology.k8s.aws/zone-id", id))
                && json!(it.capacity_type)
                    .as_str()
                    .is_some_and(|it| claim.allows("karpenter.sh/capacity-type", it))
        });
        open.map(|it| it.hourly_price).min_by(f64::total_cmp)
    }
}
