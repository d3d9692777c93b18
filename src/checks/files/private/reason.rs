//! This module says why a path is private, before anything in the file is read.

use std::fmt;

use anyhow::Result;

use super::names::{self, EnvName};
use crate::config::Config;
use crate::git::{Change, Ignores};
use crate::hosts;

/// A `Reason` says why a file is private.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Denied,
    LocalEnvFile,
    /// The file is an environment file of a kind that many projects share.
    SharedEnvFile,
    PersonalAgentFile,
    Ignored {
        pattern: String,
    },
}

impl Reason {
    /// Returns why the file of `change` is private, if it is.
    pub fn of(change: &Change, config: &Config, ignores: &mut Ignores<'_>) -> Result<Option<Self>> {
        let path = &change.path;
        if config.files.deny.matches(path) {
            return Ok(Some(Self::Denied));
        }
        if hosts::personal_files().any(|file| path.ends_with(file)) {
            return Ok(Some(Self::PersonalAgentFile));
        }

        let name = path.lower_name();
        if names::is_added_by_force_on_purpose(&name) {
            return Ok(None);
        }

        // A link holds only the path of the real file.
        let env_name = if change.is_link {
            None
        } else {
            EnvName::of(&name)
        };
        match env_name {
            Some(EnvName::Local) => return Ok(Some(Self::LocalEnvFile)),
            // `.env*` covers an encrypted file too, which is then added by force on purpose.
            Some(EnvName::Cipher) => return Ok(Some(Self::SharedEnvFile)),
            Some(EnvName::Mode | EnvName::Example) | None => {}
        }

        Ok(match ignores.excluding_pattern(path)? {
            Some(pattern) => Some(Self::Ignored { pattern }),
            None => env_name.map(|_| Self::SharedEnvFile),
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Denied => formatter.write_str("`[files] deny` in steward.toml lists this file"),
            Self::LocalEnvFile => formatter
                .write_str("an environment file, which holds one machine's settings and secrets"),
            Self::SharedEnvFile => formatter.write_str("an environment file"),
            Self::PersonalAgentFile => {
                formatter.write_str("an agent's file for one person or session")
            }
            Self::Ignored { pattern } => write!(
                formatter,
                "the repository's .gitignore excludes this file (`{pattern}`)"
            ),
        }
    }
}
