//! Finds the companion that hardly ever changes without a source, nor the source without it.

use anyhow::Result;
use foldhash::HashSet;

use super::miss::{Lag, Miss, Record};
use super::past::{MergedChange, Past, common_files};
use super::subject::Subject;
use crate::analysis::file_kind::FileKind;
use crate::analysis::versions;
use crate::fs::path::RepoPath;
use crate::git::Change;

/// Only this many of each file's latest changes count.
const MAX_CHANGES: usize = 20;

/// The two files must share this many changes, and this share of each one's changes.
const MIN_SHARED: usize = 4;
const MIN_SHARED_PERCENT: usize = 80;

/// Most of those changes must write no more files than this, or the two were only swept along.
const MAX_USUAL_FILES: usize = 3;

/// Returns the companions that are paired with the part of `source` that the change edits.
pub fn of_edit(subject: &Subject<'_, '_>, source: &Change) -> Result<Vec<Miss>> {
    let past = &subject.past;
    let earlier: Vec<_> = past.writing(&source.path).take(MAX_CHANGES).collect();
    let needed = MIN_SHARED.max((earlier.len() * MIN_SHARED_PERCENT).div_ceil(100));

    let mut misses = Vec::new();
    for companion in subject.untouched(common_files(&earlier, needed).into_keys())? {
        let companion = companion.path;
        let mut shared = earlier.clone();
        shared.retain(|change| change.files.contains_key(&companion));

        // A reviewer sees at a glance that no test has changed.
        let is_test = FileKind::of(&companion) == Some(FileKind::Test);
        if is_test || !is_pair(past, &source.path, &companion, &shared) || subject.is_by_bots() {
            continue;
        }
        if edits_shared_part(past, source, &shared)? {
            misses.push(Miss {
                companion,
                source: source.path.clone(),
                lag: Lag::Unknown,
                record: Record::new(&shared, earlier.len()),
            });
        }
    }
    Ok(misses)
}

fn is_pair(
    past: &Past<'_>,
    source: &RepoPath,
    companion: &RepoPath,
    shared: &[&MergedChange],
) -> bool {
    let own: Vec<_> = past.writing(companion).take(MAX_CHANGES).collect();
    let with_source = own
        .iter()
        .filter(|change| change.files.contains_key(source));
    let small = shared
        .iter()
        .filter(|change| change.files.len() <= MAX_USUAL_FILES);

    with_source.count() * 100 >= own.len() * MIN_SHARED_PERCENT && small.count() * 2 > shared.len()
}

/// Returns whether the edit to `source` replaces or adjoins a line that a `shared` change wrote.
fn edits_shared_part(past: &Past<'_>, source: &Change, shared: &[&MergedChange]) -> Result<bool> {
    let Some((old, new)) = past.texts(source)? else {
        return Ok(false);
    };
    if is_release(&source.path, &old, &new) {
        return Ok(false);
    }

    let edited = edited_part(&old, &new);
    for change in shared {
        if let Some((before, after)) = past.texts(&change.files[&source.path])? {
            let before: HashSet<&str> = substance(&before).collect();
            if substance(&after).any(|line| edited.contains(line) && !before.contains(line)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Returns whether an edit changes the version that a manifest declares, as `drift/version` checks.
fn is_release(path: &RepoPath, old: &str, new: &str) -> bool {
    versions::version_in(path, old, None) != versions::version_in(path, new, None)
}

/// Returns the lines of `old` that an edit takes out, and those beside which it adds one.
fn edited_part<'t>(old: &'t str, new: &'t str) -> HashSet<&'t str> {
    let old_lines: HashSet<&str> = substance(old).collect();
    let new_lines: Vec<&str> = substance(new).collect();

    let kept: HashSet<&str> = new_lines.iter().copied().collect();
    let mut part: HashSet<&str> = old_lines.difference(&kept).copied().collect();
    for pair in new_lines.windows(2) {
        match (old_lines.contains(pair[0]), old_lines.contains(pair[1])) {
            (true, false) => part.insert(pair[0]),
            (false, true) => part.insert(pair[1]),
            _ => continue,
        };
    }
    part
}

/// Yields the lines of `text` that are more than a comment or a bracket, without their indentation.
fn substance(text: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        ["//", "# ", "/*", "<!--"]
            .iter()
            .any(|mark| line.starts_with(mark))
    };
    let lines = text.lines().map(str::trim);
    lines.filter(move |line| line.contains(char::is_alphanumeric) && !is_comment(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_edited_part_is_what_goes_and_what_adjoins_a_new_line() {
        let part = |new| {
            let mut lines = Vec::from_iter(edited_part("one\ntwo\nthree\n", new));
            lines.sort_unstable();
            lines
        };

        assert_eq!(part("two\nthree\n"), ["one"]);
        assert_eq!(part("one\ntwo\nthree\nfour\n"), ["three"]);
        assert_eq!(part("  one\r\n# why\r\ntwo\r\n\r\nthree"), [""; 0]);
    }
}
