//! These tests cover what `steward check` prints, as text and as JSON.

use serde_json::json;

use crate::support::{CONVENTIONAL, Repo, allowed_name, as_saved, tokens};

#[test]
fn a_secrets_line_is_shown_without_any_secret_on_it() {
    let repo = Repo::new();
    let groq_token = tokens::make("gsk_{an:52}");
    let line = format!("login('{}', '{groq_token}')\n", tokens::github());
    repo.commit("deploy.py", format!("import os\n{line}"), "feat: deploy");

    insta::assert_snapshot!(repo.sh("steward check --only secrets").snapshot());
}

#[test]
fn another_checks_line_is_redacted_too() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.write("a.js", format!("console.log('{token}');\n"));

    repo.sh("steward check --only debug")
        .says("1 | console.log('[redacted]');")
        .lacks(&token[4..]);
}

#[test]
fn a_source_line_is_the_same_however_the_file_is_saved() {
    let repo = Repo::new();
    let variants = as_saved("debugger; // été\n");
    for (index, (_, bytes)) in variants.iter().enumerate() {
        repo.write(&format!("{index}.js"), bytes);
    }

    repo.sh("steward check --only debug")
        .says_times("  1 | debugger; // été\n    | ^^^^^^^^\n", variants.len());
}

#[test]
fn json_has_the_fixed_fields() {
    let repo = Repo::new();
    let content = format!("one\n{}\n", tokens::github());
    let commit = repo.commit("dir/x.txt", content, "feat: x");

    let report = repo.check("").exits(1).json();

    assert_eq!(report["verdict"], "fail");
    let checks = report["checks"].as_array().unwrap();
    assert_eq!(
        checks[0],
        json!({ "name": "secrets", "status": "failed", "reason": null })
    );
    assert_eq!(
        checks.last().unwrap()["reason"],
        "no [[build]] in steward.toml"
    );

    let finding = &report["findings"][0];
    assert_eq!(finding["code"], "secrets/github");
    assert_eq!(finding["severity"], "error");
    assert_eq!(finding["path"], "dir/x.txt");
    assert_eq!(finding["line"], 2);
    assert_eq!(finding["commit"], commit);
    assert!(finding["help"].as_str().unwrap().contains("is not enough"));
    assert_eq!(finding["fingerprint"].as_str().unwrap().len(), 16);
}

#[test]
fn a_fingerprint_is_the_same_in_every_version() {
    let repo = Repo::new();
    repo.write(".env", "A=1\n");

    assert_eq!(repo.check("").fingerprint(), "8fb15d52ef83ed32");
}

#[test]
fn a_users_text_cannot_drive_the_terminal() {
    let repo = Repo::with(CONVENTIONAL);
    let name = allowed_name("a\u{1b}[2J\n\u{202e}.js");
    repo.commit(
        &name,
        "debugger; // \u{1b}[2J\u{202e}\n",
        "Bad \u{1b}]0;title\u{7} \u{202e}subject",
    );

    repo.sh("CLICOLOR_FORCE=1 steward check")
        .exits(1)
        .says("\u{1b}[31m")
        .lacks("\u{1b}[2J")
        .lacks("\u{1b}]")
        .lacks("\u{7}")
        .lacks("\u{202e}")
        .says(&name.escape_debug().to_string());
    repo.sh("steward check").lacks("\u{1b}");
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let repo = Repo::new();
    repo.write("x.txt", tokens::github());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    let output = repo.steward("check").stdout(writer).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.is_empty());
}
