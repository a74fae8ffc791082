//! Pods that Karpenter does place: on a claim that fails, or on a node that kube-scheduler refuses.

use alloc::format;
use alloc::vec::Vec;

use super::causes::Cause;
use super::{Explainer, wording};
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{names, text};
use crate::bind::{Binder, Filter};
use crate::cluster::pool::Pool;
use crate::cluster::{NodeId, PodId};
use crate::manifest::model::PodSpec;
use crate::simulate::Ending;
use crate::solve::written::{Fault, Shape};

impl Explainer<'_> {
    pub(super) fn stillborn(&self, position: usize, shape: &Shape) -> Cause {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        let pool = &cluster.pools[position];
        let (name, class) = (wording::pool(pool, symbols), &cluster.types_of(pool).resolved.class);
        let min_values = |key, text| {
            let on_key = pool.spec.requirements.iter().filter(|it| names::unalias(it.key.value) == key);
            let lines: Vec<Origin> = on_key.filter_map(|it| Some(it.min_values?.origin)).collect();
            let changes = lines.iter().map(|&it| Change::Remove(Spot::at(it)));
            let remedy = Remedy::new(
                Intent::Dropped,
                format!("Remove minValues on {} from {name}.", &symbols[key]),
                changes,
            );
            Cause { remedies: [remedy].into(), ..Cause::new("min-values", text, lines) }
        };
        let at_cut = |key, most| {
            min_values(
                key,
                format!(
                    "the {most} cheapest types for the NodeClaim of {name} fall short of minValues on {}",
                    &symbols[key]
                ),
            )
        };
        match shape.outcome.as_ref().err().copied().unwrap_or(Fault::NoOffering) {
            Fault::OverCap { items, cap } => {
                let labels = pool.spec.labels.iter().count();
                let upgrade = if cap < 100 {
                    ", or upgrade Karpenter and its CRDs (later releases allow 100)"
                } else {
                    ""
                };
                let text = format!(
                    "the NodeClaim of {name} has {items} requirement items, and the CRD of Karpenter {} allows {cap}, so the API server \
                     refuses it on every pass. Each of the pool's {} takes an item, as does each requirement and selector key. Use fewer \
                     labels{upgrade}. A corrected plan keeps labels out of the requirements",
                    cluster.settings.version.value,
                    text::count(labels, "template label"),
                );
                let first =
                    pool.spec.labels.iter().next().map_or(pool.spec.meta.origin, |label| label.origin);
                let remedies = self.fewer_labels(pool, items - cap).into_iter().collect();
                Cause {
                    remedies,
                    ..Cause::new("claim-over-cap", text, [first, cluster.settings.version.origin])
                }
            }
            Fault::MinValuesAtCut(key) => at_cut(key, 600),
            Fault::MinValuesRefused(key) => {
                let left = shape.requirements.get(key).into_iter().flat_map(|it| it.named().iter().copied());
                let text = format!(
                    "its pods narrow {} to {} on the NodeClaim of {name}. That is fewer values than the pool's minValues, so the API \
                     server refuses the claim on every pass",
                    &symbols[key],
                    text::and(symbols.sorted(left)),
                );
                min_values(key, text)
            }
            Fault::MinValuesAtLaunch(key) => at_cut(key, 60),
            Fault::NoImage => {
                let text = format!(
                    "the NodeClaim of {name} cannot launch: no AMI of node class {} suits its cheapest types",
                    &symbols[class.meta.name]
                );
                let origin = class.images.first().map_or(class.ami_family.origin, |image| image.origin);
                Cause::new("no-image", text, [origin])
            }
            Fault::NoOffering => Cause::new(
                "unavailable",
                format!("the NodeClaim of {name} has no offering left at launch"),
                [],
            ),
        }
    }

    /// Karpenter has a node for the pod, and kube-scheduler will not have it there.
    pub(super) fn disagreement(&self, id: PodId, node: NodeId, launched: bool) -> Option<Cause> {
        let (cluster, symbols) = (self.cluster, &self.cluster.symbols);
        if self.outcome.ending != Ending::AtRest {
            return None;
        }
        let spec = &cluster.class_of(id).spec;
        let (obstacle, origin) = match Binder::default().check(cluster, cluster.pod(id), node).err()? {
            Filter::NotSchedulable => ("its readiness".into(), Origin::NONE),
            Filter::Taint(taint) => (format!("the taint {}", wording::taint(&taint, symbols)), taint.origin),
            Filter::NodeAffinity => {
                let selector = spec
                    .node_selector
                    .iter()
                    .find(|it| cluster.node(node).labels.get(it.key) != Some(it.value));
                let origin =
                    selector.map(|it| it.origin).or(spec.required_terms.first().map(|term| term.origin));
                ("the pod's nodeSelector or node affinity".into(), origin.unwrap_or_default())
            }
            Filter::Resource(resource) => {
                (format!("too little {}", wording::resource(resource, symbols)), Origin::NONE)
            }
            Filter::HostPort(port) => (format!("host port {port}"), Origin::NONE),
            Filter::VolumeTopology(claim) => {
                (format!("the location of volume {}", &symbols[claim]), Origin::NONE)
            }
            Filter::VolumeInUse(claim) => {
                (format!("the ReadWriteOncePod claim {}, which is in use", &symbols[claim]), Origin::NONE)
            }
            Filter::AttachLimit => ("its limit on attached volumes".into(), Origin::NONE),
            Filter::Spread(key, origin) => (format!("the topology spread on {}", &symbols[key]), origin),
            Filter::Affinity(key, origin) => (format!("the pod affinity on {}", &symbols[key]), origin),
            Filter::AntiAffinity(key, origin) => (format!("pod anti-affinity on {}", &symbols[key]), origin),
        };
        let (name, refuses) =
            (&symbols[cluster.node(node).name], format!("kube-scheduler refuses that node over {obstacle}"));
        let (code, text) = match launched {
            true => (
                "keeps-launching",
                format!(
                    "Karpenter launches node {name} for the pod, but {refuses}. Karpenter would go on launching such nodes"
                ),
            ),
            false => (
                "scheduler-disagrees",
                format!(
                    "Karpenter expects the pod to fit on node {name}, so it launches nothing and logs no error, but {refuses}"
                ),
            ),
        };
        let spread =
            spec.spreads.iter().position(|it| it.topology_key.origin.same(origin) || it.origin.same(origin));
        let remedies = spread.map(|at| self.spread_remedies(cluster.pod(id).class, at)).unwrap_or_default();
        Some(Cause { remedies, ..Cause::new(code, text, [origin]) })
    }

    /// Removes just enough of the pool's labels, from the last, among those that no pod refers to.
    fn fewer_labels(&self, pool: &Pool, excess: usize) -> Option<Remedy> {
        let (symbols, classes) = (&self.cluster.symbols, self.cluster.classes());
        let mut unused: Vec<_> = pool.spec.labels.iter().collect();
        unused.retain(|label| {
            !names::is_well_known(label.key) && classes.iter().all(|it| !refers_to(&it.spec, label.key))
        });
        unused.order_by_key(|it| {
            self.written.given.origins.get(it.origin).and_then(|it| it.span).map(|it| it.start)
        });
        let gone = unused.get(unused.len().checked_sub(excess)?..)?;
        let keys = text::and(gone.iter().map(|it| &symbols[it.key]));
        let remedy = Remedy::new(
            Intent::Dropped,
            format!("Remove the labels {keys}."),
            gone.iter().map(|it| Change::Remove(Spot::at(it.origin))),
        );
        Some(remedy.assuming(["nothing outside the input reads those labels".into()]))
    }
}

fn refers_to(spec: &PodSpec, key: Sym) -> bool {
    let terms = spec.required_terms.iter().chain(spec.preferred_terms.iter().map(|it| &it.1));
    let topology = spec
        .affinity
        .iter()
        .chain(&spec.anti_affinity)
        .map(|it| it.topology_key)
        .chain(spec.spreads.iter().map(|it| it.topology_key));
    spec.node_selector.get(key).is_some()
        || terms.flat_map(|it| &it.expressions).map(|it| it.key).chain(topology).any(|it| it.value == key)
}
