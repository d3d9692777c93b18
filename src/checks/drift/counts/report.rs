//! Words the finding for a wrong count, and makes its fix.

use std::ops::Range;

use super::repair::Treatment;
use crate::analysis::timeline::Proof;
use crate::checks::drift::claims::Claim;
use crate::checks::drift::codes;
use crate::checks::outcome::Origin;
use crate::config::FILE;
use crate::finding::{Cause, Finding, Fix, Severity, SourceLine};
use crate::fs::path::RepoPath;

/// A `WrongCount` is a claim that is reported.
pub struct WrongCount {
    /// This identifies the claim in any version of its file, and is hashed into the fingerprint.
    pub key: String,
    /// This is what the file states.
    pub claim: Claim,
    /// This is what the claim was compared with.
    pub counted: Counted,
    /// This says whether the claim is wrong in a published tree too.
    pub origin: Origin,
    /// This is the number that the claim should state.
    pub actual: usize,
    /// This says whether that number is sure enough to be written.
    pub is_sure: bool,
    /// This names the commit that made the claim wrong, if it was once right.
    pub proof: Option<Proof>,
}

/// `Counted` says what a claim was compared with.
#[derive(Debug, PartialEq, Eq)]
pub enum Counted {
    /// It was compared with a `[[count]]`.
    Declared,
    /// It was compared with the inventory.
    Inventory {
        /// Only this folder was counted, if there is one.
        folder: Option<RepoPath>,
        /// This many more of the kind are deprecated.
        deprecated: usize,
        /// This says whether the inventory ever bore out the claim's line, with any number.
        was_ever_right: bool,
    },
    /// It was compared with the files or folders in this folder.
    Folder(RepoPath),
    /// It was compared with the entries of the list or table that it introduces.
    List,
}

/// Returns the finding for `wrong`.
pub fn finding(wrong: &WrongCount, treatment: &Treatment) -> Finding {
    let WrongCount { claim, actual, .. } = wrong;
    let stated = stated_count(claim);

    // The `[[count]]` is more likely out of date than the docs, so no fix writes a zero.
    if wrong.counted == Counted::Declared && *actual == 0 {
        let message = format!("says {stated}, and their [[count]] in {FILE} finds none");
        let help = format!("correct that [[count]] in {FILE}, or remove the claim");
        return finding_with(wrong, message, help);
    }

    let mut message = format!("says {stated}; {}", truth(wrong));
    if let Some(proof) = &wrong.proof {
        message += &format!(" (it went stale {proof})");
    }

    let mut finding = finding_with(wrong, message, help(*actual, treatment));
    if let Treatment::Rewrite(spans) = treatment {
        let fixes = spans.iter().map(|span| fix(claim, span, *actual));
        finding.fixes.extend(fixes);
    }
    finding
}

/// Returns how many there are, such as "there are 7 in src/tools".
fn truth(wrong: &WrongCount) -> String {
    let actual = wrong.actual;
    let verb = if actual == 1 { "is" } else { "are" };
    let mut truth = format!("there {verb} {actual}");

    match &wrong.counted {
        Counted::Declared => {}
        Counted::Inventory {
            folder, deprecated, ..
        } => {
            if let Some(folder) = folder {
                truth += &format!(" in {folder}");
            }
            // Deprecated components are mentioned where they explain the difference.
            if *deprecated > 0 && actual + deprecated == wrong.claim.phrase.number {
                truth += &format!(", and {deprecated} deprecated");
            }
        }
        Counted::Folder(folder) => truth += &format!(" in {folder}"),
        Counted::List => truth += " listed below",
    }
    truth
}

/// Returns what to write, and what else must change with it.
fn help(actual: usize, treatment: &Treatment) -> String {
    let rest = match treatment {
        Treatment::Rewrite(_) => String::new(),
        Treatment::Unsure => ", if it is meant to count them all".into(),
        Treatment::Wording => ", and make the wording agree".into(),
        Treatment::Names => ", and correct the list of names that follows it".into(),
        Treatment::Anchor => ", and correct the links to this heading".into(),
        Treatment::Repeated => ", wherever this line states it".into(),
        Treatment::Dependents => ", and check the figures beside it that may depend on it".into(),
        Treatment::Total { line } => format!(", and correct the total on line {line}"),
        Treatment::Sum {
            first_line,
            last_line,
        } if first_line == last_line => ", and make the sum on this line add up".into(),
        Treatment::Sum {
            first_line,
            last_line,
        } => format!(", and make the sum on lines {first_line} to {last_line} add up"),
    };
    format!("change the number to {actual}{rest}")
}

fn finding_with(wrong: &WrongCount, message: String, help: String) -> Finding {
    let severity = if wrong.counted == Counted::Declared {
        Severity::Error
    } else {
        Severity::Warning
    };
    let claim = &wrong.claim;
    let mut finding = Finding::new(codes::COUNT, wrong.key.as_bytes(), message, help)
        .with_severity(severity)
        .at(&claim.path, Some(claim.line_number));

    // A list that is miscounted has nothing to do with any other page.
    if wrong.counted != Counted::List {
        finding = finding.caused_by(Cause::Count {
            noun: claim.phrase.noun.clone(),
            actual: wrong.actual,
        });
    }

    // A claim that wraps holds the next line too.
    let line = claim.line.lines().next().unwrap_or_default();
    finding.source_line = SourceLine::new(line, Some(claim.phrase.digits.clone()));
    finding
}

/// Returns what `claim` says, such as "1 skill" or "10 or more skills".
fn stated_count(claim: &Claim) -> String {
    let number = claim.written_number();
    let noun = &claim.phrase.noun;

    if claim.phrase.is_lower_bound {
        format!("{number} or more {noun}s")
    } else if claim.phrase.number == 1 {
        format!("{number} {noun}")
    } else {
        format!("{number} {noun}s")
    }
}

/// Returns the fix that replaces `digits` in the claim's line, and keeps a thousands separator.
fn fix(claim: &Claim, digits: &Range<usize>, actual: usize) -> Fix {
    let before = &claim.line[digits.clone()];
    let after = if before.contains(',') && actual >= 1000 {
        format!("{},{:03}", actual / 1000, actual % 1000)
    } else {
        actual.to_string()
    };

    Fix::Text {
        path: claim.path.clone(),
        line: claim.line_number,
        lead: claim.line[..digits.start].into(),
        before: before.into(),
        after,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::drift::claims::read_sample;

    fn claim(text: &str) -> Claim {
        read_sample("README.md", text).unwrap().remove(0)
    }

    #[test]
    fn a_claim_is_quoted_as_it_is_written() {
        for (text, expected) in [
            ("It has 1 skill.", "1 skill"),
            ("It has six subagents.", "six agents"),
            ("It has 10+ skills.", "10 or more skills"),
        ] {
            assert_eq!(stated_count(&claim(text)), expected);
        }
    }

    #[test]
    fn a_fix_keeps_a_thousands_separator() {
        for (text, actual, expected) in [
            ("1,200 skills", 1005, "1,005"),
            ("1,200 skills", 999, "999"),
            ("1200 skills", 1005, "1005"),
        ] {
            let claim = claim(text);

            let fix = fix(&claim, &claim.phrase.digits, actual);

            assert!(matches!(fix, Fix::Text { after, .. } if after == expected));
        }
    }
}
