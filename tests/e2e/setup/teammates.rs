//! `[install]` carries a team's choices to every clone.

use crate::support::agent::assert_has_and_lacks;
use crate::support::{CONVENTIONAL, Repo, as_saved};

const STATUS: &str = "git status --porcelain --untracked-files=all";

/// Runs `steward init` with `flags` in a repository that shows signs of two hosts, and publishes it.
fn adopt(flags: &str) -> Repo {
    let repo = Repo::without_hooks();
    repo.write("CLAUDE.md", "# Notes\n");
    repo.write("AGENTS.md", "# Notes\n");
    repo.run(&format!("steward init {flags}"));
    repo.settle();
    repo
}

/// Returns the gates that `steward doctor` proves, and asserts that it has nothing to complain of.
#[track_caller]
fn gates(repo: &Repo) -> String {
    repo.sh("steward doctor").exits(0).lacks("warning").stdout
}

#[test]
fn a_plain_install_gives_a_teammate_the_same_gates_and_a_clean_tree() {
    for flags in [
        "",
        "--commit-msg --host none",
        "--pre-commit --host claude,kiro --gate-only",
        "--host claude --no-prompt-hook --commands --agents",
    ] {
        let lead = adopt(flags);
        let teammate = lead.teammate("teammate");
        teammate.run("mkdir .gemini .cursor");

        teammate.run("steward install");

        assert_eq!(teammate.run(STATUS), "", "{flags}");
        assert_eq!(gates(&teammate), gates(&lead), "{flags}");
        let marker = ".git/steward/gate-only";
        assert_eq!(teammate.has(marker), flags.contains("--gate-only"));
    }
}

#[test]
fn a_clone_is_told_of_a_listed_hook_or_host_that_it_lacks() {
    let repo = Repo::new();
    let table = "[install]\nhooks = [\"commit-msg\"]\nhosts = [\"codex\"]\n";
    repo.commit(
        "steward.toml",
        format!("{CONVENTIONAL}{table}"),
        "chore: share",
    );

    repo.sh("steward check").says("lacks the commit-msg hook");
    repo.sh("steward doctor")
        .exits(1)
        .says("does not fire commit-msg")
        .says("does not fire codex");

    repo.run("steward install");
    repo.sh("steward check").lacks("lacks the");
    repo.sh("git commit --allow-empty -m stuff")
        .exits(1)
        .says("commit/format");
    repo.sh("git commit --allow-empty -m 'fix: stuff'").exits(0);
}

#[test]
fn a_host_that_the_team_takes_up_later_is_named_until_it_is_listed() {
    let repo = Repo::without_hooks();
    repo.run("steward init");
    repo.commit("CLAUDE.md", "# Notes\n", "docs: add notes");

    repo.sh("steward install")
        .exits(0)
        .says("run `steward init --host claude`");
    assert_eq!(repo.run(STATUS), "");

    repo.run("steward init --host claude");
    repo.sh("steward install").exits(0).lacks("signs of");
    assert!(gates(&repo).contains("fires claude"));
}

#[test]
fn the_flags_of_install_are_for_one_clone_and_those_of_init_for_all() {
    let repo = adopt("--host claude");

    repo.sh("steward install --pre-commit")
        .says("run `steward init` with the same flags");
    repo.run("steward install");
    assert!(repo.has(".git/hooks/pre-commit"));
    assert_eq!(repo.run(STATUS), "");

    repo.run("steward init --commit-msg --host kiro");
    let recorded = [r#"hooks = ["commit-msg"]"#, r#"hosts = ["claude", "kiro"]"#];
    assert_has_and_lacks(&repo.read("steward.toml"), &recorded, &[]);
}

#[test]
fn a_clone_stays_gate_only_for_its_owner_but_follows_the_team_otherwise() {
    let lead = adopt("--host claude --gate-only");
    let follower = lead.teammate("follower");
    let private = lead.teammate("private");
    follower.run("steward install");
    private.run("steward install --gate-only");

    lead.run("steward init --lifecycle");
    lead.settle();

    for (clone, is_gate_only) in [(lead, false), (follower, false), (private, true)] {
        clone.run("git pull -q && steward install");
        assert_eq!(clone.has(".git/steward/gate-only"), is_gate_only);
        assert_eq!(clone.run(STATUS), "");
    }
}

#[test]
fn a_flag_of_init_records_none_of_a_clones_own_choices() {
    let repo = Repo::with(&format!("min-version = \"0.1\" # Ours.\n{CONVENTIONAL}"));
    repo.run("steward install --gate-only --commit-msg");

    repo.run("steward init --pre-commit");

    assert_has_and_lacks(
        &repo.read("steward.toml"),
        &["hooks = [\"pre-commit\"]", " # Ours."],
        &["lifecycle", "hosts", "\"0.1\""],
    );
}

#[test]
fn init_changes_an_existing_policy_only_for_a_flag_and_keeps_its_bytes() {
    for (saved_as, original) in as_saved(CONVENTIONAL) {
        let repo = Repo::without_hooks();
        let policy = || std::fs::read(repo.path.join("steward.toml")).unwrap();
        repo.write("steward.toml", &original);

        repo.run("steward init");
        assert_eq!(policy(), original, "{saved_as}");

        repo.run("steward init --commit-msg --work dev && steward init --pre-commit");
        repo.sh("steward config").says("min-version");
        let (edited, tables) = (policy(), &original[original.len().min(4)..]);
        assert!(
            edited.windows(tables.len()).any(|part| part == tables),
            "{saved_as}"
        );
        repo.run("steward uninstall && steward install");
        assert!(repo.has(".git/hooks/commit-msg") && repo.has(".git/hooks/pre-commit"));
    }
}

#[test]
fn a_mistake_in_the_table_is_shown_and_the_push_gate_is_still_installed() {
    let repo = Repo::without_hooks();
    repo.write("steward.toml", "[install]\nhooks = [\"commit-mesg\"]\n");

    repo.sh("steward install")
        .exits(0)
        .says("did you mean `commit-msg`?");

    assert!(repo.has(".git/hooks/pre-push"));
}

#[test]
fn init_says_how_to_guard_every_clone_until_that_is_done() {
    let repo = Repo::without_hooks();

    repo.write("package.json", "{}");
    repo.sh("steward init")
        .says("add `steward install` to the `prepare` script");

    repo.write(
        "package.json",
        r#"{"scripts": {"prepare": "steward install"}}"#,
    );
    repo.sh("steward init").lacks("teammates:");
}
