//! Turns a command into its calls.

use std::collections::BTreeMap;
use std::path::Path;

use tracing::debug;

use super::call::Call;
use super::powershell::is_only_in_powershell;
use super::search::{Heredocs, Stripped, unquoted, without_heredocs};
use super::state::ShellState;
use super::walker::Walker;
use crate::hosts::ShellKind;

/// A command that the gate may stop has one of these in it.
const GUARDED_WORDS: [&str; 8] = [
    "push",
    "hook",
    "reset",
    "checkout",
    "restore",
    "clean",
    "branch -d",
    "rm -",
];
/// One of these programs may send a file whose folder git names, with one of these options.
const SENDERS: [&str; 3] = ["gh ", "glab ", "curl "];
const FOLDER_OPTIONS: [&str; 3] = ["--show-toplevel", "--show-cdup", "git-dir"];

/// No more lines than this are parsed one by one.
const MAX_SINGLE_LINES: usize = 1000;

/// Returns the calls that `command` would make when `shell` runs it in `dir`, in order.
///
/// Returns `None` if the command cannot be parsed, or is too complex to follow.
pub fn calls(command: &str, shell: ShellKind, dir: &Path) -> Option<Vec<Call>> {
    if shell == ShellKind::PowerShell {
        return powershell_calls(command, dir);
    }

    // Some hosts do not say which shell they use. If the guess seems wrong, both readings count.
    let mut calls = posix_calls(command, dir)?;
    if calls
        .iter()
        .any(|call| is_only_in_powershell(call.program()))
    {
        calls.extend(powershell_calls(command, dir).unwrap_or_default());
    }
    Some(calls)
}

/// Returns the calls on those lines of `command` that can be parsed alone, up to the first that may
/// change the folder. This is the next best thing if [`calls`] cannot follow the whole command.
pub fn calls_on_single_lines(command: &str, shell: ShellKind, dir: &Path) -> Vec<Call> {
    let script = without_heredocs(command, Heredocs::All).script;
    let stays_in_dir = |line: &&str| {
        let plain = unquoted(line);
        !["cd ", "pushd ", "-location "]
            .iter()
            .any(|it| plain.contains(it))
    };

    let lines = script
        .lines()
        .take(MAX_SINGLE_LINES)
        .take_while(stays_in_dir);
    lines
        .filter_map(|line| calls(line, shell, dir))
        .flatten()
        .collect()
}

fn posix_calls(command: &str, dir: &Path) -> Option<Vec<Call>> {
    // The parser trips over some text in here-documents, and above all over a commit message in
    // `$(cat <<'EOF' …)`. Others are kept if they can be, since they say what is written to a file.
    for selection in [Heredocs::InCatSubstitution, Heredocs::All] {
        let Stripped { script, bodies } = without_heredocs(command, selection);
        let mut walker = walker_for(&script);
        walker.heredoc_bodies = bodies;

        match walker.follow_script(&script, &mut state_in(dir)) {
            Ok(()) => return Some(walker.calls),
            Err(reason) => debug!(?reason, "cannot follow the shell command"),
        }
    }
    None
}

fn powershell_calls(command: &str, dir: &Path) -> Option<Vec<Call>> {
    let mut walker = walker_for(command);
    if let Err(reason) = walker.follow_powershell(command, state_in(dir)) {
        debug!(?reason, "cannot follow the PowerShell command");
        return None;
    }
    Some(walker.calls)
}

fn walker_for(script: &str) -> Walker {
    // Asking git for a value costs a process, so it is kept for commands that the gate may stop.
    let plain = unquoted(script);
    let has_any = |words: &[&str]| words.iter().any(|word| plain.contains(word));

    let mut walker = Walker::default();
    walker.may_ask_git = has_any(&GUARDED_WORDS) || (has_any(&SENDERS) && has_any(&FOLDER_OPTIONS));
    walker
}

