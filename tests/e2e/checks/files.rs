//! These tests cover private files, conflict markers and large files.

use crate::support::{Repo, as_saved, tokens};

/// Returns a file with a merge conflict on its second line.
fn conflict(ours: &str) -> String {
    let [opening, divider, closing] = ["<", "=", ">"].map(|sign| sign.repeat(7));
    format!("start\n{opening} HEAD\n{ours}\n{divider}\ntheirs\n{closing} topic\n")
}

#[test]
fn a_private_file_blocks_and_its_shared_twin_does_not() {
    let repo = Repo::with("[files]\ndeny = [\"docs/plans/**\", \"*.internal\"]\n");
    repo.commit(
        ".gitignore",
        "*.log\n!keep.log\n/out/\n.env*\n",
        "chore: ignore",
    );
    repo.commit("sub/.gitignore", "*.tmp\r\n", "chore: ignore more");
    let private = [
        ".env",
        "api/.env.production",
        "web/.ENV",
        ".claude/settings.local.json",
        "CLAUDE.local.md",
        "pkg/CLAUDE.local.md",
        ".claude/context/session-state.md",
        "debug.log",
        "out/keep.log",
        "sub/a/b.tmp",
        "docs/plans/q3.md",
        "a.internal",
    ];
    let shared = [
        ".env.example",
        ".env.local.sample",
        "env.ts",
        ".claude/settings.json",
        "CLAUDE.md",
        "keep.log",
        "sub/out/a",
        "b.tmp",
        "out/.gitkeep",
        "sub/docs/plans/q3.md",
        "sub/a.internal",
    ];

    for path in shared {
        repo.write(path, "A=1\n");
    }
    repo.run("git add -Af && git commit -qm 'feat: shared'");
    repo.passes("")
        .says_times("warning policy/no-match", 1)
        .says("did you mean `**/*.internal`?")
        .lacks("files/private");

    for path in private {
        repo.write(path, "A=1\n");
    }
    repo.run("git add -Af && git commit -qm 'feat: private'");
    let mut output = repo.blocks("", "error files/private");
    for path in private {
        output = output.says(&format!("files/private {path} "));
    }
    output.says_times("error files/private", private.len());
}

#[test]
fn a_private_file_that_a_later_commit_removes_is_still_sent() {
    let repo = Repo::new();
    let added = repo.commit(".env", "A=1\n", "feat: env");
    repo.run("git rm -q .env && git commit -qm 'fix: remove'");

    repo.blocks("", "error files/private").says(&added[..10]);

    repo.run("steward fix");
    repo.passes("");
}

#[test]
fn a_published_private_file_can_be_edited_moved_and_deleted() {
    let repo = Repo::new();
    repo.commit(".env", "A=1\n", "feat: env");
    repo.publish("");

    for change in [
        "echo B=2 >> .env",
        "mkdir api && git mv .env api/.env",
        "git rm -q api/.env",
    ] {
        repo.run(&format!("{change} && git commit -qam 'chore: change'"));
        repo.passes("");
    }

    repo.run("git mv a.txt .env && git commit -qm 'chore: rename'");
    repo.blocks("", "error files/private");
}

/// This is a password that the `secrets` check takes for an ordinary word.
const PASSWORD: &str = "DB_PASSWORD=marmalade\n";

/// Returns a line as dotenvx encrypts it.
fn encrypted_line() -> String {
    let ciphertext = tokens::base64(tokens::bytes(120));
    format!("API_TOKEN=\"encrypted:{ciphertext}\"\n")
}

#[test]
fn the_defaults_of_a_mode_warn_and_fix_leaves_them() {
    let repo = Repo::new();
    repo.write(".env.development", "DB_PASSWORD=postgres\n");
    repo.write("web/.env.production", "TITLE=Shop\n");
    repo.write(".env.development.local", "TITLE=Mine\n");
    repo.commit_all("feat: settings");
    repo.blocks("", "error files/private .env.development.local");

    repo.sh("steward fix").exits(0);

    let tracked = repo.run("git ls-files '*.env*'");
    assert_eq!(tracked.trim(), ".env.development\nweb/.env.production");
    repo.passes("").says_times("warning files/private", 2);
}

#[test]
fn defaults_that_gitignore_excludes_block_until_it_lets_them_in() {
    let repo = Repo::new();
    repo.write(".gitignore", ".env*\n");
    repo.write(".env.test", "A=1\n");
    repo.run("git add -Af && git commit -qm 'feat: defaults'");
    repo.blocks("", "error files/private");

    repo.commit(".gitignore", ".env*\n!.env.test\n", "chore: share them");
    repo.passes("").says("warning files/private .env.test");
}

#[test]
fn defaults_with_a_password_block_however_they_are_saved() {
    let repo = Repo::new();
    for (index, (_, bytes)) in as_saved(&format!("A=1\n{PASSWORD}")).iter().enumerate() {
        repo.write(&format!(".env.stage{index}"), bytes);
    }
    repo.commit_all("feat: settings");

    repo.blocks("", "error files/private")
        .says_times("with a secret on line 2", 5)
        .lacks("marmalade");

    repo.run("steward fix");
    repo.passes("").lacks("files/private");
    assert!(repo.has(".env.stage0"));
}

#[test]
fn a_later_commit_cannot_make_a_warned_file_private() {
    for change in [
        "echo DB_PASSWORD=marmalade >> .env.test",
        "git mv .env.test .env",
    ] {
        let repo = Repo::new();
        repo.commit(".env.test", "A=1\n", "feat: defaults");
        repo.run(&format!("{change} && git commit -qam 'chore: change'"));

        repo.blocks("", "error files/private");
        repo.run("steward fix");
        repo.passes("");
    }
}

