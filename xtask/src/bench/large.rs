//! The largest inputs: a whole cluster's dump, and one past each limit. Each is run once.
//!
//! They are streamed to disk, since a child's peak memory is never below that of its parent.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dryfit_engine::limits::{MOST_BYTES, MOST_OBJECTS, MOST_PODS};
use wait4::Wait4;

use super::dump::{self, Format};
use super::{MEGABYTE, manifests, summary};

const DUMP_BYTES: usize = 200_000_000;
/// Seconds and megabytes.
type Target = (u64, u64);
const OF_A_DUMP: Target = (15, 1000);
const OF_A_REFUSAL: Target = (1, 200);

/// Returns the names of those that miss their target.
pub fn run(binary: &Path, folder: &Path) -> Result<Vec<&'static str>> {
    println!("\nbenchmark                wall    user CPU  peak memory  target");
    let (mut missed, path) = (Vec::new(), folder.join("large.txt"));
    let (report, mut pool) = (path.with_extension("json"), manifests::pool(None));
    pool.push_str("---\n");
    let mut measure = |name, input: &Path, (seconds, megabytes): Target| -> Result<String> {
        let (wall, user, peak, complaint) = plan(binary, input, &report)?;
        let met = wall.as_secs() < seconds && peak < megabytes * MEGABYTE;
        println!(
            "{name:<18} {:>8.2} s {:>9.2} s {:>9} MB  {seconds} s, {megabytes} MB: {}",
            wall.as_secs_f64(),
            user.as_secs_f64(),
            peak.div_ceil(MEGABYTE),
            if met { "met" } else { "MISSED" }
        );
        missed.extend((!met).then_some(name));
        Ok(complaint)
    };

    for (name, format) in [("dump-yaml", Format::Yaml), ("dump-json", Format::Json)] {
        let mut file = BufWriter::new(File::create(&path)?);
        file.write_all(pool.as_bytes())?;
        let deployments = dump::write(&mut file, format, DUMP_BYTES)?;
        file.flush()?;
        measure(name, &path, OF_A_DUMP)?;
        let placed = summary(&path)?.scheduled;
        ensure!(
            placed == deployments * dump::MISSING,
            "{name} placed {placed} pods of {deployments} Deployments"
        );
    }

    let mut refusal = |name, input: &Path, word: &str| -> Result<()> {
        let said = measure(name, input, OF_A_REFUSAL)? + &fs::read_to_string(&report)?;
        ensure!(said.contains(word), "{name} was not refused with {word:?}: {said}");
        Ok(())
    };
    File::create(&path)?.set_len(MOST_BYTES + 1)?;
    refusal("too-many-bytes", &path, "at most")?;
    refusal("endless-pipe", Path::new("-"), "pipe")?;
    let mut file = BufWriter::new(File::create(&path)?);
    for index in 0..=MOST_OBJECTS {
        writeln!(file, "---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: n{index}}}")?;
    }
    file.flush()?;
    refusal("too-many-objects", &path, "input-too-large")?;
    let doubling = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    for (name, text, word) in [
        ("too-deep", "[".repeat(1_000_000), "input-too-large"),
        ("too-many-aliases", format!("a0: &a0 x\n{}", doubling.collect::<String>()), "input-too-large"),
        ("too-many-pods", pool + &manifests::deployments(100, MOST_PODS + 1), "too-many-pods"),
    ] {
        fs::write(&path, text)?;
        refusal(name, &path, word)?;
    }
    Ok(missed)
}

/// Wall time, user time, peak resident bytes and standard error. Standard input never ends.
fn plan(binary: &Path, input: &Path, report: &Path) -> Result<(Duration, Duration, u64, String)> {
    let errors = report.with_extension("log");
    let mut command = Command::new(binary);
    command.arg("plan").arg(input).args(["--region", "us-east-1", "-o", "json"]);
    command.stdin(Stdio::piped()).stdout(File::create(report)?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    if let Some(pipe) = child.stdin.take().filter(|_| input == Path::new("-")) {
        // It ends with an error, when the child stops reading.
        let _ = io::copy(&mut io::repeat(b'#'), &mut BufWriter::with_capacity(1 << 16, pipe));
    }
    let exit = child.wait4()?;
    Ok((start.elapsed(), exit.rusage.utime, exit.rusage.maxrss, fs::read_to_string(errors)?))
}
