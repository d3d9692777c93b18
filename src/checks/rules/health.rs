//! Rules and instruction files that cannot do their job.

use anyhow::Result;

use super::codes;
use super::reach;
use crate::analysis::conventions;
use crate::analysis::rules::copies::{self, Difference};
use crate::analysis::rules::{Fault, Format, Listing, Rule};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;
use crate::hosts;

pub fn check(context: &Context<'_, '_>, tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let is_instructions = |path: &&RepoPath| {
        matches!(&*path.lower_name(), "claude.md" | "agents.md")
            && !conventions::holds_samples(&path.parent()) && !path.is_below(&RepoPath::new("docs"))
            // A manual's page about agents is no instruction file.
            && (path.name() == path.name().to_uppercase().replace(".MD", ".md") || path.parent().is_root())
    };
    let paths = tip.paths_in_view()?;
    let instructions: Vec<_> = paths.iter().filter(is_instructions).collect();
    outcome.emit_new(tip, |tree| {
        too_long(tree, &instructions, tip.update.config().rules.max_lines)
    })?;
    let (touched, lost) = (tip.touched()?, tip.lost()?);
    if !tip.is_full_scan && !is_affected(context, tip, &lost)? {
        return Ok(());
    }
    outcome.emit_new(tip, |tree| {
        let files = tree.files()?;
        let mut rules = context
            .analysis
            .rules(tree.id)
            .all(files.iter().map(|file| &file.path))?;
        rules.retain(|rule| !rule.is_private && !conventions::holds_samples(&rule.base));
        let listing = Listing::new(tree.paths()?);
        let synced = copies::compare(&rules, &copies::formats_synced(&rules));
        let mut findings: Vec<_> = synced.differences.into_iter().map(out_of_sync).collect();
        for rule in rules.iter().filter(|rule| rule.copy_of.is_none()) {
            findings.extend(invalid(rule));
            if tip.is_full_scan
                || touched.binary_search(&rule.real).is_ok()
                || lost.iter().any(|path| is_about(rule, path))
            {
                findings.extend(reach::unmatched(rule, tree, &listing, tip)?);
            }
        }
        Ok(findings)
    })
}

fn is_about(rule: &Rule, path: &RepoPath) -> bool {
    rule.patterns
        .as_ref()
        .is_some_and(|patterns| patterns.matching(path).is_some())
        || rule
            .partners()
            .is_some_and(|partners| partners.matches(path))
}

/// Whether the change edits a rule, or takes away a file that one is about.
fn is_affected(context: &Context<'_, '_>, tip: &Tip<'_>, lost: &[RepoPath]) -> Result<bool> {
    let rule_set = context.analysis.rules(tip.tree.id);
    let at_root = rule_set.at(&RepoPath::default())?;
    let is_rule = |path: &RepoPath| {
        Format::locate(path).is_some()
            || matches!(&*path.name(), ".claude" | ".cursor")
            || at_root.iter().any(|rule| rule.real == *path)
    };
    if tip.touched()?.iter().any(is_rule) {
        return Ok(true);
    }
    for path in lost {
        if rule_set
            .above(path)?
            .iter()
            .any(|rule| is_about(rule, path))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn too_long(tree: &Tree<'_>, paths: &[&RepoPath], budget: usize) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for &path in paths {
        // A link is judged where it leads, if that is an instruction file too.
        let Some(file) = tree
            .file(path)?
            .filter(|file| file.path == *path || !paths.contains(&&file.path))
        else {
            continue;
        };
        let lines = tree.text(file.blob)?.map_or(usize::MAX, |text| {
            hosts::without_block(&text).trim().lines().count()
        });
        if lines > budget {
            let size = if lines == usize::MAX {
                "over 4 MiB".into()
            } else {
                format!("{lines} lines")
            };
            let message =
                format!("{size}, past the budget of {budget} lines, and a host loads all of it");
            let help = "move what concerns some paths alone into rules in .claude/rules, or raise `[rules] max-lines`";
            let finding = Finding::new(codes::TOO_LONG, path.bytes(), message, help.into());
            findings.push(finding.at(path, None));
        }
    }
    Ok(findings)
}

fn invalid(rule: &Rule) -> Vec<Finding> {
    let bans = rule
        .enforcement
        .iter()
        .flat_map(|enforcement| &enforcement.forbid);
    let of_bans = bans.filter_map(|ban| {
        let message = format!(
            "the forbidden pattern `{}` cannot be used: {}",
            ban.pattern,
            ban.regex().err()?
        );
        let line = rule
            .line_with(&ban.pattern)
            .filter(|_| !ban.pattern.is_empty())
            .or(rule.line_with("forbid"));
        Some(Fault::error(
            line,
            message,
            "write it in the syntax of Rust's regex crate, in single quotes".into(),
        ))
    });
    let finding = |Fault {
                       severity,
                       line,
                       message,
                       help,
                   }| {
        // The name and not the folder, so that moving a rule does not make its faults new.
        let identity = format!("{}\0{message}", rule.path.name());
        Finding::new(codes::INVALID, identity.as_bytes(), message, help)
            .with_severity(severity)
            .at(&rule.real, line)
    };
    rule.faults
        .iter()
        .cloned()
        .chain(of_bans)
        .map(finding)
        .collect()
}

fn out_of_sync(
    Difference {
        path,
        source,
        found,
        wanted,
    }: Difference,
) -> Finding {
    let (message, place) = match (&found, &wanted) {
        (None, _) => (format!("this rule has no copy at {path}"), &source),
        (Some(_), Some(_)) => (
            format!("this copy differs from its source, {source}"),
            &path,
        ),
        (Some(_), None) => (
            format!("this copy's source, {source}, is gone or no longer calls for it"),
            &path,
        ),
    };
    // Another edit to either side is another fault, so an old one does not cover for it.
    let before = found.map(|copy| copy.text.replace("\r\n", "\n"));
    let identity = [
        path.bytes(),
        before.as_deref().unwrap_or("").as_bytes(),
        wanted.as_deref().unwrap_or("").as_bytes(),
    ];
    let help = "run `steward rules sync`, and commit what it changes".to_owned()
        + if before.is_none() {
            "; if a file of your own is in the way, rename it"
        } else {
            ""
        };
    let finding =
        Finding::new(codes::OUT_OF_SYNC, &identity.join(&0), message, help).at(place, None);
    Finding {
        fixes: vec![Fix::File {
            path,
            before,
            after: wanted,
        }],
        ..finding
    }
}
