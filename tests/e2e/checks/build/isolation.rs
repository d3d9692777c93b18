//! These tests show that a private checkout has the project's dependencies, and not its files on disk.

use super::{FAILED, with_build};
use crate::support::Repo;

const UNISOLATED: &str = "warning build/unisolated";

/// This starts a push with the Python environment that [`install_outside`] makes.
const PUSH_WITH_OUTSIDE_ENVIRONMENT: &str = "VIRTUAL_ENV=$HOME/../outside git push --dry-run";

/// Asserts that the build reads `lib/state` from the commit, by whatever route it takes.
///
/// The file is first bad in the commit and good on disk, and then the reverse.
#[track_caller]
fn assert_builds_the_commit(repo: &Repo) {
    let working_tree = || {
        let mut files = repo.snapshot();
        files.retain(|(path, ..)| !path.starts_with(repo.path.join(".git")));
        files
    };

    repo.commit("lib/state", "bad\n", "feat: break");
    repo.write("lib/state", "good\n");
    repo.blocks("", FAILED);

    repo.commit_all("fix: state");
    repo.write("lib/state", "bad\n");
    let before = working_tree();
    repo.passes("").lacks("warning");
    assert!(working_tree() == before, "the working tree changed");
}

/// Makes a Python environment outside the repository, with an editable install of `lib`.
fn install_outside(repo: &Repo) {
    let library = format!("{}/lib\n", repo.path.display());
    repo.write("../outside/lib/python3.12/site-packages/shop.pth", library);
}

#[test]
fn installed_packages_are_there_and_workspace_links_lead_to_the_checkout() {
    let repo = with_build(
        "node_modules/.bin/tool node_modules/@shop/lib/state &&
         node_modules/.bin/tool app/node_modules/lib/state",
        "",
    );
    repo.write(".gitignore", "node_modules/\n");
    repo.write("app/index.js", "");
    repo.script("node_modules/tool/cli", "#!/bin/sh\ngrep -q good \"$1\"\n");
    repo.run(
        "mkdir -p lib node_modules/.bin node_modules/@shop app/node_modules &&
         ln -s ../tool/cli node_modules/.bin/tool &&
         ln -s ../../lib node_modules/@shop/lib &&
         ln -s \"$PWD/lib\" app/node_modules/lib",
    );

    assert_builds_the_commit(&repo);
}

#[test]
fn a_link_into_a_committed_vendor_folder_leads_to_the_checkout() {
    let repo = with_build("grep -q good node_modules/lib/state", "");
    repo.write(".gitignore", "node_modules/\n");
    repo.run(
        "mkdir -p node_modules vendor/lib &&
         ln -s vendor/lib lib && ln -s ../vendor/lib node_modules/lib",
    );

    assert_builds_the_commit(&repo);
}

#[test]
fn the_projects_python_environment_leads_to_the_checkout_and_is_safe_from_an_uninstall() {
    let packages = "env/lib/python3.12/site-packages";
    let repo = with_build(
        &format!("env/bin/run && rm {packages}/package/module.py"),
        "",
    );
    let root = repo.path.display();
    repo.write(".gitignore", "env/\n");
    repo.write("env/pyvenv.cfg", "home = /usr/bin\n");
    repo.write(&format!("{packages}/package/module.py"), "");
    repo.write(
        &format!("{packages}/__editable__.shop.pth"),
        format!("{root}/lib\n"),
    );
    repo.script(
        "env/bin/run",
        &format!("#!/bin/sh\ngrep -q good \"$(cat {root}/{packages}/*.pth)/state\"\n"),
    );

    assert_builds_the_commit(&repo);
}

#[test]
fn an_output_that_was_made_from_the_disk_is_not_taken_for_fresh() {
    let repo = with_build(
        "test generated/state -nt lib/state || cp lib/state generated/state
         grep -q good generated/state && test ! -e dist",
        "",
    );
    repo.write(".gitignore", "generated/\ndist/\n");
    repo.write("dist/bundle", "");
    repo.write("generated/state", "good\n");
    repo.run("touch -t 203701010000 generated/state");

    assert_builds_the_commit(&repo);
}

