//! How many replicas a workload is planned with.

use crate::base::origin::At;
use crate::base::symbol::Symbols;
use crate::manifest::model::{Manifests, Workload};
use crate::options::{Options, Replicas};

/// `existing` is the number of its pods in the input.
pub fn wanted(
    object: &Workload,
    id: &str,
    existing: usize,
    manifests: &Manifests,
    options: &Options,
    symbols: &Symbols,
) -> At<u32> {
    if let Some(&count) = options.scale.get(id) {
        return At::new(count, object.meta.origin);
    }
    // Applying a manifest without `replicas` leaves a running workload at its size.
    let written = object.replicas.unwrap_or(At::new((existing as u32).max(1), object.meta.origin));
    let autoscaler = manifests.autoscalers.iter().find(|it| {
        (it.meta.namespace, it.target.name) == (object.meta.namespace, object.meta.name)
            && symbols[it.target.kind] == *object.kind.as_str()
    });
    let Some(autoscaler) = autoscaler else { return written };
    let current = autoscaler.current.filter(|count| count.value > 0).unwrap_or(written);
    match options.replicas {
        Replicas::Min => autoscaler.min,
        Replicas::Max => autoscaler.max,
        // An autoscaler leaves a workload that was scaled to 0 alone.
        Replicas::Current if written.value == 0 => written,
        Replicas::Current if current.value < autoscaler.min.value => autoscaler.min,
        Replicas::Current if current.value > autoscaler.max.value => autoscaler.max,
        Replicas::Current => current,
    }
}
