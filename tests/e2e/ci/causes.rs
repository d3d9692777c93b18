//! These tests show that the findings of one cause are one item of the comment.

use crate::support::github::MockGitHub;
use crate::support::{CONVENTIONAL, Repo, rule, tokens};

/// Publishes what `prepare` writes, and returns the comment on a pull request of what `change` commits.
fn comment_on(config: &str, prepare: impl Fn(&Repo), change: impl Fn(&Repo)) -> String {
    let github = MockGitHub::new(config);
    prepare(&github.repo);
    github.repo.write("c.txt", "c\n");
    github.repo.settle();
    github.repo.run("git switch -qc topic");
    change(&github.repo);

    github.open_pull_request("master");
    github.ci("");
    github.comment_for_snapshot()
}

fn items(comment: &str) -> Vec<&str> {
    comment
        .lines()
        .filter(|line| line.starts_with("- "))
        .collect()
}

/// Writes a plugin whose four skills are counted on ten pages, and listed in an index and a manifest.
fn write_collection(repo: &Repo) {
    let names = ["deploy", "review", "triage", "upgrade"];
    let mut readme = "# Shop\n\n## Skills\n\n".to_owned();
    for name in names {
        repo.skill(&format!("kit/{name}"));
        readme += &format!("- [{name}](kit/{name}/SKILL.md)\n");
    }
    repo.write("README.md", readme);

    let listed = names.map(|name| format!("./kit/{name}"));
    let manifest = serde_json::json!({ "name": "shop", "skills": listed });
    repo.write(".claude-plugin/plugin.json", manifest.to_string());
    for page in 0..10 {
        repo.write(
            &format!("docs/{page}.md"),
            "# Shop\n\nThis repository has 4 skills.\n",
        );
    }
}

#[test]
fn a_skill_that_is_added_is_one_item() {
    let comment = comment_on("", write_collection, |repo| {
        repo.skill("kit/release");
        repo.commit_all("feat: release");
    });

    assert_eq!(items(&comment).len(), 1, "{comment}");
    insta::assert_snapshot!(comment);
}

#[test]
fn a_skill_that_is_removed_is_one_item_with_the_links_to_it() {
    let comment = comment_on("", write_collection, |repo| {
        repo.run("git rm -qr kit/triage && git commit -qm 'feat: no triage'");
    });

    assert_eq!(items(&comment).len(), 1, "{comment}");
    for part in ["removes the skill `triage`", "drift/count", "links/broken"] {
        assert!(comment.contains(part), "{part} in {comment}");
    }
}

#[test]
fn a_folder_that_moved_is_one_item_and_a_file_that_went_is_another() {
    let prepare = |repo: &Repo| {
        let mut readme = "[Old](old.md)\n\n".to_owned();
        for page in 0..8 {
            repo.write(&format!("docs/{page}.md"), format!("# Page {page}\n"));
            readme += &format!("- [Page](docs/{page}.md)\n");
        }
        repo.write("README.md", readme);
        repo.write(
            "help/use.md",
            "See [a page](../docs/1.md), and [another](../old.md).\n",
        );
        repo.write("old.md", "# Old\n");
    };

    let comment = comment_on("", prepare, |repo| {
        repo.run("git mv docs manual && git rm -q old.md && git commit -qm 'docs: move'");
    });

    assert_eq!(items(&comment).len(), 2, "{comment}");
    insta::assert_snapshot!(comment);
}

#[test]
fn a_name_that_changed_is_one_item() {
    let prepare = |repo: &Repo| {
        repo.write(
            "package.json",
            r#"{ "scripts": { "build-site": "vite build" } }"#,
        );
        for page in 0..5 {
            repo.write(
                &format!("docs/{page}.md"),
                "Run `npm run build-site` first.\n",
            );
        }
    };

    let comment = comment_on("", prepare, |repo| {
        let manifest = r#"{ "scripts": { "make-site": "vite build" } }"#;
        repo.commit("package.json", manifest, "feat: rename");
    });

    assert_eq!(items(&comment).len(), 1, "{comment}");
    assert!(comment.contains("docs/4.md?plain=1#L1"), "{comment}");
}

