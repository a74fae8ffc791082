//! `dryfit-controller snapshot`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dryfit_engine::catalog::{Catalog, PriceSource};
use indicatif::HumanCount;
use tempfile::NamedTempFile;

use super::{Progress, fetch};
use crate::aws::{Clients, Options};

#[derive(Clone, Debug, clap::Args)]
#[group(id = "snapshot")]
// These two are about launches.
#[command(mut_arg("disable_dry_run", |it| it.hide(true)), mut_arg("aws_visibility_delay", |it| it.hide(true)))]
pub struct Args {
    /// Where to write the snapshot. One that is there supplies the last known prices
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Show no progress
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub aws: Options,
}

pub async fn run(args: Args) -> Result<()> {
    let clients = Clients::connect(&args.aws).await?;
    let name = args.out.display();
    // A link is followed, not replaced.
    let path = fs::canonicalize(&args.out).or_else(|_| std::path::absolute(&args.out))?;
    let last = read_last(&path, clients.region()).with_context(|| format!("{name} is left as it is"))?;
    // Better to learn this now than after the calls.
    scratch_beside(&path).with_context(|| format!("cannot write {name}"))?;

    let progress = if args.quiet { Progress::hidden() } else { Progress::shown() };
    let fetched = fetch(&clients, last.as_ref(), &progress).await.with_context(|| match last {
        Some(_) => format!("{name} is left as it is"),
        None => format!("{name} was not written"),
    })?;
    replace(&path, &fetched.catalog.to_string()).with_context(|| format!("cannot write {name}"))?;
    fetched.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    fetched.notes.iter().for_each(|note| eprintln!("note: {note}"));

    let catalog = &fetched.catalog;
    let count = |source| {
        let offerings = catalog.types.iter().flat_map(|it| &it.offerings);
        HumanCount(offerings.filter(|it| it.price_source == source).count() as u64)
    };
    println!(
        "Wrote {name}: {} types in {} zones of {}. Prices in {}: {} listed, {} estimated, {} unpublished.",
        HumanCount(catalog.types.len() as u64),
        catalog.zones.len(),
        catalog.region,
        catalog.currency,
        count(PriceSource::Listed),
        count(PriceSource::Estimated),
        count(PriceSource::Unpublished),
    );
    Ok(())
}

/// Only a snapshot of the same region is ever replaced.
fn read_last(path: &Path, region: &str) -> Result<Option<Catalog>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        found => ensure!(found?.is_file(), "it is not a regular file"),
    }
    let text = fs::read_to_string(path)?;
    if text.is_empty() {
        return Ok(None);
    }
    let last =
        Catalog::parse(&text).context("it does not read as a snapshot; remove it, or name another file")?;
    ensure!(last.region == region, "it is a snapshot of {}; remove it, or name another file", last.region);
    Ok(Some(last))
}

fn scratch_beside(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| folder.is_dir()).context("its folder does not exist")?;
    // Unlike a temporary file's, these permissions follow the umask.
    Ok(tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?)
}

/// A reader sees the old file or the new one, whenever this is stopped.
fn replace(path: &Path, text: &str) -> Result<()> {
    let mut scratch = scratch_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        scratch.as_file().set_permissions(old.permissions())?;
    }
    scratch.write_all(text.as_bytes())?;
    scratch.as_file().sync_all()?;
    scratch.persist(path)?;
    Ok(())
}
