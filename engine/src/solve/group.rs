//! One topology tally of a pass: how many selected pods each domain holds.

use alloc::vec::Vec;

use crate::base::symbol::{Sym, Symbols};
use crate::base::{Map, names};
use crate::cluster::NodeId;
use crate::manifest::model::Taint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::{Requirements, Undefined};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Spread,
    Affinity,
    AntiAffinity,
}

/// Each node and each planned claim is a hostname domain of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    Node(NodeId),
    Claim(usize),
}

/// Which nodes count toward a spread, under its two node policies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeFilter<'a> {
    /// Alternatives; none under `nodeAffinityPolicy: Ignore`.
    pub required: Vec<Requirements>,
    /// Set under `nodeTaintsPolicy: Honor`.
    pub tolerance: Option<Tolerance<'a>>,
}

impl NodeFilter<'_> {
    pub fn passes<'t>(
        &self,
        taints: impl IntoIterator<Item = &'t Taint>,
        labels: &Requirements,
        symbols: &Symbols,
    ) -> bool {
        let wanted = |required| labels.admits_all(required, Undefined::Fails, symbols);
        (self.required.is_empty() || self.required.iter().any(wanted))
            && self
                .tolerance
                .is_none_or(|tolerance| taints.into_iter().all(|taint| tolerance.bears(taint, symbols)))
    }
}

#[derive(Debug)]
pub struct Group<'a> {
    pub kind: Kind,
    pub key: Sym,
    pub filter: NodeFilter<'a>,
    pub min_domains: u32,
    /// Every known domain, unless the key is the hostname.
    pub domains: Map<Sym, u32>,
    /// Only the hosts that hold a match.
    pub hosts: Map<Host, u32>,
}

impl<'a> Group<'a> {
    pub fn new(kind: Kind, key: Sym, filter: NodeFilter<'a>, min_domains: u32) -> Self {
        Self { kind, key, filter, min_domains, domains: Map::default(), hosts: Map::default() }
    }

    pub fn by_host(&self) -> bool {
        self.key == names::HOSTNAME
    }

    pub fn count_bound(&mut self, node: NodeId, domain: Option<Sym>, pods: u32) {
        if self.by_host() {
            *self.hosts.entry(Host::Node(node)).or_default() += pods;
        } else if let Some(domain) = domain {
            *self.domains.entry(domain).or_default() += pods;
        }
    }

    /// Anti-affinity takes every domain that the host could be in. The other kinds count a pod only
    /// once its domain is certain.
    pub fn count_placed(&mut self, host: Host, labels: &Requirements) {
        if self.by_host() {
            *self.hosts.entry(host).or_default() += 1;
        } else if let Some(domains) = labels.get(self.key)
            && (self.kind == Kind::AntiAffinity || domains.single().is_some())
        {
            domains.named().iter().for_each(|&domain| *self.domains.entry(domain).or_default() += 1);
        }
    }
}
