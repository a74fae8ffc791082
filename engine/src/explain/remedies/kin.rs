//! The types that a requirement allows as written, which a fix should stay close to.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::symbol::Sym;
use crate::explain::funnel::Demand;
use crate::explain::reasons::Reasons;
use crate::scheduling::requirements::Requirements;
use crate::supply::InstanceTypes;

const TRAITS: [Sym; 3] = [names::ARCH, names::INSTANCE_CATEGORY, names::INSTANCE_FAMILY];

pub struct Kin<'a> {
    all: &'a InstanceTypes,
    /// Their values for each of the traits.
    values: [Vec<Sym>; 3],
    /// The generations before the earliest of theirs.
    older: Vec<Sym>,
    /// Some requirement names the architecture, so a fix implies none.
    arch_is_written: bool,
}

impl<'a> Kin<'a> {
    pub fn of(reasons: Reasons<'a>, demand: &Demand) -> Self {
        let Reasons { cluster, funnel, all, symbols, .. } = reasons;
        let mut types = cluster.supply.all();
        for (key, constraint) in Requirements::default().with([&demand.expression], symbols).iter() {
            all.keep_matching(key, constraint, &mut types, symbols);
        }
        let mut values = TRAITS.map(|key| all.values_among(key, &types).collect::<Vec<Sym>>());
        // With nothing to go by, images are likeliest to be built for this.
        if values[0].is_empty() {
            values[0].extend(symbols.find("amd64"));
        }
        let (key, every) = (names::INSTANCE_GENERATION, cluster.supply.all());
        let earliest = all.values_among(key, &types).filter_map(|it| symbols.integer(it)).min();
        let older = all.values_among(key, &every).filter(|&it| symbols.integer(it) < earliest).collect();
        Self { all, values, older, arch_is_written: funnel.demands.iter().any(|it| it.key() == names::ARCH) }
    }

    fn shares(&self, index: usize, at: usize) -> bool {
        self.all.values(index, TRAITS[at]).iter().any(|it| self.values[at].contains(it))
    }

    /// Another architecture weighs most, then an older generation, another category and another family.
    pub fn distance(&self, index: usize) -> usize {
        let is_older =
            self.all.values(index, names::INSTANCE_GENERATION).iter().any(|it| self.older.contains(it));
        let differences = [!self.shares(index, 0), is_older, !self.shares(index, 1), !self.shares(index, 2)];
        differences.into_iter().fold(0, |sum, differs| 2 * sum + usize::from(differs))
    }

    /// The architecture of the type, if nothing written shows that the pods can run on it.
    pub fn other_arch(&self, index: impl FnOnce() -> Option<usize>) -> Option<Sym> {
        let index = (!self.arch_is_written).then(index)??;
        self.all.values(index, names::ARCH).first().copied().filter(|_| !self.shares(index, 0))
    }
}
