//! These tests cover a project that moves to steward from gitleaks or git-guard.

use crate::support::tokens::{self, make};
use crate::support::{Repo, allowed_name, as_saved};

const GITHUB_TOKEN: &str = "error secrets/github";

/// These settings have three things that steward cannot state: a disabled rule, a rule that has only
/// a path, and a lookahead. A test puts a token in place of `KNOWN_TOKEN`.
const GITLEAKS_SETTINGS: &str = r#"
title = "Ours"

[extend]
useDefault = true
disabledRules = ["jwt"]

[[rules]]
id = "Shop Token"
regex = '''shop-(v\d)-([0-9a-f]{16})'''
secretGroup = 2
keywords = ["SHOP-"]
[[rules.allowlists]]
paths = ['''\.md$''']

[[rules]]
id = "no-dumps"
path = '''\.dump$'''

[[rules]]
id = "lookahead"
regex = '''a(?=b)'''

[allowlist]
description = "Test data"
paths = ['''(^|/)fixtures/''']
regexes = ['''KNOWN_TOKEN''']
stopwords = ["shop"]

[[allowlists]]
condition = "AND"
targetRules = ["github-pat"]
paths = ['''^docs/''']
regexTarget = "line"
regexes = ['''revoked''']
"#;

#[test]
fn a_gitleaks_comment_accepts_secrets_and_nothing_else() {
    let repo = Repo::new();
    let line = format!("console.log('{}'); // gitleaks:allow\n", tokens::github());
    repo.commit("x.js", line, "feat: x");

    repo.passes("")
        .says("1 accepted")
        .says("warning debug/console");
}

#[test]
fn an_entry_of_gitleaksignore_is_honoured_with_and_without_a_commit() {
    let repo = Repo::new();
    let name = allowed_name("a:b.txt");
    let commit = repo.commit(&name, format!("\n{}\n", tokens::github()), "feat: one");
    repo.commit("dir/c.txt", tokens::github(), "feat: two");

    // The first entry has the wrong commit, and the second has the wrong line.
    let other_commit = "1".repeat(40);
    let wrong = format!("{other_commit}:{name}:github-pat:2\ndir/c.txt:github-pat:9\n");
    repo.commit(".gitleaksignore", wrong, "chore: wrong places");
    repo.blocks("", GITHUB_TOKEN).says_times(GITHUB_TOKEN, 2);

    let right = format!("{commit}:{name}:github-pat:2\n\n# Why.\ndir/c.txt:github-pat:1\n");
    for (_, bytes) in as_saved(&right) {
        repo.commit(".gitleaksignore", bytes, "chore: right places");
        repo.passes("--dry-run")
            .says("2 accepted")
            .says_times("a new entry in .gitleaksignore hides", 2);
    }

    repo.publish("");
    repo.check("--all").exits(0);
    repo.check("--history").exits(0);
}

#[test]
fn init_imports_rules_and_allowlists_and_lists_the_rest() {
    let repo = Repo::empty();
    let known_token = tokens::github();
    let settings = GITLEAKS_SETTINGS.replace("KNOWN_TOKEN", &known_token);
    repo.write(".gitleaks.toml", settings);

    repo.sh("steward init")
        .exits(0)
        .says("1 pattern and 5 allowances")
        .says_times("not carried over", 3)
        .says("disabledrules")
        .says("`no-dumps`")
        .says("`lookahead`")
        .lacks(&known_token);
    assert!(!repo.read("steward.toml").contains(&known_token));

    let shop_token = || make("shop-v1-{hex:16}");
    let revoked_token = || format!("revoked {}", tokens::github());

    // An allowlist covers each of these.
    repo.write("a/fixtures/k", tokens::github());
    repo.write("notes.md", shop_token());
    repo.write("stopword", make("sk_live_{an:12}Shop{an:12}"));
    repo.write("docs/a", revoked_token());

    // Each of these misses a condition of an allowlist.
    repo.write("shop.txt", shop_token());
    repo.write("other.md", tokens::github());
    repo.write("docs/b", tokens::github());
    repo.write("c", revoked_token());

    repo.check("--only secrets").finds(&[
        "error secrets/shop-token shop.txt:1",
        "error secrets/github other.md:1",
        "error secrets/github docs/b:1",
        "error secrets/github c:1",
    ]);
}

#[test]
fn settings_that_cannot_be_read_are_named_and_do_not_stop_init() {
    let repo = Repo::empty();
    repo.write(".gitleaks.toml", "[[rules]\n");

    repo.sh("steward init")
        .exits(0)
        .says("not carried over from .gitleaks.toml: all of it");
}

#[test]
fn init_imports_git_guards_deny_list_as_the_shell_would_match_it() {
    let repo = Repo::empty();
    let deny_list = "# Ours.\nresearch/\n\n*.draft.md\nnotes/*.txt\nPLAN.md\n";
    repo.write(".gitguard-deny", deny_list);
    repo.run("steward init");

    let denied = [
        "a/research/b/c",
        "a/b.draft.md",
        "notes/a.txt",
        "notes/deep/b.txt",
        "a/PLAN.md",
    ];
    let allowed = ["research.md", "notes/a.md", "MYPLAN.md"];
    for path in denied.iter().chain(&allowed) {
        repo.write(path, "");
    }

    let mut expected = denied.map(|path| format!("error files/private {path}"));
    expected.sort();
    assert_eq!(repo.check("--only files").places(), expected);
}
