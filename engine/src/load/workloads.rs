//! Loads each family of pods as one workload.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::admission::{self, Admitted};
use super::owners::{self, Family};
use super::pods::Factory;
use super::{Release, Workload, buffers, replicas};
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::{At, Origin};
use crate::base::symbol::Sym;
use crate::base::{Map, Set, names, text};
use crate::cluster::class::{Role, Traits};
use crate::cluster::{Cluster, NodeId, Pod, WorkloadId};
use crate::limits::MOST_PODS;
use crate::manifest::model::{self, Labels, Manifests, PodSpec, WorkloadKind};
use crate::options::Options;

pub struct Loader<'a> {
    pub cluster: &'a mut Cluster,
    pub manifests: &'a Manifests,
    pub factory: Factory<'a>,
    pub findings: &'a mut Vec<Finding>,
    pub workloads: Vec<Workload>,
    pub nodes: &'a Map<Sym, NodeId>,
    pub options: &'a Options,
    pub releases: Vec<Release>,
    /// The replicas that each workload is planned at, by namespace, kind and name.
    pub sizes: Map<(Sym, WorkloadKind, Sym), u32>,
    replicas_made: usize,
    /// The workloads pass the limit together, which has been reported.
    overfull: bool,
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
    by_name.order_by_key(|&position| &ids[position]);
    let mut ranks = alloc::vec![0; ids.len()];
    by_name.into_iter().zip(0..).for_each(|(position, rank)| ranks[position] = rank);

    let missing = |(family, id): (&Family, &String)| {
        let existing = family.pods.len();
        let wanted = replicas::wanted(family.object?, id, existing, manifests, options, &cluster.symbols);
        Some(At::new(u64::from(wanted.value).saturating_sub(existing as u64), wanted.origin))
    };
    let overfull = refuse_total(families.iter().zip(&ids).filter_map(missing).collect(), findings);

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
        sizes: Map::default(),
        replicas_made: 0,
        overfull,
    };
    for ((family, id), rank) in families.iter().zip(ids).zip(ranks) {
        loader.add_family(family, id, rank);
    }
    buffers::load(&mut loader);

    if let Some(class) = loader.factory.storage.early {
        let message = format!(
            "StorageClass {} has Immediate binding, so each volume is created in some zone before its pod is placed. The plan takes those zones \
             to suit the pods; WaitForFirstConsumer makes sure that they do.",
            &loader.cluster.symbols[class.value]
        );
        loader.findings.push(Finding::warning("immediate-binding", message).at(class.origin));
    }
    let assumed = &loader.factory.storage.assumed;
    if let Some(first) = assumed.first() {
        let mut objects: Vec<&str> = assumed.iter().map(|it| it.value.as_str()).collect();
        objects.order();
        objects.dedup();
        let message = format!(
            "The input lacks {}. Those volumes are taken to be usable in every zone, and to count toward no \
             attach limit. A node takes only so many EBS volumes, and one that already exists ties its pod to one zone.",
            text::and(objects)
        );
        loader.findings.push(Finding::note("assumed-volumes", message).at(first.origin));
    }
    (loader.workloads, loader.releases)
}

/// A workload that passes the limit by itself is skipped, and spoils nothing for the others.
fn refuse_total(mut counts: Vec<At<u64>>, findings: &mut Vec<Finding>) -> bool {
    counts.retain(|count| count.value <= MOST_PODS as u64);
    let total: u64 = counts.iter().map(|count| count.value).sum();
    let largest = counts.iter().max_by_key(|count| count.value).filter(|_| total > MOST_PODS as u64);
    findings.extend(largest.map(|largest| {
        let message = format!(
            "The workloads ask for {total} new pods in all, and dryfit's limit is {MOST_PODS}, so none of them is planned."
        );
        Finding::error("too-many-pods", message).at(largest.origin)
    }));
    largest.is_some()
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

    pub fn workload(&mut self) -> &mut Workload {
        self.workloads.last_mut().expect("a workload is being loaded")
    }

    pub fn report(&mut self, finding: impl FnOnce(&str) -> Finding) {
        let Workload { id, kind, .. } = self.workload();
        let finding = finding(&format!("{kind} {id}")).about(id);
        self.findings.push(finding);
    }

    /// Whether this many more pods are within the limit. If not, says so.
    pub fn make_room_for(&mut self, count: usize, origin: Origin) -> bool {
        if self.overfull {
            return false;
        }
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

    /// `base` with the spec as admitted.
    pub fn admit(&mut self, spec: &Arc<PodSpec>, base: Traits) -> Traits {
        let Admitted { spec, refusal } =
            admission::admit(spec, base.namespace, self.manifests, &self.cluster.symbols);
        let refused = refusal.map(|(why, origins)| {
            let message = |it: &str| format!("The API server refuses the pods of {it}: {why}.");
            self.report(|it| Finding::error("pod-refused", message(it)).at_all(origins));
            origins[0]
        });
        Traits { spec, refused, ..base }
    }

    pub fn hold_for_good(&mut self, workload: WorkloadId, held: VecDeque<Pod>) {
        self.releases.push(Release { workload, held, ..Release::default() });
    }
}
