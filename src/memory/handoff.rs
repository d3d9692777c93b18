//! The `## Stage Complete` block with which a subagent ends.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crate::analysis::conventions::{WORDS, slug};
use crate::text::{listed, shorten};

const STATUSES: [&str; 3] = ["READY", "BLOCKED", "NEEDS_REVISION"];
const FIELDS: [&str; 5] = ["status", "ready-for-next-stage", "from", "to", "commit"];
const SECTIONS: [&str; 4] = ["summary", "artifacts", "blockers", "questions"];
const MOST_ARTIFACTS: usize = 500;

#[derive(Default)]
pub struct Stage {
    fields: HashMap<String, String>,
    sections: HashMap<&'static str, Vec<String>>,
    /// The message goes on after it, or gives another status, so it may be quoted from another agent.
    pub is_in_doubt: bool,
    /// The fields that are given twice, and differently.
    repeated: BTreeSet<String>,
}

/// A handoff's text.
pub fn compose(parts: &[(&str, &str)]) -> String {
    let given = parts.iter().filter(|(_, words)| !words.trim().is_empty());
    given
        .map(|(label, words)| format!("{label}{}", words.trim()))
        .collect::<Vec<_>>()
        .join("\n")
}

/// A line less its bullet or number.
fn item(line: &str) -> Option<&str> {
    let numbered = || {
        line.trim_start_matches(|c: char| c.is_ascii_digit())
            .strip_prefix(['.', ')'])
    };
    line.strip_prefix(['-', '*', '+'])
        .or_else(numbered)
        .filter(|rest| rest.starts_with(' '))
        .map(str::trim_start)
}

/// "No blockers found" does, and "No files are closed" does not.
fn says_nothing(line: &str) -> bool {
    let line = item(line).unwrap_or(line);
    let (all, opening) = (
        slug(line),
        slug(
            line.split(['.', ',', ':', ';', '(', '—', '–'])
                .next()
                .unwrap_or_default(),
        ),
    );
    let opening = line
        .split_once(" - ")
        .map(|(start, _)| slug(start))
        .filter(|start| start.len() < opening.len())
        .unwrap_or(opening);
    let has = |text: &str, words: &[&str]| text.split('-').any(|word| words.contains(&word));
    let is_denial = has(&opening, &["none", "no", "nothing", "n"])
        && opening
            .split('-')
            .all(|word| WORDS.memory.denials.has(word));
    all.is_empty()
        || (is_denial
            && !has(
                &all,
                &["but", "except", "however", "besides", "apart", "other"],
            ))
}

/// The path that a list's item names, unless it says that the file was removed.
fn artifact(line: &str) -> Option<&str> {
    let item = item(line)
        .filter(|_| !says_nothing(line))?
        .trim_start_matches("**");
    let is_path = |path: &&str| {
        let suffix = path.rsplit_once('.').map_or("", |(_, suffix)| suffix);
        let has_suffix = suffix.starts_with(char::is_alphabetic) && !suffix.contains([' ', '(']);
        (has_suffix || path.contains('/'))
            && path.contains(char::is_alphabetic)
            && !path.contains("://")
            && !path.contains('*')
    };
    fn bare(word: &str) -> &str {
        let path = word
            .trim_matches(['`', '*'])
            .trim_end_matches([',', ':', ';', '.', '*', '`']);
        let path = path.split('#').next().unwrap_or(path);
        path.rsplit_once(':')
            .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
            .map_or(path, |(path, _)| path)
    }
    // After a label such as `Created:`.
    let labelled = item
        .split_once(": ")
        .filter(|(label, _)| !label.contains(['/', '.']))
        .map(|(_, rest)| rest.trim_start());
    let opening = |text: &'_ str| -> Option<std::ops::Range<usize>> {
        let linked = text
            .strip_prefix('[')
            .and_then(|text| text.split_once("](")?.1.split(')').next());
        let quoted = text
            .strip_prefix('`')
            .and_then(|text| text.split('`').next());
        let path = linked
            .or(quoted)
            .or(text.split_whitespace().next())
            .map(bare)
            .filter(is_path)?;
        item.rfind(path).map(|at| at..at + path.len())
    };
    let absolute = || {
        item.split_whitespace()
            .map(bare)
            .find(|word| word.starts_with('/') && word[1..].contains('/'))
    };
    let path = opening(item)
        .or_else(|| opening(labelled?))
        .map(|span| &item[span])
        .or_else(|| absolute().filter(is_path))?;
    let (before, after) = item.split_once(path)?;
    let is_removal = |words: &str| ["deleted", "removed"].contains(&&*slug(words));
    (!is_removal(before) && !is_removal(after.split([',', ';', ')']).next()?)).then_some(path)
}

/// The section that a heading or a bold label opens, and what follows on its line.
fn section_of(line: &str) -> Option<(&'static str, &str)> {
    let (title, rest) = line.split_once(':').unwrap_or((line, ""));
    let title = slug(title).replace("blocking-issues", "blockers");
    let is_title =
        line.starts_with('#') || (line.starts_with("**") && title.split('-').count() <= 4);
    let named = title
        .split('-')
        .take_while(|word| !["no", "non"].contains(word))
        .find_map(|word| {
            SECTIONS
                .into_iter()
                .find(|name| *name == word || name.strip_suffix('s') == Some(word))
        });
    named
        .filter(|_| is_title)
        .map(|name| (name, rest.trim_matches(['*', ' '])))
}

