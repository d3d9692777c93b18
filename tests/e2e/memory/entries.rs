//! These tests add, search and forget entries.

use super::fixture::{DATABASE, search, text_on_disk};
use crate::support::agent::assert_has_and_lacks;
use crate::support::{Repo, as_saved, tokens};

const INSTRUCTIONS: &str = "\
# App

Intro.

## Deploying

Deploys go through the canary.

```
# not a heading
```
";

#[test]
fn a_search_creates_no_database() {
    let repo = Repo::empty();

    assert!(search(&repo, "anything").is_empty());
    assert!(!repo.has(DATABASE));
}

#[test]
fn entries_of_each_kind_are_stored_once_and_found() {
    let repo = Repo::empty();
    let note = "The cache is warmed at night";
    let decision = "Cache entries live in SQLite";
    let handoff = "Done: the parser\nNext: its tests\nBlockers: no samples";

    repo.run(&format!("steward memory add '{note}'"));
    // A text that starts with a dash is not a flag.
    repo.run("steward memory add '- C++ builds need 数据库迁移, café'");
    repo.sh(&format!("steward memory add --kind Decision {decision}"))
        .says("stored decision 3");
    repo.sh("steward memory add --done 'the parser' --next 'its tests' --blockers 'no samples'")
        .says("stored handoff 4");
    repo.sh(&format!("steward memory add '{note}'"))
        .says("already had note 1");

    let question = "'why is the cache in sqlite?'";
    assert_eq!(search(&repo, question), [decision, note]);
    assert_eq!(search(&repo, "cached --kind note"), [note]);
    assert_eq!(search(&repo, "sample"), [handoff]);
    assert!(search(&repo, "迁移")[0].contains("C++"));
    assert_eq!(search(&repo, "").len(), 4);

    // Neither a leading dash nor an empty argument is an error.
    search(&repo, "'-x ^y'");
    search(&repo, "''");
}

#[test]
fn the_sections_of_an_instruction_file_are_searched_however_it_was_saved() {
    let repo = Repo::empty();

    for (how, bytes) in as_saved(INSTRUCTIONS) {
        repo.write("Agents.md", bytes);

        let output = repo
            .sh("steward memory search 'how to deploy'")
            .says("section  Agents.md:5")
            .says("not a heading")
            .lacks("Intro");
        assert!(!output.stdout.contains('\r'), "{how}");
    }

    // The instructions that steward adds to the file are not searched.
    repo.run("steward install --host codex");
    assert!(search(&repo, "no-verify refused").is_empty());
}

#[test]
fn worktrees_share_one_memory() {
    let repo = Repo::new();

    repo.run("steward memory add 'Entries live in SQLite' && git worktree add -q ../second");

    assert_eq!(search(&repo.at("second"), "sqlite").len(), 1);
}

#[test]
fn a_blank_text_a_mistyped_flag_and_a_huge_text_are_refused() {
    let repo = Repo::empty();
    repo.write("../huge", "x".repeat(300_000));

    repo.sh("steward memory add ' '")
        .exits(2)
        .says("nothing to store");
    repo.sh("steward memory add --knd plan x").exits(2);
    repo.sh("steward memory add - < ../huge")
        .exits(2)
        .says("at most 256 KiB");
}

#[test]
fn a_secret_is_never_stored() {
    let repo = Repo::with("[[secrets.pattern]]\nkind = \"badge\"\nregex = 'BADGE-[0-9]{8}'\n");
    let secret = tokens::github();

    let command = format!("steward memory add 'The key is {secret}, or BADGE-73920164'");
    repo.sh(&command).exits(0).says("a secret taken out");

    assert_has_and_lacks(
        &text_on_disk(&repo),
        &["The key is [redacted]"],
        &[&secret[8..], "73920164"],
    );
}

#[test]
fn a_password_in_a_sentence_or_a_command_is_not_stored() {
    let repo = Repo::empty();
    // Without its prefix, only the words around it show that this is a secret.
    let password = &tokens::github()[4..28];

    for text in [
        format!("the db password is {password}."),
        format!("run mysql -u root -p{password}"),
        format!("use --password {password}"),
    ] {
        repo.run(&format!("steward memory add '{text}'"));
    }
    assert!(!text_on_disk(&repo).contains(password));

    let harmless =
        "the token is refreshed hourly; the key is src/auth/keys.rs, fixed in 3f9a1c0e5b7d";
    repo.run(&format!("steward memory add '{harmless}'"));
    assert_eq!(search(&repo, "hourly"), [harmless]);
}

#[test]
fn what_is_forgotten_is_erased_and_the_rest_outlives_an_uninstall() {
    let repo = Repo::new();
    repo.run("steward memory add 'The key is blue'");
    repo.run("steward memory add 'Zanzibar is the codename'");
    assert_has_and_lacks(&text_on_disk(&repo), &["Zanzibar"], &[]);

    // Neither a mistake nor a dry run changes anything.
    repo.sh("steward memory forget 2 9")
        .exits(2)
        .says("no entry or lesson `9`");
    repo.sh("steward memory forget 2 --dry-run")
        .says("-Zanzibar");
    repo.sh("steward memory add more --dry-run").says("+more");
    let stats = repo.sh("steward memory stats --format json").json();
    assert_eq!(stats["entries"], 2);

    // The search index holds words in lower case, and must lose them too.
    repo.run("steward memory forget 2");
    let on_disk = text_on_disk(&repo).to_lowercase();
    assert_has_and_lacks(&on_disk, &["the key is"], &["zanzibar"]);

    repo.sh("steward uninstall").says("the memory is yours too");
    assert_eq!(search(&repo, "key").len(), 1);
}

#[test]
fn parallel_writers_lose_nothing() {
    let repo = Repo::empty();

    repo.run(
        r#"for n in $(seq 24); do
             (steward memory add "note $n" || touch failed) &
           done
           wait"#,
    );

    assert!(!repo.has("failed"));
    assert_eq!(search(&repo, "--limit 99").len(), 24);
}
