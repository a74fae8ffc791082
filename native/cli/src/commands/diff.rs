//! `dryfit diff`: plans both sides, and prints what differs.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use dryfit_engine::{Error, Input, Simulation, stray_text};

use super::{ensure_usable, is_usable, warnings_pass};
use crate::args::{DiffArgs, DiffFormat};
use crate::config::Config;
use crate::formats::markdown;
use crate::settings::Settings;
use crate::sources::{self, Files};
use crate::terminal::Terminal;
use crate::text;

/// Returns whether the change makes nothing worse.
pub fn run(args: &DiffArgs, terminal: &Terminal) -> Result<bool> {
    let (old, new) = match &args.new {
        Some(new) => (Some(args.old.as_path()), new),
        None if args.common.cluster.is_asked() => (None, &args.old),
        None => bail!("Give <OLD> and <NEW>, or compare with the cluster: dryfit diff --cluster NEW"),
    };
    ensure!(
        !(old.is_some_and(sources::is_stdin) && sources::is_stdin(new)),
        "Only one of OLD and NEW can be standard input."
    );
    let settings = Settings::new(&args.common, &args.simulation, terminal)?;
    let old_files = old.map_or_else(|| settings.files_over(&[], &[]), |old| read(old, args, &settings))?;
    let new_files = read(new, args, &settings)?;
    let (old, new) = (settings.read(&old_files.sources), settings.read(&new_files.sources));
    // One side may be empty: the change adds the first manifest, or takes the last away.
    if args.new.is_none() {
        ensure_usable(&new, &new_files, &settings, terminal)?;
    } else if !is_usable(&old) {
        ensure_usable(&new, &new_files, &settings, terminal)?;
        ensure!(is_usable(&new), "Nothing to compare: neither side holds a manifest.");
    }
    [&old_files, &new_files].into_iter().try_for_each(|files| ensure_manifests(files, &settings))?;

    let (mut old_settings, mut new_settings) = (settings.clone(), settings.clone());
    if old.is_empty() {
        old_settings.options.region = Some(new.region(&settings.options));
    } else if new.is_empty() {
        new_settings.options.region = Some(old.region(&settings.options));
    }
    let (old, new) = (simulate(&old, &mut old_settings)?, simulate(&new, &mut new_settings)?);
    for id in settings.options.scale.keys() {
        let is_known = [&old_settings, &new_settings].iter().any(|it| it.options.scale.contains_key(id));
        ensure!(is_known, "There is no scalable workload \"{id}\" on either side.");
    }

    let diff = dryfit_engine::diff(&old, &new);
    match args.output {
        DiffFormat::Text => terminal.page(|page| text::diff(page, &diff, &new_files.sources)),
        DiffFormat::Json => terminal.json(&diff),
        DiffFormat::Markdown => terminal.verbatim(&markdown::diff(&diff, &new_files.sources)),
    }?;
    Ok(warnings_pass(&diff.new_findings, &settings, terminal) && !diff.worse)
}

/// A side in another checkout has that checkout's base files, or a change to them would not show.
fn read(side: &Path, args: &DiffArgs, settings: &Settings) -> Result<Files> {
    let searches = args.common.config.is_none() && !args.common.no_config && !sources::is_stdin(side);
    let own = if searches { Config::nearest(side)? } else { None };
    let is_bare = side.is_dir() && sources::manifests_in(side)?.is_empty();
    let inputs = if is_bare { Vec::new() } else { vec![side.into()] };
    settings.files_over(own.as_ref().map_or(&settings.base, |config| &config.base), &inputs)
}

/// Text that names no kind is a renderer's error or the wrong file. It must not read as "all removed".
fn ensure_manifests(files: &Files, settings: &Settings) -> Result<()> {
    let inputs = files.inputs();
    if let Some(source) = stray_text(inputs) {
        ensure!(
            is_usable(&settings.read(inputs)),
            "Nothing to compare: {} holds text but no manifest. If that side has none, give an empty file.",
            source.name
        );
    }
    Ok(())
}

/// Drops each `--scale` for a workload that this side lacks.
fn simulate(input: &Input, settings: &mut Settings) -> Result<Simulation> {
    loop {
        let result = settings.simulate(input.clone());
        match result.as_ref().err().and_then(|error| error.downcast_ref()) {
            Some(Error::Unknown { name, .. }) if settings.options.scale.remove(name).is_some() => {}
            _ => return result,
        }
    }
}
