//! This module tells the user how a promotion ended, and what to do next.

use super::promotion::{Promotion, PromotionOutcome, PromotionRequest};
use crate::checks::branch::codes::UNREVIEWED;
use crate::config::BranchRules;
use crate::git::{PushRefusal, short_id};
use crate::output::json::promote::{PromoteJson, PromotedCommit};
use crate::output::text::{GREEN, RED};
use crate::output::{self, json};
use crate::secrets::Redactor;
use crate::text::{count, printable, shell_quote};

/// A `PromotionReport` renders a promotion as text or as JSON, with its secrets redacted.
pub struct PromotionReport<'a> {
    pub promotion: &'a Promotion,
    pub rules: &'a BranchRules,
    pub request: PromotionRequest<'a>,
    pub redactor: &'a Redactor,
}

/// An `Explanation` says what happened, in one sentence that leads up to the commands to run next.
struct Explanation {
    summary: String,
    commands: Vec<String>,
}

impl Explanation {
    fn new(summary: String) -> Self {
        Self {
            summary,
            commands: Vec::new(),
        }
    }

    fn then_run(mut self, command: String) -> Self {
        self.commands.push(command);
        self
    }
}

impl PromotionReport<'_> {
    /// Returns the report for a terminal.
    pub fn to_text(&self) -> String {
        let mut lines = Vec::new();
        if self.request.dry_run {
            for commit in &self.promotion.commits {
                let subject = self.redactor.redact(commit.subject());
                lines.push(printable(&format!("{} {subject}", short_id(commit.id))));
            }
        }
        if let Some(seal) = &self.promotion.seal {
            lines.push(output::text::render(seal).trim_end().to_owned());
        }
        for line in self.git_output().unwrap_or_default().lines() {
            lines.push(format!("  | {}", printable(line)));
        }

        let Explanation { summary, commands } = self.redacted_explanation();
        let heading = heading(&self.promotion.outcome);
        let colon = if commands.is_empty() { "" } else { ":" };
        lines.push(format!(
            "steward: {heading}: {}{colon}",
            printable(&summary)
        ));

        for command in &commands {
            lines.push(format!("    {}", printable(command)));
        }
        for note in &self.promotion.notes {
            lines.push(format!("  {}", printable(note)));
        }
        lines.join("\n") + "\n"
    }

    /// Returns the report for `--format json`.
    pub fn to_json(&self) -> String {
        let promotion = self.promotion;
        let Explanation { summary, commands } = self.redacted_explanation();

        let commit = match promotion.outcome {
            PromotionOutcome::Promoted(merge) => Some(merge.to_string()),
            _ => None,
        };
        let conflicts = match &promotion.outcome {
            PromotionOutcome::Conflict(paths) => self.redact_all(paths),
            _ => Vec::new(),
        };
        let commits = promotion.commits.iter().map(|commit| PromotedCommit {
            commit: commit.id.to_string(),
            subject: self.redactor.redact(commit.subject()),
        });

        json::versioned(PromoteJson {
            result: result_word(&promotion.outcome),
            message: summary,
            commands,
            dry_run: self.request.dry_run,
            commit,
            commits: commits.collect(),
            reviewers: self.redact_all(&promotion.reviewers),
            conflicts,
            seal: promotion.seal.as_ref().map(json::report_json),
            output: self.git_output(),
            notes: promotion.notes.clone(),
        })
    }

    /// Returns what git printed about a push that was refused.
    fn git_output(&self) -> Option<String> {
        match &self.promotion.outcome {
            PromotionOutcome::PushRefused { git_output, .. } => {
                Some(self.redactor.redact(git_output))
            }
            _ => None,
        }
    }

    fn redact_all(&self, items: &[impl ToString]) -> Vec<String> {
        let texts = items.iter().map(ToString::to_string);
        texts.map(|text| self.redactor.redact(&text)).collect()
    }

    fn redacted_explanation(&self) -> Explanation {
        let explanation = self.explain();
        Explanation {
            summary: self.redactor.redact(&explanation.summary),
            commands: self.redact_all(&explanation.commands),
        }
    }

    fn explain(&self) -> Explanation {
        let work = shell_quote(&self.rules.work);
        let release = shell_quote(&self.rules.release);
        let remote = shell_quote(self.request.remote);

        match &self.promotion.outcome {
            PromotionOutcome::Promoted(merge) => Explanation::new(format!(
                "{}, as {}{}",
                self.describe_commits(),
                short_id(*merge),
                self.describe_reviewers()
            )),
            PromotionOutcome::WouldPromote => Explanation::new(format!(
                "{}{}, as \"{}\"; the seal was not run",
                self.describe_commits(),
                self.describe_reviewers(),
                self.promotion.subject
            )),
            PromotionOutcome::NothingToPromote => {
                Explanation::new(format!("{release} has all that is on {work}"))
            }
            PromotionOutcome::Unreviewed(commit) => {
                let commit = short_id(*commit);
                Explanation::new(format!(
                    "{UNREVIEWED}: nobody has approved {commit}, the tip of {work}. \
                     Once a reviewer has confirmed it, run"
                ))
                .then_run(format!("steward approve {commit} --by REVIEWER"))
            }
            PromotionOutcome::Conflict(paths) => {
                let paths: Vec<String> = paths.iter().map(ToString::to_string).collect();
                Explanation::new(format!(
                    "{work} and {release} conflict in {}. Resolve that on {work}, then promote again",
                    paths.join(", ")
                ))
                .then_run(format!("git switch {work}"))
                .then_run(format!("git fetch {remote}"))
                .then_run(format!("git merge {remote}/{release}"))
            }
            PromotionOutcome::SealFailed => Explanation::new(format!(
                "the merge did not pass the seal. Fix that on {work}, then promote again"
            )),
            PromotionOutcome::PushRefused { reason, git_output } => {
                self.explain_refusal(*reason, git_output)
            }
        }
    }

    fn explain_refusal(&self, reason: PushRefusal, git_output: &str) -> Explanation {
        let work = shell_quote(&self.rules.work);
        let release = shell_quote(&self.rules.release);
        let remote = shell_quote(self.request.remote);
        let push_work = format!("git push {remote} {work}");

        match reason {
            PushRefusal::Moved => Explanation::new(format!(
                "someone pushed to {remote} in the meantime, so the push was rejected. Promote again"
            )),
            PushRefusal::Declined => Explanation::new(format!(
                "{remote} rejected the push. If it protects {release}, \
                 open a pull request from {work} instead. On GitHub, run"
            ))
            .then_run(push_work)
            .then_run(format!(
                "gh pr create --base {release} --head {work} --title {} --body ''",
                shell_quote(&self.promotion.subject)
            )),
            // Git names this flag when the server cannot update several refs atomically.
            PushRefusal::Other if git_output.contains("--atomic") => Explanation::new(format!(
                "{remote} cannot move two branches at once. Push {work} first, then promote again"
            ))
            .then_run(push_work),
            PushRefusal::Other => Explanation::new(
                "the push failed. Fix what git reports above, then promote again".into(),
            ),
        }
    }

    fn describe_commits(&self) -> String {
        let commits = count(self.promotion.commits.len(), "commit");
        let BranchRules { work, release, .. } = self.rules;
        format!("{commits} from {work} to {release}")
    }

    fn describe_reviewers(&self) -> String {
        if self.promotion.reviewers.is_empty() {
            return String::new();
        }
        format!(", reviewed by {}", self.promotion.reviewers.join(", "))
    }
}

