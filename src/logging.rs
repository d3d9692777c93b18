//! This module writes the log that `-v`, `-vv` and `STEWARD_LOG` turn on.
//!
//! Code logs with the macros of `tracing`: `info!` for a decision that a user may ask about, and
//! `debug!` for detail. Every line passes through the redactor before it is printed.

use std::sync::{LazyLock, PoisonError, RwLock};

use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::secrets::{CustomPattern, Redactor};
use crate::text;

/// This variable sets the level. Unlike a flag, it reaches hooks.
const VARIABLE: &str = "STEWARD_LOG";

/// Every log line passes through this redactor, which learns of more secrets as a run goes on.
static REDACTOR: LazyLock<RwLock<Redactor>> = LazyLock::new(|| {
    let known = Redactor::secrets_in_environment();
    RwLock::new(Redactor::new(Vec::new(), known))
});

/// Turns on the log if `verbosity`, the number of `-v` flags, or `STEWARD_LOG` asks for it.
///
/// Each line is handed to `print`.
pub fn init(verbosity: u8, print: fn(&str)) {
    let variable = std::env::var_os(VARIABLE).unwrap_or_default();
    let from_variable = parse_level(&variable.to_string_lossy());
    let from_flags = match verbosity {
        0 => LevelFilter::OFF,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };

    // Whoever set the variable wants a log, even if they misspelled the level.
    let level = from_flags.max(from_variable.unwrap_or(LevelFilter::INFO));
    if level == LevelFilter::OFF {
        return;
    }

    // Other crates' events stay out, as an HTTP client's may hold a token.
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let subscriber = tracing_subscriber::registry()
        .with(own_events)
        .with(LogLayer { print });
    // This fails only if there is a subscriber already, which is as good.
    let _ = tracing::subscriber::set_global_default(subscriber);

    if from_variable.is_none() {
        tracing::warn!("{VARIABLE} should be `info`, `debug` or `off`; steward uses `info`");
    }
}

/// Returns whether the log is on.
pub fn is_on() -> bool {
    LevelFilter::current() != LevelFilter::OFF
}

/// Makes the log mask what a policy's own patterns match, from now on.
pub fn mask_patterns(patterns: &[CustomPattern]) {
    if is_on() {
        let mut redactor = REDACTOR.write().unwrap_or_else(PoisonError::into_inner);
        redactor.add_patterns(patterns);
    }
}

/// Makes the log mask the secrets that a run has found, beside those of the environment.
pub fn mask_values(values: impl IntoIterator<Item = Vec<u8>>) {
    if is_on() {
        let values = values.into_iter().chain(Redactor::secrets_in_environment());
        let mut redactor = REDACTOR.write().unwrap_or_else(PoisonError::into_inner);
        redactor.set_known_values(values);
    }
}

/// Reads the value of `STEWARD_LOG`. The numbers count as that many `-v` flags.
fn parse_level(value: &str) -> Option<LevelFilter> {
    match value.trim().to_lowercase().as_str() {
        "" | "0" | "off" => Some(LevelFilter::OFF),
        "error" | "warn" | "warning" => Some(LevelFilter::WARN),
        "1" | "info" => Some(LevelFilter::INFO),
        "2" | "debug" | "trace" => Some(LevelFilter::DEBUG),
        _ => None,
    }
}

/// `LogLayer` prints each event as one redacted line.
#[derive(Debug)]
struct LogLayer {
    print: fn(&str),
}

impl<S: Subscriber> Layer<S> for LogLayer {
    fn on_event(&self, event: &Event<'_>, _context: Context<'_, S>) {
        let mut message = String::new();
        // Writing to a string cannot fail.
        let _ = DefaultFields::new().format_fields(Writer::new(&mut message), event);

        let redactor = REDACTOR.read().unwrap_or_else(PoisonError::into_inner);
        (self.print)(&format_line(*event.metadata().level(), &message, &redactor));
    }
}

fn format_line(level: Level, message: &str, redactor: &Redactor) -> String {
    let level = level.as_str().to_lowercase();
    let message = text::printable(&redactor.redact(message));
    format!("steward: {level}: {message}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_level_is_read_as_people_type_it() {
        assert_eq!(parse_level(""), Some(LevelFilter::OFF));
        assert_eq!(parse_level("1"), Some(LevelFilter::INFO));
        assert_eq!(parse_level(" Info\r"), Some(LevelFilter::INFO));
        assert_eq!(parse_level("TRACE"), Some(LevelFilter::DEBUG));
        assert_eq!(parse_level("loud"), None);
    }

    #[test]
    fn a_line_is_redacted_and_stays_one_line() {
        let redactor = Redactor::new(Vec::new(), [b"open-sesame".to_vec()]);

        let line = format_line(Level::INFO, "ran x\n--pass open-sesame", &redactor);

        assert!(line.starts_with("steward: info: ran x"), "{line}");
        assert!(line.ends_with("--pass [redacted]\n"), "{line}");
        assert_eq!(line.lines().count(), 1);
    }
}
