//! These tests cover the merges, squashes and hotfixes that may reach the release branch.

use super::fixture::{
    AMEND, DIRECT, MERGE, MERGE_MESSAGE, RESET_MASTER, SQUASH, assert_fix_leads_to_promotion,
    on_dev, on_master,
};

#[test]
fn a_good_merge_does_not_hide_a_direct_commit_beneath_it() {
    let repo = on_master("");
    let direct = repo.commit("x.txt", "x\n", "fix: x");
    repo.run(MERGE);

    let blocked = repo
        .blocks("origin master", DIRECT)
        .says_times("error branch/", 1)
        .says(&format!("{DIRECT} in {}", &direct[..10]));

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn an_evil_merge_is_a_direct_change() {
    let repo = on_master("");
    repo.run(&format!("{MERGE} && echo x > x.txt && {AMEND}"));

    let blocked = repo
        .blocks("origin master", DIRECT)
        .says("changes of its own, in x.txt");

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn an_evil_merge_is_told_from_a_plain_one_when_the_branches_have_diverged() {
    let repo = on_master("");
    repo.commit("b.txt", "changed\n", "fix: b");
    repo.publish("origin master");
    repo.run(MERGE);
    repo.passes("--dry-run origin master");

    repo.run(&format!("echo x > x.txt && {AMEND}"));
    let blocked = repo
        .blocks("origin master", DIRECT)
        .says("changes of its own, in x.txt");

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn a_merge_may_resolve_a_conflict_but_not_change_the_rest_of_that_file() {
    let basket = |second: &str, last: &str| format!("top\n{second}\n1\n2\n3\n4\n5\n{last}\n");
    let repo = on_dev("");
    repo.commit("basket.txt", basket("theirs", "end"), "fix: theirs");
    repo.run("git switch -q master");
    repo.commit("basket.txt", basket("ours", "end"), "fix: ours");
    repo.publish("origin master");
    repo.sh(MERGE).exits(1);

    repo.commit(
        "basket.txt",
        basket("both", "extra"),
        "merge: basket dev->master",
    );
    repo.blocks("origin master", DIRECT);

    repo.write("basket.txt", basket("both", "end"));
    repo.run(AMEND);
    repo.passes("origin master");
}

#[test]
fn a_merge_of_any_other_branch_is_direct_whatever_its_subject_says() {
    let repo = on_master("");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master && git merge -q --no-ff -m 'merge: x dev->master' x");

    let blocked = repo.blocks("origin master", DIRECT);

    assert_fix_leads_to_promotion(&repo, &blocked.commands(), "x.txt");
}

#[test]
fn the_commands_for_a_badly_named_merge_reword_it() {
    let repo = on_master("");
    repo.run(
        "git merge -q --no-ff -m \"Merge branch 'dev'\" -m 'The body.' dev && git switch -q dev",
    );

    let blocked = repo
        .blocks("origin master", MERGE_MESSAGE)
        .says_times("error branch/", 1);
    repo.run(&blocked.commands());

    repo.passes("origin master");
    assert_eq!(
        repo.run("git log -1 --format=%B master"),
        "merge: basket dev->master\n\nThe body."
    );
}

#[test]
fn a_squash_is_direct_unless_the_policy_allows_it() {
    let repo = on_master("");
    repo.run(SQUASH);

    repo.blocks("origin master", DIRECT);
}

#[test]
fn squashes_pass_between_hotfixes_but_a_commit_that_is_no_squash_does_not() {
    let repo = on_master("squash = true\nhotfix = [\"hotfix/*\"]\n");
    repo.run(SQUASH);
    repo.run("git switch -qc hotfix/a");
    repo.commit("urgent.txt", "urgent\n", "fix: urgent");
    repo.passes("origin master").lacks("warning");
    repo.passes("origin hotfix/a:master");

    // The branches have now diverged, and the first squash makes the second one conflict.
    repo.run("git switch -q dev");
    repo.commit("basket.txt", "two\n", "feat: more");
    repo.run(&format!("{RESET_MASTER} && {SQUASH}"));
    repo.passes("origin master").lacks("warning");

    repo.run("git switch -q dev");
    repo.commit("basket.txt", "three\n", "feat: yet more");
    repo.run("git switch -q master");
    repo.commit("basket.txt", "neither\n", "fix: direct");
    repo.blocks("origin master", DIRECT)
        .says("not a squash of dev");
}

#[test]
fn a_hotfix_branch_may_be_merged_under_its_own_name() {
    let repo = on_master("hotfix = [\"hotfix/*\"]\n");
    let merge = |branch: &str, named: &str| {
        repo.run(&format!(
            "{RESET_MASTER} && git merge -q --no-ff -m 'merge: urgent {named}->master' {branch}"
        ));
    };
    repo.run("git switch -qc fix/a");
    repo.commit("x.txt", "x\n", "fix: urgent");

    merge("fix/a", "fix/a");
    repo.blocks("origin master", DIRECT);

    repo.run("git branch -m fix/a hotfix/a");
    merge("hotfix/a", "dev");
    repo.blocks("origin master", MERGE_MESSAGE);

    merge("hotfix/a", "hotfix/a");
    repo.run("git branch -qd hotfix/a");
    repo.passes("origin master");

    repo.run("git switch -q dev && git merge -q --no-edit master");
    repo.passes("origin dev");
}
