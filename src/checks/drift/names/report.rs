//! Words the finding for a name that is gone.

use std::ops::Range;

use super::name::{Name, NameKind, TaskRunner};
use super::renames::Successor;
use super::rewrite;
use super::word_search::is_identifier_character;
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::staleness::Mention;
use crate::analysis::timeline::Proof;
use crate::checks::drift::codes;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding, Fix};
use crate::fs::path::RepoPath;

/// The text within this many bytes of a line is read together with it.
const PASSAGE_REACH: usize = 300;

/// Makes the finding for `mention` of `name`, which the file `home` declared.
///
/// Returns `None` if the line has the `successor` too, and so compares the two.
pub fn stale_name(
    mention: &Mention<'_>,
    name: &Name,
    home: &RepoPath,
    proof: Proof,
    successor: Option<&Successor>,
) -> Option<Instance> {
    let page = mention.page;
    let line_span = page.line_span(mention.offset);
    if successor.is_some_and(|new| has_in_code(page, &line_span, &new.name)) {
        return None;
    }

    let lead = mention.line_before();
    let sign = sign_of(name.kind, mention);
    let namespace = namespace_of(name.kind, lead);
    // The namespace stays, unless it has become a part of the name, as in `/kit:plan` and `/kit-plan`.
    let spell = |new: &Successor| match namespace.strip_suffix(':') {
        Some(plugin) if !new.name.starts_with(plugin) => format!("{sign}{namespace}{}", new.name),
        _ => format!("{sign}{}", new.name),
    };

    let fate = match successor {
        Some(new) if new.is_sure => format!("became `{}`", spell(new)),
        _ if name.kind == NameKind::Component => "was removed".to_owned(),
        _ => format!("was removed from {home}"),
    };
    let help = match successor {
        Some(new) if new.is_sure => format!("write `{}`", spell(new)),
        Some(_) => {
            "write the new name if it does the same, or remove what is said of the old".to_owned()
        }
        None => "say what takes its place, or remove what is said of it".to_owned(),
    };
    let mut message = format!(
        "names {}`{sign}{namespace}{}`, which {fate} {proof}",
        noun_of(name.kind),
        name.text
    );

    if let Some(new) = successor
        && !new.is_sure
    {
        message += &format!(", where `{sign}{}` was put in its place", new.name);
    }

    let is_command = !matches!(name.kind, NameKind::Symbol);
    let code = if is_command {
        codes::COMMAND
    } else {
        codes::NAME
    };
    let identity = format!("{}\0{}", mention.path, name.text);
    let line = page.line_number(mention.offset);
    let mut finding = Finding::new(code, identity.as_bytes(), message, help)
        .at(mention.path, Some(line))
        .caused_by(Cause::MissingName(name.text.clone()));

    // A passage that has both names may tell of the rename, so only its author can correct it.
    let passage = line_span.start.saturating_sub(PASSAGE_REACH)..line_span.end + PASSAGE_REACH;
    if let Some(new) = successor
        && new.is_sure
        && !has_in_code(page, &passage, &new.name)
        && let Some(after) = rewrite::replacement(mention, name, home, &new.name)
    {
        finding.fixes.push(Fix::Text {
            path: mention.path.clone(),
            line,
            lead: lead.to_owned(),
            before: name.text.clone(),
            after,
        });
    }

    Some(Instance {
        finding,
        group: name.text.clone(),
        // Each name needs a correction of its own, however many went in one commit.
        cause: None,
    })
}

/// Returns whether the part `span` of `page` has `word` in code font, and not inside a longer name.
fn has_in_code(page: &MarkdownPage, span: &Range<usize>, word: &str) -> bool {
    let start = page.text.floor_char_boundary(span.start);
    let text = &page.text[start..page.text.floor_char_boundary(span.end)];

    text.match_indices(word).any(|(at, _)| {
        let is_in_code = page.code_at(start + at).is_some() || page.fence_at(start + at).is_some();
        let is_inside = |c: char| is_identifier_character(c) || c == '-' || c == ':';
        let lead = text[..at].trim_end_matches("--");
        let is_whole =
            !lead.ends_with(is_inside) && !text[at + word.len()..].starts_with(is_inside);
        is_in_code && is_whole
    })
}

/// Returns true for a mention such as `/plan` or `/kit:plan`.
pub fn has_slash(mention: &Mention<'_>) -> bool {
    mention.line_before().ends_with(['/', ':'])
}

/// Returns what `mention` has before a name of this kind.
fn sign_of(kind: NameKind, mention: &Mention<'_>) -> &'static str {
    match kind {
        NameKind::Flag => "--",
        NameKind::Component if has_slash(mention) => "/",
        _ => "",
    }
}

/// Returns the `kit:` of `/kit:plan`, given the `lead` of the line before `plan`.
fn namespace_of(kind: NameKind, lead: &str) -> &str {
    if kind == NameKind::Component && lead.ends_with(':') {
        return lead.rsplit('/').next().unwrap_or_default();
    }
    ""
}

fn noun_of(kind: NameKind) -> &'static str {
    match kind {
        NameKind::Symbol | NameKind::Component => "",
        NameKind::Flag => "the flag ",
        NameKind::Subcommand => "the subcommand ",
        NameKind::Task(TaskRunner::Npm) => "the script ",
        NameKind::Task(TaskRunner::Make) => "the make target ",
        NameKind::Task(TaskRunner::Just) => "the just recipe ",
        NameKind::Task(TaskRunner::Task) => "the task ",
    }
}
