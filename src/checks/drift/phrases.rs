//! The phrases of one line that count something: `12 skills`, `Skills: 12`, a badge or a marker.

use std::cell::OnceCell;
use std::ops::Range;

use super::nouns::{self, Nouns};
use crate::analysis::conventions::{self, WORDS};

const MOST_MODIFIERS: usize = 4;

/// How the words around a number speak for it, the weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Footing {
    /// It may be a subset: "12 marketing skills", "12 skills for testing".
    Doubtful,
    /// "with 12 skills".
    Plain,
    /// It opens a clause, or says "all" or "total".
    Prominent,
    /// "This plugin has 12 skills", a badge, or a marker.
    Explicit,
}

#[derive(Clone)]
pub struct Phrase {
    pub number: usize,
    pub digits: Range<usize>,
    pub noun: String,
    /// The words that may say which ones: those before the noun, a row's label, and "are free".
    pub labels: Vec<String>,
    /// The modifiers that make it a subset.
    pub narrowed_by: Vec<String>,
    pub is_bound: bool,
    /// It is written as a word.
    pub is_spelled: bool,
    pub footing: Footing,
    /// It is no claim unless a `[[count]]` or a tier has one of its labels.
    pub needs_label: bool,
}

impl Phrase {
    pub fn new(number: usize, digits: Range<usize>, noun: String, footing: Footing) -> Self {
        let (labels, narrowed_by) = Default::default();
        Self {
            number,
            digits,
            noun,
            labels,
            narrowed_by,
            is_bound: false,
            is_spelled: false,
            footing,
            needs_label: false,
        }
    }
}

struct Token {
    /// In lower case. One character, for punctuation.
    text: String,
    span: Range<usize>,
}

impl Token {
    fn is_word(&self) -> bool {
        self.text.starts_with(char::is_alphanumeric)
    }

    fn number(&self) -> Option<usize> {
        if !self.text.starts_with(|c: char| c.is_ascii_digit()) {
            return nouns::spelled(self.text.as_bytes());
        }
        let is_grouped = self.text.split(',').skip(1).all(|group| group.len() == 3);
        self.text
            .replace(',', "")
            .parse()
            .ok()
            .filter(|_| is_grouped && self.text.len() <= 6 && !self.text.starts_with('0'))
    }
}

/// Comments, plain tags and emphasis are passed over. So are a URL's escaped spaces, since badges are URLs.
fn tokens(line: &str) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    let ticks: Vec<_> = memchr::memchr_iter(b'`', line.as_bytes()).collect();
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let tag = || {
            let name = rest[1..].trim_start_matches('/');
            let after = name.trim_start_matches(char::is_alphanumeric);
            after
                .starts_with('>')
                .then(|| &rest[..rest.len() - after.len()])
        };
        let (length, text) = match first {
            '<' if rest.starts_with("<!--") => {
                (rest.find("-->").map_or(rest.len(), |end| end + 3), None)
            }
            '<' if tag().is_some() => (tag().map_or(1, |tag| tag.len() + 1), None),
            '&' if rest.starts_with("&nbsp;") => (6, None),
            '`' if is_around_number(line, at, &ticks) => (1, None),
            '%' if rest.starts_with("%20") => (3, None),
            '%' if rest.starts_with("%2B") => (3, Some("+")),
            '%' if rest
                .get(1..3)
                .is_some_and(|code| u8::from_str_radix(code, 16).is_ok()) =>
            {
                (3, Some("·"))
            }
            _ if first.is_whitespace() || "*_™®".contains(first) => (first.len_utf8(), None),
            _ if first.is_alphanumeric() => {
                let joins = |at: usize, c: char| {
                    let next = rest[at + c.len_utf8()..].chars().next().unwrap_or(' ');
                    ("-'./–".contains(c) && next.is_alphanumeric())
                        || (c == ',' && next.is_ascii_digit())
                };
                let end = rest
                    .char_indices()
                    .find(|&(at, c)| !c.is_alphanumeric() && !joins(at, c))
                    .map_or(rest.len(), |(at, _)| at);
                (end, Some(&rest[..end]))
            }
            _ => (first.len_utf8(), Some(&rest[..first.len_utf8()])),
        };
        tokens.extend(text.map(|text| Token {
            text: text.to_lowercase(),
            span: at..at + length,
        }));
        at += length;
    }
    tokens
}

/// Whether the backtick at `at` opens or closes code that is only a number.
fn is_around_number(line: &str, at: usize, ticks: &[usize]) -> bool {
    let inside = if ticks.partition_point(|tick| *tick < at).is_multiple_of(2) {
        line[at + 1..].split('`').next()
    } else {
        line[..at].rsplit('`').next()
    };
    inside.is_some_and(|code| code.parse::<u32>().is_ok())
}

