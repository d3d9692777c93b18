//! On Windows, the tests use the shell and the tools of Git for Windows.

use std::fs::Metadata;
use std::os::windows::fs::symlink_file;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use super::temporary_folder;

// The launcher is a program of its own. It is named here so that the linters read it.
#[expect(dead_code)]
#[path = "launcher.rs"]
mod launcher;

/// Programs cannot find the system's libraries, or each other, without these variables.
const SYSTEM_VARIABLES: [&str; 6] = [
    "ComSpec",
    "PATHEXT",
    "ProgramData",
    "SystemDrive",
    "SystemRoot",
    "windir",
];

/// This folder has `sh.exe` and its tools. The installer does not put it on PATH.
static TOOLS: LazyLock<PathBuf> = LazyLock::new(|| {
    let output = Command::new("git").arg("--exec-path").output();
    let printed = String::from_utf8(output.expect("git is on PATH").stdout).unwrap();

    let mut folders = Path::new(printed.trim())
        .ancestors()
        .map(|folder| folder.join("usr/bin"));
    let tools = folders.find(|folder| folder.join("sh.exe").is_file());
    dunce::canonicalize(tools.expect("the tests need Git for Windows")).unwrap()
});

/// These are the bytes of the program in `launcher.rs`.
static LAUNCHER: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("launcher.rs");
    let program = folder.path().join("launcher.exe");
    fs::write(&source, include_str!("launcher.rs")).unwrap();

    let status = Command::new("rustc")
        .args(["--edition=2024", "-o"])
        .args([&program, &source])
        .env("STEWARD_TEST_SHELL", TOOLS.join("sh.exe"))
        .status();
    assert!(status.expect("rustc is on PATH").success());
    fs::read(program).unwrap()
});

/// Returns a command that runs `script`, and that inherits no variable.
pub fn shell(script: &str) -> Command {
    // This shell parses its command line by rules of its own, which lose backslashes and cut a long
    // argument short. A variable arrives as it is.
    let mut command = Command::new(TOOLS.join("sh.exe"));
    command
        .args(["-c", r#"eval "unset TEST_SCRIPT; $TEST_SCRIPT""#])
        .env_clear()
        .env("TEST_SCRIPT", script);
    command
}

/// Returns the folders that come before the user's PATH, where `find`, `sort` and `bash` are other
/// programs.
pub fn tool_folders() -> Vec<PathBuf> {
    vec![TOOLS.clone()]
}

/// Gives `command` what Windows programs expect, with all of the user's folders inside `home`.
pub fn add_system_variables(command: &mut Command, home: &Path) {
    for name in SYSTEM_VARIABLES {
        if let Some(value) = env::var_os(name) {
            command.env(name, value);
        }
    }

    // The cache is where it is on Unix, so that a test can look for it in one place.
    let temporary = temporary_folder();
    command
        .env("USERPROFILE", home)
        .env("APPDATA", home.join(".config"))
        .env("LOCALAPPDATA", home.join(".cache"))
        .env("TEMP", &temporary)
        .env("TMP", &temporary);

    // Without this, `ln -s` makes a copy.
    command.env("MSYS", "winsymlinks:nativestrict");
}

/// Does nothing, because git and its shell run any file that starts with `#!`.
pub fn make_executable(_path: &Path) {}

/// Puts a program beside `script` that runs it, since Windows itself cannot start a script.
pub fn add_launcher(script: &Path) {
    fs::write(script.with_added_extension("exe"), &*LAUNCHER).unwrap();
}

/// Makes a symbolic link at `path`. Windows follows only a target that has backslashes.
pub fn link_to_file(path: &Path, target: &str) {
    symlink_file(target.replace('/', "\\"), path).expect("Developer Mode is on");
}

/// Returns the kind of a file and whether it is read-only, as bits.
pub fn mode_of(metadata: &Metadata) -> u32 {
    let is_read_only = metadata.permissions().readonly();
    u32::from(metadata.is_dir()) << 2
        | u32::from(metadata.is_symlink()) << 1
        | u32::from(is_read_only)
}
