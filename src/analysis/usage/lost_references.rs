//! Searches the history for the commit that removed the last reference to a file.

use aho_corasick::AhoCorasick;
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::history::History;
use crate::analysis::references::{LineResolver, is_listing, line_at};
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::{parallel, text};

/// A larger version is seldom what runs a script, and reading each of them would take most of the time.
const MAX_VERSION_BYTES: u64 = 64 * 1024;
/// Only the lines of this many matches are parsed in one version.
const MAX_MATCHES_PER_VERSION: usize = 200;
/// The latest versions are searched, up to this many for each file of the tree.
const MAX_VERSIONS_PER_FILE: usize = 2;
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
    repo: &Repo,
    files: &FileSet<'_>,
    history: &History,
    orphans: &[FileId],
) -> Result<HashMap<FileId, LostReference>> {
    // A file such as `index.ts` is not imported by its own name.
    let paths = orphans.iter().map(|&id| files.path(id));
    let names = paths
        .filter(|path| !language::stands_for_folder(path))
        .map(referring_name);
    let search = Search {
        repo,
        files,
        resolver: LineResolver::new(files),
        names: AhoCorasick::new(names.filter(|name| !name.is_empty()))?,
        orphans: orphans.iter().copied().collect(),
    };

    let versions = versions_to_search(files, history, orphans);
    repo.prefetch(versions.iter().map(|version| version.blob));
    let by_path: Vec<_> = versions.chunk_by(|a, b| a.path == b.path).collect();
    let losses = parallel::map(&by_path, |versions| search.losses_in(versions));

    let mut lost: HashMap<FileId, LostReference> = HashMap::default();
    for (target, version) in losses.into_iter().flatten() {
        // A file that named itself before it moved, or that is an orphan too, kept nothing in use.
        let was_orphan = files
            .find(version.path)
            .is_some_and(|id| search.orphans.contains(&id));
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

/// A `Search` looks for the names of some orphans in old versions of files.
struct Search<'a> {
    repo: &'a Repo,
    files: &'a FileSet<'a>,
    resolver: LineResolver<'a>,
    names: AhoCorasick,
    orphans: HashSet<FileId>,
}

impl Search<'_> {
    /// Returns each orphan that a file no longer names, with the last of its `versions` that did.
    fn losses_in<'v>(&self, versions: &'v [OldVersion<'v>]) -> Vec<(FileId, &'v OldVersion<'v>)> {
        let path = versions[0].path;
        let mut seen_lines = HashSet::default();

        // What the file still names, it has not lost. What it named later, it lost later.
        let mut named_later = HashSet::default();
        if let Some(current) = self.files.find(path) {
            let blob = self.files.file(current).blob;
            named_later.insert(current);
            named_later.extend(self.named_in(path, blob, &mut seen_lines));
        }

        let mut losses = Vec::new();
        for version in versions {
            for orphan in self.named_in(path, version.blob, &mut seen_lines) {
                if named_later.insert(orphan) {
                    losses.push((orphan, version));
                }
            }
        }
        losses
    }

    /// Returns the orphans that one version of `path` names, on lines that are not yet `seen`.
    fn named_in(&self, path: &RepoPath, blob: Oid, seen: &mut HashSet<String>) -> Vec<FileId> {
        let Some(bytes) = read_version(self.repo, blob) else {
            return Vec::new();
        };
        let content = text::decode(&bytes);

        let mut named = Vec::new();
        for found in self
            .names
            .find_iter(&*content)
            .take(MAX_MATCHES_PER_VERSION)
        {
            let line = line_at(&content, found.start());
            if !seen.contains(line) {
                seen.insert(line.to_owned());
                named.extend(self.resolver.targets(path, line));
            }
        }

        named.retain(|id| self.orphans.contains(id));
        named
    }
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

/// Returns the bytes of an old version, or `None` if it is not read.
fn read_version(repo: &Repo, blob: Oid) -> Option<Vec<u8>> {
    // An old version only adds evidence, so the search does without one that this clone lacks.
    if !repo.has(blob) || repo.blob_size(blob).ok()? > MAX_VERSION_BYTES {
        return None;
    }
    match repo.open_blob(blob) {
        Ok(Blob::Whole(bytes)) => Some(bytes),
        _ => None,
    }
}
