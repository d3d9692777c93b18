//! These tests cover `extends` with a file of a submodule, which is read at its pinned commit.

use crate::support::github::{MERGE_REF, MockGitHub};
use crate::support::{CONVENTIONAL, Repo, quoted};

const SUBMODULE: &str = "git -c protocol.file.allow=always submodule -q";
const NOT_FETCHED: &str = "lacks the commit at which the submodule policy is pinned";

/// Publishes a policy in `repo` that extends `org.toml` of a submodule, which extends `base`.
///
/// Returns the repository that the submodule is a clone of.
fn share(repo: &Repo, base: &str) -> Repo {
    repo.run("git init -q ../org");
    let org = repo.at("org");
    org.write("org.toml", "extends = ['parts/base.toml']\n");
    org.commit("parts/base.toml", base, "feat: policy");

    repo.run(&format!(
        "{SUBMODULE} add --name shared/org {} policy",
        quoted(&org.path)
    ));
    repo.write("steward.toml", "extends = ['policy/org.toml']\n");
    repo.settle();
    org
}

/// Commits an empty policy in `org`, and stages the move of the submodule to it.
fn pin_an_empty_policy(repo: &Repo, org: &Repo) {
    org.commit("parts/base.toml", "", "feat: relax");
    repo.run(&format!("{SUBMODULE} update --remote && git add policy"));
}

#[test]
fn the_pinned_commit_counts_and_not_what_is_checked_out() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    repo.commit("c.txt", "c\n", "Bad subject");
    repo.run("cd policy && : > parts/base.toml && git commit -qam relax");

    repo.blocks("", "commit/format");
    repo.check("--only commit").finds(&["error commit/format"]);
    repo.sh("steward config").says("policy/parts/base.toml:2");

    repo.run("git commit -q --amend -m 'feat: c'");
    repo.passes("");
}

#[test]
fn moving_only_the_pin_is_seen_as_a_weakening() {
    let repo = Repo::new();
    let org = share(&repo, CONVENTIONAL);
    pin_an_empty_policy(&repo, &org);
    repo.commit_all("chore: update the policy");

    repo.passes("")
        .says("[commit] is removed")
        .says("policy/parts/base.toml");
}

#[test]
fn a_removed_submodule_is_still_compared() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    repo.run("git rm -q policy");
    repo.commit("steward.toml", "", "chore: stop sharing");

    repo.passes("").says("[commit] is removed");
}

#[test]
fn a_clone_without_the_submodule_is_blocked_until_it_takes_the_next_step() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    let clone = repo.teammate("clone");
    clone.run("steward install");
    clone.commit("c.txt", "c\n", "feat: c");

    let step = "git submodule update --init --recursive -- policy";
    clone.blocks("", NOT_FETCHED).says(step);
    clone.sh("steward check").exits(2).says(step);
    clone.run("git tag v1 HEAD~1");
    clone.blocks("origin v1", NOT_FETCHED);

    clone.run(&step.replace("git ", "git -c protocol.file.allow=always "));
    clone.passes("origin master v1");
}

#[test]
fn an_install_without_the_submodule_leaves_the_teams_files_as_they_are() {
    let lead = Repo::without_hooks();
    lead.write("CLAUDE.md", "# Notes\n");
    lead.write("setup.sh", "git config core.hooksPath .githooks\n");
    lead.script(".githooks/pre-commit", "#!/bin/sh\n");
    share(&lead, "[install]\nhosts = []\nrequire = true\n");
    lead.run("sh setup.sh && steward install");
    assert!(lead.read(".githooks/pre-push").contains("requires steward"));
    lead.settle();

    let teammate = lead.teammate("teammate");
    teammate.sh("steward install").exits(0).says(NOT_FETCHED);

    assert_eq!(teammate.run("git status --porcelain"), "");
}

