//! These tests cover `steward approve` and `steward promote`.
//!
//! The wording of each refusal has a snapshot in `promote::report`.

use crate::checks::branch::with_policy;
use crate::support::{Output, Repo, code_in, tokens};

const PROMOTE: &str = "steward promote -m 'New basket'";
const COMMIT_ON_MASTER: &str =
    "git switch -q master && git commit -q --allow-empty -m 'fix: direct' && git switch -q dev";

/// Returns the checked-out branch, and all that is staged or edited.
fn work_in_progress(repo: &Repo) -> String {
    repo.run("git symbolic-ref HEAD && git status --porcelain && git diff && git diff --cached")
}

/// Returns all that a refused promotion must leave as it is.
fn branches_and_edits(repo: &Repo) -> String {
    repo.remote_refs() + &repo.run("git for-each-ref refs/heads") + &work_in_progress(repo)
}

/// Runs a promotion that must be refused, with an edit in progress, and asserts that nothing moved.
#[track_caller]
fn promote_in_vain(repo: &Repo) -> Output {
    repo.run("echo edit >> a.txt");
    let before = branches_and_edits(repo);

    let output = repo.sh(PROMOTE).exits(1).says("no branch has moved");

    assert_eq!(branches_and_edits(repo), before);
    repo.run("git checkout -q a.txt");
    output
}

/// Has a teammate push a commit that writes `path` to `branch`, and returns its id.
fn push_as_teammate(repo: &Repo, branch: &str, path: &str, subject: &str) -> String {
    let teammate = repo.teammate("teammate");
    teammate.run(&format!("git switch -q {branch}"));
    let commit = teammate.commit(path, "theirs\n", subject);
    teammate.publish("");
    commit
}

/// Asserts that a promotion loses to a rival's, which is started by the script at `trigger`.
#[track_caller]
fn assert_loses_race_and_can_try_again(repo: &Repo, trigger: &str) {
    let origin = repo.at("origin.git");
    repo.teammate("rival");
    repo.commit("ours.txt", "ours\n", "feat: ours");
    repo.script(
        trigger,
        "#!/bin/sh
         test -e $HOME/raced && exit
         touch $HOME/raced && unset $(git rev-parse --local-env-vars)
         cd $HOME/../rival && steward promote -m Rival\n",
    );
    let before = repo.run("git for-each-ref refs/heads");

    repo.sh(PROMOTE)
        .exits(1)
        .says("someone pushed to origin in the meantime");

    assert_eq!(repo.run("git for-each-ref refs/heads"), before);
    assert_eq!(origin.run("git log -1 --format=%s dev"), "feat: basket");

    repo.sh(PROMOTE).exits(0);
    assert_eq!(
        origin.run("git log -2 --first-parent --format=%s master"),
        "merge: New basket dev->master\nmerge: Rival dev->master"
    );
}

