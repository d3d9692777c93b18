//! Telling a person how to change a commit that is not yet pushed.

use crate::git::{Oid, Repo, short};

#[derive(Clone, Copy)]
pub enum Part {
    Message,
    Files,
}

/// `change` is what to do while the commit is open, such as "take it out".
pub fn how(repo: &Repo, commit: Oid, part: Part, change: &str) -> String {
    let is_head = repo.head().is_ok_and(|head| head == Some(commit));
    let start = match repo.commit(commit).map_or(1, |commit| commit.parents.len()) {
        0 => "--root".to_owned(),
        _ => format!("{}^", short(commit)),
    };
    let rebase = format!("on its branch run `git rebase -ir --empty=drop {start}`");
    match (part, is_head) {
        (Part::Message, true) => format!("run `git commit --amend` and {change}"),
        (Part::Message, false) => format!("{rebase}, mark the commit `reword`, and {change}"),
        (Part::Files, true) => format!("{change}, then run `git commit --amend --no-edit`"),
        (Part::Files, false) => {
            format!(
                "{rebase}, mark the commit `edit`, {change}, then run `git commit --amend --no-edit` and `git rebase --continue`"
            )
        }
    }
}
