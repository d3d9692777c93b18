//! This module matches a rule's globs as its host matches them.

use std::sync::OnceLock;

use globset::GlobSet;

use super::format::RuleFormat;
use super::glob_syntax;
use super::glob_term::GlobTerm;
use super::path_index::PathIndex;
use crate::fs::path::{PathKind, RepoPath};
use crate::hosts::{GlobDialect, GlobSyntax};
use crate::text::byte_size;

/// A rule may have this many globs once its braces are expanded.
const MAX_GLOBS: usize = 1000;

/// They may have this many bytes in all. Past some size they cannot be compiled.
const MAX_BYTES: usize = 32 << 10;

/// `Patterns` are the globs of one rule. They have no `Debug`, as they are a file's content.
pub struct Patterns {
    format: RuleFormat,
    base: RepoPath,
    /// These are the globs as their author wrote them.
    pub written: Vec<String>,
    /// These written globs cannot be used.
    pub faults: Vec<GlobFault>,
    terms: Vec<GlobTerm>,
    /// These are the compiled terms, in the same order. Most runs never need them.
    compiled: OnceLock<GlobSet>,
}

/// A `GlobFault` is a written glob that cannot be used, with the reason.
pub struct GlobFault {
    /// This is the glob as its author wrote it.
    pub glob: String,
    /// The reason says why the glob cannot be used.
    pub reason: String,
}

impl Patterns {
    /// Reads the globs in the `values` of a frontmatter key, for a rule that is for `base`.
    pub fn new(format: RuleFormat, base: &RepoPath, values: &[String]) -> Self {
        let dialect = &format.facts().dialect;
        let written = glob_syntax::split_values(values);

        let mut terms = Vec::new();
        let mut faults = Vec::new();
        let mut bytes = 0;
        for (source, glob) in written.iter().enumerate() {
            let Some(expanded) = glob_syntax::expand_braces(glob, MAX_GLOBS - terms.len()) else {
                let reason = format!("its braces make the rule more than {MAX_GLOBS} globs");
                faults.push(GlobFault::new(glob, reason));
                continue;
            };

            let expanded_bytes: usize = expanded.iter().map(String::len).sum();
            bytes += expanded_bytes.max(glob.len());
            if bytes > MAX_BYTES {
                let reason = format!(
                    "it makes the rule more than {} of globs",
                    byte_size(MAX_BYTES as u64)
                );
                faults.push(GlobFault::new(glob, reason));
                break;
            }

            match parse_terms(dialect, source, &expanded) {
                Ok(parsed) => terms.extend(parsed),
                Err(error) => faults.push(GlobFault::new(glob, error.kind().to_string())),
            }
        }

        Self {
            format,
            base: base.clone(),
            written,
            faults,
            terms,
            compiled: OnceLock::new(),
        }
    }

    /// Returns the patterns that the same rule would have if `glob` were its only glob.
    pub fn only(&self, glob: &str) -> Self {
        Self::new(self.format, &self.base, &[glob.to_owned()])
    }

    /// Returns whether the host takes these globs for no condition at all.
    pub fn is_everything(&self) -> bool {
        let is_gitignore = self.dialect().syntax == GlobSyntax::Gitignore;
        self.written
            .iter()
            .all(|glob| glob == "**" || (is_gitignore && glob == "**/**"))
    }

    /// Returns whether a glob takes files back out, which not every host can express.
    pub fn has_negation(&self) -> bool {
        self.terms.iter().any(|term| term.is_negated)
    }

    /// Returns the written glob that makes the rule apply to `path`, a path from the root.
    pub fn matching(&self, path: &RepoPath) -> Option<&str> {
        let inner = path.strip_folder(&self.base)?;
        let lower = path.lower_text();
        if !self.terms.iter().any(|term| lower.contains(&term.needle)) {
            return None;
        }

        let mut term = self
            .match_folder_above(&inner)
            .or_else(|| self.match_path(&inner, PathKind::File));
        if term.is_none() && self.dialect().nested_globs_may_start_at_root {
            term = self.match_path(path, PathKind::File);
        }
        Some(&self.written[term?.source])
    }

