//! Joins messages to the manifests, and adds the objects that they show and the input lacks.

mod aliases;
mod daemons;
mod pods;
mod pools;
mod targets;
mod topology;

use alloc::string::String;
use alloc::vec::Vec;

pub use self::pods::can_replay;
use super::message::{Amounts, Cause, Message, Releases, Requirement, Said};
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::{At, Origin, Place, Source, Span};
use crate::base::symbol::{Sym, Symbols};
use crate::base::version::Version;
use crate::catalog::Region;
use crate::manifest::model::{Amount, ApiVersion, Expression, Manifests, Operator};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::resources::Resources;

/// The path of whatever comes from a message. No field has it, so no fix can edit there.
pub const MESSAGE_PATH: &str = "(message)";

#[derive(Clone, Debug, Default)]
pub struct Logs {
    pub seen: Vec<Seen>,
    /// Distinct messages past the limit.
    pub left_out: usize,
    /// The last release that words them this way, unless that could be the modelled one.
    pub version: Option<At<Version>>,
    pub zones: Vec<At<Sym>>,
    /// As in `NodePool general`, each at its message.
    pub rebuilt: Vec<At<String>>,
    /// What the rebuilt objects only approximate, as clauses.
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub message: Message,
    pub source: u32,
    pub origin: Origin,
    pub target: Target,
}

/// The pod that a message is about.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// It is about none, or about one that is neither in the input nor rebuilt.
    Absent,
    /// It names none, and the input has several.
    Unclear,
    /// The input shows that it has since been bound, has finished or is gone.
    Settled,
    /// An unbound Pod of the input, by namespace and name.
    Pod(Sym, Sym),
    /// One of a workload's, by the origin of its name.
    Workload(Origin),
    Rebuilt(Origin),
}

/// The distinct messages of all the sources, whose objects have been read.
pub fn gather(sources: &[Source], manifests: &mut Manifests) -> Logs {
    let mut logs = Logs::default();
    for (source, index) in sources.iter().zip(0..).filter(|(it, _)| u32::try_from(it.text.len()).is_ok()) {
        let decoded = super::decode(&source.text);
        logs.left_out += decoded.left_out;
        let named = targets::name_conditions(decoded.conditions, index, manifests);
        for message in decoded.messages.into_iter().chain(named) {
            logs.add(message, index, manifests);
        }
    }
    logs
}

/// Call it once the objects of `sources` have been read.
pub fn read(sources: &[Source], namespace: &str, manifests: &mut Manifests) {
    let mut logs = gather(sources, manifests);
    if logs.seen.is_empty() {
        return;
    }
    aliases::adopt_pools(&mut logs.seen, manifests);
    targets::find(&mut logs.seen, manifests);
    logs.version = version(&logs.seen, manifests);
    logs.zones = zones(&logs.seen, &mut manifests.symbols);
    let mut rebuilder = Rebuilder { manifests, logs: &mut logs, namespace };
    rebuilder.pools();
    rebuilder.daemons();
    rebuilder.pods();
    manifests.logs = logs;
}

impl Logs {
    /// A log line and an event often say the same, and only one of them names the pod.
    fn add(&mut self, message: Message, source: u32, manifests: &mut Manifests) {
        if self.seen.len() >= super::MOST_MESSAGES {
            self.left_out += 1;
            return;
        }
        let is_same = |it: &&mut Seen| {
            let pods = it.message.pods.first().zip(message.pods.first());
            let is_near = |a: &str, b: &str| a == b || a.is_empty() || b.is_empty();
            pods.is_none_or(|(a, b)| a.stem() == b.stem() && is_near(&a.namespace, &b.namespace))
                && it.message.said == message.said
        };
        match self.seen.iter_mut().find(is_same) {
            Some(seen) => super::repeat(&mut seen.message, message),
            None => {
                let origin = place(manifests, "", &message, source);
                self.seen.push(Seen { message, source, origin, target: Target::Absent });
            }
        }
    }
}

fn place(manifests: &mut Manifests, object: &str, message: &Message, source: u32) -> Origin {
    let [object, path] = [object, MESSAGE_PATH].map(|it| manifests.symbols.intern(it));
    let span = Span { source, start: message.span.start as u32, end: message.span.end as u32 };
    manifests.origins.add(Place { object, path, span: Some(span) })
}

/// Nothing if the messages come from before an upgrade that the rest of the input shows.
fn version(seen: &[Seen], manifests: &Manifests) -> Option<At<Version>> {
    let mut releases = Releases::default();
    seen.iter().for_each(|it| releases.narrow(it.message.releases));
    for pool in &manifests.pools {
        match pool.api.value {
            ApiVersion::V1 => releases.since(1, 0),
            ApiVersion::V1beta1 => releases.since(0, 32),
            ApiVersion::V1alpha5 => {}
        }
    }
    let mut last = releases.last.filter(|&last| releases.first <= Some(last))?;
    let origin = seen.iter().find(|it| it.message.releases.last == Some(last))?.origin;
    // Each minor release of that time raised the cap in a patch.
    if seen.iter().any(|it| matches!(it.message.said, Said::ClaimRefused { cap: Some(30), .. })) {
        last.patch = 0;
    }
    Some(At::new(last, origin))
}

