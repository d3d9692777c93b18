//! The `## Stage Complete` block with which a subagent ends.

use std::collections::HashMap;
use std::path::Path;

use crate::knowledge::conventions::slug;
use crate::text::{listed, shorten};

const STATUSES: [&str; 3] = ["READY", "BLOCKED", "NEEDS_REVISION"];
const FIELDS: [&str; 5] = ["status", "ready-for-next-stage", "from", "to", "commit"];
const MOST_ARTIFACTS: usize = 500;

#[derive(Default)]
pub struct Stage {
    fields: HashMap<String, String>,
    /// By the first word of the heading.
    sections: HashMap<String, Vec<String>>,
    /// The fields that are given twice, and differently.
    repeated: Vec<String>,
}

/// A handoff's text.
pub fn compose(parts: &[(&str, &str)]) -> String {
    let given = parts.iter().filter(|(_, words)| !words.trim().is_empty());
    given.map(|(label, words)| format!("{label}{}", words.trim())).collect::<Vec<_>>().join("\n")
}

fn says_nothing(line: &str) -> bool {
    let slug = slug(line);
    let opens_with =
        |words: &&str| slug == *words || (slug.starts_with(&format!("{words}-")) && !slug.starts_with("none-of"));
    slug.is_empty() || ["none", "n-a", "nothing", "no-blockers", "no-files", "no-artifacts"].iter().any(opens_with)
}

/// The path that a list's item opens with, if it opens with one.
fn artifact(line: &str) -> Option<&str> {
    let item = line.trim_start().strip_prefix(['-', '*', '+'])?.trim_start().trim_start_matches("**");
    let linked = item.strip_prefix('[').and_then(|item| item.split_once("](")?.1.split(')').next());
    let quoted = item.split('`').nth(1).filter(|code| item.starts_with('`') || code.starts_with('/'));
    let word = linked.or(quoted).or_else(|| {
        item.split_whitespace().find(|word| word.starts_with('/') && word.len() > 1).or(item.split_whitespace().next())
    })?;
    let path = word.trim_end_matches([',', ':', ';', '.', '*']).split('#').next()?;
    let path = path
        .rsplit_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(path, |(path, _)| path);
    let has_suffix = path
        .rsplit_once('.')
        .is_some_and(|(_, suffix)| suffix.starts_with(char::is_alphabetic) && !suffix.contains([' ', '(']));
    ((path.contains('/') || has_suffix) && !path.contains("://") && !path.contains('*') && !says_nothing(item))
        .then_some(path)
}

impl Stage {
    /// The last block of `message`, since an earlier one may be quoted from another agent.
    pub fn find(message: &str) -> Option<Self> {
        let lines: Vec<_> = message.lines().map(str::trim).collect();
        let start = lines.iter().rposition(|line| line.starts_with('#') && slug(line) == "stage-complete")?;
        let depth = |line: &str| line.bytes().take_while(|byte| *byte == b'#').count();
        let (mut stage, mut section) = (Self::default(), None);
        for line in
            lines[start + 1..].iter().take_while(|line| !(1..=depth(lines[start]).min(2)).contains(&depth(line)))
        {
            if depth(line) > 0 {
                section = slug(line).split('-').next().map(str::to_owned);
                stage.sections.entry(section.clone().unwrap_or_default()).or_default();
            } else if let Some(section) = &section {
                stage
                    .sections
                    .entry(section.clone())
                    .or_default()
                    .extend((!line.is_empty() && !line.starts_with("```")).then(|| (*line).to_owned()));
            } else if let Some((key, value)) = line.split_once(':').filter(|(key, _)| FIELDS.contains(&&*slug(key))) {
                let value = value.trim_matches(['*', '`', ' ', '_']).to_owned();
                stage.repeated.extend(
                    stage
                        .fields
                        .insert(slug(key), value.clone())
                        .filter(|earlier| *earlier != value)
                        .map(|_| slug(key)),
                );
            }
        }
        Some(stage)
    }

    pub fn field(&self, key: &str) -> &str {
        self.fields.get(key).map_or("", String::as_str)
    }

    fn section(&self, key: &str) -> String {
        let lines = self.sections.get(key).into_iter().flatten().filter(|line| key == "summary" || !says_nothing(line));
        lines.cloned().collect::<Vec<_>>().join("\n")
    }

    pub fn status(&self) -> String {
        slug(self.field("status")).to_uppercase().replace('-', "_")
    }

    /// What is wrong with it. Relative paths start from one of `folders`.
    pub fn faults(&self, folders: &[&Path]) -> Vec<String> {
        let (status, ready) = (self.status(), slug(self.field("ready-for-next-stage")));
        let is_ready = status == STATUSES[0];
        let lacking =
            [("Status", "status"), ("Ready for next stage", "ready-for-next-stage"), ("From", "from"), ("To", "to")];
        let mut faults: Vec<_> = lacking
            .iter()
            .filter(|(_, key)| self.field(key).is_empty())
            .map(|(name, _)| format!("it has no {name}"))
            .collect();
        faults.extend(self.repeated.iter().map(|key| format!("it gives {key} twice")));
        let checks = [
            (
                !status.is_empty() && !STATUSES.contains(&&*status),
                "its Status is not one of READY, BLOCKED and NEEDS_REVISION",
            ),
            (!["", "yes", "no"].contains(&&*ready), "Ready for next stage is neither yes nor no"),
            (
                STATUSES.contains(&&*status) && ready == if is_ready { "no" } else { "yes" },
                "its Status and Ready for next stage disagree",
            ),
            (self.section("summary").is_empty(), "it has no Summary"),
            (status == "BLOCKED" && self.section("blockers").is_empty(), "it is BLOCKED, and lists no blocker"),
            (is_ready && !self.section("blockers").is_empty(), "it is READY, and lists a blocker"),
        ];
        faults.extend(checks.into_iter().filter(|(is_so, _)| *is_so).map(|(_, fault)| fault.to_owned()));
        let exists = |path: &str| folders.iter().any(|folder| folder.join(path).symlink_metadata().is_ok());
        let is_gone =
            |line: &&String| ["deleted", "removed"].iter().any(|word| slug(line).split('-').any(|own| own == *word));
        let items =
            self.sections.get("artifacts").into_iter().flatten().take(MOST_ARTIFACTS).filter(|line| !is_gone(line));
        // A path with a space in it may not be quoted.
        let missing: Vec<_> = items
            .filter(|line| !exists(line.trim_start_matches(['-', '*', '+', ' '])))
            .filter_map(|line| artifact(line))
            .filter(|path| !exists(path))
            .map(|path| shorten(path, 200))
            .collect();
        faults.extend(
            (!missing.is_empty()).then(|| format!("it lists artifacts that do not exist: {}", listed(&missing))),
        );
        faults
    }

    pub fn as_handoff(&self) -> String {
        let heading = format!("{}, from {} to {}", self.status(), self.field("from"), self.field("to"));
        let [done, next, blockers, artifacts] =
            ["summary", "questions", "blockers", "artifacts"].map(|key| self.section(key));
        compose(&[
            ("", &heading),
            ("Done: ", &done),
            ("Next: ", &next),
            ("Blockers: ", &blockers),
            ("Artifacts: ", &artifacts),
        ])
    }
}
