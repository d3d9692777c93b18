//! This module reads the manifests and scripts of the project that is being set up.

use std::fs;
use std::path::Path;

use crate::text;

/// This is the name of a JavaScript package's manifest.
pub const MANIFEST: &str = "package.json";

/// No larger manifest or script is read.
const MAX_BYTES: u64 = 1 << 20;

/// Returns the text of `file`. A link, a huge file and a file that cannot be read have none.
pub fn read_text(file: &Path) -> Option<String> {
    let metadata = fs::symlink_metadata(file).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_BYTES {
        return None;
    }
    Some(text::decode(&fs::read(file).ok()?).into_owned())
}
