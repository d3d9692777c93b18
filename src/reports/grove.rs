//! The grove report sorts several checks' findings into answers to a few questions about a change.

use std::collections::HashSet;
use std::fmt;

use anyhow::{Result, bail};

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks::{drift, grove, links, rules, skills};
use crate::engine::{self, Options, Report};
use crate::finding::{CheckCodes, Code, Finding, Severity};
use crate::forest::records::Prescription;
use crate::git::Repo;
use crate::scope::{Scope, ScopeKind};

/// These findings are hints, which break nothing whatever severity they are given.
const HINTS: [Code; 3] = [grove::COPY, grove::DOCS, grove::COMPANION];

/// `GroveReport` holds what `steward grove` found. It has no `Debug`, because the prescription is
/// file content.
pub struct GroveReport {
    /// This is the overall result.
    pub coherence: Coherence,
    /// This is the engine's report, with the most serious findings first.
    pub report: Report,
    /// This is the prescription that is recorded in the checked tree.
    pub prescription: Option<Prescription>,
}

impl GroveReport {
    /// Runs every check that answers a question. It fails if one of them cannot finish.
    pub fn run(repo: &Repo, scope: &Scope) -> Result<Self> {
        let mut report = engine::check(repo, scope, &engine_options(scope))?;
        for check in &report.checks {
            if let Some(gap) = check.status.gaps().first() {
                bail!("not everything could be read: {gap}");
            }
        }

        // Another check makes a note of what it doubts, and that is no item for a reviewer.
        let is_own = |finding: &Finding| finding.check() == grove::CODES.name;
        report
            .findings
            .retain(|one| one.severity != Severity::Note || is_own(one));

        let all = report.findings.clone();
        drop_repeated_hints(&mut report.findings, &all);
        report.findings.sort_by_key(|finding| {
            (
                finding.is_pre_existing,
                !is_serious(finding),
                question(finding),
                !is_own(finding),
            )
        });
        let findings: Vec<&Finding> = report.findings.iter().collect();
        let coherence = coherence(&findings);

        let mut prescription = None;
        if let Some(tip) = Tip::all(&Analysis::new(repo), scope)?.pop() {
            if tip.bases.is_empty() {
                report.notes.push(
                    "nothing here is published, so every file counts as new; \
                     give `A..B` to check one change"
                        .to_owned(),
                );
            }
            prescription = grove::recorded_prescription(&tip)?;
        }

        Ok(Self {
            coherence,
            report,
            prescription,
        })
    }
}

/// `Coherence` says how well a change leaves the repository fitting together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coherence {
    /// There are no findings.
    Coherent,
    /// There are findings, but the change broke nothing.
    MostlyCoherent,
    /// The change broke something.
    NeedsAttention,
}

impl Coherence {
    /// Returns the words that reports, JSON and the state's notes use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Coherent => "coherent",
            Self::MostlyCoherent => "mostly coherent",
            Self::NeedsAttention => "needs attention",
        }
    }
}

impl fmt::Display for Coherence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// `Question` is one of the questions that the report answers. They are ordered as the report lists
/// them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// Something should refer to each new file.
    NewFiles,
    /// A removal should leave no broken reference and no orphan.
    Removals,
    /// New code should not repeat what is there.
    Copies,
    /// The docs, and any other files that usually do, should change with the code.
    Docs,
    /// Counts, references and the records should agree with the tree.
    Agreement,
    /// The change should keep to the files that were planned.
    Prescription,
}

impl Question {
    /// This lists every question, in order.
    pub const ALL: [Self; 6] = [
        Self::NewFiles,
        Self::Removals,
        Self::Copies,
        Self::Docs,
        Self::Agreement,
        Self::Prescription,
    ];

    /// Returns the question as the report asks it.
    pub fn text(self) -> &'static str {
        match self {
            Self::NewFiles => "Is new growth connected?",
            Self::Removals => "Did a removal leave gaps?",
            Self::Copies => "Does new code repeat what was there?",
            Self::Docs => "Did the docs and related files follow?",
            Self::Agreement => "Do counts, references, the archive and the state agree?",
            Self::Prescription => "Did the work keep to its prescription?",
        }
    }

    /// Returns the checks and codes whose findings answer the question.
    fn sources(self) -> &'static [AnswerSource] {
        use AnswerSource::{Check, Code};

        match self {
            Self::NewFiles => const { &[Code(grove::UNCONNECTED)] },
            Self::Removals => const { &[Code(grove::GAP), Code(grove::ORPHAN)] },
            Self::Docs => {
                const {
                    &[
                        Code(rules::codes::COUPLING),
                        Code(grove::DOCS),
                        Code(grove::COMPANION),
                    ]
                }
            }
            Self::Copies => const { &[Code(grove::COPY)] },
            Self::Agreement => {
                const {
                    &[
                        Code(grove::RECORDS),
                        Check(drift::codes::CODES),
                        Check(links::codes::CODES),
                        Code(skills::codes::DEPRECATED),
                        Code(rules::codes::NO_MATCH),
                        Code(rules::codes::OUT_OF_SYNC),
                    ]
                }
            }
            Self::Prescription => const { &[Code(grove::PRESCRIPTION)] },
        }
    }
}

