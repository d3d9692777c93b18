//! All that a reviewer is told, as data. It can be saved by one job and posted by another.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::analysis::usage;
use crate::engine::{self, Options, Report, Status, Verdict};
use crate::finding::{Finding, Severity};
use crate::forest::records::{ARCHIVE, STATE};
use crate::git::Repo;
use crate::reports::grove;
use crate::scope::{Kind, Scope};

/// More than any page has room for.
const KEPT: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub code: String,
    pub message: String,
    pub help: String,
    pub path: Option<String>,
    pub line: Option<usize>,
    pub commit: Option<String>,
    pub commands: Vec<String>,
    pub output: Option<String>,
}

impl From<&Finding> for Entry {
    fn from(finding: &Finding) -> Self {
        let Finding {
            code,
            message,
            help,
            path,
            line,
            commit,
            commands,
            output,
            ..
        } = finding.clone();
        Self {
            code: code.to_string(),
            message,
            help,
            path: path.map(|path| path.to_string()),
            line,
            commit,
            commands,
            output,
        }
    }
}

/// The first of some entries, and how many there are.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entries {
    pub first: Vec<Entry>,
    pub total: usize,
}

impl FromIterator<Entry> for Entries {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut entries = entries.into_iter().fuse();
        let first: Vec<_> = entries.by_ref().take(KEPT).collect();
        Self {
            total: first.len() + entries.count(),
            first,
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReviewSummary {
    pub is_failed: bool,
    pub subject: String,
    /// The commit that it is of.
    pub head: Option<String>,
    /// What could not be checked.
    pub gaps: Vec<String>,
    pub errors: Entries,
    pub warnings: Entries,
    /// Loosenings that someone has backed.
    pub remarks: Entries,
    /// None where the two reports were not made.
    pub coherence: Option<String>,
    pub grove: Entries,
    /// How many of the errors and warnings the grove report counts too.
    pub grove_above: usize,
    /// Whether the deadwood is all that there is, and not what a change made.
    pub is_whole: bool,
    pub deadwood: Entries,
    pub cleared: Entries,
    pub rules: Entries,
    /// Checks that the repository would expect to have run, each with why it did not, and the run's notes.
    pub notes: Vec<String>,
    /// Checks that had nothing to do.
    pub idle: Vec<String>,
    pub accepted: usize,
    pub old_debt: usize,
}

impl ReviewSummary {
    /// Of a run that could not start.
    pub fn of_failure(why: String, head: Option<String>) -> Self {
        Self {
            gaps: vec![why],
            head,
            ..Self::default()
        }
    }

    pub fn verdict(&self) -> Verdict {
        match (self.gaps.is_empty(), self.is_failed) {
            (false, _) => Verdict::Incomplete,
            (true, true) => Verdict::Fail,
            (true, false) => Verdict::Pass,
        }
    }

    pub fn new(repo: &Repo, scope: &Scope, options: &Options, report: &Report) -> Self {
        let of = |severity| {
            report
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .map(Entry::from)
                .collect()
        };
        let mut digest = Self {
            is_failed: report.verdict() == Verdict::Fail,
            subject: report.subject.clone(),
            head: scope
                .updates
                .first()
                .and_then(|update| update.tip_commit())
                .map(|id| id.to_string()),
            gaps: report.gaps().into_iter().cloned().collect(),
            errors: of(Severity::Error),
            warnings: of(Severity::Warning),
            remarks: of(Severity::Note),
            is_whole: options.all,
            notes: report.notes.clone(),
            accepted: report.accepted,
            old_debt: report.pre_existing.unwrap_or(0),
            ..Self::default()
        };
        for check in report
            .checks
            .iter()
            .filter(|check| !["deadwood", "grove"].contains(&check.name))
        {
            match &check.status {
                Status::Skipped(skip) if skip.is_notable => digest
                    .notes
                    .push(format!("skipped {}: {}", check.name, skip.reason)),
                Status::Skipped(_) => digest.idle.push(check.name.into()),
                _ => {}
            }
        }
        // They only advise, so a fault in them changes no verdict.
        if digest.gaps.is_empty() && scope.kind != Kind::History {
            let fault = digest.add_reports(repo, scope, options, report).err();
            digest.notes.extend(fault.map(|error| {
                report.redactor.redact(&format!(
                    "skipped the grove and deadwood reports: {error:#}"
                ))
            }));
        }
        digest
    }

    fn add_reports(
        &mut self,
        repo: &Repo,
        scope: &Scope,
        options: &Options,
        report: &Report,
    ) -> Result<()> {
        let analysis = Analysis::new(repo);
        let tips = Tip::all(&analysis, scope)?;
        let Some(tip) = tips.first() else {
            return Ok(());
        };
        let entry = |path: &dyn ToString, message: &str| Entry {
            path: Some(report.redactor.redact(&path.to_string())),
            message: report.redactor.redact(message),
            ..Entry::default()
        };
        let mut triggered = BTreeMap::new();
        for path in tip.touched()?.iter() {
            for rule in analysis.rules(tip.tree.id).above(path)? {
                let is_triggered = rule.loads_for(path).is_some()
                    && !rule.is_always_loaded()
                    && rule.copy_of.is_none();
                if is_triggered || (rule.enforcement.is_some() && rule.governs(path)) {
                    triggered
                        .entry(rule.path.clone())
                        .or_insert((path.clone(), 0))
                        .1 += 1;
                }
            }
        }
        let reach = |(first, files): &(_, usize)| {
            format!(
                "for `{first}`{}",
                if *files > 1 {
                    format!(" and {} more", files - 1)
                } else {
                    String::new()
                }
            )
        };
        self.rules = triggered
            .iter()
            .map(|(rule, files)| entry(rule, &reach(files)))
            .collect();

        let mut asked = Options::choosing(&["grove,deadwood".into()], &[]);
        (asked.all, asked.is_public) = (options.all, true);
        let reports = engine::check(repo, scope, &asked)?;
        if let Some(gap) = reports.gaps().first() {
            anyhow::bail!("{gap}");
        }
        let shown = |finding: &Finding| Entry::from(&engine::redacted(finding, &report.redactor));
        let (dead, mut own): (Vec<_>, Vec<_>) = reports
            .findings
            .iter()
            .partition(|finding| finding.check() == "deadwood");
        let has_records = options.all
            || tip
                .touched()?
                .iter()
                .any(|path| [STATE, ARCHIVE].contains(&&*path.text()));
        own.retain(|finding| has_records || finding.code != crate::checks::grove::RECORDS);
        let above: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| finding.check() != "grove" && grove::question(finding).is_some())
            .collect();
        self.coherence = Some(grove::coherence(&[&own[..], &above].concat()).to_string());
        self.grove = own
            .iter()
            .filter(|finding| !dead.iter().any(|dead| dead.path == finding.path))
            .copied()
            .map(shown)
            .collect();
        self.grove_above = above.len() + own.len() - self.grove.total;
        self.deadwood = dead.into_iter().map(shown).collect();
        // What is removed can be shown only as it was.
        let base = tip.update.baselines().first().map(ToString::to_string);
        let cleared = usage::cleared(&analysis, tip)?;
        self.cleared = cleared
            .iter()
            .map(|(path, how)| Entry {
                commit: base.clone(),
                ..entry(path, how)
            })
            .collect();
        Ok(())
    }
}
