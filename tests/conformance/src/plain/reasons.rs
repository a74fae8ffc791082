//! An explanation: each reason is true, and a type with none can host the pod.

use dryfit_engine::report::{self, Location, Plan, PoolExplanation, Reason, Step};
use dryfit_engine::{Query, Simulation};
use serde_json::Value;

use super::claims::distinct_values;
use super::cluster::Cluster;
use super::domains::{Kind, Rule, hard_rules};
use super::instance_types::ami_family;
use super::json::*;
use super::keys::*;
use super::launches::still_in_stock;
use super::matching::{self, Expression, allows, tolerates};
use super::offerings::Offering;
use super::pod::Pod;
use super::pool::Type;
use super::question::{Question, alternatives, is_ignored};
use super::{Verdict, ensure, violation};

/// Explains one workload for one pool, and more often than not one that is Pending.
pub fn check(cluster: &Cluster, plan: &Plan, simulation: &Simulation) -> Verdict {
    // Seeded by the plan, so that a manifest gets the same question wherever it is checked.
    let mut rng = fastrand::Rng::with_seed(plan.summary.hourly_cost.to_bits() ^ u64::from(plan.summary.pods));
    let only_pending = plan.summary.pending > 0 && rng.u8(0..8) > 0;
    let asks = |it: &&report::Workload| {
        !["DaemonSet", "CapacityBuffer"].contains(&&*it.kind)
            && (it.pending > 0 || !only_pending && it.scheduled > 0)
    };
    let workloads: Vec<_> = plan.workloads.iter().filter(asks).collect();
    let Some((reported, pool)) = rng.choice(workloads).zip(rng.choice(&cluster.pools)) else { return Ok(()) };
    let mut query = Query::default();
    (query.workload, query.pool) = (Some(reported.id.clone()), Some(pool.name.into()));
    let explanation = simulation.explain(&query).map_err(|error| violation!("explain", "{error}"))?;

    // The pods of a StatefulSet differ in their volumes, and the explanation is for one of them.
    let workload = cluster.workload(&reported.id)?;
    let placed = cluster.pods_of(workload).all(|pod| pod.node.is_some());
    let pods = cluster.pods_of(workload).filter(|pod| !pod.outdated && pod.node.is_some() == placed);
    let mut pods: Vec<Pod> =
        pods.take(if workload.kind == "StatefulSet" { usize::MAX } else { 1 }).cloned().collect();
    if pods.is_empty() {
        pods.push(workload.replica(0));
    }
    let verdict =
        |pod| Check::new(Question::new(cluster, pool, pod, placed), &explanation.workloads[0].pools[0]).run();
    match verdict(&pods[0]) {
        Err(found) if pods[1..].iter().all(|pod| verdict(pod).is_err()) => {
            Err(violation!(found.rule, "{} in {}: {}", reported.id, pool.name, found.detail))
        }
        _ => Ok(()),
    }
}

struct Check<'c, 'a> {
    question: Question<'c, 'a>,
    explanation: &'c PoolExplanation,
    /// For each step, the requirement that it points to, if any.
    demands: Vec<Option<Expression>>,
    /// All that the pool, the pod and its volumes require or prefer.
    stated: Vec<Expression>,
}

/// The words of a message that are quantities.
fn amounts(message: &str) -> Vec<i128> {
    let words = message.split([' ', '(', ')', ',', ';']);
    words
        .filter(|word| word.starts_with(|first: char| first.is_ascii_digit() || first == '-'))
        .filter_map(try_quantity)
        .collect()
}

/// Messages may round bytes to whole MiB.
fn states(message: &str, resource: &str, expected: &[i128]) -> bool {
    let slack = if ["memory", "ephemeral-storage"].contains(&resource) { MIB } else { 1 };
    let found = amounts(message);
    found.len() >= expected.len()
        && found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < slack)
}

impl<'c, 'a> Check<'c, 'a> {
    fn new(question: Question<'c, 'a>, explanation: &'c PoolExplanation) -> Self {
        let stated = alternatives(question.cluster, question.pod, true)
            .concat()
            .into_iter()
            .chain(question.pod.preferred_terms().concat());
        let stated = stated.chain(question.pool.requirements.clone()).collect();
        let mut check = Self { question, explanation, demands: Vec::new(), stated };
        check.demands = explanation.funnel.iter().map(|step| check.demand(step)).collect();
        check
    }

