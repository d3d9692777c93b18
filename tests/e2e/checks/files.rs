//! These tests cover private files, conflict markers and large files.

use crate::support::{Repo, as_saved};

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
        ".ENV",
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
