//! This module runs `steward rules`, which lists rules, tells which apply, and writes copies and
//! starters.

use std::env;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::print::{self, OutputFormat, WriteArgs};
use crate::analysis::rules::{self as rule_files, Rule, Trigger};
use crate::checks;
use crate::engine::Verdict;
use crate::fs::path::{self, RepoPath};
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::output::json::rules::{ApplyingRulesJson, RuleListJson};
use crate::reports::rules::{self, ApplyingRule, ListedRule, RuleList};
use crate::scope::{Scope, local};
use crate::setup::{self, InstallSummary};
use crate::text::count;

/// These are the subcommands of `steward rules`.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each rule's reach and size, and what is always loaded
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: OutputFormat,
    },
    /// Show the rules that apply to files, and the glob that matched
    For(ForArgs),
    /// Write each rule in the formats of the other hosts that the repository uses
    Sync {
        #[arg(long, value_name = "LIST", value_delimiter = ',', help = sync_host_help())]
        host: Vec<String>,

        #[command(flatten)]
        write: WriteArgs,
    },
    #[command(about = format!("Write starter rules into {}", primary_folder()))]
    Add {
        /// The starter rules to write
        #[arg(
            required = true,
            value_name = "NAME",
            ignore_case = true,
            value_parser = setup::rules::STARTERS.map(|(name, _)| name)
        )]
        names: Vec<String>,

        #[command(flatten)]
        write: WriteArgs,
    },
}

/// These are the arguments of `steward rules for`.
#[derive(clap::Args)]
pub struct ForArgs {
    /// Files, which need not exist yet; folders; or the change that B adds to A
    #[arg(
        value_name = "PATH | A..B",
        required_unless_present = "staged",
        conflicts_with = "staged"
    )]
    paths: Vec<PathBuf>,

    /// The files of the staged change
    #[arg(long)]
    staged: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: OutputFormat,
}

impl Command {
    /// Returns the format in which the result, or an error, is to be printed.
    pub fn format(&self) -> OutputFormat {
        match self {
            Self::List { format } | Self::For(ForArgs { format, .. }) => *format,
            Self::Sync { write, .. } | Self::Add { write, .. } => write.format,
        }
    }
}

/// Runs a subcommand of `steward rules`.
pub fn run(command: &Command) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    match command {
        Command::List { format } => list(&repo, *format),
        Command::For(args) => show_applying(&mut repo, args),
        Command::Sync { host, write } => sync(&mut repo, host, write),
        Command::Add { names, write } => add(&repo, names, write),
    }
}

fn list(repo: &Repo, format: OutputFormat) -> Result<Verdict> {
    let list = RuleList::read(repo)?;
    print::report(format, &render_list(&list), RuleListJson::from(&list))
}

fn show_applying(repo: &mut Repo, args: &ForArgs) -> Result<Verdict> {
    let applying = match named_change(repo, args)? {
        Some(scope) => rules::for_change(repo, &scope)?,
        None => rules::for_files(repo, &named_files(repo, &args.paths)?)?,
    };
    let json = ApplyingRulesJson::from(applying.as_slice());
    print::report(args.format, &render_applying(&applying), json)
}

fn sync(repo: &mut Repo, hosts: &[String], write: &WriteArgs) -> Result<Verdict> {
    let mut plan = Plan::default();
    let mut summary = InstallSummary::default();
    setup::rules::sync(repo, &Host::all_named(hosts)?, &mut plan, &mut summary)?;

    write.apply_and_report(
        repo.require_root()?,
        &plan,
        &summary,
        "synced; commit the copies",
        (),
    )
}

fn add(repo: &Repo, names: &[String], write: &WriteArgs) -> Result<Verdict> {
    let mut plan = Plan::default();
    let mut summary = InstallSummary::default();
    setup::rules::add(repo, names, &mut plan, &mut summary)?;

    let heading = "added; edit them to fit, and commit them";
    write.apply_and_report(repo.require_root()?, &plan, &summary, heading, ())
}

/// Returns the change that the arguments name, or `None` if they name files.
fn named_change(repo: &mut Repo, args: &ForArgs) -> Result<Option<Scope>> {
    if args.staged {
        return Ok(Some(local::staged(repo, checks::catalog())?));
    }
    let Some((from, to)) = args.paths.iter().find_map(|typed| as_range(typed)) else {
        return Ok(None);
    };
    if args.paths.len() > 1 {
        bail!("give one range or some paths, not both");
    }
    Ok(Some(local::range(repo, checks::catalog(), from, to)?))
}

