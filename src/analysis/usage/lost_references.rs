//! Searches the history for the commit that removed the last reference to a file.

use aho_corasick::AhoCorasick;
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::history::History;
use crate::analysis::references::{LineResolver, is_listing, line_at};
use crate::analysis::tree::Tree;
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::{parallel, text};

/// A larger version is a bundle or data, and reading each of them would take most of the time.
const MAX_VERSION_BYTES: usize = 256 * 1024;
/// Only the lines of this many matches are parsed in one version.
const MAX_MATCHES_PER_VERSION: usize = 200;
/// The latest versions are searched, up to this many for each file of the tree.
const MAX_VERSIONS_PER_FILE: usize = 4;
/// In a small tree, this many are searched all the same.
const MIN_VERSIONS: usize = 1000;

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
    tree: &Tree<'_>,
    files: &FileSet<'_>,
    history: &History,
    orphans: &[FileId],
) -> Result<HashMap<FileId, LostReference>> {
    let repo = tree.repo();
    let names = orphans.iter().map(|&id| referring_name(files.path(id)));
    let names = AhoCorasick::new(names.filter(|name| !name.is_empty()))?;
    let is_orphan: HashSet<FileId> = orphans.iter().copied().collect();
    let resolver = LineResolver::new(files);

    let orphans_named_in = |path: &RepoPath, blob: Oid| {
        let lines = matching_lines(repo, blob, &names).unwrap_or_default();
        let mut targets = resolver.targets(path, &lines);
        targets.retain(|target| is_orphan.contains(target));
        targets
    };
    let versions = versions_to_search(files, history, orphans);
    repo.prefetch(versions.iter().map(|version| version.blob));
    let by_path: Vec<_> = versions.chunk_by(|a, b| a.path == b.path).collect();

    let losses = parallel::map(&by_path, |versions| {
        // What the file still names, it has not lost. What it named later, it lost later.
        let path = versions[0].path;
        let current = files.find(path);
        let mut named_later: HashSet<FileId> = current.into_iter().collect();
        named_later.extend(
            current
                .iter()
                .flat_map(|&id| orphans_named_in(path, files.file(id).blob)),
        );

        let mut losses = Vec::new();
        for version in *versions {
            let targets = orphans_named_in(path, version.blob).into_iter();
            losses.extend(
                targets
                    .filter(|&id| named_later.insert(id))
                    .map(|id| (id, version)),
            );
        }
        losses
    });

    let mut lost: HashMap<FileId, LostReference> = HashMap::default();
    for (target, version) in losses.into_iter().flatten() {
        // A file that named itself before it moved, or that is an orphan too, kept nothing in use.
        let was_orphan = files
            .find(version.path)
            .is_some_and(|id| is_orphan.contains(&id));
        if was_orphan || files.path(target).name() == version.path.name() {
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
    Ok(lost)
}

/// Returns whether `path` is a plan, a to-do list, a changelog or the like.
///
/// Such a page mentions a file and drops it again as work goes by, which says nothing of its use.
pub fn is_working_note(path: &RepoPath) -> bool {
    conventions::is_markdown(path) && conventions::is_record(path)
}

/// Returns the text that any reference to `path` has to contain.
fn referring_name(path: &RepoPath) -> String {
    if language::is_source(path) {
        path.stem()
    } else {
        path.name().into_owned()
    }
}

fn versions_to_search<'h>(
    files: &FileSet<'_>,
    history: &'h History,
    orphans: &[FileId],
) -> Vec<OldVersion<'h>> {
    // A reference that went before the file's last edit says nothing.
    let depths = orphans
        .iter()
        .map(|&id| history.age(files.path(id)).commits + 1);
    let depth = depths.max().unwrap_or(0);
    let limit = MIN_VERSIONS.max(files.count() * MAX_VERSIONS_PER_FILE);

    let mut can_refer: HashMap<&RepoPath, bool> = HashMap::default();
    let mut versions = Vec::new();
    for (commits_ago, commit) in history.commits.iter().take(depth).enumerate() {
        if versions.len() >= limit {
            break;
        }
        for replaced in &commit.replaced {
            let path = &replaced.path;
            let can_refer = can_refer.entry(path).or_insert_with(|| {
                !is_listing(path) && !is_working_note(path) && !language::is_media(path)
            });
            if *can_refer {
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
        .map(|found| line_at(&content, found.start()))
        .collect();
    lines.dedup();
    Some(lines.join("\n"))
}
