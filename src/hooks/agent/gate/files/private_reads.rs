//! Asks before a private file is read into the conversation, in a repository that wants that.

use std::path::{Path, PathBuf};

use crate::checks::files::is_confidential;
use crate::checks::{self, agent::PRIVATE_READ};
use crate::config::{self, Config};
use crate::finding::Severity;
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;
use crate::fs::reading::text_or_empty;
use crate::git::Repo;
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::gate::arguments::Arguments;
use crate::hooks::agent::gate::globs;
use crate::hooks::agent::questions::Question;
use crate::hooks::shell::Call;
use crate::secrets::{self, ScanSource};
use crate::text::{join_with_and, printable, with_slashes};

/// Decides on the files that `calls` show. The agent's session is in `dir`.
pub fn check_calls(dir: &Path, calls: &[Call]) -> Decision {
    // What a substitution reads becomes a word of the command, which only `echo` and the like show.
    let has_echo = calls.iter().any(|call| call.printed_text().is_some());
    let shown = calls.iter().filter(|call| {
        !call.writes_to_file()
            && !is_quiet_search(call)
            && (call.substitution.is_none() || has_echo)
    });
    let named: Vec<PathBuf> = shown.flat_map(Call::reads).collect();
    check(dir, &named)
}

/// Decides on a read of the absolute `paths`, which may be globs. The agent's session is in `dir`.
pub fn check(dir: &Path, paths: &[PathBuf]) -> Decision {
    if paths.is_empty() || !may_be_wanted(dir) {
        return Decision::Silent;
    }
    let Ok(repo) = Repo::at(dir) else {
        return Decision::Silent;
    };
    let Some(question) = Question::load(&repo, PRIVATE_READ) else {
        return Decision::Silent;
    };

    let mut names = Vec::new();
    for typed in paths {
        for file in globs::expand(typed) {
            let file = canonicalize(&file).unwrap_or(file);
            let inside = repo
                .root()
                .and_then(|it| RepoPath::from_disk_path(it, &file));
            let path = inside.unwrap_or_else(|| RepoPath::new(with_slashes(&file)));

            if !question.is_allowed_for(&path) && is_private(&repo, question.config(), &path, &file)
            {
                names.push(printable(&path.text()));
            }
        }
    }
    if names.is_empty() {
        return Decision::Silent;
    }

    question.raise(&format!(
        "this call would show {} to the model, and so send what is private there to its provider",
        join_with_and(&names)
    ))
}

/// Returns whether `call` is a search that prints no line of its files, such as `grep -q`.
fn is_quiet_search(call: &Call) -> bool {
    let quiet = ["-q", "-c", "-l", "-L", "--quiet", "--count"];
    matches!(call.program(), "grep" | "egrep" | "fgrep" | "rg")
        && Arguments::parse(call.arguments(), |option| option == "-e").has(&quiet)
}

/// The question is off in most repositories, and this finds that out without opening one.
fn may_be_wanted(dir: &Path) -> bool {
    config::severity_around(dir, checks::catalog(), &PRIVATE_READ) > Some(Severity::Note)
}

/// Returns whether the `file` at `path` is in no commit, and either has a private name or holds a secret.
fn is_private(repo: &Repo, config: &Config, path: &RepoPath, file: &Path) -> bool {
    if !file.is_file() || is_committed(repo, path) {
        return false;
    }
    if is_confidential(path, config) {
        return true;
    }

    let source = ScanSource {
        path: Some(path),
        custom: &config.secrets.pattern,
        holds_credentials: false,
    };
    let found = secrets::scan(text_or_empty(file).as_bytes(), source);
    found.iter().any(|secret| secret.doubt.is_none())
}

fn is_committed(repo: &Repo, path: &RepoPath) -> bool {
    let blob = repo.head().and_then(|head| repo.blob_in_commit(head, path));
    matches!(blob, Ok(Some(_)))
}
