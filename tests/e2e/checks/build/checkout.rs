//! These tests cover where the private checkout is, which outputs it keeps, and when it goes.

use super::{FAILED, commit_and_dirty, runs, with_build};
use crate::support::Repo;

/// This makes `out/page` from `source` if there is one, and then needs that output. It logs how
/// many runs have left their mark among the outputs, and in a cache.
const GENERATING_BUILD: &str = "
    mkdir -p out cache && touch cache/CACHEDIR.TAG
    printf x | tee -a out/marks >> cache/marks
    echo $(cat out/marks) $(cat cache/marks) >> $HOME/runs
    if grep -q make source; then touch out/page; fi
    test -e out/page
";

fn generating() -> Repo {
    let repo = with_build(GENERATING_BUILD, "isolate = true");
    repo.write(".gitignore", "out/\ncache/\n");
    repo.write("source", "make\n");
    repo.settle();
    repo
}

fn count_checkouts(repo: &Repo) -> String {
    repo.run("find $HOME -path '*/trees/*' -prune | wc -l")
}

#[test]
fn each_branch_has_its_own_outputs_and_all_share_a_cache() {
    let repo = generating();
    repo.commit("c.txt", "1\n", "feat: one");
    repo.passes("");

    repo.run("git switch -qc other");
    repo.commit("source", "nothing\n", "feat: break");
    repo.blocks("origin other", FAILED);

    repo.run("git switch -q master");
    repo.commit("c.txt", "2\n", "feat: two");
    repo.passes("");

    assert_eq!(runs(&repo), ["x x", "x xx", "xx xxx"]);
}

#[test]
fn what_a_build_made_in_place_is_not_lent_to_another_branch_whatever_it_is_called() {
    let repo = with_build("if test -e source; then touch site; fi; test -e site", "");
    repo.write(".gitignore", "site\n");
    repo.settle();
    repo.run("git switch -qc other");
    repo.commit("c.txt", "c\n", "feat: no source");

    repo.run("git switch -q master");
    repo.commit("source", "", "feat: source");
    repo.passes("");
    assert!(repo.has("site"));

    repo.blocks("origin other", FAILED)
        .says("did not get site, which first appeared");
}

#[test]
fn no_output_of_another_branch_is_found_wherever_it_is_and_however_it_is_ignored() {
    for (output, pattern) in [
        ("dist/page", "dist/*"),
        ("dist/page", "**/dist/**"),
        (".tmp/page", ".tmp/"),
        ("module/out/page", ""),
        ("../beside/page", ""),
    ] {
        let script =
            "if test -e source; then mkdir -p $(dirname $PAGE); touch $PAGE; fi; test -e $PAGE";
        let repo = with_build(script, "isolate = true");
        repo.commit(".gitignore", "out/\n", "chore: ignore");
        repo.run("git -c protocol.file.allow=always submodule -q add \"$PWD\" module");
        repo.write(".gitignore", pattern);
        repo.settle();

        // The user has built it too, where that is inside the working tree.
        if !output.starts_with("..") {
            repo.write(output, "");
        }
        let push = format!("PAGE={output} git push origin HEAD");
        repo.commit("source", "", "feat: source");
        repo.sh(&push).exits(0);

        repo.run("git switch -qc other HEAD~");
        repo.commit("c.txt", "c\n", "feat: no source");
        repo.sh(&push).exits(1).says(FAILED);
    }
}

#[test]
fn a_settings_file_that_a_build_seeded_is_still_lent() {
    let repo = with_build(
        "test -e .env || echo seeded > .env; cat .env >> $HOME/runs",
        "",
    );
    repo.commit(".gitignore", ".env\n", "chore: ignore");
    repo.passes("");

    repo.write(".env", "mine\n");
    commit_and_dirty(&repo);
    repo.passes("");

    assert_eq!(runs(&repo), ["seeded", "mine"]);
}

#[test]
fn the_output_of_a_deleted_source_cannot_make_a_build_pass() {
    let repo = generating();
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("");

    repo.run("git rm -q source");
    repo.commit_all("feat: break");
    repo.blocks("", FAILED);
}

#[test]
fn the_output_of_an_older_build_script_cannot_make_a_build_pass() {
    let repo = with_build("sh build.sh && test -e out/page", "isolate = true");
    repo.write(".gitignore", "out/\n");
    repo.commit(
        "build.sh",
        "mkdir -p out && touch out/page\n",
        "feat: build",
    );
    repo.passes("");

    repo.commit("build.sh", "true\n", "feat: break");
    repo.blocks("", FAILED);
}

#[test]
fn outputs_that_a_variable_or_a_setting_moves_elsewhere_are_the_checkouts_own() {
    for setup in [
        "export CARGO_TARGET_DIR=$HOME/shared",
        "mkdir $HOME/.cargo && printf \"[build]\\ntarget-dir = 'shared'\" > $HOME/.cargo/config.toml",
    ] {
        let repo = with_build("echo $CARGO_TARGET_DIR >> $HOME/runs", "");
        repo.commit("Cargo.toml", "", "feat: crate");

        // The tree is clean, but another clone's outputs could be in that folder.
        repo.sh(&format!("{setup} && git push")).exits(0);

        assert!(runs(&repo)[0].contains("/checkouts/"), "{setup}");
    }
}

#[test]
#[cfg(unix)] // On Windows, the cache is in no dot folder, and XDG_CACHE_HOME means nothing.
fn the_path_has_no_dot_folder_unless_the_user_chose_one() {
    let repo = with_build("echo $PWD >> $HOME/../runs", "isolate = true");
    // The sandbox's own name starts with a dot.
    let plain = tempfile::Builder::new().prefix("plain").tempdir().unwrap();
    let top = plain.path().canonicalize().unwrap().display().to_string();

    for (change, variables) in [("1", ""), ("2", "XDG_CACHE_HOME=$HOME/.chosen")] {
        repo.commit("c.txt", change, "feat: c");
        repo.run(&format!(
            "export HOME={top}/home && mkdir -p $HOME && {variables} git push"
        ));
    }

    let runs = repo.run(&format!("cat {top}/runs")).replace(&top, "");
    let (first, second) = runs.split_once('\n').unwrap();
    assert!(!first.contains("/."), "{first}");
    assert!(second.starts_with("/home/.chosen/"), "{second}");
}

#[test]
fn the_checkout_of_a_removed_worktree_is_pruned_and_uninstall_removes_the_rest() {
    let repo = with_build("true", "");
    repo.run("git worktree add -qb task ../task");
    for (worktree, arguments) in [(&repo.at("task"), "origin task"), (&repo, "")] {
        worktree.write("own", arguments);
        commit_and_dirty(worktree);
        worktree.passes(arguments);
    }
    assert_eq!(count_checkouts(&repo), "2");

    repo.run("git worktree remove --force ../task && rm scratch");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("");
    assert_eq!(count_checkouts(&repo), "1");

    repo.sh("steward uninstall --dry-run").says("would go too");
    assert_eq!(count_checkouts(&repo), "1");
    repo.sh("steward uninstall")
        .says("removed the private checkout");
    assert!(!repo.has("../home/.cache/steward/checkouts"));
}
