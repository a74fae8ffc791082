//! Measures `dryfit types` against Karpenter's instance type reference, in the folder `DRYFIT_DATA`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::{items, piped};

const REFERENCE: &str = "reference-instance-types.csv.gz";
const SCORED: [&str; 6] = ["cpu", "memory", "ephemeral-storage", "pods", "nvidia.com/gpu", "amd.com/gpu"];

type Row = BTreeMap<String, String>;

fn reference() -> Option<Vec<Row>> {
    let Some(folder) = std::env::var_os("DRYFIT_DATA") else {
        // The harness would hide an `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped the check against {REFERENCE}: DRYFIT_DATA is unset");
        return None;
    };
    let path = PathBuf::from(folder).join(REFERENCE);
    let file = File::open(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    Some(csv::Reader::from_reader(GzDecoder::new(file)).deserialize().map(Result::unwrap).collect())
}

/// In thousandths, so that `1Gi` equals `1024Mi`. An absent resource is 0.
fn amount(quantity: &str) -> i128 {
    let digits = quantity.trim_end_matches(char::is_alphabetic);
    let unit = match &quantity[digits.len()..] {
        "m" => 1,
        "" => 1000,
        "Ki" => 1000 << 10,
        "Mi" => 1000 << 20,
        "Gi" => 1000 << 30,
        "Ti" => 1000 << 40,
        other => panic!("unknown suffix {other}"),
    };
    if digits.is_empty() { 0 } else { digits.parse::<i128>().unwrap() * unit }
}

/// How a type differs from its row in one column, if it does.
fn difference(ours: &Value, row: &Row, column: &str) -> Option<String> {
    let resource = column.strip_prefix("allocatable:");
    let value = resource.map_or(&ours["labels"][column], |resource| &ours["allocatable"][resource]);
    let (ours, theirs) = (value.as_str().unwrap_or_default(), &row[column]);
    let same = if resource.is_some() { amount(ours) == amount(theirs) } else { ours == theirs };
    (!same).then(|| format!("{ours:?}, not {theirs:?}"))
}

#[test]
fn types_agree_with_the_karpenter_reference() {
    let Some(rows) = reference() else { return };
    let list = piped("types --region us-east-1 -o json", "").json();
    let types = items(&list["types"]);
    let find = |row: &Row| types.iter().find(|it| it["name"] == row["instance_type"]);
    let shared: Vec<(&Value, &Row)> = rows.iter().filter_map(|row| Some((find(row)?, row))).collect();
    println!("{} types here, {} in the reference, {} in both", types.len(), rows.len(), shared.len());
    assert!(shared.len() * 10 >= rows.len() * 9, "too few types to compare");
    let share = |differing: usize| 100.0 * (1.0 - differing as f64 / shared.len() as f64);

    for column in rows[0].keys().filter(|column| *column != "instance_type") {
        let differing = shared.iter().filter_map(|(ours, row)| {
            Some(format!("{} has {}", row["instance_type"], difference(ours, row, column)?))
        });
        let differing: Vec<String> = differing.collect();
        let example = differing.first().map(|first| format!("; {} differ: {first}", differing.len()));
        println!("{column}: {:.1}%{}", share(differing.len()), example.unwrap_or_default());
    }

    let mut differing = 0;
    for (ours, row) in &shared {
        let how = |resource| {
            Some(format!("{resource} {}", difference(ours, row, &format!("allocatable:{resource}"))?))
        };
        let differences: Vec<String> = SCORED.into_iter().filter_map(how).collect();
        if !differences.is_empty() {
            differing += 1;
            println!("{}: {}", row["instance_type"], differences.join("; "));
        }
    }
    let agreeing = shared.len() - differing;
    println!(
        "CPU, memory, storage, pods and GPUs: {agreeing} of {} ({:.2}%)",
        shared.len(),
        share(differing)
    );
    assert!(share(differing) >= 99.0);
}
