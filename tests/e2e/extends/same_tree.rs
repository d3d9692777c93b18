//! These tests cover `extends` with files of the same tree, and `steward config`.

use serde_json::json;

use crate::support::github::MockGitHub;
use crate::support::{CONVENTIONAL, Repo, as_saved, tokens};

const ORG: &str = "policy/org.toml";
const EXTENDS: &str = "extends = [\"policy/org.toml\"]\n";
const SHOP_PATTERN: &str = "[[secrets.pattern]]\nkind = \"shop\"\nregex = 'shop-[0-9a-f]{24}'\n";

/// Returns a repository whose published policy is `own`, on top of `org`.
fn extending(org: &str, own: &str) -> Repo {
    let repo = Repo::new();
    repo.write(ORG, org);
    repo.write("steward.toml", format!("{EXTENDS}{own}"));
    repo.settle();
    repo
}

fn shop_token() -> String {
    let digits: Vec<String> = tokens::bytes(12)
        .iter()
        .map(|it| format!("{it:02x}"))
        .collect();
    format!("shop-{}", digits.concat())
}

#[test]
fn a_push_follows_the_extended_file_of_the_pushed_commit() {
    let repo = extending(CONVENTIONAL, "");
    repo.commit("c.txt", "c\n", "Bad subject");
    repo.write(ORG, "");
    repo.blocks("", "commit/format");

    repo.run("git commit -q --amend -m 'feat: c'");
    repo.passes("");
}

#[test]
fn the_builds_and_the_denied_files_of_both_files_apply() {
    let repo = extending(
        "files.deny = ['plans/**']\n[[build]]\nrun = 'test ! -e org-fails'\n",
        "files.deny = ['notes/**']\n[[build]]\nrun = 'test ! -e own-fails'\n",
    );

    for (path, code) in [
        ("plans/a.txt", "files/private"),
        ("notes/a.txt", "files/private"),
        ("org-fails", "build/failed"),
        ("own-fails", "build/failed"),
    ] {
        repo.commit(path, "x\n", "feat: add");
        repo.blocks("", code);
        repo.run("git reset -q --hard HEAD~1");
    }
    repo.commit("c.txt", "c\n", "feat: add");
    repo.passes("");
}

#[test]
fn config_shows_each_value_with_its_origin_and_a_shared_file_applies_once() {
    let repo = Repo::empty();
    repo.write(
        "policy/base.toml",
        "[commit]\nmax-subject = 50\ntypes = ['a']\n\n[[build]]\nrun = 'make'\n",
    );
    repo.write(
        ORG,
        "extends = ['base.toml']\nbots = ['ci']\ncommit.max-subject = 60\n",
    );
    repo.write(
        "team.toml",
        "extends = ['policy/base.toml']\ncommit = { types = ['b'] }\n",
    );
    repo.write(
        "steward.toml",
        "extends = ['policy/org.toml', 'team.toml']\nbots = ['me']\n[branch]\n",
    );

    insta::assert_snapshot!(repo.run("steward config"));

    let shown = repo.sh("steward config --format json").json();
    assert_eq!(
        shown["files"],
        json!(["policy/base.toml", ORG, "team.toml", "steward.toml"])
    );
    assert_eq!(
        shown["settings"][0],
        json!({"key": "bots[0]", "value": "ci", "path": ORG, "line": 2})
    );
}

#[test]
fn config_reads_a_commit_and_says_when_there_is_no_policy() {
    let repo = extending("rules.max-lines = 7\n", "");
    repo.write(ORG, "rules.max-lines = 8\n");

    repo.sh("steward config").says("rules.max-lines = 8");
    repo.sh("steward config HEAD").says("rules.max-lines = 7");
    repo.sh("steward config HEAD~1")
        .exits(0)
        .says("there is no steward.toml");
}

