//! What one topology tally allows a pod, as things stand.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::group::{Group, Host, Kind};
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::symbol::{Sym, Symbols};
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
}

impl<'a> Rule<'a> {
    pub fn new(
        group: &'a Group,
        membership: Membership,
        required: &'a Requirements,
        symbols: &Symbols,
    ) -> Self {
        let mut rule = Self { group, membership, wanted: required.get(group.key), counts: 0..=0 };
        rule.counts = match group.kind {
            Kind::AntiAffinity => 0..=0,
            Kind::Affinity => {
                let started =
                    !group.hosts.is_empty() || rule.own_domains(symbols).any(|(_, count)| count > 0);
                i64::from(started || !membership.selects_itself)..=i64::MAX
            }
            Kind::Spread => {
                let (known, least) = (rule.own_domains(symbols))
                    .fold((0, i64::from(i32::MAX)), |(known, least), (_, count)| {
                        (known + 1, least.min(count.into()))
                    });
                // A new hostname is always to be had.
                let least = if group.by_host() || known < group.min_domains { 0 } else { least };
                0..=least + i64::from(membership.max_skew) - i64::from(membership.selects_itself)
            }
        };
        rule
    }

    /// The known domains that the pod's own constraint allows, with their counts, in no order.
    pub fn own_domains(&self, symbols: &'a Symbols) -> impl Iterator<Item = (Sym, u32)> + use<'a> {
        let wanted = self.wanted;
        let domains = self.group.domains.iter().map(|(&domain, &count)| (domain, count));
        domains.filter(move |&(domain, _)| wanted.is_none_or(|wanted| wanted.allows(domain, symbols)))
    }

    /// The verdict, if the host's domain is already certain.
    pub fn settled(&self, host: Host, labels: &Requirements) -> Option<bool> {
        let count = if self.group.by_host() {
            Some(self.group.hosts.get(&host).unwrap_or(&0))
        } else {
            self.group.domains.get(&labels.get(self.group.key)?.single()?)
        };
        Some(count.is_some_and(|&count| self.counts.contains(&count.into())))
    }

    /// The constraints that Karpenter might put on a host whose domain is open. Where there are
    /// several it picks one at random; they come by name.
    pub fn choices(&self, labels: &Requirements, symbols: &'a Symbols) -> Vec<Constraint> {
        let possible = labels.get(self.group.key);
        let mut allowed: Vec<(Sym, u32)> = (self.own_domains(symbols))
            .filter(|&(domain, count)| {
                self.counts.contains(&count.into())
                    && possible.is_none_or(|possible| possible.allows(domain, symbols))
            })
            .collect();
        let Some(least) = allowed.iter().map(|&(_, count)| count).min() else { return Vec::new() };
        let starts_group = self.group.kind == Kind::Affinity && least == 0;
        if self.group.kind != Kind::Spread && !starts_group {
            return alloc::vec![Constraint::one_of(allowed.into_iter().map(|(domain, _)| domain))];
        }
        allowed.retain(|&(_, count)| count == least);
        allowed.order_by_key(|&(domain, _)| &symbols[domain]);
        allowed.into_iter().map(|(domain, _)| Constraint::exactly(domain)).collect()
    }

    /// The key that a choice constrains. The tally itself goes by the key as written.
    pub fn label_key(&self) -> Sym {
        names::unalias(self.group.key)
    }
}

/// A quick test that rules out most hosts.
pub fn any_forbids(rules: &[Rule], host: Host, labels: &Requirements) -> bool {
    rules.iter().any(|rule| rule.settled(host, labels) == Some(false))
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
