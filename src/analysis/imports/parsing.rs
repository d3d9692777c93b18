//! Holds what the readers of Python, Rust, Go and Ruby share: tokens, and parsing each blob once.

use std::sync::Arc;

use anyhow::Result;
use globset::GlobBuilder;

use crate::analysis::Memo;
use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::parallel;

/// A longer string is no glob, and would be slow to compile.
const MAX_GLOB_LENGTH: usize = 200;

/// A `Token` is one piece of source code. Comments and white space are not tokens.
#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: TokenKind,
    /// This is the token as it is written. For a string, it is what stands between the quotes.
    pub text: &'t str,
    /// The `text` starts at this byte of the file.
    pub offset: usize,
}

/// A `TokenKind` says what a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// It is a name, a keyword or a number.
    Word,
    /// It is a string.
    String,
    /// It is one character of punctuation.
    Mark,
}

impl Token<'_> {
    /// Returns whether this is the word or the mark `text`, and not a string that holds it.
    pub fn is(&self, text: &str) -> bool {
        self.kind != TokenKind::String && self.text == text
    }

    /// Returns a copy that outlives the file's text.
    pub fn written(&self) -> Written {
        Written::new(self.text, self.offset)
    }
}

/// `Written` is a name or a path, with the byte of its file at which it starts.
#[derive(Clone)]
pub struct Written {
    pub text: String,
    pub offset: usize,
}

impl Written {
    /// Copies `text`, which starts at `offset`.
    pub fn new(text: &str, offset: usize) -> Self {
        let text = text.to_owned();
        Self { text, offset }
    }
}

/// A `ParseCache` holds what one parser made of each blob.
pub struct ParseCache<T>(Memo<Oid, Option<Arc<T>>>);

impl<T> Default for ParseCache<T> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

/// `Parsed` holds the source files of one language in a tree.
pub struct Parsed<T> {
    /// These are in the order of their ids.
    pub sources: Vec<(FileId, Arc<T>)>,
    /// These are too large, or this clone lacks them.
    pub unread: Vec<FileId>,
}

impl<T> Parsed<T> {
    /// Returns what was parsed from the file `id`.
    pub fn get(&self, id: FileId) -> Option<&T> {
        let position = self.sources.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(&self.sources[position].1)
    }
}

impl<T: Send + Sync> ParseCache<T> {
    /// Parses the files `ids`, which are sorted, on all cores.
    pub fn parse(
        &self,
        files: &FileSet<'_>,
        ids: &[FileId],
        parse: fn(&str) -> T,
    ) -> Result<Parsed<T>> {
        let results = parallel::try_map(ids, |&id| {
            self.0.get(&files.file(id).blob, || {
                Ok(files.text(id)?.map(|text| Arc::new(parse(&text))))
            })
        })?;

        let mut sources = Vec::new();
        let mut unread = Vec::new();
        for (&id, result) in ids.iter().zip(results) {
            match result {
                Some(source) => sources.push((id, source)),
                None => unread.push(id),
            }
        }
        Ok(Parsed { sources, unread })
    }
}

/// Returns the files whose paths end with one of `endings`, without symbolic links.
pub fn files_ending_with(files: &FileSet<'_>, endings: &[&str]) -> Vec<FileId> {
    let is_wanted = |id: &FileId| {
        let path = files.path(*id).bytes();
        let has_ending = endings.iter().any(|end| path.ends_with(end.as_bytes()));
        has_ending && !files.file(*id).is_link
    };
    files.ids().filter(is_wanted).collect()
}

/// Returns the files with no extension whose shebangs name one of `programs`.
pub fn scripts_run_by(files: &FileSet<'_>, programs: &[&str]) -> Result<Vec<FileId>> {
    let mut scripts = Vec::new();
    for id in files
        .ids()
        .filter(|&id| !files.path(id).name().contains('.'))
    {
        if let Some(text) = files.text(id)?
            && text.starts_with("#!")
            && programs
                .iter()
                .any(|program| text[..line_end(&text, 0)].contains(program))
        {
            scripts.push(id);
        }
    }
    Ok(scripts)
}

/// Returns the files that `glob` matches from `folder`. A `*` does not cross a `/`.
pub fn matching_glob(files: &FileSet<'_>, folder: &RepoPath, glob: &str) -> Vec<FileId> {
    let fixed = glob.split(['*', '?', '[', '{']).next().unwrap_or(glob);
    let (start, pattern) = glob.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let Some(base) = folder.join(start.as_bytes()).normalised() else {
        return Vec::new();
    };
    if glob.len() > MAX_GLOB_LENGTH || !files.has_folder(&base) {
        return Vec::new();
    }
    let Ok(pattern) = GlobBuilder::new(pattern)
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
    else {
        return Vec::new();
    };

    let matcher = pattern.compile_matcher();
    let is_match = |id: &FileId| {
        let inside = files.path(*id).strip_folder(&base);
        inside.is_some_and(|inside| matcher.is_match(inside.as_path()))
    };
    files.below(&base).filter(is_match).collect()
}

/// Returns the offset of the end of the line that holds the byte `at`.
pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}
