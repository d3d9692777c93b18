//! This module words a group of findings as one item: what is wrong, where, and one fix.

use std::collections::HashSet;
use std::hash::Hash;

use super::groups::{Bond, Group};
use crate::checks::spec::Identity;
use crate::checks::{drift, skills, spec_of};
use crate::engine::FIX_PUBLISHED;
use crate::finding::{Cause, Finding};
use crate::reports::review_summary::{ReviewItem, ReviewPlace};
use crate::secrets::Redactor;
use crate::text::{count, join_with_and};

/// A help is made of sentences, which this separates.
const SENTENCE_BREAK: &str = ". ";

/// Returns the item for `group`, whose findings are redacted. `redactor` redacts their cause.
pub fn word(group: &Group, redactor: &Redactor) -> ReviewItem {
    let first = group.first();
    let wording = Wording::of(group);

    let mut places = Vec::new();
    for finding in &group.findings {
        places.extend(places_of(finding, &wording.note(finding)));
    }
    places = distinct(places);
    if group.findings.len() == 1 && places.len() == 1 {
        places.clear();
    }

    let codes = distinct(group.findings.iter().map(|one| one.code.as_str()));
    ReviewItem {
        code: codes.join(", "),
        cause: wording.cause().map(|cause| redactor.redact(cause)),
        message: redactor.redact(&wording.message()),
        help: redactor.redact(&wording.help()),
        path: first.path.as_ref().map(ToString::to_string),
        line: first.line,
        commit: first.commit.clone(),
        place_total: places.len(),
        places,
        commands: commands(&group.findings),
        output: first.output.clone(),
    }
}

/// A `Wording` divides what the findings of a group say between the item and its places.
struct Wording<'a> {
    group: &'a Group,
    has_one_message: bool,
    has_one_help: bool,
    /// Every help ends with this, such as the remark that the commit is already pushed.
    shared_ending: &'a str,
}

impl<'a> Wording<'a> {
    fn of(group: &'a Group) -> Self {
        let first = group.first();
        let findings = || group.findings.iter();

        let mut shared_ending = "";
        if let Some(start) = first.help.find(SENTENCE_BREAK)
            && findings().all(|one| one.help.ends_with(&first.help[start..]))
        {
            shared_ending = &first.help[start..];
        }

        // The first place of a secret is its earliest, and the help for that covers the later ones.
        let is_one_secret = matches!(group.bond, Bond::Secret(_));
        let message = first.message_with_member();
        Self {
            group,
            has_one_message: findings().all(|one| one.message_with_member() == message),
            has_one_help: is_one_secret || findings().all(|one| one.help == first.help),
            shared_ending,
        }
    }

    /// Returns what the change did, unless the only finding says enough by itself.
    fn cause(&self) -> Option<&str> {
        match &self.group.bond {
            Bond::Deed(deed) if self.group.findings.len() > 1 => Some(&deed.statement),
            _ => None,
        }
    }

    fn message(&self) -> String {
        let first = self.group.first();
        if self.cause().is_some() {
            return describe_stale(&self.group.findings);
        }
        if let Bond::Code(code) = &self.group.bond
            && spec_of(code).identity == Identity::Secret
        {
            let secrets = distinct(self.group.findings.iter().map(|one| &one.fingerprint));
            return format!(
                "{} different secrets, starting with: {}",
                secrets.len(),
                first.message
            );
        }
        if self.has_one_message {
            return first.message_with_member();
        }

        match &self.group.bond {
            Bond::Cause(Cause::Fault { statement, .. }) => statement.clone(),
            Bond::Cause(Cause::MissingPath(path)) => {
                format!("refers to `{path}`, which is not there")
            }
            Bond::Cause(Cause::MissingName(name)) => format!("names `{name}`, which is gone"),
            Bond::Cause(Cause::Count { noun, actual }) => {
                format!("gives a wrong count, of {}", count(*actual, noun))
            }
            Bond::Cause(Cause::Listing(noun)) => format!("a list of the {noun}s is out of date"),
            Bond::Secret(_) | Bond::Message(..) => first.message.clone(),
            Bond::Deed(_) | Bond::Code(_) => format!("{}, and others like it", first.message),
        }
    }

