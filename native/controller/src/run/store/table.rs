//! The objects of one kind, in their slim forms. A write goes in at once, without waiting for the watch.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use dryfit_engine::live::{Object, Texts};
use kube::api::{ApiResource, DynamicObject, ObjectMeta, TypeMeta};
use kube::runtime::watcher::Event;
use kube::{Api, Resource};
use tokio::sync::watch;

use super::Signals;
use crate::run::client::Kube;
use crate::run::pace::lock;

/// What the controller itself needs of an object. The engine has a form of its own.
pub trait Facts: Sized + Send + Sync + 'static {
    /// It may take from the object what the engine does not need.
    fn of(object: &mut DynamicObject) -> serde_json::Result<Self>;

    /// `replanned` is whether the engine could tell the two apart.
    fn changed(_old: Option<&Self>, _new: Option<&Self>, _replanned: bool, _signals: &Signals) {}
}

impl Facts for () {
    fn of(_: &mut DynamicObject) -> serde_json::Result<Self> {
        Ok(())
    }
}

struct Entry<T> {
    /// Absent if the object could not be read.
    facts: Option<Arc<T>>,
    object: Option<Object>,
    version: u64,
    /// The last listing that it was seen in or during.
    listing: u32,
}

struct State<T> {
    /// By `name` or `namespace/name`.
    entries: BTreeMap<String, Entry<T>>,
    texts: Texts,
    listing: u32,
    /// How far the watch has come. An earlier object that is not here has been deleted.
    watched: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Via {
    List,
    Watch,
    /// The answer to a call of the controller's own.
    Reply,
}

pub struct Table<T> {
    pub resource: ApiResource,
    pub(super) api: Api<DynamicObject>,
    pub(super) kube: Kube,
    state: Mutex<State<T>>,
    signals: Arc<Signals>,
    synced: AtomicBool,
    revision: AtomicU64,
    changes: watch::Sender<()>,
}

fn key(meta: &ObjectMeta) -> String {
    let name = meta.name.as_deref().unwrap_or_default();
    meta.namespace.as_ref().map_or_else(|| name.into(), |namespace| format!("{namespace}/{name}"))
}

fn version(meta: &ObjectMeta) -> u64 {
    meta.resource_version.as_ref().and_then(|it| it.parse().ok()).unwrap_or(0)
}

/// The form that the engine reads, with no field that is not on its allow-list.
pub fn slim(resource: &ApiResource, mut object: DynamicObject) -> Option<Object> {
    object.types = Some(TypeMeta { api_version: resource.api_version.clone(), kind: resource.kind.clone() });
    object.metadata.managed_fields = None;
    Object::read(&serde_json::to_string(&object).ok()?)
}

impl<T: Facts> Table<T> {
    pub(super) fn new<K: Resource<DynamicType = ()>>(kube: &Kube, signals: &Arc<Signals>) -> Arc<Self> {
        let resource = ApiResource::erase::<K>(&());
        Arc::new(Self {
            api: Api::all_with(kube.client.clone(), &resource),
            resource,
            kube: kube.clone(),
            state: Mutex::new(State {
                entries: BTreeMap::new(),
                texts: Texts::default(),
                listing: 0,
                watched: 0,
            }),
            signals: signals.clone(),
            synced: AtomicBool::new(false),
            revision: AtomicU64::new(0),
            changes: watch::Sender::new(()),
        })
    }

    pub fn get(&self, key: &str) -> Option<Arc<T>> {
        lock(&self.state).entries.get(key)?.facts.clone()
    }

    pub fn those(&self, test: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        let state = lock(&self.state);
        state.entries.values().filter_map(|it| it.facts.as_ref().filter(|it| test(it)).cloned()).collect()
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.those(|_| true)
    }

    pub fn any(&self, test: impl Fn(&T) -> bool) -> bool {
        lock(&self.state).entries.values().any(|it| it.facts.as_deref().is_some_and(&test))
    }

