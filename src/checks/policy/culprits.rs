//! This module works out which of a policy's files a loosening is in.

use std::collections::HashSet;

use crate::config::{self, Loosening, Policy};
use crate::finding::Catalog;
use crate::fs::path::RepoPath;

/// `Culprits` holds the files that a change edits, the overriding ones first.
pub struct Culprits(Vec<Suspect>);

struct Suspect {
    path: RepoPath,
    /// These loosenings would remain if this file's edit were undone.
    remaining: HashSet<String>,
}

impl Culprits {
    /// Undoes each edit between `old` and `new` in turn, to see which of the `found` go with it.
    pub fn find(old: &Policy, new: &Policy, found: &[Loosening], catalog: &Catalog) -> Self {
        let mut edited: Vec<_> = new.files().iter().rev().collect();
        edited.retain(|file| !old.files().contains(file));
        let is_in_doubt = edited.len() > 1 && found.iter().any(|one| one.place.is_none());

        let mut suspects = Vec::new();
        for file in edited {
            let mut remaining = HashSet::new();
            if is_in_doubt {
                let undone = new.with_file_from(old, &file.path, catalog);
                let loosenings = config::loosenings(&old.config, &undone, catalog);
                remaining.extend(loosenings.into_iter().map(|one| one.what));
            }
            let path = file.path.clone();
            suspects.push(Suspect { path, remaining });
        }
        Self(suspects)
    }

    /// Returns the file of `loosening`, and its line if that is known.
    pub fn place_of(&self, loosening: &Loosening) -> (RepoPath, Option<usize>) {
        if let Some(place) = &loosening.place {
            return (place.path.clone(), Some(place.line));
        }

        // If no one edit explains it, an entry of `extends` went, most likely from the outermost file.
        let mut suspects = self.0.iter();
        let culprit = suspects.find(|suspect| !suspect.remaining.contains(&loosening.what));
        match culprit.or(self.0.first()) {
            Some(culprit) => (culprit.path.clone(), None),
            None => (RepoPath::new(config::FILE), None),
        }
    }
}
