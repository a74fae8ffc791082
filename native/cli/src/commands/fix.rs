//! `dryfit fix`: applies fixes, and prints or writes the result.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{read_usable, warnings_pass};
use crate::args::FixArgs;
use crate::formats::{patch, stream};
use crate::replace::{self, Replacement};
use crate::settings::Settings;
use crate::sources;
use crate::terminal::Terminal;
use crate::text;

/// Returns whether the fixed input would pass `dryfit plan`.
pub fn run(args: &FixArgs, terminal: &Terminal) -> Result<bool> {
    let paths = &args.inputs.paths;
    ensure!(
        !args.write || !(paths.is_empty() || paths.iter().any(|path| sources::is_stdin(path))),
        "--write replaces files, and standard input is not one. Name the files or folders, or leave \
         --write out to print the result."
    );
    ensure!(
        !(paths.is_empty() && args.common.cluster.is_asked()),
        "`fix` edits files, and never the cluster. Name the files, or see the fixes in `dryfit plan --cluster`."
    );
    let mut settings = Settings::new(&args.common, &args.simulation, terminal)?;
    let files = settings.files(paths, terminal)?;
    settings.options.fixes = dryfit_engine::Effort::Thorough;
    settings.options.read_only = files.sources[..files.base].iter().map(|it| it.name.clone()).collect();
    let input = read_usable(&files, &settings, terminal)?;
    let catalog = settings.catalog(&input)?;
    let fixed = dryfit_engine::fix(input, catalog, &settings.options, args.assume || !args.write)?;

    let results = || files.sources.iter().zip(&files.paths).zip(&fixed.texts).skip(files.base);
    let changed = results().filter(|((source, _), text)| *source.text != **text);
    let mut written: Vec<&Path> = Vec::new();
    if args.write {
        let replacements: Vec<Replacement> = changed
            .filter_map(|((source, path), new)| {
                Some(Replacement { path: path.as_ref()?, old: &source.text, new })
            })
            .collect();
        replace::all(&replacements)?;
        written.extend(replacements.iter().map(|it| it.path));
    } else if args.diff {
        let patches = changed.map(|((source, path), new)| patch::unified(path.as_deref(), &source.text, new));
        terminal.verbatim(&patches.collect::<String>())?;
    } else {
        let texts: Vec<_> =
            results().map(|((source, _), text)| (source.name.as_str(), text.as_str())).collect();
        terminal.verbatim(&stream::join(&texts))?;
    }
    terminal
        .complain(|page| text::fixed(page, &fixed, &files.sources, &written, &settings.options.read_only));
    Ok(warnings_pass(&fixed.plan.findings, &settings, terminal) && fixed.plan.is_success())
}
