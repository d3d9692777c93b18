//! SARIF 2.1.0.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::checks;
use crate::config::FILE;
use crate::engine::Report;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::text;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// A viewer reads brackets as a link.
fn message(words: &str) -> Value {
    json!({ "text": if words.contains("](") { words.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]") } else { words.into() } })
}

fn location(path: &RepoPath, line: Option<usize>) -> Value {
    let artifact = json!({ "uri": text::url_path(&path.to_string()), "uriBaseId": "%SRCROOT%" });
    json!({ "physicalLocation": { "artifactLocation": artifact, "region": { "startLine": line.unwrap_or(1) } } })
}

fn result(finding: &Finding) -> Value {
    // Code scanning refuses a result with no place, so one about a commit is put at the policy.
    let path = finding.path.clone().unwrap_or_else(|| RepoPath::new(FILE));
    let others = finding
        .also
        .iter()
        .enumerate()
        .map(|(index, (path, line))| {
            let mut other = location(path, *line);
            other["id"] = index.into();
            other
        });
    json!({
        "ruleId": finding.code.as_str(),
        "level": finding.severity.name(),
        "message": message(&format!("{}\nFix: {}", finding.message, finding.whole_help())),
        "locations": [location(&path, finding.line)],
        "relatedLocations": others.collect::<Vec<_>>(),
        "partialFingerprints": { "steward/v1": finding.fingerprint },
        "properties": { "commit": finding.commit },
    })
}

/// `faults` are why there is no report, if there is none.
pub fn render(report: Option<&Report>, faults: &[String]) -> String {
    let findings = report.map_or(&[][..], |report| &report.findings);
    let gaps: Vec<_> = faults
        .iter()
        .chain(report.iter().flat_map(|report| report.gaps()))
        .collect();
    let rule = |code: &str| {
        let page = checks::catalog().explain(code).unwrap_or_default();
        json!({ "id": code, "shortDescription": { "text": code }, "help": { "text": page, "markdown": page } })
    };
    let rules: Vec<_> = findings
        .iter()
        .map(|finding| finding.code.as_str())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(rule)
        .collect();
    let notifications: Vec<_> = gaps
        .iter()
        .map(|gap| json!({ "level": "error", "message": message(gap) }))
        .collect();
    let run = json!({
        "tool": { "driver": { "name": "steward", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
        "invocations": [{ "executionSuccessful": gaps.is_empty(), "toolExecutionNotifications": notifications }],
        "results": findings.iter().map(result).collect::<Vec<_>>(),
    });
    super::json::pretty(json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}
