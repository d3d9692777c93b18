//! Compiles the lists of globs in `steward.toml`.

use std::fmt;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::fs::path::RepoPath;

/// `Globs` match paths from the repository's root, and are sensitive to letter case.
///
/// A `*` stops at `/`, and the name of a folder covers everything in it.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    /// These are the globs as the user wrote them.
    pub written: Vec<String>,
    set: GlobSet,
}

impl Globs {
    /// Returns whether any of the globs matches `path`.
    pub fn matches(&self, path: &RepoPath) -> bool {
        self.set.is_match(path.as_path())
    }

    /// Returns whether any of the globs matches a branch's short name.
    pub fn matches_branch(&self, name: &str) -> bool {
        self.set.is_match(name)
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let mut builder = GlobSet::builder();
        for glob in &written {
            if glob.starts_with('!') {
                return Err(format!(
                    "`{glob}`: a glob cannot be negated here; list what should match"
                ));
            }

            let bare = glob.trim_start_matches("./").trim_matches('/');
            builder.add(compile(bare, glob)?);

            let may_be_folder = glob.ends_with('/') || !has_wildcard(bare);
            if may_be_folder {
                builder.add(compile(&format!("{bare}/**"), glob)?);
            }
        }

        let set = builder.build().map_err(|error| error.to_string())?;
        Ok(Self { written, set })
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl fmt::Debug for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.fmt(f)
    }
}

/// Returns whether `text` has a character that is special in a glob.
pub(super) fn has_wildcard(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// Compiles `glob`. An error quotes what the user had `written`.
fn compile(glob: &str, written: &str) -> Result<Glob, String> {
    GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(true)
        .build()
        .map_err(|error| format!("`{written}` is not a glob: {}", error.kind()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(glob: &str, path: &str) -> bool {
        let globs = Globs::try_from(vec![glob.to_owned()]).unwrap();
        globs.matches(&RepoPath::new(path))
    }

    #[test]
    fn a_glob_starts_at_the_root_and_a_star_stops_at_a_slash() {
        assert!(matches("*.md", "a.md"));
        assert!(!matches("*.md", "docs/a.md"));
        assert!(!matches("*.md", "a.MD"));
        assert!(matches("**/*.md", "docs/a.md"));
    }

    #[test]
    fn a_folder_covers_what_is_in_it() {
        for glob in ["docs", "./docs", "/docs/", "d*/"] {
            assert!(matches(glob, "docs/plans/a.md"), "{glob}");
        }
        assert!(!matches("d*", "docs/a.md"));
    }

    #[test]
    fn a_negated_glob_is_refused() {
        let error = Globs::try_from(vec!["!docs".to_owned()]).unwrap_err();

        assert!(error.contains("cannot be negated"), "{error}");
    }
}
