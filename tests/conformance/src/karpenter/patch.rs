//! JSON merge patches, with which a recording writes an object as a change to the one before it.

use serde_json::{Map, Value};

pub fn between(old: &Value, new: &Value) -> Value {
    let (Some(old), Some(new)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let removed = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = new.iter().filter(|(key, value)| old.get(*key) != Some(value));
    let changed =
        changed.map(|(key, value)| (key.clone(), between(old.get(key).unwrap_or(&Value::Null), value)));
    Value::Object(removed.chain(changed).collect())
}

pub fn apply(old: &Value, patch: &Value) -> Value {
    let Some(changes) = patch.as_object() else { return patch.clone() };
    let mut fields: Map<String, Value> = old.as_object().cloned().unwrap_or_default();
    for (key, change) in changes {
        let before = fields.remove(key).unwrap_or_default();
        if !change.is_null() {
            fields.insert(key.clone(), apply(&before, change));
        }
    }
    Value::Object(fields)
}
