//! Which nodes of a live cluster to remove or replace now, and why each other one stays.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Break, Continue};

use super::route::claim_again;
use super::{Pipeline, Route, Situation};
use crate::base::symbol::Sym;
use crate::base::time::Time;
use crate::base::{Map, Set, names};
use crate::cluster::NodeId;
use crate::disrupt::candidate::{Candidate, Obstacle};
use crate::disrupt::verdict::located;
use crate::disrupt::{self, Disrupter, Facts};
use crate::explain::written::Given;
use crate::load::Workload;
use crate::present::Locator;
use crate::report::{Claim, KeptReason, Method};
use crate::simulate::Simulator;

/// The time, and what the controller knows that the objects may not show yet. Names are NodeClaims'.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Moment {
    pub now: Time,
    pub pipeline: Pipeline,
    /// Beside those that are deleted, or have the condition `DisruptionReason`.
    pub removing: BTreeSet<String>,
    /// Beside those that a Pending pod fits on.
    pub nominated: BTreeSet<String>,
    /// From the last command of consolidation that began.
    pub route: Route,
}

impl Moment {
    pub fn at(now: Time) -> Self {
        Self { now, ..Self::default() }
    }
}

/// Nodes to remove together, once their replacements are initialized.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Command {
    pub method: Method,
    pub claims: Vec<String>,
    /// Of the same claims.
    pub nodes: Vec<String>,
    /// To write, as those of a pass.
    pub replacements: Vec<Claim>,
    pub hourly_saving: f64,
    pub estimated: bool,
    pub message: String,
    /// If it is a step of a route, the steps after it.
    pub route: Option<Route>,
}

impl Command {
    /// Whether it has to be validated after a wait.
    pub fn waits(&self) -> bool {
        self.method != Method::Drift
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verdict {
    pub node: String,
    pub claim: String,
    pub node_pool: String,
    /// What would be done if it were the only node to go. It lists no replacements.
    pub command: Option<Command>,
    /// Empty if there is a command.
    pub reasons: Vec<KeptReason>,
}

struct Scene<'a> {
    disrupter: Disrupter<'a>,
    all: Vec<Candidate>,
    given: &'a Given,
    workloads: &'a [Workload],
    /// Each node's NodeClaim.
    claims: Map<NodeId, Sym>,
}

impl Situation {
    /// The next command, which is never an expiry. Ask again once its nodes count as being removed.
    pub fn disruption(&self, moment: &Moment) -> Option<Command> {
        let has_route = !moment.route.steps.is_empty();
        if has_route {
            // Karpenter's methods would remove the nodes that the route has yet to fill.
            let mut moment = moment.clone();
            moment.nominated.extend(moment.route.launched.iter().cloned());
            if let Break(command) = self.with_scene(&moment, |scene| scene.resume(&moment)) {
                return command;
            }
        }
        self.with_scene(moment, |mut scene| {
            let may_set_out = !has_route && moment.removing.is_empty();
            scene.urgent().or_else(|| may_set_out.then(|| scene.set_out(&[]))?).or_else(|| {
                let command = scene.disrupter.saving_step(&scene.all)?;
                Some(scene.written(&command))
            })
        })
    }

    /// Works an earlier command out again. The one that comes back is the one to carry out: its
    /// replacements are fresh, and of empty nodes it keeps those that still are.
    pub fn validate(&self, moment: &Moment, earlier: &Command) -> Result<Command, String> {
        self.with_scene(moment, |mut scene| {
            if let Some(rest) = &earlier.route {
                let why = "Its nodes may not go now, or their pods no longer fit on nodes that cost less.";
                return scene.follow(earlier, rest.clone()).ok_or_else(|| why.into());
            }
            let nodes: Vec<&Candidate> = scene.all.iter().filter(|it| scene.is_of(earlier, it)).collect();
            if nodes.len() < earlier.claims.len() && earlier.method != Method::Emptiness {
                return Err("One of its nodes is gone.".into());
            }
            let command = scene.disrupter.again(&nodes, earlier.method).map_err(|why| why + ".")?;
            let (now, then) = (command.swap.claims.len(), earlier.replacements.len());
            if now != then {
                return Err(format!("The number of new nodes that it takes has gone from {then} to {now}."));
            }
            Ok(scene.written(&command))
        })
    }

    /// For each node that has a NodeClaim, as things stand.
    pub fn verdicts(&self, moment: &Moment) -> Vec<Verdict> {
        self.with_scene(moment, |mut scene| {
            let mut judged = Vec::new();
            for it in scene.all.iter().filter(|it| scene.claims.contains_key(&it.id)) {
                let verdict = scene.disrupter.verdict(it, self.settings.corrected);
                let command = verdict.command.filter(|_| verdict.reasons.is_empty());
                judged.push((it, command.map(|command| scene.outline(&command, it)), verdict.reasons));
            }
            let cluster = &*scene.disrupter.cluster;
            let locator = Locator::new(&scene.given.sources, &scene.given.origins, &cluster.symbols);
            let verdicts = judged.into_iter().map(|(it, command, reasons)| Verdict {
                node: scene.disrupter.name(it.id).into(),
                claim: scene.claim(it.id).unwrap_or_default().into(),
                node_pool: cluster
                    .node(it.id)
                    .labels
                    .get(names::NODE_POOL)
                    .map_or("", |it| &cluster.symbols[it])
                    .into(),
                command,
                reasons: located(reasons, &locator),
            });
            verdicts.collect()
        })
    }

