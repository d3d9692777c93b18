//! Post-commit, and the opt-in hooks that refuse a commit.

use crate::support::{CONVENTIONAL, Repo, tokens};

#[test]
fn post_commit_warns_and_never_fails_or_builds() {
    let repo = Repo::with(&format!("{CONVENTIONAL}[[build]]\nrun = \"false\"\n"));
    assert_eq!(
        repo.sh("echo c > c.txt && git add -A && git commit -qm 'feat: c'")
            .exits(0)
            .text(),
        ""
    );
    repo.write(".env", "A=1\n");
    repo.write(
        "x.py",
        format!("breakpoint()\nkey = '{}'\n", tokens::github()),
    );
    let output = repo
        .sh("git add -A && git commit -qm Bad")
        .exits(0)
        .lacks("error")
        .lacks("build/");
    output
        .says("warning secrets/github")
        .says("warning files/private")
        .says("warning debug/debugger")
        .says("warning commit/format");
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
fn pre_commit_judges_what_would_be_committed() {
    let repo = Repo::new();
    assert!(!repo.has(".git/hooks/pre-commit"));
    repo.run("steward install --pre-commit");
    repo.write("a.txt", tokens::github());
    repo.sh("git commit -qam 'feat: all'")
        .exits(1)
        .says("error secrets/github");
    repo.sh("git commit -qm 'feat: named' a.txt")
        .exits(1)
        .says("error secrets/github");
    repo.sh("echo c > c.txt && git add c.txt && git commit -qm 'feat: c'")
        .exits(0);
}

#[test]
fn commit_msg_judges_the_message_as_git_will_store_it() {
    let repo = Repo::with("[commit]\nforbid-trailers = [\"Co-Authored-By\"]\n");
    repo.run("steward install --commit-msg");
    repo.script(
        "../editor",
        "#!/bin/sh\n{ printf '%s\\n' \"$TYPED\"; cat \"$1\"; } > \"$1.new\" && mv \"$1.new\" \"$1\"\n",
    );
    repo.commit("c.txt", "Co-Authored-By: in the diff\n", "feat: c");
    let edit = |mark: &str, typed: &str| {
        repo.sh(&format!(
            "echo more >> c.txt && TYPED='{typed}' GIT_EDITOR=../editor git -c 'core.commentChar={mark}' commit -qav"
        ))
    };
    edit(";", "; a comment\nfeat: typed").exits(0);
    edit("auto", "feat: typed\n\n# a heading").exits(0);
    edit(";", "Typed")
        .exits(1)
        .says("commit/format")
        .says("commit refused");
    repo.sh("git commit -q --allow-empty -m '#12 broken'")
        .exits(1)
        .says("\"#12 broken\"");
    repo.sh(&format!(
        "git commit -q --allow-empty -m 'feat: {}'",
        tokens::github()
    ))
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
