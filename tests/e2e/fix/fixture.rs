//! This module holds what the tests of `steward fix` share.

use crate::support::{Output, Repo};

/// This policy asks for conventional commits, and forbids one trailer.
pub const POLICY: &str = "[commit]\nformats = ['conventional']\nforbid-trailers = ['Co-Authored-By']\nmax-subject = 50\n";

/// This message has the forbidden trailer.
pub const WITH_TRAILER: &str = "feat: two\n\nCo-Authored-By: Agent <agent@example.invalid>\n";

impl Repo {
    /// Runs `steward fix`, and asserts that it leaves nothing that blocks a push.
    #[track_caller]
    pub fn fixes(&self, arguments: &str) -> Output {
        self.sh(&format!("steward fix {arguments}")).exits(0)
    }

    /// Asserts that `steward fix` refuses with `words`, and moves nothing.
    #[track_caller]
    pub fn refuses_fix(&self, arguments: &str, words: &str) -> Output {
        let before = self.git_state();
        let output = self
            .sh(&format!("steward fix {arguments}"))
            .exits(2)
            .says(words);
        assert_eq!(self.git_state(), before);
        output
    }

    /// Returns the refs, what is checked out, and the staged and unstaged changes.
    pub fn git_state(&self) -> String {
        self.run(
            "git for-each-ref && git rev-parse HEAD --symbolic-full-name HEAD &&
             git status --porcelain && git diff && git diff --cached",
        )
    }

    /// Returns the id of `revision`.
    #[track_caller]
    pub fn id(&self, revision: &str) -> String {
        self.run(&format!("git rev-parse {revision}"))
    }

    /// Returns the subjects of the commits that `origin/master` lacks, oldest first.
    pub fn unpushed_subjects(&self) -> Vec<String> {
        let log = self.run("git log --reverse --format=%s origin/master..HEAD");
        log.lines().map(str::to_owned).collect()
    }

    /// Returns whether any object of `origin` holds `text`.
    pub fn origin_holds(&self, text: &str) -> bool {
        let objects = self.run("git -C ../origin.git cat-file --batch-all-objects --batch");
        objects.contains(text)
    }
}

/// Makes a repository with three unpushed commits, and returns the id of the middle one.
pub fn three_commits(middle_message: &str) -> (Repo, String) {
    let repo = Repo::with(POLICY);
    repo.commit("one.txt", "1\n", "feat: one");
    let middle = repo.commit("two.txt", "2\n", middle_message);
    repo.commit("three.txt", "3\n", "feat: three");
    (repo, middle)
}
