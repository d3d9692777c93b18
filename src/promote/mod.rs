//! Approving work, and merging it into the release branch.
//!
//! The merge is made and sealed as a loose commit, with no working tree. No branch moves, here or on
//! the remote, until the push has gone through.

mod remote;

use anyhow::{Context, Result, bail, ensure};

pub use remote::choose_remote;

use crate::checks;
use crate::checks::branch::sources;
use crate::config::{BranchRules, FILE, Policy, Reading};
use crate::engine::{self, Options, Report, Verdict};
use crate::fs::path::RepoPath;
use crate::git::{Commit, DEEPEN, Oid, Refusal, Repo, short};
use crate::scope::RefLine;
use crate::scope::approvals;
use crate::text::shell_word;
use remote::Remote;

/// The working tree's `[branch]`. A branch older than the policy takes it from the work branch.
pub fn rules(repo: &Repo) -> Result<BranchRules> {
    let committed = || {
        let tips = ["dev", "develop"]
            .into_iter()
            .flat_map(|usual| sources::tips(repo, usual));
        tips.filter_map(|tip| {
            Policy::in_tree(
                repo,
                checks::catalog(),
                repo.tree_of(tip).ok()?,
                Reading::Lenient,
                "",
            )
            .ok()
        })
        .find_map(|policy| policy.config.branch)
    };
    let rules = Policy::on_disk(repo, checks::catalog(), Reading::Strict)?
        .config
        .branch
        .or_else(committed);
    rules.with_context(|| {
        format!("there is no [branch] in {FILE}; add one with `steward init --branch-policy`")
    })
}

/// The commit that `steward approve` means: the one named, or the tip of the hotfix branch that is checked out, or of the work branch.
pub fn commit_to_approve(
    repo: &Repo,
    rules: &BranchRules,
    revision: Option<&str>,
) -> Result<Commit> {
    let is_on_hotfix = repo.head_branch().is_some_and(|name| {
        name.strip_prefix("refs/heads/")
            .is_some_and(|name| sources::is_hotfix(rules, name))
    });
    let work = sources::work_tips(repo, rules, None);
    let commit = match revision.or(is_on_hotfix.then_some("HEAD")) {
        Some(revision) => repo.resolve_commit(revision)?,
        None => *work.first().with_context(|| {
            format!(
                "there is no branch {0}; start it with `git switch -c {0}`",
                rules.work
            )
        })?,
    };
    let tips: Vec<_> = work
        .into_iter()
        .chain(
            sources::hotfixes(repo, rules)?
                .iter()
                .map(|hotfix| hotfix.id),
        )
        .collect();
    ensure!(
        repo.walk(&[commit], &tips)?.is_empty(),
        "{} is not on {}; merge it there first, or run `git fetch`",
        short(commit),
        rules.work
    );
    repo.commit(commit)
}

pub struct Request<'a> {
    pub text: &'a str,
    pub remote: &'a str,
    pub dry_run: bool,
}

pub struct Promotion {
    pub ending: Ending,
    /// The commits that go, or would have gone, oldest first.
    pub commits: Vec<Commit>,
    pub reviewers: Vec<String>,
    pub subject: String,
    pub seal: Option<Report>,
    pub notes: Vec<String>,
}

pub enum Ending {
    Promoted(Oid),
    WouldPromote,
    NothingToPromote,
    Unreviewed(Oid),
    Conflict(Vec<RepoPath>),
    SealFailed,
    Refused(Refusal, String),
}

