//! Describes something that a run passed over, so that its "ok" claims no more than it checked.

/// `Unchecked` is one thing that a run did not read or did not run. It changes no verdict.
///
/// It does not derive `Debug`, because its text may quote a secret until the engine redacts it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unchecked {
    pub kind: UncheckedKind,
    /// This is a path, or else the name of a build or a check.
    pub name: String,
    /// This says why it was passed over.
    pub reason: String,
}

impl Unchecked {
    /// Describes the thing of this `kind` that is called `name`.
    pub fn new(kind: UncheckedKind, name: &impl ToString, reason: impl Into<String>) -> Self {
        Self {
            kind,
            name: name.to_string(),
            reason: reason.into(),
        }
    }
}

/// An `UncheckedKind` says what sort of thing was passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UncheckedKind {
    Submodule,
    LfsObject,
    Archive,
    /// One check left out some or all of a file.
    File,
    Build,
    /// A check, or one of its codes, was skipped or could not finish.
    Check,
}

impl UncheckedKind {
    /// Returns the word that JSON output uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Submodule => "submodule",
            Self::LfsObject => "lfs-object",
            Self::Archive => "archive",
            Self::File => "file",
            Self::Build => "build",
            Self::Check => "check",
        }
    }

    /// Returns what a sentence calls one such thing.
    pub fn noun(self) -> &'static str {
        match self {
            Self::LfsObject => "LFS object",
            other => other.name(),
        }
    }
}
