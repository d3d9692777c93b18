//! Parses the options that every forestry command has, and saves and prints as they say.

use anyhow::Result;
use serde::Serialize;

use crate::checks;
use crate::cli::print::{self, OutputFormat};
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::forest::records::{Placement, RecordAccess, Records};
use crate::fs::path::display_path;
use crate::git::Repo;
use crate::output::forest::RecordChanges;
use crate::output::json::forest::ForestryJson;
use crate::output::sheet::Sheet;
use crate::secrets::Redactor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum SheetFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

/// These are the flags that say how a forestry command prints its result.
#[derive(Debug, clap::Args)]
pub struct OutputArgs {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    format: SheetFormat,

    /// Show what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
}

impl OutputArgs {
    /// Returns whether the output is JSON or text. Markdown counts as text.
    pub fn format(&self) -> OutputFormat {
        match self.format {
            SheetFormat::Json => OutputFormat::Json,
            SheetFormat::Text | SheetFormat::Markdown => OutputFormat::Text,
        }
    }

    /// Opens the records. A dry run only reads them, since even a lock would write a file.
    pub(super) fn open<'r>(&self, repo: &'r Repo, access: RecordAccess) -> Result<Records<'r>> {
        if self.dry_run {
            return Records::open(repo, RecordAccess::Read);
        }
        Records::open(repo, access)
    }

    /// Writes what has changed in `records`, unless this is a dry run, and releases their lock.
    pub(super) fn save(&self, repo: &Repo, mut records: Records<'_>) -> Result<RecordChanges> {
        let mut changes = self.no_changes();
        if !records.has_changes() {
            return Ok(changes);
        }

        // A broken policy does not stop a record. The default branch then keeps the two files.
        let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Lenient).ok();
        let branches = policy.as_ref().and_then(|it| it.config.branch.as_ref());
        let (plan, placement) = records.plan(branches)?;

        let root = repo.require_root()?;
        let paths = plan.paths().map(|path| display_path(root, path));
        changes.paths = paths.collect();
        if let Placement::Pending { reason } = placement {
            changes.pending_because = Some(reason);
        }

        if self.dry_run {
            changes.diff = Some(Redactor::default().redact(&plan.diff(root)));
        } else {
            plan.apply()?;
        }
        Ok(changes)
    }

    /// Returns the changes of a command that did not open the records.
    pub(super) fn no_changes(&self) -> RecordChanges {
        RecordChanges {
            paths: Vec::new(),
            pending_because: None,
            diff: self.dry_run.then(String::new),
        }
    }

    /// Prints `sheet` or `json`, as `--format` says, with the changes to the records.
    pub(super) fn print(
        &self,
        sheet: Sheet,
        json: impl Serialize,
        changes: &RecordChanges,
    ) -> Result<Verdict> {
        let text = match self.format {
            SheetFormat::Text => changes.text(sheet),
            SheetFormat::Markdown => changes.markdown(sheet),
            SheetFormat::Json => String::new(),
        };
        print::report(self.format(), &text, ForestryJson::new(json, changes)?)
    }
}