    /// The value at a location, and its key or index there.
    fn locate(&self, location: &Location, without: &str) -> Option<(&'a Value, String)> {
        let is_it = |it: &&Value| {
            let kind = text(&it["kind"]);
            [kind.into(), format!("{kind}/{}", name(it)), format!("{kind}/{}/{}", namespace(it), name(it))]
                .contains(&location.object)
        };
        at_path(
            self.question.cluster.scenario.objects.iter().find(is_it)?,
            location.path.trim_end_matches(without),
        )
    }

    fn demand(&self, step: &Step) -> Option<Expression> {
        let Some(location) = &step.location else {
            // No line says where a volume was made during the plan.
            let (cluster, pod) = (self.question.cluster, self.question.pod);
            let is_meant = |it: &Expression| {
                step.code == "conflict" || step.label == format!("volume: zone In [{}]", it.values[0])
            };
            return pod.claims.iter().filter_map(|claim| cluster.volume(pod, claim)?.made_in).find(is_meant);
        };
        let (value, key) = self.locate(location, ".minValues")?;
        let expression =
            value.as_str().map_or_else(|| Expression::read(value), |value| Expression::equals(&key, value));
        Some(expression.unaliased()).filter(|it| !it.key.is_empty())
    }

    fn run(&self) -> Verdict {
        let (pool, funnel, types) = (self.question.pool, &self.explanation.funnel, &self.explanation.types);
        ensure!(
            types.iter().map(|it| &it.name).eq(pool.catalog.types.iter().map(|it| &it.name)),
            "funnel",
            "types are missing"
        );
        for (at, step) in (0..).zip(funnel) {
            let rejects = types.iter().filter(|it| it.reasons.iter().any(|reason| reason.step == at)).count();
            let remaining =
                types.iter().filter(|it| it.reasons.iter().all(|reason| reason.step > at)).count();
            ensure!(
                (step.rejects as usize, step.remaining as usize) == (rejects, remaining),
                "funnel",
                "{step:?}"
            );
        }
        if types.iter().any(|it| it.reasons.is_empty()) {
            self.question.pool_can_host()?;
        }
        let rules = hard_rules(&self.question);
        for verdict in types {
            let (name, it) = (&verdict.name, pool.instance_type(&verdict.name).expect("checked above"));
            if verdict.reasons.is_empty() {
                self.question
                    .type_can_host(it, &rules)
                    .map_err(|it| violation!(it.rule, "{name}: {}", it.detail))?;
            }
            for reason in &verdict.reasons {
                let (rule, holds) = self.judge(it, reason, verdict.reasons[0].step == reason.step);
                ensure!(
                    holds == Some(true),
                    rule,
                    "{name}: \"{}\" at {:?}",
                    reason.message,
                    reason.location.as_ref().map(|it| &it.path)
                );
            }
        }
        Ok(())
    }

    /// The rule's name, and whether the reason is true; `None` if its location or words make no sense.
    fn judge(&self, it: &Type<'a>, reason: &Reason, is_first: bool) -> (&'static str, Option<bool>) {
        let Question { cluster, pool, pod, .. } = self.question;
        let (at, message) = (reason.step as usize, reason.message.as_str());
        let step = &self.explanation.funnel[at];
        let demand = self.demands[at].as_ref().filter(|demand| self.stated.contains(demand));
        let taint = || self.locate(step.location.as_ref()?, "").map(|(taint, _)| taint);
        match reason.code.as_str() {
            "pool-not-ready" => ("reason-pool-not-ready", Some(!pool.ready)),
            "static-pool" => ("reason-static-pool", Some(pool.is_static())),
            "pod-ignored" => ("reason-pod-ignored", Some(is_ignored(cluster, pod))),
            "taint" => (
                "reason-taint",
                taint().map(|it| pool.taints().contains(it) && !tolerates(pod.tolerations(), it)),
            ),
            "conflict" => ("reason-conflict", demand.map(|demand| self.conflicts(demand))),
            "undefined-label" => {
                let undefined = |it: &Expression| {
                    pool.requirements.iter().all(|own| own.key != it.key) && !it.holds(None)
                };
                ("reason-undefined-label", demand.map(|it| !is_of_instance(&it.key) && undefined(it)))
            }
            "label-mismatch" => {
                let fails = |demand: &Expression| match it.labels.get(&demand.key) {
                    None => !demand.holds(None) && message.starts_with("has no "),
                    Some(value) => {
                        !demand.holds(Some(value))
                            && (value.is_empty() || message.contains(&format!(" is {value};")))
                    }
                };
                ("reason-label-mismatch", demand.map(fails))
            }
            "unsuited-to-class" => ("reason-unsuited", Some(!it.suits_class)),
            "not-offered" | "no-subnet" | "unavailable" | "no-price" => {
                ("reason-offering", self.takes_last_offering(it, at))
            }
            "too-small" => ("reason-too-small", self.too_small(it, step, message)),
            "host-port" => {
                let [_, daemons] = pool.daemons(it, &cluster.daemons);
                let named = |daemon: &&Pod| {
                    let name = daemon.workload.rsplit('/').next().unwrap_or_default();
                    pod.clashing_port(daemon, false).is_some_and(|port| {
                        message.ends_with(&format!("{port} is taken by DaemonSet {name}"))
                    })
                };
                ("reason-host-port", Some(daemons.iter().any(named)))
            }
            "over-limit" => ("reason-over-limit", self.over_limit(it, step, message)),
            "min-values" => ("reason-min-values", self.too_few_values(at, message)),
            "topology" => ("reason-topology", self.closed_by_topology(it, at, message, is_first)),
            "no-image" => {
                let accelerated = !it.facts.gpus.is_empty() || !it.facts.accelerators.is_empty();
                (
                    "reason-no-image",
                    Some(
                        (accelerated || ami_family(pool.class).starts_with("windows"))
                            && it.facts.arch == "arm64",
                    ),
                )
            }
            _ => ("reason-unknown", None),
        }
    }

