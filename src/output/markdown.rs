//! This module renders a review summary as the pull request comment, or as the job's summary.
//!
//! The summary may come from a file that a stranger wrote. So all of its text is escaped and cut to
//! a length, and only values of a known form go into links.

use super::markup::{ZERO_WIDTH_SPACE, code_block, code_span, escape, escape_prose};
use crate::engine::Verdict;
use crate::reports::review_summary::{ReviewItem, ReviewSection, ReviewSummary};
use crate::text::{self, count, shorten};

/// Every report starts with this invisible line, by which steward finds its own comment again.
pub const COMMENT_MARKER: &str = "<!-- steward:report -->";

const MAX_SENTENCE_CHARS: usize = 700;
const MAX_NOTES_CHARS: usize = 2800;
const MAX_NAME_CHARS: usize = 200;
const MAX_CODE_CHARS: usize = 60;
const MAX_COHERENCE_CHARS: usize = 40;
const MAX_OUTPUT_CHARS: usize = 6000;
const MAX_COMMANDS_CHARS: usize = 2000;
const MAX_LINKED_PATH_BYTES: usize = 800;
const SHORT_ID_LENGTH: usize = 10;

/// The report on a clean change names at most this many rules.
const MAX_RULES_IN_BRIEF: usize = 5;

/// A `SizeLimit` says how much fits in the place where the report is shown.
#[derive(Clone, Copy, Debug)]
pub struct SizeLimit {
    bytes: usize,
    items_per_section: usize,
    /// These words tell the reader where to find what did not fit.
    overflow_hint: &'static str,
}

impl SizeLimit {
    /// GitHub limits a comment to 65,536 characters.
    pub const COMMENT: Self = Self {
        bytes: 60_000,
        items_per_section: 25,
        overflow_hint: "the job's summary lists more",
    };

    /// GitHub limits a step's summary to 1 MiB.
    pub const SUMMARY: Self = Self {
        bytes: 900_000,
        items_per_section: 2000,
        overflow_hint: "`steward check --format json` lists them all",
    };
}

/// Renders `summary` within `limit`. With the repository's `web_url`, places become links.
pub fn render(summary: &ReviewSummary, web_url: Option<&str>, limit: SizeLimit) -> String {
    let renderer = MarkdownRenderer {
        summary,
        web_url,
        limit,
    };

    let mut blocks = vec![renderer.verdict_line()];
    if summary.is_clean() {
        blocks.push(renderer.brief_report());
    } else {
        blocks.extend(renderer.full_report());
    }
    blocks.push(renderer.pre_existing_note());

    blocks.retain(|block| !block.is_empty());
    let blocks: Vec<&str> = blocks.iter().map(|block| block.trim_end()).collect();
    format!("{COMMENT_MARKER}\n{}\n", blocks.join("\n\n"))
}

/// A `Percent` is the share of the size limit that one section may fill.
#[derive(Clone, Copy, Debug)]
struct Percent(usize);

/// Each method of a `MarkdownRenderer` returns an empty string for a block with nothing to say.
struct MarkdownRenderer<'a> {
    summary: &'a ReviewSummary,
    web_url: Option<&'a str>,
    limit: SizeLimit,
}

