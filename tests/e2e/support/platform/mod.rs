//! This module hides how Unix and Windows differ in shells, programs, paths and modes.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::env;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Returns `path` with forward slashes, which git, `sh` and Windows all understand.
pub fn slashed(path: impl AsRef<Path>) -> String {
    let path = path.as_ref().to_str().unwrap();
    path.replace(MAIN_SEPARATOR, "/")
}

/// Returns `path` as one word of a shell command.
pub fn quoted(path: impl AsRef<Path>) -> String {
    shlex::try_quote(&slashed(path)).unwrap().into_owned()
}

/// Returns `name` without the characters that this system allows in no file's name.
pub fn allowed_name(name: &str) -> String {
    let is_forbidden = |character: char| character < ' ' || r#"<>:"\|?*"#.contains(character);
    if cfg!(windows) {
        name.replace(is_forbidden, "")
    } else {
        name.to_owned()
    }
}

/// Returns the real path of the folder in which sandboxes are made.
///
/// Tests leave `$HOME` and `$PWD` unquoted, so a temporary folder whose path has a space or
/// another special character is passed over for one that the whole system shares.
pub fn temporary_folder() -> PathBuf {
    let shared = env::var_os("PUBLIC").map_or(PathBuf::from("/tmp"), PathBuf::from);

    for folder in [env::temp_dir(), shared] {
        if let Ok(real) = dunce::canonicalize(folder)
            && slashed(&real).chars().all(is_plain)
        {
            return real;
        }
    }
    panic!("set TMPDIR, or TMP on Windows, to a folder whose path needs no quotes in a shell");
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || "/:._-+".contains(character)
}
