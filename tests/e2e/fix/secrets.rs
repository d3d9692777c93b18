//! These tests cover taking secrets and private files out of commits.

use std::fs;

use crate::support::{Repo, as_saved, tokens};

fn client(key: &str) -> String {
    format!("import os\n\nKEY = \"{key}\"\n")
}

#[test]
fn a_secret_that_was_removed_leaves_the_tip_as_it_is() {
    let repo = Repo::new();
    let secret = tokens::github();
    repo.commit("client.py", client(&secret), "feat: add a client");
    repo.commit(
        "other.txt",
        "x\n",
        &format!("feat: other\n\nUse {secret} here.\n"),
    );
    repo.commit("client.py", client(""), "fix: take the key out");
    let tree = repo.id("HEAD^{tree}");
    repo.blocks("origin master", "secrets/github");

    repo.fixes("").lacks(&secret).lacks("on disk");

    assert_eq!(repo.id("HEAD^{tree}"), tree);
    assert_eq!(repo.run("git status --porcelain"), "");
    repo.passes("origin master");
    assert!(!repo.origin_holds(&secret));
}

#[test]
fn a_secret_at_the_tip_stays_on_disk_as_an_unstaged_edit() {
    let repo = Repo::new();
    let secret = tokens::github();
    repo.script("client.py", &client(&secret));
    repo.run("git add --chmod=+x client.py");
    repo.commit_all(&format!("feat: use {secret}"));
    repo.run("echo staged > a.txt && git add a.txt");

    repo.fixes("--dry-run --format json").lacks(&secret);
    insta::assert_snapshot!(repo.fixes("").lacks(&secret).snapshot());

    assert_eq!(repo.read("client.py"), client(&secret));
    assert_eq!(repo.run("git status --porcelain"), "M  a.txt\n M client.py");
    assert!(repo.run("git ls-tree HEAD client.py").starts_with("100755"));
    repo.passes("origin master");
    assert!(!repo.origin_holds(&secret));
    assert!(!repo.read(".git/steward/fixes.json").contains(&secret));
}

#[test]
fn a_file_keeps_the_form_in_which_it_was_saved() {
    let repo = Repo::new();
    let secret = tokens::github();
    for (name, bytes) in as_saved(&client(&secret)) {
        repo.write(name, bytes);
    }
    repo.commit(
        "secret.yml",
        format!("token: {}\n", tokens::base64(&secret)),
        "feat: add",
    );

    repo.fixes("");

    repo.passes("origin master");
    let clone = repo.teammate("clone");
    for (name, bytes) in as_saved(&client("REMOVED_SECRET")) {
        assert_eq!(fs::read(clone.path.join(name)).unwrap(), bytes, "{name}");
    }
    assert_eq!(clone.read("secret.yml"), "token: REMOVED_SECRET\n");
}

#[test]
fn a_file_that_cannot_take_a_placeholder_is_left_out() {
    let repo = Repo::new();
    let secret = tokens::github();
    repo.write(
        "data.db",
        [b"\0\0\x01\x02 ", secret.as_bytes(), b" \0\0"].concat(),
    );
    repo.write(
        "store.p12",
        [b"\x30\x82\xff", &tokens::bytes(64)[..]].concat(),
    );
    repo.write("id_rsa", tokens::pem("RSA PRIVATE KEY", "\n"));
    repo.write(&format!("{secret}.txt"), "text\n");
    repo.commit("kept.txt", "text\n", "feat: add");

    repo.fixes("").says("in no commit").lacks(&secret);

    assert_eq!(repo.run("git ls-files"), "a.txt\nb.txt\nkept.txt");
    assert!(repo.has("data.db") && repo.has("store.p12") && repo.has("id_rsa"));
    repo.passes("origin master");
}

#[test]
fn a_private_file_goes_under_each_of_its_names_and_keeps_its_later_edits() {
    let repo = Repo::new();
    repo.write("code.txt", "code\n");
    repo.commit(".env.local", "A=1\n", "feat: add code");
    repo.run("git mv .env.local .env");
    repo.commit_all("chore: rename");
    repo.write(".env", "A=1\nONLY_COPY=2\n");
    repo.blocks("origin master", "files/private");

    repo.fixes("").says(".gitignore");

    assert_eq!(repo.read(".env"), "A=1\nONLY_COPY=2\n");
    assert_eq!(repo.run("git status --porcelain"), "?? .env");
    assert_eq!(repo.unpushed_subjects(), ["feat: add code"]);
    repo.passes("origin master");
    assert!(!repo.origin_holds("A=1"));
}

