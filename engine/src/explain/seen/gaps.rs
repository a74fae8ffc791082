//! What a message shows that the input lacks.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::base::quantity::Quantity;
use crate::base::{names, text};
use crate::cluster::WorkloadId;
use crate::cluster::class::PodClass;
use crate::cluster::pool::Pool;
use crate::explain::Explainer;
use crate::logs::message::{Cause, Entry, Filter, Requirement, Said, Taint, Types};
use crate::logs::{Logs, Seen, Target, wording};
use crate::manifest::model::{self, Operator};
use crate::scheduling::matching::tolerates;
use crate::scheduling::resources::show;

const MOST_GAPS: usize = 5;

impl Explainer<'_> {
    /// Whole sentences.
    pub(super) fn gaps(&self, seen: &Seen, workload: Option<WorkloadId>) -> Vec<String> {
        let given = workload.filter(|_| !matches!(seen.target, Target::Rebuilt(_)));
        let found = match &seen.message.said {
            said if said.is_final() => Vec::new(),
            Said::NoNode { nodes, filters } => self.unseen_nodes(*nodes, filters, workload),
            Said::NoPool(entries) => entries.iter().flat_map(|it| self.entry_gaps(it, given)).collect(),
            _ => Vec::new(),
        };
        let mut gaps = Vec::new();
        for gap in found {
            if gaps.len() < MOST_GAPS && !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
        gaps
    }

    pub(super) fn pool_named(&self, name: &str) -> Option<&Pool> {
        self.cluster.pools.iter().find(|it| !it.assumed && self.cluster.symbols[it.name()] == *name)
    }

    fn is_same_taint(&self, own: &model::Taint, logged: &Taint) -> bool {
        self.cluster.symbols[own.key] == logged.key && self.cluster.symbols[own.value] == logged.value
    }

    fn unseen_nodes(
        &self,
        nodes: u32,
        filters: &[(Option<u32>, Filter)],
        workload: Option<WorkloadId>,
    ) -> Vec<String> {
        let given = || self.cluster.nodes().map(|(_, node)| node).filter(|it| it.launch.is_none());
        let is_unseen =
            |taint: &&Taint| given().flat_map(|it| it.all_taints()).all(|it| !self.is_same_taint(it, taint));
        let taints = filters
            .iter()
            .filter_map(|(_, it)| if let Filter::Taint(taint) = it { taint.as_ref() } else { None });
        let taints: Vec<&Taint> = taints.filter(is_unseen).collect();
        let (known, mut gaps) = (given().count(), Vec::new());
        if self.workloads.is_empty() || (known >= nodes as usize && taints.is_empty()) {
            return gaps;
        }
        let what = if taints.iter().any(|it| it.value == "fargate") { "Fargate nodes" } else { "nodes" };
        let has = if known == 0 { "none".into() } else { format!("{known}") };
        gaps.push(format!("The event counts {}, and the input has {has}.", text::count(nodes, "node")));
        if !taints.is_empty() {
            let taints = text::or(taints.iter().map(|it| wording::taint(it)));
            gaps.push(format!("It shows {what} with the taint {taints}, which the input lacks."));
        }
        let has_filter = |wanted: Filter| filters.iter().any(|(_, it)| *it == wanted);
        if has_filter(Filter::Spread) {
            let exposure =
                self.exposures().into_iter().find(|it| workload.is_none_or(|own| own == it.workload));
            gaps.push(match exposure {
                Some(it) => format!(
                    "A node makes its zone count toward a spread even if its taint keeps the pod off. If one is in {}, where nothing can be launched for this pod, that is the likely cause: set nodeTaintsPolicy: Honor, or keep the pod to the pool's zones with node affinity.",
                    text::or(&it.others)
                ),
                None => "Those nodes and their pods count toward the spread, even in a zone where no pool launches.".into(),
            });
        }
        if filters.iter().all(|(_, it)| matches!(it, Filter::Insufficient(_))) {
            gaps.push("They were only full, so the pod may just have been waiting for its new node.".into());
        }
        if has_filter(Filter::VolumeZone) {
            gaps.push("The pod's volume is tied to a zone; paste its PersistentVolume and claim to see whether a pool launches there.".into());
        }
        gaps
    }

    /// `given` is the workload, if it is the input's own.
    fn entry_gaps(&self, entry: &Entry, given: Option<WorkloadId>) -> Vec<String> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let is_given = |it: &&Pool| !it.assumed && !self.is_logged(it.spec.meta.origin);
        let named = |it: &&Pool| entry.pool.as_ref().is_none_or(|name| symbols[it.name()] == *name);
        let pools: Vec<&Pool> = cluster.pools.iter().filter(is_given).filter(named).collect();
        let pool = entry.pool.as_ref().map_or("a pool".into(), |it| format!("pool {it}"));
        let class = given.map(|it| cluster.class(self.class_of(it)));
        let mut gaps = Vec::new();
        if entry.pool.is_some() && pools.is_empty() && cluster.pools.iter().any(|it| is_given(&it)) {
            gaps.push(format!("The log names {pool}, which the input lacks."));
        }
        for cause in &entry.causes {
            match cause {
                Cause::Taint(logged) => {
                    let mut own = cluster.pools.iter().filter(named).flat_map(|it| &it.spec.taints);
                    let (own, taint) =
                        (own.find(|it| self.is_same_taint(it, logged)), wording::taint(logged));
                    if own.is_none() && !pools.is_empty() {
                        gaps.push(format!(
                            "The log shows the taint {taint} on {pool}, which the input lacks."
                        ));
                    } else if own
                        .zip(class)
                        .is_some_and(|(own, class)| tolerates(&class.spec.tolerations, own, symbols))
                    {
                        gaps.push(format!("The input's pod tolerates {taint} and the log's did not, so it may be an older revision."));
                    }
                }
                Cause::Limits { .. } if !pools.is_empty() => {
                    if pools.iter().all(|it| it.spec.limits.is_empty()) {
                        gaps.push(format!("The log shows limits on {pool}, which the input lacks."));
                    } else if !self.has_given_nodes() {
                        gaps.push(format!(
                            "The nodes that {pool} already has use up its limits, and the input lacks them."
                        ));
                    }
                }
                Cause::Topology(rule)
                    if given.is_some() && !self.has_given_nodes() && !rule.counts.is_empty() =>
                {
                    let domains = text::and(rule.counts.iter().map(|(domain, _)| domain));
                    gaps.push(format!("The log counts {domains} as domains, through pools, nodes and running pods that the input may lack."));
                }
                Cause::Conflict { wanted, by_volume: true, .. }
                    if class.is_some_and(|it| it.volumes.is_empty()) =>
                {
                    gaps.push(format!(
                        "The log shows a volume that requires {}, which the input lacks.",
                        wording::requirement(wanted)
                    ));
                }
                Cause::Conflict { wanted, .. } if class.is_some_and(|it| !self.mentions(it, &wanted.key)) => {
                    gaps.push(format!("The log's pod requires {} and the input's does not: a volume or a webhook may add that.", wording::requirement(wanted)));
                }
                Cause::UnknownKey { key, .. } => {
                    let defines =
                        |it: &&Pool| symbols.find(key).is_some_and(|key| it.written.get(key).is_some());
                    if !pools.is_empty() && pools.iter().all(defines) {
                        gaps.push(format!("The input's pool defines {key} and the cluster's did not, so it may not have been applied."));
                    }
                }
                Cause::Types(types) => {
                    gaps.extend(pools.first().filter(|_| pools.len() == 1).and_then(|it| {
                        self.changed_pool(it, types).or_else(|| self.widened_pool(it, class?, types))
                    }));
                    gaps.extend(given.and_then(|it| self.changed_requests(it, entry, types)));
                }
                _ => {}
            }
        }
        gaps
    }

    fn mentions(&self, class: &PodClass, key: &str) -> bool {
        let terms = class.spec.required_terms.iter().chain(class.volumes.iter().flat_map(|it| &it.terms));
        let terms = terms.chain(class.spec.preferred_terms.iter().map(|(_, term)| term));
        let keys = terms.flat_map(|it| &it.expressions).map(|it| it.key.value);
        keys.chain(class.spec.node_selector.iter().map(|it| it.key))
            .any(|it| self.cluster.symbols[names::unalias(it)] == *key)
    }

    /// The log's list is within the pool's, so it has all the pool's keys and none but its values.
    fn changed_pool(&self, pool: &Pool, types: &Types) -> Option<String> {
        let symbols = &self.cluster.symbols;
        let is_foreign = |it: &&Requirement| {
            let own = symbols.find(&it.key).and_then(|key| pool.written.get(key));
            let refuses = |value: &String| {
                own.is_some_and(|own| {
                    symbols.find(value).map_or(!own.is_open(), |it| !own.allows(it, symbols))
                })
            };
            it.operator == Operator::In && it.values.iter().any(refuses)
        };
        let foreign = types.requirements.iter().find(is_foreign)?;
        Some(format!(
            "The log has {}, which pool {} of the input does not allow, so the cluster's pool differs from it.",
            wording::requirement(foreign),
            &symbols[pool.name()]
        ))
    }

    /// The log's list has all the values of the pool's, unless the pod narrows them.
    fn widened_pool(&self, pool: &Pool, class: &PodClass, types: &Types) -> Option<String> {
        let symbols = &self.cluster.symbols;
        let whole = types.requirements.iter().filter(|it| it.operator == Operator::In && it.others == 0);
        whole.filter(|it| !self.mentions(class, &it.key)).find_map(|logged| {
            let own = pool.spec.requirements.iter().find(|it| it.operator == Operator::In && symbols[it.key.value] == logged.key)?;
            let more = own.values.iter().map(|it| &symbols[it.value]).find(|&it| logged.values.iter().all(|value| value != it))?;
            Some(format!(
                "The log has {}, where the input's pool also allows {more}: the cluster's pool or pod is narrower.",
                wording::requirement(logged)
            ))
        })
    }

    fn changed_requests(&self, workload: WorkloadId, entry: &Entry, types: &Types) -> Option<String> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let requests = &cluster.class(self.class_of(workload)).requests;
        types.resources.as_ref()?.iter().filter(|(name, _)| name != "pods").find_map(|(name, total)| {
            let resource = symbols.find(name)?;
            let daemons = match &entry.overhead {
                Some(overhead) => overhead.iter().find(|(it, _)| it == name).map_or(Quantity::ZERO, |it| it.1),
                None => cluster.daemons.iter().fold(Quantity::ZERO, |sum, it| sum + it.requests.get(resource)),
            };
            let (logged, own) = (*total - daemons, requests.get(resource));
            let or_daemons = if entry.overhead.is_none() { " DaemonSets that the input lacks," } else { "" };
            (logged > own).then(|| {
                let [logged, own] = [logged, own].map(|it| show(resource, it, symbols));
                format!("The log's pod needs {logged} of {name} and the input's {own}: look for{or_daemons} an injected sidecar, a LimitRange or an older revision.")
            })
        })
    }
}

