//! On Unix, the tests use the system's own shell and tools.

use std::fs::{self, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Returns a command that runs `script`, and that inherits no variable.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).env_clear();
    command
}

/// Returns no folder, because the shell's tools are on everyone's PATH.
pub fn tool_folders() -> Vec<PathBuf> {
    Vec::new()
}

/// Does nothing, because programs need only `HOME` and `PATH`.
pub fn add_system_variables(_command: &mut Command, _home: &Path) {}

/// Lets everyone run the file at `path`.
pub fn make_executable(path: &Path) {
    fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

/// Does nothing, because any program can start an executable script.
pub fn add_launcher(_script: &Path) {}

/// Makes a symbolic link at `path`.
pub fn link_to_file(path: &Path, target: &str) {
    symlink(target, path).unwrap();
}

/// Returns the kind and the permissions of a file.
pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.mode()
}
