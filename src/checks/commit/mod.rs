//! `commit`: the form of commit messages.

pub mod codes;
pub mod subject;

use anyhow::Result;

use super::rewrite::{self, Part};
use crate::checks::check::Check;
use crate::checks::check::usual_skip_reason;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::Skip;
use crate::checks::spec::CheckSpec;
use crate::config::CommitRules;
use crate::finding::{Finding, Severity};
use crate::git::{Commit, Repo, short};
use crate::scope::{Kind, Update};
use crate::text;

pub struct CommitCheck;

impl Check for CommitCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        usual_skip_reason(self.spec(), update).or_else(|| {
            update
                .config()
                .commit
                .is_none()
                .then(|| Skip::routine("no [commit] in steward.toml"))
        })
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for (index, update) in context.updates() {
            let Some(rules) = &update.config().commit else {
                continue;
            };
            let is_bound =
                |commit: &&Commit| rules.since.is_none_or(|since| commit.authored > since.0);
            let is_protected = context.scope.kind != Kind::Message
                && update
                    .name
                    .as_ref()
                    .is_some_and(|name| update.config().is_protected(name));
            let own = update
                .commits
                .iter()
                .filter(|commit| !update.published_elsewhere.contains(&commit.id));
            for commit in own.filter(is_bound) {
                let check = Judge {
                    context,
                    rules,
                    commit,
                };
                let is_squashed_promotion = update.config().branch.as_ref().is_some_and(|branch| {
                    branch.squash && branch.promoted_from(commit.subject()).is_some()
                });
                let of_subject = if is_squashed_promotion || update.config().is_bot(commit) {
                    Vec::new()
                } else {
                    check.subject(is_protected)
                };
                of_subject
                    .into_iter()
                    .chain(check.trailers())
                    .for_each(|finding| outcome.emit(index, finding));
            }
            if let Some(commit) = &title_as_commit(context.repo, update) {
                let check = Judge {
                    context,
                    rules,
                    commit,
                };
                for finding in check.subject(is_protected) {
                    let message = match finding.message.strip_prefix("the subject") {
                        Some(rest) => format!("the title{rest}"),
                        None => format!("the title {}", finding.message),
                    };
                    let help = if subject::is_unfinished(commit.subject()) {
                        "reword it"
                    } else {
                        &finding.help
                    };
                    let help = format!("a squash makes the title a commit's subject; {help}");
                    let fingerprint = text::digest([&finding.fingerprint, "title"]);
                    outcome.emit(
                        index,
                        Finding {
                            message,
                            help,
                            fingerprint,
                            ..finding
                        },
                    );
                }
            }
            if is_protected {
                for commit in gained_from_topics(context.repo, update)?
                    .iter()
                    .filter(is_bound)
                    .filter(|commit| subject::is_unfinished(commit.subject()))
                {
                    outcome.emit(
                        index,
                        Judge {
                            context,
                            rules,
                            commit,
                        }
                        .unfinished(true),
                    );
                }
            }
        }
        Ok(())
    }
}

/// The commit that squashing a pull request would make, unless its subject is exempt.
fn title_as_commit(repo: &Repo, update: &Update) -> Option<Commit> {
    let pull_request = update
        .pr_context
        .pull_request
        .as_ref()
        .filter(|pull_request| !update.config().names_bot(&pull_request.author))?;
    let title = pull_request.title.as_ref()?;
    let promoting = update
        .config()
        .branch
        .as_ref()
        .filter(|rules| pull_request.is_promotion(rules, update.branch()));
    let is_exempt =
        promoting.is_some_and(|rules| !rules.squash || rules.promoted_from(title).is_some());
    (!is_exempt).then(|| Commit::draft(repo, title.clone()))
}

