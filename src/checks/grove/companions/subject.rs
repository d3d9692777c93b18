//! Holds the change whose companions are looked for, and says which files can be one.

use std::sync::Arc;

use anyhow::Result;

use super::past::Past;
use crate::analysis::tip::Tip;
use crate::analysis::tree::TreeFile;
use crate::analysis::{conventions, language, record_files};
use crate::config::is_by_app;
use crate::fs::path::RepoPath;

/// The `Subject` is the change that is checked, with the changes that came before it.
pub struct Subject<'a, 'r> {
    pub tip: &'a Tip<'r>,
    pub past: Past<'r>,
    /// These are the paths that the change touches, sorted.
    pub touched: Arc<[RepoPath]>,
}

impl Subject<'_, '_> {
    /// Returns the files at `paths` that the change leaves alone, and that can be companions.
    pub fn untouched<'p>(
        &self,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<Vec<TreeFile>> {
        let mut files = Vec::new();
        for path in paths {
            if self.touched.binary_search(path).is_err() && is_kept_up(path) {
                let file = self.tip.tree.file(path)?;

                // A link changes with its target.
                files.extend(file.filter(|file| file.path == *path));
            }
        }
        Ok(files)
    }

    /// Returns whether bots wrote all of the change's commits.
    pub fn is_by_bots(&self) -> bool {
        let commits = &self.tip.update.commits;
        let mut written = commits.iter().filter(|commit| !commit.is_merge());
        !commits.is_empty() && written.all(is_by_app)
    }
}

/// Returns whether people keep the file at `path` in step with others.
///
/// That leaves out lock files, media, changelogs and other records.
pub fn is_kept_up(path: &RepoPath) -> bool {
    // A tool keeps such a file, and fails by itself if the file is out of date.
    let is_tools = conventions::is_lock_file(path) || path.lower_extension() == "snap";
    let is_page =
        conventions::is_markdown(path) || matches!(&*path.lower_extension(), "" | "rst" | "txt");
    let is_record = is_page && conventions::is_record(path);

    !is_tools && !is_record && !language::is_media(path) && !record_files::is_record_file(path)
}
