//! What a workload's controller would do: add the missing replicas, or roll out a changed template.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use super::Release;
use super::members::Member;
use super::pods::Mould;
use super::workloads::Loader;
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::At;
use crate::base::symbol::Symbols;
use crate::base::{Set, text};
use crate::cluster::class::Traits;
use crate::cluster::{Pod, WorkloadId};
use crate::manifest::model::{CountOrPercent, Manifests, Strategy, Workload, WorkloadKind};
use crate::options::{Options, Replicas};

impl Loader<'_> {
    pub fn add_replicas(&mut self, object: &Workload, mut members: Vec<Member>, base: Traits, rank: u32) {
        let (workload, id) = (base.workload, self.workload().id.clone());
        let wanted = wanted(object, &id, members.len(), self.manifests, self.options, &self.cluster.symbols);
        let desired = wanted.value as usize;
        self.sizes.insert((object.meta.namespace, object.kind, object.meta.name), wanted.value);
        let traits = self.template_traits(object, &members, base);
        let refused = traits.refused.is_some();
        let stateful = object.kind == WorkloadKind::StatefulSet;
        let symbols = &mut self.cluster.symbols;
        let stem = if stateful {
            object.meta.name
        } else {
            symbols.intern(&format!("{}-new", &symbols[object.meta.name]))
        };
        let claim_templates = stateful.then_some(object.claim_templates.as_slice());
        let mould = Mould { traits, stem, rank, volumes: &object.template.volumes, claim_templates };
        let first = self.factory.replica(self.cluster, &mould, object.first_ordinal);
        self.workload().class = first.class;
        if !self.make_room_for(desired.saturating_sub(members.len()), wanted.origin) {
            return;
        }
        // A Job at 0 is finished or suspended, not idle.
        if desired == 0 && object.kind != WorkloadKind::Job && !refused {
            self.workload().first_pod = Some(first.clone());
        }

        let ordinals = object.first_ordinal..object.first_ordinal.saturating_add(wanted.value);
        self.scale_down(object, &mut members, &ordinals);
        let missing = missing_ordinals(stateful, &members, ordinals, &self.cluster.symbols);
        let replica = |ordinal| match mould.is_personal() {
            true => self.factory.replica(self.cluster, &mould, ordinal),
            false => Pod { ordinal: Some(ordinal), rank: [u32::MAX, rank, ordinal], ..first.clone() },
        };
        let held: VecDeque<Pod> = missing.into_iter().map(replica).collect();

        if !held.is_empty() {
            self.report_copied(object, self.newest_current(object, &members));
        }

        let node = object.template.node.map(|name| self.nodes.get(&name.value).copied());
        if let Some(name) = object.template.node {
            let message = |it: &str| {
                format!(
                    "{it} sets nodeName, which bypasses scheduling. dryfit does not check that the kubelet admits its pods."
                )
            };
            self.report(|it| Finding::warning("not-modelled", message(it)).at(name.origin));
        }
        match node {
            _ if refused => self.hold_for_good(workload, held),
            Some(None) => self.workload().elsewhere += held.len() as u32,
            None if (stateful && object.ordered) || members.iter().any(|it| !it.current) => {
                self.release_gradually(workload, object, &members, held, desired);
            }
            _ => held.into_iter().for_each(|pod| {
                _ = self.cluster.add_pod(Pod { node: node.flatten(), given: node.is_some(), ..pod })
            }),
        }
    }

    /// Takes a StatefulSet's highest pods, and otherwise unbound ones first. A Job's are left to finish.
    fn scale_down(&mut self, object: &Workload, members: &mut Vec<Member>, ordinals: &Range<u32>) {
        let surplus: Vec<Member> = match object.kind {
            WorkloadKind::Job | WorkloadKind::CronJob => return,
            WorkloadKind::StatefulSet => {
                let beyond = |it: &mut Member| {
                    ordinal_of(it, &self.cluster.symbols).is_some_and(|at| !ordinals.contains(&at))
                };
                members.extract_if(.., beyond).collect()
            }
            _ => {
                members.order_by_key(|it| (!it.current, it.object.node.is_none()));
                let current = members.partition_point(|it| it.current);
                members.drain(ordinals.len().min(current)..current).collect()
            }
        };
        let unbound: Vec<&Member> = surplus.iter().filter(|it| it.object.node.is_none()).collect();
        if let Some(first) = unbound.first() {
            let list = text::and(unbound.iter().map(|it| &self.cluster.symbols[it.object.meta.name]));
            let replicas = text::count(ordinals.len(), "replica");
            let message = |it: &str| {
                format!("{it} is planned at {replicas}, so the plan leaves out {list}, unbound and surplus.")
            };
            self.report(|it| Finding::warning("surplus-pods", message(it)).at(first.object.meta.origin));
        }
        for member in surplus {
            match member.id {
                Some(id) => self.cluster.remove_pod(id),
                None => self.workload().elsewhere -= 1,
            }
        }
    }

    fn release_gradually(
        &mut self,
        workload: WorkloadId,
        object: &Workload,
        members: &[Member],
        held: VecDeque<Pod>,
        desired: usize,
    ) {
        let (current, old): (Vec<&Member>, Vec<&Member>) = members.iter().partition(|it| it.current);
        self.report_rollout(object, &old);
        let (surge, unavailable) = rollout_bounds(object.strategy, desired);
        // Pods on nodes that the input lacks are not followed: current ones run, and old ones go.
        let unseen = |pods: &[&Member]| pods.iter().filter(|it| it.id.is_none()).count();
        self.workload().elsewhere -= unseen(&old) as u32;
        let in_sight = desired.saturating_sub(unseen(&current));
        let ids = |pods: &[&Member]| pods.iter().filter_map(|it| it.id).collect();
        let stateful = object.kind == WorkloadKind::StatefulSet;
        self.releases.push(Release {
            workload,
            held,
            current: ids(&current),
            old: ids(&old),
            most: in_sight + surge,
            least_running: in_sight.saturating_sub(unavailable),
            stateful,
            ordered: stateful && object.ordered,
        });
    }
}

