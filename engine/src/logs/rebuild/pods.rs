//! The pods that messages show and the input lacks.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec;
use alloc::vec::Vec;

use super::topology::open_domains;
use super::{Rebuilder, Seen, Target, constraint, exists, key, requests};
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::base::{Map, names};
use crate::cluster::class::requests_of;
use crate::logs::message::{Amounts, Cause, Entry, Filter, Message, PodName, Requirement, Said};
use crate::manifest::fragment;
use crate::manifest::model::{
    Container, Meta, NodeTerm, ObjectRef, Operator, Pod, PodSpec, Toleration, TolerationOperator,
};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::Resources;

const UNNAMED: &str = "pod-in-log";

/// Whether it shows enough to meet the same refusal again.
pub fn can_replay(entry: &Entry) -> bool {
    entry.causes.iter().any(|cause| match cause {
        Cause::Taint(_) | Cause::UnknownKey { .. } | Cause::Limits { .. } => true,
        Cause::Conflict { allowed, .. } => allowed.is_some(),
        Cause::Types(types) => types.resources.is_some(),
        Cause::Topology(rule) => open_domains(rule).is_some(),
        Cause::Stock(_) => false,
    })
}

/// The extended resources that kube-scheduler found too little of. The pod needs at least one of each.
fn devices(said: &Said) -> Amounts {
    let Said::NoNode { filters, .. } = said else { return Vec::new() };
    let device = |(_, filter): &(_, Filter)| match filter {
        Filter::Insufficient(name) if name.contains('/') => Some((name.clone(), Quantity::ONE)),
        _ => None,
    };
    filters.iter().filter_map(device).collect()
}

/// Whether it shows a pod that a new node might take. No node helps one that Karpenter ignores.
fn shows_pod(Message { said, pods, .. }: &Message) -> bool {
    let is_tried = |it: &Entry| it.is_of_packing() || matches!(it.causes[..], [Cause::Topology(_)]);
    match said {
        Said::NoNode { .. } => !said.is_final() && (!pods.is_empty() || !devices(said).is_empty()),
        _ => said.entries().iter().any(|it| can_replay(it) || (is_tried(it) && !pods.is_empty())),
    }
}

/// What the entries say outright that the pod requires, one to a key.
pub fn stated(entries: &[Entry]) -> Vec<Requirement> {
    let mut all: Vec<Requirement> = Vec::new();
    for cause in entries.iter().flat_map(|it| &it.causes) {
        let wanted = match cause {
            Cause::Conflict { wanted, .. } => wanted.clone(),
            Cause::UnknownKey { key, .. } => exists(key),
            Cause::Topology(rule) if let Some(open) = open_domains(rule) => open,
            _ => continue,
        };
        match all.iter_mut().find(|it| it.key == wanted.key) {
            Some(known) if *known == exists(&wanted.key) => *known = wanted,
            Some(_) => {}
            None => all.push(wanted),
        }
    }
    all
}

