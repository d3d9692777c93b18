//! These tests cover reading `steward.toml`, and which version of it applies to a ref.
//!
//! The unit tests of `src/config/parse.rs` hold the message for each kind of mistake.

use crate::support::{CONVENTIONAL, Repo, as_saved, project_file, tokens};

#[test]
fn a_mistake_is_shown_with_its_line_as_the_manual_says() {
    let repo = Repo::empty();
    repo.write("steward.toml", "[commit]\nmax_subject = 72\n");

    let output = repo.sh("steward check").exits(2);

    insta::assert_snapshot!(output.snapshot());
    assert!(project_file("docs/configuration.md").contains(&output.stderr));
}

#[test]
fn a_broken_policy_blocks_the_push_until_a_commit_fixes_it() {
    let repo = Repo::new();
    repo.commit("steward.toml", "[comit]\n", "chore: policy");
    repo.write("steward.toml", CONVENTIONAL);

    repo.blocks("", "line 1: unknown key `comit`; did you mean `commit`?")
        .says("1 | [comit]");

    // Once the mistake is published, it no longer blocks even a ref that points at it.
    repo.publish("");
    repo.run("git tag broken");
    repo.commit_all("fix: policy");
    repo.passes("origin master broken");
}

#[test]
fn the_encoding_and_the_letter_case_do_not_matter() {
    let config =
        "[commit]\nformats = [\"Conventional\"]\n\n[severity]\n\"commit/format\" = \"WARNING\"\n";
    let names = ["steward.toml", "Steward.toml"].into_iter().cycle();
    let repo = Repo::new();

    for (name, (_, bytes)) in names.zip(as_saved(config)) {
        repo.commit(name, bytes, "Bad subject");

        // The first run reads the working tree's file, and the second reads the commit's.
        for revision in ["", "HEAD"] {
            repo.check(&format!("--only commit {revision}"))
                .exits(0)
                .finds(&["warning commit/format"]);
        }
        repo.run("git reset -q --hard HEAD~1");
    }
}

#[test]
fn a_push_follows_the_policy_of_the_pushed_commit() {
    let repo = Repo::with(CONVENTIONAL);
    repo.commit("c.txt", "c\n", "Bad subject");
    repo.write("steward.toml", "");

    repo.blocks("", "commit/format");
}

#[test]
fn an_uncommitted_policy_applies_to_the_other_branches_too() {
    let repo = Repo::new();
    repo.run("git switch -qc other");
    repo.commit("fixtures/key.txt", tokens::github(), "Bad subject");
    repo.run("git switch -q master");
    repo.commit("c.txt", "c\n", "Bad subject");

    let allowance = "[[allow]]\ncode = 'secrets'\npaths = ['fixtures/**']\nreason = 'made up'\n";
    repo.write("steward.toml", format!("{CONVENTIONAL}{allowance}"));

    repo.blocks("origin master", "commit/format");
    repo.blocks("origin other", "commit/format")
        .says("1 accepted");

    repo.run("git switch -q other && git commit -q --amend -m 'test: key' && git switch -q master");
    repo.passes("origin other").says("1 accepted");
}

#[test]
fn severity_takes_a_check_or_a_code_and_the_code_wins() {
    let repo = Repo::with(
        "[severity]\ndebug = 'off'\n'debug/debugger' = 'error'\nsecrets = 'note'\nfiles = 'off'\n",
    );
    repo.write(".env", "A=1\n");
    repo.write(
        "x.js",
        format!("debugger;\nconsole.log('{}');\n", tokens::github()),
    );

    let output = repo
        .check("")
        .exits(1)
        .finds(&["error debug/debugger x.js:1", "note secrets/github x.js:2"]);
    assert_eq!(output.status_of("files"), "skipped");
}

/// A short expression is compiled only when it is first used, which is too late to refuse it.
#[test]
fn the_largest_short_expressions_compile() {
    let repo = Repo::empty();
    repo.write("a.js", "debugger;\n");

    for class in [r"\w", r"\W", r"\pL"] {
        let regex = format!("(?iu){}", class.repeat(115 / class.len()));
        repo.write(
            "steward.toml",
            format!("[[allow]]\ncode = 'debug'\npath-regex = '{regex}'\nreason = 'r'\n"),
        );

        repo.check("--only debug")
            .exits(0)
            .finds(&["warning debug/debugger a.js:1"]);
    }
}
