//! These tests accept findings with `steward allow`, `[[allow]]` entries and comments.

use crate::support::{Repo, as_saved, tokens};

const GITHUB: &str = "error secrets/github";
const FIXTURES: &str =
    "[[allow]]\ncode = \"secrets\"\npaths = [\"fixtures/**\"]\nreason = \"made up\"\n";

/// Returns the command that accepts the first finding in `repo`.
fn allow_command(repo: &Repo, reason: &str) -> String {
    let fingerprint = repo.check("").fingerprint();
    format!("steward allow {fingerprint} --reason '{reason}'")
}

#[test]
fn an_allowance_survives_a_moved_line_and_a_rebase_and_is_reported_once_unused() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.run("git switch -qc x master~1");
    repo.commit("x.txt", format!("{token}\n"), "feat: x");
    repo.run(&allow_command(&repo, "made up"));
    assert!(!repo.read("steward.toml").contains(&token));

    repo.commit("x.txt", format!("above\n{token}\n"), "feat: above");
    repo.run("git rebase -q master");
    repo.passes("origin x").says("1 accepted");
    repo.check("").finds(&[]);

    repo.commit("y.txt", tokens::github(), "feat: another");
    repo.blocks("origin x", GITHUB);
    repo.run("git reset -q --hard HEAD~1");

    repo.commit("x.txt", "gone\n", "fix: delete");
    repo.passes("origin x")
        .says("warning policy/unused-allow steward.toml:1");
    repo.check("")
        .finds(&["warning policy/unused-allow steward.toml:1"]);
}

#[test]
fn allow_keeps_every_byte_and_is_idempotent() {
    let config = "# Ours.\n[commit]   # spaced\nmax-subject=90\n\n# The end.\n";
    let repo = Repo::new();
    repo.write("x.txt", tokens::github());
    let allow = allow_command(&repo, "a \"quoted\" reason, café");
    let read = || std::fs::read(repo.path.join("steward.toml")).unwrap();

    for (name, bytes) in as_saved(config) {
        repo.write("steward.toml", &bytes);

        repo.sh(&format!("{allow} --dry-run"))
            .exits(0)
            .says("+[[allow]]");
        assert_eq!(read(), bytes, "{name}");

        repo.run(&allow);
        let once = read();
        assert!(once.starts_with(&bytes), "{name}");
        repo.check("--only secrets").exits(0);

        repo.sh(&allow).exits(0).says("nothing to change");
        assert_eq!(read(), once, "{name}");
    }
}

#[test]
fn allow_adds_to_an_inline_list() {
    let repo = Repo::with("allow = [{ code = \"debug\", reason = \"r\" }] # kept\n");
    repo.write(".env", "A=1\n");

    repo.run(&allow_command(&repo, "shared"));

    repo.check("--only files").exits(0);
    assert!(repo.read("steward.toml").ends_with("] # kept\n"));
}

#[test]
fn allow_refuses_bad_input_and_says_when_nothing_matches() {
    let repo = Repo::new();
    let token = tokens::github();

    repo.sh(&format!("steward allow {token} --reason r"))
        .exits(2)
        .says("not a fingerprint")
        .lacks(&token);
    repo.sh("steward allow 0123456789abcdef --reason ' '")
        .exits(2)
        .says("--reason is empty");
    repo.sh("steward allow 0123456789abcdef").exits(2);
    assert!(!repo.has("steward.toml"));

    repo.sh("steward allow 0123456789abcdef --reason r")
        .exits(0)
        .says("no finding here has");
}

#[test]
fn allow_all_accepts_today_and_not_tomorrow() {
    let repo = Repo::new();
    repo.commit(
        "gone.txt",
        tokens::github(),
        &format!("feat: {}", tokens::github()),
    );
    repo.run("git rm -q gone.txt");
    repo.write(".env", "A=1\n");
    repo.commit("here.txt", tokens::github(), "feat: here");
    repo.publish("");

    repo.sh("steward allow --all --reason 'before steward'")
        .exits(0)
        .says("recorded 4 allowances");

    repo.commit_all("chore: adopt steward");
    repo.passes("");
    repo.check("--all").exits(0).finds(&[]);
    repo.check("--history").exits(0).finds(&[]);

    repo.commit("here.txt", tokens::github(), "feat: new");
    repo.blocks("", GITHUB);
}

#[test]
fn a_path_allowance_ends_at_its_path() {
    let repo = Repo::with(FIXTURES);
    repo.commit("fixtures/key.txt", tokens::github(), "test: key");
    repo.passes("").says("1 accepted");

    repo.run("git mv fixtures/key.txt key.txt && git commit -qm 'chore: move'");
    repo.blocks("", "error secrets/github key.txt")
        .lacks("unused");
    repo.check("--only policy")
        .finds(&["warning policy/unused-allow steward.toml:1"]);
}

#[test]
fn a_comment_accepts_its_own_line_and_the_tip_decides() {
    let repo = Repo::new();
    let token = tokens::github();
    repo.commit(
        "x.py",
        format!("# steward:allow\nkey = '{token}'\n"),
        "feat: x",
    );
    repo.blocks("", GITHUB);

    repo.commit(
        "x.py",
        format!("key = '{token}'  # steward:allow\n"),
        "fix: say so",
    );
    repo.check("").exits(0).says("\"accepted\": 1");

    repo.commit("x.py", format!("key = '{token}'\n"), "fix: unsay");
    repo.blocks("", GITHUB);
}
