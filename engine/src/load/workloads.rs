//! What each controller would do: create the missing replicas, or roll out a changed template.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::admission::{self, Admitted};
use super::owners::{self, Family, TEMPLATE_HASH};
use super::pods::{Factory, Mould, could_come_from};
use super::{Release, Workload, buffers, replicas};
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names, text};
use crate::cluster::class::{Role, Traits};
use crate::cluster::daemons::Daemon;
use crate::cluster::node::Phase;
use crate::cluster::{Cluster, NodeId, Pod, PodId, WorkloadId};
use crate::manifest::model::{self, CountOrPercent, Labels, Manifests, PodSpec, Strategy, WorkloadKind};
use crate::options::Options;

/// Well above the 150,000 pods that Kubernetes supports.
pub const MOST_PODS: usize = 500_000;

pub struct Loader<'a> {
    pub cluster: &'a mut Cluster,
    pub manifests: &'a Manifests,
    pub factory: Factory<'a>,
    pub findings: &'a mut Vec<Finding>,
    pub workloads: Vec<Workload>,
    nodes: &'a Map<Sym, NodeId>,
    options: &'a Options,
    releases: Vec<Release>,
    replicas_made: usize,
}

/// A Pod object, as loaded.
struct Member<'a> {
    object: &'a model::Pod,
    /// Absent if its node is not in the input.
    id: Option<PodId>,
    /// It is of the workload's present template.
    current: bool,
}

