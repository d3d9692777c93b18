//! Finds the scripts of the repository that a hook's shell command runs.

use crate::fs::path::RepoPath;
use crate::text::path_like_words;

const SCRIPT_EXTENSIONS: [&str; 12] = [
    "sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "cmd", "bat",
];

/// A variable or a substitution that ends with one of these is the top of the project or plugin.
const HOME_ENDINGS: [&str; 5] = [
    "PROJECT_DIR",
    "PLUGIN_ROOT",
    "extensionPath",
    "workspaceFolder",
    "--show-toplevel",
];

/// A command with one of these tests for its script, or runs it from an unknown folder.
const GUARDS: [&str; 4] = ["[ -", "test -", "existsSync", "cd "];

/// Returns the scripts that `command` runs, each as a path from the top of its project or plugin.
pub fn find(command: &str) -> Vec<&str> {
    let command = without_cd_to_home(command);
    if GUARDS.iter().any(|guard| command.contains(guard)) {
        return Vec::new();
    }

    path_like_words(command)
        .filter_map(|(at, word)| script(&command[..at], word, &command[at + word.len()..]))
        .collect()
}

/// Returns whether the path between `before` and `after`, in a settings file, starts at the top of
/// the project or plugin, and is no part of a longer one.
pub fn is_whole_path(before: &str, after: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    if after.starts_with(is_in_name) {
        return false;
    }

    let before = before.strip_suffix("./").unwrap_or(before);
    let Some(folder) = before.strip_suffix('/') else {
        return !before.ends_with(is_in_name);
    };
    let folder = folder.trim_end_matches(['"', '\'', '\\', '}', ')']);
    ends_with_home(folder) || folder.ends_with(":-.")
}

/// Returns `command` without a leading `cd "$PROJECT_DIR" &&`, which changes nothing.
fn without_cd_to_home(command: &str) -> &str {
    let Some((first, rest)) = command.split_once("&&") else {
        return command;
    };

    let goes_home =
        first.starts_with("cd ") && ends_with_home(first.trim_end_matches(['"', '}', ')', ' ']));
    if goes_home {
        rest.trim_start()
    } else {
        command
    }
}

/// Returns the script that `word` names, given the text `before` and `after` it in its command.
fn script<'c>(before: &str, word: &'c str, after: &str) -> Option<&'c str> {
    let located = locate(before, word)?;

    // The first word of a command is a program, with or without an extension.
    let word_start = before.rfind(' ').unwrap_or(0);
    let is_program = word_start == 0 && (located.starts_at_home || located.path.starts_with("./"));
    let extension = RepoPath::new(located.path).lower_extension();
    if !is_program && !SCRIPT_EXTENSIONS.contains(&extension.as_str()) {
        return None;
    }

    let is_output = before[..word_start].ends_with('>');
    let is_pattern = after.starts_with(['*', '$', '{']);
    if is_output || is_pattern || is_only_printed(before) {
        return None;
    }
    Some(located.path)
}

/// A `LocatedPath` is a path in a command that leads into the project or plugin.
struct LocatedPath<'c> {
    path: &'c str,
    /// This says whether the command names the top folder before it.
    starts_at_home: bool,
}

/// Returns `None` for a bare name, an absolute path, and a path from an unknown variable.
fn locate<'c>(before: &str, word: &'c str) -> Option<LocatedPath<'c>> {
    let before = before.trim_end_matches(['"', '\'', '}', ')']);
    let (first, rest) = word.split_once('/')?;

    let starts_at_home = if first.is_empty() {
        // These are `"$PROJECT_DIR"/a.sh` and `${ANY:-.}/a.sh`.
        ends_with_home(before) || before.ends_with(":-.")
    } else {
        // This is `$PROJECT_DIR/a.sh`.
        before.ends_with('$') && ends_with_home(first)
    };
    if starts_at_home {
        return Some(LocatedPath {
            path: rest,
            starts_at_home,
        });
    }

    let is_relative = !first.is_empty() && (before.is_empty() || before.ends_with(' '));
    is_relative.then_some(LocatedPath {
        path: word,
        starts_at_home,
    })
}

fn ends_with_home(text: &str) -> bool {
    HOME_ENDINGS.iter().any(|ending| text.ends_with(ending))
}

/// Returns whether the word after `before` is an argument of `echo` or `printf`.
fn is_only_printed(before: &str) -> bool {
    let own_command = before.rsplit(['&', '|', ';', '(']).next();
    let own_command = own_command.unwrap_or_default().trim_start();
    own_command.starts_with("echo ") || own_command.starts_with("printf ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_found_however_the_top_folder_is_named() {
        for command in [
            "python lib/a.py > log/out.sh",
            "python \"$ANY_PROJECT_DIR\"/lib/a.py",
            "python $ANY_PROJECT_DIR/lib/a.py",
            "${ANY_PLUGIN_ROOT}/lib/a.py --quiet",
            "python ${ANY:-.}/lib/a.py",
            "python \"$(git rev-parse --show-toplevel)/lib/a.py\"",
            "cd \"$ANY_PROJECT_DIR\" && python lib/a.py",
            "echo start; python lib/a.py",
        ] {
            assert_eq!(find(command), ["lib/a.py"], "{command}");
        }
    }

    #[test]
    fn the_first_word_needs_no_extension() {
        assert_eq!(find("./tools/lint src/data"), ["./tools/lint"]);
        assert_eq!(find("$ANY_PLUGIN_ROOT/lint"), ["lint"]);
    }

    #[test]
    fn what_is_guarded_printed_or_elsewhere_is_no_script() {
        for command in [
            "[ -f hooks/x.sh ] && sh hooks/x.sh",
            "cd web && sh hooks/x.sh",
            "echo \"Now run tools/test.sh\"",
            "sh /opt/x.sh ~/y.sh $HOME/z.sh",
            "sh x.sh",
            "sh hooks/x.sh*",
        ] {
            assert!(find(command).is_empty(), "{command}");
        }
    }
}
