//! Keeps findings from claiming more than can be known of a template.

use alloc::format;
use alloc::vec::Vec;

use super::Explainer;
use super::funnel::{Funnel, Question, Test};
use crate::base::finding::{Finding, Severity};
use crate::base::names;
use crate::base::order::Order;
use crate::base::origin::{Origin, Span};
use crate::cluster::WorkloadId;
use crate::cluster::class::Ignored;
use crate::cluster::pool::Unready;
use crate::manifest::how_to_fill;
use crate::paste::placeholder;

/// Lints that judge a value by its text.
const OF_SPELLING: [&str; 9] = [
    "contradiction",
    "misspelt-key",
    "misspelt-resource",
    "other-region",
    "selector-misses-own-pods",
    "unknown-instance-type",
    "unknown-region",
    "unknown-zone",
    "unmatched-value",
];

/// Past this many funnels, only the lines that a cause cites are looked at.
const MOST_FUNNELS: usize = 200;
const MOST_CITED: usize = 16;

/// A field with a placeholder.
struct Unknown<'a> {
    origin: Origin,
    span: Span,
    object: &'a str,
    path: &'a str,
}

impl Explainer<'_> {
    /// Drops the lints that a placeholder set off, and qualifies the causes that one may bear on.
    pub fn qualify_by_placeholders(&self, input: &mut Vec<Finding>, plan: &mut Vec<Finding>) {
        let notes = input.iter().filter(|it| it.code == "placeholders");
        let mut all: Vec<Unknown> = notes
            .flat_map(|it| it.origins.iter().chain(&it.related))
            .filter_map(|&it| self.unknown(it))
            .collect();
        all.order_by_key(|it| (it.span.source, it.span.start));
        // What is left out could have made any difference, but for the size of a disk.
        let left_out = input.iter().filter(|it| ["placeholder-decides", "template-logic"].contains(&it.code));
        let is_partial =
            left_out.flat_map(|it| &it.origins).any(|&it| !self.written.path(it).ends_with("volumeSize"));

        let is_false = |it: &Finding| {
            OF_SPELLING.contains(&it.code) && it.origins.iter().any(|&it| self.within(it, &all).is_some())
        };
        input.retain(|it| !is_false(it));
        plan.retain(|it| it.severity == Severity::Error || !is_false(it));

        let (mut warnings, mut funnels) = (Vec::new(), 0);
        for cause in plan.iter_mut().filter(|it| it.severity == Severity::Error) {
            let cited = cause.origins.iter().chain(&cause.related).filter_map(|&it| self.within(it, &all));
            let mut deciding: Vec<&Unknown> =
                cited.filter(|it| !it.path.starts_with("metadata.name")).collect();
            if !all.is_empty() && funnels < MOST_FUNNELS {
                let own = self.funnels_of(cause);
                funnels += own.len();
                deciding.extend(all.iter().filter(|it| own.iter().any(|funnel| self.bears_on(it, funnel))));
            }
            if let (Some(first), Some(workload)) = (deciding.first(), &cause.workload) {
                let text = self.written.entry(first.origin);
                let message = format!(
                    "Whether {workload} stays Pending depends on {} in {}, whose value is unknown. To fill it, {}.",
                    placeholder::all(text).next().map_or("a placeholder", |range| &text[range]),
                    self.written.title(first.origin),
                    how_to_fill(text)
                );
                let origins = deciding.iter().take(MOST_CITED).map(|it| it.origin);
                warnings
                    .push(Finding::warning("placeholder-decides", message).at_all(origins).about(workload));
            }
            if !deciding.is_empty() {
                // They would mend what may be right, as by writing the placeholder over a real value.
                cause.remedies.clear();
            }
            if !deciding.is_empty() || is_partial {
                cause.message.push_str("\nThis may not hold once the template is rendered.");
            }
        }
        plan.extend(warnings);
    }

    fn unknown(&self, origin: Origin) -> Option<Unknown<'_>> {
        let (place, symbols) = (self.written.given.origins.get(origin)?, self.written.symbols);
        Some(Unknown {
            origin,
            span: place.span?,
            object: &symbols[place.object],
            path: &symbols[place.path],
        })
    }

    /// The first of `all`, which is in the order of the text.
    fn within<'u>(&self, origin: Origin, all: &'u [Unknown<'u>]) -> Option<&'u Unknown<'u>> {
        let span = self.written.given.origins.get(origin)?.span?;
        let found =
            all.get(all.partition_point(|it| (it.span.source, it.span.start) < (span.source, span.start)))?;
        (found.span.source == span.source && found.span.start < span.end).then_some(found)
    }

    /// A Pending workload's in every pool, or else that of each pool that is not ready.
    fn funnels_of(&self, cause: &Finding) -> Vec<Funnel> {
        let pools = self.cluster.pools.iter().enumerate();
        match self.workloads.iter().position(|it| Some(&it.id) == cause.workload.as_ref()) {
            Some(at) => pools.map(|(pool, _)| self.funnel(WorkloadId::new(at), pool)).collect(),
            None => pools
                .filter(|(_, it)| !it.unready.is_empty())
                .map(|(pool, _)| Funnel::new(self.cluster, Question::about(pool)))
                .collect(),
        }
    }

    /// Whether some value of it could get the pod past the test that it fails. Besides the lines that
    /// fail, those count that would have to match them, such as a toleration for a taint.
    fn bears_on(&self, unknown: &Unknown, funnel: &Funnel) -> bool {
        let Some((fatal, _)) = funnel.fatal() else { return false };
        let (cluster, pool, step) = (self.cluster, &self.cluster.pools[funnel.pool], &funnel.steps[fatal]);
        let is_at = |origin| self.within(origin, core::slice::from_ref(unknown)).is_some();
        let is_in = |origin| self.unknown(origin).is_some_and(|it| it.object == unknown.object);
        let in_pod = funnel.class.is_some_and(|it| is_in(cluster.class(it).spec.origin));
        let (in_pool, in_class) =
            (is_in(pool.spec.meta.origin), is_in(cluster.types_of(pool).resolved.class.meta.origin));
        let under = |words: &str| words.split(' ').any(|it| unknown.path.contains(it));
        let names = |kinds: &str| {
            unknown.path.starts_with("metadata.name")
                && kinds.split(' ').any(|it| unknown.object.starts_with(it))
        };
        let is_key = placeholder::is_in(unknown.path)
            || [".key", "labels", "requirements"].iter().any(|it| unknown.path.ends_with(it));
        let on_key = |key| funnel.demands.iter().any(|it| it.key() == key && is_at(it.expression.origin));
        let by_test = match &step.test {
            Test::Unready(Unready::MissingClass(..)) => names("EC2NodeClass AWSNodeTemplate NodeClass"),
            Test::Unready(Unready::NoSubnets(_)) | Test::Subnet => under("subnet"),
            Test::Ignored(Ignored::Volume(_)) => {
                names("PersistentVolume StorageClass") || under("claimName volumeName storageClassName")
            }
            Test::Taint(_) => in_pod && under("tolerations"),
            Test::UndefinedKey(_) => in_pool && under("labels requirements") && is_key,
            Test::Conflict(demands) => demands.iter().any(|it| {
                on_key(it.key())
                    || ([names::NODE_POOL, names::PROVISIONER_NAME].contains(&it.key())
                        && in_pool
                        && names(""))
            }),
            Test::Label(demand) | Test::Offering(demand) => {
                on_key(demand.key()) || (demand.key() == names::OS && in_class && under("amiFamily alias"))
            }
            Test::Resource(names::EPHEMERAL_STORAGE, _)
                if in_class && under("blockDevice instanceStore ephemeralStorage") =>
            {
                under("volumeSize deviceName rootVolume instanceStore .size")
            }
            Test::Resource(..) | Test::Overdrawn => (in_pool || in_class) && under("kubelet"),
            Test::Topology(standing) => {
                on_key(standing.key) || under("template.metadata.labels labelSelector namespaces")
            }
            _ => false,
        };
        by_test || (is_at(step.origin) && !names(""))
    }
}
