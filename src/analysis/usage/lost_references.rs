//! Searches the history for the commit that removed the last reference to a file.

use aho_corasick::AhoCorasick;
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::conventions;
use crate::analysis::history::History;
use crate::analysis::language::Language;
use crate::analysis::references::{PathIndex, can_keep_files_in_use};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::{parallel, text};

/// A larger version is a bundle or data, and reading each of them would take most of the time.
const MAX_VERSION_BYTES: usize = 256 * 1024;
/// Only the lines of this many matches are parsed in one version.
const MAX_MATCHES_PER_VERSION: usize = 200;

const LOCK_FILE_SUFFIXES: [&str; 3] = [".lock", "-lock.json", "-lock.yaml"];

/// `LostReference` is the last reference that a file had.
#[derive(Debug)]
pub struct LostReference {
    /// This is the commit that removed it.
    pub commit: Oid,
    /// This says how many commits came after that one.
    pub commits_ago: usize,
    /// This is the file that held the reference.
    pub from: RepoPath,
}

/// `OldVersion` is a version of a file that a commit replaced. The fields are in the order that
/// sorts them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OldVersion<'h> {
    path: &'h RepoPath,
    commits_ago: usize,
    blob: Oid,
}

/// Returns the last reference to each of `orphans` that once had one.
pub fn find_lost_references(
    repo: &Repo,
    index: &PathIndex,
    history: &History,
    orphans: &[&RepoPath],
) -> Result<HashMap<RepoPath, LostReference>> {
    let names = orphans.iter().copied().map(referring_name);
    let names = AhoCorasick::new(names.filter(|name| !name.is_empty()))?;
    let is_orphan: HashSet<&RepoPath> = orphans.iter().copied().collect();

    let versions = versions_to_search(history, orphans);
    repo.prefetch(versions.iter().map(|version| version.blob));
    let orphans_by_version = parallel::map(&versions, |version| {
        let lines = matching_lines(repo, version.blob, &names).unwrap_or_default();
        let mut targets = index.targets(version.path, &lines);
        targets.retain(|target| is_orphan.contains(target));
        targets
    });

    let mut lost: HashMap<RepoPath, LostReference> = HashMap::default();
    for (version, targets) in versions.iter().zip(orphans_by_version) {
        for target in targets {
            // A file that named itself, or that is an orphan too, kept nothing in use.
            if target.name() == version.path.name() || is_orphan.contains(version.path) {
                continue;
            }

            // Within one commit the first path wins, since the versions are sorted by path.
            let known = lost.get(&target);
            if known.is_none_or(|known| version.commits_ago < known.commits_ago) {
                let reference = LostReference {
                    commit: history.commits[version.commits_ago].id,
                    commits_ago: version.commits_ago,
                    from: version.path.clone(),
                };
                lost.insert(target, reference);
            }
        }
    }
    Ok(lost)
}

/// Returns whether `path` is a plan, a to-do list or the like.
///
/// Such a page mentions a file and drops it again as work goes by, which says nothing of its use.
pub fn is_working_note(path: &RepoPath) -> bool {
    conventions::is_markdown(path) && conventions::is_record(path)
}

/// Returns the text that any reference to `path` has to contain.
fn referring_name(path: &RepoPath) -> String {
    match Language::detect(path) {
        // Go imports a folder.
        Some(Language::Go) => path.parent().name().into_owned(),
        // Any other import leaves out the extension.
        Some(_) => path.stem(),
        None => path.name().into_owned(),
    }
}

fn versions_to_search<'h>(history: &'h History, orphans: &[&RepoPath]) -> Vec<OldVersion<'h>> {
    // A reference that went before the file's last edit says nothing.
    let depths = orphans.iter().map(|path| history.age(path).commits + 1);
    let depth = depths.max().unwrap_or(0);

    let mut versions = Vec::new();
    for (commits_ago, commit) in history.commits.iter().take(depth).enumerate() {
        for replaced in &commit.replaced {
            let path = &replaced.path;
            if can_keep_files_in_use(path) && !is_working_note(path) && !is_lock_file(path) {
                versions.push(OldVersion {
                    path,
                    commits_ago,
                    blob: replaced.blob,
                });
            }
        }
    }

    // Git stores the versions of one path as differences from each other, so reading them together
    // is faster.
    versions.sort_unstable();
    versions
}

/// Recognises a lock file, which is long, changes often, and names only other projects' files.
fn is_lock_file(path: &RepoPath) -> bool {
    let name = path.lower_name();
    name == "go.sum" || LOCK_FILE_SUFFIXES.iter().any(|end| name.ends_with(end))
}

/// Returns the lines of `blob` that have one of `names`, or `None` if it is not read.
fn matching_lines(repo: &Repo, blob: Oid, names: &AhoCorasick) -> Option<String> {
    // An old version only adds evidence, so the search does without one that this clone lacks.
    if !repo.has(blob) {
        return None;
    }
    let Ok(Blob::Whole(bytes)) = repo.open_blob(blob) else {
        return None;
    };
    if bytes.len() > MAX_VERSION_BYTES {
        return None;
    }

    let content = text::decode(&bytes);
    let mut lines: Vec<&str> = names
        .find_iter(&*content)
        .take(MAX_MATCHES_PER_VERSION)
        .map(|found| text::line_around(&content, found.start()))
        .collect();
    lines.dedup();
    Some(lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_searched_for_as_its_language_imports_it() {
        let name = |path: &str| referring_name(&RepoPath::new(path));

        assert_eq!(name("internal/feed/read.go"), "feed");
        assert_eq!(name("src/feed.d.ts"), "feed");
        assert_eq!(name("art/logo.png"), "logo.png");
    }

    #[test]
    fn lock_files_are_known_by_their_names() {
        for path in ["go.sum", "Cargo.lock", "web/package-lock.json"] {
            assert!(is_lock_file(&RepoPath::new(path)), "{path}");
        }
        assert!(!is_lock_file(&RepoPath::new("src/lock.rs")));
    }
}
