//! These tests cover the push that adopts steward, which must not warn of what `init` wrote.

use crate::support::Repo;

const ALLOWLIST: &str = "[allowlist]\npaths = ['^fixtures/']\n";
const WEAKENED: &str = "warning policy/weakened";

/// Returns a repository with other tools' settings and a bot's commit, none of which is pushed yet.
fn with_other_tools() -> Repo {
    let repo = Repo::empty();
    repo.write(".gitleaks.toml", ALLOWLIST);
    repo.write(".gitguard-deny", "research/\nPLAN.md\n");
    repo.commit("CLAUDE.md", "# Notes\n", "Add the settings");
    repo.run("GIT_AUTHOR_NAME='dependabot[bot]' git commit -q --allow-empty -m 'Bump a library'");
    repo.backdate();
    repo
}

fn adopt(repo: &Repo) {
    repo.run("steward init");
    let policy = repo.read("steward.toml");
    assert!(policy.contains("bots = ") && policy.contains("[[allow]]"));
    repo.commit_all("Adopt steward");
}

#[test]
fn what_init_carries_over_is_no_loosening() {
    let repo = with_other_tools();
    repo.publish("-u origin master");

    adopt(&repo);

    repo.passes("").lacks("warning");
}

#[test]
fn nor_is_it_in_the_first_push_of_a_repository() {
    let repo = with_other_tools();

    adopt(&repo);

    repo.passes("-u origin master").lacks("warning");
}

#[test]
fn an_allowance_that_was_not_published_for_gitleaks_is_reported() {
    let repo = with_other_tools();
    repo.publish("-u origin master");
    repo.write(".gitleaks.toml", ALLOWLIST.replace("']", "', '^src/']"));

    adopt(&repo);

    repo.passes("").says_times(WEAKENED, 1).says("^src/");
}

#[test]
fn a_bot_that_is_added_to_a_published_policy_is_reported() {
    let repo = with_other_tools();
    adopt(&repo);
    repo.publish("-u origin master");

    let policy = repo.read("steward.toml");
    let looser = policy.replace("bots = [", "bots = [\"*\", ");
    repo.commit("steward.toml", looser, "List more bots");

    repo.passes("").says(WEAKENED).says("an exempt bot");
}
