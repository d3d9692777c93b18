//! This module weighs a private path against what its file holds, and what is published beside it.

use anyhow::Result;

use super::content::Content;
use super::names::{self, EnvName};
use super::published::Published;
use super::reason::Reason;
use crate::checks::files::codes::PRIVATE;
use crate::config::Config;
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::git::{Change, Ignores, Oid, Repo};

/// A `Ruling` is why one version of a file is reported, and how severely.
#[derive(Debug)]
pub struct Ruling {
    pub reason: Reason,
    pub severity: Severity,
    message: String,
}

impl Ruling {
    /// Returns the finding for the file at `path`, which has no advice yet.
    pub fn finding(&self, path: &RepoPath) -> Finding {
        Finding::new(PRIVATE, path.bytes(), self.message.clone(), String::new())
            .with_severity(self.severity)
            .at(path, None)
    }
}

/// A `Judge` gives rulings under the `.gitignore` files of one tree.
pub struct Judge<'a> {
    pub repo: &'a Repo,
    pub config: &'a Config,
    pub ignores: Ignores<'a>,
    pub published: Published<'a>,
}

impl Judge<'_> {
    /// Returns the ruling on `blob` at the path of `change`, or `None` if it may be shared.
    pub fn ruling(&mut self, change: &Change, blob: Oid) -> Result<Option<Ruling>> {
        let Some(reason) = Reason::of(change, self.config, &mut self.ignores)? else {
            return Ok(None);
        };
        let ruling = |severity, detail: &str| {
            Ok(Some(Ruling {
                message: format!("{reason}{detail}"),
                reason: reason.clone(),
                severity,
            }))
        };
        if reason == Reason::Denied {
            return ruling(Severity::Error, "");
        }

        let path = &change.path;
        let content = Content::read(self.repo, self.config, path, blob)?;
        let may_be_shared = self.may_be_shared(path, &reason)?;
        let claims_cipher = EnvName::of(&path.lower_name()) == Some(EnvName::Cipher);

        match content {
            Content::Encrypted => Ok(None),
            _ if !may_be_shared => ruling(Severity::Error, ""),
            Content::Secret { line } => {
                ruling(Severity::Error, &format!(", with a secret on line {line}"))
            }
            Content::Plain | Content::Unreadable if claims_cipher => ruling(
                Severity::Warning,
                ", which is not encrypted in any way that steward knows",
            ),
            Content::Unreadable => {
                ruling(Severity::Error, ", and it cannot be searched for secrets")
            }
            Content::Plain if reason == Reason::SharedEnvFile => ruling(
                Severity::Warning,
                ", which should hold only shared defaults",
            ),
            Content::Plain => ruling(Severity::Warning, ", though others like it are published"),
        }
    }

    /// Returns whether a team may well mean to share the file, as long as it holds no secret.
    fn may_be_shared(&mut self, path: &RepoPath, reason: &Reason) -> Result<bool> {
        match reason {
            Reason::SharedEnvFile => Ok(true),
            Reason::Ignored { pattern } if !names::is_local(&path.lower_name()) => self
                .published
                .has_precedent(path, pattern, &mut self.ignores),
            _ => Ok(false),
        }
    }
}
