//! Mistakes that neither the API server nor Karpenter catches. None needs a Pending pod to show.

mod families;
pub mod keys;
mod requirements;
pub mod selectors;
mod units;
pub mod values;

use alloc::vec::Vec;

use super::Explainer;
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Map, Set};
use crate::cluster::class::{PodClass, Role};
use crate::manifest::model::Expression;

/// A mistake that was copied into every workload needs telling only so often.
const MOST_OF_A_KIND: usize = 20;

/// One requirement or selector entry of the input.
struct Use<'a> {
    expression: Expression,
    /// Absent for a pool's.
    pod: Option<(&'a str, &'a PodClass)>,
    preferred: bool,
}

struct Linter<'a> {
    explainer: &'a Explainer<'a>,
    uses: Vec<Use<'a>>,
    /// The labels of the input's own nodes.
    on_nodes: Map<Sym, Set<Sym>>,
    findings: Vec<Finding>,
}

pub fn findings(explainer: &Explainer) -> Vec<Finding> {
    let mut on_nodes: Map<Sym, Set<Sym>> = Map::default();
    let given = explainer.cluster.nodes().filter(|(_, node)| node.launch.is_none());
    given
        .flat_map(|(_, node)| node.labels.iter())
        .for_each(|it| _ = on_nodes.entry(it.key).or_default().insert(it.value));
    let mut linter = Linter { explainer, uses: Vec::new(), on_nodes, findings: Vec::new() };
    linter.uses = linter.uses();
    let found = [
        linter.keys(),
        linter.values(),
        linter.contradictions(),
        linter.caps(),
        linter.units(),
        linter.resources(),
        linter.selectors(),
    ];
    for kind in found {
        linter.findings.extend(kind.into_iter().take(MOST_OF_A_KIND));
    }
    linter.findings
}

impl<'a> Linter<'a> {
    /// Each workload's id and template. Static pods are not scheduled.
    fn pods(&self) -> impl Iterator<Item = (&'a str, &'a PodClass)> + use<'a> {
        let Explainer { cluster, workloads, .. } = *self.explainer;
        workloads
            .iter()
            .filter(|it| it.role != Role::Static)
            .map(|it| (it.id.as_str(), cluster.class(it.class)))
    }

    fn uses(&self) -> Vec<Use<'a>> {
        let mut uses = Vec::new();
        for pool in &self.explainer.cluster.pools {
            let all = pool
                .spec
                .requirements
                .iter()
                .cloned()
                .chain(pool.spec.labels.iter().map(Expression::from_label));
            uses.extend(all.map(|expression| Use { expression, pod: None, preferred: false }));
        }
        for pod @ (_, class) in self.pods() {
            let volumes = class.volumes.iter().flat_map(|it| &it.terms);
            let terms =
                class.spec.required_terms.iter().chain(volumes).flat_map(|it| it.expressions.iter().cloned());
            let required = class
                .spec
                .node_selector
                .iter()
                .map(Expression::from_label)
                .chain(terms)
                .map(|it| (it, false));
            let preferred = class
                .spec
                .preferred_terms
                .iter()
                .flat_map(|(_, it)| &it.expressions)
                .map(|it| (it.clone(), true));
            uses.extend(required.chain(preferred).map(|(expression, preferred)| Use {
                expression,
                pod: Some(pod),
                preferred,
            }));
        }
        uses.retain(|it| !it.expression.origin.same(Origin::NONE));
        uses
    }
}

fn about(finding: Finding, pod: Option<(&str, &PodClass)>) -> Finding {
    Finding { workload: pod.map(|(id, _)| id.into()), ..finding }
}
