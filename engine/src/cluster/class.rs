//! Pod classes: all that pods with the same constraints have in common.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::selectors::Selector;
use super::{ClassId, Cluster, RepellentId, SelectorId, WorkloadId};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::quantity::Quantity;
use crate::base::symbol::Sym;
use crate::manifest::model::{
    AffinityTerm, Container, ContainerRole, Expression, HostPort, LabelSelector, Labels, NodeTerm, Operator,
    PodSpec, Spread,
};
use crate::scheduling::resources::Resources;
use crate::scheduling::validation::{self, Invalid};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Regular,
    Daemon,
    /// A static pod, which a kubelet runs by itself.
    Static,
    /// A CapacityBuffer's virtual pod, which only Karpenter knows of.
    Buffer,
}

/// What tells one class from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits {
    pub workload: WorkloadId,
    pub role: Role,
    pub namespace: Sym,
    pub labels: Labels,
    /// As admitted: with defaults, overhead and priority filled in.
    pub spec: Arc<PodSpec>,
    pub volumes: Vec<VolumeTopology>,
    pub volume_fault: Option<VolumeFault>,
    /// Admission refuses such a pod, over this line.
    pub refused: Option<Origin>,
}

/// Where one of a pod's volumes is, or can be created.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VolumeTopology {
    pub claim: Sym,
    /// Alternatives.
    pub terms: Vec<NodeTerm>,
    pub sight: Sight,
}

/// How much of a volume's topology Karpenter reads. kube-scheduler reads all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sight {
    Whole,
    /// Of a local volume.
    AllButHostname,
    /// Of a volume that has only a zone label.
    Nothing,
}

/// Why a pod's claim keeps both kube-scheduler and Karpenter from placing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VolumeFault {
    pub claim: At<Sym>,
    pub kind: VolumeFaultKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VolumeFaultKind {
    Missing,
    Deleting,
    Lost,
    MissingVolume(At<Sym>),
    DeletingVolume(At<Sym>),
    BindingIncomplete(At<Sym>),
    NoClass,
    MissingClass(At<Sym>),
    Immediate(At<Sym>),
}

/// Why Karpenter launches nothing for a pod, whatever its pools are.
#[derive(Clone, Debug)]
pub enum Ignored {
    /// The pod is never created.
    Refused(Origin),
    Gated(At<Sym>),
    /// `karpenter.sh/nodepool DoesNotExist`.
    OptedOut(Origin),
    Invalid(Invalid),
    Volume(VolumeFault),
    DynamicResources(Origin),
}

#[derive(Clone, Debug)]
pub struct PodClass {
    traits: Traits,
    /// The first class that asks the same of a node, and has the same rules apart from their selectors.
    pub kin: ClassId,
    pub requests: Resources,
    pub ports: Vec<HostPort>,
    pub sidecar_ports: Vec<HostPort>,
    pub ignored: Option<Ignored>,
    /// The selector of each of the spec's spreads, affinity terms and anti-affinity terms.
    pub spreads: Vec<SelectorId>,
    pub affinity: Vec<SelectorId>,
    pub anti_affinity: Vec<SelectorId>,
    /// Pods that match all of its required affinity terms, if it has any.
    pub companions: Option<SelectorId>,
    /// Its required anti-affinity terms, which keep other pods away too.
    pub repellents: Vec<RepellentId>,
}

impl core::ops::Deref for PodClass {
    type Target = Traits;

    fn deref(&self) -> &Traits {
        &self.traits
    }
}

impl Cluster {
    pub fn add_class(&mut self, traits: Traits) -> ClassId {
        let id = ClassId::new(self.classes.len());
        let spec = traits.spec.clone();
        let term_selector = |term: &AffinityTerm| {
            let mut selector =
                selector_of(&traits, &term.selector, &term.match_label_keys, &term.mismatch_label_keys);
            selector.namespaces = self.selectors.namespaces_of(term, traits.namespace, &self.symbols);
            selector
        };
        let affinity: Vec<Selector> = spec.affinity.iter().map(term_selector).collect();
        let anti_affinity: Vec<Selector> = spec.anti_affinity.iter().map(term_selector).collect();
        let required = affinity.iter().zip(&spec.affinity).filter(|(_, term)| term.weight.is_none());
        let companions = required.map(|(selector, _)| selector.clone()).reduce(Selector::and);
        let spreads = spec
            .spreads
            .iter()
            .map(|spread| selector_of(&traits, &spread.selector, &spread.match_label_keys, &[]));
        let spreads: Vec<Selector> = spreads.collect();

        let mut class = PodClass {
            kin: *self.kins.entry(kinship(&traits)).or_insert(id),
            requests: requests_of(&spec),
            ports: ports_of(&spec, ContainerRole::Regular),
            sidecar_ports: ports_of(&spec, ContainerRole::Sidecar),
            ignored: self.why_ignored(&traits),
            spreads: spreads.into_iter().map(|selector| self.add_selector(selector)).collect(),
            affinity: affinity.into_iter().map(|selector| self.add_selector(selector)).collect(),
            anti_affinity: anti_affinity.into_iter().map(|selector| self.add_selector(selector)).collect(),
            companions: companions.map(|selector| self.add_selector(selector)),
            repellents: Vec::new(),
            traits,
        };
        for (term, &selector) in spec.anti_affinity.iter().zip(&class.anti_affinity) {
            if term.weight.is_none() {
                class.repellents.push(self.selectors.add_repellent(selector, term.topology_key, id));
            }
        }
        self.selectors.add_class(id, &class, &self.symbols);
        self.classes.push(class);
        id
    }

