//! `links/hook`: a hook command whose script is missing. Hosts say nothing when that happens.

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use super::codes;
use super::{LIMITS, MOST_DEAD, PathHistory};
use crate::analysis::markdown::Page;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Place, Tree};
use crate::analysis::{conventions, hooks};
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;
use crate::text::{LONGEST_LINE, path_runs};

const SCRIPTS: [&str; 12] = [
    "sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "cmd", "bat",
];
/// How a command says "from the top of this project or plugin".
const HOMES: [&str; 5] = [
    "PROJECT_DIR",
    "PLUGIN_ROOT",
    "extensionPath",
    "workspaceFolder",
    "--show-toplevel",
];

/// The scripts that `command` runs, as they are written from its home.
fn scripts(command: &str) -> Vec<&str> {
    let goes_home = |(first, _): &(&str, &str)| {
        let folder = first.trim_end_matches(['"', '}', ')', ' ']);
        first.starts_with("cd ") && HOMES.iter().any(|home| folder.ends_with(home))
    };
    let command = command
        .split_once("&&")
        .filter(goes_home)
        .map_or(command, |(_, rest)| rest.trim_start());
    let is_guarded = ["[ -", "test -", "existsSync", "cd "]
        .iter()
        .any(|guard| command.contains(guard));
    let script = |(at, run): (usize, &'_ str)| {
        let before = command[..at].trim_end_matches(['"', '\'', '}', ')']);
        let (path, is_from_home) = match run.split_once('/') {
            Some(("", path))
                if HOMES.iter().any(|home| before.ends_with(home)) || before.ends_with(":-.") =>
            {
                (path, true)
            }
            Some((first, path))
                if before.ends_with('$') && HOMES.iter().any(|home| first.ends_with(home)) =>
            {
                (path, true)
            }
            Some(("", _)) | None => return None,
            _ if before.is_empty() || before.ends_with(' ') => (run, false),
            _ => return None,
        };
        let start = at + run.len() - path.len();
        let word_start = command[..at].rfind(' ').unwrap_or(0);
        let is_script = SCRIPTS.contains(&&*RepoPath::new(path).lower_extension());
        let is_program = word_start == 0 && (is_from_home || path.starts_with("./"));
        let is_output = command[..word_start].ends_with('>')
            || command[at + run.len()..].starts_with(['*', '$', '{']);
        let own_command = command[..at]
            .rsplit(['&', '|', ';', '('])
            .next()
            .unwrap_or_default();
        let is_printed = ["echo ", "printf "]
            .iter()
            .any(|verb| own_command.trim_start().starts_with(verb));
        ((is_script || is_program) && !is_output && !is_printed)
            .then(|| &command[start..start + path.len()])
    };
    path_runs(command)
        .filter(|_| !is_guarded)
        .filter_map(script)
        .collect()
}

pub(super) fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    let is_settings = |path: &&RepoPath| {
        hooks::home_of(path).is_some_and(|home| !conventions::holds_samples(&home))
    };
    let mut settings: Vec<_> = tip
        .paths_in_view()?
        .iter()
        .filter(is_settings)
        .cloned()
        .collect();
    if !lost.is_empty() {
        settings = tip
            .tree
            .files()?
            .iter()
            .map(|file| &file.path)
            .filter(is_settings)
            .cloned()
            .collect();
    }
    let in_tree = |tree: &Tree<'_>| {
        settings
            .iter()
            .map(|path| in_settings(tip, tree, path))
            .collect::<Result<Vec<_>>>()
    };
    let cut_short = RefCell::new(Vec::new());
    outcome.emit_new_grouped(tip, 2, |tree| {
        let found = in_tree(tree)?;
        let partly = settings
            .iter()
            .zip(&found)
            .filter(|(_, (_, is_whole))| !is_whole && tree.id == tip.tree.id);
        cut_short.borrow_mut().extend(partly.map(|(path, _)| path));
        Ok(found.into_iter().flat_map(|(found, _)| found).collect())
    })?;
    outcome.note_limit(codes::CODES.name, &cut_short.into_inner(), LIMITS);
    Ok(())
}

/// With whether all of it was judged.
fn in_settings(tip: &Tip<'_>, tree: &Tree<'_>, path: &RepoPath) -> Result<(Vec<Instance>, bool)> {
    let (home, page) = (
        hooks::home_of(path).unwrap_or_default(),
        Page::plain(tree.text_at(path)?.unwrap_or_default()),
    );
    let (mut found, mut seen, mut is_whole) =
        (Vec::new(), HashSet::new(), !tree.is_too_large(path)?);
    for hook in hooks::read(&page.text) {
        if hook.command.len() > LONGEST_LINE {
            is_whole = false;
            continue;
        }
        for written in scripts(&hook.command)
            .into_iter()
            .filter(|written| seen.insert((*written).to_owned()))
        {
            let Some(script) = home.join(written.as_bytes()).normalised() else {
                continue;
            };
            let beside = path.parent().join(written.as_bytes());
            if !matches!(tree.resolve(script.bytes())?, Place::Missing)
                || tree.has(beside.bytes())?
                || tree.is_ignored(&script)?
            {
                continue;
            }
            let is_on_long_line = |(at, _)| page.line(at).len() > LONGEST_LINE;
            if found.len() == MOST_DEAD || page.text.match_indices(written).any(is_on_long_line) {
                return Ok((found, false));
            }
            let fate = if tree.id == tip.tree.id {
                PathHistory::of(tip, &script)?
            } else {
                PathHistory::default()
            };
            let after = fate
                .now
                .as_ref()
                .map(|now| now.relative_to(&home))
                .filter(|after| path_runs(after).any(|(_, run)| run == after));
            let help = after
                .as_ref()
                .map_or("restore the script, or remove the hook".into(), |after| {
                    format!("run `{after}`; `steward check --fix` does that")
                });
            let message = format!("the {} hook runs {script}, which {fate}", hook.event);
            let identity = [path.bytes(), script.bytes()].join(&0);
            let places: Vec<_> = page
                .text
                .match_indices(written)
                .take(MOST_DEAD)
                .map(|(at, _)| (at, page.line_at(at)))
                .collect();
            let mut finding = Finding::new(codes::HOOK, &identity, message, help)
                .at(path, places.first().map(|(_, (line, _))| *line));
            for ((at, (line, span)), after) in places
                .into_iter()
                .zip(std::iter::repeat(after).map_while(|after| after))
            {
                let after = if written.starts_with("./") {
                    format!("./{after}")
                } else {
                    after
                };
                finding.fixes.push(Fix::Text {
                    path: path.clone(),
                    line,
                    lead: page.text[span.start..at].into(),
                    before: written.into(),
                    after,
                });
            }
            found.push(Instance {
                finding,
                group: script.to_string(),
                cause: None,
            });
        }
    }
    found.dedup_by(|a, b| a.finding.fingerprint == b.finding.fingerprint);
    Ok((found, is_whole))
}