#[test]
fn a_submodule_a_sibling_folder_and_the_tags_are_there() {
    let repo = with_build(
        "grep -q good lib/state && test -e module/a.txt &&
         test -e ../sibling/file && git describe --tags",
        "",
    );
    repo.write("../sibling/file", "");
    repo.run("git tag v1");
    repo.run("git -c protocol.file.allow=always submodule -q add \"$PWD/../origin.git\" module");

    assert_builds_the_commit(&repo);
}

#[test]
fn an_install_from_the_disk_gets_a_warning_and_its_pass_is_not_remembered() {
    let repo = with_build("echo \"$PYTHONPATH\" >> $HOME/runs", "");
    install_outside(&repo);
    repo.commit("lib/state", "good\n", "feat: lib");
    repo.write("lib/state", "edited\n");

    for _ in 0..2 {
        repo.sh(PUSH_WITH_OUTSIDE_ENVIRONMENT)
            .exits(0)
            .says(UNISOLATED)
            .says("shop.pth");
    }

    assert_eq!(
        repo.run("grep -c '/.cache/steward/.*/lib$' $HOME/runs"),
        "2"
    );
}

#[test]
fn a_committed_link_to_the_disk_gets_a_warning() {
    let repo = with_build("true", "");
    repo.run("mkdir lib && ln -s \"$PWD/lib\" link");
    repo.commit("lib/state", "good\n", "feat: link");
    repo.write("lib/state", "edited\n");

    repo.passes("")
        .says(UNISOLATED)
        .says("the link link leads there");
}

#[test]
fn a_dependency_that_left_the_disk_leaves_the_checkout() {
    let repo = with_build("test -e local.cfg", "");
    repo.write("local.cfg", "");
    repo.commit(".gitignore", "local.cfg\n", "chore: ignore");
    repo.write("a.txt", "edited\n");
    repo.passes("");

    repo.run("rm local.cfg");
    repo.commit_all("feat: a");
    repo.write("b.txt", "edited\n");

    repo.blocks("", FAILED);
}

#[test]
fn the_files_of_an_outer_worktree_cannot_make_a_build_pass() {
    // As Node does, this looks for the package in each folder above.
    let repo = with_build(
        "until test -d node_modules; do cd ..; done; grep -q good node_modules/lib/state",
        "",
    );
    repo.write(".gitignore", "node_modules/\ninner/\n");
    repo.write("package.json", "{}");
    repo.commit("lib/state", "good\n", "feat: lib");
    repo.run(
        "mkdir node_modules && ln -s ../lib node_modules/lib && git worktree add -q -b x inner",
    );
    let inner = repo.at("work/inner");

    inner.commit("lib/state", "bad\n", "feat: break");
    inner.blocks("origin x", FAILED);

    inner.commit("lib/state", "good again\n", "fix: state");
    install_outside(&repo);
    inner
        .sh(&format!("{PUSH_WITH_OUTSIDE_ENVIRONMENT} origin x"))
        .exits(0)
        .says(UNISOLATED);
    inner.passes("origin x").lacks("warning");
}

#[test]
fn packages_that_are_linked_from_another_worktree_do_not_lead_to_its_files() {
    let repo = with_build("grep -q good node_modules/lib/state", "");
    repo.write(".gitignore", "node_modules\n");
    repo.commit("lib/state", "good\n", "feat: lib");
    repo.run(
        "mkdir node_modules && ln -s \"$PWD/lib\" node_modules/lib && git worktree add -q -b x ../task &&
         ln -s ../work/node_modules ../task/node_modules",
    );
    let task = repo.at("task");

    task.commit("lib/state", "bad\n", "feat: break");
    task.blocks("origin x", FAILED);

    task.commit("lib/state", "good again\n", "fix: state");
    task.passes("origin x").lacks("warning");
}

#[test]
#[cfg(unix)] // Windows has no executable bit.
fn an_executable_bit_that_is_only_on_disk_cannot_make_a_build_pass() {
    let repo = with_build("./build.sh", "");
    repo.run("git config core.fileMode false");
    repo.commit("build.sh", "true\n", "feat: script");

    repo.run("chmod +x build.sh");
    repo.blocks("", FAILED);

    repo.run("git update-index --chmod=+x build.sh");
    repo.commit_all("fix: mode");
    repo.passes("");
}
