//! The largest inputs: a whole cluster's dump, and one past each limit. Each is run once.
//!
//! They are streamed to disk, since a child's peak memory is never below that of its parent.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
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
    let mut measure = |name, endless: Option<&str>, (seconds, megabytes): Target| -> Result<String> {
        let Run { wall, user, peak, complaint, .. } = plan(binary, &path, endless)?;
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

    for (name, format) in
        [("dump-yaml", Format::Yaml), ("dump-crlf", Format::Crlf), ("dump-json", Format::Json)]
    {
        let mut file = BufWriter::new(File::create(&path)?);
        file.write_all(pool.as_bytes())?;
        let deployments = dump::write(&mut file, format, DUMP_BYTES)?;
        file.flush()?;
        measure(name, None, OF_A_DUMP)?;
        let placed = summary(&path)?.scheduled;
        ensure!(
            placed == deployments * dump::MISSING,
            "{name} placed {placed} pods of {deployments} Deployments"
        );
    }

    let mut refusal = |name, endless: Option<&str>, word: &str| -> Result<()> {
        let said = measure(name, endless, OF_A_REFUSAL)? + &fs::read_to_string(&report)?;
        ensure!(said.contains(word), "{name} was not refused with {word:?}: {said}");
        Ok(())
    };
    File::create(&path)?.set_len(MOST_BYTES + 1)?;
    refusal("too-many-bytes", None, "at most")?;
    refusal("endless-pipe", Some(&log_lines()), "pipe")?;
    let mut file = BufWriter::new(File::create(&path)?);
    let message = "Pulled the image. ".repeat(24);
    for index in 0..=MOST_OBJECTS {
        writeln!(file, "---\napiVersion: v1\nkind: Event\nmetadata: {{name: n{index}}}\nmessage: {message}")?;
    }
    file.flush()?;
    refusal("too-many-objects", None, "1000000 objects")?;
    let doubling = (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    for (name, text, word) in [
        ("too-deep", "[".repeat(1_000_000), "input-too-large"),
        ("too-many-aliases", format!("a0: &a0 x\n{}", doubling.collect::<String>()), "input-too-large"),
        ("too-many-pods", pool + &manifests::deployments(100, MOST_PODS + 1), "too-many-pods"),
    ] {
        fs::write(&path, text)?;
        refusal(name, None, word)?;
    }
    Ok(missed)
}

/// Lines of a log, which unlike a run of one byte take some work to compress.
fn log_lines() -> String {
    let line = |count: u64| {
        let id = count.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        format!(
            r#"{{"level":"INFO","time":"2026-01-02T03:04:05.{:03}Z","logger":"controller","message":"registered nodeclaim","controller":"nodeclaim.lifecycle","NodeClaim":{{"name":"general-{count}"}},"reconcileID":"{id:016x}"}}"#,
            count % 1000
        ) + "\n"
    };
    (0..5000).map(line).collect()
}

pub struct Run {
    pub status: Option<i32>,
    pub wall: Duration,
    pub user: Duration,
    /// Resident bytes.
    pub peak: u64,
    /// Standard error.
    pub complaint: String,
}

/// The report is left beside `path`. Given `endless` text, it reads that over and over from a pipe.
pub fn plan(binary: &Path, path: &Path, endless: Option<&str>) -> Result<Run> {
    let (report, errors) = (path.with_extension("json"), path.with_extension("log"));
    let mut command = Command::new(binary);
    command.arg("plan").arg(endless.map_or(path, |_| Path::new("-"))).args([
        "--region",
        "us-east-1",
        "-o",
        "json",
    ]);
    command.stdin(Stdio::piped()).stdout(File::create(report)?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    if let Some((mut pipe, text)) = child.stdin.take().zip(endless) {
        while pipe.write_all(text.as_bytes()).is_ok() {}
    }
    let exit = child.wait4()?;
    let (wall, usage) = (start.elapsed(), exit.rusage);
    let complaint = fs::read_to_string(errors)?;
    Ok(Run { status: exit.status.code(), wall, user: usage.utime, peak: usage.maxrss, complaint })
}
