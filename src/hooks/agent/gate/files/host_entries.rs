//! Asks before an edit removes or disables steward's own entry in a host's settings.

use std::path::{Path, PathBuf};

use super::shell_edits;
use crate::checks::agent::HOST_ENTRY;
use crate::fs::path::{RepoPath, display_path, resolve_folders, working_tree_root};
use crate::fs::reading::text_or_empty;
use crate::git::Repo;
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::gate::{changed_files, globs, lost_work};
use crate::hooks::agent::questions::Question;
use crate::hooks::agent::request::FileEdit;
use crate::hooks::shell::{Call, PROGRAMS, Word, native_path};
use crate::hosts::{self, COMMAND, Host, PLUGIN_NAME};
use crate::setup::doctor::weakening;
use crate::text::{self, printable};

/// These rewrite a file by a script that steward cannot run.
const SCRIPTED_EDITORS: [&str; 4] = ["sed", "perl", "jq", "yq"];
/// A script about hooks that has one of these is taken to remove them or turn them off.
const WEAKENING_WORDS: [&str; 7] = [
    "stewardhook",
    "del(",
    "disable",
    "enabled",
    "hooks={}",
    "hooks=null",
    "use=[]",
];

/// After `plugin`, these make a host's command line remove a plugin or turn it off.
const PLUGIN_REMOVALS: [&str; 4] = ["disable", "remove", "rm", "uninstall"];

/// A `SettingsFile` is a file that decides whether a host calls steward.
struct SettingsFile {
    host: Host,
    path: PathBuf,
    /// This says how a new text of the file weakens the gate.
    compare: fn(Host, &str, &str) -> Option<String>,
}

impl SettingsFile {
    /// Lists the files, present or not, that the hosts read for a session in `dir`.
    fn all_for(dir: &Path) -> Vec<Self> {
        let root = working_tree_root(dir).unwrap_or(dir);

        let mut files = Vec::new();
        for host in Host::ALL {
            for path in host.settings_files(root) {
                let compare = weakening::in_settings;
                files.push(Self {
                    host,
                    path,
                    compare,
                });
            }
            for path in host.feature_flag_files(root) {
                let compare = weakening::in_feature_flags;
                files.push(Self {
                    host,
                    path,
                    compare,
                });
            }
        }
        files
    }

    /// Returns whether `path` names this file, perhaps through a link or in another letter case.
    fn is_at(&self, path: &Path) -> bool {
        // Following links takes many system calls, so the names are compared first.
        let name = self.path.file_name().unwrap_or_default();
        if !path
            .file_name()
            .is_some_and(|it| it.eq_ignore_ascii_case(name))
        {
            return false;
        }

        let [own, other] = [&self.path, path].map(resolve_folders);
        own.as_os_str().eq_ignore_ascii_case(other)
    }

    fn weakened_by(&self, edit: &FileEdit) -> Option<String> {
        let before = text_or_empty(&self.path);
        match edit.apply(&before) {
            Some(after) => (self.compare)(self.host, &before, &after),
            None if edit.old_text().contains(COMMAND) && !edit.new_text().contains(COMMAND) => {
                Some("removes an entry that calls steward".to_owned())
            }
            None => None,
        }
    }

    /// Returns the question about `what`, which does `effect` to this file.
    fn raise(&self, dir: &Path, what: &str, effect: &str) -> Decision {
        let root = working_tree_root(dir).unwrap_or(dir);
        let shown = display_path(root, &self.path);
        ask(dir, self.host, &format!("{what} to {shown} {effect}"))
    }
}

/// Returns the question about a `change` that hides some of what `host` does from the gate.
fn ask(dir: &Path, host: Host, change: &str) -> Decision {
    let question = match Repo::at(dir) {
        Ok(repo) => Question::load(&repo, HOST_ENTRY),
        Err(_) => Question::in_config(None, HOST_ENTRY),
    };
    let Some(question) = question else {
        return Decision::Silent;
    };

    question.raise(&printable(&format!(
        "{change}, so steward would no longer see all that {} does",
        host.title()
    )))
}

/// Returns the host whose own command line `call` is, if that turns steward's plugin off.
fn host_losing_plugin(call: &Call) -> Option<Host> {
    let host = Host::named(call.program())?;
    let is_plugins_id = |word: &Word| word.text.split('@').next() == Some(PLUGIN_NAME);

    let turns_off = call.has_argument("plugin")
        && PLUGIN_REMOVALS.iter().any(|verb| call.has_argument(verb))
        && call.arguments().iter().any(is_plugins_id);
    turns_off.then_some(host)
}

/// Decides on `edits`, whose paths are relative to `dir`.
pub fn check_edits(dir: &Path, edits: &[FileEdit]) -> Decision {
    if edits.is_empty() {
        return Decision::Silent;
    }

    let mut decision = Decision::Silent;
    for file in SettingsFile::all_for(dir) {
        for edit in edits
            .iter()
            .filter(|it| file.is_at(&dir.join(native_path(&it.path))))
        {
            if let Some(effect) = file.weakened_by(edit) {
                decision = decision.and(file.raise(dir, "this edit", &effect));
            }
        }
    }
    decision
}