impl MarkdownRenderer<'_> {
    fn verdict_line(&self) -> String {
        let summary = self.summary;
        let mut line = match summary.verdict() {
            Verdict::Pass => "✅ **Steward passed**: ",
            Verdict::Fail => "❌ **Steward failed**: ",
            Verdict::Incomplete => "⚠️ **Steward could not check**: ",
        }
        .to_owned();

        let mut totals = Vec::new();
        if summary.errors.total > 0 {
            totals.push(count(summary.errors.total, "error"));
        }
        if summary.warnings.total > 0 {
            totals.push(count(summary.warnings.total, "warning"));
        }
        if !totals.is_empty() {
            line += &format!("{} in ", totals.join(" and "));
        }

        if summary.subject.is_empty() {
            line += "this change";
        } else {
            line += &escape(&shorten(&summary.subject, MAX_NAME_CHARS));
        }
        if let Some(head) = self.head() {
            line += &format!(", at {}", self.commit_link(head));
        }
        line + "."
    }

    /// Returns the one paragraph that a change with no findings gets.
    fn brief_report(&self) -> String {
        let mut sentences = Vec::new();
        sentences.extend(self.brief_grove());
        sentences.extend(self.brief_rules());
        sentences.extend(self.accepted_note());

        if !self.summary.notes.is_empty() {
            let notes = shorten(&self.summary.notes.join("; "), MAX_NOTES_CHARS);
            sentences.push(format!("Note: {}", escape_prose(&notes)));
        }
        sentences.into_iter().map(|one| one + ". ").collect()
    }

    fn brief_grove(&self) -> Option<String> {
        let coherence = self.coherence()?;
        let deadwood = if self.summary.is_deadwood_skipped {
            ""
        } else if self.summary.lists_everything {
            ", and no deadwood"
        } else {
            ", and no new deadwood"
        };
        Some(format!("Grove: {coherence}{deadwood}"))
    }

    fn brief_rules(&self) -> Option<String> {
        let rules = &self.summary.rules;
        let shown = rules.first.iter().take(MAX_RULES_IN_BRIEF);

        let mut names: Vec<String> = shown.filter_map(|rule| self.location(rule)).collect();
        if rules.total > MAX_RULES_IN_BRIEF {
            names.push(format!("{} more", rules.total - MAX_RULES_IN_BRIEF));
        }
        if names.is_empty() {
            return None;
        }
        Some(format!(
            "Rules for these paths: {}",
            text::join_with_and(&names)
        ))
    }

    /// Returns every section. Their shares add up to less than the whole, which leaves a margin.
    fn full_report(&self) -> Vec<String> {
        let summary = self.summary;
        let deadwood_heading = if summary.lists_everything {
            "Deadwood"
        } else {
            "Deadwood that this change made"
        };

        vec![
            self.text_section("Could not check", &summary.gaps, Percent(8)),
            self.section("What blocks", &summary.errors, Percent(35)),
            self.section("Warnings", &summary.warnings, Percent(15)),
            self.section("Loosened, and in effect", &summary.remarks, Percent(5)),
            self.grove_section(Percent(10)),
            self.section(deadwood_heading, &summary.deadwood, Percent(8)),
            self.section(
                "Deadwood that this change cleared",
                &summary.cleared,
                Percent(4),
            ),
            self.section("Rules for these paths", &summary.rules, Percent(5)),
            self.text_section("Skipped, and notes", &self.all_notes(), Percent(5)),
        ]
    }

    fn grove_section(&self, share: Percent) -> String {
        let Some(coherence) = self.coherence() else {
            return String::new();
        };

        let mut section = format!("### Grove: {coherence}\n\n");
        if self.summary.grove_elsewhere > 0 {
            let findings = count(self.summary.grove_elsewhere, "finding");
            section += &format!("This counts {findings} from other sections.\n\n");
        }
        section + &self.item_list(&self.summary.grove, share)
    }

    fn all_notes(&self) -> Vec<String> {
        let mut notes = self.summary.notes.clone();
        if !self.summary.idle.is_empty() {
            notes.push(format!(
                "nothing to do for {}",
                text::join_with_and(&self.summary.idle)
            ));
        }
        notes.extend(self.accepted_note());
        notes
    }

    fn accepted_note(&self) -> Option<String> {
        if self.summary.accepted == 0 {
            return None;
        }
        let findings = count(self.summary.accepted, "finding");
        Some(format!("{findings} accepted by an allowance"))
    }

    fn pre_existing_note(&self) -> String {
        if self.summary.pre_existing == 0 {
            return String::new();
        }
        format!(
            "<details><summary>{} from before this change</summary>None of it blocks. \
             <code>steward check --all</code> lists it.</details>",
            count(self.summary.pre_existing, "finding")
        )
    }

    fn section(&self, heading: &str, items: &ReviewSection, share: Percent) -> String {
        with_heading(heading, &self.item_list(items, share))
    }

    fn text_section(&self, heading: &str, lines: &[String], share: Percent) -> String {
        let bullets = lines.iter().map(|line| text_bullet(line));
        with_heading(heading, &self.fit(bullets, lines.len(), share))
    }

    fn item_list(&self, items: &ReviewSection, share: Percent) -> String {
        let bullets = items.first.iter().map(|item| self.item_bullet(item));
        self.fit(bullets, items.total, share)
    }

    /// Returns as many whole `bullets` as fit in `share`, then how many of `total` are left out.
    fn fit(&self, bullets: impl Iterator<Item = String>, total: usize, share: Percent) -> String {
        let max_bytes = self.limit.bytes * share.0 / 100;
        let mut list = String::new();
        let mut shown = 0;

        for bullet in bullets.take(self.limit.items_per_section) {
            if list.len() + bullet.len() > max_bytes {
                break;
            }
            list += &bullet;
            shown += 1;
        }

        if total > shown {
            let hint = self.limit.overflow_hint;
            list += &format!("- … and {} more, of {total}; {hint}\n", total - shown);
        }
        list
    }

    fn item_bullet(&self, item: &ReviewItem) -> String {
        let mut title = Vec::new();
        if !item.code.is_empty() {
            title.push(format!(
                "**{}**",
                escape(&shorten(&item.code, MAX_CODE_CHARS))
            ));
        }
        title.extend(self.location(item));
        let mut bullet = format!("- {}: {}\n", title.join(" in "), sentence(&item.message));

        if let Some(output) = &item.output {
            let block = code_block(&shorten(output, MAX_OUTPUT_CHARS), "  ");
            bullet += &format!("  <details><summary>Output</summary>\n\n{block}\n  </details>\n\n");
        }
        if !item.help.is_empty() {
            bullet += &format!("  - Fix: {}\n", sentence(&item.help));
        }
        if !item.commands.is_empty() {
            let commands = shorten(&item.commands.join("\n"), MAX_COMMANDS_CHARS);
            bullet += &code_block(&commands, "    ");
        }
        bullet
    }

    /// Returns the file and line of `item`, or else its commit.
    fn location(&self, item: &ReviewItem) -> Option<String> {
        let commit = item.commit.as_deref().filter(|id| is_commit_id(id));
        let Some(path) = &item.path else {
            return commit.map(|id| self.commit_link(id));
        };

        let mut label = shorten(path, MAX_NAME_CHARS);
        if let Some(line) = item.line {
            label += &format!(":{line}");
        }

        match commit.or(self.head()) {
            Some(id) if is_linkable(path) => {
                Some(self.link(&label, &file_route(id, path, item.line)))
            }
            _ => Some(code_span(&label)),
        }
    }

    fn commit_link(&self, id: &str) -> String {
        self.link(&id[..SHORT_ID_LENGTH], &format!("commit/{id}"))
    }

    /// Returns `label` as code, linked to `route` below the repository if its address is known.
    fn link(&self, label: &str, route: &str) -> String {
        match self.web_url {
            Some(web_url) => format!("[{}]({web_url}/{route})", code_span(label)),
            None => code_span(label),
        }
    }

    fn head(&self) -> Option<&str> {
        self.summary.head.as_deref().filter(|id| is_commit_id(id))
    }

    fn coherence(&self) -> Option<String> {
        let coherence = self.summary.coherence.as_ref()?;
        Some(escape(&shorten(coherence, MAX_COHERENCE_CHARS)))
    }
}

