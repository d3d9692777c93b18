//! These tests cover the rules for messages that `init` drafts, and its replay of recent commits.

use crate::support::agent::assert_has_and_lacks;
use crate::support::{Repo, tokens};

const FORMAT: &str = "error commit/format";
const CO_AUTHOR: &str = "\n\nCo-Authored-By: A <a@example.invalid>";

const CONVENTIONAL: [&str; 6] = [
    "feat: a", "fix: b", "docs: c", "ci: d", "fix: e", "chore: f",
];
const PLAIN: [&str; 6] = ["Add a", "Fix b", "Tidy c", "Add d", "Fix e", "Tidy f"];

/// Returns a repository that has published `files` in a first commit, and then these `messages`.
fn with_history(files: &[(&str, &str)], messages: &[impl AsRef<str>]) -> Repo {
    let repo = Repo::empty();
    for (path, content) in files {
        repo.write(path, content);
    }
    repo.commit_all("Initial commit");
    for message in messages {
        repo.commit_all(message.as_ref());
    }
    repo.backdate();
    repo.publish("-u origin master");
    repo
}

/// Asserts that a commit with the `bad` message is blocked with `code`, and one with `good` is not.
#[track_caller]
fn assert_enforced(repo: &Repo, bad: &str, code: &str, good: &str) {
    repo.commit_all(bad);
    repo.blocks("", code);

    repo.run("git reset -q --soft HEAD^");
    repo.commit_all(good);
    repo.passes("").lacks("warning");
}

#[test]
fn a_team_with_no_format_gets_none_and_still_has_its_secrets_stopped() {
    let repo = with_history(&[], &PLAIN);
    insta::assert_snapshot!(repo.sh("steward init --host none").exits(0).snapshot());

    repo.commit_all(&format!("{}{CO_AUTHOR}", "A long subject ".repeat(10)));
    repo.passes("").lacks("warning");

    repo.commit("client.py", tokens::github(), "Add a client");
    repo.blocks("", "secrets/github");
}

#[test]
fn a_settled_format_is_enforced_with_the_types_in_use() {
    let repo = with_history(&[], &[&CONVENTIONAL[..], &["deps: g", "deps: h"]].concat());
    repo.sh("steward init")
        .says("0 of the last 9 commits would be blocked");

    assert_enforced(&repo, "stuff", FORMAT, "deps: Update it.");
}

#[test]
fn a_format_that_many_commits_break_is_not_written() {
    let repo = with_history(&[], &[&CONVENTIONAL[..], &PLAIN[..2]].concat());
    repo.sh("steward init")
        .says("history shows no settled format");

    repo.commit_all("stuff");
    repo.passes("");
}

#[test]
fn a_history_of_areas_accepts_any_area() {
    let repo = with_history(
        &[],
        &["cli: a", "core/io: b", "walk: c", "cli: d", "doc: e"],
    );
    repo.run("steward init");

    assert_enforced(&repo, "Whatever", FORMAT, "printer: f");
}

#[test]
fn unpushed_commits_from_before_are_not_blamed() {
    let repo = with_history(&[], &CONVENTIONAL);
    repo.run("git switch -qc topic");
    repo.commit_all("Made before steward");
    repo.run("steward init");

    repo.commit_all("Made after");
    repo.blocks("origin topic", "Made after")
        .says_times(FORMAT, 1);
}

#[test]
fn a_team_that_squashes_is_judged_by_its_titles() {
    let repo = with_history(&[], &CONVENTIONAL.map(|subject| format!("{subject} (#7)")));
    repo.sh("steward init").says("pull requests: squashed");

    repo.run("git switch -qc topic");
    repo.commit_all("wip");
    repo.passes("origin topic");
    repo.blocks("origin topic:master", FORMAT);
}

