//! These tests show that no output and no stored file holds a secret's value.

use crate::support::tokens::{self, make};
use crate::support::{CONVENTIONAL, Output, Repo};

/// Asserts that `output` holds no piece of any of `values`, since half of a value is a leak too.
#[track_caller]
fn assert_hidden(output: &Output, values: &[&str]) {
    const PUBLIC_PREFIX: usize = "ghp_".len();
    const PIECE_LENGTH: usize = 10;

    let text = output.text();
    for value in values {
        for piece in value.as_bytes()[PUBLIC_PREFIX..].chunks_exact(PIECE_LENGTH) {
            let piece = str::from_utf8(piece).unwrap();
            assert!(!text.contains(piece), "`{piece}` is shown in:\n{text}");
        }
    }
}

#[test]
fn no_format_shows_a_value_through_any_finding() {
    let first = tokens::github();
    let second = tokens::github();
    let in_subject = tokens::github();
    let assigned = make("{an:32}");
    let values: [&str; 4] = [&first, &second, &in_subject, &assigned];

    let repo = Repo::with(&format!("{CONVENTIONAL}max-subject = 50\n"));
    repo.write(
        "keys.js",
        format!("api_key = '{assigned}'\nconsole.log('{first}')\nconsole.log('{second}')"),
    );
    repo.commit_all(&format!(
        "A subject that is rather long, and then {in_subject}"
    ));
    repo.commit_all(&format!("fixup! now {assigned}"));

    for command in [
        "git push",
        "steward check",
        "steward check --format json",
        "steward check --all",
        "steward check --history --format json",
    ] {
        assert_hidden(&repo.sh(command).exits(1).says("secrets/github"), &values);
    }

    // Only a scan of the file can tell that the value with no prefix is a secret.
    let without_scan = repo
        .sh("steward check --only commit")
        .says("commit/format")
        .says("commit/length");
    assert_hidden(&without_scan, &[&first, &second, &in_subject]);

    let bad_revision = repo.sh(&format!("steward check {first}")).exits(2);
    assert_hidden(&bad_revision, &values);

    let stored = repo.sh(&format!(
        "steward allow --all --reason 'not {first}' && cat steward.toml .git/steward/*/*"
    ));
    assert_hidden(&stored, &values);
}

#[test]
fn a_source_line_does_not_show_a_value_that_the_scanner_misses() {
    let repo = Repo::empty();
    let unnamed = make("x7Q{an:29}");
    repo.write("a.js", format!("console.log(login('{unnamed}'));\n"));

    let output = repo
        .sh("steward check")
        .lacks("secrets/")
        .says("1 | console.log(login('[redacted]'));");

    assert_hidden(&output, &[&unnamed]);
}

#[test]
fn build_output_is_redacted_before_it_is_cut() {
    let repo = Repo::with(
        r#"
        [[build]]
        run = "cat $HOME/output; echo $DEPLOY_TOKEN; . ./.env; echo $API_KEY; echo the end; false"
        "#,
    );

    let in_environment = make("{an:30}");
    let in_env_file = make("{an:30}");
    repo.write(".gitignore", ".env");
    repo.write(".env", format!("API_KEY={in_env_file}"));
    repo.commit("c.txt", "c\n", "feat: c");

    // The report keeps only the last lines, so the cut falls inside the key.
    let key = tokens::pem("PRIVATE KEY", "\n");
    let plain = tokens::github();
    let coloured = tokens::github();
    let on_long_line = tokens::github();
    let encoded = tokens::base64(tokens::github());
    let assigned = make("{an:30}");
    let lines = [
        key.replace('\n', "\napp-1 | "),
        "filler\n".repeat(16),
        plain.clone(),
        format!("{}\u{1b}[1m{}", &coloured[..20], &coloured[20..]),
        format!("{} {on_long_line}", "x".repeat(380)),
        encoded.clone(),
        format!("password={assigned}\n"),
    ];
    repo.write("../home/output", lines.join("\n"));

    let values = [
        key.lines().nth_back(2).unwrap(),
        &plain,
        &coloured,
        &on_long_line,
        &encoded,
        &assigned,
        &in_environment,
        &in_env_file,
    ];
    for command in ["git push", "steward check --format json"] {
        let output = repo
            .sh(&format!("DEPLOY_TOKEN={in_environment} {command}"))
            .exits(1)
            .says("the end")
            .says("[redacted]");

        assert_hidden(&output, &values);
    }
}

#[test]
fn an_error_or_a_diff_does_not_quote_a_value() {
    let repo = Repo::new();
    let token = tokens::github();

    repo.write("steward.toml", format!("bots = \"{token}\"\n"));
    let error = repo
        .check("")
        .exits(2)
        .says("line 1")
        .says("1 | bots = \"[redacted]\"");
    assert_hidden(&error, &[&token]);

    repo.script(
        ".git/hooks/pre-commit",
        &format!("#!/bin/sh\nexport A={token}\n"),
    );
    let diff = repo
        .sh("steward install --pre-commit --dry-run")
        .exits(0)
        .says("export A=");
    assert_hidden(&diff, &[&token]);
}
