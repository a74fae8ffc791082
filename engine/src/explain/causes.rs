//! Why a funnel ends with no type, in a sentence, with the lines that matter.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::conflict_set::{ConflictSet, Part};
use super::funnel::{Demand, Funnel, Party, Test};
use super::reasons::{Reasons, code};
use super::{Explainer, remedies, wording};
use crate::base::finding::Finding;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Intent, Remedy};
use crate::base::symbol::Sym;
use crate::base::{names, spelling, text};
use crate::cluster::class::{Ignored, VolumeFaultKind};
use crate::scheduling::requirements::Requirements;
use crate::scheduling::resources::CORE;
use crate::supply::TypeSet;

/// A conflict set takes about a millisecond. Past this many, a cause cites only its last line.
const MOST_SETS: usize = 200;

#[derive(Default)]
pub struct Cause {
    pub code: &'static str,
    /// Starts in lower case, and has no full stop at its end.
    pub text: String,
    pub origins: Vec<Origin>,
    pub related: Vec<Origin>,
    pub remedies: Vec<Remedy>,
}

impl Cause {
    pub fn new(code: &'static str, text: String, origins: impl IntoIterator<Item = Origin>) -> Self {
        Self { code, text, origins: origins.into_iter().collect(), ..Self::default() }
    }

    pub fn attach(self, finding: Finding) -> Finding {
        finding.at_all(self.origins).near(self.related).mended_by(self.remedies)
    }
}

impl Explainer<'_> {
    /// `None` if some type survives. `pending` is how many pods a remedy has to make room for.
    pub(super) fn cause(&self, funnel: &Funnel, pending: usize) -> Option<Cause> {
        let reasons = Reasons::new(self.cluster, funnel);
        let (mut cause, (fatal, _)) = (reasons.cause()?, funnel.fatal()?);
        if self.sets.replace(self.sets.get() + 1) >= MOST_SETS {
            return Some(cause);
        }
        let set = ConflictSet::new(reasons, fatal);
        let members = set.members();
        cause.origins = members.iter().map(|(_, it)| it.origin).collect();
        let accomplices = set.accomplices();
        let turned = match (&funnel.steps[fatal].test, accomplices.as_slice()) {
            (Test::Label(_), [other]) if members.len() == 2 && cause.code != "conflict" => {
                reasons.ruled_out_by(fatal, other)
            }
            _ => None,
        };
        if let Some(text) = turned {
            cause.text = text;
        } else if !accomplices.is_empty() && !["topology", "conflict"].contains(&cause.code) {
            let said = accomplices.chunk_by(|a, b| a.by == b.by).map(|own| {
                let all = own.iter().map(|it| wording::expression(&it.expression, reasons.symbols));
                format!("{} {}", wording::party(own[0], reasons.symbols), text::and(all))
            });
            // Advice, if there is any, stays last.
            let at = cause.text.find(". ").unwrap_or(cause.text.len());
            cause.text.insert_str(
                at,
                &format!(". All else is ruled out because {}", said.collect::<Vec<_>>().join(", and ")),
            );
        }
        let advice = remedies::advise(reasons, self.written, &set, pending);
        cause.related.extend(advice.related);
        // The line that people change is that of the values.
        cause.related.extend(members.iter().filter_map(|(_, it)| match it.part {
            Part::Demand(demand) => Some(demand.expression.values.first()?.origin),
            _ => None,
        }));
        cause.remedies = advice.remedies;
        // The real pools may well define the label.
        if reasons.pool.assumed
            && matches!(funnel.steps[fatal].test, Test::UndefinedKey(_) | Test::Conflict(_))
        {
            cause.remedies.retain(|it| it.intent == Intent::Slip);
        }
        Some(cause)
    }
}

