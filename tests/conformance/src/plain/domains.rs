//! Topology rules as Karpenter applies them to a new node.

use std::collections::BTreeSet;

use serde_json::Value;

use super::cluster::Node;
use super::filters::policies_admit;
use super::json::text;
use super::keys::{HOSTNAME, is_of_instance, unalias};
use super::matching::{Expression, allows, tolerates};
use super::pod::Pod;
use super::pool::Type;
use super::question::Question;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Spread,
    Affinity,
    AntiAffinity,
    /// The anti-affinity of pods that are running.
    Repulsion,
}

pub struct Rule<'r> {
    pub kind: Kind,
    pub term: &'r Value,
}

/// The pod's own hard rules, and those of running pods that select it.
pub fn hard_rules<'r>(question: &Question<'r, '_>) -> Vec<Rule<'r>> {
    let (pod, cluster) = (question.pod, question.cluster);
    let of = |kind| move |term| Rule { kind, term };
    let repelling = cluster.pods.iter().filter(|other| other.node.is_some()).flat_map(|other| {
        other
            .pod_terms("podAntiAffinity")
            .iter()
            .filter(|term| other.term_selects(term, pod, &cluster.scenario.objects))
    });
    let rules = pod.hard_spreads().into_iter().map(of(Kind::Spread));
    let rules = rules.chain(pod.pod_terms("podAffinity").iter().map(of(Kind::Affinity)));
    let rules = rules.chain(pod.pod_terms("podAntiAffinity").iter().map(of(Kind::AntiAffinity)));
    rules.chain(repelling.map(of(Kind::Repulsion))).collect()
}

fn tolerates_all(pod: &Pod, taints: &[Value]) -> bool {
    taints.iter().all(|taint| tolerates(pod.tolerations(), taint))
}

impl Rule<'_> {
    pub fn key(&self) -> &str {
        text(&self.term["topologyKey"])
    }

    /// The domains that a new node of this type could be in.
    pub fn domains<'a>(
        &self,
        question: &Question<'_, 'a>,
        it: &Type<'a>,
        alternatives: &[Vec<Expression>],
    ) -> BTreeSet<String> {
        let (key, mut domains) = (unalias(self.key()), BTreeSet::new());
        for wanted in alternatives {
            let offerings = question.offerings(it, wanted);
            if is_of_instance(key) {
                // A key that the offering leaves undefined agrees with any domain.
                domains.extend(
                    offerings.iter().map(|offering| it.label(offering, key).unwrap_or_default().into()),
                );
            } else if key == HOSTNAME {
                domains.extend(offerings.first().map(|_| "a new node".into()));
            } else if !offerings.is_empty() {
                domains.extend(question.pool.custom_values(key, wanted).into_iter().flatten());
            }
        }
        domains
    }

    /// How many pods the rule counts in a domain.
    pub fn count(&self, question: &Question, domain: &str) -> usize {
        self.count_if(question, domain, true)
    }

    fn count_if(&self, question: &Question, domain: &str, relaxed: bool) -> usize {
        let (cluster, pod, term) = (question.cluster, question.pod, self.term);
        let objects = &cluster.scenario.objects;
        let counted = |other: &&Pod| match self.kind {
            Kind::Spread => {
                let node = other.node.as_ref().and_then(|name| cluster.node(name).ok());
                other.namespace == pod.namespace
                    && (term["labelSelector"].is_null() || pod.selects_pod(term, other))
                    && node.is_some_and(|node| self.counts_node(question, node, relaxed))
            }
            Kind::Affinity | Kind::AntiAffinity => pod.term_selects(term, other, objects),
            Kind::Repulsion => other.pod_terms("podAntiAffinity").iter().any(|its| {
                its["topologyKey"] == term["topologyKey"] && other.term_selects(its, pod, objects)
            }),
        };
        cluster.pods_in(self.key(), domain).filter(|other| !other.terminating).filter(counted).count()
    }

    /// An anti-affinity gets no domains from a pool with any taint that its own pod does not tolerate.
    pub fn overlooks_pool(&self, question: &Question) -> bool {
        let (cluster, pod) = (question.cluster, question.pod);
        let is_shy = |owner: &Pod| !tolerates_all(owner, question.pool.taints());
        let has_it = |other: &&Pod| other.pod_terms("podAntiAffinity").contains(self.term);
        match self.kind {
            Kind::Repulsion => cluster.pods.iter().filter(has_it).any(is_shy),
            Kind::AntiAffinity => pod.term_selects(self.term, pod, &cluster.scenario.objects) && is_shy(pod),
            Kind::Spread | Kind::Affinity => false,
        }
    }

    /// Whether a spread counts the node. Karpenter, unlike kube-scheduler, honours PreferNoSchedule too,
    /// until it relaxes the pod, which it does if some pool has such a taint.
    fn counts_node(&self, question: &Question, node: &Node, relaxed: bool) -> bool {
        policies_admit(question.pod, self.term, node)
            && (relaxed
                || self.term["nodeTaintsPolicy"] != "Honor"
                || tolerates_all(question.pod, &node.taints))
    }

    /// Whether the pod would take a spread's domain more than maxSkew above `least`.
    pub fn breaks_skew(&self, question: &Question, count: usize, least: usize) -> bool {
        let after = count + usize::from(question.pod.selects_pod(self.term, question.pod));
        after > least + self.term["maxSkew"].as_u64().expect("required") as usize
    }

    /// The domains of the cluster's nodes that the pod's own node affinity allows, whichever term is in force.
    fn known_domains<'q>(&self, question: &'q Question, relaxed: bool) -> Vec<&'q str> {
        let alternatives = question.pod.alternatives();
        let nodes = question
            .cluster
            .nodes
            .iter()
            .filter(|node| self.kind != Kind::Spread || self.counts_node(question, node, relaxed));
        let domains = nodes.filter_map(|node| node.label(self.key()));
        domains
            .filter(|domain| alternatives.iter().all(|wanted| allows(wanted, self.key(), Some(domain))))
            .collect()
    }

    /// False only if the rule certainly closes the domain. Other pools may add emptier ones.
    pub fn may_allow(&self, question: &Question, domain: &str, own: &BTreeSet<String>) -> bool {
        let count = |domain: &str| self.count(question, domain);
        match self.kind {
            Kind::Spread => {
                let allows = |relaxed| {
                    let count = |domain: &str| self.count_if(question, domain, relaxed);
                    let known = self.known_domains(question, relaxed).into_iter();
                    let known = known.chain(own.iter().map(String::as_str).filter(|it| *it == domain));
                    !self.breaks_skew(question, count(domain), known.map(count).min().unwrap_or(0))
                };
                let mut taints = question.cluster.pools.iter().flat_map(|pool| pool.taints());
                allows(false) || taints.any(|it| it["effect"] == "PreferNoSchedule") && allows(true)
            }
            Kind::Affinity => {
                let selects_itself =
                    question.pod.term_selects(self.term, question.pod, &question.cluster.scenario.objects);
                count(domain) > 0
                    || selects_itself
                        && self.known_domains(question, true).into_iter().all(|it| count(it) == 0)
            }
            Kind::AntiAffinity | Kind::Repulsion => count(domain) == 0,
        }
    }
}
