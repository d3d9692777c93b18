//! This module turns a build's `run` into shell commands: it fills in `{files}`, and makes a script
//! of several lines stop at the first that fails.
//!
//! A file's name never becomes part of the script. It travels in an environment variable, so no
//! character in it can mean anything to the shell.

use std::ops::Range;
use std::path::PathBuf;
use std::process::Command;

use crate::fs::path::RepoPath;
use crate::{process, text};

const PLACEHOLDER: &str = "{files}";

/// People quote the placeholder out of habit, and mean the same by it.
const QUOTED_PLACEHOLDERS: [&str; 2] = ["\"{files}\"", "'{files}'"];

/// The variable for each file has this name, followed by a number.
const FILE_VARIABLE: &str = "STEWARD_FILE_";

/// This variable holds all the files as quoted shell words, for a placeholder in double quotes.
const LIST_VARIABLE: &str = "STEWARD_FILES";

/// One command gets at most this many bytes of files, which every system's command line can hold.
const MAX_BATCH_BYTES: usize = if cfg!(windows) { 24_000 } else { 96_000 };

/// Each file takes this many bytes of the script, besides its name.
const BYTES_PER_FILE: usize = FILE_VARIABLE.len() + 10;

/// A `Placeholder` is one `{files}` in a command.
#[derive(Debug)]
struct Placeholder {
    span: Range<usize>,
    is_in_double_quotes: bool,
}

/// Returns whether `run` has a `{files}` to fill in.
pub fn takes_files(run: &str) -> bool {
    !placeholders(run).is_empty()
}

/// Returns the commands that run `run` in `folder` on `files`. A long list needs more than one.
pub fn commands(run: &str, folder: &RepoPath, files: &[RepoPath]) -> Vec<Command> {
    let script = stopping_at_first_failure(&run.replace("\r\n", "\n"));
    if files.is_empty() {
        return vec![process::shell(&script)];
    }

    let arguments: Vec<PathBuf> = files.iter().map(|file| argument(file, folder)).collect();
    let batches = batches(&arguments, placeholders(&script).len());
    batches.map(|batch| with_files(&script, batch)).collect()
}

/// Returns how a command in `folder` names `file`.
fn argument(file: &RepoPath, folder: &RepoPath) -> PathBuf {
    let relative = match file.strip_folder(folder) {
        Some(inside) => inside,
        None => RepoPath::new(file.relative_to(folder)),
    };

    // A program would take a name that starts with one of these for an option.
    if matches!(relative.bytes().first(), Some(b'-' | b'+' | b'@')) {
        return RepoPath::new(".")
            .join(relative.bytes())
            .as_path()
            .into_owned();
    }
    relative.as_path().into_owned()
}

/// Splits `arguments` so that each part fits into a script that has them `repeats` times.
fn batches(arguments: &[PathBuf], repeats: usize) -> impl Iterator<Item = &[PathBuf]> {
    let size_of = move |path: &PathBuf| path.as_os_str().len() + repeats * BYTES_PER_FILE;
    let mut bytes = 0;

    arguments.split_inclusive(move |path| {
        bytes += size_of(path);
        let is_full = bytes >= MAX_BATCH_BYTES;
        if is_full {
            bytes = 0;
        }
        is_full
    })
}

fn with_files(script: &str, files: &[PathBuf]) -> Command {
    let names: Vec<String> = (0..files.len())
        .map(|index| format!("{FILE_VARIABLE}{index}"))
        .collect();
    let words: Vec<String> = names.iter().map(|name| format!("\"${name}\"")).collect();

    let mut filled = script.to_owned();
    let mut needs_list = false;
    for placeholder in placeholders(script).into_iter().rev() {
        if placeholder.is_in_double_quotes {
            filled.replace_range(placeholder.span, &format!("${LIST_VARIABLE}"));
            needs_list = true;
        } else {
            filled.replace_range(placeholder.span, &words.join(" "));
        }
    }

    let mut command = process::shell(&filled);
    command.envs(names.iter().zip(files));
    if needs_list {
        let quoted = files
            .iter()
            .map(|file| text::shell_quote(&file.to_string_lossy()));
        command.env(LIST_VARIABLE, quoted.collect::<Vec<_>>().join(" "));
    }
    command
}

/// Returns each `{files}` to fill in. `${files}` and a part of a quoted word mean something else.
fn placeholders(script: &str) -> Vec<Placeholder> {
    let mut found = Vec::new();
    let mut open_quote = None;
    let mut offset = 0;

    while let Some(character) = script[offset..].chars().next() {
        let (before, rest) = script.split_at(offset);
        let starts_word = before.is_empty() || before.ends_with(char::is_whitespace);

        let ends_option_or_folder = open_quote.is_none() && before.ends_with(['=', '/']);
        if (starts_word || ends_option_or_folder)
            && let Some(length) = placeholder_length(rest, open_quote)
        {
            found.push(Placeholder {
                span: offset..offset + length,
                is_in_double_quotes: open_quote == Some('"'),
            });
            offset += length;
            continue;
        }

        offset += character.len_utf8();
        match (character, open_quote) {
            ('#', None) if starts_word => offset += rest.find('\n').unwrap_or(rest.len()) - 1,
            ('\\', None | Some('"')) => offset += rest.chars().nth(1).map_or(0, char::len_utf8),
            ('"' | '\'', None) => open_quote = Some(character),
            _ if Some(character) == open_quote => open_quote = None,
            _ => {}
        }
    }
    found
}

