//! These tests cover `forbid` and `changes-with`, at a real push.

use crate::support::{Repo, as_saved, rule};

const FORBID: &str = r#"paths: ["lib/**/*.rb"]
steward:
  forbid:
    - pattern: 'puts\s'
      message: Log through the logger."#;

const COUPLE: &str = r#"paths: ["lib/**"]
steward:
  changes-with: ["docs/lib.md"]"#;

/// Makes a repository that has published a rule with this frontmatter, some code and its page.
fn published(frontmatter: &str, config: &str) -> Repo {
    let repo = Repo::with(config);
    repo.write(
        ".claude/rules/lib.md",
        rule(frontmatter, "Every extractor returns an array."),
    );
    repo.write("docs/lib.md", "doc\n");
    repo.commit("lib/old.rb", "puts 'old'\nx = 1\n", "feat: lib");
    repo.publish("origin master");
    repo
}

#[test]
fn a_forbidden_line_blocks_only_where_it_is_new_and_covered() {
    let repo = published(FORBID, "");
    repo.write("bin/tool.rb", "puts 'fine here'\n");
    repo.commit(
        "lib/old.rb",
        "y = 2\nputs 'old'\nputs\n",
        "feat: edit around it",
    );
    repo.run("git mv lib/old.rb lib/moved.rb && git commit -qm 'refactor: move'");
    repo.passes("origin master");
    repo.check("--all")
        .finds(&["error rules/forbidden lib/moved.rb:2"]);

    let mut expected = Vec::new();
    for (how, bytes) in as_saved("x = 1\nputs 'new'\n") {
        repo.write(&format!("lib/saved/{how}.rb"), bytes);
        expected.push(format!("error rules/forbidden lib/saved/{how}.rb:2"));
    }
    expected.sort();
    assert_eq!(repo.check("").places(), expected);

    repo.write("lib/new.rb", "x = 1\nputs 'new'");
    repo.run("rm -r lib/saved && git add -A");
    repo.check("--staged")
        .exits(1)
        .finds(&["error rules/forbidden lib/new.rb:2"]);

    repo.commit_all("feat: new");
    repo.check("origin/master..HEAD").exits(1);
    repo.decides("deny", "rules/forbidden", &["git push origin master"]);
    repo.blocks("origin master", "rules/forbidden")
        .says("Log through the logger. (.claude/rules/lib.md)");

    repo.commit("lib/new.rb", "log 'new'\n", "fix: log");
    repo.passes("origin master");

    repo.run("git mv bin/tool.rb lib/tool.rb && git commit -qm 'refactor: move in'");
    repo.blocks("origin master", "lib/tool.rb:1");

    repo.commit(
        "lib/tool.rb",
        "puts 'fine here' # steward:allow\n",
        "fix: accept",
    );
    repo.passes("origin master")
        .says("1 accepted")
        .says("policy/weakened");
}

#[test]
fn each_ref_is_checked_by_its_own_rules() {
    let repo = published(FORBID, "");
    repo.run("git switch -qc lenient && git rm -q .claude/rules/lib.md");
    repo.commit("lib/new.rb", "puts 1\n", "feat: with no rule");
    repo.run("git switch -qc strict master");
    repo.commit("lib/new.rb", "puts 1\n", "feat: with the rule");
    repo.run("git switch -q lenient");

    repo.blocks("origin lenient strict", "on strict")
        .says_times("error rules/forbidden", 1);
    repo.passes("origin lenient")
        .says("policy/weakened")
        .says("no longer forbids `puts\\s`");
}

#[test]
fn only_a_real_loosening_of_a_rule_is_reported() {
    let repo = published(FORBID, "");
    let check_with = |frontmatter: &str| {
        repo.write(".claude/rules/lib.md", rule(frontmatter, "Text."));
        repo.check("")
    };

    let wider = FORBID.replace("lib/**/*.rb", "lib/**");
    check_with(&wider.replace("the logger", "it")).finds(&[]);

    for (looser, words) in [
        (
            FORBID.replace("lib/**/*.rb", "docs/**"),
            "no longer forbids",
        ),
        (FORBID.replace("puts", "print"), "no longer forbids"),
        (format!("{FORBID}\n  severity: warning"), "as error"),
    ] {
        check_with(&looser)
            .finds(&["warning policy/weakened .claude/rules/lib.md"])
            .says(words);
    }

    repo.run("git checkout -q .claude && git mv .claude/rules/lib.md .claude/rules/ruby.md");
    repo.check("").finds(&[]);
}