    /// Both forms of each object, as of one moment.
    pub fn pairs(&self) -> Vec<(Arc<T>, Object)> {
        lock(&self.state).entries.values().filter_map(|it| it.facts.clone().zip(it.object.clone())).collect()
    }

    pub fn objects(&self) -> Vec<Object> {
        lock(&self.state).entries.values().filter_map(|it| it.object.clone()).collect()
    }

    /// The key of an object that the other methods leave out.
    pub fn unreadable(&self) -> Option<String> {
        lock(&self.state).entries.iter().find(|(_, it)| it.facts.is_none()).map(|(key, _)| key.clone())
    }

    pub fn count(&self) -> usize {
        lock(&self.state).entries.len()
    }

    pub fn is_synced(&self) -> bool {
        self.synced.load(Ordering::Acquire)
    }

    /// Rises with each change that the engine could see.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    pub(super) fn follow(&self, event: Event<DynamicObject>) {
        match event {
            Event::Init => {
                let mut state = lock(&self.state);
                (state.listing, state.watched) = (state.listing + 1, 0);
            }
            Event::InitApply(object) => drop(self.put(object, Via::List)),
            Event::InitDone => {
                let mut state = lock(&self.state);
                let listing = state.listing;
                let gone: Vec<_> = state.entries.extract_if(.., |_, it| it.listing != listing).collect();
                gone.iter().for_each(|(_, old)| self.tell(Some(old), None));
                self.synced.store(true, Ordering::Release);
            }
            Event::Apply(object) => drop(self.put(object, Via::Watch)),
            Event::Delete(object) => {
                let version = version(&object.metadata);
                lock(&self.state).watched = version;
                self.forget(&object.metadata);
            }
        }
    }

    /// Unless a later object has taken its name.
    pub(super) fn forget(&self, meta: &ObjectMeta) {
        let (mut state, key) = (lock(&self.state), key(meta));
        if state.entries.get(&key).is_some_and(|it| it.version <= version(meta)) {
            self.tell(state.entries.remove(&key).as_ref(), None);
        }
    }

    /// Returns the object's facts, whether or not a later version is known.
    pub(super) fn put(&self, mut object: DynamicObject, via: Via) -> Option<Arc<T>> {
        let (key, version, kind) = (key(&object.metadata), version(&object.metadata), &self.resource.kind);
        object.metadata.managed_fields = None;
        let facts = T::of(&mut object).map(Arc::new);
        let facts = facts
            .inspect_err(|error| tracing::warn!(kind, name = key, %error, "an object cannot be read"))
            .ok();
        let mut object = slim(&self.resource, object);

        let state = &mut *lock(&self.state);
        if via == Via::Watch {
            state.watched = version;
        }
        match state.entries.get_mut(&key) {
            // A list is right even where versions have gone back, as they do when etcd is restored.
            Some(old) if old.version > version && (via != Via::List || old.listing == state.listing) => {
                return facts;
            }
            None if via == Via::Reply && version <= state.watched => return facts,
            _ => {}
        }
        object.iter_mut().for_each(|it| state.texts.share(it));
        let new = Entry { facts: facts.clone(), object, version, listing: state.listing };
        let old = state.entries.insert(key.clone(), new);
        self.tell(old.as_ref(), state.entries.get(&key));
        facts
    }

    fn tell(&self, old: Option<&Entry<T>>, new: Option<&Entry<T>>) {
        if old.map(|it| it.version) == new.map(|it| it.version) {
            return;
        }
        let replanned = old.map(|it| &it.object) != new.map(|it| &it.object);
        self.revision.fetch_add(replanned.into(), Ordering::Release);
        let [old, new] = [old, new].map(|entry| entry.and_then(|it| it.facts.as_deref()));
        T::changed(old, new, replanned, &self.signals);
        self.changes.send_replace(());
    }
}
