//! This module decides which jobs may run side by side.
//!
//! Jobs in different folders may, unless one folder's files or commands refer to the other. Then one
//! build may need what the other makes, so they keep the order of the policy.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::ByteSlice;
use serde_json::Value;

use super::selection::Job;
use super::target::Target;
use crate::analysis::conventions;
use crate::config::FILE;
use crate::fs::path::RepoPath;
use crate::git::{Change, Repo};
use crate::{parallel, text};

/// A folder with more files than this is not searched, and is taken to refer to every other.
const MAX_SEARCHED_FILES: usize = 5000;

/// A larger file is data.
const MAX_SEARCHED_BYTES: u64 = 256 << 10;

/// Returns lists of indexes into `jobs`. The jobs of one list must run one after another.
pub fn assign(repo: &Repo, target: &Target, jobs: &[Job<'_>]) -> Result<Vec<Vec<usize>>> {
    let mut by_folder: BTreeMap<RepoPath, Vec<usize>> = BTreeMap::new();
    for (index, job) in jobs.iter().enumerate() {
        by_folder.entry(job.build.folder()).or_default().push(index);
    }
    if by_folder.len() < 2 {
        return Ok(by_folder.into_values().collect());
    }

    let search = Search {
        repo,
        files: target.files(repo)?,
        jobs,
    };
    let folders: Vec<&RepoPath> = by_folder.keys().collect();

    // Each folder starts in a lane of its own, and a reference joins two lanes.
    let mut lane_of: Vec<usize> = (0..folders.len()).collect();
    for own in 0..folders.len() {
        for other in search.referred_to(folders[own], &folders)? {
            let (kept, joined) = (lane_of[own], lane_of[other]);
            for lane in lane_of.iter_mut().filter(|lane| **lane == joined) {
                *lane = kept;
            }
        }
    }

    let mut lanes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (lane, indexes) in lane_of.into_iter().zip(by_folder.values()) {
        let members = lanes.entry(lane).or_default();
        members.extend(indexes);
        members.sort_unstable();
    }
    Ok(lanes.into_values().collect())
}

struct Search<'a> {
    repo: &'a Repo,
    files: &'a [Change],
    jobs: &'a [Job<'a>],
}

/// A `Sign` is a text by which one folder may refer to the `other`.
struct Sign<'a> {
    /// This is the other folder's index.
    index: usize,
    other: &'a RepoPath,
    text: String,
}

impl Search<'_> {
    /// Returns the indexes of those `folders` that `own` refers to.
    fn referred_to(&self, own: &RepoPath, folders: &[&RepoPath]) -> Result<Vec<usize>> {
        let mut files: Vec<&Change> = self
            .files
            .iter()
            .filter(|file| file.path.is_below(own))
            .collect();
        files.retain(|file| may_steer_a_build(&file.path));
        if files.len() > MAX_SEARCHED_FILES {
            return Ok((0..folders.len()).collect());
        }

        let mut signs = Vec::new();
        for (index, &other) in folders
            .iter()
            .enumerate()
            .filter(|(_, other)| **other != own)
        {
            let texts = [Some(first_step(own, other)), self.package_name(other)?];
            signs.extend(
                texts
                    .into_iter()
                    .flatten()
                    .map(|text| Sign { index, other, text }),
            );
        }

        let in_files = parallel::try_map(&files, |file| {
            if self.repo.blob_size(file.blob)? > MAX_SEARCHED_BYTES {
                return Ok(Vec::new());
            }
            let content = self.repo.blob(file.blob)?;
            let shown = signs
                .iter()
                .filter(|sign| sign.counts_in(own, &file.path) && content.contains_str(&sign.text));
            Ok(shown.map(|sign| sign.index).collect())
        })?;

        let mut found: Vec<usize> = in_files.concat();
        for job in self.jobs.iter().filter(|job| job.build.folder() == *own) {
            let shown = signs
                .iter()
                .filter(|sign| job.build.run.contains(&sign.text));
            found.extend(shown.map(|sign| sign.index));
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// Returns the quoted name by which the other packages of a Node workspace depend on `folder`.
    fn package_name(&self, folder: &RepoPath) -> Result<Option<String>> {
        let path = folder.join(b"package.json");
        let Ok(position) = self.files.binary_search_by(|file| file.path.cmp(&path)) else {
            return Ok(None);
        };

        let content = self.repo.blob(self.files[position].blob)?;
        let manifest: Value = serde_json::from_str(&text::decode(&content)).unwrap_or_default();
        Ok(manifest["name"].as_str().map(|name| format!("\"{name}\"")))
    }
}

impl Sign<'_> {
    /// Returns whether the text means the other folder when it is in `file`, which is in `own`.
    fn counts_in(&self, own: &RepoPath, file: &RepoPath) -> bool {
        if own.is_below(self.other) {
            // Deeper down, `../` mostly stays inside `own`.
            return file.parent() == *own;
        }
        !file.is_below(self.other)
    }
}

/// Returns what every relative path from `own` to `other` has in it: `../lib`, `web` or `../`.
fn first_step(own: &RepoPath, other: &RepoPath) -> String {
    let route = other.relative_to(own);
    let name = route
        .split('/')
        .find(|name| *name != "..")
        .unwrap_or_default();

    if route.starts_with("..") {
        format!("../{name}")
    } else {
        name.to_owned()
    }
}

/// Returns false for the files that name folders for other reasons: pages, and steward's and git's own.
fn may_steer_a_build(path: &RepoPath) -> bool {
    let is_gits = path.bytes().starts_with(b".git") || path.name().starts_with(".git");
    !is_gits && !conventions::is_markdown(path) && path.lower_name() != FILE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_step_leads_to_a_sibling_a_subfolder_or_upwards() {
        for (own, other, expected) in [
            ("apps/web", "libs/ui", "../libs"),
            ("apps/web", "apps/api", "../api"),
            ("", "apps/web", "apps"),
            ("apps/web", "", "../"),
        ] {
            assert_eq!(
                first_step(&RepoPath::new(own), &RepoPath::new(other)),
                expected
            );
        }
    }
}
