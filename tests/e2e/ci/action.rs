//! The action's shell steps, and the workflow that `init` writes.

use crate::support::github::Hub;
use crate::support::{BINARY, Repo, tokens};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.github/action/steward.sh");

#[test]
fn the_action_takes_a_release_only_of_its_own_source_and_with_the_right_checksum() {
    let hub = Hub::new("");
    hub.repo.run("git switch -qc topic");
    hub.repo.commit("c.txt", tokens::github(), "feat: c");
    hub.propose("master");
    let (runner, top) = (hub.check_out("refs/pull/7/merge"), hub.repo.at(""));
    let step = |name: &str| {
        let (folder, runs_on) = (
            top.path.display(),
            "RUNNER_OS=Linux RUNNER_ARCH=X64 TARGET=. ACTION_REPOSITORY=team/steward",
        );
        let script = format!(
            "GITHUB_SERVER_URL=file://{folder} RUNNER_TEMP={folder}/temp {runs_on} ARGS='--no-comment\n--skip debug' bash '{SCRIPT}' {name}"
        );
        hub.step(&runner, "pull_request", &hub.payload(), &script)
    };
    let is_released = || {
        step("find").exits(0).stdout.is_empty() && hub.file("outputs").contains("released=true\n")
    };
    assert!(!is_released());
    assert!(hub.file("outputs").contains("checked-out=true\n"));

    let release = format!(
        "team/steward/releases/download/v{}",
        env!("CARGO_PKG_VERSION")
    );
    top.script(
        &format!("{release}/steward"),
        &format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"),
    );
    let publish = |source: &str| {
        top.at(&release).run(&format!(
            "tar -czf steward-linux-x64.tar.gz steward && (sha256sum *.gz; echo '{source}  source') > SHA256SUMS"
        ))
    };
    publish("other");
    assert!(!is_released());
    publish(step("digest").stdout.trim());
    assert!(is_released());
    step("run")
        .exits(1)
        .says("secrets/github")
        .says("skipped debug");
    assert_eq!(hub.writes(), [""; 0]);

    top.at(&release)
        .run("echo more >> steward-linux-x64.tar.gz");
    step("find").exits(1).says("does not match its checksum");
}

#[test]
fn init_writes_a_workflow_when_asked_and_never_over_one() {
    let (repo, path) = (Repo::new(), ".github/workflows/steward.yml");
    repo.run("steward init");
    assert!(!repo.has(path));
    repo.sh("steward init --workflow 'a b'")
        .exits(2)
        .says("OWNER/steward@REF");
    repo.sh("steward init --workflow --dry-run")
        .exits(0)
        .says("branches: [\"master\"]")
        .says("in place of OWNER/steward@REF");
    assert!(!repo.has(path));
    repo.sh("steward init --branch-policy --workflow team/steward@v1")
        .exits(0)
        .lacks("in place of");
    let workflow: serde_json::Value = serde_yaml::from_str(&repo.read(path)).unwrap();
    assert_eq!(
        workflow["on"]["push"]["branches"],
        serde_json::json!(["dev", "master"])
    );
    assert_eq!(
        workflow["jobs"]["steward"]["steps"][0]["uses"],
        "team/steward@v1"
    );
    repo.write(path, "mine\n");
    repo.sh("steward init --workflow")
        .exits(0)
        .says("kept the .github");
    assert_eq!(repo.read(path), "mine\n");
}
