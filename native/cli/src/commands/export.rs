//! `dryfit export`: prints the input with only the fields that scheduling reads.

use anyhow::{Result, ensure};
use dryfit_engine::Options;
use dryfit_engine::report::Severity;

use crate::args::ExportArgs;
use crate::sources::{self, Files};
use crate::terminal::Terminal;
use crate::{progress, text};

/// Returns whether all of the input could be read.
pub fn run(args: &ExportArgs, terminal: &Terminal) -> Result<bool> {
    let Files { sources, .. } = Files::read(&[], &sources::or_stdin(&args.inputs.paths)?)?;
    let mut options = Options::default();
    options.set.extend(args.set.iter().cloned());
    let mut export =
        progress::with_bar(&sources, |progress| dryfit_engine::export(&sources, &options, progress));
    // What these point at may be gone from the result, so this is the last chance to see them.
    export.findings.retain(|finding| finding.severity != Severity::Note);
    terminal.complain(|page| text::findings(page, &export.findings, &sources));
    ensure!(export.objects > 0, "Nothing to export: the input has no object that scheduling reads.");
    terminal.verbatim(&export.text)?;
    let has_logs = sources.iter().any(|it| !dryfit_engine::decode_messages(&it.text).messages.is_empty());
    if has_logs {
        let said = "The input's log lines and events are not exported, so the result may plan otherwise.";
        terminal.complain(|page| text::fatal(page, said));
    }
    Ok(super::no_errors(&export.findings) && !has_logs)
}
