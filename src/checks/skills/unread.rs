//! This module writes notes about the rules, manifests and settings that steward could not read.

use anyhow::Result;

use crate::analysis::inventory::plugins;
use crate::analysis::limits::MAX_TEXT_BYTES;
use crate::analysis::rules::RuleFormat;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, hooks};
use crate::checks::outcome::Outcome;
use crate::fs::path::RepoPath;
use crate::text;

/// Notes the manifests and settings that are not JSON, whose plugins and hooks go unchecked.
pub fn note_invalid_json(tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let mut invalid = Vec::new();
    for path in tip.paths_to_check()?.iter() {
        if let Some(folder) = configured_folder(path)
            && !conventions::holds_samples(&folder)
            && is_invalid_json(&tip.tree, path)?
        {
            outcome.pass_over(path, "it is not valid JSON, or is too large");
            invalid.push(path.to_string());
        }
    }

    if !invalid.is_empty() {
        outcome.note(format!(
            "the plugins and hooks of {} are not checked: it is not valid JSON of up to {}. Fix it",
            text::join_with_and(&invalid),
            text::byte_size(MAX_TEXT_BYTES)
        ));
    }
    Ok(())
}

/// Notes the files that would be rules, manifests or settings if their paths were in lower case.
///
/// Such a file works for its author on macOS or Windows. Steward ignores it, as a host on Linux does.
pub fn note_wrong_case(tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let mut miscased = Vec::new();
    for path in tip.paths_to_check()?.iter() {
        if is_miscased(path) && tip.tree.has(path.bytes())? {
            outcome.pass_over(path, "its path is not in lower case");
            miscased.push(path.to_string());
        }
    }

    if !miscased.is_empty() {
        outcome.note(format!(
            "steward did not read these files, because of their letter case: {}. Rename them to lower case",
            text::join_with_and(&miscased)
        ));
    }
    Ok(())
}

/// Returns the project or plugin that `path` configures, if it is a manifest or holds hooks.
fn configured_folder(path: &RepoPath) -> Option<RepoPath> {
    plugins::root_of(path).or_else(|| hooks::home_of(path))
}

fn is_invalid_json(tree: &Tree<'_>, path: &RepoPath) -> Result<bool> {
    let Some(file) = tree.file(path)? else {
        return Ok(false);
    };
    let Some(text) = tree.text(file.blob)? else {
        return Ok(true);
    };
    Ok(!text.trim().is_empty() && hooks::parse_json(&text).is_none())
}

fn is_miscased(path: &RepoPath) -> bool {
    path.bytes().starts_with(b".") && !is_read(path) && is_read(&RepoPath::new(path.lower_text()))
}

fn is_read(path: &RepoPath) -> bool {
    RuleFormat::locate(path).is_some() || configured_folder(path).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_case_of_the_names_that_a_host_looks_for_matters() {
        assert!(is_miscased(&RepoPath::new(".claude/Rules/r.md")));
        assert!(is_miscased(&RepoPath::new(".claude-plugin/Plugin.json")));
        assert!(!is_miscased(&RepoPath::new(".claude/rules/R.md")));
        assert!(!is_miscased(&RepoPath::new(".github/CODEOWNERS")));
    }
}
