//! `steward forest`, `deadwood` and `grove`.

mod canopy;
mod coppice;
pub mod deadwood;
mod greenwood;
pub mod grove;
mod mycelium;
mod prescribe;
mod undergrowth;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::print::{self, Format};
use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks;
use crate::engine::Verdict;
use crate::forest::records::Records;
use crate::git::Repo;
use crate::output::sheet::Sheet;
use crate::scope::{Scope, local};
use crate::secrets::Redactor;
use crate::text::printable;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Record what this piece of work is for, or show what is recorded
    Prescribe(prescribe::Args),
    /// Survey the repository on one page
    Canopy(canopy::Args),
    /// Review the archived suspects, and promote or retire them
    Coppice(coppice::Args),
    /// Find near copies and look-alike work, or record a time-boxed probe
    Undergrowth(undergrowth::Args),
    /// Check the season, the name and the place before adding something
    Greenwood(greenwood::Args),
    /// Show the season and the state, or record a finished session
    Mycelium(mycelium::Args),
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Form {
    #[default]
    Text,
    Json,
    Markdown,
}

/// The flags of every forestry command.
#[derive(clap::Args)]
pub struct OutputArgs {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    format: Form,

    /// Show what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
}

pub fn run(Args { command, output }: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    match command {
        Command::Prescribe(args) => prescribe::run(&repo, args, output),
        Command::Canopy(args) => canopy::run(&mut repo, args, output),
        Command::Coppice(args) => coppice::run(&mut repo, args, output),
        Command::Undergrowth(args) => undergrowth::run(&mut repo, args, output),
        Command::Greenwood(args) => greenwood::run(&mut repo, args, output),
        Command::Mycelium(args) => mycelium::run(&repo, args, output),
    }
}

impl OutputArgs {
    pub fn format(&self) -> Format {
        if self.format == Form::Json {
            Format::Json
        } else {
            Format::Text
        }
    }

    fn open(&self, repo: &Repo, is_for_writing: bool) -> Result<Records> {
        Records::open(repo, is_for_writing && !self.dry_run)
    }

    /// Writes what was changed in `records`, then prints the report.
    fn finish(
        &self,
        repo: &Repo,
        mut records: Option<Records>,
        mut sheet: Sheet,
        mut fields: Value,
    ) -> Result<Verdict> {
        let plan = records
            .as_mut()
            .map(Records::plan)
            .transpose()?
            .unwrap_or_default();
        if !self.dry_run {
            plan.apply()?;
        }
        drop(records);
        let root = repo.root().unwrap_or(repo.common_dir());
        let changed: Vec<_> = plan.paths().map(|path| print::shown(root, path)).collect();
        let diff = self
            .dry_run
            .then(|| Redactor::default().redact(&plan.diff(root)));
        sheet.section(
            if self.dry_run {
                "Would be recorded in"
            } else {
                "Recorded in"
            },
            changed.clone(),
        );
        let shown = |indent: &str| -> String {
            diff.iter()
                .flat_map(|diff| diff.lines())
                .map(|line| format!("{indent}{}\n", printable(line)))
                .collect()
        };
        let text = match self.format {
            Form::Text => shown("") + &sheet.text(),
            Form::Markdown if plan.is_empty() || !self.dry_run => sheet.markdown(),
            Form::Markdown => format!("{}\n### Diff\n\n{}", sheet.markdown(), shown("    ")),
            Form::Json => String::new(),
        };
        redact_escaped(&mut fields);
        (fields["dry_run"], fields["changed"], fields["diff"]) =
            (json!(self.dry_run), json!(changed), json!(diff));
        print::report(self.format(), &text, fields)
    }
}

/// The working tree, a revision, or the change that `A..B` makes.
fn scope_of(repo: &mut Repo, typed: Option<&str>) -> Result<Scope> {
    let scope = match typed.map(|typed| (typed, super::check::range_of(typed))) {
        Some((_, Some((from, to)))) => local::range(repo, checks::catalog(), from, to),
        Some((revision, None)) => local::revision(repo, checks::catalog(), revision),
        None if repo.root().is_none() => local::revision(repo, checks::catalog(), "HEAD"),
        None => local::working_tree(repo, checks::catalog()),
    }?;
    if !scope.gaps.is_empty() {
        bail!("{}", scope.gaps.join("; "));
    }
    Ok(scope)
}

fn tip_of<'a>(analysis: &Analysis<'a>, scope: &'a Scope) -> Result<Tip<'a>> {
    Tip::all(analysis, scope)?.pop().ok_or_else(|| {
        anyhow::anyhow!("there is no tree to look at; make a commit, or name a revision")
    })
}

/// Printing redacts too, but JSON's escapes would hide a secret from it.
fn redact_escaped(value: &mut Value) {
    match value {
        Value::String(text)
            if text.contains(|c: char| c.is_control() || matches!(c, '"' | '\\')) =>
        {
            *text = Redactor::default().redact(text);
        }
        Value::Array(items) => items.iter_mut().for_each(redact_escaped),
        Value::Object(fields) => fields.values_mut().for_each(redact_escaped),
        _ => {}
    }
}

/// Users' words, as they may be stored: on one line, and with no secret.
fn storable(words: &str) -> String {
    let redacted = Redactor::default().redact(words);
    redacted
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
