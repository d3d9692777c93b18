//! The breadcrumb. It is left after every turn, as a session can end with no word.

use anyhow::Result;

use super::HookContext;
use crate::checks;
use crate::engine::{self, Options, Verdict};
use crate::git::{Repo, parse_id, short};
use crate::memory::breadcrumb::Trail;
use crate::memory::{self, Memory, Timeout};
use crate::output::text::site;
use crate::scope::local;
use crate::text::shorten;

const SHOWN: usize = 3;

pub fn note_start(scene: &HookContext<'_>) -> Result<()> {
    let (mut session, head) = (scene.session(), scene.repo.head()?);
    session
        .notes()?
        .began
        .get_or_insert((memory::now(), head.map(|head| head.to_string())));
    session.save();
    Ok(())
}

pub fn leave_breadcrumb(scene: &HookContext<'_>) -> Result<()> {
    let (repo, head) = (scene.repo, scene.repo.head()?);
    let (since, first) = scene.session().notes()?.began.clone().unwrap_or_default();
    let first = first.and_then(|id| repo.as_commit(parse_id(&id)?));
    let earlier = first.map_or_else(
        || crate::scope::published_anywhere(repo),
        |first| Ok(vec![first]),
    )?;
    // What a pull or a switch of branches brought was committed before the session began.
    let nodes = repo.walk(&Vec::from_iter(head), &earlier)?;
    let commits = nodes.iter().rev().map_while(|node| {
        repo.commit(node.id)
            .ok()
            .filter(|commit| commit.committed >= since)
    });
    let commits: Vec<_> = commits.take(1000).collect();
    let mut trail = Trail {
        branch: scene.branch().map(|branch| scene.redactor.redact(&branch)),
        head: head.map(short),
        commits: commits
            .iter()
            .take(SHOWN)
            .map(|commit| {
                format!(
                    "{} {}",
                    short(commit.id),
                    shorten(&scene.redactor.redact(commit.subject()), 60)
                )
            })
            .collect(),
        commit_count: commits.len(),
        ..Trail::default()
    };
    // It is stored before the checks, which may run out of time.
    let memory = Memory::open_or_create(repo, Timeout::Hook)?;
    memory.leave(scene.root, &trail)?;
    // A partial clone would fetch what the checks read.
    if repo
        .remotes()
        .iter()
        .any(|remote| repo.setting(&format!("remote.{remote}.promisor")).is_some())
    {
        return Ok(());
    }
    let mut snapshot = Repo::at(scene.root)?;
    let mut scope = local::working_tree(&mut snapshot, checks::catalog())?;
    scope.full_scan = false;
    let report = engine::check(&snapshot, &scope, &Options::default().skipping("build"))?;
    trail.findings = report
        .findings
        .iter()
        .take(SHOWN)
        .map(|finding| shorten(format!("{} {}", finding.code, site(finding)).trim(), 90))
        .collect();
    trail.finding_count =
        (report.verdict() != Verdict::Incomplete).then_some(report.findings.len());
    memory.leave(scene.root, &trail)
}
