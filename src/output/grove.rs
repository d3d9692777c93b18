//! Several checks' findings, as answers to a few questions.

use anyhow::{Result, bail};

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks;
use crate::engine::{self, Options, Report};
use crate::finding::{Finding, Severity};
use crate::forest::records::Prescription;
use crate::git::Repo;
use crate::output::sheet::Sheet;
use crate::output::text;
use crate::scope::{Kind, Scope};

/// Each with the checks and codes that answer it.
const QUESTIONS: [(&str, &[&str]); 5] = [
    ("Is new growth connected?", &["grove/unconnected"]),
    ("Did a removal leave gaps?", &["grove/gap", "grove/orphan"]),
    (
        "Did the docs follow the code?",
        &["rules/coupling", "grove/docs"],
    ),
    (
        "Do counts, references, the archive and the state agree?",
        &[
            "grove/records",
            "drift",
            "links",
            "skills/deprecated",
            "rules/no-match",
            "rules/out-of-sync",
        ],
    ),
    (
        "Did the work keep to its prescription?",
        &["grove/prescription"],
    ),
];
/// From this many findings, small as each may be, it needs attention.
const MANY: usize = 5;
const NEXT_STEPS: usize = 5;

pub struct Grove {
    pub coherence: &'static str,
    /// The gravest findings come first.
    pub report: Report,
    /// The one that the judged tree records.
    pub prescription: Option<Prescription>,
    pub next_steps: Vec<String>,
}

pub fn question(finding: &Finding) -> Option<usize> {
    QUESTIONS
        .iter()
        .position(|(_, names)| names.iter().any(|name| finding.code.is_covered_by(name)))
}

fn is_grave(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        || [checks::grove::GAP, checks::links::codes::HOOK].contains(&finding.code)
}

pub fn coherence(findings: &[&Finding]) -> &'static str {
    match findings.len() {
        0 => "coherent",
        1..MANY if !findings.iter().copied().any(is_grave) => "mostly coherent",
        _ => "needs attention",
    }
}

impl Grove {
    pub fn check(repo: &Repo, scope: &Scope) -> Result<Self> {
        let names: Vec<_> = QUESTIONS
            .iter()
            .flat_map(|(_, names)| *names)
            .map(|name| (*name).to_owned())
            .collect();
        let mut options = Options::choosing(&names, &[]);
        options.all = scope.kind != Kind::Range;
        let mut report = engine::check(repo, scope, &options)?;
        if let Some(gap) = report
            .checks
            .iter()
            .find_map(|check| check.status.gaps().first())
        {
            bail!("not everything could be read: {gap}");
        }
        report.findings.sort_by_key(|finding| {
            (
                !is_grave(finding),
                question(finding),
                finding.check() != "grove",
            )
        });
        let findings = &report.findings;
        let coherence = coherence(&findings.iter().collect::<Vec<_>>());
        let mut next: Vec<_> = findings
            .iter()
            .take(NEXT_STEPS)
            .map(|finding| format!("{}: {}", text::site(finding), finding.help))
            .collect();
        next.dedup();
        next.push("log the session with `steward forest mycelium record TYPE`".into());
        let tip = Tip::all(&Analysis::new(repo), scope)?.pop();
        let all_new = "nothing here is published, so every file counts as new; give `A..B` to judge one change";
        report.notes.extend(
            tip.iter()
                .filter(|tip| tip.bases.is_empty())
                .map(|_| all_new.to_owned()),
        );
        let prescription = tip
            .as_ref()
            .map(crate::checks::grove::records)
            .transpose()?
            .and_then(|(state, _)| state.prescription());
        Ok(Self {
            coherence,
            report,
            prescription,
            next_steps: next,
        })
    }

    pub fn sheet(&self) -> Sheet {
        let Self {
            coherence,
            report,
            prescription,
            next_steps,
        } = self;
        let mut sheet = Sheet::new(format!("Grove: {coherence}"));
        for (index, (asked, _)) in QUESTIONS.iter().enumerate() {
            let mut lines: Vec<_> = report
                .findings
                .iter()
                .filter(|finding| question(finding) == Some(index))
                .map(|finding| format!("{}: {}", text::site(finding), finding.message))
                .collect();
            let is_about_prescription = index + 1 == QUESTIONS.len();
            lines.extend(
                (lines.is_empty() && (!is_about_prescription || prescription.is_some()))
                    .then(|| "nothing found".into()),
            );
            lines.extend(
                prescription
                    .iter()
                    .filter(|_| is_about_prescription)
                    .map(|one| {
                        format!(
                            "for you to judge: \"{}\" is done when {}",
                            one.what, one.done_when
                        )
                    }),
            );
            sheet.section(*asked, lines);
        }
        sheet.section("Notes", report.notes.clone());
        sheet.section("Next steps", next_steps.clone());
        sheet
    }
}
