//! What can be counted, and the quick search for the lines that may count it.

use std::ops::Range;

use aho_corasick::AhoCorasick;
use anyhow::Result;

use crate::analysis::inventory::Kind;
use crate::config::Count;
use crate::text::{line_around, span_around};

const SPELLED: [&str; 19] = [
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
/// How many bytes may stand between a number and its noun.
const REACH: usize = 70;
/// A longer line is data.
pub const LONGEST_LINE: usize = 4000;

pub fn spelled(word: &[u8]) -> Option<usize> {
    SPELLED
        .iter()
        .position(|number| word.eq_ignore_ascii_case(number.as_bytes()))
        .map(|at| at + 2)
}

/// The kinds of the inventory, and whatever `[[count]]` names. Each is singular.
pub struct Nouns {
    all: Vec<String>,
    finder: AhoCorasick,
}

impl Nouns {
    pub fn new(declared: &[Count]) -> Result<Self> {
        let all: Vec<_> = Kind::ALL
            .iter()
            .map(|kind| kind.singular().to_owned())
            .chain(declared.iter().map(Count::noun))
            .collect();
        // Each spelling is listed, since a search that ignores case is several times slower.
        let spellings = all
            .iter()
            .map(String::as_str)
            .chain([" free"])
            .flat_map(|noun| {
                let capitalised = noun
                    .split_at_checked(1)
                    .map(|(initial, rest)| initial.to_uppercase() + rest);
                [
                    Some(noun.to_owned()),
                    Some(noun.to_uppercase()),
                    capitalised,
                ]
                .into_iter()
                .flatten()
            });
        Ok(Self {
            finder: AhoCorasick::new(spellings)?,
            all,
        })
    }

    pub fn get(&self, word: &str) -> Option<String> {
        let singular = Kind::named(word).map_or(word.strip_suffix('s').unwrap_or(word), |kind| {
            kind.singular()
        });
        self.all.iter().find(|noun| *noun == singular).cloned()
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.finder.is_match(text)
    }

    /// Whether `line` ends with a number whose noun may be on the next.
    pub fn is_left_open(&self, line: &str) -> bool {
        let is_number = |word: &str| word.trim_matches('*').parse::<u32>().is_ok();
        let mut last_words = line
            .rsplit(' ')
            .take(3)
            .take_while(|word| !self.is_in(word));
        is_unfinished(line) && last_words.any(is_number)
    }

    /// The line at `offset`, with the one before it where a wrap parts a number from the words that it goes with.
    fn unwrapped(&self, text: &str, offset: usize) -> Range<usize> {
        let start_of = |offset: usize| span_around(text, offset).start;
        let (start, line) = (start_of(offset), line_around(text, offset));
        let is_wrapped = text[..start].ends_with('\n') && {
            let (above, rest) = (line_around(text, start - 1), line.trim_start());
            let opens_with_number = rest
                .split_once(' ')
                .is_some_and(|(word, _)| word.parse::<u32>().is_ok());
            (opens_with_number && is_unfinished(above) && !self.is_in(above))
                || (rest.starts_with(char::is_lowercase) && self.is_left_open(above))
        };
        (if is_wrapped {
            start_of(start - 1)
        } else {
            start
        })..start + line.len()
    }

    /// The lines of `text` that have a number near a noun, each with its offset. Most lines fail this.
    pub fn lines_that_may_count<'t>(&self, text: &'t str) -> Vec<(usize, &'t str)> {
        let (bytes, mut spans) = (text.as_bytes(), Vec::<Range<usize>>::new());
        for found in self.finder.find_iter(text) {
            let has_number = |floor: usize| {
                let before = &bytes[floor.max(found.start().saturating_sub(REACH))..found.start()];
                let after = bytes[found.end()..]
                    .iter()
                    .take(REACH / 2)
                    .take_while(|byte| **byte != b'\n');
                before.iter().chain(after).any(u8::is_ascii_digit)
                    || before
                        .rsplit(|byte| !byte.is_ascii_alphabetic())
                        .take(4)
                        .any(|word| spelled(word).is_some())
            };
            if spans.last().is_some_and(|last| found.start() < last.end) || !has_number(0) {
                continue;
            }
            let span = self.unwrapped(text, found.start());
            match spans.last_mut() {
                Some(last) if span.start < last.end => last.end = span.end,
                _ if span.len() > LONGEST_LINE || has_number(span.start) => spans.push(span),
                _ => {}
            }
        }
        spans
            .into_iter()
            .filter(|span| span.len() <= LONGEST_LINE)
            .map(|span| (span.start, &text[span]))
            .collect()
    }
}

/// Whether `line` is prose that stops in the middle of a sentence.
fn is_unfinished(line: &str) -> bool {
    line.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && !line.trim_start().starts_with(['#', '|', '`', '<'])
}
