//! The memory stores every time as seconds since 1970. This module converts them to and from text.

use anyhow::{Result, bail};
use jiff::Timestamp;

use crate::text;

/// A day has this many seconds.
pub const DAY: i64 = 24 * 60 * 60;

/// Returns the current time.
pub fn now() -> i64 {
    Timestamp::now().as_second()
}

/// Formats a time as `2026-03-01`.
pub fn format_date(seconds: i64) -> String {
    to_timestamp(seconds).strftime("%F").to_string()
}

/// Formats a time as `2026-03-01T09:00:00Z`.
pub fn format_time(seconds: i64) -> String {
    to_timestamp(seconds).to_string()
}

/// Parses a time such as `2026-03-01T09:00:00Z`.
pub fn parse_time(typed: &str) -> Result<i64> {
    let Ok(timestamp) = typed.parse::<Timestamp>() else {
        let typed = text::shorten(typed, 40);
        bail!("`{typed}` is not a time like 2026-03-01T09:00:00Z");
    };
    Ok(timestamp.as_second())
}

fn to_timestamp(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_formatted_in_utc() {
        let seconds = parse_time("2026-03-01T00:30:00+01:00").unwrap();

        assert_eq!(format_time(seconds), "2026-02-28T23:30:00Z");
        assert_eq!(format_date(seconds), "2026-02-28");
    }

    #[test]
    fn a_time_out_of_range_is_shown_as_1970() {
        assert_eq!(format_date(i64::MAX), "1970-01-01");
    }

    #[test]
    fn a_date_alone_is_not_a_time() {
        let error = parse_time("2026-03-01").unwrap_err().to_string();
        assert!(error.starts_with("`2026-03-01` is not a time"), "{error}");
    }
}
