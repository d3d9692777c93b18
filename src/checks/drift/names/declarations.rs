//! Tells which names a file declares.

use foldhash::HashMap;

use super::code_lines::CodeLine;
use super::name::{Evidence, Name, NameKind, NameSet, Occurrence, is_upper_snake_case};
use super::{components, options, tasks};
use crate::analysis::conventions;
use crate::analysis::file_kind::FileKind;
use crate::fs::path::RepoPath;

/// A declaration is looked for among this many occurrences of a name in a file.
const MAX_OCCURRENCES: usize = 200;

/// Returns whether the file at `path` could declare any of `names`. If not, it need not be read.
pub fn may_declare(path: &RepoPath, names: &NameSet) -> bool {
    components::is_definition(path)
        || tasks::runner_of(path).is_some()
        || (names.has_names_from_code() && FileKind::of(path).is_some())
}

/// Returns the index of each of `names` that `text`, the file at `path`, declares.
pub fn find(path: &RepoPath, text: &str, names: &NameSet) -> Vec<(usize, Evidence)> {
    let mut declared = Vec::new();
    let listed = listed(path, text);
    if let Some(runner) = tasks::runner_of(path) {
        for (index, name) in names.of_kind(NameKind::Task(runner)) {
            if name.is_in_reach_of(path) && listed.iter().any(|task| task.text == name.text) {
                declared.push((index, Evidence::Definition));
            }
        }
    } else {
        let indexes = listed.iter().filter_map(|name| names.index_of(name));
        declared.extend(indexes.map(|index| (index, Evidence::Definition)));
    }

    if let Some(kind) = FileKind::of(path) {
        let mut tries: HashMap<usize, usize> = HashMap::default();
        for occurrence in names.occurrences(text) {
            let tried = tries.entry(occurrence.index).or_default();
            *tried += 1;
            if *tried <= MAX_OCCURRENCES
                && let Some(evidence) = weigh(kind, text, &occurrence)
            {
                declared.push((occurrence.index, evidence));
            }
        }
    }
    declared.sort_unstable();
    declared.dedup();
    declared
}

/// Returns the tasks or the component that `text`, the file at `path`, defines.
pub fn listed(path: &RepoPath, text: &str) -> Vec<Name> {
    let (kind, texts) = if components::is_definition(path) {
        let names = [components::names(path, text), components::aliases(text)];
        (NameKind::Component, names.concat())
    } else if let Some(runner) = tasks::runner_of(path)
        && !conventions::holds_samples(&path.parent())
    {
        let tasks = tasks::declared(runner, text).unwrap_or_default();
        (NameKind::Task(runner), tasks)
    } else {
        return Vec::new();
    };
    texts.iter().map(|text| Name::new(kind, text)).collect()
}

/// Returns whether `line` declares its word as any kind of name.
pub fn declares_word(kind: FileKind, line: &CodeLine<'_>) -> bool {
    if weigh_symbol(kind, line).is_some() {
        return true;
    }
    kind == FileKind::Source && (options::declares_flag(line) || options::declares_subcommand(line))
}

/// Returns how firmly an occurrence in `text` declares its name, or `None` if it does not.
pub fn weigh(kind: FileKind, text: &str, occurrence: &Occurrence<'_>) -> Option<Evidence> {
    let line = CodeLine::around(text, occurrence.offset, occurrence.word);
    let is_declared = match occurrence.name.kind {
        NameKind::Symbol if occurrence.word == occurrence.name.text => {
            return weigh_symbol(kind, &line);
        }
        NameKind::Symbol => return weigh_derived_setting(kind, &line, occurrence.name, text),
        NameKind::Flag => options::declares_flag(&line),
        NameKind::Subcommand => options::declares_subcommand(&line),
        NameKind::Component | NameKind::Task(_) => false,
    };
    (is_declared && kind == FileKind::Source).then_some(Evidence::Definition)
}

fn weigh_symbol(kind: FileKind, line: &CodeLine<'_>) -> Option<Evidence> {
    match kind {
        FileKind::Source => line.declares_symbol(),
        FileKind::Test => {
            let is_helper =
                line.defines_function_or_type() && !line.before.starts_with([' ', '\t']);
            (is_helper && !line.is_comment()).then_some(Evidence::Setting)
        }
        FileKind::Data => {
            let is_key = is_upper_snake_case(line.word) && line.after.starts_with(':');
            let is_variable = is_key || line.reads_variable();
            (is_variable && !line.is_comment()).then_some(Evidence::Setting)
        }
    }
}

/// Accepts the field `max_lines` for the key `max-lines`, which no language could spell as it is, and
/// for `maxLines` if the file `text` has its keys renamed.
fn weigh_derived_setting(
    kind: FileKind,
    line: &CodeLine<'_>,
    name: &Name,
    text: &str,
) -> Option<Evidence> {
    let is_field = kind == FileKind::Source && line.declares_field() && !line.is_comment();
    let may_be_key = || {
        name.text.contains('-')
            || (name.text.starts_with(char::is_lowercase) && text.contains("rename_all"))
    };
    (is_field && may_be_key()).then_some(Evidence::Setting)
}