    /// Returns the paths of `index` that match, in order.
    pub fn among<'i>(&self, index: &'i PathIndex) -> impl Iterator<Item = &'i RepoPath> {
        let needles: Vec<&str> = self.terms.iter().map(|term| &*term.needle).collect();
        index
            .containing_any(&needles)
            .filter(|path| self.matching(path).is_some())
    }

    /// Returns globs in the dialect of `target`, for a rule at the root, that match the same files.
    ///
    /// The negated globs are left out unless the target can express them.
    pub fn translated(&self, target: RuleFormat) -> Vec<String> {
        let is_for_gitignore = target.facts().dialect.syntax == GlobSyntax::Gitignore;

        let mut globs = Vec::new();
        for term in &self.terms {
            if term.is_negated && !is_for_gitignore {
                continue;
            }
            for file_glob in term.file_globs(self.dialect()) {
                // Hosts split a value at every comma, even an escaped one.
                let mut glob = self.prefix_with_base(file_glob).replace(',', "?");
                if is_for_gitignore && is_bare_name(&glob) {
                    glob.insert(0, '/');
                }
                if term.is_negated {
                    glob.insert(0, '!');
                }
                if !globs.contains(&glob) {
                    globs.push(glob);
                }
            }
        }
        globs
    }

    fn dialect(&self) -> &'static GlobDialect {
        &self.format.facts().dialect
    }

    /// Returns the term that matches a folder above `path`, in a dialect that matches folders.
    ///
    /// As in a `.gitignore`, nothing below such a folder can be taken back out.
    fn match_folder_above(&self, path: &RepoPath) -> Option<&GlobTerm> {
        if self.dialect().syntax != GlobSyntax::Gitignore {
            return None;
        }
        path.folders()
            .find_map(|folder| self.match_path(&RepoPath::new(folder), PathKind::Folder))
    }

    /// Returns the last term that matches `path`, unless that term is negated.
    fn match_path(&self, path: &RepoPath, kind: PathKind) -> Option<&GlobTerm> {
        let compiled = self.compiled.get_or_init(|| {
            let globs = self
                .terms
                .iter()
                .filter_map(|term| term.compile(self.dialect()).ok());
            GlobSet::new(globs).unwrap_or_default()
        });

        let last = compiled
            .matches(path.as_path())
            .into_iter()
            .map(|index| &self.terms[index])
            .rfind(|term| kind == PathKind::Folder || !term.is_folder_only);
        last.filter(|term| !term.is_negated)
    }

    /// Makes a glob that is relative to the rule's base relative to the repository's root.
    fn prefix_with_base(&self, glob: String) -> String {
        if self.base.is_root() {
            return glob;
        }
        let base = format!("{}/", globset::escape(&self.base.text()));
        if self.dialect().nested_globs_may_start_at_root && glob.starts_with(&base) {
            return glob;
        }
        base + &glob
    }
}

impl GlobFault {
    fn new(glob: &str, reason: String) -> Self {
        let glob = glob.to_owned();
        Self { glob, reason }
    }
}

/// Translates the globs that the written glob at index `source` has expanded to.
fn parse_terms(
    dialect: &GlobDialect,
    source: usize,
    globs: &[String],
) -> Result<Vec<GlobTerm>, globset::Error> {
    let mut terms = Vec::new();
    for glob in globs {
        let Some(term) = GlobTerm::parse(dialect, source, glob) else {
            continue;
        };
        if term.may_be_invalid() {
            term.compile(dialect)?;
        }
        terms.push(term);
    }
    Ok(terms)
}

/// Returns whether a `.gitignore` would match `glob` in any folder, though it is meant for the root.
fn is_bare_name(glob: &str) -> bool {
    let name = glob.strip_suffix("/**").unwrap_or(glob);
    !name.contains('/') && glob != "**"
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTS: [&str; 4] = ["claude", "copilot", "cursor", "kiro"];

    fn patterns(host: &str, base: &str, value: &str) -> Patterns {
        Patterns::new(
            RuleFormat::named(host),
            &RepoPath::new(base),
            &[value.to_owned()],
        )
    }

    #[test]
    fn each_format_matches_as_its_host_does() {
        // Each row has globs, a path, and the hosts for which they match it.
        let rows: [(&str, &str, &[&str]); 13] = [
            ("*.rs", "a/b.rs", &["claude", "copilot", "kiro"]),
            ("src/*.rs", "src/a.rs", &HOSTS),
            ("src/*.rs", "src/a/b.rs", &[]),
            ("src/**", "pkg/src/a.rs", &["claude"]),
            ("src", "src/a.rs", &["claude"]),
            ("./src/*.rs", "src/a.rs", &["copilot", "cursor", "kiro"]),
            ("/src/*.rs", "src/a.rs", &["claude", "cursor", "kiro"]),
            ("src/*.{c,h}, t/**", "src/x.h", &HOSTS),
            ("src/*.{c,h}, t/**", "t/y", &HOSTS),
            ("**/*.rs, !**/a.rs", "src/a.rs", &["copilot"]),
            ("src/**, !src/a.rs", "src/a.rs", &["claude", "copilot"]),
            ("SRC/*.rs", "src/a.rs", &["claude"]),
            ("**/*.yml", ".github/a.yml", &HOSTS),
        ];

        for (globs, path, expected) in rows {
            let path = RepoPath::new(path);
            let mut matching = HOSTS.to_vec();
            matching.retain(|host| patterns(host, "", globs).matching(&path).is_some());

            assert_eq!(matching, expected, "{globs} on {path}");
        }
    }

    #[test]
    fn a_nested_rules_globs_start_at_its_folder() {
        let nested = patterns("claude", "pkg", "/src/*.rs");

        assert_eq!(
            nested.matching(&RepoPath::new("pkg/src/a.rs")),
            Some("/src/*.rs")
        );
        assert_eq!(nested.matching(&RepoPath::new("src/a.rs")), None);
        assert_eq!(
            nested.translated(RuleFormat::named("cursor"))[0],
            "pkg/src/*.rs"
        );
    }

    #[test]
    fn an_invalid_glob_leaves_the_others_working() {
        let patterns = patterns("claude", "", "a/**, a/[b");

        assert_eq!(patterns.faults[0].glob, "a/[b");
        assert_eq!(patterns.matching(&RepoPath::new("a/b.rs")), Some("a/**"));
    }

    #[test]
    fn the_globs_of_one_rule_are_limited_in_size() {
        let patterns = patterns("claude", "", &"a".repeat(MAX_BYTES + 1));

        assert!(patterns.faults[0].reason.contains("32 KiB"));
    }
}
