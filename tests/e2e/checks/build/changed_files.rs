//! These tests cover `{files}` in a build's command.

use super::{FAILED, runs, with_build};

const LOG_FILES: &str = "printf '%s\\n' {files} >> $HOME/runs";

#[test]
fn a_linter_judges_only_the_changed_files() {
    let repo = with_build("! grep -l bad {files}", "paths = ['**/*.py']");
    repo.write("legacy.py", "bad\n");
    repo.settle();

    repo.write("notes.txt", "bad\n");
    repo.commit("a $(touch made).py", "good\n", "feat: a");
    repo.passes("").says("build)");
    assert!(!repo.has("made"));

    repo.commit("-c.py", "bad\n", "feat: c");
    repo.blocks("", FAILED).says("| ./-c.py");
}

#[test]
fn the_files_are_relative_to_dir_and_a_deletion_alone_runs_nothing() {
    let repo = with_build(LOG_FILES, "dir = 'web'\npaths = ['web/**', 'a.txt']");
    repo.write("a.txt", "edited\n");
    repo.write("web/kept", "");
    repo.commit("web/src/a", "", "feat: web");
    repo.passes("");
    assert_eq!(runs(&repo), ["../a.txt", "kept", "src/a"]);

    repo.run("git rm -q web/src/a");
    repo.commit_all("fix: remove");
    repo.passes("").lacks("build");
    assert_eq!(runs(&repo).len(), 3);
}

#[test]
fn what_a_merge_brings_in_is_left_out() {
    let repo = with_build(LOG_FILES, "");
    repo.run("git branch topic && git push -q --no-verify origin topic");
    repo.write("theirs", "");
    repo.settle();

    repo.run("git switch -q topic");
    repo.commit("mine", "", "feat: mine");
    repo.run("git merge -q --no-edit master");
    repo.passes("origin topic");

    assert_eq!(runs(&repo), ["mine"]);
}
