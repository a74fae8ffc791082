//! A whole cluster as `kubectl get -A --show-managed-fields` prints it: for each Deployment, one
//! ReplicaSet, one Node and [`RUNNING`] pods, which leaves it [`MISSING`] short.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

const RUNNING: usize = 20;
pub const MISSING: u32 = 2;
/// The words in capitals are filled in for each copy.
const OBJECTS: [(&str, usize); 4] = [
    (include_str!("dump/node.yaml"), 1),
    (include_str!("dump/deployment.yaml"), 1),
    (include_str!("dump/replica_set.yaml"), 1),
    (include_str!("dump/pod.yaml"), RUNNING),
];

#[derive(Clone, Copy)]
pub enum Format {
    Yaml,
    /// YAML, as saved on Windows.
    Crlf,
    Json,
}

/// Writes at least `bytes`, and returns the number of Deployments.
pub fn write(out: &mut dyn Write, format: Format, bytes: usize) -> Result<u32> {
    let [head, between, tail] = match format {
        Format::Yaml => ["apiVersion: v1\nitems:\n", "", "kind: List\n"],
        Format::Crlf => ["apiVersion: v1\r\nitems:\r\n", "", "kind: List\r\n"],
        Format::Json => [
            "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n",
            ",\n",
            "\n    ],\n    \"kind\": \"List\"\n}\n",
        ],
    };
    let mut items = Vec::new();
    for (object, copies) in OBJECTS {
        items.extend(std::iter::repeat_n(item(object, format)?, copies));
    }
    let (mut written, mut apps, mut serial) = (0, 0, 0);
    while written < bytes {
        for item in &items {
            let text = (item.replace("APP", &apps.to_string()).replace("NODE", &apps.to_string()))
                .replace("TEAM", &(apps % 40).to_string())
                .replace("ZONE", ["a", "b", "c"][apps as usize % 3])
                .replace("SERIAL", &format!("{serial:07}"));
            write!(out, "{}{text}", if serial == 0 { head } else { between })?;
            (written, serial) = (written + text.len(), serial + 1);
        }
        apps += 1;
    }
    out.write_all(tail.as_bytes())?;
    Ok(apps)
}

fn item(yaml: &str, format: Format) -> Result<String> {
    let mut object: Value = serde_yaml::from_str(yaml)?;
    let entry = |manager, owned: Value| {
        json!({"apiVersion": object["apiVersion"], "fieldsType": "FieldsV1", "fieldsV1": field_set(&owned),
               "manager": manager, "operation": "Update", "time": object["metadata"]["creationTimestamp"]})
    };
    let written = json!({"metadata": {"labels": object["metadata"]["labels"]}, "spec": object["spec"]});
    let managed =
        [entry("kube-controller-manager", written), entry("kubelet", json!({"status": object["status"]}))];
    object["metadata"]["managedFields"] = managed.into();
    Ok(match format {
        Format::Yaml => serde_yaml::to_string(&[object])?,
        Format::Crlf => serde_yaml::to_string(&[object])?.replace('\n', "\r\n"),
        Format::Json => {
            let mut text = Vec::new();
            object.serialize(&mut Serializer::with_formatter(
                &mut text,
                PrettyFormatter::with_indent(b"    "),
            ))?;
            format!("        {}", String::from_utf8(text)?.replace('\n', "\n        "))
        }
    })
}

/// As `fieldsV1` lists the fields of a value.
fn field_set(value: &Value) -> Value {
    let mut set = Map::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        set.extend([(".".into(), json!({})), (format!("f:{key}"), field_set(field))]);
    }
    for item in value.as_array().into_iter().flatten() {
        let key = ["name", "type"].into_iter().find(|key| item.get(key).is_some());
        set.extend(key.map(|key| (format!("k:{}", json!({key: item[key]})), field_set(item))));
    }
    set.into()
}
