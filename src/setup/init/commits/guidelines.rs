//! This module reads what a repository's own instructions say about commit messages.
//!
//! Prose is easy to misread, so each rule that is found here must still be borne out by history.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::formats::Form;
use super::wording;
use crate::analysis::Analysis;
use crate::analysis::markdown::MarkdownPage;
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::hosts;

/// People's guidelines are in these folders.
const GUIDELINE_FOLDERS: [&str; 3] = ["", ".github", "docs"];

/// The name of a page of guidelines starts with one of these, in any letter case.
const GUIDELINE_NAMES: [&str; 7] = [
    "contribut",
    "releasing",
    "develop",
    "hacking",
    "maintain",
    "convention",
    "commit",
];

/// `Guidelines` are the rules for messages that a repository states in prose.
#[derive(Debug, Default)]
pub struct Guidelines {
    pub forms: BTreeSet<Form>,
    /// This is the place, as `path:line`, that forbids co-author trailers.
    pub co_author_ban: Option<String>,
    /// This says whether some ban is for everyone, and not only for coding agents.
    pub bans_people_too: bool,
    /// This says whether people are spoken of as co-authors, other than in a ban.
    pub has_human_co_authors: bool,
    /// This is the place that asks for a sign-off.
    pub sign_off: Option<String>,
}

impl Guidelines {
    /// Reads the agents' instructions and rules in `tree`, and the guidelines for people.
    pub fn read(analysis: &Analysis<'_>, tree: Oid) -> Result<Self> {
        let files = analysis.tree(tree);

        let mut guidelines = Self::default();
        for path in pages(analysis, tree)? {
            if let Some(text) = files.text_at(&path)? {
                guidelines.read_page(&path, text);
            }
        }
        Ok(guidelines)
    }

    fn read_page(&mut self, path: &RepoPath, text: Arc<str>) {
        let page = MarkdownPage::parse_within_limits(Some(text));

        // The rest of a README is about the product, which may itself deal in commits.
        let is_readme = path.to_string().to_lowercase().starts_with("readme");

        for (offset, sentence) in sentences(&page) {
            let headings: Vec<&str> = page.headings_at(offset).map(|one| &*one.text).collect();
            let headings = headings.join(" ").to_lowercase();
            if is_readme && !headings.contains("commit") && !headings.contains("contribut") {
                continue;
            }
            let place = || format!("{path}:{}", page.line_number(offset));

            if wording::bans_co_authors(&sentence) {
                self.co_author_ban.get_or_insert_with(place);
                self.bans_people_too |= !wording::names_an_agent(&sentence);
            } else if wording::mentions_human_co_authors(&sentence) {
                self.has_human_co_authors = true;
            }
            if self.sign_off.is_none() && wording::asks_for_sign_off(&sentence) {
                self.sign_off = Some(place());
            }
            if sentence.contains("commit") || headings.contains("commit") {
                self.forms.extend(wording::forms_in(&sentence));
            }
        }
    }
}

fn pages(analysis: &Analysis<'_>, tree: Oid) -> Result<Vec<RepoPath>> {
    let files = analysis.tree(tree);
    let mut pages: Vec<RepoPath> = hosts::checked_instruction_files()
        .map(RepoPath::new)
        .collect();

    let rules = analysis.rules(tree).at(&RepoPath::default())?;
    pages.extend(rules.iter().map(|rule| rule.path.clone()));

    for path in files.files()?.iter().map(|file| &file.path) {
        let whole = path.to_string().to_lowercase();
        let (folder, name) = whole.rsplit_once('/').unwrap_or(("", &whole));

        let is_guideline = GUIDELINE_FOLDERS.contains(&folder)
            && GUIDELINE_NAMES.iter().any(|start| name.starts_with(start));
        let is_prose = [".md", ".rst", ".txt"]
            .iter()
            .any(|end| name.ends_with(end));
        if is_prose && (is_guideline || whole.starts_with("readme.")) {
            pages.push(path.clone());
        }
    }
    Ok(pages)
}

