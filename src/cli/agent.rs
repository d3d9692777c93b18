//! This module runs `steward hook agent`.
//!
//! Its arguments are read here, and not by clap. Clap exits 2 on a usage error, which every host
//! takes as a denial, so one unknown flag would block every command.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, panic};

use super::print;
use crate::hooks::agent::{self, Flags};
use crate::hosts::{EntryScope, Host};
use crate::logging;

/// An `Invocation` is a command line that calls the agent hook.
#[derive(Debug, PartialEq, Eq)]
struct Invocation<'a> {
    /// These are the values of `-C`.
    directories: Vec<&'a str>,
    verbosity: u8,
    flags: Flags,
}

/// Answers the host if `arguments` call `steward hook agent`. Returns `None` for any other command.
pub fn run(arguments: &[OsString]) -> Option<ExitCode> {
    let words: Vec<_> = arguments
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy())
        .collect();
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    let invocation = parse(&words)?;

    logging::init(invocation.verbosity, print::to_stderr);
    for directory in invocation.directories {
        // The payload usually names the directory, so the hook goes on without this one.
        let _ = env::set_current_dir(directory);
    }

    // `answer` catches its own panics. This is for one that happens while it records another.
    let Ok(reply) = panic::catch_unwind(|| agent::answer(&invocation.flags, io::stdin())) else {
        return Some(ExitCode::SUCCESS);
    };

    // If the host has stopped listening, there is nobody left to tell.
    let _ = io::stdout().write_all(reply.stdout.as_bytes());
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    Some(ExitCode::from(reply.exit_code))
}

/// Returns `None` for another command, or for a request for help. Unknown flags are ignored.
fn parse<'a>(words: &[&'a str]) -> Option<Invocation<'a>> {
    let mut directories = Vec::new();
    let mut rest = words;
    let own_words = loop {
        match rest {
            ["hook", "agent", own_words @ ..] => break own_words,
            ["-C", directory, after @ ..] => {
                directories.push(*directory);
                rest = after;
            }
            [flag, after @ ..] if verbosity_of(flag) > 0 => rest = after,
            _ => return None,
        }
    };
    if own_words.contains(&"--help") || own_words.contains(&"-h") {
        return None;
    }

    let verbosity: usize = words.iter().copied().map(verbosity_of).sum();
    Some(Invocation {
        directories,
        verbosity: u8::try_from(verbosity).unwrap_or(u8::MAX),
        flags: Flags {
            host: value_of("--host", own_words).and_then(Host::named),
            event: value_of("--event", own_words).map(str::to_owned),
            scope: scope_of(own_words),
            is_gate_only: own_words.contains(&"--gate-only"),
        },
    })
}

fn scope_of(words: &[&str]) -> EntryScope {
    if words.contains(&"--plugin") {
        EntryScope::Plugin
    } else if words.contains(&"--user") {
        EntryScope::User
    } else {
        EntryScope::Project
    }
}

/// Returns how many `-v` flags `word` stands for.
fn verbosity_of(word: &str) -> usize {
    match word.strip_prefix('-') {
        Some("-verbose") => 1,
        Some(letters) if letters.chars().all(|letter| letter == 'v') => letters.len(),
        _ => 0,
    }
}

/// Returns the value in `FLAG VALUE` or `FLAG=VALUE`.
fn value_of<'a>(flag: &str, words: &[&'a str]) -> Option<&'a str> {
    if let Some(pair) = words.windows(2).find(|pair| pair[0] == flag) {
        return Some(pair[1]);
    }
    words
        .iter()
        .find_map(|word| word.strip_prefix(flag)?.strip_prefix('='))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_line(line: &str) -> Option<Invocation<'_>> {
        parse(&line.split_whitespace().collect::<Vec<_>>())
    }

    #[test]
    fn flags_are_read_on_both_sides_of_the_command() {
        let invocation = parse_line("-C a -v -C b hook agent --event=stop --user -vv").unwrap();

        assert_eq!(invocation.directories, ["a", "b"]);
        assert_eq!(invocation.verbosity, 3);
        assert_eq!(invocation.flags.event.as_deref(), Some("stop"));
        assert_eq!(invocation.flags.scope, EntryScope::User);
    }

    #[test]
    fn mistakes_are_ignored() {
        for line in [
            "hook agent --host nope --unknown",
            "hook agent --unknown --host",
        ] {
            assert_eq!(parse_line(line).unwrap().flags, Flags::default());
        }
    }

    #[test]
    fn other_commands_and_help_are_left_to_clap() {
        for line in [
            "",
            "-C",
            "hook",
            "hook pre-push",
            "check hook agent",
            "hook agent -h",
        ] {
            assert_eq!(parse_line(line), None, "{line}");
        }
    }
}
