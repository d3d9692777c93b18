//! Rules reach an agent when it touches their files, unless its host loads them itself.

mod delivery;
mod forbidden;
mod touches;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::request::{Action, Request};
use super::session::Session;
use crate::analysis::disk::Disk;
use crate::analysis::rules::{Format, RuleSet};
use crate::fs::path::{self, RepoPath};
use crate::git::Repo;
use crate::hooks::shell::Call;
use crate::hosts::Host;
use touches::Touch;

/// In bytes, for all of one answer. The smallest host takes 10,000.
const BUDGET: usize = 9500;

/// One working tree's rules, and what this session has heard of them.
struct Site {
    disk: Disk,
    rule_set: RuleSet<'static>,
    session: Session,
}

impl Site {
    fn new(request: &Request, root: &Path) -> Self {
        let disk = Disk::new(root);
        Self {
            rule_set: RuleSet::on_disk(disk.clone()),
            disk,
            session: Session::new(root, &request.session),
        }
    }
}

/// The top of the working tree that holds `path`. Opening the repository would cost more than the rest of a call.
fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// What to tell the agent of this call, after `said`.
pub fn context(request: &Request, calls: &[Call], mut said: Vec<String>) -> Result<Vec<String>> {
    let here = path::resolved(&request.dir);
    let can_hear = request.is_after() || !matches!(request.host, Host::Gemini | Host::Cursor);
    let mut touches = touches::of(request, calls);
    let mut sites: Vec<Site> = Vec::new();
    if let Action::Start {
        is_forgetting,
        has_reply,
    } = request.action
    {
        let Some(mut site) = root_of(&here).map(|root| Site::new(request, root)) else {
            return Ok(said);
        };
        if is_forgetting {
            site.session.forget()?;
        }
        let room = BUDGET.saturating_sub(said.iter().map(String::len).sum());
        said.extend(
            has_reply
                .then(|| delivery::hand_over(request, &mut site, &[], room))
                .transpose()?
                .flatten(),
        );
        site.session.save();
        return Ok(said);
    }
    if touches::may_be_unseen(request, calls)
        && let Some(root) = root_of(&here).filter(|root| has_rules_near(root, &here))
    {
        let mut site = Site::new(request, root);
        touches.extend(touches::unseen(request, calls, root, &mut site.session)?);
        sites.push(site);
    }

    let mut placed: Vec<(PathBuf, RepoPath, &Touch)> = Vec::new();
    for touch in touches.iter().filter(|_| can_hear) {
        let full = path::resolved(&touch.path);
        // The rules of an unrelated clone are not this session's.
        let root = root_of(&full).filter(|root| {
            here.starts_with(root) || root.starts_with(&here) || are_worktrees(root, &here)
        });
        placed.extend(
            root.and_then(|root| Some((root.to_owned(), RepoPath::within(root, &full)?, touch))),
        );
    }
    for (root, ..) in &placed {
        if !sites.iter().any(|site| site.disk.root() == root) {
            sites.push(Site::new(request, root));
        }
    }
    for mut site in sites {
        let own = placed
            .iter()
            .filter(|(root, path, _)| root == site.disk.root() && !path.is_root());
        let own: Vec<_> = own.map(|(_, path, touch)| (path, *touch)).collect();
        if request.is_after() {
            let edited = own
                .iter()
                .filter(|(_, touch)| touch.is_edit)
                .map(|(path, _)| *path);
            // Whatever keeps the check from running will show at the push.
            said.extend(
                forbidden::in_edits(&mut site, &edited.collect::<Vec<_>>(), calls)
                    .unwrap_or_default(),
            );
        }
        let room = BUDGET.saturating_sub(said.iter().map(String::len).sum());
        said.extend(
            (!own.is_empty())
                .then(|| delivery::hand_over(request, &mut site, &own, room))
                .transpose()?
                .flatten(),
        );
        site.session.save();
    }
    Ok(said)
}

fn are_worktrees(one: &Path, other: &Path) -> bool {
    matches!((Repo::at(one), Repo::at(other)), (Ok(one), Ok(other)) if one.common_dir() == other.common_dir())
}

fn has_rules_near(root: &Path, here: &Path) -> bool {
    let mut folders = here
        .ancestors()
        .take_while(|folder| folder.starts_with(root));
    folders.any(|folder| Format::all().any(|format| folder.join(format.folder()).is_dir()))
}
