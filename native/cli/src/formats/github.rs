//! Workflow commands, which GitHub Actions turns into annotations on a pull request.

use std::path::Path;

use dryfit_engine::report::{Finding, Location, Plan, Severity};

use crate::escape::{visible, without_command};
use crate::text::{self, Page, words};
use crate::{paths, sources};

/// A command for each finding, then the verdict for whoever reads the log.
pub fn commands(plan: &Plan) -> String {
    let commands: String = plan.findings.iter().map(command).collect();
    commands + &Page::plain(usize::MAX, |page| text::verdict(page, &plan.summary, &plan.findings))
}

fn command(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let anchor = finding.locations.iter().find(|it| !it.related && sources::is_file(&it.file));
    let mut properties = anchor.map(place).unwrap_or_default();
    properties.push(format!("title={}", property(&format!("dryfit {}", finding.code))));

    let mut lines: Vec<String> = finding.message.lines().map(String::from).collect();
    let cited = if anchor.is_some() { "Also at" } else { "At" };
    for (lead, related) in [(cited, false), ("Compare with", true)] {
        let others = finding.locations.iter().filter(|&it| it.related == related && Some(it) != anchor);
        lines.extend(words::places(others).map(|places| format!("{lead} {places}")));
    }
    for (position, fix) in finding.fixes.iter().enumerate() {
        lines.push(format!("{}: {}", if position == 0 { "Fix" } else { "Or" }, words::fix(fix)));
    }
    let message: Vec<String> = lines.iter().map(|line| data(line)).collect();
    format!("::{level} {}::{}\n", properties.join(","), message.join("%0A"))
}

fn place(location: &Location) -> Vec<String> {
    let Location { file, line, column, end_line, end_column, .. } = location;
    let file = paths::with_slashes(&paths::from_repository(Path::new(file)));
    let mut properties =
        vec![format!("file={}", property(&file)), format!("line={line}"), format!("endLine={end_line}")];
    // GitHub refuses columns on a span of several lines.
    if line == end_line {
        properties.extend([format!("col={column}"), format!("endColumn={end_column}")]);
    }
    properties
}

/// The runner decodes a message and prints it in the log, so encoding alone would not be enough.
fn data(line: &str) -> String {
    without_command(&visible(line)).replace('%', "%25")
}

fn property(value: &str) -> String {
    data(value).replace(':', "%3A").replace(',', "%2C")
}
