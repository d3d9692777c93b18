//! These tests cover which refs move, which never do, and signatures.

use super::fixture::{POLICY, WITH_TRAILER, three_commits};
use crate::support::Repo;

#[test]
fn unpushed_tags_and_branches_follow() {
    let (repo, middle) = three_commits(WITH_TRAILER);
    repo.run(&format!(
        "git tag light {middle} && git tag -a heavy -m Notes && git branch below {middle} &&
         git tag unchanged {middle}^ && git switch -qc above"
    ));
    repo.commit("four.txt", "4\n", "feat: four");
    repo.run("git switch -q master");

    repo.fixes("").lacks("unchanged");

    assert_ne!(repo.id("HEAD^"), middle);
    assert_eq!(repo.id("light"), repo.id("HEAD^"));
    assert_eq!(repo.id("below"), repo.id("HEAD^"));
    assert_eq!(repo.id("heavy^{commit}"), repo.id("HEAD"));
    assert_eq!(repo.id("above^"), repo.id("HEAD"));
    assert_eq!(repo.run("git tag -l --format='%(contents)' heavy"), "Notes");
    repo.run("git fsck --strict");
    repo.passes("--mirror origin");
}

#[test]
fn a_published_commit_is_never_rewritten_however_it_was_pushed() {
    for push in [
        "origin HEAD^:refs/heads/topic",
        "origin HEAD^:refs/tags/v1",
        "../origin.git HEAD^:refs/heads/topic",
    ] {
        let (repo, middle) = three_commits(WITH_TRAILER);
        repo.publish(push);
        repo.commit("four.txt", "4\n", WITH_TRAILER);

        repo.fixes("");

        assert_eq!(repo.id("HEAD~2"), middle, "{push}");
        repo.passes("origin master");
    }
}

#[test]
fn a_commit_is_published_if_an_unfetched_branch_builds_on_it() {
    let (repo, middle) = three_commits(WITH_TRAILER);
    repo.publish("origin HEAD^:refs/heads/topic");
    let teammate = repo.teammate("teammate");
    teammate.run("git merge -q --no-ff --no-edit origin/topic && git push -q");
    repo.publish("origin :topic");
    repo.commit("four.txt", "4\n", WITH_TRAILER);

    repo.fixes("").says("dropped");

    assert_eq!(repo.id("HEAD~2"), middle);
}

#[test]
fn with_no_answer_from_the_remote_commits_are_fixed_but_a_tag_stops_the_run() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.run("git tag v1 && git config protocol.file.allow never");

    repo.refuses_fix("", "whether it has the tag v1");

    repo.run("git tag -d v1");
    repo.fixes("").says("origin did not answer");
}

#[test]
fn another_branch_and_a_detached_head_can_be_fixed() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.run("git switch -qc other origin/master");

    let command = repo.blocks("origin master", "commit/trailer").commands();
    assert_eq!(command, "steward fix --branch master");
    repo.run(&command);
    repo.passes("origin master");

    repo.run("git switch -q --detach master");
    let old = repo.commit("four.txt", "4\n", WITH_TRAILER);
    repo.fixes("--dry-run").says("HEAD would move");
    repo.fixes("");
    repo.fixes("--undo");
    assert_eq!(repo.id("HEAD"), old);

    repo.run(
        &repo
            .blocks("origin HEAD:master", "commit/trailer")
            .commands(),
    );
    repo.passes("origin HEAD:master");
    repo.refuses_fix("--branch nowhere", "no local branch");
}

#[test]
fn a_branch_in_another_worktree_follows_and_its_files_stay() {
    let repo = Repo::new();
    repo.write("code.txt", "code\n");
    repo.commit(".env", "A=1\n", "feat: add");
    repo.run("git worktree add -q -b topic ../topic");
    let topic = repo.at("topic");
    topic.commit("topic.txt", "t\n", "feat: topic");

    repo.fixes("");

    assert_eq!(topic.id("HEAD^"), repo.id("HEAD"));
    assert_eq!(topic.run("git status --porcelain"), "?? .env");
    topic.passes("origin topic");
}

/// Makes a repository whose user has a key, and can verify what it signs.
fn with_signing_key() -> Repo {
    let repo = Repo::with(POLICY);
    repo.run(
        "ssh-keygen -q -t ed25519 -N '' -f ~/key &&
         echo \"tester@example.invalid $(cat ~/key.pub)\" > ~/signers &&
         git config gpg.format ssh && git config user.signingKey '~/key' &&
         git config gpg.ssh.allowedSignersFile ~/signers",
    );
    repo
}

#[test]
#[ignore = "needs ssh-keygen"]
fn commits_and_tags_are_signed_again_if_the_user_signs() {
    let repo = with_signing_key();
    repo.commit("two.txt", "2\n", WITH_TRAILER);
    repo.run("git commit -qS --allow-empty -m 'feat: signed' && git tag -s v1 -m Notes");

    repo.fixes("");
    assert_eq!(repo.run("git log -2 --format=%G?"), "G\nN");
    repo.run("git verify-tag v1");

    repo.fixes("--undo");
    repo.run("git config commit.gpgSign true");
    repo.fixes("");
    assert_eq!(repo.run("git log -2 --format=%G?"), "G\nG");
    repo.passes("origin master v1");
}

#[test]
fn a_signature_that_cannot_be_made_changes_nothing_and_a_dry_run_asks_for_none() {
    let (repo, _) = three_commits(WITH_TRAILER);
    repo.run("git config commit.gpgSign true && git config gpg.program false");

    repo.fixes("--dry-run");
    repo.refuses_fix("", "cannot sign");
}
