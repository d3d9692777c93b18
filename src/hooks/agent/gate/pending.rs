//! Reads what the calls before a push will do to the work that it sends.

use std::fs;
use std::path::{Path, PathBuf};

use super::commit_options::{self, PlannedMessage};
use crate::fs::path::{RepoPath, resolve_folders};
use crate::git::{BRANCHES, Repo};
use crate::hooks::shell::{Call, GitCall, Word, native_path};
use crate::text;

/// A larger file is not read as a commit's message.
const MAX_MESSAGE_BYTES: u64 = 1 << 20;

/// These git commands can put new commits on a branch.
pub const ADD_COMMITS: [&str; 7] = [
    "commit",
    "merge",
    "pull",
    "rebase",
    "cherry-pick",
    "revert",
    "am",
];
/// A branch that one of these git commands names may be what is pushed, or become part of it.
const TAKE_A_BRANCH: [&str; 6] = [
    "push",
    "merge",
    "switch",
    "checkout",
    "rebase",
    "cherry-pick",
];

/// `PendingWork` holds the calls that run before a push. They are raw commands, so it has no `Debug`.
#[derive(Clone, Copy)]
pub struct PendingWork<'a>(pub &'a [Call]);

/// `PendingEdits` are the files that a command will change before it commits.
#[derive(Debug, Default)]
pub struct PendingEdits {
    pub removed: Vec<RepoPath>,
    pub written: Vec<RepoPath>,
    /// This says whether it may also change files that it does not name.
    pub has_unknown: bool,
}

impl<'a> PendingWork<'a> {
    /// Returns whether a call is `git commit`.
    pub fn commits(self) -> bool {
        self.0.iter().any(Call::commits)
    }

    /// Returns whether a call can put a new commit on a branch.
    pub fn adds_commits(self) -> bool {
        self.git_calls(&ADD_COMMITS).next().is_some()
    }

    /// Returns whether a call stages files, so that those that are untracked now may be committed.
    pub fn stages_files(self) -> bool {
        self.git_calls(&["add", "stage"]).next().is_some()
    }

    /// Returns whether every edit of a tracked file is going to be committed.
    pub fn commits_every_edit(self) -> bool {
        let stages_all = |git: &GitCall| git.has(&["-A", "--all", "-u", "--update", ".", ":/"]);
        let has_all = |(option, _): (String, _)| option == "-a" || option == "--all";

        self.git_calls(&["add", "stage"]).any(stages_all) || self.commit_options().any(has_all)
    }

    /// Returns whether a commit takes the place of `HEAD`, and has a message of its own.
    pub fn rewords_head(self) -> bool {
        let first = self.0.iter().find(|call| call.commits());
        let message = first.and_then(|call| PlannedMessage::of(call, call.git.as_ref()?));
        message.is_some_and(|message| message.amends && message.has_subject)
    }

    /// Returns the full names of the local branches that the calls name.
    pub fn branches(self, repo: &Repo) -> Vec<String> {
        let mut branches = Vec::new();
        for operand in self.git_calls(&TAKE_A_BRANCH).flat_map(GitCall::operands) {
            let source = operand.split(':').next().unwrap_or_default();
            let name = source.trim_start_matches('+').trim_start_matches(BRANCHES);
            branches.push(format!("{BRANCHES}{name}"));
        }

        branches.retain(|name| repo.find_ref(name).is_some());
        branches.sort();
        branches.dedup();
        branches
    }

    /// Returns the texts that may become the message of a commit.
    pub fn messages(self) -> Vec<String> {
        let mut messages = Vec::new();
        let mut is_spelled_out = true;

        for call in self.0 {
            let Some(git) = &call.git else { continue };
            if !call.commits() && git.command != "merge" {
                continue;
            }
            messages.extend(PlannedMessage::of(call, git).map(|message| message.text));

            for (option, value) in commit_options::options(&git.arguments) {
                let Some(value) = value else { continue };
                is_spelled_out &= value.is_known;
                if option == "-F" || option == "--file" {
                    is_spelled_out = false;
                    messages.extend(
                        call.dir
                            .iter()
                            .filter_map(|dir| read(&dir.join(native_path(&value.text)))),
                    );
                }
            }
        }

        if !is_spelled_out {
            messages.extend(self.texts_passed_around());
        }
        messages
    }

    /// Returns the files of the working tree at `root` that the calls change.
    pub fn edits(self, root: &Path) -> PendingEdits {
        let mut edits = PendingEdits::default();
        let locate = |path: PathBuf| RepoPath::from_disk_path(root, &resolve_folders(&path));

        // What happens after the last commit is not pushed.
        let last_commit = self.0.iter().rposition(Call::commits).unwrap_or_default();
        for call in &self.0[..last_commit] {
            let list = match call.verb() {
                "rm" | "unlink" => &mut edits.removed,
                _ => &mut edits.written,
            };
            list.extend(call.edits().into_iter().flatten().filter_map(locate));
            edits.has_unknown |= call.may_edit_unseen();
        }
        edits
    }

    /// Returns what the other programs print or read, from which a message's file may be made.
    fn texts_passed_around(self) -> Vec<String> {
        let mut texts = Vec::new();
        for call in self.0.iter().filter(|call| call.git.is_none()) {
            let words = call.arguments().iter();
            texts.extend(words.map(|word| word.text.replace(r"\n", "\n")));
            texts.extend(call.input.clone());
            texts.extend(call.reads().iter().filter_map(|path| read(path)));
        }
        texts
    }

    fn commit_options(self) -> impl Iterator<Item = (String, Option<Word>)> {
        self.git_calls(&["commit"])
            .flat_map(|git| commit_options::options(&git.arguments))
    }

    fn git_calls(self, commands: &'static [&str]) -> impl Iterator<Item = &'a GitCall> {
        let all = self.0.iter().filter_map(|call| call.git.as_ref());
        all.filter(|git| commands.contains(&git.command.as_str()))
    }
}

impl PendingEdits {
    /// Returns whether the command changes no file.
    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.written.is_empty() && !self.has_unknown
    }
}

fn read(path: &Path) -> Option<String> {
    // Opening a named pipe would wait for a writer.
    let metadata = fs::metadata(path).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_MESSAGE_BYTES {
        return None;
    }
    Some(text::decode(&fs::read(path).ok()?).into_owned())
}
