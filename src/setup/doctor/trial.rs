//! Runs a gate in a scratch repository, on a made-up secret and on a clean change.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Result, bail};
use tempfile::NamedTempFile;

use crate::finding::Code;
use crate::git::{self, ScratchRepo};
use crate::process::{self, Termination};
use crate::{hosts, secrets, text};

/// This is the content of a file that no gate should mind.
pub const CLEAN_CONTENT: &str = "nothing to see\n";

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_QUOTED_CHARS: usize = 200;

/// `Trials` are the two runs of one gate.
pub struct Trials {
    /// The gate should block this one.
    pub secret: Trial,
    /// The gate should let this one through.
    pub clean: Trial,
}

/// A `Trial` is one run of a gate. Its output is not redacted, so it has no `Debug`.
pub struct Trial {
    /// This is `None` if the gate hung or was killed.
    pub exit_code: Option<i32>,
    /// This holds both standard output and standard error.
    pub output: String,
}

/// Returns the code under which the made-up secret is reported.
pub fn secret_code() -> Code {
    secrets::code("openrouter")
}

/// Returns the content of a file that holds the made-up secret.
pub fn secret_content() -> String {
    // The key is put together here, so that steward's own source holds none.
    let key: String = (0..4_u8).map(|part| text::digest([[part]])).collect();
    format!("sk-or-v1-{key}\n")
}

impl Trials {
    /// Calls `try_content` with a file's content that holds a secret, and with one that does not.
    pub fn run(try_content: impl Fn(&str) -> Result<Trial>) -> Result<Self> {
        Ok(Self {
            secret: try_content(&secret_content())?,
            clean: try_content(CLEAN_CONTENT)?,
        })
    }
}

impl Trial {
    /// Runs the shell `script` in `scratch`, with `arguments` and with `input` on standard input.
    ///
    /// It inherits `PATH`, unless it is given a `search_path`.
    pub fn run(
        scratch: &ScratchRepo,
        script: &str,
        arguments: &[&Path],
        input: &str,
        search_path: Option<&[PathBuf]>,
    ) -> Result<Self> {
        let mut input_file = NamedTempFile::new()?;
        input_file.write_all(input.as_bytes())?;
        let input_path = text::quote_path(input_file.path());

        let script = format!("exec <{input_path}\n{script}");
        let mut command = process::shell_with_paths(&script, arguments);
        git::clear_repository_variables(&mut command)
            .current_dir(scratch.root())
            .env_remove("STEWARD_SKIP")
            // A log would be mixed into the reply, which a host reads from its own stream.
            .env_remove("STEWARD_LOG")
            // This makes steward's block end a git hook, so that the user's part does not run.
            .env("STEWARD_DOCTOR", "1")
            .env("NO_COLOR", "1");
        if let Some(folders) = search_path {
            command.env("PATH", env::join_paths(folders)?);
        }

        // An entry would go to that folder to look for steward.
        for facts in hosts::all() {
            if let Some(variable) = facts.settings.start_folder_variable {
                command.env_remove(variable);
            }
        }

        let finished = process::supervise(command, TIMEOUT)?;
        let exit_code = match finished.termination {
            Termination::Interrupted => bail!("interrupted; run this again when you are ready"),
            Termination::Exited(status) => status.code(),
            Termination::TimedOut => None,
        };
        Ok(Self {
            exit_code,
            output: text::decode(&finished.output).into_owned(),
        })
    }

    /// Returns whether the gate reported the made-up secret.
    pub fn reports_secret(&self) -> bool {
        self.output.contains(&secret_code().to_string())
    }
}

/// Completes a sentence that starts with "it", such as "it exited 1, saying: ...".
impl fmt::Display for Trial {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit_code {
            Some(code) => write!(formatter, "exited {code}")?,
            None => write!(formatter, "did not finish")?,
        }

        let Some(line) = self.output.lines().find(|line| !line.trim().is_empty()) else {
            return write!(formatter, " silently");
        };
        let quoted = text::shorten(line, MAX_QUOTED_CHARS);
        write!(formatter, ", saying: {quoted}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(exit_code: Option<i32>, output: &str) -> String {
        let output = output.to_owned();
        Trial { exit_code, output }.to_string()
    }

    #[test]
    fn a_trial_is_described_by_its_ending_and_its_first_line() {
        assert_eq!(describe(Some(1), "\nno\nmore"), "exited 1, saying: no");
        assert_eq!(describe(None, " \n"), "did not finish silently");
    }
}
