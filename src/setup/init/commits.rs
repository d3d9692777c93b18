//! This module drafts `bots` and the `[commit]` table from a repository's recent commits.

use std::collections::BTreeSet;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::commit_style::{AREA_PATTERN, SampledSubject, SubjectStyle};
use super::toml;
use crate::config::{SubjectFormat, USUAL_TYPES};
use crate::git::{BRANCHES, Commit, Repo};
use crate::setup::summary::InstallSummary;
use crate::text;

const SAMPLE_SIZE: usize = 100;

/// `max-subject` is written only for a project whose subjects are longer than its default.
const DEFAULT_MAX_SUBJECT: usize = 100;
/// It is then rounded up to a multiple of this.
const MAX_SUBJECT_STEP: usize = 20;

/// Git reads a coarser clock than steward does, which lags by at most this much.
const GIT_CLOCK_LAG: Duration = Duration::from_millis(20);

/// Returns the `bots` key and the `[commit]` table. The key is a top-level one, so this goes first.
pub fn draft(repo: &Repo, summary: &mut InstallSummary) -> Result<String> {
    let recent = repo.recent_commits(SAMPLE_SIZE)?;
    let (by_bots, by_people): (Vec<&Commit>, Vec<&Commit>) = recent
        .iter()
        .partition(|commit| commit.author.ends_with("[bot]"));

    let mut draft = draft_bots(&by_bots);
    draft += "\n[commit]\n";

    let style = SubjectStyle::detect(by_people.iter().copied().map(sample_subject).collect());
    draft += &draft_subject_keys(&style);
    summary.note(explain_style(&style, recent.len()));

    draft += draft_trailers(&by_people, summary);

    let since = start_of_policy(repo)?;
    draft += &format!("since = {since} # commits authored up to then predate these rules\n");
    summary.note(format!(
        "commits authored up to {since} keep their messages"
    ));
    Ok(draft)
}

fn sample_subject(commit: &Commit) -> SampledSubject<'_> {
    SampledSubject {
        text: text::strip_pr_number(commit.subject()),
        is_root: commit.parents.is_empty(),
    }
}

fn draft_bots(by_bots: &[&Commit]) -> String {
    if by_bots.is_empty() {
        return String::new();
    }

    let names: BTreeSet<&String> = by_bots.iter().map(|commit| &commit.author).collect();
    format!(
        "\nbots = {} # exempt from the commit format, never from secrets\n",
        toml::list(names)
    )
}

fn draft_subject_keys(style: &SubjectStyle) -> String {
    let mut keys = String::new();

    let formats = style.accepted_formats();
    if !formats.is_empty() {
        keys += &format!(
            "formats = {} # {}; [] accepts any subject\n",
            toml::list(formats.iter().map(|format| format.name())),
            describe_forms(style)
        );
    }
    if style.uses_areas {
        keys += &format!("pattern = '{AREA_PATTERN}' # `area: text`\n");
    }

    if !style.extra_types.is_empty() {
        let mut types = USUAL_TYPES.to_vec();
        types.extend(style.extra_types.iter().map(String::as_str));
        keys += &toml::line("types", toml::list(types));
    }
    if style.usual_max_chars > DEFAULT_MAX_SUBJECT {
        let max_subject = style.usual_max_chars.next_multiple_of(MAX_SUBJECT_STEP);
        keys += &format!("max-subject = {max_subject}\n");
    }
    keys
}

/// Returns the accepted forms of a subject, as a user would write them.
fn describe_forms(style: &SubjectStyle) -> String {
    let mut forms = Vec::new();
    for format in style.accepted_formats() {
        forms.push(match format {
            SubjectFormat::Conventional => "`type(scope): text`",
            SubjectFormat::Bracketed => "`[Project] text`",
        });
    }
    if style.uses_areas {
        forms.push("`area: text`");
    }
    forms.join(" or ")
}

fn explain_style(style: &SubjectStyle, sample_size: usize) -> String {
    let reason = if style.is_known() {
        format!("as in the last {}", text::count(sample_size, "commit"))
    } else if sample_size <= 1 {
        "as there is no history to go by".to_owned()
    } else {
        "as history shows no format; set `formats = []` to accept any subject".to_owned()
    };
    format!("commit subjects: {}, {reason}", describe_forms(style))
}

/// Returns the key that forbids `Co-Authored-By`, unless the project uses that trailer.
fn draft_trailers(commits: &[&Commit], summary: &mut InstallSummary) -> &'static str {
    let uses = commits
        .iter()
        .filter(|commit| has_co_author(&commit.message))
        .count();
    if uses > 0 {
        let uses = text::count(uses, "recent commit");
        summary.note(format!("Co-Authored-By: allowed, as it is in {uses}"));
        return "";
    }

    summary.note("Co-Authored-By: forbidden, as recent commits do not use it");
    "forbid-trailers = [\"Co-Authored-By\"]\n"
}

fn has_co_author(message: &str) -> bool {
    message
        .to_lowercase()
        .lines()
        .any(|line| line.trim().starts_with("co-authored-by:"))
}

/// Returns a time that no existing commit is after, and that every later commit will be after.
///
/// Git's dates are whole seconds. So if a commit was made in this very second, this waits it out.
fn start_of_policy(repo: &Repo) -> Result<Timestamp> {
    let branches = repo.refs(BRANCHES)?;
    let tips = branches.iter().map(|branch| branch.id).chain(repo.head()?);

    let now = Timestamp::now();
    let is_second_in_use = tips
        .filter_map(|tip| repo.commit(tip).ok())
        .any(|commit| commit.authored == now.as_second());
    if !is_second_in_use {
        return Ok(Timestamp::from_second(now.as_second() - 1)?);
    }

    let elapsed = Duration::from_millis(now.subsec_millisecond().unsigned_abs().into());
    thread::sleep(Duration::from_secs(1).saturating_sub(elapsed) + GIT_CLOCK_LAG);
    Ok(Timestamp::from_second(now.as_second())?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extra_types_follow_the_usual_ones_and_a_long_limit_is_rounded_up() {
        let style = SubjectStyle {
            formats: vec![SubjectFormat::Conventional],
            uses_areas: false,
            extra_types: vec!["deps".to_owned()],
            usual_max_chars: 101,
        };

        let keys = draft_subject_keys(&style);

        assert!(keys.starts_with("formats = [\"conventional\"] # `type(scope): text`;"));
        assert!(keys.ends_with("\"revert\", \"deps\"]\nmax-subject = 120\n"));
    }

    #[test]
    fn a_co_author_is_found_in_any_letter_case_but_only_as_a_trailer() {
        assert!(has_co_author("a\n\nCO-AUTHORED-BY: A"));
        assert!(!has_co_author("docs: explain Co-Authored-By: lines"));
    }
}
