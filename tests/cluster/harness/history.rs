//! Every state that the objects of a kind go through, from a watch, so that no moment is missed.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use anyhow::Result;
use serde_json::Value;

use super::{Json, World};

pub struct History {
    kind: (&'static str, &'static str),
    events: Receiver<Value>,
    states: Vec<Vec<Value>>,
    now: BTreeMap<String, Value>,
    /// How many events only tell of what there was at the start.
    known: usize,
}

impl History {
    /// Nothing of the kind may be created or deleted during this call.
    pub fn begin(world: &World, api_version: &'static str, kind: &'static str) -> Result<Self> {
        let known = world.client().list(api_version, kind)?.len();
        let (mut watch, (sender, events)) = (world.client().watch(api_version, kind)?, channel());
        thread::spawn(move || watch.try_for_each(|event| sender.send(event).ok()));
        Ok(Self { kind: (api_version, kind), events, states: Vec::new(), now: BTreeMap::new(), known })
    }

    /// From the start until now.
    pub fn states(&mut self, world: &World) -> Result<&[Vec<Value>]> {
        world.until("the watch to catch up", || {
            for mut event in self.events.try_iter() {
                let name = event["object"].name().to_owned();
                match event["type"].text() {
                    "DELETED" => self.now.remove(&name),
                    _ => self.now.insert(name, event["object"].take()),
                };
                self.states.push(self.now.values().cloned().collect());
            }
            let mut listed = world.client().list(self.kind.0, self.kind.1)?;
            listed.sort_by(|a, b| a.name().cmp(b.name()));
            let version = |it: &Value| it["metadata"]["resourceVersion"].clone();
            Ok(listed.iter().map(version).eq(self.now.values().map(version)))
        })?;
        Ok(&self.states[self.known.saturating_sub(1)..])
    }

    /// The least and the most objects that passed the test at one moment.
    pub fn range(&mut self, world: &World, test: impl Fn(&Value) -> bool) -> Result<(usize, usize)> {
        let counts = self.states(world)?.iter().map(|state| state.iter().filter(|it| test(it)).count());
        Ok(counts.fold((usize::MAX, 0), |(least, most), it| (least.min(it), most.max(it))))
    }
}
