//! These tests cover the shell steps of the action, and the workflow that `init` writes.

use serde_json::{Value, json};

use crate::support::github::{MERGE_REF, MockGitHub};
use crate::support::{BINARY, Output, Repo, tokens};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/action/steward.sh");
const RELEASE_FOLDER: &str = concat!(
    "team/steward/releases/download/v",
    env!("CARGO_PKG_VERSION")
);
const ARCHIVE: &str = "steward-linux-x64.tar.gz";
const WORKFLOW: &str = ".github/workflows/steward.yml";

/// Runs one step of the action. The sandbox stands in for the server that releases come from.
fn run_action_step(github: &MockGitHub, step: &str) -> Output {
    let sandbox = github.repo.sandbox.display();
    let script = format!(
        "GITHUB_SERVER_URL=file://{sandbox} ACTION_REPOSITORY=team/steward TARGET=. \
         RUNNER_TEMP={sandbox}/temp RUNNER_OS=Linux RUNNER_ARCH=X64 \
         ARGS='--no-comment\n--skip debug' bash '{SCRIPT}' {step}"
    );
    github.run_step("pull_request", &github.pull_request_payload(), &script)
}

fn finds_a_release(github: &MockGitHub) -> bool {
    let output = run_action_step(github, "find").exits(0);
    output.stdout.is_empty() && github.step_outputs().contains("released=true\n")
}

/// Publishes the binary under test, as if it were built from source that has `source_digest`.
fn publish_release(github: &MockGitHub, source_digest: &str) {
    let release = github.repo.at(RELEASE_FOLDER);
    release.script("steward", &format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
    release.run(&format!(
        "tar -czf {ARCHIVE} steward &&
         (sha256sum {ARCHIVE}; echo '{source_digest}  source') > SHA256SUMS"
    ));
}

#[test]
fn the_action_takes_a_release_only_of_its_own_source_and_with_the_right_checksum() {
    let github = MockGitHub::on_topic("");
    github.repo.commit("c.txt", tokens::github(), "feat: c");
    github.open_pull_request("master");
    github.check_out(MERGE_REF);

    assert!(!finds_a_release(&github));
    assert!(github.step_outputs().contains("checked-out=true\n"));

    publish_release(&github, "other");
    assert!(!finds_a_release(&github));

    publish_release(&github, run_action_step(&github, "digest").stdout.trim());
    assert!(finds_a_release(&github));
    run_action_step(&github, "run")
        .exits(1)
        .says("secrets/github")
        .says("skipped debug");
    assert!(github.take_writes().is_empty());

    github
        .repo
        .at(RELEASE_FOLDER)
        .run(&format!("echo more >> {ARCHIVE}"));
    run_action_step(&github, "find")
        .exits(1)
        .says("does not match its checksum");
}

#[test]
fn init_writes_no_workflow_unasked_for_a_bad_reference_or_in_a_dry_run() {
    let repo = Repo::empty();
    repo.commit_all("feat: start");
    repo.backdate();

    repo.run("steward init");
    repo.sh("steward init --workflow 'a b'")
        .exits(2)
        .says("OWNER/steward@REF");
    repo.sh("steward init --workflow --dry-run")
        .exits(0)
        .says("branches: [\"master\"]")
        .says("in place of OWNER/steward@REF");

    assert!(!repo.has(WORKFLOW));
}

#[test]
fn init_writes_a_workflow_for_both_branches_and_never_replaces_one() {
    let repo = Repo::empty();
    repo.commit_all("feat: start");
    repo.backdate();

    repo.sh("steward init --branch-policy --workflow team/steward@v1")
        .exits(0)
        .lacks("in place of");

    let workflow: Value = serde_yaml::from_str(&repo.read(WORKFLOW)).unwrap();
    assert_eq!(workflow["on"]["push"]["branches"], json!(["dev", "master"]));
    assert_eq!(
        workflow["jobs"]["steward"]["steps"][0]["uses"],
        "team/steward@v1"
    );

    repo.write(WORKFLOW, "mine\n");
    repo.sh("steward init --workflow")
        .exits(0)
        .says("kept the .github");
    assert_eq!(repo.read(WORKFLOW), "mine\n");
}
