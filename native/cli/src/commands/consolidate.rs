//! `dryfit consolidate`: what Karpenter would remove or replace, and why the other nodes stay.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use dryfit_engine::Time;
use dryfit_engine::report::Consolidation;

use super::{no_errors, read_usable, warnings_pass};
use crate::args::ConsolidateArgs;
use crate::settings::Settings;
use crate::terminal::Terminal;
use crate::text;

/// Returns whether every pod keeps a place, and no finding is denied.
pub fn run(args: &ConsolidateArgs, terminal: &Terminal) -> Result<bool> {
    let settings = Settings::new(&args.common, &args.simulation, terminal)?;
    let files = settings.files(&args.inputs.paths, terminal)?;
    let mut simulation = settings.simulate(read_usable(&files, &settings, terminal)?)?;
    let now = || Time(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_secs() as i64));
    let mut report = simulation.consolidate(args.at.unwrap_or_else(now));
    let passes = no_errors(&report.findings) && report.actions.iter().all(|it| it.stranded.is_empty());
    keep_nodes(&mut report, &args.nodes)?;
    terminal.print(args.output, &report, |page| {
        text::consolidation(page, &report, !args.nodes.is_empty(), &files.sources)
    })?;
    Ok(warnings_pass(&report.findings, &settings, terminal) && passes)
}

fn keep_nodes(report: &mut Consolidation, names: &[String]) -> Result<()> {
    for name in names {
        let known = || report.before.iter().chain(&report.after).map(|it| &it.name);
        ensure!(
            known().any(|it| it == name),
            "There is no node \"{name}\", or it is going already. The input has {}.",
            if report.before.is_empty() {
                "none".into()
            } else {
                text::words::list(report.before.iter().map(|it| &it.name), 5)
            }
        );
    }
    if !names.is_empty() {
        report.kept.retain(|it| names.contains(&it.node));
        report.actions.retain(|it| it.nodes.iter().any(|node| names.contains(node)));
    }
    Ok(())
}
