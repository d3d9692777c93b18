//! Finds the counts in badges, and in the comments that mark a number for a script to update.

use super::nouns::Nouns;
use super::phrase::{Phrase, Wording};
use crate::analysis::conventions::words;

/// Returns the phrases of the badges and markers in `line`.
pub fn find(line: &str, nouns: &Nouns) -> Vec<Phrase> {
    let finder = BadgeFinder { line, nouns };
    let badges = offsets_after(line, "/badge/").filter_map(|at| finder.path_badge(at));
    let queries = offsets_after(line, "message=").filter_map(|at| finder.query_badge(at));
    let markers = offsets_after(line, "<!--").filter_map(|at| finder.marker(at));
    badges.chain(queries).chain(markers).collect()
}

/// Returns the offset just after each `mark` in `line`.
fn offsets_after<'a>(line: &'a str, mark: &'a str) -> impl Iterator<Item = usize> {
    line.match_indices(mark).map(|(at, mark)| at + mark.len())
}

struct BadgeFinder<'a> {
    line: &'a str,
    nouns: &'a Nouns,
}

impl BadgeFinder<'_> {
    /// Reads a shields.io badge whose `LABEL-MESSAGE-COLOUR` starts at `start`.
    fn path_badge(&self, start: usize) -> Option<Phrase> {
        let (label, rest) = self.line[start..].split_once('-')?;

        // This is `badge/skills-12-blue` or `badge/skill_count-12-blue`.
        if may_label_count(label)
            && let Some(phrase) = self.phrase(start + label.len() + 1, label)
        {
            return Some(phrase);
        }

        // This is `badge/12-skills-blue`.
        let message = rest.split('-').next()?;
        if let Some(phrase) = self.phrase(start, message) {
            return Some(phrase);
        }

        // This is `badge/12_skills-blue`.
        let (_, after_number) = label.split_once('_')?;
        self.phrase(start, after_number)
    }

    /// Reads `?label=skills&message=12`, whose message starts at `at`.
    fn query_badge(&self, at: usize) -> Option<Phrase> {
        let url_before = self.line[..at].rsplit(['(', '"', ' ']).next()?;
        let url_start = at - url_before.len();
        let url = self.line[url_start..].split([')', '"', ' ']).next()?;

        let mut parameters = url.split(['?', '&', ';']);
        let label = parameters.find_map(|parameter| parameter.strip_prefix("label="))?;
        self.phrase(at, label)
    }

    /// Reads `<!-- SKILL_COUNT -->12`, whose name starts at `start`.
    fn marker(&self, start: usize) -> Option<Phrase> {
        let (name, _) = self.line[start..].split_once("-->")?;
        let is_closing_marker = name.contains('/');
        if is_closing_marker {
            return None;
        }
        self.phrase(start + name.len() + "-->".len(), name)
    }

    /// Returns the phrase of the digits at `at`, if `label` ends with a noun.
    fn phrase(&self, at: usize, label: &str) -> Option<Phrase> {
        let mut labels: Vec<String> = words(&label.replace("%20", " "))
            .filter(|word| word != "count" && word != "start")
            .collect();
        let noun = self.nouns.singular(&labels.pop()?)?.to_owned();

        let after = self.line[at..].trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = at..self.line.len() - after.len();
        let number = self.line[digits.clone()].parse().ok()?;

        let mut phrase = Phrase::new(number, digits, noun, Wording::Explicit).with_labels(labels);
        phrase.is_lower_bound = ["+", "%2B", "%2b"]
            .iter()
            .any(|plus| after.starts_with(plus));
        Some(phrase)
    }
}

/// Returns true for a plural or "count". In `badge/plugin-2-blue` and `badge/agent-2-blue`, 2 is a
/// version.
fn may_label_count(label: &str) -> bool {
    let label = label.to_lowercase();
    label.ends_with(['s', 't']) && !label.ends_with("agent")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn badges(line: &str) -> Vec<Phrase> {
        find(line, &Nouns::new(&[]).unwrap())
    }

    #[test]
    fn each_form_of_badge_and_marker_is_explicit() {
        for line in [
            "/badge/skills-12-blue",
            "/badge/Skill%20count-12-blue",
            "/badge/12-skills-blue",
            "/badge/12_skills-blue",
            "(v1?label=skills&message=12&color=red)",
            "\"v1?message=12&amp;label=skills\"",
            "<!-- SKILL_COUNT -->12<!-- /SKILL_COUNT -->3",
            "<!-- skills:start -->12",
        ] {
            let found = badges(line);

            assert_eq!(found.len(), 1, "{line}");
            assert_eq!(&line[found[0].digits.clone()], "12", "{line}");
            assert_eq!(found[0].wording, Wording::Explicit, "{line}");
        }
    }

    #[test]
    fn a_badge_may_be_a_subset_or_a_bound() {
        let subset = &badges("/badge/marketing_skills-12-blue")[0];
        assert_eq!(subset.narrowed_by, ["marketing"]);
        assert_eq!(subset.wording, Wording::Doubtful);

        assert!(badges("/badge/skills-12%2b-blue")[0].is_lower_bound);
    }

    #[test]
    fn a_badge_of_something_else_is_no_count() {
        for line in [
            "/badge/agent-2-blue",
            "/badge/plugin-2-blue",
            "/badge/tests-12-green",
            "/badge/skills-many-blue",
            "?message=12",
        ] {
            assert!(badges(line).is_empty(), "{line}");
        }
    }
}
