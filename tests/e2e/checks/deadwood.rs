//! `steward deadwood`: each case has a twin that is in use.

use crate::support::{Repo, as_saved};

/// One commit, with `files`.
pub fn planted(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_all("feat: plant");
    repo
}

/// Makes all that is there old.
fn age(repo: &Repo, commits: usize) {
    repo.run(&format!(
        "for n in $(seq {commits}); do echo $n > tick.txt; git add -A; git commit -qm 'chore: tick'; done"
    ));
}

/// Each component as `CLASS KIND PATH: EVIDENCE`.
fn components(repo: &Repo, arguments: &str) -> Vec<String> {
    let json = repo
        .sh(&format!("steward deadwood {arguments} --format json"))
        .exits(0)
        .json();
    let line = |one: &serde_json::Value| {
        let [class, kind, path] = ["class", "kind", "path"].map(|key| one[key].as_str().unwrap());
        format!("{class} {kind} {path}: {}", one["evidence"])
    };
    json["components"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

/// Those that are DIVERGENT or worse, as `CLASS PATH`.
fn flagged(repo: &Repo, arguments: &str) -> Vec<String> {
    let brief = |line: &String| {
        let words: Vec<_> = line.split([' ', ':']).collect();
        ["DIVERGENT", "SUSPECT", "DEADWOOD"]
            .contains(&words[0])
            .then(|| format!("{} {}", words[0], words[2]))
    };
    components(repo, arguments)
        .iter()
        .filter_map(brief)
        .collect()
}

#[track_caller]
fn classes(repo: &Repo, start: &str, evidence: &str) {
    let all = components(repo, "");
    assert!(
        all.iter()
            .any(|line| line.starts_with(start) && line.contains(evidence)),
        "{start}: {all:#?}"
    );
}

/// A referrer, its text, and the file that it refers to. `NAME` is the file's own name.
const REFERENCES: [(&str, &str, &str); 21] = [
    ("rs/src/main.rs", "mod NAME;", "rs/src/NAME.rs"),
    ("rs/src/lib.rs", "pub mod NAME;", "rs/src/NAME/mod.rs"),
    (
        "rs/src/commands/main.rs",
        "mod NAME;",
        "rs/src/commands/NAME.rs",
    ),
    ("py/main.py", "import kit.NAME as it", "py/kit/NAME.py"),
    (
        "py/app/__init__.py",
        "from . import (  # sorted (by name)\n    NAME,\n)",
        "py/app/NAME.py",
    ),
    ("py/cli.py", "from kit.NAME import thing", "py/kit/NAME.py"),
    ("js/index.js", "const it = require('./NAME');", "js/NAME.js"),
    ("ts/index.ts", "import it from './NAME.js';", "ts/NAME.ts"),
    (
        "ts/main.ts",
        "import it from '@/parts/NAME';",
        "ts/parts/NAME.tsx",
    ),
    (
        "rb/main.rb",
        "require_relative 'lib/NAME'",
        "rb/lib/NAME.rb",
    ),
    ("rb/app.rb", "require \"NAME\"", "rb/lib/NAME.rb"),
    (
        "go/main.go",
        "import \"example.invalid/kit/go/internal/NAME\"",
        "go/internal/NAME/work.go",
    ),
    ("js/package.json", "{\"main\": \"NAME.js\"}", "js/NAME.js"),
    (
        "py/pyproject.toml",
        "run = \"kit.NAME:main\"",
        "py/kit/NAME.py",
    ),
    (
        ".github/workflows/ci.yml",
        "- run: ./ci/NAME.sh",
        "ci/NAME.sh",
    ),
    ("Dockerfile", "CMD python /app/jobs/NAME.py", "jobs/NAME.py"),
    ("bin/run", "python -m jobs.NAME", "jobs/NAME.py"),
    (
        ".claude/settings.json",
        "{\"command\": \"$CLAUDE_PROJECT_DIR/hooks/NAME.sh\"}",
        "hooks/NAME.sh",
    ),
    ("README.md", "![view](docs/NAME.png)", "docs/NAME.png"),
    (
        "CONTRIBUTING.md",
        "See [this](docs/NAME.md).",
        "docs/NAME.md",
    ),
    ("bin/pack", "cp -r art/NAME/ out", "art/NAME/one.png"),
];

#[test]
fn a_range_reports_what_lost_its_last_reference_of_any_kind() {
    let repo = Repo::empty();
    let named =
        |text: &str, name: &str, index: usize| text.replace("NAME", &format!("{name}{index}"));
    for (index, (referrer, line, target)) in REFERENCES.into_iter().enumerate() {
        repo.write(
            referrer,
            format!(
                "{}\n{}\n",
                named(line, "kept", index),
                named(line, "lost", index)
            ),
        );
        ["kept", "lost"]
            .into_iter()
            .for_each(|name| repo.write(&named(target, name, index), "x\n"));
    }
    repo.commit_all("feat: plant");
    let mut expected = Vec::new();
    for (index, (referrer, line, target)) in REFERENCES.into_iter().enumerate() {
        repo.write(referrer, named(line, "kept", index));
        expected.push(format!("SUSPECT {}", named(target, "lost", index)));
    }
    repo.commit_all("refactor: use less");
    expected.sort();
    assert_eq!(flagged(&repo, "HEAD~..HEAD"), expected);
}

#[test]
fn an_orphan_takes_along_what_only_it_used() {
    let repo = planted(&[
        ("src/main.py", "import first\nimport shared\n"),
        ("src/first.py", "import second\nimport shared\n"),
        ("src/second.py", "import first\n"),
        ("src/shared.py", ""),
    ]);
    repo.commit("src/main.py", "import shared\n", "refactor: drop");
    assert_eq!(
        flagged(&repo, "HEAD~..HEAD"),
        ["SUSPECT src/first.py", "SUSPECT src/second.py"]
    );
}

#[test]
fn a_rename_a_move_a_ticked_task_or_an_unnamed_manifest_is_no_orphan() {
    let repo = planted(&[
        ("src/main.py", "import one\nimport two\n"),
        ("src/one.py", "1"),
        ("src/two.py", "2"),
        ("TODO.md", "- try scripts/load.sh\n"),
        ("scripts/load.sh", ""),
        ("README.md", "See web/package.json and renovate.json\n"),
        ("web/package.json", "{}"),
        ("renovate.json", "{}"),
    ]);
    repo.run("mkdir src/kit; git mv src/one.py src/uno.py; git mv src/two.py src/kit; : > TODO.md; : > README.md");
    repo.commit(
        "src/main.py",
        "import uno\nfrom kit import two\n",
        "refactor: move",
    );
    repo.sh("steward deadwood HEAD~..HEAD")
        .exits(0)
        .says("nothing was orphaned");
}

#[test]
fn age_is_a_second_signal_for_modules_and_pictures_alone() {
    let alive = [
        "src/used.py",
        "tests/helper.py",
        "db/knex_migrations/start.ts",
        "extra/by_hand.js",
        "src/__tests_dts__/shape.ts",
        "kit/testsuite/views_check.py",
        "src/test_it.py",
        "db/migrations/0001_start.py",
        ".github/workflows/ci.yml",
        "LICENSE",
        "scripts/by_hand.sh",
        "docs/essay.md",
        "art/loaded.png",
    ];
    let repo = planted(&[
        (
            "src/main.py",
            "import used\nopen('art/')\nopen('docs/')\nprint('docs')\n",
        ),
        ("src/unused.py", ""),
        ("extra/unused.js", "exports.one = 1;\n"),
        ("docs/unused.png", ""),
        ("src/job.py", "if __name__ == '__main__':\n    pass\n"),
        ("go/tool/run.go", "package main\n"),
    ]);
    alive.iter().for_each(|path| repo.write(path, ""));
    repo.skill(".claude/skills/tidy");
    repo.commit_all("feat: more");
    assert_eq!(flagged(&repo, ""), [""; 0]);
    age(&repo, 30);
    assert_eq!(
        flagged(&repo, ""),
        [
            "SUSPECT docs/unused.png",
            "SUSPECT extra/unused.js",
            "SUSPECT src/unused.py"
        ]
    );
    classes(
        &repo,
        "SUSPECT file src/unused.py",
        "unchanged for 31 commits",
    );
    classes(&repo, "NURSE file src/used.py", "src/main.py");
    classes(
        &repo,
        "ACTIVE skill .claude/skills/tidy/SKILL.md",
        "a host loads it",
    );
    classes(&repo, "ACTIVE script scripts/by_hand.sh", "no second sign");
}

#[test]
fn a_removed_reference_names_its_commit_until_the_file_is_edited() {
    let repo = planted(&[("src/main.py", "import feed\n"), ("src/feed.py", "")]);
    let commit = repo.commit("src/main.py", "", "refactor: drop");
    classes(
        &repo,
        "SUSPECT file src/feed.py",
        &format!("{} removed the last reference", &commit[..10]),
    );
    assert_eq!(flagged(&repo, "HEAD~"), [""; 0]);
    repo.commit("src/feed.py", "more = 1\n", "feat: go on");
    assert_eq!(flagged(&repo, ""), [""; 0]);
}

#[test]
fn a_script_is_suspect_when_code_drops_it_but_not_a_page_and_never_at_the_root() {
    let repo = planted(&[
        ("Makefile", "ops/a.sh start.sh"),
        ("README.md", "ops/b.sh"),
        ("start.sh", ""),
        ("ops/a.sh", ""),
        ("ops/b.sh", ""),
    ]);
    repo.run(": > README.md; : > Makefile; git commit -qam 'chore: rewrite'");
    age(&repo, 10);
    assert_eq!(flagged(&repo, ""), ["SUSPECT ops/a.sh"]);
}

#[test]
fn a_picture_is_suspect_when_a_page_drops_it_but_not_a_plan() {
    let repo = planted(&[
        ("README.md", "docs/a.png"),
        ("TODO.md", "docs/b.png"),
        ("docs/a.png", ""),
        ("docs/b.png", ""),
    ]);
    repo.run(": > README.md; : > TODO.md; git commit -qam 'docs: rewrite'");
    assert_eq!(flagged(&repo, ""), ["SUSPECT docs/a.png"]);
}

#[test]
fn names_copies_and_leftovers_are_signals() {
    let body = "first = compute(1)\nsecond = compute(2)\nthird = compute(3)\n";
    let repo = planted(&[
        (
            "src/main.py",
            "import feed, store_old, store, wire, wire_v2\n",
        ),
        ("src/feed.py", body),
        ("src/feed_old.py", body),
        ("src/intake.py", body),
        ("src/store.py", ""),
        ("src/store_old.py", ""),
        ("src/wire.py", ""),
        ("src/wire_v2.py", ""),
        ("src/run_backup.py", ""),
        ("src/feed.py.orig", ""),
        ("tests/fixtures/merge.orig", ""),
        ("=0.4.0", ""),
        ("old/a.py", ""),
        ("old/b.py", ""),
    ]);
    let expected = [
        "DEADWOOD =0.4.0",
        "SUSPECT old/",
        "SUSPECT old/a.py",
        "SUSPECT old/b.py",
        "DEADWOOD src/feed.py.orig",
        "SUSPECT src/feed_old.py",
        "SUSPECT src/intake.py",
    ];
    assert_eq!(flagged(&repo, ""), expected);
    classes(
        &repo,
        "SUSPECT file src/intake.py",
        "100% the same as src/feed.py",
    );
    classes(
        &repo,
        "PIONEER file src/store_old.py",
        "its successor is src/store.py",
    );
    classes(
        &repo,
        "PIONEER file src/wire.py",
        "its successor is src/wire_v2.py",
    );
    age(&repo, 10);
    classes(
        &repo,
        "DEADWOOD file src/feed_old.py",
        "its name says `old`",
    );
}

#[test]
fn a_picture_at_the_root_needs_only_thirty_quiet_commits() {
    let repo = planted(&[("README.md", "![](logo.png)")]);
    age(&repo, 40);
    ["logo.png", "shot.png", "docs/shot2.png"]
        .iter()
        .for_each(|path| repo.write(path, ""));
    repo.commit_all("feat: more");
    age(&repo, 30);
    assert_eq!(flagged(&repo, "HEAD~"), [""; 0]);
    assert_eq!(flagged(&repo, ""), ["SUSPECT shot.png"]);
}

#[test]
fn a_name_for_one_occasion_counts_once_the_file_has_settled() {
    let dead = [
        "AUTH_FIX_SUMMARY.md",
        "docs/login-progress.md",
        "lint-report.txt",
        "ops/deploy_fixed.sh",
        "ops/run.log",
    ];
    let named = [
        "DB_FIX_SUMMARY.md",
        "size-report.txt",
        "ops/deploy_simple.sh",
        "ops/kept.log",
    ];
    let alive = [
        "docs/progress-bars.md",
        "docs/reports/login-summary.md",
        "ops/deploy.sh",
        "ops/start_simple.sh",
        "ops/debug_login.sh",
        "tests/fixtures/run.log",
        "test_login.py",
    ];
    let repo = planted(&[("README.md", &named.join(" "))]);
    dead.iter()
        .chain(&named)
        .chain(&alive)
        .for_each(|path| repo.write(path, ""));
    repo.commit_all("feat: more");
    assert_eq!(flagged(&repo, ""), [""; 0]);
    age(&repo, 10);
    assert_eq!(
        flagged(&repo, ""),
        dead.map(|path| format!("SUSPECT {path}"))
    );
    classes(
        &repo,
        "SUSPECT script ops/deploy_fixed.sh",
        "ops/deploy.sh is beside it",
    );
}

#[test]
fn caches_and_numbered_backups_are_leftovers_and_a_backup_job_is_not() {
    let dead = [
        ".playwright-mcp/page.png",
        "src/feed.py.backup",
        "src/feed.py.bak.2",
        "tsconfig.tsbuildinfo",
    ];
    let alive = [
        ".playwright-mcp/shown.png",
        "tests/fixtures/htmlcov/a.html",
        "src/db.backup.sql",
        "scripts/backup/nightly.sh",
    ];
    let repo = planted(&[
        ("README.md", "![](.playwright-mcp/shown.png)"),
        ("backups/nightly.sh", ""),
    ]);
    dead.iter()
        .chain(&alive)
        .for_each(|path| repo.write(path, ""));
    let mut expected = dead.map(|path| format!("DEADWOOD {path}")).to_vec();
    expected.insert(1, "SUSPECT backups/nightly.sh".into());
    assert_eq!(flagged(&repo, ""), expected);
}

#[test]
fn a_tracked_file_that_is_ignored_is_suspect_unless_it_is_named_or_let_back_in() {
    let repo = planted(&[
        ("README.md", "out/b.csv"),
        ("out/a.csv", ""),
        ("out/b.csv", ""),
        ("out/c.csv", ""),
    ]);
    assert_eq!(flagged(&repo, ""), [""; 0]);
    repo.commit(".gitignore", "out/*\n!out/c.csv\n", "chore: ignore");
    assert_eq!(flagged(&repo, ""), ["SUSPECT out/a.csv"]);
    classes(&repo, "SUSPECT file out/a.csv", "a .gitignore excludes it");
}

#[test]
fn a_web_address_that_ends_with_its_path_keeps_a_file_in_use() {
    let page =
        "![](https://example.invalid/kit/main/docs/a.png) ![](https://example.invalid/other/b.png)";
    let repo = planted(&[("README.md", page), ("docs/a.png", ""), ("docs/b.png", "")]);
    age(&repo, 10);
    assert_eq!(flagged(&repo, ""), ["SUSPECT docs/b.png"]);
}

#[test]
fn the_records_keep_nothing_alive_and_a_page_does_however_it_is_saved() {
    let repo = planted(&[
        ("src/feed_old.py", ""),
        (
            "forestry-state.json",
            "{\"suspects\": [\"src/feed_old.py\"]}",
        ),
        (
            "docs/SUSPECT_ARCHIVE.md",
            "## Archive\n\n## src/feed_old.py\n",
        ),
        ("CHANGELOG.md", "Added src/feed_old.py"),
    ]);
    assert_eq!(flagged(&repo, ""), ["SUSPECT src/feed_old.py"]);
    for (saved, bytes) in as_saved("Run src/feed_old.py\n") {
        repo.write("README.md", bytes);
        assert_eq!(flagged(&repo, ""), [""; 0], "{saved}");
    }
}

#[test]
fn roots_topology_and_verdicts_overrule_the_evidence() {
    let repo = planted(&[
        ("src/a_old.py", "import b_old"),
        ("src/b_old.py", ""),
        ("src/c.orig", ""),
        ("misc/d.txt", ""),
    ]);
    assert_eq!(
        flagged(&repo, ""),
        [
            "SUSPECT src/",
            "SUSPECT src/a_old.py",
            "SUSPECT src/b_old.py",
            "DEADWOOD src/c.orig"
        ]
    );
    let verdict = "[[forest.verdict]]\npaths = ['src/c.orig']\nclass = 'nurse'\n";
    let config = format!("[forest]\nroots = ['src/a_old.py']\ntopology = ['src/**']\n{verdict}");
    repo.commit(
        "steward.toml",
        format!("{config}reason = 'a sample'\n"),
        "chore: declare",
    );
    assert_eq!(flagged(&repo, ""), ["DIVERGENT misc/d.txt"]);
    classes(&repo, "NURSE file src/c.orig", "a sample");
    repo.write("src/e.txt", "");
    repo.commit("misc/e.txt", "", "feat: more");
    assert_eq!(flagged(&repo, "HEAD~..HEAD"), ["DIVERGENT misc/e.txt"]);
    repo.write("steward.toml", config);
    repo.sh("steward deadwood").exits(2).says("reason");
}

#[test]
fn each_format_tells_the_same_and_writes_nothing() {
    let repo = planted(&[("src/main.py", ""), ("src/a_old.py", "")]);
    let before = repo.snapshot();
    repo.sh("steward deadwood")
        .exits(0)
        .says("Deadwood: 1 SUSPECT, 1 ACTIVE")
        .says("  src/a_old.py: nothing refers");
    repo.sh("steward deadwood --format markdown")
        .exits(0)
        .says("### SUSPECT\n- src/a\\_old.py: nothing refers");
    repo.check("--all --only deadwood")
        .finds(&["warning deadwood/suspect src/a_old.py"]);
    repo.sh("steward deadwood nowhere").exits(2).says("nowhere");
    assert!(repo.snapshot() == before);
}
