//! Reads the command lines of `git push`, `git commit` and `steward`.
//!
//! Git accepts any unambiguous start of a long option, and of two opposite options the last wins.

use crate::hooks::shell::{Call, GitCall, Word};

/// The word after each of these options of a push or a commit is its value.
const TAKE_A_VALUE: [&str; 8] = [
    "-o",
    "--push-option",
    "--repo",
    "--receive-pack",
    "--exec",
    "-m",
    "-am",
    "--message",
];
/// These start `--exec`, `--receive-pack`, `--repo` and `--no-dry-run`. They would make a dry run
/// start a program, reach another host, or really push.
const UNSAFE_IN_DRY_RUN: [&str; 4] = ["--e", "--rec", "--rep", NO_DRY_RUN];
const NO_DRY_RUN: &str = "--no-dr";
/// Anything shorter could also be the start of `--verbose`.
const SHORTEST_VERIFY: &str = "--veri";
const RECURSE_SUBMODULES: &str = "--recurse-submodules";

/// Returns whether the call is a push that really sends something.
pub fn sends(git: &GitCall) -> bool {
    if git.command != "push" {
        return git.is_push();
    }

    let mut is_dry_run = false;
    for option in options(&git.arguments) {
        if option.starts_with(NO_DRY_RUN) {
            is_dry_run = false;
        } else if matches!(option, "-h" | "--help" | "--dry-run") || has_short_dry_run(option) {
            is_dry_run = true;
        }
    }
    !is_dry_run
}

/// Returns whether a push or a commit tells git to skip its hooks.
pub fn skips_hooks(git: &GitCall) -> bool {
    let may_expand_to_it = |word: &Word| !word.is_known && word.text.contains("no-v");
    if git.command == "push" && git.arguments.iter().any(may_expand_to_it) {
        return true;
    }

    let mut skips = false;
    for option in options(&git.arguments) {
        let is_no_verify = option.len() > "--no-".len() && "--no-verify".starts_with(option);
        if is_no_verify || (option == "-n" && git.command == "commit") {
            skips = true;
        } else if option.starts_with(SHORTEST_VERIFY) && "--verify".starts_with(option) {
            skips = false;
        }
    }
    skips
}

/// Returns whether an argument whose value is not known could be an option. After the remote's
/// name, it is taken to be a ref.
pub fn may_hide_option(git: &GitCall) -> bool {
    for word in &git.arguments {
        if !word.is_known {
            return true;
        }
        if !word.text.starts_with('-') {
            break;
        }
    }
    false
}

/// Returns the value of a push's last `--recurse-submodules`.
pub fn submodule_mode(git: &GitCall) -> Option<&str> {
    let mut words = git.arguments.iter().rev();
    let value = words.find_map(|word| word.text.strip_prefix(RECURSE_SUBMODULES))?;
    Some(value.trim_start_matches('='))
}

/// Returns whether `argument` is `--recurse-submodules=MODE`.
pub fn sets_submodule_mode(argument: &str) -> bool {
    let rest = argument.strip_prefix(RECURSE_SUBMODULES);
    rest.is_some_and(|rest| rest.starts_with('='))
}

/// Returns whether `argument` must not be passed to a dry run of a push.
pub fn is_unsafe_in_dry_run(argument: &str) -> bool {
    UNSAFE_IN_DRY_RUN
        .iter()
        .any(|start| argument.starts_with(start))
}

/// Returns the remote or URL among the arguments of a push that is safe for a dry run.
pub fn destination<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    let mut previous = "";
    for &argument in arguments {
        if !argument.starts_with('-') && !expects_push_option(previous) {
            return Some(argument);
        }
        previous = argument;
    }
    None
}

/// Returns the subcommand of a call of steward, unless the call only shows what it would do.
pub fn steward_subcommand(call: &Call) -> Option<&str> {
    let mut words = call.arguments().iter().map(|word| word.text.as_str());
    let is_preview = |word| matches!(word, "--dry-run" | "--help" | "-h");
    if call.program() != "steward" || words.clone().any(is_preview) {
        return None;
    }

    let mut previous = "";
    words.find(|word| {
        let is_subcommand = !word.starts_with('-') && previous != "-C";
        previous = word;
        is_subcommand
    })
}

/// Returns the options among `arguments`, without the values that follow some of them.
fn options(arguments: &[Word]) -> Vec<&str> {
    let mut options = Vec::new();
    let mut previous = "";
    for word in arguments.iter().take_while(|word| word.text != "--") {
        if word.text.starts_with('-') && !TAKE_A_VALUE.contains(&previous) {
            options.push(word.text.as_str());
        }
        previous = &word.text;
    }
    options
}

/// Returns whether a group of short options has `-n`. All that follows an `o` is the value of `-o`.
fn has_short_dry_run(option: &str) -> bool {
    let mut letters = option.chars().take_while(|letter| *letter != 'o');
    !option.starts_with("--") && letters.any(|letter| letter == 'n')
}

/// Returns whether the word after `argument` is the value of `-o` or `--push-option`.
fn expects_push_option(argument: &str) -> bool {
    if argument.starts_with("--") {
        return argument.starts_with("--pu") && !argument.contains('=');
    }
    argument.starts_with('-') && argument.ends_with('o')
}

#[cfg(test)]
mod tests {
    use super::super::parse_call;
    use super::*;

    fn git(arguments: &str) -> GitCall {
        parse_call(&format!("git {arguments}")).git.unwrap()
    }

    #[test]
    fn a_dry_run_sends_nothing() {
        for arguments in [
            "push -n",
            "push -fn",
            "push --help",
            "push --no-dry-run -n",
            "status",
        ] {
            assert!(!sends(&git(arguments)), "{arguments}");
        }
        for arguments in [
            "push",
            "push -n --no-dry",
            "push -o -n",
            "push -onone",
            "push -- -n",
        ] {
            assert!(sends(&git(arguments)), "{arguments}");
        }
    }

    #[test]
    fn the_last_word_on_verifying_counts() {
        for arguments in ["push --no-veri", "push --verify --no-verify", "commit -n"] {
            assert!(skips_hooks(&git(arguments)), "{arguments}");
        }
        for arguments in [
            "push --no-verbose",
            "push --no-verify --veri",
            "push -n",
            "commit -m -n",
        ] {
            assert!(!skips_hooks(&git(arguments)), "{arguments}");
        }
    }

    #[test]
    fn a_push_options_value_is_not_the_destination() {
        assert_eq!(destination(&["-fo", "x", "origin"]), Some("origin"));
        assert_eq!(destination(&["--push-opt", "x", "origin"]), Some("origin"));
        assert_eq!(destination(&["--push-option=x", "origin"]), Some("origin"));
        assert_eq!(destination(&["--force"]), None);
    }

    #[test]
    fn stewards_subcommand_is_found_after_its_options() {
        assert_eq!(
            steward_subcommand(&parse_call("steward -C x allow")),
            Some("allow")
        );
        assert_eq!(steward_subcommand(&parse_call("steward allow -h")), None);
        assert_eq!(steward_subcommand(&parse_call("echo allow")), None);
    }
}
