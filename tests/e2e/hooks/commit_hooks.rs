//! These tests cover the post-commit hook, and the opt-in hooks that refuse a commit.

use crate::support::{CONVENTIONAL, Output, Repo, tokens};

/// This editor types `$TYPED` above whatever git put in the buffer.
const EDITOR: &str = r#"#!/bin/sh
{ printf '%s\n' "$TYPED"; cat "$1"; } > "$1.new" && mv "$1.new" "$1"
"#;

/// Changes `c.txt` and commits it, typing the message in a buffer that holds comments and the diff.
fn commit_in_editor(repo: &Repo, comment_mark: &str, typed: &str) -> Output {
    repo.script("../editor", EDITOR);
    repo.sh(&format!(
        "echo more >> c.txt &&
         TYPED='{typed}' GIT_EDITOR=../editor git -c 'core.commentChar={comment_mark}' commit -qav"
    ))
}

/// Makes an empty commit, with the message given on the command line.
fn commit_with_message(repo: &Repo, message: &str) -> Output {
    repo.sh(&format!("git commit -q --allow-empty -m '{message}'"))
}

#[test]
fn post_commit_warns_and_never_fails_or_builds() {
    let repo = Repo::with(&format!("{CONVENTIONAL}[[build]]\nrun = \"false\"\n"));

    repo.write("c.txt", "c\n");
    let clean = repo.sh("git add -A && git commit -qm 'feat: c'").exits(0);
    assert_eq!(clean.text(), "");

    let token = tokens::github();
    repo.write(".env", "A=1\n");
    repo.write("x.py", format!("breakpoint()\nkey = '{token}'\n"));
    repo.sh("git add -A && git commit -qm Bad")
        .exits(0)
        .says("warning secrets/github")
        .says("warning files/private")
        .says("warning debug/debugger")
        .says("warning commit/format")
        .lacks("error")
        .lacks("build/");
    repo.sh("steward hook post-commit").exits(0).says("warning");

    repo.write("steward.toml", "nonsense");
    repo.sh("steward hook post-commit")
        .exits(0)
        .says("steward.toml");
}

#[test]
fn post_commit_is_quiet_during_a_rebase() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git switch -qc x master~1");
    repo.commit("x.txt", tokens::github(), "Bad");

    repo.sh("git rebase -q master").exits(0).lacks("steward");
    repo.sh("git commit -q --amend --no-edit")
        .says("warning secrets/github");
}

#[test]
fn pre_commit_checks_what_would_be_committed() {
    let repo = Repo::new();
    assert!(!repo.has(".git/hooks/pre-commit"));
    repo.run("steward install --pre-commit");
    repo.write("a.txt", tokens::github());

    // Git commits these from a temporary index.
    for paths in ["--all", "a.txt"] {
        repo.sh(&format!("git commit -qm 'feat: a' {paths}"))
            .exits(1)
            .says("error secrets/github");
    }

    repo.write("c.txt", "c\n");
    repo.sh("git add c.txt && git commit -qm 'feat: c'")
        .exits(0);
}

#[test]
fn commit_msg_checks_the_message_as_git_will_store_it() {
    let repo = Repo::with("[commit]\nforbid-trailers = [\"Co-Authored-By\"]\n");
    repo.run("steward install --commit-msg");
    repo.commit("c.txt", "Co-Authored-By: in the diff\n", "feat: c");

    commit_in_editor(&repo, ";", "; a comment\nfeat: typed").exits(0);
    commit_in_editor(&repo, "auto", "feat: typed\n\n# a heading").exits(0);
    commit_in_editor(&repo, ";", "Typed")
        .exits(1)
        .says("commit/format")
        .says("commit refused");

    // Without an editor, git keeps a line that looks like a comment.
    commit_with_message(&repo, "#12 broken")
        .exits(1)
        .says("\"#12 broken\"");
    commit_with_message(&repo, &format!("feat: {}", tokens::github()))
        .exits(1)
        .says("secrets/github");
    repo.sh("git commit -q --allow-empty --fixup HEAD").exits(0);
}

#[test]
fn commit_msg_lets_a_merge_be_made_and_amended() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("steward install --commit-msg && git switch -qc x master~1");
    repo.commit("x.txt", "x\n", "feat: x");

    repo.sh("git merge -q --no-edit master && git commit -q --amend --no-edit")
        .exits(0)
        .lacks("commit/format");
}
