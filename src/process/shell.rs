//! Starts the POSIX shell, which on Windows is the one that comes with git.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::text::quote_path;

/// This is the error if the shell cannot be started.
pub const CANNOT_START: &str = if cfg!(windows) {
    "cannot start the shell; put Git for Windows on PATH, as steward uses its `sh`"
} else {
    "cannot start the shell"
};

/// On Windows, a script travels in this variable. Git's shell splits its command line by rules of
/// its own, which drop backslashes and cut a long argument short.
const SCRIPT_VARIABLE: &str = "STEWARD_SCRIPT";

/// This runs the script in [`SCRIPT_VARIABLE`], with the programs on `PATH` that a git hook has.
const RUN_SCRIPT: &str = r#"case :$PATH: in *:/usr/bin:*) ;; *) PATH=/usr/bin:$PATH ;; esac; eval "unset STEWARD_SCRIPT; $STEWARD_SCRIPT""#;

/// Each edition of git for Windows keeps its programs in one of these folders.
const EDITION_FOLDERS: [&str; 5] = ["mingw64", "clangarm64", "ucrt64", "mingw32", "usr"];

/// Git for Windows puts `git` on `PATH`, but not its shell.
static WINDOWS_SHELL: LazyLock<PathBuf> = LazyLock::new(|| {
    let search_path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&search_path)
        .find_map(|folder| shell_of_git_in(&folder))
        .unwrap_or_else(|| "sh".into())
});

/// Returns a command that runs `script` in the shell.
pub fn shell(script: &str) -> Command {
    if cfg!(windows) {
        let mut command = Command::new(&*WINDOWS_SHELL);
        command.args(["-c", RUN_SCRIPT, "sh"]);
        command.env(SCRIPT_VARIABLE, script);
        return command;
    }

    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// Returns a command that runs `script` in the shell, with `paths` as `$1` and so on.
pub fn shell_with_paths(script: &str, paths: &[&Path]) -> Command {
    if cfg!(windows) {
        let words: Vec<String> = paths.iter().copied().map(quote_path).collect();
        return shell(&format!("set -- {}; {script}", words.join(" ")));
    }

    // A path that is not UTF-8 cannot be written into the script.
    let mut command = shell(script);
    command.arg("sh").args(paths);
    command
}

/// Returns the arguments of `command`, with a script in its usual place however it travels.
pub fn arguments_of(command: &Command) -> Vec<&OsStr> {
    match command
        .get_envs()
        .find(|(name, _)| *name == SCRIPT_VARIABLE)
    {
        Some((_, Some(script))) => vec!["-c".as_ref(), script],
        _ => command.get_args().collect(),
    }
}

/// Returns the shell that was installed with the `git.exe` in `folder`, if there are both.
fn shell_of_git_in(folder: &Path) -> Option<PathBuf> {
    if !folder.is_absolute() || !folder.join("git.exe").is_file() {
        return None;
    }

    // Any user may make a folder at the top of a drive, so only git's own layouts are followed.
    let mut top = folder.parent()?;
    if folder.ends_with("libexec/git-core") {
        top = top.parent()?;
    }
    if EDITION_FOLDERS.iter().any(|name| top.ends_with(name)) {
        top = top.parent()?;
    }
    top.file_name()?;

    let shell = top.join("usr").join("bin").join("sh.exe");
    shell.is_file().then_some(shell)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn make_file(path: &Path) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }

    #[test]
    fn gits_shell_is_found_from_each_of_its_own_folders_and_from_no_other() {
        let top = tempfile::tempdir().unwrap();
        let shell = top.path().join("usr/bin/sh.exe");
        make_file(&shell);

        for (folder, is_gits) in [
            ("cmd", true),
            ("bin", true),
            ("usr/bin", true),
            ("clangarm64/bin", true),
            ("mingw64/libexec/git-core", true),
            ("tools/bin", false),
        ] {
            let folder = top.path().join(folder);
            assert_eq!(shell_of_git_in(&folder), None);

            make_file(&folder.join("git.exe"));
            assert_eq!(shell_of_git_in(&folder).as_ref() == Some(&shell), is_gits);
        }
    }

    #[test]
    fn a_script_reaches_the_shell_whole() {
        let text = r#"a\\b \"c" * {d,e} @f "#.repeat(600);

        let output = shell(&format!("printf %s '{text}'")).output().unwrap();

        assert_eq!(String::from_utf8(output.stdout).unwrap(), text);
    }
}
