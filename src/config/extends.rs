//! Follows `extends`, to list the files that make up a policy.

use std::slice;

use anyhow::Result;
use toml_edit::{Item, Value};

use super::error::Mistake;
use super::layers::{Fault, Layers};
use super::limits::{self, MAX_EXTENDED_FILES};
use super::not_fetched::NotFetched;
use super::parse::{Strictness, describe, drop_mistakes, strict_error};
use super::policy_file::{FILE, PolicyFile, is_policy_file};
use super::source::{Lookup, Source};
use crate::fs::path::RepoPath;

/// A `Chain` holds the files of a policy. Each comes after those that it extends, and only once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Chain {
    pub files: Vec<PolicyFile>,
    /// A lenient reading went without these files.
    pub not_fetched: Vec<NotFetched>,
}

impl Chain {
    /// Lists `root` and all that it extends in `source`. An error names the tree as `place`.
    pub fn follow(
        root: PolicyFile,
        source: Source<'_>,
        strictness: Strictness,
        place: Option<&str>,
    ) -> Result<Self> {
        let mut walk = Walk {
            source,
            strictness,
            place,
            open: Vec::new(),
            lookups: 0,
            chain: Self::default(),
        };
        walk.visit(root)?;
        Ok(walk.chain)
    }
}

/// A `Walk` visits the files depth first.
struct Walk<'a> {
    source: Source<'a>,
    strictness: Strictness,
    place: Option<&'a str>,
    /// These are the files whose `extends` are being followed, starting with `steward.toml`.
    open: Vec<PolicyFile>,
    lookups: usize,
    chain: Chain,
}

impl Walk<'_> {
    fn visit(&mut self, file: PolicyFile) -> Result<()> {
        let entries = self.entries_of(&file)?;

        self.open.push(file.clone());
        for entry in &entries {
            match self.find(&file, entry)? {
                Ok(Some(extended)) => self.visit(extended)?,
                Ok(None) => {}
                Err(message) => self.refuse(&file, Mistake::at(entry.span(), message))?,
            }
        }
        self.open.pop();

        self.chain.files.push(file);
        Ok(())
    }

    /// Returns the entries of the `extends` of `file`.
    fn entries_of(&self, file: &PolicyFile) -> Result<Vec<Value>> {
        if !file.may_extend() {
            return Ok(Vec::new());
        }

        let parse = |files: &[PolicyFile]| Layers::new(files).parse();
        let files = slice::from_ref(file);
        let mut tables = match self.strictness {
            Strictness::Strict => {
                parse(files).map_err(|it| strict_error(files, &it, self.place))?
            }
            Strictness::Lenient => drop_mistakes(&mut files.to_vec(), parse).unwrap_or_default(),
        };

        match tables.pop().and_then(|mut table| table.remove("extends")) {
            None => Ok(Vec::new()),
            Some(Item::Value(Value::Array(entries))) => Ok(entries.into_iter().collect()),
            Some(other) => {
                let message = "`extends` is a list of paths, like [\"policy/org.toml\"]";
                self.refuse(file, Mistake::at(other.span(), message))?;
                Ok(Vec::new())
            }
        }
    }

    /// Returns the file that `entry` of `from` names, unless there is no need to visit it. The inner
    /// error is a mistake in the entry.
    fn find(
        &mut self,
        from: &PolicyFile,
        entry: &Value,
    ) -> Result<Result<Option<PolicyFile>, String>> {
        let path = match resolve(&from.path, entry.as_str().unwrap_or_default()) {
            Ok(path) => path,
            Err(message) => return Ok(Err(message.to_owned())),
        };
        if let Some(cycle) = self.cycle_through(&path) {
            return Ok(Err(format!(
                "this makes a cycle: {cycle}; remove one of those entries"
            )));
        }
        if self.chain.files.iter().any(|file| file.path == path) {
            return Ok(Ok(None));
        }

        self.lookups += 1;
        if self.lookups > MAX_EXTENDED_FILES {
            return Ok(Err(format!(
                "the policy is over the limit of {MAX_EXTENDED_FILES} extended files; join some"
            )));
        }

        Ok(match self.source.look_up(&path)? {
            Lookup::File(file) => self.check_size(file),
            Lookup::NotFetched(not_fetched) => {
                self.go_without(from, not_fetched)?;
                Ok(None)
            }
            Lookup::Missing => Err(self.describe_missing(&path, entry)),
            Lookup::OtherCase(actual) => Err(format!(
                "there is no {path}; {actual} is in another letter case, so write it that way"
            )),
            Lookup::NotAFile => Err(format!("{path} is not a file; name a TOML file")),
            Lookup::Link(link) => Err(format!(
                "{link} is a symbolic link, which `extends` does not follow; name the file itself"
            )),
        })
    }

    fn cycle_through(&self, path: &RepoPath) -> Option<String> {
        let start = self.open.iter().position(|file| file.path == *path)?;
        let mut names: Vec<_> = self.open[start..].iter().map(|it| it.path.text()).collect();
        names.push(path.text());
        Some(names.join(" extends "))
    }

    /// Returns `file` if the policy has room for it.
    fn check_size(&self, file: PolicyFile) -> Result<Option<PolicyFile>, String> {
        let files = self.chain.files.iter().chain(&self.open).chain([&file]);
        let sources: Vec<&str> = files.map(|file| &*file.text).collect();

        limits::check_text(&sources).map_err(Mistake::into_message)?;
        Ok(Some(file))
    }

    fn describe_missing(&self, path: &RepoPath, entry: &Value) -> String {
        let written = entry.as_str().unwrap_or_default();
        if path.text() != written {
            return format!(
                "there is no {path}; a path in `extends` starts at the folder of the file that has it"
            );
        }
        let verb = match self.source {
            Source::Tree(..) => "commit",
            Source::Disk(_) => "add",
        };
        format!("there is no {path}; {verb} that file, or correct the path")
    }

    /// Fails for want of a file that `from` extends, unless the reading is lenient.
    fn go_without(&mut self, from: &PolicyFile, not_fetched: NotFetched) -> Result<()> {
        if self.strictness == Strictness::Strict {
            let name = describe(&from.path.text(), self.place);
            return Err(anyhow::Error::new(not_fetched).context(name));
        }
        self.chain.not_fetched.push(not_fetched);
        Ok(())
    }

    /// Fails with a `mistake` in `file`, unless the reading is lenient.
    fn refuse(&self, file: &PolicyFile, mistake: Mistake) -> Result<()> {
        if self.strictness == Strictness::Lenient {
            return Ok(());
        }
        let fault = Fault { file: 0, mistake };
        Err(strict_error(slice::from_ref(file), &fault, self.place))
    }
}

