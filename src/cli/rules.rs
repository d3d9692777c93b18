//! `steward rules`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::print::{self, Format, WriteArgs};
use crate::analysis::Analysis;
use crate::analysis::disk::Disk;
use crate::analysis::rules::{Listing, Rule, RuleSet, Trigger};
use crate::checks;
use crate::engine::{Options, Verdict};
use crate::fs::path::RepoPath;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::scope::local;
use crate::setup::{self, InstallSummary};
use crate::text::count;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each rule's reach and size, and what is always loaded
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: Format,
    },
    /// Show the rules that apply to files, and the glob that matched
    For(ForArgs),
    /// Write each rule in the formats of the other hosts that the repository uses
    Sync {
        /// Also write for these hosts: claude, cursor, copilot or kiro, separated by commas
        #[arg(long, value_name = "LIST", value_delimiter = ',')]
        host: Vec<String>,

        #[command(flatten)]
        write: WriteArgs,
    },
    /// Write starter rules into .claude/rules
    Add {
        /// The starter rules to write
        #[arg(required = true, value_name = "NAME", ignore_case = true, value_parser = setup::rules::STARTERS.map(|(name, _)| name))]
        names: Vec<String>,

        #[command(flatten)]
        write: WriteArgs,
    },
}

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
    format: Format,
}

impl Command {
    pub fn format(&self) -> Format {
        match self {
            Self::List { format } | Self::For(ForArgs { format, .. }) => *format,
            Self::Sync { write, .. } | Self::Add { write, .. } => write.format,
        }
    }
}

pub fn run(command: &Command) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let (mut plan, mut account) = (Plan::default(), InstallSummary::default());
    let (write, done) = match command {
        Command::List { format } => return list(&repo, *format),
        Command::For(args) => return applying(&mut repo, args),
        Command::Sync { host, write } => {
            setup::rules::sync(&mut repo, &Host::all_named(host)?, &mut plan, &mut account)?;
            (write, "synced; commit the copies")
        }
        Command::Add { names, write } => {
            setup::rules::add(&repo, names, &mut plan, &mut account)?;
            (write, "added; edit them to fit, and commit them")
        }
    };
    write.carry_out(repo.require_root()?, &plan, &account, done, json!({}))
}

/// Whether a rule is git-ignored, by its own name or by the one that it links to.
fn privacy(repo: &Repo, rules: &[Arc<Rule>]) -> Result<impl Fn(&Rule) -> bool + use<>> {
    let ignored = repo.ignored_among(rules.iter().map(|rule| &rule.real))?;
    Ok(move |rule: &Rule| ignored.contains(&rule.real))
}

fn traits(rule: &Rule, is_private: bool) -> String {
    let traits = [
        (rule.enforcement.is_some(), "enforced"),
        (is_private, "private"),
        (!rule.faults.is_empty(), "faulty"),
    ];
    let traits: Vec<_> = traits
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, name)| name)
        .collect();
    if traits.is_empty() {
        String::new()
    } else {
        format!("({})", traits.join(", "))
    }
}

fn list(repo: &Repo, format: Format) -> Result<Verdict> {
    let disk = Disk::new(repo.require_root()?);
    let files = repo.working_files()?;
    let mut all = RuleSet::on_disk(disk).all(files.iter().chain(&repo.ignored()?))?;
    let is_private = privacy(repo, &all)?;
    all.retain(|rule| !(is_private(rule) && Options::is_in_ci()));
    let listing = Listing::new(files.clone());
    let (mut entries, mut rows) = (Vec::new(), Vec::new());
    let size = |text: &str| {
        format!(
            "{}, {}",
            count(text.lines().count(), "line"),
            count(text.len(), "byte")
        )
    };
    for rule in all
        .iter()
        .filter(|rule| rule.copy_of.is_none() && rule.is_loaded)
    {
        let reach = match (&rule.patterns, rule.trigger) {
            (Some(patterns), Trigger::Paths) => patterns.among(&listing).count(),
            _ => files
                .iter()
                .filter(|file| rule.loads_for(file).is_some())
                .count(),
        };
        let globs = rule
            .patterns
            .iter()
            .filter(|_| rule.trigger == Trigger::Paths)
            .flat_map(|own| own.written.clone());
        let globs: Vec<_> = globs.collect();
        let (loads, when) = match rule.trigger {
            _ if rule.is_always_loaded() => ("always", "always".to_owned()),
            Trigger::Always => ("paths", format!("{}/**", rule.base)),
            Trigger::Paths => ("paths", globs.join(", ")),
            Trigger::OnRequest => ("on-request", "on request".into()),
        };
        let copies = all
            .iter()
            .filter(|copy| copy.copy_of.as_ref() == Some(&rule.path));
        entries.push(json!({
            "path": rule.path.to_string(), "host": rule.format.host().name(), "loads": loads, "globs": globs,
            "files": reach, "lines": rule.body().lines().count(), "bytes": rule.body().len(),
            "enforced": rule.enforcement.is_some(), "private": is_private(rule),
            "copies": copies.map(|copy| copy.path.to_string()).collect::<Vec<_>>(),
        }));
        let when = format!("{when} {}", traits(rule, is_private(rule)));
        rows.push([
            rule.path.to_string(),
            count(reach, "file"),
            size(rule.body()),
            when,
        ]);
    }
    let always = all
        .iter()
        .filter(|rule| rule.copy_of.is_none() && rule.is_always_loaded());
    let (number, lines, bytes) = always.fold((0, 0, 0), |(number, lines, bytes), rule| {
        (
            number + 1,
            lines + rule.body().lines().count(),
            bytes + rule.body().len(),
        )
    });
    let mut text = print::table(&rows);
    text += &match rows.len() {
        0 => "no rules; write one in .claude/rules, or start with `steward rules add`\n".to_owned(),
        total => format!(
            "{}; always loaded: {number}, with {lines} lines and {bytes} bytes\n",
            count(total, "rule")
        ),
    };
    let always_loaded = json!({ "rules": number, "lines": lines, "bytes": bytes });
    print::report(
        format,
        &text,
        json!({ "rules": entries, "always_loaded": always_loaded }),
    )
}