/// A fixup that only warned on its topic branch is published already when a protected branch gains it.
fn gained_from_topics(repo: &Repo, update: &Update) -> Result<Vec<Commit>> {
    let Some(old) = update.known_old else {
        return Ok(Vec::new());
    };
    if update.bases == [old] {
        return Ok(Vec::new());
    }
    let mut landed = vec![old];
    for remote in repo.remotes() {
        let tips = update
            .config()
            .protected_branches()
            .map(|branch| repo.find_ref(&format!("refs/remotes/{remote}/{branch}")));
        landed.extend(
            tips.into_iter()
                .flatten()
                .filter_map(|tip| repo.as_commit(tip)),
        );
    }
    repo.walk(&update.bases, &landed)?
        .into_iter()
        .map(|node| repo.commit(node.id))
        .collect()
}

struct Judge<'a, 'r> {
    context: &'a Context<'a, 'r>,
    rules: &'a CommitRules,
    commit: &'a Commit,
}

impl Judge<'_, '_> {
    /// Redacted before it is cut or reworded, either of which would hide a secret from the redaction that follows.
    fn shown_subject(&self) -> String {
        self.context.redactor.redact(self.commit.subject())
    }

    fn finding(
        &self,
        code: crate::finding::Code,
        detail: &str,
        message: String,
        change: &str,
    ) -> Finding {
        let help = self.commit.stored_id().map_or_else(
            || change.to_owned(),
            |id| rewrite::how(self.context.repo, id, Part::Message, change),
        );
        let identity = format!("{}\0{detail}", self.commit.subject());
        Finding::new(code, identity.as_bytes(), message, help).in_commit(self.commit.stored_id())
    }

    fn subject(&self, is_protected: bool) -> Vec<Finding> {
        let subject = text::without_number(self.commit.subject());
        if self.commit.is_merge() || subject::is_revert(subject) {
            return Vec::new();
        } else if subject::is_unfinished(subject) {
            return vec![self.unfinished(is_protected)];
        }
        let mut findings = Vec::new();
        if !subject::fits(self.rules, subject) && !subject::fits(self.rules, self.commit.subject())
        {
            let shown = self.shown_subject();
            let change =
                match subject::suggest(self.rules, &shown, &self.context.repo.project_name()) {
                    Some(suggestion) => format!("write, say, \"{suggestion}\""),
                    None => "reword the subject".into(),
                };
            let message = format!(
                "the subject \"{}\" is not {}",
                text::shorten(&shown, 72),
                subject::expected(self.rules)
            );
            findings.push(self.finding(codes::FORMAT, "", message, &change));
        }
        let (length, limit) = (subject.chars().count(), self.rules.max_subject);
        if length > limit {
            let change = format!(
                "move the detail to the body, leaving, say, \"{}\"",
                subject::cut(&self.shown_subject(), limit)
            );
            findings.push(self.finding(
                codes::LENGTH,
                "",
                format!("the subject has {length} characters; the limit is {limit}"),
                &change,
            ));
        }
        findings
    }

    fn unfinished(&self, is_protected: bool) -> Finding {
        let message = format!(
            "\"{}\" is meant to be folded into another commit",
            text::shorten(&self.shown_subject(), 72)
        );
        let when = if is_protected {
            ""
        } else {
            "before it is merged, "
        };
        let id = self.commit.stored_id().map_or("it".to_owned(), short);
        Finding {
            severity: if is_protected {
                Severity::Error
            } else {
                Severity::Warning
            },
            help: format!(
                "{when}fold {id} in with `git rebase -i --autosquash BASE`, where BASE is the commit before the one it mends"
            ),
            ..self.finding(codes::UNFINISHED, "", message, "")
        }
    }

    /// A squash moves a trailer into the middle of a message, so any line counts.
    fn trailers(&self) -> Vec<Finding> {
        let keys: Vec<_> = self
            .commit
            .message
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.0.trim()))
            .collect();
        let forbidden = self
            .rules
            .forbid_trailers
            .iter()
            .map(|trailer| trailer.trim().trim_end_matches(':'));
        let used =
            forbidden.filter(|trailer| keys.iter().any(|key| key.eq_ignore_ascii_case(trailer)));
        used.map(|trailer| {
            self.finding(
                codes::TRAILER,
                trailer,
                format!("the message has a {trailer} line, which is forbidden here"),
                "delete that line",
            )
        })
        .collect()
    }
}
