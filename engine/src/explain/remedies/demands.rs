//! Remedies for requirements, selectors and taints.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Adviser, is_label, one_of};
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Literal, Spot};
use crate::base::symbol::Sym;
use crate::base::{names, spelling};
use crate::explain::funnel::{Demand, Party, Test};
use crate::explain::reasons::Reasons;
use crate::explain::wording;
use crate::manifest::model::{AmiFamily, ApiVersion, Expression, Operator, Taint, TolerationOperator};
use crate::scheduling::constraint::Constraint;

impl Adviser<'_> {
    pub(super) fn lift_demand(&mut self, member: usize, demand: &Demand) {
        let Reasons { funnel, pool, symbols, .. } = self.reasons;
        let (key, expression) = (demand.key(), &demand.expression);
        let of_pool = matches!(demand.by, Party::Pool | Party::PoolDefault);
        if key == names::OS || key == names::WINDOWS_BUILD {
            self.change_image(expression);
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
        let value = match key {
            names::NODE_POOL => Some(pool.name()),
            _ if names::is_well_known(key) => {
                self.set.cheapest_without(member).and_then(|it| self.label_of(it, key))
            }
            _ => named.map(|it| it.value),
        };
        let owner = if of_pool { wording::pool(pool, symbols) } else { "the pod".into() };
        match value {
            Some(value) => self.allow(demand, value, &owner),
            None if !of_pool && !names::is_well_known(key) && pool.requirements.get(key).is_none() => {
                self.define(expression)
            }
            None => {}
        }
        if demand.by != Party::PoolDefault && key != names::OS {
            let description = format!("Remove {} from {owner}.", wording::expression(expression, symbols));
            self.offer(Intent::Dropped, description, [Change::Remove(Spot::at(expression.origin))]);
            self.assuming(value.and_then(|value| self.assumption(key, value)));
        }
    }

    fn assumption(&self, key: Sym, value: Sym) -> Option<String> {
        let value = &self.reasons.symbols[value];
        match key {
            names::ZONE | names::ZONE_ID if self.reasons.all.resolved.subnets_assumed => {
                Some(format!("a subnet in {value}"))
            }
            names::ARCH | names::OS => {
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

    /// Karpenter takes a node's OS from its class's AMI family alone.
    fn change_image(&mut self, wanted: &Expression) {
        let Reasons { cluster, pool, all, symbols, .. } = self.reasons;
        let (class, constraint) = (&all.resolved.class, Constraint::from_expression(wanted, symbols));
        self.advice.related.push(class.ami_family.origin);
        let allows = |text: &str| symbols.find(text).is_some_and(|it| constraint.allows(it, symbols));
        let family = match () {
            () if allows("10.0.17763") => AmiFamily::Windows2019,
            () if allows("10.0.26100") => AmiFamily::Windows2025,
            () if allows("10.0.20348") || allows("windows") => AmiFamily::Windows2022,
            () if class.api.value.is_alpha() => AmiFamily::Al2,
            () => AmiFamily::Al2023,
        };
        let shared = cluster
            .pools
            .iter()
            .any(|it| it.spec.node_class == pool.spec.node_class && it.name() != pool.name());
        if shared
            || all
                .values_among(names::unalias(wanted.key.value), &cluster.supply.all())
                .any(|it| constraint.allows(it, symbols))
        {
            return;
        }
        let (spec, name) = (Spot::at(class.meta.origin).root().key("spec"), family.as_str());
        let by_alias = class.api.value == ApiVersion::V1 && class.custom_images.is_none();
        let written = !by_alias || self.written.path(class.ami_family.origin).ends_with("amiFamily");
        let alias = Literal::list([Literal::map([(
            "alias",
            format!("{}@latest", name.to_ascii_lowercase()).into(),
        )])]);
        let alias = match self.written.path(class.ami_family.origin).ends_with("alias") {
            true => Change::Set(
                Spot::at(class.ami_family.origin),
                format!("{}@latest", name.to_ascii_lowercase()).into(),
            ),
            false => Change::Set(spec.clone().key("amiSelectorTerms"), alias),
        };
        let changes = written
            .then(|| Change::Set(spec.key("amiFamily"), name.into()))
            .into_iter()
            .chain(by_alias.then_some(alias));
        let changes: Vec<Change> = changes.collect();
        self.offer(
            Intent::Spelled,
            format!("Give node class {} the AMI family {name}.", self.reasons.class_name()),
            changes,
        );
        self.assuming(class.custom_images.map(|_| {
            format!("the AMI that it selects is a {name} image, and Karpenter's user data suits it")
        }));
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