#[test]
fn each_fault_names_its_file_and_the_next_step_on_disk_and_in_a_commit() {
    let repo = Repo::new();
    repo.write("policy/base.toml", "");
    repo.run("ln -s base.toml policy/link.toml && ln -s policy linked");

    let mut messages = String::new();
    for org in [
        "extends = ['gone.toml']",
        "extends = ['Base.toml']",
        "extends = ['org.toml']",
        "\nextends = ['../steward.toml']",
        "extends = ['../../up.toml']",
        "extends = ['https://example.com/org.toml']",
        "extends = ['link.toml']",
        "extends = ['../linked/base.toml']",
        "extends = ['../policy']",
        "extends = 'base.toml'",
        "extends = [1]",
        "\"ext\\u0065nds\" = ['gone.toml']",
        "future = 1\nmin-version = '99'",
        "[commit]\nmax-subject = 'long'",
        "[build]\nrun = 'make'",
        "[commit",
    ] {
        repo.write(ORG, org);
        let own = "min-version = '0.1'\ncommit.max-subject = 72\n[[build]]\nrun = 'true'\n";
        repo.commit("steward.toml", format!("{EXTENDS}{own}"), "chore: policy");

        let on_disk = repo.sh("steward check").exits(2).stderr;
        let committed = repo.sh("steward check HEAD").exits(2).stderr;
        assert_eq!(committed.replace(" in HEAD", ""), on_disk);
        messages += &on_disk.replace(env!("CARGO_PKG_VERSION"), "VERSION");
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_file_that_is_not_committed_blocks_the_push() {
    let repo = Repo::new();
    repo.commit("steward.toml", EXTENDS, "chore: policy");
    repo.write(ORG, "");
    repo.blocks("", "there is no policy/org.toml; commit that file");

    // What is published cannot be fixed, so a tag of it gets as much as can be read.
    repo.publish("");
    repo.run("git tag broken");
    repo.commit_all("fix: policy");
    repo.passes("origin master broken");
}

#[test]
fn the_encoding_of_an_extended_file_does_not_matter() {
    let repo = extending("", "");

    for (_, bytes) in as_saved(CONVENTIONAL) {
        repo.commit(ORG, bytes, "Bad subject");
        for revision in ["", "HEAD"] {
            repo.check(&format!("--only commit {revision}"))
                .finds(&["error commit/format"]);
        }
        repo.run("git reset -q --hard HEAD~1");
    }
}

#[test]
fn a_sparse_checkout_that_leaves_the_file_out_still_follows_it() {
    let repo = extending(CONVENTIONAL, "");
    repo.run("git sparse-checkout set src && git commit -q --allow-empty -m 'Bad subject'");

    assert!(!repo.has(ORG));
    repo.check("--only commit").finds(&["error commit/format"]);
}

#[test]
fn two_branches_that_differ_only_in_the_extended_file_each_get_their_own_policy() {
    let repo = extending("", "");
    repo.run("git switch -qc a");
    repo.commit("c.txt", "c\n", "Free subject");
    repo.run("git switch -qc b master");
    repo.commit(ORG, CONVENTIONAL, "Bad subject");

    repo.blocks("origin a b", "Bad subject")
        .lacks("Free subject");
    repo.passes("origin a");
}

#[test]
fn the_old_tips_branch_rules_hold_when_only_the_extended_file_drops_them() {
    let repo = extending("[branch]\n", "");
    repo.commit(ORG, "", "chore: drop the rules");

    repo.blocks("", "branch/");
}

#[test]
fn a_weakening_is_reported_in_the_file_that_has_it() {
    let repo = extending(&format!("files.deny = ['plans/**']\n{CONVENTIONAL}"), "");
    let weakened = || repo.check("--only policy");

    repo.commit(ORG, CONVENTIONAL, "chore: deny less");
    weakened().finds(&["warning policy/weakened policy/org.toml"]);
    repo.passes("--dry-run")
        .says("`plans/**` is no longer denied");

    repo.write(
        ORG,
        format!("{CONVENTIONAL}\n[[allow]]\ncode = 'debug'\nreason = 'r'\n"),
    );
    repo.write("steward.toml", format!("{EXTENDS}rules.max-lines = 900\n"));
    weakened().finds(&[
        "warning policy/weakened policy/org.toml",
        "warning policy/weakened policy/org.toml:4",
        "warning policy/weakened steward.toml",
    ]);
}

#[test]
fn dropping_extends_weakens_and_moving_keys_into_an_extended_file_does_not() {
    let repo = Repo::with(CONVENTIONAL);
    repo.write(ORG, CONVENTIONAL);
    repo.commit("steward.toml", EXTENDS, "chore: share the policy");
    repo.passes("").lacks("warning");

    repo.commit("steward.toml", "", "chore: stop");
    repo.passes("")
        .says("[commit] is removed")
        .says("steward.toml");
}

#[test]
fn idle_entries_are_reported_in_the_file_that_has_them() {
    let repo = extending("", "[[build]]\nrun = 'true'\npaths = ['a.txt']\n");
    let build = "[[build]]\nrun = ':'\npaths = [\n  'A.txt',\n]\n";

    repo.commit(ORG, build, "chore: build");
    repo.passes("")
        .says("policy/no-match")
        .says("policy/org.toml:4");

    repo.write(
        ORG,
        "\n[[allow]]\ncode = 'debug'\npaths = ['gone']\nreason = 'r'\n",
    );
    repo.settle();
    repo.check("--only policy --all")
        .finds(&["warning policy/unused-allow policy/org.toml:2"]);
}

#[test]
fn a_pattern_of_an_extended_file_blocks_is_redacted_and_can_be_allowed() {
    let repo = extending(SHOP_PATTERN, "");
    let token = shop_token();
    repo.commit("c.txt", &token, "feat: c");
    repo.blocks("", "secrets/shop").lacks(&token);

    // The log is masked before any policy is loaded.
    repo.run(&format!("git branch {token}"));
    repo.sh(&format!("steward -vv check {token}")).lacks(&token);

    let fingerprint = repo.check("--only secrets").fingerprint();
    repo.run(&format!("steward allow {fingerprint} --reason 'a sample'"));
    assert_eq!(repo.read(ORG), SHOP_PATTERN);
    repo.commit_all("chore: allow");
    repo.passes("");
}

#[test]
fn config_shows_no_secret() {
    let token = shop_token();
    let own = format!(
        "[[build]]\nrun = 'deploy {token}'\n\
         [[allow]]\ncode = 'secrets'\nvalue-regex = 'sesame'\nreason = 'r'\n"
    );
    let repo = extending(SHOP_PATTERN, &own);

    for format in ["text", "json"] {
        let shown = repo.sh(&format!("steward config --format {format}"));
        shown
            .says("deploy [redacted]")
            .lacks(&token)
            .lacks("sesame");
    }
}

#[test]
fn an_extended_file_is_in_use_and_keeps_no_other_file_in_use() {
    let repo = extending(
        "[[allow]]\ncode = 'debug'\npaths = ['lib/old.py']\nreason = 'r'\n",
        "",
    );
    repo.write("lib/old.py", "x = 1\n");

    let report = repo.sh("steward deadwood --format json").json();
    let evidence = |path: &str| {
        let mut components = report["components"].as_array().unwrap().iter();
        components.find(|it| it["path"] == path).unwrap()["evidence"].to_string()
    };
    assert!(evidence(ORG).contains("steward.toml extends it"));
    assert!(evidence("lib/old.py").contains(&format!("only {ORG} refers to it")));
}

#[test]
fn a_pull_request_is_checked_under_the_targets_extended_file() {
    let github = MockGitHub::new("");
    github.repo.write(ORG, CONVENTIONAL);
    github.repo.write("steward.toml", EXTENDS);
    github.repo.settle();
    github.repo.run("git switch -qc topic");
    github.repo.commit(ORG, "", "Bad subject");
    github.open_pull_request("master");

    github
        .ci("")
        .exits(1)
        .says("commit/format")
        .says("[commit] is removed");
}

#[test]
fn an_agent_cannot_edit_an_extended_file_and_push_in_one_go() {
    let repo = extending(CONVENTIONAL, "");
    let push = "git commit -am 'chore: edit' && git push";

    let edit = format!("cd policy && : > org.toml && {push}");
    repo.decides("deny", "changes steward's policy", &[&edit]);
    assert_ne!(
        repo.decision(&format!("echo b > a.txt && {push}")).verdict,
        "deny"
    );

    repo.commit(ORG, "", "chore: drop the rules");
    repo.decides("ask", "[commit] is removed", &["git push"]);
}

#[test]
fn too_many_files_or_too_much_text_are_refused() {
    let repo = Repo::empty();
    for number in 0..40 {
        repo.write(
            &format!("{number}.toml"),
            format!("extends = ['{}.toml']", number + 1),
        );
    }
    repo.write("steward.toml", "extends = ['0.toml']");
    repo.sh("steward config")
        .exits(2)
        .says("over the limit of 32 extended files");

    let comment = format!("# {}\n", "x".repeat(3 << 20));
    repo.write("a.toml", &comment);
    repo.write("b.toml", &comment);
    repo.write("steward.toml", "extends = ['a.toml', 'b.toml']");
    repo.sh("steward config")
        .exits(2)
        .says("the policy as a whole is over the limit");
}
