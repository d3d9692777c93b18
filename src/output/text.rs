//! The form for a person in a hurry: one line when all is well.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use crate::engine::{Report, Status, Verdict};
use crate::finding::{Finding, Severity};
use crate::scope::{Kind, short_name};
use crate::text::{count, printable};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

const SHOWN_FINDINGS: usize = 200;
const SHOWN_GAPS: usize = 10;

/// With colour codes, which the stream that prints it drops unless it is a terminal.
pub fn render(report: &Report) -> String {
    let mut lines: Vec<_> = report
        .findings
        .iter()
        .take(SHOWN_FINDINGS)
        .map(entry)
        .collect();
    let unshown = report.findings.len().saturating_sub(SHOWN_FINDINGS);
    lines
        .extend((unshown > 0).then(|| {
            format!("… and {unshown} more; `steward check --format json` lists them all")
        }));
    let gaps = report.gaps();
    lines.extend(
        gaps.iter()
            .take(SHOWN_GAPS)
            .map(|gap| format!("{RED}could not check{RED:#}: {}", printable(gap))),
    );
    lines.extend((gaps.len() > SHOWN_GAPS).then(|| {
        format!(
            "… and {} more; `--format json` lists them all",
            gaps.len() - SHOWN_GAPS
        )
    }));

    let is_quiet = lines.is_empty();
    let mut skipped: Vec<(&str, Vec<&str>)> = Vec::new();
    for check in &report.checks {
        let Status::Skipped(skip) = &check.status else {
            continue;
        };
        if skip.is_notable {
            match skipped
                .iter_mut()
                .find(|(reason, _)| *reason == skip.reason)
            {
                Some((_, names)) => names.push(check.name),
                None => skipped.push((&skip.reason, vec![check.name])),
            }
        }
    }
    let asides = skipped
        .iter()
        .map(|(reason, names)| format!("skipped {} ({reason})", names.join(", ")))
        .chain(report.notes.iter().cloned());
    let mut last = vec![summary(report)];
    if is_quiet {
        last.extend(asides.map(|aside| printable(&aside)));
    } else {
        lines.extend(asides.map(|aside| format!("{DIM}{}{DIM:#}", printable(&aside))));
    }
    last.extend((report.accepted > 0).then(|| format!("{} accepted", report.accepted)));
    last.extend(report.pre_existing.map(|old| match old {
        0 => "no old findings".to_owned(),
        _ => format!(
            "{} (`--all` shows {})",
            count(old, "old finding"),
            if old == 1 { "it" } else { "them" }
        ),
    }));
    lines.push(last.join("; "));
    lines.join("\n") + "\n"
}

fn summary(report: &Report) -> String {
    let tally = |severity: Severity| {
        let number = report
            .findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count();
        (number > 0).then(|| count(number, severity.name()))
    };
    let tallies: Vec<_> = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter_map(tally)
        .collect();
    let passed: Vec<_> = report
        .checks
        .iter()
        .filter(|check| matches!(check.status, Status::Passed))
        .map(|check| check.name)
        .collect();
    let subject = printable(&report.subject);
    let stopped = match report.kind {
        Kind::Push => "push blocked",
        Kind::Message => "commit refused",
        _ => "failed",
    };
    let (style, word) = match report.verdict() {
        Verdict::Pass if report.kind == Kind::LastCommit => (YELLOW, "committed"),
        Verdict::Pass => (GREEN, "ok"),
        Verdict::Fail => (RED, stopped),
        Verdict::Incomplete if report.kind == Kind::Push => (RED, "push blocked, could not check"),
        Verdict::Incomplete => (RED, "could not check"),
    };
    let detail = match (&tallies[..], &passed[..]) {
        ([], [_, ..]) if report.verdict() == Verdict::Pass => {
            format!("{subject} ({})", passed.join(", "))
        }
        ([], _) => subject,
        _ => format!("{} in {subject}", tallies.join(" and ")),
    };
    format!("steward: {style}{word}{style:#}: {detail}")
}

fn entry(finding: &Finding) -> String {
    let style = match finding.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => BOLD,
    };
    let place = printable(&place(finding));
    let mut text = format!(
        "{style}{}{style:#} {BOLD}{}{BOLD:#} {place}",
        finding.severity.name(),
        finding.code
    )
    .trim_end()
    .to_owned();
    let _ = writeln!(text, "\n  {}", printable(&finding.message));
    for line in finding.output.iter().flat_map(|output| output.lines()) {
        let _ = writeln!(text, "  {DIM}|{DIM:#} {}", printable(line));
    }
    let _ = writeln!(
        text,
        "  {BOLD}fix:{BOLD:#} {}{}",
        printable(&finding.help),
        if finding.commands.is_empty() { "" } else { ":" }
    );
    for command in &finding.commands {
        let _ = writeln!(text, "    {}", printable(command));
    }
    if matches!(finding.check(), "secrets" | "files") {
        let _ = writeln!(
            text,
            "  {DIM}or, if it is harmless: steward allow {} --reason \"...\"{DIM:#}",
            finding.fingerprint
        );
    }
    text
}

/// Its file and line.
pub fn site(finding: &Finding) -> String {
    finding
        .path
        .as_ref()
        .map(|path| {
            format!(
                "{path}{}",
                finding
                    .line
                    .map(|line| format!(":{line}"))
                    .unwrap_or_default()
            )
        })
        .unwrap_or_default()
}

pub(super) fn place(finding: &Finding) -> String {
    let place = [
        finding.path.is_some().then(|| site(finding)),
        finding
            .commit
            .as_ref()
            .map(|commit| format!("in {}", &commit[..10])),
        finding
            .reference
            .as_deref()
            .map(|reference| format!("on {}", short_name(reference))),
        finding.in_head.map(|is_in_head| {
            if is_in_head {
                "(still in HEAD)"
            } else {
                "(no longer in HEAD)"
            }
            .to_owned()
        }),
    ];
    place.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