#[test]
fn an_ignored_file_that_the_tip_lets_in_is_no_longer_private() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.lock\n");
    repo.run("echo x > app.lock && git add -f app.lock");
    repo.commit_all("feat: lock");
    repo.blocks("origin master", "files/private");

    repo.commit(
        ".gitignore",
        "*.lock\n!app.lock\n",
        "fix: share the lock file",
    );

    repo.fixes("").says("nothing to fix");
    repo.passes("origin master");
}

#[test]
fn a_published_copy_is_left_and_so_is_what_a_merge_brings() {
    let repo = Repo::new();
    let secret = tokens::github();
    repo.write("old.py", client(&secret));
    repo.settle();

    let teammate = repo.teammate("teammate");
    teammate.commit("theirs.py", client(&secret), "feat: theirs");
    teammate.publish("origin master:topic");

    repo.write("old.py", client(&secret) + "more = 1\n");
    repo.commit("new.py", client(&secret), "feat: copy");
    repo.run("git pull -q --no-rebase --no-edit origin topic");

    repo.fixes("");

    assert_eq!(repo.run("git status --porcelain"), "M new.py");
    assert_eq!(repo.id("HEAD^2"), repo.id("origin/topic"));
    repo.passes("origin master");
}

#[test]
fn a_doubtful_value_goes_only_once_the_user_has_removed_it() {
    let repo = Repo::new();
    let value = tokens::make("{an:32}");
    let tip = repo.commit(
        "app.py",
        format!("api_token = \"{value}\"\nrun()\n"),
        "feat: add",
    );

    repo.fixes("")
        .says("secrets/generic")
        .says("commit its removal");
    assert_eq!(repo.id("HEAD"), tip);

    repo.commit("app.py", "run()\n", "fix: remove it");
    repo.fixes("").lacks("secrets/generic");
    repo.passes("origin master");
    assert!(!repo.origin_holds(&value));
}

#[test]
fn a_secret_goes_from_an_author_and_from_a_tag_on_a_published_commit() {
    let repo = Repo::new();
    let in_tag = tokens::github();
    let in_author = tokens::github();
    repo.run(&format!("git tag -a v1 -m 'Release' -m 'Use {in_tag}'"));
    repo.run(&format!(
        "git commit -q --allow-empty -m 'feat: x' --author '{in_author} <a@example.invalid>'"
    ));

    let command = repo.blocks("origin v1", "secrets/github").commands();
    repo.run(&command);

    assert_eq!(
        repo.run("git tag -l --format='%(contents)' v1"),
        "Release\n\nUse REMOVED_SECRET"
    );
    repo.passes("origin master v1");
    assert!(!repo.origin_holds(&in_tag) && !repo.origin_holds(&in_author));
}

#[test]
fn the_first_commit_of_a_repository_is_repaired_too() {
    for flags in ["", "--object-format=sha256"] {
        let repo = Repo::empty_with(flags);
        repo.run("steward install");
        repo.write(".env", "A=1\n");
        repo.commit("client.py", client(&tokens::github()), "feat: start");
        repo.blocks("origin master", "files/private");

        repo.fixes("");

        repo.passes("origin master");
    }
}

#[test]
fn a_staged_change_stays_the_same_change_or_is_named() {
    let repo = Repo::new();
    let secret = tokens::github();
    let code = client(&secret) + "\nrun()\n";
    repo.write(".env", "A=1\n");
    repo.commit("client.py", &code, "feat: add");
    repo.write("client.py", code + "stop()\n");
    repo.run("echo B=2 >> .env && git add -A");
    let before = repo.git_state();

    repo.fixes("").says("your staged version of .env stays");

    repo.sh("git diff --cached client.py")
        .says("+stop()")
        .lacks(&secret);
    assert_eq!(repo.run("git show :.env"), "A=1\nB=2");

    repo.fixes("--undo");
    assert_eq!(repo.git_state(), before);
}
