//! The pull request comment and the step summary.

use super::markup::{BREAK, code, fenced, plain, prose};
use super::summary::{Entries, Entry, ReviewSummary};
use crate::ci::github::comment::MARKER;
use crate::engine::Verdict;
use crate::text::{self, count, shorten};

const LONGEST_TEXT: usize = 700;
const LONGEST_PATH: usize = 200;
/// A clean change names this many of its rules.
const RULES_IN_BRIEF: usize = 5;

#[derive(Clone, Copy)]
pub struct Room {
    bytes: usize,
    /// In one section.
    entries: usize,
    /// Where the rest is.
    elsewhere: &'static str,
}

impl Room {
    /// GitHub takes 65,536 characters.
    pub const COMMENT: Self = Self {
        bytes: 60_000,
        entries: 25,
        elsewhere: "the job's summary lists more",
    };
    /// GitHub takes 1 MiB.
    pub const SUMMARY: Self = Self {
        bytes: 900_000,
        entries: 2000,
        elsewhere: "`steward check --format json` lists them all",
    };
}

struct Page<'a> {
    digest: &'a ReviewSummary,
    /// The repository's address on the web.
    site: Option<&'a str>,
    room: Room,
}

/// A saved digest is not trusted, so only a real id goes into a link.
fn commit_id(text: Option<&String>) -> Option<&str> {
    text.map(String::as_str)
        .filter(|id| matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn sentence(text: &str) -> String {
    prose(&shorten(text, LONGEST_TEXT))
}

pub fn render(digest: &ReviewSummary, site: Option<&str>, room: Room) -> String {
    let page = Page { digest, site, room };
    let ReviewSummary {
        errors,
        warnings,
        remarks,
        grove,
        deadwood,
        cleared,
        ..
    } = digest;
    let is_clean = digest.gaps.is_empty()
        && [errors, warnings, remarks, grove, deadwood, cleared]
            .iter()
            .all(|part| part.total == 0);
    let body = if is_clean {
        vec![page.in_brief()]
    } else {
        page.in_full()
    };
    let blocks: Vec<_> = [page.verdict()]
        .into_iter()
        .chain(body)
        .chain([page.old_debt()])
        .filter(|block| !block.is_empty())
        .collect();
    format!(
        "{MARKER}\n{}\n",
        blocks
            .iter()
            .map(|block| block.trim_end())
            .collect::<Vec<_>>()
            .join("\n\n")
    )
}

impl Page<'_> {
    fn link(&self, label: &str, route: Option<String>) -> String {
        self.site.zip(route).map_or_else(
            || code(label),
            |(site, route)| format!("[{}]({site}/{route})", code(label)),
        )
    }

    fn commit(&self, id: &str) -> String {
        self.link(&id[..10], Some(format!("commit/{id}")))
    }

    fn place(&self, entry: &Entry) -> Option<String> {
        let commit = commit_id(entry.commit.as_ref());
        let Some(path) = &entry.path else {
            return commit.map(|id| self.commit(id));
        };
        let [label, anchor] = [":", "#L"].map(|mark| {
            entry
                .line
                .map(|line| format!("{mark}{line}"))
                .unwrap_or_default()
        });
        // A page is shown rendered, with no lines, unless it is asked for plain.
        let view = if entry.line.is_some() && path.to_lowercase().contains(".md") {
            "?plain=1"
        } else {
            ""
        };
        let is_linkable =
            path.len() <= 4 * LONGEST_PATH && path.split('/').all(|name| name != "..");
        let commit = commit
            .or(commit_id(self.digest.head.as_ref()))
            .filter(|_| is_linkable);
        let route = commit.map(|id| format!("blob/{id}/{}{view}{anchor}", text::url_path(path)));
        Some(self.link(&format!("{}{label}", shorten(path, LONGEST_PATH)), route))
    }

    fn verdict(&self) -> String {
        let ReviewSummary {
            errors,
            warnings,
            subject,
            head,
            ..
        } = self.digest;
        let tallies = [(errors.total, "error"), (warnings.total, "warning")]
            .into_iter()
            .filter(|(number, _)| *number > 0);
        let tallies: Vec<_> = tallies.map(|(number, noun)| count(number, noun)).collect();
        let word = match self.digest.verdict() {
            Verdict::Pass => "✅ **Steward passed**",
            Verdict::Fail => "❌ **Steward failed**",
            Verdict::Incomplete => "⚠️ **Steward could not check**",
        };
        let tallies = if tallies.is_empty() {
            String::new()
        } else {
            format!("{} in ", tallies.join(" and "))
        };
        let subject = if subject.is_empty() {
            "this change".into()
        } else {
            plain(&shorten(subject, LONGEST_PATH))
        };
        let head = commit_id(head.as_ref())
            .map(|id| format!(", at {}", self.commit(id)))
            .unwrap_or_default();
        format!("{word}: {tallies}{subject}{head}.")
    }

    fn item(&self, entry: &Entry) -> String {
        let name =
            (!entry.code.is_empty()).then(|| format!("**{}**", plain(&shorten(&entry.code, 60))));
        let lead: Vec<_> = name.into_iter().chain(self.place(entry)).collect();
        let mut item = format!("- {}: {}\n", lead.join(" in "), sentence(&entry.message));
        if let Some(output) = &entry.output {
            item += &format!(
                "  <details><summary>Output</summary>\n\n{}\n  </details>\n\n",
                fenced(&shorten(output, 6000), "  ")
            );
        }
        if !entry.help.is_empty() {
            item += &format!("  - Fix: {}\n", sentence(&entry.help));
        }
        if !entry.commands.is_empty() {
            item += &fenced(&shorten(&entry.commands.join("\n"), 2000), "    ");
        }
        item
    }

    /// As many whole items as fit in `share` hundredths of the room, and how many did not.
    fn list(&self, items: impl Iterator<Item = String>, total: usize, share: usize) -> String {
        let (mut list, mut shown) = (String::new(), 0);
        for item in items.take(self.room.entries) {
            if list.len() + item.len() > self.room.bytes * share / 100 {
                break;
            }
            list += &item;
            shown += 1;
        }
        if total > shown {
            list += &format!(
                "- … and {} more, of {total}; {}\n",
                total - shown,
                self.room.elsewhere
            );
        }
        list
    }

    fn entries(&self, entries: &Entries, share: usize) -> String {
        self.list(
            entries.first.iter().map(|entry| self.item(entry)),
            entries.total,
            share,
        )
    }

    fn lines(&self, lines: &[String], share: usize) -> String {
        // A leading mark would open a list or a heading of its own.
        let guard = |line: &str| {
            if line.starts_with(char::is_alphabetic) {
                ""
            } else {
                BREAK
            }
        };
        self.list(
            lines
                .iter()
                .map(|line| format!("- {}{}\n", guard(line), sentence(line))),
            lines.len(),
            share,
        )
    }

    fn in_full(&self) -> Vec<String> {
        let digest = self.digest;
        let section = |heading: &str, body: String| {
            if body.is_empty() {
                body
            } else {
                format!("### {heading}\n\n{body}")
            }
        };
        let grove = digest.coherence.as_ref().map(|coherence| {
            let shared = if digest.grove_above > 0 {
                format!(
                    "That takes in {} from other sections.\n\n",
                    count(digest.grove_above, "finding")
                )
            } else {
                String::new()
            };
            format!(
                "### Grove: {}\n\n{shared}{}",
                plain(&shorten(coherence, 40)),
                self.entries(&digest.grove, 10)
            )
        });
        let idle = (!digest.idle.is_empty())
            .then(|| format!("nothing to do for {}", text::listed(&digest.idle)));
        let notes: Vec<_> = digest
            .notes
            .iter()
            .cloned()
            .chain(idle)
            .chain(self.accepted())
            .collect();
        vec![
            section("Could not check", self.lines(&digest.gaps, 8)),
            section("What blocks", self.entries(&digest.errors, 35)),
            section("Warnings", self.entries(&digest.warnings, 15)),
            section("Loosened, and in effect", self.entries(&digest.remarks, 5)),
            grove.unwrap_or_default(),
            section(
                if digest.is_whole {
                    "Deadwood"
                } else {
                    "Deadwood that this change made"
                },
                self.entries(&digest.deadwood, 8),
            ),
            section(
                "Deadwood that this change cleared",
                self.entries(&digest.cleared, 4),
            ),
            section("Rules for these paths", self.entries(&digest.rules, 5)),
            section("Skipped, and notes", self.lines(&notes, 5)),
        ]
    }

    fn accepted(&self) -> Option<String> {
        (self.digest.accepted > 0).then(|| {
            format!(
                "{} accepted by an allowance",
                count(self.digest.accepted, "finding")
            )
        })
    }

    fn in_brief(&self) -> String {
        let ReviewSummary {
            coherence,
            rules,
            notes,
            ..
        } = self.digest;
        let mut named: Vec<_> = rules
            .first
            .iter()
            .take(RULES_IN_BRIEF)
            .filter_map(|rule| self.place(rule))
            .collect();
        named.extend(
            (rules.total > RULES_IN_BRIEF)
                .then(|| format!("{} more", rules.total - RULES_IN_BRIEF)),
        );
        let no_deadwood = if self.digest.is_whole {
            "no deadwood"
        } else {
            "no new deadwood"
        };
        let parts = [
            coherence.as_ref().map(|coherence| {
                format!(
                    "Grove: {}, and {no_deadwood}",
                    plain(&shorten(coherence, 40))
                )
            }),
            (!named.is_empty()).then(|| format!("Rules for these paths: {}", text::listed(&named))),
            self.accepted(),
            (!notes.is_empty()).then(|| {
                format!(
                    "Note: {}",
                    prose(&shorten(&notes.join("; "), 4 * LONGEST_TEXT))
                )
            }),
        ];
        parts
            .into_iter()
            .flatten()
            .map(|part| part + ". ")
            .collect()
    }

    fn old_debt(&self) -> String {
        match self.digest.old_debt {
            0 => String::new(),
            old => format!(
                "<details><summary>{} from before this change</summary>None of it blocks. <code>steward check --all</code> lists it.</details>",
                count(old, "finding")
            ),
        }
    }
}
