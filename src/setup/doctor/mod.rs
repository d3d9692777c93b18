//! Proving that each gate fires, by running it on a made-up secret and on a clean twin in a throw-away repository.

mod agents;
pub mod failures;
mod git_hooks;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::checks;
use crate::config::{Policy, Reading};
use crate::finding::Severity;
use crate::git::{self, Repo, ScratchRepo};
use crate::memory::{Memory, Timeout};
use crate::process::{self, Ending};
use crate::providers;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(30);
/// What the made-up secret is reported as.
const CODE: &str = "secrets/openrouter";

pub struct Gate {
    pub name: String,
    /// What is installed for it.
    pub files: Vec<String>,
    /// None when it fires.
    pub fault: Option<Fault>,
}

pub struct Fault {
    pub problem: String,
    pub fix: String,
}

impl Fault {
    fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            fix: fix.into(),
        }
    }

    /// From a message that gives its next step after a semicolon.
    fn stated(message: &str) -> Self {
        let (problem, fix) = message.rsplit_once("; ").unwrap_or((message, "mend it"));
        Self::new(problem, fix)
    }
}

#[derive(Default)]
pub struct Diagnosis {
    /// Those that should fire.
    pub gates: Vec<Gate>,
    /// Faults that stop no gate here.
    pub warnings: Vec<Fault>,
}

pub fn examine(repo: &Repo) -> Result<Diagnosis> {
    let mut diagnosis = Diagnosis::default();
    diagnosis.warnings.extend(
        match Policy::on_disk(repo, checks::catalog(), Reading::Strict) {
            Err(error) => Some(Fault::new(
                format!("{error:#}"),
                "mend steward.toml; until then every push of it is blocked",
            )),
            Ok(policy) => (policy
                .config
                .severity_of(&crate::secrets::code("openrouter"), Severity::Error)
                != Some(Severity::Error))
            .then(|| {
                Fault::new(
                    "steward.toml lowers `secrets`, so here a gate that fires will not block one",
                    "remove that line from [severity]",
                )
            }),
        },
    );
    git_hooks::examine(repo, &mut diagnosis)?;
    agents::examine(repo, &mut diagnosis)?;
    let memory = Memory::open(repo, Timeout::Hook)
        .and_then(|memory| memory.map_or(Ok(()), |memory| memory.examine()));
    let providers = providers::all(repo).and_then(|all| {
        all.values()
            .try_for_each(|provider| provider.timeout().map(drop))
    });
    for fault in [memory, providers]
        .into_iter()
        .filter_map(Result::err)
        .map(|error| error.to_string())
    {
        diagnosis.warnings.push(Fault::stated(&fault));
    }
    Ok(diagnosis)
}

/// A file's content with a secret, and without.
fn samples() -> [String; 2] {
    let secret: String = (0..4_u8).map(|part| text::digest([[part]])).collect();
    [format!("sk-or-v1-{secret}\n"), "nothing to see\n".into()]
}

struct Trial {
    /// None if it hung or was killed.
    code: Option<i32>,
    output: String,
}

/// Runs `script` in `practice` with `input`. The variable makes steward's block end a hook, so the user's own part of it does not run.
fn try_in(practice: &ScratchRepo, script: &str, arguments: &[&Path], input: &str) -> Result<Trial> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(input.as_bytes())?;
    let mut command = process::shell(&format!(
        "exec <{}\n{script}",
        text::shell_word(&file.path().to_string_lossy())
    ));
    git::forget_repository(command.arg("sh").args(arguments))
        .current_dir(practice.root())
        .env_remove("STEWARD_SKIP")
        .env("STEWARD_DOCTOR", "1")
        .env("NO_COLOR", "1");
    let finished = process::supervise(command, PATIENCE)?;
    anyhow::ensure!(
        !matches!(finished.ending, Ending::Interrupted),
        "interrupted; run this again when you are ready"
    );
    let code = if let Ending::Exited(status) = finished.ending {
        status.code()
    } else {
        None
    };
    Ok(Trial {
        code,
        output: text::decode(&finished.output).into_owned(),
    })
}

impl Trial {
    fn summary(&self) -> String {
        let ending = self
            .code
            .map_or("did not finish".to_owned(), |code| format!("exited {code}"));
        let said = self
            .output
            .lines()
            .find(|line| !line.trim().is_empty())
            .map(|line| format!(", saying: {}", text::shorten(line, 200)));
        ending + &said.unwrap_or_else(|| " silently".into())
    }
}
