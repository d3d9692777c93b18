//! Reads the small numbers that prose writes as words.

const SPELLED_NUMBERS: [&str; 19] = [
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

/// "One" is left out of [`SPELLED_NUMBERS`], because it is more often a pronoun.
const FIRST_SPELLED_NUMBER: usize = 2;

/// Returns the number from two to twenty that `word` spells, in any letter case.
pub fn parse_spelled_number(word: &[u8]) -> Option<usize> {
    let index = SPELLED_NUMBERS
        .iter()
        .position(|number| word.eq_ignore_ascii_case(number.as_bytes()))?;
    Some(FIRST_SPELLED_NUMBER + index)
}
