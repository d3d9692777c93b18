//! A term is one glob of a rule, translated from its host's dialect. No host's dialect is globset's
//! own.

use globset::{Glob, GlobBuilder};

use crate::hosts::{GlobDialect, GlobSyntax};

/// A `GlobTerm` is a glob with no braces, in globset's dialect and relative to its rule's base.
pub struct GlobTerm {
    /// The term came from the rule's written glob with this index.
    pub source: usize,
    /// The glob is in the syntax of the globset crate.
    pub glob: String,
    /// A negated term takes files back out.
    pub is_negated: bool,
    /// This says whether it matches no file, but only a folder and so all that is below it.
    pub is_folder_only: bool,
    /// This says whether it ended in `/` or `/**`, so that its author meant a folder.
    means_folder: bool,
    /// This is its longest literal part, in lower case. A path that lacks this needs no regex to
    /// rule it out.
    pub needle: String,
}

impl GlobTerm {
    /// Translates `written`. Returns `None` for a glob that the host takes to match nothing.
    pub fn parse(dialect: &GlobDialect, source: usize, written: &str) -> Option<Self> {
        let negated = written.strip_prefix('!');
        let glob = negated.unwrap_or(written);

        let term = match dialect.syntax {
            GlobSyntax::Gitignore if written.starts_with('#') => return None,
            GlobSyntax::Gitignore => Self::from_gitignore(dialect, glob)?,
            GlobSyntax::Plain if negated.is_some() => return None,
            GlobSyntax::Plain => Self::new(float_bare_name(dialect, glob.trim_start_matches("./"))),
            GlobSyntax::Rooted => Self::from_rooted(dialect, glob),
        };
        Some(Self {
            source,
            is_negated: negated.is_some(),
            ..term
        })
    }

    /// Compiles the term, or returns why it is no glob.
    pub fn compile(&self, dialect: &GlobDialect) -> Result<Glob, globset::Error> {
        GlobBuilder::new(&exclude_slash_from_classes(&self.glob))
            .literal_separator(true)
            .backslash_escape(true)
            .case_insensitive(dialect.ignores_case)
            .build()
    }

    /// Returns whether compiling could fail. Most globs are too simple for that.
    pub fn may_be_invalid(&self) -> bool {
        self.glob.contains(['[', '{', '}', '\\'])
    }

    /// Returns globs that match the same files in a dialect whose globs do not match folders.
    pub fn file_globs(&self, dialect: &GlobDialect) -> Vec<String> {
        let glob = &self.glob;
        if dialect.syntax != GlobSyntax::Gitignore {
            return vec![glob.clone()];
        }
        if self.means_folder {
            return vec![format!("{glob}/**")];
        }

        let name = glob.rsplit('/').next().unwrap_or_default();
        if matches!(name, "*" | "**") {
            let folder = glob[..glob.len() - name.len()].trim_end_matches("**/");
            return vec![format!("{folder}**/*")];
        }
        if has_extension(name) {
            return vec![glob.clone()];
        }
        vec![glob.clone(), format!("{glob}/**")]
    }

    fn new(glob: String) -> Self {
        Self {
            source: 0,
            needle: longest_literal(&glob).to_ascii_lowercase(),
            glob,
            is_negated: false,
            is_folder_only: false,
            means_folder: false,
        }
    }

    fn from_gitignore(dialect: &GlobDialect, glob: &str) -> Option<Self> {
        // The host drops a final `/**`, which leaves the folder itself to match.
        let shortened = glob.strip_suffix("/**").unwrap_or(glob);
        let name = shortened.strip_suffix('/').unwrap_or(shortened);
        if name.is_empty() {
            return None;
        }

        let translated = match name.strip_prefix('/') {
            Some(anchored) => anchored.to_owned(),
            None => float_bare_name(dialect, name),
        };
        Some(Self {
            is_folder_only: name != shortened,
            means_folder: name != glob,
            ..Self::new(translated)
        })
    }

    fn from_rooted(dialect: &GlobDialect, glob: &str) -> Self {
        if !glob.contains('/') {
            return Self::new(float_bare_name(dialect, glob));
        }

        let mut translated = glob
            .trim_start_matches("./")
            .trim_start_matches('/')
            .to_owned();
        if translated.ends_with('/') {
            translated += "**";
        }
        Self::new(translated)
    }
}

/// Makes a glob without a `/` match in any folder, if it does so in this dialect.
fn float_bare_name(dialect: &GlobDialect, glob: &str) -> String {
    if dialect.bare_name_matches_anywhere && !glob.contains('/') {
        format!("**/{glob}")
    } else {
        glob.to_owned()
    }
}

/// Adds `/` to each negated class, which globset would otherwise let match the separator.
fn exclude_slash_from_classes(glob: &str) -> String {
    let mut glob = glob.to_owned();
    for opening in ["[!", "[^"] {
        if glob.contains(opening) {
            // A `-` is literal only while it stays first in its class.
            glob = glob
                .replace(opening, &format!("{opening}/"))
                .replace(&format!("{opening}/-"), &format!("{opening}-/"));
        }
    }
    glob
}

/// Returns the longest part of a name in `glob` that has no wildcard, up to any class or escape.
fn longest_literal(glob: &str) -> &str {
    let plain = glob.split(['[', '\\']).next().unwrap_or_default();
    let runs = plain.split(['*', '?', '/']);
    runs.max_by_key(|run| run.len()).unwrap_or_default()
}

/// Returns whether `name` can only be a file's. Both `.github` and `conf.d` may be folders.
fn has_extension(name: &str) -> bool {
    name.trim_start_matches('.')
        .trim_end_matches(".d")
        .contains('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_literal_comes_before_any_class() {
        assert_eq!(longest_literal("src/**/*.test.?s"), ".test.");
        assert_eq!(longest_literal("a/[b]/longer"), "a");
        assert_eq!(longest_literal("**"), "");
    }

    #[test]
    fn a_negated_class_keeps_its_leading_dash() {
        assert_eq!(exclude_slash_from_classes("[!a][^-b]"), "[!/a][^-/b]");
    }

    #[test]
    fn a_hidden_name_or_a_dot_d_is_no_extension() {
        assert!(has_extension("*.rs"));
        assert!(!has_extension(".github"));
        assert!(!has_extension("conf.d"));
    }
}
