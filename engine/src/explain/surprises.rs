//! Plans that work, and that people do not expect.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::funnel::{self, Funnel, Question, Test};
use super::reasons::Reasons;
use super::{Explainer, wording};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::base::{Map, names, text};
use crate::cluster::class::Role;
use crate::cluster::node::Node;
use crate::cluster::{ClassId, NodeId, WorkloadId};
use crate::manifest::model::{AffinityTerm, NodeTerm};
use crate::scheduling::resources::Resources;
use crate::solve::form::Form;

/// Of each kind. More would bury the answer.
const MOST_NOTES: usize = 3;
/// More passes than this are slow enough to be noticed.
const MANY_PASSES: u32 = 3;
/// A node with this many vCPUs is larger than most people expect for small pods.
const LARGE: u32 = 32;

/// A workload, and the new node of each of its pods that is on one.
type Landing = (WorkloadId, Vec<NodeId>);

impl Explainer<'_> {
    pub fn surprises(&self) -> Vec<Finding> {
        let cluster = self.cluster;
        let mut nodes: Map<WorkloadId, Vec<NodeId>> = Map::default();
        for (_, pod) in cluster.pods().filter(|(_, pod)| cluster.class(pod.class).role == Role::Regular) {
            if let Some(node) = pod.node.filter(|&it| cluster.node(it).launch.is_some()) {
                nodes.entry(cluster.class(pod.class).workload).or_default().push(node);
            }
        }
        let mut landings: Vec<Landing> = nodes.into_iter().collect();
        landings.order_by_key(|it| it.0);
        let each = |note: fn(&Self, &Landing) -> Option<Finding>| {
            landings
                .iter()
                .filter_map(move |it| Some(note(self, it)?.about(&self.workloads[it.0.index()].id)))
                .take(MOST_NOTES)
        };
        let mut findings: Vec<Finding> =
            [Self::skipped_pool, Self::dropped_preference, Self::costly_preference]
                .into_iter()
                .flat_map(each)
                .collect();
        findings.extend(self.large_node());
        findings.extend(self.open_choice(&landings, names::ARCH));
        findings.extend(self.open_choice(&landings, names::CAPACITY_TYPE));
        findings.extend(self.many_passes());
        findings
    }

    fn forms(&self, class: ClassId, relaxations: usize) -> Vec<Form<'_>> {
        let all = Form::all(self.cluster, class);
        Form::last_resorts(all.get(relaxations..=relaxations).unwrap_or(&all), &self.cluster.symbols)
    }

    fn skipped_pool(&self, (workload, nodes): &Landing) -> Option<Finding> {
        let (cluster, class) = (self.cluster, self.class_of(*workload));
        let weight = |pool: usize| cluster.pools[pool].spec.weight.map_or(0, |it| it.value);
        let used = nodes
            .iter()
            .filter_map(|&it| cluster.node(it).pool)
            .max()
            .filter(|&it| cluster.pools[it].provisions())?;
        let heavier =
            (0..used).filter(|&it| weight(it) > weight(used) && cluster.pools[it].spec.replicas.is_none());
        let forms = self.forms(class, self.outcome.relaxations.get(&class).copied().unwrap_or(0));
        let mut funnels = heavier
            .flat_map(|pool| forms.iter().map(move |form| (pool, form)))
            .map(|(pool, form)| {
                Funnel::new(
                    cluster,
                    Question { form: Some(form), limits: &self.limits_at_end[pool], ..Question::about(pool) },
                )
            })
            .peekable();
        funnels.peek()?;
        let funnel = funnel::furthest(funnels);
        let shares = nodes
            .iter()
            .flat_map(|&it| &cluster.usage(it).pods)
            .map(|&it| cluster.class_of(it))
            .any(|it| it.workload != *workload && it.role == Role::Regular);
        let (why, origins) = match self.cause(&funnel, 0) {
            Some(cause) => (cause.text, cause.origins),
            None if shares => ("they fitted on a node that other pods needed anyway, and Karpenter fills those before it looks at weights".into(), Vec::new()),
            None => ("its limits, as they stood in that pass, or the pods' topology rules kept them out".into(), Vec::new()),
        };
        let [used, skipped] =
            [used, funnel.pool].map(|it| wording::pool(&cluster.pools[it], &cluster.symbols));
        let message =
            format!("{} gets nodes of {used}, not of the heavier {skipped}: {why}.", self.subject(*workload));
        Some(Finding::note("heavier-pool-skipped", message).at_all(origins))
    }

    fn dropped_preference(&self, (workload, _): &Landing) -> Option<Finding> {
        let (cluster, symbols, class) = (self.cluster, &self.cluster.symbols, self.class_of(*workload));
        let &(most, pods) = self.outcome.relaxed.get(&class)?;
        let (forms, spec) = (Form::all(cluster, class), &cluster.class(class).spec);
        // The last to go is the one that was in the way.
        let (before, after) = (&forms.get(most - 1)?.stage, &forms.get(most)?.stage);
        let gone = |before: &[usize], after: &[usize]| before.iter().copied().find(|it| !after.contains(it));
        let on = |what: &str, key: At<Sym>| {
            (
                format!("{what} on {}", &symbols[key.value]),
                key.origin,
                "no domain that it can use is left to meet it",
            )
        };
        let terms =
            |term: &NodeTerm| text::and(term.expressions.iter().map(|it| wording::expression(it, symbols)));
        let unmet = "no node can meet it together with the pod's other rules";
        let (what, origin, fallback) = (gone(&before.affinity, &after.affinity)
            .map(|it| on("preferred pod affinity", spec.affinity[it].topology_key)))
        .or(gone(&before.anti_affinity, &after.anti_affinity)
            .map(|it| on("preferred pod anti-affinity", spec.anti_affinity[it].topology_key)))
        .or(gone(&before.spreads, &after.spreads)
            .map(|it| on("ScheduleAnyway spread", spec.spreads[it].topology_key)))
        .or(gone(&before.preferred_terms, &after.preferred_terms)
            .map(|it| &spec.preferred_terms[it].1)
            .map(|it| (format!("preference for {}", terms(it)), it.origin, unmet)))
        .or((before.term < after.term)
            .then(|| &spec.required_terms[before.term])
            .map(|it| (format!("node-affinity term {}", terms(it)), it.origin, unmet)))?;
        let pools = (0..cluster.pools.len()).filter(|&it| cluster.pools[it].provisions());
        let funnels = pools.map(|pool| {
            Funnel::new(
                cluster,
                Question {
                    form: forms.get(most - 1),
                    limits: &self.limits_at_end[pool],
                    ..Question::about(pool)
                },
            )
        });
        let closest = funnel::furthest(funnels);
        let why = self.cause(&closest, 0).map_or(fallback.into(), |it| {
            format!("in {}, {}", wording::pool(&cluster.pools[closest.pool], symbols), it.text)
        });
        let message = format!(
            "Karpenter drops the {what} for {}: {why}.",
            self.pods_of(&text::count(pods, "pod"), *workload)
        );
        Some(Finding::note("preference-dropped", message).at(origin))
    }

    fn costly_preference(&self, (workload, nodes): &Landing) -> Option<Finding> {
        let (cluster, id) = (self.cluster, self.class_of(*workload));
        let class = cluster.class(id);
        let terms =
            class.spec.anti_affinity.iter().zip(&class.anti_affinity).filter(|(it, _)| it.weight.is_some());
        let spreads = class
            .spec
            .spreads
            .iter()
            .zip(&class.spreads)
            .filter(|(it, _)| !it.hard && it.max_skew.value == 1);
        let mut rules = terms
            .map(|(it, selector)| ("preferred anti-affinity", it.topology_key, selector))
            .chain(spreads.map(|(it, selector)| ("ScheduleAnyway spread", it.topology_key, selector)));
        let (what, key, _) = rules.find(|(_, key, selector)| {
            key.value == names::HOSTNAME && cluster.selectors.selects(**selector, id)
        })?;
        let could_share = |&it: &NodeId| {
            cluster.usage(it).requested.plus(&class.requests).fits_in(&cluster.node(it).allocatable)
        };
        (nodes.len() > 2 && !cluster.settings.ignore_preferences && nodes.iter().all(could_share))
            .then_some(())?;
        let message = format!(
            "The pods of {} could share nodes, but get {} of their own: Karpenter treats their {what} on the hostname as a rule for as long as it can launch for it.",
            self.subject(*workload),
            nodes.len()
        );
        Some(Finding::note("preference-adds-nodes", message).at(key.origin))
    }

    /// For the dearest new node, if its pods seem to fit a smaller size.
    fn large_node(&self) -> Option<Finding> {
        let (cluster, symbols, types) =
            (self.cluster, &self.cluster.symbols, &self.cluster.supply.catalog.types);
        let (id, node) = cluster
            .nodes()
            .filter(|(_, it)| it.launch.is_some())
            .min_by_key(|(_, it)| Reverse(it.launch.as_ref().map(|it| it.price)))?;
        let (pool, usage) = (node.pool.filter(|&it| cluster.pools[it].provisions())?, cluster.usage(id));
        let own = &types[cluster.supply.find(&symbols[node.labels.get(names::INSTANCE_TYPE)?])?];
        let pods: Vec<_> =
            usage.pods.iter().filter(|&&it| cluster.class_of(it).role == Role::Regular).collect();
        let (class, wanted) =
            (cluster.pod(**pods.first()?).class, usage.requested.minus(&usage.daemon_requested));
        let [cpu, memory] =
            [names::CPU, names::MEMORY].map(|it| wording::amounts(it, [wanted.get(it)], symbols)[0].clone());
        let lead = format!(
            "Node {} is {}, for {} that {} {cpu} CPU and {memory} of memory",
            &symbols[node.name],
            own.name,
            text::count(pods.len(), "pod"),
            if pods.len() == 1 { "requests" } else { "request" }
        );

        let seems_enough = |&index: &usize| {
            let it = &types[index];
            it.name.split('.').next() == own.name.split('.').next()
                && it.memory_mib < own.memory_mib
                && wanted.get(names::CPU) <= Quantity::units(it.vcpus.into())
                && wanted.get(names::MEMORY) <= Quantity::mebi(it.memory_mib.into())
        };
        let Some(smaller) = (0..types.len()).filter(seems_enough).max_by_key(|&it| types[it].memory_mib)
        else {
            let largest = pods.iter().map(|&&it| cluster.class_of(it).requests.get(names::CPU)).max()?;
            let message = format!(
                "{lead}. Karpenter packs a batch of pods onto as few nodes as the pool's largest types allow; a requirement on instance-cpu gives smaller ones."
            );
            return (own.vcpus >= LARGE && largest.0.saturating_mul(8) <= wanted.get(names::CPU).0)
                .then(|| Finding::note("large-node", message));
        };
        let (why, origins) = self.why_not_smaller(node, pool, class, smaller, &wanted)?;
        Some(Finding::note("large-node", format!("{lead}. {} {why}.", types[smaller].name)).at_all(origins))
    }

    fn why_not_smaller(
        &self,
        node: &Node,
        pool: usize,
        class: ClassId,
        smaller: usize,
        wanted: &Resources,
    ) -> Option<(String, Vec<Origin>)> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let forms = self.forms(class, self.outcome.relaxations.get(&class).copied().unwrap_or(0));
        let funnel = Funnel::new(cluster, Question { form: forms.first(), ..Question::about(pool) });
        let (reasons, left) = (Reasons::new(cluster, &funnel), cluster.pools[pool].room.left(smaller));
        let ruled_out = funnel
            .steps
            .iter()
            .position(|it| it.rejected.contains(smaller) && !matches!(it.test, Test::Resource(..)));
        let short = wanted
            .nonzero()
            .find(|&(resource, amount)| amount > left.get(resource))
            .map(|(resource, _)| resource);
        // A node that is well used needs no excuse for the requirement that chose it.
        let idle = [names::CPU, names::MEMORY]
            .iter()
            .all(|&it| wanted.get(it).0.saturating_mul(4) < node.allocatable.get(it).0);
        match (ruled_out, short) {
            (Some(step), _) => {
                let (why, origin) = reasons.reason(step, smaller);
                idle.then(|| (format!("would do, but is ruled out: {why}"), [origin].into()))
            }
            (None, Some(resource)) => {
                let [_, has] =
                    wording::amounts(resource, [wanted.get(resource), left.get(resource)], symbols);
                let why = format!(
                    "has only {has} {} for pods: {}",
                    wording::resource(resource, symbols),
                    reasons.sum(smaller, resource)
                );
                Some((why, reasons.sum_origins(smaller, resource)))
            }
            (None, None) => None,
        }
    }

    /// An architecture or a capacity type that nothing constrains goes to the cheapest.
    fn open_choice(&self, landings: &[Landing], key: Sym) -> Option<Finding> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let cheap = symbols.find(if key == names::ARCH { "arm64" } else { "spot" })?;
        let open = |&id: &NodeId| {
            let (node, pool) = (cluster.node(id), &cluster.pools[cluster.node(id).pool?]);
            let unchosen = pool.written.get(key).is_none()
                && (key != names::ARCH
                    || cluster.types_of(pool).values_among(key, &pool.eligible).count() > 1);
            (unchosen && node.labels.get(key) == Some(cheap)).then_some(pool)
        };
        let silent = |workload: WorkloadId| {
            Form::all(cluster, self.class_of(workload))[0].requirements.get(key).is_none()
        };
        let hit: Vec<_> = landings
            .iter()
            .filter_map(|(workload, nodes)| {
                Some((*workload, nodes.iter().find_map(open).filter(|_| silent(*workload))?))
            })
            .collect();
        let &(_, pool) = hit.first()?;
        let ids = text::list(hit.iter().map(|(it, _)| &self.workloads[it.index()].id), 3, "and");
        let (code, effect) = match key {
            names::ARCH => ("open-architecture", "arm64 nodes, where an amd64 image fails"),
            _ => ("open-capacity-type", "spot nodes, which EC2 can take back"),
        };
        let message = format!("Nothing requires a {}, so {ids} would get {effect}.", &symbols[key]);
        Some(Finding::note(code, message).at(pool.spec.meta.origin))
    }

    fn many_passes(&self) -> Option<Finding> {
        let (cluster, symbols, passes) = (self.cluster, &self.cluster.symbols, self.outcome.launching_passes);
        let (id, pool) = self.outcome.last_launch.filter(|_| passes > MANY_PASSES)?;
        let class = cluster.class(id);
        let wide = |it: &&AffinityTerm| it.topology_key.value != names::HOSTNAME;
        let release = self.releases.iter().find(|it| it.workload == class.workload);
        let (why, origin) = match (release, class.spec.anti_affinity.iter().find(wide), cluster.pools[pool].spec.limits.first()) {
            (Some(it), ..) if it.ordered => ("is OrderedReady, so it creates each pod only once the one before runs".into(), Origin::NONE),
            (Some(_), ..) => ("rolls out only as many pods at a time as maxSurge and maxUnavailable allow".into(), Origin::NONE),
            (_, Some(term), _) => (
                format!("has anti-affinity on {}, and a NodeClaim that could still be in several domains blocks them all, so a pass places one pod", &symbols[term.topology_key.value]),
                term.topology_key.origin,
            ),
            (.., Some(limit)) => ("meets its pool's limit in each pass, since a NodeClaim is charged as its largest type until it is launched".into(), limit.origin),
            _ => ("has pods that can be placed only once earlier ones are".into(), Origin::NONE),
        };
        let workload = &self.workloads[class.workload.index()];
        let message = format!(
            "Karpenter needs {passes} passes, one after another, so the last pods start late: {} {why}.",
            self.subject(class.workload)
        );
        Some(Finding::note("many-passes", message).about(&workload.id).at(origin.or(workload.origin)))
    }
}
