//! A provider is a user's own command, which runs at some of an agent's lifecycle events.
//!
//! Providers are kept in git's folder, so no committed file can start one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use toml_edit::DocumentMut;

use crate::fs::plan::{self, FileState, Plan};
use crate::git::{self, Repo};
use crate::process::{self, Termination};
use crate::text;

/// These are the names of the events at which a provider can run.
pub const EVENT_NAMES: [&str; 5] = ["start", "prompt", "subagent", "turn", "end"];

/// A host waits one minute for steward's hook, so a provider must finish well within that.
const MAX_TIMEOUT: Duration = Duration::from_secs(45);
const DEFAULT_TIMEOUT: &str = "5s";

/// Only their owner may read the providers' files, because a command may hold a credential.
const PRIVATE_MODE: u32 = 0o600;

/// A recipe's script runs in this program. Python's installer for Windows makes no `python3`.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

const RECIPES: [ProviderRecipe; 3] = [
    ProviderRecipe {
        name: "pps",
        events: &["prompt", "subagent", "turn"],
        timeout: "40s",
        script: include_str!("../templates/providers/pps.py"),
    },
    ProviderRecipe {
        name: "memstack",
        events: &["start", "end"],
        timeout: "6s",
        script: include_str!("../templates/providers/memstack.py"),
    },
    ProviderRecipe {
        name: "tokenstack",
        events: &["start"],
        timeout: "3s",
        script: include_str!("../templates/providers/tokenstack.py"),
    },
];

/// A `Provider` is one table of `providers.toml`.
///
/// It does not derive `Debug`, because its command may hold a credential.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    /// The provider runs this shell command.
    pub run: String,
    /// These are the names of the events at which it runs.
    pub on: Vec<String>,
    /// This says how long it may take, as it was typed.
    pub timeout: Option<String>,
}

impl Provider {
    /// Returns whether the provider runs at the event with this name.
    pub fn runs_at(&self, event: &str) -> bool {
        self.on.iter().any(|name| name.eq_ignore_ascii_case(event))
    }

    /// Returns how long the provider may take, or an error if its timeout is not valid.
    pub fn timeout(&self) -> Result<Duration> {
        parse_timeout(self.timeout.as_deref().unwrap_or(DEFAULT_TIMEOUT))
    }

    /// Runs the provider with `input` on its standard input, and returns what it prints.
    pub fn run_with(&self, repo: &Repo, input: &str) -> Result<String> {
        let mut command = process::shell(&self.run);
        git::clear_repository_variables(&mut command)
            .current_dir(repo.require_root()?)
            .env("STEWARD_PROVIDERS", scripts_folder(repo));

        let finished = process::supervise_with_input(command, input.as_bytes(), self.timeout()?)?;
        match finished.termination {
            Termination::Exited(status) if status.success() => Ok(to_plain_text(&finished.output)),
            Termination::Exited(_) => bail!("it failed"),
            Termination::TimedOut | Termination::Interrupted => bail!("it ran out of time"),
        }
    }
}

/// A `ProviderEvent` is an event, with the fields that only its kind of event has.
#[derive(Serialize)]
#[serde(untagged)]
pub enum ProviderEvent {
    /// A session starts. The `source` is the host's word for why, such as `resume`.
    Start { source: String },
    /// A person sends a prompt.
    Prompt { prompt: String },
    /// The agent is about to start a subagent.
    Subagent {
        agent_type: String,
        description: String,
        prompt: String,
    },
    /// The agent has finished its reply.
    Turn { reply: String },
    /// The session ends.
    End {},
}

impl ProviderEvent {
    /// Returns the event's name, which is one of [`EVENT_NAMES`].
    pub fn name(&self) -> &'static str {
        match self {
            Self::Start { .. } => "start",
            Self::Prompt { .. } => "prompt",
            Self::Subagent { .. } => "subagent",
            Self::Turn { .. } => "turn",
            Self::End {} => "end",
        }
    }

    /// Returns each of the event's texts, so that the caller can redact them.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Start { source } => vec![source],
            Self::Prompt { prompt } => vec![prompt],
            Self::Subagent {
                agent_type,
                description,
                prompt,
            } => vec![agent_type, description, prompt],
            Self::Turn { reply } => vec![reply],
            Self::End {} => Vec::new(),
        }
    }
}

/// A `ProviderInput` is the JSON that a provider reads. Users' scripts depend on every key.
#[derive(Serialize)]
pub struct ProviderInput<'a> {
    /// This is [`ProviderInput::VERSION`].
    pub version: u8,
    /// This is the event's name.
    pub event: &'static str,
    pub host: &'a str,
    pub session_id: &'a str,
    /// This is the root of the working tree.
    pub root: &'a str,
    pub project: &'a str,
    /// This is null when `HEAD` is detached.
    pub branch: Option<&'a str>,
    #[serde(flatten)]
    pub details: &'a ProviderEvent,
}

impl ProviderInput<'_> {
    /// This release sends this version of the format.
    pub const VERSION: u8 = 1;

    /// Returns the input as one line of JSON.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("the keys are strings") + "\n"
    }
}

/// Returns the providers that are on in this clone, by name.
pub fn load(repo: &Repo) -> Result<BTreeMap<String, Provider>> {
    let path = settings_file(repo);
    let document = parse_settings(&path, &FileState::read(&path)?)?;
    toml_edit::de::from_document(document).with_context(|| cannot_read(&path))
}

/// Plans to add the provider `name`, or to replace it.
pub fn add(repo: &Repo, name: &str, provider: &Provider, plan: &mut Plan) -> Result<()> {
    edit_settings(repo, plan, |document| {
        // A timeout that is not valid is refused now, and not at each event.
        provider.timeout()?;
        document[name] = toml_edit::ser::to_document(provider)?.into_item();
        Ok(())
    })
}

