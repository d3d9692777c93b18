//! What the release branch gains, followed along its first parents.

use std::collections::HashSet;

use anyhow::Result;

use super::codes;
use super::fixes::Mending;
use super::{evil_merge, pull_request, sources};
use crate::finding::Finding;
use crate::git::{Commit, Oid, Ref, short};
use crate::scope::Update;
use crate::scope::approvals;
use crate::text;

/// How far back from a source's tip to look for the commit that a squash merged, when no tree is equal.
const SQUASH_DEPTH: usize = 20;

struct Release<'a, 'r> {
    mending: &'a Mending<'a, 'r>,
    new: Oid,
    /// What the branch had before.
    settled: &'a [Oid],
    gained: HashSet<Oid>,
    /// The work branch's tips, then the hotfix branches'.
    sources: Vec<Ref>,
    /// The gained commits that no source has.
    strays: HashSet<Oid>,
    findings: Vec<Finding>,
}

pub fn check(
    mending: &Mending<'_, '_>,
    update: &Update,
    new: Oid,
    settled: &[Oid],
) -> Result<Vec<Finding>> {
    let (repo, rules) = (mending.context.repo, mending.rules);
    let pushed = mending.context.scope.updates.iter().flat_map(|update| {
        let source = update
            .branch()
            .filter(|&branch| branch == rules.work || sources::is_hotfix(rules, branch));
        [update.new, update.known_old]
            .into_iter()
            .filter_map(move |tip| {
                Some(Ref {
                    name: source?.to_owned(),
                    id: tip?,
                })
            })
    });
    let work = sources::work_tips(repo, rules, mending.context.scope.remote.as_deref())
        .into_iter()
        .map(|id| Ref {
            name: rules.work.clone(),
            id,
        });
    let mut sources: Vec<_> = work
        .chain(pushed)
        .chain(sources::hotfixes(repo, rules)?)
        .collect();
    sources.sort_by_key(|source| source.name != rules.work);
    let beyond = |hidden: &[Oid]| {
        Ok::<_, anyhow::Error>(
            repo.walk(&[new], hidden)?
                .iter()
                .map(|node| node.id)
                .collect(),
        )
    };
    let strays = beyond(
        &sources
            .iter()
            .map(|source| source.id)
            .chain(settled.iter().copied())
            .collect::<Vec<_>>(),
    )?;
    let mut release = Release {
        mending,
        new,
        settled,
        gained: beyond(settled)?,
        sources,
        strays,
        findings: Vec::new(),
    };

    let mut next = Some(new);
    while let Some(id) = next.filter(|id| release.gained.contains(id)) {
        let commit = repo.commit(id)?;
        next = commit.parents.first().copied();
        if let Some(merged) = update.pr_context.landings.get(&id) {
            let findings = pull_request::check(update.config(), rules, merged, true)?;
            release.findings.extend(
                findings
                    .into_iter()
                    .map(|finding| finding.in_commit(Some(new))),
            );
            // A merge that was made by hand and pushed closes its pull request too.
            if let ([ours, theirs], true) = (
                &commit.parents[..],
                id != merged.head && release.strays.contains(&id),
            ) {
                release.refuse_smuggling(
                    &commit,
                    *ours,
                    repo.as_commit(merged.head).unwrap_or(*theirs),
                )?;
            }
            continue;
        }
        let is_promotion = commit.is_merge() && rules.promoted_from(commit.subject()).is_some();
        // A promotion that was merged back is on the work branch too, but its review is of what it merged.
        if !release.strays.contains(&id) && (!is_promotion || release.is_reviewed(id)?) {
            release.require_review(&[id])?;
            break;
        }
        match commit.parents[..] {
            [ours, theirs] => release.merge(&commit, ours, theirs)?,
            [parent] if rules.squash => release.squash(&commit, parent)?,
            _ => release.direct(
                &commit,
                format!(
                    "was made on {}, and is not on {}",
                    rules.release, rules.work
                ),
            )?,
        }
    }
    // One of GitHub's buttons may have made what looks like a breach.
    if let Some(why) = update.pr_context.unasked.as_ref().filter(|_| {
        release
            .findings
            .iter()
            .any(|finding| finding.code != codes::MERGE_MESSAGE)
    }) {
        anyhow::bail!(
            "{} gained a commit that needs a pull request behind it, and {why}",
            rules.release
        );
    }
    release.findings.reverse();
    Ok(release.findings)
}

