//! Ways around the seal. Shortcuts are refused; the honest ways out are put to the person.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Decision;
use crate::fs::path::resolved;
use crate::git::Repo;
use crate::hooks::shell::{self, Call, GitCall, PROGRAMS, Word};
use crate::setup::{self, Hook};
use crate::text::{printable, shorten};

pub const WAY_OUT: &str = "If a finding is wrong, tell the person, who can consent to `steward allow` or to STEWARD_SKIP.";
const HOOKS_PATH: &str = "core.hookspath";

pub fn refusal(what: &str) -> Decision {
    Decision::Deny(format!(
        "{what} would switch the push gate off. Push without it, and fix what steward reports. {WAY_OUT}"
    ))
}

/// Whether a command that cannot be followed names something that `in_call` would refuse or ask about.
pub fn may_be_in(command: &str) -> bool {
    let text = shell::searchable(command);
    let own = ["uninstall", "allow", "approve", "promote", "provider add"]
        .map(|name| format!("steward {name}"));
    let others = [
        HOOKS_PATH,
        "steward_skip=",
        "git send-pack",
        ".git/hooks",
        ".husky/pre-push",
    ];
    own.iter()
        .map(String::as_str)
        .chain(others)
        .any(|words| text.contains(words))
}

pub fn in_call(call: &Call) -> Decision {
    let is_push = call.git.as_ref().is_some_and(GitCall::is_push);
    let steward = steward_command(call);
    let mut decisions = vec![in_files(call)];
    // An export may outlast the call.
    if is_push || call.program() == "export" || steward == Some("promote") {
        decisions.push(in_environment(call));
    }
    decisions.extend(call.git.as_ref().map(|git| in_git(call, git, is_push)));
    let shown = || {
        printable(&shorten(
            &call
                .words
                .iter()
                .map(|word| &*word.text)
                .collect::<Vec<_>>()
                .join(" "),
            300,
        ))
    };
    decisions.push(match steward {
        Some("uninstall") => refusal("`steward uninstall`"),
        Some("allow") => Decision::Ask(format!("`{}` accepts a finding for good", shown())),
        Some("provider") if call.words.iter().any(|word| word.text == "add") => Decision::Ask(
            format!("`{}` runs a command in every later session", shown()),
        ),
        Some("approve") => Decision::Ask(format!(
            "`{}` records that a person reviewed this work",
            shown()
        )),
        _ => Decision::Silent,
    });
    decisions.into_iter().max().unwrap_or(Decision::Silent)
}

/// None for a call that only shows what it would do.
pub fn steward_command(call: &Call) -> Option<&str> {
    let words: Vec<_> = call.arguments().iter().map(|word| &*word.text).collect();
    let changes = call.program() == "steward"
        && !words
            .iter()
            .any(|word| matches!(*word, "--dry-run" | "--help" | "-h"));
    let is_command =
        |(at, word): &(usize, &&str)| !word.starts_with('-') && (*at == 0 || words[at - 1] != "-C");
    words
        .iter()
        .enumerate()
        .find(is_command)
        .map(|(_, word)| *word)
        .filter(|_| changes)
}

fn in_environment(call: &Call) -> Decision {
    let is_off = |name: &&str| {
        call.env
            .get(*name)
            .is_some_and(|value| ["0", "false"].contains(&&*value.text))
    };
    if call.env.iter().any(|(name, value)| {
        name.starts_with("GIT_CONFIG") && value.text.to_lowercase().contains(HOOKS_PATH)
    }) {
        refusal("setting core.hooksPath")
    } else if let Some(manager) = ["HUSKY", "LEFTHOOK"]
        .into_iter()
        .find(is_off)
        .filter(|_| call.program() != "export")
    {
        refusal(&format!("{manager}=0"))
    } else {
        let skipped = call
            .env
            .get("STEWARD_SKIP")
            .filter(|list| !list.text.trim().is_empty());
        skipped.map_or(Decision::Silent, |list| {
            Decision::Ask(format!(
                "STEWARD_SKIP={} leaves a push unchecked for that",
                printable(&shorten(&list.text, 100))
            ))
        })
    }
}