/// Plans to remove the provider `name`.
pub fn remove(repo: &Repo, name: &str, plan: &mut Plan) -> Result<()> {
    edit_settings(repo, plan, |document| {
        ensure!(
            document.remove(name).is_some(),
            "there is no provider `{name}`; `steward provider list` shows them"
        );
        Ok(())
    })
}

/// Returns the provider that the recipe `name` describes, and plans to write its script.
pub fn from_recipe(repo: &Repo, name: &str, plan: &mut Plan) -> Result<Provider> {
    let Some(recipe) = RECIPES.iter().find(|recipe| recipe.name == name) else {
        let names = RECIPES.map(|recipe| recipe.name).join(", ");
        bail!("`{name}` is not a recipe; give --run and --on, or one of {names}");
    };

    // The user may have edited a script that is already there.
    let path = scripts_folder(repo).join(format!("{name}.py"));
    if !path.exists() {
        plan.set(&path, FileState::file(recipe.script, PRIVATE_MODE))?;
    }

    Ok(Provider {
        run: format!("{PYTHON} -I \"$STEWARD_PROVIDERS/{name}.py\""),
        on: recipe.events.iter().map(ToString::to_string).collect(),
        timeout: Some(recipe.timeout.to_owned()),
    })
}

/// Fails unless `name` can name a provider.
pub fn validate_name(name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    ensure!(
        !name.is_empty() && name.chars().all(is_allowed),
        "a provider's name has only letters, digits, - and _"
    );
    Ok(())
}

/// A `ProviderRecipe` is a ready-made provider for another project's service.
#[derive(Debug)]
struct ProviderRecipe {
    name: &'static str,
    events: &'static [&'static str],
    timeout: &'static str,
    script: &'static str,
}

fn settings_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("providers.toml")
}

fn scripts_folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("providers")
}

/// Plans one edit of `providers.toml`. The rest of the file stays as it is.
fn edit_settings(
    repo: &Repo,
    plan: &mut Plan,
    edit: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<()> {
    // If `edit` refuses, no plan is applied, and nothing else would clear what a killed run left.
    plan::remove_stale_drafts();

    let path = settings_file(repo);
    let before = FileState::read(&path)?;
    let mut document = parse_settings(&path, &before)?;
    edit(&mut document)?;

    let after = if document.is_empty() {
        FileState::Absent
    } else {
        FileState::file(document.to_string(), PRIVATE_MODE)
    };
    plan.change(&path, before, after);
    Ok(())
}

fn parse_settings(path: &Path, content: &FileState) -> Result<DocumentMut> {
    let FileState::File { bytes, .. } = content else {
        return Ok(DocumentMut::new());
    };
    text::decode(bytes)
        .parse()
        .with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}; fix it, or delete it", path.display())
}

fn parse_timeout(typed: &str) -> Result<Duration> {
    match humantime::parse_duration(typed) {
        Ok(timeout) if !timeout.is_zero() && timeout <= MAX_TIMEOUT => Ok(timeout),
        _ => bail!(
            "`{typed}` is not a timeout; give one such as 500ms or 5s, of at most {} seconds",
            MAX_TIMEOUT.as_secs()
        ),
    }
}

/// Decodes a provider's output, and strips its colours.
fn to_plain_text(output: &[u8]) -> String {
    // Stripping escapes would drop the tabs too, and so join the words around them.
    strip_ansi_escapes::strip_str(text::decode(output).replace('\t', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_for(details: &ProviderEvent) -> String {
        let input = ProviderInput {
            version: ProviderInput::VERSION,
            event: details.name(),
            host: "h",
            session_id: "s",
            root: "/r",
            project: "p",
            branch: None,
            details,
        };
        input.to_line()
    }

    #[test]
    fn the_input_has_the_shared_fields_and_then_the_events_own() {
        let shared = r#""host":"h","session_id":"s","root":"/r","project":"p","branch":null"#;
        let own = r#""agent_type":"a","description":"d","prompt":"t""#;
        let subagent = ProviderEvent::Subagent {
            agent_type: "a".into(),
            description: "d".into(),
            prompt: "t".into(),
        };

        assert_eq!(
            line_for(&subagent),
            format!("{{\"version\":1,\"event\":\"subagent\",{shared},{own}}}\n")
        );
        assert_eq!(
            line_for(&ProviderEvent::End {}),
            format!("{{\"version\":1,\"event\":\"end\",{shared}}}\n")
        );
    }

    #[test]
    fn a_timeout_is_above_zero_and_at_most_the_limit() {
        assert_eq!(parse_timeout("45s").unwrap(), MAX_TIMEOUT);

        for typed in ["0s", "46s", "5m", "5", "soon"] {
            let error = parse_timeout(typed).unwrap_err().to_string();
            assert!(error.contains("at most 45 seconds"), "{typed}");
        }
    }

    #[test]
    fn each_recipe_has_a_valid_timeout_and_known_events() {
        for recipe in RECIPES {
            parse_timeout(recipe.timeout).unwrap();
            assert!(recipe.events.iter().all(|name| EVENT_NAMES.contains(name)));
        }
    }

    #[test]
    fn a_name_is_one_plain_word() {
        assert!(validate_name("my-notes_2").is_ok());
        for name in ["", "a b", "../a", "a.b"] {
            assert!(validate_name(name).is_err(), "{name}");
        }
    }

    #[test]
    fn output_loses_its_colours_and_keeps_its_words_apart() {
        assert_eq!(to_plain_text(b"\x1b[31ma\x1b[0m\tb\n"), "a b\n");
    }
}
