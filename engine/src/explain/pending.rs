//! A finding for each workload with pods that stay Pending, and for each pool that is of no use.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::Explainer;
use super::causes::Cause;
use super::closeness::closeness;
use super::funnel::{Funnel, Question, Standing, Test};
use super::reasons::Reasons;
use super::wording;
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::{Set, names, text};
use crate::cluster::{ClassId, PodId, WorkloadId};
use crate::simulate::{Ending, Fate};
use crate::solve::claim::Refusal;
use crate::solve::group::Kind;

/// A cause takes a funnel for each pool. Past this many funnels, findings only give counts.
const MOST_FUNNELS: usize = 4000;
const MOST_CAUSES_PER_WORKLOAD: usize = 3;
const MOST_OTHER_POOLS: usize = 5;

impl Explainer<'_> {
    /// Adds to `covered` the pools whose trouble a finding tells.
    pub(super) fn pending_findings(&self, covered: &mut Set<usize>) -> Vec<Finding> {
        let (mut findings, mut funnels) = (Vec::new(), 0);
        for (position, workload) in self.workloads.iter().enumerate() {
            let id = WorkloadId::new(position);
            let (pending, held) = (self.pending(id), self.held(id));
            let mut groups: Vec<(Cause, usize)> = Vec::new();
            for alike in pending.chunk_by(|&a, &b| self.cluster.pod(a).class == self.cluster.pod(b).class) {
                funnels += self.cluster.pools.len();
                let cause = match groups.len() < MOST_CAUSES_PER_WORKLOAD && funnels <= MOST_FUNNELS {
                    true => self.why_pending(alike[0], pending.len() + held, covered),
                    false => plain(
                        "unexplained",
                        "there are too many causes to work out each; ask to explain this workload".into(),
                    ),
                };
                match groups.iter_mut().find(|(known, _)| known.text == cause.text) {
                    Some((_, count)) => *count += alike.len(),
                    None => groups.push((cause, alike.len())),
                }
            }
            let subject = format!("{} {}", workload.kind, workload.id);
            // A pod that admission refuses has its finding already.
            if groups.is_empty() && held > 0 && self.cluster.class(workload.class).refused.is_none() {
                let why = self.cut_short().map_or("its controller cannot go on".into(), |cause| cause.text);
                let message = format!(
                    "{} of {subject} {} not created: {why}.",
                    text::count(held, "pod"),
                    if held == 1 { "is" } else { "are" }
                );
                findings.push(
                    Finding::error("pods-not-created", message).about(&workload.id).at(workload.origin),
                );
            }
            for (turn, (cause, count)) in groups.into_iter().enumerate() {
                let stay = if count == 1 { "stays" } else { "stay" };
                let who = if workload.kind == "Pod" {
                    subject.clone()
                } else {
                    format!("{} of {subject}", text::count(count, "pod"))
                };
                let behind =
                    if turn == 0 && held > 0 { format!(", holding back {held} more") } else { String::new() };
                let message = format!("{who} {stay} Pending{behind}: {}.", cause.text);
                let uncited = cause.origins.iter().all(|it| it.same(Origin::NONE));
                let finding = Finding::error(cause.code, message).about(&workload.id);
                findings.push(cause.attach(finding).near(uncited.then_some(workload.origin)));
            }
        }
        findings
    }

    /// For a workload at 0 replicas, once its first pod has been tried.
    pub fn trial_finding(&self, id: WorkloadId, pod: PodId) -> Finding {
        let (workload, symbols) = (&self.workloads[id.index()], &self.cluster.symbols);
        let subject = format!("{} {} has 0 replicas", workload.kind, workload.id);
        let finding = match self.cluster.pod(pod).node.map(|node| self.cluster.node(node)) {
            Some(node) => {
                let instance_type =
                    node.labels.get(names::INSTANCE_TYPE).map_or("node", |name| &symbols[name]);
                let place = if self.outcome.launching_passes > 0 {
                    format!("a new {instance_type}")
                } else {
                    format!("node {}", &symbols[node.name])
                };
                Finding::note("zero-replicas", format!("{subject}. Its first pod would run on {place}."))
            }
            None => {
                let cause = self.why_pending(pod, 1, &mut Set::default());
                let message = format!("{subject}. Its first pod would stay Pending: {}.", cause.text);
                cause.attach(Finding::warning("zero-replicas", message))
            }
        };
        finding.about(&workload.id).at(workload.origin)
    }

    fn cut_short(&self) -> Option<Cause> {
        match self.outcome.ending {
            Ending::PassesUsed => {
                Some(plain("passes-used", "the plan stops at the number of passes asked for".into()))
            }
            Ending::OutOfEffort => Some(plain(
                "plan-incomplete",
                "dryfit stopped after very many passes, and later ones may place more".into(),
            )),
            Ending::AtRest => None,
        }
    }

    pub(crate) fn why_pending(&self, id: PodId, count: usize, covered: &mut Set<usize>) -> Cause {
        let (cluster, pod) = (self.cluster, self.cluster.pod(id));
        if let Some(origin) = pod.preempting {
            let text = "it has a nominatedNodeName, so Karpenter leaves it to preemption, which dryfit does not model".into();
            return Cause::new("preemption", text, [origin]);
        }
        let found = match self.outcome.fates.get(&id) {
            Some(Fate::Stillborn(pool, shape)) => Some(self.stillborn(*pool, shape)),
            Some(&Fate::Launched(node)) => self.disagreement(id, node, true),
            Some(&Fate::Nominated(node)) => self.disagreement(id, node, false),
            Some(Fate::Refused(Refusal::ReservationsHeld)) => self.cut_short().or_else(|| {
                Some(plain(
                    "reservations-held",
                    "other claims hold every capacity reservation that it could use".into(),
                ))
            }),
            Some(Fate::Refused(Refusal::Unfit)) | None => self.no_pool(pod.class, count, covered),
        };
        found.or_else(|| self.cut_short()).unwrap_or_else(|| match cluster.pools.is_empty() {
            true if self.written.given.refused_pools.is_empty() => plain("no-pool", "there is no NodePool, and no existing node takes it".into()),
            true => plain("no-pool", "no NodePool could be read, and no existing node takes it".into()),
            false => plain("crowded-out", "no single constraint rules out every type, but no pass finds a node that meets its topology rules and limits together with the other pods".into()),
        })
    }

    /// The cause in the pool that came closest, then a line for each other pool.
    fn no_pool(&self, class: ClassId, count: usize, covered: &mut Set<usize>) -> Option<Cause> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let mut funnels: Vec<Funnel> =
            (0..cluster.pools.len()).map(|pool| self.stuck_funnel(class, pool)).collect();
        funnels.order_by_cached_key(|funnel| Reverse(closeness(cluster, funnel)));
        if funnels.iter().any(|funnel| !funnel.survivors.is_clear()) {
            return None;
        }
        let (closest, others) = funnels.split_first()?;
        let mut cause = self.cause(closest, count)?;
        covered.insert(closest.pool);
        let fatal = &closest.steps[closest.fatal()?.0];
        match &fatal.test {
            Test::Ignored(_) => return Some(cause),
            Test::Topology(standing) if !standing.undefined => {
                self.add_blocked_domain(class, standing, closest.pool, &mut cause);
                self.add_affinity_advice(class, standing, fatal.origin, &mut cause);
            }
            _ => {
                cause.text =
                    format!("in {}, {}", wording::pool(&cluster.pools[closest.pool], symbols), cause.text)
            }
        }
        // The pool that came closest may not be the one that was meant.
        let kinship = closeness(cluster, closest).0;
        let runners_up = others.iter().take(2).filter(|it| closeness(cluster, it).0 == kinship);
        cause.remedies.extend(runners_up.filter_map(|it| self.cause(it, count)).flat_map(|it| it.remedies));
        for funnel in others.iter().take(MOST_OTHER_POOLS) {
            let Some(other) =
                Reasons::new(cluster, funnel).cause().filter(|it| !cause.text.starts_with(&it.text))
            else {
                continue;
            };
            cause.text +=
                &format!(".\nIn {}, {}", wording::pool(&cluster.pools[funnel.pool], symbols), other.text);
        }
        if others.len() > MOST_OTHER_POOLS {
            cause.text += &format!(
                ".\n{} cannot take it either",
                text::count(others.len() - MOST_OTHER_POOLS, "other pool")
            );
        }
        for pool in self.written.given.refused_pools.iter().take(MOST_OTHER_POOLS) {
            let name = if pool.name == names::EMPTY { "without a name" } else { &symbols[pool.name] };
            cause.text += &format!(
                ".\n{} {name} is left out for its own error, so mend that first",
                &symbols[pool.kind]
            );
        }
        Some(cause)
    }

    /// Names the domain that the rule leaves open but that nothing can be launched into.
    fn add_blocked_domain(&self, class: ClassId, standing: &Standing, pool: usize, cause: &mut Cause) {
        let symbols = &self.cluster.symbols;
        let spreads = &self.cluster.class(class).spec.spreads;
        let position = spreads.iter().position(|it| it.hard && it.topology_key.value == standing.key);
        let blocked = match position.filter(|_| standing.kind == Kind::Spread) {
            Some(position) => {
                cause.remedies.splice(0..0, self.spread_remedies(class, position));
                let too_few =
                    spreads[position].min_domains.filter(|it| it.value as usize > standing.domains.len());
                cause.origins.splice(0..0, too_few.map(|it| it.origin));
                let domains = self.domains(class, position);
                let stuck = domains
                    .iter()
                    .filter(|domain| !domain.launchable && standing.open.contains(&domain.name));
                let Some(domain) = stuck.min_by_key(|domain| domain.count) else { return };
                let (why, origin) = self.why_it_counts(standing.key, domain);
                let least = standing.domains.iter().filter(|&&(_, count)| count <= domain.count).count();
                let subject = if least == 1 { "That domain" } else { &symbols[domain.name] };
                cause.text += &format!(". {subject} counts because {why}");
                // While the pool makes the domain count by itself, nothing else is needed to.
                let own = &self.cluster.pools[pool];
                let sold = self
                    .cluster
                    .types_of(own)
                    .values_among(standing.key, &self.cluster.supply.all())
                    .any(|it| it == domain.name);
                let by_default =
                    sold && own.written.get(standing.key).is_none_or(|it| it.allows(domain.name, symbols));
                if by_default { &mut cause.related } else { &mut cause.origins }.push(origin);
                domain.name
            }
            None => {
                let Some(&first) = standing.open.first() else { return };
                first
            }
        };
        if let Some(why) = self.why_not_launchable(class, standing.key, blocked) {
            cause.text += &format!(". {why}");
        }
    }

    pub fn pool_findings(&self, covered: &Set<usize>) -> Vec<Finding> {
        let cluster = self.cluster;
        let mut findings = Vec::new();
        for (position, pool) in
            cluster.pools.iter().enumerate().filter(|(position, _)| !covered.contains(position))
        {
            if pool.unready.is_empty()
                && !pool.eligible.is_clear()
                && !self.outcome.static_faults.contains(&position)
            {
                continue;
            }
            let (name, funnel) =
                (wording::pool(pool, &cluster.symbols), Funnel::new(cluster, Question::about(position)));
            let cause = self.cause(&funnel, 0);
            let cause = cause.unwrap_or_else(|| {
                plain("unavailable", "its NodeClaims are refused or fail to launch".into())
            });
            let finding = match pool.unready.first() {
                Some(why) => Finding::error(
                    cause.code,
                    format!("Karpenter skips {name}: {}.", wording::unready(why, cluster, pool)),
                ),
                None => Finding::warning(
                    "pool-launches-nothing",
                    format!("Karpenter can launch nothing from {name}: {}.", cause.text),
                ),
            };
            findings.push(cause.attach(finding));
        }
        findings
    }
}

fn plain(code: &'static str, text: String) -> Cause {
    Cause::new(code, text, [])
}