    fn with_scene<T>(&self, moment: &Moment, work: impl FnOnce(Scene) -> T) -> T {
        let mut stage = self.stage(&moment.pipeline, &moment.removing);
        let (cluster, manifests) = (&mut stage.cluster, &mut stage.manifests);
        let running: Set<(Sym, Sym)> = manifests
            .pods
            .iter()
            .filter(|it| it.node.is_some())
            .map(|it| (it.meta.namespace, it.meta.name))
            .collect();
        let displaced = cluster.pods().filter(|(_, pod)| {
            pod.node.is_none() && running.contains(&(cluster.class(pod.class).namespace, pod.name))
        });
        let displaced = displaced.map(|(id, _)| id).collect();
        let is_nominated = |claim: &&Sym| moment.nominated.contains(&cluster.symbols[**claim]);
        let nominated = stage
            .hosts
            .keys()
            .filter(is_nominated)
            .map(|claim| stage.hosts[claim])
            .chain(stage.nominated)
            .collect();

        let (given, facts) = (
            Given::take(stage.sources, manifests, &cluster.symbols),
            Facts::take(manifests, &cluster.symbols),
        );
        let mut disrupter = Disrupter::new(cluster, &facts, &given, &stage.workloads, moment.now);
        (disrupter.displaced, disrupter.nominated) = (displaced, nominated);
        disrupter.packing = self.settings.cheapest;
        let claims = stage.hosts.iter().map(|(&claim, &id)| (id, claim)).collect();
        work(Scene { all: disrupter.survey(), disrupter, given: &given, workloads: &stage.workloads, claims })
    }
}

impl Scene<'_> {
    fn claim(&self, id: NodeId) -> Option<&str> {
        self.claims.get(&id).map(|&it| &self.disrupter.cluster.symbols[it])
    }

    fn is_of(&self, command: &Command, node: &Candidate) -> bool {
        self.claim(node.id).is_some_and(|name| command.claims.iter().any(|it| it == name))
    }

    fn urgent(&mut self) -> Option<Command> {
        let command = self.disrupter.urgent(&self.all)?;
        Some(self.written(&command))
    }

    /// Breaks with a command, or with none if the next step has to wait. Otherwise the route is given up.
    fn resume(mut self, moment: &Moment) -> ControlFlow<Option<Command>> {
        let Some((step, rest)) = moment.route.split() else { return Continue(()) };
        let command = self.urgent().or_else(|| self.follow(step, rest));
        if command.is_some() || !moment.removing.is_empty() || self.is_put_off(step) {
            return Break(command);
        }
        self.set_out(&moment.route.launched).map_or(Continue(()), |it| Break(Some(it)))
    }

    /// The first step of a new route.
    fn set_out(&mut self, launched: &[String]) -> Option<Command> {
        let planned = self.disrupter.route(&self.all, &[]);
        let checkpoint = self.disrupter.cluster.checkpoint();
        let steps = planned.iter().map(|it| self.written(it)).collect();
        self.disrupter.cluster.rollback(checkpoint);
        let route = Route { steps, taken: 0, launched: launched.into() };
        route.split().and_then(|(step, rest)| self.follow(step, rest))
    }

    /// A step of a route, if it holds as things stand. Only then does it change the cluster.
    fn follow(&mut self, step: &Command, rest: Route) -> Option<Command> {
        let nodes: Vec<&Candidate> = self.all.iter().filter(|it| self.is_of(step, it)).collect();
        (nodes.len() == step.claims.len()).then_some(())?;
        let claims = step.replacements.iter().map(|it| claim_again(self.disrupter.cluster, it));
        let claims: Vec<_> = claims.collect::<Option<_>>()?;
        let mut command = self.disrupter.step_again(&nodes, &claims)?;
        command.progress = Some(rest.progress());
        Some(Command { route: Some(rest), ..self.written(&command) })
    }

    /// Whether a step has only to wait, for pods to land or for a `consolidateAfter` to pass.
    fn is_put_off(&self, step: &Command) -> bool {
        let mut obstacles = self.all.iter().filter(|it| self.is_of(step, it)).flat_map(|it| &it.obstacles);
        !self.disrupter.is_quiet()
            || obstacles.any(|it| matches!(it, Obstacle::Settling(_) | Obstacle::Nominated(_)))
    }

    /// Without its replacements. `first` is its first node.
    fn outline(&self, command: &disrupt::Command, first: &Candidate) -> Command {
        let (ids, saving) = (&command.swap.nodes, self.disrupter.saving(command));
        Command {
            method: command.method,
            claims: ids.iter().filter_map(|&id| self.claim(id)).map(String::from).collect(),
            nodes: ids.iter().map(|&id| self.disrupter.name(id).into()).collect(),
            replacements: Vec::new(),
            hourly_saving: saving.millionths as f64 / 1e6,
            estimated: saving.estimated,
            message: self.disrupter.describe(command, first),
            route: None,
        }
    }

    /// Changes the cluster.
    fn written(&mut self, command: &disrupt::Command) -> Command {
        let first = &self.all[self.all.partition_point(|it| it.id < command.swap.nodes[0])];
        let outline = self.outline(command, first);
        let outcome = Simulator::new(self.disrupter.cluster, &mut [], Some(self.workloads)).swap(
            &command.swap,
            &[],
            false,
        );
        Command { replacements: outcome.trace.into_iter().flat_map(|it| it.claims).collect(), ..outline }
    }
}
