//! Moving from gitleaks and git-guard.

use crate::support::tokens::{self, make};
use crate::support::{Repo, as_saved};

const GITHUB: &str = "error secrets/github";

#[test]
fn its_comments_accept_secrets_and_nothing_else() {
    let repo = Repo::new();
    repo.commit(
        "x.js",
        format!("console.log('{}'); // gitleaks:allow\n", tokens::github()),
        "feat: x",
    );
    repo.passes("")
        .says("1 accepted")
        .says("warning debug/console");
}

#[test]
fn its_ignore_file_is_honoured_with_and_without_a_commit() {
    let repo = Repo::new();
    let commit = repo.commit("a:b.txt", format!("\n{}\n", tokens::github()), "feat: one");
    repo.commit("dir/c.txt", tokens::github(), "feat: two");
    repo.commit(
        ".gitleaksignore",
        format!(
            "{}:a:b.txt:github-pat:2\ndir/c.txt:github-pat:9\n",
            "1".repeat(40)
        ),
        "chore: wrong places",
    );
    repo.blocks("", GITHUB).says_times(GITHUB, 2);
    for (_, bytes) in as_saved(&format!(
        "{commit}:a:b.txt:github-pat:2\n\n# Why.\ndir/c.txt:github-pat:1\n"
    )) {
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
    let (known, stopped) = (tokens::github(), make("sk_live_{an:12}Shop{an:12}"));
    let settings = format!(
        r#"
title = "Ours"
[extend]
useDefault = true
disabledRules = ["jwt"]

[[rules]]
id = "Shop Token"
regex = '''shop-(v\d)-([0-9a-f]{{16}})'''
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
regexes = ['''{known}''']
stopwords = ["shop"]

[[allowlists]]
condition = "AND"
targetRules = ["github-pat"]
paths = ['''^docs/''']
regexTarget = "line"
regexes = ['''revoked''']
"#
    );
    repo.write(".gitleaks.toml", settings);
    let output = repo
        .sh("steward init")
        .exits(0)
        .says("1 pattern and 5 allowances")
        .lacks(&known);
    output
        .says_times("not carried over", 3)
        .says("disabledrules")
        .says("`no-dumps`")
        .says("`lookahead`");
    assert!(!repo.read("steward.toml").contains(&known));

    let shop = || make("shop-v1-{hex:16}");
    let accepted = [
        ("a/fixtures/k", tokens::github()),
        ("notes.md", shop()),
        ("stopped", stopped),
        ("docs/a", format!("revoked {}", tokens::github())),
    ];
    let blocked = [
        ("shop.txt", shop()),
        ("other.md", tokens::github()),
        ("docs/b", tokens::github()),
        ("c", format!("revoked {}", tokens::github())),
    ];
    accepted
        .iter()
        .chain(&blocked)
        .for_each(|(path, content)| repo.write(path, content));
    let expected = [
        "error secrets/shop-token shop.txt:1",
        "error secrets/github other.md:1",
        "error secrets/github docs/b:1",
        "error secrets/github c:1",
    ];
    repo.check("--only secrets").finds(&expected);
}

#[test]
fn settings_that_cannot_be_read_are_named_and_do_not_stop_init() {
    let repo = Repo::empty();
    repo.write(".gitleaks.toml", "[[rules]\n");
    repo.sh("steward init")
        .exits(0)
        .says("not carried over from .gitleaks.toml: any of it");
}

#[test]
fn init_imports_the_deny_list_as_the_shell_would_match_it() {
    for (_, bytes) in as_saved("# Ours.\nresearch/\n\n*.draft.md\nnotes/*.txt\nPLAN.md\n") {
        let repo = Repo::empty();
        repo.write(".gitguard-deny", bytes);
        repo.run("steward init");
        let denied = [
            "a/research/b/c",
            "a/b.draft.md",
            "notes/a.txt",
            "notes/deep/b.txt",
            "a/PLAN.md",
        ];
        denied
            .iter()
            .chain(&["research.md", "notes/a.md", "MYPLAN.md"])
            .for_each(|path| repo.write(path, ""));
        repo.check("--only files").finds(
            &denied
                .map(|path| format!("error files/private {path}"))
                .each_ref()
                .map(String::as_str),
        );
    }
}
