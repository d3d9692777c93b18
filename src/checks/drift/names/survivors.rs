//! Finds which names a tree still has in any way.

use std::collections::HashSet;

use anyhow::Result;

use super::code_lines::CodeLine;
use super::name::{
    Name, NameKind, NameSet, Occurrence, TaskRunner, is_compound, is_upper_snake_case,
};
use super::{declarations, options, tasks};
use crate::analysis::conventions;
use crate::analysis::file_kind::{FileKind, with_text};
use crate::analysis::tree::{Tree, TreeFile};
use crate::fs::path::RepoPath;
use crate::parallel;

/// The prefix of an environment variable has at most this many words.
const MAX_PREFIX_WORDS: usize = 3;

/// Returns those of `names` of which `tree` has no trace, outside its pages and comments.
///
/// Returns `None` if a partial clone lacks some of the files, since any of them may have the names.
pub fn missing(tree: &Tree<'_>, names: &NameSet) -> Result<Option<NameSet>> {
    let stand_ins: Vec<Name> = names
        .names()
        .iter()
        .flat_map(stand_ins_of)
        .flatten()
        .collect();
    let sought = NameSet::new(names.names().iter().chain(&stand_ins));

    let files = tree.files()?;
    let relevant: Vec<&TreeFile> = files
        .iter()
        .filter(|file| declarations::may_declare(&file.path, &sought))
        .collect();
    let unfetched = tree.repo().unfetched(relevant.iter().map(|file| file.blob));
    if !unfetched.is_empty() {
        return Ok(None);
    }

    let mut kept = parallel::try_map(&relevant, |file| names_kept_by(tree, file, &sought))?;
    kept.extend(parallel::map(&files, |file| {
        names_in_path(&file.path, &sought)
    }));
    let alive: HashSet<&Name> = kept
        .into_iter()
        .flatten()
        .map(|index| &sought.names()[index])
        .collect();

    let is_missing = |name: &&Name| {
        let is_put_together = |parts: &Vec<Name>| parts.iter().all(|part| alive.contains(part));
        !alive.contains(name) && !stand_ins_of(name).iter().any(is_put_together)
    };
    Ok(Some(NameSet::new(names.names().iter().filter(is_missing))))
}

/// Returns the sets of other names from which a library may put `name` together.
///
/// `SHOP_DEBUG_MODE` may be the prefix `SHOP_` and the field `debug_mode`. Pydantic needs no prefix,
/// and Viper takes one in any case. The flag `--no-color` may be the opposite of `--color`.
fn stand_ins_of(name: &Name) -> Vec<Vec<Name>> {
    let part = |text: &str| Name::new(name.kind, text);
    let text = &name.text;

    match name.kind {
        NameKind::Symbol if is_upper_snake_case(text) => {
            let mut sets = vec![vec![part("BaseSettings"), part(&text.to_lowercase())]];
            for (at, _) in text.match_indices('_').take(MAX_PREFIX_WORDS) {
                let (prefix, rest) = text.split_at(at + 1);
                sets.push(vec![part(prefix), part(rest)]);
                sets.push(vec![part(prefix), part(&rest.to_lowercase())]);
                sets.push(vec![part("SetEnvPrefix"), part(&rest.to_lowercase())]);
            }
            sets
        }
        NameKind::Flag => match text.strip_prefix("no-") {
            Some(positive) => vec![vec![part(positive)]],
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// Returns the indexes of those of `names` that a file or a folder is called after.
///
/// Programs often find a tool, a subcommand or a prompt by the name of its file.
fn names_in_path(path: &RepoPath, names: &NameSet) -> Vec<usize> {
    let is_code = FileKind::of(path).is_some();
    let text = path.text();
    let mut kept = Vec::new();

    let mut parent = "";
    for component in text.split('/') {
        let stem = component.split('.').next().unwrap_or_default();
        let mut kinds = Vec::new();
        if is_code {
            kinds.push(NameKind::Symbol);
        }
        if is_code && matches!(parent, "commands" | "cmd" | "bin") {
            kinds.push(NameKind::Subcommand);
        }
        if is_compound(stem) && !is_in_record(path) {
            kinds.push(NameKind::Component);
        }

        kept.extend(
            kinds
                .into_iter()
                .filter_map(|kind| names.index_of(&Name::new(kind, stem))),
        );
        parent = component;
    }
    kept
}

/// Returns true for a page of the manual or a retired file, which may outlive what it is named after.
fn is_in_record(path: &RepoPath) -> bool {
    path.text().starts_with("docs/") || conventions::is_retired(path)
}

/// Returns the indexes of those of `names` that the content of `file` keeps alive.
fn names_kept_by(tree: &Tree<'_>, file: &TreeFile, names: &NameSet) -> Result<Vec<usize>> {
    let path = &file.path;
    let mut kept = Vec::new();
    with_text(tree.repo(), file.blob, |text| {
        kept.extend(listed_names(file, text, names));
        if let Some(kind) = FileKind::of(path) {
            let has_commands = options::registers_commands(text);
            let mut seen = HashSet::new();
            for occurrence in names.occurrences(text) {
                if !seen.contains(&occurrence.index)
                    && keeps_alive(kind, text, has_commands, &occurrence)
                {
                    seen.insert(occurrence.index);
                }
            }
            kept.extend(seen);
        }
    })?;
    Ok(kept)
}

/// Returns the indexes of the tasks and components among `names` that `text` offers.
fn listed_names(file: &TreeFile, text: &str, names: &NameSet) -> Vec<usize> {
    let Some(runner) = tasks::runner_of(&file.path) else {
        let listed = declarations::listed(&file.path, text);
        return listed
            .iter()
            .filter_map(|name| names.index_of(name))
            .collect();
    };

    let declared = tasks::declared(runner, text);
    // A file such as `tools.mk` is included by another, which may be in any folder.
    let is_included = runner != TaskRunner::Npm && !file.path.lower_extension().is_empty();

    let mut offered = Vec::new();
    for (index, name) in names.of_kind(NameKind::Task(runner)) {
        if (is_included || name.is_in_reach_of(&file.path))
            && tasks::may_offer(runner, text, declared.as_deref(), &name.text)
        {
            offered.push(index);
        }
    }
    offered
}

/// Returns whether an occurrence in `text` shows its name to be alive. `has_commands` says whether
/// that file registers subcommands.
fn keeps_alive(
    kind: FileKind,
    text: &str,
    has_commands: bool,
    occurrence: &Occurrence<'_>,
) -> bool {
    let line = CodeLine::around(text, occurrence.offset, occurrence.word);
    if kind != FileKind::Data && line.is_comment() {
        return false;
    }

    let name = occurrence.name;
    if name.kind == NameKind::Symbol {
        // A library may derive a key from a field, and a value from a variant, in another case.
        let is_member = line.declares_field() || line.declares_variant();
        let may_be_derived = is_member && !is_upper_snake_case(&name.text);
        return occurrence.word == name.text || may_be_derived;
    }

    // A script or a test may pass the same flag to another program.
    if kind != FileKind::Source {
        return false;
    }
    if name.kind == NameKind::Flag {
        // In `run("git push --force")`, the flag is another program's.
        let is_spelled_out = match line.before.strip_suffix("--") {
            Some(lead) => !options::launches_program(lead),
            None => name.text.contains('-'),
        };
        if is_spelled_out && !line.after.starts_with('-') {
            return true;
        }
    } else if (line.is_whole_string() || line.defines_function_or_type()) && has_commands {
        // There are more ways to register a subcommand than steward knows.
        return true;
    }
    options::may_handle(&line) || declarations::weigh(kind, text, occurrence).is_some()
}
