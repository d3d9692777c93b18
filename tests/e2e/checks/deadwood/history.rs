//! These tests cover the signals that come from the history: age, and a reference that was removed.

use super::scan::{age, scan, scan_of};
use crate::support::Repo;

#[test]
fn a_module_is_suspect_at_once_and_a_picture_once_it_has_settled() {
    let main = "import used\nopen('art/')\nopen('docs/')\nprint('docs')\n";
    let links = "![](https://example.invalid/kit/main/docs/linked.png) \
                 ![](https://example.invalid/other/unused.png)";
    let repo = Repo::with_files(&[
        ("src/main.py", main),
        ("README.md", links),
        ("src/unused.py", ""),
        ("extra/unused.js", "exports.one = 1;\n"),
        ("docs/unused.png", ""),
        ("extra/by_hand.js", "run();\n"),
        ("src/job.py", "if __name__ == '__main__':\n    pass\n"),
        ("go/tool/run.go", "package main\n"),
    ]);
    repo.write_empty(&[
        "src/used.py",
        "tests/helper.py",
        "db/knex_migrations/start.ts",
        "src/__tests_dts__/shape.ts",
        "kit/testsuite/views_check.py",
        "src/test_it.py",
        "db/migrations/0001_start.py",
        ".github/workflows/ci.yml",
        "LICENSE",
        "scripts/by_hand.sh",
        "docs/essay.md",
        "docs/linked.png",
        "art/loaded.png",
    ]);
    repo.skill(".claude/skills/tidy");
    repo.commit_all("feat: more");
    scan(&repo).flags(&["SUSPECT extra/unused.js", "SUSPECT src/unused.py"]);

    age(&repo, 30);

    scan(&repo)
        .flags(&[
            "SUSPECT docs/unused.png",
            "SUSPECT extra/unused.js",
            "SUSPECT src/unused.py",
        ])
        .explains("SUSPECT file src/unused.py", "for at least 31 commits")
        .explains("NURSE file src/used.py", "src/main.py")
        .explains(
            "ACTIVE skill .claude/skills/tidy/SKILL.md",
            "a host loads it",
        )
        .explains("UNKNOWN script scripts/by_hand.sh", "run it by hand");
}

#[test]
fn a_removed_reference_names_its_commit_until_the_file_is_edited() {
    let repo = Repo::with_files(&[("src/main.py", "import feed\n"), ("src/feed.py", "")]);

    let commit = repo.commit("src/main.py", "", "refactor: drop");
    let evidence = format!("{} removed the last reference", &commit[..10]);
    scan(&repo).explains("SUSPECT file src/feed.py", &evidence);
    scan_of(&repo, "HEAD~").flags(&[]);

    repo.commit("src/feed.py", "more = 1\n", "feat: go on");
    repo.sh("steward deadwood")
        .says("src/feed.py")
        .lacks("removed the last");
}

#[test]
fn whether_a_removed_reference_counts_depends_on_the_file_that_held_it() {
    let repo = Repo::with_files(&[
        ("Makefile", "ops/from_code.sh at_root.sh"),
        ("README.md", "ops/from_page.sh docs/from_page.png"),
        ("TODO.md", "art/from_plan.png"),
        ("at_root.sh", ""),
        ("ops/from_code.sh", ""),
        ("ops/from_page.sh", ""),
        ("docs/from_page.png", ""),
        ("art/from_plan.png", ""),
    ]);

    repo.write_empty(&["Makefile", "README.md", "TODO.md"]);
    repo.commit_all("chore: rewrite");
    scan(&repo).flags(&["SUSPECT docs/from_page.png", "SUSPECT ops/from_code.sh"]);

    // Age is enough against the second picture, but not against the other scripts.
    age(&repo, 10);
    scan(&repo).flags(&[
        "SUSPECT art/from_plan.png",
        "SUSPECT docs/from_page.png",
        "SUSPECT ops/from_code.sh",
    ]);
}

#[test]
fn a_librarys_unnamed_module_is_suspect_only_if_it_lost_an_import_and_is_no_shim() {
    let manifest = "[build-system]\nrequires = []\n[project]\nname = 'kit'\n";
    let repo = Repo::with_files(&[
        ("pyproject.toml", manifest),
        ("kit/__init__.py", "import kit.inner\nimport kit.moved\n"),
        ("kit/inner.py", ""),
        ("kit/moved.py", "# Deprecated: use kit.extras.\n"),
        ("kit/spare.py", ""),
    ]);

    repo.commit("kit/__init__.py", "", "refactor: drop");

    scan(&repo)
        .flags(&["SUSPECT kit/inner.py"])
        .explains("UNKNOWN file kit/spare.py", "its library ships it");
}
