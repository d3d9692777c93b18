//! Tests whether each gate fires.
//!
//! Each gate is run in a scratch repository, once on a made-up secret and once on a clean change.
//! What stops a gate is a failure. Anything else that is wrong with the install is a warning.

mod agents;
mod diagnosis;
mod entry_trials;
pub mod failures;
mod git_hooks;
mod host_settings;
mod marketplace;
pub mod matchers;
mod replica;
mod routes;
mod trial;
pub mod weakening;

use anyhow::Result;

pub use diagnosis::{Defect, Diagnosis, GateStatus};

use crate::config::{Policy, Strictness};
use crate::finding::Severity;
use crate::git::Repo;
use crate::memory::{BusyTimeout, Memory};
use crate::text::shell_quote;
use crate::{checks, providers};

/// Tests every gate of `repo`, and looks over the rest of the install.
pub fn examine(repo: &Repo) -> Result<Diagnosis> {
    let mut diagnosis = Diagnosis::default();

    diagnosis.warnings.extend(check_policy(repo));
    diagnosis.warnings.extend(check_jujutsu(repo));

    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Lenient);
    let config = policy.unwrap_or_default().config;
    git_hooks::examine(repo, &config, &mut diagnosis)?;
    agents::examine(repo, &config, &mut diagnosis)?;

    for outcome in [check_memory(repo), check_providers(repo)] {
        if let Err(error) = outcome {
            diagnosis.warn(Defect::from_message(&error.to_string()));
        }
    }

    warn_of_hook_failures(repo, &mut diagnosis);
    Ok(diagnosis)
}

/// The trials use the default policy, so they cannot show what the repository's own would do.
fn check_policy(repo: &Repo) -> Option<Defect> {
    let policy = match Policy::on_disk(repo, checks::catalog(), Strictness::Strict) {
        Ok(policy) => policy,
        Err(error) => {
            let fix = "fix steward.toml; until then every push of it is blocked";
            return Some(Defect::new(format!("{error:#}"), fix));
        }
    };

    let code = trial::secret_code();
    if policy.config.severity_of(&code, Severity::Error) == Some(Severity::Error) {
        return None;
    }
    Some(Defect::new(
        "steward.toml lowers `secrets`, so here a gate that fires will not block one",
        "remove that line from [severity]",
    ))
}

fn check_jujutsu(repo: &Repo) -> Option<Defect> {
    if !repo.root()?.join(".jj").is_dir() {
        return None;
    }
    Some(Defect::new(
        "this repository uses jj, and `jj git push` runs no git hook, so only the agent gate and \
         CI see such a push",
        "push with `git push`, or run `steward check` first; and run steward in CI",
    ))
}

fn check_memory(repo: &Repo) -> Result<()> {
    match Memory::open(repo, BusyTimeout::Hook)? {
        Some(memory) => memory.check_integrity(),
        None => Ok(()),
    }
}

fn check_providers(repo: &Repo) -> Result<()> {
    for provider in providers::load(repo)?.values() {
        provider.timeout()?;
    }
    Ok(())
}

fn warn_of_hook_failures(repo: &Repo, diagnosis: &mut Diagnosis) {
    let state_dir = repo.state_dir();
    let trace = git_hooks::display(repo, &failures::path(&state_dir));
    let fix = format!(
        "set STEWARD_LOG=debug for the host to see more; to clear this warning, run `rm {}`",
        shell_quote(&trace)
    );

    for failure in failures::recent(&state_dir) {
        diagnosis.warn(Defect::new(failure.to_string(), &fix));
    }
}
