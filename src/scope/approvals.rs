//! Records that a reviewer confirmed one exact commit.
//!
//! Each is a commit with no parent and no files, under a ref of its own. So two clones never write
//! the same ref, and records travel by a plain fetch or push with nothing to merge.

use anyhow::Result;

use crate::git::{Oid, Ref, Repo};

pub const FOLDER: &str = "refs/steward/approvals/";

pub fn folder_of(commit: Oid) -> String {
    format!("{FOLDER}{commit}/")
}

/// The records of `commit` that this clone has.
pub fn records(repo: &Repo, commit: Oid) -> Result<Vec<Ref>> {
    repo.refs(&folder_of(commit))
}

/// Who approved `commit`, in order of name. A record that names another commit is no approval of this one.
pub fn reviewers_in(repo: &Repo, commit: Oid, records: &[Ref]) -> Result<Vec<String>> {
    let mut reviewers = Vec::new();
    for record in records {
        let message = repo.commit(record.id)?.message;
        let field = |key: &str| message.lines().find_map(|line| line.strip_prefix(key));
        if field("Commit: ") == Some(&commit.to_string()) {
            reviewers.extend(field("Reviewed-by: ").map(str::to_owned));
        }
    }
    reviewers.sort();
    reviewers.dedup();
    Ok(reviewers)
}

pub fn reviewers(repo: &Repo, commit: Oid) -> Result<Vec<String>> {
    reviewers_in(repo, commit, &records(repo, commit)?)
}

pub fn message(commit: Oid, reviewer: &str) -> String {
    format!(
        "Record an approval\n\nSteward-Approval: 1\nCommit: {commit}\nReviewed-by: {reviewer}\n"
    )
}

pub fn record(repo: &Repo, commit: Oid, reviewer: &str) -> Result<()> {
    let id = repo.make_commit(repo.empty_tree(), &[], &message(commit, reviewer))?;
    repo.create_ref(
        &format!("{}{}", folder_of(commit), id.to_hex_with_len(16)),
        id,
    )
}

/// Deletes this clone's records of `reviewer`'s approval, and says whether there were any.
pub fn withdraw(repo: &Repo, commit: Oid, reviewer: &str) -> Result<bool> {
    let mut is_withdrawn = false;
    for record in records(repo, commit)? {
        if reviewers_in(repo, commit, std::slice::from_ref(&record))? == [reviewer] {
            repo.delete_ref(&record.name)?;
            is_withdrawn = true;
        }
    }
    Ok(is_withdrawn)
}

/// What to fetch or push to carry `records`.
pub fn refspecs(records: &[Ref]) -> Vec<String> {
    records
        .iter()
        .map(|record| format!("{0}:{0}", record.name))
        .collect()
}
