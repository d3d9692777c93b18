//! Reads the signs of disuse in a file's name and place. Each function returns its evidence.

use crate::analysis::conventions::{self, WORDS, WordList};
use crate::analysis::file_role::{FileRole, disuse_folder, disuse_word, stem_words};
use crate::analysis::file_set::FileSet;
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// With no original beside the file, such a word is as likely to be what the file is about.
const SUBJECT_WORDS: [&str; 5] = ["copy", "backup", "temp", "original", "previous"];
/// At the root, a file with one of these extensions may be what a command printed.
const REPORT_EXTENSIONS: [&str; 4] = ["txt", "json", "html", "csv"];

/// Recognises a name or a folder that marks a file as disused: `feed_old.py`, or `old/feed.py`.
pub fn marked_as_disused(
    path: &RepoPath,
    role: FileRole,
    successor: Option<&RepoPath>,
) -> Option<String> {
    if let Some(word) = disuse_word(path) {
        if let Some(successor) = successor {
            return Some(format!(
                "its name says `{word}`, and {successor} is beside it"
            ));
        }
        if !SUBJECT_WORDS.contains(&word.as_str()) {
            return Some(format!("its name says `{word}`"));
        }
    }

    if !role.is_code() {
        return None;
    }
    let folder = disuse_folder(path)?;

    // `scripts/backup` makes backups, whereas `backups` at the top holds them.
    let is_subject = SUBJECT_WORDS.contains(&folder.trim_end_matches('s'));
    if is_subject && !path.lower_text().starts_with(&folder) {
        return None;
    }
    Some(format!("its folder is named `{folder}`"))
}

/// Recognises a second try at a file that is still beside it, such as `feed_fixed.py`.
pub fn second_try(path: &RepoPath, files: &FileSet<'_>) -> Option<String> {
    let name = path.name();
    let (stem, extension) = name.rsplit_once('.')?;
    let (first_stem, word) = stem.rsplit_once(['_', '-', '.', ' '])?;
    if !WORDS.forestry.tries.has(&word.to_lowercase()) {
        return None;
    }

    let first_name = format!("{first_stem}.{extension}");
    let first_try = path.parent().join(first_name.as_bytes());
    files.find(&first_try)?;
    Some(format!(
        "its name says `{word}`, and {first_try} is beside it"
    ))
}

/// Recognises a name given for one piece of work: a run's output, or a note on how the work went.
pub fn one_off(path: &RepoPath, role: FileRole) -> Option<String> {
    match role {
        FileRole::Other => {
            let word = output_word(path)?;
            Some(format!(
                "its name says `{word}`, like the output of one run"
            ))
        }
        FileRole::Page => {
            let word = note_word(path)?;
            Some(format!(
                "its name says `{word}`, like a note on one piece of work"
            ))
        }
        _ => None,
    }
}

/// Recognises a script at the root that was written to try one thing, such as `debug_login.py`.
pub fn experiment(path: &RepoPath, role: FileRole) -> Option<String> {
    if role != FileRole::Script || !path.parent().is_root() || !language::is_source(path) {
        return None;
    }

    // `run_test.py` runs the project's tests.
    let words = stem_words(path);
    let word = first_listed(&words, &WORDS.forestry.experiments)?;
    let evidence = format!("it lies at the root, and its name says `{word}`");
    (words[0] != "run").then_some(evidence)
}

/// Returns whether `path` may be a logo that is shown elsewhere. One among the sources is not.
pub fn is_emblem(path: &RepoPath) -> bool {
    let is_among_sources = path.components().any(|name| name == b"src");
    !is_among_sources && language::is_media(path) && WORDS.forestry.emblems.is_in(&path.text())
}

/// Returns the extension or the word that marks `path` as the output of one run.
fn output_word(path: &RepoPath) -> Option<String> {
    let extension = path.lower_extension();
    if WORDS.forestry.output_suffixes.has(&extension) {
        return Some(extension);
    }

    if !path.parent().is_root() || !REPORT_EXTENSIONS.contains(&extension.as_str()) {
        return None;
    }
    first_listed(&stem_words(path), &WORDS.forestry.outputs).cloned()
}

/// Returns the word that marks the page at `path` as a note on one piece of work.
fn note_word(path: &RepoPath) -> Option<String> {
    let words = stem_words(path);
    let word = first_listed(&words, &WORDS.forestry.one_off_pages);

    let folder = path.parent();
    if folder.is_root() {
        return word
            .or_else(|| first_listed(&words, &WORDS.forestry.outputs))
            .cloned();
    }

    // Below the root, the word must end the name: `progress-bars.md` is about progress bars.
    if word != words.last() {
        return None;
    }

    // In a folder of reports, a report is where it belongs. The neutral name `_` makes the answer
    // depend on the folder alone.
    if conventions::is_record(&folder.join(b"_")) {
        return None;
    }
    word.cloned()
}

/// Returns the first of a name's `words` that `list` has. A name of one word is never a sign.
fn first_listed<'w>(words: &'w [String], list: &WordList) -> Option<&'w String> {
    if words.len() < 2 {
        return None;
    }
    words.iter().find(|word| list.has(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(path: &str, role: FileRole) -> Option<String> {
        marked_as_disused(&RepoPath::new(path), role, None)
    }

    #[test]
    fn a_word_that_may_be_the_subject_needs_an_original_beside_it() {
        let backup = RepoPath::new("run_backup.py");
        let original = RepoPath::new("run.py");

        assert_eq!(marked("run_backup.py", FileRole::Module), None);
        assert_eq!(
            marked_as_disused(&backup, FileRole::Module, Some(&original)).unwrap(),
            "its name says `backup`, and run.py is beside it"
        );
        assert_eq!(
            marked("run_old.py", FileRole::Module).unwrap(),
            "its name says `old`"
        );
    }

    #[test]
    fn a_folder_marks_code_only_and_a_backup_job_is_not_a_backup() {
        assert!(marked("old/a.py", FileRole::Module).is_some());
        assert!(marked("old/a.md", FileRole::Page).is_none());
        assert!(marked("backups/nightly.sh", FileRole::Script).is_some());
        assert!(marked("scripts/backup/nightly.sh", FileRole::Script).is_none());
    }

    #[test]
    fn a_second_try_needs_the_first_beside_it() {
        let files = FileSet::sample(&[("ops/deploy.sh", "")]);
        let evidence = |path: &str| second_try(&RepoPath::new(path), &files);

        assert_eq!(
            evidence("ops/deploy_fixed.sh").unwrap(),
            "its name says `fixed`, and ops/deploy.sh is beside it"
        );
        assert_eq!(evidence("ops/start_simple.sh"), None);
        assert_eq!(evidence("ops/deploy_web.sh"), None);
    }

    #[test]
    fn outputs_and_notes_are_one_offs_only_where_they_do_not_belong() {
        let cases = [
            ("ops/run.log", FileRole::Other, true),
            ("lint-report.txt", FileRole::Other, true),
            ("ops/lint-report.txt", FileRole::Other, false),
            ("report.txt", FileRole::Other, false),
            ("AUTH_FIX_SUMMARY.md", FileRole::Page, true),
            ("docs/login-progress.md", FileRole::Page, true),
            ("docs/progress-bars.md", FileRole::Page, false),
            ("docs/reports/login-summary.md", FileRole::Page, false),
            ("lint_report.py", FileRole::Script, false),
        ];
        for (path, role, expected) in cases {
            let found = one_off(&RepoPath::new(path), role);
            assert_eq!(found.is_some(), expected, "{path}");
        }
    }
}
