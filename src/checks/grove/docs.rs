//! Finds the pages that usually change together with a file, and did not this time.

use anyhow::Result;
use foldhash::HashMap;

use super::codes::{DOCS, finding};
use crate::analysis::conventions;
use crate::analysis::history::{CommitChanges, History};
use crate::analysis::tip::Tip;
use crate::finding::Finding;
use crate::fs::path::RepoPath;

/// A commit that writes more files than this ties none of them to another.
const MAX_FILES_PER_COMMIT: usize = 12;
/// Only this many of a file's latest commits count.
const MAX_COMMITS_PER_FILE: usize = 20;

/// A page follows a file if it changed in this many of the file's commits, and in this share.
const MIN_SHARED_COMMITS: usize = 3;
const MIN_SHARED_PERCENT: usize = 70;

/// Reports each page that lags behind the change, once.
pub fn check(tip: &Tip<'_>) -> Result<Vec<Finding>> {
    let Some(base) = tip.bases.first() else {
        return Ok(Vec::new());
    };
    let touched = tip.touched()?;
    let history = History::read(base, &tip.update.baselines()[..1])?;

    let mut findings = Vec::new();
    for path in touched
        .iter()
        .filter(|path| !conventions::is_markdown(path))
    {
        let commits: Vec<&CommitChanges> = history
            .commits_writing(path)
            .filter(|commit| commit.written.len() <= MAX_FILES_PER_COMMIT)
            .take(MAX_COMMITS_PER_FILE)
            .collect();

        for (page, shared) in pages_that_follow(&commits) {
            if touched.binary_search(page).is_ok() || !tip.tree.has(page.bytes())? {
                continue;
            }

            let message = format!(
                "it changed with {path} in {shared} of that file's last {} commits, \
                 and not this time",
                commits.len()
            );
            findings.push(finding(
                DOCS,
                page,
                message,
                "see whether it still tells the truth",
            ));
        }
    }

    findings.sort_by(|a, b| (&a.path, &a.message).cmp(&(&b.path, &b.message)));
    findings.dedup_by(|a, b| a.path == b.path);
    Ok(findings)
}

/// Returns the pages that most of `commits` wrote, each with the number of those commits.
fn pages_that_follow<'h>(commits: &[&'h CommitChanges]) -> HashMap<&'h RepoPath, usize> {
    let mut pages = HashMap::default();
    for path in commits.iter().flat_map(|commit| &commit.written) {
        if conventions::is_markdown(path) && !conventions::is_record(path) {
            *pages.entry(path).or_default() += 1;
        }
    }

    pages.retain(|_, shared| {
        *shared >= MIN_SHARED_COMMITS && *shared * 100 >= commits.len() * MIN_SHARED_PERCENT
    });
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether `page` follows a file if it changed in `shared` of the file's `all` commits.
    fn follows(page: &str, shared: usize, all: usize) -> bool {
        let writes: Vec<_> = (0..shared).map(|age| (page, age)).collect();
        let history = History::sample(all, 0, &writes);

        !pages_that_follow(&history.commits.iter().collect::<Vec<_>>()).is_empty()
    }

    #[test]
    fn a_page_follows_after_three_commits_that_are_seven_in_ten() {
        assert!(follows("docs/usage.md", 3, 3));
        assert!(follows("docs/usage.md", 7, 10));
        assert!(!follows("docs/usage.md", 2, 2));
        assert!(!follows("docs/usage.md", 6, 10));
    }

    #[test]
    fn a_changelog_follows_nothing() {
        assert!(!follows("CHANGELOG.md", 5, 5));
    }
}
