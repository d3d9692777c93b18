//! Finds the folders that hold a copy of earlier work, such as `backup` or `src_old`.

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::file_set::FileSet;
use crate::fs::path::RepoPath;

/// Returns the outermost folders that are named as a copy is, sorted.
pub fn find_snapshots(files: &FileSet<'_>) -> Vec<RepoPath> {
    let is_named_as_copy = |folder: &RepoPath| is_snapshot(files, folder);
    let outermost = files.folders().iter().filter(|folder| {
        is_named_as_copy(folder)
            && !folder
                .folders()
                .any(|above| is_named_as_copy(&RepoPath::new(above)))
    });
    outermost.cloned().collect()
}

fn is_snapshot(files: &FileSet<'_>, folder: &RepoPath) -> bool {
    let name = folder.name();
    if !WORDS.forestry.snapshots.is_in(&name) || conventions::holds_samples(folder) {
        return false;
    }

    // `scripts/backup` makes backups, whereas `backup` at the top holds one.
    let is_one_word = conventions::words(&name).count() == 1;
    let original = name
        .rsplit_once(['_', '-', '.', ' '])
        .filter(|(original, word)| {
            WORDS.forestry.snapshots.has(&word.to_lowercase())
                && files.has_folder(&folder.parent().join(original.as_bytes()))
        });
    (is_one_word && folder.parent().is_root()) || original.is_some() || conventions::has_date(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_at_the_top_or_has_a_date_or_an_original() {
        let folders = [
            "backup",
            "backup/old-2025-01-31",
            "kit/backup",
            "kit/backup-2025-01-31",
            "kit/cart",
            "kit/cart_old",
            "kit/till_old",
            "old-town",
        ];
        let paths = folders.map(|folder| format!("{folder}/a.py"));
        let files = FileSet::sample(&paths.each_ref().map(|path| (path.as_str(), "")));

        let expected = ["backup", "kit/backup-2025-01-31", "kit/cart_old"];
        assert_eq!(find_snapshots(&files), expected.map(RepoPath::new));
    }
}
