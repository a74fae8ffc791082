//! A type error's total, which includes the DaemonSets, against what the types have allocatable.

use alloc::format;
use alloc::string::String;

use crate::cluster::WorkloadId;
use crate::cluster::daemons::alternatives;
use crate::explain::{Explainer, wording};
use crate::logs::message::Entry;

impl Explainer<'_> {
    /// A sentence, if some resource is more than any type of the entry's pool can give the pod.
    pub(super) fn shortfall(&self, entry: &Entry, workload: WorkloadId) -> Option<String> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let pool = self.pool_named(entry.pool.as_ref()?)?;
        let (types, mut suitable) = (cluster.types_of(pool), pool.eligible.clone());
        let [wanted] = &alternatives(&cluster.class(self.class_of(workload)).spec, symbols)[..] else {
            return None;
        };
        wanted
            .iter()
            .for_each(|(key, constraint)| types.keep_matching(key, constraint, &mut suitable, symbols));
        entry.types()?.resources.as_ref()?.iter().find_map(|(name, total)| {
            let resource = symbols.find(name)?;
            let (most, index) = suitable.ones().map(|it| (types.sizes[it].allocatable.get(resource), it)).max()?;
            let [needed, there] = wording::amounts(resource, [*total, most], symbols);
            let (name, roomiest) = (wording::resource(resource, symbols), cluster.supply.name(index));
            (*total > most && most.0 > 0).then(|| {
                format!("The log's {needed} of {name} is more than the {there} allocatable on {roomiest}, the roomiest suitable type of {}.", wording::pool(pool, symbols))
            })
        })
    }
}
