//! These tests cover records that are damaged, or that are not where they belong.
//!
//! Each kind of damage has a unit test in `src/forest/records`.

use std::fs;

use super::records::{ARCHIVE, STATE, two_files};

const RECORD_SESSION: &str = "steward forest mycelium record growth";
const ARCHIVE_FILE: &str = "steward deadwood --archive --path a.txt";

#[test]
fn a_damaged_state_is_reported_and_left() {
    let repo = two_files();
    let cases: [(&[u8], &str); 3] = [
        (b"", "not a JSON object"),
        (b"{\n<<<<<<< ours\n}", "line 2"),
        (b"{\"notes\": \"caf\xe9\"}", "not valid UTF-8"),
    ];

    for (content, cause) in cases {
        repo.write(STATE, content);
        for command in [RECORD_SESSION, ARCHIVE_FILE] {
            repo.sh(command).exits(2).says(STATE).says(cause);
        }

        assert_eq!(fs::read(repo.path.join(STATE)).unwrap(), content);
        assert!(!repo.has(ARCHIVE));
    }
}

#[test]
fn a_damaged_archive_stops_only_what_needs_it() {
    let repo = two_files();

    // Decoding a file must not hide these two kinds of damage.
    for (content, cause) in [("#\0 \0", "UTF-16"), ("# a\r# b\r", "carriage returns")] {
        repo.write(ARCHIVE, content);
        repo.sh("steward forest coppice").exits(2).says(cause);
    }

    let conflict = "## Archive\n<<<<<<< ours\n";
    repo.write(ARCHIVE, conflict);
    for command in [
        "steward forest coppice",
        "steward forest coppice --record",
        ARCHIVE_FILE,
    ] {
        repo.sh(command)
            .exits(2)
            .says(ARCHIVE)
            .says("conflict markers");
    }
    assert!(!repo.has(STATE));

    repo.run(RECORD_SESSION);
    assert_eq!(repo.read(ARCHIVE), conflict);
}

#[test]
fn an_archive_in_another_letter_case_is_refused() {
    let repo = two_files();
    repo.write("docs/suspect_archive.md", "## Archive\n");

    // Where the file system ignores letter case, that is the archive.
    if !repo.has(ARCHIVE) {
        repo.sh("steward forest coppice")
            .exits(2)
            .says("another letter case");
    }
}

#[test]
fn a_link_is_followed_only_within_the_working_tree() {
    let repo = two_files();
    let outside = repo.at("outside");
    outside.write("state.json", "{}");
    repo.write(".git/own.json", "{}");
    let before = outside.snapshot();

    repo.run("ln -s ../outside docs");
    repo.sh(ARCHIVE_FILE)
        .exits(2)
        .says("out of the working tree");

    for target in [
        "../outside/state.json",
        "../outside/new.json",
        ".git/own.json",
    ] {
        repo.link(STATE, target);
        repo.sh(RECORD_SESSION)
            .exits(2)
            .says("out of the working tree");
        repo.run(&format!("rm {STATE}"));
    }
    assert_eq!(outside.snapshot(), before);

    repo.write("meta/state.json", "{}");
    repo.run(&format!(
        "ln -sf meta/state.json {STATE} && {RECORD_SESSION}"
    ));
    assert!(repo.path.join(STATE).is_symlink());
    assert_eq!(repo.state()["session_count"], 1);
}