fn zones(seen: &[Seen], symbols: &mut Symbols) -> Vec<At<Sym>> {
    let keys = [names::ZONE, names::ZONE_ID, names::REGION].map(|it| String::from(&symbols[it]));
    let mut zones = Vec::new();
    for seen in seen {
        let mut found: Vec<&str> = Vec::new();
        for cause in seen.message.said.entries().iter().flat_map(|it| &it.causes) {
            let requirements: Vec<&Requirement> = match cause {
                Cause::Conflict { wanted, allowed, .. } => allowed.iter().chain([wanted]).collect(),
                Cause::Types(types) => types.requirements.iter().collect(),
                Cause::Topology(rule) if keys.contains(&rule.key) => {
                    found.extend(rule.counts.iter().map(|(domain, _)| domain.as_str()));
                    rule.node_domains.iter().collect()
                }
                _ => continue,
            };
            let placed = requirements.into_iter().filter(|it| keys.contains(&it.key));
            found.extend(placed.flat_map(|it| &it.values).map(String::as_str));
        }
        if let Said::LaunchFailed { faults, .. } = &seen.message.said {
            found.extend(
                faults.iter().flat_map(|it| &it.details).filter_map(|it| Some(it.split_once(" in ")?.1)),
            );
        }
        found.retain(|it| Region::find(it).or(Region::of_zone(it)).is_some());
        zones.extend(found.into_iter().map(|it| At::new(symbols.intern(it), seen.origin)));
    }
    zones
}

struct Rebuilder<'a> {
    manifests: &'a mut Manifests,
    logs: &'a mut Logs,
    namespace: &'a str,
}

impl Rebuilder<'_> {
    /// The positions of the messages that still hold, the latest first.
    fn current(&self) -> Vec<usize> {
        (0..self.logs.seen.len())
            .rev()
            .filter(|&at| !matches!(self.logs.seen[at].target, Target::Settled))
            .collect()
    }

    /// The origin of a new object, such as `NodePool/general`, at a message.
    fn origin(&mut self, object: &str, seen: usize) -> Origin {
        let Seen { message, source, .. } = &self.logs.seen[seen];
        let origin = place(self.manifests, object, message, *source);
        self.logs.rebuilt.push(At::new(object.replacen('/', " ", 1), origin));
        origin
    }

    fn doubt(&mut self, clause: String) {
        if !self.logs.doubts.contains(&clause) {
            self.logs.doubts.push(clause);
        }
    }

    fn resources(&mut self, amounts: &Amounts) -> Resources {
        let mut resources = Resources::default();
        amounts
            .iter()
            .for_each(|(name, quantity)| resources.set(self.manifests.symbols.intern(name), *quantity));
        resources
    }

    /// A list that Karpenter cut stays cut: whatever failed with all the values fails with fewer.
    fn expressions(&mut self, requirement: &Requirement, origin: Origin) -> Vec<Expression> {
        if requirement.others > 0 {
            self.doubt(alloc::format!(
                "Karpenter printed only {} values of {} and left out {} others, so figures that rest on that list may be off",
                requirement.values.len(),
                requirement.key,
                requirement.others
            ));
        }
        let mut all = expressions(requirement, origin, &mut self.manifests.symbols);
        all.iter_mut().filter(|_| requirement.others > 0).for_each(|it| it.min_values = None);
        all
    }
}

/// All but the count of pods, and what has been subtracted away.
fn requests(resources: &Resources, origin: Origin) -> Vec<Amount> {
    let wanted = resources.iter().filter(|&(resource, quantity)| resource != names::PODS && quantity.0 > 0);
    let mut amounts: Vec<Amount> =
        wanted.map(|(resource, quantity)| Amount { resource, quantity, origin }).collect();
    amounts.order_by_key(|it| it.resource);
    amounts
}

/// With no pool to show EKS Auto Mode, its labels are planned as Karpenter's own.
fn key(text: &str, symbols: &mut Symbols) -> Sym {
    let name = text
        .strip_prefix(names::AUTO_MODE_PREFIX)
        .filter(|it| it.starts_with("instance-") && !symbols.is_auto_mode());
    let known = name.and_then(|it| symbols.find(&[names::PROVIDER_PREFIX, it].concat()));
    known.unwrap_or_else(|| symbols.intern(text))
}

fn expressions(requirement: &Requirement, origin: Origin, symbols: &mut Symbols) -> Vec<Expression> {
    let key = At::new(key(&requirement.key, symbols), origin);
    let mut parts: Vec<(Operator, Vec<Sym>)> = requirement
        .bounds
        .iter()
        .map(|&(operator, bound)| (operator, alloc::vec![symbols.intern_number(bound)]))
        .collect();
    if requirement.operator != Operator::Exists || parts.is_empty() {
        parts.push((requirement.operator, requirement.values.iter().map(|it| symbols.intern(it)).collect()));
    }
    let min_values = requirement.min_values.map(|it| At::new(it, origin));
    let expression = |(operator, values): (_, Vec<Sym>)| Expression {
        key,
        operator,
        values: values.into_iter().map(|it| At::new(it, origin)).collect(),
        min_values,
        origin,
    };
    parts.into_iter().map(expression).collect()
}

/// As far as it is printed, and without `minValues`.
fn constraint(requirement: &Requirement, symbols: &mut Symbols) -> Constraint {
    let all = expressions(requirement, Origin::NONE, symbols);
    let each = all.iter().map(|it| Constraint::from_expression(it, symbols));
    let mut joined = each.fold(Constraint::any(), |all, it| all.intersection(&it, symbols));
    joined.min_values = 0;
    joined
}

fn exists(key: &str) -> Requirement {
    Requirement {
        key: key.into(),
        operator: Operator::Exists,
        values: Vec::new(),
        others: 0,
        bounds: Vec::new(),
        min_values: None,
    }
}
