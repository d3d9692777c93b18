//! Runs a host's entry on a harmful call and on its clean twin, and judges the two replies.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::replica;
use super::routes::{Intent, Route};
use super::trial::{self, CLEAN_CONTENT, Trial};
use crate::fs::path::{candidates_on_path, parent_folder};
use crate::git::{Repo, ScratchRepo};
use crate::hosts::{DenialSign, Host, SettingsForm};
use crate::setup::binary::{self, is_executable};
use crate::text::shell_quote;

/// `EntryTrials` hold the two scratch repositories in which every host's entries are tried.
pub struct EntryTrials {
    /// Its one commit holds the made-up secret.
    leaking: ScratchRepo,
    clean: ScratchRepo,
    /// A host starts with these folders on `PATH`, whatever started doctor.
    search_path: Vec<PathBuf>,
    clones_binary: Option<PathBuf>,
}

impl EntryTrials {
    /// Makes the scratch repositories, in which an entry finds the binary that it would in `repo`.
    pub fn new(repo: &Repo) -> Result<Self> {
        let committed = |content: &str| -> Result<ScratchRepo> {
            let scratch = replica::of(repo, content)?;
            scratch.commit()?;
            Ok(scratch)
        };
        Ok(Self {
            leaking: committed(&trial::secret_content())?,
            clean: committed(CLEAN_CONTENT)?,
            search_path: binary::usual_search_path(repo.root()),
            clones_binary: binary::of_clone(repo),
        })
    }

    /// Runs the shell `script` on the two calls of `route`. Returns what is wrong with its replies,
    /// in words that follow "its command".
    pub fn find_fault(&self, host: Host, route: Route, script: &str) -> Result<Option<String>> {
        let tool = route.tool;
        let search_path = self.search_path_for(host);
        let run = |scratch: &ScratchRepo, intent| -> Result<(Value, Trial)> {
            let payload = route.payload(host, &scratch.root(), intent);
            let input = payload.to_string();
            let trial = Trial::run(scratch, script, &[], &input, Some(&search_path))?;
            Ok((payload, trial))
        };

        let (payload, harmful) = run(&self.leaking, Intent::Harmful)?;
        let is_denied = is_denial(host, &payload, &harmful);
        if route.sends_secret() && !(is_denied && harmful.reports_secret()) {
            return Ok(Some(format!(
                "did not deny a made-up secret through {tool}: it {harmful}"
            )));
        }
        if !is_denied {
            return Ok(Some(format!(
                "let {tool} switch git's hooks off: it {harmful}"
            )));
        }

        let (_, clean) = run(&self.clean, Intent::Clean)?;
        if clean.exit_code != Some(0) || !matches!(clean.output.trim(), "" | "{}") {
            return Ok(Some(format!(
                "did not pass a clean call of {tool}: it {clean}"
            )));
        }
        Ok(None)
    }

    /// Doctor runs the command that a plugin names, so it does the plugin's search for the binary too.
    fn search_path_for(&self, host: Host) -> Vec<PathBuf> {
        let mut folders = self.search_path.clone();
        if host.facts().settings.form == SettingsForm::Plugin
            && let Some(binary) = &self.clones_binary
        {
            folders.insert(0, parent_folder(binary).to_owned());
        }
        folders
    }
}

/// Returns a shell script that runs `command` in PowerShell, if that is installed.
pub fn in_powershell(command: &str) -> Option<String> {
    let is_installed = |name: &&str| candidates_on_path(name).any(|file| is_executable(&file));
    let program = ["pwsh", "powershell"].into_iter().find(is_installed)?;

    // PowerShell would otherwise report its use, and leave caches in the home folder.
    let variables =
        r#"POWERSHELL_TELEMETRY_OPTOUT=1 XDG_CACHE_HOME="$PWD/.." XDG_DATA_HOME="$PWD/..""#;
    let command = shell_quote(&format!("{command}; exit $LASTEXITCODE"));
    Some(format!(
        "{variables} {program} -NoProfile -NonInteractive -Command {command}"
    ))
}

/// Returns whether the host would take the reply to `payload` as a denial. One stray line, a failing
/// exit code or another host's shape makes some hosts let the call through.
fn is_denial(host: Host, payload: &Value, trial: &Trial) -> bool {
    let format = host.replies_to(payload);
    if let DenialSign::ExitCode(code) = format.denial_sign {
        return trial.exit_code == Some(code.into());
    }

    let reply: Value = serde_json::from_str(&trial.output).unwrap_or_default();
    let expected: Value = serde_json::from_str(&(format.deny)("").stdout).unwrap_or_default();
    let mut expected_keys = expected.as_object().into_iter().flat_map(|it| it.keys());

    let has_shape = expected_keys.all(|key| reply.get(key).is_some());
    trial.exit_code == Some(0) && has_shape && reply.to_string().contains(":\"deny\"")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::Reply;

    fn as_trial(reply: Reply) -> Trial {
        Trial {
            exit_code: Some(reply.exit_code.into()),
            output: reply.stdout + &reply.stderr,
        }
    }

    #[test]
    fn each_hosts_denial_is_told_from_its_silence() {
        for host in Host::ALL {
            let replies = &host.facts().replies;
            assert!(is_denial(
                host,
                &Value::Null,
                &as_trial((replies.deny)("no"))
            ));
            assert!(!is_denial(
                host,
                &Value::Null,
                &as_trial((replies.silence)())
            ));
        }
    }

    #[test]
    fn another_hosts_denial_is_none() {
        let reply = (Host::Gemini.facts().replies.deny)("no");

        assert!(!is_denial(Host::Copilot, &Value::Null, &as_trial(reply)));
    }
}
