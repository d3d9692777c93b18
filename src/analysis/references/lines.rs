//! Resolves one line of an old version of a file, which is too costly to parse whole.

use super::lookup::{Found, Lookup, without_extension};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::language::Language;
use crate::fs::path::RepoPath;
use crate::text::is_path_byte;

/// A line with one of these words at its start imports what it names.
const IMPORT_WORDS: [&str; 7] = [
    "import",
    "from",
    "export",
    "}",
    "mod",
    "pub",
    "require_relative",
];

/// A `LineResolver` finds the files of today's tree that a line surely names.
pub struct LineResolver<'f> {
    set: &'f FileSet<'f>,
    files: Lookup<FileId>,
    modules: Lookup<FileId>,
}

impl<'f> LineResolver<'f> {
    /// Indexes the paths of `set`.
    pub fn new(set: &'f FileSet<'f>) -> Self {
        Self {
            set,
            files: Lookup::of_files(set),
            modules: Lookup::of_modules(set),
        }
    }

    /// Returns the files that `line`, which was in the file at `from`, names or imports.
    pub fn targets(&self, from: &RepoPath, line: &str) -> Vec<FileId> {
        let words = line.split(|c| u8::try_from(c).is_ok_and(|byte| !is_path_byte(byte)));
        let paths = words.map(|word| word.trim_end_matches('.'));
        let mut targets: Vec<FileId> = paths
            .filter_map(|path| only_match(&self.files, from, path))
            .collect();

        if let Some(language) = Language::detect(from) {
            targets.extend(self.imported_by(from, language, line));
        }
        targets
    }

    fn imported_by(&self, from: &RepoPath, language: Language, line: &str) -> Option<FileId> {
        let mut words = line.split_whitespace();
        let is_import = IMPORT_WORDS.contains(&words.next()?) || line.contains("require(");
        if !is_import {
            return None;
        }

        let written = match language {
            Language::Python => words.next()?.trim_matches(['.', ',']).replace('.', "/"),
            Language::Rust => line.split_once("mod ")?.1.strip_suffix(';')?.to_owned(),
            _ => {
                let specifier = line.split(['"', '\'']).nth(1)?;
                let path = specifier.trim_start_matches(['@', '~', '#']);
                // A bare name is that of a package.
                path.contains('/')
                    .then(|| path.trim_end_matches(".js").to_owned())?
            }
        };

        let module = only_match(&self.modules, from, &written)?;
        let exact = from.parent().join(written.as_bytes()).normalised();
        if written.starts_with('.') && exact != Some(without_extension(self.set.path(module))) {
            return None;
        }
        (Language::detect(self.set.path(module)) == Some(language)).then_some(module)
    }
}

fn only_match(lookup: &Lookup<FileId>, from: &RepoPath, written: &str) -> Option<FileId> {
    match lookup.find(from, written.trim_start_matches('/')) {
        Found::Near(found) | Found::ByEnd(found) if found.len() == 1 => Some(found[0]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_names_a_file_by_its_path_or_imports_it_in_its_own_language() {
        let files = FileSet::sample(&[("kit/feed.py", ""), ("web/feed.ts", ""), ("ops/go.sh", "")]);
        let resolver = LineResolver::new(&files);
        let targets = |from: &str, line| resolver.targets(&RepoPath::new(from), line);

        let python = targets("main.py", "from kit.feed import read");
        assert_eq!(python, [files.id("kit/feed.py")]);
        let typescript = targets("web/a.ts", "import { read } from './feed.js';");
        assert_eq!(typescript, [files.id("web/feed.ts")]);
        assert_eq!(
            targets("Makefile", "\tsh ops/go.sh"),
            [files.id("ops/go.sh")]
        );

        assert_eq!(targets("web/a.ts", "import feed from 'feed';"), []);
        assert_eq!(targets("web/deep/a.ts", "import './feed';"), []);
        assert_eq!(targets("main.py", "feed = 1"), []);
    }
}
