//! The cluster as the watches show it. No Secret is read, and no environment or managed fields are kept.

mod calls;
mod facts;
mod table;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime};

use dryfit_engine::live::Object;
use k8s_openapi::api::{apps, core, node, policy, scheduling, storage};
use kube::runtime::watcher::Config;
use tokio::sync::Notify;
use tokio::task::JoinSet;

pub use self::calls::{has_finalizer, list, name, with_finalizer};
pub use self::facts::{Attachment, Node, Pod, Protection, VolumeClaim};
pub use self::table::{Facts, Table, slim};
use super::client::Kube;
use super::karpenter;
use super::pace::lock;
use crate::api::node_claim::NodeClaim;
use crate::api::node_class::Ec2NodeClass;
use crate::api::node_overlay::NodeOverlay;
use crate::api::node_pool::NodePool;

/// Selects the pods that count.
pub const UNFINISHED: &str = "status.phase!=Succeeded,status.phase!=Failed";

#[derive(Default)]
pub struct Signals {
    /// Something has happened that may call for nodes.
    pub batch: Notify,
    /// By a claim's name, and by its provider id.
    listeners: Mutex<HashMap<String, Weak<Notify>>>,
    /// By node, when a pod last came or went. Kept only to provision.
    pod_events: Option<Mutex<HashMap<String, SystemTime>>>,
}

impl Signals {
    pub fn listen(&self, topic: &str, listener: &Arc<Notify>) {
        let mut listeners = lock(&self.listeners);
        if listeners.len() == listeners.capacity() {
            listeners.retain(|_, it| it.strong_count() > 0);
        }
        listeners.insert(topic.into(), Arc::downgrade(listener));
    }

    pub fn note_pod_event(&self, node: &str, time: SystemTime) {
        if let Some(events) = &self.pod_events {
            lock(events).entry(node.into()).and_modify(|it| *it = time.max(*it)).or_insert(time);
        }
    }

    pub fn take_pod_events(&self) -> HashMap<String, SystemTime> {
        self.pod_events.as_ref().map(|it| std::mem::take(&mut *lock(it))).unwrap_or_default()
    }

    fn forget_node(&self, node: &str) {
        self.pod_events.iter().for_each(|it| _ = lock(it).remove(node));
    }

    fn wake(&self, topic: &str) {
        lock(&self.listeners).get(topic).and_then(Weak::upgrade).into_iter().for_each(|it| it.notify_one());
    }
}

/// What holds of a table whatever its kind.
pub trait Watched: Send + Sync {
    fn kind(&self) -> &str;
    fn count(&self) -> usize;
    fn is_synced(&self) -> bool;
    fn revision(&self) -> u64;
}

impl<T: Facts> Watched for Table<T> {
    fn kind(&self) -> &str {
        &self.resource.kind
    }

    fn count(&self) -> usize {
        self.count()
    }

    fn is_synced(&self) -> bool {
        self.is_synced()
    }

    fn revision(&self) -> u64 {
        self.revision()
    }
}

pub struct Store {
    pub pools: Arc<Table<NodePool>>,
    pub classes: Arc<Table<Ec2NodeClass>>,
    pub overlays: Arc<Table<()>>,
    pub claims: Arc<Table<NodeClaim>>,
    pub nodes: Arc<Table<Node>>,
    pub pods: Arc<Table<Pod>>,
    pub volume_claims: Arc<Table<VolumeClaim>>,
    /// Watched only to provision.
    pub attachments: Arc<Table<Attachment>>,
    /// The kinds that only the engine reads.
    others: Vec<Arc<Table<()>>>,
    pub watched: Vec<Arc<dyn Watched>>,
    pub signals: Arc<Signals>,
}

struct Starter<'a> {
    kube: &'a Kube,
    tasks: &'a mut JoinSet<()>,
    retry: Duration,
    signals: Arc<Signals>,
    watched: Vec<Arc<dyn Watched>>,
}

impl Starter<'_> {
    fn some<K: kube::Resource<DynamicType = ()>, T: Facts>(&mut self, config: Config) -> Arc<Table<T>> {
        let table = Table::new::<K>(self.kube, &self.signals);
        self.tasks.spawn(table.clone().watch(config, table.resource.kind == "NodeOverlay", self.retry));
        self.watched.push(table.clone());
        table
    }

    fn all<K: kube::Resource<DynamicType = ()>, T: Facts>(&mut self) -> Arc<Table<T>> {
        self.some::<K, T>(Config::default())
    }
}

impl Store {
    /// The watches run as `tasks`.
    pub fn start(kube: &Kube, provisions: bool, retry: Duration, tasks: &mut JoinSet<()>) -> Self {
        let signals = Arc::new(Signals { pod_events: provisions.then(Mutex::default), ..Signals::default() });
        let mut start = Starter { kube, tasks, retry, signals, watched: Vec::new() };
        Self {
            pools: start.all::<NodePool, _>(),
            classes: start.all::<Ec2NodeClass, _>(),
            overlays: start.all::<NodeOverlay, _>(),
            claims: start.all::<NodeClaim, _>(),
            nodes: start.all::<core::v1::Node, _>(),
            pods: start.some::<core::v1::Pod, _>(Config::default().fields(UNFINISHED)),
            volume_claims: start.all::<core::v1::PersistentVolumeClaim, _>(),
            attachments: match provisions {
                true => start.all::<storage::v1::VolumeAttachment, _>(),
                false => Table::new::<storage::v1::VolumeAttachment>(kube, &start.signals),
            },
            others: vec![
                start.all::<core::v1::Namespace, _>(),
                start.all::<core::v1::LimitRange, _>(),
                start.all::<core::v1::PersistentVolume, _>(),
                start.all::<storage::v1::StorageClass, _>(),
                start.all::<storage::v1::CSINode, _>(),
                start.all::<scheduling::v1::PriorityClass, _>(),
                start.all::<node::v1::RuntimeClass, _>(),
                start.all::<policy::v1::PodDisruptionBudget, _>(),
                start.all::<apps::v1::DaemonSet, _>(),
                // It shows the version and the settings to predict.
                start.some::<apps::v1::Deployment, _>(Config::default().labels(karpenter::LABEL)),
            ],
            watched: start.watched,
            signals: start.signals,
        }
    }

    pub fn is_synced(&self) -> bool {
        self.watched.iter().all(|it| it.is_synced())
    }

    pub fn revision(&self) -> u64 {
        self.watched.iter().map(|it| it.revision()).sum()
    }

    /// All but pools, classes and claims, of which each caller picks its own.
    pub fn workload(&self) -> Vec<Object> {
        let kinds = [
            self.overlays.objects(),
            self.nodes.objects(),
            self.volume_claims.objects(),
            self.pods.objects(),
        ];
        self.others.iter().flat_map(|it| it.objects()).chain(kinds.into_iter().flatten()).collect()
    }
}
