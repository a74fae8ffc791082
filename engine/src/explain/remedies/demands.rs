//! Remedies for requirements, selectors and taints.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::kin::Kin;
use super::topology::MOST_LISTED;
use super::{Adviser, is_label, one_of};
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Literal, Spot};
use crate::base::symbol::Sym;
use crate::base::{names, spelling, text};
use crate::explain::funnel::{Demand, Party, Test};
use crate::explain::reasons::Reasons;
use crate::explain::wording;
use crate::manifest::model::{Expression, Operator, Taint, TolerationOperator};
use crate::solve::group::Kind;

impl Adviser<'_> {
    pub(super) fn lift_demand(&mut self, member: usize, demand: &Demand) {
        let Reasons { funnel, pool, symbols, .. } = self.reasons;
        let (key, expression) = (demand.key(), &demand.expression);
        let of_pool = matches!(demand.by, Party::Pool | Party::PoolDefault);
        if key == names::OS || key == names::WINDOWS_BUILD {
            self.change_image(demand);
        }
        // Such a pod, like Karpenter's own, is meant for nodes that Karpenter does not manage.
        if key == names::NODE_POOL && expression.operator == Operator::DoesNotExist {
            return;
        }
        let fatal = funnel.fatal().map(|(at, _)| &funnel.steps[at].test);
        if let (Some(&Test::MinValues { key: short, shown, .. }), Some(least)) =
            (fatal, expression.min_values)
            && short == key
        {
            let (spot, name) = (Spot::at(least.origin), wording::short_key(key, symbols));
            return match shown {
                0 | 1 => self.offer(
                    Intent::Widened,
                    format!("Remove minValues on {name}."),
                    [Change::Remove(spot)],
                ),
                _ => self.offer(
                    Intent::Widened,
                    format!("Lower minValues on {name} to {shown}."),
                    [Change::Set(spot, Literal::bare(shown))],
                ),
            };
        }
        if let Party::Volume(_) = demand.by {
            return self.widen_storage_class(member, expression);
        }
        // A custom key's value comes from the other side, and any other's from the cheapest type.
        let opposite =
            funnel.demands.iter().filter(|it| it.key() == key && matches!(it.by, Party::Pool) != of_pool);
        let named = opposite
            .filter(|it| it.expression.operator == Operator::In)
            .find_map(|it| it.expression.values.first());
        let kin = names::is_well_known(key).then(|| Kin::of(self.reasons, demand));
        let nearest =
            kin.as_ref().and_then(|kin| self.set.nearest_without(member, &|index| kin.distance(index)));
        let value = match key {
            names::NODE_POOL => Some(pool.name()),
            _ if kin.is_some() => nearest.and_then(|it| self.label_of(it, key)),
            _ => named.map(|it| it.value),
        };
        let owner = if of_pool { wording::pool(pool, symbols) } else { "the pod".into() };
        match value {
            Some(value) => {
                let offered = self.advice.remedies.len();
                self.allow(demand, value, &owner);
                if self.advice.remedies.len() > offered {
                    self.assuming(self.other_arch(kin.as_ref(), || nearest.map(|it| it.0)));
                }
            }
            None if !of_pool && !names::is_well_known(key) && pool.requirements.get(key).is_none() => {
                self.define(expression)
            }
            None => {}
        }
        if demand.by != Party::PoolDefault && key != names::OS {
            let description = format!("Remove {} from {owner}.", wording::expression(expression, symbols));
            self.offer(Intent::Dropped, description, [Change::Remove(Spot::at(expression.origin))]);
            self.assuming(value.and_then(|value| self.assumption(key, value)));
            self.assuming(self.other_arch(kin.as_ref(), || self.set.cheapest_without(member).map(|it| it.0)));
            let unbuilt = key == names::WINDOWS_BUILD && value.is_none();
            self.assuming(
                unbuilt.then(|| "the images of the pods that may run there are built for linux".into()),
            );
        }
    }

    /// What every way of lifting the demand takes for granted.
    pub(super) fn doubt(&self, demand: &Demand) -> Option<String> {
        let Reasons { cluster, funnel, symbols, .. } = self.reasons;
        let (key, expression) = (demand.key(), &demand.expression);
        if let Some((at, _)) = funnel.fatal()
            && let Test::Topology(standing) = &funnel.steps[at].test
            && standing.kind == Kind::Spread
            && standing.open.len() > MOST_LISTED
        {
            return Some("the replicas do not grow, since other empty domains still count".into());
        }
        match expression.operator {
            _ if demand.by != Party::Pod => None,
            Operator::In if key == names::NODE_POOL => {
                let named = expression.values.iter().map(|it| it.value);
                let absent = named.filter(|&name| cluster.pools.iter().all(|it| it.name() != name));
                let absent: Vec<&str> = absent.map(|it| &symbols[it]).collect();
                (!absent.is_empty()).then(|| format!("the cluster has no NodePool {}", text::or(absent)))
            }
            Operator::DoesNotExist if key == names::CAPACITY_TYPE => {
                Some("the pod is not meant for nodes that Karpenter does not manage".into())
            }
            _ => None,
        }
    }

    /// A list of types can be all that keeps a pool on one architecture.
    fn other_arch(&self, kin: Option<&Kin>, launched: impl FnOnce() -> Option<usize>) -> Option<String> {
        self.assumption(names::ARCH, kin?.other_arch(launched)?)
    }

    fn assumption(&self, key: Sym, value: Sym) -> Option<String> {
        let value = &self.reasons.symbols[value];
        match key {
            names::ZONE | names::ZONE_ID if self.reasons.all.resolved.subnets_assumed => {
                Some(format!("a subnet in {value}"))
            }
            names::ARCH | names::OS | names::WINDOWS_BUILD => {
                Some(format!("the images of the pods that may run there are built for {value}"))
            }
            names::CAPACITY_TYPE if value == "spot" => {
                Some("the pods that may run there can bear interruptions".into())
            }
            _ => None,
        }
    }

    fn allow(&mut self, demand: &Demand, value: Sym, owner: &str) {
        let Reasons { symbols, .. } = self.reasons;
        let (key, expression) = (demand.key(), &demand.expression);
        let (name, text, values) =
            (wording::short_key(key, symbols), &symbols[value], Spot::at(expression.origin).key("values"));
        let allow = format!("Let {owner} use {name} {text}.");
        let bound = |step: i64| {
            Some(Change::Set(
                values.clone().index(0),
                format!("{}", symbols.integer(value)?.checked_add(step)?).into(),
            ))
        };
        let change = match expression.operator {
            _ if demand.by == Party::PoolDefault => {
                let defaults = expression
                    .values
                    .iter()
                    .filter(|_| expression.operator == Operator::In)
                    .map(|it| &symbols[it.value]);
                let list = Spot::at(expression.origin).root().path("spec.requirements");
                Some(Change::Append(list, one_of(key, defaults.chain([text]), symbols)))
            }
            Operator::In if is_label(expression) => {
                let description = format!(
                    "Change {name} from {} to {text} on {owner}.",
                    &symbols[expression.values[0].value]
                );
                let intent = if demand.by == Party::Pool { Intent::Dropped } else { Intent::Replaced };
                self.offer(intent, description, [Change::Set(Spot::at(expression.origin), text.into())]);
                return self.assuming(self.assumption(key, value));
            }
            Operator::In => Some(Change::Append(values, text.into())),
            Operator::NotIn => expression.values.iter().find(|it| it.value == value).map(|it| {
                Change::Remove(Spot::at(if expression.values.len() == 1 {
                    expression.origin
                } else {
                    it.origin
                }))
            }),
            Operator::Gt => bound(-1),
            Operator::Lt => bound(1),
            Operator::Gte | Operator::Lte => bound(0),
            Operator::Exists | Operator::DoesNotExist => None,
        };
        if let Some(change) = change {
            // What a pod asks for is likelier to be meant than what a pool happens to leave out.
            self.offer(
                if demand.by == Party::Pod { Intent::Replaced } else { Intent::Widened },
                allow,
                [change],
            );
            self.assuming(self.assumption(key, value));
        }
    }

    /// Gives the pool the label that the pod selects.
    fn define(&mut self, wanted: &Expression) {
        let Reasons { pool, symbols, .. } = self.reasons;
        let value = wanted
            .values
            .first()
            .filter(|_| wanted.operator == Operator::In)
            .map_or("true", |it| &symbols[it.value]);
        let (key, path) = (
            &symbols[wanted.key.value],
            if pool.spec.api.value.is_alpha() { "spec.labels" } else { "spec.template.metadata.labels" },
        );
        let label = Change::Set(Spot::at(pool.spec.meta.origin).root().path(path).key(key), value.into());
        // The pool's own labels are not its nodes'.
        let misplaced = pool.spec.meta.labels.find(wanted.key.value);
        self.advice.related.extend(misplaced.map(|it| it.origin));
        let intent = if misplaced.is_some() { Intent::Slip } else { Intent::Widened };
        self.offer(
            intent,
            format!("Add {key}: {value} to {path} of {}.", wording::pool(pool, symbols)),
            [label],
        );
    }

    /// A volume that exists stays where it is, but a StorageClass can allow another zone.
    fn widen_storage_class(&mut self, member: usize, expression: &Expression) {
        let key = names::unalias(expression.key.value);
        let value = self.set.cheapest_without(member).and_then(|it| self.label_of(it, key));
        let Some(value) =
            value.filter(|_| self.written.path(expression.origin).starts_with("allowedTopologies"))
        else {
            return;
        };
        let (value, class) = (&self.reasons.symbols[value], self.written.title(expression.origin));
        let change = Change::Append(Spot::at(expression.origin).key("values"), value.into());
        self.offer(Intent::Replaced, format!("Let {class} create volumes in {value}."), [change]);
    }

    /// Karpenter waits for a startup taint to go, but takes any other to stay.
    pub(super) fn lift_taint(&mut self, taint: &Taint) {
        let Reasons { pool, symbols, .. } = self.reasons;
        let key = &symbols[taint.key];
        let name = key.rsplit('/').next().unwrap_or(key).to_ascii_lowercase();
        if !["not-ready", "notready", "startup", "uninitialized"].iter().any(|it| name.contains(it)) {
            return self.tolerate(taint);
        }
        let (own, text) = (Spot::at(taint.origin), wording::taint(taint, symbols));
        let changes = if pool.spec.taints.len() == 1 && pool.spec.startup_taints.is_empty() {
            Vec::from([Change::Rename(own.up(), "startupTaints".into())])
        } else {
            let value =
                Some(&symbols[taint.value]).filter(|it| !it.is_empty()).map(|it| ("value", it.into()));
            let effect = ("effect", format!("{:?}", taint.effect).into());
            let item = Literal::map([("key", key.into())].into_iter().chain(value).chain([effect]));
            let append = Change::Append(own.clone().up().up().key("startupTaints"), item);
            Vec::from([append, Change::Remove(own)])
        };
        let description = format!("Move {text} to the startupTaints of {}.", wording::pool(pool, symbols));
        self.offer(Intent::Spelled, description, changes);
        // Cilium and the CSI drivers use this name.
        self.assuming(
            (name != "agent-not-ready").then(|| format!("an agent removes {key} from each new node")),
        );
        self.tolerate(taint);
        self.assuming(Some("the pod can start before the node's agent is ready".into()));
    }

    pub(super) fn tolerate(&mut self, taint: &Taint) {
        let (symbols, Some(pod)) = (self.reasons.symbols, self.pod()) else { return };
        let (key, value, effect) =
            (&symbols[taint.key], &symbols[taint.value], format!("{:?}", taint.effect));
        let name = wording::taint(taint, symbols);
        let same_name = |own: &str| {
            own.rsplit('/').next() == key.rsplit('/').next() || spelling::nearest(own, [key]).is_some()
        };
        let mut written = pod.spec.tolerations.iter().filter(|it| !it.origin.same(Origin::NONE));
        if let Some(near) = written.find(|it| same_name(&symbols[it.key])) {
            let set = |field: &str, text: &str| Change::Set(Spot::at(near.origin).key(field), text.into());
            let changes = [
                (near.key != taint.key).then(|| set("key", key)),
                (near.operator == TolerationOperator::Equal && near.value != taint.value)
                    .then(|| set("value", value)),
                near.effect.filter(|it| *it != taint.effect).map(|_| set("effect", &effect)),
            ];
            self.advice.related.push(near.origin);
            self.offer(
                Intent::Slip,
                format!("Make the pod's toleration match the taint {name}."),
                changes.into_iter().flatten(),
            );
        }
        let test = if value.is_empty() { ("operator", "Exists".into()) } else { ("value", value.into()) };
        let toleration = Literal::map([("key", key.into()), test, ("effect", effect.into())]);
        let change = Change::Append(Spot::at(pod.spec.origin).key("tolerations"), toleration);
        self.advice.related.push(pod.spec.tolerations.first().map_or(Origin::NONE, |it| it.origin));
        self.offer(Intent::Widened, format!("Let the pod tolerate {name}."), [change]);
    }
}
