//! These tests cover whose policy applies to a pull request: that of its base, or its own.

use serde_json::json;

use crate::support::github::{HEAD_REF, MAINTAINER, MERGE_REF, MockGitHub};
use crate::support::{CONVENTIONAL, rule, tokens};

const JSON: &str = "--format json";
const POLICY: &str = "steward.toml";
const RULE: &str = ".claude/rules/log.md";
const SECRETS_OFF: &str = "[severity]\nsecrets = \"off\"\n";
const UNREADABLE: &str = "[comit]\n";

fn rule_forbidding(patterns: &[&str]) -> String {
    let mut frontmatter = "steward:\n  forbid:".to_owned();
    for pattern in patterns {
        frontmatter += &format!("\n    - pattern: {pattern}");
    }
    rule(&frontmatter, "Log properly.")
}

/// Publishes a commit on `master` that writes `content` to `path`. It leaves `topic` checked out.
fn change_master(github: &MockGitHub, path: &str, content: &str) {
    github.repo.run("git switch -q master");
    github.repo.commit(path, content, "chore: change master");
    github
        .repo
        .run("git push -q origin master && git switch -q topic");
}

/// Asserts that a pull request with all that is changed on disk passes only once it is approved.
#[track_caller]
fn assert_waits_for_approval(github: &MockGitHub) {
    let earlier = github
        .repo
        .run("git rev-parse HEAD && git switch -qc topic");
    let head = github.repo.commit_all("feat: loosen");
    github.open_pull_request("master");

    github.api().add_review(MAINTAINER, "APPROVED", &earlier);
    github.api().add_review("passer-by", "APPROVED", &head);
    github
        .ci("")
        .exits(1)
        .says("error")
        .says("warning policy/weakened")
        .says("the label `steward-approved`")
        .lacks("accepted");

    github.api().add_review(MAINTAINER, "APPROVED", &head);
    github
        .rerun_ci("")
        .exits(0)
        .says("as maintainer approved this commit");
    assert!(github.comment().contains("### Loosened, and in effect"));
}

#[test]
fn turning_a_check_off_waits_for_approval() {
    let github = MockGitHub::new("# policy\n");
    github.repo.write(POLICY, SECRETS_OFF);
    github.repo.write("c.txt", tokens::github());

    assert_waits_for_approval(&github);
}

#[test]
fn a_new_allowance_waits_for_approval() {
    let github = MockGitHub::new("# policy\n");
    let allowance = "[[allow]]\ncode = \"secrets\"\npaths = [\"c.txt\"]\nreason = \"r\"\n";
    github.repo.write(POLICY, allowance);
    github.repo.write("c.txt", tokens::github());

    assert_waits_for_approval(&github);
}

#[test]
fn a_new_allow_comment_waits_for_approval() {
    let github = MockGitHub::new("# policy\n");
    github
        .repo
        .write("c.txt", format!("{} # steward:allow", tokens::github()));

    assert_waits_for_approval(&github);
}

#[test]
fn loosening_a_rule_waits_for_approval() {
    let github = MockGitHub::new("# policy\n");
    github.repo.write(RULE, rule_forbidding(&["puts"]));
    github.repo.settle();
    github.repo.write(RULE, rule_forbidding(&["other"]));
    github.repo.write("c.txt", "puts 1");

    assert_waits_for_approval(&github);
}

#[test]
fn the_label_stands_in_for_an_approval_unless_a_triager_set_it() {
    let github = MockGitHub::on_topic("# policy\n");
    github.repo.write(POLICY, SECRETS_OFF);
    github.repo.commit("c.txt", tokens::github(), "feat: c");
    github.open_pull_request("master");

    github.api().pull["labels"] = json!([{ "name": "Steward-Approved" }]);
    github.ci("").exits(0);

    github.api().issue_events.push(json!({
        "event": "labeled",
        "label": { "name": "steward-approved" },
        "actor": { "login": "triager" },
    }));
    github
        .rerun_ci("")
        .exits(1)
        .says("triager has no write access");
}

#[test]
fn tightening_a_rule_takes_effect_at_once() {
    let github = MockGitHub::new("");
    github.repo.write(RULE, rule_forbidding(&["puts"]));
    github.repo.settle();
    github.repo.run("git switch -qc topic");
    github.repo.write(RULE, rule_forbidding(&["puts", "echo"]));
    github.repo.commit("c.txt", "puts\necho\n", "feat: c");
    github.open_pull_request("master");

    github.ci(JSON).exits(1).finds(&[
        "error rules/forbidden c.txt:1",
        "error rules/forbidden c.txt:2",
    ]);
}

#[test]
fn an_allow_comment_that_the_base_has_needs_no_approval() {
    let github = MockGitHub::new("[[count]]\nname = \"notes\"\npaths = [\"*.txt\"]\n");
    github.repo.write(
        "README.md",
        "This repository has 2 notes. <!-- steward:allow -->\n",
    );
    github.repo.settle();
    github.repo.run("git switch -qc topic");
    github.repo.commit("c.txt", "c\n", "feat: c");
    github.open_pull_request("master");

    github.ci(JSON).exits(0).finds(&[]).says("\"accepted\": 1");
}

#[test]
fn an_approval_does_not_bring_back_the_policy_of_an_old_branch() {
    let github = MockGitHub::on_topic("# policy\n");
    let head = github.repo.commit("c.txt", "c\n", "sloppy");
    change_master(&github, POLICY, CONVENTIONAL);
    github.open_pull_request("master");
    github.api().add_review(MAINTAINER, "APPROVED", &head);

    for reference in [MERGE_REF, HEAD_REF] {
        github.check_out(reference);
        github.rerun_ci("").exits(1).says("commit/format");
    }
}

#[test]
fn the_heads_policy_stands_in_where_the_bases_is_missing_or_unreadable() {
    for (base_policy, reason) in [
        ("", "master has no steward.toml"),
        (UNREADABLE, "master has an unreadable steward.toml"),
    ] {
        let github = MockGitHub::on_topic(base_policy);
        github.repo.commit(POLICY, CONVENTIONAL, "sloppy");
        github.open_pull_request("master");

        github.ci("").exits(1).says("commit/format").says(reason);
    }
}

#[test]
fn a_policy_that_the_base_has_since_broken_does_not_block_a_pull_request() {
    let github = MockGitHub::on_topic(CONVENTIONAL);
    github.repo.commit("c.txt", "c\n", "feat: c");
    change_master(&github, POLICY, UNREADABLE);
    github.open_pull_request("master");

    github.ci("").exits(0).says("stands in");
}

#[test]
fn a_pull_request_that_breaks_the_policy_is_incomplete() {
    let github = MockGitHub::on_topic(CONVENTIONAL);
    github.repo.commit(POLICY, UNREADABLE, "feat: break it");
    github.open_pull_request("master");

    github
        .ci("")
        .exits(2)
        .says("steward.toml in this pull request");
}

#[test]
fn a_build_that_the_base_has_since_gained_runs_on_the_merge() {
    let github = MockGitHub::on_topic("# policy\n");
    github.repo.write("check.sh", "test -f a.txt\n");
    change_master(&github, POLICY, "[[build]]\nrun = \"sh check.sh\"\n");

    for (change, exit_code) in [("echo c > c.txt", 0), ("rm a.txt", 1)] {
        github.repo.run(change);
        github.repo.commit_all("feat: change");
        github.open_pull_request("master");

        for reference in [MERGE_REF, HEAD_REF] {
            github.check_out(reference);
            github.rerun_ci("").exits(exit_code).says("build");
        }
    }
}
