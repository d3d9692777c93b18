//! Reading `steward.toml`, and whose policy judges a ref.

use crate::support::{CONVENTIONAL, Repo, as_saved, tokens};

#[test]
fn a_mistake_names_its_line_and_the_way_out() {
    let repo = Repo::empty();
    let cases = [
        (
            "\n[commit]\nformat = []\n",
            "line 3: unknown key `format`; did you mean `formats`?",
        ),
        (
            "[commit]\nmax_subject = 72\n",
            "did you mean `max-subject`?",
        ),
        (
            "[Commit]\n",
            "line 1: unknown key `Commit`; did you mean `commit`?",
        ),
        (
            "[commit]\nformats = [\"convential\"]\n",
            "did you mean `conventional`?",
        ),
        ("[commit]\nmax-subject = \"long\"\n", "line 2"),
        (
            "[commit]\npattern = \"(\"\n",
            "line 2: this is not a regular expression",
        ),
        (
            "[commit]\nsince = \"soon\"\n",
            "line 2: `soon` is not a date",
        ),
        ("[build]\nrun = \"make\"\n", "[[build]]"),
        (
            "\n[[build]]\nname = \"x\"\n",
            "line 2: this table needs the key `run`",
        ),
        (
            "[[build]]\nrun = \"make\"\ntimeout = \"ten\"\n",
            "line 3: `ten` is not a length of time",
        ),
        (
            "[[build]]\nrun = \"make\"\ndir = \"../up\"\n",
            "line 3: `dir` is a folder inside",
        ),
        ("[files]\ndeny = [\"a[\"]\n", "line 2: `a[` is not a glob"),
        ("[severity]\ndebug = \"warn\"\n", "did you mean `warning`?"),
        (
            "[severity]\n\n\"files/larg\" = \"off\"\n",
            "line 3: `files/larg` is not a check or a code; did you mean `files/large`?",
        ),
        ("[[allow]]\ncode = \"secrets\"\n", "needs the key `reason`"),
        (
            "\n[[allow]]\nreason = \"r\"\n",
            "line 2: an [[allow]] needs a `code` or a `fingerprint`",
        ),
        (
            "[[secrets.pattern]]\nkind = \"k\"\nregex = \"a*\"\n",
            "matches empty text",
        ),
        ("[branch]\nwork = \"master\"\n", "two different branches"),
        ("bots = [\n", "not valid TOML"),
        (
            "future-key = 1\nmin-version = \"99.0\"\n",
            "needs steward 99.0 or later",
        ),
    ];
    for (config, message) in cases {
        repo.write("steward.toml", config);
        repo.sh("steward check")
            .exits(2)
            .says("steward.toml")
            .says(message);
    }
}

#[test]
fn a_broken_policy_blocks_the_push_until_a_commit_mends_it() {
    let repo = Repo::new();
    repo.commit("steward.toml", "[comit]\n", "chore: policy");
    repo.write("steward.toml", CONVENTIONAL);
    repo.blocks("", "line 1: unknown key `comit`; did you mean `commit`?");
    repo.publish("");
    repo.run("git tag broken");
    repo.commit_all("fix: policy");
    repo.passes("origin master broken");
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let config =
        "[commit]\nformats = [\"Conventional\"]\n\n[severity]\n\"commit/format\" = \"WARNING\"\n";
    for (name, (_, bytes)) in ["steward.toml", "Steward.toml"]
        .iter()
        .cycle()
        .zip(as_saved(config))
    {
        let repo = Repo::new();
        repo.commit(name, bytes, "Bad subject");
        for scope in ["", "HEAD"] {
            repo.check(&format!("--only commit {scope}"))
                .exits(0)
                .finds(&["warning commit/format"]);
        }
    }
}

#[test]
fn the_pushed_commits_policy_judges_it() {
    let repo = Repo::with(CONVENTIONAL);
    repo.commit("c.txt", "c\n", "Bad subject");
    repo.write("steward.toml", "");
    repo.blocks("", "commit/format");
}

#[test]
fn with_no_committed_policy_only_the_checked_out_branch_takes_the_working_trees() {
    let repo = Repo::new();
    repo.run("git switch -qc other");
    repo.commit("fixtures/key.txt", tokens::github(), "Bad subject");
    repo.run("git switch -q master");
    repo.commit("c.txt", "c\n", "Bad subject");
    repo.write(
        "steward.toml",
        format!("{CONVENTIONAL}[[allow]]\ncode = \"secrets\"\npaths = [\"fixtures/**\"]\nreason = \"made up\"\n"),
    );
    repo.blocks("origin master", "commit/format");
    repo.passes("origin other").says("1 accepted");
}

#[test]
fn severity_takes_a_check_or_a_code_and_the_code_wins() {
    let repo = Repo::with(
        "[severity]\ndebug = \"off\"\n\"debug/debugger\" = \"error\"\nsecrets = \"note\"\nfiles = \"off\"\n",
    );
    repo.write(".env", "A=1\n");
    repo.write(
        "x.js",
        format!("debugger;\nconsole.log('{}');\n", tokens::github()),
    );
    let output = repo
        .check("")
        .exits(1)
        .finds(&["error debug/debugger x.js:1", "note secrets/github x.js:2"]);
    assert_eq!(output.status_of("files"), "skipped");
}

#[test]
fn the_largest_short_expressions_compile() {
    let repo = Repo::empty();
    repo.write("a.js", "debugger;\n");
    for class in [r"\w", r"\W", r"\pL"] {
        let regex = format!("(?iu){}", class.repeat(115 / class.len()));
        repo.write(
            "steward.toml",
            format!("[[allow]]\ncode = 'debug'\npath-regex = '{regex}'\nreason = 'r'\n"),
        );
        repo.check("--only debug")
            .exits(0)
            .finds(&["warning debug/debugger a.js:1"]);
    }
}