/// Returns the length of the placeholder that `text` starts with, if it does.
fn placeholder_length(text: &str, open_quote: Option<char>) -> Option<usize> {
    let written = if text.starts_with(PLACEHOLDER) {
        PLACEHOLDER
    } else if open_quote.is_none() {
        QUOTED_PLACEHOLDERS
            .into_iter()
            .find(|form| text.starts_with(form))?
    } else {
        return None;
    };

    let ends_word = text[written.len()..].chars().next().is_none_or(|next| {
        next.is_whitespace() || ";&|<>)`".contains(next) || Some(next) == open_quote
    });
    ends_word.then_some(written.len())
}

/// Returns `run` with what makes it stop at the first line that fails. Its lines keep their numbers.
fn stopping_at_first_failure(run: &str) -> String {
    let mut lines = run.trim().lines();
    lines.next_back();
    if lines.all(|line| line.ends_with('\\')) {
        return run.to_owned();
    }

    let mut script = String::from("set -e; ");
    let mut unfinished = String::new();
    let mut last_command = None;
    for (index, line) in run.split_inclusive('\n').enumerate() {
        let code = line.trim_start();
        let is_between_commands = unfinished.is_empty();
        if is_between_commands && (code.is_empty() || code.starts_with('#')) {
            script += line;
            continue;
        }

        if is_between_commands && let Some(line_number) = last_command {
            script += &stop_if_failed(line_number);
        }
        script += line;
        unfinished += line;
        if is_complete(&unfinished) {
            unfinished.clear();
            last_command = Some(index + 1);
        }
    }
    script
}

/// Returns a command that, under `set -e`, ends the script if the command before it failed.
///
/// `set -e` alone goes on after `a && b` and after `! a`. Either may fail without a word.
fn stop_if_failed(line_number: usize) -> String {
    let complaint = format!("echo 'steward: line {line_number} of the command failed' >&2");
    format!("(status=$?; case $status$- in 0*) ;; *e*) {complaint} ;; esac; exit $status); ")
}

/// Returns whether the shell would run `lines` without reading another.
fn is_complete(lines: &str) -> bool {
    if lines.ends_with("\\\n") {
        return false;
    }

    process::parse_script(lines).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns what `run` prints in the folder `app`, followed by `!` if it fails.
    fn result_of(run: &str, files: &[&str]) -> String {
        let files: Vec<RepoPath> = files.iter().map(RepoPath::new).collect();

        let mut result = String::new();
        for mut command in commands(run, &RepoPath::new("app"), &files) {
            let output = command.output().unwrap();
            result += &String::from_utf8_lossy(&output.stdout);
            if !output.status.success() {
                result.push('!');
            }
        }
        result
    }

    #[test]
    fn a_script_stops_at_the_first_line_that_fails() {
        for failing in [
            "false",
            "false && true",
            "! true",
            "true &&\n  false &&\n  true",
            "false && true # it's a comment\n\n# and another",
            "for x in 1 2; do\n  test $x = 2\ndone",
            "cat <<END >/dev/null && false && true\ntrue\nEND",
        ] {
            let run = format!("printf a\n{failing}\nprintf b\n");
            assert_eq!(result_of(&run, &[]), "a!", "{failing}");
            assert_eq!(
                result_of(&run.replace('\n', "\r\n"), &[]),
                "a!",
                "{failing}"
            );
        }
    }

    #[test]
    fn a_script_that_passes_runs_as_it_is_written() {
        for (run, printed) in [
            ("false; printf a", "a"),
            ("false; \\\n  printf a\n", "a"),
            ("\n# start\nx=a\nfalse || printf $x\n", "a"),
            ("if false\nthen printf a\nelse printf b\nfi\nprintf c", "bc"),
            (
                "cat <<'END'\none\n\n# two\nEND\nprintf c",
                "one\n\n# two\nc",
            ),
            ("printf 'a\nb'\nprintf %s \\\n  c", "a\nbc"),
            ("printf a |\n  cat\nf()\n{\n  printf b\n}\nf", "ab"),
            ("case a in\n  a) printf a ;;\n  *) false ;;\nesac", "a"),
            ("set +e\nfalse\nprintf $?", "1"),
        ] {
            assert_eq!(result_of(run, &[]), printed, "{run}");
        }
    }

    #[test]
    fn each_file_is_one_word_however_the_placeholder_is_quoted() {
        let files = ["app/a $(echo b) 'c\".py", "app/-n", "lib/*"];

        for run in [
            "printf '[%s]' {files}",
            "printf '[%s]' \"{files}\"",
            "printf '[%s]' '{files}';",
            "# don't\nshow() { printf '[%s]' {files}; }\nshow",
            "sh -c 'printf [%s] {files}'",
            "sh -c \"printf [%s] {files}\"",
        ] {
            let expected = "[a $(echo b) 'c\".py][./-n][../lib/*]";
            assert_eq!(result_of(run, &files), expected, "{run}");
        }
    }

    #[test]
    fn a_placeholder_may_follow_a_folder_or_an_option() {
        assert_eq!(
            result_of("echo ./{files} x={files}", &["app/a"]),
            "./a x=a\n"
        );
    }

    #[test]
    fn a_variable_or_a_part_of_a_word_is_no_placeholder() {
        for run in [
            "echo ${files}",
            "python -c 'f\"{files}\"'",
            "a {files}s",
            "a # {files}",
        ] {
            assert!(!takes_files(run), "{run}");
        }
    }

    #[test]
    fn a_long_list_is_split_and_loses_no_file() {
        let names: Vec<String> = (0..5000)
            .map(|number| format!("app/{number:040}"))
            .collect();
        let files: Vec<&str> = names.iter().map(String::as_str).collect();

        let counts = result_of("set -- {files}; echo $#", &files);

        let counts: Vec<usize> = counts.lines().map(|line| line.parse().unwrap()).collect();
        assert!(counts.len() > 1);
        assert_eq!(counts.iter().sum::<usize>(), files.len());
    }
}
