//! Finds the files that are near copies of each other, by the lines that they share.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::analysis::language;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::parallel;

/// From this similarity on, one file counts as a copy of the other.
pub const NEAR_DUPLICATE_SIMILARITY: f64 = 0.7;

/// A line that more files have than this is boilerplate. The limit also keeps the work linear.
const MAX_FILES_PER_LINE: usize = 8;
/// A shorter line, such as `}` or `else:`, says nothing about a file.
const MIN_LINE_LENGTH: usize = 8;
const MIN_SHARED_LINES: usize = 3;

/// `NearDuplicates` are two files that have many lines in common.
#[derive(Debug)]
pub struct NearDuplicates {
    /// These are the two files, in the order of the tree.
    pub paths: [RepoPath; 2],
    /// This is the share of the longer file's distinct lines that both files have, from 0 to 1.
    pub similarity: f64,
    /// This counts the distinct lines that both files have.
    pub shared_lines: usize,
}

impl NearDuplicates {
    /// Returns the similarity from 0 to 100.
    pub fn percent(&self) -> f64 {
        self.similarity * 100.0
    }
}

/// Returns the pairs of files with at least `min_similarity`, with the most similar first.
pub fn find(tree: &Tree<'_>, min_similarity: f64) -> Result<Vec<NearDuplicates>> {
    let files = tree.files()?;
    let line_hashes = parallel::try_map(&files, |file| {
        if file.is_link || language::is_media(&file.path) {
            return Ok(Vec::new());
        }
        Ok(hash_lines(
            &tree.text_if_fetched(file.blob)?.unwrap_or_default(),
        ))
    })?;

    let paths: Vec<&RepoPath> = files.iter().map(|file| &file.path).collect();
    Ok(similar_pairs(&paths, &line_hashes, min_similarity))
}

/// Returns `line` without the space around it, unless it is too short to count or is not text.
pub fn telling_line(line: &str) -> Option<&str> {
    let line = line.trim();
    (line.len() >= MIN_LINE_LENGTH && !line.contains('\0')).then_some(line)
}

/// Returns a hash for each distinct line of `text` that is long enough to count.
fn hash_lines(text: &str) -> Vec<u64> {
    let hasher = FixedState::default();
    let mut hashes: Vec<u64> = text
        .lines()
        .filter_map(telling_line)
        .map(|line| hasher.hash_one(line))
        .collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

/// Compares the files at `paths`, whose lines are at the same indexes of `line_hashes`.
#[expect(clippy::cast_precision_loss, reason = "no file has 2^52 lines")]
fn similar_pairs(
    paths: &[&RepoPath],
    line_hashes: &[Vec<u64>],
    min_similarity: f64,
) -> Vec<NearDuplicates> {
    let mut pairs = Vec::new();
    for ([first, second], shared_lines) in count_shared_lines(line_hashes) {
        let longer = line_hashes[first].len().max(line_hashes[second].len());
        let similarity = shared_lines as f64 / longer as f64;

        if shared_lines >= MIN_SHARED_LINES && similarity >= min_similarity {
            pairs.push(NearDuplicates {
                paths: [paths[first].clone(), paths[second].clone()],
                similarity,
                shared_lines,
            });
        }
    }

    pairs.sort_by(|a, b| {
        let by_similarity = b.similarity.total_cmp(&a.similarity);
        by_similarity.then_with(|| a.paths.cmp(&b.paths))
    });
    pairs
}

/// `Occurrence` is a line, and the index of one file that has it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Occurrence {
    line_hash: u64,
    file: usize,
}

/// Returns how many lines each pair of files shares. A pair is two indexes, the lower one first.
fn count_shared_lines(line_hashes: &[Vec<u64>]) -> HashMap<[usize; 2], usize> {
    let mut occurrences = Vec::new();
    for (file, hashes) in line_hashes.iter().enumerate() {
        occurrences.extend(
            hashes
                .iter()
                .map(|&line_hash| Occurrence { line_hash, file }),
        );
    }
    occurrences.sort_unstable();

    let mut shared = HashMap::default();
    for same_line in occurrences.chunk_by(|a, b| a.line_hash == b.line_hash) {
        if same_line.len() > MAX_FILES_PER_LINE {
            continue;
        }
        for (index, first) in same_line.iter().enumerate() {
            for second in &same_line[index + 1..] {
                *shared.entry([first.file, second.file]).or_default() += 1;
            }
        }
    }
    shared
}

#[cfg(test)]
mod tests {
    use super::*;

    const THREE_LINES: &str = "first = load(1)\nsecond = load(2)\nthird = load(3)\n";

    /// Compares files that are named after their indexes, and describes each pair.
    fn compare(texts: &[&str], min_similarity: f64) -> Vec<String> {
        let paths: Vec<_> = (0..texts.len())
            .map(|index| RepoPath::new(index.to_string()))
            .collect();
        let hashes: Vec<_> = texts.iter().copied().map(hash_lines).collect();

        similar_pairs(&paths.iter().collect::<Vec<_>>(), &hashes, min_similarity)
            .iter()
            .map(|pair| format!("{}~{} {}%", pair.paths[0], pair.paths[1], pair.percent()))
            .collect()
    }

    #[test]
    fn similarity_is_a_share_of_the_longer_file_and_the_closest_pair_is_first() {
        let longer = format!("{THREE_LINES}fourth = load(4)\n");
        let texts = [&longer, THREE_LINES, THREE_LINES];

        assert_eq!(compare(&texts, 0.7), ["1~2 100%", "0~1 75%", "0~2 75%"]);
        assert_eq!(compare(&texts, 0.8), ["1~2 100%"]);
    }

    #[test]
    fn indentation_short_lines_and_repeats_do_not_count() {
        let padded = format!("  {THREE_LINES}}}\nelse:\n{THREE_LINES}");
        assert_eq!(compare(&[&padded, THREE_LINES], 0.7), ["0~1 100%"]);
    }

    #[test]
    fn two_shared_lines_are_too_few() {
        let short = "first = load(1)\nsecond = load(2)\n";
        assert!(compare(&[short, short], 0.0).is_empty());
    }

    #[test]
    fn lines_that_many_files_have_are_boilerplate() {
        assert!(!compare(&[THREE_LINES; 8], 0.7).is_empty());
        assert!(compare(&[THREE_LINES; 9], 0.7).is_empty());
    }
}
