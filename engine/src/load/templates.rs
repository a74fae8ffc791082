//! What the pods that a controller creates from its template look like.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::admission;
use super::members::{Member, is_from_cluster};
use super::owners::{Family, ROLLOUT_HASH, TEMPLATE_HASH};
use super::workloads::Loader;
use crate::base::finding::Finding;
use crate::base::symbol::Sym;
use crate::cluster::PodId;
use crate::cluster::class::Traits;
use crate::cluster::daemons::{Daemon, Rollout};
use crate::cluster::node::Phase;
use crate::manifest::model::{self, CountOrPercent, Strategy, WorkloadKind};

impl Loader<'_> {
    /// The template as admitted, with the labels that its controller adds. A live pod of the same
    /// template is better still, since it shows what webhooks inject.
    pub fn template_traits(&mut self, object: &model::Workload, members: &[Member], base: Traits) -> Traits {
        let live = self.newest_current(object, members);
        let base = match live.filter(|it| is_from_cluster(it.object)) {
            Some(live) => Traits { spec: live.object.spec.clone(), ..base },
            None => self.admit(&object.template.spec, base),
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
            WorkloadKind::Other(kind) if &symbols[kind] == "Rollout" => &[(ROLLOUT_HASH, revision)],
            WorkloadKind::Other(kind) if &symbols[kind] == "CloneSet" => {
                &[("controller-revision-hash", revision)]
            }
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
        Traits { labels, ..base }
    }

    pub fn newest_current<'m, 'p>(
        &self,
        object: &model::Workload,
        members: &'m [Member<'p>],
    ) -> Option<&'m Member<'p>> {
        let current = members.iter().filter(|it| it.current && object.strategy != Strategy::Never);
        current.max_by_key(|it| &self.cluster.symbols[it.object.meta.created])
    }

    pub fn add_daemon(&mut self, family: &Family, members: &[Member], base: Traits) {
        let (mut traits, template) = match (family.object, family.pods.first()) {
            (Some(object), _) => (self.template_traits(object, members, base), Some(&object.template.spec)),
            (None, Some((pod, _))) => {
                (Traits { labels: pod.meta.labels.clone(), spec: pod.spec.clone(), ..base }, None)
            }
            (None, None) => return,
        };
        if let Some(object) = family.object {
            self.report_copied(object, self.newest_current(object, members));
        }
        let rollout = family.object.and_then(|object| self.daemon_rollout(object, members));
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
        let mut daemon = Daemon::new(family.name, family.origin, class, known_by, &self.cluster.symbols);
        daemon.rollout = rollout;
        self.cluster.daemons.push(daemon);
    }

    fn daemon_rollout(&mut self, object: &model::Workload, members: &[Member]) -> Option<Rollout> {
        let Strategy::Rolling { max_surge, max_unavailable } = object.strategy else { return None };
        let old: Vec<&Member> = members.iter().filter(|it| !it.current).collect();
        self.report_rollout(object, &old);
        // A DaemonSet rounds both up.
        let [surge, unavailable] = [max_surge, max_unavailable].map(|amount| match amount {
            CountOrPercent::Count(count) => count as usize,
            CountOrPercent::Percent(percent) => {
                (percent as usize).saturating_mul(members.len()).div_ceil(100)
            }
        });
        let is_staying = |&pod: &PodId| {
            self.cluster.pod(pod).node.is_some_and(|it| self.cluster.node(it).phase != Phase::Deleting)
        };
        let old: Vec<PodId> = old.iter().filter_map(|it| it.id).filter(is_staying).collect();
        let at_once = if surge > 0 { surge } else { unavailable.max(1) };
        (!old.is_empty()).then_some(Rollout { old, surges: surge > 0, at_once })
    }
}
