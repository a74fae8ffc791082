//! Text that would make a careless reader look back or ahead over everything, at two sizes.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{MEGABYTE, large};

const SIZES: [usize; 2] = [1_000_000, 4_000_000];
/// In proportion, time and memory grow 4 times, and by the square 16 times.
const MOST_GROWTH: f64 = 6.0;
/// A shorter time is mostly noise.
const LEAST_TIME: Duration = Duration::from_millis(50);

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers: [{name: main}]\n  nodeSelector:\n";

/// A name, the start of the text, and what is repeated after it. `@` counts the repeats.
const SHAPES: &[(&str, &str, &str)] = &[
    ("empty-fences", "", "```yaml\n"),
    ("fenced-objects", "", "See:\n```yaml\napiVersion: v1\nkind: Namespace\nmetadata: {name: n@}\n```\n"),
    ("open-heredocs", "", "cat <<EOF@\nkind: Pod\n"),
    ("heredocs-in-line", "", "<<-EOF "),
    ("quotation-marks", "", "> "),
    ("open-json", "", "{\"kind\": \"Pod\",\n"),
    ("json-in-line", "", "{\"kind\":\"A\"}"),
    ("placeholders", POD, "    k@: ${v@}\n"),
    ("placeholder-line", "kind: Pod\nspec: ", "{{ a }}"),
    ("open-placeholders", "kind: Pod\nspec: ", "${{{%<a"),
    ("open-conditions", POD, "{{- if a }}\n    k@: b\n"),
    ("open-tags", POD, "{{ a\n"),
    ("curly-quotes", POD, "\tk@:\u{a0}“b”\n"),
    ("broken-documents", "", "kind: Pod\nspec: [\n---\n"),
    ("log-openings", "", "could not schedule pod\n"),
    ("openings-in-line", "", "incompatible with nodepool \"a@\", "),
    ("openings-in-json", "{\"error\":\"", "0/@ nodes are available: \\\""),
    ("wrapped-openings", "message: could not schedule pod,\n", "  did not tolerate a@=b:NoSchedule;\n"),
    (
        "distinct-messages",
        "",
        "{\"Pod\":\"a/b@\",\"error\":\"could not schedule pod, did not tolerate a@=b:NoSchedule\"}\n",
    ),
];

/// Returns the names of those that grow too fast.
pub fn run(binary: &Path, folder: &Path) -> Result<Vec<&'static str>> {
    println!("\nbenchmark          user CPU at 1 MB and 4 MB  peak memory   at most {MOST_GROWTH} times");
    let (mut missed, path) = (Vec::new(), folder.join("hostile.txt"));
    for &(name, start, repeated) in SHAPES {
        let measure = |size| -> Result<(Duration, u64)> {
            write(&path, start, repeated, size)?;
            let run = large::plan(binary, &path, None)?;
            ensure!(matches!(run.status, Some(0..=2)), "{name} crashed: {}", run.complaint);
            Ok((run.user, run.peak))
        };
        let (small, large) = (measure(SIZES[0])?, measure(SIZES[1])?);
        let growth = large.0.div_duration_f64(small.0.max(LEAST_TIME)).max(large.1 as f64 / small.1 as f64);
        let met = growth <= MOST_GROWTH;
        println!(
            "{name:<18} {:>10.2} s {:>10.2} s {:>4} MB {:>4} MB  {growth:.1}: {}",
            small.0.as_secs_f64(),
            large.0.as_secs_f64(),
            small.1.div_ceil(MEGABYTE),
            large.1.div_ceil(MEGABYTE),
            if met { "met" } else { "MISSED" }
        );
        missed.extend((!met).then_some(name));
    }
    fs::remove_file(path)?;
    Ok(missed)
}

fn write(path: &Path, start: &str, repeated: &str, size: usize) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(start.as_bytes())?;
    // Every count has as many digits, so that the repeats grow as the size does.
    let copy = |count: usize| repeated.replace('@', &format!("{count:06}"));
    for count in 0..size / copy(0).len() {
        file.write_all(copy(count).as_bytes())?;
    }
    Ok(file.flush()?)
}
