//! `steward check`.

use anyhow::Result;

use super::print::{self, Format};
use crate::checks;
use crate::engine::fixes;
use crate::engine::{self, Options, Report, Verdict};
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::output;
use crate::output::json::Fixed;
use crate::output::markdown::{self, Room};
use crate::output::summary::ReviewSummary;
use crate::output::{annotations, sarif};
use crate::scope::{Kind, Scope, local};
use crate::secrets::Redactor;
use crate::setup;
use crate::text;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Form {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// A revision's unpushed commits and its tree, or the commits that B adds to A
    #[arg(value_name = "REV | A..B", conflicts_with_all = ["staged", "history"])]
    revision: Option<String>,

    /// Report old findings too, not only new ones
    #[arg(long)]
    all: bool,

    /// Judge the index against HEAD, and never build
    #[arg(long, conflicts_with = "history")]
    staged: bool,

    /// Look for secrets in every commit and tag that any ref reaches
    #[arg(long)]
    history: bool,

    /// Run only these checks or codes, separated by commas
    #[arg(long, value_name = "LIST")]
    only: Vec<String>,

    /// Leave out these checks or codes; STEWARD_SKIP does the same
    #[arg(long, value_name = "LIST")]
    skip: Vec<String>,

    /// How to print the result: `github` is annotations, and `markdown` the pull request comment
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Form,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Mend the findings that have a mechanical fix, in the working tree
    #[arg(long)]
    fix: bool,

    /// With --fix, show what would change, and change nothing
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

impl Args {
    pub fn format(&self) -> Format {
        if self.format == Form::Json {
            Format::Json
        } else {
            Format::Text
        }
    }
}

/// The two ends of `A..B`, where one that is left out is `HEAD`.
pub fn range_of(typed: &str) -> Option<(&str, &str)> {
    let (from, to) = typed.split_once("...").or_else(|| typed.split_once(".."))?;
    Some(
        [from, to]
            .map(|end| if end.is_empty() { "HEAD" } else { end })
            .into(),
    )
}

fn scope(repo: &mut Repo, args: &Args) -> Result<Scope> {
    match args
        .revision
        .as_deref()
        .map(|revision| (revision, range_of(revision)))
    {
        Some((_, Some((from, to)))) => local::range(repo, checks::catalog(), from, to),
        Some((revision, None)) => local::revision(repo, checks::catalog(), revision),
        None if args.history => local::history(repo, checks::catalog()),
        None if args.staged => local::staged(repo, checks::catalog()),
        None if repo.root().is_none() => local::revision(repo, checks::catalog(), "HEAD"),
        None => local::working_tree(repo, checks::catalog()),
    }
}

struct Run {
    repo: Repo,
    scope: Scope,
    options: Options,
    report: Report,
}

fn check(args: &Args, may_build: bool) -> Result<Run> {
    let mut repo = Repo::discover()?;
    let mut scope = scope(&mut repo, args)?;
    // The comment counts the old debt.
    scope.full_scan |= args.all || args.format == Form::Markdown;
    let mut options = Options::choosing(&args.only, &args.skip);
    (options.all, options.strict, options.trusted) =
        (args.all, args.strict, setup::is_installed(&repo));
    options.is_public |= !matches!(args.format, Form::Text | Form::Json);
    let options = if may_build {
        options
    } else {
        options.skipping("build")
    };
    let report = engine::check(&repo, &scope, &options)?;
    Ok(Run {
        repo,
        scope,
        options,
        report,
    })
}

/// Makes or shows the fixes. Returns the report of what is left, and the diff of a dry run.
fn fix(args: &Args) -> Result<(Run, Fixed)> {
    let run = check(args, args.dry_run)?;
    let (root, first) = (run.repo.require_root()?, &run.report);
    let mut plan = Plan::default();
    let mut notes = fixes::plan(
        root,
        first.findings.iter().flat_map(|finding| &finding.fixes),
        &mut plan,
    )?;
    let redactor = Redactor::default();
    let changed: Vec<_> = plan
        .paths()
        .map(|path| redactor.redact(&print::shown(root, path)))
        .collect();
    let files = text::listed(&changed);
    notes.extend(match (changed.is_empty(), args.dry_run) {
        (true, _) => (!first.findings.is_empty()).then(|| "--fix changed nothing".into()),
        (false, true) => Some(format!("--fix would change {files}")),
        (false, false) if first.kind == Kind::WorkingTree => Some(format!("--fix changed {files}")),
        (false, false) => Some(format!(
            "--fix changed {files} in the working tree; add and commit that"
        )),
    });
    let diff = args.dry_run.then(|| redactor.redact(&plan.diff(root)));
    let mut run = if args.dry_run {
        run
    } else {
        plan.apply().and_then(|()| check(args, true))?
    };
    run.report
        .notes
        .extend(notes.iter().map(|note| redactor.redact(note)));
    Ok((
        run,
        Fixed {
            dry_run: args.dry_run,
            changed,
            diff,
        },
    ))
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (
        Run {
            repo,
            scope,
            options,
            report,
        },
        fixed,
    ) = if args.fix {
        fix(args).map(|(run, fixed)| (run, Some(fixed)))?
    } else {
        (check(args, true)?, None)
    };
    match args.format {
        Form::Text => {
            let diff = fixed
                .iter()
                .flat_map(|fixed| &fixed.diff)
                .flat_map(|diff| diff.lines());
            let diff: String = diff.map(|line| text::printable(line) + "\n").collect();
            print::to_stdout(&(diff + &output::text::render(&report)));
        }
        Form::Json => print::to_stdout(&output::json::render(&report, fixed)),
        Form::Sarif => print::to_stdout(&sarif::render(Some(&report), &[])),
        Form::Github => {
            print::to_runner(&annotations::render(Some(&report), &[], &[]));
            print::to_stderr(&output::text::render(&report));
        }
        Form::Markdown => {
            let comment = markdown::render(
                &ReviewSummary::new(&repo, &scope, &options, &report),
                None,
                Room::COMMENT,
            );
            print::to_stdout(&(comment + "\n"));
        }
    }
    Ok(report.verdict())
}
