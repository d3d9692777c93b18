//! Tells the name of a skill from an ordinary word, by the way that it is written.

use crate::analysis::conventions::WORDS;
use crate::text;

/// This many bytes before a name may show that it is a skill's.
const MAX_CONTEXT_BYTES: usize = 300;

/// Returns the words on `line` that are written as a skill's name is, in lower case.
///
/// The forms are `/name`, `skills/name`, "the name skill", a hyphenated name in code, and anything
/// on a `skills:` line.
pub fn skill_names(line: &str) -> Vec<String> {
    let line = line.to_lowercase();
    let is_skills_key = line.trim_start().starts_with("skills:");

    let mut names = Vec::new();
    let mut start = 0_usize;
    for name in line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_') {
        let context_start = line.floor_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES));
        let word = WordInLine {
            before: &line[context_start..start],
            name,
            after: &line[start + name.len()..],
        };
        if name.len() >= 2 && (is_skills_key || word.is_skill_name()) {
            names.push(name.to_owned());
        }

        let separator_length = word.after.chars().next().map_or(0, char::len_utf8);
        start += name.len() + separator_length;
    }
    names
}

/// Returns the offset of the first mention of a skill that does not also say that it is gone.
///
/// `page` and the skill's `names` must be in lower case.
pub fn find_unaware_mention(page: &str, names: &[String]) -> Option<usize> {
    let first_for_each_name = names.iter().filter_map(|name| {
        text::lines_containing(page, name).find(|(_, line)| {
            may_mention(line, name)
                && skill_names(line).iter().any(|found| names.contains(found))
                && !says_it_is_gone(line, names)
        })
    });
    first_for_each_name.map(|(offset, _)| offset).min()
}

/// `WordInLine` is a word, with the text on each side of it.
struct WordInLine<'l> {
    before: &'l str,
    name: &'l str,
    after: &'l str,
}

impl WordInLine<'_> {
    fn is_skill_name(&self) -> bool {
        self.is_slash_command()
            || self.is_in_path()
            || self.is_called_a_skill()
            || self.is_hyphenated_code()
    }

    fn is_slash_command(&self) -> bool {
        let Some(before_slash) = self.before.strip_suffix('/') else {
            return false;
        };
        let starts_word = before_slash.is_empty() || before_slash.ends_with([' ', '`', '(', '*']);
        starts_word && !self.after.starts_with('/')
    }

    fn is_in_path(&self) -> bool {
        if !self.before.ends_with('/') {
            return false;
        }
        let folders = self.before.rsplit(' ').next().unwrap_or_default();
        self.after.starts_with("/skill.md") || folders.contains("skills/")
    }

    /// Returns whether it is written as in "the name skill", or as in `Skill("name")`.
    fn is_called_a_skill(&self) -> bool {
        if self
            .after
            .trim_start_matches(['`', '*', '"', '\''])
            .starts_with(" skill")
        {
            return true;
        }
        let lead = self
            .before
            .trim_end_matches(['`', '*', '"', '\'', ' ', '(', ':', '=']);
        lead.ends_with("skill") && self.before.ends_with(['`', '"', '\'', '('])
    }

    /// Returns whether it is written as `some-name` or `plugin:some-name`, in backticks.
    fn is_hyphenated_code(&self) -> bool {
        self.before.ends_with(['`', ':']) && self.after.starts_with('`') && self.name.contains('-')
    }
}

/// Quickly rules out the many lines on which `name` is only a common word.
///
/// Such a word has a space before it, and the line does not say "skill".
fn may_mention(line: &str, name: &str) -> bool {
    let says_skill = line.contains("skill");
    line.match_indices(name).any(|(start, _)| {
        let before = &line[..start];
        !before.ends_with(char::is_alphanumeric) && (says_skill || !before.ends_with(' '))
    })
}

/// Returns whether `line` is struck through, or has a word such as "removed" or "deprecated".
fn says_it_is_gone(line: &str, names: &[String]) -> bool {
    if line.contains("~~") {
        return true;
    }
    // Such a word says nothing as part of a path, or of the skill's own name.
    line.split(' ')
        .filter(|word| !word.contains('/') && !names.iter().any(|name| word.contains(name)))
        .any(|word| WORDS.gone.is_in(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_known_by_how_it_is_written() {
        for line in [
            "Run /Old-seal first.",
            "See plugins/a/skills/old-seal.",
            "Read ../old-seal/SKILL.md.",
            "Use the **old-seal** skill.",
            "Call Skill(\"old-seal\").",
            "— try `kit:old-seal`",
            "skills: [old-seal]",
        ] {
            assert!(skill_names(line).contains(&"old-seal".to_owned()), "{line}");
        }
    }

    #[test]
    fn an_ordinary_word_or_path_is_no_name() {
        for line in ["Seal the jar.", "Run `seal`.", "In /seal/ or and/or."] {
            assert!(skill_names(line).is_empty(), "{line}");
        }
    }

    #[test]
    fn a_line_that_says_that_the_skill_is_gone_is_passed_over() {
        let names = ["old-seal".to_owned()];
        let page = "/old-seal was removed\n~~/old-seal~~\nuse the old-seal skill\n";

        assert_eq!(find_unaware_mention(page, &names), page.rfind("old-seal"));
    }
}
