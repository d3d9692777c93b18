//! This module adds steward's hooks to the clone's git configuration, and takes them out again.
//!
//! The file is edited as text, so that an uninstall gives it back byte for byte.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::script::FIND_PROJECT_COPY;
use crate::config::GitHook;
use crate::fs::plan::{FileState, Plan};
use crate::fs::platform::canonicalize;
use crate::git::{ConfiguredHook, Repo};
use crate::text::{quote_path, script_as_one_line};

/// The name of each of steward's configured hooks starts with this.
pub const NAME_PREFIX: &str = "steward";

/// A configured hook puts the id of git's process in this variable, by which the hook file can tell
/// that steward has already run.
pub const GIT_PID_VARIABLE: &str = "STEWARD_GIT_PID";

/// Returns the name of steward's section for `hook`.
pub fn name(hook: GitHook) -> String {
    format!("{NAME_PREFIX}-{}", hook.name())
}

/// Returns the command that runs `binary` for `hook`. Git adds the hook's arguments to it.
pub fn command(hook: GitHook, binary: &Path) -> String {
    let if_gone = match hook {
        GitHook::PostCommit => "exit 0".to_owned(),
        _ => format!(
            "{{ echo 'steward: the steward binary is gone. To go on without it, run: \
             git config --remove-section hook.{}' >&2; exit 2; }}",
            name(hook)
        ),
    };
    format!(
        "steward_bin={}; {}; \
         [ -x \"$steward_bin\" ] || steward_bin=$(command -v steward) || {if_gone}; \
         export {GIT_PID_VARIABLE}=$PPID; exec \"$steward_bin\" hook {}",
        quote_path(binary),
        script_as_one_line(FIND_PROJECT_COPY),
        hook.name()
    )
}

/// Returns whether the configuration has steward's section for `hook`, whichever git is in use.
pub fn is_present(repo: &Repo, hook: GitHook) -> bool {
    let key = format!("hook.{}.command", name(hook));
    repo.setting(&key).is_some()
}

/// Returns whether the user has switched steward's section for `hook` off.
pub fn is_disabled(repo: &Repo, hook: GitHook) -> bool {
    repo.is_hook_disabled(&name(hook)) || repo.is_hook_disabled(hook.name())
}

/// Returns a configured hook that git would run, and that seems to call steward. The user may have
/// written it.
pub fn find(repo: &Repo, hook: GitHook) -> Option<ConfiguredHook> {
    let call = format!(" hook {}", hook.name());
    repo.configured_hooks(hook.name())
        .into_iter()
        .find(|found| found.command.contains("steward") && found.command.contains(&call))
}

/// Returns the path of the clone's configuration. For a link that is its target, so that it stays.
pub fn file(repo: &Repo) -> PathBuf {
    let path = repo.common_dir().join("config");
    canonicalize(&path).unwrap_or(path)
}

/// Plans to have each of `hooks` run `binary`.
pub fn add(repo: &Repo, hooks: &[GitHook], binary: &Path, plan: &mut Plan) -> Result<()> {
    rewrite(repo, plan, |config| {
        hooks
            .iter()
            .fold(config, |config, &hook| with_section(config, hook, binary))
    })
}

/// Plans to remove all of steward's sections.
pub fn remove(repo: &Repo, plan: &mut Plan) -> Result<()> {
    rewrite(repo, plan, |config| {
        GitHook::ALL
            .into_iter()
            .fold(config, |config, hook| without_section(&config, hook))
    })
}

fn rewrite(repo: &Repo, plan: &mut Plan, change: impl FnOnce(Vec<u8>) -> Vec<u8>) -> Result<()> {
    let path = file(repo);
    let before = FileState::read(&path)?;
    if let FileState::File { bytes, mode } = &before {
        let after = FileState::file(change(bytes.clone()), *mode);
        // The lines around steward's may hold a remote's password.
        plan.change_private(&path, before, after);
    }
    Ok(())
}

fn header(hook: GitHook) -> String {
    format!("[hook \"{}\"]", name(hook))
}

/// Returns `config` with a current section for `hook`. One that is current keeps the user's keys.
fn with_section(config: Vec<u8>, hook: GitHook, binary: &Path) -> Vec<u8> {
    let section = format!(
        "{}\n\tevent = {}\n\tcommand = {}",
        header(hook),
        hook.name(),
        quote_value(&command(hook, binary))
    );
    if config.contains_str(&section) {
        return config;
    }

    // The file ends as it did, with or without a newline, so that a removal knows which it was.
    let rest = without_section(&config, hook);
    let addition = if rest.is_empty() || rest.ends_with(b"\n") {
        format!("{section}\n")
    } else {
        format!("\n{section}")
    };
    [rest, addition.into_bytes()].concat()
}

/// Returns `config` without the section for `hook`. Comments and blank lines are the user's, and stay.
fn without_section(config: &[u8], hook: GitHook) -> Vec<u8> {
    let header = header(hook);
    let mut kept = Vec::new();
    let mut is_inside = false;

    for line in config.lines_with_terminator() {
        let code = line.trim();
        if code.starts_with(b"[") {
            is_inside = code == header.as_bytes();
        }

        let is_remark = matches!(code.first(), None | Some(b'#' | b';'));
        if !is_inside || is_remark {
            kept.extend_from_slice(line);
        } else if !line.ends_with(b"\n") {
            kept.pop();
        }
    }
    kept
}

/// Returns `text` as a value in git's configuration.
fn quote_value(text: &str) -> String {
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n");
    format!("\"{escaped}\"")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_all(config: &[u8], binary: &str) -> Vec<u8> {
        let add = |config, hook| with_section(config, hook, Path::new(binary));
        GitHook::ALL.into_iter().fold(config.to_vec(), add)
    }

    fn remove_all(config: Vec<u8>) -> Vec<u8> {
        let remove = |config: Vec<u8>, hook| without_section(&config, hook);
        GitHook::ALL.into_iter().fold(config, remove)
    }

    #[test]
    fn a_removal_gives_back_every_byte() {
        for original in [
            &b""[..],
            b"[core]\n\tbare = false\n",
            b"[core]\n\tbare = false",
            b"\xef\xbb\xbf[core]\r\n\tbare = false\r\n\r\n",
            b"[user]\n\tname = Ren\xe9\n# The end",
            b"[hook \"stewardship\"]\n\tevent = pre-push\n",
        ] {
            let installed = add_all(original, "/old/steward");
            assert_eq!(add_all(&installed, "/old/steward"), installed);

            let moved = add_all(&installed, "/new\nline/steward");
            assert!(!moved.contains_str("/old/"));
            assert_eq!(remove_all(moved).as_bstr(), original.as_bstr());
        }
    }

    #[test]
    fn what_was_added_below_the_sections_stays() {
        let later = b"\n# Mine.\n[alias]\n\tp = push\n";
        let installed = [&add_all(b"", "/steward")[..], b"\tenabled = false\n", later].concat();

        assert_eq!(add_all(&installed, "/steward"), installed);
        assert_eq!(remove_all(installed), later);
    }
}
