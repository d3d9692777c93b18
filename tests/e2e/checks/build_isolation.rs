//! A private checkout sees the project's dependencies, and nothing leads it back to the disk.

use crate::checks::build::with_build;
use crate::support::Repo;

const FAILED: &str = "error build/failed";

/// `lib/state` is what the build reads, by whatever route: bad in the commit and good on disk, then the reverse.
#[track_caller]
fn assert_builds_the_commit(repo: &Repo) {
    repo.commit("lib/state", "bad\n", "feat: break");
    repo.write("lib/state", "good\n");
    repo.blocks("", FAILED);
    repo.commit_all("fix: mend");
    repo.write("lib/state", "bad\n");
    let files = |repo: &Repo| {
        repo.snapshot()
            .into_iter()
            .filter(|(path, ..)| !path.starts_with(repo.path.join(".git")))
            .collect::<Vec<_>>()
    };
    let before = files(repo);
    repo.passes("").lacks("warning");
    assert!(files(repo) == before, "the working tree changed");
}

#[test]
fn installed_packages_are_seen_and_workspace_links_are_repointed() {
    let repo = with_build(
        "node_modules/.bin/tool node_modules/@shop/lib/state && node_modules/.bin/tool app/node_modules/lib/state",
        "",
    );
    repo.write(".gitignore", "node_modules/\n");
    repo.write("app/index.js", "");
    repo.script("node_modules/tool/cli", "#!/bin/sh\ngrep -q good \"$1\"\n");
    repo.run(
        "mkdir -p node_modules/.bin node_modules/@shop app/node_modules && ln -s ../tool/cli node_modules/.bin/tool",
    );
    repo.run("ln -s ../../lib node_modules/@shop/lib && ln -s \"$PWD/lib\" app/node_modules/lib");
    assert_builds_the_commit(&repo);
}

#[test]
fn an_editable_install_in_the_projects_environment_is_repointed() {
    let repo = with_build("env/bin/run", "");
    repo.write(".gitignore", "env/\n");
    repo.write("env/pyvenv.cfg", "home = /usr/bin\n");
    let root = repo.path.display();
    repo.write(
        "env/lib/python3.12/site-packages/__editable__.shop.pth",
        format!("{root}/lib\n"),
    );
    repo.script(
        "env/bin/run",
        &format!("#!/bin/sh\ngrep -q good \"$(cat {root}/env/lib/*/site-packages/*.pth)/state\"\n"),
    );
    assert_builds_the_commit(&repo);
}

#[test]
fn an_output_made_from_the_disk_is_not_taken_for_fresh() {
    let repo = with_build(
        "test generated/state -nt lib/state || cp lib/state generated/state; grep -q good generated/state && test ! -e dist",
        "",
    );
    repo.write(".gitignore", "generated/\ndist/\n");
    repo.write("dist/bundle", "");
    repo.write("generated/state", "good\n");
    repo.run("touch -t 203701010000 generated/state");
    assert_builds_the_commit(&repo);
}

#[test]
fn a_submodule_a_neighbour_and_the_tags_are_there() {
    let repo = with_build(
        "grep -q good lib/state && test -e module/a.txt && test -e ../neighbour/file && git describe --tags",
        "",
    );
    repo.write("../neighbour/file", "");
    repo.run("git tag v1 && git -c protocol.file.allow=always submodule -q add \"$PWD/../origin.git\" module");
    assert_builds_the_commit(&repo);
}

#[test]
fn what_cannot_be_repointed_is_said_and_its_pass_is_not_remembered() {
    let repo = with_build("echo \"$PYTHONPATH\" >> $HOME/runs", "");
    repo.write(
        "../outside/lib/python3.12/site-packages/shop.pth",
        format!("{}/lib\n", repo.path.display()),
    );
    repo.commit("lib/state", "good\n", "feat: lib");
    repo.write("lib/state", "edited\n");
    for _ in 0..2 {
        repo.sh("VIRTUAL_ENV=$HOME/../outside git push --dry-run")
            .exits(0)
            .says("warning build/unisolated")
            .says("shop.pth");
    }
    assert_eq!(
        repo.run("grep -c '/.cache/steward/.*/lib$' $HOME/runs"),
        "2"
    );

    repo.run("ln -s \"$PWD/lib\" link && git add link && git commit -qm 'feat: link'");
    repo.passes("")
        .says("warning build/unisolated")
        .says("the link link leads there");
}

#[test]
fn a_dependency_that_left_the_disk_leaves_the_checkout() {
    let repo = with_build("test -e local.cfg", "");
    repo.write("local.cfg", "");
    repo.commit(".gitignore", "local.cfg\n", "chore: ignore");
    repo.write("a.txt", "dirty\n");
    repo.passes("");
    repo.run("rm local.cfg && git commit -qam 'feat: a' && echo dirty > b.txt");
    repo.blocks("", FAILED);
}

#[test]
fn a_link_into_a_committed_vendor_folder_is_repointed() {
    let repo = with_build("grep -q good node_modules/lib/state", "");
    repo.write(".gitignore", "node_modules/\n");
    repo.run("mkdir -p node_modules vendor/lib && ln -s vendor/lib lib && ln -s ../vendor/lib node_modules/lib");
    assert_builds_the_commit(&repo);
}

#[test]
fn a_build_that_uninstalls_a_python_package_leaves_the_users_copy() {
    let repo = with_build(
        "grep -q good lib/state && rm env/lib/python3/site-packages/package/module.py",
        "",
    );
    repo.write(".gitignore", "env/\n");
    repo.write("env/pyvenv.cfg", "");
    repo.write("env/lib/python3/site-packages/package/module.py", "");
    assert_builds_the_commit(&repo);
}

#[test]
fn another_worktrees_files_do_not_pass_for_the_push() {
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
    inner.commit("lib/state", "good again\n", "fix: mend");
    repo.write(
        "../outside/lib/python3/site-packages/shop.pth",
        format!("{}/lib\n", repo.path.display()),
    );
    inner
        .sh("VIRTUAL_ENV=$HOME/../outside git push --dry-run origin x")
        .exits(0)
        .says("warning build/unisolated");
    inner.passes("origin x").lacks("warning");
}

#[test]
fn a_run_bit_that_is_only_on_disk_does_not_pass() {
    let repo = with_build("./build.sh", "");
    repo.run("git config core.fileMode false");
    repo.commit("build.sh", "true\n", "feat: script");
    repo.run("chmod +x build.sh");
    repo.blocks("", FAILED);
    repo.run("git update-index --chmod=+x build.sh && git commit -qm 'fix: mode'");
    repo.passes("");
}
