//! Amounts in the wrong unit, and resources under the wrong name.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{Linter, about};
use crate::base::decimal;
use crate::base::finding::Finding;
use crate::base::order::Order;
use crate::base::origin::Origin;
use crate::base::quantity::Quantity;
use crate::base::remedy::{Change, Intent, Remedy, Spot};
use crate::base::symbol::Sym;
use crate::base::{Set, names, spelling};
use crate::cluster::class::PodClass;
use crate::explain::wording;
use crate::manifest::model::Amount;

const DEVICES: [Sym; 7] = [
    names::NVIDIA_GPU,
    names::AMD_GPU,
    names::GAUDI,
    names::NEURON,
    names::NEURON_CORE,
    names::EFA,
    names::POD_ENI,
];

/// The amounts that one container, pool or node class lists.
struct Holder<'a> {
    amounts: Vec<&'a Amount>,
    /// A container's requests, then its limits. The first of a resource is what it is given.
    asked: Vec<&'a Amount>,
    pod: Option<(&'a str, &'a PodClass)>,
    /// They are a pool's limits, which are large on purpose.
    limits: bool,
}

impl<'a> Linter<'a> {
    fn holders(&self) -> Vec<Holder<'a>> {
        let cluster = self.explainer.cluster;
        let mut holders: Vec<Holder> = cluster
            .pools
            .iter()
            .map(|it| Holder {
                amounts: it.spec.limits.iter().collect(),
                asked: Vec::new(),
                pod: None,
                limits: true,
            })
            .collect();
        let kubelets = cluster.instance_types.iter().map(|it| &it.resolved.kubelet);
        holders.extend(kubelets.map(|it| Holder {
            amounts: it.kube_reserved.iter().chain(&it.system_reserved).collect(),
            asked: Vec::new(),
            pod: None,
            limits: false,
        }));
        for pod @ (_, class) in self.pods() {
            let lists = class
                .spec
                .containers
                .iter()
                .map(|it| (&it.requests, &it.limits))
                .chain([(&class.spec.requests, &class.spec.limits)]);
            holders.extend(lists.map(|(requests, limits)| Holder {
                amounts: requests.iter().chain(limits).collect(),
                asked: requests.iter().chain(limits).collect(),
                pod: Some(pod),
                limits: false,
            }));
        }
        // A LimitRange's defaults are in many containers, and a node class's settings in several pools.
        let mut seen = Set::default();
        let span = |origin: Origin| {
            self.explainer.written.given.origins.get(origin)?.span.map(|it| (it.source, it.start))
        };
        holders
            .iter_mut()
            .for_each(|it| it.amounts.retain(|it| span(it.origin).is_some_and(|it| seen.insert(it))));
        holders
    }

    /// Whether some node, given or allowed, has two thirds of the amount or more.
    fn nearly_fits(&self, resource: Sym, wanted: Quantity) -> bool {
        let cluster = self.explainer.cluster;
        let allowed = cluster.pools.iter().flat_map(|pool| {
            pool.eligible.ones().map(move |index| &cluster.types_of(pool).sizes[index].capacity)
        });
        allowed
            .chain(cluster.nodes().map(|(_, it)| &it.allocatable))
            .any(|it| it.get(resource).0 >= wanted.0 / 3 * 2)
    }

    /// A large amount may be meant, so a cut of it is a guess.
    fn is_guess(&self, amount: &Amount, holder: &Holder) -> bool {
        let text = self.explainer.written.value(amount.origin).0;
        holder.pod.is_some()
            && match amount.resource {
                names::CPU => !text.contains('M') && self.nearly_fits(names::CPU, amount.quantity),
                _ => text.contains('G'),
            }
    }

    /// What the amount comes to, and what was meant.
    fn slip(&self, amount: &Amount, holder: &Holder) -> Option<(String, String)> {
        let text = self.explainer.written.value(amount.origin).0;
        let number = text.trim_end_matches(char::is_alphabetic);
        let (unit, quantity) = (&text[number.len()..], amount.quantity);
        let of =
            |resource| holder.amounts.iter().filter(|it| it.resource == resource).map(|it| it.quantity).max();
        let memory = of(names::MEMORY);
        let asked = |resource| match holder.pod {
            Some(_) => holder.asked.iter().find(|it| it.resource == resource).map(|it| it.quantity),
            None => of(resource),
        };
        let is_outsize = |memory: Quantity| {
            memory >= Quantity::gibi(100)
                && asked(names::CPU).is_some_and(|it| it.0 > 0 && memory.0 / it.0 > 100 << 30)
                && (holder.pod.is_none() || !self.nearly_fits(names::MEMORY, memory))
        };
        match (amount.resource, unit) {
            _ if quantity == Quantity::ZERO || Quantity::parse(text) != Some(quantity) => None,
            (names::MEMORY | names::EPHEMERAL_STORAGE, "m" | "")
                if decimal::parse(number).is_some_and(|it| it < 1e5) =>
            {
                let small = decimal::parse(number).is_some_and(|it| it <= 32.0);
                let meant = if unit.is_empty() && (small || holder.limits || amount.resource != names::MEMORY)
                {
                    "Gi"
                } else {
                    "Mi"
                };
                let bytes = if unit.is_empty() {
                    format!("{number} bytes")
                } else {
                    format!("{number} thousandths of a byte")
                };
                Some((bytes, format!("{number}{meant}")))
            }
            (names::CPU, "M" | "Mi") => {
                Some((format!("{} CPUs", quantity.ceil_units()), format!("{number}m")))
            }
            _ if holder.limits => None,
            // No instance type comes near either ratio.
            (names::CPU, "")
                if quantity >= Quantity::units(100)
                    && quantity.0 % 50_000 == 0
                    && memory.is_none_or(|it| it.0 / quantity.0 < 1 << 26) =>
            {
                Some((format!("{number} whole CPUs"), format!("{number}m")))
            }
            (names::MEMORY, "Gi" | "G")
                if quantity >= Quantity::gibi(100) && asked(names::MEMORY).is_some_and(is_outsize) =>
            {
                Some((
                    format!("{number} gigabytes, far more for its CPU than any instance type has"),
                    format!("{number}{}", unit.replace('G', "M")),
                ))
            }
            _ => None,
        }
    }

    pub(super) fn units(&self) -> Vec<Finding> {
        let (written, mut findings) = (self.explainer.written, Vec::new());
        for holder in self.holders() {
            let slips: Vec<_> =
                holder.amounts.iter().filter_map(|&it| Some((it, self.slip(it, &holder)?))).collect();
            for resource in [names::CPU, names::MEMORY, names::EPHEMERAL_STORAGE] {
                // A request and its limit have to change together.
                let own = || slips.iter().filter(|(it, _)| it.resource == resource);
                let Some((first, (is, meant))) = own().next() else { continue };
                let (text, what) =
                    (written.value(first.origin).0, wording::resource(resource, written.symbols));
                let message = format!(
                    "{}: {text} of {what} is {is}. Did you mean {meant}?",
                    written.title(first.origin)
                );
                let changes =
                    own().map(|(it, (_, meant))| Change::Set(Spot::at(it.origin), meant.as_str().into()));
                let remedy = Remedy::new(Intent::Slip, format!("Write {meant} for {text}."), changes)
                    .assuming(
                        self.is_guess(first, &holder)
                            .then(|| format!("the pod needs {meant} of {what}, not {text}")),
                    );
                findings.push(about(
                    Finding::warning("unit-slip", message)
                        .at_all(own().map(|(it, _)| it.origin))
                        .mended_by([remedy]),
                    holder.pod,
                ));
            }
        }
        findings
    }

    pub(super) fn resources(&self) -> Vec<Finding> {
        let (cluster, written, symbols) =
            (self.explainer.cluster, self.explainer.written, &self.explainer.cluster.symbols);
        let sizes = cluster.instance_types.iter().flat_map(|it| &it.sizes).map(|it| &it.capacity);
        let standard = [names::CPU, names::MEMORY, names::EPHEMERAL_STORAGE, names::PODS, names::NODES]
            .into_iter()
            .chain(DEVICES);
        let is_real = |resource: Sym| {
            standard.clone().any(|it| it == resource)
                || sizes
                    .clone()
                    .chain(cluster.nodes().map(|(_, it)| &it.allocatable))
                    .any(|it| it.get(resource) > Quantity::ZERO)
        };
        let mut findings = Vec::new();
        for holder in self.holders() {
            let mut strays: Vec<Sym> =
                holder.amounts.iter().map(|it| it.resource).filter(|&it| !is_real(it)).collect();
            strays.order_by_key(|&it| &symbols[it]);
            strays.dedup();
            for resource in strays {
                let old = &symbols[resource];
                let short = match old {
                    "gpu" | "gpus" | "nvidia/gpu" | "nvidia.com" => Some("nvidia.com/gpu"),
                    "mem" | "ram" => Some("memory"),
                    "vcpu" | "vcpus" | "cores" => Some("cpu"),
                    _ => None,
                };
                let Some(meant) = short.or(spelling::meant(old, standard.clone().map(|it| &symbols[it])))
                else {
                    continue;
                };
                let own = || holder.amounts.iter().filter(|it| it.resource == resource).map(|it| it.origin);
                let effect = if holder.limits { "so this limits nothing" } else { "so the pod fits none" };
                let message = format!(
                    "{}: no node has a resource {old}, {effect}. Did you mean {meant}?",
                    written.title(own().fold(Origin::NONE, Origin::or))
                );
                let remedy = Remedy::new(
                    Intent::Slip,
                    format!("Write {meant} for {old}."),
                    own().map(|it| Change::Rename(Spot::at(it), meant.into())),
                );
                findings.push(about(
                    Finding::warning("misspelt-resource", message).at_all(own()).mended_by([remedy]),
                    holder.pod,
                ));
            }
        }
        findings
    }
}