    /// Whether no value suits the demand, the pool and the rest of some alternative that it is part of.
    fn conflicts(&self, demand: &Expression) -> bool {
        let all = alternatives(self.question.cluster, self.question.pod, true);
        let is_preference = !all.concat().contains(demand);
        demand.key == HOSTNAME
            || all.iter().filter(|wanted| is_preference || wanted.contains(demand)).any(|wanted| {
                let on_key = || {
                    wanted
                        .iter()
                        .chain([demand])
                        .chain(&self.question.pool.requirements)
                        .filter(|it| it.key == demand.key)
                };
                !matching::samples(on_key()).iter().any(|value| on_key().all(|it| it.holds(Some(value))))
            })
    }

    /// Each of these steps sees only the offerings that those before it left.
    fn takes_last_offering(&self, it: &Type<'a>, at: usize) -> Option<bool> {
        let passes = |offering: &Offering, position: usize| {
            let step = &self.explanation.funnel[position];
            Some(match step.code.as_str() {
                "not-offered" if step.label.starts_with("sold in ") => true,
                "not-offered" => {
                    let demand =
                        self.demands[position].as_ref().filter(|demand| self.stated.contains(demand))?;
                    it.satisfies(offering, std::slice::from_ref(demand))
                }
                "no-subnet" => offering.has_subnet,
                "unavailable" => still_in_stock(self.question.cluster, offering),
                "no-price" => offering.priced,
                _ => true,
            })
        };
        let mut left: Vec<&Offering> = it.offerings.iter().collect();
        // A funnel leaves out these two steps where they take no type's last offering.
        let code = self.explanation.funnel[at].code.as_str();
        left.retain(|it| it.has_subnet || !["unavailable", "no-price"].contains(&code));
        left.retain(|it| still_in_stock(self.question.cluster, it) || code != "no-price");
        for position in 0..at {
            left.retain(|offering| passes(offering, position) != Some(false));
        }
        let survivors = left.iter().map(|offering| passes(offering, at)).collect::<Option<Vec<bool>>>()?;
        Some(!survivors.contains(&true) && left.is_empty() == it.offerings.is_empty())
    }

    fn too_small(&self, it: &Type<'a>, step: &Step, message: &str) -> Option<bool> {
        let Question { cluster, pool, pod, .. } = self.question;
        let word = match message.strip_prefix("has no ") {
            Some(rest) => rest.split(' ').next()?,
            None => step.label.rsplit(' ').next()?,
        };
        let resource = if word == "CPU" { "cpu" } else { word };
        let (own, has) = (amount(&pod.requests, resource), amount(&it.size.allocatable, resource));
        let [least, most] = pool
            .daemons(it, &cluster.daemons)
            .map(|pods| pods.iter().map(|pod| amount(&pod.requests, resource)).sum::<i128>());
        if message.starts_with("has no ") {
            return Some(has < most);
        }
        let fails = |daemons: i128| own + daemons > has && states(message, resource, &[own + daemons, has]);
        Some(fails(least) || fails(most))
    }

