//! Getting what a workflow's checkout left out.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::ci::github::event::Event;
use crate::git::{Oid, Repo};
use crate::scope::approvals;

pub struct Checkout<'a> {
    pub repo: Repo,
    event: &'a Event,
    may_fetch: bool,
    /// Why a fetch failed, which matters only if something is then missing.
    pub trouble: Option<String>,
}

impl<'a> Checkout<'a> {
    pub fn open(event: &'a Event, may_fetch: bool) -> Result<Self> {
        Ok(Self {
            repo: Repo::discover()?,
            event,
            may_fetch,
            trouble: None,
        })
    }

    fn header_key(&self) -> Option<String> {
        Some(format!("http.{}/.extraheader", self.event.server.as_ref()?))
    }

    /// Unless told not to, `actions/checkout` leaves its token in git's settings.
    pub fn holds_credentials(&self) -> bool {
        self.header_key()
            .is_some_and(|key| self.repo.setting(&key).is_some())
    }

    /// Where `origin` is on the web, if that is on this server.
    pub fn site(&self) -> Option<String> {
        let (server, url) = (
            self.event.server.as_ref()?,
            self.repo.remote_urls("origin", "url").pop()?,
        );
        let name = url
            .strip_prefix(server)?
            .strip_prefix('/')?
            .trim_end_matches(".git");
        Some(format!("{server}/{}", crate::text::url_path(name)))
    }

    fn fetch(&mut self, refspecs: &[String]) -> Result<()> {
        if self.may_fetch && self.repo.remotes().iter().any(|remote| remote == "origin") {
            let header = |token| {
                format!(
                    "Authorization: basic {}",
                    BASE64_STANDARD.encode(format!("x-access-token:{token}"))
                )
            };
            let login = self
                .header_key()
                .zip(self.event.token.as_ref().map(header))
                .filter(|_| !self.holds_credentials());
            let failure = self.repo.fetch_unattended(refspecs, login).err();
            self.trouble = self
                .trouble
                .take()
                .or(failure.map(|error| format!("fetching more failed: {error:#}")));
            self.repo = Repo::discover()?;
        }
        Ok(())
    }

    /// Every branch, with all of its history, as `fetch-depth: 0` gives.
    pub fn deepen(&mut self) -> Result<()> {
        let is_whole = self.repo.shallow_boundary().next().is_none()
            && self.repo.refs("refs/remotes/origin/")?.len() > 1;
        if is_whole {
            Ok(())
        } else {
            self.fetch(&["+refs/heads/*:refs/remotes/origin/*".into()])
        }
    }

    /// A commit that no branch has: a fork's head, or the tip before a forced push.
    pub fn obtain(&mut self, commit: Oid, pull: Option<u64>) -> Result<()> {
        for source in pull
            .map(|number| format!("refs/pull/{number}/head"))
            .into_iter()
            .chain([commit.to_string()])
        {
            if !self.repo.has(commit) {
                self.fetch(&[source])?;
            }
        }
        Ok(())
    }

    pub fn obtain_approvals(&mut self) -> Result<()> {
        self.fetch(&[format!("{0}*:{0}*", approvals::FOLDER)])
    }
}
