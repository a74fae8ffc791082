//! The types that a requirement allows as written, which a fix should stay close to.

use alloc::vec::Vec;

use crate::base::names;
use crate::base::symbol::Sym;
use crate::explain::funnel::Demand;
use crate::explain::reasons::Reasons;
use crate::scheduling::requirements::Requirements;
use crate::supply::InstanceTypes;

/// The most telling first.
const TRAITS: [Sym; 3] = [names::ARCH, names::INSTANCE_CATEGORY, names::INSTANCE_FAMILY];

pub struct Kin<'a> {
    all: &'a InstanceTypes,
    /// Their values for each of the traits.
    values: [Vec<Sym>; 3],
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
        Self { all, values, arch_is_written: funnel.demands.iter().any(|it| it.key() == names::ARCH) }
    }

    fn shares(&self, index: usize, at: usize) -> bool {
        self.all.values(index, TRAITS[at]).iter().any(|it| self.values[at].contains(it))
    }

    pub fn distance(&self, index: usize) -> usize {
        (0..TRAITS.len()).fold(0, |sum, at| 2 * sum + usize::from(!self.shares(index, at)))
    }

    /// The architecture of the type, if nothing written shows that the pods can run on it.
    pub fn other_arch(&self, index: impl FnOnce() -> Option<usize>) -> Option<Sym> {
        let index = (!self.arch_is_written).then(index)??;
        self.all.values(index, names::ARCH).first().copied().filter(|_| !self.shares(index, 0))
    }
}
