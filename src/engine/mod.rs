//! One run of the checks over a scope. Every door comes through here, so all give the same verdict.

mod baseline;
mod contents;
pub mod fixes;
mod options;
mod push;
mod suppression;
mod verdict;
mod waivers;

use anyhow::Result;

pub use options::Options;
pub use push::check_push;
pub use verdict::{CheckResult, Report, Status, Verdict, redacted};

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks::CHECKS;
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::AllowanceUse;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::RawFinding;
use crate::checks::outcome::Skip;
use crate::checks::{self};
use crate::finding::{Finding, Severity};
use crate::git::Repo;
use crate::parallel;
use crate::scope::{Kind, Scope, Step};
use crate::secrets::Redactor;
use contents::Contents;
use suppression::Sorted;

/// One check's part in a run.
struct Part {
    check: &'static dyn Check,
    /// For each update, whether the check judges it.
    active: Vec<bool>,
    skip: Option<Skip>,
    /// What it could not check.
    gaps: Vec<String>,
}

impl Part {
    fn new(check: &'static dyn Check, scope: &Scope, options: &Options) -> Self {
        let idle: Vec<_> = scope
            .updates
            .iter()
            .map(|update| check.skip_reason(update))
            .collect();
        let all_idle = idle.iter().all(Option::is_some).then(|| {
            idle.iter()
                .flatten()
                .max_by_key(|skip| skip.is_notable)
                .cloned()
        });
        let skip = match all_idle {
            Some(skip) => options
                .out_of_place(check.spec().name(), scope.kind)
                .or(skip)
                .or_else(|| Some(Skip::routine("nothing to check"))),
            None => options.skip(check, scope.kind),
        };
        let gaps = if skip.is_some() {
            Vec::new()
        } else {
            scope.gaps.clone()
        };
        Self {
            check,
            active: idle
                .iter()
                .map(|idle| idle.is_none() && skip.is_none())
                .collect(),
            skip,
            gaps,
        }
    }
}

/// A run whose cheap checks are done.
struct Run<'a> {
    repo: &'a Repo,
    scope: &'a Scope,
    options: &'a Options,
    parts: Vec<Part>,
    steps: Vec<Step>,
    analysis: Analysis<'a>,
    tips: Vec<Tip<'a>>,
    redactor: Redactor,
    raised: Vec<RawFinding>,
    notes: Vec<String>,
}

/// Loads the checks' patterns on another core, while the caller opens the repository.
pub fn warm_up() {
    // If there is no thread to be had, each is loaded when it is first needed.
    let _ = std::thread::Builder::new().spawn(|| {
        // Glibc grows a thread's heap a page at a time, and each step stalls the other thread. Two large blocks grow it once.
        (0..2).for_each(|_| drop(std::hint::black_box(Vec::<u8>::with_capacity(1 << 20))));
        for check in CHECKS {
            check.warm_up();
        }
    });
}

pub fn check(repo: &Repo, scope: &Scope, options: &Options) -> Result<Report> {
    if !would_fetch_to_count(repo, scope, options)? {
        return Ok(Run::start(repo, scope, options)?.finish());
    }
    let mut scope = Scope {
        full_scan: false,
        ..scope.clone()
    };
    scope.notes.push(
        "old findings were not counted, as this partial clone lacks files; `--all` fetches them"
            .into(),
    );
    Ok(Run::start(repo, &scope, options)?.finish())
}

/// Whether a survey would download the files that a partial clone left out, only to count their old findings.
fn would_fetch_to_count(repo: &Repo, scope: &Scope, options: &Options) -> Result<bool> {
    let is_report = CHECKS.iter().any(|&check| {
        (check.spec().schedule == crate::checks::spec::Schedule::OnRequest)
            && options.skip(check, scope.kind).is_none()
    });
    let only_counts = scope.full_scan
        && matches!(scope.kind, Kind::WorkingTree | Kind::Revision)
        && !options.all
        && !is_report;
    let Some(tree) = scope
        .updates
        .first()
        .and_then(|update| update.tree)
        .filter(|_| only_counts && repo.is_partial())
    else {
        return Ok(false);
    };
    Ok(!repo
        .unfetched(repo.changes(tree, &[])?.iter().map(|file| file.blob))
        .is_empty())
}