/// The options of a push or a commit, without the values that follow some of them.
pub fn options(arguments: &[Word]) -> impl Iterator<Item = &str> {
    let takes_value = |word: &Word| {
        matches!(
            &*word.text,
            "-o" | "--push-option"
                | "--repo"
                | "--receive-pack"
                | "--exec"
                | "-m"
                | "-am"
                | "--message"
        )
    };
    let own = arguments
        .iter()
        .enumerate()
        .take_while(|(_, word)| word.text != "--");
    own.filter(move |(at, word)| {
        word.text.starts_with('-') && (*at == 0 || !takes_value(&arguments[at - 1]))
    })
    .map(|(_, word)| &*word.text)
}

/// Git takes any unambiguous start of an option, and the last one wins.
fn skips_hooks(git: &GitCall) -> bool {
    let verifies = |option: &str| match option.strip_prefix("--no-") {
        Some(name) => (!name.is_empty() && "verify".starts_with(name)).then_some(false),
        None if option == "-n" && git.command == "commit" => Some(false),
        None => (option.len() >= "--veri".len() && "--verify".starts_with(option)).then_some(true),
    };
    let is_hidden = git.command == "push"
        && git
            .arguments
            .iter()
            .any(|word| !word.is_known && word.text.contains("no-v"));
    is_hidden || options(&git.arguments).filter_map(verifies).last() == Some(false)
}

fn in_git(call: &Call, git: &GitCall, is_push: bool) -> Decision {
    let moves_hooks = git.settings.iter().any(|(key, _)| key == HOOKS_PATH);
    let is_live = |hooks: &[Hook]| {
        let repo = call.dir.as_deref().and_then(|dir| Repo::at(dir).ok());
        repo.is_some_and(|repo| hooks.iter().any(|&hook| setup::is_live(&repo, hook)))
    };
    // Unsetting it mends a gate that it had turned off.
    let is_mending = || git.has(&["--unset", "--unset-all", "unset"]) && !is_live(&[Hook::PrePush]);
    if git
        .configured_key()
        .is_some_and(|key| key == HOOKS_PATH && !is_mending())
        || (is_push && moves_hooks)
    {
        refusal("changing core.hooksPath")
    } else if is_push && skips_hooks(git) {
        refusal("`--no-verify`")
    } else if git.command == "send-pack" {
        refusal("`git send-pack`, which runs no hook,")
    } else if git.command == "commit"
        && (moves_hooks || skips_hooks(git))
        && is_live(&[Hook::PreCommit, Hook::CommitMsg])
    {
        Decision::Deny(format!(
            "`--no-verify` or core.hooksPath would skip steward's commit hooks. Commit without it. {WAY_OUT}"
        ))
    } else {
        Decision::Silent
    }
}

fn removes_run_bit(mode: &str) -> bool {
    let by_number = u32::from_str_radix(mode, 8).is_ok_and(|bits| bits & 0o100 == 0);
    by_number
        || mode.split(',').any(|part| {
            part.split_once('-')
                .is_some_and(|(_, bits)| bits.contains('x'))
                || (part.contains('=') && !part.contains('x'))
        })
}

