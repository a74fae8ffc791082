//! Why a pod affinity finds no pod, and the ways out of one that leaves no domain.

use alloc::format;

use super::causes::Cause;
use super::funnel::Standing;
use super::lints::selectors::respelt;
use super::remedies::topology::{current_key, prefer};
use super::{Explainer, wording};
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::{names, text};
use crate::cluster::class::PodClass;
use crate::cluster::{ClassId, WorkloadId};
use crate::manifest::model::AffinityTerm;
use crate::scheduling::matching::selects;
use crate::solve::group::Kind;

impl Explainer<'_> {
    /// `key` is the origin of the term's topologyKey.
    pub(super) fn add_affinity_advice(
        &self,
        class: ClassId,
        standing: &Standing,
        key: Origin,
        cause: &mut Cause,
    ) {
        let (symbols, owner) =
            (&self.cluster.symbols, self.cluster.class(standing.repelled_by.unwrap_or(class)));
        let terms =
            if standing.kind == Kind::Affinity { &owner.spec.affinity } else { &owner.spec.anti_affinity };
        let Some(term) = terms.iter().find(|it| it.topology_key.origin.same(key)) else { return };
        cause.remedies.extend(current_key(term.topology_key, symbols));
        if standing.kind == Kind::Affinity && standing.open.is_empty() {
            self.add_missed_pods(owner, term, cause);
        } else if standing.kind == Kind::AntiAffinity && term.topology_key.value != names::HOSTNAME {
            let change = Change::Set(Spot::at(key), symbols[names::HOSTNAME].into());
            cause.remedies.push(Remedy::new(
                Intent::Dropped,
                "Keep the pods on different nodes only.".into(),
                [change],
            ));
        }
        let what = format!("{} of {}", wording::rule(standing.kind), self.written.title(key));
        let at =
            cause.remedies.iter().position(|it| it.intent == Intent::Dropped).unwrap_or(cause.remedies.len());
        cause.remedies.insert(at, prefer(term, terms, &what));
    }

    fn add_missed_pods(&self, own: &PodClass, term: &AffinityTerm, cause: &mut Cause) {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let (Some(selector), Some(at)) =
            (&term.selector, own.spec.affinity.iter().position(|it| core::ptr::eq(it, term)))
        else {
            return;
        };
        let others = || {
            self.workloads
                .iter()
                .enumerate()
                .map(|(at, it)| (WorkloadId::new(at), it, cluster.class(it.class)))
        };
        let mut labelled = others().filter(|(.., it)| selects(&selector.expressions, &it.labels, symbols));
        if let Some((id, ..)) =
            labelled.clone().find(|(_, it, _)| cluster.selectors.selects(own.affinity[at], it.class))
        {
            if id != own.workload && !self.pending(id).is_empty() {
                cause.text += &format!(". It would match {}, whose pods are Pending too", self.subject(id));
            }
        } else if let Some((id, workload, other)) = labelled.next() {
            let namespace = &symbols[other.namespace];
            let searched = match (term.namespaces.as_slice(), &term.namespace_selector) {
                ([], None) => format!("only in the pod's own namespace, {}", &symbols[own.namespace]),
                (listed, None) => {
                    format!("only in {}", text::and(listed.iter().map(|it| &symbols[it.value])))
                }
                _ => "only in the namespaces that it selects".into(),
            };
            cause.text += &format!(
                ". It would match {} in namespace {namespace}, but it looks {searched}",
                self.subject(id)
            );
            cause
                .related
                .extend(term.namespaces.iter().map(|it| it.origin).chain([workload.origin, term.origin]));
            let change = Change::Append(Spot::at(term.origin).key("namespaces"), namespace.into());
            cause.remedies.push(Remedy::new(
                Intent::Slip,
                format!("Have the affinity look in namespace {namespace}."),
                [change],
            ));
        } else {
            let asks = text::and(selector.expressions.iter().map(|it| wording::expression(it, symbols)));
            cause.text += &format!(". No pod of the input has {asks}");
            cause.related.extend(
                selector.expressions.iter().map(|it| it.values.first().map_or(it.origin, |it| it.origin)),
            );
            if let Some((id, (changes, labels))) =
                others().find_map(|(id, _, it)| Some((id, respelt(selector, &it.labels, symbols)?)))
            {
                cause.text += &format!(", though {} comes close", self.subject(id));
                cause.related.extend(labels);
                cause.remedies.push(Remedy::new(
                    Intent::Slip,
                    format!("Select the pods of {}.", self.subject(id)),
                    changes,
                ));
            }
        }
    }
}
