//! Events, written at a bounded rate and not repeated too soon.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use kube::{Api, Resource};
use serde_json::json;
use tokio::sync::Notify;

use super::client::{Error, found};
use super::context::Context;
use super::metrics::labels;
use super::pace::lock;
use super::store::{Node, Pod};

const SOURCE: &str = "dryfit";
pub const MOST_BYTES: usize = 1024;
const MOST_WAITING: usize = 10_000;
/// On average one is written this often, in bursts of up to `BURST`.
const PERIOD: Duration = Duration::from_millis(50);
const BURST: u32 = 100;
/// Every node has a verdict at all times, so those are repeated so many times more seldom.
const SELDOM: u32 = 8;
/// The API server drops an Event after an hour.
const MEMORY: Duration = Duration::from_hours(1);

pub struct Subject(ObjectReference);

impl<K: Resource<DynamicType = ()>> From<&K> for Subject {
    fn from(object: &K) -> Self {
        Self(object.object_ref(&()))
    }
}

impl Subject {
    fn core(kind: &str, namespace: Option<&str>, name: &str, uid: Option<&str>) -> Self {
        Self(ObjectReference {
            api_version: Some("v1".into()),
            kind: Some(kind.into()),
            namespace: namespace.map(String::from),
            name: Some(name.into()),
            uid: uid.map(String::from),
            ..ObjectReference::default()
        })
    }

    pub fn pod(pod: &Pod) -> Self {
        Self::core("Pod", Some(&pod.namespace), &pod.name, Some(&pod.uid))
    }

    pub fn node(node: &Node) -> Self {
        Self::core("Node", None, node.name(), node.meta.uid.as_deref())
    }
}

struct Note {
    key: u64,
    subject: ObjectReference,
    kind: &'static str,
    reason: &'static str,
    message: Arc<str>,
}

#[derive(Default)]
struct Told {
    waiting: bool,
    /// When it was last written, under which name, and how often in all.
    written: Option<(Instant, String, i32)>,
}

#[derive(Default)]
struct State {
    /// Warnings go first, since a scale-up makes many notices.
    queues: [VecDeque<Note>; 2],
    told: HashMap<u64, Told>,
}

#[derive(Default)]
pub struct Events {
    state: Mutex<State>,
    hasher: RandomState,
    queued: Notify,
}

pub const FAILED_PROVISIONING: &str = "FailedProvisioning";

impl Context {
    pub fn warn(&self, subject: impl Into<Subject>, reason: &'static str, message: impl Into<Arc<str>>) {
        self.note(subject.into().0, "Warning", reason, None, message.into());
    }

    pub fn notice(&self, subject: impl Into<Subject>, reason: &'static str, message: impl Into<Arc<str>>) {
        self.note(subject.into().0, "Normal", reason, None, message.into());
    }

    /// Of a state that lasts. Only another `topic` is news, whatever the figures in the message.
    pub fn remark(&self, subject: Subject, reason: &'static str, topic: &str, message: String) {
        self.note(subject.0, "Normal", reason, Some(topic), message.into());
    }

    fn note(
        &self,
        subject: ObjectReference,
        kind: &'static str,
        reason: &'static str,
        topic: Option<&str>,
        message: Arc<str>,
    ) {
        // A count at the start, such as of pods, changes all the time and makes no news.
        let gist = topic.unwrap_or(message.trim_start_matches(|it: char| it.is_ascii_digit() || it == ','));
        let key = self.events.hasher.hash_one((&subject.uid, reason, gist));
        let State { queues, told } = &mut *lock(&self.events.state);
        let repeat = self.settings.times.event_repeat_interval * topic.map_or(1, |_| SELDOM);
        if told
            .get(&key)
            .is_some_and(|it| it.waiting || it.written.as_ref().is_some_and(|it| it.0.elapsed() < repeat))
        {
            return;
        }
        let queue = &mut queues[usize::from(kind == "Normal")];
        if queue.len() >= MOST_WAITING {
            self.metrics.events_dropped.inc();
            return;
        }
        if told.len() == told.capacity() {
            told.retain(|_, it| {
                it.waiting || it.written.as_ref().is_some_and(|it| it.0.elapsed() < MEMORY.max(repeat))
            });
        }
        told.entry(key).or_default().waiting = true;
        queue.push_back(Note { key, subject, kind, reason, message });
        self.events.queued.notify_one();
    }
}

