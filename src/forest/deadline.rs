//! Reads a revival condition that is stated in terms of time, such as "in three months".
//!
//! Every word must be understood. A condition with any other word is prose, and is left to a person.

use jiff::Span;
use jiff::civil::Date;

use crate::analysis::conventions::month_number;
use crate::analysis::spelled_numbers::parse_spelled_number;

/// A condition may open with these, as "Look at it again in a year" does.
const LEAD_WORDS: [&str; 17] = [
    "revive",
    "review",
    "revisit",
    "reconsider",
    "recheck",
    "check",
    "look",
    "at",
    "back",
    "again",
    "if",
    "when",
    "once",
    "it",
    "it's",
    "is",
    "still",
];
/// A condition that opens with one of these says when to give the suspect up.
const RETIRING_WORDS: [&str; 4] = ["retire", "remove", "delete", "drop"];
const UNUSED_WORDS: [&str; 2] = ["unused", "unreferenced"];
/// The rest of a condition after one of these is a further requirement.
const PROVISO_WORDS: [&str; 2] = ["if", "unless"];

/// One of these may come before a length of time.
const SPAN_PREPOSITIONS: [&str; 3] = ["in", "after", "for"];
/// "Least" stands alone where its "at" was skipped among the [`LEAD_WORDS`].
const SPAN_QUALIFIERS: [&str; 5] = ["at least", "least", "more than", "over", "another"];
const SPAN_ENDINGS: [&str; 14] = [
    "",
    "time",
    "later",
    "or more",
    "from now",
    "pass",
    "passes",
    "have passed",
    "has passed",
    "have gone by",
    "has gone by",
    "after archiving",
    "from archiving",
    "since archiving",
];

const TENS_WORDS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];

/// A `Deadline` is the day from which a condition of time holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Deadline {
    /// This is the first day on which the time has come.
    pub day: Date,
    /// The condition also asks that nothing uses the suspect.
    pub needs_disuse: bool,
    /// The time does not revive the suspect by itself. The condition speaks of retiring it, or has
    /// a further requirement in prose.
    pub needs_judgement: bool,
}

impl Deadline {
    /// Reads `condition`. A length of time counts from `archived`, and means nothing without it.
    pub fn parse(condition: &str, archived: Option<Date>) -> Option<Self> {
        let plain = condition.to_lowercase().replace([',', ':', '`'], " ");
        let words: Vec<&str> = plain
            .trim_end()
            .trim_end_matches('.')
            .split_whitespace()
            .collect();

        let is_retiring = RETIRING_WORDS.contains(words.first()?);
        let words = skip_any(&words[usize::from(is_retiring)..], &LEAD_WORDS);
        let needs_disuse = UNUSED_WORDS.contains(words.first()?);
        let words = &words[usize::from(needs_disuse)..];

        let proviso = words.iter().position(|word| PROVISO_WORDS.contains(word));
        let time = &words[..proviso.unwrap_or(words.len())];
        Some(Self {
            day: calendar_day(time, archived).or_else(|| day_after_span(time, archived?))?,
            needs_disuse,
            needs_judgement: is_retiring || proviso.is_some(),
        })
    }
}

/// Returns whether `sentence` opens as one does that says when to revive or to retire a suspect.
pub fn opens_a_condition(sentence: &str) -> bool {
    let first = sentence.split_whitespace().next().unwrap_or_default();
    let first = first.to_lowercase();
    first == "revive" || RETIRING_WORDS.contains(&first.as_str())
}

/// Returns the first date such as `2026-03-01` in `text`, which may also hold a time or prose.
pub fn first_date(text: &str) -> Option<Date> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-')
        .find_map(iso_date)
}

fn skip_any<'a, 'w>(words: &'a [&'w str], skipped: &[&str]) -> &'a [&'w str] {
    let count = words.iter().take_while(|it| skipped.contains(it)).count();
    &words[count..]
}

