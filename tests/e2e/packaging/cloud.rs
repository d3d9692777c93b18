//! These tests run the set-up script for cloud agents, in a fresh clone on a machine without steward.

use super::registry;
use super::user::{User, VERSION};
use crate::support::entries::{WITHOUT_STEWARD, entry_for, for_sh};
use crate::support::{Repo, project_file, tokens};

const SET_UP: &str = "CI=true sh set-up.sh";

/// Returns a fresh clone of a project that has committed the script and its entries.
fn fresh_clone(manifest: &str) -> Repo {
    let repo = Repo::without_hooks();
    repo.write("set-up.sh", project_file("templates/cloud-setup.sh"));
    repo.write("package.json", manifest);
    repo.write(".gitignore", "node_modules\npackage-lock.json\n");
    repo.run("steward init --host copilot");
    repo.settle();

    repo.teammate("cloud")
}

/// Asserts that the set-up left the clone as it was, and that both gates work without PATH.
#[track_caller]
fn assert_ready(user: &User) {
    let repo = &user.repo;
    assert_eq!(repo.run("git status --porcelain"), "");
    user.is_guarded();

    let entry = entry_for(&repo.read(".github/hooks/steward.json"), "preToolUse");
    let runner = format!("{WITHOUT_STEWARD} sh -c");
    let push = || repo.run_entry(&runner, for_sh(&entry), "copilot/pre-push");

    repo.run("git checkout -q -b dev");
    push().lacks("deny");
    repo.commit("leak.txt", tokens::github(), "feat: leak");
    push().says("secrets/github");
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn the_script_sets_a_machine_up_from_the_wheel() {
    let user = User::with_wheel(fresh_clone("{}"));

    user.sh(SET_UP).exits(2).says("name a wheel");
    user.sh(&format!("{SET_UP} git-steward=={VERSION}"))
        .exits(0)
        .says("fires copilot");

    assert_ready(&user);
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn the_script_sets_a_machine_up_from_the_projects_own_copy() {
    let manifest = format!(r#"{{ "devDependencies": {{ "git-steward": "{VERSION}" }} }}"#);
    let repo = fresh_clone(&manifest);
    let url = registry::start(&repo);
    let user = User::with_registry(repo, &url);

    user.sh(&format!("CI=true npm install && {SET_UP}"))
        .exits(0)
        .says("fires copilot");

    assert_ready(&user);
}
