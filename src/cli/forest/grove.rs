//! `steward grove`: other checks' findings, as answers to a few questions.

use anyhow::{Result, bail};
use serde_json::json;

use super::{Telling, scope_of};
use crate::engine::{self, Options, Verdict};
use crate::finding::{Finding, Severity, covers};
use crate::forestry::records::Records;
use crate::repo::Repo;
use crate::report::sheet::Sheet;
use crate::report::{json, text};
use crate::scope::Kind;

/// Each with the checks and codes that answer it.
const QUESTIONS: [(&str, &[&str]); 5] = [
    ("Is new growth connected?", &["grove/unconnected"]),
    ("Did a removal leave gaps?", &["grove/gap", "grove/orphan"]),
    ("Did the docs follow the code?", &["rules/coupling", "grove/docs"]),
    (
        "Do counts, references, the archive and the state agree?",
        &["grove/records", "drift", "links", "skills/deprecated", "rules/no-match", "rules/out-of-sync"],
    ),
    ("Did the work keep to its prescription?", &["grove/prescription"]),
];
/// From this many findings, small as each may be, it needs attention.
const MANY: usize = 5;
const NEXT_STEPS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The change that B adds to A. By default: the whole repository, with unpushed work as the change
    #[arg(value_name = "A..B")]
    range: Option<String>,

    /// Record this report in forestry-state.json
    #[arg(long)]
    record: bool,

    #[command(flatten)]
    pub telling: Telling,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let scope = scope_of(&mut repo, args.range.as_deref())?;
    let names: Vec<_> = QUESTIONS.iter().flat_map(|(_, names)| *names).map(|name| (*name).to_owned()).collect();
    let mut options = Options::choosing(&names, &[]);
    options.all = scope.kind != Kind::Range;
    let mut report = engine::judge(&repo, &scope, &options)?;
    if let Some(gap) = report.checks.iter().find_map(|check| check.status.gaps().first()) {
        bail!("not everything could be read: {gap}");
    }
    let question = |finding: &Finding| {
        QUESTIONS.iter().position(|(_, names)| names.iter().any(|name| covers(name, &finding.code)))
    };
    let is_grave =
        |finding: &Finding| finding.severity == Severity::Error || matches!(&*finding.code, "grove/gap" | "links/hook");
    report.findings.sort_by_key(|finding| (!is_grave(finding), question(finding), finding.check() != "grove"));
    let findings = &report.findings;
    let coherence = match findings.len() {
        0 => "coherent",
        1..MANY if !findings.iter().any(is_grave) => "mostly coherent",
        _ => "needs attention",
    };

    let mut records = args.record.then(|| args.telling.open(&repo, true)).transpose()?;
    // A damaged state is among the findings already.
    let prescription = Records::open(&repo, false).ok().and_then(|records| records.state.prescription());
    let mut sheet = Sheet::new(format!("Grove: {coherence}"));
    for (index, (asked, _)) in QUESTIONS.iter().enumerate() {
        let mut lines: Vec<_> = findings
            .iter()
            .filter(|finding| question(finding) == Some(index))
            .map(|finding| format!("{}: {}", text::site(finding), finding.message))
            .collect();
        let is_about_prescription = index + 1 == QUESTIONS.len();
        lines.extend(
            (lines.is_empty() && (!is_about_prescription || prescription.is_some())).then(|| "nothing found".into()),
        );
        lines.extend(
            prescription
                .iter()
                .filter(|_| is_about_prescription)
                .map(|one| format!("for you to judge: \"{}\" is done when {}", one.what, one.done_when)),
        );
        sheet.section(*asked, lines);
    }
    sheet.section("Notes", report.notes.clone());
    let mut next: Vec<_> =
        findings.iter().take(NEXT_STEPS).map(|finding| format!("{}: {}", text::site(finding), finding.help)).collect();
    next.dedup();
    next.push("log the session with `steward forest mycelium record TYPE`".into());
    sheet.section("Next steps", next.clone());
    if let Some(records) = &mut records {
        records.state.stamp("last_grove_run");
        records.state.note(&format!("grove: {coherence}"));
    }
    let fields = json!({ "coherence": coherence, "findings": json!(json::value(&report))["findings"], "notes": report.notes, "prescription": prescription, "next_steps": next });
    args.telling.finish(&repo, records, sheet, fields)
}
