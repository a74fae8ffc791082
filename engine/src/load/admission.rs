//! What the API server and the DaemonSet controller add to a pod, and a template lacks.

use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::limit_range::{self, Refusal};
use crate::base::names;
use crate::base::origin::{At, Origin};
use crate::base::symbol::{Sym, Symbols};
use crate::manifest::model::{Effect, Manifests, PodSpec, Toleration, TolerationOperator};

pub struct Admitted {
    pub spec: Arc<PodSpec>,
    pub refusal: Option<Refusal>,
}

pub fn admit(spec: &Arc<PodSpec>, namespace: Sym, manifests: &Manifests, symbols: &Symbols) -> Admitted {
    let mut admitted = spec.clone();
    let ranges: Vec<_> = manifests.limit_ranges.iter().filter(|it| it.meta.namespace == namespace).collect();
    let mut refusal = None;
    if !ranges.is_empty() {
        refusal = limit_range::apply(&ranges, Arc::make_mut(&mut admitted), symbols);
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