/// Reads a length of time, such as "after at least 6 weeks", and adds it to `start`.
fn day_after_span(words: &[&str], start: Date) -> Option<Date> {
    let text = skip_any(words, &SPAN_PREPOSITIONS).join(" ");
    let unqualified = SPAN_QUALIFIERS.iter().find_map(|it| text.strip_prefix(it));
    let text = unqualified
        .unwrap_or(&text)
        .replace("half a year", "6 months")
        .replace("a couple of", "2");

    let words: Vec<&str> = text.split_whitespace().collect();
    let (number, rest) = match words[..] {
        [tens, ones, ..] if TENS_WORDS.contains(&tens) && number(ones).is_some() => {
            (number(&format!("{tens}-{ones}"))?, &words[2..])
        }
        _ => (number(words.first()?)?, &words[1..]),
    };
    let (unit, ending) = rest.split_first()?;
    if !SPAN_ENDINGS.contains(&ending.join(" ").as_str()) {
        return None;
    }

    let span = match unit.trim_end_matches(['s', '\'', '’']) {
        "day" => Span::new().try_days(number),
        "week" => Span::new().try_weeks(number),
        "fortnight" => Span::new().try_weeks(number * 2),
        "month" => Span::new().try_months(number),
        "quarter" => Span::new().try_months(number * 3),
        "year" => Span::new().try_years(number),
        _ => return None,
    };
    start.checked_add(span.ok()?).ok()
}

/// Reads a whole number such as `90`, `3+`, `a`, `three` or `forty-five`.
fn number(word: &str) -> Option<i64> {
    let word = word.trim_end_matches('+');
    if word == "a" {
        return Some(1);
    }
    if let Ok(digits) = word.parse::<u32>() {
        return Some(digits.into());
    }

    let small = |word: &str| match word {
        "one" => Some(1),
        _ => i64::try_from(parse_spelled_number(word.as_bytes())?).ok(),
    };
    let tens = |word| Some((ordinal_in(&TENS_WORDS, word)? + 1) * 10);
    match word.split_once('-') {
        Some((first, second)) => Some(tens(first)? + small(second).filter(|ones| *ones < 10)?),
        None => small(word).or_else(|| tens(word)),
    }
}

/// Returns the place of `word` in `list`, counted from 1.
fn ordinal_in(list: &[&str], word: &str) -> Option<i64> {
    let (place, _) = (1..).zip(list).find(|(_, it)| **it == word)?;
    Some(place)
}

/// Reads a place in the calendar. "By March" and "in March" mean its start, "after March" its end.
fn calendar_day(words: &[&str], archived: Option<Date>) -> Option<Date> {
    let (period, means_its_end) = match words {
        ["by", "the", "end", "of", period @ ..]
        | ["by" | "the", "end", "of", period @ ..]
        | ["after", period @ ..]
        | [period @ .., "has" | "is", "passed" | "over"] => (period, true),
        ["by" | "in" | "on" | "from", period @ ..] | period => (period, false),
    };

    let (start, length) = calendar_period(period, archived)?;
    if means_its_end {
        return start.checked_add(length).ok();
    }
    Some(start)
}

