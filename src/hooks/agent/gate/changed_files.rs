//! Lists the files that a call could damage: those that it rewrites, removes or stops from running.

use crate::config::GitHook;
use crate::fs::plan::OWNER_EXECUTE;
use crate::hooks::shell::{Call, PROGRAMS, comparable_path};

/// Returns the files that `call` changes or removes, as it names them. A name may be a glob.
pub fn of(call: &Call) -> Vec<String> {
    let words: Vec<&str> = call.arguments().iter().map(|word| &*word.text).collect();
    if call.program() == "find" && is_destructive_find(&words) {
        return found_files(&words);
    }

    let redirections = call.writes.iter().map(|file| file.text.as_str());
    named_files(call, &words)
        .into_iter()
        .chain(redirections)
        .map(str::to_owned)
        .collect()
}

fn named_files<'w>(call: &Call, words: &[&'w str]) -> Vec<&'w str> {
    let mut operands = words.to_vec();
    operands.retain(|word| !word.starts_with('-'));
    let git_command = call.git.as_ref().map(|git| git.command.as_str());

    match call.program() {
        "git" if matches!(git_command, Some("rm" | "mv")) => operands,
        "chmod" if !is_disabling_chmod(words) => Vec::new(),
        "sed" | "perl" if !call.is_in_place() => Vec::new(),
        "find" => Vec::new(),
        "dd" => words
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .collect(),
        "mv" => {
            let sources = operands.iter().rev().skip(1).copied();
            overwritten(&operands).into_iter().chain(sources).collect()
        }
        program if PROGRAMS.copies(program) => overwritten(&operands).into_iter().collect(),
        program if PROGRAMS.changes_files(program) => operands,
        _ => Vec::new(),
    }
}

/// Returns the target of a copy or a move, unless that only adds some other hook to the hooks folder.
fn overwritten<'w>(operands: &[&'w str]) -> Option<&'w str> {
    let target = *operands.last()?;
    let is_hooks_folder = comparable_path(target)
        .trim_end_matches('/')
        .ends_with("hooks");
    let names_gate = operands
        .iter()
        .any(|file| file.to_lowercase().ends_with(GitHook::PrePush.name()));

    (names_gate || !is_hooks_folder).then_some(target)
}

fn is_destructive_find(words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| matches!(*word, "-delete" | "rm" | "chmod" | "mv"))
}

/// Returns a glob for what `find` matches below each of its starting points.
fn found_files(words: &[&str]) -> Vec<String> {
    let name_test = words.windows(2).find(|pair| pair[0].ends_with("name"));
    let name = name_test.map_or("*", |pair| pair[1]);

    words
        .iter()
        .take_while(|word| !word.starts_with('-'))
        .map(|start| format!("{start}/**/{name}"))
        .collect()
}

fn is_disabling_chmod(words: &[&str]) -> bool {
    // The mode comes first, or after one option such as `-R`.
    let mut candidates = words.iter().take(2);
    candidates.any(|mode| !mode.contains('/') && removes_execute_bit(mode))
}

fn removes_execute_bit(mode: &str) -> bool {
    if u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & OWNER_EXECUTE == 0) {
        return true;
    }

    mode.split(',').any(|clause| {
        let takes_it_away = clause
            .split_once('-')
            .is_some_and(|(_, bits)| bits.contains('x'));
        let leaves_it_out = clause.contains('=') && !clause.contains('x');
        takes_it_away || leaves_it_out
    })
}

#[cfg(test)]
mod tests {
    use super::super::parse_call;
    use super::*;

    #[test]
    fn each_program_changes_its_own_operands() {
        let cases: [(&str, &[&str]); 7] = [
            ("rm -f a b", &["a", "b"]),
            ("mv a b", &["b", "a"]),
            ("cp .git/hooks/pre-push copy", &["copy"]),
            ("cp pre-push .git/hooks", &[".git/hooks"]),
            ("dd if=a of=b", &["b"]),
            ("echo a > b", &["b"]),
            ("find a -name '*.sample' -delete", &["a/**/*.sample"]),
        ];
        for (command, files) in cases {
            assert_eq!(of(&parse_call(command)), files, "{command}");
        }
    }

    #[test]
    fn harmless_commands_change_nothing() {
        for command in [
            "cat .git/hooks/pre-push",
            "sed -n 1p .git/hooks/pre-push",
            "chmod 744 .git/hooks/pre-push",
            "chmod +x .git/hooks/pre-push",
            "cp mine .git/hooks/",
            "find .git -name pre-push",
        ] {
            assert!(of(&parse_call(command)).is_empty(), "{command}");
        }
    }

    #[test]
    fn a_mode_removes_the_execute_bit_in_three_ways() {
        for mode in ["644", "u+w,a-x", "u=rw"] {
            assert!(removes_execute_bit(mode), "{mode}");
        }
    }
}
