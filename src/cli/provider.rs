//! `steward provider`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::print::{self, Format, WriteArgs};
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::providers::{self, EVENTS, Provider};
use crate::setup::InstallSummary;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn on a command of your own, or a recipe: pps, memstack or tokenstack
    Add {
        /// A name of your own with --run, or else a recipe's
        name: String,
        /// The shell command. It gets the event as JSON, and what it prints becomes context
        #[arg(long, value_name = "COMMAND", requires = "on")]
        run: Option<String>,
        /// The events, separated by commas
        #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = EVENTS)]
        on: Vec<String>,
        /// How long it may take: 5s by default, and at most 45s
        #[arg(long, value_name = "TIME")]
        timeout: Option<String>,
        #[command(flatten)]
        write: WriteArgs,
    },
    /// Turn off a provider
    Remove {
        /// As `steward provider list` shows it
        name: String,
        #[command(flatten)]
        write: WriteArgs,
    },
    /// List the providers that are on in this clone
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: Format,
    },
}

impl Command {
    pub fn format(&self) -> Format {
        match self {
            Self::Add { write, .. } | Self::Remove { write, .. } => write.format,
            Self::List { format } => *format,
        }
    }
}

pub fn run(command: &Command) -> Result<Verdict> {
    let (repo, mut plan) = (Repo::discover()?, Plan::default());
    let (name, provider, write) = match command {
        Command::List { format } => return list(&repo, *format),
        Command::Remove { name, write } => (name, None, write),
        Command::Add {
            name,
            run,
            on,
            timeout,
            write,
        } => {
            ensure!(
                !name.is_empty()
                    && name
                        .chars()
                        .all(|c| c.is_alphanumeric() || "-_".contains(c)),
                "a provider's name has only letters, digits, - and _"
            );
            let own = run.clone().map(|run| Provider {
                run,
                on: Vec::new(),
                timeout: None,
            });
            let usual = own.map_or_else(|| providers::from_recipe(&repo, name, &mut plan), Ok)?;
            let on = if on.is_empty() { usual.on } else { on.clone() };
            (
                name,
                Some(Provider {
                    run: usual.run,
                    on,
                    timeout: timeout.clone().or(usual.timeout),
                }),
                write,
            )
        }
    };
    providers::set(&repo, name, provider.as_ref(), &mut plan)?;
    let mut account = InstallSummary::default();
    let is_idle = provider.is_some() && crate::setup::is_gate_only(&repo);
    account
        .warnings
        .extend(is_idle.then(|| {
            "this clone is gate-only, so no provider runs; `steward install --all-hooks` changes that".into()
        }));
    let done = provider.map_or(format!("{name} is off"), |provider| {
        format!("{name} runs in this clone at {}", provider.on.join(", "))
    });
    write.carry_out(
        repo.root().unwrap_or(repo.common_dir()),
        &plan,
        &account,
        &done,
        json!({}),
    )
}

fn list(repo: &Repo, format: Format) -> Result<Verdict> {
    let redactor = crate::secrets::Redactor::default();
    let all: Vec<_> = providers::all(repo)?
        .into_iter()
        .map(|(name, one)| {
            (
                name,
                Provider {
                    run: redactor.redact(&one.run),
                    ..one
                },
            )
        })
        .collect();
    let rows: Vec<_> = all
        .iter()
        .map(|(name, one)| [name.clone(), one.on.join(","), one.run.clone()])
        .collect();
    let fields: Vec<_> = all
        .iter()
        .map(|(name, one)| json!({ "name": name, "on": one.on, "run": one.run, "timeout": one.timeout }))
        .collect();
    let text = if rows.is_empty() {
        "no provider is on in this clone\n".into()
    } else {
        print::table(&rows)
    };
    print::report(format, &text, json!({ "providers": fields }))
}
