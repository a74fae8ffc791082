//! Whether a new node of some pool and type could host one more pod, as Karpenter sees it.

use super::claims::{usable, within_limits};
use super::cluster::Cluster;
use super::domains::Rule;
use super::json::*;
use super::launches::still_in_stock;
use super::matching::{Expression, untolerated};
use super::offerings::Offering;
use super::pod::Pod;
use super::pool::{Pool, Type, passes_runtime_checks};
use super::{Verdict, ensure};

pub struct Question<'c, 'a> {
    pub cluster: &'c Cluster<'a>,
    pub pool: &'c Pool<'a>,
    pub pod: &'c Pod,
    pub alternatives: Vec<Vec<Expression>>,
    pub usage: Resources,
    /// For a pod that does not wait, other pods do not count, nor the plan's nodes toward limits.
    pub placed: bool,
}

pub fn is_ignored(cluster: &Cluster, pod: &Pod) -> bool {
    cluster.volumes(pod).is_none()
        || pod.is_held()
        || pod.node_terms().iter().any(|term| !term["matchFields"].is_null())
        || !pod.alternatives().iter().flatten().all(passes_runtime_checks)
}

/// Each way of meeting the pod's node affinity together with that of all its volumes.
pub fn alternatives(cluster: &Cluster, pod: &Pod, with_made_volumes: bool) -> Vec<Vec<Expression>> {
    let volumes: Vec<_> = pod.claims.iter().filter_map(|claim| cluster.volume(pod, claim)).collect();
    let made_in = volumes.iter().filter(|_| with_made_volumes).filter_map(|volume| volume.made_in.clone());
    let mut own = pod.alternatives();
    own.iter_mut().for_each(|wanted| wanted.extend(made_in.clone()));
    volumes.iter().filter(|volume| !volume.terms.is_empty()).fold(own, |so_far, volume| {
        let with = |term: &Vec<Expression>| {
            let term: Vec<Expression> = term.iter().map(Expression::unaliased).collect();
            so_far.iter().map(move |earlier| [earlier.clone(), term.clone()].concat())
        };
        volume.terms.iter().flat_map(with).collect()
    })
}

impl<'c, 'a> Question<'c, 'a> {
    pub fn new(cluster: &'c Cluster<'a>, pool: &'c Pool<'a>, pod: &'c Pod, placed: bool) -> Self {
        let usage = cluster.usage_among(pool, |node| !placed || node.price.is_none());
        Self { cluster, pool, pod, alternatives: alternatives(cluster, pod, !placed), usage, placed }
    }

    /// The offerings of the type that meet one of the pod's alternatives.
    pub fn offerings<'t>(&self, it: &'t Type<'a>, wanted: &[Expression]) -> Vec<&'t Offering<'a>> {
        let mut offerings = usable(self.pool, it, wanted);
        offerings.retain(|offering| still_in_stock(self.cluster, offering));
        if self.pool.has_custom_labels_for(wanted) { offerings } else { Vec::new() }
    }

    /// What holds or fails for all types alike.
    pub fn pool_can_host(&self) -> Verdict {
        const RULE: &str = "eligible-pool";
        let pool = self.pool;
        ensure!(pool.ready && !pool.is_static(), RULE, "the pool launches nothing for pods");
        ensure!(!is_ignored(self.cluster, self.pod), RULE, "Karpenter ignores the pod");
        ensure!(
            untolerated(self.pod.tolerations(), pool.taints()).is_none(),
            RULE,
            "a taint is not tolerated"
        );
        let most_nodes = resources(&pool.spec["limits"]).get("nodes").copied();
        ensure!(most_nodes.is_none_or(|most| self.usage["nodes"] < most), RULE, "it has all its nodes");
        Ok(())
    }

    pub fn type_can_host(&self, it: &Type<'a>, rules: &[Rule]) -> Verdict {
        let (pool, pod) = (self.pool, self.pod);
        let [daemons, _] = pool.daemons(it, &self.cluster.daemons);
        let requests = sum(daemons.iter().copied().chain([pod]).map(|pod| &pod.requests));
        ensure!(it.size.fits(&requests), "eligible-fit", "it has {:?} for {requests:?}", it.size.allocatable);
        let clash = daemons.iter().find_map(|daemon| pod.clashing_port(daemon, false));
        ensure!(clash.is_none(), "eligible-host-port", "a DaemonSet has {clash:?}");
        let within = within_limits(&resources(&pool.spec["limits"]), &self.usage, it);
        ensure!(within, "eligible-limit", "the pool uses {:?}", self.usage);
        let offered = self.alternatives.iter().any(|wanted| !self.offerings(it, wanted).is_empty());
        ensure!(offered, "eligible-offering", "no offering meets {:?}", self.alternatives);
        for rule in rules.iter().filter(|_| !self.placed) {
            let domains = rule.domains(self, it, &self.alternatives);
            let open = domains.iter().any(|domain| rule.may_allow(self, domain, &domains));
            ensure!(open, "eligible-topology", "{} allows none of {domains:?}", rule.term);
        }
        Ok(())
    }
}
