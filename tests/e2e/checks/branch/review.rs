//! These tests cover the approval that a promotion needs when `review` is on.

use super::fixture::{FAST_FORWARD, MERGE, RESET_MASTER, SQUASH, UNREVIEWED, on_dev, on_master};

#[test]
fn a_review_covers_one_exact_commit() {
    let repo = on_dev("review = true\nsquash = true\n");
    repo.run("steward approve --by Reviewer");
    let later = repo.commit("later.txt", "later\n", "feat: later");
    let approve = format!("steward approve {} --by REVIEWER", &later[..10]);
    let promotions = [FAST_FORWARD, MERGE, SQUASH];

    for promotion in promotions {
        repo.run(&format!("{RESET_MASTER} && {promotion}"));
        let blocked = repo
            .blocks("origin master", UNREVIEWED)
            .says_times("error branch/", 1);
        assert_eq!(blocked.commands(), approve);
    }

    repo.run(&approve);
    for promotion in promotions {
        repo.run(&format!("{RESET_MASTER} && {promotion}"));
        repo.passes("--dry-run origin master");
    }
}

#[test]
fn a_promotion_that_is_merged_back_before_the_push_keeps_its_review() {
    let repo = on_master("review = true\n");
    repo.run(&format!(
        "{MERGE} && git switch -q dev && git merge -q master"
    ));
    repo.blocks("origin master dev", UNREVIEWED);

    repo.run("steward approve master^2 --by Reviewer");

    repo.passes("origin master dev");
}