    fn help(&self) -> String {
        let findings = &self.group.findings;
        let first = self.group.first();

        let mut help = match &self.group.bond {
            _ if self.has_one_help => first.help.clone(),
            Bond::Deed(deed) => deed.help.to_owned(),
            Bond::Cause(Cause::Fault { help, .. }) => help.clone(),
            _ if findings.iter().all(is_mechanical) => "correct each place".to_owned(),
            _ => "correct each place as the list says".to_owned(),
        };
        if !self.has_one_help {
            help += self.shared_ending;
        }

        // Commands follow the help directly, so nothing else may end it.
        let with_command = findings
            .iter()
            .filter(|one| !one.commands.is_empty())
            .count();
        if with_command == 0 {
            if let Some(alternative) = &first.alternative
                && findings
                    .iter()
                    .all(|one| one.alternative == first.alternative)
            {
                help += &format!("; or, {alternative}");
            }
        } else if with_command < findings.len() {
            help += &format!(
                ". The command corrects {with_command} of the {}",
                findings.len()
            );
        }
        help
    }

    /// Returns what the item's message and help leave unsaid about `finding`.
    fn note(&self, finding: &Finding) -> String {
        let is_told_by_item = self.cause().is_none() && self.has_one_message;
        let is_commit_fault =
            finding.path.is_none() && matches!(self.group.bond, Bond::Cause(Cause::Fault { .. }));

        let mut parts = Vec::new();
        if !is_told_by_item && !is_commit_fault {
            parts.push(finding.message_with_member());
        }
        if !self.has_one_help && !is_mechanical(finding) {
            let own_help = finding.help.strip_suffix(self.shared_ending);
            parts.push(own_help.unwrap_or(&finding.help).to_owned());
        }
        parts.join("; ")
    }
}

/// Returns whether a command corrects the file of `finding`, so that nobody needs its help.
fn is_mechanical(finding: &Finding) -> bool {
    !finding.fixes.is_empty() && !finding.commands.is_empty()
}

/// Returns a sentence such as "10 counts and 1 index are out of date".
fn describe_stale(findings: &[Finding]) -> String {
    let nouns: Vec<_> = findings.iter().map(noun_of).collect();

    let mut tallies = Vec::new();
    for noun in distinct(&nouns) {
        let (singular, plural) = noun;
        tallies.push(match nouns.iter().filter(|one| *one == noun).count() {
            1 => format!("1 {singular}"),
            many => format!("{many} {plural}"),
        });
    }
    format!("{} are out of date", join_with_and(&tallies))
}

/// Returns the singular and the plural of the thing that `finding` says is out of date.
fn noun_of(finding: &Finding) -> (&'static str, &'static str) {
    if finding.code == drift::codes::COUNT {
        ("count", "counts")
    } else if finding.code == drift::codes::INDEX {
        ("index", "indexes")
    } else if finding.code == skills::codes::UNLISTED {
        ("manifest entry", "manifest entries")
    } else {
        ("reference", "references")
    }
}

fn places_of(finding: &Finding, note: &str) -> Vec<ReviewPlace> {
    let own = (finding.path.as_ref(), finding.line);
    let others = finding.also.iter().map(|(path, line)| (Some(path), *line));

    let places = [own].into_iter().chain(others);
    places
        .map(|(path, line)| ReviewPlace {
            path: path.map(ToString::to_string),
            line,
            commit: finding.commit.clone(),
            note: note.to_owned(),
        })
        .collect()
}

/// Returns the commands of `findings`, each once. Those that differ only in a code become one.
fn commands(findings: &[Finding]) -> Vec<String> {
    let mut codes = Vec::new();
    let mut commands = Vec::new();

    // A finding's commands are steps, so they are compared as a whole.
    for steps in distinct(findings.iter().map(|one| &one.commands)) {
        if let [only] = steps.as_slice()
            && let Some(code) = only.strip_prefix(FIX_PUBLISHED)
        {
            codes.push(code);
        } else {
            commands.extend_from_slice(steps);
        }
    }

    if !codes.is_empty() {
        commands.insert(0, format!("{FIX_PUBLISHED}{}", codes.join(",")));
    }
    commands
}

/// Returns `items` in their order, without repeats.
fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    let items = items.into_iter();
    items.filter(|item| seen.insert(item.clone())).collect()
}
