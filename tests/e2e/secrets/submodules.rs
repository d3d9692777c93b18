//! These tests cover the secrets in the commits of submodules that a push may send along.

use crate::support::{Repo, quoted, tokens};

const GITHUB: &str = "secrets/github";
const ON_DEMAND: &str = "--recurse-submodules=on-demand origin master";

/// Gives `repo` a submodule at `folder` that has a remote of its own, and returns that submodule.
fn add_submodule(repo: &Repo, folder: &str) -> Repo {
    let remote = quoted(repo.sandbox.join(format!("{folder}.git")));
    repo.run(&format!(
        "git clone -q --bare \"$HOME/../origin.git\" {remote} &&
         git -c protocol.file.allow=always submodule add -q {remote} {folder}"
    ));
    repo.settle();
    repo.at(repo.path.join(folder).to_str().unwrap())
}

fn published_tip(submodule: &Repo) -> String {
    submodule.run("git ls-remote origin master | cut -f1")
}

#[test]
fn a_secret_blocks_before_the_submodule_is_sent_and_the_advice_works() {
    let repo = Repo::new();
    let lib = add_submodule(&repo, "lib");
    let before = published_tip(&lib);
    let secret = tokens::github();
    lib.commit("src/a.py", format!("key = '{secret}'\n"), "feat: a");
    lib.commit("src/a.py", "key = None\n", "fix: a");
    repo.commit_all("feat: move lib");

    repo.blocks("", GITHUB);
    repo.blocks(ON_DEMAND, "secrets/github lib/src/a.py:1")
        .says("`steward -C lib fix`")
        .lacks(&secret);
    assert_eq!(published_tip(&lib), before);

    repo.sh("steward fix").exits(1).says("lib/src/a.py");
    repo.run("steward -C lib fix && git commit -qa --amend --no-edit");
    repo.passes(ON_DEMAND).lacks("not checked");
    assert_eq!(published_tip(&lib), lib.run("git rev-parse HEAD"));
}

#[test]
fn a_commit_after_the_pinned_one_is_read_since_git_pushes_the_branch() {
    let repo = Repo::new();
    let lib = add_submodule(&repo, "lib");
    lib.commit("c.txt", "c\n", "feat: c");
    repo.commit_all("feat: move lib");
    lib.commit("d.txt", "d\n", &format!("feat: {}", tokens::github()));

    repo.blocks(ON_DEMAND, GITHUB).says("of the submodule lib");
}

#[test]
fn what_the_submodule_has_published_or_the_push_does_not_pin_blocks_nothing() {
    let repo = Repo::new();
    let lib = add_submodule(&repo, "lib");
    lib.write("old.txt", tokens::github());
    lib.settle();
    repo.commit_all("feat: move lib");
    lib.commit("new.txt", tokens::github(), "feat: not pinned");

    repo.passes(ON_DEMAND).says("not checked: submodule lib");
}

#[test]
fn a_submodule_of_a_submodule_is_read_even_when_git_names_the_repository() {
    let repo = Repo::new();
    let lib = add_submodule(&repo, "lib");
    let inner = add_submodule(&lib, "inner");
    inner.commit("key.txt", tokens::github(), "feat: key");
    lib.commit_all("feat: move inner");
    repo.commit_all("feat: move lib");

    repo.sh("GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD git push")
        .exits(1)
        .says("secrets/github lib/inner/key.txt:1")
        .says("`steward -C lib/inner fix`");
}

#[test]
fn the_superprojects_allowances_apply() {
    let repo =
        Repo::with("[[allow]]\ncode = \"secrets\"\npaths = [\"lib/c.txt\"]\nreason = \"test\"\n");
    let lib = add_submodule(&repo, "lib");
    lib.write("c.txt", tokens::github());
    lib.commit("d.txt", tokens::github(), "feat: keys");
    repo.commit_all("feat: move lib");
    repo.blocks(ON_DEMAND, "lib/d.txt").lacks("lib/c.txt");

    let fingerprint = repo.check("").fingerprint();
    repo.run(&format!("steward allow {fingerprint} --reason test"));
    repo.commit_all("chore: allow");

    repo.passes(ON_DEMAND).says("2 accepted");
    repo.check("--all").lacks(&fingerprint);
}
