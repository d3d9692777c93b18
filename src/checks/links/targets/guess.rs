//! Guesses which file a link means when its target never existed.

use anyhow::Result;
use percent_encoding::percent_decode_str;

use crate::analysis::conventions::WORDS;
use crate::analysis::tip::Tip;
use crate::checks::links::naming;
use crate::checks::links::source::SourcePage;
use crate::fs::path::RepoPath;

/// A `Guess` is the file that a link may mean.
#[derive(Debug)]
pub struct Guess {
    /// The file is at this path.
    pub file: RepoPath,
    /// This says whether the link can mean no other, so that a fix may write it.
    pub is_sure: bool,
}

/// Returns the file that the link `written` means, although it leads to the missing `target`.
pub fn meant_file(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    written: &str,
    target: &RepoPath,
) -> Result<Option<Guess>> {
    if let Some(guess) = from_former_folder(tip, source, written)? {
        return Ok(Some(guess));
    }
    if let Some(file) = source.tree.find_in_other_case(target)? {
        return Ok(Some(Guess {
            file,
            is_sure: true,
        }));
    }

    let Some(file) = from_another_folder(source, written, target)? else {
        return Ok(None);
    };
    let is_sure = is_only_reading(source, written, &file)?;
    Ok(Some(Guess { file, is_sure }))
}

/// Returns whether the link `written` could only mean `file`, which is in another folder.
///
/// A link to `./LICENSE` more likely lacks its file than means the licence of the whole repository.
fn is_only_reading(source: &SourcePage<'_, '_>, written: &str, file: &RepoPath) -> Result<bool> {
    if without_leading_dots(written).contains('/') {
        return Ok(true);
    }
    if written.starts_with("../") {
        return Ok(source.tree.paths_ending_with(&file.name())?.len() <= 1);
    }
    Ok(!naming::is_project_file(file) && naming::has_telling_name(source.tree, file)?)
}

/// Follows the link from where its page used to be, since the page may be what moved.
fn from_former_folder(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    written: &str,
) -> Result<Option<Guess>> {
    let history = tip.removal_history()?;
    let Some(former) = history.former_path(&source.path)? else {
        return Ok(None);
    };
    let Some(file) = former.parent().join(written.as_bytes()).normalised() else {
        return Ok(None);
    };

    if source.tree.has(file.bytes())? {
        return Ok(Some(Guess {
            file,
            is_sure: true,
        }));
    }

    let is_sure = history.is_sure_of_successor(&file)?;
    Ok(history
        .successor(&file)?
        .map(|file| Guess { file, is_sure }))
}

/// Returns the only file that the link would name if it started from the right folder.
fn from_another_folder(
    source: &SourcePage<'_, '_>,
    written: &str,
    target: &RepoPath,
) -> Result<Option<RepoPath>> {
    let tail = without_leading_dots(written);

    // A bare name in a page for other projects is too likely one of their files.
    let is_for_other_projects = source.is_for_other_projects();
    if is_for_other_projects && !tail.contains('/') {
        return Ok(None);
    }

    let mut found = Vec::new();
    for parent in &source.parents {
        let candidate = parent.path.join(tail.as_bytes());
        if candidate != source.path && source.tree.has(candidate.bytes())? {
            found.push(candidate);
        }
    }

    // A name such as `README.md` is in too many places to guess at.
    if found.is_empty() && !is_for_other_projects && !WORDS.common_names.is_in(&target.name()) {
        found = source.tree.paths_ending_with(&tail)?;
    }

    if found.len() > 1 {
        return Ok(None);
    }
    Ok(found.pop())
}

/// Returns the path that `written` names without its `./` and `../`, decoded and with plain slashes.
fn without_leading_dots(written: &str) -> String {
    let decoded = percent_decode_str(written).decode_utf8_lossy();
    let decoded = decoded.replace('\\', "/");
    let path = decoded.trim_end_matches('/');
    let tail = path.trim_start_matches(['.', '/']);

    // The dot of a hidden name, as in `../.github/a.md`, is part of the path.
    let hidden = format!(".{tail}");
    if path.ends_with(&hidden) {
        hidden
    } else {
        tail.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_dots_that_climb_are_dropped() {
        for (written, expected) in [
            ("../../docs/a%20b.md", "docs/a b.md"),
            ("..\\docs\\a.md", "docs/a.md"),
            ("../.github/", ".github"),
            (".env", ".env"),
        ] {
            assert_eq!(without_leading_dots(written), expected);
        }
    }
}
