//! This module finds the folders beside the repository that the project depends on.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;

use crate::checks::build::ignored;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::{Change, Repo};

/// These characters end a path in a manifest or a command.
const PATH_ENDS: &str = "\"' \t\r\n;,)";

/// Returns the names of the folders that the recipes or links among `files`, or the `builds`, reach
/// through `..` from the root.
pub fn named_by(repo: &Repo, files: &[Change], builds: &[&Build]) -> Result<BTreeSet<RepoPath>> {
    let mut names = BTreeSet::new();
    for file in files {
        if file.is_link || ignored::is_recipe(&file.path.name()) {
            names.extend(names_in(&repo.blob(file.blob)?, &file.path.parent()));
        }
    }
    for build in builds {
        names.extend(names_in(build.run.as_bytes(), &build.folder()));
    }
    Ok(names)
}

/// Returns the siblings that the paths in `text` lead to, when they are read in `folder`.
fn names_in(text: &[u8], folder: &RepoPath) -> Vec<RepoPath> {
    // With one more folder in front, a path that leaves the root by one step stays valid.
    let root = RepoPath::new("\0");
    let base = root.join(folder.bytes());

    // A manifest that was written on Windows may have backslashes.
    let text = text.replace(r"\", "/");

    let mut names = Vec::new();
    for word in text.fields_with(|character| PATH_ENDS.contains(character)) {
        let Some(start) = word.find("../") else {
            continue;
        };
        if let Some(path) = base.join(&word[start..]).normalised() {
            let first = RepoPath::new(path.folders().next().unwrap_or(path.bytes()));
            if first != root && !first.is_root() {
                names.push(first);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_is_one_step_above_the_root() {
        let text = b"a = \"file:../one\"\nb => ../two/sub '../.' ../ ../../far";
        assert_eq!(
            names_in(text, &RepoPath::default()),
            ["one", "two"].map(RepoPath::new)
        );
    }

    #[test]
    fn a_path_is_read_from_its_own_folder() {
        let names = names_in(br"../inside ..\..\beside\lib", &RepoPath::new("app"));
        assert_eq!(names, [RepoPath::new("beside")]);
    }
}