#[test]
fn a_coupling_is_met_by_any_commit_of_the_topic() {
    let repo = published(COUPLE, "");
    repo.run("git switch -qc topic");
    repo.commit("lib/a.rb", "a\n", "feat: a");
    repo.blocks("origin topic", "rules/coupling")
        .says("lib/a.rb changed, and docs/lib.md did not");

    repo.commit("docs/lib.md", "doc a\n", "docs: a");
    repo.passes("origin topic");

    // The commit that met the coupling is published by now, and still counts.
    repo.commit("lib/a.rb", "a2\n", "fix: a");
    repo.passes("origin topic");
    repo.check("master..topic").exits(0);

    repo.run("git checkout -q master -- docs && git commit -qm 'docs: undo'");
    repo.blocks("origin topic", "lib/a.rb changed");
    repo.run("git reset -q --hard HEAD~");

    repo.run("git switch -q master && git merge -q --no-ff topic -m 'merge topic'");
    repo.passes("origin master");

    repo.run("git rm -q lib/a.rb");
    repo.check("--staged")
        .exits(0)
        .finds(&["warning rules/coupling lib/a.rb"]);
    repo.commit_all("refactor: drop a");
    repo.blocks("origin master", "rules/coupling");
}

#[test]
fn other_peoples_changes_neither_trigger_nor_meet_a_coupling() {
    let repo = published(COUPLE, "bots = [\"robot[bot]\"]\n");
    repo.run("git switch -qc topic");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("origin topic");

    // A bot's change needs no docs, on its own or merged into a topic.
    repo.run(
        "git switch -q master &&
         echo bump >> lib/old.rb &&
         git commit -qam 'build: bump' --author 'robot[bot] <r@example.invalid>'",
    );
    repo.passes("origin master");
    repo.run("git switch -q topic && git merge -q master -m merge");
    repo.passes("origin topic");

    // Docs that were merged in do not stand in for the topic's own.
    repo.run("git switch -q master");
    repo.commit("docs/lib.md", "theirs\n", "docs: theirs");
    repo.passes("origin master");
    repo.run("git switch -q topic && git merge -q master -m merge");
    repo.commit("lib/mine.rb", "mine\n", "feat: mine");
    repo.blocks("origin topic", "lib/mine.rb changed");
}

#[test]
fn a_trailer_with_a_reason_waives_a_coupling_and_is_shown() {
    let repo = published(COUPLE, "");
    repo.commit(
        "lib/a.rb",
        "a\n",
        "feat: a\n\nSteward-Waive: library: some other rule\nSteward-Waive: lib\n",
    );
    repo.blocks("origin master", "gives no reason")
        .says("`Steward-Waive: lib: REASON`");

    repo.commit_all("chore: waive\r\n\r\nsteward-waive: lib: only a comment moved\r\n");
    repo.check("").exits(0).says("only a comment moved");
    repo.passes("origin master")
        .says("waived rules/coupling of .claude/rules/lib.md")
        .says("only a comment moved");

    // Once a waiver is on the work branch, it covers no later change.
    repo.commit("lib/a.rb", "b\n", "feat: b");
    repo.blocks("origin master", "rules/coupling");
}

#[test]
fn a_published_rule_that_is_invalid_says_that_it_was_not_enforced() {
    let repo = published(&FORBID.replace("puts", "(puts"), "");
    repo.commit("lib/new.rb", "puts 1\n", "feat: new");

    repo.passes("origin master")
        .says(".claude/rules/lib.md is invalid, so it was not enforced");
}

#[test]
fn a_private_rule_binds_its_owner_and_stays_out_of_shared_reports() {
    let repo = Repo::new();
    repo.write(".git/info/exclude", "*.local.md\n");
    repo.write(".claude/rules/mine.local.md", rule(FORBID, "Mine."));
    repo.commit("lib/a.rb", "puts 1\n", "feat: a");

    repo.blocks("origin master", "rules/forbidden");
    repo.check("--all origin/master..HEAD")
        .exits(0)
        .lacks("mine");
    repo.sh("CI=true steward check --all")
        .exits(0)
        .lacks("mine");
}

#[test]
fn every_starter_is_valid_blocks_its_fault_and_is_never_written_over() {
    let repo = Repo::new();
    for file in [
        "src/a.test.js",
        ".github/workflows/ci.yml",
        "db/migrate/1.sql",
        "CHANGELOG.md",
    ] {
        repo.write(file, "fine\n");
    }

    repo.sh("steward rules add tests --dry-run")
        .exits(0)
        .says("+paths:");
    assert!(!repo.has(".claude"));

    repo.run("steward rules add tests workflows migrations changelog");
    repo.commit_all("chore: rules");
    repo.passes("origin master").lacks("warning");

    repo.write("src/a.test.js", "it.skip('a')");
    repo.write(".github/workflows/ci.yml", "- uses: a/b@main");
    repo.write("db/migrate/1.sql", "DROP TABLE a;");
    repo.check("--only rules").finds(&[
        "error rules/forbidden src/a.test.js:1",
        "error rules/forbidden .github/workflows/ci.yml:1",
        "warning rules/forbidden db/migrate/1.sql:1",
        "warning rules/coupling src/a.test.js",
    ]);

    repo.write(".claude/rules/tests.md", "Mine.\n");
    repo.sh("steward rules add tests")
        .exits(2)
        .says("there already");
}
