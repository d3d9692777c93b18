//! Git's hooks.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::checks;
use crate::engine::{self, Options, Report};
use crate::git::{self, Commit, Oid, Repo};
use crate::scope::{RefLine, local};
use crate::text;

const SCISSORS: &str = " ------------------------ >8 ------------------------";

pub fn pre_push(repo: &Repo, remote: &str, url: &str, input: &str) -> Result<Report> {
    engine::check_push(repo, remote, url, &ref_lines(input)?, &Options::for_hook())
}

/// `input` is one line for each ref: `LOCAL-REF LOCAL-ID REMOTE-REF REMOTE-ID`.
pub fn ref_lines(input: &str) -> Result<Vec<RefLine>> {
    input
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(ref_line)
        .collect()
}

fn ref_line(line: &str) -> Result<RefLine> {
    // The local ref is as it was typed, and can hold spaces.
    let fields: Vec<_> = line.trim_end().rsplitn(4, ' ').collect();
    let present = |id: Oid| Some(id).filter(|id| !id.is_null());
    match (
        &fields[..],
        fields.first().and_then(|id| git::parse_id(id)),
        fields.get(2).and_then(|id| git::parse_id(id)),
    ) {
        ([_, destination, _, _], Some(old), Some(new)) => Ok(RefLine {
            destination: (*destination).to_owned(),
            new: present(new),
            old: present(old),
        }),
        _ => bail!(
            "the input is not git's list of refs; `steward hook pre-push` is for git to call, and `steward check` is for people"
        ),
    }
}

/// None during a rebase, which replays commits that were warned of when they were made.
pub fn post_commit(repo: &Repo) -> Result<Option<Report>> {
    (!repo.is_rebasing())
        .then(|| {
            engine::check(
                repo,
                &local::last_commit(repo, checks::catalog())?,
                &Options::for_hook(),
            )
        })
        .transpose()
}

pub fn pre_commit(repo: &mut Repo) -> Result<Report> {
    let scope = local::staged(repo, checks::catalog())?;
    engine::check(repo, &scope, &Options::for_hook())
}

pub fn commit_msg(repo: &Repo, file: &Path) -> Result<Report> {
    let bytes = std::fs::read(file)
        .with_context(|| format!("cannot read the message in {}", file.display()))?;
    let variable = |name| std::env::var(name).unwrap_or_default();
    let blank = Commit::draft(repo, as_git_will_store(repo, &text::decode(&bytes)));
    let mut draft = Commit {
        parents: repo.next_parents()?,
        author: variable("GIT_AUTHOR_NAME"),
        email: variable("GIT_AUTHOR_EMAIL"),
        authored: variable("GIT_AUTHOR_DATE")
            .strip_prefix('@')
            .and_then(|date| date.split(' ').next()?.parse().ok())
            .unwrap_or(blank.authored),
        ..blank
    };
    // Nothing tells a hook of `--amend`, but an amended merge keeps its subject.
    if let Some(head) = repo
        .head()?
        .map(|head| repo.commit(head))
        .transpose()?
        .filter(|head| head.is_merge() && head.subject() == draft.subject())
    {
        draft.parents = head.parents;
    }
    engine::check(
        repo,
        &local::message(repo, checks::catalog(), draft)?,
        &Options::for_hook(),
    )
}

/// The editor's buffer holds comments and, with `-v`, the diff. A message from `-m` or `-F` keeps every line.
fn as_git_will_store(repo: &Repo, buffer: &str) -> String {
    let is_edited = std::env::var("GIT_EDITOR").ok().as_deref() != Some(":");
    let mark = repo
        .setting("core.commentString")
        .or_else(|| repo.setting("core.commentChar"))
        .unwrap_or_else(|| "#".into());
    // With `auto`, git picks a mark that the message does not use, and ends the buffer with its comments.
    let picked = || {
        buffer
            .lines()
            .find_map(|line| line.strip_suffix(SCISSORS))
            .or_else(|| buffer.lines().next_back()?.get(..1))
            .filter(|mark| "#;@!$%^&|:".contains(mark))
    };
    let mark = if mark == "auto" {
        picked().unwrap_or("#")
    } else {
        &mark
    };
    let strips = repo.setting("commit.cleanup").map_or(is_edited, |mode| {
        mode == "strip" || (mode == "default" && is_edited)
    });
    let kept = buffer
        .lines()
        .take_while(|line| line.strip_prefix(mark) != Some(SCISSORS))
        .filter(|line| !(strips && line.starts_with(mark)));
    kept.collect::<Vec<_>>().join("\n")
}
