//! Recognises the files that name others without using them.

use crate::analysis::conventions;
use crate::analysis::record_files::is_record_file;
use crate::config;
use crate::fs::path::RepoPath;

/// A file whose name ends so lists other files whether they are in use or not.
const LISTING_ENDS: [&str; 6] = [
    "ignore",
    ".gitattributes",
    "codeowners",
    "baseline",
    "baseline.json",
    "suppressions.json",
];

/// Returns whether the file at `path` names other files only in order to list them.
pub fn is_listing(path: &RepoPath) -> bool {
    let name = path.lower_name();
    is_record_file(path)
        || conventions::is_lock_file(path)
        || name == config::FILE
        || LISTING_ENDS.iter().any(|end| name.ends_with(end))
}
