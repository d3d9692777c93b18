//! Tells the time as the records write it, which is in UTC.

use jiff::Timestamp;

/// Returns the time to the second, such as `2026-03-01T09:00:00Z`.
pub fn now() -> String {
    Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// Returns the date, such as `2026-03-01`.
pub fn today() -> String {
    Timestamp::now().strftime("%Y-%m-%d").to_string()
}
