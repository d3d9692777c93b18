//! These tests cover `steward explain`.

use crate::support::{Repo, project_file};

#[test]
fn every_code_is_explained_and_in_the_manual() {
    // Outside a repository there are only the built-in codes.
    let home = Repo::empty().at("home");
    let manual = project_file("docs/checks.md") + &project_file("docs/secrets.md");
    let list = home.sh("steward explain --format json").exits(0).json();

    for code in list["codes"].as_array().unwrap() {
        let code = code.as_str().unwrap();
        home.sh(&format!("steward explain {code}"))
            .exits(0)
            .says(&format!("## {code}\n"));

        let as_listed = format!("`{}`", code.trim_start_matches("secrets/"));
        assert!(manual.contains(&as_listed), "the manual lacks {code}");
    }
}

#[test]
fn a_misspelled_code_gets_a_suggestion() {
    Repo::empty()
        .sh("steward explain files/privat")
        .exits(2)
        .says("did you mean `files/private`?");
}
