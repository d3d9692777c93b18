//! This module gives advice on how to change a commit that is not yet pushed.

use crate::git::{Oid, Repo, short_id};

/// Returns the steps that change the message of `commit`.
///
/// `change` is what to do in the editor, such as "take it out".
pub fn message(repo: &Repo, commit: Oid, change: &str) -> String {
    if is_head(repo, commit) {
        return format!("run `git commit --amend` and {change}");
    }

    let rebase = start_rebase(repo, commit);
    format!("{rebase}, mark the commit `reword`, and {change}")
}

/// Returns the steps that change the files of `commit`.
///
/// `change` is what to do while the commit is checked out, such as "take it out".
pub fn files(repo: &Repo, commit: Oid, change: &str) -> String {
    let amend = format!("{change}, then run `git commit --amend --no-edit`");
    if is_head(repo, commit) {
        return amend;
    }

    let rebase = start_rebase(repo, commit);
    format!("{rebase}, mark the commit `edit`, {amend} and `git rebase --continue`")
}

fn is_head(repo: &Repo, commit: Oid) -> bool {
    repo.head().is_ok_and(|head| head == Some(commit))
}

fn start_rebase(repo: &Repo, commit: Oid) -> String {
    let is_root = repo
        .commit(commit)
        .is_ok_and(|commit| commit.parents.is_empty());
    let base = if is_root {
        "--root".to_owned()
    } else {
        format!("{}^", short_id(commit))
    };

    // `-r` keeps merges, and `--empty=drop` drops a later commit that only undid the problem.
    format!("on its branch run `git rebase -ir --empty=drop {base}`")
}