pub fn promote(repo: &Repo, rules: &BranchRules, request: &Request<'_>) -> Result<Promotion> {
    let (description, body) = request
        .text
        .trim()
        .split_once('\n')
        .unwrap_or((request.text.trim(), ""));
    ensure!(
        !description.is_empty(),
        "-m is empty; say in a few words what is being released"
    );
    let is_whole_subject = rules.promoted_from(description.trim()) == Some(&rules.work);
    let subject = if is_whole_subject {
        description.trim().to_owned()
    } else {
        rules.promotion_subject(description.trim(), &rules.work)
    };

    let mut notes = Vec::new();
    let remote = Remote::fetch(repo, rules, request)?;
    let source = newest_work(repo, rules, &remote, &mut notes)?;
    let local_release = repo.find_ref(&format!("refs/heads/{}", rules.release));
    // A release branch that was never pushed is built on only if it holds nothing but work.
    let base = remote
        .release
        .or(local_release.filter(|&local| repo.is_ancestor(local, source).unwrap_or(false)));
    let commits = repo
        .walk(&[source], base.as_slice())?
        .iter()
        .map(|node| repo.commit(node.id))
        .collect::<Result<Vec<_>>>()?;
    ensure!(
        base.is_none() || !commits.iter().any(|commit| repo.is_cut_at(commit.id)),
        "this shallow clone ends inside what {} adds to {}; {DEEPEN}",
        rules.work,
        rules.release
    );
    let records = remote.approvals_of(repo, source, request)?;
    let reviewers = approvals::reviewers_in(repo, source, &records)?;
    let mut promotion = Promotion {
        ending: Ending::NothingToPromote,
        commits,
        reviewers,
        subject,
        seal: None,
        notes,
    };
    let end = |promotion: Promotion, ending| {
        Ok(Promotion {
            ending,
            ..promotion
        })
    };

    let merging = base.filter(|_| !promotion.commits.is_empty());
    if remote.release.is_none() && merging.is_none() {
        promotion.notes.push(format!(
            "there is no {} to merge into, so it starts at the tip of {}, with no merge commit",
            rules.release, rules.work
        ));
    }
    let merge = merging
        .map(|base| {
            if request.dry_run {
                repo.trial_merge(base, source)
            } else {
                repo.merge(base, source)
            }
        })
        .transpose()?;
    let changes_nothing = merge.as_ref().zip(base).is_none_or(|(merge, base)| {
        merge.conflicts.is_empty() && repo.tree_of(base).is_ok_and(|tree| tree == merge.tree)
    });
    if let Some(released) = remote.release.filter(|_| changes_nothing) {
        // A run that was killed after its push left this undone.
        if !request.dry_run && local_release.is_some_and(|local| local != released) {
            repo.fast_forward(&rules.release, released);
        }
        return end(
            Promotion {
                commits: Vec::new(),
                ..promotion
            },
            Ending::NothingToPromote,
        );
    } else if let Some(merge) = merge.as_ref().filter(|merge| !merge.conflicts.is_empty()) {
        return end(promotion, Ending::Conflict(merge.conflicts.clone()));
    } else if rules.review && promotion.reviewers.is_empty() {
        return end(promotion, Ending::Unreviewed(source));
    } else if request.dry_run {
        return end(promotion, Ending::WouldPromote);
    }

    let trailers: String = promotion
        .reviewers
        .iter()
        .map(|reviewer| format!("Reviewed-by: {reviewer}\n"))
        .collect();
    let paragraphs: Vec<_> = [&promotion.subject, body.trim(), trailers.trim()]
        .into_iter()
        .filter(|paragraph| !paragraph.is_empty())
        .collect();
    let new = match merge.zip(base) {
        Some((merge, base)) => repo.make_commit(
            merge.tree,
            &[base, source],
            &(paragraphs.join("\n\n") + "\n"),
        )?,
        None => base.unwrap_or(source),
    };
    // Work that is not pushed yet goes too, so that the remote's release branch never holds what its work branch lacks.
    let moves = [
        (&rules.release, new, remote.release),
        (&rules.work, source, remote.work),
    ]
    .into_iter()
    .filter(|(_, new, old)| Some(*new) != *old);
    let lines: Vec<_> = moves
        .map(|(branch, new, old)| RefLine {
            destination: format!("refs/heads/{branch}"),
            new: Some(new),
            old,
        })
        .collect();
    let seal = promotion.seal.insert(engine::check_push(
        repo,
        request.remote,
        &repo.push_url(request.remote)?,
        &lines,
        &Options::for_hook(),
    )?);
    if seal.verdict() != Verdict::Pass {
        return end(promotion, Ending::SealFailed);
    }
    let refspecs: Vec<_> = lines
        .iter()
        .filter_map(|line| Some(format!("{}:{}", line.new?, line.destination)))
        .collect();
    if let Some((refusal, said)) = repo.push(request.remote, &refspecs)? {
        // A hook or a server may be the first to object to a lost race, in words that would mislead.
        return match remote.has_moved(repo, request, &lines) {
            true => end(promotion, Ending::Refused(Refusal::Moved, String::new())),
            false => end(promotion, Ending::Refused(refusal, said)),
        };
    }

    // A clone of one branch, as a shallow one is, does not follow the release branch by itself.
    let followed = format!("refs/remotes/{}/{}", request.remote, rules.release);
    if repo.find_ref(&followed) != Some(new) {
        let _ = repo.fetch(
            request.remote,
            &[format!("+refs/heads/{}:{followed}", rules.release)],
        );
    }
    let unshared: Vec<_> = records
        .into_iter()
        .filter(|record| !remote.has(record))
        .collect();
    if !unshared.is_empty()
        && repo
            .push(request.remote, &approvals::refspecs(&unshared))?
            .is_some()
    {
        promotion.notes.push(format!(
            "{} did not take the approval's record; the merge's Reviewed-by line stands for it",
            request.remote
        ));
    }
    if local_release.is_some() && !repo.fast_forward(&rules.release, new) {
        let (release, tracking) = (
            shell_word(&rules.release),
            shell_word(&format!("{}/{}", request.remote, rules.release)),
        );
        promotion.notes.push(match local_release.map(|local| repo.is_ancestor(local, new)).transpose()? {
            Some(true) => format!("your {release} is checked out, so it was left as it is; there, run `git merge --ff-only {tracking}`"),
            _ => format!("your {release} has commits that were not promoted, so it was left as it is; see `git log {tracking}..{release}`"),
        });
    }
    end(promotion, Ending::Promoted(new))
}

/// Whichever of the local and the remote work branch holds the other.
fn newest_work(
    repo: &Repo,
    rules: &BranchRules,
    remote: &Remote,
    notes: &mut Vec<String>,
) -> Result<Oid> {
    let work = shell_word(&rules.work);
    match (
        repo.find_ref(&format!("refs/heads/{}", rules.work)),
        remote.work,
    ) {
        (None, None) => bail!("there is no branch {work}; start it with `git switch -c {work}`"),
        (Some(only), None) | (None, Some(only)) => Ok(only),
        (Some(ours), Some(theirs)) if repo.is_ancestor(theirs, ours)? => Ok(ours),
        (Some(ours), Some(theirs)) if repo.is_ancestor(ours, theirs)? => {
            notes.push(format!(
                "your {work} is behind the remote's, which is the one taken"
            ));
            Ok(theirs)
        }
        _ => bail!(
            "your {work} and the remote's have diverged; run `git switch {work} && git pull --rebase`, then promote"
        ),
    }
}
