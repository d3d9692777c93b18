//! These tests cover repositories that are damaged, that disguise their objects, or that git refuses.

use super::project::{GITHUB, assert_blocks_only_a_secret, project};
use crate::support::{Repo, tokens};

/// Returns the file that holds the loose object which `revision` names.
fn object_file(repo: &Repo, revision: &str) -> String {
    let id = repo.run(&format!("git rev-parse {revision}"));
    format!(".git/objects/{}/{}", &id[..2], &id[2..])
}

#[test]
fn a_missing_file_blocks_the_push_and_is_named() {
    let repo = Repo::new();
    repo.commit("x.txt", "only here\n", "feat: x");
    repo.run(&format!("rm -f {}", object_file(&repo, "HEAD:x.txt")));

    repo.blocks("origin master", "could not check")
        .says("x.txt");
    let report = repo.check("HEAD").exits(2);
    assert_eq!(report.status_of("secrets"), "incomplete");
}

#[test]
fn a_damaged_commit_tree_or_blob_is_never_a_pass() {
    let repo = Repo::new();
    repo.commit("app/x", "one\n", "feat: one");
    repo.commit("app/x", "two\n", "feat: two");
    // With a commit graph, a walk could pass over a commit without noticing that it is gone.
    repo.run("git commit-graph write --reachable");

    for (object, damage) in [
        ("HEAD~1", "rm -f"),
        ("HEAD:app", "rm -f"),
        (
            "HEAD~1:app/x",
            "head -c $(($(wc -c < ../intact) - 8)) ../intact >",
        ),
    ] {
        let file = object_file(&repo, object);
        repo.run(&format!(
            "chmod u+w {file} && cp {file} ../intact && {damage} {file}"
        ));

        for scope in ["", "HEAD", "origin/master..", "--history"] {
            repo.check(scope).exits(2);
        }

        repo.run(&format!("mv ../intact {file}"));
    }
    repo.check("--history").exits(0);
}

#[test]
fn a_replacement_object_does_not_hide_what_is_sent() {
    let repo = Repo::new();
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.run("git replace HEAD:x.txt HEAD:a.txt");

    repo.blocks("origin master", "error secrets/github");
}

#[test]
fn a_graft_cannot_send_what_was_not_checked() {
    let repo = Repo::new();
    repo.run("git switch -q --orphan hidden");
    let hidden = repo.commit("key.txt", tokens::github(), "feat: key");
    repo.run("git switch -q master");
    repo.commit("c.txt", "c\n", "feat: c");

    // This graft gives the tip a second parent, which git would send along.
    repo.run("git rev-parse HEAD HEAD~1 hidden | xargs > .git/info/grafts");
    repo.blocks("", "--convert-graft-file");

    repo.run("git replace --convert-graft-file");
    repo.passes("").lacks(GITHUB);
    repo.at("origin.git")
        .sh(&format!("git cat-file -e {hidden}"))
        .exits(1);
}

#[test]
fn an_unknown_extension_is_refused_only_where_git_refuses_it() {
    let repo = project();

    repo.run("git config extensions.future true");
    repo.check("--history").exits(0);

    repo.run("git config core.repositoryFormatVersion 1");
    repo.check("--history")
        .exits(2)
        .says("unknown repository extension");
}

#[test]
fn another_users_repository_is_refused_until_it_is_marked_as_safe() {
    let repo = project();
    if repo.run("id -u") != "0" {
        println!("only root can give a repository to another user");
        return;
    }

    repo.run("git config core.fsmonitor 'touch ../ran' && chown -R 12345 .");
    repo.check("").exits(2).says("safe.directory");
    assert!(!repo.has("../ran"));

    repo.run("git config --global safe.directory \"$PWD\" && git config --unset core.fsmonitor");
    assert_blocks_only_a_secret(&repo);
}
