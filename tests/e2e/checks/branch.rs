//! The policy of a work branch and a release branch, through real pushes.

use crate::support::{CONVENTIONAL, Repo};

const DIRECT: &str = "error branch/direct";
const GOOD_MERGE: &str = "git merge -q --no-ff -m 'merge: basket dev->master' dev";

/// `dev` is one pushed commit ahead of `master`, and is checked out.
pub fn with_policy(settings: &str) -> Repo {
    let repo = Repo::with(&format!("{CONVENTIONAL}[branch]\n{settings}"));
    repo.run("git switch -qc dev");
    repo.commit("basket.txt", "one\n", "feat: basket");
    repo.passes("-u origin dev");
    repo
}

fn on_master(settings: &str) -> Repo {
    let repo = with_policy(settings);
    repo.run("git switch -q master");
    repo
}

/// Runs the commands that a blocked push gives, and checks that `path` then reaches master by way of dev.
#[track_caller]
fn mend_and_promote(repo: &Repo, arguments: &str, code: &str, path: &str) {
    repo.write("edit.txt", "not committed");
    repo.run(&repo.blocks(arguments, code).commands());
    assert_eq!(
        repo.run("git rev-parse master"),
        repo.run("git rev-parse origin/master")
    );
    repo.passes("origin dev");
    repo.run(&format!(
        "steward promote -m mended && git cat-file -e origin/master:{path}"
    ));
    assert_eq!(repo.read("edit.txt"), "not committed");
}

#[test]
fn a_fast_forward_or_a_well_named_merge_passes() {
    for promotion in [
        "git merge -q dev",
        GOOD_MERGE,
        "git merge -q --no-ff -m 'merge: [New basket] dev->master' dev",
    ] {
        let repo = on_master("");
        repo.run(promotion);
        repo.check("").exits(0);
        repo.passes("origin master").says("branch");
    }
}

#[test]
fn the_work_branch_may_be_local_remote_or_in_the_same_push() {
    let repo = with_policy("");
    repo.run("git switch -q master && git branch -qD dev");
    repo.passes("origin origin/dev:master");
    repo.run("git switch -q dev");
    repo.commit("c.txt", "c\n", "feat: local only");
    repo.passes("origin dev:master");
    repo.run("git switch -q --detach");
    repo.commit("d.txt", "d\n", "feat: detached");
    repo.blocks("origin HEAD:master", DIRECT);
    repo.passes("origin HEAD:master HEAD:dev");
}

#[test]
fn the_destination_is_judged_and_not_what_is_checked_out() {
    let repo = on_master("");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master");
    repo.passes("origin x x:refs/heads/fix/master-docs x:refs/tags/master-1");
    repo.blocks("origin x:master", DIRECT).says("0 commits");
    mend_and_promote(&repo, "origin x:master", DIRECT, "x.txt");
}

#[test]
fn a_commit_on_the_release_branch_is_warned_of_at_once_and_blocked() {
    let repo = on_master("");
    repo.sh("echo x > x.txt && git add -A && git commit -qm 'fix: x'")
        .exits(0)
        .says("warning branch/direct");
    repo.check("").finds(&[DIRECT]);
    repo.check("origin/master..master").finds(&[DIRECT]);
    mend_and_promote(&repo, "origin master", DIRECT, "x.txt");
    repo.sh("git commit -q --allow-empty -m 'fix: on dev'")
        .exits(0)
        .lacks("branch/");
}

#[test]
fn the_commands_of_the_warning_move_the_commit() {
    let repo = on_master("");
    repo.run(
        &repo
            .sh("echo x > x.txt && git add -A && git commit -qm 'fix: x'")
            .commands(),
    );
    assert_eq!(
        repo.run("git branch --show-current && git diff --name-only master"),
        "dev\nbasket.txt\nx.txt"
    );
}

#[test]
fn a_good_merge_does_not_hide_a_direct_commit_beneath_it() {
    let repo = on_master("");
    let stray = repo.commit("x.txt", "x\n", "fix: x");
    repo.run(GOOD_MERGE);
    repo.blocks("origin master", DIRECT)
        .says_times("error branch/", 1)
        .says(&format!("{DIRECT} in {}", &stray[..10]));
    mend_and_promote(&repo, "origin master", DIRECT, "x.txt");
}

#[test]
fn a_change_smuggled_into_a_merge_is_direct() {
    for has_diverged in [false, true] {
        let repo = on_master("");
        if has_diverged {
            repo.commit("b.txt", "changed\n", "fix: b");
            repo.publish("origin master");
        }
        repo.run(GOOD_MERGE);
        repo.passes("--dry-run origin master");
        repo.run("echo x > x.txt && git add -A && git commit -q --amend --no-edit");
        repo.blocks("origin master", DIRECT)
            .says("changes of its own, in x.txt");
        mend_and_promote(&repo, "origin master", DIRECT, "x.txt");
    }
}