impl<'a> Run<'a> {
    fn start(repo: &'a Repo, scope: &'a Scope, options: &'a Options) -> Result<Self> {
        options.validate(scope)?;
        let mut parts: Vec<_> = CHECKS
            .iter()
            .map(|&check| Part::new(check, scope, options))
            .collect();
        let steps = if parts
            .iter()
            .any(|part| part.skip.is_none() && !part.check.spec().runs_commands())
        {
            scope.steps(repo)?
        } else {
            Vec::new()
        };

        let analysis =
            Analysis::new(repo).with_private_rules(scope.kind.is_personal() && !options.is_public);
        let tips = Tip::all(&analysis, scope)?;
        let contents = std::thread::scope(|threads| {
            if scope.full_scan {
                let prepare = || {
                    parts.iter().rev().for_each(|part| {
                        tips.iter()
                            .filter(|tip| part.active[tip.index])
                            .for_each(|tip| part.check.prepare(&analysis, tip))
                    })
                };
                let _ = std::thread::Builder::new().spawn_scoped(threads, prepare);
            }
            Contents::read(repo, scope, &analysis, &parts, &steps)
        });
        let custom = scope
            .updates
            .iter()
            .flat_map(|update| &update.config().secrets.pattern)
            .fold(Vec::new(), |mut all, pattern| {
                all.extend((!all.contains(pattern)).then(|| pattern.clone()));
                all
            });
        let redactor = Redactor::new(
            custom,
            contents
                .secret_values()
                .into_iter()
                .chain(Redactor::from_environment()),
        );
        let everywhere = vec![true; scope.updates.len()];
        let raised = baseline::emit(
            &Context {
                repo,
                catalog: checks::catalog(),
                analysis: &analysis,
                all_tips: &tips,
                scope,
                active: &everywhere,
                steps: &steps,
                redactor: &redactor,
            },
            &contents,
        )?;
        let abandoned = suppression::abandoned(scope, &steps, &contents)?;
        let unread = contents.unread();
        parts
            .iter_mut()
            .filter(|part| part.skip.is_none() && part.check.reader().is_some())
            .for_each(|part| part.gaps.extend(unread.clone()));

        let mut run = Self {
            repo,
            scope,
            options,
            parts,
            steps,
            analysis,
            tips,
            redactor,
            raised,
            notes: scope.notes.clone(),
        };
        run.each_check(false, |check, context, outcome| {
            check.check(context, outcome)
        });
        let mut raised = std::mem::take(&mut run.raised);
        waivers::mark_fresh(&run.tips, &mut raised)?;
        let is_complete = |check: &str| {
            let ran = run.parts.iter().any(|part| {
                part.check.spec().name() == check && part.skip.is_none() && part.gaps.is_empty()
            });
            ran && CHECKS
                .iter()
                .any(|known| known.spec().name() == check && known.reader().is_some())
        };
        let ledger = AllowanceUse {
            waived: suppression::waived(scope, &raised),
            unused: suppression::unused(scope, &run.steps, &raised, &abandoned, is_complete),
        };
        run.each_check(false, |check, context, outcome| {
            check.review(context, &ledger, outcome)
        });
        waivers::hold(scope, &mut raised);
        run.raised.splice(0..0, raised);
        Ok(run)
    }

