//! `cargo xtask catalog`: builds the snapshots from two pinned packages and `facts.toml`.

#[cfg(test)]
mod accuracy;
mod facts;
mod moto;
mod prices;
mod region;
mod wheel;

use std::fs;

use anyhow::{Context, Result, ensure};
use dryfit_engine::catalog::{Catalog, REGIONS};

use crate::shell::root;

#[derive(clap::Args)]
pub struct Args {
    /// Write nothing, and fail if a snapshot differs from what would be written
    #[arg(long)]
    pub check: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let facts = facts::Facts::load()?;
    let mut moto = wheel::MOTO.open()?;
    let types = moto::instance_types(&mut moto)?;
    let prices = prices::Prices::load(&mut wheel::LIBCLOUD.open()?, &types, &facts)?;

    let mut stale = Vec::new();
    for region in REGIONS {
        let text = region::build(region, &mut moto, &types, &prices, &facts)
            .with_context(|| format!("building {}", region.code))?
            .to_string();
        Catalog::parse(&text).with_context(|| format!("reading back {}", region.code))?;
        let path = root().join(format!("catalog-snapshots/{}.txt", region.code));
        if fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            continue;
        }
        stale.push(region.code);
        if !args.check {
            fs::write(&path, text).with_context(|| format!("writing {}", path.display()))?;
        }
    }
    ensure!(
        !args.check || stale.is_empty(),
        "these snapshots differ from their sources: {}. Run `cargo xtask catalog`.",
        stale.join(", ")
    );
    println!("{} snapshots of {} types; {} rewritten", REGIONS.len(), types.len(), stale.len());
    Ok(())
}

/// The part of a type's name before the dot.
fn family(name: &str) -> &str {
    name.split_once('.').map_or(name, |(family, _)| family)
}
