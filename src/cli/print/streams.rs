//! This module writes to standard output and standard error.
//!
//! A closed pipe is not an error, because the exit code still carries the verdict. Any other failure
//! to write is one.

use std::borrow::Cow;
use std::env;
use std::io::{self, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard};

use anyhow::{Context, Result};

use crate::engine::Verdict;
use crate::output::annotations;

/// This holds the first failure to write. The command goes on, so that its work is not left half done.
static FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);

/// Prints `text` on standard output.
pub fn to_stdout(text: &str) {
    to_stdout_verbatim(&without_workflow_commands(text));
}

/// Prints `text` on standard error.
pub fn to_stderr(text: &str) {
    write(anstream::stderr(), &without_workflow_commands(text));
}

/// Prints `text` on standard output as it is, so that an Actions runner obeys the commands in it.
///
/// This is only for text that steward wrote itself.
pub fn to_stdout_verbatim(text: &str) {
    write(anstream::stdout(), text);
}

/// Returns `verdict`, or an error if some of the command's output could not be written.
pub fn unless_output_was_lost(verdict: Verdict) -> Result<Verdict> {
    match failure().take() {
        None => Ok(verdict),
        Some(error) => Err(error)
            .context("the command ran, but its report could not be written; send it elsewhere"),
    }
}

fn write(mut stream: impl Write, text: &str) {
    let written = stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush());

    if let Err(error) = written
        && error.kind() != ErrorKind::BrokenPipe
    {
        failure().get_or_insert(error);
    }
}

fn failure() -> MutexGuard<'static, Option<io::Error>> {
    FAILURE
        .lock()
        .expect("nothing panics while it holds the lock")
}

/// An Actions runner reads both streams for commands, so users' text must not look like one.
fn without_workflow_commands(text: &str) -> Cow<'_, str> {
    let is_in_actions =
        env::var_os("GITHUB_ACTIONS").is_some() || env::var_os("GITHUB_EVENT_NAME").is_some();
    if is_in_actions {
        Cow::Owned(annotations::neutralize_commands(text))
    } else {
        Cow::Borrowed(text)
    }
}
