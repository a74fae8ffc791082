//! Verdicts that hang on something that was not pasted.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::request_origin;
use super::remedies::topology::confine;
use super::{Explainer, wording};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{Map, names, text};
use crate::cluster::class::Role;
use crate::cluster::node::Node;
use crate::cluster::{NodeId, WorkloadId};
use crate::supply::TypeSet;

/// About what a network plugin, kube-proxy, a storage driver and a log agent request together.
const USUAL_DAEMONS: [(Sym, Quantity); 2] =
    [(names::CPU, Quantity(200)), (names::MEMORY, Quantity::mebi(300))];
const MOST_NOTES: usize = 3;

/// A hard spread that leaves out a zone, in an input with no Nodes.
pub struct Exposure {
    pub workload: WorkloadId,
    pub spread: usize,
    /// The zones that it leaves out, and those that it uses.
    pub others: Vec<String>,
    used: Vec<String>,
}

impl Exposure {
    /// A node that takes no pod, as Fargate's do not, and that still makes its zone count.
    pub fn stray_node(&self) -> String {
        format!(
            "{{apiVersion: v1, kind: Node, metadata: {{name: stray, labels: {{topology.kubernetes.io/zone: {}, kubernetes.io/arch: amd64}}}}, \
             spec: {{taints: [{{key: eks.amazonaws.com/compute-type, value: fargate, effect: NoSchedule}}]}}}}",
            self.others[0]
        )
    }
}

impl Explainer<'_> {
    fn placed(&self) -> impl Iterator<Item = WorkloadId> {
        let ids = (0..self.workloads.len())
            .filter(|&at| self.workloads[at].role == Role::Regular)
            .map(WorkloadId::new);
        ids.filter(|&id| {
            self.pending(id).is_empty() && self.outcome.relaxations.contains_key(&self.class_of(id))
        })
    }

    pub fn exposures(&self) -> Vec<Exposure> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        if cluster.nodes().any(|(_, node)| node.launch.is_none()) {
            return Vec::new();
        }
        let exposure = |workload: WorkloadId| {
            let class = self.class_of(workload);
            let spread = cluster
                .class(class)
                .spec
                .spreads
                .iter()
                .position(|it| it.hard && it.topology_key.value == names::ZONE)?;
            let used: Vec<_> = self.domains(class, spread).iter().map(|it| it.name).collect();
            // Where the cluster has no subnet, it is unlikely to have nodes.
            let stated = &cluster.supply.scenario.subnets;
            let others = cluster.supply.zones.iter().filter(|zone| !zone.local && !used.contains(&zone.name));
            let mut others: Vec<_> = others
                .map(|zone| {
                    (stated.iter().all(|it| it.zone.value != zone.name), String::from(&symbols[zone.name]))
                })
                .collect();
            others.order();
            let used = used.iter().map(|&it| symbols[it].into()).collect();
            (!others.is_empty()).then(|| Exposure {
                workload,
                spread,
                others: others.into_iter().map(|it| it.1).collect(),
                used,
            })
        };
        self.placed().filter_map(exposure).take(MOST_NOTES).collect()
    }

    /// `stranded` pods stay Pending once [`Exposure::stray_node`] is there.
    pub fn exposure_finding(&self, exposure: &Exposure, stranded: u32) -> Finding {
        let (symbols, spec) =
            (&self.cluster.symbols, &self.cluster.class(self.class_of(exposure.workload)).spec);
        let message = format!(
            "No Nodes were given. If the cluster has one in {}, even a Fargate node, that zone counts toward the spread of {}, nothing can be launched there, and {} would stay Pending.",
            text::or(&exposure.others),
            self.subject(exposure.workload),
            text::count(stranded, "pod"),
        );
        let spread = &spec.spreads[exposure.spread];
        let honor = Change::Set(Spot::at(spread.origin).key("nodeTaintsPolicy"), "Honor".into());
        let honor = Remedy::new(
            Intent::Spelled,
            "Set nodeTaintsPolicy: Honor, so that tainted nodes stop counting.".into(),
            [honor],
        );
        let used: Vec<&str> = exposure.used.iter().map(String::as_str).collect();
        let remedies = [
            confine(spec, exposure.spread, &used, symbols),
            honor.assuming(["every node there has a taint that the pod does not tolerate".into()]),
        ];
        let id = &self.workloads[exposure.workload.index()].id;
        Finding::note("depends-on-nodes", message)
            .about(id)
            .at(spread.topology_key.origin)
            .mended_by(remedies)
    }

    /// Pods that no type of their pool could hold beside the usual DaemonSets.
    pub fn narrow_fits(&self) -> Vec<Finding> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let hosts =
            cluster.pods().filter_map(|(_, pod)| Some((cluster.class(pod.class).workload, pod.node?)));
        let hosts: Map<WorkloadId, NodeId> = hosts.collect();
        let narrow = |workload: WorkloadId| {
            let class = cluster.class(self.class_of(workload));
            let spare = |pool: usize, types: &TypeSet| {
                let left = USUAL_DAEMONS.map(|(it, usual)| {
                    (it, cluster.pools[pool].room.most(it, types) - class.requests.get(it), usual)
                });
                left.into_iter().find(|&(_, spare, usual)| spare < usual)
            };
            // The funnels are worth working out only for a pod that nearly fills its node.
            let fills = |node: &Node| {
                USUAL_DAEMONS
                    .iter()
                    .any(|&(it, usual)| class.requests.get(it) + usual > node.allocatable.get(it))
            };
            hosts.get(&workload).map(|&it| cluster.node(it)).filter(|it| it.launch.is_some() && fills(it))?;
            let funnels = (0..cluster.pools.len())
                .map(|pool| self.funnel(workload, pool))
                .filter(|it| !it.survivors.is_clear());
            let (resource, spare, _) = funnels
                .map(|it| spare(it.pool, &it.survivors))
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .max_by_key(|it| it.1)?;
            let [_, spare] = wording::amounts(resource, [spare, spare], symbols);
            let message = format!(
                "No DaemonSets were given. {} leaves only {spare} of {} on the roomiest type that it can use, so DaemonSets that request more would keep it Pending.",
                self.pods_of("A pod", workload),
                wording::resource(resource, symbols),
            );
            Some(
                Finding::note("depends-on-daemonsets", message)
                    .about(&self.workloads[workload.index()].id)
                    .at(request_origin(class, resource)),
            )
        };
        self.placed().filter(|_| cluster.daemons.is_empty()).filter_map(narrow).take(MOST_NOTES).collect()
    }
}
