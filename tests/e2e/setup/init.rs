//! What `init` makes of a repository.

use crate::support::{Repo, tokens};

fn after_history(subjects: &[&str]) -> (Repo, String) {
    let repo = Repo::empty();
    for subject in ["Initial commit"].iter().chain(subjects) {
        repo.commit_all(subject);
    }
    repo.run("steward init");
    let config = repo.read("steward.toml");
    (repo, config)
}

#[test]
fn the_next_push_is_sealed_and_earlier_commits_are_not_blamed() {
    let repo = Repo::empty();
    repo.write("Makefile", "build:\n\ttest ! -e broken\n");
    repo.commit_all("Made before steward\n\nSigned-off-by: A");
    repo.sh("steward init")
        .exits(0)
        .says("`make build`")
        .says("Co-Authored-By: forbidden");
    repo.run("git commit -q --allow-empty -m 'Made after'");
    repo.blocks("origin master", "commit/format")
        .says_times("error commit/format", 1)
        .says("Made after");
    repo.run("git commit -q --allow-empty --amend -m '[Shop] Made after'");
    repo.passes("origin master").says("build");
    repo.commit(
        "broken",
        tokens::github(),
        "feat: x\n\nCo-Authored-By: A <a@example.invalid>",
    );
    repo.blocks("origin master", "build/failed")
        .says("secrets/github")
        .says("commit/trailer");
}

#[test]
fn formats_come_from_history() {
    let has = |subjects: &[&str], line: &str| {
        assert!(
            after_history(subjects).1.contains(line),
            "{subjects:?} should give {line}"
        )
    };
    has(&[], "formats = [\"conventional\", \"bracketed\"]");
    has(&["feat: a", "fix: b"], "formats = [\"conventional\"]");
    has(&["[Shop] a", "[Shop] b"], "formats = [\"bracketed\"]");
    has(
        &["[Shop] a", "fix: b"],
        "formats = [\"conventional\", \"bracketed\"]",
    );
    has(
        &[
            "feat: a", "fix: b", "docs: c", "ci: c", "deps: d", "deps: e", "oops: f",
        ],
        "\"revert\", \"deps\"]",
    );

    let (repo, _) = after_history(&["cli: a", "core/io: b", "walk: c", "cli: d", "doc: e"]);
    repo.commit_all("printer: f");
    repo.passes("origin master");
    repo.commit_all("Whatever");
    repo.blocks("origin master", "commit/format");
}

#[test]
fn a_trailer_in_use_is_not_banned_and_bots_are_listed() {
    let repo = Repo::empty();
    repo.commit_all("feat: a\n\nCo-authored-by: A <a@example.invalid>");
    repo.run(
        "git commit -q --allow-empty --author='updater[bot] <bot@example.invalid>' -m 'Bump a'",
    );
    repo.sh("steward init")
        .exits(0)
        .says("Co-Authored-By: allowed");
    let config = repo.read("steward.toml");
    assert!(
        !config.contains("forbid-trailers") && config.contains("bots = [\"updater[bot]\"]"),
        "{config}"
    );
}

#[test]
fn builds_come_from_the_projects_files() {
    let build = r#"{"scripts": {"build": "tsc", "test": "jest"}}"#;
    let cases: [(&[(&str, &str)], &str); 11] = [
        (
            &[("Cargo.toml", "[package]\n"), ("Makefile", "build:\n")],
            "cargo build",
        ),
        (
            &[
                ("Cargo.toml", "\u{feff}[workspace]\r\n"),
                ("cli/Cargo.toml", ""),
            ],
            "cargo build --workspace",
        ),
        (&[("package.json", build)], "npm run build"),
        (
            &[("package.json", build), ("pnpm-lock.yaml", "")],
            "pnpm run build",
        ),
        (
            &[(
                "package.json",
                r#"{"packageManager": "yarn@4.0.0", "scripts": {"test": "jest"}}"#,
            )],
            "yarn run test",
        ),
        (
            &[(
                "package.json",
                r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
            )],
            "",
        ),
        (
            &[
                ("package.json", "not JSON"),
                ("Makefile", "deploy:\nall: deploy\n"),
            ],
            "make all",
        ),
        (&[("Makefile", "deploy:\nbuild := out\n")], ""),
        (&[("go.mod", "module shop\n")], "go build"),
        (
            &[("pyproject.toml", ""), ("requirements.txt", "")],
            "python3",
        ),
        (
            &[
                ("web/package.json", build),
                ("examples/package.json", build),
            ],
            "npm run build",
        ),
    ];
    for (files, expected) in cases {
        let repo = Repo::empty();
        files
            .iter()
            .for_each(|(path, content)| repo.write(path, content));
        repo.run("steward init");
        let config = repo.read("steward.toml");
        let runs: Vec<_> = config
            .lines()
            .filter(|line| line.starts_with("run = "))
            .collect();
        assert!(
            runs.len() == usize::from(!expected.is_empty())
                && runs.iter().all(|run| run.contains(expected)),
            "{files:?} gave\n{config}"
        );
    }
}

#[test]
fn the_python_build_finds_a_syntax_error_and_leaves_no_file() {
    let repo = Repo::empty();
    repo.commit("pyproject.toml", "", "feat: project");
    repo.run("steward init");
    repo.commit("shop/a b.py", "def broken(:\n", "feat: a");
    repo.blocks("origin master", "build/failed")
        .says("SyntaxError");
    repo.commit("shop/a b.py", "def mended(): pass\n", "fix: a");
    repo.passes("origin master");
    assert_eq!(repo.run("git status --porcelain"), "");
}

#[test]
fn a_dry_run_writes_nothing_and_a_policy_is_never_replaced() {
    let repo = Repo::empty();
    let before = repo.snapshot();
    repo.sh("steward init --dry-run")
        .exits(0)
        .says("+++ b/steward.toml");
    assert!(repo.snapshot() == before);
    repo.write("steward.toml", "# Mine.\n");
    repo.sh("steward init")
        .exits(0)
        .says("kept the steward.toml");
    assert_eq!(repo.read("steward.toml"), "# Mine.\n");
    assert!(repo.has(".git/hooks/pre-push"));
}
