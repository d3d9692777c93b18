//! Files that are near copies of each other.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashMap;

use super::references::Language;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::parallel;

/// The likeness from which a file counts as a copy.
pub const NEAR_COPY: f64 = 0.7;
/// A line that more files have than this is boilerplate. The limit also keeps the work linear.
const MOST_HOLDERS: usize = 8;
const SHORTEST_LINE: usize = 8;
const FEWEST_LINES: usize = 3;

pub struct NearDuplicates {
    pub paths: [RepoPath; 2],
    /// The share of the longer file's telling lines that both have.
    pub likeness: f64,
    pub shared_lines: usize,
}

/// The pairs that are at least `floor` alike, the likest first.
pub fn find(tree: &Tree<'_>, floor: f64) -> Result<Vec<NearDuplicates>> {
    let files = tree.files()?;
    let hasher = foldhash::fast::FixedState::default();
    let prints = parallel::try_map(&files, |file| {
        let text = (!file.is_link && !Language::is_media(&file.path))
            .then(|| tree.text(file.blob))
            .transpose()?
            .flatten()
            .unwrap_or_default();
        let lines = text
            .lines()
            .map(str::trim)
            .filter(|line| line.len() >= SHORTEST_LINE && !line.contains('\0'));
        let mut hashes: Vec<_> = lines.map(|line| hasher.hash_one(line)).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Ok(hashes)
    })?;
    let mut holders: Vec<_> = prints
        .iter()
        .enumerate()
        .flat_map(|(file, hashes)| hashes.iter().map(move |&hash| (hash, file)))
        .collect();
    holders.sort_unstable();
    let mut shared: HashMap<(usize, usize), usize> = HashMap::default();
    for same in holders
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.len() <= MOST_HOLDERS)
    {
        for (at, one) in same.iter().enumerate() {
            same[at + 1..]
                .iter()
                .for_each(|other| *shared.entry((one.1, other.1)).or_default() += 1);
        }
    }
    let pair = |((one, other), shared_lines): ((usize, usize), usize)| NearDuplicates {
        paths: [one, other].map(|file| files[file].path.clone()),
        likeness: shared_lines as f64 / prints[one].len().max(prints[other].len()) as f64,
        shared_lines,
    };
    let mut twins: Vec<_> = shared
        .into_iter()
        .filter(|(_, lines)| *lines >= FEWEST_LINES)
        .map(pair)
        .filter(|pair| pair.likeness >= floor)
        .collect();
    twins.sort_by(|a, b| {
        b.likeness
            .total_cmp(&a.likeness)
            .then_with(|| a.paths.cmp(&b.paths))
    });
    Ok(twins)
}
