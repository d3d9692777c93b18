//! Printing. A closed pipe is no error: the exit code still carries the verdict. Any other failure is one.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::json;

use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::setup::InstallSummary;

use crate::output::text::{GREEN, RED, YELLOW};
use crate::output::{annotations, json};
use crate::secrets::Redactor;
use crate::text::printable;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// The flags of every command that writes.
#[derive(clap::Args)]
pub struct WriteArgs {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

/// Why something could not be printed. The command goes on, so that its work is not left half done.
static FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);

fn print(mut stream: impl Write, text: &str) {
    let printed = stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush());
    if let Some(error) = printed
        .err()
        .filter(|error| error.kind() != ErrorKind::BrokenPipe)
    {
        FAILURE
            .lock()
            .expect("no panic holds the lock")
            .get_or_insert(error);
    }
}

/// `verdict`, unless the report of it was lost.
pub fn delivered(verdict: Verdict) -> Result<Verdict> {
    let failure = FAILURE.lock().expect("no panic holds the lock").take();
    failure
        .map_or(Ok(verdict), Err)
        .context("the command ran, but its report could not be written; send it elsewhere")
}

/// An Actions runner reads both streams for commands.
fn for_log(text: &str) -> Cow<'_, str> {
    let is_watched = ["GITHUB_ACTIONS", "GITHUB_EVENT_NAME"]
        .iter()
        .any(|name| std::env::var_os(name).is_some());
    if is_watched {
        annotations::inert(text).into()
    } else {
        text.into()
    }
}

pub fn to_stdout(text: &str) {
    to_runner(&for_log(text));
}

/// For steward's own workflow commands.
pub fn to_runner(commands: &str) {
    print(anstream::stdout(), commands);
}

pub fn to_stderr(text: &str) {
    print(anstream::stderr(), &for_log(text));
}

/// Prints what a command has to report, in one form or the other. `text` is printable already.
pub fn report(format: Format, text: &str, fields: impl serde::Serialize) -> Result<Verdict> {
    to_stdout(&Redactor::default().redact(&if format == Format::Json {
        json::versioned(fields)
    } else {
        text.to_owned()
    }));
    delivered(Verdict::Pass)
}

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let rows: Vec<_> = rows
        .iter()
        .map(|row| row.each_ref().map(|cell| printable(cell)))
        .collect();
    let widths: [_; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(70)
    });
    let line = |row: &[String; N]| {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

pub fn error(error: &anyhow::Error, format: Format) {
    let message = Redactor::default().redact(&format!("{error:#}"));
    to_stderr(&format!(
        "steward: {RED}error{RED:#}: {}\n",
        printable(&message)
    ));
    if format == Format::Json {
        to_stdout(&json::render_error(&message));
    }
}

pub fn shown(root: &Path, path: &Path) -> String {
    path.strip_prefix(root)
        .unwrap_or(path)
        .to_string_lossy()
        .replace('\\', "/")
}

impl WriteArgs {
    /// Applies `plan`, or shows it. `done` heads the account; `extra` are more fields for the JSON object.
    pub fn carry_out(
        &self,
        root: &Path,
        plan: &Plan,
        account: &InstallSummary,
        done: &str,
        extra: impl serde::Serialize,
    ) -> Result<Verdict> {
        if let Ok(repo) = crate::git::Repo::at(root) {
            plan.paths()
                .try_for_each(|path| repo.require_checked_out(path))?;
        }
        let redactor = Redactor::default();
        let diff = self.dry_run.then(|| redactor.redact(&plan.diff(root)));
        if !self.dry_run {
            plan.apply()?;
        }
        let redact = |lines: &[String]| {
            lines
                .iter()
                .map(|line| redactor.redact(line))
                .collect::<Vec<_>>()
        };
        let (notes, warnings) = (redact(&account.notes), redact(&account.warnings));
        if self.format == Format::Json {
            let changed: Vec<_> = plan.paths().map(|path| shown(root, path)).collect();
            let mut body = json!({ "dry_run": self.dry_run, "changed": changed, "diff": diff, "notes": notes, "warnings": warnings });
            serde_json::to_value(extra)?
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| body[key] = value.clone());
            to_stdout(&json::versioned(body));
            return delivered(Verdict::Pass);
        }
        let heading = match (plan.is_empty(), self.dry_run) {
            (true, _) => "nothing to change",
            (false, true) => "dry run, nothing changed",
            (false, false) => done,
        };
        let mut lines: Vec<_> = diff
            .iter()
            .flat_map(|diff| diff.lines())
            .map(printable)
            .collect();
        lines.push(format!("steward: {GREEN}{}{GREEN:#}", printable(heading)));
        lines.extend(notes.iter().map(|note| format!("  {}", printable(note))));
        lines.extend(
            warnings
                .iter()
                .map(|warning| format!("{YELLOW}warning{YELLOW:#}: {}", printable(warning))),
        );
        to_stdout(&(lines.join("\n") + "\n"));
        delivered(Verdict::Pass)
    }
}
