//! `policy/weakened`.

use crate::support::{Repo, tokens};

const STRICT: &str = r#"
[commit]
formats = ["conventional"]
forbid-trailers = ["Co-Authored-By"]
max-subject = 72

[[build]]
name = "tests"
run = "true"

[files]
deny = ["plans/**"]

[severity]
debug = "error"
"#;

#[test]
fn each_loosening_is_reported_and_its_reverse_is_not() {
    let repo = Repo::with(STRICT);
    let edits = [
        (
            "[\"conventional\"]",
            "[\"conventional\", \"bracketed\"]",
            "accepts more subjects",
        ),
        (
            "[\"Co-Authored-By\"]",
            "[]",
            "Co-Authored-By is no longer forbidden",
        ),
        ("= 72", "= 73", "`max-subject` is raised"),
        (
            "= 72",
            "= 72\nsince = 2020-01-01",
            "`since` exempts later commits",
        ),
        (
            "\n[commit]",
            "bots = [\"b\"]\n[commit]",
            "`b` is now an exempt bot",
        ),
        (
            "[[build]]\nname = \"tests\"\nrun = \"true\"",
            "",
            "the build `tests` is removed",
        ),
        (
            "run = \"true\"",
            "run = \"true\"\npaths = [\"none/**\"]",
            "runs for fewer paths",
        ),
        ("[\"plans/**\"]", "[]", "`plans/**` is no longer denied"),
        ("debug = \"error\"", "", "debug is lowered to warning"),
        (
            "debug = \"error\"",
            "debug = \"error\"\n\"secrets/aws\" = \"note\"",
            "secrets/aws is lowered to note",
        ),
        (
            "debug = \"error\"",
            "debug = \"error\"\n[[allow]]\ncode = \"files\"\nreason = \"r\"",
            "a new allowance accepts files",
        ),
    ];
    for (from, to, message) in edits {
        repo.commit("steward.toml", STRICT.replace(from, to), "chore: loosen");
        repo.passes("")
            .says_times("warning policy/weakened steward.toml", 1)
            .says(message);
        repo.commit(
            "steward.toml",
            format!("# A comment.{STRICT}"),
            "chore: tighten",
        );
        repo.passes("").lacks("policy/weakened");
    }
}

#[test]
fn a_change_cannot_silence_its_own_report() {
    let repo = Repo::with("[severity]\npolicy = \"error\"\n");
    for silencer in [
        "[severity]\npolicy = \"off\"\n",
        "[severity]\npolicy = \"error\"\n[[allow]]\ncode = \"policy\"\nreason = \"r\"\n",
    ] {
        repo.commit("steward.toml", silencer, "chore: silence");
        repo.blocks("", "error policy/weakened");
    }
    repo.run("git rm -q steward.toml && git commit -qm 'chore: remove'");
    repo.blocks("", "error policy/weakened");
}

#[test]
fn a_comment_that_hides_a_new_finding_is_reported() {
    let repo = Repo::new();
    repo.commit(
        "notes.md",
        "Write steward:allow on the line.\n",
        "docs: how",
    );
    repo.passes("").lacks("warning");
    repo.commit(
        "x.py",
        format!("\nkey = '{}'  # steward:allow\n", tokens::github()),
        "feat: x",
    );
    repo.passes("")
        .says("warning policy/weakened x.py:2")
        .says("an allow comment hides secrets/github");
}

#[test]
fn someone_elses_loosening_is_not_ours() {
    let repo = Repo::with(STRICT);
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.passes("origin x");
    repo.run("git switch -q master");
    repo.commit("steward.toml", "", "chore: loosen");
    repo.publish("");
    repo.run("git switch -q x && git merge -q --no-edit master");
    repo.passes("origin x").lacks("warning");
}
