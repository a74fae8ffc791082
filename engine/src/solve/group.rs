//! One topology tally of a pass: how many selected pods each domain holds.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::symbol::{Sym, Symbols};
use crate::base::table::Table;
use crate::cluster::NodeId;
use crate::cluster::node::Node;
use crate::manifest::model::Taint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::{Requirements, Undefined};

/// Up to this many domains, a scan beats a search by name.
const FEW_DOMAINS: usize = 32;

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

impl Host {
    #[inline(always)]
    fn key(self) -> (usize, usize) {
        match self {
            Self::Node(id) => (0, id.index()),
            Self::Claim(at) => (1, at),
        }
    }
}

/// Which nodes count toward a spread, under its two node policies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeFilter<'a> {
    /// Alternatives; none under `nodeAffinityPolicy: Ignore`, or if one asks for nothing.
    pub required: Vec<Requirements>,
    /// Set under `nodeTaintsPolicy: Honor`.
    pub tolerance: Option<Tolerance<'a>>,
}

impl NodeFilter<'_> {
    pub fn passes(&self, taints: &[Taint], labels: &Requirements, symbols: &Symbols) -> bool {
        let mut wanted = self.required.is_empty();
        for required in &self.required {
            wanted = wanted || labels.admits_all(required, Undefined::Fails, symbols);
        }
        wanted && self.bears(taints, symbols)
    }

    pub fn passes_node(&self, node: &Node, symbols: &Symbols) -> bool {
        self.passes(&node.taints, &node.requirements, symbols) && self.bears(&node.startup_taints, symbols)
    }

    #[inline(always)]
    fn bears(&self, taints: &[Taint], symbols: &Symbols) -> bool {
        let Some(tolerance) = &self.tolerance else { return true };
        tolerance.bears_all(taints, symbols)
    }
}

#[derive(Debug)]
pub struct Group<'a> {
    pub kind: Kind,
    pub key: Sym,
    pub min_domains: u32,
    /// Every known domain, by name, unless the key is the hostname.
    pub domains: Vec<(Sym, u32)>,
    /// Only the hosts that hold a match.
    pub hosts: Table,
    symbols: &'a Symbols,
}

impl<'a> Group<'a> {
    pub fn new(
        kind: Kind,
        key: Sym,
        min_domains: u32,
        domains: Vec<(Sym, u32)>,
        symbols: &'a Symbols,
    ) -> Self {
        Self { kind, key, min_domains, domains, hosts: Table::default(), symbols }
    }

    #[inline(always)]
    pub fn by_host(&self) -> bool {
        self.key == names::HOSTNAME
    }

    #[inline(always)]
    pub fn on_host(&self, host: Host) -> u32 {
        let (kind, number) = host.key();
        self.hosts.get(kind, number) as u32
    }

    /// Where a domain is among the known ones.
    #[inline(always)]
    pub fn position(&self, domain: Sym) -> Option<usize> {
        let (domains, mut at) = (self.domains.as_slice(), 0);
        if domains.len() > FEW_DOMAINS {
            at = self.place_by_name(domain);
        }
        while at < domains.len() {
            if domains[at].0 == domain {
                return Some(at);
            }
            at += 1;
        }
        None
    }

    fn place_by_name(&self, domain: Sym) -> usize {
        self.domains.partition_point(|&(known, _)| self.symbols[known] < self.symbols[domain])
    }

    pub fn count_bound(&mut self, id: NodeId, node: &Node, pods: u32) {
        if self.by_host() {
            self.count_on_host(Host::Node(id), pods);
        } else if let Some(domain) = node.labels.get(self.key) {
            self.count_in_domain(domain, pods);
        }
    }

    /// Anti-affinity takes every domain that the host could be in. The other kinds count a pod only
    /// once its domain is certain.
    pub fn count_placed(&mut self, host: Host, labels: &Requirements) {
        if self.by_host() {
            self.count_on_host(host, 1);
        } else if let Some(domains) = labels.get(self.key)
            && (self.kind == Kind::AntiAffinity || domains.single().is_some())
        {
            for &domain in domains.named() {
                self.count_in_domain(domain, 1);
            }
        }
    }

    fn count_on_host(&mut self, host: Host, pods: u32) {
        let (kind, number) = host.key();
        self.hosts.set(kind, number, (self.on_host(host) + pods) as usize);
    }

    fn count_in_domain(&mut self, domain: Sym, pods: u32) {
        match self.position(domain) {
            Some(at) => self.domains[at].1 += pods,
            None => self.domains.insert(self.place_by_name(domain), (domain, pods)),
        }
    }
}
