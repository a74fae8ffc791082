//! What one topology tally allows a pod, as things stand.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::group::{Group, Host, Kind};
use super::lineup::Verdict;
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
use crate::base::table::Table;
use crate::cluster::ClassId;
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::{Requirements, Undefined};

/// Ties multiply across rules, so only this many combinations are tried on one host.
const MOST_COMBINATIONS: u32 = 20_000;

/// A pod's tie to a group.
#[derive(Clone, Copy, Debug)]
pub struct Membership {
    pub group: usize,
    pub max_skew: u32,
    pub selects_itself: bool,
    /// Set if the term is another pod's anti-affinity.
    pub repelled_by: Option<ClassId>,
    /// Of the `topologyKey`.
    pub origin: Origin,
}

#[derive(Debug)]
pub struct Rule<'a> {
    pub group: &'a Group<'a>,
    pub membership: Membership,
    /// The pod's own required constraint on the key.
    wanted: Option<&'a Constraint>,
    /// A domain is allowed while its count is in this range.
    pub counts: core::ops::RangeInclusive<i64>,
    /// The bit, if it has one, that stands for a host with too many pods.
    pub mark: u64,
}

impl<'a> Rule<'a> {
    #[inline(always)]
    pub fn new(
        group: &'a Group,
        membership: &Membership,
        required: &'a Requirements,
        symbols: &Symbols,
    ) -> Self {
        let wanted = required.get(group.key);
        let (mut known, mut least, mut started) = (0, i32::MAX as u32, !group.hosts.is_empty());
        for &(domain, count) in &group.domains {
            if permits(wanted, domain, symbols) {
                (known, least, started) =
                    (known + 1, if count < least { count } else { least }, started || count > 0);
            }
        }
        let (low, high) = match group.kind {
            Kind::AntiAffinity => (0, 0),
            Kind::Affinity => (i64::from(started || !membership.selects_itself), i64::MAX),
            Kind::Spread => {
                // A new hostname is always to be had.
                let least = if group.by_host() || known < group.min_domains { 0 } else { least };
                (0, i64::from(least) + i64::from(membership.max_skew) - i64::from(membership.selects_itself))
            }
        };
        Self { group, membership: *membership, wanted, counts: low..=high, mark: 0 }
    }

    #[inline(always)]
    pub fn allows(&self, count: u32) -> bool {
        *self.counts.start() <= i64::from(count) && i64::from(count) <= *self.counts.end()
    }