pub fn load(
    cluster: &mut Cluster,
    manifests: &Manifests,
    nodes: &Map<Sym, NodeId>,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> (Vec<Workload>, Vec<Release>) {
    let families = owners::families(manifests, &mut cluster.symbols);
    let ids = owners::ids(&families, &cluster.symbols);
    cluster.selectors.namespaces = namespaces(manifests, &families);
    let mut by_name: Vec<usize> = (0..ids.len()).collect();
    by_name.sort_unstable_by_key(|&position| &ids[position]);
    let mut ranks = alloc::vec![0; ids.len()];
    by_name.into_iter().zip(0..).for_each(|(position, rank)| ranks[position] = rank);

    let factory = Factory::new(manifests, &mut cluster.symbols);
    let (workloads, releases) = (Vec::new(), Vec::new());
    let mut loader = Loader {
        cluster,
        manifests,
        factory,
        findings,
        workloads,
        nodes,
        options,
        releases,
        replicas_made: 0,
    };
    for ((family, id), rank) in families.iter().zip(ids).zip(ranks) {
        loader.add_family(family, id, rank);
    }
    buffers::load(&mut loader);

    let assumed = &loader.factory.storage.assumed;
    if let Some(first) = assumed.first() {
        let mut objects: Vec<&str> = assumed.iter().map(|it| it.value.as_str()).collect();
        objects.sort_unstable();
        objects.dedup();
        let message = format!(
            "The input lacks {}. Those volumes are taken to be usable in every zone; one that already exists ties its pod to one zone.",
            text::and(objects)
        );
        loader.findings.push(Finding::note("assumed-volumes", message).at(first.origin));
    }
    (loader.workloads, loader.releases)
}

fn namespaces(manifests: &Manifests, families: &[Family]) -> Vec<(Sym, Labels)> {
    let given = manifests.namespaces.iter().map(|meta| (meta.name, meta.labels.clone()));
    let implied = families.iter().map(|family| (family.namespace, Labels::default()));
    let mut seen = Set::default();
    let mut namespaces: Vec<(Sym, Labels)> =
        given.chain(implied).filter(|(name, _)| seen.insert(*name)).collect();
    namespaces.iter_mut().for_each(|(name, labels)| labels.set(names::NAMESPACE_NAME, *name));
    namespaces
}

impl Loader<'_> {
    fn add_family(&mut self, family: &Family, id: String, rank: u32) {
        let kind = String::from(&self.cluster.symbols[family.kind]);
        let is_static =
            |pod: &model::Pod| pod.meta.owner.is_some_and(|it| &self.cluster.symbols[it.kind] == "Node");
        let role = match family.pods.first() {
            _ if kind == "DaemonSet" => Role::Daemon,
            Some((pod, _)) if is_static(pod) => Role::Static,
            _ => Role::Regular,
        };
        let base = Traits {
            workload: WorkloadId::new(self.workloads.len()),
            role,
            namespace: family.namespace,
            ..Traits::default()
        };
        let (class, scalable) = (Default::default(), family.object.is_some() && role == Role::Regular);
        self.workloads.push(Workload {
            id,
            kind,
            origin: family.origin,
            role,
            scalable,
            class,
            elsewhere: 0,
            first_pod: None,
        });

        let members = self.add_members(family, &base, rank);
        match family.object {
            _ if role == Role::Daemon => self.add_daemon(family, &members, base),
            Some(object) => self.add_replicas(object, members, base, rank),
            None => {}
        }
    }

    fn workload(&mut self) -> &mut Workload {
        self.workloads.last_mut().expect("a workload is being loaded")
    }

    fn report(&mut self, finding: impl FnOnce(&str) -> Finding) {
        let Workload { id, kind, .. } = self.workload();
        let finding = finding(&format!("{kind} {id}")).about(id);
        self.findings.push(finding);
    }

    /// Whether this many more pods are within the limit. If not, says so.
    pub fn make_room_for(&mut self, count: usize, origin: Origin) -> bool {
        let fits = self.replicas_made.saturating_add(count) <= MOST_PODS;
        if fits {
            self.replicas_made += count;
        } else {
            let message = |it: &str| {
                format!(
                    "{it} is skipped: with its {count} pods the plan would pass dryfit's limit of {MOST_PODS}."
                )
            };
            self.report(|it| Finding::error("too-many-pods", message(it)).at(origin));
        }
        fits
    }

    fn admit(&mut self, spec: &Arc<PodSpec>, namespace: Sym) -> (Arc<PodSpec>, bool) {
        let Admitted { spec, refusal } =
            admission::admit(spec, namespace, self.manifests, &self.cluster.symbols);
        let refused = refusal.is_some();
        if let Some((why, origins)) = refusal {
            let message = |it: &str| format!("The API server refuses the pods of {it}: {why}.");
            self.report(|it| Finding::error("pod-refused", message(it)).at_all(origins));
        }
        (spec, refused)
    }

    fn hold_for_good(&mut self, workload: WorkloadId, held: VecDeque<Pod>) {
        let (current, old) = (Vec::new(), Vec::new());
        self.releases.push(Release {
            workload,
            held,
            current,
            old,
            most: 0,
            least_running: 0,
            ordered: false,
        });
    }

    fn add_members<'p>(&mut self, family: &Family<'p>, base: &Traits, rank: u32) -> Vec<Member<'p>> {
        let mut members = Vec::new();
        for (&(object, between), position) in family.pods.iter().zip(0..) {
            // A pod that came from a cluster has been through admission already.
            let from_cluster = object.node.is_some() || object.meta.created != names::EMPTY;
            let (spec, refused) = if from_cluster {
                (object.spec.clone(), false)
            } else {
                self.admit(&object.spec, family.namespace)
            };
            let mut pod =
                self.factory.given(self.cluster, object, Traits { spec, ..base.clone() }, [rank, position]);
            if position == 0 {
                self.workload().class = pod.class;
            }
            pod.node = object.node.and_then(|name| self.nodes.get(&name.value).copied());
            pod.given = pod.node.is_some();
            let evicted = pod.node.is_some_and(|node| self.cluster.node(node).phase == Phase::Deleting);
            let comes_back = !pod.terminating || self.workload().kind == "StatefulSet";
            if evicted && comes_back && base.role == Role::Regular {
                pod = Pod { node: None, given: false, terminating: false, unschedulable: true, ..pod };
            }
            let gone = pod.terminating;
            let id = match (pod.node, object.node) {
                (None, _) if gone || base.role != Role::Regular && object.node.is_none() => continue,
                (None, Some(_)) if !evicted => {
                    self.workload().elsewhere += 1;
                    None
                }
                _ if refused => {
                    self.hold_for_good(base.workload, [pod].into());
                    continue;
                }
                _ => Some(self.cluster.add_pod(pod)),
            };
            let current = family.object.is_none_or(|owner| {
                let wanted = &owner.template;
                let labels = (&object.meta.labels, &wanted.labels);
                owner.strategy == Strategy::Never
                    || between.is_some_and(|it| it.template.spec == wanted.spec)
                    || between.is_none()
                        && could_come_from(&object.spec, &wanted.spec, labels, base.role == Role::Daemon)
                    || between.is_some_and(|it| {
                        could_come_from(&it.template.spec, &wanted.spec, labels, false)
                            && could_come_from(&wanted.spec, &it.template.spec, labels, false)
                    })
            });
            members.extend((!gone).then_some(Member { object, id, current }));
        }
        members
    }

    /// The template as admitted, with the labels that its controller adds. A live pod of the same
    /// template is better still, since it shows what webhooks inject.
    fn template_traits(
        &mut self,
        object: &model::Workload,
        members: &[Member],
        base: Traits,
    ) -> (Traits, bool) {
        let rolls = object.strategy != Strategy::Never;
        let live = members
            .iter()
            .filter(|it| it.current && rolls)
            .max_by_key(|it| &self.cluster.symbols[it.object.meta.created]);
        let (spec, refused) =
            match live.filter(|it| it.object.node.is_some() || it.object.meta.created != names::EMPTY) {
                Some(live) => (live.object.spec.clone(), false),
                None => self.admit(&object.template.spec, base.namespace),
            };
        let symbols = &mut self.cluster.symbols;
        let revision = symbols.intern(&format!("new-{}", base.workload.index()));
        let added: &[(&str, Sym)] = match object.kind {
            WorkloadKind::Deployment => &[(TEMPLATE_HASH, revision)],
            WorkloadKind::StatefulSet | WorkloadKind::DaemonSet => &[("controller-revision-hash", revision)],
            WorkloadKind::Job | WorkloadKind::CronJob => &[
                ("job-name", object.meta.name),
                ("batch.kubernetes.io/job-name", object.meta.name),
                ("controller-uid", revision),
                ("batch.kubernetes.io/controller-uid", revision),
            ],
            _ => &[],
        };
        let mut labels = object.template.labels.clone();
        for &(key, value) in added {
            let key = symbols.intern(key);
            labels.set(
                key,
                labels.get(key).or(live.and_then(|it| it.object.meta.labels.get(key))).unwrap_or(value),
            );
        }
        (Traits { labels, spec, ..base }, refused)
    }

    fn add_daemon(&mut self, family: &Family, members: &[Member], base: Traits) {
        let (mut traits, template) = match (family.object, family.pods.first()) {
            (Some(object), _) => (self.template_traits(object, members, base).0, Some(&object.template.spec)),
            (None, Some((pod, _))) => {
                (Traits { labels: pod.meta.labels.clone(), spec: pod.spec.clone(), ..base }, None)
            }
            (None, None) => return,
        };
        if template.is_none() {
            let message = |it: &str| {
                format!(
                    "The input has pods of {it} but not the DaemonSet, so its node affinity is unknown and taken to be none."
                )
            };
            self.report(|it| Finding::note("assumed-daemonset", message(it)).at(family.origin));
        }
        Arc::make_mut(&mut traits.spec).required_terms =
            template.map(|it| it.required_terms.clone()).unwrap_or_default();
        admission::add_daemon_tolerations(&mut traits.spec, &mut self.cluster.symbols);
        let known_by =
            template.filter(|_| !members.iter().any(|it| it.current)).unwrap_or(&traits.spec).clone();
        let class = self.factory.class(self.cluster, traits);
        self.workload().class = class;
        self.cluster.daemons.push(Daemon::new(
            family.name,
            family.origin,
            class,
            known_by,
            &self.cluster.symbols,
        ));
    }

    fn add_replicas(&mut self, object: &model::Workload, mut members: Vec<Member>, base: Traits, rank: u32) {
        let workload = base.workload;
        let id = self.workload().id.clone();
        let wanted =
            replicas::wanted(object, &id, members.len(), self.manifests, self.options, &self.cluster.symbols);
        let desired = wanted.value as usize;
        let (traits, refused) = self.template_traits(object, &members, base);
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
        if desired == 0 && !matches!(object.kind, WorkloadKind::Job) {
            self.workload().first_pod = Some(first).filter(|_| !refused);
        }

        let ordinals = object.first_ordinal..object.first_ordinal.saturating_add(wanted.value);
        let ordinal_of = |cluster: &Cluster, it: &Member| {
            cluster.symbols[it.object.meta.name].rsplit('-').next()?.parse::<u32>().ok()
        };
        if !matches!(object.kind, WorkloadKind::Job | WorkloadKind::CronJob) {
            // Scaling down takes a StatefulSet's highest pods, and otherwise unbound ones first.
            if !stateful {
                members.sort_by_key(|it| (!it.current, it.object.node.is_none()));
            }
            let (mut kept, cluster) = (0, &mut *self.cluster);
            members.retain(|it| {
                kept += usize::from(it.current);
                let surplus = if stateful {
                    ordinal_of(cluster, it).is_some_and(|at| !ordinals.contains(&at))
                } else {
                    it.current && kept > desired
                };
                it.id.filter(|_| surplus).into_iter().for_each(|id| cluster.remove_pod(id));
                !surplus
            });
        }
        let (current, old): (Vec<&Member>, Vec<&Member>) = members.iter().partition(|it| it.current);
        let missing: Vec<u32> = if stateful {
            let present: Set<u32> = members.iter().filter_map(|it| ordinal_of(self.cluster, it)).collect();
            let absent =
                ordinals.filter(|at| !present.contains(at)).take(desired.saturating_sub(members.len()));
            absent.chain(old.iter().rev().filter_map(|it| ordinal_of(self.cluster, it))).collect()
        } else {
            (0..desired.saturating_sub(current.len()) as u32).collect()
        };
        let held: VecDeque<Pod> =
            missing.into_iter().map(|ordinal| self.factory.replica(self.cluster, &mould, ordinal)).collect();

        let ordered = stateful && object.ordered;
        if refused {
            self.hold_for_good(workload, held);
        } else if let Some(name) = object.template.node {
            // A template with a nodeName bypasses the scheduler.
            match self.nodes.get(&name.value) {
                Some(&node) => held
                    .into_iter()
                    .for_each(|pod| _ = self.cluster.add_pod(Pod { node: Some(node), given: true, ..pod })),
                None => self.workload().elsewhere += held.len() as u32,
            }
        } else if old.is_empty() && !ordered {
            held.into_iter().for_each(|pod| _ = self.cluster.add_pod(pod));
        } else {
            if let Some(first) = old.first() {
                let (count, origins) =
                    (text::count(old.len(), "pod"), [object.template.spec.origin, first.object.meta.origin]);
                let message = |it: &str| {
                    format!("The template of {it} differs from its {count}, so it is planned as a rollout.")
                };
                self.report(|it| Finding::note("rollout", message(it)).at_all(origins));
            }
            let (surge, unavailable) = rollout_bounds(object.strategy, desired);
            // Pods on nodes that the input lacks are not followed: current ones run, and old ones go.
            let unseen = |pods: &[&Member]| pods.iter().filter(|it| it.id.is_none()).count();
            self.workload().elsewhere -= unseen(&old) as u32;
            let in_sight = desired.saturating_sub(unseen(&current));
            let ids = |pods: &[&Member]| pods.iter().filter_map(|it| it.id).collect();
            let (most, least_running) = (in_sight + surge, in_sight.saturating_sub(unavailable));
            self.releases.push(Release {
                workload,
                held,
                current: ids(&current),
                old: ids(&old),
                most,
                least_running,
                ordered,
            });
        }
    }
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
