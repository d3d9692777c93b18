//! Collects the changes that a command makes to files, to show them as a diff or to apply them.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail};
use similar::TextDiff;
use tempfile::TempPath;
use tracing::debug;

use super::file_state::Durability;
pub use super::file_state::FileState;
pub use super::lock::remove_stale_drafts;
use super::lock::{WriteLock, lock_root};
use super::path::{RepoPath, display_path, parent_folder, working_tree_root};
pub use super::platform::{EXECUTABLE_MODE, OWNER_EXECUTE, PLAIN_MODE, lock_folder, mode_of};
use super::platform::{canonicalize, put_in_place};

const WRITE_FAILURE_HINT: &str =
    "check that the disk has room and that you may write there, then run the command again";

const DIFF_CONTEXT_LINES: usize = 3;

/// A `Plan` is a list of changes to files, none of which is made until it is applied.
///
/// The changes are made in the order given, and a kill can stop them after any one. So plan a copy
/// before the write that replaces its original.
#[derive(Debug, Default)]
pub struct Plan {
    edits: Vec<FileEdit>,
    prunings: Vec<Pruning>,
    /// These are the folders to lock. Files that need no change count too, because a run that was
    /// killed may have left drafts there.
    lock_roots: BTreeSet<PathBuf>,
}

/// A `ConcurrentModification` is the error that a file has changed since the plan was made.
///
/// Nothing was written, so the command can start again.
#[derive(Debug)]
pub struct ConcurrentModification(PathBuf);

impl fmt::Display for ConcurrentModification {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} changed while steward was working, so nothing was written; run the command again",
            self.0.display()
        )
    }
}

impl Plan {
    /// Plans to make `path` hold `after`, which the caller derived from `before`.
    pub fn change(&mut self, path: &Path, before: FileState, after: FileState) {
        self.lock_roots.insert(lock_root(parent_folder(path)));
        if before != after {
            self.edits.push(FileEdit {
                path: path.to_owned(),
                before,
                after,
                is_listed: true,
                context_lines: DIFF_CONTEXT_LINES,
            });
        }
    }

    /// Works like [`Self::change`], for a record of steward's own that no list or diff shows.
    pub fn change_unlisted(&mut self, path: &Path, before: FileState, after: FileState) {
        let planned = self.edits.len();
        self.change(path, before, after);
        for edit in &mut self.edits[planned..] {
            edit.is_listed = false;
        }
    }

    /// Works like [`Self::change`], for a file whose other lines no diff may show.
    pub fn change_private(&mut self, path: &Path, before: FileState, after: FileState) {
        let planned = self.edits.len();
        self.change(path, before, after);
        for edit in &mut self.edits[planned..] {
            edit.context_lines = 0;
        }
    }

    /// Works like [`Self::change`], but takes the place of a change that is planned for `path`.
    pub fn revise(&mut self, path: &Path, before: FileState, after: FileState) {
        match self.edits.iter_mut().rfind(|edit| edit.path == path) {
            Some(edit) => edit.after = after,
            None => self.change(path, before, after),
        }
    }

    /// Plans to make `path` hold `after`, whatever it holds now.
    pub fn set(&mut self, path: &Path, after: FileState) -> Result<()> {
        self.change(path, FileState::read(path)?, after);
        Ok(())
    }

    /// Works like [`Self::set`], but puts the change ahead of all that is planned so far.
    pub fn set_first(&mut self, path: &Path, after: FileState) -> Result<()> {
        let planned = self.edits.len();
        self.set(path, after)?;

        // Nothing is added for a file that needs no change.
        let added = self.edits.len() - planned;
        self.edits.rotate_right(added);
        for pruning in &mut self.prunings {
            pruning.edits_before += added;
        }
        Ok(())
    }

    /// Plans to remove a folder of steward's own, if the changes so far leave it empty.
    pub fn prune(&mut self, folder: PathBuf) {
        self.prunings.push(Pruning {
            folder,
            edits_before: self.edits.len(),
        });
    }

    /// Returns the text that `path` is going to hold, if the plan changes it.
    pub fn planned_text(&self, path: &Path) -> Option<String> {
        self.planned_state(path).map(FileState::diff_text)
    }

    /// Returns what `path` is going to hold, if the plan changes it.
    pub fn planned_state(&self, path: &Path) -> Option<&FileState> {
        let last_edit = self.edits.iter().rfind(|edit| edit.path == path)?;
        Some(&last_edit.after)
    }

    /// Returns whether the plan changes no file.
    pub fn is_empty(&self) -> bool {
        self.listed_edits().next().is_none()
    }

