//! What the runner says of this run. Every field of a payload is optional, as servers and events differ.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::text;

/// Either may hold the token.
const TOKEN_VARIABLES: [&str; 2] = ["GITHUB_TOKEN", "GH_TOKEN"];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct User {
    pub login: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Label {
    pub name: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Repository {
    pub full_name: Option<String>,
    pub default_branch: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Side {
    #[serde(rename = "ref")]
    pub branch: String,
    pub sha: String,
    /// None once a fork is deleted.
    pub repo: Option<Repository>,
}

impl Side {
    pub fn repository(&self) -> Option<&str> {
        self.repo.as_ref()?.full_name.as_deref()
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Pull {
    pub number: u64,
    pub title: Option<String>,
    pub user: Option<User>,
    pub head: Side,
    pub base: Side,
    pub labels: Option<Vec<Label>>,
    pub merged_at: Option<String>,
    pub merge_commit_sha: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MergeGroup {
    pub base_ref: String,
    pub base_sha: String,
    pub head_ref: String,
    pub head_sha: String,
}

impl MergeGroup {
    /// The queue names its branch `gh-readonly-queue/BASE/pr-NUMBER-COMMIT`.
    pub fn number(&self) -> Option<u64> {
        self.head_ref
            .rsplit_once("/pr-")?
            .1
            .split('-')
            .next()?
            .parse()
            .ok()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct WorkflowRun {
    pub head_sha: String,
    pub head_repository: Option<Repository>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    number: Option<u64>,
    pub pull_request: Option<Pull>,
    pub merge_group: Option<MergeGroup>,
    pub workflow_run: Option<WorkflowRun>,
    pub repository: Option<Repository>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

pub struct Event {
    pub name: String,
    pub payload: Payload,
    /// `OWNER/NAME`.
    pub repository: String,
    pub server: Option<String>,
    pub api: Option<String>,
    pub token: Option<String>,
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

impl Event {
    pub fn from_environment() -> Result<Self> {
        let name = variable("GITHUB_EVENT_NAME").context(
            "GITHUB_EVENT_NAME is not set; outside GitHub Actions, run `steward check BASE..HEAD --format markdown`",
        )?;
        let read = |path: String| {
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {path}"))?;
            serde_json::from_str(&text::decode(&bytes))
                .with_context(|| format!("{path} is not an event"))
        };
        let payload = variable("GITHUB_EVENT_PATH").map(read).transpose();
        let mut payload: Payload = payload
            .context("GITHUB_EVENT_PATH must name the event's JSON")?
            .unwrap_or_default();
        if let Some(pull) = &mut payload.pull_request {
            pull.number = pull.number.max(payload.number.unwrap_or(0));
        }
        let repository = variable("GITHUB_REPOSITORY")
            .or_else(|| payload.repository.clone()?.full_name)
            .unwrap_or_default();
        let is_plain = repository
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "/-_.".contains(c));
        ensure!(is_plain, "GITHUB_REPOSITORY must be OWNER/NAME");
        let address = |name| variable(name).map(|url| url.trim_end_matches('/').to_owned());
        Ok(Self {
            name,
            payload,
            repository,
            server: address("GITHUB_SERVER_URL"),
            api: address("GITHUB_API_URL"),
            token: TOKEN_VARIABLES.into_iter().find_map(variable),
        })
    }

    /// A fork's branch can have any name, so only the repository tells.
    pub fn is_from_fork(&self, pull: &Pull) -> bool {
        let own = pull.base.repository().unwrap_or(&self.repository);
        !pull
            .head
            .repository()
            .is_some_and(|source| source.eq_ignore_ascii_case(own))
    }

    /// The variables that a build must not get: tokens, and the files through which it could speak for this step.
    pub fn private_variables(&self) -> Vec<std::ffi::OsString> {
        let files = [
            "GITHUB_OUTPUT",
            "GITHUB_STEP_SUMMARY",
            "GITHUB_ENV",
            "GITHUB_PATH",
            "GITHUB_STATE",
        ];
        let is_private = |name: &str, value: &str| {
            TOKEN_VARIABLES.contains(&name)
                || files.contains(&name)
                || (name.starts_with("ACTIONS_") && name.ends_with("TOKEN"))
                || self
                    .token
                    .as_ref()
                    .is_some_and(|token| token.len() >= 8 && value.contains(token))
        };
        let private = std::env::vars_os()
            .filter(|(name, value)| is_private(&name.to_string_lossy(), &value.to_string_lossy()));
        private.map(|(name, _)| name).collect()
    }
}
