//! The form for an agent: code, place and fix, within every host's limit on context.

use crate::engine::Report;
use crate::finding::Finding;
use crate::text::{printable, shorten};

/// In bytes. The smallest host takes 10,000.
const BUDGET: usize = 4000;
const OUTPUT_LINES: usize = 12;

pub fn render(report: &Report, is_shown: impl Fn(&Finding) -> bool) -> String {
    let gaps = report
        .checks
        .iter()
        .filter_map(|check| check.status.gaps().first());
    let mut entries: Vec<_> = gaps
        .map(|gap| format!("- could not check: {}", printable(&shorten(gap, 400))))
        .collect();
    entries.dedup();
    entries.extend(
        report
            .findings
            .iter()
            .filter(|finding| is_shown(finding))
            .map(entry),
    );
    let mut spent = 0;
    let fitting = entries.iter().take_while(|entry| {
        spent += entry.len();
        spent <= BUDGET
    });
    let shown = fitting.count().max(1).min(entries.len());
    let rest = (shown < entries.len()).then(|| {
        format!(
            "- and {} more; `steward check` lists them",
            entries.len() - shown
        )
    });
    entries
        .into_iter()
        .take(shown)
        .chain(rest)
        .collect::<Vec<_>>()
        .join("\n")
}

fn entry(finding: &Finding) -> String {
    let line = |text: &str| printable(&shorten(text, 400));
    let commands = if finding.commands.is_empty() {
        String::new()
    } else {
        format!(": `{}`", line(&finding.commands.join(" && ")))
    };
    let output: Vec<_> = finding
        .output
        .iter()
        .flat_map(|output| output.lines())
        .collect();
    let tail: String = output[output.len().saturating_sub(OUTPUT_LINES)..]
        .iter()
        .map(|text| format!("\n  | {}", printable(&shorten(text, 120))))
        .collect();
    let heading = format!("{} {}", finding.code, line(&super::text::place(finding)));
    format!(
        "- {}: {}{tail}\n  fix: {}{commands}",
        heading.trim_end(),
        line(&finding.message),
        line(&finding.help)
    )
}
