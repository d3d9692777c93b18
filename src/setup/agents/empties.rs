//! Remembers what was there, but empty, before an install.
//!
//! An uninstall removes each file, folder and JSON container that it leaves empty. This record
//! lists the exceptions, with the blank text that each held.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::fs::plan::{FileState, PLAIN_MODE};
use crate::hosts::Host;

/// This stands in for the blank text of a folder that an install made. An interrupted install can
/// leave such a folder empty, and it is still not the user's.
const MADE: &str = "made";

/// `Empties` map each [`EmptyPlace`] that was empty to the blank text that it held.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Empties(BTreeMap<String, String>);

/// An `EmptyPlace` is something that [`Empties`] can remember.
#[derive(Clone, Copy, Debug)]
pub enum EmptyPlace<'a> {
    /// This folder, relative to the site, was empty.
    Folder(&'a str),
    /// The host's settings file held only white space.
    SettingsFile(Host),
    /// The object or list at this path in the host's settings had no member.
    Container(Host, &'a [&'a str]),
    /// The host's settings lacked `version`, so the install added it.
    MissingVersion(Host),
    /// The host's settings held `version` and nothing else.
    LoneVersion(Host),
    /// The object or list at this path in the host's settings was on one line.
    OneLine(Host, &'a [&'a str]),
    /// The host's settings had no attribution for commits, so the install set an empty one.
    MissingAttribution(Host),
}

impl EmptyPlace<'_> {
    /// Returns the key in the stored record. Released versions wrote these keys.
    fn key(self) -> String {
        match self {
            Self::Folder(path) => path.to_owned(),
            Self::SettingsFile(host) => host.name().to_owned(),
            Self::Container(host, path) => format!("{}:/{}", host.name(), path.join("/")),
            Self::MissingVersion(host) => format!("{}:/version", host.name()),
            Self::LoneVersion(host) => format!("{}:/all but version", host.name()),
            Self::OneLine(host, path) => format!("{}:one line:/{}", host.name(), path.join("/")),
            Self::MissingAttribution(host) => format!("{}:no attribution", host.name()),
        }
    }
}

impl Empties {
    /// Reads the record in `file`. A missing or damaged record is empty.
    pub fn load(file: &Path) -> Self {
        let bytes = fs::read(file).unwrap_or_default();
        Self(serde_json::from_slice(&bytes).unwrap_or_default())
    }

    /// Returns the file that stores the record. An empty record has no file.
    pub fn to_file(&self) -> Result<FileState> {
        if self.0.is_empty() {
            return Ok(FileState::Absent);
        }
        let json = serde_json::to_string_pretty(&self.0)? + "\n";
        Ok(FileState::file(json, PLAIN_MODE))
    }

    /// Records that `place` held only `blank`.
    pub fn remember(&mut self, place: EmptyPlace<'_>, blank: &str) {
        self.0.insert(place.key(), blank.to_owned());
    }

    /// Forgets `place`, and returns the blank text that it held, if it was recorded.
    pub fn take(&mut self, place: EmptyPlace<'_>) -> Option<String> {
        self.0.remove(&place.key())
    }

    /// Records that the install makes `folder`.
    pub fn remember_made(&mut self, folder: &str) {
        self.remember(EmptyPlace::Folder(folder), MADE);
    }

    /// Returns whether an install made `folder`.
    pub fn was_made(&self, folder: &str) -> bool {
        self.0.get(folder).is_some_and(|blank| blank == MADE)
    }

    /// Returns every folder that an install made.
    pub fn made_folders(&self) -> impl Iterator<Item = &str> {
        let places = self.0.keys().map(String::as_str);
        places.filter(|place| self.was_made(place))
    }
}
