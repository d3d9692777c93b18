//! This module tells whether a version in a heading is a release of the project, or something else.

use super::conventions::{self, WORDS, slug};

/// A version directly after one of these is the project's own, as in "New in 1.4.0".
const BEFORE_OWN_VERSION: [&str; 7] = ["in", "to", "from", "since", "of", "for", "version"];

/// A name and a version after one of these are another project's, as in "Setup with Python 3.12.1".
const BEFORE_OTHERS_NAME: [&str; 5] = ["with", "on", "for", "using", "under"];

/// A `Release` is a past version that a heading is about.
#[derive(Debug, PartialEq, Eq)]
pub enum Release {
    /// It is the project's: "v1.2", "New in 1.4.0" or "Release v2".
    Own,
    /// It follows this name, which may be the project's: "Kit 1.4.0" or "Python 3.12.1".
    Of(String),
}

impl Release {
    /// Returns the release that `heading` is about. The current version is none.
    pub fn named_in(heading: &str) -> Option<Self> {
        let version = Version::first_in(heading)?;
        if version.is_anothers() || WORDS.dating.updates.is_in(heading) {
            return None;
        }
        if WORDS.dating.releases.is_in(heading) {
            return Some(Self::Own);
        }

        // "The v2 API" is no release, and "1.4.2 Colours" is a numbered section.
        let mut rest = heading.split_whitespace().skip(1);
        let is_numbered_section = heading.starts_with(char::is_numeric)
            && rest
                .next()
                .is_some_and(|next| next.starts_with(char::is_alphabetic));
        if !version.written.contains('.') || is_numbered_section {
            return None;
        }

        let Some(name) = version.lead.last() else {
            return Some(Self::Own);
        };
        if BEFORE_OWN_VERSION.contains(&name.as_str()) || version.written.starts_with('(') {
            return Some(Self::Own);
        }
        Some(Self::Of(name.clone()))
    }
}

/// Returns whether `heading` has a version that may be the project's own.
pub fn may_have_own_version(heading: &str) -> bool {
    Version::first_in(heading).is_some_and(|version| !version.is_anothers())
}

/// A `Version` is a version as a heading writes it, with the words that lead to it.
struct Version<'t> {
    written: &'t str,
    lead: Vec<String>,
}

impl<'t> Version<'t> {
    fn first_in(heading: &'t str) -> Option<Self> {
        let mut lead = Vec::new();
        for written in heading.split_whitespace() {
            if conventions::has_version(written) && !has_ip_address(written) {
                return Some(Self { written, lead });
            }

            let word = slug(written);
            if !word.is_empty() {
                lead.push(word);
            }
        }
        None
    }

    fn is_anothers(&self) -> bool {
        let [.., preposition, _name] = &self.lead[..] else {
            return false;
        };

        // "Release notes for Kit 1.4.0" has the same form.
        BEFORE_OTHERS_NAME.contains(&preposition.as_str())
            && !self.lead.iter().any(|word| word == "release")
    }
}

fn has_ip_address(word: &str) -> bool {
    word.split(|c: char| !c.is_ascii_digit() && c != '.')
        .any(|run| run.parse::<std::net::Ipv4Addr>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_before_a_version_say_whose_it_is() {
        for (heading, expected) in [
            ("[1.4.0] - unreleased", Some(Release::Own)),
            ("Release notes for Kit 1.4.0", Some(Release::Own)),
            ("Kit v1.4.0-rc.1", Some(Release::Of("kit".into()))),
            ("Notes on Python 3.12.1", None),
            ("http://127.0.0.1:8080", None),
            ("The v2 API", None),
        ] {
            assert_eq!(Release::named_in(heading), expected, "{heading}");
        }
    }
}
