//! Whose policy judges a pull request, and what the release branch takes.

use serde_json::json;

use crate::support::github::{Fault, Hub};
use crate::support::{CONVENTIONAL, rule, tokens};

const JSON: &str = "--format json";

/// `dev` is one commit ahead of `master`, and checked out.
fn with_branches(keys: &str) -> Hub {
    let hub = Hub::new(&format!(
        "bots = [\"helper[bot]\"]\n{CONVENTIONAL}[branch]\nhotfix = [\"hotfix/*\"]\n{keys}\n"
    ));
    hub.repo.run("git switch -qc dev");
    hub.repo.commit("c.txt", "c\n", "feat: c");
    hub.repo.publish("origin dev");
    hub
}

#[test]
fn what_a_pull_request_loosens_waits_for_an_approval_of_its_head_or_the_label() {
    let banning = |pattern: &str| {
        rule(
            &format!("steward:\n  forbid:\n    - pattern: {pattern}"),
            "Log properly.",
        )
    };
    let loosenings = [
        (
            "steward.toml",
            "[severity]\nsecrets = \"off\"\n".to_owned(),
            tokens::github(),
        ),
        (
            "steward.toml",
            "[[allow]]\ncode = \"secrets\"\npaths = [\"c.txt\"]\nreason = \"r\"\n".into(),
            tokens::github(),
        ),
        (
            "d.txt",
            String::new(),
            format!("{} # steward:allow", tokens::github()),
        ),
        (".claude/rules/log.md", banning("other"), "puts 1".into()),
    ];
    for (path, loosened, fault) in loosenings {
        let hub = Hub::new("# policy\n");
        hub.repo.write(".claude/rules/log.md", banning("puts"));
        hub.repo.settle();
        let earlier = hub.repo.run("git switch -qc topic && git rev-parse HEAD");
        hub.repo.write(path, loosened);
        let head = hub.repo.commit("c.txt", fault, "feat: c");
        hub.propose("master");
        hub.state().review("maintainer", "APPROVED", &earlier);
        hub.state().review("passer-by", "APPROVED", &head);
        hub.ci("")
            .exits(1)
            .says("error")
            .says("warning policy/weakened")
            .says("the label `steward-approved`")
            .lacks("accepted");

        hub.state().review("maintainer", "APPROVED", &head);
        hub.state().review("maintainer", "COMMENTED", &head);
        hub.ci("")
            .exits(0)
            .says("as maintainer approved this commit");
        assert!(hub.comment().contains("### Loosened, and in effect"));
        hub.state().review("maintainer", "CHANGES_REQUESTED", &head);
        hub.ci("").exits(1);

        hub.state().pull["labels"] = json!([{ "name": "Steward-Approved" }]);
        hub.ci("").exits(0);
        hub.state().events.push(
            json!({ "event": "labeled", "label": { "name": "steward-approved" }, "actor": { "login": "triager" } }),
        );
        hub.ci("").exits(1).says("triager has no write access");
    }
}

#[test]
fn an_allowance_that_the_base_has_is_honoured() {
    let hub = Hub::new("[[count]]\nname = \"notes\"\npaths = [\"*.txt\"]\n");
    hub.repo.write(
        "README.md",
        "This repository has 2 notes. <!-- steward:allow -->\n",
    );
    hub.repo.settle();
    hub.repo.run("git switch -qc topic");
    hub.repo.commit("c.txt", "c\n", "feat: c");
    hub.propose("master");
    hub.ci(JSON).exits(0).finds(&[]).says("\"accepted\": 1");
}

#[test]
fn an_approval_does_not_bring_back_the_policy_of_an_old_branch() {
    let hub = Hub::new("# policy\n");
    hub.repo.run("git branch topic");
    hub.repo.write("steward.toml", CONVENTIONAL);
    hub.repo.settle();
    hub.repo.run("git switch -q topic");
    let head = hub.repo.commit("c.txt", "c\n", "sloppy");
    hub.propose("master");
    hub.state().review("maintainer", "APPROVED", &head);
    for reference in ["refs/pull/7/merge", "refs/pull/7/head"] {
        hub.step(
            &hub.check_out(reference),
            "pull_request",
            &hub.payload(),
            "steward ci",
        )
        .exits(1)
        .says("commit/format");
    }
}