fn heading(outcome: &PromotionOutcome) -> String {
    let (style, words) = match outcome {
        PromotionOutcome::Promoted(_) => (GREEN, "promoted"),
        PromotionOutcome::WouldPromote => (GREEN, "dry run, would promote"),
        PromotionOutcome::NothingToPromote => (GREEN, "nothing to promote"),
        _ => (RED, "not promoted, and no branch has moved"),
    };
    format!("{style}{words}{style:#}")
}

/// Returns the value of `result` in the JSON. Programs match on these words, so they never change.
fn result_word(outcome: &PromotionOutcome) -> &'static str {
    match outcome {
        PromotionOutcome::Promoted(_) => "promoted",
        PromotionOutcome::WouldPromote => "would-promote",
        PromotionOutcome::NothingToPromote => "nothing-to-promote",
        PromotionOutcome::Unreviewed(_) => "unreviewed",
        PromotionOutcome::Conflict(_) => "conflict",
        PromotionOutcome::SealFailed => "seal-failed",
        PromotionOutcome::PushRefused { reason, .. } => match reason {
            PushRefusal::Moved => "remote-moved",
            PushRefusal::Declined => "declined",
            PushRefusal::Other => "push-failed",
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Verdict;
    use crate::fs::path::RepoPath;
    use crate::git::parse_id;

    #[derive(Clone, Copy)]
    enum Rendering {
        Text,
        Json,
    }

    fn render(outcome: PromotionOutcome, format: Rendering) -> String {
        let promotion = Promotion {
            outcome,
            commits: Vec::new(),
            reviewers: Vec::new(),
            subject: "merge: New basket dev->master".into(),
            seal: None,
            notes: Vec::new(),
        };
        assert_eq!(promotion.verdict(), Verdict::Fail);

        let report = PromotionReport {
            promotion: &promotion,
            rules: &BranchRules::default(),
            request: PromotionRequest {
                message: "New basket",
                remote: "origin",
                dry_run: false,
            },
            redactor: &Redactor::default(),
        };
        match format {
            Rendering::Text => report.to_text(),
            Rendering::Json => report.to_json(),
        }
    }

    fn refused(reason: PushRefusal, git_output: &str) -> PromotionOutcome {
        let git_output = git_output.to_owned();
        PromotionOutcome::PushRefused { reason, git_output }
    }

    fn conflict() -> PromotionOutcome {
        PromotionOutcome::Conflict(vec![RepoPath::new("a.txt"), RepoPath::new("b.txt")])
    }

    #[test]
    fn each_refusal_says_what_to_do_next() {
        let outcomes = [
            PromotionOutcome::Unreviewed(parse_id(&"a".repeat(40)).unwrap()),
            conflict(),
            PromotionOutcome::SealFailed,
            refused(PushRefusal::Moved, ""),
            refused(PushRefusal::Declined, "remote: master is protected"),
            refused(
                PushRefusal::Other,
                "the other end does not support --atomic push",
            ),
            refused(PushRefusal::Other, "fatal: the disk is full"),
        ];

        let mut text = String::new();
        for outcome in outcomes {
            text += &format!("[{}]\n", result_word(&outcome));
            text += &render(outcome, Rendering::Text);
            text += "\n";
        }

        insta::assert_snapshot!(strip_ansi_escapes::strip_str(text));
    }

    #[test]
    fn the_json_of_a_conflict_has_every_key() {
        insta::assert_snapshot!(render(conflict(), Rendering::Json));
    }
}
