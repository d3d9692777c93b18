//! What `steward ci` looks at for each event, and what it tells the runner.

use serde_json::{Value, json};

use crate::support::github::Hub;
use crate::support::{CONVENTIONAL, tokens};

fn on_topic(config: &str) -> Hub {
    let hub = Hub::new(config);
    hub.repo.run("git switch -qc topic");
    hub
}

#[test]
fn a_pull_request_is_judged_on_its_own_commits_from_a_shallow_checkout() {
    let hub = on_topic(CONVENTIONAL);
    hub.repo.commit("c.txt", "c\n", "feat: c");
    let old_base = hub.repo.run("git rev-parse master && git switch -q master");
    hub.repo
        .commit("theirs.txt", tokens::github(), "someone else's slip");
    hub.repo.publish("origin master");
    hub.repo.run("git switch -q topic");
    hub.propose("master");
    hub.state().pull["base"]["sha"] = old_base.into();
    hub.ci("").exits(0).says("steward: ok: 1 commit to master");
    assert_eq!(hub.file("outputs"), "verdict=pass\nerrors=0\nwarnings=0\n");

    let secret = tokens::github();
    hub.repo
        .commit("a, b.txt", format!("\n{secret}\n"), "feat: slip");
    hub.repo.run("git rm -q 'a, b.txt'");
    hub.repo.commit_all("took it out");
    hub.propose("master");
    hub.ci("")
        .exits(1)
        .says("\n::error file=a%2C b.txt,line=2,title=secrets/github::")
        .says("::error title=commit/format::")
        .lacks(&secret);
    assert_eq!(hub.file("outputs"), "verdict=fail\nerrors=2\nwarnings=0\n");
    assert!(
        hub.file("summary")
            .contains("**Steward failed**: 2 errors in 3 commits")
    );

    // A workflow may check out the head itself, or, for pull_request_target, nothing of it.
    for (event, reference) in [
        ("pull_request_review", "refs/pull/7/head"),
        ("pull_request_target", "refs/heads/master"),
    ] {
        let output = hub.step(
            &hub.check_out(reference),
            event,
            &hub.payload(),
            "steward ci --format json",
        );
        output
            .exits(1)
            .finds(&["error commit/format", "error secrets/github a, b.txt:2"]);
    }
}

#[test]
fn a_checkout_that_cannot_be_deepened_is_refused_and_the_comment_says_so() {
    let hub = on_topic("");
    hub.repo.commit("c.txt", "c\n", "feat: c");
    hub.propose("master");
    hub.ci("").exits(0);
    hub.repo.commit_all("feat: more");
    hub.propose("master");
    for depth in [1, 2] {
        let runner = hub.check_out("refs/pull/7/merge");
        runner.run(&format!(
            "git fetch -q --depth {depth} origin refs/pull/7/merge && git remote set-url origin ../gone.git"
        ));
        let output = hub
            .step(&runner, "pull_request", &hub.payload(), "steward ci")
            .exits(2);
        output
            .says("::error title=steward could not check::")
            .says("fetch-depth: 0")
            .says("fetching more failed");
        assert!(hub.comment().contains("Steward could not check"));
        assert!(hub.file("outputs").starts_with("verdict=incomplete\n"));
    }
}

#[test]
fn the_title_is_checked_as_it_now_stands() {
    let hub = on_topic(&format!("bots = [\"helper[bot]\"]\n{CONVENTIONAL}"));
    hub.repo.commit("c.txt", "c\n", "feat: c");
    hub.propose("master");
    hub.state().pull["title"] = "Some changes".into();
    let stale = hub.payload();
    hub.ci("")
        .exits(1)
        .says("the title \"Some changes\" is not");
    hub.state().pull["user"]["login"] = "helper[bot]".into();
    hub.ci("").exits(0);
    hub.state().pull["title"] = "fix: some changes".into();
    hub.step(
        &hub.check_out("refs/pull/7/merge"),
        "pull_request",
        &stale,
        "steward ci",
    )
    .exits(0);
    let secret = tokens::github();
    hub.state().pull["title"] = format!("fix: use {secret}").into();
    hub.ci("")
        .exits(1)
        .says("in the pull request's title")
        .lacks(&secret);
}

#[test]
fn a_build_gets_no_token_and_never_runs_for_pull_request_target() {
    let hub = on_topic("[[build]]\nrun = \"sh build.sh\"\n");
    hub.repo.commit(
        "build.sh",
        "env > \"$HOME/seen\"; echo '::error::forged'; echo 'x ##[error]too'; exit 1\n",
        "feat: build",
    );
    hub.propose("master");
    let runner = hub.check_out("refs/heads/master");
    hub.step(&runner, "pull_request_target", &hub.payload(), "steward ci")
        .exits(0)
        .says("skipped build (pull_request_target");
    assert!(!hub.repo.at("home").has("seen"));

    let runner = hub.check_out("refs/pull/7/merge");
    let output = hub.step(
        &runner,
        "pull_request",
        &hub.payload(),
        "COPY=\"Bearer $GITHUB_TOKEN\" ACTIONS_RUNTIME_TOKEN=a steward ci",
    );
    let output = output
        .exits(1)
        .says("forged")
        .lacks("##[")
        .lacks("persist-credentials");
    assert!(
        !output
            .text()
            .lines()
            .any(|line| line.trim_start().starts_with("::error::"))
    );
    let seen = hub.file("home/seen");
    assert!(
        seen.contains("GITHUB_EVENT_NAME")
            && !seen.contains(&hub.token)
            && !seen.contains("_TOKEN")
            && !seen.contains("GITHUB_OUTPUT")
    );

    runner.run(&format!(
        "git config http.{}/.extraheader 'AUTHORIZATION: basic x'",
        hub.address
    ));
    hub.step(&runner, "pull_request", &hub.payload(), "steward ci")
        .says("persist-credentials: false");
    hub.repo.commit("build.sh", "true\n", "fix: build");
    hub.propose("master");
    hub.ci("").exits(0).says("build");
}

