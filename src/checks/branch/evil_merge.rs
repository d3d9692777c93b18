//! An evil merge is git's name for a merge commit with changes that neither parent has.
//!
//! Such changes would reach the release branch unreviewed. This module finds them by making the
//! merge again. In its functions, `ours` is the release branch and `theirs` is what was merged.

use anyhow::Result;
use bstr::ByteSlice;

use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};

const CONFLICT_START: &[u8] = &[b'<'; 7];
const CONFLICT_END: &[u8] = &[b'>'; 7];

/// Returns the paths at which a merge commit's `tree` has changes of its own.
///
/// Resolving a conflict does not count as such a change.
pub fn find_extra_changes(repo: &Repo, tree: Oid, ours: Oid, theirs: Oid) -> Result<Vec<RepoPath>> {
    let our_tree = repo.tree_of(ours)?;
    let their_tree = repo.tree_of(theirs)?;
    if repo.is_ancestor(ours, theirs)? {
        return repo.touched(their_tree, tree);
    }

    let merge = repo.trial_merge(ours, theirs)?;
    let mut extra = Vec::new();
    for path in merge.paths_differing_in(tree)? {
        let blob = repo.blob_at(tree, &path)?;
        let is_from = |side| repo.blob_at(side, &path).is_ok_and(|other| other == blob);

        let is_resolution = merge.conflicts.contains(&path)
            && (is_from(our_tree)
                || is_from(their_tree)
                || is_resolved_by_hand(repo, merge.file(&path), blob));
        if !is_resolution {
            extra.push(path);
        }
    }
    Ok(extra)
}

/// Returns whether `tree` is `theirs` squashed onto `ours`.
///
/// Earlier squashes cause conflicts, since git cannot tell what they merged. `theirs` must have won
/// each of those.
pub fn is_squash(repo: &Repo, tree: Oid, ours: Oid, theirs: Oid) -> Result<bool> {
    let merge = repo.trial_merge(ours, theirs)?;
    let their_tree = repo.tree_of(theirs)?;

    let differences = merge.paths_differing_in(tree)?;
    if !differences
        .iter()
        .all(|path| merge.conflicts.contains(path))
    {
        return Ok(false);
    }

    Ok(merge.conflicts.iter().all(|path| {
        match (repo.blob_at(tree, path), repo.blob_at(their_tree, path)) {
            (Ok(squashed), Ok(original)) => squashed == original,
            _ => false,
        }
    }))
}

/// Returns whether the blob `resolved` keeps all of the `conflicted` file that was not in conflict.
fn is_resolved_by_hand(repo: &Repo, conflicted: Option<Vec<u8>>, resolved: Option<Oid>) -> bool {
    let (Some(conflicted), Some(resolved)) = (conflicted, resolved) else {
        return false;
    };
    repo.blob(resolved)
        .is_ok_and(|resolved| differs_only_in_conflicts(&conflicted, &resolved))
}

/// Returns whether `resolved` differs from `conflicted` only between its conflict markers.
fn differs_only_in_conflicts(conflicted: &[u8], resolved: &[u8]) -> bool {
    let sections = sections_around_conflicts(conflicted);
    let [first, middle @ .., last] = &sections[..] else {
        return false;
    };

    // An editor may add or drop the final newline, so the space that ends a section is ignored.
    let Some(rest) = resolved.strip_prefix(first.as_slice()) else {
        return false;
    };
    let Some(mut rest) = rest.trim_end().strip_suffix(last.trim_end()) else {
        return false;
    };

    for section in middle {
        let section = section.trim_end();
        let Some(start) = rest.find(section) else {
            return false;
        };
        rest = &rest[start + section.len()..];
    }
    true
}

/// Returns the text before, between and after the conflicts. Any of those sections may be empty.
fn sections_around_conflicts(conflicted: &[u8]) -> Vec<Vec<u8>> {
    let mut sections = Vec::new();
    let mut section = Vec::new();
    let mut is_in_conflict = false;

    for line in conflicted.lines_with_terminator() {
        if is_in_conflict {
            is_in_conflict = !line.starts_with(CONFLICT_END);
        } else if line.starts_with(CONFLICT_START) {
            is_in_conflict = true;
            sections.push(std::mem::take(&mut section));
        } else {
            section.extend(line);
        }
    }
    sections.push(section);
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compares `resolved` with `template`, in which each `?` stands for a conflict.
    fn is_resolution(template: &str, resolved: &str) -> bool {
        let conflict = format!(
            "{} a\nours\n{}\ntheirs\n{} b\n",
            "<".repeat(7),
            "=".repeat(7),
            ">".repeat(7)
        );
        let conflicted = template.replace('?', &conflict);
        differs_only_in_conflicts(conflicted.as_bytes(), resolved.as_bytes())
    }

    #[test]
    fn anything_may_replace_a_conflict() {
        assert!(is_resolution("top\n?end\n", "top\nboth\nend\n"));
        assert!(is_resolution("top\n?end\n", "top\nend\n"));
        assert!(is_resolution("?", "anything"));
        assert!(is_resolution("?a\n?b\n?", "1\na\n2\nb\n3\n"));
    }

    #[test]
    fn the_final_newline_does_not_matter() {
        assert!(is_resolution("top\n?end\n", "top\nboth\nend"));
    }

    #[test]
    fn text_outside_the_conflicts_must_stay_and_keep_its_order() {
        assert!(!is_resolution("top\n?end\n", "extra\ntop\nboth\nend\n"));
        assert!(!is_resolution("top\n?end\n", "top\nboth\nend\nextra\n"));
        assert!(!is_resolution("?middle\n?", "1\nchanged\n2\n"));
        assert!(!is_resolution("?a\n?b\n?", "b\na\n"));
    }

    #[test]
    fn a_file_without_markers_has_nothing_to_resolve() {
        assert!(!is_resolution("binary", "binary"));
    }
}