    fn add_selector(&mut self, selector: Selector) -> SelectorId {
        let (id, matched) = self.selectors.add(selector, &self.classes, &self.symbols);
        if !matched.is_empty() {
            for pod in self.pods.iter().flatten().filter(|pod| matched.binary_search(&pod.class).is_ok()) {
                if let Some(node) = pod.node {
                    self.selectors.count(id, node, pod.terminating, true);
                }
            }
        }
        id
    }

    fn why_ignored(&self, traits: &Traits) -> Option<Ignored> {
        let spec = &traits.spec;
        let first_term = spec.required_terms.first().into_iter().flat_map(|term| &term.expressions);
        let mut opt_outs =
            first_term.filter(|e| e.key.value == names::NODE_POOL && e.operator == Operator::DoesNotExist);
        (traits.refused.map(Ignored::Refused))
            .or(spec.scheduling_gates.first().map(|&gate| Ignored::Gated(gate)))
            .or(traits.volume_fault.map(Ignored::Volume))
            .or(opt_outs.next().map(|expression| Ignored::OptedOut(expression.origin)))
            .or_else(|| {
                validation::check_pod(spec, !self.settings.since(0, 33), &self.symbols).map(Ignored::Invalid)
            })
            .or(spec.resource_claims.filter(|_| self.settings.ignore_dra).map(Ignored::DynamicResources))
    }
}

/// What the classes of a kin have in common.
fn kinship(traits: &Traits) -> Traits {
    let spec = &traits.spec;
    let terms = |terms: &[AffinityTerm]| -> Vec<AffinityTerm> {
        let bare = |it: &AffinityTerm| AffinityTerm {
            weight: it.weight,
            topology_key: it.topology_key,
            ..AffinityTerm::default()
        };
        terms.iter().map(bare).collect()
    };
    let spread = |it: &Spread| Spread { selector: None, match_label_keys: Vec::new(), ..*it };
    let spec = PodSpec {
        node_selector: spec.node_selector.clone(),
        required_terms: spec.required_terms.clone(),
        preferred_terms: spec.preferred_terms.clone(),
        tolerations: spec.tolerations.clone(),
        affinity: terms(&spec.affinity),
        anti_affinity: terms(&spec.anti_affinity),
        spreads: spec.spreads.iter().map(spread).collect(),
        ..PodSpec::default()
    };
    Traits { spec: Arc::new(spec), volumes: traits.volumes.clone(), ..Traits::default() }
}

/// The selector with the pod's own values merged in, as the API server does.
fn selector_of(
    traits: &Traits,
    selector: &Option<LabelSelector>,
    same: &[Sym],
    different: &[Sym],
) -> Selector {
    let expressions = selector.as_ref().map(|selector| {
        let mut expressions = selector.expressions.clone();
        for (keys, operator) in [(same, Operator::In), (different, Operator::NotIn)] {
            let own = keys.iter().filter_map(|&key| traits.labels.find(key));
            expressions.extend(own.map(|label| Expression { operator, ..Expression::from_label(label) }));
        }
        expressions
    });
    Selector::new(traits.namespace, expressions)
}

pub fn ports_of(spec: &PodSpec, role: ContainerRole) -> Vec<HostPort> {
    let containers = spec.containers.iter().filter(|container| container.role == role);
    containers.flat_map(|container| container.host_ports.iter().copied()).collect()
}

/// A container's requests, with each limit standing in for a missing request.
pub fn container_requests(container: &Container) -> Resources {
    let mut requests = Resources::from_amounts(&container.limits);
    container.requests.iter().for_each(|amount| requests.set(amount.resource, amount.quantity));
    requests
}

/// What a pod needs at its peak, one pod slot included.
pub fn requests_of(spec: &PodSpec) -> Resources {
    let (mut running, mut peak) = (Resources::default(), Resources::default());
    for container in &spec.containers {
        match container.role {
            ContainerRole::Init => peak.raise_to(&running.plus(&container_requests(container))),
            ContainerRole::Regular | ContainerRole::Sidecar => running.add(&container_requests(container)),
        }
    }
    peak.raise_to(&running);
    // A pod-level limit stands in only where no container asks for the resource.
    for limit in spec.limits.iter().filter(|limit| running.get(limit.resource) == Quantity::ZERO) {
        peak.set(limit.resource, limit.quantity.max(peak.get(limit.resource)));
    }
    spec.requests.iter().for_each(|amount| peak.set(amount.resource, amount.quantity));
    peak.set(names::PODS, Quantity::ONE);
    // Only a DaemonSet that is rebuilt from a log has pod slots in its overhead.
    peak.add(&Resources::from_amounts(&spec.overhead));
    peak
}