struct Line<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    nouns: &'a Nouns,
    /// What the project calls itself.
    own_names: &'a [String],
    /// Whether it counts both free and paid ones.
    is_sum: OnceCell<bool>,
}

pub fn find(text: &str, nouns: &Nouns, own_names: &[String]) -> Vec<Phrase> {
    let line = Line {
        text,
        tokens: tokens(text),
        nouns,
        own_names,
        is_sum: OnceCell::new(),
    };
    let mut found = line.badges_and_markers();
    for (at, token) in line.tokens.iter().enumerate() {
        let is_known = found.iter().any(|phrase| phrase.digits == token.span);
        if let Some(number) = token
            .number()
            .filter(|number| !is_known && !(1900..2100).contains(number))
        {
            let phrase = |noun, footing| Phrase {
                is_bound: (line.word(at + 1) == "+"
                    && line.tokens[at + 1].span.start == token.span.end)
                    || ["over", "than", "least"].contains(&line.word(at.wrapping_sub(1))),
                is_spelled: token.text.starts_with(char::is_alphabetic),
                ..Phrase::new(number, token.span.clone(), noun, footing)
            };
            found.extend(
                line.number_first(at, &phrase)
                    .or_else(|| line.noun_first(at, &phrase))
                    .or_else(|| line.tier(at, &phrase)),
            );
        }
    }
    found.extend((0..line.tokens.len()).filter_map(|at| line.compound(at)));
    found.sort_by_key(|phrase| phrase.digits.start);
    found
}

type Start<'f> = &'f dyn Fn(String, Footing) -> Phrase;

