//! The catalog as Karpenter sees it through a node class: labels, sizes and offerings.

pub mod allocatable;
mod auto_mode;
mod labels;
pub mod offerings;
pub mod overlay;
pub mod suitability;
pub mod words;
pub mod zones;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;

use fixedbitset::FixedBitSet;

use self::allocatable::{Size, Sizing};
use self::labels::LabelIndex;
use self::offerings::{Offerings, Taken};
use self::suitability::Unsuited;
use self::zones::Zones;
use crate::base::Map;
use crate::base::order::Order;
use crate::base::symbol::{Sym, Symbols};
use crate::catalog::Catalog;
use crate::manifest::model::{Kubelet, NodeClass, PlacementGroup, Reservation, Scenario, Subnet};
use crate::scheduling::constraint::Constraint;
use crate::scheduling::requirements::Requirements;
use crate::settings::Settings;

/// Instance types, by their position in the catalog.
pub type TypeSet = FixedBitSet;

/// A catalog with its labels indexed. It serves any input that is read on top of the same symbols.
pub struct Stock {
    pub catalog: Arc<Catalog>,
    labels: Vec<Arc<LabelIndex>>,
}

impl Stock {
    pub fn new(catalog: Arc<Catalog>, symbols: &mut Symbols) -> Self {
        Self { labels: labels::of_catalog(&catalog, symbols), catalog }
    }
}

/// What holds under every node class.
#[derive(Debug)]
pub struct Supply {
    pub catalog: Arc<Catalog>,
    pub zones: Zones,
    pub scenario: Scenario,
    labels: Vec<Arc<LabelIndex>>,
}

impl Supply {
    pub fn new(stock: Stock, zones: Zones, scenario: Scenario) -> Self {
        Self { catalog: stock.catalog, zones, scenario, labels: stock.labels }
    }

    pub fn stock(&self) -> Stock {
        Stock { catalog: self.catalog.clone(), labels: self.labels.clone() }
    }

    pub fn none(&self) -> TypeSet {
        TypeSet::with_capacity(self.catalog.types.len())
    }

    pub fn all(&self) -> TypeSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    pub fn those(&self, mut test: impl FnMut(usize) -> bool) -> TypeSet {
        let mut set = self.none();
        set.extend((0..self.catalog.types.len()).filter(|&index| test(index)));
        set
    }

    pub fn name(&self, index: usize) -> &str {
        &self.catalog.types[index].name
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.catalog.types.binary_search_by(|known| known.name.as_str().cmp(name)).ok()
    }
}

/// A node class with its selectors resolved.
#[derive(Clone, Debug)]
pub struct ResolvedClass {
    pub class: NodeClass,
    /// The input lacks the class, and a default one stands in.
    pub assumed: bool,
    /// The class's own, or before v1 the pool's.
    pub kubelet: Kubelet,
    /// Each with its zone's name.
    pub subnets: Vec<Subnet>,
    pub subnets_assumed: bool,
    pub reservations: Vec<Reservation>,
    pub placement_group: Option<PlacementGroup>,
}

/// Every instance type of the region, under one node class.
#[derive(Debug)]
pub struct InstanceTypes {
    pub resolved: ResolvedClass,
    pub sizes: Vec<Size>,
    pub offerings: Offerings,
    /// Types that the class cannot use at all, with the cause.
    pub unsuited: Vec<(Unsuited, TypeSet)>,
    /// Types that no image suits. Karpenter finds that out only at launch.
    pub imageless: TypeSet,
    /// Sorted by key.
    labels: Vec<Arc<LabelIndex>>,
    matches: RefCell<Map<Sym, Map<Constraint, TypeSet>>>,
}

impl InstanceTypes {
    pub fn new(supply: &Supply, resolved: ResolvedClass, settings: &Settings, symbols: &mut Symbols) -> Self {
        let sizing = Sizing::new(&resolved, settings, symbols);
        let sizes: Vec<Size> = supply.catalog.types.iter().map(|info| sizing.size(info)).collect();
        let unsuited = suitability::unsuited(supply, &resolved, symbols);
        let offerings = Offerings::new(supply, &resolved, &unsuited, settings, symbols);
        let mut labels = supply.labels.clone();
        labels.extend(labels::of_class(supply, &resolved, &sizes, &offerings, symbols));
        labels.order_by_key(|index| index.key);
        let imageless = supply.none();
        let mut types =
            Self { resolved, sizes, offerings, unsuited, imageless, labels, matches: RefCell::default() };
        types.imageless = suitability::imageless(supply, &types, symbols);
        types
    }

    fn index(&self, key: Sym) -> Option<&LabelIndex> {
        self.labels.binary_search_by_key(&key, |index| index.key).ok().map(|position| &*self.labels[position])
    }

    pub fn defines(&self, key: Sym) -> bool {
        self.index(key).is_some()
    }

    /// One type's values for a label; none if the label does not apply to it.
    pub fn values(&self, index: usize, key: Sym) -> &[Sym] {
        self.index(key).map_or(&[], |labels| labels.values(index))
    }

    pub fn labels(&self, index: usize) -> impl Iterator<Item = (Sym, &[Sym])> {
        self.labels.iter().map(move |labels| (labels.key, labels.values(index)))
    }

    /// The distinct values that `types` have for a label.
    pub fn values_among<'a>(&'a self, key: Sym, types: &'a TypeSet) -> impl Iterator<Item = Sym> + 'a {
        self.index(key).into_iter().flat_map(move |labels| labels.values_among(types))
    }

    /// Keeps the types whose label agrees. A key that types do not define rejects none.
    pub fn keep_matching(&self, key: Sym, constraint: &Constraint, types: &mut TypeSet, symbols: &Symbols) {
        let Some(labels) = self.index(key) else { return };
        let mut matches = self.matches.borrow_mut();
        let known = matches.entry(key).or_default();
        match known.get(constraint) {
            Some(matching) => words::keep(types, matching.as_slice()),
            None => {
                let matching = labels.matching(constraint, symbols);
                types.intersect_with(&matching);
                known.insert(constraint.clone(), matching);
            }
        }
    }

    /// Keeps the types that agree with `new` and have an offering that does, given that they
    /// passed under `old`.
    pub fn narrow(
        &self,
        old: &Requirements,
        new: &Requirements,
        taken: &Taken,
        types: &mut TypeSet,
        symbols: &Symbols,
    ) {
        let mut offerings_changed = false;
        for (key, constraint) in new.iter().filter(|&(key, constraint)| old.get(key) != Some(constraint)) {
            self.keep_matching(key, constraint, types, symbols);
            offerings_changed |= offerings::is_offering_key(key);
        }
        if offerings_changed {
            self.offerings.keep_offered(new, taken, types, symbols);
        }
    }

    /// Each key whose `minValues` the types fall short of, with the number of values they show.
    pub fn short_of_min_values<'a>(
        &'a self,
        requirements: &'a Requirements,
        types: &'a TypeSet,
    ) -> impl Iterator<Item = (Sym, u32)> + 'a {
        requirements.iter().filter(|(_, constraint)| constraint.min_values > 0).filter_map(
            |(key, constraint)| {
                let shown = self.values_among(key, types).take(constraint.min_values as usize).count() as u32;
                (shown < constraint.min_values).then_some((key, shown))
            },
        )
    }
}
