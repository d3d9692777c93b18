//! A reference is a piece of one file's text that may mean another file.

/// A run of path characters that is this long is data, not a name.
pub(super) const MAX_NAME_LENGTH: usize = 200;

/// `Reference` is a piece of text that may mean another file.
///
/// It derives `Debug` only for tests, because any word of a file, even a secret, may end up in one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(Debug))]
pub enum Reference {
    /// It is the path of a file or a folder, from any folder above, or the end of such a path.
    Path(String),
    /// It is the path of a module, which has no extension.
    Module(String),
    /// It is a word that may mean a module or a folder.
    Guess(String),
    /// It is a web address, which may end with the path of a file in the repository.
    Address(String),
}

impl Reference {
    /// Returns whether the text is surely meant as a reference.
    ///
    /// Any reference keeps a file in use, but only a certain one is broken once the file is gone.
    pub fn is_certain(&self) -> bool {
        match self {
            Self::Path(written) => written.trim_end_matches('/').contains(['.', '/']),
            Self::Module(_) => true,
            Self::Guess(_) | Self::Address(_) => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_word_is_not_certain() {
        assert!(Reference::Path("ci/build".into()).is_certain());
        assert!(Reference::Path("build.sh".into()).is_certain());
        assert!(Reference::Module("feed".into()).is_certain());
        assert!(!Reference::Path("build/".into()).is_certain());
        assert!(!Reference::Guess("kit/feed".into()).is_certain());
    }
}
