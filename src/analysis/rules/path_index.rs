//! A path index is a list of paths that can be searched for a piece of text all at once.

use crate::fs::path::RepoPath;

/// A `PathIndex` finds the few paths that a glob may match, without trying the glob on each.
#[derive(Debug)]
pub struct PathIndex {
    paths: Vec<RepoPath>,
    /// This holds all the paths in lower case, each followed by a NUL.
    lower: Vec<u8>,
    /// For each path, this holds the offset in `lower` just past its NUL.
    ends: Vec<usize>,
}

impl PathIndex {
    /// Indexes `paths`, and keeps their order.
    pub fn new(paths: Vec<RepoPath>) -> Self {
        let mut lower = Vec::new();
        let mut ends = Vec::new();
        for path in &paths {
            lower.extend(path.bytes().iter().map(u8::to_ascii_lowercase));
            lower.push(0);
            ends.push(lower.len());
        }
        Self { paths, lower, ends }
    }

    /// Returns all the paths, in order.
    pub fn paths(&self) -> &[RepoPath] {
        &self.paths
    }

    /// Returns the paths that hold any of `needles` in any letter case, in order.
    ///
    /// The needles must be in lower case.
    pub(super) fn containing_any(
        &self,
        needles: &[&str],
    ) -> impl Iterator<Item = &RepoPath> + use<'_> {
        let mut is_hit = vec![false; self.paths.len()];
        for needle in needles {
            if needle.is_empty() {
                is_hit.fill(true);
                break;
            }
            for offset in memchr::memmem::find_iter(&self.lower, needle) {
                let index = self.ends.partition_point(|&end| end <= offset);
                is_hit[index] = true;
            }
        }

        let paths = self.paths.iter().zip(is_hit);
        paths.filter_map(|(path, is_hit)| is_hit.then_some(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_found_in_any_case_but_not_across_two_paths() {
        let index = PathIndex::new(["SRC/a", "b", "lib/src"].map(RepoPath::new).into());
        let found = |needles: &[&str]| -> Vec<String> {
            index
                .containing_any(needles)
                .map(ToString::to_string)
                .collect()
        };

        assert_eq!(found(&["src"]), ["SRC/a", "lib/src"]);
        assert!(found(&["ab"]).is_empty());
        assert_eq!(found(&["x", ""]).len(), 3);
    }
}
