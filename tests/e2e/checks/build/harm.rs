//! These tests show that a build in the private checkout changes nothing of the user's, and that it
//! leaves no private file behind.

#[cfg(unix)]
use std::process::Stdio;

use super::{FAILED, commit_and_dirty, with_build};
use crate::support::{Repo, quoted, tokens};

/// Returns the checksums of the user's files in the sandbox.
fn users_files(repo: &Repo) -> String {
    repo.run("cd .. && find work sibling data -name .git -prune -o -type f -exec cksum {} + | sort")
}

#[test]
fn a_build_can_read_but_not_change_the_files_that_it_is_lent() {
    let repo = with_build(
        r"
        for file in public/video linked/set nested/file ../sibling/file $UPLOADS/photo node_modules/tool/cli; do
            test -s $file
            echo changed > $file
        done
        rm -r node_modules/tool/* public/*
        ",
        "",
    );
    repo.write(
        ".gitignore",
        "public/\nlinked\nnested/\nuploads/\nnode_modules/\n",
    );
    repo.write("public/video", vec![0; 21 << 20]);
    for path in [
        "../data/set",
        "../sibling/file",
        "nested/file",
        "uploads/photo",
        "node_modules/tool/cli",
    ] {
        repo.write(path, "mine\n");
    }
    repo.run("ln -s ../data linked && git init -q nested");
    commit_and_dirty(&repo);
    let before = users_files(&repo);

    repo.sh("UPLOADS=$PWD/uploads git push")
        .exits(0)
        .says("build)");

    assert_eq!(users_files(&repo), before);
}

#[test]
fn a_large_folder_cannot_lead_a_build_back_to_the_disk() {
    let repo = with_build("cd generated && sh build.sh", "");
    repo.write(".gitignore", "generated/\n");
    repo.write("generated/library", vec![0; 21 << 20]);
    repo.write(
        "generated/build.sh",
        format!("grep -q good {}/state", quoted(&repo.path)),
    );

    repo.commit("state", "bad\n", "feat: break");
    repo.write("state", "good\n");
    repo.blocks("", FAILED);

    repo.commit_all("fix: state");
    repo.write("state", "bad\n");
    repo.passes("");
}

#[test]
fn a_failure_names_what_was_too_large_to_copy() {
    let repo = with_build("test -e small && ls *.bin", "");
    repo.write(".gitignore", "small\n*.bin\n");
    repo.write("small", "");
    repo.run("dd if=/dev/null of=model.bin bs=1048576 seek=300");
    commit_and_dirty(&repo);

    repo.blocks("", FAILED)
        .says("did not get a copy of model.bin");
}

fn with_private_file(script: &str) -> (Repo, String) {
    let repo = with_build(script, "");
    let secret = tokens::github();
    repo.write(".gitignore", ".env\n");
    repo.write(".env", format!("KEY={secret}\n"));
    commit_and_dirty(&repo);
    (repo, secret)
}

#[test]
fn a_copy_of_a_private_file_is_the_owners_alone_and_goes_when_the_build_ends() {
    let (repo, secret) =
        with_private_file("ls -ld .env ../.. | cut -c 1-10 > $HOME/modes; test -e $HOME/ready");

    repo.blocks("", FAILED);
    repo.sh(&format!("grep -r {secret} $HOME")).exits(1);

    repo.write("../home/ready", "");
    repo.passes("");
    repo.sh(&format!("grep -r {secret} $HOME")).exits(1);

    // Windows has no modes. There, a file takes its permissions from the user's folder.
    if cfg!(unix) {
        assert_eq!(repo.run("sort $HOME/modes"), "-rw-------\ndrwx------");
    }
}

// On Windows, nothing outlives steward to clean up after it.
#[cfg(unix)]
#[test]
fn a_copy_of_a_private_file_goes_when_steward_is_killed() {
    let (repo, secret) = with_private_file("test -e .env && touch $HOME/began && sleep 600");
    let mut steward = repo
        .steward("check HEAD")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    repo.run("until test -e $HOME/began; do sleep 0.02; done");

    steward.kill().unwrap();
    steward.wait().unwrap();

    repo.run(&format!(
        "while grep -rq {secret} $HOME; do sleep 0.05; done"
    ));
}
