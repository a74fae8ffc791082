//! Regenerates the reference pages of findings, and renders `docs/` as a site.

mod markdown;
mod navigation;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{python, shell};

#[derive(clap::Args)]
pub struct Args {
    /// Only render docs/ into SITE/docs, which checks its links
    #[arg(long, value_name = "SITE")]
    render: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    if let Some(site) = &args.render {
        return render(site);
    }
    // The test that checks the pages also writes them, so there is one renderer.
    shell::run(
        shell::cargo()
            .args(["test", "-p", "dryfit-engine", "--test", "reference"])
            .env("DRYFIT_WRITE_DOCS", "1"),
    )
}

/// Writes the docs into `site/docs`. A broken link or anchor is an error.
pub fn render(site: &Path) -> Result<()> {
    let python = python::environment("zensical", "web/docs/requirements.txt")?;
    let project = shell::target_dir()?.join("docs-project");
    stage(&project)?;
    shell::run(Command::new(python).args(["-m", "zensical", "build", "--strict"]).current_dir(&project))
        .context("could not render docs/")?;
    // The first has only absolute URLs, and the second is empty without the site's address.
    let wanted = |name: &str| !["404.html", "sitemap.xml"].contains(&name);
    for (name, bytes) in read_tree(&project.join("site"))?.iter().filter(|(name, _)| wanted(name)) {
        write(&site.join("docs").join(name), bytes)?;
    }
    Ok(())
}

/// Lays out a Zensical project.
fn stage(project: &Path) -> Result<()> {
    if project.exists() {
        fs::remove_dir_all(project)?;
    }
    let root = shell::root();
    let mut pages = BTreeMap::new();
    for (name, bytes) in read_tree(&root.join("docs"))? {
        let staged = project.join("docs").join(&name);
        if name.ends_with(".md") {
            let page = String::from_utf8(bytes)?.replace("\r\n", "\n");
            write(&staged, markdown::for_site(&page).with_context(|| format!("in docs/{name}"))?)?;
            pages.insert(name, page);
        } else if !name.starts_with("demos/") {
            write(&staged, bytes)?;
        }
    }
    for (name, bytes) in read_tree(&root.join("web/docs/theme"))? {
        write(&project.join("theme").join(name), bytes)?;
    }
    fs::copy(root.join("web/icon.svg"), project.join("docs/icon.svg"))?;
    fs::copy(root.join("web/styles/tokens.css"), project.join("docs/tokens.css"))?;

    let (navigation, unlisted) = navigation::of(&pages);
    for page in unlisted {
        eprintln!("warning: docs/{page} has no row in docs/README.md, so it is listed under More");
    }
    let mut config: toml::Table = fs::read_to_string(root.join("web/docs/zensical.toml"))?.parse()?;
    let settings = config.get_mut("project").and_then(|it| it.as_table_mut()).context("no [project]")?;
    settings.insert("nav".into(), navigation);
    write(&project.join("zensical.toml"), toml::to_string(&config)?)
}

/// Every file under a folder, by its path from there.
fn read_tree(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            files.extend(read_tree(&entry.path())?.into_iter().map(|(at, it)| (format!("{name}/{at}"), it)));
        } else {
            files.insert(name, fs::read(entry.path())?);
        }
    }
    Ok(files)
}

fn write(file: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(file.parent().context("no folder")?)?;
    Ok(fs::write(file, bytes)?)
}