/// What could explain a disagreement, where nothing in particular shows.
pub(super) fn suspects(seen: &Seen, logs: &Logs) -> String {
    let reasons = || seen.message.said.entries().iter().filter_map(|it| it.types()?.reason);
    let causes = || seen.message.said.entries().iter().flat_map(|it| &it.causes);
    let suspects = match &seen.message.said {
        Said::LaunchFailed { .. } => {
            "The plan cannot see EC2's stock, the account's quotas, free addresses or IAM"
        }
        Said::ClaimRefused { .. } => {
            "The cluster's pool may have more labels than the input's, or its CRDs may be older than its controller"
        }
        Said::PoolUnused { .. } => {
            "The plan takes the node class to be ready and to have a subnet in each zone, and the cluster's may not"
        }
        said if said.is_final() => "No new node helps with what kube-scheduler reports",
        Said::NoNode { .. } => "It may only have been waiting for its node",
        _ if reasons().any(|it| it.advice.contains("subnet")) => {
            "The node class may have no subnet in that zone, EC2 may have just run out of capacity there, Karpenter may lack a price for the type, or this account's zone may not sell it"
        }
        _ if reasons().next().is_some() => {
            "The node class may leave less room or rule out types (kubelet reservations, disk size, AMI), have no subnet in a zone, or Karpenter's release may not know the type"
        }
        _ if causes().any(|it| matches!(it, Cause::UnknownKey { .. })) => {
            "The cluster's pool may lack that label, or its release of Karpenter may not know it"
        }
        _ => "The cluster's objects may differ from the input's, or the message may be older than they are",
    };
    let doubts = logs.doubts.first().filter(|_| matches!(seen.target, Target::Rebuilt(_)));
    format!("{suspects}.{}", doubts.map_or(String::new(), |it| format!(" Also, {it}.")))
}
