//! These tests cover what `[commit]` applies to, its further options, and the commits that tools write.

use crate::support::{CONVENTIONAL, Repo};

const ON_GITHUB: &str = "GIT_COMMITTER_NAME=GitHub GIT_COMMITTER_EMAIL=noreply@github.com";

fn with_options(options: &str) -> Repo {
    Repo::with(&format!(
        "[commit]\nformats = [\"conventional\"]\n{options}"
    ))
}

#[test]
fn a_team_that_squashes_is_free_on_a_topic_but_not_on_master() {
    let repo = with_options("applies-to = [\"title\"]\n");
    repo.run("git switch -qc topic");
    repo.commit_all("wip");
    repo.commit_all("fixup! wip");
    repo.passes("origin topic").lacks("warning");

    repo.blocks("origin topic:master", "error commit/format")
        .says("git merge --squash")
        .lacks("--force");

    repo.run("git switch -q master");
    repo.commit_all("More work");
    repo.blocks("origin master", "error commit/format");

    repo.run("git commit -q --amend --allow-empty -m 'fix: a'");
    repo.passes("origin master");
}

#[test]
fn a_fixup_that_is_merged_and_not_squashed_is_still_unfinished() {
    for is_topic_published in [false, true] {
        let repo = with_options("applies-to = [\"title\"]\n");
        repo.run("git switch -qc topic");
        repo.commit_all("wip");
        repo.commit_all("fixup! wip");
        if is_topic_published {
            repo.passes("origin topic");
        }

        repo.run("git switch -q master && git merge -q --no-ff --no-edit topic");
        repo.blocks("origin master", "error commit/unfinished");

        repo.run("git reset -q --hard HEAD^ && git merge -q --no-ff --no-edit topic^");
        repo.passes("origin master");
    }
}

#[test]
fn a_squash_keeps_trailers_so_they_are_checked_on_a_topic_too() {
    let repo = with_options("applies-to = [\"title\"]\nforbid-trailers = [\"Co-Authored-By\"]\n");
    repo.run("git switch -qc topic");
    repo.commit_all("wip\n\nCo-Authored-By: A <a@example.invalid>");

    repo.blocks("origin topic", "error commit/trailer");
    repo.run("steward fix");
    repo.passes("origin topic");
}

#[test]
fn each_flaw_of_a_subject_is_named_and_the_given_command_mends_them() {
    let repo = with_options(
        "scopes = [\"api\", \"ui\"]\ntype-case = \"lower\"\nsubject-case = \"lower\"\n\
         forbid-full-stop = true\n",
    );
    repo.commit_all("FIX(apis): Round the total.");

    let blocked = repo.blocks("", "error commit/format");
    insta::assert_snapshot!(blocked.snapshot());

    repo.run(&blocked.commands());
    assert_eq!(
        repo.run("git log -1 --format=%s"),
        "fix(api): round the total"
    );
    repo.passes("");
}

#[test]
fn a_body_that_is_too_wide_or_too_close_is_laid_out_by_fix() {
    let repo = with_options("max-body-line = 20\nrequire-blank-line = true\n");
    repo.commit_all("fix: a\none two three four five six\nhttps://example.com/a/long/address");

    repo.blocks("", "error commit/length")
        .says("no blank line follows the subject");
    repo.run("steward fix");

    assert_eq!(
        repo.run("git log -1 --format=%B"),
        "fix: a\n\none two three four\nfive six\nhttps://example.com/a/long/address"
    );
    repo.passes("");
}

#[test]
fn a_required_trailer_must_be_there_and_have_a_value() {
    let repo = with_options("require-trailers = [\"Refs\"]\n");

    repo.commit_all("fix: a\n\nRefs:");
    repo.blocks("", "error commit/trailer")
        .says("has no Refs line");

    repo.run("git commit -q --amend --allow-empty -m 'fix: a' --trailer 'refs: 7'");
    repo.passes("");
}

