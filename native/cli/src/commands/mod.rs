//! What each command asks of the engine.

mod consolidate;
mod diff;
mod export;
mod fix;

use anyhow::{Result, bail, ensure};
use dryfit_engine::report::{Explanation, Finding, Severity};
use dryfit_engine::{Input, Source};
use wildmatch::WildMatch;

use crate::args::{CodesArgs, Command, Deny, ExplainArgs, PlanArgs, PlanFormat, SimulationArgs, TypesArgs};
use crate::formats::{github, sarif};
use crate::settings::Settings;
use crate::sources::Files;
use crate::terminal::Terminal;
use crate::{codes, text};

/// A type in detail takes half a screen.
const MOST_DETAILED_TYPES: usize = 3;

/// Returns whether every pod is placed and no finding is denied.
pub fn run(command: &Command, terminal: &Terminal) -> Result<bool> {
    match command {
        Command::Plan(args) => plan(args, terminal),
        Command::Explain(args) => explain(args, terminal),
        Command::Types(args) => types(args, terminal),
        Command::Fix(args) => fix::run(args, terminal),
        Command::Diff(args) => diff::run(args, terminal),
        Command::Consolidate(args) => consolidate::run(args, terminal),
        Command::Export(args) => export::run(args, terminal),
        Command::Codes(args) => describe(args, terminal),
    }
}

fn plan(args: &PlanArgs, terminal: &Terminal) -> Result<bool> {
    let mut settings = Settings::with_savings(&args.common, &args.simulation, args.savings, terminal)?;
    settings.options.trace = args.trace;
    let files = settings.files(&args.inputs.paths, terminal)?;
    let input = settings.read(&files.sources);
    if !(args.allow_empty && no_errors(&input.findings())) {
        ensure_usable(&input, &files, &settings, terminal)?;
    }
    let plan = settings.simulate(input)?.plan();
    match args.output {
        PlanFormat::Text => {
            terminal.page(|page| text::plan(page, &plan, &files.sources, settings.config.as_deref()))
        }
        PlanFormat::Json => terminal.json(&plan),
        PlanFormat::Sarif => terminal.json(&sarif::log(&plan, &files)),
        PlanFormat::Github => terminal.verbatim(&github::commands(&plan)),
    }?;
    Ok(warnings_pass(&plan.findings, &settings, terminal) && plan.is_success())
}

fn explain(args: &ExplainArgs, terminal: &Terminal) -> Result<bool> {
    let settings = Settings::new(&args.common, &args.simulation, terminal)?;
    let files = settings.files(&args.inputs.paths, terminal)?;
    let simulation = settings.simulate(read_usable(&files, &settings, terminal)?)?;
    let mut explanation = simulation.explain(&args.query())?;
    let detail = if args.types.is_empty() {
        text::Detail::Funnel
    } else {
        keep_types(&mut explanation, &args.types)?;
        let first = explanation.workloads.iter().flat_map(|workload| &workload.pools).next();
        if let Some(pool) = first.filter(|pool| pool.types.len() <= MOST_DETAILED_TYPES) {
            let mut query = args.query();
            query.types = pool.types.iter().map(|it| it.name.clone()).collect();
            explanation = simulation.explain(&query)?;
        }
        text::Detail::EveryReason
    };
    terminal.print(args.output, &explanation, |page| {
        text::explanation(page, &explanation, detail, &files.sources);
    })?;
    let Explanation { summary, findings, .. } = &explanation;
    Ok(warnings_pass(findings, &settings, terminal) && summary.pending == 0 && no_errors(findings))
}

fn types(args: &TypesArgs, terminal: &Terminal) -> Result<bool> {
    let settings = Settings::new(&args.common, &SimulationArgs::default(), terminal)?;
    let files = settings.files_over(&settings.base, &args.inputs.paths)?;
    let list = settings.simulate(read_usable(&files, &settings, terminal)?)?.types();
    terminal.print(args.output, &list, |page| text::types(page, &list, &files.sources))?;
    Ok(warnings_pass(&list.findings, &settings, terminal) && no_errors(&list.findings))
}

fn describe(args: &CodesArgs, terminal: &Terminal) -> Result<bool> {
    let code = args.code.as_deref().map(codes::find).transpose()?;
    terminal.page(|page| match code {
        Some(code) => text::code(page, code),
        None => text::codes(page),
    })?;
    Ok(true)
}

fn no_errors(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.severity != Severity::Error)
}

/// Says so if they do not, since the verdict alone would not explain the exit status.
fn warnings_pass(findings: &[Finding], settings: &Settings, terminal: &Terminal) -> bool {
    let warnings = findings.iter().filter(|finding| finding.severity == Severity::Warning).count();
    let denied = settings.deny == Deny::Warnings && warnings > 0;
    if denied {
        terminal.complain(|page| text::denied(page, warnings));
    }
    !denied
}

fn read_usable(files: &Files, settings: &Settings, terminal: &Terminal) -> Result<Input> {
    let input = settings.read(&files.sources);
    ensure_usable(&input, files, settings, terminal)?;
    Ok(input)
}

/// An object that is refused leaves nothing to plan, but there is a fault to report and to fix.
fn is_usable(input: &Input) -> bool {
    let is_refusal =
        |it: &Finding| it.severity == Severity::Error && it.locations.iter().any(|at| !at.object.is_empty());
    !input.is_empty() || input.findings().iter().any(is_refusal)
}

fn ensure_usable(input: &Input, files: &Files, settings: &Settings, terminal: &Terminal) -> Result<()> {
    if settings.has_cluster() {
        ensure!(
            is_usable(input),
            "Nothing to plan: no workload, Pod, Node, NodePool or EC2NodeClass was read from the cluster."
        );
    }
    // Base files must not hide that the command before the pipe printed nothing.
    let is_blank = |source: &Source| source.text.trim().is_empty();
    if !files.inputs().is_empty() && (!is_usable(input) || files.inputs().iter().all(is_blank)) {
        let findings = settings.read(files.inputs()).findings();
        terminal.complain(|page| text::findings(page, &findings, files.inputs()));
        let place = if let [only] = files.inputs() { &only.name } else { "the input" };
        bail!("Nothing to plan: no workload, Pod, Node, NodePool or EC2NodeClass was read from {place}.");
    }
    Ok(())
}

fn keep_types(explanation: &mut Explanation, globs: &[String]) -> Result<()> {
    let patterns: Vec<WildMatch> = globs.iter().map(|glob| WildMatch::new(glob)).collect();
    for pool in explanation.workloads.iter_mut().flat_map(|workload| &mut workload.pools) {
        pool.types.retain(|it| patterns.iter().any(|pattern| pattern.matches(&it.name)));
        for (glob, pattern) in globs.iter().zip(&patterns) {
            ensure!(
                pool.types.iter().any(|it| pattern.matches(&it.name)),
                "No instance type in {} matches \"{glob}\". Write it like m5.large or 'm5.*'.",
                explanation.region
            );
        }
    }
    Ok(())
}
