//! Why a pod of a node cannot move to any of the others.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Disrupter;
use crate::base::origin::Origin;
use crate::base::{Set, text};
use crate::bind::{Binder, Filter};
use crate::cluster::node::Phase;
use crate::cluster::{NodeId, PodId};
use crate::explain::causes::Cause;
use crate::explain::{Explainer, wording};
use crate::simulate::Outcome;

/// Each takes a funnel for each pool.
const MOST_CAUSES: usize = 50;
const MOST_FILTERS: usize = 3;

impl Disrupter<'_> {
    /// A sentence without its full stop. The node has been vacated, and its other pods placed.
    pub(super) fn crowding(&self, id: PodId, origins: &mut Vec<Origin>) -> String {
        let (cluster, pod) = (&*self.cluster, self.cluster.pod(id));
        let (mut binder, mut open) = (Binder::default(), None);
        let mut filters: Vec<(Filter, usize)> = Vec::new();
        for (node, _) in cluster.nodes().filter(|(_, it)| it.phase != Phase::Deleting) {
            match binder.check(cluster, pod, node) {
                Ok(()) if open.is_none_or(|it| self.settling.contains(&it)) => open = Some(node),
                Ok(()) => {}
                Err(filter) => match filters.iter_mut().find(|it| it.0 == filter) {
                    Some((_, count)) => *count += 1,
                    None => filters.push((filter, 1)),
                },
            }
        }
        let name = cluster.pod_name(pod);
        if let Some(node) = open {
            return format!(
                "Pod {name} would fit on {}, but {}",
                self.name(node),
                self.scruple(id, node, origins)
            );
        }
        if filters.is_empty() {
            return format!("There is no other node for pod {name}");
        }
        // A want of room is the least telling.
        let (room, rules): (Vec<_>, Vec<_>) =
            filters.iter().partition(|it| matches!(it.0, Filter::Resource(_)));
        let parts = rules.iter().chain(&room).map(|&&(filter, count)| {
            let (phrase, origin) = self.filter(id, filter);
            origins.push(origin);
            format!("{phrase} ({})", text::count(count, "node"))
        });
        format!(
            "Pod {name} fits on no other node, because of {}",
            text::list(parts.collect::<Vec<_>>(), MOST_FILTERS, "and")
        )
    }

    /// Why Karpenter passes over a node that kube-scheduler would take.
    fn scruple(&self, pod: PodId, node: NodeId, origins: &mut Vec<Origin>) -> &'static str {
        let spec = &self.cluster.class_of(pod).spec;
        if self.settling.contains(&node) {
            let pool = self.cluster.node(node).pool.map(|it| &self.cluster.pools[it].spec);
            origins.extend(pool.map(|it| it.disruption.consolidate_after.origin));
            return "that node is still within its consolidateAfter";
        }
        let terms = spec
            .affinity
            .iter()
            .chain(&spec.anti_affinity)
            .filter(|it| it.weight.is_some())
            .map(|it| it.origin);
        let spreads = spec.spreads.iter().filter(|it| !it.hard).map(|it| it.origin);
        let preference = terms.chain(spreads).chain(spec.preferred_terms.iter().map(|it| it.1.origin)).next();
        match preference.filter(|_| !self.cluster.settings.ignore_preferences) {
            Some(origin) => {
                origins.push(origin);
                "Karpenter holds to its preferred affinity or ScheduleAnyway spread as long as a new node would meet it"
            }
            None => {
                origins.extend(spec.spreads.first().map(|it| it.origin));
                "not by Karpenter's count, which keeps room for DaemonSets and spreads over zones without nodes too"
            }
        }
    }

    fn filter(&self, pod: PodId, filter: Filter) -> (String, Origin) {
        let (spec, symbols) = (&self.cluster.class_of(pod).spec, &self.cluster.symbols);
        let (what, which, origin) = match filter {
            Filter::NotSchedulable => ("a node or a volume that is not ready", "", Origin::NONE),
            Filter::Taint(taint) => ("the taint ", &symbols[taint.key], taint.origin),
            Filter::NodeAffinity => {
                let selector = spec.node_selector.iter().map(|it| it.origin);
                let origin = selector.chain(spec.required_terms.iter().map(|it| it.origin)).next();
                ("its node selector or affinity", "", origin.unwrap_or_default())
            }
            Filter::Resource(resource) => {
                let request =
                    spec.containers.iter().flat_map(|it| &it.requests).find(|it| it.resource == resource);
                (
                    "a lack of room for ",
                    wording::resource(resource, symbols),
                    request.map_or(Origin::NONE, |it| it.origin),
                )
            }
            Filter::HostPort(_) => (
                "its host port",
                "",
                self.cluster.class_of(pod).ports.first().map_or(Origin::NONE, |it| it.origin),
            ),
            Filter::VolumeTopology(claim) | Filter::VolumeInUse(claim) => {
                ("the place of its volume ", &symbols[claim], Origin::NONE)
            }
            Filter::AttachLimit => ("the limit on attached volumes", "", Origin::NONE),
            Filter::Spread(key, origin) => {
                ("its topology spread over ", wording::short_key(key, symbols), origin)
            }
            Filter::Affinity(key, origin) => {
                ("its pod affinity by ", wording::short_key(key, symbols), origin)
            }
            Filter::AntiAffinity(key, origin) => {
                ("pod anti-affinity by ", wording::short_key(key, symbols), origin)
            }
        };
        ([what, which].concat(), origin)
    }

    /// Why no pool launches a node for the pod, while there is time to work that out.
    pub(super) fn no_pool(&mut self, pod: PodId) -> Option<Cause> {
        self.causes += 1;
        (self.causes <= MOST_CAUSES).then(|| {
            let outcome = Outcome::default();
            Explainer::new(self.cluster, self.given, self.workloads, &[], &outcome).why_pending(
                pod,
                1,
                &mut Set::default(),
            )
        })
    }
}
