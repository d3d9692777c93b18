//! Steward and a formatter leave each other's work alone.

use crate::support::{Repo, rule};

const SOURCE: &str = ".claude/rules/style.md";
const COPY: &str = ".github/instructions/style.instructions.md";
const SKILL: &str = ".claude/skills/using-steward/SKILL.md";
const BODY: &str = "# Style\n* Keep *each* function short, and give it a name that says what it \
    returns, so that `a reader` need not open it.\n    * Even __here__.\n\n\
    Kind|Limit\n-|-\nfile|300\n\n```json\n{\"a\":[1,2]}\n```\n\n```ts\nf('a', x => x)\n```\n";

/// Returns a repository with a rule, and with everything that steward can write.
fn with_everything() -> Repo {
    let repo = Repo::without_hooks();
    let description = "description: 'Say \"why\", as it''s what a reader of this code cannot work out \
        from the code alone'";
    let paths =
        "paths: ['**/*.txt', 'services/accounts/**', 'services/billing/**', 'services/orders/**']";
    repo.write(SOURCE, rule(&format!("{description}\n{paths}"), BODY));
    repo.write(
        "README.md",
        "# Shop\n\n<!-- steward:index skills -->\n<!-- /steward:index -->\n",
    );
    repo.write(
        "skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ships *all* of _it and 日本語 | `*.py` or __init__.py 🚀\n---\n\nGo.\n",
    );
    repo.write("lib/__init__.py", "");
    repo.write("lib/_old.py", "x = 1\n");
    repo.write(
        ".claude/settings.json",
        r#"{"permissions":{"allow":["Bash(ls)"]}}"#,
    );
    repo.write(
        ".cursor/hooks.json",
        r#"{"version":1,"hooks":{"stop":[{"command":"x"}]}}"#,
    );
    repo.write("CLAUDE.md", "# Notes\n\n- Be brief.\n");
    repo
}

fn write_everything(repo: &Repo) {
    repo.run(
        "set -e
         steward init --workflow --host all --commands all --agents
         steward rules add tests workflows migrations changelog
         steward rules sync --host cursor,copilot,kiro
         steward check --fix --only drift || true
         steward deadwood --archive --path lib/_old.py --revive-if 'lib/__main__.py  exists'
         steward deadwood --archive --path lib/__init__.py --revive-if 'a *.db is [here] <now>'
         steward forest coppice --retire lib/__init__.py --reason 'not _needed_'
         steward forest prescribe 'Ship it' --done-when shipped --file 'lib/**' --file README.md --not-today docs
         steward forest undergrowth probe 'Is it fast?'
         steward forest mycelium record growth --note 'a note'",
    );
    assert!(repo.read("README.md").contains("skills/deploy"));
}

/// Asserts that steward takes the working tree for what it wrote, and can take its part out again.
#[track_caller]
fn assert_is_unchanged_to_steward(repo: &Repo) {
    let before = repo.run("git add -A && git write-tree");
    let is_about_layout =
        |place: &&String| place.contains("rules/out-of-sync") || place.contains("drift/");
    let places = repo.check("--all").places();
    assert_eq!(places.iter().find(is_about_layout), None);

    assert_eq!(
        repo.sh("steward doctor --format json").json()["warnings"],
        serde_json::json!([])
    );
    for command in ["install", "rules sync", "rules add tests"] {
        repo.sh(&format!("steward {command}"))
            .exits(0)
            .lacks("warning");
    }
    assert_eq!(repo.run("git add -A && git write-tree"), before);

    repo.run("git -c core.hooksPath=/dev/null commit -q --allow-empty -m 'style: format'");
    repo.passes("").lacks("warning");

    repo.sh("steward uninstall").exits(0).lacks("warning");
    let left = "git add -A && git grep -lE 'STEWARD_START|Written by .steward|steward hook agent'";
    assert_eq!(repo.sh(left).stdout, "");
}

/// Changes the layout of `path` as a formatter might.
fn reformat(repo: &Repo, path: &str) {
    let before = repo.read(path);
    let after = before
        .replace("\n* ", "\n\n- ")
        .replace("*each*", "_each_")
        .replace(", and ", ",\n  and ")
        .replace("-->\n\n", "-->\n\n\n")
        .replace('\n', "\r\n");
    repo.write(path, after);
}

#[test]
fn another_layout_of_what_steward_wrote_is_no_change() {
    let repo = with_everything();
    write_everything(&repo);
    repo.settle();

    for path in [
        SOURCE,
        ".claude/rules/tests.md",
        "CLAUDE.md",
        ".claude/commands/grove.md",
    ] {
        reformat(&repo, path);
    }
    repo.write(SKILL, repo.read(SKILL).replace("  ", " "));

    assert_is_unchanged_to_steward(&repo);
}

#[test]
fn a_real_edit_is_still_seen_in_another_layout() {
    let repo = with_everything();
    write_everything(&repo);
    repo.settle();

    for (path, word) in [(COPY, "Keep"), ("CLAUDE.md", "Never"), (SKILL, "Read only")] {
        reformat(&repo, path);
        repo.write(path, repo.read(path).replace(word, "Perhaps"));
    }

    repo.check("--only rules").says("rules/out-of-sync");
    repo.sh("steward rules sync")
        .exits(2)
        .says("has an uncommitted edit");
    repo.sh("steward install")
        .says("block in CLAUDE.md has an uncommitted edit")
        .says("SKILL.md has edits");
}

#[test]
fn a_formatted_copy_that_was_never_committed_is_refreshed_when_its_source_changes() {
    let repo = with_everything();
    repo.run("steward rules sync --host copilot");
    reformat(&repo, COPY);
    repo.write(SOURCE, repo.read(SOURCE).replace("300", "200"));

    repo.run("steward rules sync");

    assert!(repo.read(COPY).contains("200"));
}

#[test]
#[ignore = "needs prettier; .ci/run runs it"]
fn prettier_finds_nothing_in_what_steward_writes() {
    let repo = with_everything();
    repo.run("prettier --write .");
    let settings = || [".claude/settings.json", ".cursor/hooks.json"].map(|path| repo.read(path));
    let own_settings = settings();

    write_everything(&repo);

    repo.run("git add -A && prettier --write . && git diff --exit-code");
    repo.run("steward uninstall");
    assert_eq!(settings(), own_settings);
}

#[test]
#[ignore = "needs prettier; .ci/run runs it"]
fn steward_finds_nothing_in_what_prettier_rewrites() {
    for options in [
        "",
        "--prose-wrap always --print-width 40 --single-quote --use-tabs",
        "--prose-wrap never --tab-width 4 --end-of-line crlf",
    ] {
        let repo = with_everything();
        write_everything(&repo);
        repo.settle();
        let review = || repo.sh("steward forest coppice --format json").json()["suspects"].take();
        let suspects = review();

        repo.run(&format!("prettier --write {options} ."));

        assert_eq!(review(), suspects, "{options}");
        assert_is_unchanged_to_steward(&repo);
    }
}
