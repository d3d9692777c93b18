//! Markers are the small files in git's folder that record how steward was installed in a clone.

use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::git::Repo;

/// The gate-only marker holds this if `[install]` asked for it.
const BY_POLICY: &[u8] = b"policy\n";

/// Returns whether `steward install` has run in this clone.
///
/// That also says that the clone's owner trusts the commands in its `steward.toml`.
pub fn is_installed(repo: &Repo) -> bool {
    binary_marker(repo).is_file()
}

/// Returns the path of the file that holds the binary's path. Committed hooks read that file.
pub fn binary_marker(repo: &Repo) -> PathBuf {
    repo.state_dir().join("binary")
}

/// Returns the path of the binary that was installed, which is empty if none was.
pub fn installed_binary(repo: &Repo) -> PathBuf {
    let content = fs::read(binary_marker(repo)).unwrap_or_default();
    content.trim_end().to_path_lossy().into_owned()
}

/// Plans to record that `binary` is installed in this clone.
pub fn mark_installed(repo: &Repo, binary: &Path, plan: &mut Plan) -> Result<()> {
    // Git's shell runs a path on Windows only if it has forward slashes.
    let path = binary.as_os_str().as_encoded_bytes();
    let line = [&path.replace(MAIN_SEPARATOR_STR, "/")[..], b"\n"].concat();
    plan.set(&binary_marker(repo), FileState::file(line, PLAIN_MODE))
}

/// Returns whether this clone's owner wants no lifecycle hook to run, and nothing remembered.
pub fn is_gate_only(repo: &Repo) -> bool {
    gate_only_marker(repo).is_file()
}

/// Returns whether this clone is gate-only by its owner's choice, and not by the policy's.
pub fn is_gate_only_by_owner(repo: &Repo) -> bool {
    fs::read(gate_only_marker(repo)).is_ok_and(|content| content != BY_POLICY)
}

/// Plans to make this clone gate-only until its owner says otherwise.
pub fn mark_gate_only(repo: &Repo, plan: &mut Plan) -> Result<()> {
    plan.set(&gate_only_marker(repo), FileState::file("", PLAIN_MODE))
}

/// Plans to make this clone gate-only for as long as the policy says so.
pub fn mark_gate_only_by_policy(repo: &Repo, plan: &mut Plan) -> Result<()> {
    plan.set(
        &gate_only_marker(repo),
        FileState::file(BY_POLICY, PLAIN_MODE),
    )
}

/// Plans to let this clone remember again.
pub fn unmark_gate_only(repo: &Repo, plan: &mut Plan) -> Result<()> {
    plan.set(&gate_only_marker(repo), FileState::Absent)
}

fn gate_only_marker(repo: &Repo) -> PathBuf {
    repo.state_dir().join("gate-only")
}