impl Reasons<'_> {
    /// The words for the step that leaves no type, with its own line.
    pub(super) fn cause(&self) -> Option<Cause> {
        let (position, reached) = self.funnel.fatal()?;
        let (step, symbols) = (&self.funnel.steps[position], self.symbols);
        let (mut origin, mut related) = (step.origin, Vec::new());
        let (those, each): (String, Vec<usize>) = (self.those(&reached), reached.ones().collect());
        let text = match &step.test {
            Test::Unsuited(unsuited) => {
                format!("node class {} needs {}, which {those} lacks", self.class_name(), unsuited.needs)
            }
            Test::Sold => format!("{those} is not sold in {}", self.cluster.supply.catalog.region),
            Test::Offering(demand) | Test::Label(demand) if let Some(text) = self.contradicted(demand) => {
                return Some(Cause::new("conflict", text, [origin]));
            }
            Test::Label(demand) => self.no_label(demand, &reached, &mut related),
            Test::Offering(demand) => self.not_offered(position, demand, &reached),
            Test::Subnet => self.no_subnet(position, &reached),
            Test::Available => {
                origin = self.reason(position, *each.first()?).1;
                format!("{those} is unavailable {}", self.places(position, &each, "and"))
            }
            Test::Priced => {
                origin = self.reason(position, *each.first()?).1;
                let overlay = if self.cluster.settings.since(1, 14) {
                    ", or set a price with a NodeOverlay"
                } else {
                    ""
                };
                format!(
                    "AWS sells {those} {} but publishes no price, and Karpenter treats an offering without a price as \
                     unavailable. Allow another capacity type, zone or family{overlay}. A corrected plan uses an estimate",
                    self.places(position, &each, "or")
                )
            }
            Test::Overdrawn => {
                let index = self.overdrawn_type()?;
                format!(
                    "no pod fits any type, since even {} {}",
                    self.cluster.supply.name(index),
                    self.reason(position, index).0
                )
            }
            Test::Resource(resource, wanted) => self.too_large(*resource, *wanted, &reached)?,
            Test::HostPort => self.port(*each.first()?),
            Test::Limit(remaining, _)
                if remaining.resource != names::NODES && remaining.quantity > Quantity::ZERO =>
            {
                let capacity = |index: usize| self.all.sizes[index].capacity.get(remaining.resource);
                let smallest = reached.ones().min_by_key(|&index| capacity(index))?;
                let [has] = wording::amounts(remaining.resource, [capacity(smallest)], symbols);
                format!(
                    "{}, and the smallest type that would do, {}, has {has}",
                    self.whole(position)?,
                    self.cluster.supply.name(smallest)
                )
            }
            Test::Image => format!("no AMI of node class {} suits {those}", self.class_name()),
            test => {
                related.extend(other_lines(test));
                self.whole(position)? + &self.hint(test)
            }
        };
        Some(Cause { related, ..Cause::new(code(&step.test), text, [origin]) })
    }

    /// A singular subject for a set of types: `m5.large`, `every suitable g5 type`.
    pub(super) fn those(&self, types: &TypeSet) -> String {
        let families = self.symbols.sorted(self.all.values_among(names::INSTANCE_FAMILY, types));
        match (types.count_ones(..), families.len()) {
            (1, _) => self.cluster.supply.name(types.minimum().unwrap_or(0)).into(),
            (_, ..=4) => format!("every suitable {} type", text::and(families)),
            (count, _) => format!("each of the {count} suitable types"),
        }
    }

    /// If it and the earlier demands on its key leave no value.
    fn contradicted(&self, demand: &Demand) -> Option<String> {
        let earlier = self
            .funnel
            .demands
            .iter()
            .take_while(|it| (it.by, &it.expression) != (demand.by, &demand.expression));
        let earlier: Vec<&Demand> = earlier.filter(|it| it.key() == demand.key()).collect();
        let together = Requirements::default()
            .with(earlier.iter().chain([&demand]).map(|it| &it.expression), self.symbols);
        let said = |it: &Demand| wording::demand(it, self.symbols);
        (!earlier.is_empty() && together.get(demand.key())?.is_absent())
            .then(|| format!("{}, but {}", said(demand), text::and(earlier.into_iter().map(said))))
    }

    fn not_offered(&self, position: usize, demand: &Demand, reached: &TypeSet) -> String {
        let said = |it: &Demand| wording::demand(it, self.symbols);
        let letters = if demand.key() == names::ZONE { self.letters() } else { String::new() };
        let sold = format!(
            "{} {}{letters}",
            self.those(reached),
            self.sold(position, &reached.ones().collect::<Vec<_>>(), demand.key())
        );
        if demand.by == Party::Question { sold } else { format!("{}, but {sold}", said(demand)) }
    }

    /// Either the zones that are wanted have no subnet, or the types are not sold where the subnets are.
    fn no_subnet(&self, position: usize, reached: &TypeSet) -> String {
        let slots = self.all.offerings.slots.iter();
        if slots
            .filter(|slot| slot.has_subnet)
            .all(|slot| !slot.agrees(&self.funnel.requirements, self.symbols))
        {
            return self.subnets();
        }
        let sold = self.sold(position, &reached.ones().collect::<Vec<_>>(), names::ZONE);
        format!("{} {sold}, but {}{}", self.those(reached), self.subnets(), self.letters())
    }

    /// A caveat, unless the input says which zone each letter stands for.
    fn letters(&self) -> String {
        let wanted = self.funnel.requirements.get(names::ZONE);
        let has_subnet = |zone: Sym| self.all.resolved.subnets.iter().any(|subnet| subnet.zone.value == zone);
        let mut zones = self.cluster.supply.zones.iter().filter(|zone| {
            !zone.local
                && !zone.confirmed
                && has_subnet(zone.name)
                && wanted.is_none_or(|it| it.allows(zone.name, self.symbols))
        });
        zones.next().map_or(String::new(), |zone| {
            let (name, id) = (&self.symbols[zone.name], &self.symbols[zone.id]);
            format!(". Zone letters differ between accounts; {name} is taken to be {id}")
        })
    }

    fn too_large(&self, resource: Sym, wanted: Quantity, reached: &TypeSet) -> Option<String> {
        let left = |index: usize| self.pool.room.left(index).get(resource);
        let largest = reached.ones().rev().max_by_key(|&index| left(index))?;
        let [needs, has] = wording::amounts(resource, [wanted, left(largest)], self.symbols);
        let (what, name) = (wording::resource(resource, self.symbols), self.cluster.supply.name(largest));
        if !CORE.contains(&resource) && self.all.sizes[largest].capacity.get(resource) == Quantity::ZERO {
            let anywhere = self.all.sizes.iter().any(|size| size.capacity.get(resource) > Quantity::ZERO);
            let region = &self.cluster.supply.catalog.region;
            return Some(match anywhere {
                true => format!("the pod needs {needs} {what}, and {} has none", self.those(reached)),
                false => format!(
                    "the pod needs {needs} {what}, which no type in the catalog of {region} has unless a NodeOverlay adds it"
                ),
            });
        }
        let subject = if reached.count_ones(..) == 1 {
            format!("{name}, the only suitable type,")
        } else {
            format!("the roomiest suitable type, {name},")
        };
        Some(format!(
            "the pod needs {needs} {what}, and {subject} has {has} for pods: {}",
            self.sum(largest, resource)
        ))
    }

    fn hint(&self, test: &Test) -> String {
        let requests = self.funnel.class.map(|class| &self.cluster.class(class).requests);
        match test {
            Test::UndefinedKey(_) | Test::Conflict(_) if self.pool.assumed => ". dryfit cannot tell without your pools".into(),
            Test::UndefinedKey(demand) => {
                let known = self.pool.written.iter().map(|(key, _)| key).chain(names::well_known());
                let nearest = spelling::nearest(&self.symbols[demand.key()], known.map(|key| &self.symbols[key]));
                nearest.map(|key| format!(" (the nearest is {key})")).unwrap_or_default()
            }
            Test::Taint(taint) if requests.is_some_and(|requests| requests.get(taint.key) > Quantity::ZERO) => {
                ". An API server that runs the ExtendedResourceToleration plugin, as EKS does, adds a NoSchedule toleration for this key by itself".into()
            }
            _ => String::new(),
        }
    }
}

fn other_lines(test: &Test) -> Vec<Origin> {
    match test {
        Test::Ignored(Ignored::Volume(fault)) => match fault.kind {
            VolumeFaultKind::MissingVolume(at)
            | VolumeFaultKind::DeletingVolume(at)
            | VolumeFaultKind::BindingIncomplete(at)
            | VolumeFaultKind::MissingClass(at)
            | VolumeFaultKind::Immediate(at) => alloc::vec![at.origin],
            _ => Vec::new(),
        },
        Test::Conflict(demands) => demands.iter().map(|it| it.expression.origin).collect(),
        _ => Vec::new(),
    }
}
