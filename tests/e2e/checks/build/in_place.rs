//! These tests show that a build in the working tree counts only if it built the tree in question.

use super::{FAILED, runs, with_build};
use crate::support::Repo;

/// The first run does what `$HOME/before` and `$HOME/after` say in the working tree, as a user might.
const INTERRUPTED_BUILD: &str = r#"
    echo $PWD >> $HOME/runs
    meanwhile() { if test -e $HOME/$1; then (cd $HOME/../work && sh $HOME/$1); rm $HOME/$1; fi; }
    meanwhile before
    result=$(git ls-files -co state | xargs cat)
    meanwhile after
    test "$result" = good
"#;

fn on_topic(state: Option<&str>) -> Repo {
    let repo = with_build(INTERRUPTED_BUILD, "");
    repo.run(
        "git switch -qc good && echo good > state && git add state && git commit -qm 'feat: good'",
    );
    repo.run("git switch -qc topic master");
    if let Some(state) = state {
        repo.write("state", state);
    }
    repo.commit("c.txt", "c\n", "feat: topic");
    repo
}

#[test]
fn no_edit_during_the_build_can_make_it_pass() {
    for (state, before, after) in [
        (Some("bad\n"), "echo good > state", ""),
        (
            Some("bad\n"),
            "cp -p state ../kept && echo good > state",
            "cp -p ../kept state",
        ),
        (Some("bad\n"), "git switch -q good", "git switch -q topic"),
        (
            Some("bad\n"),
            "echo good > state && git commit -qam 'fix: state'",
            "",
        ),
        (None, "echo good > state", ""),
    ] {
        let repo = on_topic(state);
        repo.write("../home/before", before);
        repo.write("../home/after", after);

        repo.blocks("origin topic", FAILED);
        assert_eq!(runs(&repo).len(), 2, "{before}");
    }
}

#[test]
fn an_edit_during_the_build_cannot_make_it_fail_and_a_quiet_build_runs_once() {
    let repo = on_topic(Some("good\n"));
    repo.write("../home/before", "echo bad > state");
    repo.passes("origin topic").lacks("warning");
    assert_eq!(repo.read("state"), "bad\n");

    repo.run("git checkout -q state && rm $HOME/runs");
    repo.commit("d.txt", "d\n", "feat: d");
    repo.write(
        "../home/before",
        "git status && git describe --always --dirty",
    );
    repo.passes("origin topic");
    assert_eq!(runs(&repo), [repo.run("pwd")]);
}

#[test]
fn a_build_that_rewrites_a_tracked_file_is_reported_and_then_kept_out_of_the_working_tree() {
    let other = "[[build]]\nname = 'other'\nrun = 'true'\n";
    let repo = with_build("cp a.txt b.txt", other);
    repo.commit("c.txt", "c\n", "feat: c");

    for _ in 0..2 {
        repo.run("git checkout -q b.txt");
        repo.passes("--dry-run")
            .says_times("warning build/rewrote b.txt", 1)
            .says("`tests` passed, but rewrote b.txt");
    }
    assert_eq!(repo.read("b.txt"), "b\n");

    repo.commit("b.txt", "a\n", "chore: commit what the build writes");
    repo.passes("").lacks("warning");
}

#[test]
fn one_builds_rewrite_cannot_make_another_pass() {
    let repo = with_build("cp a.txt b.txt", "[[build]]\nrun = 'cmp a.txt b.txt'\n");
    repo.commit("c.txt", "c\n", "feat: c");

    repo.blocks("", "`cmp a.txt b.txt` failed");
}

#[test]
fn a_check_before_the_commit_vouches_only_for_what_it_built() {
    // Both scripts pass while `broken` is not committed, as git does not show it to them.
    for (script, stage) in [
        ("! git ls-files | grep broken", "true"),
        ("! git ls-tree HEAD | grep broken", "git add broken"),
    ] {
        let repo = with_build("sh $HOME/script", "");
        repo.write("../home/script", script);
        repo.write("broken", "");
        repo.run(stage);
        repo.check("").exits(0);

        repo.commit_all("feat: break");
        repo.blocks("", FAILED);
    }
}

#[test]
fn a_check_of_edits_that_are_then_committed_saves_the_push_its_build() {
    let repo = with_build("echo ran >> $HOME/runs", "");
    repo.write("a.txt", "edited\n");
    repo.check("").exits(0);

    repo.commit_all("feat: edit");
    repo.passes("").says("build");
    assert_eq!(runs(&repo).len(), 1);
}

#[test]
fn a_check_shows_untracked_files_to_a_command_that_asks_git_for_them() {
    let repo = with_build("! git ls-files | grep broken", "");

    repo.write("sound", "");
    repo.check("").exits(0);

    repo.write("broken", "");
    repo.check("").finds(&[FAILED]);
    assert_eq!(repo.run("git ls-files --others"), "broken\nsound");
}

#[test]
fn an_isolated_build_never_runs_in_place() {
    let plain = "[[build]]\nrun = 'echo plain $PWD >> $HOME/runs'\n";
    let repo = with_build(
        "echo $PWD >> $HOME/runs; test ! -e broken",
        &format!("isolate = true\n{plain}"),
    );
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("");

    repo.write("broken", "");
    repo.check("").finds(&[FAILED]);

    let in_place = format!("plain {}", repo.run("pwd"));
    let runs = runs(&repo);
    assert_eq!(runs.iter().filter(|run| **run == in_place).count(), 2);
    assert_eq!(
        runs.iter()
            .filter(|run| run.contains("/checkouts/"))
            .count(),
        2
    );
}
