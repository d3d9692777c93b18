//! Commit messages, through real pushes.

use crate::support::{CONVENTIONAL, Repo, tokens};

const FORMAT: &str = "error commit/format";

/// Pushes each message as one new commit, and expects it to block with `code`, or to pass.
#[track_caller]
fn judge(repo: &Repo, code: &str, bad: &[&str], good: &[&str]) {
    for message in bad {
        repo.commit_all(message);
        repo.blocks("", code);
        repo.run("git reset -q --hard origin/master");
    }
    for message in good {
        repo.commit_all(message);
        repo.passes("").lacks("warning");
    }
}

#[test]
fn conventional_and_bracketed_subjects() {
    let bad = [
        "Add it",
        "feat:tight",
        "feat(): empty",
        "feat: ",
        "wip: x",
        "[Shop] not listed",
        "#12 broken",
        "Merge stuff",
        "Revert whatever",
    ];
    judge(
        &Repo::with(CONVENTIONAL),
        FORMAT,
        &bad,
        &[
            "feat: x",
            "fix(a/b, c)!: x",
            "perf!: x",
            "\u{feff}docs: x\n\nBody",
        ],
    );
    let named = Repo::with("[commit]\nformats = [\"bracketed\"]\nproject = \"Shop\"\n");
    judge(
        &named,
        FORMAT,
        &["[Other] x", "[Shop]x", "[] x", "feat: x"],
        &["[Shop] Add it"],
    );
}

#[test]
fn types_and_patterns_of_ones_own() {
    judge(
        &Repo::with("[commit]\ntypes = [\"add\"]\n"),
        FORMAT,
        &["feat: x"],
        &["add: x", "[Any] x"],
    );
    judge(
        &Repo::with("[commit]\npattern = '^[A-Z]+-\\d+ '\n"),
        FORMAT,
        &["feat: x"],
        &["SHOP-12 Add it"],
    );
    judge(
        &Repo::with("[commit]\nformats = []\n"),
        FORMAT,
        &[],
        &["Anything"],
    );
}

#[test]
fn the_suggested_subject_is_one_that_passes() {
    let repo = Repo::with("[commit]\nmax-subject = 30\n");
    let cases = [
        ("Add a basket", "feat: add a basket"),
        ("Fixed the total", "fix: fixed the total"),
        ("feature(ui):New basket", "feat(ui): new basket"),
        ("parser: Handle tabs", "fix(parser): handle tabs"),
        ("[Shop]Tidy up", "[origin] Tidy up"),
        (
            "Update all of the many small things",
            "chore: update all of the many",
        ),
    ];
    for (typed, suggested) in cases {
        repo.commit_all(typed);
        repo.blocks("", FORMAT).says(&format!("\"{suggested}\""));
        repo.run(&format!(
            "git commit -q --amend --allow-empty -m '{suggested}'"
        ));
        repo.passes("");
    }
}

#[test]
fn gits_own_reverts_and_real_merges_pass() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git revert --no-edit HEAD && git revert --no-edit HEAD && git switch -qc x master~2");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master && git merge -q -m 'Merge 1 into 2' x");
    repo.passes("").says("4 commits");
}

#[test]
fn an_unfinished_commit_warns_on_a_topic_and_blocks_when_master_gains_it() {
    for subject in [
        "fixup! feat: b",
        "fixup! fixup! feat: b",
        "amend! feat: b",
        "squash! feat: b",
    ] {
        let repo = Repo::with(CONVENTIONAL);
        repo.run("git switch -qc topic");
        repo.commit("b.txt", "bb\n", subject);
        repo.blocks("origin topic topic:master", "error commit/unfinished")
            .lacks("warning");
        repo.passes("origin topic")
            .says("warning commit/unfinished")
            .lacks("commit/format");
        repo.blocks("origin topic:master", "error commit/unfinished");
    }
}

#[test]
fn a_forbidden_trailer_is_found_in_any_case_place_and_line_ending() {
    let repo = Repo::with("[commit]\nforbid-trailers = [\"Co-Authored-By\"]\n");
    let bad = [
        "fix: a\r\n\r\nCo-authored-by: A <a@example.invalid>\r\n",
        "fix: a\n\nCO-AUTHORED-BY: A <a@example.invalid>\n",
        "fix: a\n\nCo-Authored-By: A <a@example.invalid>\nand more prose\n",
    ];
    judge(
        &repo,
        "error commit/trailer",
        &bad,
        &[
            "fix: a\r\n\r\nSigned-off-by: A\r\n",
            "fix: a\n\nWe ban Co-Authored-By: lines.\n",
        ],
    );
}

#[test]
fn length_is_in_characters_without_githubs_number() {
    let repo = Repo::with("[commit]\nmax-subject = 72\n");
    let full = format!("fix: {}", "x".repeat(67));
    let good = [
        format!("fix: {}", "ж".repeat(40)),
        format!("{full} (#12)"),
        format!("{full}\r\n"),
    ];
    judge(
        &repo,
        "error commit/length",
        &[&format!("{full}x")],
        &good.each_ref().map(String::as_str),
    );
}

#[test]
fn a_bot_skips_the_format_and_never_the_scan() {
    let repo = Repo::with(&format!("bots = [\"updater[bot]\"]\n{CONVENTIONAL}"));
    repo.run("git config user.name 'updater[bot]'");
    judge(
        &repo,
        "error secrets/github",
        &[&tokens::github()],
        &[&"Bump ".repeat(22)],
    );
}

#[test]
fn since_exempts_by_author_date_and_never_a_secret() {
    let repo = Repo::with("[commit]\nsince = 2020-06-01T12:00:00Z\n");
    let commit = |date: &str, message: &str| {
        repo.run(&format!(
            "git commit -q --allow-empty --date={date} -m {message}"
        ))
    };
    commit("2020-06-01T12:00:00Z", "Old");
    repo.passes("");
    commit("2020-06-01T12:00:01Z", "New");
    repo.blocks("", FORMAT);
    commit("2019-01-01T00:00:00Z", &tokens::github());
    repo.blocks("", "error secrets/github")
        .says_times(FORMAT, 1);
}
