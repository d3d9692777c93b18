//! Finds the files that a newer file beside them seems to replace.

use foldhash::HashMap;

use crate::analysis::conventions::{WORDS, words};
use crate::analysis::file_role::disuse_word;
use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;

/// `Successors` is a map from each file that has a successor to that successor.
pub type Successors = HashMap<FileId, FileId>;

/// `Family` holds what the versions of one file have in common.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Family {
    folder: RepoPath,
    /// These are the words of the name, without those that mark a version or disuse.
    words: Vec<String>,
}

/// `Member` is one file of a family. The greatest is the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    version: u32,
    id: FileId,
}

/// Finds the successors among `files`: `feed.py` follows `feed_old.py`, and `feed_v2.py` both.
pub fn find_successors(files: &FileSet<'_>) -> Successors {
    let mut families: HashMap<Family, Vec<Member>> = HashMap::default();
    for id in files.ids() {
        let path = files.path(id);
        let mut words: Vec<String> = words(&path.name()).collect();
        let version = version_of(path, &words);
        words.retain(|word| !WORDS.forestry.worn.has(word) && parse_version(word).is_none());

        let folder = path.parent();
        let members = families.entry(Family { folder, words }).or_default();
        members.push(Member { version, id });
    }

    let mut successors = HashMap::default();
    for members in families.values() {
        let Some(newest) = members.iter().max() else {
            continue;
        };
        for member in members {
            if member.version < newest.version {
                successors.insert(member.id, newest.id);
            }
        }
    }
    successors
}

/// Returns the version that a name gives. A plain name is version 1, and a disused one is 0.
fn version_of(path: &RepoPath, words: &[String]) -> u32 {
    if disuse_word(path).is_some() {
        return 0;
    }
    words
        .iter()
        .find_map(|word| parse_version(word))
        .unwrap_or(1)
}

/// Parses a word such as `v2`.
fn parse_version(word: &str) -> Option<u32> {
    word.strip_prefix('v')?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn successors(paths: &[&str]) -> Vec<String> {
        let files: Vec<_> = paths.iter().map(|&path| (path, "")).collect();
        let files = FileSet::sample(&files);
        let mut found: Vec<_> = find_successors(&files)
            .iter()
            .map(|(&old, &new)| format!("{} > {}", files.path(old), files.path(new)))
            .collect();
        found.sort();
        found
    }

    #[test]
    fn the_highest_version_follows_all_others() {
        assert_eq!(
            successors(&["a.py", "a_old.py", "a_v10.py", "a_v9.py"]),
            [
                "a.py > a_v10.py",
                "a_old.py > a_v10.py",
                "a_v9.py > a_v10.py"
            ]
        );
    }

    #[test]
    fn another_folder_or_extension_is_another_family() {
        assert!(successors(&["a_old.py", "a.rb", "lib/a.py"]).is_empty());
    }
}
