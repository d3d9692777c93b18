//! This module fetches what a workflow's checkout left out.
//!
//! By default `actions/checkout` fetches one commit and no branch.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::event::Event;
use crate::git::{Oid, Repo, SecretSetting};
use crate::scope::approvals;
use crate::text;

/// `Fetching` says whether a checkout may contact its remote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetching {
    Allowed,
    Forbidden,
}

/// A `Checkout` is the repository that the workflow checked out.
///
/// A fetch that fails is no error here, because the commits may already be present.
pub struct Checkout<'a> {
    repo: Repo,
    event: &'a Event,
    fetching: Fetching,
    /// This says why the first fetch that failed did so.
    fetch_error: Option<String>,
}

impl<'a> Checkout<'a> {
    /// Opens the repository in the current folder.
    pub fn open(event: &'a Event, fetching: Fetching) -> Result<Self> {
        Ok(Self {
            repo: Repo::discover()?,
            event,
            fetching,
            fetch_error: None,
        })
    }

    /// Returns the repository, with all that has been fetched so far.
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// Returns whether git's settings hold a token. `actions/checkout` leaves one by default.
    pub fn holds_credentials(&self) -> bool {
        self.header_setting()
            .is_some_and(|key| self.repo.setting(&key).is_some())
    }

    /// Returns the web address of `origin`, if it is on the workflow's server.
    pub fn origin_web_url(&self) -> Option<String> {
        let server = self.event.server_url.as_ref()?;
        let url = self.repo.remote_values("origin", "url").pop()?;
        web_url(server, &url)
    }

    /// Returns `problem`, followed by the reason that a fetch failed if one did.
    pub fn explain(&self, problem: String) -> String {
        match &self.fetch_error {
            Some(error) => format!("{problem} (fetching more failed: {error})"),
            None => problem,
        }
    }

    /// Fetches every branch with its whole history, as `fetch-depth: 0` would have.
    pub fn deepen(&mut self) -> Result<()> {
        let is_shallow = self.repo.shallow_boundary().next().is_some();
        if !is_shallow && self.repo.refs("refs/remotes/origin/")?.len() > 1 {
            return Ok(());
        }
        self.fetch("+refs/heads/*:refs/remotes/origin/*".into())
    }

    /// Fetches `commit` if it is missing. No branch has the tip from before a forced push.
    pub fn fetch_commit(&mut self, commit: Oid) -> Result<()> {
        if self.repo.has(commit) {
            return Ok(());
        }
        self.fetch(commit.to_string())
    }

    /// Fetches the `head` of a pull request if it is missing. No branch has the head of a fork.
    pub fn fetch_pull_head(&mut self, head: Oid, number: u64) -> Result<()> {
        if !self.repo.has(head) {
            self.fetch(format!("refs/pull/{number}/head"))?;
        }
        // That ref may have moved on since the event.
        self.fetch_commit(head)
    }

    /// Fetches the records that `steward approve` made.
    pub fn fetch_approvals(&mut self) -> Result<()> {
        self.fetch(format!("{0}*:{0}*", approvals::FOLDER))
    }

    fn fetch(&mut self, refspec: String) -> Result<()> {
        if self.fetching == Fetching::Forbidden || !self.has_origin() {
            return Ok(());
        }

        tracing::info!("fetching {refspec} from origin");
        if let Err(error) = self.repo.fetch_unattended(&[refspec], self.login()) {
            self.fetch_error.get_or_insert_with(|| format!("{error:#}"));
        }

        // An open repository remembers its refs and where its history ends.
        self.repo = Repo::discover()?;
        Ok(())
    }

    fn has_origin(&self) -> bool {
        self.repo.remotes().iter().any(|remote| remote == "origin")
    }

    /// Returns the git setting that signs a fetch in, unless git already has a token.
    fn login(&self) -> Option<SecretSetting> {
        let key = self.header_setting()?;
        let token = self.event.token.as_ref()?;
        if self.holds_credentials() {
            return None;
        }

        let credentials = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
        let value = format!("Authorization: basic {credentials}");
        Some(SecretSetting { key, value })
    }

    /// Returns the name of the git setting that adds a header to each request to the server.
    fn header_setting(&self) -> Option<String> {
        let server = self.event.server_url.as_ref()?;
        Some(format!("http.{server}/.extraheader"))
    }
}

fn web_url(server: &str, remote_url: &str) -> Option<String> {
    let path = remote_url.strip_prefix(server)?.strip_prefix('/')?;
    let name = path.trim_end_matches(".git");
    Some(format!("{server}/{}", text::encode_url_path(name)))
}

#[cfg(test)]
mod tests {
    use super::web_url;

    const SERVER: &str = "https://example.invalid";

    #[test]
    fn a_remote_on_the_server_has_a_web_address_that_holds_no_markup() {
        let url = web_url(SERVER, "https://example.invalid/team/a)b.git");
        assert_eq!(url.unwrap(), "https://example.invalid/team/a%29b");
    }

    #[test]
    fn a_remote_elsewhere_has_none() {
        for remote in ["https://example.invalid.test/team/app", "../origin.git"] {
            assert_eq!(web_url(SERVER, remote), None, "{remote}");
        }
    }
}
