//! `dryfit export`: prints the input with only the fields that scheduling reads.

use anyhow::{Result, ensure};
use dryfit_engine::Options;
use dryfit_engine::report::Severity;

use crate::args::ExportArgs;
use crate::cluster::Cluster;
use crate::sources::{self, Files};
use crate::terminal::Terminal;
use crate::{progress, text};

/// Returns whether all of the input could be read.
pub fn run(args: &ExportArgs, terminal: &Terminal) -> Result<bool> {
    let sources = if args.cluster.is_asked() {
        ensure!(args.inputs.paths.is_empty(), "Export the cluster or files, not both at once.");
        vec![Cluster::connect(&args.cluster)?.objects(terminal)?]
    } else {
        Files::read(&[], &sources::or_stdin(&args.inputs.paths, false)?)?.sources
    };
    let mut options = Options::default();
    options.set.extend(args.set.iter().cloned());
    let mut export =
        progress::with_bar(&sources, |progress| dryfit_engine::export(&sources, &options, progress));
    // What these point at may be gone from the result, so this is the last chance to see them.
    export.findings.retain(|finding| finding.severity != Severity::Note);
    terminal.complain(|page| text::findings(page, &export.findings, &sources));
    ensure!(
        export.objects > 0,
        "Nothing to export: the input has no object that scheduling reads, and no log message."
    );
    terminal.verbatim(&export.text)?;
    Ok(super::no_errors(&export.findings))
}
