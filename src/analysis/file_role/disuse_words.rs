//! Finds the words, such as `old` or `backup`, with which people mark a file as no longer in use.

use crate::analysis::conventions::{WORDS, words};
use crate::fs::path::RepoPath;

/// Only these count at the start of a name, where a word more often says what the file does.
const LEADING_DISUSE_WORDS: [&str; 3] = ["old", "unused", "tmp"];

/// Returns the words of a file's name without its extension, in lower case.
pub fn stem_words(path: &RepoPath) -> Vec<String> {
    let name = path.name();
    match name.rsplit_once('.') {
        Some((stem, _)) => words(stem).collect(),
        None => words(&name).collect(),
    }
}

/// Returns the word that marks a file's name as disused, such as `old` in `feed_old.py`.
pub fn disuse_word(path: &RepoPath) -> Option<String> {
    let mut words = stem_words(path);
    words.retain(|word| word.parse::<u32>().is_err());

    // A name of one word, such as `backup.py`, says what the file is about.
    let [first, .., last] = words.as_slice() else {
        return None;
    };
    if WORDS.forestry.worn.has(last) {
        Some(last.clone())
    } else if LEADING_DISUSE_WORDS.contains(&first.as_str()) {
        Some(first.clone())
    } else {
        None
    }
}

/// Returns the folder above `path` whose whole name marks it as disused, such as `backups`.
pub fn disuse_folder(path: &RepoPath) -> Option<String> {
    let folders = path.parent().lower_text();
    let marked = folders.split('/').find(|name| {
        let singular = name.trim_matches('_').trim_end_matches('s');
        WORDS.forestry.worn.has(singular)
    });
    marked.map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_word_counts_and_few_first_words_do() {
        let cases = [
            ("src/feed_old.py", Some("old")),
            ("src/feed-backup-2.py", Some("backup")),
            ("src/old_feed.py", Some("old")),
            ("src/backup_feed.py", None),
            ("src/old.py", None),
            ("src/old_2.py", None),
        ];
        for (path, expected) in cases {
            let found = disuse_word(&RepoPath::new(path));
            assert_eq!(found.as_deref(), expected, "{path}");
        }
    }

    #[test]
    fn a_folder_counts_by_its_whole_name() {
        let folder = |path: &str| disuse_folder(&RepoPath::new(path));

        assert_eq!(folder("src/_Backups/a.py").as_deref(), Some("_backups"));
        assert_eq!(folder("src/old_town/a.py"), None);
    }
}