    fn over_limit(&self, it: &Type<'a>, step: &Step, message: &str) -> Option<bool> {
        let (limit, resource) = self.locate(step.location.as_ref()?, "")?;
        let (limit, used) = (quantity(limit.as_str()?), amount(&self.question.usage, &resource));
        let more = if resource == "nodes" { UNIT } else { amount(&it.size.capacity, &resource) };
        let stated = if message.starts_with("has ") { [more, limit - used] } else { [used, limit] };
        Some(
            self.question.pool.spec["limits"][&resource].is_string()
                && used + more > limit
                && states(message, &resource, &stated),
        )
    }

    fn too_few_values(&self, at: usize, message: &str) -> Option<bool> {
        let (pool, key) = (self.question.pool, &self.demands[at].as_ref()?.key);
        let wanted =
            pool.min_values().into_iter().filter(|(own, _)| own == key).map(|(_, count)| count).max()?;
        let left = self
            .explanation
            .types
            .iter()
            .filter(|it| it.reasons.iter().all(|reason| reason.code == "min-values"));
        let shown = distinct_values(left.filter_map(|it| pool.instance_type(&it.name)), key);
        let strict = pool.setting("MIN_VALUES_POLICY") != "BestEffort";
        Some(strict && shown < wanted && states(message, key, &[shown as i128 * UNIT, wanted as i128 * UNIT]))
    }

    /// The domains are those left to the type, so the reason is judged only where it is the first.
    fn closed_by_topology(&self, it: &Type<'a>, at: usize, message: &str, is_first: bool) -> Option<bool> {
        let (question, funnel) = (&self.question, &self.explanation.funnel);
        let location = funnel[at].location.as_ref()?;
        let kind = match &location.path {
            _ if message.starts_with("another pod's") => Kind::Repulsion,
            path if path.contains("podAntiAffinity") => Kind::AntiAffinity,
            path if path.contains("podAffinity") => Kind::Affinity,
            _ => Kind::Spread,
        };
        let rule = Rule { kind, term: self.locate(location, ".topologyKey")?.0 };
        // Pools supply no domains for these keys.
        let unsupplied = unalias(rule.key()) != rule.key() || rule.key() == NODE_POOL;
        if message.contains("knows no free domain") {
            return Some(rule.overlooks_pool(question) && message.contains(rule.key()));
        }
        if !is_first || unsupplied {
            return Some(message.contains(rule.key()));
        }
        let in_force = funnel
            .iter()
            .zip(&self.demands)
            .filter(|(step, _)| ["label-mismatch", "not-offered"].contains(&&*step.code));
        let in_force: Vec<Expression> = in_force.filter_map(|(_, demand)| demand.clone()).collect();
        let all_meet = |it: &Expression| question.alternatives.iter().all(|wanted| wanted.contains(it));
        let in_force =
            [in_force, question.alternatives[0].iter().filter(|it| all_meet(it)).cloned().collect()].concat();
        let mut domains = rule.domains(question, it, std::slice::from_ref(&in_force));
        domains.retain(|domain| allows(&in_force, rule.key(), Some(domain)));

        let count = |domain: &str| rule.count(question, domain);
        let emptiest =
            message.split_once("sends the next pod to ").and_then(|(_, list)| list.split([',', ' ']).next());
        // An earlier rule may have narrowed the domains further. What is said of each must still hold.
        if funnel[..at].iter().any(|step| step.code == "topology") {
            let listed = message.split_once("allows only ").map_or("", |(_, list)| list);
            let is_listed = |domain: &str| listed.split([',', ' ']).any(|word| word == domain);
            let as_said = |domain: &String| match kind {
                Kind::Spread => emptiest.is_none_or(|emptiest| count(emptiest) <= count(domain)),
                Kind::Affinity => is_listed(domain) || count(domain) == 0,
                Kind::AntiAffinity | Kind::Repulsion => is_listed(domain) == (count(domain) == 0),
            };
            return Some(domains.iter().all(as_said));
        }
        let closed = |domain: &String| match kind {
            Kind::Spread => match emptiest {
                Some(emptiest) => count(emptiest) < count(domain),
                None => message.contains("minDomains") && rule.breaks_skew(question, count(domain), 0),
            },
            Kind::Affinity => count(domain) == 0,
            Kind::AntiAffinity | Kind::Repulsion => count(domain) > 0,
        };
        Some(domains.iter().all(closed))
    }
}
