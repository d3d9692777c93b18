//! The wheel's `git-steward` command starts the `steward` that is installed beside it.
//!
//! `uvx` and `pipx run` look for a command that has the package's name. A wheel can hold no link,
//! and a script would not start on Windows.

use std::process::{self, Command};
use std::{env, io};

/// This is steward's exit code for a run that could not check.
const COULD_NOT_RUN: i32 = 2;

fn main() {
    let code = run_steward().unwrap_or_else(|error| {
        eprintln!("steward: cannot start the steward binary: {error}; install git-steward again");
        COULD_NOT_RUN
    });
    process::exit(code);
}

/// Runs steward with this program's arguments, and returns its exit code.
fn run_steward() -> io::Result<i32> {
    let mut launcher = env::current_exe()?;
    // uv and pipx put a link on PATH, which macOS does not resolve here.
    if launcher.is_symlink() {
        launcher = launcher.canonicalize()?;
    }

    let name = format!("steward{}", env::consts::EXE_SUFFIX);
    let mut steward = Command::new(launcher.with_file_name(name));
    steward.args(env::args_os().skip(1));
    hand_over(steward)
}

/// Replaces this process with `steward`, so it returns only an error.
#[cfg(unix)]
fn hand_over(mut steward: Command) -> io::Result<i32> {
    use std::os::unix::process::CommandExt;

    Err(steward.exec())
}

/// Waits for `steward`, and returns its exit code.
#[cfg(not(unix))]
fn hand_over(mut steward: Command) -> io::Result<i32> {
    Ok(steward.status()?.code().unwrap_or(COULD_NOT_RUN))
}
