//! The gate checks the pushes of front ends that run no git hook. None of them need be installed.

use crate::support::{Repo, tokens};

const PROMOTION: &str = "[branch]\nwork = \"dev\"\nrelease = \"master\"\n";

/// This stands in for jj. It has an alias, and answers a dry run with the file `plan` beside it.
const JJ: &str = r#"#!/bin/sh
here=$(dirname "$0")
echo "$PWD: $*" >> "$here/calls"
case "$*" in
  *"config list"*) echo 'aliases.up = ["git", "push"]' ;;
  *" log "*) cat "$here/working-copy" ;;
  *--dry-run) cat "$here/plan" >&2 ;;
esac
"#;

/// Makes `repo` look as it does after `jj git init --colocate`.
fn colocate(repo: &Repo) {
    repo.write(".jj/.gitignore", "/*\n");
    repo.write(".jj/working_copy/type", "local");
    repo.write(".jj/repo/store/git_target", "../../../.git");
}

/// Installs the stand-in, which says that it would move `master` to `HEAD`.
fn install_jj(repo: &Repo) {
    colocate(repo);
    repo.program("../bin/jj", JJ);

    let [old, new] = ["origin/master", "HEAD"].map(|it| repo.run(&format!("git rev-parse {it}")));
    let change = format!(
        "bookmark: master [move forward from {} to {}]",
        &old[..12],
        &new[..12]
    );
    repo.write(
        "../bin/plan",
        format!("Changes to push to origin:\n  {change}\n"),
    );
    repo.write("../bin/working-copy", format!("{new} {new}"));
}

/// Returns the gate's reply to `command`, when nothing but git and the system's tools is on PATH.
fn reply_without_jj(repo: &Repo, command: &str) -> String {
    let payload = serde_json::json!({ "cwd": repo.path, "tool_name": "Bash", "tool_input": { "command": command } });
    repo.write("../payload", payload.to_string());
    for name in ["git", "sh", "cat", "rm", "steward"] {
        repo.alias(&format!("../few/{name}"), name);
    }
    repo.run("PATH=$PWD/../few steward hook agent --host claude < ../payload")
}

#[test]
fn what_jj_would_push_is_checked_on_a_copy() {
    let repo = Repo::new();
    let pushes = [
        "jj git push",
        "jj up -b master",
        "jj describe -m 'feat: c' && jj git push",
    ];

    repo.commit("c.txt", "c", "feat: c");
    install_jj(&repo);
    repo.decides("pass", "", &pushes);

    repo.commit("c.txt", tokens::github(), "feat: d");
    install_jj(&repo);
    repo.decides("deny", "secrets/github", &pushes);
    repo.decides(
        "pass",
        "",
        &[
            "jj git push --dry-run",
            "jj log",
            "jj describe -m 'git push'",
        ],
    );

    let here = format!("{}:", repo.run("pwd"));
    for call in repo.read("../bin/calls").lines() {
        assert!(
            !call.starts_with(&here) || call.contains("config list"),
            "{call}"
        );
    }
}

#[test]
fn a_push_of_jjs_that_cannot_be_checked_is_denied() {
    let repo = Repo::new();
    install_jj(&repo);

    let late = [
        "echo a > c.txt && jj git push",
        "make && jj git push",
        "jj git fetch && jj git push",
        "jj squash -i && jj git push",
    ];
    repo.decides("deny", "in a call of its own", &late);
    repo.decides(
        "deny",
        "Spell them out",
        &["jj git push -b $NO_SUCH_VARIABLE"],
    );

    repo.write("../bin/plan", "Would push master.\n");
    repo.decides("deny", "cannot read", &["jj git push"]);
}

#[test]
fn without_jj_a_bookmark_is_checked_from_gits_refs() {
    let repo = Repo::new();
    colocate(&repo);
    let pushes = [
        "jj git push",
        "jj git push --bookmark master",
        "jj git push --all",
    ];

    repo.commit("c.txt", "c", "feat: c");
    for push in pushes {
        assert_eq!(reply_without_jj(&repo, push), "{}", "{push}");
    }
    assert!(reply_without_jj(&repo, "jj git push -c @").contains("PATH"));

    // The bookmark is now on the working-copy commit, which would take the edit.
    repo.run("git checkout -q --detach && git reset -q HEAD~");
    assert_eq!(reply_without_jj(&repo, "jj git push"), "{}");
    repo.write("c.txt", tokens::github());
    assert!(reply_without_jj(&repo, "jj git push").contains("PATH"));

    repo.run("git reset -q master && git symbolic-ref HEAD refs/heads/master");
    repo.commit_all("feat: d");
    for push in pushes {
        assert!(
            reply_without_jj(&repo, push).contains("secrets/github"),
            "{push}"
        );
    }
}

#[test]
fn the_other_front_ends_are_checked_as_git_would_push() {
    let repo = Repo::new();
    let pushes = [
        "but push",
        "but push master",
        "dulwich push origin master",
        "python3 -m dulwich push origin",
        "sl push --to master",
        "sl pr submit",
    ];

    repo.commit("c.txt", "c", "feat: c");
    repo.decides("pass", "", &pushes);

    repo.commit("c.txt", tokens::github(), "feat: d");
    repo.decides("deny", "secrets/github", &pushes);
    repo.decides(
        "pass",
        "",
        &["but push --dry-run", "but status", "sl", "sl pr list"],
    );
    repo.decides(
        "deny",
        "in a call of its own",
        &["but commit -m a && but push"],
    );
    repo.decides(
        "deny",
        "none of the repository's remotes",
        &["dulwich push ../other"],
    );
}

#[test]
fn a_front_end_is_held_to_the_branch_policy() {
    let repo = Repo::with(PROMOTION);
    repo.run("git branch dev && git switch -qc topic");
    repo.commit("c.txt", "c", "feat: c");

    repo.decides("deny", "branch/direct", &["sl push --to origin/master"]);
    repo.decides("deny", "branch/delete", &["dulwich push -d origin master"]);
    repo.decides("pass", "", &["sl push --to topic"]);
}

#[test]
fn a_front_end_may_not_skip_gits_hook() {
    let repo = Repo::new();

    let bypasses = [
        "gt submit --no-verify",
        "gs branch submit --no-verify",
        "but push --no-hooks",
        "git town sync --no-push-hook",
    ];
    repo.decides("deny", "switch the push gate off", &bypasses);
    repo.decides(
        "pass",
        "",
        &["gt submit", "git town sync", "git branchless submit"],
    );
}