fn with_heading(heading: &str, body: &str) -> String {
    if body.is_empty() {
        return String::new();
    }
    format!("### {heading}\n\n{body}")
}

fn text_bullet(line: &str) -> String {
    if line.starts_with(char::is_alphabetic) {
        return format!("- {}\n", sentence(line));
    }
    // A leading number or sign would start a list or a heading inside the bullet.
    format!("- {ZERO_WIDTH_SPACE}{}\n", sentence(line))
}

fn sentence(text: &str) -> String {
    escape_prose(&shorten(text, MAX_SENTENCE_CHARS))
}

/// Returns whether `text` is a full SHA-1 or SHA-256 id.
fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns whether a link to `path` would be of a sensible length, and stay in the repository.
fn is_linkable(path: &str) -> bool {
    path.len() <= MAX_LINKED_PATH_BYTES && path.split('/').all(|name| name != "..")
}

fn file_route(commit: &str, path: &str, line: Option<usize>) -> String {
    let mut route = format!("blob/{commit}/{}", text::encode_url_path(path));

    if let Some(line) = line {
        // GitHub shows Markdown rendered, with no line numbers, unless it is asked for the source.
        if path.to_lowercase().contains(".md") {
            route += "?plain=1";
        }
        route += &format!("#L{line}");
    }
    route
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEB_URL: &str = "https://example.invalid/team/app";

    fn comment(summary: &ReviewSummary) -> String {
        render(summary, Some(WEB_URL), SizeLimit::COMMENT)
    }

    fn item(code: &str, path: &str, message: &str) -> ReviewItem {
        ReviewItem {
            code: code.into(),
            path: Some(path.into()),
            message: message.into(),
            ..ReviewItem::default()
        }
    }

    fn only(item: ReviewItem) -> ReviewSection {
        ReviewSection::from_iter([item])
    }

    fn clean_summary() -> ReviewSummary {
        ReviewSummary {
            subject: "2 commits to dev".into(),
            head: Some("a".repeat(40)),
            coherence: Some("coherent".into()),
            rules: only(item("", "rules/python.md", "for `main.py`")),
            notes: vec!["skipped debug: --skip".into()],
            idle: vec!["branch".into(), "policy".into()],
            accepted: 1,
            pre_existing: 3,
            ..ReviewSummary::default()
        }
    }

    #[test]
    fn a_pass_is_one_paragraph() {
        insta::assert_snapshot!(comment(&clean_summary()));
    }

    #[test]
    fn a_failure_has_a_section_for_each_kind_of_item() {
        let failed_build = ReviewItem {
            code: "build/failed".into(),
            message: "`tests` failed (exit 1)".into(),
            help: "run the tests, and commit a fix".into(),
            commit: Some("b".repeat(40)),
            commands: vec!["make test".into()],
            output: Some("1 test failed".into()),
            ..ReviewItem::default()
        };
        let broken_link = ReviewItem {
            line: Some(3),
            help: "correct the link".into(),
            ..item("links/broken", "docs/a b.md", "`gone.md` does not exist")
        };
        let summary = ReviewSummary {
            is_failed: true,
            errors: only(failed_build),
            warnings: only(broken_link),
            remarks: only(item("policy/weakened", "steward.toml", "`debug` is off")),
            coherence: Some("mostly coherent".into()),
            grove: only(item("grove/unconnected", "spare.py", "nothing uses it")),
            grove_elsewhere: 1,
            deadwood: only(item("deadwood/deadwood", "kit.py", "nothing imports it")),
            cleared: only(item("", "a.txt.orig", "removed")),
            ..clean_summary()
        };

        insta::assert_snapshot!(comment(&summary));
    }

    #[test]
    fn an_incomplete_run_says_why() {
        let reason = "this checkout lacks a commit; set `fetch-depth: 0`".to_owned();
        let summary = ReviewSummary::incomplete(reason, Some("a".repeat(40)));

        insta::assert_snapshot!(comment(&summary));
    }

    #[test]
    fn a_pass_claims_no_deadwood_only_if_it_was_looked_for() {
        let mut summary = clean_summary();
        summary.lists_everything = true;
        assert!(comment(&summary).contains("Grove: coherent, and no deadwood."));

        summary.is_deadwood_skipped = true;
        assert!(comment(&summary).contains("Grove: coherent."));
    }

    #[test]
    fn thousands_of_findings_are_cut_to_fit_with_totals() {
        let folder = "файл".repeat(30);
        let secret = item(
            "secrets/github",
            &format!("{folder}/{folder}/a.txt"),
            "a token",
        );
        let summary = ReviewSummary {
            errors: std::iter::repeat_n(secret, 3000).collect(),
            ..clean_summary()
        };

        for (limit, max_bytes) in [(SizeLimit::COMMENT, 65_536), (SizeLimit::SUMMARY, 1 << 20)] {
            let page = render(&summary, Some(WEB_URL), limit);

            assert!(page.len() < max_bytes);
            for part in ["3000 errors", "more, of 3000;", "### Grove"] {
                assert!(page.contains(part), "{part}");
            }
        }
    }

    #[test]
    fn a_forged_summary_gets_no_markup_and_no_link_out_of_the_repository() {
        let forged = ReviewItem {
            commit: Some(") <i>".into()),
            ..item("<b>", "../../x", "@team\n# Big")
        };
        let summary = ReviewSummary {
            errors: only(forged),
            gaps: vec!["1. a list".into()],
            ..clean_summary()
        };

        let page = comment(&summary);

        for markup in ["<b>", "@team", "\n# Big", "<i>", "/../../x)", "- 1."] {
            assert!(!page.contains(markup), "{markup} in {page}");
        }
    }
}
