//! This module judges the files that an agent writes and reads, with a tool or in the shell.

mod host_entries;
mod private_reads;
mod shell_edits;
mod tool_edits;
mod written_secrets;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hook_files;
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::request::FileEdit;
use crate::hooks::shell::{Call, native_path};

/// Decides on a tool that is about to make `edits`, whose paths are relative to `dir`.
pub fn check_edits(dir: &Path, edits: &[FileEdit]) -> Decision {
    hook_files::check_edits(dir, edits)
        .and(written_secrets::check(dir, edits))
        .and(host_entries::check_edits(dir, edits))
}

/// Decides on the local files that the MCP tool called `name` is about to edit or read.
pub fn check_tool(dir: &Path, name: &str, input: &Value) -> Decision {
    let edits = Vec::from_iter(tool_edits::edit_of(name, input));
    let reads = Vec::from_iter(tool_edits::file_read_by(name, input));
    check_edits(dir, &edits).and(check_reads(dir, &reads))
}

/// Decides on a tool that is about to read `paths`, which are relative to `dir`.
pub fn check_reads(dir: &Path, paths: &[String]) -> Decision {
    let paths: Vec<PathBuf> = paths
        .iter()
        .map(|path| dir.join(native_path(path)))
        .collect();
    private_reads::check(dir, &paths)
}

/// Decides on the files that `calls` write and read. The agent's session is in `dir`.
pub fn check_calls(dir: &Path, calls: &[Call]) -> Decision {
    let patches: Vec<FileEdit> = calls.iter().flat_map(shell_edits::patches).collect();
    let texts: Vec<FileEdit> = calls
        .iter()
        .flat_map(|call| shell_edits::written_texts(call, calls))
        .collect();

    check_edits(dir, &patches)
        .and(written_secrets::check(dir, &texts))
        .and(host_entries::check_calls(dir, calls))
        .and(private_reads::check_calls(dir, calls))
}
