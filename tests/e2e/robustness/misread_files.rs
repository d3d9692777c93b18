//! Steward names a file that a host would misread, because of its encoding or its letter case.

use crate::support::{Repo, rule, tokens, utf16};

/// Asserts that a rule, an agent and a page are each named with `cause` when `save` encodes them.
#[track_caller]
fn assert_named_with_cause(repo: &Repo, cause: &str, save: fn(&str) -> Vec<u8>) {
    let forbidding_rule = rule("steward:\n  forbid: bad", "Text.");
    let agent = rule("name: a\ndescription: Is a.", "Text.");
    repo.write(".claude/rules/r.md", save(&forbidding_rule));
    repo.write(".claude/agents/a.md", save(&agent));
    repo.write("README.md", save("# Title\n\nText.\n"));

    let output = repo
        .check("")
        .exits(1)
        .says("README.md may be misread")
        .finds(&[
            "error rules/invalid .claude/rules/r.md:1",
            "warning skills/frontmatter .claude/agents/a.md:1",
        ]);

    for finding in output.findings() {
        let message = finding["message"].as_str().unwrap();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_whose_lines_cannot_be_seen_is_named_with_the_cause() {
    let repo = Repo::new();

    assert_named_with_cause(&repo, "carriage returns alone", |text| {
        text.replace('\n', "\r").into()
    });
    assert_named_with_cause(&repo, "no byte order mark", |text| {
        utf16(text, u16::to_le_bytes)
    });
    assert_named_with_cause(&repo, "no byte order mark", |text| {
        utf16(text, u16::to_be_bytes)
    });
}

#[test]
fn another_letter_case_is_named_and_other_line_ends_are_read() {
    let repo = Repo::new();
    let agent = rule("Name: a\ndescription: Is a.", "Text.");
    repo.write(".claude/Rules/r.md", "Text.");
    repo.write(".claude-plugin/Plugin.json", "{}");
    repo.write("app/.claude/rules/Fine.md", "Text.");
    repo.write(".claude/agents/a.md", agent);
    repo.write(".gitleaksignore", "# Why.\rx.txt:github-pat:1\r");
    repo.commit("x.txt", tokens::github(), "feat: x");

    repo.passes("")
        .says("letter case: .claude-plugin/Plugin.json and .claude/Rules/r.md. Rename")
        .says("`Name:` is written `name:`")
        .says("1 accepted");
}
