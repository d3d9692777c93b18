//! Finds where a line states a claim's number a second time, as a badge and its alt text do.

use std::ops::Range;

use super::figures::{Figure, Figures};
use super::grammar;
use crate::checks::drift::claims::Claim;

/// Returns whether `claim` is in a badge or another image, and so in no sentence.
pub fn is_in_image(claim: &Claim) -> bool {
    let word = claim.text_before_number().rsplit([' ', ')', '>']).next();
    let is_in_address = word.is_some_and(|word| word.contains("://"));
    is_in_address || claim.is_in_badge() || image_around(claim).is_some()
}

/// Returns the numbers in the alt text of the image whose address has `claim`, if they repeat it.
pub fn in_alt_text<'f>(claim: &Claim, figures: &'f Figures) -> Vec<&'f Figure> {
    let Some(image) = image_around(claim) else {
        return Vec::new();
    };
    if !image.address.contains(&claim.phrase.digits.start) {
        return Vec::new();
    }

    let alt = claim.line_start + image.alt.start..claim.line_start + image.alt.end;
    let in_alt = figures.within(&alt).iter();
    in_alt
        .filter(|figure| has_same_count(claim, figure))
        .filter(|figure| figure.span.len() == claim.phrase.digits.len())
        .collect()
}

/// Returns whether `claim` is in alt text, and the image shows its number in a form that is unread.
pub fn is_in_unread_image(claim: &Claim, figures: &Figures) -> bool {
    let Some(Image { alt, address }) = image_around(claim) else {
        return false;
    };

    let written = claim.line[address.clone()].replace("%20", " ");
    let mut numbers = written.split(|c: char| !c.is_ascii_alphanumeric());
    let span = claim.line_start + address.start..claim.line_start + address.end;
    let mut read = figures.within(&span).iter();

    alt.contains(&claim.phrase.digits.start)
        && numbers.any(|number| number == claim.written_number())
        && !read.any(|figure| figure.noun.is_some() && has_same_count(claim, figure))
}

/// Returns the other places on the line that give the same number of the same noun.
///
/// A number with no word after it may do so too, as in "All 12 skills pass (12/12)".
pub fn on_line<'f>(claim: &Claim, figures: &'f Figures) -> Vec<&'f Figure> {
    let may_have_noun = |figure: &Figure| {
        let after = &claim.line[figure.span.end - claim.line_start..];
        let has_word = after
            .trim_start_matches([' ', '*', '-'])
            .starts_with(char::is_alphabetic);
        figure.noun.is_some() || !has_word || grammar::starts_with_noun(after, &claim.phrase.noun)
    };

    let line = claim.line_start..claim.line_start + claim.line.len();
    let on_line = figures.within(&line).iter();
    on_line
        .filter(|figure| figure.span.start != claim.offset())
        .filter(|figure| has_same_count(claim, figure) && may_have_noun(figure))
        .collect()
}

/// Returns whether `figure` has the number of `claim`, and is not known to count something else.
fn has_same_count(claim: &Claim, figure: &Figure) -> bool {
    let noun = figure.noun.as_ref();
    figure.value == claim.phrase.number && noun.is_none_or(|noun| *noun == claim.phrase.noun)
}

/// An `Image` holds the spans of an image's two parts in its line.
#[derive(Debug)]
struct Image {
    alt: Range<usize>,
    address: Range<usize>,
}

fn image_around(claim: &Claim) -> Option<Image> {
    let at = claim.phrase.digits.start;
    [markdown_image(&claim.line, at), html_image(&claim.line, at)]
        .into_iter()
        .flatten()
        .find(|image| image.alt.contains(&at) || image.address.contains(&at))
}

/// Reads the last `![alt](address)` that starts before `at`.
fn markdown_image(line: &str, at: usize) -> Option<Image> {
    let alt_start = line[..at].rfind("![")? + "![".len();
    let alt_end = alt_start + line[alt_start..].find("](")?;
    let address_start = alt_end + "](".len();
    let address_end = address_start + line[address_start..].find(')')?;
    Some(Image {
        alt: alt_start..alt_end,
        address: address_start..address_end,
    })
}

/// Reads the last `<img>` that starts before `at`.
fn html_image(line: &str, at: usize) -> Option<Image> {
    let start = line[..at].rfind("<img")?;
    let tag = line[start..].split('>').next()?;
    let value_after = |opening: &str| {
        let value_start = tag.find(opening)? + opening.len();
        let length = tag[value_start..].find('"')?;
        Some(start + value_start..start + value_start + length)
    };
    Some(Image {
        alt: value_after("alt=\"")?,
        address: value_after("src=\"")?,
    })
}