pub async fn write_all(context: Arc<Context>) {
    let (events, mut due) = (&context.events, Instant::now());
    loop {
        let next = lock(&events.state).queues.iter_mut().find_map(VecDeque::pop_front);
        let Some(note) = next else {
            events.queued.notified().await;
            continue;
        };
        let mut written = lock(&events.state).told.get(&note.key).and_then(|it| it.written.clone());
        if is_still_so(&context, &note) {
            due = due.max(Instant::now()) + PERIOD;
            tokio::time::sleep(due.saturating_duration_since(Instant::now() + PERIOD * BURST)).await;
            match write(&context, &note, written.clone().map(|(_, name, count)| (name, count))).await {
                Ok((name, count)) => {
                    written = Some((Instant::now(), name, count));
                    context.metrics.events.get_or_create(&labels([("reason", note.reason)])).inc();
                }
                Err(error) => context.metrics.failed("events", &error.into()),
            }
        }
        lock(&events.state).told.insert(note.key, Told { waiting: false, written });
    }
}

/// A pod may have found a node while its Event waited.
fn is_still_so(context: &Context, Note { subject, reason, .. }: &Note) -> bool {
    let [namespace, name] = [&subject.namespace, &subject.name].map(|it| it.as_deref().unwrap_or_default());
    *reason != FAILED_PROVISIONING
        || context.store.pods.get(&format!("{namespace}/{name}")).is_some_and(|it| it.waits())
}

async fn write(
    context: &Context,
    note: &Note,
    earlier: Option<(String, i32)>,
) -> Result<(String, i32), Error> {
    let api = Api::<Event>::namespaced(
        context.kube.client.clone(),
        note.subject.namespace.as_deref().unwrap_or("default"),
    );
    let (now, message) = (Time(Timestamp::now()), shorten(&note.message, MOST_BYTES));
    if let Some((name, count)) = earlier {
        let patch = Patch::Merge(json!({"count": count + 1, "lastTimestamp": now, "message": message}));
        if found(context.kube.call(api.patch(&name, &PatchParams::default(), &patch)).await)?.is_some() {
            return Ok((name, count + 1));
        }
    }
    let stem = note.subject.name.as_deref().unwrap_or_default();
    let stem = stem[..stem.floor_char_boundary(200)].trim_end_matches(['.', '-']);
    let name = format!("{stem}.{:016x}", fastrand::u64(..));
    let event = Event {
        metadata: ObjectMeta { name: Some(name.clone()), ..ObjectMeta::default() },
        involved_object: note.subject.clone(),
        type_: Some(note.kind.into()),
        reason: Some(note.reason.into()),
        message: Some(message),
        source: Some(EventSource { component: Some(SOURCE.into()), host: None }),
        reporting_component: Some(SOURCE.into()),
        count: Some(1),
        first_timestamp: Some(now.clone()),
        last_timestamp: Some(now),
        ..Event::default()
    };
    context.kube.call(api.create(&PostParams::default(), &event)).await?;
    Ok((name, 1))
}

/// On one line, with nothing that a terminal would act on.
pub fn shorten(text: &str, most: usize) -> String {
    let mut line = text.replace(char::is_control, " ");
    if line.len() > most {
        line.truncate(line.floor_char_boundary(most - "...".len()));
        line += "...";
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_is_one_line_and_is_cut_between_characters() {
        assert_eq!(super::shorten("a\n\u{1b}[2J", 20), "a  [2J");
        assert_eq!(super::shorten("ééééé", 8), "éé...");
    }
}