impl Rebuilder<'_> {
    pub(super) fn pods(&mut self) {
        let (mut made, daemons): (Map<PodName, Origin>, _) = (Map::default(), self.daemon_requests());
        // Karpenter's messages show more of a pod than kube-scheduler's.
        let mut order = self.current();
        order.order_by_key(|&at| !self.logs.seen[at].message.said.entries().iter().any(can_replay));
        for at in order {
            let seen = &self.logs.seen[at];
            let said = seen.message.said.clone();
            if let Target::Pod(_, name) = seen.target {
                self.complete_fragment(name, said.entries(), &daemons, at);
                continue;
            }
            if !matches!(seen.target, Target::Absent) || !shows_pod(&seen.message) || self.is_answered(seen) {
                continue;
            }
            let mut pods = self.names(at);
            // The latest message about a pod is the one that is replayed.
            let earlier = pods.iter().find_map(|it| made.get(it).copied());
            pods.retain(|it| !made.contains_key(it));
            let Some(first) = pods.first() else {
                self.logs.seen[at].target = earlier.map_or(Target::Absent, Target::Rebuilt);
                continue;
            };
            let family = format!("{}/{}", first.namespace, first.stem());
            let sibling =
                made.iter().find(|(it, _)| (&it.namespace, it.stem()) == (&first.namespace, first.stem()));
            let shares_owner = pods.len() > 1 && sibling.is_none();
            let object = if shares_owner {
                format!("workload/{family}")
            } else {
                format!("Pod/{}/{}", first.namespace, first.name)
            };
            let origin = self.origin(&object, at);
            let spec = Arc::new(self.spec(&said, &daemons, origin));
            let symbols = &mut self.manifests.symbols;
            let owner = shares_owner.then(|| ObjectRef {
                kind: symbols.intern("workload"),
                name: symbols.intern(first.stem()),
                origin,
            });
            for pod in pods {
                let [name, namespace] = [&pod.name, &pod.namespace].map(|it| symbols.intern(it));
                let meta = Meta { name, namespace, owner, origin, ..Meta::default() };
                self.manifests.pods.push(Pod {
                    meta,
                    spec: spec.clone(),
                    unschedulable: true,
                    ..Pod::default()
                });
                made.insert(pod, origin);
            }
            self.logs.seen[at].target = Target::Rebuilt(origin);
        }
        // kube-scheduler's message about the same pod.
        for at in self.current() {
            let origin = self.names(at).iter().find_map(|it| made.get(it).copied());
            let seen = &mut self.logs.seen[at];
            if let (Target::Absent, Some(origin), true) =
                (seen.target, origin, seen.message.said.is_about_a_pod())
            {
                seen.target = Target::Rebuilt(origin);
            }
        }
    }

    /// Whether kube-scheduler's message is followed by Karpenter's word on the same pod.
    fn is_answered(&self, Seen { message, .. }: &Seen) -> bool {
        let answers = |it: &Message| {
            matches!(it.said, Said::Nominated(_) | Said::NoPool(_))
                && (it.pods.is_empty() || message.pods.is_empty() || it.pods.first() == message.pods.first())
        };
        matches!(message.said, Said::NoNode { .. }) && self.logs.seen.iter().any(|it| answers(&it.message))
    }

    /// A part of a pod that was pasted without its requests gets those of the message.
    fn complete_fragment(&mut self, name: Sym, entries: &[Entry], daemons: &Resources, seen: usize) {
        let is_bare = |it: &Pod| {
            it.meta.name == name
                && requests_of(&it.spec).iter().all(|(it, amount)| it == names::PODS || amount.0 == 0)
        };
        let shows_requests = entries.iter().any(|it| it.types().is_some_and(|it| it.resources.is_some()));
        if shows_requests
            && fragment::is_made_up(&self.manifests.symbols[name])
            && let Some(at) = self.manifests.pods.iter().position(is_bare)
        {
            let origin = self.origin(&format!("the requests of Pod/{}", &self.manifests.symbols[name]), seen);
            let requests = requests(&self.own_resources(entries, daemons), origin);
            if let Some(container) = Arc::make_mut(&mut self.manifests.pods[at].spec).containers.last_mut() {
                container.requests = requests;
            }
        }
    }

    fn names(&self, seen: usize) -> Vec<PodName> {
        let mut pods = self.logs.seen[seen].message.pods.clone();
        if pods.is_empty() {
            pods.push(PodName { namespace: String::new(), name: UNNAMED.into() });
        }
        pods.iter_mut()
            .filter(|it| it.namespace.is_empty())
            .for_each(|it| it.namespace = self.namespace.into());
        pods
    }

    fn spec(&mut self, said: &Said, daemons: &Resources, origin: Origin) -> PodSpec {
        let entries = said.entries();
        if entries.iter().flat_map(|it| &it.causes).any(|it| matches!(it, Cause::Topology(_))) {
            self.doubt("a topology rule is planned as a requirement on the domains that it left open".into());
        }
        let mut wanted = stated(entries);
        for implied in self.implied(entries) {
            match wanted.iter_mut().find(|it| it.key == implied.key) {
                Some(known) if *known == exists(&implied.key) => *known = implied,
                Some(_) => {}
                None => wanted.push(implied),
            }
        }
        let expressions: Vec<_> = wanted.iter().flat_map(|it| self.expressions(it, origin)).collect();
        let term = (!expressions.is_empty()).then(|| NodeTerm { expressions, fields: Vec::new(), origin });
        let requests =
            requests(&self.own_resources(entries, daemons).plus(&self.resources(&devices(said))), origin);
        PodSpec {
            containers: vec![Container {
                name: self.manifests.symbols.intern("main"),
                requests,
                origin,
                ..Container::default()
            }],
            required_terms: term.into_iter().collect(),
            tolerations: self.tolerations(said, origin),
            origin,
            ..PodSpec::default()
        }
    }

    fn own_resources(&mut self, entries: &[Entry], daemons: &Resources) -> Resources {
        let totals =
            entries.iter().filter_map(|it| Some((it.types()?.resources.as_ref()?, it.overhead.as_ref())));
        let Some((total, overhead)) = totals.min_by_key(|(_, overhead)| overhead.is_none()) else {
            self.doubt("the message does not show the pod's requests".into());
            return Resources::default();
        };
        let total = self.resources(total);
        match overhead {
            Some(overhead) => total.minus(&self.resources(overhead)),
            None if total.get(names::PODS) <= Quantity::ONE => total,
            None => {
                if daemons.get(names::PODS) + Quantity::ONE != total.get(names::PODS) {
                    self.doubt("the pod's requests include those of DaemonSets, which the message does not list apart".into());
                }
                total.minus(daemons)
            }
        }
    }

    /// A type error lists each pool's requirements intersected with the pod's. The union of those
    /// lists gives the same intersections again, and is needed only where a pool allows more.
    fn implied(&mut self, entries: &[Entry]) -> Vec<Requirement> {
        let lists: Vec<_> = entries.iter().filter_map(|it| Some((it, it.types()?))).collect();
        let mut implied = Vec::new();
        if lists.iter().any(|(_, types)| !types.whole) {
            self.doubt("the message is cut short, so some requirements may be missing".into());
        }
        for first in
            lists.iter().take(1).flat_map(|(_, types)| &types.requirements).filter(|it| !it.is_added())
        {
            let (mut union, mut is_needed) = (Some(Requirement { min_values: None, ..first.clone() }), false);
            for (entry, types) in &lists {
                let logged = types.requirements.iter().find(|it| it.key == first.key);
                if logged.is_some() || types.whole {
                    union = union.zip(logged).and_then(|(union, logged)| unite(union, logged));
                    is_needed |= logged.is_some_and(|it| self.allows_more(entry, it));
                }
            }
            implied.extend(union.filter(|_| is_needed));
        }
        implied
    }

    fn allows_more(&mut self, entry: &Entry, logged: &Requirement) -> bool {
        let (key, wanted) =
            (key(&logged.key, &mut self.manifests.symbols), constraint(logged, &mut self.manifests.symbols));
        let symbols = &self.manifests.symbols;
        let mut pools = self
            .manifests
            .pools
            .iter()
            .filter(|it| entry.pool.as_ref().is_none_or(|name| self.is_named(it, name)));
        pools.any(|pool| {
            let own = Requirements::from_labels(&pool.labels, symbols)
                .with(pool.requirements.iter().chain(&pool.default_requirements), symbols);
            match own.get(key) {
                // A cut list would narrow the pod to values that are only the first of the pool's.
                Some(own) if logged.others > 0 && !own.is_open() => false,
                // Where the two are at odds, the pool has changed since, and the pod is not to blame.
                Some(own) => {
                    let mut own = own.clone();
                    own.min_values = 0;
                    !own.is_within(&wanted, symbols) && wanted.is_within(&own, symbols)
                }
                None => names::is_well_known(key),
            }
        })
    }

    /// No message lists them, so the pod tolerates every taint that none shows it to mind.
    fn tolerations(&self, said: &Said, origin: Origin) -> Vec<Toleration> {
        let symbols = &self.manifests.symbols;
        let is_minded = |key| match said {
            Said::NoNode { filters, .. } => filters
                .iter()
                .any(|(_, it)| matches!(it, Filter::Taint(Some(taint)) if taint.key == symbols[key])),
            _ => said
                .entries()
                .iter()
                .flat_map(|it| &it.causes)
                .any(|it| matches!(it, Cause::Taint(taint) if taint.key == symbols[key])),
        };
        let taints = self.manifests.pools.iter().flat_map(|it| &it.taints).filter(|it| !is_minded(it.key));
        let toleration = |key| Toleration {
            key,
            operator: TolerationOperator::Exists,
            value: names::EMPTY,
            effect: None,
            origin,
        };
        taints.map(|it| toleration(it.key)).collect()
    }
}

fn unite(mut union: Requirement, other: &Requirement) -> Option<Requirement> {
    if (union.operator, other.operator) == (Operator::In, Operator::In) {
        union.values.extend(other.values.iter().cloned());
        union.values.order();
        union.values.dedup();
        union.others = union.others.max(other.others);
        return Some(union);
    }
    ((union.operator, &union.values, &union.bounds) == (other.operator, &other.values, &other.bounds))
        .then_some(union)
}
