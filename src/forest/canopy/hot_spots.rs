//! Ranks the files that change most often, and those that most others depend on.

use std::collections::BTreeMap;

use crate::analysis::file_set::FileId;
use crate::analysis::history::History;
use crate::analysis::language;
use crate::analysis::link::LinkKind;
use crate::analysis::usage::UsageGraph;

/// Each list of files on the page has at most this many.
pub const MAX_LISTED_FILES: usize = 8;
/// Changes are counted in this many of the latest commits.
pub const RECENT_COMMITS: usize = 30;

/// `RankedFile` is a file, with the number that it is ranked by.
#[derive(Debug)]
pub struct RankedFile {
    /// The path is relative to the root.
    pub path: String,
    /// This counts commits or referring files, depending on the list.
    pub count: usize,
}

/// Ranks the files by the number of recent commits that wrote them.
pub fn most_changed(usage: &UsageGraph<'_>, history: &History) -> Vec<RankedFile> {
    let mut counts = BTreeMap::new();
    for commit in history.commits.iter().take(RECENT_COMMITS) {
        for path in commit
            .written
            .iter()
            .filter(|path| usage.files().find(path).is_some())
        {
            *counts.entry(path.to_string()).or_default() += 1;
        }
    }
    rank(counts)
}

/// Ranks the source files by the number of files that import them.
pub fn most_referenced(usage: &UsageGraph<'_>) -> Vec<RankedFile> {
    let mut counts = BTreeMap::new();
    let is_source = |&id: &FileId| language::is_source(usage.path(id));
    for id in usage.files().ids().filter(is_source) {
        let links = usage.references.links_to(id).iter();
        let imports = links.filter(|link| link.kind == LinkKind::Import);
        counts.insert(usage.path(id).to_string(), imports.count());
    }
    rank(counts)
}

/// Returns the files with the highest counts. A count of one is not worth listing.
fn rank(counts: BTreeMap<String, usize>) -> Vec<RankedFile> {
    let mut files: Vec<RankedFile> = counts
        .into_iter()
        .map(|(path, count)| RankedFile { path, count })
        .filter(|file| file.count > 1)
        .collect();

    files.sort_by(|a, b| b.count.cmp(&a.count).then_with(|| a.path.cmp(&b.path)));
    files.truncate(MAX_LISTED_FILES);
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_count_is_first_and_the_path_breaks_a_tie() {
        let counts = [("a", 1), ("c", 2), ("b", 2), ("d", 3)];

        let ranked = rank(counts.map(|(path, count)| (path.to_owned(), count)).into());

        let paths: Vec<_> = ranked.iter().map(|file| &file.path).collect();
        assert_eq!(paths, ["d", "b", "c"]);
    }
}