impl Release<'_, '_> {
    fn finding(&self, code: crate::finding::Code, commit: &Commit, fault: &str) -> Finding {
        let subject = text::shorten(&self.mending.context.redactor.redact(commit.subject()), 60);
        let identity = format!("{} {}", commit.authored, commit.subject());
        Finding::new(
            code,
            identity.as_bytes(),
            format!("\"{subject}\" {fault}"),
            String::new(),
        )
        .in_commit(Some(commit.id))
    }

    fn direct(&mut self, commit: &Commit, fault: String) -> Result<()> {
        let finding = self.finding(codes::DIRECT, commit, &fault);
        self.findings
            .push(self.mending.stray(finding, self.new, self.settled[0])?);
        Ok(())
    }

    fn is_reviewed(&self, commit: Oid) -> Result<bool> {
        Ok(!self.mending.rules.review
            || !approvals::reviewers(self.mending.context.repo, commit)?.is_empty())
    }

    /// `promoted` are commits with the same content, any of which will do.
    fn require_review(&mut self, promoted: &[Oid]) -> Result<()> {
        for &commit in promoted {
            if self.is_reviewed(commit)? {
                return Ok(());
            }
        }
        let commit = self.mending.context.repo.commit(promoted[0])?;
        let finding = self.finding(
            codes::UNREVIEWED,
            &commit,
            "is promoted, but nobody has approved that exact commit",
        );
        self.findings.push(Mending::review(finding, commit.id));
        Ok(())
    }

    fn merge(&mut self, commit: &Commit, ours: Oid, theirs: Oid) -> Result<()> {
        let (repo, rules) = (self.mending.context.repo, self.mending.rules);
        let named = rules.promoted_from(commit.subject());
        let mut holders = Vec::new();
        for source in &self.sources {
            holders.extend(
                repo.is_ancestor(theirs, source.id)?
                    .then_some(source.name.as_str()),
            );
        }
        // A hotfix branch is often deleted as soon as it is merged.
        holders.extend(named.filter(|name| {
            sources::is_hotfix(rules, name)
                && self.sources.iter().all(|source| source.name != *name)
        }));
        if !self.gained.contains(&theirs) {
            return self.direct(
                commit,
                format!(
                    "merges {0} into itself, as `git pull` does, and promotes nothing",
                    rules.release
                ),
            );
        }
        let Some(&source) = holders.first() else {
            return self.direct(
                commit,
                format!("merges {}, which is not on {}", short(theirs), rules.work),
            );
        };
        if !named.is_some_and(|name| holders.contains(&name)) {
            let finding = self.finding(
                codes::MERGE_MESSAGE,
                commit,
                &format!(
                    "is not `{}`",
                    rules.promotion_subject("DESCRIPTION", source)
                ),
            );
            let finding =
                self.mending
                    .merge_message(finding, commit, source, self.new, self.settled[0])?;
            self.findings.push(finding);
        }
        self.refuse_smuggling(commit, ours, theirs)?;
        self.require_review(&[theirs])
    }

    fn refuse_smuggling(&mut self, commit: &Commit, ours: Oid, theirs: Oid) -> Result<()> {
        let smuggled = evil_merge::smuggled(self.mending.context.repo, commit.tree, ours, theirs)?;
        if let Some(first) = smuggled.first() {
            let others = if smuggled.len() > 1 {
                format!(" and {}", text::count(smuggled.len() - 1, "other file"))
            } else {
                String::new()
            };
            self.direct(
                commit,
                format!("is a merge with changes of its own, in {first}{others}"),
            )?;
        }
        Ok(())
    }

    fn squash(&mut self, commit: &Commit, parent: Oid) -> Result<()> {
        let (repo, rules) = (self.mending.context.repo, self.mending.rules);
        let tips: Vec<_> = self.sources.iter().map(|source| source.id).collect();
        let is_change = repo.tree_of(parent)? != commit.tree;
        let candidates: Vec<_> = repo
            .walk(&tips, &[parent])?
            .iter()
            .rev()
            .map(|node| node.id)
            .filter(|_| is_change)
            .collect();
        let mut squashed: Vec<_> = candidates
            .iter()
            .copied()
            .filter(|&work| repo.tree_of(work).is_ok_and(|tree| tree == commit.tree))
            .collect();
        let likeliest = tips
            .iter()
            .filter(|tip| candidates.contains(tip))
            .chain(candidates.iter().take(SQUASH_DEPTH));
        for &work in likeliest {
            if squashed.is_empty() && evil_merge::is_squash(repo, commit.tree, parent, work)? {
                squashed.push(work);
            }
        }
        if squashed.is_empty() {
            return self.direct(
                commit,
                format!(
                    "was made on {}, and is not a squash of {}",
                    rules.release, rules.work
                ),
            );
        }
        self.require_review(&squashed)
    }
}