fn state_in(dir: &Path) -> ShellState {
    ShellState::new(Some(dir.to_owned()), BTreeMap::new())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hooks::shell::{GitCall, Word, may_push};
    use crate::secrets::samples;
    use crate::text::with_slashes;

    const ROOT: &str = "/no-such-folder";

    /// Describes each push as `FOLDER: ARGUMENTS`, with `?` for what is not known.
    fn pushes(command: &str) -> Vec<String> {
        let mut pushes = Vec::new();
        for call in calls(command, ShellKind::Posix, Path::new(ROOT)).unwrap() {
            let Some(git) = call.git.filter(GitCall::is_push) else {
                continue;
            };

            let dir = call.dir.map_or("?".into(), |dir| with_slashes(&dir));
            let mut push = dir.replace(ROOT, ".") + ":";
            for Word { text, is_known } in &git.arguments {
                push += " ";
                push += if *is_known { text.as_str() } else { "?" };
            }
            pushes.push(push);
        }
        pushes
    }

    #[track_caller]
    fn assert_plain_push(commands: &[&str]) {
        for command in commands {
            assert_eq!(pushes(command), [".:"], "{command}");
        }
    }

    #[test]
    fn a_push_is_found_in_any_construct() {
        assert_plain_push(&[
            "git add -A || true\ngit push",
            "( ( git push ) )",
            "{ git push; } > /dev/null &",
            "echo $(git push) `true`",
            "X=\"${Y:-$(git push)}\"",
            "cat <(git push)",
            "cat <<EOF\n$(git push)\nEOF",
            "cat <<'EOF'\ntext\nEOF\ngit push",
            "if true; then git push; fi",
            "case x in x) git push;; esac",
        ]);
        assert_eq!(pushes("until git push; do sleep 1; done"), [".:", ".:"]);
    }

    #[test]
    fn a_push_is_found_behind_a_shell_or_a_wrapper() {
        assert_plain_push(&[
            "sh -c 'git push'",
            "bash <<'EOF'\ngit push\nEOF",
            "echo 'git push' | sh",
            "eval git \"push\"",
            "env -i A=1 timeout -s KILL 60 nice -n 5 git push",
            "env -S 'git push'",
            "time command git push",
            "sudo -u test git push",
            "flock lock -c 'git push'",
            "trap 'git push' EXIT",
            "git rebase -x 'git push'",
        ]);
    }

    #[test]
    fn a_push_is_found_however_it_is_spelled() {
        assert_plain_push(&[
            "/usr/bin/git push",
            "\\git 'pu'\"sh\"",
            "git pu\\\nsh",
            "git 2>/dev/null push",
            "git -c alias.go=push go",
            "git config alias.go push; git go",
        ]);
    }

    #[test]
    fn arguments_are_expanded_where_they_can_be_known() {
        for command in [
            "G=git; B=master; $G push origin $B",
            "ship() { git push \"$1\" master; }; ship origin",
            "sh -c 'git push \"$@\"' _ origin master",
            "git push $(echo origin master)",
            "a=(origin); a+=('master'); git push \"${a[@]}\"",
            "B=master; git push origin ${B:-dev}",
        ] {
            assert_eq!(pushes(command), [".: origin master"], "{command}");
        }
        for command in [
            "B=a; test -e x && B=b; git push origin $B",
            "git push origin {a,b}",
            "B=a; read -r B; git push origin $B",
            "B=ab; git push origin ${B#a}",
            "ls | xargs git push origin",
        ] {
            assert_eq!(pushes(command), [".: origin ?"], "{command}");
        }
        assert_eq!(
            pushes("for b in clean master; do git push origin $b; done"),
            [".: origin clean", ".: origin master"]
        );
    }

    #[test]
    fn the_folder_is_followed() {
        assert_plain_push(&[
            "cd / && cd - && pushd / && popd && git push",
            "(cd ../other) && git push",
            "cd ../other | cat; git push",
        ]);
        for command in [
            "(cd sub && git push)",
            "env -C sub git push",
            "git -C sub -c a.b=c --no-pager push",
            "git -C sub -c alias.go=push go",
        ] {
            assert_eq!(pushes(command), ["./sub:"], "{command}");
        }
    }

    #[test]
    fn a_folder_that_depends_on_the_run_is_unknown() {
        for command in [
            "cd \"$NO_SUCH_VARIABLE\" && git push",
            "test -e a && cd ../other; git push",
            "git submodule foreach 'git push'",
        ] {
            assert_eq!(pushes(command), ["?:"], "{command}");
        }
    }

    #[test]
    fn text_that_only_mentions_a_push_is_not_one() {
        for command in [
            "echo \"git push\"",
            "echo git push --no-verify",
            "git log --grep=push",
            "git stash push",
            "git help push",
            "grep -rn 'git push --no-verify' docs",
            "cat > notes.md <<'EOF'\ngit push origin master\nEOF",
            "cat > notes.md <<EOF\ngit push --no-verify\nEOF",
            "gh pr create --body 'run git push'",
            "# git push\nls",
            "later() { git push; }",
            "echo 'git push' | sh lint.sh",
            "command -v git push",
        ] {
            assert!(pushes(command).is_empty(), "{command}");
        }
    }

    #[test]
    fn a_command_that_grows_without_bound_is_given_up() {
        let doubling = format!("a=x; {}", "a=$a$a; ".repeat(40));

        assert!(calls(&doubling, ShellKind::Posix, Path::new(ROOT)).is_none());
        assert!(calls("git -c alias.a=a a", ShellKind::Posix, Path::new(ROOT)).is_none());
    }

    #[test]
    fn random_commands_never_panic() {
        const PIECES: [&str; 24] = [
            "git ", "push ", "sh -c ", "'", "\"", "$(", ")", "(", "`", "<<E\n", "\nE\n", "\\", "é",
            "&& ", "| ", "; ", "env ", "-c ", "-C ", "a=b ", "${", "}", "command ", "p ",
        ];

        let mut random = fastrand::Rng::with_seed(samples::seed());
        for _ in 0..500 {
            let mut command = "git ".to_owned();
            for _ in 0..random.usize(1..9) {
                command += random.choice(PIECES).unwrap();
            }

            calls(&command, ShellKind::Posix, Path::new(ROOT));
            may_push(&command);
        }
    }
}
