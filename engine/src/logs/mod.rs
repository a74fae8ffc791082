//! What Karpenter and kube-scheduler were seen to say, wherever in the input it stands.
//!
//! `text` finds the records that may hold a message, `shapes` decodes each, and `rebuild` adds the
//! pods, pools and DaemonSets that they show. `wording` says what a message means.

pub mod exported;
pub mod message;
mod rebuild;
mod shapes;
mod text;
pub mod wording;

use alloc::string::String;
use alloc::vec::Vec;

use self::message::{Decoded, Message, Said};
pub use self::rebuild::{Logs, MESSAGE_PATH, Seen, Target, can_replay, gather, read};
use self::text::Record;
use crate::base::Map;

/// Distinct messages in one text, and the pods kept for each.
pub const MOST_MESSAGES: usize = 500;
const MOST_PODS: usize = 200;

/// The distinct messages in a text, in the order of their first appearance.
pub fn decode(text: &str) -> Decoded {
    // The offsets stay the same.
    if !text.contains('\n') && text.contains('\r') {
        return decode(&text.replace('\r', "\n"));
    }
    let mut decoded = Decoded::default();
    let mut positions: Map<(Said, Option<(String, String)>), usize> = Map::default();
    for message in text::records(text).flat_map(fuller_reading) {
        // A condition's pod is told later by where it stands, so each has to keep its place.
        if message.in_object && message.pods.is_empty() && message.said.is_about_a_pod() {
            decoded.conditions.push(message);
            continue;
        }
        let family = message.pods.first().map(|pod| (pod.namespace.clone(), pod.stem().into()));
        let key = (message.said.clone(), family);
        match positions.get(&key) {
            Some(&position) => repeat(&mut decoded.messages[position], message),
            None if decoded.messages.len() == MOST_MESSAGES => decoded.left_out += 1,
            None => {
                positions.insert(key, decoded.messages.len());
                decoded.messages.push(message);
            }
        }
    }
    decoded
}

fn fuller_reading((spaced, joined): (Record, Option<Record>)) -> Vec<Message> {
    let read = |all: &[Message]| -> usize {
        all.iter().map(|it| it.words.bytes().filter(u8::is_ascii_alphanumeric).count() + it.pods.len()).sum()
    };
    let spaced = shapes::decode(&spaced);
    joined.map(|it| shapes::decode(&it)).filter(|it| read(it) > read(&spaced)).unwrap_or(spaced)
}

fn repeat(first: &mut Message, again: Message) {
    first.times = first.times.saturating_add(again.times);
    first.releases.narrow(again.releases);
    for pod in again.pods {
        if first.pods.len() < MOST_PODS && first.pods.iter().all(|it| it.name != pod.name) {
            first.pods.push(pod);
        }
    }
}
