//! This module reads the settings files that other tools keep at a repository's root.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::setup::summary::InstallSummary;
use crate::{config, text};

/// Returns the text of the file `name`, in any letter case and encoding, or `None` if there is none.
pub fn read(root: &Path, name: &str) -> Result<Option<String>> {
    let Some(path) = config::find_on_disk(root, name)? else {
        return Ok(None);
    };

    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    Ok(Some(text::decode(&bytes).into_owned()))
}

/// Warns that `what` is not carried over from the file `name`.
pub fn warn_of_skipped(summary: &mut InstallSummary, name: &str, what: &str) {
    summary.warn(format!("not carried over from {name}: {what}"));
}
