//! The commands that mend each finding. None of them can lose a commit or an edit.

use anyhow::Result;

use super::sources;
use crate::checks::commit::subject;
use crate::checks::context::Context;
use crate::config::BranchRules;
use crate::finding::Finding;
use crate::git::{Commit, Oid, short};
use crate::text::{self, shell_word};

const FETCH_APPROVALS: &str = "git fetch --no-prune origin 'refs/steward/*:refs/steward/*'";
const SKIP: &str = "STEWARD_SKIP=branch";

pub struct Mending<'a, 'r> {
    pub context: &'a Context<'a, 'r>,
    pub rules: &'a BranchRules,
}

impl Mending<'_, '_> {
    fn local_tip(&self, branch: &str) -> Option<Oid> {
        self.context.repo.find_ref(&format!("refs/heads/{branch}"))
    }

    fn switch_to(&self, branch: &str) -> Option<String> {
        (self.context.repo.head_branch() != Some(format!("refs/heads/{branch}")))
            .then(|| format!("git switch {}", shell_word(branch)))
    }

    fn fetch(&self, missing: Oid) -> Option<String> {
        let remote = self
            .context
            .scope
            .remote
            .as_deref()
            .map(|remote| format!(" {}", shell_word(remote)))
            .unwrap_or_default();
        (!self.context.repo.has(missing)).then(|| format!("git fetch{remote}"))
    }

    /// A merge carries strays, and changes hidden in merges, alike. The release branch goes back only once the work branch has all of it.
    fn move_to_work(&self, new: Oid, settled: Oid) -> Result<Vec<String>> {
        let (repo, rules) = (self.context.repo, self.rules);
        let local = self.local_tip(&rules.release);
        let carrier = local
            .map(|local| {
                repo.is_ancestor(new, local)
                    .map(|has_it| has_it.then_some(local))
            })
            .transpose()?
            .flatten();
        let tip = short(carrier.unwrap_or(new));
        let mut commands =
            match sources::work_tips(repo, rules, self.context.scope.remote.as_deref())[..] {
                [] => vec![format!("git switch -c {} {tip}", shell_word(&rules.work))],
                _ => self
                    .switch_to(&rules.work)
                    .into_iter()
                    .chain([format!("git merge --no-edit {tip}")])
                    .collect(),
            };
        commands.extend(carrier.map(|_| {
            format!(
                "git branch -f {} {}",
                shell_word(&rules.release),
                short(settled)
            )
        }));
        Ok(commands)
    }

    pub fn stray(&self, finding: Finding, new: Oid, settled: Oid) -> Result<Finding> {
        let help = format!(
            "move it to {}, and `steward promote` it from there",
            self.rules.work
        );
        Ok(Finding {
            help,
            commands: self.move_to_work(new, settled)?,
            ..finding
        })
    }

    pub fn merge_message(
        &self,
        finding: Finding,
        merge: &Commit,
        source: &str,
        new: Oid,
        settled: Oid,
    ) -> Result<Finding> {
        let release = &self.rules.release;
        if self.local_tip(release) != Some(merge.id) {
            let help =
                format!("take {release} back, and make the merge again with `steward promote`");
            return Ok(Finding {
                help,
                commands: self.move_to_work(new, settled)?,
                ..finding
            });
        }
        let latest = self
            .context
            .redactor
            .redact(self.context.repo.commit(merge.parents[1])?.subject());
        let words = subject::conventional(&latest)
            .or_else(|| subject::bracketed(&latest))
            .map_or(&*latest, |(_, words)| words);
        let worded = self.rules.promotion_subject(
            &text::printable(&subject::cut(
                if words.is_empty() {
                    "latest work"
                } else {
                    words
                },
                50,
            )),
            source,
        );
        let amend = format!(
            "git commit --amend --only -m {} -m \"$(git log -1 --format=%b)\"",
            shell_word(&worded)
        );
        Ok(Finding {
            help: "reword the merge".into(),
            commands: self.switch_to(release).into_iter().chain([amend]).collect(),
            ..finding
        })
    }

    pub fn review(finding: Finding, commit: Oid) -> Finding {
        let help = format!(
            "if it was approved in another clone, run `{FETCH_APPROVALS}`. Otherwise, once a reviewer has confirmed it, record that with their name"
        );
        Finding {
            help,
            commands: vec![format!("steward approve {} --by REVIEWER", short(commit))],
            ..finding
        }
    }

    pub fn rewrite(&self, finding: Finding, branch: &str, old: Oid, new: Oid) -> Result<Finding> {
        let (aim, commands) = if branch == self.rules.release {
            (
                format!(
                    "keep your commits on {}, and put {branch} back",
                    self.rules.work
                ),
                self.move_to_work(new, old)?,
            )
        } else {
            let ours = if self.local_tip(branch) == Some(new) {
                shell_word(branch)
            } else {
                short(new)
            };
            (
                "put your commits on top of the remote's".into(),
                vec![format!("git rebase {} {ours}", short(old))],
            )
        };
        let help = match self.context.repo.has(old) {
            true => format!(
                "a published commit is undone with `git revert`, or rewritten on purpose with {SKIP}. Otherwise {aim}"
            ),
            false => aim,
        };
        Ok(Finding {
            help,
            commands: self.fetch(old).into_iter().chain(commands).collect(),
            ..finding
        })
    }

    pub fn deletion(&self, finding: Finding, branch: &str, old: Oid) -> Finding {
        let help = format!("leave {branch} out of the push, or delete it on purpose with {SKIP}");
        if self.local_tip(branch).is_some() {
            return Finding { help, ..finding };
        }
        let commands = self
            .fetch(old)
            .into_iter()
            .chain([format!("git branch {} {}", shell_word(branch), short(old))])
            .collect();
        Finding {
            help: format!("{help}. A push that prunes or mirrors needs the branch here"),
            commands,
            ..finding
        }
    }
}
