//! From every type in the region to those that a new claim could use, one constraint at a time.
//! Each step is a value, found with the solver's own predicates.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::sieve::Sieve;
use crate::base::names;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::cluster::class::{Ignored, PodClass};
use crate::cluster::pool::{Pool, Unready};
use crate::cluster::{ClassId, Cluster};
use crate::manifest::model::{Amount, Expression, Taint};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::matching::Tolerance;
use crate::scheduling::requirements::{Requirements, Undefined};
use crate::solve::form::{Form, volume_expressions};
use crate::solve::group::{Host, Kind};
use crate::solve::rule::Rule;
use crate::supply::TypeSet;
use crate::supply::offerings::is_offering_key;
use crate::supply::suitability::Unsuited;

/// One requirement, and whose it is.
#[derive(Clone, Debug)]
pub struct Demand {
    pub expression: Expression,
    pub by: Party,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Pool,
    /// A Provisioner's webhook.
    PoolDefault,
    Pod,
    Preference,
    Volume(Sym),
    /// The question asks about one domain.
    Question,
}

impl Demand {
    pub fn key(&self) -> Sym {
        names::unalias(self.expression.key.value)
    }
}

/// A topology rule as it stands.
#[derive(Clone, Debug)]
pub struct Standing {
    pub kind: Kind,
    pub key: Sym,
    pub max_skew: u32,
    pub min_domains: u32,
    /// The domains that the pod allows, with their counts, by name.
    pub domains: Vec<(Sym, u32)>,
    /// Those of them that the rule leaves open, whatever the pool.
    pub open: Vec<Sym>,
    /// Every known domain that it shuts, whether or not the pod allows it.
    pub closed: Vec<Sym>,
    /// The key is a custom one, and the pool does not define it.
    pub undefined: bool,
    pub repelled_by: Option<ClassId>,
    /// The pool's taint that keeps the rule from learning its domains, since its owner does not tolerate it.
    pub shut_out_by: Option<Taint>,
}

#[derive(Clone, Debug)]
pub enum Test {
    // These reject every type.
    Unready(Unready),
    StaticPool,
    Ignored(Ignored),
    Taint(Taint),
    /// The demands on one key that cannot hold together. The last is the pod's.
    Conflict(Vec<Demand>),
    UndefinedKey(Demand),

    Label(Demand),
    Unsuited(Unsuited),
    // These reject the types whose last offering they take.
    Sold,
    Offering(Demand),
    Subnet,
    Available,
    Priced,

    /// Some resource is negative before any pod comes.
    Overdrawn,
    Resource(Sym, Quantity),
    HostPort,
    /// What remains, and the limit itself.
    Limit(Amount, Quantity),
    Topology(Standing),
    MinValues {
        key: Sym,
        wanted: u32,
        shown: u32,
    },
    Image,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub test: Test,
    pub origin: Origin,
    pub rejected: TypeSet,
}

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub pool: usize,
    /// Absent to ask about the pool alone. Only its first way to suit volumes is tried.
    pub form: Option<&'a Form<'a>>,
    pub limits: &'a [Amount],
    pub rules: &'a [Rule<'a>],
    pub domain: Option<&'a Expression>,
}

impl Question<'_> {
    pub fn about(pool: usize) -> Self {
        Self { pool, form: None, limits: &[], rules: &[], domain: None }
    }
}

#[derive(Debug)]
pub struct Funnel {
    pub pool: usize,
    pub class: Option<ClassId>,
    pub steps: Vec<Step>,
    /// All that the pool, the pod and its volumes require, on any key.
    pub demands: Vec<Demand>,
    pub survivors: TypeSet,
    /// For each of the pool's offers, the step that took it.
    pub taken_by: Vec<Option<u16>>,
    /// Of the claim that would be opened.
    pub requirements: Requirements,
}

/// The first of those that get furthest.
pub fn furthest(funnels: impl Iterator<Item = Funnel>) -> Funnel {
    funnels.min_by_key(|funnel| core::cmp::Reverse(funnel.progress())).expect("every pod has a form")
}