#[test]
fn fix_signs_off_ones_own_commit_and_nobody_elses() {
    let repo = with_options("require-trailers = [\"Signed-off-by\"]\n");
    repo.commit_all("fix: a\n\nWhy.");
    repo.blocks("", "error commit/trailer");

    repo.run("steward fix");
    assert_eq!(
        repo.run("git log -1 --format='%(trailers:key=Signed-off-by,valueonly)'"),
        repo.run("git log -1 --format='%an <%ae>'")
    );
    repo.passes("");

    repo.run("git commit -q --allow-empty -m 'fix: b' --author 'Other <other@example.invalid>'");
    repo.sh("steward fix").exits(1);
    repo.blocks("", "have its author sign it off");
}

#[test]
fn a_release_and_any_app_pass_and_a_mere_mention_of_a_version_does_not() {
    let repo = Repo::with(CONVENTIONAL);
    repo.commit_all("1.0.1");
    repo.commit_all("Bump version: 1.0.1 → 1.1.0");
    repo.run("git commit -q --allow-empty -m 'Bump a' --author 'new[bot] <bot@example.invalid>'");
    repo.passes("");

    repo.commit_all("Bump left-pad to 1.3.0");
    repo.blocks("", "error commit/format");
}

#[test]
fn bots_takes_globs() {
    let repo = Repo::with(&format!(
        "bots = [\"release-*@example.invalid\"]\n{CONVENTIONAL}"
    ));

    repo.run("git commit -q --allow-empty -m Ship --author 'R <release-7@example.invalid>'");
    repo.passes("");

    repo.run("git commit -q --allow-empty -m Ship --author 'R <other@example.invalid>'");
    repo.blocks("", "error commit/format");
}

#[test]
fn what_github_writes_passes_and_the_same_words_from_a_person_do_not() {
    let repo = with_options("forbid-trailers = [\"Co-Authored-By\"]\n");
    let trailer = "-m 'Co-authored-by: A <a@example.invalid>'";
    let commit = |committer: &str, arguments: &str| {
        repo.run(&format!(
            "{committer} git commit -q --allow-empty {arguments}"
        ));
    };

    commit(ON_GITHUB, "-m 'Update README.md'");
    commit(ON_GITHUB, &format!("-m 'fix: a (#7)' {trailer}"));
    commit(
        "",
        &format!("-m 'Apply suggestions from code review' {trailer}"),
    );
    repo.passes("");

    commit("", &format!("-m 'Update README.md' {trailer}"));
    commit(ON_GITHUB, "-m 'Some changes (#8)'");
    repo.blocks("", "error commit/trailer")
        .says_times("error commit/format", 2);
}

#[test]
fn rules_that_no_message_could_meet_are_a_mistake() {
    let repo = Repo::new();

    repo.write("steward.toml", "[commit]\napplies-to = []\n");
    repo.sh("steward check")
        .exits(2)
        .says("`applies-to` is empty");

    repo.write(
        "steward.toml",
        "[commit]\nrequire-trailers = [\"Refs\"]\nforbid-trailers = [\"refs:\"]\n",
    );
    repo.sh("steward check")
        .exits(2)
        .says("both required and forbidden");
}

#[test]
fn a_copy_of_githubs_commit_passes_and_the_same_message_by_a_person_does_not() {
    let repo = with_options("forbid-trailers = [\"Co-Authored-By\"]\n");
    let commit = "git commit -qam 'Update a.txt' -m 'Co-authored-by: A <a@example.invalid>'";
    repo.run(&format!(
        "git switch -qc topic && echo x >> a.txt && {ON_GITHUB} {commit}"
    ));
    repo.passes("-u origin topic");

    repo.run("git switch -qc backport master && git cherry-pick -x topic");
    repo.passes("origin backport");

    repo.run("git switch -q master");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.run("git rebase -q master topic");
    repo.check("--only commit").finds(&[]);
    repo.passes("--force origin topic");

    repo.run(&format!("echo y >> a.txt && {commit}"));
    repo.blocks("origin topic", "error commit/format")
        .says("error commit/trailer");
}

#[test]
fn several_scopes_may_have_slashes_and_a_reference_is_a_trailer() {
    let repo = with_options("scopes = [\"api\", \"ui/web\"]\nrequire-trailers = [\"Refs\"]\n");
    repo.commit_all("feat(api, ui/web): a\n\nRefs #1");
    repo.passes("");

    repo.commit_all("feat(api, ui): b\n\nSee #1");
    repo.blocks("", "error commit/format")
        .says("error commit/trailer");
}
