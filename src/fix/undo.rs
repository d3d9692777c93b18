//! This module takes the latest run of `steward fix` back.

use anyhow::{Context, Result, bail, ensure};

use super::journal::{Journal, JournalEntry};
use super::outcome::FixOutcome;
use super::published::Published;
use crate::git::{Head, Oid, Repo, Transaction, parse_id, short_id};
use crate::scope::{self, short_name};

/// Puts the refs back where they were before the latest run from this working tree.
pub fn undo(mut repo: Repo, is_dry_run: bool) -> Result<FixOutcome> {
    let mut journal = Journal::read(&repo)?;
    let run = journal.pop().context(
        "`steward fix` has moved no ref from this working tree, so there is nothing to undo",
    )?;
    require_unpushed(&repo, &run)?;

    let mut transaction = run.transaction.reversed();
    require_unmoved_refs(&repo, &transaction)?;
    forget_head_if_moved(&repo, &mut transaction)?;

    if is_dry_run {
        repo.use_scratch_store()?;
    }
    let prepared = repo.prepare(&transaction, "steward fix --undo")?;
    if !is_dry_run {
        journal.store_with(&repo, &prepared)?;
    }

    Ok(FixOutcome {
        transaction,
        ..FixOutcome::default()
    })
}

/// Taking back what has been pushed would rewrite published history.
fn require_unpushed(repo: &Repo, run: &JournalEntry) -> Result<()> {
    let ids = run.unpushed.iter().filter_map(|id| parse_id(id));
    let commits: Vec<Oid> = ids.filter(|&id| repo.has(id)).collect();
    let Some(&latest) = commits.last() else {
        return Ok(());
    };

    let published = Published::ask(repo, &run.remote, latest)?;
    let pushed = scope::reached_among(repo, &commits, &published.tips)?;
    if let Some(&commit) = pushed.last() {
        bail!(
            "commit {} has been pushed since the fix, so the fix stays; `git reflog` lists the old \
             commits",
            short_id(commit)
        );
    }
    Ok(())
}

fn require_unmoved_refs(repo: &Repo, transaction: &Transaction) -> Result<()> {
    for moved in &transaction.refs {
        let name = short_name(&moved.name);
        ensure!(
            repo.find_ref(&moved.name) == Some(moved.old),
            "{name} has moved since the fix, so nothing was changed; `git reflog` lists the old \
             commits"
        );
        ensure!(
            moved.new.is_null() || repo.has(moved.new),
            "git has since deleted what {name} held before the fix, so it cannot be put back"
        );
    }
    Ok(())
}

/// Leaves a working tree where it is, if its user has taken it somewhere else since the fix.
fn forget_head_if_moved(repo: &Repo, transaction: &mut Transaction) -> Result<()> {
    let Some(moved) = &transaction.head else {
        return Ok(());
    };

    let mut is_in_place = false;
    let mut is_branch_taken = false;
    for worktree in repo.worktrees()? {
        if worktree.root() == Some(&moved.root) {
            is_in_place = worktree.checked_out()?.as_ref() == Some(&moved.old);
        } else if let Head::Branch(branch) = &moved.new {
            is_branch_taken |= worktree.holds_branch(branch);
        }
    }

    if !is_in_place || is_branch_taken {
        transaction.head = None;
    }
    ensure!(
        !transaction.is_empty(),
        "HEAD has moved since the fix, so nothing was changed; `git reflog` lists the old commits"
    );
    Ok(())
}
