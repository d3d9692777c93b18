//! Reads from the words of a call what it could destroy. This opens no repository.

use std::path::{Path, PathBuf};

use super::threat::{Clean, Overwrite, Selection, StashEntries, Threat};
use crate::git::{BRANCHES, TAGS};
use crate::hooks::agent::gate::arguments::{Arguments, known_texts};
use crate::hooks::agent::gate::{globs, options};
use crate::hooks::shell::{Call, GitCall, Word, native_path};

const FORCE: [&str; 2] = ["-f", "--force"];
const RECURSE: [&str; 1] = ["--recurse-submodules"];
const DRY_RUN: [&str; 2] = ["-n", "--dry-run"];
/// With one of these, git asks before each change.
const INTERACTIVE: [&str; 4] = ["-p", "--patch", "-i", "--interactive"];
/// With one of these, a push may drop commits from the remote.
const FORCING_PUSH: [&str; 7] = [
    "-f",
    "--force",
    "--force-with-lease",
    "--mirror",
    "--prune",
    "-d",
    "--delete",
];

/// Returns what `call` could destroy. An operand whose value is not known is left out.
pub fn threats_of(call: &Call) -> Vec<Threat> {
    let Some(dir) = &call.dir else {
        return Vec::new();
    };
    match &call.git {
        Some(git) if git.has(&["-h", "--help"]) => Vec::new(),
        Some(git) => of_git(git, dir),
        None if call.program() == "rm" => of_rm(call.arguments(), dir).into_iter().collect(),
        None => Vec::new(),
    }
}

/// Returns whether `git` is a push that may overwrite or delete refs of the remote.
pub fn is_forced_push(git: &GitCall) -> bool {
    if git.command != "push" || !options::sends(git) {
        return false;
    }

    let arguments = Arguments::parse_like_git(&git.arguments, &["-o", "--push-option"]);
    let mut refspecs = arguments.operands.iter();
    arguments.has(&FORCING_PUSH) || refspecs.any(|word| word.text.starts_with(['+', ':']))
}

/// Returns the full names of the refs that `git` deletes without asking if they are merged.
pub fn deleted_refs(git: &GitCall) -> Vec<String> {
    let arguments = Arguments::parse_like_git(&git.arguments, &["-m"]);
    let deletes = arguments.has(&["-d", "--delete"]);
    let is_forced = arguments.has(&["-D"]) || (deletes && arguments.has(&FORCE));

    let folder = match git.command.as_str() {
        // The remote still has what a tracking ref names.
        "branch" if is_forced && !arguments.has(&["-r", "--remotes"]) => BRANCHES,
        "tag" if deletes => TAGS,
        "update-ref" if deletes => "",
        _ => return Vec::new(),
    };
    let names = known_texts(&arguments.operands).into_iter();
    names.map(|name| format!("{folder}{name}")).collect()
}

fn of_git(git: &GitCall, dir: &Path) -> Vec<Threat> {
    let words = &git.arguments;
    let deleted = deleted_refs(git);
    if !deleted.is_empty() {
        return vec![Threat::DeleteRefs(deleted)];
    }

    let threat = match git.command.as_str() {
        "reset" => return of_reset(words),
        "checkout" => return of_checkout(words, dir),
        "switch" => return of_switch(words),
        "restore" => of_restore(words),
        "rm" => of_git_rm(words),
        "clean" => of_clean(words),
        "branch" => of_branch(words),
        "stash" => of_stash(words),
        "worktree" => of_worktree(words),
        "push" => is_forced_push(git).then_some(Threat::ForcePush),
        _ => None,
    };
    threat.into_iter().collect()
}

fn of_reset(words: &[Word]) -> Vec<Threat> {
    let arguments = Arguments::parse_like_git(words, &[]);
    if !arguments.has(&["--hard"]) {
        return Vec::new();
    }

    let target = known_texts(&arguments.operands).pop();
    let mut threats = vec![Threat::Overwrite(Overwrite {
        enters_submodules: arguments.has(&RECURSE),
        ..Overwrite::of_all_files(target.clone())
    })];
    threats.extend(target.map(|to| Threat::MoveBranch { branch: None, to }));
    threats
}

