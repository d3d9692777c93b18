//! This module says what a file's name shows about who the file is for.

/// A `.env` file with one of these words in its name is an example, or code.
#[rustfmt::skip]
const EXAMPLE_WORDS: &[&str] = &[
    "example", "examples", "sample", "samples", "template", "tpl", "tmpl", "dist", "default", "defaults", "schema", "j2",
    "md", "js", "mjs", "cjs", "ts", "py",
];

/// A `.env` file with one of these words in its name claims to be encrypted.
const CIPHER_WORDS: [&str; 7] = ["vault", "enc", "encrypted", "gpg", "asc", "age", "sops"];

/// A `.env` file with one of these words in its name is one machine's, a copy of that, or its keys.
#[rustfmt::skip]
const LOCAL_WORDS: &[&str] = &[
    "local", "me", "keys", "secret", "secrets", "private",
    "bak", "backup", "old", "orig", "save", "copy", "swp",
];

/// People add these by force on purpose, to keep an ignored folder in place.
const FOLDER_KEEPERS: [&str; 5] = [".gitkeep", ".keep", ".gitignore", ".empty", ".placeholder"];

/// An `EnvName` is what the name of an environment file says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnvName {
    /// The file is one machine's, as `.env` and `.env.local` are.
    Local,
    /// The file is for a mode, as `.env.development` is. Many projects commit their defaults there.
    Mode,
    /// The file claims to be encrypted, as `.env.gpg` does.
    Cipher,
    /// The file is an example, or code.
    Example,
}

impl EnvName {
    /// Returns `None` if `name`, which is in lower case, is not that of an environment file.
    pub fn of(name: &str) -> Option<Self> {
        if name == ".env" {
            return Some(Self::Local);
        }
        let suffix = name.strip_prefix(".env.")?;
        let has_any = |known: &[&str]| {
            let mut words = suffix.split(['.', '-', '_', ' ', '~']);
            words.any(|word| known.contains(&word))
        };

        if has_any(EXAMPLE_WORDS) {
            Some(Self::Example)
        } else if has_any(&CIPHER_WORDS) && !is_local(name) {
            Some(Self::Cipher)
        } else if has_any(LOCAL_WORDS) {
            Some(Self::Local)
        } else {
            Some(Self::Mode)
        }
    }
}

/// Returns whether `name` is that of an environment file with real values.
pub fn is_env_file(name: &str) -> bool {
    EnvName::of(name).is_some_and(|kind| kind != EnvName::Example)
}

/// Returns whether `name` marks a file as one machine's, as in `config.local` and `site.local.json`.
pub fn is_local(name: &str) -> bool {
    let mut extensions = name.rsplit('.');
    let last = extensions.next().unwrap_or_default();
    last == "local" || (extensions.next() == Some("local") && !CIPHER_WORDS.contains(&last))
}

/// Returns whether people add a file of this `name` on purpose, although a pattern ignores it.
pub fn is_added_by_force_on_purpose(name: &str) -> bool {
    // `.env*` is a common ignore pattern, and it covers `.env.example` too.
    EnvName::of(name) == Some(EnvName::Example) || FOLDER_KEEPERS.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::EnvName::{Cipher, Example, Local, Mode};
    use super::*;

    #[test]
    fn only_a_whole_word_says_what_an_env_file_is() {
        for (kind, names) in [
            (
                Some(Local),
                ".env .env.test.local .env.keys .env.vault.local",
            ),
            (Some(Mode), ".env.production .env.district .env.localstack"),
            (Some(Cipher), ".env.vault .env.local.gpg"),
            (Some(Example), ".env.local.example .env.a-sample .env.d.ts"),
            (None, ".envrc env.local"),
        ] {
            for name in names.split(' ') {
                assert_eq!(EnvName::of(name), kind, "{name}");
            }
        }
    }

    #[test]
    fn examples_and_folder_keepers_may_be_added_against_an_ignore_pattern() {
        assert!(is_added_by_force_on_purpose(".env.example"));
        assert!(is_added_by_force_on_purpose(".gitkeep"));
        assert!(!is_added_by_force_on_purpose(".env.local"));
        assert!(!is_added_by_force_on_purpose("debug.log"));
    }
}
