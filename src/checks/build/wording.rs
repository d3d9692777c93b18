//! This module words the findings of a job that has run.

use std::path::Path;
use std::process::ExitStatus;

use super::checkout::{Withheld, has_dot_folder};
use super::runner::{Attempt, Ending};
use super::target::{Source, Target};
use super::{codes, script, seen_outputs};
use crate::checks::context::Context;
use crate::finding::{Code, Finding};
use crate::fs::path::RepoPath;
use crate::text;

/// A `Place` is where a job ran.
#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    WorkingTree {
        /// This says whether the job saw every file of the target, both on disk and through git.
        was_whole_tree: bool,
    },
    Checkout {
        root: &'a Path,
        withheld: Option<&'a Withheld>,
        /// The job changed these tracked files.
        altered: &'a [RepoPath],
    },
}

/// `Wording` holds what the findings of one attempt are made from.
pub struct Wording<'a, 'r> {
    pub context: &'a Context<'a, 'r>,
    pub target: &'a Target,
    pub attempt: &'a Attempt<'a>,
    pub place: Place<'a>,
}

impl Wording<'_, '_> {
    /// Returns the findings of the attempt. A clean pass has none.
    pub fn findings(&self) -> Vec<Finding> {
        let mut failure = match self.attempt.ending {
            Ending::Passed => {
                return self
                    .unisolated()
                    .into_iter()
                    .chain(self.rewrote())
                    .collect();
            }
            Ending::Failed(status) => self.failure(status),
            Ending::TimedOut => self.timeout(),
            Ending::NoFolder => self.missing_folder(),
        };
        failure.output.clone_from(&self.attempt.output);
        vec![failure]
    }

    fn missing_folder(&self) -> Finding {
        let dir = &self.attempt.job.build.dir;
        self.finding(
            codes::FAILED,
            &format!("runs in {dir}, which is not in this tree"),
            "commit that folder, or correct `dir` in steward.toml".into(),
        )
    }

    fn unisolated(&self) -> Option<Finding> {
        let leak = self.attempt.leak.as_ref()?;
        Some(
            self.finding(
                codes::UNISOLATED,
                &format!("passed, but could not be isolated from the working tree: {leak}"),
                "push from a clean checkout that has its own environment, \
             so that the build can run in place"
                    .into(),
            ),
        )
    }

    fn rewrote(&self) -> Option<Finding> {
        let Place::Checkout { altered, .. } = self.place else {
            return None;
        };

        let finding = self.finding(
            codes::REWROTE,
            &format!(
                "passed, but rewrote {}, so it did not build this tree as it is",
                text::join_with_and(altered)
            ),
            "commit what the command changes, which may be in your working tree already, or use a \
             form of it that only checks, such as `npm ci` or `--locked`"
                .into(),
        );
        Some(finding.at(altered.first()?, None))
    }

    fn failure(&self, status: ExitStatus) -> Finding {
        let problem = match status.code() {
            Some(code) => format!("failed (exit {code})"),
            None => format!("failed ({status})"),
        };
        self.finding(codes::FAILED, &problem, self.failure_help())
    }

    fn failure_help(&self) -> String {
        let location = self.location_note();
        if self.attempt.ending.lacks_its_tools() {
            return format!(
                "a program was not found; install it, or put it on the PATH that git runs with{location}"
            );
        }

        let run = &self.attempt.job.build.run;
        match (self.place, self.target.source) {
            (Place::Checkout { .. }, Source::Commit) => format!(
                "commit a fix. Only committed files were built, \
                 so look for a change or a file that you have not added{location}"
            ),
            (Place::Checkout { .. }, Source::Index) => {
                format!("fix it, and `git add` the fix. Only staged files were built{location}")
            }
            (Place::Checkout { .. }, Source::WorkingTree) => format!("fix it{location}"),
            (Place::WorkingTree { .. }, _) if self.context.repo.is_sparse() => {
                "it ran in this sparse checkout, and may need a file that is left out; \
                 `steward check HEAD` builds the whole commit"
                    .into()
            }
            // Neither kind of command can be pasted from a line of help.
            _ if script::takes_files(run) || run.trim().contains('\n') => "commit a fix".into(),
            _ => format!("run `{run}` to see all of it, and commit a fix"),
        }
    }

    fn timeout(&self) -> Finding {
        let timeout = humantime::format_duration(self.attempt.job.build.timeout());
        let help = format!(
            "see what it waits for, or increase its `timeout` in steward.toml{}",
            self.location_note()
        );
        self.finding(
            codes::TIMEOUT,
            &format!("was stopped after {timeout}"),
            help,
        )
    }

    /// Returns what to append to the help, if the build ran in the private checkout.
    fn location_note(&self) -> String {
        let Place::Checkout { root, withheld, .. } = self.place else {
            return String::new();
        };
        let mut note = format!(". It ran in {}", root.display());

        // Some tools, such as static file servers, ignore any path that has a dot folder in it.
        if has_dot_folder(root) {
            note += "; if a dot folder in that path upsets it, set XDG_CACHE_HOME to a plain one";
        }

        let Some(Withheld {
            too_large,
            seen_outputs,
        }) = withheld
        else {
            return note;
        };
        if !too_large.is_empty() {
            note += &format!(
                ". It did not get a copy of {}, for want of room; name in `run` what it needs",
                text::join_with_and(too_large)
            );
        }
        if !seen_outputs.is_empty() {
            note += &format!(
                ". It did not get {}, which first appeared during a build; if that is no output, \
                 delete {}",
                text::join_with_and(seen_outputs),
                seen_outputs::list_path(self.context.repo).display()
            );
        }
        note
    }

    /// Makes a finding whose message is the build's name, followed by `problem`.
    fn finding(&self, code: Code, problem: &str, help: String) -> Finding {
        let name = self.attempt.job.build.name();
        let message = format!("`{}` {problem}", self.context.redactor.redact(name.trim()));
        Finding::new(code, name.as_bytes(), message, help)
    }
}