#[test]
fn the_heads_policy_stands_in_only_where_the_bases_is_missing_or_unreadable() {
    for (base, why) in [("", "has no"), ("[comit]\n", "has an unreadable")] {
        let hub = Hub::new("");
        if !base.is_empty() {
            hub.repo.write("steward.toml", base);
            hub.repo.settle();
        }
        hub.repo.run("git switch -qc topic");
        hub.repo.commit("steward.toml", CONVENTIONAL, "sloppy");
        hub.propose("master");
        hub.ci("")
            .exits(1)
            .says("commit/format")
            .says(&format!("master {why} steward.toml"));
    }
    let hub = Hub::new(CONVENTIONAL);
    hub.repo.run("git branch early");
    hub.repo.write("steward.toml", "[comit]\n");
    hub.repo.settle();
    hub.repo.run("git switch -q early");
    hub.repo.commit("c.txt", "c\n", "feat: c");
    hub.propose("master");
    hub.ci("").exits(0).says("stands in");

    let hub = Hub::new(CONVENTIONAL);
    hub.repo.run("git switch -qc topic");
    hub.repo
        .commit("steward.toml", "[comit]\n", "feat: break it");
    hub.propose("master");
    hub.ci("")
        .exits(2)
        .says("steward.toml in this pull request");
}

#[test]
fn the_release_branch_takes_only_its_own_work_branch_hotfixes_and_bots() {
    let hub = with_branches("");
    hub.propose("master");
    hub.ci(JSON).exits(0).finds(&[]);
    for fork in [json!({ "full_name": "stranger/app" }), json!(null)] {
        hub.state().pull["head"]["repo"] = fork;
        hub.ci(JSON)
            .exits(1)
            .finds(&["error branch/direct"])
            .says("a fork's `dev`");
    }
    hub.repo.run("git switch -qc topic master");
    hub.repo.commit("d.txt", "d\n", "feat: d");
    hub.propose("dev");
    hub.ci(JSON).exits(0).finds(&[]);
    hub.propose("master");
    hub.ci(JSON).exits(1).says("change its base to `dev`");
    hub.state().pull["user"]["login"] = "helper[bot]".into();
    hub.ci(JSON).exits(0).finds(&[]);
    hub.repo.run("git switch -qc hotfix/d");
    hub.propose("master");
    hub.ci(JSON).exits(0).finds(&[]);
}

#[test]
fn a_promotion_brings_its_policy_is_not_judged_again_and_needs_a_current_review() {
    let hub = with_branches("review = true");
    let allowance = "[[allow]]\ncode = \"files\"\npaths = [\".env\"]\nreason = \"a sample\"\n";
    hub.repo.write(
        "steward.toml",
        hub.repo
            .read("steward.toml")
            .replace("review = true", allowance),
    );
    hub.repo.write(".env", "A=1\n");
    let head = hub
        .repo
        .commit("d.txt", tokens::github(), "sloppy, and landed long ago");
    hub.repo.publish("origin dev");
    hub.propose("master");
    hub.state().pull["title"] = "Dev".into();
    let errors = |output: crate::support::Output| {
        output
            .places()
            .into_iter()
            .filter(|place| !place.starts_with("note"))
            .collect::<Vec<_>>()
    };
    assert_eq!(errors(hub.ci(JSON).exits(1)), ["error branch/unreviewed"]);
    (0..120).for_each(|_| hub.state().review("passer-by", "APPROVED", &head));
    hub.ci(JSON).exits(1);
    hub.state().review("maintainer", "APPROVED", &head);
    assert_eq!(errors(hub.ci(JSON).exits(0)), [""; 0]);
    hub.state()
        .faults
        .push(("GET pulls/7/reviews", Fault::Status(403), 1));
    hub.ci("")
        .exits(2)
        .says("the reviews of this pull request were not read");
}

#[test]
fn each_of_githubs_buttons_passes_with_its_pull_requests_review() {
    let buttons = [
        "git merge -q --no-ff dev -m 'Merge pull request #7 from team/dev'",
        "git merge -q --squash dev && git commit -qm 'Dev (#7)'",
        "GIT_COMMITTER_NAME=GitHub git cherry-pick master..dev",
    ];
    for button in buttons {
        let hub = with_branches("review = true");
        let head = hub.repo.commit("d.txt", "d\n", "feat: d");
        hub.repo.publish("origin dev");
        hub.propose("master");
        let before = hub.repo.run("git switch -q master && git rev-parse HEAD");
        hub.repo.run(button);
        let land = || {
            hub.repo
                .publish(&format!("-f origin {before}:refs/heads/master"));
            hub.land("master")
        };
        land().exits(1);
        let tie = || {
            hub.state().pull["merged_at"] = "2026-01-01T00:00:00Z".into();
            hub.state().pull["merge_commit_sha"] = hub.repo.run("git rev-parse HEAD").into();
        };
        tie();
        land().exits(1).finds(&["error branch/unreviewed"]);
        hub.state().review("maintainer", "APPROVED", &head);
        land().exits(0).finds(&[]);
        hub.state()
            .faults
            .push(("GET commits", Fault::Status(403), 1));
        land().exits(2).says("needs a pull request behind it");
        hub.state().pull["head"]["ref"] = "topic".into();
        land().exits(1).says("pull request 7 is from `topic`");

        // A commit of someone's own does not ride along.
        hub.state().pull["head"]["ref"] = "dev".into();
        hub.repo.run(&format!("git reset -q --hard {before}"));
        hub.repo.commit("own.txt", "own\n", "feat: own");
        hub.repo
            .run(&button.replace("master..", &format!("{before}..")));
        tie();
        land().exits(1).finds(&["error branch/direct"]);
    }
}

