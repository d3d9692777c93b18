//! What a file's name and place say of its having served once.

use crate::analysis::conventions::{self, WORDS, words};
use crate::analysis::file_role::{self, FileRole};
use crate::analysis::references::Index;
use crate::fs::path::RepoPath;

/// With no original beside it, such a word is as likely what the file is about.
fn is_subject(word: &str) -> bool {
    matches!(word, "copy" | "backup" | "temp" | "original" | "previous")
}

fn stem_words(path: &RepoPath) -> Vec<String> {
    let name = path.name();
    words(name.rsplit_once('.').map_or(&name, |(stem, _)| stem)).collect()
}

/// A name or a folder that sets it aside, such as `feed_old.py` or `old/feed.py`.
pub fn set_aside(
    path: &RepoPath,
    nature: FileRole,
    successor: Option<&RepoPath>,
) -> Option<String> {
    let own = file_role::worn_word(path).and_then(|word| match successor {
        Some(successor) => Some(format!(
            "its name says `{word}`, and {successor} is beside it"
        )),
        None => (!is_subject(&word)).then(|| format!("its name says `{word}`")),
    });
    // `scripts/backup` makes backups, where `backups` at the top holds them.
    let is_job =
        |name: &str| is_subject(name.trim_end_matches('s')) && !path.lower().starts_with(name);
    let folder = || file_role::worn_folder(path).filter(|name| nature.is_code() && !is_job(name));
    own.or_else(|| folder().map(|name| format!("its folder is named `{name}`")))
}

/// A second try at a file beside it, such as `feed_fixed.py`, which nothing took up.
pub fn second_try(path: &RepoPath, index: &Index) -> Option<String> {
    let name = path.name();
    let (stem, extension) = name.rsplit_once('.')?;
    let (plain, word) = stem.rsplit_once(['_', '-', '.', ' '])?;
    let first = path
        .parent()
        .join(format!("{plain}.{extension}").as_bytes());
    (WORDS.forestry.tries.has(&word.to_lowercase()) && index.paths().binary_search(&first).is_ok())
        .then(|| format!("its name says `{word}`, and {first} is beside it"))
}

/// A name that is given for one piece of work: a run's output, or a page on how it went.
pub fn one_off(path: &RepoPath, nature: FileRole) -> Option<String> {
    let (lists, name, is_at_root) = (&WORDS.forestry, stem_words(path), path.parent().is_root());
    let said = |list: &conventions::List| {
        name.iter()
            .find(|word| list.has(word))
            .filter(|_| name.len() > 1)
    };
    let is_filed = || conventions::is_record(&path.parent().join(b"_"));
    let (word, what) = match nature {
        FileRole::Unknown if lists.output_suffixes.has(&path.lower_extension()) => {
            (path.lower_extension(), "the output of one run")
        }
        FileRole::Unknown
            if is_at_root && ["txt", "json", "html", "csv"].contains(&&*path.lower_extension()) =>
        {
            (said(&lists.outputs)?.clone(), "the output of one run")
        }
        // In a folder of reports, a report is where it belongs.
        FileRole::Page if is_at_root || !is_filed() => {
            let at_root = || said(&lists.outputs).filter(|_| is_at_root);
            let is_last = |word: &&String| is_at_root || name.last() == Some(word);
            (
                said(&lists.one_off_pages)
                    .filter(is_last)
                    .or_else(at_root)?
                    .clone(),
                "a note on one piece of work",
            )
        }
        _ => return None,
    };
    Some(format!("its name says `{word}`, like {what}"))
}