#[test]
fn one_secret_is_one_item_and_another_is_another() {
    let secret = tokens::github();

    let comment = comment_on(
        "",
        |_| {},
        |repo| {
            repo.commit("one.txt", &secret, "feat: one");
            repo.commit("two.txt", &secret, "feat: two");
            repo.commit("other.txt", tokens::github(), "feat: other");
        },
    );

    let [shared, other] = items(&comment)[..] else {
        panic!("{comment}");
    };
    assert!(shared.contains("one.txt:1") && shared.contains("two.txt:1"));
    assert!(other.contains("other.txt:1"));
    assert_eq!(comment.matches("git reset --soft").count(), 1, "{comment}");
    assert!(!comment.contains(&secret));
}

#[test]
fn a_rule_that_many_files_break_is_one_item() {
    let prepare = |repo: &Repo| {
        let header = "paths: [\"*.txt\"]\nsteward:\n  forbid: ['TODO', 'FIXME']";
        repo.write(".claude/rules/text.md", rule(header, "Finish it."));
    };

    let comment = comment_on("", prepare, |repo| {
        for file in 0..12 {
            repo.write(&format!("{file}.txt"), "TODO\n");
        }
        repo.commit("late.txt", "FIXME\n", "feat: notes");
    });

    assert_eq!(items(&comment).len(), 2, "{comment}");
    assert!(comment.contains("13 errors"), "{comment}");
    assert!(
        comment.contains("<summary>12 places</summary>"),
        "{comment}"
    );
}

#[test]
fn commits_with_one_fault_are_one_item() {
    let comment = comment_on(
        CONVENTIONAL,
        |_| {},
        |repo| {
            for subject in ["Add a cart", "Fix the cart", "wip", "More"] {
                repo.commit("c.txt", subject, subject);
            }
        },
    );

    assert_eq!(items(&comment).len(), 1, "{comment}");
    insta::assert_snapshot!(comment);
}

#[test]
fn a_file_that_the_change_orphans_is_named_once() {
    let prepare = |repo: &Repo| {
        repo.write("main.py", "import kit\n");
        repo.write("kit.py", "x = 1\n");
    };

    let comment = comment_on("", prepare, |repo| {
        repo.commit("main.py", "print(1)\n", "feat: no kit");
    });

    assert_eq!(comment.matches("[`kit.py`]").count(), 1, "{comment}");
    assert!(!comment.contains("needs attention"), "{comment}");
}

/// The README shows this comment as a picture. If it changes, see "The README's picture" in
/// `docs/contributing.md`.
#[test]
fn the_readmes_picture() {
    let prepare = |repo: &Repo| {
        write_collection(repo);
        repo.write("main.py", "import csv_export\n");
        repo.write("csv_export.py", "COLUMNS = 3\n");
    };
    let counted = "[[count]]\nname = \"skills\"\npaths = [\"kit/*/SKILL.md\"]\n";

    insta::assert_snapshot!(comment_on(counted, prepare, |repo| {
        repo.skill("kit/release");
        repo.commit("main.py", "print(1)\n", "feat: release");
    }));
}

#[test]
fn a_dead_cluster_is_one_item() {
    let prepare = |repo: &Repo| {
        repo.write("src/main.py", "import cart\n");
        repo.write("src/cart.py", "import prices\n");
        repo.write("src/prices.py", "import money\n");
        repo.write("src/money.py", "");
    };

    let comment = comment_on("", prepare, |repo| {
        repo.commit("src/main.py", "", "refactor: drop the cart");
    });

    assert_eq!(items(&comment).len(), 1, "{comment}");
    insta::assert_snapshot!(comment);
}