/// `typed` as a range, unless it is a path such as `../a`.
fn as_range(typed: &Path) -> Option<(&str, &str)> {
    let is_path = typed.exists()
        || typed
            .components()
            .any(|name| name == std::path::Component::ParentDir);
    super::check::range_of(
        typed
            .to_str()
            .filter(|typed| !is_path && !typed.contains(['[', '\\']))?,
    )
}

fn named_files(repo: &Repo, paths: &[PathBuf]) -> Result<Vec<RepoPath>> {
    let (root, here) = (repo.require_root()?, std::env::current_dir()?);
    let mut files = Vec::new();
    for typed in paths {
        let full = crate::fs::path::resolved(&here.join(typed));
        let path = RepoPath::within(root, &full).with_context(|| {
            format!(
                "{} is outside the working tree; name a path inside it",
                typed.display()
            )
        })?;
        if full.is_dir() {
            files.extend(
                repo.working_files()?
                    .into_iter()
                    .filter(|file| file.below(&path).is_some()),
            );
        } else {
            files.push(path);
        }
    }
    Ok(files)
}

fn applying(repo: &mut Repo, args: &ForArgs) -> Result<Verdict> {
    let scope = match (
        &args.paths[..],
        args.paths.iter().find_map(|typed| as_range(typed)),
    ) {
        ([], _) => Some(local::staged(repo, checks::catalog())?),
        ([_], Some((from, to))) => Some(local::range(repo, checks::catalog(), from, to)?),
        (_, Some(_)) => bail!("give one range or some paths, not both"),
        (_, None) => None,
    };
    let repo = &*repo;
    let analysis = Analysis::new(repo).with_private_rules(true);
    let (rule_set, files) = match &scope {
        Some(scope) => {
            let Some(tree) = scope.updates[0].tree else {
                bail!("{}", scope.gaps.join("; "))
            };
            let bases = scope.updates[0]
                .baselines()
                .into_iter()
                .map(|base| repo.tree_of(base));
            (
                analysis.rules(tree),
                repo.touched_from_all(tree, &bases.collect::<Result<Vec<_>>>()?)?
                    .into_iter()
                    .collect(),
            )
        }
        None => (
            Arc::new(RuleSet::on_disk(Disk::new(repo.require_root()?))),
            named_files(repo, &args.paths)?,
        ),
    };
    // Each rule with the files that it applies to, and the glob that matched each.
    let mut found: BTreeMap<RepoPath, (Arc<Rule>, Vec<_>)> = BTreeMap::new();
    for file in &files {
        for rule in rule_set
            .above(file)?
            .into_iter()
            .filter(|rule| rule.copy_of.is_none())
        {
            if let Some(glob) = rule.loads_for(file).map(|glob| glob.map(str::to_owned)) {
                found
                    .entry(rule.path.clone())
                    .or_insert((rule, Vec::new()))
                    .1
                    .push((file.to_string(), glob));
            }
        }
    }
    let rules: Vec<_> = found.values().map(|(rule, _)| rule.clone()).collect();
    let is_private = privacy(repo, if repo.root().is_some() { &rules } else { &[] })?;
    let (mut entries, mut rows) = (Vec::new(), Vec::new());
    for (rule, hits) in found
        .values()
        .filter(|(rule, _)| !(is_private(rule) && Options::is_in_ci()))
    {
        let (first, glob) = &hits[0];
        entries.push(json!({
            "path": rule.path.to_string(), "matched": glob, "files": hits.iter().map(|(file, _)| file).collect::<Vec<_>>(),
            "host": rule.format.host().name(), "enforced": rule.enforcement.is_some(), "private": is_private(rule),
        }));
        let others = if hits.len() > 1 {
            format!(" and {} more", hits.len() - 1)
        } else {
            String::new()
        };
        let why = match glob {
            Some(glob) => format!("`{glob}` matches {first}{others}"),
            None if rule.base.is_root() => "always loaded".into(),
            None => format!("loaded for all of {}/", rule.base),
        };
        rows.push([
            rule.path.to_string(),
            format!("{why} {}", traits(rule, is_private(rule))),
        ]);
    }
    let text = if rows.is_empty() {
        "no rule applies\n".into()
    } else {
        print::table(&rows)
    };
    print::report(args.format, &text, json!({ "rules": entries }))
}
