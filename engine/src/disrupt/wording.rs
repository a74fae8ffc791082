//! The sentences about a node that stays or goes. Here a cause's text starts in upper case.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::aging::Drift;
use super::candidate::{Candidate, Obstacle, price};
use super::evictions::{Guard, Health};
use super::replacement::{Dear, Quote, SPOT_CHOICES};
use super::schedule::Schedule;
use super::trial::{Failure, Hindrance};
use super::{Command, Disrupter};
use crate::base::origin::Origin;
use crate::base::symbol::Symbols;
use crate::base::time::Time;
use crate::base::{names, text};
use crate::catalog::Price;
use crate::cluster::PodId;
use crate::explain::causes::Cause;
use crate::explain::wording;
use crate::manifest::model::{CountOrPercent, Reason};
use crate::solve::group::Host;

fn cause(code: &'static str, text: String, origins: &[Origin]) -> Cause {
    Cause { code, text, origins: origins.into(), ..Cause::default() }
}

/// In lower case. `pool` is as in `NodePool general`.
pub fn drift(drift: Drift, pool: &str, symbols: &Symbols) -> (String, Origin) {
    match drift {
        Drift::Template(field, origin) => (format!("the template of {pool} has changed ({field})"), origin),
        Drift::Requirement(key, value) => {
            let value = value.map_or("no value", |it| &symbols[it]);
            (format!("it has {value} for {}, which {pool} does not allow", &symbols[key.value]), key.origin)
        }
        Drift::Condition(reason) => {
            (format!("its NodeClaim says so ({})", &symbols[reason.value]), reason.origin)
        }
    }
}