impl Stage {
    /// The last block of `message`, since an earlier one may be quoted from another agent.
    pub fn find(message: &str) -> Option<Self> {
        let lines: Vec<_> = message
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let is_start = |line: &&str| {
            line.starts_with('#') && (slug(line) + "-").starts_with("stage-complete-")
        };
        let start = lines.iter().rposition(is_start)?;
        let depth = |line: &str| line.bytes().take_while(|byte| *byte == b'#').count();
        let is_fence = |line: &str| line.starts_with("```");
        let is_fenced = lines[..start].iter().filter(|line| is_fence(line)).count() % 2 == 1;
        let is_end = |line: &&str| {
            (is_fenced && is_fence(line))
                || ((1..=depth(lines[start]).min(2)).contains(&depth(line))
                    && section_of(line).is_none())
        };
        let (own, after) = lines[start + 1..].split_at(
            lines[start + 1..]
                .iter()
                .take_while(|line| !is_end(line))
                .count(),
        );
        // The section's name, which is empty for one of no interest, and its heading's depth.
        let (mut stage, mut section) = (Self::default(), None);
        for &line in own.iter().filter(|line| !is_fence(line)) {
            if let Some((name, rest)) = section_of(line) {
                section = Some((name, depth(line)));
                stage
                    .sections
                    .entry(name)
                    .or_default()
                    .extend((!rest.is_empty()).then(|| rest.to_owned()));
            } else if depth(line) > 0
                && section.is_none_or(|(_, own)| own == 0 || depth(line) <= own)
            {
                section = Some(("", depth(line)));
            } else if let Some((name, _)) = section {
                stage
                    .sections
                    .entry(name)
                    .or_default()
                    .push(line.to_owned());
            } else if let Some((key, value)) = line
                .split_once(':')
                .filter(|(key, _)| FIELDS.contains(&&*slug(key)))
            {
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
        let objects = |line: &&str| STATUSES[1..].iter().any(|status| line.contains(status));
        stage.is_in_doubt = after.iter().any(|line| !is_fence(line)) || own.iter().any(objects);
        Some(stage)
    }

    pub fn field(&self, key: &str) -> &str {
        self.fields.get(key).map_or("", String::as_str)
    }

    fn section(&self, key: &str) -> String {
        let lines = self
            .sections
            .get(key)
            .into_iter()
            .flatten()
            .filter(|line| key == "summary" || !says_nothing(line));
        lines.cloned().collect::<Vec<_>>().join("\n")
    }

    pub fn status(&self) -> String {
        slug(self.field("status")).to_uppercase().replace('-', "_")
    }

    /// What is wrong with it. Relative paths start from one of `folders`.
    pub fn faults(&self, folders: &[&Path]) -> Vec<String> {
        let (status, ready) = (self.status(), slug(self.field("ready-for-next-stage")));
        let is_ready = status == STATUSES[0];
        let lacking = [
            ("Status", "status"),
            ("Ready for next stage", "ready-for-next-stage"),
            ("From", "from"),
            ("To", "to"),
        ];
        let mut faults: Vec<_> = lacking
            .iter()
            .filter(|(_, key)| self.field(key).is_empty())
            .map(|(name, _)| format!("it has no {name}"))
            .collect();
        faults.extend(
            self.repeated
                .iter()
                .map(|key| format!("it gives {key} twice")),
        );
        let checks = [
            (
                !status.is_empty() && !STATUSES.contains(&&*status),
                "its Status is not one of READY, BLOCKED and NEEDS_REVISION",
            ),
            (
                !["", "yes", "no"].contains(&&*ready),
                "Ready for next stage is neither yes nor no",
            ),
            (
                STATUSES.contains(&&*status) && ready == if is_ready { "no" } else { "yes" },
                "its Status and Ready for next stage disagree",
            ),
            (self.section("summary").is_empty(), "it has no Summary"),
            (
                status == "BLOCKED" && self.section("blockers").is_empty(),
                "it is BLOCKED, and lists no blocker",
            ),
            (
                is_ready && !self.section("blockers").is_empty(),
                "it is READY, and lists a blocker",
            ),
        ];
        faults.extend(
            checks
                .into_iter()
                .filter(|(is_so, _)| *is_so)
                .map(|(_, fault)| fault.to_owned()),
        );
        let exists = |path: &str| {
            folders
                .iter()
                .any(|folder| folder.join(path).symlink_metadata().is_ok())
        };
        let artifacts = self
            .sections
            .get("artifacts")
            .map_or(&[][..], Vec::as_slice);
        if artifacts.len() > MOST_ARTIFACTS {
            faults.push(format!(
                "it lists more than {MOST_ARTIFACTS} artifacts; name their folders"
            ));
        }
        let items = artifacts.iter().take(MOST_ARTIFACTS);
        // A path with a space in it may not be quoted.
        let missing: Vec<_> = items
            .filter(|line| !exists(line.trim_start_matches(['-', '*', '+', ' '])))
            .filter_map(|line| artifact(line))
            .filter(|path| !exists(path))
            .map(|path| shorten(path, 200))
            .collect();
        faults.extend(
            (!missing.is_empty())
                .then(|| format!("it lists artifacts that do not exist: {}", listed(&missing))),
        );
        faults
    }

    pub fn as_handoff(&self) -> String {
        let heading = format!(
            "{}, from {} to {}",
            self.status(),
            self.field("from"),
            self.field("to")
        );
        let [done, artifacts, blockers, next] = SECTIONS.map(|key| self.section(key));
        compose(&[
            ("", &heading),
            ("Done: ", &done),
            ("Next: ", &next),
            ("Blockers: ", &blockers),
            ("Artifacts: ", &artifacts),
        ])
    }
}