#[test]
fn a_promotion_made_with_steward_passes_with_its_recorded_approval() {
    let hub = with_branches("review = true");
    let before = hub.repo.run("git rev-parse master");
    hub.repo.run("steward approve --by reviewer && steward promote -m 'c' && git switch -q --detach origin/master");
    hub.repo
        .publish(&format!("-f origin {before}:refs/heads/master"));
    hub.land("master").exits(0).finds(&[]);
    hub.repo.run("git switch -q --detach master~1");
    hub.land("master").exits(1).finds(&["error branch/rewrite"]);
}

#[test]
fn the_bases_newer_build_runs_on_the_merge() {
    let hub = Hub::new("# policy\n");
    hub.repo.run("git branch topic");
    hub.repo.write("check.sh", "test -f a.txt\n");
    hub.repo
        .write("steward.toml", "[[build]]\nrun = \"sh check.sh\"\n");
    hub.repo.settle();
    for (change, code) in [
        ("git switch -q topic && echo c > c.txt", 0),
        ("git rm -q a.txt", 1),
    ] {
        hub.repo.run(change);
        hub.repo.commit_all("feat: change");
        hub.propose("master");
        for reference in ["refs/pull/7/merge", "refs/pull/7/head"] {
            hub.step(
                &hub.check_out(reference),
                "pull_request",
                &hub.payload(),
                "steward ci",
            )
            .exits(code)
            .says("build");
        }
    }
}

#[test]
fn what_has_landed_does_not_block_a_promotion_or_a_back_merge() {
    let hub = with_branches("squash = true");
    let coupling = rule(
        "paths: [\"d.txt\"]\nsteward:\n  changes-with: [\"a.txt\"]",
        "Together.",
    );
    hub.repo
        .commit(".claude/rules/d.md", coupling, "feat: a rule");
    hub.repo
        .commit("d.txt", "d\n", "feat: squashed, without its waiver");
    hub.repo.publish("origin dev");
    hub.propose("master");
    hub.ci(JSON).exits(0).finds(&[]);

    hub.repo
        .run("git switch -q master && git merge -q --squash dev");
    let squash = hub
        .repo
        .commit_all(&format!("Release (#7)\n\n{}", tokens::github()));
    hub.state().pull["merged_at"] = "2026-01-01T00:00:00Z".into();
    hub.state().pull["merge_commit_sha"] = squash.into();
    hub.land("master").exits(1).finds(&["error secrets/github"]);
    hub.propose("dev");
    hub.ci(JSON).exits(0).finds(&[]);
}

#[test]
fn a_pull_request_and_its_merge_get_one_verdict() {
    let hub = with_branches("review = true");
    hub.repo.commit(
        "steward.toml",
        hub.repo.read("steward.toml").replace("review = true", ""),
        "chore: no review",
    );
    hub.repo.publish("origin dev");
    hub.propose("master");
    hub.state().pull["labels"] = json!([{ "name": "steward-approved" }]);
    hub.ci("").exits(0);
    hub.state()
        .faults
        .push(("GET issues/7/events", Fault::Status(502), 3));
    hub.ci("").exits(1).says("who set it is not known");
    let merge = hub
        .repo
        .run("git switch -q master && git merge -q --no-ff dev -m Merge && git rev-parse HEAD");
    hub.state().pull["merged_at"] = "2026-01-01T00:00:00Z".into();
    hub.state().pull["merge_commit_sha"] = merge.into();
    hub.land("master").exits(0);
}

#[test]
fn a_rule_that_a_pull_request_tightens_holds_at_once() {
    let hub = Hub::new("");
    let banning = |list: &str| rule(&format!("steward:\n  forbid: [{list}]"), "Log properly.");
    hub.repo
        .write(".claude/rules/log.md", banning("{pattern: puts}"));
    hub.repo.settle();
    hub.repo.run("git switch -qc topic");
    hub.repo.write(
        ".claude/rules/log.md",
        banning("{pattern: puts}, {pattern: echo}"),
    );
    hub.repo.commit("c.txt", "puts\necho\n", "feat: c");
    hub.propose("master");
    hub.ci(JSON).exits(1).finds(&[
        "error rules/forbidden c.txt:1",
        "error rules/forbidden c.txt:2",
    ]);
}
