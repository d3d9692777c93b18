//! Runs the commands of `[[forest.health]]`.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::config::{Config, HealthCommand};
use crate::process::{self, Termination};
use crate::secrets::Redactor;
use crate::{git, text};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_OUTPUT_LENGTH: usize = 200;

/// `HealthStatus` says how a health command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HealthStatus {
    /// It exited with 0.
    Passed,
    /// It exited with another code, or a signal ended it.
    Failed,
    /// Steward stopped it at its timeout.
    TimedOut,
    /// It did not run, because the clone is not trusted.
    Skipped,
}

impl HealthStatus {
    /// Returns the word that reports and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::TimedOut => "timed-out",
            Self::Skipped => "skipped",
        }
    }
}

/// `HealthResult` is the result of one health command.
#[derive(Debug)]
pub struct HealthResult {
    /// This is the name that `steward.toml` gives to the command.
    pub name: String,
    /// This says how the command ended.
    pub status: HealthStatus,
    /// This is the last line that the command printed, redacted, or why it was skipped.
    pub output: String,
}

impl HealthResult {
    /// Runs `health` in `root`.
    pub(super) fn run(root: &Path, config: &Config, health: &HealthCommand) -> Result<Self> {
        tracing::info!("running the health command `{}`", health.name);
        let mut command = process::shell(&health.run);
        git::clear_repository_variables(&mut command).current_dir(root);

        let timeout = health.timeout.map_or(DEFAULT_TIMEOUT, |span| span.0);
        let finished = process::supervise(command, timeout)?;
        let status = match finished.termination {
            Termination::Exited(status) if status.success() => HealthStatus::Passed,
            Termination::Exited(_) => HealthStatus::Failed,
            Termination::TimedOut => HealthStatus::TimedOut,
            Termination::Interrupted => bail!("interrupted; run this again when you are ready"),
        };

        Ok(Self {
            name: health.name.clone(),
            status,
            output: redacted_last_line(&finished.output, root, config),
        })
    }

    /// Returns the result for a clone that may not run the commands in `steward.toml`.
    pub(super) fn untrusted(health: &HealthCommand) -> Self {
        tracing::info!(
            "skipping the health command `{}` in an untrusted clone",
            health.name
        );
        Self {
            name: health.name.clone(),
            status: HealthStatus::Skipped,
            output: "this clone is not trusted to run commands; run `steward install`".to_owned(),
        }
    }
}

fn redacted_last_line(output: &[u8], root: &Path, config: &Config) -> String {
    let known_secrets =
        Redactor::secrets_in_environment().chain(Redactor::secrets_in_env_files(root));
    let redactor = Redactor::new(config.secrets.pattern.clone(), known_secrets);

    // All of the output is redacted before it is cut, since part of a secret is not recognised.
    let output = redactor.redact(&text::decode(&strip_ansi_escapes::strip(output)));
    let last_line = output.trim_end().lines().next_back().unwrap_or_default();
    text::shorten(last_line, MAX_OUTPUT_LENGTH)
}
