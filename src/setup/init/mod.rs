//! `steward init` drafts a `steward.toml` that fits what the repository already does.
//!
//! Each module here drafts some of its tables. They are drafted as text, so that they can carry
//! comments for the user.

mod branches;
mod builds;
mod commit_style;
mod commits;
mod gitguard;
mod gitleaks;
mod root_file;
mod toml;
pub mod workflow;

use anyhow::{Context, Result};

pub use branches::BranchOptions;

use super::summary::InstallSummary;
use crate::analysis::Analysis;
use crate::checks;
use crate::checks::drift::{self, SuggestedCount};
use crate::config::{self, BranchRules, Config, FILE, Policy, Strictness};
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::git::Repo;

const HEADER: &str = "\
# What steward checks before a push. Secrets, private files and conflict markers need no setting.
# `steward explain` describes each check.
";

/// An older steward would hand `{files}` to the command as it stands.
const MIN_VERSION_FOR_FILES: &str = "min-version = \"0.2\"\n";

/// Plans a `steward.toml` that fits the repository.
///
/// One that already exists is kept, and gains a `[branch]` table only if `options` ask for it.
pub fn write_config(
    repo: &Repo,
    options: &BranchOptions,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    let root = repo.require_root()?;
    let existing = Policy::on_disk(repo, checks::catalog(), Strictness::Strict)?;
    let branch_rules = branches::choose(repo, options)?;

    if !existing.has_file {
        let draft = draft(repo, branch_rules.as_ref(), summary)?;
        return plan.set(&root.join(FILE), FileState::file(draft, PLAIN_MODE));
    }

    match branch_rules {
        Some(rules) if options.is_requested() => {
            add_branch_table(repo, &existing.config, &rules, plan, summary)
        }
        _ => {
            summary.note(format!("kept the {FILE} that is there"));
            Ok(())
        }
    }
}

fn add_branch_table(
    repo: &Repo,
    existing: &Config,
    rules: &BranchRules,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    if existing.branch.is_some() {
        summary.note(format!("kept the {FILE} that is there"));
        summary.warn(format!("{FILE} has a [branch] already; edit it there"));
        return Ok(());
    }

    summary.note(format!("kept the {FILE} that is there, and added [branch]"));
    let table = branches::draft(repo, rules, summary);
    config::edit(repo.require_root()?, checks::catalog(), plan, |bytes| {
        Ok(config::append_text(bytes, table.trim_start()))
    })
}

/// Returns the text of a whole new `steward.toml`.
fn draft(
    repo: &Repo,
    branch_rules: Option<&BranchRules>,
    summary: &mut InstallSummary,
) -> Result<String> {
    let root = repo.require_root()?;

    let mut draft = HEADER.to_owned();
    draft += &commits::draft(repo, summary)?;
    if let Some(rules) = branch_rules {
        draft += &branches::draft(repo, rules, summary);
    }
    let builds = builds::draft(root, &repo.disk_status()?.ignored, summary);
    if builds.contains("{files}") {
        draft.insert_str(HEADER.len(), MIN_VERSION_FOR_FILES);
    }
    draft += &builds;
    draft += &draft_counts(repo, summary)?;
    draft += &gitguard::import(root, summary)?;
    draft += &gitleaks::import(root, summary)?;

    config::parse(&draft, checks::catalog()).with_context(|| {
        format!(
            "the {FILE} that steward drafted is not valid, which is a bug; \
             write one by hand and run `steward install`"
        )
    })?;
    Ok(draft)
}

/// Returns a `[[count]]` table for each number that the docs state and the files bear out.
fn draft_counts(repo: &Repo, summary: &mut InstallSummary) -> Result<String> {
    // Reading the working tree changes the `Repo` that holds the snapshot, so this opens another.
    let mut snapshot = Repo::at(repo.require_root()?)?;
    let tree = snapshot.working_tree()?;

    let mut tables = String::new();
    for SuggestedCount { name, glob } in drift::suggest_counts(&Analysis::new(&snapshot), tree)? {
        tables += &format!("\n[[count]] # a wrong number of {name} in the docs is an error\n");
        tables += &toml::line("name", name.as_str());
        tables += &toml::line("paths", toml::list([&glob]));
        summary.note(format!("count: {name}, from {glob}, as the docs state it"));
    }
    Ok(tables)
}
