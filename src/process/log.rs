//! Writes the log's line about any command that steward runs.

use std::process::Command;
use std::sync::LazyLock;
use std::time::Instant;
use std::{fmt, iter};

use regex::Regex;
use tracing::{Level, debug, info};

use super::shell;

/// A `CommandLog` times one command, and logs how it ended.
///
/// It does not derive `Debug`, because the command line has not been redacted yet.
pub struct CommandLog {
    /// This is empty while the log is off.
    command_line: String,
    started: Instant,
}

impl CommandLog {
    /// Notes that `command` is about to be started.
    pub fn start(command: &Command) -> Self {
        let command_line = if tracing::enabled!(Level::INFO) {
            command_line(command)
        } else {
            String::new()
        };

        debug!("running `{command_line}`");
        Self {
            command_line,
            started: Instant::now(),
        }
    }

    /// Logs the command, its `status` and how long it took.
    pub fn finish(self, status: impl fmt::Display) {
        let elapsed = self.started.elapsed();
        info!("ran `{}` in {elapsed:.1?} ({status})", self.command_line);
    }
}

/// Returns the program and its arguments, for the log. The environment is never shown.
fn command_line(command: &Command) -> String {
    let mut words = Vec::new();
    for word in iter::once(command.get_program()).chain(shell::arguments_of(command)) {
        let word = hide_url_credentials(&word.to_string_lossy());

        // Nothing is escaped, because the redactor would not recognise an escaped secret.
        if word.is_empty() || word.contains(char::is_whitespace) {
            words.push(format!("'{word}'"));
        } else {
            words.push(word);
        }
    }
    words.join(" ")
}

/// Hides the user, password and query of each URL in `text`.
///
/// A remote's URL can hold a token of any shape in those places, which the redactor may not know.
fn hide_url_credentials(text: &str) -> String {
    static USER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://\S*@").expect("the pattern is valid"));
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(://[^\s?]*\?)\S+").expect("the pattern is valid"));

    let without_user = USER.replace_all(text, "://[redacted]@");
    QUERY
        .replace_all(&without_user, "${1}[redacted]")
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logged_command_line_leaves_out_the_environment() {
        let mut command = Command::new("make");
        command.arg("two words").env("PRIVATE", "hidden");

        assert_eq!(command_line(&command), "make 'two words'");
    }

    #[test]
    fn the_logged_command_line_hides_what_a_url_may_hold() {
        let cases = [
            ("https://me:p@ss/x@host/a", "https://[redacted]@host/a"),
            ("https://token@host/a", "https://[redacted]@host/a"),
            ("https://host/a?key=x b?c", "https://host/a?[redacted] b?c"),
            ("https://host/a.git", "https://host/a.git"),
            ("git@host:a.git", "git@host:a.git"),
        ];

        for (url, shown) in cases {
            assert_eq!(hide_url_credentials(url), shown);
        }
    }
}
