//! This module makes the fixes of `check --fix`, both in the last commit and on disk.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use crate::checks;
use crate::checks::outcome::RawFinding;
use crate::engine::fixes::{self, FileChange};
use crate::engine::{self, Options};
use crate::fs::path::RepoPath;
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::git::{Oid, Repo, TreeEdits, TreeEntry};
use crate::scope::local;

/// A `FixedTree` is a commit's tree with the fixes to its pages.
pub struct FixedTree {
    pub tree: Oid,
    pub paths: Vec<String>,
    /// This shows the fixes as a unified diff.
    pub diff: String,
}

/// Applies the fixes of `findings` to `tree`.
pub fn fix_tree(repo: &Repo, tree: Oid, findings: &[RawFinding]) -> Result<FixedTree> {
    let wanted = findings.iter().flat_map(|raw| &raw.finding.fixes);
    let (changes, _) = fixes::work_out(wanted, |path| read(repo, tree, path))?;

    let mut edits = TreeEdits::new();
    let mut paths = Vec::new();
    let mut shown = Plan::default();
    for (path, FileChange { before, after }) in changes {
        let content = match &after {
            FileState::File { bytes, .. } => Some(bytes.as_slice()),
            FileState::Link(target) => Some(target.as_os_str().as_encoded_bytes()),
            FileState::Absent => None,
        };

        let mut entry = None;
        if let Some(content) = content {
            let blob = repo.write_blob(content)?;
            entry = Some(match repo.entry_at(tree, &path)? {
                Some(old) => old.with_blob(blob),
                None => TreeEntry::plain_file(blob),
            });
        }

        shown.change(&path.as_path(), before, after);
        paths.push(path.to_string());
        edits.insert(path, entry);
    }

    Ok(FixedTree {
        tree: repo.edit_tree(tree, &edits)?,
        paths,
        diff: shown.diff(Path::new("")),
    })
}

/// Returns what `tree` has at `path`, or `None` if a link or a submodule is in the way.
fn read(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<FileState>> {
    for folder in path.folders() {
        if repo.entry_at(tree, &RepoPath::new(folder))?.is_some() {
            return Ok(None);
        }
    }
    let Some(entry) = repo.entry_at(tree, path)? else {
        return Ok(Some(FileState::Absent));
    };
    let Some(blob) = entry.blob() else {
        return Ok(None);
    };

    let bytes = repo.blob(blob)?;
    if entry.is_link() {
        return Ok(Some(FileState::Link(bytes.to_path_lossy().into_owned())));
    }
    Ok(Some(FileState::file(bytes, PLAIN_MODE)))
}

/// `DiskFixes` are what `check --fix` would do in a working tree.
#[derive(Debug, Default)]
pub struct DiskFixes {
    pub plan: Plan,
    root: PathBuf,
    /// Each of these names a file that had to be left alone.
    pub notes: Vec<String>,
}

impl DiskFixes {
    /// Checks the files of `worktree`, and plans their fixes.
    pub fn plan(worktree: &Repo, options: &Options) -> Result<Self> {
        let mut snapshot = worktree.reopen()?.skipping_huge_edits();
        let mut scope = local::working_tree(&mut snapshot, checks::catalog())?;
        scope.full_scan = false;

        let findings = engine::standing_findings(&snapshot, &scope, options)?;
        let wanted = findings.iter().flat_map(|raw| &raw.finding.fixes);

        let mut plan = Plan::default();
        let notes = fixes::add_to_plan(&snapshot, wanted, &mut plan)?;
        Ok(Self {
            plan,
            root: worktree.require_root()?.to_owned(),
            notes,
        })
    }

    /// Returns the files that change, relative to the top of the working tree.
    pub fn paths(&self) -> Vec<String> {
        let paths = self.plan.paths();
        let inside = paths.filter_map(|path| RepoPath::from_disk_path(&self.root, path));
        inside.map(|path| path.to_string()).collect()
    }

    /// Returns the changes as a unified diff.
    pub fn diff(&self) -> String {
        self.plan.diff(&self.root)
    }
}
