//! `steward allow`.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use toml_edit::{Table, value};

use super::print::WriteArgs;
use crate::checks;
use crate::config::{self, FILE, Policy, Reading};
use crate::engine::{self, Options, Verdict};
use crate::finding::Finding;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::scope::{Scope, local};
use crate::secrets::Redactor;
use crate::setup::InstallSummary;
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// The 16 hex digits that a finding shows
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    fingerprint: Option<String>,

    /// Accept every finding in the working tree and in history, for a repository that adopts steward late
    #[arg(long)]
    all: bool,

    /// Why it is harmless, for whoever reviews the change
    #[arg(long, value_name = "TEXT")]
    reason: String,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// A finding, and whether it is in history alone.
type Found = (Finding, bool);

pub fn run(args: &Args) -> Result<Verdict> {
    ensure!(
        !args.reason.trim().is_empty(),
        "--reason is empty; say why the finding is harmless"
    );
    let mut repo = Repo::discover()?;
    let root = repo.require_root()?.to_owned();
    let mut account = InstallSummary::default();
    let entries = match &args.fingerprint {
        Some(typed) => Vec::from_iter(entry_for(
            &mut repo,
            &typed.trim().to_lowercase(),
            args,
            &mut account,
        )?),
        None => {
            let mut seen = HashSet::new();
            let found = findings(&mut repo, |_| false, true)?;
            found
                .iter()
                .filter(|(finding, _)| seen.insert(&finding.fingerprint))
                .map(|found| entry(found, args, &mut account))
                .collect()
        }
    };
    let done = format!(
        "recorded {}; commit {FILE} for a push to honour it",
        text::count(entries.len(), "allowance")
    );
    let accepted = entries.len();

    let mut plan = Plan::default();
    if !entries.is_empty() {
        config::edit(&root, checks::catalog(), &mut plan, |bytes| {
            config::append_tables(bytes, "allow", entries)
        })?;
    }
    args.write.carry_out(
        &root,
        &plan,
        &account,
        &done,
        json!({ "accepted": accepted }),
    )
}

fn entry_for(
    repo: &mut Repo,
    fingerprint: &str,
    args: &Args,
    account: &mut InstallSummary,
) -> Result<Option<Table>> {
    if fingerprint.len() != 16 || !fingerprint.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        bail!(
            "that is not a fingerprint; copy the 16 hex digits that a finding shows, or see `steward check --format json`"
        );
    }
    if Policy::on_disk(repo, checks::catalog(), Reading::Strict)?
        .config
        .allow
        .iter()
        .any(|allow| allow.fingerprint.as_deref() == Some(fingerprint))
    {
        account
            .notes
            .push(format!("{FILE} accepts {fingerprint} already"));
        return Ok(None);
    }
    let is_it = |finding: &Finding| finding.fingerprint == fingerprint;
    Ok(Some(
        match findings(repo, is_it, false)?
            .iter()
            .find(|(finding, _)| is_it(finding))
        {
            Some(found) => entry(found, args, account),
            None => {
                account.warnings.push(format!(
                "no finding here has the fingerprint {fingerprint}; it is recorded in case it is from another branch"
            ));
                Table::from_iter([
                    ("fingerprint", value(fingerprint)),
                    ("reason", value(reason(args))),
                ])
            }
        },
    ))
}

fn reason(args: &Args) -> String {
    Redactor::default().redact(args.reason.trim())
}

fn entry((finding, is_in_history): &Found, args: &Args, account: &mut InstallSummary) -> Table {
    let mut table = Table::from_iter([
        ("code", value(finding.code.as_str())),
        ("fingerprint", value(&finding.fingerprint)),
    ]);
    table.extend(is_in_history.then(|| ("in-history", value(true))));
    table.insert("reason", value(reason(args)));
    let place = finding
        .path
        .as_ref()
        .map(|path| format!(" in {path}"))
        .unwrap_or_default();
    if !place.is_empty() {
        table
            .decor_mut()
            .set_suffix(text::printable(&format!(" #{place}")));
    }
    account.notes.push(format!("{}{place}", finding.code));
    table
}

/// The findings of the working tree and, unless one of those `suffices`, of history.
fn findings(
    repo: &mut Repo,
    suffices: impl Fn(&Finding) -> bool,
    needs_all: bool,
) -> Result<Vec<Found>> {
    let mut options = Options::default();
    options.all = true;
    let check = |repo: &Repo, scope: &Scope| {
        let report = engine::check(repo, scope, &options)?;
        let gap = report
            .checks
            .iter()
            .find_map(|check| check.status.gaps().first());
        if let Some(gap) = gap.filter(|_| needs_all) {
            bail!("not everything could be checked, so nothing was accepted: {gap}");
        }
        // Accepting a report of new allowances would only cause another.
        Ok(report
            .findings
            .into_iter()
            .filter(|finding| !needs_all || !matches!(finding.check(), "policy" | "branch")))
    };
    let scope = local::working_tree(repo, checks::catalog())?;
    let place = |finding: Finding| {
        let is_in_a_message = finding.check() == "secrets" && finding.path.is_none();
        (finding, is_in_a_message)
    };
    let mut found: Vec<Found> = check(repo, &scope)?.map(place).collect();
    if !found.iter().any(|(finding, _)| suffices(finding)) {
        found.extend(
            check(repo, &local::history(repo, checks::catalog())?)?.map(|finding| (finding, true)),
        );
    }
    Ok(found)
}
