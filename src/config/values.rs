//! The kinds of value in `steward.toml` that are more than a string or a number.

use std::time::Duration;

use globset::{GlobBuilder, GlobSet};
use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::Deserialize;

use crate::finding::Severity;
use crate::fs::path::RepoPath;
use crate::text;

/// Anchored at the root and case-sensitive; `*` stops at `/`. A folder's name covers what is in it.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs {
    pub written: Vec<String>,
    set: GlobSet,
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSet::builder();
        for glob in &written {
            if glob.starts_with('!') {
                return Err(format!(
                    "`{glob}`: a glob cannot be negated here; list what should match"
                ));
            }
            let bare = glob.trim_start_matches("./").trim_matches('/');
            let names_folder = glob.ends_with('/') || !bare.contains(['*', '?', '[', '{']);
            for form in [
                Some(bare.to_owned()),
                names_folder.then(|| format!("{bare}/**")),
            ]
            .into_iter()
            .flatten()
            {
                let built = GlobBuilder::new(&form)
                    .literal_separator(true)
                    .backslash_escape(true)
                    .build();
                set.add(
                    built.map_err(|error| format!("`{glob}` is not a glob: {}", error.kind()))?,
                );
            }
        }
        Ok(Self {
            set: set.build().map_err(|error| error.to_string())?,
            written,
        })
    }
}

impl Globs {
    pub fn matches(&self, path: &RepoPath) -> bool {
        self.set.is_match(path.as_path())
    }

    pub fn matches_branch(&self, name: &str) -> bool {
        self.set.is_match(name)
    }
}

impl PartialEq for Globs {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

pub(super) fn choose<T: Copy>(typed: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let chosen = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(typed.trim()));
    chosen.map(|(_, value)| *value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let nearest = text::nearest(typed, &names).copied().unwrap_or_default();
        format!(
            "`{typed}` is not one of {}; did you mean `{nearest}`?",
            names.join(", ")
        )
    })
}

/// A severity, or none for `off`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Level(pub Option<Severity>);

impl Level {
    pub(super) fn all() -> [(&'static str, Self); 4] {
        [
            Some(Severity::Error),
            Some(Severity::Warning),
            Some(Severity::Note),
            None,
        ]
        .map(|severity| (severity.map_or("off", Severity::name), Self(severity)))
    }
}

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::all())
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Format {
    Conventional,
    Bracketed,
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Conventional, Self::Bracketed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Conventional => "conventional",
            Self::Bracketed => "bracketed",
        }
    }
}

impl TryFrom<String> for Format {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|format| (format.name(), format)))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Duration);

impl TryFrom<String> for Span {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let span = humantime::parse_duration(&typed)
            .ok()
            .filter(|span| !span.is_zero());
        span.map(Self).ok_or_else(|| {
            format!("`{typed}` is not a length of time; write one like \"90s\" or \"10m\"")
        })
    }
}

/// In bytes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let size = typed.parse::<bytesize::ByteSize>();
        size.map(|size| Self(size.as_u64()))
            .map_err(|_| format!("`{typed}` is not a size; write one like \"500 KB\" or \"5 MB\""))
    }
}

/// In seconds since 1970. A date or time with no offset is in UTC, so that every clone agrees.
#[derive(Clone, Copy, PartialEq, PartialOrd, Deserialize)]
#[serde(try_from = "WrittenMoment")]
pub struct Moment(pub i64);

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a date or time, like 2026-12-25T12:00:00Z"
)]
enum WrittenMoment {
    Quoted(String),
    Bare(toml_edit::Datetime),
}

impl TryFrom<WrittenMoment> for Moment {
    type Error = String;

    fn try_from(written: WrittenMoment) -> Result<Self, String> {
        let typed = match written {
            WrittenMoment::Quoted(typed) => typed,
            WrittenMoment::Bare(moment) => moment.to_string(),
        };
        let moment = typed
            .parse::<Timestamp>()
            .or_else(|_| TimeZone::UTC.to_timestamp(typed.parse::<DateTime>()?));
        moment
            .map(|moment| Self(moment.as_second()))
            .map_err(|_| format!("`{typed}` is not a date; write one like 2026-12-25T12:00:00Z"))
    }
}