    /// Yields the files that the plan changes, in order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.listed_edits().map(|edit| edit.path.as_path())
    }

    /// Returns the plan as a unified diff, with paths relative to `root`.
    pub fn diff(&self, root: &Path) -> String {
        self.listed_edits().map(|edit| edit.diff(root)).collect()
    }

    /// Makes the changes.
    ///
    /// Every file is drafted before any is replaced, so a full disk changes nothing. The error is a
    /// [`ConcurrentModification`] if a file is no longer what the plan was based on.
    pub fn apply(&self) -> Result<()> {
        let write_lock = WriteLock::acquire(&self.lock_roots);
        for edit in &self.edits {
            edit.ensure_applicable()?;
        }

        let mut drafts = Vec::with_capacity(self.edits.len());
        for edit in &self.edits {
            let draft = edit.write_draft(&write_lock).with_context(|| {
                let path = edit.path.display();
                format!("cannot write {path}, so nothing was changed; {WRITE_FAILURE_HINT}")
            })?;
            drafts.push(draft);
        }

        for (edits_done, (edit, draft)) in self.edits.iter().zip(drafts).enumerate() {
            self.prune_folders_due(edits_done);

            let path = edit.path.display();
            edit.commit(draft)
                .with_context(|| format!("cannot write {path}; {WRITE_FAILURE_HINT}"))?;
            debug!("changed {path}");
        }
        self.prune_folders_due(self.edits.len());
        Ok(())
    }

    fn listed_edits(&self) -> impl Iterator<Item = &FileEdit> {
        self.edits.iter().filter(|edit| edit.is_listed)
    }

    fn prune_folders_due(&self, edits_done: usize) {
        for pruning in &self.prunings {
            if pruning.edits_before == edits_done && find_escaping_link(&pruning.folder).is_none() {
                // This fails, as it should, for a folder that is not empty.
                let _ = fs::remove_dir(&pruning.folder);
            }
        }
    }
}

/// A `Pruning` is the removal of a folder, if it is empty when its turn comes.
#[derive(Debug)]
struct Pruning {
    folder: PathBuf,
    /// This many of the plan's edits are made first.
    edits_before: usize,
}

#[derive(Debug)]
struct FileEdit {
    path: PathBuf,
    before: FileState,
    after: FileState,
    /// This says whether the user is told of the edit.
    is_listed: bool,
    /// A diff shows this many unchanged lines around a change.
    context_lines: usize,
}

impl FileEdit {
    fn diff(&self, root: &Path) -> String {
        let name = display_path(root, &self.path);
        let old_label = diff_label(&self.before, "a", &name);
        let new_label = diff_label(&self.after, "b", &name);
        let old_text = self.before.diff_text();
        let new_text = self.after.diff_text();

        TextDiff::from_lines(&old_text, &new_text)
            .unified_diff()
            .context_radius(self.context_lines)
            .header(&old_label, &new_label)
            .to_string()
    }

    fn ensure_applicable(&self) -> Result<()> {
        if let Some(link) = find_escaping_link(&self.path) {
            bail!(
                "{} is a link that leads out of the working tree, so nothing was written; put a \
                 folder in its place",
                link.display()
            );
        }
        if FileState::read(&self.path)? != self.before {
            bail!(ConcurrentModification(self.path.clone()));
        }
        Ok(())
    }

    /// Drafts the new file. Returns `None` for a removal, and where there is no folder for drafts.
    fn write_draft(&self, write_lock: &WriteLock) -> io::Result<Option<TempPath>> {
        // On Windows, the kind of a link depends on what it leads to from its own folder.
        let needs_own_folder = cfg!(windows) && matches!(self.after, FileState::Link(_));
        if self.after == FileState::Absent || needs_own_folder {
            return Ok(None);
        }
        let Some(drafts) = write_lock.drafts_folder(parent_folder(&self.path))? else {
            return Ok(None);
        };
        Ok(Some(self.after.write_draft(&drafts, Durability::Flushed)?))
    }

    /// Makes the change, by renaming `draft` into place if there is one.
    fn commit(&self, draft: Option<TempPath>) -> io::Result<()> {
        let Some(draft) = draft else {
            return self.after.replace(&self.path, Durability::Flushed);
        };

        fs::create_dir_all(parent_folder(&self.path))?;
        match put_in_place(draft, &self.path) {
            // A rename cannot leave its file system, so the file is drafted again beside its place.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                self.after.replace(&self.path, Durability::Flushed)
            }
            result => result,
        }
    }
}

/// Returns the name of one side of a diff, as git writes it.
fn diff_label(state: &FileState, side: &str, name: &str) -> String {
    if *state == FileState::Absent {
        return "/dev/null".to_owned();
    }
    format!("{side}/{name}")
}

/// Returns the nearest folder above `path` that is a link out of a working tree.
///
/// A clone can bring such a link, and would then choose where steward writes.
fn find_escaping_link(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .find(|folder| folder.is_symlink() && leaves_working_tree(folder))
}

