//! Makes the small project that these tests clone in many ways.

use crate::support::{Repo, rule, tokens};

/// This is the code of the made-up credential that the tests commit.
pub const GITHUB: &str = "secrets/github";

/// These flags make a clone that has only the files of its top folder.
pub const SPARSE_AND_BLOBLESS: &str = "--filter=blob:none --sparse";

/// Returns whether the installed git can store refs as a reftable, which came with git 2.45.
pub fn has_reftable() -> bool {
    let probe = Repo::empty().sh("git init -q --ref-format=reftable ../probe");
    probe.code == Some(0)
}

/// Makes and publishes the project in a repository of the default format.
pub fn project() -> Repo {
    project_with("")
}

/// Makes and publishes a project with a broken link, an unused file, a rule and a skill.
///
/// None of those is in the folder `app`, so a sparse checkout of `app` has none on disk. The files
/// in `lib` have several versions, which a partial clone lacks.
pub fn project_with(init_flags: &str) -> Repo {
    let repo = Repo::empty_with(init_flags);
    repo.run(
        "git -C ../origin.git config uploadpack.allowFilter true &&
         git config --global protocol.file.allow always",
    );

    repo.write("steward.toml", "[[build]]\nrun = \"test -f lib/used.py\"\n");
    repo.write(
        ".claude/rules/lib.md",
        rule("paths: [\"lib/**\"]", "Be brief."),
    );
    repo.skill(".claude/skills/tidy");
    repo.write(
        "README.md",
        "See [the guide](docs/guide.md), and run `app/main.py`.\n",
    );
    repo.write(
        "docs/guide.md",
        "See [the code](../lib/used.py) and [the rest](rest.md).\n",
    );
    repo.write("app/main.py", "import lib.used\n");
    repo.write("lib/used_old.py", "old = 1\n");

    for version in 0..3 {
        for file in 0..12 {
            repo.write(&format!("lib/data.t{file}"), format!("{file} {version}\n"));
        }
        repo.commit("lib/used.py", format!("used = {version}\n"), "feat: more");
    }
    repo.publish("-u origin master");
    repo
}

/// Runs `script` in the sandbox, where it must make the folder `clone`. That replaces any earlier one.
pub fn clone_by(project: &Repo, script: &str) -> Repo {
    project.at("").run(&format!("rm -rf clone && {script}"));
    project.at("clone")
}

/// Clones the project with `flags`. Git ignores most flags unless the source is a URL.
pub fn clone_with(project: &Repo, flags: &str) -> Repo {
    let script = format!("git clone -q {flags} \"file://$PWD/origin.git\" clone");
    clone_by(project, &script)
}

/// Asserts that every entry point reports a secret, and that a push passes once it is removed.
///
/// The refs of `origin` are left as they were, so that the project can be cloned again.
pub fn assert_blocks_only_a_secret(repo: &Repo) {
    repo.run("steward install");
    repo.write("app/key.txt", tokens::github());

    repo.check("").exits(1).says(GITHUB);
    repo.run("git add app");
    repo.check("--staged").exits(1).says(GITHUB);
    repo.sh("git commit -qm 'feat: key'").says(GITHUB);
    repo.decides("deny", GITHUB, &["git push origin HEAD:refs/heads/topic"]);
    repo.blocks("origin HEAD:refs/heads/topic", GITHUB);

    repo.run("echo clean > app/key.txt && git commit -qa --amend --no-edit");
    repo.passes("origin HEAD:refs/heads/topic").says("build)");

    repo.at("origin.git")
        .run("git update-ref -d refs/heads/topic");
}