/// Returns the question that `finding` answers, or `None` if it is no part of the report.
pub fn question(finding: &Finding) -> Option<Question> {
    Question::ALL.into_iter().find(|question| {
        let mut names = question.sources().iter().map(AnswerSource::name);
        names.any(|name| finding.code.is_covered_by(name))
    })
}

/// Returns the overall result for `findings`.
pub fn coherence(findings: &[&Finding]) -> Coherence {
    if findings.is_empty() {
        Coherence::Coherent
    } else if findings.iter().copied().any(is_serious) {
        Coherence::NeedsAttention
    } else {
        Coherence::MostlyCoherent
    }
}

/// `AnswerSource` says where the answers to a question come from.
#[derive(Debug)]
enum AnswerSource {
    Check(CheckCodes),
    Code(Code),
}

impl AnswerSource {
    /// Returns the name that `--only` takes.
    fn name(&self) -> &str {
        match self {
            Self::Check(check) => check.name,
            Self::Code(code) => code.as_str(),
        }
    }
}

fn engine_options(scope: &Scope) -> Options {
    let names: Vec<String> = Question::ALL
        .into_iter()
        .flat_map(Question::sources)
        .map(|source| source.name().to_owned())
        .collect();

    let mut options = Options::from_flags(&names, &[]);
    options.all = scope.kind != ScopeKind::Range;
    options
}

/// Returns whether the change brings `finding`, and it is an error or means that something no
/// longer runs.
fn is_serious(finding: &Finding) -> bool {
    if finding.is_pre_existing || HINTS.contains(&finding.code) {
        return false;
    }
    finding.severity == Severity::Error
        || finding.code == grove::GAP
        || finding.code == links::codes::HOOK
}

/// Drops each of the `findings` that hints at a file left behind, if one of `others` says the same.
pub fn drop_repeated_hints(findings: &mut Vec<Finding>, others: &[Finding]) {
    let says_the_same = [
        drift::codes::INDEX,
        drift::codes::VERSION,
        rules::codes::OUT_OF_SYNC,
    ];

    let mut reported = HashSet::new();
    for finding in others {
        if !finding.is_pre_existing && says_the_same.contains(&finding.code) {
            reported.extend(finding.paths().cloned());
        }
    }

    findings.retain(|finding| {
        let is_about_companion = [grove::DOCS, grove::COMPANION].contains(&finding.code);
        !is_about_companion || !finding.paths().all(|path| reported.contains(path))
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::deadwood;

    fn finding(code: Code) -> Finding {
        Finding::new(code, b"", String::new(), String::new())
    }

    #[test]
    fn a_finding_answers_the_question_of_its_code_or_its_check() {
        let cases = [
            (grove::UNCONNECTED, Some(Question::NewFiles)),
            (grove::ORPHAN, Some(Question::Removals)),
            (rules::codes::COUPLING, Some(Question::Docs)),
            (links::codes::HOOK, Some(Question::Agreement)),
            (grove::PRESCRIPTION, Some(Question::Prescription)),
            (deadwood::SUSPECT, None),
        ];
        for (code, expected) in cases {
            assert_eq!(question(&finding(code.clone())), expected, "{code}");
        }
    }

    #[test]
    fn every_code_of_the_grove_check_answers_a_question() {
        for code in grove::CODES.codes() {
            assert!(question(&finding(code.clone())).is_some(), "{code}");
        }
    }

    #[test]
    fn hints_and_old_findings_never_need_attention() {
        let mut hint = finding(grove::COPY);
        hint.severity = Severity::Error;
        let mut old = finding(links::codes::HOOK);
        old.is_pre_existing = true;

        assert_eq!(coherence(&[]), Coherence::Coherent);
        assert_eq!(coherence(&[&hint; 20]), Coherence::MostlyCoherent);
        assert_eq!(coherence(&[&old; 20]), Coherence::MostlyCoherent);
    }

    #[test]
    fn one_serious_finding_needs_attention() {
        for code in [grove::GAP, links::codes::HOOK, rules::codes::OUT_OF_SYNC] {
            assert_eq!(coherence(&[&finding(code)]), Coherence::NeedsAttention);
        }
    }
}
