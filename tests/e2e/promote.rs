//! `steward approve` and `steward promote`.

use crate::checks::branch::with_policy;
use crate::support::{Output, Repo, code_in, tokens};

const PROMOTE: &str = "steward promote -m 'New basket'";

fn state(repo: &Repo) -> String {
    repo.remote_refs() + &repo.run("git for-each-ref refs/heads && git symbolic-ref HEAD && git status --porcelain && git diff && git diff --cached")
}

/// Runs a promotion that must fail, with edits in progress, and checks that nothing moved.
#[track_caller]
fn refused(repo: &Repo) -> Output {
    repo.run("echo edit >> a.txt");
    let before = state(repo);
    let output = repo.sh(PROMOTE).exits(1).says("no branch has moved");
    assert_eq!(state(repo), before);
    repo.run("git checkout -q a.txt");
    output
}

#[test]
fn it_merges_seals_and_pushes_and_leaves_the_users_edits_alone() {
    let repo = with_policy(
        "review = true\n[[build]]\nrun = \"echo ran >> $HOME/runs; test ! -e untracked\"\n",
    );
    let tip = repo.commit("unpushed.txt", "u\n", "feat: unpushed");
    repo.run("rm $HOME/runs && echo staged >> a.txt && git add a.txt && echo edit >> b.txt && touch untracked");
    repo.run("steward approve --by 'Reviewer One' && steward approve --by 'Reviewer Two <two@example.invalid>'");
    let edits = "git symbolic-ref HEAD && git status --porcelain && git diff && git diff --cached";
    let before = repo.run(edits);
    repo.sh("steward promote -m 'New basket\n\nWith a body.'")
        .exits(0)
        .says("promoted: 2 commits from dev to master");
    assert_eq!(repo.run(edits), before);

    let origin = repo.at("origin.git");
    let message = "merge: New basket dev->master\n\nWith a body.\n\nReviewed-by: Reviewer One\nReviewed-by: Reviewer Two <two@example.invalid>";
    assert_eq!(origin.run("git log -1 --format=%B master"), message);
    assert_eq!(
        origin.run("git rev-parse master^2 dev"),
        format!("{tip}\n{tip}")
    );
    assert_eq!(
        repo.run("git rev-parse master"),
        origin.run("git rev-parse master")
    );
    assert_eq!(repo.read("../home/runs"), "ran\n");
    repo.sh(PROMOTE).exits(0).says("nothing to promote");
}

#[test]
fn a_dry_run_lists_the_commits_and_moves_no_ref() {
    let repo = with_policy("");
    let teammate = repo.teammate("teammate");
    teammate.run("git switch -q dev");
    let theirs = teammate.commit("t.txt", "t\n", "feat: theirs");
    teammate.publish("");
    let before = repo.remote_refs() + &repo.run("git for-each-ref");
    repo.sh(&format!("{PROMOTE} --dry-run"))
        .exits(0)
        .says("feat: basket")
        .says(&format!("{} feat: theirs", &theirs[..10]))
        .lacks("feat: b\n");
    let json = repo
        .sh(&format!("{PROMOTE} --dry-run --format json"))
        .json();
    assert_eq!(
        (&json["result"], &json["commits"][1]["commit"]),
        (&"would-promote".into(), &theirs.into())
    );
    repo.sh("steward approve --by Reviewer --push --dry-run")
        .exits(0)
        .says("+Reviewed-by: Reviewer");
    assert_eq!(repo.remote_refs() + &repo.run("git for-each-ref"), before);
}

#[test]
fn an_approval_is_of_one_commit_and_travels_through_git() {
    let repo = with_policy("review = true\n");
    refused(&repo).says("branch/unreviewed");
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
    refused(&repo).says("branch/unreviewed");

    repo.passes("origin dev");
    reviewer.run("git fetch -q && steward approve origin/dev --by Reviewer && git push -q origin 'refs/steward/*:refs/steward/*'");
    repo.sh(PROMOTE).exits(0).says("reviewed by Reviewer");
}

