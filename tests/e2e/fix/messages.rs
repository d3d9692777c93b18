//! These tests cover the changes that `steward fix` makes to messages.

use super::fixture::{POLICY, WITH_TRAILER, three_commits};
use crate::support::Repo;

#[test]
fn a_trailer_below_the_tip_goes_and_all_else_stays() {
    let repo = Repo::with(POLICY);
    let first = repo.commit("one.txt", "1\n", "feat: one");
    repo.commit("two.txt", "2\n", WITH_TRAILER);
    repo.run("git commit -q --amend --no-edit --author 'Other <other@example.invalid>' --date '2020-01-02 03:04:05 +0930'");
    repo.commit("three.txt", "3\n", "feat: three");
    repo.run("echo staged > a.txt && git add a.txt && echo edited > a.txt && echo x > new");

    let unchanged = "git log --format='%T %an %ae %ai %cn %ce %ci %s' && git diff && git diff --cached && git status -s";
    let before = repo.run(unchanged);
    repo.blocks("origin master", "commit/trailer");

    insta::assert_snapshot!(repo.fixes("").snapshot());

    assert_eq!(repo.run(unchanged), before);
    assert_eq!(
        repo.id("HEAD~2"),
        first,
        "a commit below the change keeps its id"
    );
    assert_eq!(repo.run("git log -1 --format=%B HEAD^"), "feat: two");
    repo.passes("origin master");
}

#[test]
fn a_subject_is_suggested_and_never_invented() {
    let (repo, middle) = three_commits("Add the second\n\nWhy it matters.\n");
    let tip = repo.id("HEAD");

    let report = repo.sh("steward fix").exits(1);
    assert_eq!(repo.id("HEAD"), tip);
    insta::assert_snapshot!(report.snapshot());

    repo.fixes(&format!("--subject {middle} 'fix: total the basket'"));
    let message = repo.run("git log -1 --format=%B HEAD^");
    assert_eq!(message, "fix: total the basket\n\nWhy it matters.");
    repo.passes("origin master");
}

#[test]
fn a_subject_that_would_not_pass_is_refused() {
    let (repo, middle) = three_commits("stuff");

    repo.refuses_fix(
        &format!("--subject {middle} 'more stuff'"),
        "another subject",
    );
    repo.refuses_fix(
        &format!("--subject {middle} '--- stuff'"),
        "another subject",
    );
    repo.refuses_fix(&format!("--subject {middle} ' '"), "one line");
    repo.refuses_fix(
        "--subject HEAD 'fix: a' --subject master 'fix: b'",
        "two subjects",
    );
    repo.refuses_fix("--subject origin/master 'fix: a'", "not an unpushed commit");
    repo.refuses_fix("--subject nowhere 'fix: a'", "not a revision");
}

#[test]
fn each_of_many_commands_works_after_the_ones_before_it() {
    let repo = Repo::with(POLICY);
    for number in 0..7 {
        repo.commit(&format!("{number}.txt"), "text\n", "wip");
    }

    for finding in repo.check("HEAD").exits(1).findings() {
        repo.sh(finding["commands"][0].as_str().unwrap())
            .says("changed the subject");
    }

    assert_eq!(repo.unpushed_subjects(), ["chore: wip"; 7]);
    repo.passes("origin master");
}

#[test]
fn a_message_in_another_encoding_keeps_its_letters() {
    let repo = Repo::with(POLICY);
    repo.write("../message", b"feat: caf\xe9\n\nCo-Authored-By: A\n");
    repo.run("git -c i18n.commitEncoding=latin1 commit -q --allow-empty -F ../message");

    repo.fixes("");

    assert_eq!(repo.run("git log -1 --format=%B"), "feat: café");
}

#[test]
fn what_the_policy_exempts_is_left() {
    let repo = Repo::with(&format!("{POLICY}since = '2021-01-01'\n"));
    repo.commit("two.txt", "2\n", WITH_TRAILER);
    repo.run("git commit -q --amend --no-edit --date 2020-01-02T00:00:00Z");
    let tip = repo.id("HEAD");

    repo.fixes("").says("nothing to fix");

    assert_eq!(repo.id("HEAD"), tip);
}

#[test]
fn the_json_names_each_change_and_what_is_left() {
    let (repo, middle) = three_commits(WITH_TRAILER);
    let old_tip = repo.id("HEAD");

    let json = repo.fixes("--format json").json();

    assert_eq!(json["commits"][0]["old"], middle);
    assert_eq!(json["commits"][0]["new"], repo.id("HEAD^"));
    assert_eq!(
        json["commits"][0]["changes"][0],
        "dropped the Co-Authored-By line"
    );
    let moved =
        serde_json::json!([{"name": "refs/heads/master", "old": old_tip, "new": repo.id("HEAD")}]);
    assert_eq!(json["refs"], moved);
    assert_eq!(json["check"]["verdict"], "pass");
}
