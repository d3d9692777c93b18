//! These tests cover the policy of a branch that was cut before `steward.toml` existed.

use crate::support::{CONVENTIONAL, Repo, tokens};

const PATTERN: &str = "[[secrets.pattern]]\nkind = 'shop'\nregex = 'shop_([0-9a-zA-Z]{32})'\n";

/// Returns a repository whose `master` has adopted `policy`, with the older branch `old` checked out.
fn on_older_branch(policy: &str) -> Repo {
    let repo = Repo::new();
    repo.run("git branch old");
    repo.write("check.sh", "true\n");
    repo.write("steward.toml", policy);
    repo.settle();
    repo.run("git switch -q old");
    repo
}

#[test]
fn the_policy_applies_whichever_branch_is_checked_out() {
    let repo = on_older_branch(&format!("{CONVENTIONAL}{PATTERN}"));
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("--dry-run origin old").lacks("warning");

    repo.commit("key.py", tokens::make("shop_{an:32}"), "Bad subject");
    repo.sh("steward check").exits(1).says("secrets/shop");
    for branch in ["old", "master"] {
        repo.run(&format!("git switch -q {branch}"));
        repo.blocks("origin old", "secrets/shop")
            .says("commit/format");
    }
}

#[test]
fn what_the_policy_permits_is_permitted_there_too() {
    let repo = on_older_branch("[severity]\n'files/private' = 'off'\npolicy = 'error'\n");
    repo.commit(".env", "A=1\n", "feat: settings");

    repo.passes("origin old").lacks("warning");
}

#[test]
fn a_build_blocks_only_if_the_branch_once_passed_it() {
    let builds =
        "[[build]]\nname = 'new'\nrun = 'sh check.sh'\n[[build]]\nrun = 'test ! -e broken'\n";
    let repo = on_older_branch(builds);

    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("origin old").says("not checked: build new");

    repo.commit("broken", "", "feat: break");
    repo.blocks("origin old", "`test ! -e broken` failed")
        .lacks("`new` failed");

    // One broken push does not excuse the next.
    repo.publish("origin old");
    repo.commit("d.txt", "d\n", "feat: d");
    repo.blocks("origin old", "`test ! -e broken` failed");
}

#[test]
fn a_linter_that_the_branch_lacks_is_not_held_against_its_new_files() {
    let builds = "[[build]]\nname = 'new'\nrun = 'grep -f check.sh {files}'\n[[build]]\nrun = '! grep bad {files}'\n";
    let repo = on_older_branch(builds);

    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("--dry-run origin old")
        .says("not checked: build new");

    repo.commit("d.txt", "bad\n", "feat: d");
    repo.blocks("origin old", "build/failed");
}

#[test]
fn an_unrelated_branch_is_searched_for_secrets_but_is_not_built_or_held_to_a_format() {
    let repo = on_older_branch(&format!(
        "{CONVENTIONAL}{PATTERN}[[build]]\nrun = 'false'\n"
    ));
    repo.run("git switch -q --orphan gh-pages");

    repo.commit("index.html", "page\n", "Deploy");
    repo.passes("origin gh-pages");

    repo.commit("key.js", tokens::make("shop_{an:32}"), "Deploy");
    repo.blocks("origin gh-pages", "secrets/shop");
}

#[test]
fn a_branch_that_removes_the_policy_does_not_get_it_back() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git switch -qc without && git rm -q steward.toml");
    repo.commit_all("Remove the policy");

    repo.passes("origin without").says("policy/weakened");
}