fn ordinal_of(member: &Member, symbols: &Symbols) -> Option<u32> {
    symbols[member.object.meta.name].rsplit('-').next()?.parse().ok()
}

/// In the order of creation. A StatefulSet fills its gaps, then replaces old pods from the top.
fn missing_ordinals(stateful: bool, members: &[Member], ordinals: Range<u32>, symbols: &Symbols) -> Vec<u32> {
    let (desired, old) = (ordinals.len(), members.iter().filter(|it| !it.current));
    if !stateful {
        return (0..desired.saturating_sub(members.len() - old.count()) as u32).collect();
    }
    let present: Set<u32> = members.iter().filter_map(|it| ordinal_of(it, symbols)).collect();
    let gaps = ordinals.filter(|at| !present.contains(at)).take(desired.saturating_sub(members.len()));
    gaps.chain(old.rev().filter_map(|it| ordinal_of(it, symbols))).collect()
}

/// `maxSurge`, rounded up, and `maxUnavailable`, rounded down but never both 0.
fn rollout_bounds(strategy: Strategy, desired: usize) -> (usize, usize) {
    let Strategy::Rolling { max_surge, max_unavailable } = strategy else { return (0, desired) };
    let hundredths = |amount| match amount {
        CountOrPercent::Count(count) => u64::from(count) * 100,
        CountOrPercent::Percent(percent) => u64::from(percent) * desired as u64,
    };
    let bound = |count: u64| count.min(desired as u64) as usize;
    match (bound(hundredths(max_surge).div_ceil(100)), bound(hundredths(max_unavailable) / 100)) {
        (0, 0) => (0, 1),
        bounds => bounds,
    }
}

/// `existing` is the number of its pods in the input.
pub fn wanted(
    object: &Workload,
    id: &str,
    existing: usize,
    manifests: &Manifests,
    options: &Options,
    symbols: &Symbols,
) -> At<u32> {
    if let Some(&count) = options.scale.get(id) {
        return At::new(count, object.meta.origin);
    }
    // Applying a manifest without `replicas` leaves a running workload at its size.
    let written = object.replicas.unwrap_or(At::new((existing as u32).max(1), object.meta.origin));
    let autoscaler = manifests.autoscalers.iter().find(|it| {
        (it.meta.namespace, it.target.name) == (object.meta.namespace, object.meta.name)
            && symbols[it.target.kind] == *object.kind.name(symbols)
    });
    let Some(autoscaler) = autoscaler else { return written };
    let current = autoscaler.current.filter(|count| count.value > 0).unwrap_or(written);
    match options.replicas {
        Replicas::Min => autoscaler.min,
        Replicas::Max => autoscaler.max,
        // An autoscaler leaves a workload that was scaled to 0 alone.
        Replicas::Current if written.value == 0 => written,
        Replicas::Current if current.value < autoscaler.min.value => autoscaler.min,
        Replicas::Current if current.value > autoscaler.max.value => autoscaler.max,
        Replicas::Current => current,
    }
}