#[test]
fn a_published_file_that_stops_being_fit_to_share_blocks_and_is_not_deleted() {
    for (path, shared) in [(".env", encrypted_line()), (".env.test", "A=1\n".into())] {
        let repo = Repo::new();
        repo.commit(path, &shared, "feat: settings");
        repo.passes("");

        let commit = repo.commit(path, PASSWORD, "chore: change");
        repo.blocks("", "error files/private").says("amend");
        repo.sh("steward fix").exits(1);
        assert_eq!(repo.run("git rev-parse HEAD").trim(), commit);

        repo.write(path, shared + "B=2\n");
        repo.run("git commit -qa --amend --no-edit");
        repo.passes("").lacks("files/private");
    }
}

#[test]
fn an_encrypted_file_passes_by_its_content_unless_it_is_denied() {
    let repo = Repo::with("[files]\ndeny = [\"vault/**\"]\n");
    let [data, iv, tag] = [30, 32, 16].map(|length| tokens::base64(tokens::bytes(length)));
    let sops =
        format!("AWS_SECRET_ACCESS_KEY=ENC[AES256_GCM,data:{data},iv:{iv},tag:{tag},type:str]\n");
    repo.write(".env", encrypted_line() + "PORT=80\n");
    repo.write(".env.production", &sops);
    repo.write(".env.local", b"\0GITCRYPT\0\xff\xfe");
    repo.commit_all("feat: settings");
    repo.passes("").lacks("files/private").lacks("secrets/");

    repo.write("half/.env", encrypted_line() + PASSWORD);
    repo.write(".env.enc", PASSWORD);
    repo.write("vault/.env", &sops);
    repo.commit_all("feat: more settings");
    repo.blocks("", "error files/private")
        .says_times("error files/private", 3);
}

#[test]
fn an_ignored_file_warns_only_where_its_like_is_published() {
    let repo = Repo::new();
    repo.write(".gitignore", "dist/\nout/*\nlogs/\nnew/\n*.png\n");
    for path in ["dist/a.js", "out/a/a.js", "logs/.gitkeep", "docs/a.png"] {
        repo.write(path, "old\n");
    }
    repo.run("git add -Af && git commit -qm 'chore: keep'");
    repo.publish("");

    repo.write("new/a.js", "first\n");
    repo.run("git add -Af && git commit -qm 'chore: start'");
    for path in [
        "dist/b/b.js",
        "dist/site.local",
        "docs/b.png",
        "logs/a.log",
        "new/b.js",
        "other/b.png",
        "out/b/b.js",
    ] {
        repo.write(path, path);
    }
    repo.write("dist/key.js", tokens::github());
    repo.run("git add -Af && git commit -qm 'chore: add'");

    repo.check("--only files").finds(&[
        "error files/private new/a.js",
        "error files/private dist/key.js",
        "error files/private dist/site.local",
        "error files/private logs/a.log",
        "error files/private new/b.js",
        "error files/private other/b.png",
        "warning files/private dist/b/b.js",
        "warning files/private docs/b.png",
        "warning files/private out/b/b.js",
    ]);

    repo.run("steward fix");
    repo.passes("").says_times("warning files/private", 3);
}

#[test]
fn personal_excludes_are_not_the_repositorys() {
    let repo = Repo::new();
    repo.write(".git/info/exclude", "*.md\n");
    repo.write("a.md", "a\n");
    repo.run("git add -f a.md && git commit -qm 'docs: a'");

    repo.passes("");
}

#[test]
fn a_conflict_blocks_until_a_commit_resolves_it() {
    let repo = Repo::new();
    repo.commit("a.txt", conflict("ours"), "feat: merge");
    repo.blocks("", "error files/conflict-marker a.txt:2");

    repo.commit("a.txt", "ours\n", "fix: resolve");
    repo.passes("");
}

#[test]
fn a_conflict_is_found_however_the_file_is_saved() {
    let repo = Repo::new();
    let on_first_line = conflict("ours").replace("start\n", "");
    for (index, (_, bytes)) in as_saved(&on_first_line).into_iter().enumerate() {
        repo.write(&format!("{index}.txt"), bytes);
    }

    repo.check("").finds(&[
        "error files/conflict-marker 0.txt:1",
        "error files/conflict-marker 1.txt:1",
        "error files/conflict-marker 2.txt:1",
        "error files/conflict-marker 3.txt:1",
        "error files/conflict-marker 4.txt:1",
    ]);
}

#[test]
fn what_only_looks_like_a_conflict_does_not_block() {
    let repo = Repo::new();
    repo.write(
        "heading.rst",
        "Heading\n=======\n\n>>>>>>> a deeply quoted reply\n",
    );
    repo.write(
        "edit.txt",
        conflict("old")
            .replace("HEAD", "SEARCH")
            .replace("topic", "REPLACE"),
    );
    repo.write("guide.md", format!("```\n{}```\n", conflict("ours")));
    repo.write("half.txt", format!("ours\n{} topic\n", ">".repeat(7)));

    repo.check("").exits(0).finds(&[
        "warning files/conflict-marker guide.md:3",
        "warning files/conflict-marker half.txt:2",
    ]);
}

#[test]
fn a_large_file_warns_once() {
    let repo = Repo::with("[files]\nmax-size = \"2 KB\"\n");
    repo.write("fits.bin", "x".repeat(2000));
    repo.commit("big.bin", "x".repeat(2001), "feat: big");
    repo.passes("")
        .says("warning files/large big.bin")
        .lacks("fits.bin");

    repo.commit("big.bin", "y".repeat(3000), "feat: bigger");
    repo.passes("").lacks("warning");

    repo.run("git mv big.bin moved.bin && git commit -qm 'chore: move'");
    repo.passes("").lacks("warning");
}