/// Returns both ends of `typed` as a range, unless it is a path such as `../a` or `[...slug].ts`.
fn as_range(typed: &Path) -> Option<(&str, &str)> {
    let text = typed.to_str()?;
    let goes_up = typed.components().any(|name| name == Component::ParentDir);
    if goes_up || text.contains(['[', '\\']) || typed.exists() {
        return None;
    }
    super::check::split_range(text)
}

/// Returns the files that `paths` name. A folder stands for the files below it.
fn named_files(repo: &Repo, paths: &[PathBuf]) -> Result<Vec<RepoPath>> {
    let root = repo.require_root()?;
    let current_dir = env::current_dir()?;

    let mut files = Vec::new();
    for typed in paths {
        let absolute = path::resolve_folders(&current_dir.join(typed));
        let path = RepoPath::from_disk_path(root, &absolute).with_context(|| {
            format!(
                "{} is outside the working tree; name a path inside it",
                typed.display()
            )
        })?;

        if absolute.is_dir() {
            files.extend(
                repo.working_files()?
                    .into_iter()
                    .filter(|file| file.is_below(&path)),
            );
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

fn render_list(list: &RuleList) -> String {
    if list.rules.is_empty() {
        return format!(
            "no rules; write one in {}, or start with `steward rules add`\n",
            primary_folder()
        );
    }

    let rows: Vec<_> = list.rules.iter().map(listed_row).collect();
    let always = list.always_loaded();
    format!(
        "{}{}; always loaded: {}, with {} lines and {} bytes\n",
        print::table(&rows),
        count(rows.len(), "rule"),
        always.rules,
        always.lines,
        always.bytes
    )
}

fn listed_row(listed: &ListedRule) -> [String; 4] {
    let rule = &listed.rule;
    let body = rule.body();
    let when = match rule.trigger {
        Trigger::Always if rule.is_always_loaded() => "always".to_owned(),
        Trigger::Always => format!("{}/**", rule.base),
        Trigger::Paths => listed.globs().join(", "),
        Trigger::OnRequest => "on request".to_owned(),
    };

    [
        rule.path.to_string(),
        count(listed.file_count, "file"),
        format!(
            "{}, {}",
            count(body.lines().count(), "line"),
            count(body.len(), "byte")
        ),
        when + &labels(rule, listed.is_private),
    ]
}

fn render_applying(rules: &[ApplyingRule]) -> String {
    if rules.is_empty() {
        return "no rule applies\n".to_owned();
    }
    let rows: Vec<_> = rules.iter().map(applying_row).collect();
    print::table(&rows)
}

fn applying_row(applying: &ApplyingRule) -> [String; 2] {
    let rule = &applying.rule;
    let reason = match (&applying.glob, applying.files.as_slice()) {
        (Some(glob), [only]) => format!("`{glob}` matches {only}"),
        (Some(glob), [first, others @ ..]) => {
            format!("`{glob}` matches {first} and {} more", others.len())
        }
        _ if rule.base.is_root() => "always loaded".to_owned(),
        _ => format!("loaded for all of {}/", rule.base),
    };
    [
        rule.path.to_string(),
        reason + &labels(rule, applying.is_private),
    ]
}

/// Returns what ends a rule's row, such as ` (enforced, private)`. It may be empty.
fn labels(rule: &Rule, is_private: bool) -> String {
    let mut labels = Vec::new();
    if rule.enforcement.is_some() {
        labels.push("enforced");
    }
    if is_private {
        labels.push("private");
    }
    if !rule.faults.is_empty() {
        labels.push("faulty");
    }

    if labels.is_empty() {
        return String::new();
    }
    format!(" ({})", labels.join(", "))
}

fn primary_folder() -> &'static str {
    rule_files::RuleFormat::primary().folder()
}

fn sync_host_help() -> String {
    let mut names: Vec<&str> = rule_files::RuleFormat::all()
        .map(|format| format.host().name())
        .collect();
    let last = names.pop().unwrap_or_default();
    format!(
        "Also write for these hosts: {} or {last}, separated by commas",
        names.join(", ")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_with_dots_is_no_range() {
        assert_eq!(as_range(Path::new("main..topic")), Some(("main", "topic")));
        assert_eq!(as_range(Path::new("../a")), None);
        assert_eq!(as_range(Path::new("pages/[...slug].ts")), None);
    }
}
