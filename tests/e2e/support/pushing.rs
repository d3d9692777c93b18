//! Pushes with the real git, and asserts what steward made of it.

use super::output::Output;
use super::repo::Repo;

impl Repo {
    /// Pushes, and asserts that steward let the push through.
    #[track_caller]
    pub fn passes(&self, arguments: &str) -> Output {
        self.sh(&format!("git push {arguments}"))
            .exits(0)
            .says("steward: ok")
    }

    /// Pushes, and asserts that steward blocked the push with `code` and that the remote did not move.
    #[track_caller]
    pub fn blocks(&self, arguments: &str, code: &str) -> Output {
        let before = self.remote_refs();

        let output = self
            .sh(&format!("git push {arguments}"))
            .exits(1)
            .says("steward: push blocked")
            .says(code);

        assert_eq!(self.remote_refs(), before, "the remote moved");
        output
    }

    /// Pushes with no hook, as someone without steward would.
    #[track_caller]
    pub fn publish(&self, arguments: &str) {
        self.run(&format!("git push -q --no-verify {arguments}"));
    }

    /// Commits and publishes whatever is changed, so that its findings are pre-existing.
    #[track_caller]
    pub fn settle(&self) {
        self.commit_all("chore: settle");
        self.publish("origin master");
    }

    /// Returns every ref of `origin`, with its commit.
    pub fn remote_refs(&self) -> String {
        self.run("git --git-dir=\"$HOME/../origin.git\" for-each-ref")
    }
}
