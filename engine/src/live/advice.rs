//! Which pods of a live cluster stay Pending and why, and what is wrong with its pools and classes.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::Situation;
use crate::base::{Map, Set};
use crate::cluster::{PodId, WorkloadId};
use crate::options::Options;
use crate::report::{Finding, Severity};
use crate::simulation::{Error, Simulation};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Advice {
    pub stranded: Vec<Stranded>,
    pub faults: Vec<Fault>,
}

/// Pods that stay Pending for one cause.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stranded {
    /// As `namespace/name`.
    pub pods: Vec<String>,
    pub finding: Finding,
}

/// An error or a warning about one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// `NodePool` or `EC2NodeClass`.
    pub kind: &'static str,
    pub name: String,
    pub finding: Finding,
}

impl Situation {
    /// Plans to the steady state, so a pod that only waits for a node is not among the stranded.
    pub fn advice(&self) -> Result<Advice, Error> {
        let (input, amendments) = self.read(true);
        let mut options = Options { corrected: self.settings.corrected, ..Options::default() };
        options.pack(self.settings.cheapest);
        let mut simulation = Simulation::run(input, self.catalog.clone(), &options)?;
        simulation.amend = Some(Arc::new(amendments));
        let mut findings = simulation.plan().findings;
        findings.retain(|it| it.severity != Severity::Note);
        Ok(Advice { stranded: stranded(&simulation, &findings), faults: faults(&simulation, &findings) })
    }
}

fn stranded(simulation: &Simulation, findings: &[Finding]) -> Vec<Stranded> {
    let (explainer, cluster) = (simulation.explainer(), &simulation.cluster);
    let mut by_workload: Map<&str, Vec<&Finding>> = Map::default();
    for finding in findings.iter().filter(|it| it.severity == Severity::Error && tells_of_pending(it)) {
        finding.workload.iter().for_each(|id| by_workload.entry(id).or_default().push(finding));
    }
    let names = |pods: &[PodId]| pods.iter().map(|&pod| cluster.pod_name(cluster.pod(pod))).collect();
    let mut stranded = Vec::new();
    for (position, workload) in simulation.workloads.iter().enumerate() {
        let pending = explainer.pending(WorkloadId::new(position));
        match by_workload.get(workload.id.as_str()).map_or(&[][..], Vec::as_slice) {
            [] => {}
            [only] => stranded.push(Stranded { pods: names(pending), finding: (*only).clone() }),
            several => {
                for alike in pending.chunk_by(|&a, &b| cluster.pod(a).class == cluster.pod(b).class) {
                    let cause = explainer.why_pending(alike[0], pending.len(), &mut Set::default());
                    let finding = match several.iter().find(|it| it.message.contains(&cause.text)) {
                        Some(&told) => told.clone(),
                        None => Finding {
                            code: cause.code.into(),
                            message: ["The pod stays Pending: ", &cause.text, "."].concat(),
                            locations: Vec::new(),
                            fixes: Vec::new(),
                            ..several[0].clone()
                        },
                    };
                    stranded.push(Stranded { pods: names(alike), finding });
                }
            }
        }
    }
    stranded.retain(|it| !it.pods.is_empty());
    stranded
}

/// A workload has other errors too, such as a claim's that is refused.
fn tells_of_pending(finding: &Finding) -> bool {
    [" stay Pending", " stays Pending"].iter().any(|it| finding.message.contains(it))
}

fn faults(simulation: &Simulation, findings: &[Finding]) -> Vec<Fault> {
    let (explainer, cluster) = (simulation.explainer(), &simulation.cluster);
    let mut faults: Vec<Fault> = Vec::new();
    // A plan leaves out a pool's finding where a pod's tells the same, but here each goes its own way.
    for (position, pool) in cluster.pools.iter().enumerate() {
        let others = (0..cluster.pools.len()).filter(|&it| it != position).collect();
        let own = explainer.pool_findings(&others);
        for own in simulation.locator().findings(own.iter().filter(|it| !simulation.is_allowed(it))) {
            let finding = findings.iter().find(|it| it.message == own.message).cloned().unwrap_or(own);
            faults.push(Fault { kind: "NodePool", name: cluster.symbols[pool.name()].into(), finding });
        }
    }
    let told = faults.len();
    for finding in findings.iter().filter(|it| it.workload.is_none()) {
        let object = finding.locations.first().and_then(|it| it.object.split_once('/'));
        let Some((kind, name)) = object else { continue };
        if let Some(kind) = ["NodePool", "EC2NodeClass"].into_iter().find(|&it| it == kind)
            && faults[..told].iter().all(|it| it.finding.message != finding.message)
        {
            faults.push(Fault { kind, name: name.into(), finding: finding.clone() });
        }
    }
    faults
}
