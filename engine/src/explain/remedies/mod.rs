//! The ways out of a cause. Each lifts one member of its conflict set, by as little as will do.

mod demands;
mod images;
mod kin;
mod readiness;
mod room;
pub mod topology;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::conflict_set::{ConflictSet, Part};
use super::funnel::Test;
use super::reasons::Reasons;
use super::written::Written;
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Literal, Remedy, Spot};
use crate::base::symbol::{Sym, Symbols};
use crate::cluster::class::PodClass;
use crate::manifest::model::Expression;
use crate::supply::offerings::Offer;

/// Remedies, and the lines that suggested them.
#[derive(Default)]
pub struct Advice {
    pub remedies: Vec<Remedy>,
    pub related: Vec<Origin>,
}

pub struct Adviser<'a> {
    reasons: Reasons<'a>,
    written: Written<'a>,
    set: &'a ConflictSet<'a>,
    /// How many pods wait.
    pending: usize,
    advice: Advice,
}

pub fn advise<'a>(
    reasons: Reasons<'a>,
    written: Written<'a>,
    set: &'a ConflictSet<'a>,
    pending: usize,
) -> Advice {
    let mut adviser = Adviser { reasons, written, set, pending, advice: Advice::default() };
    for (at, member) in set.members() {
        match &member.part {
            Part::Demand(demand) => {
                let first = adviser.advice.remedies.len();
                adviser.lift_demand(at, demand);
                let doubt = adviser.doubt(demand);
                adviser.advice.remedies[first..].iter_mut().for_each(|it| it.assumes.extend(doubt.clone()));
            }
            Part::Test(Test::Taint(taint), _) => adviser.lift_taint(taint),
            Part::Test(Test::Topology(standing), _) if standing.repelled_by == reasons.funnel.class => {
                standing.shut_out_by.iter().for_each(|taint| adviser.tolerate(taint));
            }
            Part::Test(Test::Unready(why), _) => adviser.make_ready(why),
            Part::Test(Test::Ignored(why), _) => adviser.heed(why),
            Part::Test(Test::Limit(remaining, limit), _) => adviser.raise_limit(at, remaining, *limit),
            Part::Test(Test::Subnet, _) => adviser.add_subnet(at, member.origin),
            Part::Test(Test::Resource(names::EPHEMERAL_STORAGE, wanted), _) => adviser.enlarge_disk(*wanted),
            Part::Test(Test::StaticPool, _) => adviser.add_replicas(),
            Part::Test(Test::HostPort, _) => {
                let change = Change::Remove(Spot::at(member.origin).key("hostPort"));
                adviser.offer(Intent::Dropped, "Remove the pod's hostPort.".into(), [change]);
                adviser.assuming(Some("nothing reaches the pod through its node's address".into()));
            }
            Part::Setting(resource, _) => adviser.drop_setting(*resource, member.origin),
            Part::Daemon(position) => adviser.advice.related.push(reasons.cluster.daemons[*position].origin),
            _ => {}
        }
    }
    adviser.advice
}

impl<'a> Adviser<'a> {
    fn offer(&mut self, intent: Intent, description: String, changes: impl IntoIterator<Item = Change>) {
        self.advice.remedies.push(Remedy::new(intent, description, changes));
    }

    /// Adds to the last remedy.
    fn assuming(&mut self, assumption: Option<String>) {
        self.advice.remedies.last_mut().into_iter().for_each(|it| it.assumes.extend(assumption.clone()));
    }

    fn pod(&self) -> Option<&'a PodClass> {
        self.reasons.funnel.class.map(|class| self.reasons.cluster.class(class))
    }

    /// The value that an offering would give a node's label.
    fn label_of(&self, (index, offer): (usize, &Offer), key: Sym) -> Option<Sym> {
        self.reasons.all.offerings.slot(offer).label(key).or(self
            .reasons
            .all
            .values(index, key)
            .first()
            .copied())
    }

    fn add_subnet(&mut self, member: usize, first: Origin) {
        let Reasons { cluster, all, symbols, .. } = self.reasons;
        self.advice.related.extend(all.resolved.class.subnet_terms.iter().map(|term| term.origin));
        let Some(zone) = self.set.cheapest_without(member).and_then(|it| self.label_of(it, names::ZONE))
        else {
            return;
        };
        let (zone, class) = (&symbols[zone], self.reasons.class_name());
        let list = if cluster.supply.scenario.subnets.is_empty() { "its status" } else { "the Scenario" };
        let subnet = Change::Append(Spot::at(first).up().up(), Literal::map([("zone", zone.into())]));
        self.offer(
            Intent::Widened,
            format!("Give node class {class} a subnet in {zone}, and list it in {list}."),
            [subnet],
        );
        self.assuming(Some(format!("a subnet in {zone} that node class {class} selects")));
    }
}

/// Whether it is one entry of a label map, and not an item with an operator.
pub fn is_label(expression: &Expression) -> bool {
    expression.origin.same(expression.key.origin)
}

pub fn rename_key(expression: &Expression, key: &str) -> Change {
    let spot = Spot::at(expression.key.origin);
    if is_label(expression) { Change::Rename(spot, key.into()) } else { Change::Set(spot, key.into()) }
}

/// A requirement or a match expression.
pub fn one_of<'v>(key: Sym, values: impl IntoIterator<Item = &'v str>, symbols: &Symbols) -> Literal {
    Literal::map([("key", symbols[key].into()), ("operator", "In".into()), ("values", Literal::list(values))])
}