fn of_checkout(words: &[Word], dir: &Path) -> Vec<Threat> {
    let arguments = Arguments::parse_like_git(words, &["-b", "-B", "--orphan"]);
    if arguments.has(&INTERACTIVE) {
        return Vec::new();
    }

    let creates_branch = arguments.has(&["-b", "-B", "--orphan"]);
    let (source, paths) = match arguments.around_separator() {
        (before, Some(paths)) if !paths.is_empty() => (before.first(), paths),
        (paths @ [first, ..], None) if !creates_branch && is_path(first, dir) => (None, paths),
        ([source, paths @ ..], None) if !paths.is_empty() => (Some(source), paths),
        _ => return of_branch_change(&arguments, &FORCE, &["-B"]),
    };

    let overwrite = Overwrite {
        pathspecs: known_pathspecs(paths),
        source: source.map(|word| word.text.clone()),
        resets_index: source.is_some(),
        spares_other_files: !arguments.has(&["--no-overlay"]),
        enters_submodules: arguments.has(&RECURSE),
    };
    overwrite_some(overwrite).into_iter().collect()
}

/// Returns the known ones of `words` as git gets them, once Git Bash has turned `/c/a` into `C:/a`.
fn known_pathspecs(words: &[Word]) -> Vec<String> {
    let texts = known_texts(words).into_iter();
    texts
        .map(|text| native_path(&text).display().to_string())
        .collect()
}

/// Returns whether `git checkout` takes `word` for a path. If a branch has the same name as a file,
/// git takes the branch, and [`super::overwrites`] looks for that.
fn is_path(word: &Word, dir: &Path) -> bool {
    word.text.starts_with(':')
        || word.text.contains(['*', '?'])
        || dir.join(native_path(&word.text)).exists()
}

fn of_switch(words: &[Word]) -> Vec<Threat> {
    let with_value = ["-c", "--create", "-C", "--force-create", "--orphan"];
    let arguments = Arguments::parse_like_git(words, &with_value);

    let discarding = ["-f", "--force", "--discard-changes"];
    of_branch_change(&arguments, &discarding, &["-C", "--force-create"])
}

/// Reads a change of branch, in which the options `discarding` throw the edits away, and the options
/// `resetting` name a branch to start afresh.
fn of_branch_change(arguments: &Arguments, discarding: &[&str], resetting: &[&str]) -> Vec<Threat> {
    let start = arguments.operands.first();

    let mut threats = Vec::new();
    if arguments.has(discarding) {
        let source = start.map(|word| word.text.clone());
        threats.push(Threat::Overwrite(Overwrite::of_all_files(source)));
    }
    if let Some(branch) = arguments.value(resetting) {
        threats.extend(move_branch(branch, start));
    }
    threats
}

fn of_restore(words: &[Word]) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &["-s", "--source"]);
    let resets_index = arguments.has(&["-S", "--staged"]);
    let writes_to_disk = !resets_index || arguments.has(&["-W", "--worktree"]);
    if !writes_to_disk || arguments.has(&INTERACTIVE) {
        return None;
    }

    let source = match arguments.value(&["-s", "--source"]) {
        Some(source) => Some(source.text.clone()),
        None => resets_index.then(|| "HEAD".to_owned()),
    };
    overwrite_some(Overwrite {
        pathspecs: known_pathspecs(&arguments.operands),
        source,
        resets_index,
        spares_other_files: arguments.has(&["--overlay"]),
        enters_submodules: arguments.has(&RECURSE),
    })
}

/// Without `--force`, git itself refuses to remove a file that has changes.
fn of_git_rm(words: &[Word]) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &[]);
    if !arguments.has(&FORCE) || arguments.has(&DRY_RUN) || arguments.has(&["--cached"]) {
        return None;
    }

    overwrite_some(Overwrite {
        pathspecs: known_pathspecs(&arguments.operands),
        source: None,
        resets_index: true,
        spares_other_files: false,
        enters_submodules: true,
    })
}

fn of_clean(words: &[Word]) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &["-e", "--exclude"]);
    let is_known = words.iter().all(|word| word.is_known);
    if !is_known || arguments.has(&DRY_RUN) || arguments.has(&INTERACTIVE) {
        return None;
    }

    let selection = if arguments.has(&["-X"]) {
        Selection::Ignored
    } else if arguments.has(&["-x"]) {
        Selection::All
    } else {
        Selection::NotIgnored
    };
    let excludes = arguments.values(&["-e", "--exclude"]).into_iter();

    Some(Threat::Clean(Clean {
        pathspecs: known_pathspecs(&arguments.operands),
        excludes: excludes.map(|word| word.text.clone()).collect(),
        selection,
        removes_folders: arguments.has(&["-d"]),
        force: arguments.count(&FORCE),
    }))
}