/// Returns the path that the file `from` means by `written`.
fn resolve(from: &RepoPath, written: &str) -> Result<RepoPath, &'static str> {
    if written.trim().is_empty() {
        return Err("an entry of `extends` is a path in quotes, like \"policy/org.toml\"");
    }
    // A colon is in a URL, in an address for SSH and after a drive letter.
    if written.contains(':') || written.starts_with(['/', '~']) {
        return Err(
            "`extends` takes a relative path in this repository, and downloads nothing; \
             commit the file, or add its repository as a submodule",
        );
    }
    if written.contains('\\') {
        return Err("write the path with `/`, which works on every system");
    }

    let is_gits = |name: &[u8]| name.eq_ignore_ascii_case(b".git");
    match from.parent().join(written.as_bytes()).normalised() {
        Some(path) if is_policy_file(&path) => Ok(RepoPath::new(FILE)),
        Some(path) if path.is_root() => Err("this path names the root folder; name a TOML file"),
        Some(path) if !path.components().any(is_gits) => Ok(path),
        _ => Err("this path leaves the repository's files; \
             commit the file here, or add its repository as a submodule"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(from: &str, written: &str) -> Option<String> {
        let path = resolve(&RepoPath::new(from), written).ok()?;
        Some(path.to_string())
    }

    #[test]
    fn a_path_starts_at_the_folder_of_the_file_that_has_it() {
        assert_eq!(resolved(FILE, "./a/b.toml").unwrap(), "a/b.toml");
        assert_eq!(resolved("a/b.toml", "c.toml").unwrap(), "a/c.toml");
        assert_eq!(resolved("a/b.toml", "../Steward.toml").unwrap(), FILE);
    }

    #[test]
    fn nothing_outside_the_repositorys_files_can_be_named() {
        for written in [
            "",
            ".",
            "../a.toml",
            "a/../../a.toml",
            "/a.toml",
            "~/a.toml",
            "C:/a.toml",
            "a\\..\\..\\b.toml",
            "https://example.com/a.toml",
            "git@example.com:org/policy",
            ".git/config",
            "module/.GIT/config",
        ] {
            assert_eq!(resolved(FILE, written), None, "{written}");
        }
    }
}
