//! Reading rules in each host's dialect, and finding those that cannot work.

use serde_json::json;

use crate::support::{Repo, as_saved, rule, tokens};

/// Each rule that applies, as `NAME=GLOB`.
fn applying(repo: &Repo, arguments: &str) -> Vec<String> {
    let json = repo
        .sh(&format!("steward rules for --format json {arguments}"))
        .exits(0)
        .json();
    let entry = |rule: &serde_json::Value| {
        let name = rule["path"]
            .as_str()
            .unwrap()
            .rsplit('/')
            .next()
            .unwrap()
            .split('.')
            .next()
            .unwrap();
        format!("{name}={}", rule["matched"].as_str().unwrap_or("always"))
    };
    json["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(entry)
        .collect()
}

#[test]
fn each_format_matches_as_its_host_does() {
    let repo = Repo::new();
    let formats = [
        (".claude/rules/r.md", "paths"),
        (".github/instructions/r.instructions.md", "applyTo"),
        (".cursor/rules/r.mdc", "globs"),
        (
            ".kiro/steering/r.md",
            "inclusion: fileMatch\nfileMatchPattern",
        ),
    ];
    let rows = [
        ("*.rs", "a/b.rs", [true, true, false, true]),
        ("src/*.rs", "src/a.rs", [true; 4]),
        ("src/*.rs", "src/a/b.rs", [false; 4]),
        ("src/**", "pkg/src/a.rs", [true, false, false, false]),
        ("src", "src/a.rs", [true, false, false, false]),
        ("./src/*.rs", "src/a.rs", [false, true, true, true]),
        ("/src/*.rs", "src/a.rs", [true, false, true, true]),
        ("src/*.{c,h}, t/**", "src/x.h", [true; 4]),
        ("src/*.{c,h}, t/**", "t/y", [true; 4]),
        ("**/*.rs, !**/a.rs", "src/a.rs", [false, true, false, false]),
        ("src/**, !src/a.rs", "src/a.rs", [true, true, false, false]),
        ("SRC/*.rs", "src/a.rs", [true, false, false, false]),
        ("**/*.yml", ".github/a.yml", [true; 4]),
    ];
    for (glob, path, expected) in rows {
        formats
            .iter()
            .for_each(|(file, key)| repo.write(file, rule(&format!("{key}: \"{glob}\""), "Text.")));
        let found = repo
            .sh(&format!("steward rules for {path}"))
            .exits(0)
            .stdout;
        assert_eq!(
            formats.map(|(file, _)| found.contains(file)),
            expected,
            "{glob} on {path}"
        );
    }
}

#[test]
fn claudes_dialect_agrees_with_git_check_ignore() {
    let (repo, mut random) = (Repo::new(), fastrand::Rng::with_seed(tokens::seed()));
    let names = ["src", "Lib", "a.rs", "b.MD", ".x", "ab", "a-b"];
    let parts = [
        "src",
        "lib",
        "*",
        "**",
        "*.rs",
        "?b",
        "a*",
        "[a-c]*",
        "[!a]*",
        "a[!x]b",
        "{src,ab}",
        "*.{md,rs}",
        ".x",
    ];
    let mut paths: Vec<String> = (0..60)
        .map(|_| {
            (0..random.usize(1..5))
                .map(|_| random.choice(names).unwrap())
                .collect::<Vec<_>>()
                .join("/")
        })
        .collect();
    paths.sort();
    paths.dedup();
    let mut expected = Vec::new();
    for number in 0..80 {
        let glob = |random: &mut fastrand::Rng| {
            let middle: Vec<_> = (0..random.usize(1..4))
                .map(|_| random.choice(parts).unwrap())
                .collect();
            let (start, end) = (
                random.choice(["", "", "", "/", "!", "./"]),
                random.choice(["", "", "/", "/**"]),
            );
            format!("{}{}{}", start.unwrap(), middle.join("/"), end.unwrap())
        };
        let globs: Vec<_> = (0..random.usize(1..4)).map(|_| glob(&mut random)).collect();
        repo.write(
            &format!(".claude/rules/{number}.md"),
            rule(&format!("paths: {}", json!(globs)), "Text."),
        );
        let mut lines = globs.clone();
        for (group, choices) in [("{src,ab}", ["src", "ab"]), ("{md,rs}", ["md", "rs"])] {
            while let Some(at) = lines.iter().position(|line| line.contains(group)) {
                let line = lines[at].clone();
                lines.splice(
                    at..=at,
                    choices.map(|choice| line.replacen(group, choice, 1)),
                );
            }
        }
        let lines: Vec<_> = lines
            .iter()
            .map(|line| line.strip_suffix("/**").unwrap_or(line))
            .collect();
        repo.write(".git/info/exclude", lines.join("\n"));
        let ignored = repo
            .sh(&format!(
                "git -c core.ignoreCase=true check-ignore --no-index {}",
                paths.join(" ")
            ))
            .stdout;
        expected.push((
            format!(".claude/rules/{number}.md"),
            globs,
            json!(ignored.lines().collect::<Vec<_>>()),
        ));
    }
    repo.write(".git/info/exclude", "");
    let found = repo
        .sh(&format!(
            "steward rules for --format json {}",
            paths.join(" ")
        ))
        .exits(0)
        .json();
    assert!(
        expected
            .iter()
            .filter(|(.., files)| *files != json!([]))
            .count()
            > 20
    );
    for (path, globs, files) in expected {
        let entry = found["rules"]
            .as_array()
            .unwrap()
            .iter()
            .find(|rule| rule["path"] == path);
        assert_eq!(
            entry.map_or(json!([]), |rule| rule["files"].clone()),
            files,
            "{globs:?}"
        );
    }
}

#[test]
fn frontmatter_is_read_as_people_write_and_save_it() {
    let repo = Repo::new();
    repo.write("src/a.rs", "");
    let forms = [
        "paths:\n  - \"src/**\"",
        "paths:\n- src/** # the code",
        "paths: [src/**]",
        "paths: src/**, lib/*.{c,h}",
        "description: Use when: editing\npaths: \"src/**\"",
        "paths: \"src/**\", \"lib/**\"",
        "\n# a comment\npaths: 'src/**'\n",
    ];
    for form in forms {
        for (how, bytes) in as_saved(&rule(form, "Text.")) {
            repo.write(".claude/rules/r.md", bytes);
            assert_eq!(applying(&repo, "src/new.rs"), ["r=src/**"], "{form} {how}");
            assert_eq!(applying(&repo, "docs/a.md"), [""; 0], "{form} {how}");
        }
    }
}

#[test]
fn rules_that_cannot_work_are_findings() {
    let repo = Repo::new();
    repo.write("a/b.rs", "");
    let cases = [
        (
            "paths: **/*.rs",
            "warning rules/invalid",
            2,
            "without quotes",
            "r=**/*.rs",
        ),
        (
            "paths: {a,b}/**",
            "warning rules/invalid",
            2,
            "without quotes",
            "r={a,b}/**",
        ),
        (
            "globs: \"**/*.md\"",
            "warning rules/invalid",
            2,
            "reads `paths:`, not `globs:`",
            "r=always",
        ),
        (
            "Paths: a/**",
            "warning rules/invalid",
            2,
            "not `Paths:`",
            "r=always",
        ),
        (
            "paths:\n  - **/*.rs",
            "error rules/invalid",
            3,
            "needs quotes",
            "r=always",
        ),
        (
            "paths: [\"a/**\", \"a/[b\"]",
            "error rules/invalid",
            2,
            "is not a glob",
            "r=a/**",
        ),
        (
            "paths: a/**\nsteward:\n  forbid: ['(']",
            "error rules/invalid",
            4,
            "unclosed group",
            "r=a/**",
        ),
        (
            "paths: a/**\nsteward:\n  forbids: x",
            "error rules/invalid",
            4,
            "did you mean `forbid`",
            "r=a/**",
        ),
        (
            "paths: a/**\nsteward:\n  forbid: \"\\bx\"",
            "error rules/invalid",
            4,
            "control character",
            "r=a/**",
        ),
        (
            "paths: a/**\nstewart:\n  forbid: x",
            "error rules/invalid",
            3,
            "is written `steward:`",
            "r=a/**",
        ),
        (
            "paths:\n  - a/**\n  - !a/c.rs",
            "warning rules/invalid",
            4,
            "for a tag",
            "r=a/**",
        ),
        (
            "paths: a/**\nforbid: x",
            "error rules/invalid",
            3,
            "goes under `steward:`",
            "r=a/**",
        ),
        (
            "paths: [a/**, ./a/*.rs]",
            "warning rules/no-match",
            2,
            "would match `a/*.rs`",
            "r=a/**",
        ),
        (
            "paths: a/**\nsteward:\n  changes-with: gone.md",
            "warning rules/no-match",
            4,
            "gone.md",
            "r=a/**",
        ),
    ];
    repo.write("x.md", "");
    for (frontmatter, finding, line, words, applies) in cases {
        repo.write(".claude/rules/r.md", rule(frontmatter, "Text."));
        let only = finding.split(' ').next_back().unwrap();
        repo.check(&format!("--only {only}"))
            .finds(&[&format!("{finding} .claude/rules/r.md:{line}")])
            .says(words);
        assert_eq!(applying(&repo, "a/b.rs"), [applies], "{frontmatter}");
    }
    for (text, words) in [
        ("---\npaths: a/**\nText.\n", "no closing"),
        ("\n---\npaths: a/**\n---\n", "first line"),
    ] {
        repo.write(".claude/rules/r.md", text);
        repo.check("").exits(1).says(words);
    }
    repo.write(
        ".claude/rules/r.md",
        rule(&format!("paths: {}", "[".repeat(100_000)), "Text."),
    );
    repo.check("").exits(1).says("8 KiB");
    repo.write(
        ".claude/rules/r.md",
        rule(&format!("paths: \"{}\"", "{a,b}".repeat(40)), "Text."),
    );
    repo.check("").exits(1).says("more than 1000 globs");

    repo.write(".gitignore", "dist/\n");
    repo.write(
        ".claude/rules/r.md",
        rule("paths: [a/**, \"**/*.tsx\", dist/**]", "Text."),
    );
    repo.write(".claude/rules/plain.md", "---\n\nA rule under a line.\n");
    repo.write(
        ".cursor/rules/c.mdc",
        rule("description:\nglobs: *.md\nalwaysApply: false", "Other."),
    );
    repo.write(
        "tests/fixtures/.claude/rules/broken.md",
        rule("paths:\n  - *", "Sample."),
    );
    repo.check("--all").exits(0).finds(&[]);
    repo.write(
        ".github/instructions/g.md",
        rule("applyTo: a/**", "Unseen."),
    );
    repo.check("")
        .finds(&["warning rules/invalid .github/instructions/g.md"])
        .says("g.instructions.md");
}

#[test]
fn a_rename_that_strands_a_glob_is_reported_once_with_the_new_path() {
    let repo = Repo::new();
    repo.write(
        ".claude/rules/r.md",
        rule("paths: [\"lib/extractors/**/*.rb\"]", "Text."),
    );
    repo.commit("lib/extractors/a/one.rb", "one\n", "feat: one");
    repo.passes("origin master").lacks("warning");
    repo.run("git mv lib/extractors lib/parsers && git commit -qm 'refactor: rename'");
    repo.passes("origin master")
        .says("rules/no-match")
        .says("write `lib/parsers/**/*.rb`");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("origin master").lacks("rules/no-match");
    repo.check("--all")
        .finds(&["warning rules/no-match .claude/rules/r.md:2"])
        .says("lib/parsers/**/*.rb");
}

#[test]
fn for_and_list_cover_nested_private_and_linked_rules() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.local.md\n");
    repo.write(".claude/rules/all.md", "One.\nTwo.\n");
    repo.write(
        ".claude/rules/mine.local.md",
        rule("paths: \"*.rs\"", "Mine."),
    );
    repo.write(
        "pkg/.claude/rules/deep/inner.md",
        rule("paths: /src/*.rs", "Inner."),
    );
    repo.write("shared/linked.md", rule("paths: b.txt", "Linked."));
    repo.write("../outside.md", "Not ours.");
    repo.run("ln -s ../../shared .claude/rules/shared && ln -s ../../../outside.md .claude/rules/outside.md");
    repo.commit("pkg/src/a.rs", "", "feat: rules");
    assert_eq!(
        applying(&repo, "pkg/src/new.rs"),
        ["all=always", "mine=*.rs", "inner=/src/*.rs"]
    );
    assert_eq!(
        applying(&repo.at("work/pkg"), "../src/a.rs"),
        ["all=always", "mine=*.rs"]
    );
    assert_eq!(applying(&repo, "pkg"), applying(&repo, "HEAD~..HEAD"));
    repo.run("echo more >> b.txt && git add b.txt");
    assert_eq!(applying(&repo, "--staged"), ["all=always", "linked=b.txt"]);
    repo.sh("steward rules for ../outside.md")
        .exits(2)
        .says("outside the working tree");

    let listed = repo.sh("steward rules list --format json").exits(0).json();
    assert_eq!(
        listed["always_loaded"],
        json!({ "rules": 1, "lines": 2, "bytes": 9 })
    );
    let rules = listed["rules"].as_array().unwrap();
    let reach: Vec<_> = rules
        .iter()
        .skip(1)
        .map(|rule| (rule["files"].clone(), rule["private"].clone()))
        .collect();
    assert_eq!(
        reach,
        [
            (json!(1), json!(true)),
            (json!(1), json!(false)),
            (json!(1), json!(false))
        ]
    );
}

#[test]
fn an_instruction_file_past_its_budget_warns_once() {
    let repo = Repo::new();
    repo.commit("CLAUDE.md", "line\n".repeat(150), "docs: at the budget");
    repo.run("steward install && ln -s CLAUDE.md AGENTS.md");
    repo.commit("docs/agents.md", "line\n".repeat(400), "docs: a page");
    repo.passes("origin master").lacks("too-long");
    repo.run("echo more >> CLAUDE.md");
    repo.check("")
        .exits(0)
        .finds(&["warning rules/too-long CLAUDE.md"]);
    repo.commit_all("docs: past it");
    repo.passes("origin master").says("151 lines");
    repo.run("echo more >> CLAUDE.md");
    repo.check("").finds(&[]);
    repo.write("steward.toml", "[rules]\nmax-lines = 200\n");
    repo.check("--all --only rules").finds(&[]);
}
