//! A decoded message. It holds only what the text shows whole: a value that is cut short is absent.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::base::quantity::Quantity;
use crate::base::version::Version;
use crate::manifest::model::{Effect, Operator};

#[derive(Clone, Debug, Default)]
pub struct Decoded {
    pub messages: Vec<Message>,
    /// Messages about a pod in an object's field that do not name it, repeats included.
    pub conditions: Vec<Message>,
    /// How many came after the most that are kept.
    pub left_out: usize,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub said: Said,
    /// Bytes of the text as given, at its first appearance.
    pub span: Range<usize>,
    /// Only the parts of it that were read, so it holds nothing else that the line did.
    pub words: String,
    pub times: usize,
    pub pods: Vec<PodName>,
    /// It is a field of an Event or a condition, not a line of output.
    pub in_object: bool,
    pub releases: Releases,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodName {
    /// Empty if the text does not show it.
    pub namespace: String,
    pub name: String,
}

impl PodName {
    /// What the pods of one controller have in common.
    pub fn stem(&self) -> &str {
        stem(&self.name)
    }
}

/// A name without its generated suffix or ordinal.
pub fn stem(name: &str) -> &str {
    let is_generated = |suffix: &str| suffix.len() == 5 || suffix.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once('-').filter(|(_, suffix)| is_generated(suffix)).map_or(name, |(stem, _)| stem)
}

/// The releases of Karpenter that word a message this way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Releases {
    pub first: Option<Version>,
    pub last: Option<Version>,
}

impl Releases {
    pub fn since(&mut self, major: u32, minor: u32) {
        self.narrow(Self { first: Some(Version::new(major, minor, 0)), last: None });
    }

    pub fn until(&mut self, major: u32, minor: u32, patch: u32) {
        self.narrow(Self { first: None, last: Some(Version::new(major, minor, patch)) });
    }

    pub fn narrow(&mut self, other: Self) {
        self.first = self.first.max(other.first);
        self.last = self.last.into_iter().chain(other.last).min();
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Said {
    /// Karpenter found no pool for a pod. Empty if the reason is cut off or unknown.
    NoPool(Vec<Entry>),
    /// kube-scheduler found no node for it.
    NoNode {
        nodes: u32,
        filters: Vec<(Option<u32>, Filter)>,
    },
    /// Karpenter expects it on this claim or node.
    Nominated(String),
    /// The API server refused a claim, perhaps for having so many requirements where so many are allowed.
    ClaimRefused {
        pool: Option<String>,
        items: Option<u32>,
        cap: Option<u32>,
    },
    /// Karpenter leaves a pool out, or has none.
    PoolUnused {
        pool: Option<String>,
        why: &'static Stock,
    },
    LaunchFailed {
        pool: Option<String>,
        faults: Vec<LaunchFault>,
    },
}

impl Said {
    pub fn is_about_a_pod(&self) -> bool {
        matches!(self, Self::NoPool(_) | Self::NoNode { .. } | Self::Nominated(_))
    }

    /// Whether kube-scheduler gives a reason that no new node would mend.
    pub fn is_final(&self) -> bool {
        let is_final = |(_, it): &(_, Filter)| matches!(it, Filter::Stock(it) if !it.advice.is_empty());
        matches!(self, Self::NoNode { filters, .. } if filters.iter().any(is_final))
    }

    pub fn entries(&self) -> &[Entry] {
        if let Self::NoPool(entries) = self { entries } else { &[] }
    }
}

/// A fixed phrase, with what it means and what to do.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Stock {
    pub phrase: &'static str,
    pub meaning: &'static str,
    pub advice: &'static str,
}

/// Why one pool did not take a pod.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entry {
    pub pool: Option<String>,
    pub is_provisioner: bool,
    pub overhead: Option<Amounts>,
    /// Empty if they are cut off or unknown.
    pub causes: Vec<Cause>,
}

impl Entry {
    /// Whether it is the oldest releases' one message, which names the pods and no reason.
    pub fn is_of_packing(&self) -> bool {
        matches!(self.causes[..], [Cause::Stock(it)] if it.phrase.starts_with("Failed to find"))
    }

    pub fn types(&self) -> Option<&Types> {
        self.causes.iter().find_map(|it| if let Cause::Types(types) = it { Some(types) } else { None })
    }
}

pub type Amounts = Vec<(String, Quantity)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Taint(Taint),
    Conflict {
        wanted: Requirement,
        allowed: Option<Requirement>,
        by_volume: bool,
    },
    UnknownKey {
        key: String,
        meant: Option<String>,
        in_topology: bool,
    },
    Topology(Topology),
    Types(Types),
    Limits {
        on_nodes: bool,
    },
    /// The pod or all pools were set aside before any was tried.
    Stock(&'static Stock),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Taint {
    pub key: String,
    pub value: String,
    /// kube-scheduler does not print it.
    pub effect: Option<Effect>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: String,
    pub operator: Operator,
    pub values: Vec<String>,
    /// How many values Karpenter did not print.
    pub others: u32,
    pub bounds: Vec<(Operator, i64)>,
    pub min_values: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    /// `topology spread`, `pod affinity` or `pod anti-affinity`.
    pub rule: &'static str,
    pub key: String,
    pub counts: Vec<(String, u32)>,
    pub pod_domains: Option<Requirement>,
    pub node_domains: Option<Requirement>,
}

/// No instance type passed every test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Types {
    pub reason: Option<&'static Stock>,
    /// The keys whose `minValues` was not met.
    pub too_few: Vec<String>,
    /// The pod's and, if `pods` is above 1, the DaemonSets'.
    pub resources: Option<Amounts>,
    /// The pool's and the pod's, intersected.
    pub requirements: Vec<Requirement>,
    /// Whether the list of requirements is there to its end.
    pub whole: bool,
}

/// Why kube-scheduler turned nodes down.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Insufficient(String),
    Taint(Option<Taint>),
    Spread,
    VolumeZone,
    Stock(&'static Stock),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LaunchFault {
    pub kind: &'static Stock,
    /// The types, zones, subnets, limits or names that it cites.
    pub details: Vec<String>,
}

impl Requirement {
    /// Whether Karpenter adds it to every claim, so that no manifest spells it out.
    pub fn is_added(&self) -> bool {
        let added = [
            "karpenter.sh/nodepool",
            "karpenter.sh/provisioner-name",
            "karpenter.sh/registered",
            "karpenter.sh/initialized",
        ];
        added.contains(&self.key.as_str())
            || self.key.ends_with("nodeclass")
            || self.key == "kubernetes.io/hostname"
    }
}