impl Funnel {
    pub fn new(cluster: &Cluster, question: Question) -> Self {
        let (pool, symbols) = (&cluster.pools[question.pool], &cluster.symbols);
        let mut sieve = Sieve::new(cluster, pool);
        let mut demands = pool_demands(pool);
        let mut labels = Cow::Borrowed(&pool.requirements);

        pool.unready
            .iter()
            .for_each(|why| sieve.reject_all(Test::Unready(why.clone()), unready_origin(pool, why)));
        if let Some(form) = question.form {
            form.class
                .ignored
                .iter()
                .for_each(|why| sieve.reject_all(Test::Ignored(why.clone()), ignored_origin(why)));
            for taint in pool.spec.taints.iter().filter(|taint| !form.tolerance().bears(taint, symbols)) {
                sieve.reject_all(Test::Taint(*taint), taint.origin);
            }
        }
        for batch in pod_demands(question) {
            let wanted = Requirements::default().with(batch.iter().map(|demand| &demand.expression), symbols);
            demands.extend(batch);
            for (key, constraint) in wanted.iter() {
                if !labels.admits(key, constraint, Undefined::PassesIfWellKnown, symbols) {
                    let (test, origin) = clash(key, &demands, labels.get(key).is_some(), pool);
                    sieve.reject_all(test, origin);
                }
                labels = Requirements::narrowed(labels, key, constraint, symbols);
            }
        }

        sieve.by_labels(&demands, &labels);
        sieve.by_offerings(demands.iter().filter(|demand| is_offering_key(demand.key())));
        sieve.by_size(question.form.map(|form| form.class));
        // This comes late, since a static pool's nodes do take the pods that suit them.
        if let Some(replicas) = pool.spec.replicas.filter(|_| question.form.is_some()) {
            sieve.reject_all(Test::StaticPool, replicas.origin);
        }
        for (remaining, limit) in question.limits.iter().zip(&pool.spec.limits) {
            sieve.keep(Test::Limit(*remaining, limit.quantity), limit.origin, |types| {
                pool.room.keep_within(remaining, cluster.types_of(pool), types);
            });
        }
        let before_topology = labels.clone();
        for rule in question.rules {
            let (standing, allowed) = standing(cluster, pool, rule, &before_topology, &labels);
            sieve.by_domain(
                Test::Topology(standing),
                rule.membership.origin,
                rule.label_key(),
                allowed.as_ref(),
            );
            if let Some(allowed) = allowed {
                labels = Requirements::narrowed(labels, rule.label_key(), &allowed, symbols);
            }
        }
        sieve.by_min_values(&demands, &labels);
        sieve.by_image();
        let (steps, survivors, taken_by) = sieve.finish();
        let class = question.form.map(|form| form.id);
        Self {
            pool: question.pool,
            class,
            steps,
            demands,
            survivors,
            taken_by,
            requirements: labels.into_owned(),
        }
    }

    /// The step that leaves no type, with the types that reached it.
    pub fn fatal(&self) -> Option<(usize, TypeSet)> {
        let mut left = self.survivors.clone();
        left.insert_range(..);
        for (position, step) in self.steps.iter().enumerate() {
            if left.is_subset(&step.rejected) {
                return Some((position, left));
            }
            left.difference_with(&step.rejected);
        }
        None
    }

    /// Higher is closer to working. A pool that is meant for other pods is the furthest off.
    pub fn progress(&self) -> (i32, u32) {
        let foreign = |step: &&Step| match &step.test {
            // A pool that would take the pod in another domain is meant for it.
            Test::Conflict(demands) => demands.last().is_none_or(|last| last.by != Party::Question),
            Test::Taint(_) | Test::UndefinedKey(_) | Test::StaticPool => true,
            _ => false,
        };
        let stage = self.fatal().map_or(u32::MAX, |(position, _)| match self.steps[position].test {
            Test::Unready(_)
            | Test::Ignored(_)
            | Test::StaticPool
            | Test::Conflict(_)
            | Test::UndefinedKey(_) => 0,
            Test::Taint(_) | Test::Label(_) | Test::Unsuited(_) => 1,
            Test::Sold
            | Test::Offering(_)
            | Test::Subnet
            | Test::Overdrawn
            | Test::Resource(..)
            | Test::HostPort => 2,
            Test::Available
            | Test::Priced
            | Test::Limit(..)
            | Test::Topology(_)
            | Test::MinValues { .. }
            | Test::Image => 3,
        });
        (-(self.steps.iter().filter(foreign).count() as i32), stage)
    }
}

fn demands<'a>(
    expressions: impl IntoIterator<Item = &'a Expression>,
    by: Party,
) -> impl Iterator<Item = Demand> {
    expressions.into_iter().map(move |expression| Demand { expression: expression.clone(), by })
}

fn pool_demands(pool: &Pool) -> Vec<Demand> {
    let labels: Vec<Expression> = pool.spec.labels.iter().map(Expression::from_label).collect();
    let own = demands(pool.spec.requirements.iter().chain(&labels), Party::Pool);
    own.chain(demands(&pool.spec.default_requirements, Party::PoolDefault)).collect()
}

