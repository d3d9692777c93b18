//! Takes the words that may refer to another file out of a file's text.

use std::ops::Range;

use super::imports::{find_imports, is_dotted_name_char, python_module_path};
use super::reference::{MAX_NAME_LENGTH, Reference};
use crate::analysis::conventions;
use crate::analysis::language::Language;
use crate::fs::path::RepoPath;
use crate::text::path_like_words;

const PATH_LENGTHS: Range<usize> = 3..MAX_NAME_LENGTH;
const QUOTED_NAME_LENGTHS: Range<usize> = 3..60;

/// As in git, a file is binary if it has a NUL among this many bytes at its start.
const BINARY_PROBE_BYTES: usize = 8000;

/// Returns the possible references in `text`, which is the file at `path`, sorted and distinct.
pub fn extract(path: &RepoPath, text: &str) -> Vec<Reference> {
    if text.as_bytes()[..text.len().min(BINARY_PROBE_BYTES)].contains(&0) {
        return Vec::new();
    }

    let mut extractor = Extractor {
        text,
        language: Language::detect(path),
        is_prose: conventions::is_markdown(path),
        found: Vec::new(),
    };
    extractor.find_paths();
    extractor.find_modules_run_by_name();
    if !extractor.is_prose {
        extractor.find_quoted_names();
    }
    if let Some(language) = extractor.language {
        find_imports(language, path, text, &mut extractor.found);
    }

    let mut found = extractor.found;
    found.sort_unstable();
    found.dedup();
    found
}

/// `Extractor` holds one file's text, and the references that have been found in it so far.
struct Extractor<'t> {
    text: &'t str,
    language: Option<Language>,
    is_prose: bool,
    found: Vec<Reference>,
}

impl Extractor<'_> {
    /// Takes each run of path characters for a path, and for a module too where it may be one.
    fn find_paths(&mut self) {
        for (start, run) in path_like_words(self.text) {
            if !PATH_LENGTHS.contains(&run.len()) {
                continue;
            }

            // A colon ends a run, so this is what follows `https:`.
            if run.starts_with("//") {
                self.found.push(Reference::Address(run.to_owned()));
                continue;
            }
            let relative = run.trim_start_matches('/');
            self.found.push(Reference::Path(relative.to_owned()));

            let before = &self.text[..start];
            let after = &self.text[start + run.len()..];
            if run.contains('/') {
                self.add_module_path(run, before);
            } else if may_be_dotted_module(before, after) {
                self.add_dotted_module(run);
            }
        }
    }

    /// Adds the module that a path with a slash may mean. `before` is the text in front of it.
    fn add_module_path(&mut self, run: &str, before: &str) {
        let is_quoted = opens_quote(before);
        if self.is_prose && !is_quoted {
            return;
        }

        let is_written_as_import = match self.language {
            Some(Language::JavaScript) => run.starts_with('.'),
            Some(Language::Go) => !run.starts_with('/'),
            _ => false,
        };
        let module = run.trim_start_matches('/').to_owned();
        if is_quoted && is_written_as_import {
            self.found.push(Reference::Module(module));
        } else {
            self.found.push(Reference::Guess(module));
        }
    }

    fn add_dotted_module(&mut self, run: &str) {
        self.found.push(Reference::Guess(python_module_path(run)));

        // The last part of `a.b.Class` may be an item of the module `a.b`.
        if let Some((module, _)) = run.rsplit_once('.')
            && module.contains('.')
        {
            self.found
                .push(Reference::Guess(python_module_path(module)));
        }
    }

    /// Finds bare names in quotes, as in `require "kit"`, `mount("static")` and `"server:app"`.
    fn find_quoted_names(&mut self) {
        let is_name_char = |c: char| c.is_alphanumeric() || c == '_' || c == '-';

        for between_quotes in self.text.split(['"', '\'']) {
            let name = between_quotes.split(':').next().unwrap_or_default();
            if QUOTED_NAME_LENGTHS.contains(&name.len()) && name.chars().all(is_name_char) {
                self.found.push(Reference::Guess(name.to_owned()));
            }
        }
    }

    /// Finds the modules that are run as in `python -m a.b`.
    fn find_modules_run_by_name(&mut self) {
        for rest in self.text.split(" -m ").skip(1) {
            let name = rest.split(|c| !is_dotted_name_char(c)).next();
            let module = python_module_path(name.unwrap_or_default());
            self.found.push(Reference::Module(module));
        }
    }
}

/// Returns whether `before` ends by opening a quote or a parenthesis.
fn opens_quote(before: &str) -> bool {
    // Bundlers let an import start with an alias for the project's root, as in `'@/parts/cart'`.
    before
        .trim_end_matches(['@', '~', '#'])
        .ends_with(['"', '\'', '`', '('])
}

/// Returns whether a word stands as `a.b` does in `"a.b"`, `-m a.b`, `app = a.b` or `a.b:app`.
fn may_be_dotted_module(before: &str, after: &str) -> bool {
    opens_quote(before)
        || before.ends_with("-m ")
        || before.ends_with("= ")
        || after.starts_with(':')
}

#[cfg(test)]
mod tests {
    use super::Reference::{Address, Guess, Module, Path};
    use super::*;

    fn references(path: &str, text: &str) -> Vec<Reference> {
        extract(&RepoPath::new(path), text)
    }

    #[test]
    fn a_binary_file_refers_to_nothing() {
        assert_eq!(references("a.bin", "src/feed.py \0"), []);
    }

    #[test]
    fn a_run_that_is_too_short_or_too_long_is_no_path() {
        assert_eq!(references("a.md", &format!("ab {}", "x".repeat(200))), []);
    }

    #[test]
    fn only_a_quoted_relative_path_is_a_javascript_import() {
        assert!(references("a.js", "import './feed';").contains(&Module("./feed".into())));
        assert!(references("a.js", "get('/v1/feed');").contains(&Guess("v1/feed".into())));
    }

    #[test]
    fn a_path_in_prose_may_be_a_module_only_in_quotes() {
        assert_eq!(references("a.md", "kit/feed"), [Path("kit/feed".into())]);
        assert!(references("a.md", "`kit/feed`").contains(&Guess("kit/feed".into())));
    }

    #[test]
    fn a_dotted_name_may_end_with_an_item() {
        let found = references("a.toml", "handler = kit.feed.Reader");

        assert!(found.contains(&Guess("kit/feed".into())));
        assert!(found.contains(&Guess("kit/feed/Reader".into())));
    }

    #[test]
    fn a_web_address_is_no_path() {
        let found = references("a.md", "https://example.invalid/a.png");

        assert!(found.contains(&Address("//example.invalid/a.png".into())));
        assert!(!found.contains(&Path("example.invalid/a.png".into())));
    }
}
