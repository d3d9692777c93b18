//! This module makes the command that renames a file or folder.

use anyhow::Result;

use crate::analysis::tip::Tip;
use crate::fs::path::RepoPath;
use crate::text::shell_quote;

/// This runs git at the top of the working tree, from any folder of it.
const GIT_AT_ROOT: &str = r#"git -C "$(git rev-parse --show-toplevel)""#;

/// Returns the command that moves `from`, which `tip` has, to `to`, or `None` if that cannot work.
pub fn command(tip: &Tip<'_>, from: &RepoPath, to: &RepoPath) -> Result<Option<String>> {
    let is_printable =
        str::from_utf8(from.bytes()).is_ok_and(|path| !path.contains(char::is_control));
    if !is_printable || tip.tree.leads_elsewhere(from)? || tip.tree.has(to.bytes())? {
        return Ok(None);
    }

    let source = shell_quote(&from.text());
    let rename = format!("{GIT_AT_ROOT} mv -- {source} {}", shell_quote(&to.text()));
    if is_committed(tip, from)? {
        return Ok(Some(rename));
    }

    // Git moves only what it tracks. `add -N` makes it so, and stages no content.
    Ok(Some(format!(
        "{GIT_AT_ROOT} --literal-pathspecs add -N -- {source} && {rename}"
    )))
}

fn is_committed(tip: &Tip<'_>, path: &RepoPath) -> Result<bool> {
    for commit in tip.heads() {
        let tree = tip.tree.other_tree(tip.tree.repo().tree_of(commit)?);
        if tree.has(path.bytes())? {
            return Ok(true);
        }
    }
    Ok(false)
}
