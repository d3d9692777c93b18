//! This program stands in for a script on Windows. As `NAME.exe`, it runs the script `NAME`.

use std::env;
use std::os::windows::process::CommandExt;
use std::process::{self, Command};

fn main() {
    let script = env::current_exe().unwrap().with_extension("");

    let mut shell = Command::new(option_env!("STEWARD_TEST_SHELL").unwrap_or("sh"));
    shell.raw_arg(quote(&script.to_str().unwrap().replace('\\', "/")));
    for argument in env::args().skip(1) {
        shell.raw_arg(quote(&argument));
    }

    process::exit(shell.status().unwrap().code().unwrap());
}

/// Quotes `argument` for the shell of Git for Windows, which would otherwise expand it.
fn quote(argument: &str) -> String {
    let escaped = argument.replace('\\', r"\\").replace('"', r#"\""#);
    format!("\"{escaped}\"")
}