#[test]
fn resolving_a_conflict_is_not_smuggling_but_the_rest_of_its_file_is_held() {
    let repo = on_master("");
    let file = |first: &str, last: &str| format!("top\n{first}\n1\n2\n3\n4\n5\n{last}\n");
    repo.commit("basket.txt", file("ours", "end"), "fix: ours");
    repo.publish("origin master");
    repo.run("git switch -q dev");
    repo.commit("basket.txt", file("theirs", "end"), "fix: theirs");
    repo.run("git switch -q master");
    repo.sh(GOOD_MERGE).exits(1);
    repo.commit(
        "basket.txt",
        file("both", "smuggled"),
        "merge: basket dev->master",
    );
    repo.blocks("origin master", DIRECT);
    repo.write("basket.txt", file("both", "end"));
    repo.run("git commit -qa --amend --no-edit");
    repo.passes("origin master");
}

#[test]
fn a_merge_of_anything_else_is_direct_whatever_its_subject_says() {
    let repo = on_master("");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master && git merge -q --no-ff -m 'merge: x dev->master' x");
    mend_and_promote(&repo, "origin master", DIRECT, "x.txt");
}

#[test]
fn a_badly_named_merge_is_reworded_by_its_commands() {
    for subject in [
        "Merge branch 'dev'",
        "merge: dev->master",
        "merge: [] dev->master",
        "merge: x develop->master",
        "merge: x dev->main",
    ] {
        let repo = on_master("");
        repo.run(&format!(
            "git merge -q --no-ff -m \"{subject}\" -m 'The body.' dev && git switch -q dev"
        ));
        repo.run(
            &repo
                .blocks("origin master", "error branch/merge-message")
                .says_times("error branch/", 1)
                .commands(),
        );
        repo.passes("origin master");
        assert_eq!(
            repo.run("git log -1 --format=%B master"),
            "merge: basket dev->master\n\nThe body."
        );
    }
}

#[test]
fn a_squash_passes_only_where_it_is_allowed_and_only_as_it_was_merged() {
    let squash =
        "git merge -q --squash -X theirs dev && git commit -qm 'merge: basket dev->master'";
    let strict = on_master("");
    strict.run(squash);
    strict.blocks("origin master", DIRECT);

    let repo = on_master("squash = true\nhotfix = [\"hotfix/*\"]\n");
    for round in ["two", "three"] {
        repo.sh(squash).exits(0).lacks("warning");
        repo.passes("origin master");
        repo.run(&format!("git switch -qc hotfix/{round}"));
        repo.commit(&format!("{round}.txt"), round, "fix: urgent");
        repo.passes("origin HEAD:master");
        repo.run("git switch -q dev");
        repo.commit("basket.txt", format!("{round}\n"), "feat: more");
        repo.run("git switch -q master && git merge -q origin/master");
    }
    repo.commit("basket.txt", "neither\n", "fix: direct");
    repo.blocks("origin master", DIRECT)
        .says("not a squash of dev");
}

#[test]
fn a_hotfix_branch_may_be_merged_under_its_own_name() {
    let repo = on_master("hotfix = [\"hotfix/*\"]\n");
    for (branch, subject, code) in [
        ("fix/a", "fix/a->master", DIRECT),
        ("hotfix/a", "dev->master", "branch/merge-message"),
    ] {
        repo.run(&format!("git switch -qc {branch}"));
        repo.commit("x.txt", branch, "fix: urgent");
        repo.run(&format!(
            "git switch -q master && git merge -q --no-ff -m 'merge: urgent {subject}' {branch}"
        ));
        repo.blocks("origin master", code);
        repo.run("git reset -q --hard origin/master");
    }
    repo.run("git merge -q --no-ff -m 'merge: urgent hotfix/a->master' hotfix/a && git branch -qd hotfix/a");
    repo.passes("origin master");
    repo.run("git switch -q dev && git merge -q --no-edit master");
    repo.passes("origin dev");
}

#[test]
fn other_names_are_used_throughout_and_the_first_push_passes() {
    let repo = Repo::empty();
    repo.run("git switch -qc stable && steward install");
    repo.write(
        "steward.toml",
        "[branch]\nwork = \"team/next\"\nrelease = \"stable\"\n",
    );
    repo.sh("git add -A && git commit -qm one").lacks("branch/");
    repo.commit_all("two");
    repo.passes("origin stable stable:refs/heads/master");
    repo.commit("x.txt", "x\n", "three");
    repo.passes("origin stable:master");
    repo.run(&repo.blocks("origin stable", DIRECT).commands());
    repo.run(
        "git switch -q stable && git merge -q --no-ff -m 'merge: x team/next->stable' team/next",
    );
    repo.passes("origin stable");
}

