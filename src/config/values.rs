//! Reads the values that `steward.toml` writes as strings: severities, durations, sizes and times.

use std::time::Duration;

use bytesize::ByteSize;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::error::or_upgrade;
use crate::finding::Severity;
use crate::text;

/// Returns the choice that `typed` names in any letter case. The error suggests the nearest name.
pub(super) fn choose<T: Copy>(typed: &str, choices: &[(&str, T)]) -> Result<T, String> {
    for &(name, value) in choices {
        if name.eq_ignore_ascii_case(typed.trim()) {
            return Ok(value);
        }
    }

    let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
    let nearest = text::closest_match(typed, &names)
        .copied()
        .unwrap_or_default();
    Err(or_upgrade(&format!(
        "`{typed}` is not one of {}; did you mean `{nearest}`?",
        names.join(", ")
    )))
}

/// A `Level` is a setting in `[severity]`. It holds a severity, or `None` for `off`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Level(pub Option<Severity>);

impl Level {
    pub(super) const OFF: Self = Self(None);

    /// These are all the levels, from the highest down.
    pub(super) const ALL: [Self; 4] = [
        Self(Some(Severity::Error)),
        Self(Some(Severity::Warning)),
        Self(Some(Severity::Note)),
        Self::OFF,
    ];

    /// Returns the name that `steward.toml` uses.
    pub(super) fn name(self) -> &'static str {
        self.0.map_or("off", Severity::name)
    }
}

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|level| (level.name(), level)))
    }
}

/// A `Timeout` limits how long a command may run. It is never zero.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Timeout(pub Duration);

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        match humantime::parse_duration(&typed) {
            Ok(duration) if !duration.is_zero() => Ok(Self(duration)),
            _ => Err(format!(
                "`{typed}` is not a length of time; write one like \"90s\" or \"10m\""
            )),
        }
    }
}

/// A `Size` is a number of bytes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Size(pub u64);

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        match typed.parse::<ByteSize>() {
            Ok(size) => Ok(Self(size.as_u64())),
            Err(_) => Err(format!(
                "`{typed}` is not a size; write one like \"500 KB\" or \"5 MB\""
            )),
        }
    }
}

/// A `Cutoff` is a point in time, in seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize)]
#[serde(try_from = "WrittenTime")]
pub struct Cutoff(pub i64);

/// TOML has dates of its own, but people also write them in quotes.
#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    expecting = "expected a date or time, like 2026-12-25T12:00:00Z"
)]
enum WrittenTime {
    Quoted(String),
    Bare(toml_edit::Datetime),
}

impl TryFrom<WrittenTime> for Cutoff {
    type Error = String;

    fn try_from(written: WrittenTime) -> Result<Self, String> {
        let typed = match written {
            WrittenTime::Quoted(typed) => typed,
            WrittenTime::Bare(time) => time.to_string(),
        };

        match parse_time(&typed) {
            Ok(time) => Ok(Self(time.as_second())),
            Err(_) => Err(format!(
                "`{typed}` is not a date; write one like 2026-12-25T12:00:00Z"
            )),
        }
    }
}

fn parse_time(typed: &str) -> Result<Timestamp, jiff::Error> {
    if let Ok(time) = typed.parse() {
        return Ok(time);
    }
    // A time with no offset is in UTC, so that every clone agrees.
    TimeZone::UTC.to_timestamp(typed.parse::<DateTime>()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_ignores_letter_case_and_surrounding_space() {
        assert_eq!(Level::try_from(" OFF ".to_owned()), Ok(Level::OFF));
    }

    #[test]
    fn a_timeout_cannot_be_zero() {
        assert!(Timeout::try_from("90s".to_owned()).is_ok());
        assert!(Timeout::try_from("0s".to_owned()).is_err());
    }

    #[test]
    fn a_time_with_no_offset_is_in_utc() {
        let seconds = |typed| parse_time(typed).unwrap().as_second();

        assert_eq!(seconds("1970-01-02"), 86_400);
        assert_eq!(seconds("1970-01-01T02:00:00"), 7200);
        assert_eq!(seconds("1970-01-01T02:00:00+01:00"), 3600);
    }
}
