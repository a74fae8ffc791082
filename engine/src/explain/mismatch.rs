//! Words for a requirement that no suitable type's label meets.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::funnel::{Demand, Party, Test};
use super::lints::values::nearest;
use super::reasons::Reasons;
use super::wording;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::{names, text};
use crate::manifest::model::Operator;
use crate::supply::TypeSet;
use crate::supply::offerings::is_offering_key;

impl Reasons<'_> {
    pub(super) fn no_label(&self, demand: &Demand, reached: &TypeSet, related: &mut Vec<Origin>) -> String {
        let (symbols, key, class) = (self.symbols, demand.key(), &self.all.resolved.class);
        let wanted = wording::demand(demand, symbols);
        let values = |key, types: &TypeSet| symbols.sorted(self.all.values_among(key, types));
        let everywhere = values(key, &self.cluster.supply.all());
        if key == names::OS || key == names::WINDOWS_BUILD {
            related.push(class.ami_family.origin);
            let has =
                if self.all.resolved.assumed { "is not in the input and is assumed to have" } else { "has" };
            let (family, os) =
                (class.ami_family.value.as_str(), text::or(values(names::OS, &self.cluster.supply.all())));
            return format!(
                "{wanted}, but node class {} {has} AMI family {family}, under which Karpenter takes every node to be {os}",
                self.class_name()
            );
        }
        let listed = &demand.expression.values;
        let unheard_of = demand.expression.operator == Operator::In
            && listed.iter().all(|it| !everywhere.contains(&&symbols[it.value]));
        if let Some(first) = listed.first().filter(|_| unheard_of) {
            let hint = match nearest(key, &symbols[first.value], &everywhere) {
                _ if everywhere.len() <= 6 => format!(" (there are {})", text::and(&everywhere)),
                Some(nearest) => format!(" (the nearest is {nearest})"),
                None => String::new(),
            };
            return format!(
                "{wanted}, but no type in {} has such a value{hint}",
                self.cluster.supply.catalog.region
            );
        }
        let has = self.values_against(demand, reached);
        match demand.by {
            Party::Question => format!("the suitable types have only {has}"),
            _ => format!("{wanted}, but {} has {has}", self.those(reached)),
        }
    }

    /// The clash told from the side of the types that the fatal step wants, if that is shorter.
    pub(super) fn ruled_out_by(&self, fatal: usize, other: &Demand) -> Option<String> {
        let (step, (_, reached)) = (&self.funnel.steps[fatal], self.funnel.fatal()?);
        let Test::Label(demand) = &step.test else { return None };
        let mut wanted = self.cluster.supply.all();
        wanted.difference_with(&step.rejected);
        let variety = |key, types| self.symbols.sorted(self.all.values_among(key, types)).len();
        let is_shorter = variety(other.key(), &wanted) < variety(demand.key(), &reached);
        let [first, second] = [demand, other].map(|it| wording::demand(it, self.symbols));
        if wanted.is_clear() || is_offering_key(other.key()) {
            None
        } else if other.key() == demand.key() {
            let is_strict = |it: &Demand| matches!(it.expression.operator, Operator::Gt | Operator::Lt);
            let hint = if is_strict(demand) && is_strict(other) { ": both bounds are exclusive" } else { "" };
            Some(format!("{first} and {second}, and no type meets both{hint}"))
        } else {
            let those =
                if wanted.count_ones(..) == 1 { self.those(&wanted) } else { "each such type".into() };
            let (key, has) = (&self.symbols[other.key()], self.values_against(other, &wanted));
            let has =
                if variety(other.key(), &wanted) == 0 { format!("no {key}") } else { format!("{key} {has}") };
            is_shorter.then(|| format!("{first}, but {those} has {has}, and {second}"))
        }
    }

    /// What the types have for the demand's key. Against a bound, only the nearest figure matters.
    fn values_against(&self, demand: &Demand, types: &TypeSet) -> String {
        let mut values = self.symbols.sorted(self.all.values_among(demand.key(), types));
        values.order_by_key(|value| value.parse::<u64>().ok());
        let unit =
            if [names::INSTANCE_MEMORY, names::GPU_MEMORY].contains(&demand.key()) { " MiB" } else { "" };
        match (values.as_slice(), demand.expression.operator) {
            ([], _) => "no such label".into(),
            ([least, _, ..], Operator::Lt | Operator::Lte) => format!("{least}{unit} or more"),
            ([_, .., most], Operator::Gt | Operator::Gte) => format!("{most}{unit} or less"),
            (values, _) if values.len() <= 5 => text::or(values) + unit,
            (values, _) => text::or(values),
        }
    }
}