impl Disrupter<'_> {
    pub(super) fn pool_name(&self, pool: usize) -> String {
        wording::pool(&self.cluster.pools[pool], &self.cluster.symbols)
    }

    fn pod_name(&self, pod: PodId) -> String {
        self.cluster.pod_name(self.cluster.pod(pod))
    }

    pub(super) fn rate(&self, price: u64) -> String {
        format!("{} {}/h", Price(price), self.cluster.supply.catalog.currency)
    }

    pub(super) fn drifted(&self, it: &Candidate, how: Drift) -> Cause {
        let (why, origin) = drift(how, &self.pool_name(it.pool), &self.cluster.symbols);
        cause("drifted", format!("It is due to be replaced for drift: {why}"), &[origin])
    }

    pub(super) fn obstacle(&self, it: &Candidate, obstacle: Obstacle) -> Cause {
        let (node, pool) = (self.cluster.node(it.id), || self.pool_name(it.pool));
        let (code, text, origin) = match obstacle {
            Obstacle::Unmanaged => {
                ("not-managed", "Karpenter did not launch it, and never removes it".into(), node.origin)
            }
            Obstacle::NoPool(name) => (
                "no-pool",
                format!("Its NodePool {} is missing or could not be read", &self.cluster.symbols[name]),
                node.origin,
            ),
            Obstacle::Uninitialized => ("not-initialized", "It is not initialized yet".into(), node.origin),
            Obstacle::Leaving => match it.expired {
                Some(at) => (
                    "deleting",
                    format!("It expired at {}, and goes once it is drained", at.value),
                    at.origin.or(node.origin),
                ),
                None => (
                    "deleting",
                    "It is being removed already, and goes once it is drained".into(),
                    node.origin,
                ),
            },
            Obstacle::Nominated(pod) => {
                let pod = pod.map_or(String::new(), |it| [" ", &self.pod_name(it)].concat());
                ("nominated", format!("Karpenter expects the Pending pod{pod} to run on it"), node.origin)
            }
            Obstacle::Protected(origin) => {
                ("do-not-disrupt", "The Node has the annotation karpenter.sh/do-not-disrupt".into(), origin)
            }
            Obstacle::Pod(pod, guard) => return self.guard(&self.pod_name(pod), guard),
            Obstacle::Static(origin) => (
                "static-pool",
                format!("It belongs to {}, which keeps a fixed number of nodes", pool()),
                origin,
            ),
            Obstacle::Never(origin) => (
                "consolidation-off",
                format!("Consolidation is off in {}: consolidateAfter is Never", pool()),
                origin,
            ),
            Obstacle::NotEmpty(origin) => {
                let pods = text::count(it.pods.len(), "pod");
                ("not-empty", format!("It runs {pods}, and the policy of {} is WhenEmpty", pool()), origin)
            }
            Obstacle::Settling(event) => {
                let after = self.cluster.pools[it.pool].spec.disruption.consolidate_after;
                let (since, until) = (event.value, event.value.plus(after.value.unwrap_or(0)));
                let text = format!(
                    "Its pods last changed at {since}, so the consolidateAfter of {} holds it until {until}",
                    pool()
                );
                return cause("consolidate-after", text, &[after.origin, event.origin]);
            }
            Obstacle::Buffer(pod) => {
                let buffer = &self.workloads[self.cluster.class_of(pod).workload.index()];
                ("capacity-buffer", format!("It keeps room for CapacityBuffer {}", buffer.id), buffer.origin)
            }
        };
        cause(code, text, &[origin.or(node.origin)])
    }

    fn guard(&self, pod: &str, guard: Guard) -> Cause {
        let (budgets, symbols) = (&self.facts.budgets, &self.cluster.symbols);
        let name = |at: usize| &symbols[budgets[at].meta.name];
        match guard {
            Guard::Annotation(until) => {
                let end = if until.value == Time::NEVER {
                    String::new()
                } else {
                    format!(", until {}", until.value)
                };
                cause(
                    "do-not-disrupt",
                    format!("Pod {pod} has the annotation karpenter.sh/do-not-disrupt{end}"),
                    &[until.origin],
                )
            }
            Guard::Budgets(first, second) => {
                let text = format!(
                    "PodDisruptionBudgets {} and {} both select pod {pod}, which rules out evicting it",
                    name(first),
                    name(second)
                );
                cause(
                    "pod-disruption-budget",
                    text,
                    &[budgets[first].meta.origin, budgets[second].meta.origin],
                )
            }
            Guard::Budget(at) => {
                let (budget, Health { healthy, expected }) = (&budgets[at], self.evictions.health[at]);
                let why = match budget.allowed {
                    _ if budget.blocking.is_some() => "it can never allow one".into(),
                    Some(_) => "its status has disruptionsAllowed 0".into(),
                    None => format!(
                        "with {healthy} of {} healthy it has none to spare",
                        text::count(expected, "pod")
                    ),
                };
                let text = format!("PodDisruptionBudget {} allows no eviction of pod {pod}: {why}", name(at));
                let rule = budget
                    .max_unavailable
                    .or(budget.min_available)
                    .map_or(budget.meta.origin, |it| it.origin);
                cause("pod-disruption-budget", text, &[rule, budget.allowed.unwrap_or_default().origin])
            }
        }
    }

    /// Karpenter creates no claim in a pool that is past a limit, even to replace the pool's own nodes.
    pub(super) fn refusal(&self, command: &Command) -> Option<Cause> {
        let claims = &command.swap.claims;
        if claims.is_empty() || self.cluster.settings.corrected || self.packing.is_some() {
            return None;
        }
        let remaining = self.cluster.remaining_limits(true);
        let (pool, limit) = claims
            .iter()
            .find_map(|it| Some((it.pool, remaining[it.pool].iter().find(|it| it.quantity.0 < 0)?)))?;
        let (pool, resource) = (self.pool_name(pool), &self.cluster.symbols[limit.resource]);
        let text = format!(
            "Karpenter cannot create its replacement, because {pool} is past its limit on {resource} already"
        );
        Some(cause("over-limit", text, &[limit.origin]))
    }

    pub(super) fn over_budget(&self, pool: usize, reason: Reason) -> Option<Cause> {
        let (limit, census) = (self.limit(pool, reason)?, self.census[pool]);
        if limit.nodes.is_some_and(|most| most > census.disrupted) {
            return None;
        }
        let origin = limit.budget.origin.or(self.cluster.pools[pool].spec.meta.origin);
        let pool = self.pool_name(pool);
        let Some(most) = limit.nodes else {
            return Some(cause(
                "budget",
                format!(
                    "Karpenter cannot read the schedule of a budget of {pool}, so it disrupts none of its nodes"
                ),
                &[origin],
            ));
        };
        let mut text = format!("A budget of {pool} allows {} ", text::count(most, "node"));
        if let CountOrPercent::Percent(percent) = limit.budget.nodes {
            text += &format!("({percent}% of {}) ", census.nodes);
        }
        text += ["to be consolidated", "to be removed as empty", "to be replaced for drift"][reason as usize];
        if let Some((schedule, window)) = limit.budget.schedule {
            text += &match Schedule::parse(&self.cluster.symbols[schedule.value])?.closing(self.now, window) {
                Some(until) => format!(" in the window that lasts until {until}"),
                None => " in windows that follow each other without a gap".into(),
            };
        }
        if most > 0 {
            text += &format!(
                ", which is used up by {} not Ready or being removed",
                text::count(census.disrupted, "node")
            );
        }
        Some(cause("budget", text, &[origin]))
    }

    pub(super) fn hindrance(&mut self, it: &Candidate, (hindrance, placements): Failure) -> Cause {
        let checkpoint = self.cluster.checkpoint();
        self.vacate(&[it]);
        let mut unhoused = None;
        for placement in placements {
            match placement.host {
                Host::Node(node) if !matches!(hindrance, Hindrance::Churn(_)) => {
                    self.cluster.bind(placement.pod, node)
                }
                Host::Node(_) => {}
                Host::Claim(_) => unhoused = unhoused.or(Some(placement.pod)),
            }
        }
        let mut origins = Vec::new();
        let pool_origin = |pool: usize| self.cluster.pools[pool].spec.meta.origin;
        let (code, text) = match hindrance {
            Hindrance::Unfit(pod) => {
                let crowding = self.crowding(pod, &mut origins);
                let cause = self.no_pool(pod).unwrap_or_default();
                origins.splice(0..0, cause.origins);
                let colon = if cause.text.is_empty() { "" } else { ": " };
                unhoused = None;
                ("pod-does-not-fit", format!("{crowding}. No new node takes it{colon}{}", cause.text))
            }
            Hindrance::Unready(pod, node) => {
                unhoused = None;
                origins.push(self.cluster.node(node).origin);
                (
                    "waits-for-node",
                    format!(
                        "Pod {} would move to {}, which is not initialized yet",
                        self.pod_name(pod),
                        self.name(node)
                    ),
                )
            }
            Hindrance::Churn(pod) => {
                unhoused = None;
                origins.push(self.cluster.class_of(pod).spec.origin);
                let pod = self.pod_name(pod);
                (
                    "churn",
                    format!(
                        "Karpenter would remove it, but kube-scheduler would then leave pod {pod} Pending, so another node would follow, again and again"
                    ),
                )
            }
            Hindrance::Several(count) => (
                "needs-several-nodes",
                format!("It would take {count} new nodes to replace it, and Karpenter launches at most one"),
            ),
            Hindrance::Dear(dear) => self.dear(it, dear, &mut origins),
            Hindrance::Stillborn(pool) => {
                origins.push(pool_origin(pool));
                (
                    "replacement-fails",
                    format!(
                        "Its replacement from {} would be refused, or fail to launch",
                        self.pool_name(pool)
                    ),
                )
            }
            Hindrance::Fragile => (
                "fragile-replacement",
                "Its replacement would have more vCPUs, or fewer spot types, than were asked for".into(),
            ),
            Hindrance::AtLimit(origin) => {
                origins.push(origin);
                (
                    "over-limit",
                    format!("There is no room in {} for a replacement beside it", self.pool_name(it.pool)),
                )
            }
            Hindrance::Unbalanced(pool, score) => {
                unhoused = None;
                origins.push(self.cluster.pools[pool].spec.disruption.policy.origin);
                let pool = self.pool_name(pool);
                (
                    "not-worth-it",
                    format!(
                        "Under the Balanced policy of {pool} it saves too little for the pods that it moves: it scores 0.{score:02}, and needs 0.5"
                    ),
                )
            }
        };
        let text = match unhoused {
            Some(pod) => {
                let mut own = Vec::new();
                let crowding = self.crowding(pod, &mut own);
                origins.splice(0..0, own);
                format!("{text}. {crowding}")
            }
            None => text,
        };
        self.cluster.rollback(checkpoint);
        origins.retain(|it| !it.same(Origin::NONE));
        origins.extend(origins.is_empty().then_some(self.cluster.node(it.id).origin));
        cause(code, text, &origins)
    }

    fn dear(&self, it: &Candidate, dear: Dear, origins: &mut Vec<Origin>) -> (&'static str, String) {
        let (node, own) = (self.cluster.node(it.id), self.rate(it.price));
        let mut quoted = |quote: Quote| {
            origins.push(self.cluster.pools[quote.pool].spec.meta.origin);
            let (name, most) =
                (self.cluster.supply.name(quote.index), if quote.best < quote.worst { "up to " } else { "" });
            format!("{} {name} at {most}{}", quote.capacity_type.as_str(), self.rate(quote.worst))
        };
        match dear {
            Dear::Price(_) if price(self.cluster, node).is_none() => {
                let name =
                    node.labels.get(names::INSTANCE_TYPE).map_or("not given", |it| &self.cluster.symbols[it]);
                (
                    "unknown-price",
                    format!(
                        "The catalog has no price for its instance type ({name}), so dryfit cannot tell whether another is cheaper"
                    ),
                )
            }
            Dear::Price(Some(quote)) => (
                "no-cheaper-node",
                format!("The cheapest replacement, {}, is not below its own {own}", quoted(quote)),
            ),
            Dear::Price(None) => ("no-cheaper-node", "No spot offering could replace it".into()),
            Dear::SpotGate(quote) => {
                let quote = quoted(quote);
                (
                    "spot-to-spot",
                    format!(
                        "It costs {own} and {quote} would do, but spot replaces spot only under the feature gate SpotToSpotConsolidation"
                    ),
                )
            }
            Dear::FewSpot(count, quote) => {
                let quote = quoted(quote);
                (
                    "spot-to-spot",
                    format!(
                        "It costs {own} and {quote} would do, but spot replaces spot only with {SPOT_CHOICES} cheaper types to pick from, not {count}"
                    ),
                )
            }
            Dear::MinValues(pool, key) => {
                let items =
                    self.cluster.pools[pool].spec.requirements.iter().filter(|it| it.key.value == key);
                origins.extend(items.filter_map(|it| it.min_values).map(|it| it.origin));
                (
                    "min-values",
                    format!(
                        "The types that are cheaper than its {own} fall short of the minValues on {}",
                        &self.cluster.symbols[key]
                    ),
                )
            }
        }
    }
}
