//! These tests cover the shell steps of the action, and the workflow that `init` writes.

use serde_json::{Value, json};

use crate::support::github::{MERGE_REF, MockGitHub};
use crate::support::{BINARY, Output, Repo, project_path, quoted, serve_folder, tokens};

const RELEASE_FOLDER: &str = concat!(
    "team/steward/releases/download/v",
    env!("CARGO_PKG_VERSION")
);
const ARCHIVE_FOLDER: &str = "git-steward-x86_64-unknown-linux-musl";
const WORKFLOW: &str = ".github/workflows/steward.yml";

/// The action may count on these programs. Neither bash nor a way to download is among them.
const BASIC_PROGRAMS: &str =
    "cat chmod cut dirname find git gzip head mkdir sed sh sha256sum sort tar tr";

/// Returns a job for a pull request that adds a secret.
fn job() -> MockGitHub {
    let github = MockGitHub::on_topic("");
    github.repo.commit("c.txt", tokens::github(), "feat: c");
    github.open_pull_request("master");
    github.check_out(MERGE_REF);
    github
}

/// Runs one step of the action, with the shell's `variables`. Releases come from the sandbox.
fn run_action_step(github: &MockGitHub, variables: &str, step: &str) -> Output {
    let server = serve_folder(&github.repo.sandbox);
    let temporary = quoted(github.repo.sandbox.join("temp"));
    let steps = quoted(project_path(".github/action/steward.sh"));
    let script = format!(
        "GITHUB_SERVER_URL={server} ACTION_REPOSITORY=team/steward TARGET=. \
         RUNNER_TEMP={temporary} RUNNER_OS=Linux RUNNER_ARCH=X64 \
         ARGS='--no-comment\n--skip debug' {variables} sh {steps} {step}"
    );
    github.run_step("pull_request", &github.pull_request_payload(), &script)
}

fn finds_a_release(github: &MockGitHub, variables: &str) -> bool {
    let output = run_action_step(github, variables, "find").exits(0);
    output.stdout.is_empty() && github.step_outputs().contains("released=true\n")
}

/// Publishes the binary under test as dist would, with the digest of the action's own source.
fn publish_release(github: &MockGitHub) -> Repo {
    let release = github.repo.at(RELEASE_FOLDER);
    let digest = run_action_step(github, "", "digest").exits(0).stdout;
    release.write("source-digest.txt", digest);

    let steward = format!("#!/bin/sh\nexec {} \"$@\"\n", quoted(BINARY));
    release.script(&format!("{ARCHIVE_FOLDER}/steward"), &steward);
    release.run(&format!(
        "archive={ARCHIVE_FOLDER}.tar.gz && tar -czf $archive {ARCHIVE_FOLDER} &&
         {{ sha256sum -b $archive || shasum -a 256 -b $archive; }} > $archive.sha256"
    ));
    release
}

#[test]
fn the_action_takes_a_release_only_of_its_own_source_and_with_the_right_checksum() {
    let github = job();
    assert!(!finds_a_release(&github, ""));
    assert!(github.step_outputs().contains("checked-out=true\n"));

    publish_release(&github).write("source-digest.txt", "other\n");
    assert!(!finds_a_release(&github, ""));

    let release = publish_release(&github);
    assert!(!finds_a_release(&github, "RUNNER_ARCH=ARM"));
    assert!(finds_a_release(&github, ""));
    run_action_step(&github, "", "run")
        .exits(1)
        .says("secrets/github")
        .says("skipped debug");
    assert!(github.take_writes().is_empty());

    release.run(&format!("echo more >> {ARCHIVE_FOLDER}.tar.gz"));
    run_action_step(&github, "", "find")
        .exits(1)
        .says("does not match its checksum");
}

#[test]
#[ignore = "needs node and wget; .ci/run runs it"]
fn the_action_works_in_a_container_without_bash_or_curl() {
    let github = job();
    publish_release(&github);
    let image = github.repo.at("image");
    let in_image = format!("PATH={}", quoted(&image.path));

    for downloader in ["node", "wget"] {
        github.repo.run(&format!(
            "rm -rf ../image ../temp && mkdir ../image &&
             for name in {BASIC_PROGRAMS} {downloader}; do ln -s $(command -v $name) ../image; done"
        ));

        assert!(finds_a_release(&github, &in_image), "{downloader}");
        run_action_step(&github, &in_image, "run")
            .exits(1)
            .says("secrets/github");
    }

    image.run("rm tar");
    run_action_step(&github, &in_image, "find")
        .exits(2)
        .says("The action needs tar");
}

#[test]
fn the_action_has_git_trust_the_workspace_only_if_another_user_owns_it() {
    let github = job();
    publish_release(&github);
    assert!(finds_a_release(&github, ""));
    let read_setting = "git config --global safe.directory";

    run_action_step(&github, "", "run").exits(1);
    github.runner.sh(read_setting).exits(1);

    run_action_step(&github, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1", "run")
        .exits(1)
        .says("secrets/github");
    github.runner.sh(read_setting).exits(0).says("/runner");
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
