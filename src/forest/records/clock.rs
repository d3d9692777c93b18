//! Writes and reads times as the records have them, which is in UTC.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;

/// Returns the present time as [`time_text`] writes it.
pub fn now() -> String {
    time_text(Timestamp::now())
}

/// Returns the present date.
pub fn today() -> Date {
    day_of(Timestamp::now())
}

/// Returns `time` to the second, such as `2026-03-01T09:00:00Z`.
pub fn time_text(time: Timestamp) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// Returns the date of `time`, which displays as `2026-03-01`.
pub fn day_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// Parses a time. A person may have written only a date, which stands for the start of that day.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let start_of_day = text.parse::<Date>().ok()?.to_datetime(Time::MIN);
    Offset::UTC.to_timestamp(start_of_day).ok()
}
