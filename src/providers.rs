//! The user's own commands at an agent's lifecycle events. They are kept in git's folder, so no committed file starts one.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::fs::plan::{Entry, Plan};
use crate::git::{self, Repo};
use crate::process::{self, Ending};
use crate::text;

pub const EVENTS: [&str; 5] = ["start", "prompt", "subagent", "turn", "end"];
/// A host waits a minute for steward's hook.
pub const LONGEST: Duration = Duration::from_secs(45);
const USUAL_TIMEOUT: &str = "5s";
/// A command may hold a credential.
const PRIVATE: u32 = 0o600;

/// Each with its events, its timeout and its script.
pub const RECIPES: [(&str, &[&str], &str, &str); 3] = [
    (
        "pps",
        &["prompt", "subagent", "turn"],
        "40s",
        include_str!("../templates/providers/pps.py"),
    ),
    (
        "memstack",
        &["start", "end"],
        "6s",
        include_str!("../templates/providers/memstack.py"),
    ),
    (
        "tokenstack",
        &["start"],
        "3s",
        include_str!("../templates/providers/tokenstack.py"),
    ),
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub run: String,
    pub on: Vec<String>,
    pub timeout: Option<String>,
}

impl Provider {
    pub fn timeout(&self) -> Result<Duration> {
        let typed = self.timeout.as_deref().unwrap_or(USUAL_TIMEOUT);
        let timeout = humantime::parse_duration(typed)
            .ok()
            .filter(|timeout| !timeout.is_zero() && *timeout <= LONGEST);
        timeout.with_context(|| {
            format!(
                "`{typed}` is not a timeout; give one such as 500ms or 5s, of at most {} seconds",
                LONGEST.as_secs()
            )
        })
    }

    /// What it prints, given `event`.
    pub fn ask(&self, repo: &Repo, event: &str) -> Result<String> {
        let mut command = process::shell(&self.run);
        git::forget_repository(&mut command)
            .current_dir(repo.require_root()?)
            .env("STEWARD_PROVIDERS", scripts(repo));
        let finished = process::ask(command, event.as_bytes(), self.timeout()?)?;
        match finished.ending {
            Ending::Exited(status) if status.success() => Ok(strip_ansi_escapes::strip_str(
                text::decode(&finished.output).replace('\t', " "),
            )),
            Ending::Exited(_) => bail!("it failed"),
            Ending::TimedOut | Ending::Interrupted => bail!("it ran out of time"),
        }
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("providers.toml")
}

fn scripts(repo: &Repo) -> PathBuf {
    repo.state_dir().join("providers")
}

fn parse(repo: &Repo, found: &Entry) -> Result<toml_edit::DocumentMut> {
    let Entry::File { bytes, .. } = found else {
        return Ok(Default::default());
    };
    text::decode(bytes).parse().with_context(|| {
        format!(
            "cannot read {}; mend it, or delete it",
            file(repo).display()
        )
    })
}

pub fn all(repo: &Repo) -> Result<BTreeMap<String, Provider>> {
    let document = parse(repo, &Entry::read(&file(repo))?)?;
    toml_edit::de::from_document(document).with_context(|| {
        format!(
            "cannot read {}; mend it, or delete it",
            file(repo).display()
        )
    })
}

/// Adds or replaces `name`, or with none removes it. The rest of the file stays as it is.
pub fn set(repo: &Repo, name: &str, provider: Option<&Provider>, plan: &mut Plan) -> Result<()> {
    crate::fs::plan::sweep();
    let before = Entry::read(&file(repo))?;
    let mut document = parse(repo, &before)?;
    match provider {
        Some(provider) => {
            provider.timeout()?;
            document[name] = toml_edit::ser::to_document(provider)?.into_item();
        }
        None => ensure!(
            document.remove(name).is_some(),
            "there is no provider `{name}`; `steward provider list` shows them"
        ),
    }
    let after = if document.is_empty() {
        Entry::Absent
    } else {
        Entry::file(document.to_string(), PRIVATE)
    };
    plan.change(&file(repo), before, after);
    Ok(())
}

/// Plans the recipe's script, unless it is there and so perhaps edited.
pub fn from_recipe(repo: &Repo, name: &str, plan: &mut Plan) -> Result<Provider> {
    let names = RECIPES.map(|(name, ..)| name);
    let found = RECIPES.iter().find(|(own, ..)| *own == name);
    let (_, on, timeout, script) = found.with_context(|| {
        format!(
            "`{name}` is not a recipe; give --run and --on, or one of {}",
            names.join(", ")
        )
    })?;
    let path = scripts(repo).join(format!("{name}.py"));
    if !path.exists() {
        plan.set(&path, Entry::file(*script, PRIVATE))?;
    }
    let on = on.iter().map(|event| (*event).to_owned()).collect();
    Ok(Provider {
        run: format!("python3 -I \"$STEWARD_PROVIDERS/{name}.py\""),
        on,
        timeout: Some((*timeout).into()),
    })
}
