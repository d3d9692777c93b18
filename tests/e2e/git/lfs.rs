//! These tests cover Git LFS, which needs the pre-push hook too.

use super::project::GITHUB;
use crate::support::{Repo, tokens};

/// Returns how many large files `origin` has received.
fn count_uploads(repo: &Repo) -> usize {
    let files = repo.run("find ../origin.git -path '*/lfs/objects/*' -type f");
    files.lines().count()
}

#[test]
#[ignore = "needs git-lfs; .ci/run runs it"]
fn large_files_are_built_and_uploaded_whichever_hook_was_installed_first() {
    for install in [
        "git lfs install --local && steward install",
        "steward install && git lfs install --local --force && steward install",
        "steward install && ! git lfs install --local",
    ] {
        let repo = Repo::empty();
        repo.run(&format!("{install} && git lfs track '*.bin'"));
        repo.write("steward.toml", "[[build]]\nrun = \"grep -q whole a.bin\"\n");
        repo.write("a.bin", "whole\n");

        repo.commit("key.txt", tokens::github(), "feat: a");
        repo.blocks("origin master", GITHUB);
        assert_eq!(count_uploads(&repo), 0, "{install}");

        // With an edit on disk, the build needs a checkout of its own that has the large file.
        repo.run("echo clean > key.txt && git commit -qa --amend --no-edit");
        repo.write("a.bin", "edited\n");
        repo.passes("origin master").says("build)");
        assert_eq!(count_uploads(&repo), 1, "{install}");
    }
}
