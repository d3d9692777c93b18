//! These tests use `.pre-commit-hooks.yaml` with the real pre-commit and prek.

use serde_json::json;

use super::user::User;
use crate::support::{CONVENTIONAL, Repo, project_file, tokens};

/// Returns a user whose project has both of the manifest's hooks, which `manager` runs.
fn project(manager: &str) -> User {
    let repo = Repo::without_hooks();

    // The copy has the Rust manifest too, so a manager that tried to compile it would fail.
    let source = repo.at("source");
    for file in [".pre-commit-hooks.yaml", "pyproject.toml", "Cargo.toml"] {
        source.write(file, project_file(file));
    }
    source.run("git init -q");
    let revision = source.commit_all("feat: hooks");

    let hooks = json!([{ "id": "steward" }, { "id": "steward-commit-msg" }]);
    let settings = json!({ "repos": [{ "repo": source.path, "rev": revision, "hooks": hooks }] });
    repo.write(".pre-commit-config.yaml", settings.to_string());
    repo.write("steward.toml", CONVENTIONAL);
    repo.settle();

    let user = User::with_wheel(repo);
    user.sh(&format!("{manager} install -t pre-commit -t commit-msg"))
        .exits(0);
    user
}

#[track_caller]
fn assert_guards_commits(manager: &str) {
    let user = project(manager);

    user.repo.write("key.txt", tokens::github());
    user.sh("git add key.txt && git commit -m 'feat: key'")
        .exits(1)
        .says("secrets/github");

    user.repo.write("key.txt", "none\n");
    user.sh("git commit -am 'a key'")
        .exits(1)
        .says("commit/format");
    user.sh("git commit -am 'feat: key'").exits(0);
}

#[test]
#[ignore = "needs the packages and pre-commit; .ci/run runs it"]
fn pre_commit_checks_the_staged_changes_and_the_message() {
    assert_guards_commits("pre-commit");
}

#[test]
#[ignore = "needs the packages and prek; .ci/run runs it"]
fn prek_checks_the_staged_changes_and_the_message() {
    assert_guards_commits("prek");
}
