//! These tests cover the folding of `fixup!`, `squash!` and `amend!` commits.

use super::fixture::{POLICY, three_commits};
use crate::support::Repo;

/// Returns ten numbered lines, with `edits` in place of some.
fn lines(edits: &[(usize, &str)]) -> String {
    let mut lines: Vec<String> = (0..10).map(|number| number.to_string()).collect();
    for &(number, text) in edits {
        lines[number] = text.into();
    }
    lines.join("\n") + "\n"
}

#[test]
fn the_result_is_that_of_an_autosquash() {
    let repo = Repo::with(POLICY);
    let first = repo.commit("file", lines(&[]), "feat: one\n\nFirst.\n");
    repo.commit("file", lines(&[(9, "nine")]), "feat: two");
    repo.commit(
        "file",
        lines(&[(0, "zero"), (9, "nine")]),
        "fixup! feat: one",
    );
    repo.run("git mv file moved");
    repo.commit_all("feat: move");
    repo.commit(
        "moved",
        lines(&[(0, "zero"), (5, "five"), (9, "nine")]),
        "fixup! feat: mo",
    );
    repo.commit(
        "extra",
        "x\n",
        &format!("squash! {}\n\nSecond.\n", &first[..8]),
    );
    repo.commit_all("amend! feat: two\n\nfix: two\n\nBetter.\n");
    repo.blocks("origin master", "commit/unfinished");

    let by_git = repo.at("by-git");
    repo.run("git clone -q . ../by-git");
    by_git.run("git rebase -qi --autosquash HEAD~7");

    repo.fixes("");

    let log = "git log --format='%T %B'";
    assert_eq!(repo.run(log), by_git.run(log));
    assert_eq!(
        repo.unpushed_subjects(),
        ["feat: one", "fix: two", "feat: move"]
    );
    repo.passes("origin master");
}

#[test]
fn a_fixup_reaches_through_a_merge_which_keeps_its_shape() {
    let repo = Repo::with(POLICY);
    repo.run("git switch -qc side");
    repo.commit("side.txt", "wrong\n", "feat: side");
    repo.run("git switch -q master");
    let main = repo.commit("main.txt", "m\n", "feat: main");
    repo.run("git merge -q --no-edit side");
    repo.commit("side.txt", "right\n", "fixup! feat: side");
    let tree = repo.id("HEAD^{tree}");

    repo.fixes("");

    assert_eq!(repo.id("HEAD^{tree}"), tree);
    assert_eq!(repo.id("HEAD^1"), main);
    assert_eq!(repo.id("HEAD^2"), repo.id("side"));
    assert_eq!(repo.run("git show side:side.txt"), "right");
    repo.passes("origin master");
}

#[test]
fn a_fold_that_conflicts_is_refused_and_the_fixup_can_keep_its_place() {
    let repo = Repo::with(POLICY);
    repo.commit("file", "one\n", "feat: one");
    repo.commit("file", "two\n", "feat: two");
    let fixup = repo.commit("file", "three\n", "fixup! feat: one");

    let advice = format!("`steward fix --subject {} 'feat: one'`", &fixup[..10]);
    repo.refuses_fix("", "conflicts with commit").says(&advice);

    repo.fixes(&format!("--subject {fixup} 'fix: three'"));
    assert_eq!(
        repo.unpushed_subjects(),
        ["feat: one", "feat: two", "fix: three"]
    );
    repo.passes("origin master");
}

#[test]
fn a_fixup_of_a_published_commit_needs_a_subject() {
    let repo = Repo::with(POLICY);
    let published = repo.id("HEAD");
    repo.commit("c.txt", "c\n", "feat: b again");
    repo.commit("b.txt", "better\n", "fixup! feat: b");

    let command = repo.sh("steward fix").exits(1).commands();
    repo.run(&command);

    assert_eq!(repo.id("HEAD~2"), published);
    repo.passes("origin master");
}

#[test]
fn a_commit_that_a_fixup_undoes_is_dropped() {
    let (repo, _) = three_commits("feat: two");
    repo.run("git rm -q two.txt");
    repo.commit_all("fixup! feat: two");

    repo.fixes("").says("nothing was left in it");

    assert_eq!(repo.unpushed_subjects(), ["feat: one", "feat: three"]);
}

#[test]
fn another_branch_gains_the_fixup_or_stays_if_it_conflicts() {
    let repo = Repo::with(POLICY);
    repo.commit("file", "wrong\n", "feat: one");
    repo.run("git branch agrees && git switch -qc differs");
    let differs = repo.commit("file", "mine\n", "feat: mine");
    repo.run("git switch -q agrees");
    repo.commit("other", "x\n", "feat: other");
    repo.run("git switch -q master");
    repo.commit("file", "right\n", "fixup! feat: one");

    repo.fixes("").says("differs stays on the old commits");

    assert_eq!(repo.id("differs"), differs);
    assert_eq!(repo.id("agrees^"), repo.id("master"));
    assert_eq!(repo.run("git show agrees:file"), "right");
}
