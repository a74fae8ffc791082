//! What each command asks of the engine.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use dryfit_engine::catalog::Region;
use dryfit_engine::report::{Explanation, Finding, Severity};
use dryfit_engine::{Catalog, Input, Options, Simulation, Source};
use wildmatch::WildMatch;

use crate::args::{Command, Common, ExplainArgs, PlanArgs};
use crate::terminal::Terminal;
use crate::{sources, text};

/// Returns whether every pod is placed and no finding is an error.
pub fn run(command: &Command, terminal: &Terminal) -> Result<bool> {
    match command {
        Command::Plan(args) => plan(args, terminal),
        Command::Explain(args) => explain(args, terminal),
        Command::Types(args) => types(args, terminal),
    }
}

fn plan(args: &PlanArgs, terminal: &Terminal) -> Result<bool> {
    let sources = sources::read_or_stdin(&args.common.inputs)?;
    let plan = simulate(&sources, &args.common, args.options(), terminal)?.plan();
    terminal.print(args.common.output, &plan, |page| text::plan(page, &plan, &sources))?;
    Ok(plan.is_success())
}

fn explain(args: &ExplainArgs, terminal: &Terminal) -> Result<bool> {
    let sources = sources::read_or_stdin(&args.common.inputs)?;
    let simulation = simulate(&sources, &args.common, args.options(), terminal)?;
    let mut explanation = simulation.explain(&args.query())?;
    let detail = if args.types.is_empty() {
        text::Detail::Funnel
    } else {
        keep_types(&mut explanation, &args.types)?;
        text::Detail::EveryReason
    };
    terminal.print(args.common.output, &explanation, |page| {
        text::explanation(page, &explanation, detail, &sources);
    })?;
    Ok(explanation.summary.pending == 0 && no_errors(&explanation.findings))
}

fn types(args: &Common, terminal: &Terminal) -> Result<bool> {
    let sources = sources::read(&args.inputs)?;
    let list = simulate(&sources, args, args.options(), terminal)?.types();
    terminal.print(args.output, &list, |page| text::types(page, &list, &sources))?;
    Ok(no_errors(&list.findings))
}

fn no_errors(findings: &[Finding]) -> bool {
    findings.iter().all(|finding| finding.severity != Severity::Error)
}

fn simulate(
    sources: &[Source],
    args: &Common,
    mut options: Options,
    terminal: &Terminal,
) -> Result<Simulation> {
    let input = Input::read(sources);
    if !sources.is_empty() && input.is_empty() {
        terminal.complain(|page| text::findings(page, &input.findings(), sources));
        let place = if let [only] = sources { &only.name } else { "the input" };
        bail!("Nothing to plan: no workload, Pod, Node, NodePool or EC2NodeClass was read from {place}.");
    }
    let catalog = if let Some(path) = &args.catalog {
        let catalog = Catalog::parse(&sources::read_file(path)?)
            .map_err(|error| anyhow!("{}:{}: {}.", path.display(), error.line, error.cause))?;
        options.region.get_or_insert_with(|| catalog.region.clone());
        catalog
    } else {
        let region = input.region(&options);
        Catalog::builtin(&region).with_context(|| Region::unknown(&region))?
    };
    Ok(Simulation::run(input, Arc::new(catalog), &options)?)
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