/// Returns whether `link` is in a working tree, and its target is not in the same one.
fn leaves_working_tree(link: &Path) -> bool {
    let Ok(folder) = canonicalize(parent_folder(link)) else {
        return false;
    };
    let Some(root) = working_tree_root(&folder) else {
        return false;
    };
    // A link among git's own files is the user's, because no clone can put one there.
    if RepoPath::from_disk_path(root, &folder).is_none() {
        return false;
    }

    match canonicalize(link) {
        Ok(target) => RepoPath::from_disk_path(root, &target).is_none(),
        Err(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::fs::path::list_folder;

    /// Returns a folder that passes for a working tree.
    fn working_tree() -> TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join(".git")).unwrap();
        folder
    }

    fn plain(text: &str) -> FileState {
        FileState::file(text, PLAIN_MODE)
    }

    #[test]
    fn a_plan_writes_nothing_until_it_is_applied_and_leaves_no_draft() {
        let tree = working_tree();
        let file = tree.path().join("docs/a.md");
        let mut plan = Plan::default();

        plan.set(&file, plain("a\n")).unwrap();
        assert_eq!(plan.planned_text(&file).unwrap(), "a\n");
        assert!(!file.exists());

        plan.apply().unwrap();
        assert_eq!(FileState::read(&file).unwrap(), plain("a\n"));
        assert!(!tree.path().join(".steward-drafts").exists());
    }

    #[test]
    fn a_plan_with_nothing_to_change_still_removes_stale_drafts() {
        let tree = working_tree();
        let draft = tree.path().join(".steward-drafts/left");
        plain("").write_atomically(&draft).unwrap();
        let mut plan = Plan::default();

        plan.set(&tree.path().join("a"), FileState::Absent).unwrap();
        plan.apply().unwrap();

        assert!(plan.is_empty());
        assert_eq!(list_folder(tree.path()), [tree.path().join(".git")]);
    }

    #[test]
    fn a_file_that_changed_meanwhile_stops_every_write() {
        let tree = working_tree();
        let first = tree.path().join("first");
        let second = tree.path().join("second");
        let mut plan = Plan::default();
        plan.set(&first, plain("ours")).unwrap();
        plan.set(&second, plain("ours")).unwrap();

        plain("theirs").write_atomically(&second).unwrap();
        let error = plan.apply().unwrap_err();

        assert!(error.is::<ConcurrentModification>());
        assert!(!first.exists());
        assert_eq!(FileState::read(&second).unwrap(), plain("theirs"));
    }

    #[test]
    fn a_folder_is_pruned_in_its_turn_and_only_if_it_is_empty() {
        let tree = working_tree();
        let at = |name| tree.path().join(name);
        plain("").write_atomically(&at("emptied/a")).unwrap();
        plain("").write_atomically(&at("kept/a")).unwrap();
        let mut plan = Plan::default();

        plan.set(&at("emptied/a"), FileState::Absent).unwrap();
        plan.prune(at("emptied"));
        plan.prune(at("kept"));
        plan.set_first(&at("first"), plain("")).unwrap();
        plan.apply().unwrap();

        assert!(plan.paths().eq([at("first"), at("emptied/a")].iter()));
        assert!(!at("emptied").exists());
        assert!(at("kept/a").exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_write_follows_a_link_only_inside_the_working_tree() {
        let tree = working_tree();
        let outside = tempfile::tempdir().unwrap();
        fs::create_dir(tree.path().join("real")).unwrap();
        let cases = [
            ("inside", Path::new("real"), true),
            (".git/hooks", outside.path(), true),
            ("outside", outside.path(), false),
            ("private", Path::new(".git"), false),
            ("dangling", Path::new("nowhere"), false),
        ];

        for (name, target, is_written) in cases {
            let link = tree.path().join(name);
            std::os::unix::fs::symlink(target, &link).unwrap();
            let mut plan = Plan::default();
            plan.set(&link.join("a"), plain(name)).unwrap();

            assert_eq!(plan.apply().is_ok(), is_written, "{name}");
        }
    }

    #[test]
    fn a_diff_names_files_as_git_does() {
        let root = Path::new("/repo");
        let mut plan = Plan::default();
        plan.change(&root.join("new"), FileState::Absent, plain("a\n"));
        plan.change(
            &root.join("docs").join("edited"),
            plain("a\nb\n"),
            plain("a\nc\n"),
        );
        plan.change(
            &root.join("gone"),
            FileState::Link("x".into()),
            FileState::Absent,
        );

        insta::assert_snapshot!(plan.diff(root), @r"
        --- /dev/null
        +++ b/new
        @@ -0,0 +1 @@
        +a
        --- a/docs/edited
        +++ b/docs/edited
        @@ -1,2 +1,2 @@
         a
        -b
        +c
        --- a/gone
        +++ /dev/null
        @@ -1 +0,0 @@
        -(link to x)
        ");
    }
}