#[test]
fn commitlint_is_imported_from_each_kind_of_file() {
    let json = r#"{"extends": "@commitlint/config-conventional", "rules": {"scope-enum": [2, "always", ["api"]]}}"#;
    let yaml = "\u{feff}extends: ['@commitlint/config-conventional']\r\nrules:\r\n  scope-enum: [2, always, [api]]\r\n";

    for (file, content) in [
        (".commitlintrc.json", json.replace(' ', "\t")),
        (".commitlintrc", yaml.to_owned()),
        ("package.json", format!(r#"{{"commitlint": {json}}}"#)),
        (
            "commitlint.config.ts",
            format!("export default {json} as const;"),
        ),
    ] {
        let repo = with_history(&[(file, &content)], &["fix(api): a"]);
        repo.sh("steward init")
            .says(&format!("from {file}"))
            .lacks("warning");

        assert_enforced(&repo, "fix(other): b", FORMAT, "fix(api): b");
    }
}

#[test]
fn a_script_is_never_run_and_what_is_left_out_is_listed() {
    let script = "require('fs').writeFileSync('ran', '');\n\
                  module.exports = {\n\
                    extends: ['@commitlint/config-conventional', 'other'],\n\
                    ignores: [(message) => message === ''],\n\
                    rules: { 'scope-enum': () => [2, 'always', scopes()], 'references-empty': [2, 'never'] },\n\
                  };\n";
    let repo = with_history(&[("commitlint.config.js", script)], &["fix: A.", "fix: b."]);

    let told = repo.sh("steward init").exits(0).text();

    let lines = told
        .lines()
        .filter(|line| line.contains("commitlint.config.js"));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
    assert!(!repo.has("ran"));
}

#[test]
fn settings_that_the_team_does_not_keep_are_not_imported() {
    let settings = "extends: ['@commitlint/config-conventional']\n";
    let repo = with_history(&[(".commitlintrc.yml", settings)], &PLAIN);

    repo.sh("steward init")
        .says("not carried over from .commitlintrc.yml: all of it, as it would block 6 of 6");

    repo.commit_all("Adopt steward.");
    repo.passes("");
}

#[test]
fn co_authors_are_forbidden_only_where_the_instructions_do_and_history_agrees() {
    let ban = [(
        "CONTRIBUTING.md",
        "# Commits\n\nNever add a Co-Authored-By trailer.\n",
    )];
    let co_authored = format!("Add g{CO_AUTHOR}");

    let repo = with_history(&ban, &PLAIN);
    repo.sh("steward init")
        .says("Co-Authored-By: forbidden, as CONTRIBUTING.md:3 says");
    assert_enforced(&repo, &co_authored, "error commit/trailer", "Add g");

    let repo = with_history(&ban, &[&co_authored, &co_authored]);
    repo.sh("steward init").says("Co-Authored-By: allowed");
    repo.commit_all(&co_authored);
    repo.passes("");
}

#[test]
fn a_ban_for_agents_counts_unless_people_credit_each_other() {
    let ban = [("AGENTS.md", "Do not add Claude as a co-author.\n")];
    let mut history = vec![format!("Add g{CO_AUTHOR}")];
    history.extend(["Add more"; 12].map(String::from));

    let alone = with_history(&ban, &history[1..]);
    alone.sh("steward init").says("Co-Authored-By: forbidden");

    let pairing = with_history(&ban, &history);
    pairing.sh("steward init").says("only for agents");
    pairing.commit_all(&history[0]);
    pairing.passes("");
}

#[test]
fn commitlint_with_no_rule_for_the_format_asks_for_none() {
    let settings = r#"{"rules": {"header-max-length": [2, "always", 20]}}"#;
    let repo = with_history(&[(".commitlintrc.json", settings)], &[""; 0]);
    repo.run("steward init");

    assert_enforced(&repo, &"Long ".repeat(5), "commit/length", "Adopt steward");
}

#[test]
fn the_forms_that_a_rule_states_are_accepted_although_one_is_not_in_use() {
    let rule = "## Commit format\n\nWrite `[ProjectName] text` or `type(scope): text`.\n";
    let repo = with_history(&[(".claude/rules/commits.md", rule)], &CONVENTIONAL);
    repo.run("steward init --host none");

    assert_enforced(&repo, "Add g", FORMAT, "[Shop] Add g");
}

#[test]
fn a_sign_off_is_required_if_the_guidelines_and_every_commit_have_it() {
    let signed = PLAIN.map(|subject| format!("{subject}\n\nSigned-off-by: A <a@example.invalid>"));
    let guide = [(
        ".github/CONTRIBUTING.md",
        "Sign your work with `git commit -s`.\n",
    )];

    let repo = with_history(&guide, &signed);
    repo.run("steward init");
    assert_enforced(&repo, "Add g", "error commit/trailer", &signed[0]);

    let repo = with_history(&[], &signed);
    repo.run("steward init");
    assert_has_and_lacks(
        &repo.read("steward.toml"),
        &["min-version"],
        &["require-trailers"],
    );
}

#[test]
fn secrets_that_are_committed_or_were_deleted_since_are_named_and_not_shown() {
    let (kept, deleted) = (tokens::github(), tokens::github());
    let repo = with_history(&[("src/client.py", &kept)], &PLAIN);
    repo.commit("old.py", &deleted, "Add an old client");
    repo.run("git rm -q old.py && git commit -qm 'Remove it' && git push -q");

    repo.sh("steward init")
        .exits(0)
        .says("already has 2 secrets")
        .says("src/client.py:1 (secrets/github)")
        .says("old.py:1 of commit")
        .says("2 of the last 9 commits would be blocked")
        .lacks(&kept)
        .lacks(&deleted);
}

#[test]
fn a_shallow_clone_is_replayed_as_far_as_it_goes() {
    let repo = with_history(&[], &CONVENTIONAL);
    repo.run("git clone -q --depth 2 \"file://$(git remote get-url origin)\" ../shallow");

    repo.at("shallow")
        .sh("steward init")
        .exits(0)
        .says("0 of the last 2 commits would be blocked")
        .lacks("warning");
}
