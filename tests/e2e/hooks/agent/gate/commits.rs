//! These tests cover the check of a commit's message before the agent makes the commit.

use crate::support::{Repo, tokens};

const POLICY: &str = "[commit]\nformats = ['conventional']\nforbid-trailers = ['Co-Authored-By']\n";

/// Returns the command with which Claude Code commits `message`.
fn with_heredoc(message: &str) -> String {
    format!("git add -A && git commit -m \"$(cat <<'EOF'\n{message}\nEOF\n)\"")
}

#[test]
fn a_forbidden_trailer_is_refused_and_the_same_commit_without_it_is_not() {
    let repo = Repo::with(POLICY);

    repo.decides(
        "deny",
        "commit/trailer",
        &[
            &with_heredoc("feat: it's `$5` :)\n\nCo-Authored-By: A <a@example.invalid>"),
            "git commit -am 'feat: a' -m 'co-authored-by: A' && git push",
            r"git commit -m $'feat: a\n\nCo-Authored-By: A'",
            r#"git commit -m "$(printf 'feat: a\n\nCo-Authored-By: A')""#,
            "git commit -m \"$SUBJECT\" --trailer 'Co-Authored-By=A'",
            "cd .. && git -C work commit -F - <<'EOF'\nfeat: a\n\nCo-Authored-By: A\nEOF",
        ],
    );
    repo.decides(
        "pass",
        "",
        &[
            &with_heredoc("feat: it's `$5` :)"),
            "git commit -am 'feat: a'",
        ],
    );
}

#[test]
fn a_bad_subject_is_refused_with_a_better_one() {
    let repo = Repo::with(POLICY);

    insta::assert_snapshot!(repo.decision("git commit -m 'Add the basket'").reason);
    repo.decides(
        "deny",
        "commit/length",
        &[&with_heredoc(&format!("feat:{}", " long".repeat(30)))],
    );
}

#[test]
fn a_secret_in_the_message_is_refused_and_not_repeated() {
    let secret = tokens::github();

    let answer = Repo::new().decision(&format!("git commit -m 'Use {secret}'"));

    assert_eq!(answer.verdict, "deny");
    assert!(!answer.reason.contains(&secret));
}

#[test]
fn a_subject_that_is_unknown_or_exempt_is_let_through() {
    let repo = Repo::with(POLICY);
    repo.decides(
        "pass",
        "",
        &[
            "git commit -m \"$(cat message.txt)\"",
            "M=feat; M+=': a'; git commit -m \"$M\"",
            "git commit -m 'fixup! feat: a'",
            "git commit --squash HEAD -m 'More detail'",
            "git merge --no-commit topic && git commit -m 'Merge topic'",
            "cd /nonexistent && git commit -m stuff",
            "echo \"git commit -m stuff\"",
        ],
    );

    repo.run("git switch -qc topic && git commit -q --allow-empty -m 'feat: c' && git switch -q -");
    repo.run("git merge -q --no-ff --no-commit topic");
    repo.decides("pass", "", &["git commit -m 'Merge topic'"]);

    repo.run("git commit -qm 'Merge topic'");
    repo.decides("pass", "", &["git commit --amend -m 'Merge the topic'"]);
    repo.decides(
        "deny",
        "commit/format",
        &["git commit -m 'Merge the topic'"],
    );
}