impl Line<'_> {
    fn word(&self, at: usize) -> &str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    /// `badge/skills-12-blue`, `badge/12-skills-blue`, `label=skills&message=12` and `<!-- SKILL_COUNT -->12`.
    fn badges_and_markers(&self) -> Vec<Phrase> {
        let explicit = |at: usize, label: &str| {
            let length = self.text[at..]
                .bytes()
                .take_while(u8::is_ascii_digit)
                .count();
            let mut labels: Vec<_> = conventions::words(&label.replace("%20", " "))
                .filter(|word| word != "count" && word != "start")
                .collect();
            let noun = self.nouns.get(&labels.pop()?)?;
            let narrowed_by: Vec<_> = labels
                .iter()
                .filter(|word| !WORDS.counts.fillers.has(word))
                .cloned()
                .collect();
            let footing = if narrowed_by.is_empty() {
                Footing::Explicit
            } else {
                Footing::Doubtful
            };
            Some(Phrase {
                is_bound: self.text[at + length..].starts_with('+')
                    || self.text[at + length..].to_lowercase().starts_with("%2b"),
                labels,
                narrowed_by,
                ..Phrase::new(
                    self.text[at..at + length].parse().ok()?,
                    at..at + length,
                    noun,
                    footing,
                )
            })
        };
        let badges = self.text.match_indices("/badge/").filter_map(|(at, mark)| {
            let start = at + mark.len();
            let (label, rest) = self.text[start..].split_once('-')?;
            explicit(start + label.len() + 1, label)
                .filter(|_| {
                    label.to_lowercase().ends_with(['s', 't'])
                        && !label.to_lowercase().ends_with("agent")
                })
                .or_else(|| explicit(start, rest.split('-').next()?))
                .or_else(|| explicit(start, label.split_once('_')?.1))
        });
        let queries = self
            .text
            .match_indices("message=")
            .filter_map(|(at, mark)| {
                let url = self.text[..at].rsplit(['(', '"', ' ']).next()?.len();
                let mut pairs = self.text[at - url..]
                    .split([')', '"', ' '])
                    .next()?
                    .split(['?', '&', ';']);
                explicit(
                    at + mark.len(),
                    pairs.find_map(|pair| pair.strip_prefix("label="))?,
                )
            });
        let markers = self.text.match_indices("<!--").filter_map(|(at, mark)| {
            let (name, _) = self.text[at + mark.len()..]
                .split_once("-->")
                .filter(|(name, _)| !name.contains('/'))?;
            explicit(at + mark.len() + name.len() + 3, name)
        });
        badges.chain(queries).chain(markers).collect()
    }

    /// `a 12-skill toolkit`.
    fn compound(&self, at: usize) -> Option<Phrase> {
        let Token { text, span } = &self.tokens[at];
        let (digits, noun) = text.split_once('-')?;
        let phrase = Phrase::new(
            digits.parse().ok()?,
            span.start..span.start + digits.len(),
            self.nouns.get(noun)?,
            Footing::Plain,
        );
        let whole = self.word(at + 1);
        let is_this = ["a", "an", "this", "our"].contains(&self.word(at.wrapping_sub(1)));
        (is_this && (WORDS.counts.wholes.has(whole) || whole == "plugin")).then_some(phrase)
    }

    /// How the words before the number at `at` speak for it. None where they make it something else.
    fn lead(&self, at: usize) -> Option<Footing> {
        let lists = &WORDS.counts;
        let before = |back: usize| self.word(at.wrapping_sub(back));
        let is_self =
            |word: &str| lists.selves.has(word) || self.own_names.iter().any(|name| name == word);
        match before(1) {
            "~" | "≈" | "<" | "/" | "×" | "≤" | "≥" | "$" | "→" | "–"
                if before(1) != "–" || before(2).parse::<u32>().is_ok() =>
            {
                None
            }
            "+" | "#" if at > 0 && self.tokens[at - 1].span.end == self.tokens[at].span.start => {
                None
            }
            "of" if lists.wholes.has(before(2)) => Some(Footing::Prominent),
            "of" => None,
            "than" if before(2) != "more" => None,
            "all" | "total" | "totals" | "totalling" | "totaling" => Some(Footing::Prominent),
            "over" | "than" | "least" => {
                self.lead(at - if before(1) == "over" { 1 } else { 2 }.min(at))
            }
            verb if lists.verbs.has(verb) || (verb == "with" && lists.verbs.has(before(2))) => {
                let back = if verb == "with" { 3 } else { 2 };
                let subject = if ["now", "currently", "also"].contains(&before(back)) {
                    before(back + 1)
                } else {
                    before(back)
                };
                match subject {
                    "that" | "which" => Some(Footing::Plain),
                    _ if before(back + 1) == "each" || before(back + 1) == "every" => None,
                    _ if is_self(subject) => Some(Footing::Explicit),
                    _ if verb.ends_with("ing") || !subject.starts_with(char::is_alphanumeric) => {
                        Some(Footing::Plain)
                    }
                    _ => None,
                }
            }
            "are" if before(2) == "there" => Some(Footing::Prominent),
            word if lists.leads.has(word) => Some(Footing::Plain),
            word if word.starts_with(char::is_alphanumeric) => self.text
                [..self.tokens[at].span.start]
                .ends_with("**")
                .then_some(Footing::Plain),
            _ => Some(Footing::Prominent),
        }
    }

    /// The words that open the line as a row's first cell, or before a colon.
    fn label(&self, at: usize) -> Vec<String> {
        let start = self
            .tokens
            .iter()
            .position(Token::is_word)
            .unwrap_or(at)
            .min(at);
        let end = (start..at)
            .find(|&end| matches!(self.word(end), "|" | ":"))
            .filter(|end| end - start <= MOST_MODIFIERS);
        self.tokens[start..end.unwrap_or(start)]
            .iter()
            .filter(|token| token.is_word())
            .map(|token| token.text.clone())
            .collect()
    }

    fn number_first(&self, at: usize, start: Start<'_>) -> Option<Phrase> {
        let lists = &WORDS.counts;
        let first = at + 1 + usize::from(self.word(at + 1) == "+");
        let is_modifier = |at: &usize| {
            let joins_fillers = || {
                self.word(*at) == ","
                    && lists.fillers.has(self.word(at - 1))
                    && lists.fillers.has(self.word(at + 1))
                    && !["free", "total"].contains(&self.word(at - 1))
            };
            self.tokens.get(*at).is_some_and(|token| {
                (token.is_word() && token.number().is_none())
                    || token.text == "&"
                    || joins_fillers()
            })
        };
        let mut run = (first..=first + MOST_MODIFIERS).take_while(is_modifier);
        let is_one = self.tokens[at].text == "1";
        let head = run.find(|&at| {
            let is_last = self.nouns.get(self.word(at + 1)).is_none();
            let is_plural = self.word(at).ends_with('s')
                || ["folders", "directories", "definitions"].contains(&self.word(at + 1));
            self.nouns.get(self.word(at)).is_some() && is_plural != is_one && is_last
        })?;
        let modifiers: Vec<_> = (first..head)
            .map(|at| self.word(at).to_owned())
            .filter(|word| word != ",")
            .collect();
        let mut phrase = start(self.nouns.get(self.word(head))?, self.lead(at)?);
        let (next, then) = (self.word(head + 1), self.word(head + 2));
        let is_predicate = next == "are" && (lists.fillers.has(then) || lists.paid.has(then));
        let is_all = ["all", "total"].contains(&self.word(at.wrapping_sub(1)))
            || ["total", "across"].contains(&next);
        if next.ends_with("ing") && is_one
            || (lists.narrowers.has(next) && !is_all)
            || (next == "are" && !is_predicate && !is_all)
            || next == "/"
        {
            return (next == "that" && phrase.footing == Footing::Explicit).then_some(phrase);
        }
        let label = self.label(at);
        let is_foreign = |word: &&String| {
            !lists.fillers.has(word)
                && !self.own_names.contains(word)
                && self.nouns.get(word).is_none()
        };
        phrase.needs_label = modifiers.iter().any(|word| lists.spoilers.has(word));
        phrase.narrowed_by = modifiers.iter().filter(is_foreign).cloned().collect();
        let is_qualified = lists.qualifiers.has(next)
            && !lists.fillers.has(then)
            && !["this", "your", "total", "one"].contains(&then);
        let is_labelled = label
            .iter()
            .any(|word| is_foreign(&word) && !lists.wholes.has(word) && !lists.summaries.has(word));
        if !phrase.narrowed_by.is_empty()
            || is_labelled
            || (is_qualified && !is_all && phrase.footing < Footing::Explicit)
            || phrase.is_spelled
        {
            phrase.footing = Footing::Doubtful;
        } else if is_all && phrase.footing < Footing::Prominent {
            phrase.footing = Footing::Prominent;
        }
        phrase.labels = modifiers;
        phrase.labels.extend(is_predicate.then(|| then.to_owned()));
        // A label speaks for the line's first number only.
        phrase.labels.extend(label.into_iter().filter(|_| {
            !self.tokens[..at]
                .iter()
                .any(|token| token.number().is_some())
        }));
        Some(phrase)
    }

    /// `Skills: 12`, `Skills (12)` and `| Skills | 12 |`.
    fn noun_first(&self, at: usize, start: Start<'_>) -> Option<Phrase> {
        let after = self.word(at + 1 + usize::from(self.word(at + 1) == "+"));
        let closes = ["", ")", "|", "]", "\"", ",", ".", "(", "·", "•", "total"].contains(&after);
        let opens = [":", "(", "|", "—"].contains(&self.word(at.checked_sub(1)?))
            && self.word(at).starts_with(|c: char| c.is_ascii_digit());
        let head = at.checked_sub(2).filter(|_| opens && closes)?;
        let head = head.checked_sub(usize::from(
            ["count", "available", "included", "/"].contains(&self.word(head)),
        ))?;
        let noun = self
            .nouns
            .get(self.word(head))
            .filter(|_| self.word(head).ends_with('s') || self.word(head + 1) == "count")?;
        let labels: Vec<_> = self.tokens[..head]
            .iter()
            .rev()
            .take_while(|token| token.is_word())
            .map(|token| token.text.clone())
            .collect();
        let narrowed_by: Vec<_> = labels
            .iter()
            .filter(|word| !WORDS.counts.fillers.has(word))
            .cloned()
            .collect();
        let is_count = labels.len() <= MOST_MODIFIERS
            && !labels
                .iter()
                .any(|word| WORDS.counts.spoilers.has(word) && word != "of");
        let footing = if narrowed_by.is_empty() {
            Footing::Prominent
        } else {
            Footing::Doubtful
        };
        is_count.then(|| Phrase {
            labels,
            narrowed_by,
            ..start(noun, footing)
        })
    }

    /// `86 free` in `130 total (86 free + 44 Pro)`, where the noun goes without saying.
    fn tier(&self, at: usize, start: Start<'_>) -> Option<Phrase> {
        let is_tier = |word: &str| word == "free" || WORDS.counts.paid.has(word);
        let counted = |wanted: &dyn Fn(&str) -> bool| {
            (0..self.tokens.len())
                .any(|at| self.tokens[at].number().is_some() && wanted(self.word(at + 1)))
        };
        let is_sum =
            || counted(&|word| word == "free") && counted(&|word| WORDS.counts.paid.has(word));
        let label = self.word(at + 1);
        let is_bare =
            !self.word(at + 2).starts_with(char::is_alphanumeric) || self.word(at + 2) == "and";
        (is_bare && (is_tier(label) || label == "total") && *self.is_sum.get_or_init(is_sum)).then(
            || Phrase {
                labels: vec![label.to_owned()],
                ..start("skill".into(), Footing::Prominent)
            },
        )
    }
}
