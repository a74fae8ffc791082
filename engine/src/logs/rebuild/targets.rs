//! Which pod or workload of the input each message is about.

use alloc::vec::Vec;

use super::{Seen, Target, aliases};
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::logs::message::{Message, PodName};
use crate::manifest::model::{Manifests, Pod, Workload, WorkloadKind};

/// Gives each condition the name of the Pod that it stands in, and joins those of one controller.
pub fn name_conditions(conditions: Vec<Message>, source: u32, manifests: &Manifests) -> Vec<Message> {
    if conditions.is_empty() {
        return conditions;
    }
    let start = |origin: Origin| {
        Some(manifests.origins.get(origin)?.span.filter(|it| it.source == source)?.start as usize)
    };
    let pods = manifests.pods.iter().map(|it| (it.meta.origin, Some(it)));
    let objects = pods.chain(manifests.workloads.iter().map(|it| (it.meta.origin, None)));
    let mut objects: Vec<(usize, Option<&Pod>)> =
        objects.filter_map(|(origin, pod)| Some((start(origin)?, pod))).collect();
    objects.order_by_key(|&(start, _)| start);

    let (mut joined, mut positions) = (Vec::new(), Map::default());
    for mut message in conditions {
        let before = objects.partition_point(|&(start, _)| start < message.span.start);
        let meta = before.checked_sub(1).and_then(|at| objects[at].1).map(|it| &it.meta);
        let text = |symbol| manifests.symbols[symbol].into();
        message.pods.extend(meta.map(|it| PodName { namespace: text(it.namespace), name: text(it.name) }));
        let family = meta.map(|it| (it.namespace, it.owner.map_or(it.name, |owner| owner.name)));
        let position = *positions.entry((message.said.clone(), family)).or_insert(joined.len());
        match joined.get_mut(position) {
            Some(first) => crate::logs::repeat(first, message),
            None => joined.push(message),
        }
    }
    joined
}

pub fn find(seen: &mut [Seen], manifests: &Manifests) {
    let mut index =
        Index { manifests, pods: Map::default(), workloads: Map::default(), nameless: Vec::new() };
    manifests.pods.iter().for_each(|it| index.pods.entry(it.meta.name).or_default().push(it));
    index.roots().for_each(|it| index.workloads.entry(it.meta.name).or_default().push(it));
    let is_nameless = |it: &(Sym, Target)| aliases::is_nameless(&manifests.symbols[it.0]);
    index.nameless = index.candidates().filter(is_nameless).take(aliases::MOST_NAMELESS).collect();
    let is_dump = !manifests.nodes.is_empty() && manifests.pods.iter().any(|it| it.node.is_some());
    for seen in seen.iter_mut().filter(|it| it.message.said.is_about_a_pod()) {
        let pods = &seen.message.pods;
        let given = || pods.iter().filter_map(|it| index.pod(it));
        seen.target = match (given().find(|it| is_waiting(it)), pods.first()) {
            (Some(pod), _) => Target::Pod(pod.meta.namespace, pod.meta.name),
            // Events outlive their pods.
            (None, Some(_)) if given().next().is_some() || (is_dump && seen.message.in_object) => {
                Target::Settled
            }
            (None, Some(name)) => {
                index.owner(name).map_or_else(|| index.nameless(name), |it| Target::Workload(it.meta.origin))
            }
            (None, None) => index.only(),
        };
    }
}

fn is_waiting(pod: &Pod) -> bool {
    pod.node.is_none() && !pod.finished
}

struct Index<'a> {
    manifests: &'a Manifests,
    pods: Map<Sym, Vec<&'a Pod>>,
    workloads: Map<Sym, Vec<&'a Workload>>,
    nameless: Vec<(Sym, Target)>,
}

impl<'a> Index<'a> {
    fn roots(&self) -> impl Iterator<Item = &'a Workload> + use<'a> {
        let is_nested = |it: &Workload| {
            it.meta.owner.is_some() && matches!(it.kind, WorkloadKind::ReplicaSet | WorkloadKind::Job)
        };
        self.manifests.workloads.iter().filter(move |it| !is_nested(it))
    }

    /// A manifest often leaves its namespace to `kubectl apply`, and so counts as in any.
    fn nearest<T: Copy>(&self, all: &[T], wanted: &str, namespace: impl Fn(T) -> Sym) -> Option<T> {
        let exact = all.iter().find(|&&it| self.manifests.symbols[namespace(it)] == *wanted);
        exact
            .or_else(|| all.iter().find(|&&it| wanted.is_empty() || namespace(it) == names::DEFAULT))
            .copied()
    }

    fn pod(&self, name: &PodName) -> Option<&'a Pod> {
        let named = self.pods.get(&self.manifests.symbols.find(&name.name)?)?;
        self.nearest(named, &name.namespace, |it| it.meta.namespace)
    }

    /// The workload whose controller makes such names.
    fn owner(&self, pod: &PodName) -> Option<&'a Workload> {
        let stems = core::iter::successors(Some(pod.name.as_str()), |it| Some(it.rsplit_once('-')?.0));
        let is_ordinal =
            pod.name.rsplit('-').next().is_some_and(|it| it.len() < 5 && it.parse::<u32>().is_ok());
        stems.take(3).enumerate().find_map(|(suffixes, stem)| {
            let named = self.workloads.get(&self.manifests.symbols.find(stem)?)?;
            let makes_it = |it: &&Workload| match it.kind {
                WorkloadKind::StatefulSet => suffixes == 0 || (suffixes == 1 && is_ordinal),
                WorkloadKind::Deployment | WorkloadKind::CronJob | WorkloadKind::Job => !is_ordinal,
                _ => suffixes <= 1 && !is_ordinal,
            };
            let able: Vec<&Workload> = named.iter().copied().filter(makes_it).collect();
            self.nearest(&able, &pod.namespace, |it| it.meta.namespace)
        })
    }

    /// An object whose name is a template's or made up, and so may be this pod's.
    fn nameless(&self, pod: &PodName) -> Target {
        let stems =
            || core::iter::successors(Some(pod.name.as_str()), |it| Some(it.rsplit_once('-')?.0)).take(3);
        let may_be = |name: Sym| stems().any(|it| aliases::may_be(&self.manifests.symbols[name], it));
        self.nameless.iter().find(|it| may_be(it.0)).map_or(Target::Absent, |it| it.1)
    }

    /// All that a message could be about, by name.
    fn candidates(&self) -> impl Iterator<Item = (Sym, Target)> + use<'a> {
        let workloads = self.roots().filter(|it| it.kind != WorkloadKind::DaemonSet);
        let pods = self.manifests.pods.iter().filter(|it| is_waiting(it));
        let pods = pods.map(|it| (it.meta.name, Target::Pod(it.meta.namespace, it.meta.name)));
        workloads.map(|it| (it.meta.name, Target::Workload(it.meta.origin))).chain(pods)
    }

    /// For a message that names no pod.
    fn only(&self) -> Target {
        let mut all = self.candidates().map(|(_, target)| target);
        match (all.next(), all.next()) {
            (Some(only), None) => only,
            (Some(_), Some(_)) => Target::Unclear,
            (None, _) => Target::Absent,
        }
    }
}
