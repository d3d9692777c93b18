//! This module lists the hosts' formats for rules, and tells which of them a path belongs to.

use bstr::ByteSlice;

use crate::fs::path::RepoPath;
use crate::hosts::{self, Host, RuleFacts};

/// A `RuleFormat` is one host's format for rules. Formats are ordered by their ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleFormat {
    /// This is an index into [`hosts::rule_formats`].
    index: usize,
}

/// A `RuleLocation` is a path in a folder of rules, split at that folder.
#[derive(Debug, PartialEq, Eq)]
pub struct RuleLocation {
    /// The path is in this format's folder.
    pub format: RuleFormat,
    /// The rules are for this folder. It is the root unless they are nested.
    pub base: RepoPath,
    /// This is the rest of the path, below the folder of rules.
    pub file: String,
}

impl RuleFormat {
    /// Returns every format, in order.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..hosts::rule_formats().len()).map(|index| Self { index })
    }

    /// Returns the format of [`Host::PRIMARY`], in which steward writes new rules.
    pub fn primary() -> Self {
        Self { index: 0 }
    }

    /// Returns the host whose format this is.
    pub fn host(self) -> Host {
        hosts::rule_formats()[self.index].host
    }

    /// Returns all that is known about the format.
    pub fn facts(self) -> &'static RuleFacts {
        hosts::rule_formats()[self.index].facts
    }

    /// Returns the folder that holds the rules, relative to the folder that they are for.
    pub fn folder(self) -> &'static str {
        self.facts().folder
    }

    /// Returns the ending of a rule's file name.
    pub fn suffix(self) -> &'static str {
        self.facts().suffix
    }

    /// Returns whether `host` loads rules in this format by itself.
    pub fn is_read_by(self, host: Host) -> bool {
        host.loads_rules_of(self.host())
    }

    /// Splits `path`, if it is a folder of rules or is in one.
    pub fn locate(path: &RepoPath) -> Option<RuleLocation> {
        let text = path.text();
        Self::all().find_map(|format| format.split_at_folder(&text))
    }

    /// Returns `file` without this format's suffix, which may be in any letter case.
    pub fn stem(self, file: &str) -> Option<&str> {
        let stem_length = file.len().checked_sub(self.suffix().len())?;
        let (stem, suffix) = file.split_at_checked(stem_length)?;
        suffix.eq_ignore_ascii_case(self.suffix()).then_some(stem)
    }

    /// Returns the names of the hosts' folders that may hold rules in a subfolder of the repository.
    pub fn nesting_host_folders() -> impl Iterator<Item = &'static str> {
        Self::all()
            .filter(|format| format.facts().nests)
            .map(|format| format.host().facts().folder)
    }

    /// Returns the subfolder that `path` shows may have rules of its own.
    ///
    /// The host's folder may be a link, so `path` need not go as far as the folder of rules.
    pub(super) fn nested_base(path: &RepoPath) -> Option<RepoPath> {
        let path = path.bytes();
        let slash = path.find_iter("/.").find(|&slash| {
            let rest = &path[slash + 1..];
            Self::nesting_host_folders().any(|folder| rest.starts_with(folder.as_bytes()))
        })?;
        Some(RepoPath::new(&path[..slash]))
    }

    fn split_at_folder(self, path: &str) -> Option<RuleLocation> {
        let (before, after) = path.split_once(self.folder())?;
        let has_valid_base = before.is_empty() || (self.facts().nests && before.ends_with('/'));
        let is_whole_name = after.is_empty() || after.starts_with('/');
        if !has_valid_base || !is_whole_name {
            return None;
        }

        Some(RuleLocation {
            format: self,
            base: RepoPath::new(before.trim_end_matches('/')),
            file: after.trim_start_matches('/').to_owned(),
        })
    }
}

#[cfg(test)]
impl RuleFormat {
    /// Returns the format of the host with this name.
    pub fn named(name: &str) -> Self {
        Self::all()
            .find(|format| format.host().name() == name)
            .expect("the host has a format for rules")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_splits_at_its_folder_of_rules() {
        let location = RuleFormat::locate(&RepoPath::new("pkg/.cursor/rules/a/b.mdc")).unwrap();

        assert_eq!(location.format, RuleFormat::named("cursor"));
        assert_eq!(location.base, RepoPath::new("pkg"));
        assert_eq!(location.file, "a/b.mdc");
        assert_eq!(RuleFormat::primary().host(), Host::PRIMARY);
    }

    #[test]
    fn a_folder_must_match_whole_and_only_some_formats_nest() {
        for path in [
            "my.claude/rules/a.md",
            ".claude/rules2/a.md",
            "pkg/.kiro/steering/a.md",
        ] {
            assert_eq!(RuleFormat::locate(&RepoPath::new(path)), None, "{path}");
        }
    }

    #[test]
    fn a_suffix_counts_in_any_letter_case() {
        let format = RuleFormat::named("copilot");

        assert_eq!(format.stem("a.Instructions.MD"), Some("a"));
        assert_eq!(format.stem("a.md"), None);
    }

    #[test]
    fn a_nested_base_is_the_folder_above_a_hosts_folder() {
        let base = |path| RuleFormat::nested_base(&RepoPath::new(path));

        assert_eq!(base("a/.b/.claude"), Some(RepoPath::new("a/.b")));
        assert_eq!(base("a/.kiro/steering/r.md"), None);
    }
}
