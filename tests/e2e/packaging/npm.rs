//! These tests install the npm packages with the real package managers, and run their launcher.

use serde_json::json;

use super::registry;
use super::user::{User, VERSION};
use crate::support::{Repo, tokens};

const LAUNCHER: &str = "node_modules/.bin/steward";

/// Returns a user in a project that has steward as a pinned dependency, and has not installed it.
fn project() -> User {
    let repo = Repo::without_hooks();
    let manifest = json!({ "devDependencies": { "git-steward": VERSION } });
    repo.write("package.json", manifest.to_string());
    repo.write(".gitignore", "node_modules\n.yarn\n.pnp.*\n");

    let url = registry::start(&repo);
    User::with_registry(repo, &url)
}

/// Asserts that `manager` guards a fresh clone, through the package's script of the name `script`.
#[track_caller]
fn assert_guards_a_clone(manager: &str, script: &str) {
    let mut user = project();
    user.sh(&format!("npm pkg set scripts.{script}='steward install'"))
        .exits(0);
    user.repo.settle();

    user.repo = user.repo.teammate("clone");
    user.sh(&format!("{manager} install")).exits(0);

    user.is_guarded();
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn a_projects_own_copy_sets_it_up() {
    let user = project();
    user.sh("npm install --ignore-scripts").exits(0);

    user.adopts("npx --no steward");
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn npx_runs_steward_by_the_packages_name() {
    let user = project();
    user.repo.run("rm package.json");

    user.adopts("npx --yes git-steward");

    user.repo.run("rm -r $HOME/.npm");
    user.is_guarded();
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn npm_guards_a_fresh_clone() {
    assert_guards_a_clone("npm", "prepare");
}

#[test]
#[ignore = "needs the packages and pnpm; .ci/run runs it"]
fn pnpm_guards_a_fresh_clone() {
    assert_guards_a_clone("pnpm", "prepare");
}

#[test]
#[ignore = "needs the packages and Yarn 4; .ci/run runs it"]
fn yarn_guards_a_fresh_clone_that_has_no_node_modules() {
    assert_guards_a_clone("yarn", "postinstall");
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn the_launcher_passes_on_input_exit_codes_and_signals() {
    let user = project();
    user.sh("npm install").exits(0);

    user.repo.commit("key.txt", tokens::github(), "feat: key");
    let refs = "refs/heads/master $(git rev-parse HEAD) refs/heads/master $(git rev-parse HEAD~)";
    user.sh(&format!("echo {refs} | {LAUNCHER} hook pre-push origin"))
        .exits(1)
        .says("secrets/github");
    user.sh(&format!("{LAUNCHER} 'no such'"))
        .exits(2)
        .says("'no such'");

    // This build stops the launcher, and would then go on for longer than a test may.
    let build = "echo $$ > $HOME/build.pid; kill $(cat $HOME/launcher.pid); exec sleep 600";
    let policy = format!("[[build]]\nname = 'slow'\nrun = '{build}'\n");
    user.repo.commit("steward.toml", policy, "feat: build");
    user.sh(&format!(
        "{LAUNCHER} install &&
         sh -c 'echo $$ > $HOME/launcher.pid; exec {LAUNCHER} check --only build'"
    ))
    .exits(2)
    .says("was interrupted");
    user.sh("kill -0 $(cat $HOME/build.pid)").exits(1);
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn the_launcher_says_why_it_has_no_binary() {
    let user = project();
    let missing = "which holds the binary, is not installed";
    user.sh("npm install --omit=optional").exits(0);
    user.sh(LAUNCHER).exits(2).says(missing);

    // A folder above the project has another version.
    let platform = user
        .repo
        .run("node -p 'process.platform + `-` + process.arch'");
    let other_manifest = format!("../node_modules/git-steward-{platform}/package.json");
    user.repo
        .write(&other_manifest, r#"{ "version": "0.0.1" }"#);
    user.sh(LAUNCHER).exits(2).says(missing);

    let other_system = "Object.defineProperty(process, 'platform', { value: 'aix' })";
    user.repo.write("aix.cjs", other_system);
    user.sh(&format!("node --require ./aix.cjs {LAUNCHER}"))
        .exits(2)
        .says("there is no binary for aix-");
}
