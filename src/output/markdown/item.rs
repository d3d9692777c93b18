//! This module renders one item: a line that says what is wrong, its fix, and its folded places.

use std::collections::HashMap;

use super::links::Linker;
use crate::output::markup::{code_block, escape, escape_prose};
use crate::reports::review_summary::{ReviewItem, ReviewPlace};
use crate::text::{self, count, shorten};

const MAX_SENTENCE_CHARS: usize = 700;
const MAX_CODE_CHARS: usize = 160;
const MAX_OUTPUT_CHARS: usize = 6000;
const MAX_COMMANDS_CHARS: usize = 2000;

/// This many places are named on the item's first line. More are folded.
const MAX_OPEN_PLACES: usize = 3;

/// More commands than this are folded.
const MAX_OPEN_COMMANDS: usize = 3;

/// Renders `item` as a bullet. Its list of places takes about `place_bytes` at most.
pub fn render(item: &ReviewItem, linker: Linker<'_>, place_bytes: usize) -> String {
    let total = item.place_total.max(item.places.len());
    let has_notes = item.places.iter().any(|place| !place.note.is_empty());
    let mut bullet = format!("- {}\n", first_line(item, total, linker));

    if !item.help.is_empty() {
        bullet += &format!("  - Fix: {}\n", sentence(&item.help));
    }
    if item.commands.len() > MAX_OPEN_COMMANDS {
        let title = count(item.commands.len(), "command");
        bullet += &fold(&title, &commands(&item.commands, "  "));
    } else if !item.commands.is_empty() {
        bullet += &commands(&item.commands, "    ");
    }

    if total > MAX_OPEN_PLACES || has_notes || item.cause.is_some() {
        let list = place_list(&item.places, total, linker, place_bytes);
        bullet += &fold(&places_title(item, total), &list);
    }
    if let Some(output) = &item.output {
        bullet += &fold(
            "Output",
            &code_block(&shorten(output, MAX_OUTPUT_CHARS), "  "),
        );
    }
    bullet
}

/// Returns `text`, escaped and cut to the length of a long sentence.
pub fn sentence(text: &str) -> String {
    escape_prose(&shorten(text, MAX_SENTENCE_CHARS))
}

fn first_line(item: &ReviewItem, total: usize, linker: Linker<'_>) -> String {
    let message = sentence(&item.message);
    if let Some(cause) = &item.cause {
        return format!("**{}**: {message}", sentence(cause));
    }

    let code = escape(&shorten(&item.code, MAX_CODE_CHARS));
    let mut title = Vec::new();
    if !code.is_empty() {
        title.push(format!("**{code}**"));
    }
    title.extend(open_places(item, total, linker));
    format!("{}: {message}", title.join(" in "))
}

/// Names a few places, or the first of many.
fn open_places(item: &ReviewItem, total: usize, linker: Linker<'_>) -> Option<String> {
    let first = linker.place(&item.first_place())?;
    if total > MAX_OPEN_PLACES {
        return Some(format!(
            "{first} and {} more {}s",
            total - 1,
            place_noun(item)
        ));
    }

    let all: Vec<String> = item
        .places
        .iter()
        .filter_map(|place| linker.place(place))
        .collect();
    if all.is_empty() {
        return Some(first);
    }
    Some(text::join_with_and(&all))
}

/// Counts the places. It gives the codes too, if the item's first line has a cause instead.
fn places_title(item: &ReviewItem, total: usize) -> String {
    let places = count(total, place_noun(item));
    if item.cause.is_none() {
        return places;
    }

    // The title is HTML, in which Markdown's escapes do nothing.
    let mut codes = shorten(&item.code, MAX_CODE_CHARS);
    codes.retain(|c| c.is_ascii_lowercase() || "/-, ".contains(c));
    format!("{places} ({codes})")
}

fn place_noun(item: &ReviewItem) -> &'static str {
    if item.places.iter().all(|place| place.path.is_none()) {
        "commit"
    } else {
        "place"
    }
}

/// Lists as many of `places` as fit in `max_bytes`. Those with the same note share a bullet.
fn place_list(
    places: &[ReviewPlace],
    total: usize,
    linker: Linker<'_>,
    max_bytes: usize,
) -> String {
    let mut rows: Vec<(String, Vec<String>)> = Vec::new();
    let mut row_of_note: HashMap<&str, usize> = HashMap::new();
    let mut bytes = 0;
    let mut shown = 0;

    for place in places {
        if bytes > max_bytes {
            break;
        }
        let row = *row_of_note.entry(&place.note).or_insert_with(|| {
            let note = sentence(&place.note);
            bytes += note.len();
            rows.push((note, Vec::new()));
            rows.len() - 1
        });

        let link = linker
            .place(place)
            .unwrap_or_else(|| "the pull request".to_owned());
        bytes += link.len();
        rows[row].1.push(link);
        shown += 1;
    }

    let mut list = String::new();
    for (note, links) in rows {
        list += &format!("  - {}", links.join(", "));
        if !note.is_empty() {
            list += &format!(": {note}");
        }
        list.push('\n');
    }
    if total > shown {
        list += &format!("  - … and {} more\n", total - shown);
    }
    list
}

/// Returns a block of as many whole `commands` as fit, since half a command may do harm.
fn commands(commands: &[String], indent: &str) -> String {
    let mut lines = String::new();
    for (shown, command) in commands.iter().enumerate() {
        if lines.len() + command.len() > MAX_COMMANDS_CHARS {
            lines += &format!(
                "# … and {} in the log",
                count(commands.len() - shown, "more command")
            );
            break;
        }
        lines += command;
        lines.push('\n');
    }
    code_block(&lines, indent)
}

/// Folds `body`, which is already indented to be part of a bullet.
fn fold(title: &str, body: &str) -> String {
    format!("  <details><summary>{title}</summary>\n\n{body}\n  </details>\n\n")
}
