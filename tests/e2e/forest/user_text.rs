//! These tests cover what a user types into the records: markup, control characters and secrets.

use serde_json::json;

use super::records::{ARCHIVE, STATE, column, two_files};
use crate::support::{Repo, allowed_name, tokens};

/// These words have a heading, a fence, a tag, a link, a mention and a terminal's escape.
const MARKUP: &str = "one\n\n## two\n```\n<img src=x> [a](b) @all \u{1b}[2J";

#[test]
fn markup_stays_text_in_the_archive() {
    let repo = Repo::empty();
    let name = &*allowed_name("<b>[id]__x.txt");
    repo.write_empty(&[name]);

    repo.run(&format!(
        "steward deadwood --archive --path '{name}' --revive-if '{MARKUP}'"
    ));

    let suspects = &repo.forest("coppice")["suspects"];
    assert_eq!(column(suspects, "name"), [name]);
    assert_eq!(column(suspects, "tracked"), [true]);
    assert_eq!(
        column(suspects, "revive_if"),
        [r"one ## two ``` <img src=x> [a](b) @all \u{1b}[2J"]
    );
    assert!(repo.read(ARCHIVE).contains(r"\<img src=x> \[a](b)"));

    repo.run(&format!("steward forest coppice --retire '{name}'"));
    assert_eq!(repo.forest("coppice")["retired"], json!([name]));
}

#[test]
fn markup_stays_text_in_a_report() {
    let repo = Repo::empty();

    repo.sh(&format!(
        "steward forest prescribe '{MARKUP}' --done-when never"
    ))
    .exits(0)
    .lacks("\u{1b}");
    repo.sh("steward forest prescribe --format markdown")
        .says(r"\<img src=x\> \[&#8203;a\](b)")
        .lacks("@all")
        .lacks("\n## two");
}

#[test]
fn no_secret_is_stored_or_shown() {
    let repo = two_files();
    let token = tokens::github();
    let secret = &token["ghp_".len()..];

    for command in [
        "steward forest prescribe TOKEN --done-when TOKEN --not-today TOKEN",
        "steward forest undergrowth probe TOKEN --finding TOKEN",
        "steward forest mycelium record growth --note TOKEN",
        "steward deadwood --archive --path a.txt --revive-if TOKEN",
        "steward forest coppice --retire a.txt --reason TOKEN",
    ] {
        repo.sh(&command.replace("TOKEN", &token))
            .exits(0)
            .lacks(secret);
    }
    assert!(!repo.read(STATE).contains(secret));
    assert!(!repo.read(ARCHIVE).contains(secret));

    let edited_state = json!({ "notes": format!("typed in\n{token}") });
    repo.write(STATE, edited_state.to_string());
    for format in ["text", "markdown", "json"] {
        repo.sh(&format!("steward forest mycelium --format {format}"))
            .exits(0)
            .says("redacted")
            .lacks(secret);
    }
}