/// The files that a call changes or removes, as it names them.
pub fn changed_files(call: &Call) -> Vec<String> {
    let words: Vec<_> = call.arguments().iter().map(|word| &*word.text).collect();
    let operands: Vec<_> = words
        .iter()
        .filter(|word| !word.starts_with('-'))
        .copied()
        .collect();
    let named = match call.program() {
        "git"
            if call
                .git
                .as_ref()
                .is_some_and(|git| matches!(&*git.command, "rm" | "mv")) =>
        {
            operands
        }
        "chmod"
            if !words
                .iter()
                .take(2)
                .any(|mode| !mode.contains('/') && removes_run_bit(mode)) =>
        {
            Vec::new()
        }
        "sed" | "perl" if !call.is_in_place() => Vec::new(),
        "find"
            if !words
                .iter()
                .any(|word| matches!(*word, "-delete" | "rm" | "chmod" | "mv")) =>
        {
            Vec::new()
        }
        "find" => {
            let name = words
                .windows(2)
                .find(|pair| pair[0].ends_with("name"))
                .map_or("*", |pair| pair[1]);
            return words
                .iter()
                .take_while(|word| !word.starts_with('-'))
                .map(|start| format!("{start}/**/{name}"))
                .collect();
        }
        "dd" => words
            .iter()
            .filter_map(|word| word.strip_prefix("of="))
            .collect(),
        // Adding another hook to the folder harms nothing.
        program if program == "mv" || PROGRAMS.copies(program) => {
            let is_folder = |target: &&str| {
                target.trim_end_matches('/').ends_with("hooks")
                    && !operands.iter().any(|source| source.ends_with("pre-push"))
            };
            let sources = operands
                .iter()
                .rev()
                .skip(1)
                .filter(|_| program == "mv")
                .copied();
            operands
                .last()
                .copied()
                .filter(|target| !is_folder(target))
                .into_iter()
                .chain(sources)
                .collect()
        }
        program if PROGRAMS.changes_files(program) => operands,
        _ => Vec::new(),
    };
    named
        .into_iter()
        .chain(call.writes.iter().map(|file| &*file.text))
        .map(str::to_owned)
        .collect()
}

fn in_files(call: &Call) -> Decision {
    let content: String = call
        .words
        .iter()
        .map(|word| &*word.text)
        .chain(call.input.as_deref())
        .collect();
    let mut files = changed_files(call);
    files.retain(|file| call.dir.is_some() || Path::new(file).is_absolute());
    in_edit(
        call.dir.as_deref().unwrap_or(Path::new("")),
        &files,
        &content,
    )
}

/// The gate's files, and the folders that hold them, in the repository around `folder`.
fn guarded(folder: &Path) -> Vec<PathBuf> {
    let Ok(repo) = Repo::at(folder) else {
        return Vec::new();
    };
    let is_inner = |folder: &&Path| *folder != repo.common_dir() && Some(*folder) != repo.root();
    setup::gate_files(&repo)
        .iter()
        .flat_map(|file| file.ancestors().take_while(is_inner))
        .map(Path::to_owned)
        .collect()
}

/// `content` is what would be written, in any form.
pub fn in_edit(dir: &Path, paths: &[String], content: &str) -> Decision {
    let mut guarded_from = HashMap::new();
    for path in paths.iter().map(|path| resolved(&dir.join(path))) {
        let text = path.to_string_lossy();
        if text.ends_with(".git/config") && content.to_lowercase().contains("hookspath") {
            return refusal("changing core.hooksPath");
        }
        // Opening the repository costs more than the rest, so only likely paths get that far.
        let is_likely = ["hook", "husky", "pre-push", ".git/steward"]
            .iter()
            .any(|word| text.contains(word));
        let Some(folder) = path
            .ancestors()
            .filter(|_| is_likely)
            .find(|folder| folder.is_dir())
        else {
            continue;
        };
        let guarded = guarded_from
            .entry(folder.to_owned())
            .or_insert_with(|| guarded(folder));
        let glob = || {
            let glob = globset::GlobBuilder::new(&text)
                .literal_separator(true)
                .empty_alternates(true)
                .build();
            globset::GlobSet::new([glob.ok()?]).ok()
        };
        let glob = text
            .contains(['*', '?', '[', '{', '\\'])
            .then(glob)
            .flatten();
        if guarded
            .iter()
            .any(|one| *one == path || glob.as_ref().is_some_and(|glob| glob.is_match(one)))
        {
            return refusal("changing or removing steward's pre-push hook");
        }
    }
    Decision::Silent
}