#[test]
fn neither_branch_can_be_rewritten() {
    let repo = with_policy("");
    repo.run("echo x > x.txt && git add -A && git commit -q --amend --no-edit");
    repo.passes("origin dev:refs/heads/topic");
    repo.passes("-f origin dev~1:topic");
    repo.run(
        &repo
            .blocks("-f origin dev", "error branch/rewrite")
            .commands(),
    );
    repo.passes("origin dev");

    repo.run(
        "git switch -q master && echo y > y.txt && git add -A && git commit -q --amend --no-edit",
    );
    mend_and_promote(&repo, "-f origin master", "error branch/rewrite", "y.txt");
}

#[test]
fn forcing_over_a_teammates_unfetched_commit_is_a_rewrite() {
    let repo = with_policy("");
    let teammate = repo.teammate("teammate");
    teammate.run("git switch -q dev");
    teammate.commit("t.txt", "t\n", "feat: t");
    teammate.publish("");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run(
        &repo
            .blocks("-f origin dev", "error branch/rewrite")
            .commands(),
    );
    repo.passes("origin dev");
    assert!(repo.has("t.txt") && repo.has("x.txt"));
}

#[test]
fn neither_branch_can_be_deleted() {
    let repo = on_master("");
    repo.passes("origin master:refs/heads/old");
    repo.blocks("origin :master", "error branch/delete");
    repo.run("git branch -qD dev && rm steward.toml");
    let prune = "--prune origin 'refs/heads/*:refs/heads/*'";
    repo.run(&repo.blocks(prune, "error branch/delete").commands());
    repo.passes(prune).says("deleting old");
}

#[test]
fn one_commit_cannot_both_break_the_policy_and_drop_it() {
    let repo = on_master("");
    let droppings = [
        "",
        "[branch]\nrelease = \"other\"\n",
        "[branch]\n[severity]\nbranch = \"off\"\n",
        "[branch]\n[[allow]]\ncode = \"branch\"\nreason = \"r\"\n",
    ];
    for config in droppings {
        repo.commit("steward.toml", config, "chore: drop");
        repo.blocks("origin master", DIRECT);
        repo.run("git reset -q --hard origin/master");
    }
    repo.commit(
        "steward.toml",
        "[branch]\nnewer-key = 1\n[unknown]\na = 1\n",
        "chore: from a newer steward",
    );
    repo.publish("origin master");
    repo.commit("steward.toml", "", "chore: drop");
    repo.blocks("origin master", DIRECT);
}

#[test]
fn a_review_covers_one_exact_commit() {
    for promotion in [
        "git merge -q dev",
        GOOD_MERGE,
        "git merge -q --squash dev && git commit -qm 'feat: basket'",
    ] {
        let repo = with_policy("review = true\nsquash = true\n");
        repo.run("steward approve --by Reviewer");
        repo.commit("later.txt", "later\n", "feat: later");
        repo.run(&format!("git switch -q master && {promotion}"));
        repo.run(
            &repo
                .blocks("origin master", "error branch/unreviewed")
                .says_times("error branch/", 1)
                .commands(),
        );
        repo.passes("origin master");
    }
}

#[test]
fn a_promotion_that_is_merged_back_before_the_push_keeps_its_review() {
    let repo = on_master("review = true\n");
    repo.run(&format!(
        "{GOOD_MERGE} && git switch -q dev && git merge -q master"
    ));
    repo.blocks("origin master dev", "error branch/unreviewed");
    repo.run("steward approve master^2 --by Reviewer");
    repo.passes("origin master dev");
}

#[test]
fn init_writes_the_table_for_a_dev_branch_or_when_asked() {
    let cases = [
        ("true", "", None),
        (
            "git branch dev",
            "",
            Some("work = \"dev\"\nrelease = \"master\"\nreview = false"),
        ),
        (
            "git branch -m main && git update-ref refs/remotes/origin/develop HEAD",
            "",
            Some("work = \"develop\"\nrelease = \"main\""),
        ),
        (
            "git branch -m trunk",
            "--branch-policy",
            Some("work = \"dev\"\nrelease = \"trunk\""),
        ),
        (
            "printf '# Mine.' > steward.toml",
            "--work next --review",
            Some("work = \"next\"\nrelease = \"master\"\nreview = true"),
        ),
    ];
    for (setup, flags, expected) in cases {
        let repo = Repo::empty();
        repo.commit_all("feat: a");
        repo.run(&format!("{setup} && steward init {flags} && steward check"));
        let config = repo.read("steward.toml");
        assert!(
            expected.map_or(!config.contains("[branch]"), |table| config.contains(table)),
            "{setup}:\n{config}"
        );
    }
    Repo::empty()
        .sh("steward init --work master --release master")
        .exits(2)
        .says("two different branches");
}

#[test]
fn a_forks_branch_of_the_same_name_is_not_the_work_branch() {
    let repo = with_policy("");
    repo.run(
        "git init -q --bare ../fork.git && git remote add fork ../fork.git && git switch -qc topic",
    );
    repo.commit("x.txt", "x\n", "feat: x");
    repo.passes("fork topic:refs/heads/dev");
    repo.blocks("origin topic:master", DIRECT);
}