    /// The known domains that the pod's own constraint allows, with their counts, by name.
    pub fn own_domains(&self, symbols: &'a Symbols) -> impl Iterator<Item = (Sym, u32)> + use<'a> {
        let wanted = self.wanted;
        self.group.domains.iter().copied().filter(move |&(domain, _)| permits(wanted, domain, symbols))
    }

    /// The verdict, if the host's domain is already certain.
    pub fn settled(&self, host: Host, labels: &Requirements) -> Option<bool> {
        if self.group.by_host() {
            return Some(self.allows(self.group.on_host(host)));
        }
        let domain = labels.get(self.group.key)?.single()?;
        Some(matches!(self.group.position(domain), Some(at) if self.allows(self.group.domains[at].1)))
    }

    /// Replaces `open` with the domains, by name, that a host could be narrowed to. Whether Karpenter
    /// picks one of them at random; if not, it takes all.
    pub fn open_domains(&self, labels: &Requirements, symbols: &Symbols, open: &mut Vec<Sym>) -> bool {
        let starts_group = self.group.kind == Kind::Affinity && self.allows(0);
        let picks = self.group.kind == Kind::Spread || starts_group;
        let (possible, mut least) = (labels.get(self.group.key), u32::MAX);
        open.clear();
        for &(domain, count) in &self.group.domains {
            if self.allows(count)
                && count <= least
                && permits(self.wanted, domain, symbols)
                && permits(possible, domain, symbols)
            {
                if picks && count < least {
                    least = count;
                    open.clear();
                }
                open.push(domain);
            }
        }
        picks
    }

    /// The constraints that Karpenter might put on a host whose domain is open, by name.
    pub fn choices(&self, labels: &Requirements, symbols: &Symbols) -> Vec<Constraint> {
        let mut open = Vec::new();
        if self.open_domains(labels, symbols, &mut open) || open.is_empty() {
            return open.into_iter().map(Constraint::exactly).collect();
        }
        alloc::vec![Constraint::one_of(open)]
    }

    /// The key that a choice constrains. The tally itself goes by the key as written.
    pub fn label_key(&self) -> Sym {
        names::unalias(self.group.key)
    }
}

#[inline(always)]
fn permits(constraint: Option<&Constraint>, domain: Sym, symbols: &Symbols) -> bool {
    let Some(constraint) = constraint else { return true };
    constraint.allows(domain, symbols)
}

/// Whether a rule on a key other than the hostname shuts the domain that these labels are in.
#[inline(always)]
pub fn domain_forbids(rules: &[Rule], labels: &Requirements) -> bool {
    for rule in rules {
        if !rule.group.by_host() && matches!(rule.settled(Host::Claim(0), labels), Some(false)) {
            return true;
        }
    }
    false
}

/// What the rules on the hostname say. Counts only grow, so a host with too many pods gets a mark.
pub fn by_hostname(rules: &[Rule], host: Host, marks: &mut u64) -> Verdict {
    let mut verdict = Verdict::Takes;
    for rule in rules {
        if rule.group.by_host() {
            let count = rule.group.on_host(host);
            if i64::from(count) > *rule.counts.end() {
                *marks |= rule.mark;
                return Verdict::Never;
            }
            if !rule.allows(count) {
                verdict = Verdict::NotNow;
            }
        }
    }
    verdict
}

/// Hands out a bit for each ceiling of each hostname group that is worth one.
#[derive(Default)]
pub struct Marks(Table);

impl Marks {
    /// With fewer hosts to pass over, a bit saves nothing.
    const LEAST_HOSTS: usize = 16;

    /// If so, it is time to start over, and for hosts to forget their marks.
    pub fn is_spent(&self) -> bool {
        self.0.len() == u64::BITS as usize
    }

    pub fn give(&mut self, rule: &mut Rule) {
        if rule.group.hosts.len() < Self::LEAST_HOSTS || rule.group.kind == Kind::Affinity {
            return;
        }
        let (group, ceiling) = (rule.membership.group, *rule.counts.end() as usize);
        let mut bit = self.0.get(group, ceiling);
        if bit == 0 && !self.is_spent() {
            bit = self.0.len() + 1;
            self.0.set(group, ceiling, bit);
        }
        rule.mark = if bit == 0 { 0 } else { 1 << (bit - 1) };
    }
}

/// Offers `accept` each way of narrowing `labels` that obeys every rule, until it takes one.
pub fn satisfy<'r, T>(
    rules: &[Rule],
    host: Host,
    labels: Cow<'r, Requirements>,
    undefined: Undefined,
    symbols: &Symbols,
    accept: &mut impl FnMut(Cow<'r, Requirements>) -> Option<T>,
) -> Option<T> {
    let mut open: Vec<(Sym, Vec<Constraint>)> = Vec::new();
    for rule in rules {
        match rule.settled(host, &labels) {
            Some(true) => {}
            Some(false) => return None,
            None => open.push((rule.label_key(), rule.choices(&labels, symbols))),
        }
    }
    if open.iter().any(|(_, choices)| choices.is_empty()) {
        return None;
    }
    search(&open, labels, undefined, symbols, &mut { MOST_COMBINATIONS }, accept)
}

fn search<'r, T>(
    open: &[(Sym, Vec<Constraint>)],
    labels: Cow<'r, Requirements>,
    undefined: Undefined,
    symbols: &Symbols,
    budget: &mut u32,
    accept: &mut impl FnMut(Cow<'r, Requirements>) -> Option<T>,
) -> Option<T> {
    let Some(((key, choices), rest)) = open.split_first() else { return accept(labels) };
    choices.iter().filter(|choice| labels.admits(*key, choice, undefined, symbols)).find_map(|choice| {
        *budget = budget.checked_sub(1)?;
        search(
            rest,
            Requirements::narrowed(labels.clone(), *key, choice, symbols),
            undefined,
            symbols,
            budget,
            accept,
        )
    })
}
