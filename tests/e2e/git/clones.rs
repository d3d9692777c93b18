//! These tests show that every kind of clone gets the reports and the verdicts of a plain one.

use std::sync::LazyLock;

use super::project::{
    GITHUB, SPARSE_AND_BLOBLESS, assert_blocks_only_a_secret, clone_by, clone_with, has_reftable,
    project, project_with,
};
use crate::support::{Output, Repo, tokens};

/// These are the reports on the project in the repository in which it was made.
static PLAIN_REPORTS: LazyLock<Vec<String>> = LazyLock::new(|| reports(&project()));

/// Returns what each command that reads the whole project reports, without ids and dates.
fn reports(repo: &Repo) -> Vec<String> {
    let mut reports = Vec::new();

    let deadwood = run_as_json(repo, "deadwood").json();
    for component in deadwood["components"].as_array().unwrap() {
        reports.push(format!("{} {}", component["path"], component["class"]));
    }
    for command in ["check --all", "check HEAD --all", "grove"] {
        reports.push(run_as_json(repo, command).places().join("; "));
    }
    for command in ["skills list", "forest undergrowth"] {
        reports.push(run_as_json(repo, command).stdout);
    }
    reports
}

fn run_as_json(repo: &Repo, command: &str) -> Output {
    repo.sh(&format!("steward {command} --format json"))
        .exits(0)
}

#[track_caller]
fn assert_acts_like_a_plain_clone(clone: &Repo) {
    assert_eq!(reports(clone), *PLAIN_REPORTS);
    assert_blocks_only_a_secret(clone);
}

#[test]
fn a_plain_repository_reports_the_broken_link_and_the_unused_file() {
    for expected in [
        "warning links/broken docs/guide.md:1",
        r#""lib/used_old.py" "SUSPECT""#,
    ] {
        let is_reported = PLAIN_REPORTS.iter().any(|report| report == expected);
        assert!(is_reported, "{:#?}", *PLAIN_REPORTS);
    }
}

#[test]
fn the_formats_of_objects_and_refs_make_no_difference() {
    let sha256 = project_with("--object-format=sha256");
    assert_acts_like_a_plain_clone(&clone_with(&sha256, ""));

    if has_reftable() {
        assert_acts_like_a_plain_clone(&clone_with(&project(), "--ref-format=reftable"));
    }
}

#[test]
fn missing_objects_make_no_difference() {
    let project = project();

    for flags in ["--filter=blob:none", "--filter=tree:0", "--depth 1"] {
        println!("cloning with {flags}");
        assert_acts_like_a_plain_clone(&clone_with(&project, flags));
    }
}

#[test]
fn a_sparse_checkout_makes_no_difference() {
    let project = project();

    let with_sparse_index = clone_with(&project, "");
    with_sparse_index.run("git sparse-checkout set --sparse-index app");
    assert_acts_like_a_plain_clone(&with_sparse_index);

    let blobless = clone_with(&project, SPARSE_AND_BLOBLESS);
    blobless.run("git sparse-checkout set app");
    assert_acts_like_a_plain_clone(&blobless);
}

#[test]
fn a_bisection_replaced_objects_and_latin_1_names_make_no_difference() {
    let project = project();

    for setup in [
        "git switch -q --detach && git bisect start && git bisect bad",
        "git replace --graft HEAD~1 && git replace HEAD:docs/guide.md HEAD:README.md",
        r"printf '[user]\nname = Ren\351\n' >> .git/config",
        #[cfg(target_os = "linux")] // Elsewhere, the name of a ref's file must be Unicode.
        r#"git switch -qc "$(printf 'caf\351')""#,
    ] {
        println!("setting up with {setup}");
        let clone = clone_with(&project, "");
        clone.run(setup);
        assert_acts_like_a_plain_clone(&clone);
    }
}

