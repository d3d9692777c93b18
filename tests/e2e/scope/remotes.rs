//! What steward believes that the destination has.

use crate::support::{Repo, tokens};

const GITHUB: &str = "error secrets/github";

/// A secret is on `origin`'s branch x, and steward has seen that the tracking refs are true.
fn with_published_secret(config: &str) -> Repo {
    let repo = Repo::with(config);
    repo.run("git switch -qc x");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.publish("origin x");
    repo.passes("origin x:refs/heads/copy");
    repo.publish("origin :copy");
    repo
}

fn delete_on_server(repo: &Repo) {
    repo.at("origin.git")
        .run("git update-ref -d refs/heads/x && git gc -q --prune=now");
}

#[test]
fn a_changed_url_is_asked_what_it_has() {
    let repo = with_published_secret("");
    repo.run("git init -q --bare ../public.git && git remote set-url origin ../public.git");
    repo.blocks("origin x:refs/heads/y", GITHUB);
    repo.passes("origin master");
    repo.blocks("origin x:refs/heads/y", GITHUB);
}

#[test]
fn a_url_that_changed_before_the_install_is_asked_too() {
    let repo = with_published_secret("");
    repo.run("steward uninstall && git init -q --bare ../public.git && git remote set-url origin ../public.git && steward install");
    repo.blocks("origin x:refs/heads/y", GITHUB);
}

#[test]
fn a_separate_push_url_does_not_borrow_the_tracking_refs() {
    let repo = with_published_secret("");
    repo.run("git init -q --bare ../public.git && git remote set-url --push origin ../public.git");
    repo.passes("origin master");
    repo.blocks("origin x:refs/heads/y", GITHUB);
}

#[test]
fn a_remote_can_be_named_by_path_or_url() {
    let repo = with_published_secret("");
    repo.run("git init -q --bare ../public.git");
    repo.blocks("../public.git x", GITHUB);
    repo.passes("../origin.git x:refs/heads/y");
    repo.passes("\"file://$PWD/../origin.git\" x:refs/heads/z");
}

#[test]
fn a_branch_deleted_on_the_server_is_judged_again_under_its_own_name() {
    let repo = with_published_secret("");
    delete_on_server(&repo);
    repo.blocks("origin x", GITHUB);
}

#[test]
fn ask_remote_closes_the_limit_of_stale_tracking_refs() {
    let trusting = with_published_secret("");
    delete_on_server(&trusting);
    trusting.passes("origin x:refs/heads/y");

    let asking = with_published_secret("[push]\nask-remote = true\n");
    delete_on_server(&asking);
    asking.blocks("origin x:refs/heads/y", GITHUB);
}

#[test]
fn a_usual_push_starts_no_git_and_opens_no_second_connection() {
    let repo = with_published_secret("");
    repo.run("git switch -qc y master");
    for (content, target) in [("1", "y"), ("2", "y")] {
        repo.commit("y.txt", content, "feat: y");
        let trace = repo
            .sh(&format!("GIT_TRACE=1 git push origin {target}"))
            .exits(0)
            .says("steward: ok");
        trace
            .lacks("ls-remote")
            .lacks("cat-file")
            .lacks("rev-parse");
    }
}

#[test]
fn a_password_in_the_url_is_neither_shown_nor_stored() {
    let repo = Repo::new();
    let password = tokens::make("{an:20}");
    let head = repo.commit("c.txt", "c\n", "feat: c");
    let line = format!("refs/heads/x {head} refs/heads/x {}", "0".repeat(40));
    repo.sh(&format!(
        "echo {line} | steward hook pre-push origin file://user:{password}@/nowhere"
    ))
    .exits(0)
    .says("did not say what it has")
    .lacks(&password);
    repo.sh(&format!("grep -r {password} .git/steward"))
        .exits(1);
}
