//! These tests cover `steward forest prescribe`.

use serde_json::json;

use super::records::STATE;
use crate::support::Repo;

#[test]
fn an_incomplete_prescription_is_refused() {
    let repo = Repo::empty();

    for arguments in ["Tidy", "Tidy --done-when tidy --file 'a['"] {
        repo.sh(&format!("steward forest prescribe {arguments}"))
            .exits(2);
    }

    assert!(!repo.has(STATE));
}

#[test]
fn a_prescription_is_recorded_held_to_and_cleared() {
    let repo = Repo::with_files(&[("a.txt", "a\n"), ("b.txt", "b\n")]);
    repo.run("git push -q -u origin master");
    let grove = || repo.sh("steward grove --format json").exits(0);

    let recorded = repo.sh(
        "steward forest prescribe 'Reword a' --done-when 'it reads well' \
                            --not-today b.txt --file a.txt",
    );
    insta::assert_snapshot!(recorded.snapshot());
    let shown = repo.forest("prescribe");
    assert_eq!(shown["prescription"]["not_today"], json!(["b.txt"]));

    repo.write("a.txt", "reworded\n");
    grove().lacks("grove/prescription");
    repo.write("b.txt", "reworded\n");
    grove().says("grove/prescription");

    repo.sh("steward forest mycelium record maintenance")
        .says("prescribe --clear");
    assert!(repo.forest("prescribe --clear")["prescription"].is_null());
    grove().lacks("grove/prescription");
}