/// Decides on those of `calls` that change a settings file, or turn the plugin off.
pub fn check_calls(dir: &Path, calls: &[Call]) -> Decision {
    let mut decision = Decision::Silent;
    for call in calls {
        if let Some(host) = host_losing_plugin(call) {
            let change = "this command turns steward's plugin off";
            decision = decision.and(ask(dir, host, change));
        }

        let changed = changed_paths(call);
        if changed.is_empty() {
            continue;
        }

        for file in SettingsFile::all_for(dir) {
            if changed.iter().any(|path| reaches(path, &file, dir))
                && let Some(effect) = effect_of(call, calls, &file)
            {
                decision = decision.and(file.raise(dir, "this change", &effect));
            }
        }
    }
    decision
}

/// Returns the files and folders that `call` changes, with its globs expanded.
fn changed_paths(call: &Call) -> Vec<PathBuf> {
    let Some(dir) = &call.dir else {
        return Vec::new();
    };

    let mut names = changed_files::of(call);
    names.extend(
        lost_work::restored_from_commit(call)
            .into_iter()
            .flat_map(|(_, paths)| paths),
    );

    let mut paths: Vec<PathBuf> = call.edits().into_iter().flatten().collect();
    for name in names {
        let path = dir.join(native_path(&name));
        if globs::as_glob(&name).is_some() {
            paths.extend(globs::expand(&path));
        }
        paths.push(path);
    }
    paths
}

/// Returns whether `path` is `file`, or a folder of the host's that holds it.
fn reaches(path: &Path, file: &SettingsFile, dir: &Path) -> bool {
    let mut folders = file.path.ancestors().skip(1);
    let name = path.file_name().unwrap_or_default();
    let has_name = |folder: &Path| {
        folder
            .file_name()
            .is_some_and(|it| it.eq_ignore_ascii_case(name))
    };

    file.is_at(path)
        || folders.any(|folder| {
            has_name(folder)
                && !dir.starts_with(folder)
                && resolve_folders(folder) == resolve_folders(path)
        })
}

/// Says how `call`, which is one of `calls` and changes `file` or its folder, weakens the gate.
fn effect_of(call: &Call, calls: &[Call], file: &SettingsFile) -> Option<String> {
    let compare = |after: &str| (file.compare)(file.host, &text_or_empty(&file.path), after);

    if let Some(text) = shell_edits::exact_text(call) {
        return compare(&text);
    }
    if let Some((revision, _)) = lost_work::restored_from_commit(call) {
        return compare(&committed_text(&file.path, &revision)?);
    }
    if is_removed_by(call, file) {
        let has_entry = hosts::calls_steward(&file.path);
        return has_entry.then(|| "removes the entries that call steward".to_owned());
    }

    if calls.iter().any(has_weakening_script) {
        return Some("may remove or turn off the entries that call steward".to_owned());
    }

    compare(&text_or_empty(&copied_source(call)?))
}

/// Returns the text that `file` has in `revision`, if it is there.
fn committed_text(file: &Path, revision: &str) -> Option<String> {
    let root = working_tree_root(file)?;
    let repo = Repo::at(root).ok()?;

    let path = RepoPath::from_disk_path(root, file)?;
    let blob = repo
        .blob_in_commit(repo.find_commit(revision), &path)
        .ok()??;
    Some(text::decode(&repo.blob(blob).ok()?).into_owned())
}

fn is_removed_by(call: &Call, file: &SettingsFile) -> bool {
    match call.verb() {
        "rm" => !call.arguments().iter().any(|it| it.text == "--cached"),
        "unlink" | "trash" | "shred" | "truncate" | ":" | "true" | "" => true,
        // The file goes if it is not the target, and not in the target.
        "mv" => operand_paths(call).last().is_some_and(|target| {
            !resolve_folders(&file.path).starts_with(resolve_folders(target))
        }),
        _ => false,
    }
}

/// Returns the file that `call` copies or moves, if it is there now.
fn copied_source(call: &Call) -> Option<PathBuf> {
    if call.program() != "mv" && !PROGRAMS.copies(call.program()) {
        return None;
    }
    match operand_paths(call).as_slice() {
        [source, target] if source.exists() && !source.is_dir() && !target.is_dir() => {
            Some(source.clone())
        }
        _ => None,
    }
}

fn operand_paths(call: &Call) -> Vec<PathBuf> {
    let dir = call.dir.as_deref().unwrap_or(Path::new(""));
    let operands = call
        .arguments()
        .iter()
        .filter(|it| !it.text.starts_with('-'));
    operands
        .map(|word| dir.join(native_path(&word.text)))
        .collect()
}

fn has_weakening_script(call: &Call) -> bool {
    if !SCRIPTED_EDITORS.contains(&call.program()) {
        return false;
    }

    // The name of the file may have any of these words in it.
    let dir = call.dir.as_deref().unwrap_or(Path::new(""));
    let scripts = call
        .arguments()
        .iter()
        .filter(|it| !dir.join(native_path(&it.text)).exists());

    scripts
        .map(|word| word.text.to_lowercase().replace(' ', ""))
        .any(|script| is_weakening(&script))
}

fn is_weakening(script: &str) -> bool {
    if script.contains("hook") {
        return WEAKENING_WORDS.iter().any(|word| script.contains(word));
    }

    // To jq, `{a, b}` means that only those keys are kept.
    script.starts_with('{') && script.ends_with('}') && !script.contains(['+', '*'])
}
