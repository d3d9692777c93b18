//! This module reads the subjects that ask for a commit to be folded into another.

use anyhow::Result;

use crate::git::{Commit, Oid, Repo};

/// Git takes at least this many hex digits for the start of an id.
const SHORTEST_ID: usize = 4;

/// This many of the latest commits are searched for a published one that a fixup names.
const MAX_COMMITS_SEARCHED: usize = 1000;

/// A `FoldKind` says what becomes of the message of a commit that is folded into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// It is dropped.
    Fixup,
    /// Its body is added to the other's message.
    Squash,
    /// Its body replaces the other's message.
    Amend,
}

const PREFIXES: [(&str, FoldKind); 3] = [
    ("fixup! ", FoldKind::Fixup),
    ("squash! ", FoldKind::Squash),
    ("amend! ", FoldKind::Amend),
];

/// Returns the kind of fold that `subject` asks for, and the words that name the other commit.
pub fn parse(subject: &str) -> Option<(FoldKind, &str)> {
    let (kind, mut named) = strip_prefix(subject)?;

    // A fixup of a fixup goes into the same commit as that one.
    while let Some((_, rest)) = strip_prefix(named) {
        named = rest;
    }
    Some((kind, named))
}

fn strip_prefix(subject: &str) -> Option<(FoldKind, &str)> {
    let mut prefixes = PREFIXES.iter();
    prefixes.find_map(|&(prefix, kind)| Some((kind, subject.strip_prefix(prefix)?.trim_start())))
}

/// Returns the commit among `candidates`, which come parents first, that `fixup` belongs in.
///
/// As in git, a whole subject is tried first, then an id, and then the start of a subject.
pub fn find_target(repo: &Repo, fixup: &Commit, candidates: &[Commit]) -> Result<Option<Oid>> {
    let Some((_, named)) = parse(fixup.subject()) else {
        return Ok(None);
    };
    if named.is_empty() || fixup.is_merge() {
        return Ok(None);
    }

    let first_ancestor = |is_named: &dyn Fn(&Commit) -> bool| -> Result<Option<Oid>> {
        for candidate in candidates.iter().take_while(|one| one.id != fixup.id) {
            if is_named(candidate) && repo.is_ancestor(candidate.id, fixup.id)? {
                return Ok(Some(candidate.id));
            }
        }
        Ok(None)
    };

    if let Some(target) = first_ancestor(&|commit| commit.subject() == named)? {
        return Ok(Some(target));
    }
    if named.len() >= SHORTEST_ID
        && let Some(target) = first_ancestor(&|commit| commit.id.to_string().starts_with(named))?
    {
        return Ok(Some(target));
    }
    let Some(target) = first_ancestor(&|commit| commit.subject().starts_with(named))? else {
        return Ok(None);
    };

    // A published commit that has the whole subject is the one that was meant.
    for id in repo.latest_commits(&[fixup.id], &[], MAX_COMMITS_SEARCHED)? {
        if repo.commit(id)?.subject() == named {
            return Ok(None);
        }
    }
    Ok(Some(target))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_prefix_gives_the_kind_and_every_prefix_is_dropped() {
        assert_eq!(parse("fixup! a"), Some((FoldKind::Fixup, "a")));
        assert_eq!(
            parse("squash! fixup!  a b"),
            Some((FoldKind::Squash, "a b"))
        );
        assert_eq!(parse("amend! a"), Some((FoldKind::Amend, "a")));
        assert_eq!(parse("fix!: a"), None);
    }
}
