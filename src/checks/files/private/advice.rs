//! This module says what to do about a private file.

use super::reason::Reason;
use super::ruling::Ruling;
use crate::finding::{Finding, Repair, Severity};
use crate::fs::path::RepoPath;
use crate::scope::{DiffStep, ScopeKind};
use crate::text;

const REVOKE: &str = "it is published, so revoke any secret in it; then ";

/// Returns the finding for a file that is not published, and so can be left out of git.
pub fn for_new_file(kind: ScopeKind, step: &DiffStep, path: &RepoPath, ruling: &Ruling) -> Finding {
    let mut finding = ruling.finding(path).in_commit(step.commit);
    let is_ignored = matches!(ruling.reason, Reason::Ignored { .. });
    let is_warning = ruling.severity == Severity::Warning;
    if is_ignored {
        finding.alternative = Some("if it is meant to be shared, make .gitignore let it in".into());
    }
    if is_warning {
        finding.help = "it may be meant for everyone; if not, ".into();
    }

    if let Some(commit) = step.commit
        && kind != ScopeKind::Landed
    {
        finding.help += &Repair::removal_help(commit);
        return finding.repaired_by(Repair::RemoveFile);
    }

    if kind == ScopeKind::Landed && !is_warning {
        finding.help += REVOKE;
    }
    finding.help += "keep it out of git, which leaves it on disk";
    if !is_ignored && kind != ScopeKind::Staged {
        finding.commands.push(ignore_command(path));
    }
    let pathspec = text::top_pathspec(&path.text());
    let untrack = format!("git rm --cached --force --ignore-unmatch -- {pathspec}");
    finding.commands.push(untrack);
    finding
}

/// Returns the finding for a published file that has stopped being fit to share.
///
/// It has no repair, because leaving the file out would delete it for the whole team.
pub fn for_published_file(
    kind: ScopeKind,
    step: &DiffStep,
    path: &RepoPath,
    ruling: &Ruling,
) -> Finding {
    let mut finding = ruling.finding(path).in_commit(step.commit);
    if kind == ScopeKind::Landed {
        finding.help += REVOKE;
    }
    finding.help += "encrypt its secrets, or move them to a file that git ignores";
    if step.commit.is_some() && kind != ScopeKind::Landed {
        finding.help += "; amend this commit to do so, since a new commit is not enough";
    }
    finding
}

/// Returns the command that adds exactly `path` to the `.gitignore` at the top of the working tree.
fn ignore_command(path: &RepoPath) -> String {
    let mut pattern = "/".to_owned();
    for character in path.text().chars() {
        if matches!(character, '*' | '?' | '[' | '\\' | ' ') {
            pattern.push('\\');
        }
        pattern.push(character);
    }

    // The file's last line may have no line ending.
    let pattern = text::shell_quote(&pattern);
    format!(r#"printf '\n%s\n' {pattern} >> "$(git rev-parse --show-toplevel)/.gitignore""#)
}
