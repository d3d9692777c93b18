//! This module runs `steward config`.

use anyhow::Result;

use super::print::{self, OutputFormat};
use crate::checks;
use crate::config::{FILE, Policy, Setting, Strictness};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::output::json::config::{ConfigJson, SettingJson};
use crate::secrets::Redactor;

/// These are the arguments of `steward config`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Show the policy of this commit, and not that of the working tree
    #[arg(value_name = "REV")]
    revision: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

/// Runs `steward config`, which lists each value that the policy sets.
pub fn run(args: &Args) -> Result<Verdict> {
    let policy = load(&Repo::discover()?, args.revision.as_deref())?;
    let redactor = Redactor::new(policy.config.secrets.pattern.clone(), []);

    let files = policy.files().iter();
    let settings = policy.origins()?.settings(&redactor).into_iter();
    let fields = ConfigJson {
        files: files.map(|it| redactor.redact(&it.path.text())).collect(),
        settings: settings.map(|it| to_json(it, &redactor)).collect(),
    };
    print::report(args.format, &to_text(&fields), &fields)
}

fn load(repo: &Repo, revision: Option<&str>) -> Result<Policy> {
    let Some(revision) = revision else {
        return Policy::on_disk(repo, checks::catalog(), Strictness::Strict);
    };
    let tree = repo.tree_of(repo.resolve_commit(revision)?)?;
    Policy::in_tree(repo, checks::catalog(), tree, Strictness::Strict, revision)
}

fn to_json(setting: Setting, redactor: &Redactor) -> SettingJson {
    SettingJson {
        key: setting.key,
        value: setting.value,
        path: redactor.redact(&setting.place.path.text()),
        line: setting.place.line,
    }
}

fn to_text(fields: &ConfigJson) -> String {
    if fields.files.is_empty() {
        return format!("there is no {FILE}, so the defaults apply\n");
    }
    if fields.settings.is_empty() {
        return format!("{FILE} sets nothing, so the defaults apply\n");
    }

    let row = |setting: &SettingJson| {
        [
            format!("{}:{}", setting.path, setting.line),
            format!("{} = {}", setting.key, setting.value),
        ]
    };
    print::table(&fields.settings.iter().map(row).collect::<Vec<_>>())
}
