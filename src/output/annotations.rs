//! Workflow commands: those that steward gives, and those that users' text must not.

use crate::engine::Report;
use crate::finding::{Finding, Severity};
use crate::text::{printable, shorten};

/// The runner shows this many of each level from one step.
const MOST_OF_A_LEVEL: usize = 10;
/// It cuts a message at 4,096 characters.
const LONGEST_MESSAGE: usize = 3000;

/// The runner obeys a line that opens with `::`, and `##[` anywhere.
pub fn inert(log: &str) -> String {
    let line = |line: &str| {
        if line.trim_start().starts_with("::") {
            line.replacen("::", "\\::", 1)
        } else {
            line.to_owned()
        }
    };
    log.replace("##[", "## [")
        .split_inclusive(['\n', '\r'])
        .map(line)
        .collect()
}

fn data(text: &str) -> String {
    printable(&shorten(text, LONGEST_MESSAGE))
        .replace("##[", "## [")
        .replace('%', "%25")
}

fn command(
    severity: Severity,
    properties: &[(&str, Option<String>)],
    lines: &[&str],
) -> (Severity, String) {
    let level = if severity == Severity::Note {
        "notice"
    } else {
        severity.name()
    };
    let property = |(key, value): &(&str, Option<String>)| {
        Some(format!(
            "{key}={}",
            data(value.as_ref()?)
                .replace(':', "%3A")
                .replace(',', "%2C")
        ))
    };
    let properties: Vec<_> = properties.iter().filter_map(property).collect();
    let lines: Vec<_> = lines.iter().map(|line| data(line)).collect();
    (
        severity,
        format!(
            "::{level} {}::{}\n",
            properties.join(","),
            lines.join("%0A")
        ),
    )
}

fn of_finding(finding: &Finding) -> (Severity, String) {
    let properties = [
        ("file", finding.path.as_ref().map(ToString::to_string)),
        ("line", finding.line.map(|line| line.to_string())),
        ("title", Some(finding.code.to_string())),
    ];
    command(
        finding.severity,
        &properties,
        &[&finding.message, &format!("Fix: {}", finding.whole_help())],
    )
}

/// What stopped the run or troubled it comes first, then the gravest findings. All of them are redacted already.
pub fn render(report: Option<&Report>, faults: &[String], warnings: &[String]) -> String {
    let own = |severity, title: &'static str| {
        move |said: &String| command(severity, &[("title", Some(title.into()))], &[said])
    };
    let gaps = faults
        .iter()
        .chain(report.iter().flat_map(|report| report.gaps()))
        .map(own(Severity::Error, "steward could not check"));
    let findings = report
        .iter()
        .flat_map(|report| &report.findings)
        .map(of_finding);
    let mut given = [0; 3];
    let all = gaps
        .chain(warnings.iter().map(own(Severity::Warning, "steward")))
        .chain(findings);
    all.filter_map(|(severity, command)| {
        given[severity as usize] += 1;
        (given[severity as usize] <= MOST_OF_A_LEVEL).then_some(command)
    })
    .collect()
}