/// Returns each sentence of `page` in lower case, with the offset of the line that it starts on.
///
/// An item of a list is read together with what leads into the list, such as "Never:".
fn sentences(page: &MarkdownPage) -> Vec<(usize, String)> {
    let mut blocks: Vec<(usize, String)> = Vec::new();
    let mut lead_in = "";
    let mut is_open = false;

    for (offset, line) in page.lines() {
        let line = line.trim().to_lowercase().replace('’', "'");
        let is_item = line.starts_with(['-', '+', '|'])
            || line.starts_with("* ")
            || line.starts_with(|first: char| first.is_ascii_digit());

        match blocks.last_mut() {
            _ if line.is_empty() => {}
            _ if is_item => blocks.push((offset, format!("{lead_in} {line}"))),
            Some((_, block)) if is_open => *block += &format!(" {line}"),
            _ => blocks.push((offset, line.clone())),
        }

        if !is_item && !line.is_empty() {
            lead_in = negative_lead_in(&line);
        }
        is_open = !line.is_empty() && !line.starts_with('#');
    }

    let mut sentences = Vec::new();
    for (offset, block) in blocks {
        let parts = block.split(". ").flat_map(|part| part.split("; "));
        sentences.extend(parts.map(|part| (offset, part.to_owned())));
    }
    sentences
}

/// Returns "never" if `line` is a heading or an introduction that negates the items below it.
fn negative_lead_in(line: &str) -> &'static str {
    let words = line.trim_matches(|letter: char| !letter.is_alphabetic());
    let is_negative = [
        "never",
        "don't",
        "don'ts",
        "do not",
        "must not",
        "forbidden",
    ]
    .iter()
    .any(|ending| words.ends_with(ending));

    // "Do's and don'ts" introduces both.
    if is_negative && !words.contains(" and ") {
        return "never";
    }
    ""
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str, text: &str) -> Guidelines {
        let mut guidelines = Guidelines::default();
        guidelines.read_page(&RepoPath::new(path), text.into());
        guidelines
    }

    #[test]
    fn a_ban_of_co_authors_is_found_however_it_is_worded() {
        for text in [
            "Commit. No `Co-Authored-By` trailer: the hook rejects it.",
            "**NEVER** add a Co-authored-by line.",
            "Don’t credit the assistant as a co-author.",
            "Do not put \"Generated with\" or\r\n\"Co-Authored-By\" in a message.",
            "Co-Authored-By trailers are not allowed.",
            "Write commits without a co-author trailer.",
            "## Never\n\n- Push to main\n- Add `Co-Authored-By` lines",
        ] {
            assert!(read("AGENTS.md", text).co_author_ban.is_some(), "{text}");
        }
    }

    #[test]
    fn a_mention_or_a_double_negative_is_no_ban() {
        for text in [
            "End each message with `Co-Authored-By: NAME`.",
            "Don't forget the Co-authored-by line.",
            "Never remove a co-author.",
            "Set the author (do not edit the settings), plus `Co-Authored-By` lines.",
            "Never amend, and always add a co-author.",
            "Never commit without a Co-Authored-By trailer.",
            "Do not force-push. Add a co-author when you pair.",
            "- Do not amend\n- Add a co-author when you pair",
            "There is no need to add a co-author.",
            "## Do's and don'ts\n\n- Add a co-author when you pair",
        ] {
            assert_eq!(read("AGENTS.md", text).co_author_ban, None, "{text}");
        }
    }

    #[test]
    fn only_the_part_of_a_readme_for_contributors_counts() {
        let ban = "\n\nThere is no Co-Authored-By line.\n";

        assert_eq!(
            read("README.md", &format!("# Features{ban}")).co_author_ban,
            None
        );
        assert_eq!(
            read("README.md", &format!("# Contributing{ban}")).co_author_ban,
            Some("README.md:3".to_owned())
        );
    }

    #[test]
    fn a_template_states_a_form_only_where_commits_are_the_subject() {
        let templates = "\n```\n[ProjectName] Brief text\n```\n\nOr `<type>(<scope>): text`.\n";

        let stated = read("AGENTS.md", &format!("# Commit format{templates}")).forms;
        assert_eq!(
            stated,
            BTreeSet::from([Form::Conventional, Form::Bracketed])
        );
        assert!(
            read("AGENTS.md", &format!("# Logging{templates}"))
                .forms
                .is_empty()
        );
    }
}
