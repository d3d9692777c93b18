//! This module drafts the `[commit]` table from the rules that a team already keeps.
//!
//! Commitlint's settings, the repository's guidelines and its recent subjects each propose rules.
//! A rule is written only if it passes a [`Trial`] against the recent commits.

mod commitlint;
mod formats;
mod guidelines;
mod since;
mod trial;
mod wording;

use anyhow::Result;

use self::formats::Form;
use self::guidelines::Guidelines;
use self::trial::{Basis, Key, Trial};
use super::root_file;
use super::sample::Sample;
use crate::analysis::Analysis;
use crate::checks::commit::generated::{self, CO_AUTHOR};
use crate::checks::commit::trailer::{SIGN_OFF, is_trailer};
use crate::config::{Judged, toml};
use crate::git::{Commit, Oid, Repo};
use crate::setup::summary::InstallSummary;
use crate::text;

const EXAMPLE_TABLE: &str = r#"
# To hold commit messages to rules, uncomment what you want. `steward explain commit` has more.
# [commit]
# formats = ["conventional"] # `type(scope): text`
# forbid-trailers = ["Co-Authored-By"]
"#;

/// Returns the `[commit]` table, or an example if the team keeps no rule. `tree` is the working tree.
pub fn draft(
    repo: &Repo,
    analysis: &Analysis<'_>,
    tree: Oid,
    sample: &Sample,
    summary: &mut InstallSummary,
) -> Result<String> {
    let mut guidelines = Guidelines::read(analysis, tree)?;
    let mut draft = Draft {
        trial: Trial {
            repo,
            commits: sample.by_people(),
        },
        keys: Vec::new(),
        summary,
    };

    if let Some(import) = commitlint::import(repo.require_root()?, draft.summary)? {
        if import.may_ask_for_format {
            guidelines.forms.insert(Form::Conventional);
        }
        draft.add_commitlint(import)?;
    }
    if !draft.has("formats") {
        draft.add_forms(&guidelines)?;
    }
    draft.add_trailers(&guidelines)?;
    if sample.squashes {
        draft.add_squashing();
    }

    if draft.keys.is_empty() {
        return Ok(EXAMPLE_TABLE.to_owned());
    }
    let since = since::start_of_policy(repo)?;
    Ok(format!(
        "\n{}since = {since} # commits authored up to then predate these rules\n",
        trial::table(&draft.keys)
    ))
}

/// A `Draft` collects the keys that pass their trial.
struct Draft<'a> {
    trial: Trial<'a>,
    keys: Vec<Key>,
    summary: &'a mut InstallSummary,
}

impl Draft<'_> {
    fn has(&self, name: &str) -> bool {
        self.keys.iter().any(|key| key.name == name)
    }

    /// Adds `keys` if the team keeps them. Otherwise it returns how often they are broken.
    fn try_keys(&mut self, keys: Vec<Key>, basis: Basis) -> Result<Option<String>> {
        let record = self.trial.replay(&self.keys, &keys)?;
        tracing::info!("{keys:?} has the record {record:?}");

        if !record.is_kept(basis) {
            return Ok(Some(record.describe()));
        }
        self.keys.extend(keys);
        Ok(None)
    }

    fn add_commitlint(&mut self, import: commitlint::Import) -> Result<()> {
        let mut carried = Vec::new();
        for rule in import.rules {
            let is_format = rule.is_format();
            let Some(record) = self.try_keys(rule.keys, Basis::Stated)? else {
                carried.push(rule.name);
                continue;
            };

            // A team that does not keep the format does not run commitlint.
            if is_format {
                let what = format!("all of it, as {record} by {}", rule.name);
                root_file::warn_of_skipped(self.summary, &import.file, &what);
                return Ok(());
            }
            let what = format!("{}, as {record}", rule.name);
            root_file::warn_of_skipped(self.summary, &import.file, &what);
        }

        if !carried.is_empty() {
            let rules = text::join_with_and(&carried);
            self.summary
                .note(format!("commit messages: {rules}, from {}", import.file));
        }
        Ok(())
    }

    fn add_forms(&mut self, guidelines: &Guidelines) -> Result<()> {
        let by_people = self
            .trial
            .commits
            .iter()
            .filter(|one| !generated::has_tools_subject(one));
        let subjects: Vec<&str> = by_people.map(|commit| commit.subject()).collect();

        let mut reason = "history shows no settled format".to_owned();
        for (index, proposal) in formats::propose(&subjects, &guidelines.forms)
            .iter()
            .enumerate()
        {
            let is_stated =
                !guidelines.forms.is_empty() && proposal.forms.is_superset(&guidelines.forms);
            let (basis, source) = if is_stated {
                (Basis::Stated, "as the repository asks")
            } else {
                (Basis::Habit, "as in recent commits")
            };

            let forms = proposal.describe();
            match self.try_keys(proposal.keys(), basis)? {
                None => {
                    self.summary
                        .note(format!("commit subjects: {forms}, {source}"));
                    return Ok(());
                }
                Some(record) if index == 0 && is_stated => {
                    reason = format!("the repository asks for {forms}, but {record}");
                }
                Some(_) => {}
            }
        }

        self.summary
            .note(format!("commit subjects: any form; {reason}"));
        Ok(())
    }

    fn add_trailers(&mut self, guidelines: &Guidelines) -> Result<()> {
        if let Some(place) = &guidelines.co_author_ban {
            let note = self.try_co_author_ban(guidelines, place)?;
            self.summary.note(note);
        }

        // A mention is no demand, so this rule needs the history that a habit needs.
        if let Some(place) = &guidelines.sign_off
            && !self.has("require-trailers")
        {
            let key = Key::new("require-trailers", toml::list([SIGN_OFF]));
            if self.try_keys(vec![key], Basis::Habit)?.is_none() {
                self.summary
                    .note(format!("{SIGN_OFF}: required, as {place} says"));
            }
        }
        Ok(())
    }

    /// Forbids the trailer if the team keeps the ban at `place`, and returns what to tell the user.
    fn try_co_author_ban(&mut self, guidelines: &Guidelines, place: &str) -> Result<String> {
        let credits_people = guidelines.has_human_co_authors
            || self.trial.commits.iter().any(|one| credits_a_person(one));
        if credits_people && !guidelines.bans_people_too {
            return Ok(format!(
                "{CO_AUTHOR}: allowed; {place} forbids it only for agents, and people use it"
            ));
        }

        let key = Key::new("forbid-trailers", toml::list([CO_AUTHOR]));
        Ok(match self.try_keys(vec![key], Basis::Stated)? {
            None => format!("{CO_AUTHOR}: forbidden, as {place} says"),
            Some(record) => format!("{CO_AUTHOR}: allowed; {place} forbids it, but {record}"),
        })
    }

    fn add_squashing(&mut self) {
        let key = Key::new("applies-to", toml::list([Judged::Title.name()]));
        self.keys
            .push(key.because("pull requests are squashed, so their commits may have any subject"));
        self.summary
            .note("pull requests: squashed, so the title is judged and their commits are not");
    }
}

/// Returns whether the author of `commit` names a person as a co-author.
fn credits_a_person(commit: &Commit) -> bool {
    let names_a_person =
        |line: &str| is_trailer(line, CO_AUTHOR) && !wording::names_an_agent(&line.to_lowercase());
    !generated::is_githubs_trailer(commit, CO_AUTHOR) && commit.body_lines().any(names_a_person)
}
