//! These tests cover the fixes to pages that `steward fix` makes.

use crate::support::{Repo, rule};

const README: &str = "See [the guide](guide.md).\n";

/// Makes a repository whose unpushed commit breaks the README's link, which is an error there.
fn with_broken_link() -> Repo {
    let repo = Repo::with("[severity]\nlinks = 'error'\n");
    repo.write("README.md", README);
    repo.write("guide.md", "# Guide\n");
    repo.settle();

    repo.run("git mv guide.md manual.md");
    repo.commit_all("docs: rename the guide");
    repo
}

#[test]
fn a_page_is_fixed_in_the_last_commit_and_on_disk() {
    let repo = with_broken_link();
    repo.write("README.md", format!("A new line.\n{README}"));

    let command = repo.blocks("origin master", "links/broken").commands();
    repo.sh(&command)
        .exits(0)
        .says("On disk:")
        .says("+See [the guide](manual.md).");

    assert_eq!(repo.unpushed_subjects(), ["docs: rename the guide"]);
    assert_eq!(
        repo.read("README.md"),
        "A new line.\nSee [the guide](manual.md).\n"
    );
    assert_eq!(repo.run("git diff --numstat"), "1\t0\tREADME.md");
    repo.passes("origin master");
}

#[test]
fn a_fix_outlasts_a_fixup_at_the_tip_and_reaches_a_branch_above() {
    let repo = with_broken_link();
    repo.commit("more.txt", "x\n", "fixup! docs: rename the guide");
    repo.run("git switch -qc above");
    repo.commit("above.txt", "x\n", "feat: above");
    repo.run("git switch -q master");

    repo.fixes("");

    assert_eq!(repo.run("git status --porcelain"), "");
    assert_eq!(repo.run("git diff --name-only master above"), "above.txt");
    repo.passes("origin master above");
}

#[test]
fn a_missing_copy_of_a_rule_is_committed() {
    let repo = Repo::new();
    repo.write(".claude/rules/a.md", rule("paths: ['*.txt']", "Be kind."));
    repo.write(".cursor/rules/.keep", "");
    repo.run("steward rules sync");
    repo.settle();
    repo.commit(
        ".claude/rules/b.md",
        rule("paths: ['*.txt']", "Be brief."),
        "docs: add a rule",
    );

    repo.run(&repo.blocks("origin master", "rules/out-of-sync").commands());

    assert_eq!(repo.run("git status --porcelain"), "");
    assert!(repo.has(".cursor/rules/b.mdc"));
    repo.passes("origin master");
}

#[test]
fn with_no_unpushed_commit_only_the_disk_is_fixed() {
    let repo = with_broken_link();
    repo.run("git reset -q --soft HEAD^");

    repo.fixes("").says("on disk only");

    assert_eq!(repo.id("HEAD"), repo.id("origin/master"));
    assert_eq!(repo.read("README.md"), "See [the guide](manual.md).\n");
}

#[test]
fn a_count_is_not_raised_for_a_skill_that_is_left_out() {
    let repo = Repo::with("[files]\ndeny = ['skills/internal/**']\n");
    for name in ["a", "b", "c"] {
        repo.skill(&format!("skills/{name}"));
    }
    repo.write("README.md", "# Kit\n\nThis repository has 3 skills.\n");
    repo.settle();
    repo.skill("skills/internal");
    repo.commit("c.txt", "c\n", "feat: more");

    repo.fixes("").lacks("drift/count");

    repo.sh("git show HEAD:README.md").says("3 skills");
}