/// In the batches that Karpenter checks against the claim one after another.
fn pod_demands(question: Question) -> [Vec<Demand>; 3] {
    let asked = demands(question.domain, Party::Question).collect();
    let Some(form) = question.form else { return [Vec::new(), Vec::new(), asked] };
    let spec = &form.class.spec;
    let selector: Vec<Expression> = spec.node_selector.iter().map(Expression::from_label).collect();
    let term = spec.required_terms.get(form.stage.term).into_iter().flat_map(|term| &term.expressions);
    let preferred = form.preferred_term().into_iter().flat_map(|term| &term.expressions);
    let own = demands(selector.iter().chain(term), Party::Pod).chain(demands(preferred, Party::Preference));
    let terms = form.volumes.first().into_iter().flat_map(|(_, terms)| terms);
    let volumes = form.class.volumes.iter().zip(terms);
    let volumes = volumes
        .flat_map(|(volume, &term)| demands(volume_expressions(volume, term), Party::Volume(volume.claim)));
    [own.collect(), volumes.collect(), asked]
}

fn clash(key: Sym, demands: &[Demand], defined: bool, pool: &Pool) -> (Test, Origin) {
    let mut on_key: Vec<Demand> = demands.iter().filter(|demand| demand.key() == key).cloned().collect();
    let last = on_key.last().expect("a clash comes from a demand").clone();
    let origin = last.expression.origin;
    // The labels that name the pool and its class are written nowhere.
    if let Some(label) = pool.labels.find(key).filter(|_| pool.spec.labels.get(key).is_none()) {
        let expression = Expression { origin: pool.spec.meta.origin, ..Expression::from_label(label) };
        on_key.insert(0, Demand { expression, by: Party::Pool });
    }
    (if defined { Test::Conflict(on_key) } else { Test::UndefinedKey(last) }, origin)
}

/// The rule's state, and the domains that it allows a new claim: `None` if there are none.
fn standing(
    cluster: &Cluster,
    pool: &Pool,
    rule: &Rule,
    before: &Requirements,
    now: &Requirements,
) -> (Standing, Option<Constraint>) {
    let (symbols, group) = (&cluster.symbols, rule.group);
    let domains: Vec<(Sym, u32)> = rule.own_domains(symbols).collect();
    let open: Vec<Sym> = domains.iter().filter(|(_, count)| rule.allows(*count)).map(|&(it, _)| it).collect();
    let closed = group.domains.iter().filter(|(_, count)| !rule.allows(*count)).map(|&(it, _)| it).collect();
    let undefined = !names::is_well_known(rule.label_key()) && before.get(rule.label_key()).is_none();
    let allowed = if group.by_host() {
        rule.settled(Host::Claim(usize::MAX), before).filter(|&passes| passes).map(|_| Constraint::any())
    } else {
        let choices = Constraint::one_of(
            rule.choices(before, symbols).iter().flat_map(|it| it.named().iter().copied()),
        );
        let joins = now.admits(rule.label_key(), &choices, Undefined::PassesIfWellKnown, symbols);
        Some(choices).filter(|choices| joins && !choices.is_absent())
    };
    let (max_skew, repelled_by) = (rule.membership.max_skew, rule.membership.repelled_by);
    let shut_out_by = repelled_by.filter(|_| open.is_empty()).and_then(|owner| {
        let tolerance = Tolerance::strict(&cluster.class(owner).spec);
        pool.spec.taints.iter().find(|taint| !tolerance.bears(taint, symbols)).copied()
    });
    (
        Standing {
            kind: group.kind,
            key: group.key,
            max_skew,
            min_domains: group.min_domains,
            domains,
            open,
            closed,
            undefined,
            repelled_by,
            shut_out_by,
        },
        allowed,
    )
}

fn unready_origin(pool: &Pool, why: &Unready) -> Origin {
    match why {
        Unready::Invalid(invalid) => invalid.origin(),
        Unready::Deleting => pool.spec.meta.origin,
        Unready::MissingClass(at, _) | Unready::RefusedClass(at) | Unready::ClassNotReady(at) => at.origin,
        Unready::NoSubnets(origin) | Unready::MissingPlacementGroup(origin) => *origin,
    }
}

fn ignored_origin(why: &Ignored) -> Origin {
    match why {
        Ignored::Gated(gate) => gate.origin,
        Ignored::Refused(origin) | Ignored::OptedOut(origin) | Ignored::DynamicResources(origin) => *origin,
        Ignored::Invalid(invalid) => invalid.origin(),
        Ignored::Volume(fault) => fault.claim.origin,
    }
}

/// The line that asks for most of a resource.
pub fn request_origin(class: &PodClass, resource: Sym) -> Origin {
    let spec = &class.spec;
    let find = |amounts: &[Amount]| amounts.iter().copied().find(|amount| amount.resource == resource);
    let containers = spec.containers.iter().rev().filter_map(|it| find(&it.requests).or(find(&it.limits)));
    let amount = find(&spec.requests).or(containers.max_by_key(|amount| amount.quantity));
    amount.or(find(&spec.limits)).or(find(&spec.overhead)).map_or(Origin::NONE, |amount| amount.origin)
}