/// Returns the first day and the length of the day, month, quarter or year that `words` name.
fn calendar_period(words: &[&str], archived: Option<Date>) -> Option<(Date, Span)> {
    let one_day = Span::new().days(1);
    let one_month = Span::new().months(1);
    let first_of = |year, month| Date::new(year, month, 1).ok();

    match *words {
        [word] => {
            if let Some(day) = iso_date(word) {
                return Some((day, one_day));
            }
            if let Some(first) = iso_date(&format!("{word}-01")) {
                return Some((first, one_month));
            }
            if let Some(year) = year(word) {
                return Some((first_of(year, 1)?, Span::new().years(1)));
            }

            // A month with no year is the next one of that name. In that very month it is unclear.
            let month = month(word)?;
            let archived = archived.filter(|day| day.month() != month)?;
            let year = archived.year() + i16::from(month < archived.month());
            Some((first_of(year, month)?, one_month))
        }
        ["next", unit] => {
            let months: i8 = match unit {
                "month" => 1,
                "quarter" => 3,
                "year" => 12,
                _ => return None,
            };
            let archived = archived?;
            let current = first_of(
                archived.year(),
                (archived.month() - 1) / months * months + 1,
            )?;
            let length = Span::new().months(months);
            Some((current.checked_add(length).ok()?, length))
        }
        [first, last] => {
            let year = year(last)?;
            if let Some(quarter) = ordinal_in(&["q1", "q2", "q3", "q4"], first) {
                let month = i8::try_from(quarter * 3 - 2).ok()?;
                return Some((first_of(year, month)?, Span::new().months(3)));
            }
            Some((first_of(year, month(first)?)?, one_month))
        }
        [first, second, last] => {
            let (month, day) = match month(first) {
                Some(month) => (month, second),
                None => (month(second)?, first),
            };
            let day = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
            Some((Date::new(year(last)?, month, day).ok()?, one_day))
        }
        _ => None,
    }
}

/// Reads a word that is a date such as `2026-03-01`.
pub fn iso_date(word: &str) -> Option<Date> {
    if word.len() != "2026-03-01".len() {
        return None;
    }
    word.parse().ok()
}

/// Reads a year of this century, since another number of four digits is more likely an issue's.
fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (2000..2100).contains(year))
}

/// Reads the name of a month, which may be shortened as in `sept.`.
fn month(word: &str) -> Option<i8> {
    month_number(word.trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(condition: &str) -> Option<Deadline> {
        Deadline::parse(condition, first_date("2026-11-30T09:00:00Z (autumn)"))
    }

    #[test]
    fn a_time_is_counted_from_the_day_of_archiving() {
        let cases = [
            ("in three months", "2027-02-28"),
            ("After 6 weeks.", "2027-01-11"),
            ("in a year", "2027-11-30"),
            ("90 days", "2027-02-28"),
            ("in forty-five days", "2027-01-14"),
            ("in twenty one days", "2026-12-21"),
            ("Look at it again in half a year", "2027-05-30"),
            ("Revive if: at least 2 weeks have passed", "2026-12-14"),
            ("in two months' time", "2027-01-30"),
            ("by March 2027", "2027-03-01"),
            ("next quarter", "2027-01-01"),
            ("next month", "2026-12-01"),
            ("in a couple of weeks", "2026-12-14"),
            ("after Mar 2027", "2027-04-01"),
            ("by the end of Q1 2027", "2027-04-01"),
            ("in March", "2027-03-01"),
            ("on March 5th, 2027", "2027-03-05"),
            ("after 5 March 2027", "2027-03-06"),
            ("by 2027-03", "2027-03-01"),
            ("after 2027-01-01", "2027-01-02"),
            ("in 2028", "2028-01-01"),
        ];
        for (condition, day) in cases {
            let expected = Deadline {
                day: day.parse().unwrap(),
                needs_disuse: false,
                needs_judgement: false,
            };
            assert_eq!(parse(condition), Some(expected), "{condition}");
        }
    }

    #[test]
    fn prose_with_a_time_in_it_is_not_a_time() {
        let cases = [
            "",
            "retire",
            "Revive if a shop asks within three months",
            "within three months",
            "not in three months",
            "three months after the launch",
            "after three releases",
            "in a few months",
            "in 3-6 months",
            "in November",
            "before March 2027",
            "after 30 February 2027",
            "after 1116",
            "in 4000000000 years",
        ];
        for condition in cases {
            assert_eq!(parse(condition), None, "{condition}");
        }
        assert_eq!(Deadline::parse("in a year", None), None);
    }

    #[test]
    fn the_words_around_a_time_are_kept() {
        let unused = parse("Revive if unused after two months").unwrap();
        assert!(unused.needs_disuse && !unused.needs_judgement);

        for condition in ["Retire in 3+ months", "in a year if the API stays"] {
            assert!(parse(condition).unwrap().needs_judgement, "{condition}");
        }
    }
}