#[test]
fn a_record_in_the_first_format_is_read_and_one_that_was_moved_is_not() {
    let repo = with_policy("review = true\n");
    let store = |about: &str| {
        let message = format!(
            "Record an approval\n\nSteward-Approval: 1\nCommit: $(git rev-parse {about})\nReviewed-by: Reviewer"
        );
        repo.run(&format!("git update-ref refs/steward/approvals/$(git rev-parse dev)/0123456789abcdef $(git commit-tree $(git mktree </dev/null) -m \"{message}\")"));
    };
    store("master");
    refused(&repo);
    store("dev");
    repo.sh(PROMOTE).exits(0).says("reviewed by Reviewer");
}

#[test]
fn a_conflict_names_the_files_and_the_way_through() {
    let repo = with_policy("");
    let teammate = repo.teammate("teammate");
    teammate.commit("basket.txt", "other\n", "fix: basket");
    teammate.publish("");
    repo.sh(&refused(&repo).says("conflict in basket.txt").commands())
        .exits(1)
        .says("CONFLICT");
    repo.commit("basket.txt", "both\n", "Merge master");
    repo.sh(PROMOTE).exits(0);
}

#[test]
fn the_merged_tree_is_what_is_sealed() {
    let repo = with_policy("[[build]]\nrun = \"test ! -e basket.txt || test ! -e clash.txt\"\n");
    let teammate = repo.teammate("teammate");
    teammate.commit("clash.txt", "", "fix: fine alone");
    teammate.publish("");
    refused(&repo).says("error build/failed");
    repo.run("git rm -q basket.txt");
    let token = tokens::github();
    repo.commit("x.txt", &token, "feat: x");
    repo.run("steward uninstall");
    refused(&repo).says("error secrets/github").lacks(&token);
    repo.run("echo clean > x.txt && git commit -qa --amend --no-edit");
    repo.sh(&format!("steward promote -m {token}"))
        .exits(1)
        .says("error secrets/github")
        .lacks(&token);
    repo.sh(PROMOTE).exits(0);
}

#[test]
fn a_protected_release_branch_gets_the_way_to_a_pull_request() {
    let repo = with_policy("");
    repo.commit("unpushed.txt", "u\n", "feat: unpushed");
    repo.script(
        "../origin.git/hooks/update",
        "#!/bin/sh\ntest \"$1\" != refs/heads/master || { echo 'master is protected'; exit 1; }\n",
    );
    refused(&repo)
        .says("master is protected")
        .says("open a pull request")
        .says("gh pr create --base master --head dev --title 'merge: New basket dev->master'");
}

#[test]
fn the_loser_of_a_race_moves_nothing_and_can_go_again() {
    // The rival pushes while the seal builds, and then while git's own hook runs.
    let rival = "test -e $HOME/raced || { touch $HOME/raced; cd $HOME/../rival && steward promote -m Rival; }";
    for is_late in [false, true] {
        let repo = with_policy("[[build]]\nrun = \"test ! -e $HOME/rival || sh $HOME/rival\"\n");
        repo.teammate("rival");
        repo.commit("ours.txt", "ours\n", "feat: ours");
        let script = format!("unset $(git rev-parse --local-env-vars); {rival}\n");
        repo.write(
            if is_late {
                ".git/hooks/pre-push"
            } else {
                "../home/rival"
            },
            if is_late {
                repo.read(".git/hooks/pre-push") + &script
            } else {
                script
            },
        );
        let before = repo.run("git for-each-ref refs/heads");
        repo.sh(PROMOTE)
            .exits(1)
            .says("someone pushed to origin in the meantime");
        assert_eq!(repo.run("git for-each-ref refs/heads"), before);
        assert_eq!(
            repo.at("origin.git").run("git log -1 --format=%s dev"),
            "feat: basket"
        );
        repo.sh(PROMOTE).exits(0);
        let releases = repo
            .at("origin.git")
            .run("git log -2 --first-parent --format=%s master");
        assert_eq!(
            releases,
            "merge: New basket dev->master\nmerge: Rival dev->master"
        );
    }
}

