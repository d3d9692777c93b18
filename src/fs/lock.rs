//! One writer at a time in a working tree, and the folder that holds its drafts meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// It has one name and one place, so that the next writer finds what a killed one left.
const DRAFTS: &str = ".steward-drafts";

/// The lock is on the folder itself: it leaves no file, and ends with the process. None where folders cannot be locked.
pub fn lock(folder: &Path) -> Option<File> {
    File::open(folder)
        .ok()
        .filter(|folder| folder.lock().is_ok())
}

/// The working tree or home folder that `folder` is in, or else as much of it as exists.
pub fn top_of(folder: &Path) -> PathBuf {
    let real = |folder: &Path| dunce::canonicalize(folder).ok();
    let (existing, home) = (
        folder.ancestors().find_map(real).unwrap_or_default(),
        std::env::home_dir(),
    );
    let home = home.as_deref().and_then(real);
    let is_top = |above: &&Path| above.join(".git").exists() || Some(*above) == home.as_deref();
    existing
        .ancestors()
        .find(is_top)
        .unwrap_or(&existing)
        .to_owned()
}

/// Clears what a killed run left here, for a command that may refuse to do its work twice and so apply no plan.
pub fn sweep() {
    WriteLock::take(&BTreeSet::new());
}

pub struct WriteLock(BTreeMap<PathBuf, File>);

impl WriteLock {
    /// Locks in order of name, so that two writers never wait for each other.
    pub fn take(tops: &BTreeSet<PathBuf>) -> Self {
        // A run that was killed after its last rename leaves the next with nothing to plan.
        let here = std::env::current_dir()
            .map(|here| top_of(&here))
            .ok()
            .filter(|here| here.join(DRAFTS).exists());
        let tops: BTreeSet<_> = tops.iter().cloned().chain(here).collect();
        let turn = Self(
            tops.into_iter()
                .filter_map(|top| lock(&top).map(|held| (top, held)))
                .collect(),
        );
        turn.sweep();
        turn
    }

    /// Where to draft a file of `folder`. None if it must be drafted in `folder` itself.
    pub fn drafts_for(&self, folder: &Path) -> io::Result<Option<PathBuf>> {
        let top = top_of(folder);
        let drafts = top.join(DRAFTS);
        if !self.0.contains_key(&top) {
            return Ok(None);
        }
        match fs::create_dir(&drafts).map_err(|error| (error.kind(), error)) {
            // So that no draft is ever committed or checked.
            Ok(()) => fs::write(drafts.join(".gitignore"), "*\n").map(|()| Some(drafts)),
            Err((ErrorKind::AlreadyExists, _)) => {
                Ok(drafts.symlink_metadata()?.is_dir().then_some(drafts))
            }
            Err((ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem, _)) => Ok(None),
            Err((_, error)) => Err(error),
        }
    }

    fn sweep(&self) {
        for drafts in self
            .0
            .keys()
            .map(|top| top.join(DRAFTS))
            .filter(|drafts| drafts.is_dir() && !drafts.is_symlink())
        {
            // The drafts go before the file that hides them.
            let files = fs::read_dir(&drafts)
                .into_iter()
                .flatten()
                .flatten()
                .map(|file| file.path());
            files
                .filter(|file| !file.ends_with(".gitignore"))
                .for_each(|file| drop(fs::remove_file(file)));
            let _ = fs::remove_file(drafts.join(".gitignore"));
            let _ = fs::remove_dir(drafts);
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        self.sweep();
    }
}
