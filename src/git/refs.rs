//! Refs, here and on remotes.

use anyhow::{Context, Result, anyhow};

use super::command::Git;
use super::{Oid, Repo, parse_id};

#[derive(Clone, Debug)]
pub struct Ref {
    pub name: String,
    pub id: Oid,
}

/// Reads lines of `ID<tab>NAME`.
fn parse_listing(listing: &str) -> Vec<Ref> {
    let parse = |line: &str| {
        let (id, name) = line.split_once('\t')?;
        Some(Ref {
            name: name.to_owned(),
            id: parse_id(id)?,
        })
    };
    listing.lines().filter_map(parse).collect()
}

impl Repo {
    /// gix lists no refs from a reftable, and reports no error.
    fn refs_need_git(&self) -> bool {
        self.setting("extensions.refStorage")
            .is_some_and(|storage| storage != "files")
    }

    /// The refs in `folder`, which ends in `/`. Symbolic ones only repeat another, and are left out.
    pub fn refs(&self, folder: &str) -> Result<Vec<Ref>> {
        if self.refs_need_git() {
            let format = "--format=%(if)%(symref)%(then)%(else)%(objectname)%09%(refname)%(end)";
            return Ok(parse_listing(
                &self.git().args(["for-each-ref", format, folder]).text()?,
            ));
        }
        let store = self
            .gix()
            .references()
            .context("cannot list refs; run `git fsck`")?;
        // As in git, a file that is not a ref is passed over.
        let listed = store
            .prefixed(folder)
            .context("cannot list refs; run `git fsck`")?
            .flatten();
        Ok(listed
            .filter_map(|found| {
                Some(Ref {
                    name: found.name().as_bstr().to_string(),
                    id: found.try_id()?.detach(),
                })
            })
            .collect())
    }

    /// What a ref holds, by its full name.
    pub fn find_ref(&self, name: &str) -> Option<Oid> {
        if self.refs_need_git() {
            return self
                .git()
                .args(["show-ref", "--verify", "--hash", name])
                .id()
                .ok();
        }
        let mut found = self.gix().try_find_reference(name).ok()??;
        (found.name().as_bstr() == name)
            .then(|| found.follow_to_object().ok())
            .flatten()
            .map(|id| id.detach())
    }

    /// None before the first commit.
    pub fn head(&self) -> Result<Option<Oid>> {
        if self.refs_need_git() {
            return Ok(self.find_ref("HEAD"));
        }
        let head = self
            .gix()
            .head()
            .context("cannot read HEAD; see what `git status` says")?;
        Ok(head.id().map(|id| id.detach()))
    }

    /// The full name of the checked-out branch.
    pub fn head_branch(&self) -> Option<String> {
        if self.refs_need_git() {
            return self.git().args(["symbolic-ref", "-q", "HEAD"]).text().ok();
        }
        self.gix()
            .head_name()
            .ok()?
            .map(|name| name.as_bstr().to_string())
    }

    /// The parents that the next commit will have.
    pub fn next_parents(&self) -> Result<Vec<Oid>> {
        let merging = std::fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        Ok(self
            .head()?
            .into_iter()
            .chain(merging.lines().filter_map(parse_id))
            .collect())
    }

    /// A revision as a person typed it, read by git's own rules.
    pub fn resolve(&self, revision: &str) -> Result<Oid> {
        let output = self
            .git()
            .args([
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                revision,
            ])
            .attempt(&[])?;
        parse_id(String::from_utf8_lossy(&output.stdout).trim()).filter(|&id| self.has(id)).ok_or_else(|| {
            let cure = match self.shallow.is_empty() {
                true => "check the spelling, or run `git fetch`",
                false => "this clone is shallow, so run `git fetch --unshallow` (in Actions, set `fetch-depth: 0`)",
            };
            anyhow!("`{revision}` is not a revision in this repository; {cure}")
        })
    }

    pub fn resolve_commit(&self, revision: &str) -> Result<Oid> {
        self.as_commit(self.resolve(revision)?).with_context(|| {
            format!("`{revision}` is not a commit; name a branch, a tag or a commit id")
        })
    }

    /// The full name of the ref that a revision names, if it names one.
    pub fn full_name(&self, revision: &str) -> Option<String> {
        let name = self
            .git()
            .args([
                "rev-parse",
                "--verify",
                "--symbolic-full-name",
                "--end-of-options",
                revision,
            ])
            .text();
        name.ok().filter(|name| name.starts_with("refs/"))
    }

    pub fn remotes(&self) -> Vec<String> {
        self.gix()
            .remote_names()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// A remote's `url` or `pushurl` values, as configured.
    pub fn remote_urls(&self, remote: &str, key: &str) -> Vec<String> {
        let config = self.gix().config_snapshot();
        let urls = config.plumbing().strings_by("remote", remote, key);
        urls.unwrap_or_default()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The URL that git would hand to the pre-push hook.
    pub fn push_url(&self, remote: &str) -> Result<String> {
        self.git()
            .args(["remote", "get-url", "--push", "--", remote])
            .text()
    }

    /// Connects to `url` and lists its refs. Git's complaint is dropped, as it may quote a password.
    pub fn ask_remote(&self, url: &str) -> Option<Vec<Ref>> {
        self.git()
            .args(["ls-remote", "--", url])
            .text()
            .ok()
            .map(|listing| parse_listing(&listing))
    }
}