#[test]
fn a_pin_that_is_not_fetched_is_an_error_and_nothing_is_downloaded() {
    let repo = Repo::new();
    let org = share(&repo, CONVENTIONAL);
    let pin = org.commit("README.md", "# Policy\n", "docs: readme");
    repo.run(&format!("git update-index --cacheinfo 160000,{pin},policy"));
    repo.run("git commit -qm 'chore: update the policy'");

    let step = format!("git -C policy fetch origin {pin}");
    repo.blocks("", NOT_FETCHED).says(&step);

    repo.run(&step);
    repo.passes("").lacks("warning");
}

#[test]
fn dropping_a_policy_that_cannot_be_read_is_not_silent() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    let clone = repo.teammate("clone");
    clone.run("steward install");
    clone.commit("steward.toml", "", "chore: stop sharing");

    clone
        .passes("")
        .says("policy/weakened")
        .says("the policy may be weaker");
}

#[test]
fn a_submodule_of_a_submodule_is_read_once_the_next_step_is_taken() {
    let repo = Repo::new();
    let org = share(&repo, "");
    repo.run("git init -q ../inner");
    let inner = repo.at("inner");
    inner.commit("base.toml", CONVENTIONAL, "feat: policy");
    org.run(&format!("{SUBMODULE} add {} inner", quoted(&inner.path)));
    org.commit("org.toml", "extends = ['inner/base.toml']\n", "feat: nest");
    repo.run(&format!("{SUBMODULE} update --remote"));
    repo.commit_all("Bad subject");

    let step = "update --init --recursive -- policy";
    repo.blocks("", "submodule policy/inner")
        .says(&format!("{step}`"));

    repo.run(&format!("{SUBMODULE} {step}"));
    repo.blocks("", "commit/format");
}

#[test]
fn another_worktree_reads_the_submodule_of_the_first() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    repo.run("git worktree add -q -b topic ../second");
    let second = repo.at("second");
    second.commit("c.txt", "c\n", "Bad subject");

    second.blocks("origin topic", "commit/format");
}

#[test]
fn entries_that_serve_other_repositories_are_not_reported_as_idle() {
    let repo = Repo::new();
    let idle = "[[build]]\nrun = 'false'\npaths = ['**/*.go']\n\
                [[allow]]\ncode = 'debug'\npaths = ['gone']\nreason = 'r'\n";
    share(&repo, idle);

    repo.check("--only policy --all").finds(&[]);
}

#[test]
fn an_agent_cannot_move_the_submodule_and_push_in_one_go() {
    let repo = Repo::new();
    share(&repo, CONVENTIONAL);
    let push = "git commit -am 'chore: update' && git push";

    repo.decides(
        "deny",
        "changes steward's policy",
        &[
            &format!("git submodule update --remote && {push}"),
            &format!("git -C policy pull && {push}"),
        ],
    );
}

#[test]
fn a_pull_request_cannot_escape_the_targets_policy_by_removing_the_submodule() {
    let github = MockGitHub::new("");
    let org = share(&github.repo, CONVENTIONAL);
    github.repo.run("git switch -qc topic && git rm -q policy");
    github.repo.commit("steward.toml", "", "Bad subject");
    github.open_pull_request("master");

    github
        .ci("")
        .exits(2)
        .says(NOT_FETCHED)
        .says("git fetch URL");

    github.check_out(MERGE_REF);
    github
        .runner
        .run(&format!("git fetch -q {}", quoted(&org.path)));
    github.rerun_ci("").exits(1).says("commit/format");
}

#[test]
fn the_workflow_checks_out_the_submodule_only_if_the_policy_needs_it() {
    let workflow = |repo: &Repo| {
        repo.run("steward init --workflow");
        repo.read(".github/workflows/steward.yml")
    };
    let sharing = Repo::new();
    share(&sharing, CONVENTIONAL);

    assert!(workflow(&sharing).contains("submodules: recursive"));
    assert!(!workflow(&Repo::with(CONVENTIONAL)).contains("submodules"));
}