#[test]
fn a_git_folder_outside_the_working_tree_makes_no_difference() {
    let project = project();

    let worktree_of_a_bare_clone = clone_by(
        &project,
        "git clone -q --bare origin.git bare &&
         git -C bare fetch -q origin master:refs/remotes/origin/master &&
         git -C bare worktree add -q ../clone master",
    );
    assert_acts_like_a_plain_clone(&worktree_of_a_bare_clone);

    // An agent's payload is written beside the clone and read from the sandbox, hence the last link.
    let submodule = clone_by(
        &project,
        "git init -q top &&
         git -C top submodule -q add \"$PWD/origin.git\" inner &&
         ln -s top/inner clone &&
         ln -s ../payload top",
    );
    assert_acts_like_a_plain_clone(&submodule);
}

#[test]
fn spaces_and_accents_in_the_path_of_a_clone_make_no_difference() {
    let project = project();
    project.run("git clone -q ../origin.git '../Zoë and (me)'");

    assert_acts_like_a_plain_clone(&project.at("Zoë and (me)"));
}

#[test]
fn a_superproject_is_checked_with_its_submodule_or_without() {
    let project = project();
    project.run("git submodule -q add \"$PWD/../origin.git\" module");
    project.write("docs/guide.md", "See [the module](../module/README.md).\n");
    project.settle();

    for flags in ["", "--recurse-submodules"] {
        let clone = clone_with(&project, flags);

        clone.check("--all").finds(&[]);
        assert_blocks_only_a_secret(&clone);
    }
}

#[test]
fn a_bare_clone_is_read_at_its_head_and_its_pushes_are_checked() {
    let project = project();
    let bare = clone_with(&project, "--bare");

    assert_eq!(
        bare.run("steward deadwood"),
        project.run("steward deadwood")
    );
    bare.check("--staged").exits(2).says("is bare");

    project.commit("key.txt", "clean\n", "feat: clean");
    project.commit("key.txt", tokens::github(), "feat: key");
    bare.run("steward install && git fetch -q ../work master:master");
    bare.blocks("origin master", GITHUB);
    bare.passes("origin master~1:master");
}

#[test]
fn a_merge_or_a_rebase_that_has_stopped_is_checked_as_it_stands() {
    let repo = project();
    repo.run("git switch -qc x");
    repo.commit("app/x", "x\n", "x");
    repo.run("git switch -q master");
    repo.commit("app/x", "y\n", "y");

    for command in ["merge", "rebase"] {
        repo.sh(&format!("git {command} x")).exits(1);
        repo.check("")
            .finds(&["error files/conflict-marker app/x:1"]);
        repo.check("--staged").exits(2).says("resolve it");

        repo.write("app/x", tokens::github());
        repo.check("").finds(&["error secrets/github app/x:1"]);

        repo.write("app/x", "resolved\n");
        repo.check("").exits(0);
        repo.run(&format!("git {command} --abort"));
    }
}

#[test]
fn a_shallow_clone_promotes_only_what_it_can_see() {
    let repo = Repo::with("[branch]\nwork = \"dev\"\nrelease = \"master\"\n");
    repo.run("git switch -qc dev && git rm -q a.txt");
    repo.commit_all("feat: drop a");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.publish("origin dev");

    let clone = clone_with(&repo, "--depth 1 --branch dev");
    clone
        .sh("steward promote -m Release")
        .exits(2)
        .says("--unshallow");

    clone.run("git fetch -q --unshallow && steward promote -m Release");
    assert_eq!(
        clone.run("git ls-tree --name-only origin/master"),
        "b.txt\nc.txt\nsteward.toml"
    );
}

#[test]
fn a_ceiling_that_is_not_above_the_repository_is_ignored() {
    let repo = Repo::new();
    let push = "GIT_CEILING_DIRECTORIES=$HOME git push";

    repo.commit("c.txt", "c\n", "feat: c");
    repo.sh(push).exits(0).says("steward: ok");

    repo.commit(".env", "A=1\n", "feat: d");
    repo.sh(push).exits(1).says("files/private");
}
