//! Emptying the cluster between scenarios, which is much faster than starting another.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;

use anyhow::Result;
use serde_json::{Value, json};

use super::client::{Client, unless_absent};
use super::wait_for;

/// For each kind that was created, by API version and kind, the uids of the objects to keep.
pub(super) type Ledger = BTreeMap<(String, String), BTreeSet<String>>;

impl Client {
    /// Removes the objects of each kind that this client has created or defined, whoever made them
    /// and whatever their finalizers. CRDs stay, as does what was there before the first of its kind.
    pub fn wipe(&self) -> Result<()> {
        let ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner).clone();
        for ((api_version, kind), kept) in &ledger {
            if kind == "CustomResourceDefinition" {
                continue;
            }
            // A controller may make or hold an object meanwhile.
            wait_for(&format!("each {kind} to go"), || {
                let (stay, go): (Vec<_>, Vec<_>) =
                    self.list(api_version, kind)?.into_iter().partition(|it| kept.contains(uid(it)));
                if kind == "Namespace" {
                    stay.iter().try_for_each(|namespace| self.clear_labels(namespace))?;
                }
                go.iter().try_for_each(|object| self.remove(object))?;
                Ok(go.is_empty().then_some(()))
            })?;
        }
        Ok(())
    }

    /// Spares an object that this client created from every wipe.
    pub fn keep(&self, object: &Value) {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        for (_, kept) in ledger.iter_mut().filter(|((_, kind), _)| object["kind"] == *kind) {
            kept.insert(uid(object).into());
        }
    }

    /// Deletes an object, whatever its finalizers.
    pub fn remove(&self, object: &Value) -> Result<()> {
        let path = self.path(object)?;
        self.delete(object)?;
        if object["metadata"]["finalizers"].is_array() {
            unless_absent(self.patch(object, &json!({"metadata": {"finalizers": null}})))?;
        }
        if object["kind"] == "Namespace"
            && let Some(mut namespace) = self.get(object)?
        {
            namespace["spec"] = json!({});
            unless_absent(self.call("PUT", &format!("{path}/finalize"), Some(&namespace)))?;
        }
        Ok(())
    }

    pub(super) fn note_kind(&self, api_version: &str, kind: &str) -> Result<()> {
        let mut ledger = self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        if let Entry::Vacant(entry) = ledger.entry((api_version.into(), kind.into())) {
            entry.insert(self.list(api_version, kind)?.iter().map(|it| uid(it).to_owned()).collect());
        }
        Ok(())
    }

    /// The API server puts back the one label that holds the name.
    fn clear_labels(&self, namespace: &Value) -> Result<()> {
        if namespace["metadata"]["labels"].as_object().is_some_and(|labels| labels.len() > 1) {
            self.patch(namespace, &json!({"metadata": {"labels": null}}))?;
        }
        Ok(())
    }
}

fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap_or_default()
}
