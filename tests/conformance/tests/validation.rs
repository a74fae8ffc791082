//! Checks that dryfit says "the API server refuses" exactly when a real one does.
//!
//! `validation/objects.yaml` holds valid objects, and `validation/mutations.yaml` single changes to
//! them. Karpenter's CRDs are not in the repository: they come from `crds/` in `DRYFIT_DATA`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use dryfit_conformance::control_plane::{Client, Components, ControlPlane, Programs, Refusal, wait_for};
use dryfit_engine::{Input, Source};
use serde::Deserialize;
use serde_json::{Value, json};

const RELEASES: [&str; 3] = ["v1.14", "v0.36", "v0.32"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    /// Objects by name, each with the path that `at` starts from if that is not `spec`.
    of: Vec<String>,
    at: String,
    /// Leaving the field out is tried as well.
    values: Vec<Value>,
}

/// Unlike `eprintln!`, this shows at once, and also when the test passes.
fn say(line: &str) -> Result<()> {
    Ok(writeln!(io::stderr(), "{line}")?)
}

/// Writes out `{$list: [N, ITEM]}`, `{$map: [N, VALUE]}` and `{$text: [N, START]}`. A `#` in an
/// item becomes its index.
fn expand(value: &Value) -> Value {
    let argument = |name: &str| Some((value[name][0].as_u64()? as usize, expand(&value[name][1])));
    if let Some((count, item)) = argument("$list") {
        let numbered = |index: usize| item.to_string().replace("\"#\"", "#").replace('#', &index.to_string());
        (0..count).map(|index| serde_json::from_str::<Value>(&numbered(index)).unwrap()).collect()
    } else if let Some((count, item)) = argument("$map") {
        (0..count).map(|index| (format!("key{index}"), item.clone())).collect()
    } else if let Some((length, start)) = argument("$text") {
        json!(format!("{:a<length$}", start.as_str().unwrap()))
    } else {
        match value {
            Value::Array(items) => items.iter().map(expand).collect(),
            Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), expand(value))).collect(),
            other => other.clone(),
        }
    }
}

fn mutated(object: &Value, path: &str, value: Option<Value>) -> Value {
    let mut object = object.clone();
    let mut steps: Vec<&str> = path.split_terminator('.').collect();
    let last = steps.pop().expect("a path is not empty");
    let parent = steps.into_iter().fold(&mut object, |node, step| match step.parse::<usize>() {
        Ok(index) => &mut node[index],
        Err(_) => &mut node[step],
    });
    match (last.parse::<usize>(), value) {
        (Ok(index), Some(value)) => parent[index] = value,
        (Ok(index), None) => drop(parent.as_array_mut().map(|items| items.remove(index))),
        (Err(_), Some(value)) => parent[last] = value,
        (Err(_), None) => drop(parent.as_object_mut().map(|fields| fields.remove(last))),
    }
    object
}

fn server_refusal(client: &Client, object: &Value) -> Result<Option<String>> {
    match client.strict_dry_run(object) {
        Ok(_) => Ok(None),
        Err(error) => match error.downcast_ref::<Refusal>() {
            Some(refusal) if matches!(refusal.code, 400 | 422) => Ok(Some(refusal.message.clone())),
            _ => Err(error),
        },
    }
}

fn messages(object: &Value) -> Vec<String> {
    let findings = Input::read(&[Source::new("object.json", object.to_string())]).findings();
    findings.into_iter().map(|finding| finding.message).collect()
}

/// The releases define the same kinds, so each one's CRDs are there only while `check` runs.
fn with_crds(client: &Client, folder: &Path, check: impl FnOnce() -> Result<()>) -> Result<()> {
    let mut crds = Vec::new();
    for file in fs::read_dir(folder).with_context(|| format!("reading {}", folder.display()))? {
        crds.push(client.create(&serde_yaml::from_str(&fs::read_to_string(file?.path())?)?)?);
    }
    check()?;
    crds.iter().try_for_each(|crd| client.delete(crd))?;
    crds.iter().try_for_each(|crd| wait_for("a CRD to go", || Ok(client.get(crd)?.is_none().then_some(()))))
}

#[derive(Default)]
struct Tally {
    /// For each row, whether the server refused each of its mutations.
    verdicts: BTreeMap<usize, Vec<bool>>,
    disagreements: Vec<String>,
}

impl Tally {
    fn check(&mut self, client: &Client, name: &str, object: &Value, rows: &[Row]) -> Result<()> {
        assert_eq!((server_refusal(client, object)?, messages(object)), (None, Vec::new()), "{name}");
        for (index, row) in rows.iter().enumerate() {
            let starts = row.of.iter().map(|it| it.split_once(' ').unwrap_or((it, "spec")));
            for (_, start) in starts.filter(|&(of, _)| of == name) {
                let path = format!("{start}.{}", row.at);
                for value in row.values.iter().map(Some).chain([None]) {
                    let mutant = mutated(object, &path, value.map(expand));
                    let (refusal, messages) = (server_refusal(client, &mutant)?, messages(&mutant));
                    self.verdicts.entry(index).or_default().push(refusal.is_some());
                    if refusal.is_some() != messages.iter().any(|it| it.contains("API server refuses")) {
                        let value = value.map_or("left out".into(), Value::to_string);
                        let server = refusal.as_deref().unwrap_or("accepted");
                        let both = format!("  server: {server:.300}\n  dryfit: {messages:?}");
                        self.disagreements.push(format!("{name}, {path}: {value}\n{both}"));
                    }
                }
            }
        }
        Ok(())
    }
}

#[test]
fn dryfit_refuses_what_the_api_server_refuses() -> Result<()> {
    let Some(data) = env::var_os("DRYFIT_DATA") else {
        return say("Skipped: DRYFIT_DATA does not name the folder that holds Karpenter's CRDs.");
    };
    if let Err(error) = Programs::find() {
        ensure!(!env::var("CI").is_ok_and(|ci| ci == "true"), error);
        return say(&format!("Skipped: {error}"));
    }
    let objects: BTreeMap<String, BTreeMap<String, Value>> =
        serde_yaml::from_str(include_str!("validation/objects.yaml"))?;
    let rows: Vec<Row> = serde_yaml::from_str(include_str!("validation/mutations.yaml"))?;
    let names: BTreeSet<&str> = objects.values().flat_map(BTreeMap::keys).map(String::as_str).collect();
    for of in rows.iter().flat_map(|row| &row.of) {
        ensure!(of.split(' ').next().is_some_and(|name| names.contains(name)), "no object for {of}");
    }

    let plane = ControlPlane::start(&Components::default())?;
    let (client, mut tally) = (plane.client(), Tally::default());
    for release in RELEASES {
        with_crds(client, &Path::new(&data).join("crds").join(release), || {
            objects[release].iter().try_for_each(|(name, object)| tally.check(client, name, object, &rows))
        })?;
    }

    let all = || tally.verdicts.values().flatten();
    let refused = all().filter(|&&refused| refused).count();
    say(&format!("{} mutations, of which the API server refuses {refused}.", all().count()))?;
    let Tally { verdicts, disagreements } = &tally;
    assert!(disagreements.is_empty(), "{} disagreements:\n{}", disagreements.len(), disagreements.join("\n"));
    let has_both = |index| verdicts[&index].contains(&true) && verdicts[&index].contains(&false);
    let one_sided: Vec<_> =
        (0..rows.len()).filter(|&index| !has_both(index)).map(|index| &rows[index].at).collect();
    assert!(one_sided.is_empty(), "these rows show only one side of their rule: {one_sided:?}");
    Ok(())
}
