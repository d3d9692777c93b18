//! `steward check`.

use anyhow::Result;

use super::output::{self, Format};
use crate::engine::{self, Options, Verdict};
use crate::repo::Repo;
use crate::scope::{Scope, local};
use crate::{install, report};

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

    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Mend the findings that have a mechanical fix. No check in this version has one
    #[arg(long)]
    fix: bool,

    /// With --fix, print the changes as a diff, and make none
    #[arg(long, requires = "fix")]
    dry_run: bool,
}

fn scope(repo: &mut Repo, args: &Args) -> Result<Scope> {
    let or_head = |revision| Some(revision).filter(|typed: &&str| !typed.is_empty()).unwrap_or("HEAD");
    match args
        .revision
        .as_deref()
        .map(|revision| (revision, revision.split_once("...").or_else(|| revision.split_once(".."))))
    {
        Some((_, Some((from, to)))) => local::range(repo, or_head(from), or_head(to)),
        Some((revision, None)) => local::revision(repo, revision),
        None if args.history => local::history(repo),
        None if args.staged => local::staged(repo),
        None if repo.root().is_none() => local::revision(repo, "HEAD"),
        None => local::working_tree(repo),
    }
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let mut scope = scope(&mut repo, args)?;
    scope.survey |= args.all;
    let mut options = Options::choosing(&args.only, &args.skip);
    (options.all, options.strict, options.trusted) = (args.all, args.strict, install::is_installed(&repo));
    let mut report = engine::judge(&repo, &scope, &options)?;
    if args.fix && !report.findings.is_empty() {
        report.notes.push("--fix changed nothing, as none of these findings has a mechanical fix".into());
    }
    output::to_stdout(&match args.format {
        Format::Text => report::text::render(&report),
        Format::Json => report::json::render(&report),
    });
    Ok(report.verdict())
}
