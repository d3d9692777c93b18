//! A probe is a question that may take only so long to answer.

use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::now;
use super::storable::storable;

/// A `Probe` has the fields that the state stores.
///
/// It does not derive `Debug`, because it holds text from a file that anyone can edit.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Probe {
    /// The question also identifies the probe while it is open.
    pub question: String,
    /// This says how long it may take, such as `30m`.
    pub time_box: String,
    /// This is the time at which the question was last asked.
    pub started: String,
    /// This is the time at which the finding was recorded.
    pub finished: Option<String>,
    /// This is the answer. A probe is open until it has one.
    pub finding: Option<String>,
}

impl Probe {
    /// Makes a probe from what a user typed. It starts now, and with a `finding` it ends now too.
    pub fn new(question: &str, time_box: Duration, finding: Option<&str>) -> Result<Self> {
        ensure!(
            !question.trim().is_empty(),
            "QUESTION is empty; ask one that a yes or a no can answer"
        );
        ensure!(
            finding.is_none_or(|text| !text.trim().is_empty()),
            "--finding is empty; say what was learnt"
        );

        Ok(Self {
            question: storable(question),
            time_box: humantime::format_duration(time_box).to_string(),
            started: now(),
            finished: finding.is_some().then(now),
            finding: finding.map(storable),
        })
    }

    /// Returns whether the probe has taken, or took, longer than its time box.
    pub fn is_overrun(&self) -> bool {
        let Ok(time_box) = humantime::parse_duration(&self.time_box) else {
            return false;
        };
        self.seconds_taken()
            .is_some_and(|taken| taken > time_box.as_secs())
    }

    /// Returns `None` if the record does not tell.
    fn seconds_taken(&self) -> Option<u64> {
        let start: Timestamp = self.started.parse().ok()?;
        let end: Timestamp = match (&self.finished, &self.finding) {
            (Some(finished), _) => finished.parse().ok()?,
            (None, None) => Timestamp::now(),
            (None, Some(_)) => return None,
        };
        u64::try_from(end.as_second() - start.as_second()).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn old_probe(finished: Option<&str>, finding: Option<&str>) -> Probe {
        Probe {
            question: "Cache?".into(),
            time_box: "1h".into(),
            started: "2001-01-01T00:00:00Z".into(),
            finished: finished.map(str::to_owned),
            finding: finding.map(str::to_owned),
        }
    }

    #[test]
    fn a_probe_is_overrun_only_after_its_time_box() {
        assert!(old_probe(None, None).is_overrun());
        assert!(old_probe(Some("2001-01-01T01:00:01Z"), Some("no")).is_overrun());
        assert!(!old_probe(Some("2001-01-01T01:00:00Z"), Some("no")).is_overrun());
    }

    #[test]
    fn a_probe_whose_end_is_unknown_is_not_overrun() {
        assert!(!old_probe(None, Some("no")).is_overrun());
        assert!(!old_probe(Some("later"), Some("no")).is_overrun());
    }

    #[test]
    fn a_blank_question_or_finding_is_refused() {
        assert!(Probe::new("", Duration::ZERO, None).is_err());
        assert!(Probe::new("Why?", Duration::ZERO, Some(" ")).is_err());
    }
}