#[test]
fn two_clones_promoting_at_once_make_one_release() {
    let repo = with_policy("");
    repo.teammate("rival").run("steward install");
    let output = repo
        .sh(&format!(
            "{PROMOTE} & (cd ../rival && steward promote -m Rival); wait"
        ))
        .says_times("steward: promoted", 1);
    assert!(
        output.text().contains("in the meantime") || output.text().contains("nothing to promote"),
        "{}",
        output.text()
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
        ("true", "is checked out"),
        (
            "git commit -q --allow-empty -m 'fix: stray' && git switch -q dev",
            "were not promoted",
        ),
    ] {
        let repo = with_policy("");
        let before = repo.run(&format!(
            "git switch -q master && {setup} && git rev-parse master"
        ));
        repo.sh(PROMOTE).exits(0).says(note);
        assert_eq!(repo.run("git rev-parse master"), before);
        repo.at("origin.git")
            .sh("git log --format=%s master")
            .says("New basket")
            .lacks("stray");
    }
}

#[test]
fn bad_input_says_what_to_do() {
    let repo = with_policy("");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.sh("steward approve x --by Reviewer")
        .exits(2)
        .says("is not on dev");
    repo.sh("steward approve --by 'a\nCommit: b'")
        .exits(2)
        .says("on one line");
    repo.sh("steward promote -m ' '")
        .exits(2)
        .says("-m is empty");
    repo.sh(&format!("{PROMOTE} --remote nope"))
        .exits(2)
        .says("no remote called `nope`");
    repo.run("git push -q --no-verify origin x:dev && git switch -q dev && git commit -q --allow-empty -m 'feat: y'");
    repo.sh(PROMOTE).exits(2).says("have diverged");
    repo.run("mv ../origin.git ../gone.git");
    repo.sh(PROMOTE).exits(2).says("cannot reach origin");
    Repo::new()
        .sh(PROMOTE)
        .exits(2)
        .says("steward init --branch-policy");
}

#[test]
fn the_manuals_walk_reaches_a_promotion() {
    let steps = code_in("docs/branches.md", "sh").concat();
    let [published, empty] = [Repo::new(), Repo::empty()];
    for repo in [&published, &empty] {
        repo.run(&format!("set -e\n{steps}"));
        assert_eq!(
            repo.at("origin.git").run("git show master:basket.txt"),
            "basket"
        );
    }
    published
        .at("origin.git")
        .sh("git log -1 --format=%B master")
        .says("dev->master\n\nReviewed-by: ");
}

#[test]
fn the_first_promotion_publishes_only_the_work_branch() {
    let repo = with_policy("");
    repo.at("origin.git")
        .run("git update-ref -d refs/heads/master");
    repo.run(
        "git switch -q master && git commit -q --allow-empty -m 'fix: stray' && git switch -q dev",
    );
    repo.sh(PROMOTE).exits(0).says("no merge commit");
    assert_eq!(
        repo.at("origin.git").run("git rev-parse master"),
        repo.run("git rev-parse dev")
    );
}

#[test]
fn a_rerun_after_a_kill_brings_the_local_release_branch_along() {
    let repo = with_policy("");
    repo.commit("late.txt", "late\n", "feat: late");
    let before = repo.run("git rev-parse master");
    repo.run(&format!("{PROMOTE} && git branch -f master {before}"));
    repo.sh(&format!("{PROMOTE} --dry-run")).exits(0);
    assert_eq!(repo.run("git rev-parse master"), before);
    repo.sh(PROMOTE).exits(0);
    assert_eq!(
        repo.run("git rev-parse master"),
        repo.run("git rev-parse origin/master")
    );
}
