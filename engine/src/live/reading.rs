//! From a situation to manifests. Of pods that are alike only one is read, and then copied.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::object::{Object, Own};
use super::{Account, Settings, Situation};
use crate::base::origin::{At, Origin, Source};
use crate::base::symbol::{Sym, Symbols};
use crate::base::version::Version;
use crate::base::{Map, names};
use crate::input::Input;
use crate::manifest;
use crate::manifest::model::{Manifests, OfferingRow, PlacementGroup, Pod, Setting, WorkloadKind};
use crate::simulation::Amend;

/// A pod's namespace and name.
type Key = (Sym, Sym);

/// All that the text does not say.
#[derive(Debug)]
pub(super) struct Amendments {
    settings: Settings,
    account: Account,
    /// Each pod that was read, with those that are like it.
    copies: Vec<(Arc<Own>, Vec<Arc<Own>>)>,
    /// Waiting pods whose spec is that of an earlier pod. An edit to that one stands for an edit to
    /// their template.
    followers: Map<Key, Key>,
}

impl Situation {
    /// With `for_fixes`, an edit to a waiting pod reaches the pods of its template, and no others.
    pub(super) fn read(&self, for_fixes: bool) -> (Input, Amendments) {
        let is_waiting = |it: &&Object| it.pod.as_ref().is_some_and(|own| own.node.is_empty());
        // The first pod of an owner lends the others its spec, and so is the one that a fix edits.
        let objects =
            self.objects.iter().filter(is_waiting).chain(self.objects.iter().filter(|it| !is_waiting(it)));
        let (mut text, mut copies) = (String::new(), Vec::<(Arc<Own>, Vec<Arc<Own>>)>::new());
        let mut positions: Map<&str, usize> = Map::default();
        for object in objects {
            match object.pod.as_ref().filter(|own| !for_fixes || own.has_owner || !own.node.is_empty()) {
                Some(own) if let Some(&at) = positions.get(&*object.text) => copies[at].1.push(own.clone()),
                Some(own) => {
                    positions.insert(&object.text, copies.len());
                    copies.push((own.clone(), Vec::new()));
                    object.write(&mut text);
                }
                None => object.write(&mut text),
            }
        }
        let sources = alloc::vec![Source::new("cluster", text)];
        let mut manifests = manifest::read(&sources, "default", Symbols::default());
        let (settings, account) = (self.settings.clone(), self.account.clone());
        let amendments = Amendments { settings, account, copies, followers: followers(&manifests.pods) };
        amendments.apply(&mut manifests);
        (Input { sources, namespace: "default".into(), manifests }, amendments)
    }
}

fn key(pod: &Pod) -> Key {
    (pod.meta.namespace, pod.meta.name)
}

fn followers(pods: &[Pod]) -> Map<Key, Key> {
    let mut firsts = Map::default();
    let waiting = pods.iter().filter(|pod| pod.node.is_none());
    let pairs = waiting.map(|pod| (key(pod), *firsts.entry(Arc::as_ptr(&pod.spec)).or_insert(key(pod))));
    pairs.filter(|(pod, first)| pod != first).collect()
}

impl Amend for Amendments {
    fn apply(&self, manifests: &mut Manifests) {
        manifests.whole = true;
        manifests.workloads.retain(|it| it.kind == WorkloadKind::DaemonSet);
        self.settings.apply(manifests);
        self.account.apply(manifests);

        let Manifests { pods, symbols, .. } = manifests;
        let positions: Map<Key, usize> = pods.iter().map(key).zip(0..).collect();
        for at in 0..pods.len() {
            if let Some(&first) = self.followers.get(&key(&pods[at])).and_then(|it| positions.get(it)) {
                pods[at].spec = pods[first].spec.clone();
            }
            name_deployment(&mut pods[at], symbols);
        }
        for (first, others) in &self.copies {
            let first = (symbols.intern(&first.namespace), symbols.intern(&first.name));
            let Some(&at) = positions.get(&first) else { continue };
            for own in others {
                let mut pod = pods[at].clone();
                (pod.meta.name, pod.meta.created) = (symbols.intern(&own.name), symbols.intern(&own.created));
                pod.node = pod.node.map(|node| At::new(symbols.intern(&own.node), node.origin));
                pods.push(pod);
            }
        }
        // Karpenter sees only the pods that kube-scheduler has turned down.
        pods.retain(|pod| pod.node.is_some() || pod.unschedulable);
    }
}

/// A Deployment names its ReplicaSets after itself and their hash.
fn name_deployment(pod: &mut Pod, symbols: &mut Symbols) {
    let hash = symbols.find("pod-template-hash").and_then(|key| pod.meta.labels.get(key));
    let (Some(owner), Some(hash)) = (&mut pod.meta.owner, hash) else { return };
    let stem = symbols[owner.name].strip_suffix(&symbols[hash]).and_then(|it| it.strip_suffix('-'));
    if let Some(stem) = stem.filter(|_| &symbols[owner.kind] == "ReplicaSet").map(String::from) {
        (owner.kind, owner.name) = (symbols.intern("Deployment"), symbols.intern(&stem));
    }
}

impl Settings {
    /// Fails with a sentence about the first value that is wrong.
    pub fn check(&self) -> Result<(), String> {
        if let Some(text) = self.karpenter_version.as_ref().filter(|it| it.parse::<Version>().is_err()) {
            return Err(format!("{}", crate::Error::Version(text.clone())));
        }
        let (mut manifests, mut findings) = (Manifests::default(), Vec::new());
        self.apply(&mut manifests);
        crate::settings::Settings::resolve(&manifests, None, self.corrected, &mut findings);
        findings.first().map_or(Ok(()), |it| Err(it.message.trim_end_matches(" Its default is used.").into()))
    }

    fn apply(&self, manifests: &mut Manifests) {
        if self.corrected {
            (manifests.controller_version, manifests.controller_settings) = (None, Vec::new());
        }
        let (scenario, symbols) = (&mut manifests.scenario, &mut manifests.symbols);
        scenario.version = self.karpenter_version.as_ref().and_then(|it| it.parse().ok()).map(At::assumed);
        scenario.settings.extend(self.variables.iter().map(|(name, value)| Setting {
            name: symbols.intern(name),
            value: symbols.intern(value),
            origin: Origin::NONE,
        }));
    }
}

impl Account {
    fn apply(&self, manifests: &mut Manifests) {
        let Manifests { scenario, symbols, node_classes, .. } = manifests;
        let count = |counts: &BTreeMap<String, u32>, id: Sym| counts.get(&symbols[id]).copied();
        for class in node_classes {
            for subnet in class.subnets.iter_mut().filter(|it| it.id != names::EMPTY) {
                subnet.free_addresses =
                    count(&self.free_addresses, subnet.id).map(|it| At::new(it, subnet.zone.origin));
            }
            class.reservations.iter_mut().for_each(|it| it.count = count(&self.reservations, it.id));
        }
        let mut name = |text: &Option<String>| text.as_ref().map(|it| At::assumed(symbols.intern(it)));
        scenario.offerings.extend(self.unavailable.iter().map(|it| OfferingRow {
            instance_type: name(&it.instance_type),
            zone: name(&it.zone),
            capacity_type: it.capacity_type,
            available: Some(At::assumed(false)),
            price: None,
        }));
        scenario.placement_groups.extend(self.placement_groups.iter().map(|it| PlacementGroup {
            id: symbols.intern(&it.id),
            name: symbols.intern(&it.name),
            strategy: symbols.intern(&it.strategy),
            partitions: it.partitions,
        }));
    }
}
