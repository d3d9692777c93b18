//! This module holds what has been read of a repository, for every step of the choice to use.

use super::files::Files;
use super::packages::Packages;

/// `Sources` are a repository's files, and the packages among them.
#[derive(Debug)]
pub struct Sources {
    pub files: Files,
    pub packages: Packages,
}