#[test]
fn a_promotion_merges_seals_and_pushes_and_leaves_edits_alone() {
    let repo = with_policy(
        "review = true\n[[build]]\nrun = \"echo ran >> $HOME/runs; test ! -e untracked\"\n",
    );
    let origin = repo.at("origin.git");
    let tip = repo.commit("unpushed.txt", "u\n", "feat: unpushed");
    repo.run("steward install");
    repo.run("steward approve --by 'Reviewer One'");
    repo.run("steward approve --by 'Reviewer Two <two@example.invalid>'");
    repo.run("echo staged >> a.txt && git add a.txt && echo edit >> b.txt && touch untracked");
    let edits = work_in_progress(&repo);

    repo.sh("steward promote -m 'New basket\n\nWith a body.'")
        .exits(0)
        .says("promoted: 2 commits from dev to master");

    insta::assert_snapshot!(origin.run("git log -1 --format=%B master"), @r"
    merge: New basket dev->master

    With a body.

    Reviewed-by: Reviewer One
    Reviewed-by: Reviewer Two <two@example.invalid>
    ");
    assert_eq!(origin.run("git rev-parse master^2"), tip);
    assert_eq!(origin.run("git rev-parse dev"), tip);
    assert_eq!(
        repo.run("git rev-parse master"),
        origin.run("git rev-parse master")
    );
    assert_eq!(work_in_progress(&repo), edits);
    assert_eq!(
        repo.read("../home/runs"),
        "ran\n",
        "the hook does not build again"
    );

    repo.sh(PROMOTE).exits(0).says("nothing to promote");
}

#[test]
fn a_dry_run_lists_the_commits_and_moves_no_ref() {
    let repo = with_policy("");
    let theirs = push_as_teammate(&repo, "dev", "t.txt", "feat: theirs");
    let all_refs = || repo.remote_refs() + &repo.run("git for-each-ref");
    let before = all_refs();

    let text = repo.sh(&format!("{PROMOTE} --dry-run")).says(&theirs[..10]);
    let json = repo
        .sh(&format!("{PROMOTE} --dry-run --format json"))
        .json();
    repo.sh("steward approve --by Reviewer --push --dry-run")
        .exits(0)
        .says("+Reviewed-by: Reviewer");

    insta::assert_snapshot!(text.snapshot(), @r#"
    exit: 0
    --- stdout
    [COMMIT] feat: basket
    [COMMIT] feat: theirs
    steward: dry run, would promote: 2 commits from dev to master, as "merge: New basket dev->master"; the seal was not run
      your dev is behind the remote's, so the remote's was used
    --- stderr
    "#);
    assert_eq!(json["result"], "would-promote");
    assert_eq!(json["commits"][1]["commit"], theirs);
    assert_eq!(all_refs(), before);
}

#[test]
fn an_approval_is_of_one_commit_and_travels_through_git() {
    let repo = with_policy("review = true\n");
    promote_in_vain(&repo).says("branch/unreviewed");

    let reviewer = repo.teammate("reviewer");
    reviewer
        .sh("steward approve --by Reviewer --push")
        .exits(0)
        .says("feat: basket");
    reviewer
        .sh("steward approve --by Reviewer")
        .exits(0)
        .says("already approved");

    repo.commit("later.txt", "later\n", "feat: later");
    promote_in_vain(&repo).says("branch/unreviewed");

    repo.publish("origin dev");
    reviewer.run(
        "git fetch -q && steward approve origin/dev --by Reviewer &&
         git push -q origin 'refs/steward/*:refs/steward/*'",
    );
    repo.sh(PROMOTE).exits(0).says("reviewed by Reviewer");
}

#[test]
fn a_record_in_the_first_format_counts_only_for_the_commit_that_it_names() {
    let repo = with_policy("review = true\n");
    let file_under_dev_a_record_of = |revision: &str| {
        let commit = repo.run(&format!("git rev-parse {revision}"));
        let message = format!(
            "Record an approval\n\nSteward-Approval: 1\nCommit: {commit}\nReviewed-by: Reviewer"
        );
        repo.run(&format!(
            "record=$(git commit-tree $(git mktree </dev/null) -m '{message}') &&
             git update-ref refs/steward/approvals/$(git rev-parse dev)/0123456789abcdef $record"
        ));
    };

    file_under_dev_a_record_of("master");
    promote_in_vain(&repo);

    file_under_dev_a_record_of("dev");
    repo.sh(PROMOTE).exits(0).says("reviewed by Reviewer");
}

#[test]
fn a_conflict_is_named_with_the_commands_that_start_resolving_it() {
    let repo = with_policy("");
    push_as_teammate(&repo, "master", "basket.txt", "fix: basket");

    let refusal = promote_in_vain(&repo).says("conflict in basket.txt");
    repo.sh(&refusal.commands()).exits(1).says("CONFLICT");
    repo.commit("basket.txt", "both\n", "Merge master");

    repo.sh(PROMOTE).exits(0);
}

#[test]
fn the_seal_builds_the_merged_tree() {
    let repo = with_policy("[[build]]\nrun = \"test ! -e basket.txt || test ! -e clash.txt\"\n");
    push_as_teammate(&repo, "master", "clash.txt", "fix: fine alone");

    promote_in_vain(&repo).says("error build/failed");

    repo.run("git rm -q basket.txt && git commit -qm 'fix: no basket'");
    repo.sh(PROMOTE).exits(0);
}

#[test]
fn the_seal_finds_a_secret_in_the_work_or_the_message_with_no_hook_installed() {
    let repo = with_policy("");
    let token = tokens::github();

    repo.commit("x.txt", &token, "feat: x");
    promote_in_vain(&repo)
        .says("error secrets/github")
        .lacks(&token);

    repo.run("echo clean > x.txt && git commit -qa --amend --no-edit");
    repo.sh(&format!("steward promote -m {token}"))
        .exits(1)
        .says("error secrets/github")
        .lacks(&token);

    repo.sh(PROMOTE).exits(0);
}

#[test]
fn a_protected_release_branch_gets_the_commands_for_a_pull_request() {
    let repo = with_policy("");
    repo.commit("unpushed.txt", "u\n", "feat: unpushed");
    repo.script(
        "../origin.git/hooks/update",
        "#!/bin/sh\ntest \"$1\" != refs/heads/master || { echo 'master is protected'; exit 1; }\n",
    );

    promote_in_vain(&repo)
        .says("master is protected")
        .says("open a pull request")
        .says("gh pr create --base master --head dev --title 'merge: New basket dev->master'");
}

#[test]
fn a_rival_who_promotes_during_the_seal_wins() {
    let repo = with_policy("[[build]]\nrun = \"$HOME/build\"\n");

    assert_loses_race_and_can_try_again(&repo, "../home/build");
}

#[test]
fn a_rival_who_promotes_during_gits_own_hook_wins() {
    let repo = with_policy("");

    assert_loses_race_and_can_try_again(&repo, ".git/hooks/pre-push");
}

#[test]
fn two_clones_that_promote_at_once_make_one_release() {
    let repo = with_policy("");
    repo.teammate("rival");
    repo.run("steward install && cd ../rival && steward install");

    let output = repo.sh(&format!(
        "{PROMOTE} & (cd ../rival && steward promote -m Rival); wait"
    ));

    let text = output.says_times("steward: promoted", 1).text();
    assert!(
        text.contains("in the meantime") || text.contains("nothing to promote"),
        "{text}"
    );
    assert_eq!(
        repo.at("origin.git")
            .run("git rev-list --merges --count master"),
        "1"
    );
}

#[test]
fn a_local_release_branch_that_is_checked_out_or_ahead_is_left_as_it_is() {
    for (setup, note) in [
        ("git switch -q master", "is checked out"),
        (COMMIT_ON_MASTER, "were not promoted"),
    ] {
        let repo = with_policy("");
        let before = repo.run(&format!("{setup} && git rev-parse master"));

        repo.sh(PROMOTE).exits(0).says(note);

        assert_eq!(repo.run("git rev-parse master"), before);
        repo.at("origin.git")
            .sh("git log --format=%s master")
            .says("New basket")
            .lacks("direct");
    }
}

#[test]
fn the_first_promotion_publishes_only_the_work_branch() {
    let repo = with_policy("");
    let origin = repo.at("origin.git");
    origin.run("git update-ref -d refs/heads/master");
    repo.run(COMMIT_ON_MASTER);

    repo.sh(PROMOTE).exits(0).says("no merge commit");

    assert_eq!(
        origin.run("git rev-parse master"),
        repo.run("git rev-parse dev")
    );
}

#[test]
fn a_rerun_after_a_kill_brings_the_local_release_branch_along() {
    let repo = with_policy("");
    let before = repo.run("git rev-parse master");

    // This is how a run that was killed just after its push leaves the clone.
    repo.run(&format!("{PROMOTE} && git branch -f master {before}"));

    repo.run(&format!("{PROMOTE} --dry-run"));
    assert_eq!(repo.run("git rev-parse master"), before);

    repo.run(PROMOTE);
    assert_eq!(
        repo.run("git rev-parse master"),
        repo.run("git rev-parse origin/master")
    );
}

#[test]
fn a_bad_argument_is_named() {
    let repo = with_policy("");
    repo.run("git switch -qc x && git commit -q --allow-empty -m 'feat: x'");

    for (arguments, reason) in [
        ("approve x --by Reviewer", "is not on dev"),
        ("approve --by 'a\nCommit: b'", "on one line"),
        ("promote -m ' '", "-m is empty"),
        ("promote -m Basket --remote nope", "no remote called `nope`"),
    ] {
        repo.sh(&format!("steward {arguments}"))
            .exits(2)
            .says(reason);
    }
}

#[test]
fn a_clone_that_is_not_ready_to_promote_is_told_what_to_do() {
    let repo = with_policy("");
    repo.run("git commit -q --amend -m 'feat: reworded'");
    repo.sh(PROMOTE).exits(2).says("have diverged");

    repo.run("mv ../origin.git ../gone.git");
    repo.sh(PROMOTE).exits(2).says("cannot reach origin");

    Repo::empty()
        .sh(PROMOTE)
        .exits(2)
        .says("steward init --branch-policy");
}

#[test]
fn the_steps_in_the_manual_reach_a_promotion() {
    let steps = code_in("docs/branches.md", "sh").concat();
    let with_history = Repo::new();
    let empty = Repo::empty();

    for repo in [&with_history, &empty] {
        repo.run(&format!("set -e\n{steps}"));
        assert_eq!(
            repo.at("origin.git").run("git show master:basket.txt"),
            "basket"
        );
    }

    with_history
        .at("origin.git")
        .sh("git log -1 --format=%B master")
        .says("dev->master\n\nReviewed-by: ");
}
