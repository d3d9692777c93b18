//! Finds the text that a shell command puts into files, where the command spells it out.

use crate::hooks::agent::request::{FileEdit, edits_in_patch};
use crate::hooks::shell::{Call, native_path};

/// Returns the text that `call`, which is one of `calls`, puts into files. It is given as if it were
/// the whole content of each.
pub fn written_texts(call: &Call, calls: &[Call]) -> Vec<FileEdit> {
    let applies_diff = call.program() == "patch" || call.is_git("apply");
    if applies_diff && let Some(diff) = &call.input {
        return in_folder_of(call, added_by_diff(diff));
    }

    let text = printed_text(call).or_else(|| inserted_text(call));
    let Some(text) = text.or_else(|| text_of_group(call, calls)) else {
        return Vec::new();
    };

    let files = call.edits().into_iter().flatten();
    files
        .map(|file| FileEdit::writing(file.to_string_lossy().into_owned(), text.clone()))
        .collect()
}

/// Returns what `call` writes, if no part of that comes from a variable or a program that is not known.
pub fn exact_text(call: &Call) -> Option<String> {
    let has_known_words = call.words.iter().all(|word| word.is_known);
    printed_text(call).filter(|text| has_known_words && !text.starts_with('$'))
}

/// Returns the edits of a call of `apply_patch`, which some hosts offer as a program.
pub fn patches(call: &Call) -> Vec<FileEdit> {
    if call.program() != "apply_patch" {
        return Vec::new();
    }
    let argument = call.arguments().first().map(|word| &word.text);
    match argument.or(call.input.as_ref()) {
        Some(patch) => in_folder_of(call, edits_in_patch(patch)),
        None => Vec::new(),
    }
}

/// Makes the paths of `edits` absolute. There are no edits if the folder of `call` is not known.
fn in_folder_of(call: &Call, mut edits: Vec<FileEdit>) -> Vec<FileEdit> {
    let Some(dir) = &call.dir else {
        return Vec::new();
    };
    for edit in &mut edits {
        edit.path = dir
            .join(native_path(&edit.path))
            .to_string_lossy()
            .into_owned();
    }
    edits
}

/// Returns what `call` writes, if that is no more than its arguments or its input.
fn printed_text(call: &Call) -> Option<String> {
    match call.program() {
        "cat" | "tee" | "sponge" | "" => call.input.clone(),
        _ => call.printed_text(),
    }
}

/// Returns what the calls of a group print, if `call` is its redirection, as in `{ echo a; } > file`.
fn text_of_group(call: &Call, calls: &[Call]) -> Option<String> {
    if !call.program().is_empty() {
        return None;
    }
    let members = calls.get(call.fed_by.clone())?.iter();
    let texts: Vec<String> = members
        .filter(|it| !it.writes_to_file())
        .filter_map(printed_text)
        .collect();
    Some(texts.join("\n"))
}

/// Returns the lines that a unified `diff` adds to each file.
fn added_by_diff(diff: &str) -> Vec<FileEdit> {
    let mut edits = Vec::new();
    for part in diff.split("\n+++ ").skip(1) {
        let mut lines = part.lines();
        let name = lines
            .next()
            .unwrap_or_default()
            .split('\t')
            .next()
            .unwrap_or_default();
        let added: Vec<&str> = lines.filter_map(|line| line.strip_prefix('+')).collect();

        let path = name.strip_prefix("b/").unwrap_or(name).to_owned();
        edits.push(FileEdit::writing(path, added.join("\n")));
    }
    edits
}

/// Returns what a call such as `sed -i` inserts.
fn inserted_text(call: &Call) -> Option<String> {
    if !matches!(call.program(), "sed" | "perl") || !call.is_in_place() {
        return None;
    }

    let scripts = call
        .arguments()
        .iter()
        .flat_map(|word| word.text.split(';'));
    let inserted: Vec<&str> = scripts.map(without_patterns).collect();
    Some(inserted.join("\n"))
}

/// Returns one command of sed's without the text that it searches for.
fn without_patterns(command: &str) -> &str {
    let mut command = command.trim_start();
    if let Some((_address, rest)) = command.strip_prefix('/').and_then(|it| it.split_once('/')) {
        command = rest.trim_start();
    }

    // In `s/OLD/NEW/`, any mark can stand for the slash.
    let mut letters = command.trim_start_matches(char::is_numeric).chars();
    match (letters.next(), letters.next()) {
        (Some('s'), Some(mark)) if mark.is_ascii_punctuation() => {
            let rest = after_mark(letters.as_str(), mark);
            rest.rsplit_once(mark).map_or(rest, |(new, _flags)| new)
        }
        _ => command,
    }
}

/// Returns what follows the first `mark` in `text` that has no backslash before it.
fn after_mark(text: &str, mark: char) -> &str {
    let mut marks = text.match_indices(mark);
    let found = marks.find(|(index, _)| !text[..*index].ends_with('\\'));
    found.map_or("", |(index, mark)| &text[index + mark.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_sed_searches_for_is_not_inserted() {
        for (command, inserted) in [
            ("s/old/new/g", "new"),
            ("3s|old|a/b|", "a/b"),
            ("/old/ s/x/new/", "new"),
            (r"s/a\/b/new/", "new"),
            ("/old/d", "d"),
            ("$a new", "$a new"),
        ] {
            assert_eq!(without_patterns(command), inserted);
        }
    }
}