#[test]
fn a_push_is_judged_from_its_old_tip_and_a_landed_message_only_warns() {
    let hub = Hub::new(CONVENTIONAL);
    hub.repo.commit("c.txt", "c\n", "sloppy");
    hub.land("master")
        .exits(0)
        .finds(&["warning commit/format"])
        .says("it has landed");
    hub.repo.commit("d.txt", tokens::github(), "feat: d");
    hub.land("master")
        .exits(1)
        .finds(&["error secrets/github d.txt:1"]);
    hub.repo.commit("e.txt", "e\n", "feat: e");
    hub.land("master").exits(0).finds(&[]);

    // A new branch has no old tip, and a forced push's may be gone.
    hub.repo.commit("f.txt", tokens::github(), "feat: f");
    hub.land("topic")
        .exits(1)
        .finds(&["error secrets/github f.txt:1"]);
    let after = hub.repo.run("git rev-parse HEAD");
    let payload = |reference: &str, before: String, after: &str| json!({ "ref": reference, "before": before, "after": after, "repository": { "default_branch": "master" } });
    let run = |payload: Value| {
        hub.step(
            &hub.check_out("refs/heads/topic"),
            "push",
            &payload,
            "steward ci --format json",
        )
    };
    run(payload("refs/heads/topic", "1".repeat(40), &after))
        .exits(1)
        .finds(&["error secrets/github f.txt:1"]);
    run(payload("refs/heads/gone", after, &"0".repeat(40)))
        .exits(0)
        .finds(&[]);
    let first = payload(
        "refs/heads/master",
        "0".repeat(40),
        &hub.repo.run("git rev-parse origin/master"),
    );
    run(first)
        .exits(1)
        .finds(&["error secrets/github d.txt:1", "warning commit/format"]);
    assert_eq!(hub.writes(), [""; 0]);
}

#[test]
fn a_merge_group_is_judged_as_its_pull_request() {
    let hub = on_topic("");
    let head = hub.repo.commit(
        "c.txt",
        format!("{} # steward:allow\n", tokens::github()),
        "feat: c",
    );
    hub.propose("master");
    let runner = hub.check_out("refs/pull/7/merge");
    let (base, tip) = (
        hub.repo.run("git rev-parse master"),
        runner.run("git rev-parse HEAD"),
    );
    let group = json!({ "base_ref": "refs/heads/master", "base_sha": base, "head_sha": tip, "head_ref": format!("refs/heads/gh-readonly-queue/master/pr-7-{base}") });
    let run = || {
        hub.step(
            &runner,
            "merge_group",
            &json!({ "merge_group": group }),
            "steward ci",
        )
    };
    run().exits(1).says("secrets/github");
    hub.state().review("maintainer", "APPROVED", &head);
    run().exits(0);
    assert_eq!(hub.writes(), [""; 0]);
}

#[test]
fn a_scheduled_run_reports_all_that_is_there() {
    let hub = Hub::new("");
    let run = |event| {
        hub.step(
            &hub.check_out("refs/heads/master"),
            event,
            &json!({}),
            "steward ci",
        )
    };
    run("workflow_dispatch").exits(0);
    hub.repo.write("b.txt.orig", "b\n");
    hub.repo.write("old.txt", tokens::github());
    hub.repo.settle();
    run("schedule").exits(1).says("secrets/github old.txt:1");
    assert!(
        hub.file("summary")
            .contains("### Deadwood\n\n- **deadwood/deadwood** in [`b.txt.orig`]"),
        "{}",
        hub.file("summary")
    );
    run("issues").exits(2).says("names nothing to check");
    run("pull_request")
        .exits(2)
        .says("does not hold a pull_request event");
    hub.repo
        .sh("steward ci")
        .exits(2)
        .says("outside GitHub Actions");
}

#[test]
fn sarif_annotations_and_the_comment_are_the_same_locally() {
    let hub = on_topic(CONVENTIONAL);
    hub.repo.commit("100% b.txt", tokens::github(), "sloppy");
    hub.propose("master");
    let in_ci = hub.ci("--sarif out/steward.sarif").exits(1);
    let local = |format| {
        hub.repo
            .sh(&format!("steward check master..HEAD --format {format}"))
            .exits(1)
            .stdout
    };
    for sarif in [hub.file("runner/out/steward.sarif"), local("sarif")] {
        let sarif: Value = serde_json::from_str(&sarif).unwrap();
        let (run, place) = (
            &sarif["runs"][0],
            "/results/0/locations/0/physicalLocation/artifactLocation/uri",
        );
        assert_eq!(
            (&sarif["version"], run.pointer(place).unwrap()),
            (&json!("2.1.0"), &json!("100%25%20b.txt"))
        );
        assert_eq!(
            [
                &run["results"][1]["ruleId"],
                &run["tool"]["driver"]["rules"][0]["id"]
            ],
            ["commit/format"; 2]
        );
    }
    let start = "::error file=100%25 b.txt,line=1,title=secrets/github::";
    assert!(local("github").starts_with(start) && in_ci.stdout.contains(start));
    assert!(
        local("markdown")
            .starts_with("<!-- steward:report -->\n❌ **Steward failed**: 2 errors in 1 commit")
    );
}
