//! A policy that forbids `Co-Authored-By` has the hosts stop asking for it.

use serde_json::Value;

use crate::support::Repo;

const SETTINGS: &str = ".claude/settings.json";
const FORBIDDING: &str = "[commit]\nforbid-trailers = [\"co-authored-by\"]\n";

fn commit_attribution(repo: &Repo) -> Value {
    let settings: Value = serde_json::from_str(&repo.read(SETTINGS)).unwrap();
    settings["attribution"]["commit"].clone()
}

#[test]
fn the_attribution_is_cleared_and_an_uninstall_gives_the_file_back() {
    for original in [
        None,
        Some("{ }"),
        Some(r#"{"attribution": { }}"#),
        Some("{\r\n\t\"attribution\": {\"pr\": \"Ours\"}\r\n}"),
    ] {
        let repo = Repo::without_hooks();
        repo.write("steward.toml", FORBIDDING);
        if let Some(original) = original {
            repo.write(SETTINGS, original);
        }
        let before = repo.snapshot();

        repo.run("steward install --host claude");
        assert_eq!(commit_attribution(&repo), "");
        repo.sh("steward install").says("nothing to change");

        repo.run("steward uninstall");
        assert!(repo.snapshot() == before, "{original:?}");
    }
}

#[test]
fn the_users_own_attribution_stays() {
    for (own, is_warned_of) in [
        ("", false),
        ("Assisted", false),
        ("Co-Authored-By: A", true),
    ] {
        let repo = Repo::without_hooks();
        repo.write("steward.toml", FORBIDDING);
        repo.write(
            SETTINGS,
            format!(r#"{{"attribution": {{"commit": "{own}"}}}}"#),
        );

        let told = repo.run("steward install");
        assert_eq!(told.contains("warning"), is_warned_of, "{told}");
        assert_eq!(commit_attribution(&repo), own);

        repo.run("steward uninstall");
        assert_eq!(commit_attribution(&repo), own);
    }
}

#[test]
fn only_a_policy_that_forbids_the_trailer_changes_the_attribution() {
    let repo = Repo::without_hooks();
    repo.sh("steward install --host all")
        .lacks("Co-Authored-By");
    assert_eq!(commit_attribution(&repo), Value::Null);

    repo.write("steward.toml", FORBIDDING);
    repo.sh("steward doctor")
        .says(".claude/settings.json is outdated");
    repo.sh("steward install --host all")
        .says("copilot: no project setting")
        .says("~/.cursor/cli-config.json");
    assert_eq!(commit_attribution(&repo), "");
}

#[test]
fn init_follows_the_policy_that_it_has_yet_to_write() {
    let repo = Repo::without_hooks();
    repo.write("CLAUDE.md", "Never add Co-Authored-By to a commit.\n");
    repo.settle();

    repo.run("steward init");

    assert!(repo.read("steward.toml").contains("forbid-trailers"));
    assert_eq!(commit_attribution(&repo), "");
}
