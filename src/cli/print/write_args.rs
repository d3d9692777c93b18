//! This module holds the flags and the last step that all commands which write files share.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::result::OutputFormat;
use super::streams::{to_stdout, unless_output_was_lost};
use crate::engine::Verdict;
use crate::fs::path::display_path;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::output::json::{self, changes::ChangesJson};
use crate::output::text::{GREEN, YELLOW};
use crate::secrets::Redactor;
use crate::setup::InstallSummary;
use crate::text::printable;

/// These are the flags of every command that changes files.
#[derive(Debug, clap::Args)]
pub struct WriteArgs {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

impl WriteArgs {
    /// Applies `plan`, or only shows it in a dry run, and prints the result.
    ///
    /// `heading` opens the text when files were changed. The fields of `extra` join the JSON.
    pub fn apply_and_report(
        &self,
        root: &Path,
        plan: &Plan,
        summary: &InstallSummary,
        heading: &str,
        extra: impl Serialize,
    ) -> Result<Verdict> {
        // A file outside a sparse checkout only looks missing, and writing it would replace it.
        if let Ok(repo) = Repo::at(root) {
            for path in plan.paths() {
                repo.require_checked_out(path)?;
            }
        }

        let redactor = Redactor::default();
        let mut diff = None;
        if self.dry_run {
            diff = Some(redactor.redact(&plan.diff(root)));
        } else {
            plan.apply()?;
        }

        let redact_all =
            |lines: &[String]| lines.iter().map(|line| redactor.redact(line)).collect();
        let changes = ChangesJson {
            dry_run: self.dry_run,
            changed: plan.paths().map(|path| display_path(root, path)).collect(),
            diff,
            notes: redact_all(&summary.notes),
            warnings: redact_all(&summary.warnings),
            extra,
        };

        match self.format {
            OutputFormat::Text => {
                to_stdout(&(render_text(&changes, heading) + &summary.kept_edits));
            }
            OutputFormat::Json => to_stdout(&json::versioned(changes)),
        }
        unless_output_was_lost(Verdict::Pass)
    }
}

fn render_text<T>(changes: &ChangesJson<T>, heading: &str) -> String {
    let heading = if changes.changed.is_empty() {
        "nothing to change"
    } else if changes.dry_run {
        "dry run, nothing changed"
    } else {
        heading
    };

    let diff = changes.diff.as_deref().unwrap_or_default();
    let mut lines: Vec<String> = diff.lines().map(printable).collect();
    lines.push(format!("steward: {GREEN}{}{GREEN:#}", printable(heading)));
    for note in &changes.notes {
        lines.push(format!("  {}", printable(note)));
    }
    for warning in &changes.warnings {
        lines.push(format!("{YELLOW}warning{YELLOW:#}: {}", printable(warning)));
    }
    lines.join("\n") + "\n"
}