    /// A check that fails to run is incomplete; the others still report.
    fn each_check(
        &mut self,
        runs_commands: bool,
        work: impl Fn(&dyn Check, &Context<'_, '_>, &mut Outcome) -> Result<()> + Sync,
    ) {
        let Self {
            repo,
            scope,
            analysis,
            tips,
            steps,
            redactor,
            ..
        } = &*self;
        let run = |part: &Part| {
            let context = Context {
                repo,
                catalog: checks::catalog(),
                analysis,
                all_tips: tips,
                scope,
                active: &part.active,
                steps,
                redactor,
            };
            let mut outcome = Outcome::default();
            let gap = work(part.check, &context, &mut outcome)
                .err()
                .map(|error| format!("{error:#}"));
            (outcome, gap)
        };
        let is_due =
            |part: &Part| part.skip.is_none() && part.check.spec().runs_commands() == runs_commands;
        let due: Vec<_> = self.parts.iter().filter(|part| is_due(part)).collect();
        // In a survey each check has stretches of work that one core does alone.
        let results = if scope.full_scan && !runs_commands {
            parallel::side_by_side(&due, |part| run(part))
        } else {
            due.into_iter().map(run).collect()
        };
        for (part, (outcome, gap)) in self
            .parts
            .iter_mut()
            .filter(|part| is_due(part))
            .zip(results)
        {
            part.gaps.extend(gap);
            part.skip = outcome.skip;
            self.raised.extend(outcome.findings);
            self.notes.extend(outcome.notes);
        }
    }

    fn sorted(&self) -> Sorted {
        suppression::sort(self.scope, self.options, &self.raised)
    }

    fn finish(mut self) -> Report {
        self.each_check(true, |check, context, outcome| {
            check.check(context, outcome)
        });
        let Sorted {
            mut findings,
            accepted,
            pre_existing,
        } = self.sorted();
        if self.scope.kind == Kind::LastCommit {
            findings
                .iter_mut()
                .for_each(|finding| finding.severity = finding.severity.min(Severity::Warning));
        }
        let is_landed_message =
            |finding: &Finding| self.scope.kind == Kind::Landed && finding.code.is_about_message();
        if self.scope.kind == Kind::Landed {
            let is_on_trunk = self.scope.updates.iter().any(|update| {
                update
                    .name
                    .as_ref()
                    .is_some_and(|name| update.config().is_protected(name))
            });
            for finding in findings
                .iter_mut()
                .filter(|finding| is_landed_message(finding))
            {
                finding.severity = finding.severity.min(Severity::Warning);
                if is_on_trunk {
                    (finding.help, finding.commands) = (
                        "it has landed, so leave it, and mind the next one".into(),
                        Vec::new(),
                    );
                }
            }
            findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        }
        let fails = |finding: &Finding| {
            finding.severity == Severity::Error
                || (self.options.strict
                    && finding.severity == Severity::Warning
                    && !is_landed_message(finding))
        };
        let redact = |text: &String| self.redactor.redact(text);
        let result = |part: &Part| {
            let name = part.check.spec().name();
            let status = match &part.skip {
                _ if !part.gaps.is_empty() => {
                    Status::Incomplete(part.gaps.iter().map(redact).collect())
                }
                Some(skip) => Status::Skipped(skip.clone()),
                None if findings
                    .iter()
                    .any(|finding| finding.check() == name && fails(finding)) =>
                {
                    Status::Failed
                }
                None => Status::Passed,
            };
            CheckResult { name, status }
        };
        let report = Report {
            kind: self.scope.kind,
            subject: redact(&self.scope.describe()),
            checks: self.parts.iter().map(result).collect(),
            findings: parallel::map(&findings, |finding| {
                verdict::redacted(finding, &self.redactor)
            }),
            accepted,
            pre_existing: pre_existing
                .filter(|_| self.parts.iter().all(|part| part.gaps.is_empty())),
            notes: self
                .notes
                .iter()
                .cloned()
                .chain(self.options.skipped_codes())
                .map(|note| redact(&note))
                .collect(),
            redactor: self.redactor,
        };
        // Freeing every page that was read would take longer than printing the report.
        std::mem::forget((self.analysis, self.tips));
        report
    }
}
