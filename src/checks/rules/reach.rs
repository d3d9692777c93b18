//! `rules/no-match`: a glob that matches no file.

use anyhow::Result;

use super::codes;
use crate::analysis::rules::{Format, Listing, Patterns, Rule};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::config::Globs;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::short;

pub fn unmatched(
    rule: &Rule,
    tree: &Tree<'_>,
    listing: &Listing,
    tip: &Tip<'_>,
) -> Result<Vec<Finding>> {
    let files = tree.files()?;
    let reaches = |patterns: &Patterns| patterns.among(listing).next().is_some();
    let mut findings = Vec::new();
    for patterns in rule.patterns.iter().filter(|_| rule.is_loaded) {
        let is_faulty = |glob: &String| patterns.faults.iter().any(|(faulty, _)| faulty == glob);
        for glob in patterns
            .written
            .iter()
            .filter(|glob| !glob.starts_with('!') && !is_faulty(glob))
        {
            let alone = patterns.only(glob);
            // `**/*.tsx` beside `**/*.ts` provides for files to come.
            let is_provision = || {
                !glob.trim_start_matches("**/").contains('/')
                    && glob.starts_with('*')
                    && reaches(patterns)
            };
            if reaches(&alone) || is_provision() || is_out_of_sight(tree, &rule.base, glob)? {
                continue;
            }
            let respelt = respellings(glob, rule.format)
                .into_iter()
                .find(|other| reaches(&patterns.only(other)));
            let help = match respelt {
                Some(other) => format!(
                    "{} would match `{other}`; write that",
                    rule.format.host().title()
                ),
                None => after_removal(glob, &rule.base, tree, tip, |path| {
                    alone.matching(path).is_some()
                })?,
            };
            findings.push(finding(
                rule,
                glob,
                format!("`{glob}` matches no file"),
                help,
            ));
        }
    }
    for glob in rule
        .partners()
        .iter()
        .flat_map(|partners| &partners.written)
    {
        let Ok(alone) = Globs::try_from(vec![glob.clone()]) else {
            continue;
        };
        if !files.iter().any(|file| alone.matches(&file.path)) {
            let is_nested = files.iter().any(|file| {
                file.path
                    .below(&rule.base)
                    .is_some_and(|inner| alone.matches(&inner))
            });
            let help = match is_nested {
                true => format!(
                    "`changes-with` starts at the repository's root, so write `{}/{glob}`",
                    rule.base
                ),
                false => after_removal(glob, &RepoPath::default(), tree, tip, |path| {
                    alone.matches(path)
                })?,
            };
            findings.push(finding(
                rule,
                glob,
                format!("`{glob}` in `changes-with` matches no file"),
                help,
            ));
        }
    }
    Ok(findings)
}

fn finding(rule: &Rule, glob: &str, message: String, help: String) -> Finding {
    let identity = format!("{}\0{message}", rule.path.name());
    Finding::new(codes::NO_MATCH, identity.as_bytes(), message, help)
        .at(&rule.real, rule.line_with(glob))
}

/// The folders and name before the first wildcard.
fn plain_start(glob: &str) -> &str {
    let glob = glob
        .trim_start_matches("./")
        .trim_start_matches('/')
        .trim_start_matches("**/");
    match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => glob[..wildcard]
            .rsplit_once('/')
            .map_or("", |(folders, _)| folders),
        None => glob.trim_end_matches('/'),
    }
}

/// A rule may be about files that git ignores, or that are in a submodule or behind a link.
fn is_out_of_sight(tree: &Tree<'_>, base: &RepoPath, glob: &str) -> Result<bool> {
    let example = base.join(
        glob.trim_start_matches("**/")
            .trim_matches('/')
            .replace("**", "*")
            .replace('*', "x")
            .as_bytes(),
    );
    let start = base.join(plain_start(glob).as_bytes());
    Ok(tree.leads_elsewhere(&start)? || tree.is_ignored(&example)?)
}

/// What the author of a glob that suits another host, or a shell, may have meant.
fn respellings(glob: &str, format: Format) -> Vec<String> {
    let bare = glob.trim_start_matches("./").trim_start_matches('/');
    let mut others = vec![
        bare.to_owned(),
        format!("{}/**", bare.trim_end_matches('/')),
        glob.replace('\\', "/"),
        glob.replace('[', "\\[").replace(']', "\\]"),
        format!("**/{bare}"),
    ];
    others.extend((format != Format::Claude).then(|| glob.to_lowercase()));
    others
}

fn after_removal(
    glob: &str,
    base: &RepoPath,
    tree: &Tree<'_>,
    tip: &Tip<'_>,
    matches: impl Fn(&RepoPath) -> bool,
) -> Result<String> {
    const PLAIN: &str = "correct the glob, or remove it";
    // A base's findings are only compared.
    if tree.id != tip.tree.id {
        return Ok(PLAIN.into());
    }
    let past = tip.past()?;
    let Some(gone) = past.removed().into_iter().find(|path| matches(path)) else {
        return Ok(PLAIN.into());
    };
    let by = past.removal(gone).and_then(|removal| removal.by.commit);
    let when = by
        .map(|commit| format!(" in {}", short(commit)))
        .unwrap_or_default();
    let Some(now) = past.follow(gone)? else {
        return Ok(format!("{gone} was removed{when}; {PLAIN}"));
    };
    let [old, new] = [gone, &now].map(|path| path.below(base).unwrap_or(path.clone()).to_string());
    let start = plain_start(glob);
    let moved = old
        .split_once(start)
        .filter(|_| !start.is_empty())
        .and_then(|(_, tail)| {
            // The file may have been renamed too, so only its depth below the folder is kept.
            new.rsplitn(tail.matches('/').count() + 1, '/')
                .nth(tail.matches('/').count())
        });
    let suggestion = moved
        .filter(|moved| *moved != start)
        .map(|moved| glob.replacen(start, moved, 1));
    let advice = suggestion.map_or(PLAIN.into(), |glob| format!("write `{glob}`"));
    Ok(format!("{gone} became {now}{when}; {advice}"))
}
