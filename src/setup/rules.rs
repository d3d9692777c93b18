//! The rule files that steward writes: copies for other hosts, and starters.

use anyhow::{Result, ensure};

use super::{InstallSummary, Site};
use crate::analysis::Analysis;
use crate::analysis::disk::Disk;
use crate::analysis::rules::copies::{self, Difference};
use crate::analysis::rules::{Format, Rule, RuleSet};
use crate::engine::fixes;
use crate::finding::Fix;
use crate::fs::path::RepoPath;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;

pub const STARTERS: [(&str, &str); 4] = [
    ("tests", include_str!("../../templates/rules/tests.md")),
    (
        "workflows",
        include_str!("../../templates/rules/workflows.md"),
    ),
    (
        "migrations",
        include_str!("../../templates/rules/migrations.md"),
    ),
    (
        "changelog",
        include_str!("../../templates/rules/changelog.md"),
    ),
];

/// Sources come from the working tree less its ignored files, so a private rule cannot reach a copy.
pub fn sync(
    repo: &mut Repo,
    named: &[Host],
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let snapshot = repo.working_tree()?;
    let (root, analysis) = (repo.require_root()?, Analysis::new(repo));
    let files = analysis.tree(snapshot).files()?;
    let mut rules = analysis
        .rules(snapshot)
        .all(files.iter().map(|file| &file.path))?;
    // A host's folder may be ignored as a whole, with copies in it.
    let on_disk = RuleSet::on_disk(Disk::new(root)).at(&RepoPath::default())?;
    let is_unseen =
        |rule: &&std::sync::Arc<Rule>| !rules.iter().any(|known| known.path == rule.path);
    let (ignored_copies, private): (Vec<_>, Vec<_>) = on_disk
        .iter()
        .filter(is_unseen)
        .cloned()
        .partition(|rule| rule.copy_of.is_some());
    rules.extend(ignored_copies);

    for host in named {
        let has_format = Format::all().any(|format| format.host() == *host);
        let remark = || {
            format!(
                "{} has no format for rules; steward's hook hands it the rules",
                host.title()
            )
        };
        account.notes.extend((!has_format).then(remark));
    }
    let in_use = [
        Site::project(repo)
            .map(|site| site.hosts_in_use())
            .unwrap_or_default(),
        named.to_vec(),
    ]
    .concat();
    let targets: Vec<_> = Format::all()
        .filter(|format| in_use.contains(&format.host()))
        .collect();
    let comparison = copies::compare(&rules, &targets);
    account.warnings.extend(comparison.remarks);
    let mut fixes = Vec::new();
    for Difference {
        path,
        source,
        found,
        wanted,
    } in comparison.differences
    {
        if private.iter().any(|rule| rule.path == path) {
            account.warnings.push(format!(
                "{source} was not copied to {path}, which is hand-written"
            ));
            continue;
        }
        account.notes.push(if wanted.is_some() {
            format!("{path}, from {source}")
        } else {
            format!("removed {path}")
        });
        fixes.push(Fix::File {
            path,
            before: found.map(|copy| copy.text.to_string()),
            after: wanted,
        });
    }
    if targets.len() < 2 && !rules.is_empty() {
        account.notes.push(
            "the repository shows signs of no other host with rules; name one with --host".into(),
        );
    }
    account.warnings.extend(fixes::plan(root, &fixes, plan)?);
    Ok(())
}

pub fn add(
    repo: &Repo,
    names: &[String],
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let (root, files) = (repo.require_root()?, repo.working_files()?);
    let mut fixes = Vec::new();
    for (name, text) in STARTERS
        .iter()
        .filter(|(name, _)| names.iter().any(|typed| typed.eq_ignore_ascii_case(name)))
    {
        let path = RepoPath::new(format!("{}/{name}.md", Format::primary().folder()));
        match Disk::new(root).text(&path) {
            Some(found) if found.lines().eq(text.lines()) => continue,
            found => ensure!(
                found.is_none(),
                "{path} is there already, so nothing was written; move it aside first"
            ),
        }
        let rule = Rule::parse(&path, &path, (*text).into()).expect("the tests load every starter");
        let reach = files.iter().filter(|file| rule.governs(file)).count();
        account.notes.push(format!(
            "{path} reaches {}",
            crate::text::count(reach, "file")
        ));
        fixes.push(Fix::File {
            path,
            before: None,
            after: Some((*text).to_owned()),
        });
    }
    account.warnings.extend(fixes::plan(root, &fixes, plan)?);
    Ok(())
}
