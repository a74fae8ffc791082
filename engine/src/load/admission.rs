//! What the API server and the DaemonSet controller add to a pod, and a template lacks.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::cluster::class::requests_of;
use crate::manifest::model::{
    Amount, Container, Effect, LimitRange, Manifests, PodSpec, Toleration, TolerationOperator,
};
use crate::scheduling::resources::{Resources, show};

pub struct Admitted {
    pub spec: Arc<PodSpec>,
    /// Why the API server would refuse to create the pod.
    pub refusal: Option<(String, [Origin; 2])>,
}

pub fn admit(spec: &Arc<PodSpec>, namespace: Sym, manifests: &Manifests, symbols: &Symbols) -> Admitted {
    let mut admitted = spec.clone();
    let mut refusal = None;
    let ranges = || manifests.limit_ranges.iter().filter(|range| range.meta.namespace == namespace);
    if ranges().next().is_some() {
        default_pod_requests(Arc::make_mut(&mut admitted));
    }
    for range in ranges() {
        Arc::make_mut(&mut admitted)
            .containers
            .iter_mut()
            .for_each(|container| apply_defaults(range, container));
    }
    for range in ranges() {
        refusal = refusal.or_else(|| {
            admitted.containers.iter().find_map(|container| violation(range, container, symbols))
        });
    }

    let named = spec
        .runtime_class
        .and_then(|name| manifests.runtime_classes.iter().find(|it| it.meta.name == name.value));
    if let Some(class) = named {
        let admitted = Arc::make_mut(&mut admitted);
        if admitted.overhead.is_empty() {
            admitted.overhead.clone_from(&class.overhead);
        }
        for label in class.node_selector.iter() {
            if let Some(own) = admitted.node_selector.find(label.key).filter(|own| own.value != label.value) {
                let (key, name) = (&symbols[label.key], &symbols[class.meta.name]);
                let message = format!("its nodeSelector and RuntimeClass {name} disagree on {key}");
                refusal = refusal.or(Some((message, [own.origin, label.origin])));
            }
            admitted.node_selector.insert(*label);
        }
        admitted.tolerations.extend(&class.tolerations);
    }
    if let Some(priority) = priority(spec, manifests, symbols).filter(|_| spec.priority.is_none()) {
        Arc::make_mut(&mut admitted).priority = Some(priority);
    }
    Admitted { spec: admitted, refusal }
}

fn find(amounts: &[Amount], resource: Sym) -> Option<&Amount> {
    amounts.iter().find(|amount| amount.resource == resource)
}

/// Pod-level requests are defaulted before a LimitRange adds to the containers'.
fn default_pod_requests(spec: &mut PodSpec) {
    let requests = requests_of(spec).minus(&Resources::from_amounts(&spec.overhead));
    for limit in &spec.limits {
        if find(&spec.requests, limit.resource).is_none() {
            spec.requests.push(Amount { quantity: requests.get(limit.resource), ..*limit });
        }
    }
}

/// A container's own limit stands in for its request before any default does.
fn apply_defaults(range: &LimitRange, container: &mut Container) {
    let fill = |own: &mut Vec<Amount>, defaults: &[Amount]| {
        for default in defaults {
            if find(own, default.resource).is_none() {
                own.push(*default);
            }
        }
    };
    fill(&mut container.requests, &container.limits);
    for defaults in [&range.default_requests, &range.default_limits, &range.max, &range.min] {
        fill(&mut container.requests, defaults);
    }
    for defaults in [&range.default_limits, &range.max] {
        fill(&mut container.limits, defaults);
    }
}

fn violation(range: &LimitRange, container: &Container, symbols: &Symbols) -> Option<(String, [Origin; 2])> {
    let (requests, limits) = (&container.requests, &container.limits);
    let tests = [
        (requests, "requests", &range.min, "below the minimum", core::cmp::Ordering::Less),
        (limits, "has a limit of", &range.max, "above the maximum", core::cmp::Ordering::Greater),
        (requests, "requests", limits, "above the limit", core::cmp::Ordering::Greater),
    ];
    tests.into_iter().find_map(|(own, verb, bounds, relation, wrong)| {
        let pairs = own.iter().filter_map(|own| Some((own, find(bounds, own.resource)?)));
        let (own, bound) =
            pairs.into_iter().find(|(own, bound)| own.quantity.cmp(&bound.quantity) == wrong)?;
        let amount = |it: &Amount| show(it.resource, it.quantity, symbols);
        let message = format!(
            "under LimitRange {}, container {} {verb} {} {}, {relation} of {}",
            &symbols[range.meta.name],
            &symbols[container.name],
            amount(own),
            &symbols[own.resource],
            amount(bound),
        );
        Some((message, [own.origin, bound.origin]))
    })
}

fn priority(spec: &PodSpec, manifests: &Manifests, symbols: &Symbols) -> Option<At<i32>> {
    let mut classes = manifests.priority_classes.iter();
    let Some(name) = spec.priority_class else {
        return classes
            .find(|class| class.global_default)
            .map(|class| At::new(class.value, class.meta.origin));
    };
    let value = match &symbols[name.value] {
        "system-cluster-critical" => 2_000_000_000,
        "system-node-critical" => 2_000_001_000,
        _ => classes.find(|class| class.meta.name == name.value)?.value,
    };
    Some(At::new(value, name.origin))
}

pub fn add_daemon_tolerations(spec: &mut Arc<PodSpec>, symbols: &mut Symbols) {
    let spec = Arc::make_mut(spec);
    let always = [
        ("not-ready", Effect::NoExecute),
        ("unreachable", Effect::NoExecute),
        ("disk-pressure", Effect::NoSchedule),
        ("memory-pressure", Effect::NoSchedule),
        ("pid-pressure", Effect::NoSchedule),
        ("unschedulable", Effect::NoSchedule),
    ];
    let on_host = spec.host_network.then_some(("network-unavailable", Effect::NoSchedule));
    spec.tolerations.extend(always.into_iter().chain(on_host).map(|(name, effect)| Toleration {
        key: symbols.intern(&format!("node.kubernetes.io/{name}")),
        operator: TolerationOperator::Exists,
        value: names::EMPTY,
        effect: Some(effect),
        origin: Origin::NONE,
    }));
}