fn of_branch(words: &[Word]) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &[]);
    let is_forced = arguments.has(&FORCE);
    let renames = arguments.has(&["-m", "--move", "-c", "--copy"]);

    if arguments.has(&["-M", "-C"]) || (is_forced && renames) {
        let (branch, others) = arguments.operands.split_last()?;
        return move_branch(branch, others.first());
    }
    if is_forced && !arguments.has(&["-d", "-D", "--delete"]) {
        return move_branch(arguments.operands.first()?, arguments.operands.get(1));
    }
    None
}

fn of_stash(words: &[Word]) -> Option<Threat> {
    let operands = Arguments::parse_like_git(words, &["-m", "--message"]).operands;
    let texts: Vec<&str> = operands.iter().map(|word| word.text.as_str()).collect();

    let entries = match texts[..] {
        ["clear"] => StashEntries::All,
        ["drop"] => StashEntries::One(0),
        ["drop", entry] => {
            // An entry is named as `stash@{2}`, or as `2`.
            let number = entry.rsplit('{').next()?.trim_end_matches('}');
            StashEntries::One(number.parse().ok()?)
        }
        _ => return None,
    };
    Some(Threat::DropStash(entries))
}

fn of_worktree(words: &[Word]) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &[]);
    match known_texts(&arguments.operands).as_slice() {
        [action, name] if action == "remove" && arguments.has(&FORCE) => {
            Some(Threat::RemoveWorktree(name.clone()))
        }
        _ => None,
    }
}

fn of_rm(words: &[Word], dir: &Path) -> Option<Threat> {
    let arguments = Arguments::parse_like_git(words, &[]);
    if !arguments.has(&["-r", "-R", "--recursive"]) {
        return None;
    }

    let operands = arguments.operands;
    let paths: Vec<PathBuf> = operands
        .iter()
        .flat_map(|word| globs::existing_paths(dir, word))
        .collect();
    (!paths.is_empty()).then_some(Threat::Remove(paths))
}

/// Makes a threat of `overwrite`, unless none of the paths that it was given is known.
fn overwrite_some(overwrite: Overwrite) -> Option<Threat> {
    (!overwrite.pathspecs.is_empty()).then_some(Threat::Overwrite(overwrite))
}

fn move_branch(branch: &Word, start: Option<&Word>) -> Option<Threat> {
    let start = start.cloned().unwrap_or_else(|| Word::known("HEAD"));
    (branch.is_known && start.is_known).then(|| Threat::MoveBranch {
        branch: Some(format!("{BRANCHES}{}", branch.text)),
        to: start.text,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hooks::agent::gate::parse_call;

    fn count_threats(command: &str) -> usize {
        threats_of(&parse_call(command)).len()
    }

    #[test]
    fn a_call_that_git_itself_keeps_safe_is_no_threat() {
        for command in [
            "git reset --soft HEAD~1",
            "git reset --keep origin/main",
            "git reset --hard --help",
            "git checkout main",
            "git checkout main --",
            "git checkout -b topic origin/main",
            "git checkout -p -- a",
            "git restore --staged a",
            "git rm -r a",
            "git rm -f --cached a",
            "git clean -fdn",
            "git branch -d topic",
            "git branch -rD origin/topic",
            "git stash pop",
            "git stash push -m drop",
            "git worktree remove a",
            "git push -fn",
            "git push -o +x origin",
        ] {
            assert_eq!(count_threats(command), 0, "{command}");
        }
    }

    #[test]
    fn each_spelling_of_a_threat_is_read() {
        for command in [
            "git reset --har",
            "git checkout -qf main",
            "git checkout main a",
            "git checkout '*.py'",
            "git checkout -B topic main",
            "git switch --discard-changes main",
            "git switch -C topic",
            "git restore -SW a",
            "git rm -rf a",
            "git clean -xdf",
            "git branch --delete --force topic",
            "git branch -f topic main",
            "git branch -M main",
            "git tag -d v1",
            "git stash drop -q 'stash@{1}'",
            "git worktree remove -f a",
            "git push origin +main",
            "git push origin :topic",
            "git push --force-with-lease=main:abc",
        ] {
            assert_eq!(count_threats(command), 1, "{command}");
        }
    }

    #[test]
    fn an_unknown_path_is_not_taken_for_every_path() {
        assert_eq!(count_threats("git checkout -- $(ls)"), 0);
        assert_eq!(count_threats("git clean -f $(ls)"), 0);
    }
}
