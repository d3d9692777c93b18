//! Tells which file of an earlier tree declared a name that the tip lacks.

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::declarations;
use super::name::{Evidence, Name, NameSet};
use crate::analysis::Memo;
use crate::analysis::file_kind::with_text;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::{Change, Oid};
use crate::parallel;

/// `Homes` maps the index of each name that a tree declares to the file that does so most firmly.
type Homes = HashMap<usize, (Evidence, RepoPath)>;

/// `Declared` lists the indexes of the names that one file declares.
type Declared = Arc<[(usize, Evidence)]>;

/// A `Past` searches earlier trees for the missing names. It reads each version of a file once.
pub struct Past<'a, 'r> {
    tip: &'a Tree<'r>,
    missing: &'a NameSet,
    trees: Memo<Oid, Arc<Homes>>,
    files: Memo<(RepoPath, Oid), Declared>,
}

impl<'a, 'r> Past<'a, 'r> {
    pub fn new(tip: &'a Tree<'r>, missing: &'a NameSet) -> Self {
        Self {
            tip,
            missing,
            trees: Memo::default(),
            files: Memo::default(),
        }
    }

    /// Returns a file of `tree` that declares `name` with at least the `needed` evidence.
    pub fn declaring_file(
        &self,
        tree: Oid,
        name: &Name,
        needed: Evidence,
    ) -> Result<Option<RepoPath>> {
        let homes = self
            .trees
            .get(&tree, || self.homes_in(tree).map(Arc::new))?;
        let home = self
            .missing
            .index_of(name)
            .and_then(|index| homes.get(&index));
        match home {
            Some((evidence, path)) if *evidence >= needed => Ok(Some(path.clone())),
            _ => Ok(None),
        }
    }

    fn homes_in(&self, tree: Oid) -> Result<Homes> {
        // The tip has none of the names, so only the files that differ from its own can.
        let mut files = self.tip.repo().changes(tree, &[self.tip.id])?;
        files.retain(|file| !file.is_link);
        let declared = parallel::try_map(&files, |file| self.declared_in(file))?;

        let mut homes = Homes::default();
        for (file, names) in files.iter().zip(declared) {
            for &(index, evidence) in names.iter() {
                if homes.get(&index).is_none_or(|(known, _)| *known < evidence) {
                    homes.insert(index, (evidence, file.path.clone()));
                }
            }
        }
        Ok(homes)
    }

    fn declared_in(&self, file: &Change) -> Result<Declared> {
        self.files.get(&(file.path.clone(), file.blob), || {
            if !declarations::may_declare(&file.path, self.missing) {
                return Ok(Declared::default());
            }
            let find = |text: &str| declarations::find(&file.path, text, self.missing);
            let declared = with_text(self.tip.repo(), file.blob, find)?;
            Ok(declared.unwrap_or_default().into())
        })
    }
}
