//! This module picks one build for each project, or else a command to suggest.

use super::candidate::{Candidate, Origin};
use super::files::is_within;
use super::machine::Machine;
use super::paths;
use super::projects::{Project, Projects};
use super::recipes::Role;
use super::sources::Sources;
use super::table::{Obstacle, Table};

/// A repository gets at most this many builds.
const MAX_BUILDS: usize = 8;

/// A repository gets at most this many suggestions.
const MAX_SUGGESTIONS: usize = 5;

/// A `Choice` is what `init` writes about builds.
#[derive(Debug, Default)]
pub struct Choice {
    pub tables: Vec<Table>,
    /// This many projects have a command, and were left out for want of room.
    pub left_out: usize,
}

/// A `Pick` is a candidate that is chosen for a project, or suggested for it.
#[derive(Debug)]
struct Pick<'a> {
    project: Option<&'a Project>,
    candidate: &'a Candidate,
    obstacle: Option<Obstacle>,
}

/// Chooses among `candidates`, which are ranked, and each of which has its project's position.
pub fn choose(
    sources: &Sources,
    projects: &Projects,
    candidates: &[(Option<usize>, Candidate)],
) -> Choice {
    let machine = Machine::current();
    let mut owners: Vec<Option<usize>> = (0..projects.all.len()).map(Some).collect();
    owners.push(None);

    let mut picks: Vec<Pick<'_>> = Vec::new();
    for owner in owners {
        let project = owner.map(|position| &projects.all[position]);
        let own = candidates.iter().filter(|(it, _)| *it == owner);
        let own = own.map(|(_, candidate)| candidate);
        let own = own.filter(|candidate| !is_covered(sources, &picks, project, candidate));

        let options = own.map(|candidate| Pick {
            project,
            candidate,
            obstacle: match candidate.doubt {
                Some(doubt) => Some(Obstacle::Doubt(doubt)),
                None => machine.lacks(sources, candidate).map(Obstacle::Missing),
            },
        });
        let best = best_of(options.collect());
        picks.extend(best);
    }

    // What CI runs is the last to be left out.
    picks.sort_by_key(|pick| (pick.obstacle.is_some(), pick.candidate.origin != Origin::Ci));
    let mut choice = Choice::default();
    let (builds, suggestions): (Vec<_>, Vec<_>) =
        picks.into_iter().partition(|pick| pick.obstacle.is_none());
    for (picks, limit) in [(builds, MAX_BUILDS), (suggestions, MAX_SUGGESTIONS)] {
        choice.left_out += picks.len().saturating_sub(limit);
        let kept = picks.into_iter().take(limit);
        choice
            .tables
            .extend(kept.map(|it| it.into_table(sources, projects)));
    }
    choice
}

/// Returns the best of one project's `options` that can run, and any better one as a suggestion.
fn best_of(mut options: Vec<Pick<'_>>) -> Vec<Pick<'_>> {
    let ready = options.iter().position(|pick| pick.obstacle.is_none());
    let Some(position) = ready else {
        // A check of syntax is the least that can be suggested.
        options.sort_by_key(|pick| pick.candidate.origin == Origin::Syntax);
        options.truncate(1);
        return options;
    };

    let chosen = options.remove(position);
    if chosen.candidate.origin == Origin::Syntax {
        options.retain(|pick| !pick.candidate.effects.has_role(Role::Tests));
    } else {
        options.truncate(position);
    }
    options.truncate(1);
    options.insert(0, chosen);
    options
}

/// Returns whether one of the earlier `picks` makes `candidate` needless for `project`.
fn is_covered(
    sources: &Sources,
    picks: &[Pick<'_>],
    project: Option<&Project>,
    candidate: &Candidate,
) -> bool {
    // A doubtful command stands in the way only of other doubtful ones.
    let is_as_sound =
        |pick: &&Pick<'_>| pick.candidate.doubt.is_none() || candidate.doubt.is_some();
    let mut rivals = picks.iter().filter(is_as_sound);

    let Some(project) = project else {
        // A Makefile is the last resort for the root.
        return rivals.any(|pick| {
            let is_for_root =
                pick.candidate.origin != Origin::Syntax && pick.candidate.dir.is_root();
            is_for_root || candidate.doubt.is_some()
        });
    };

    let package = sources.packages.at(&project.dir);
    let workspace = package.and_then(|package| package.workspace.as_ref());
    rivals.any(|pick| {
        if pick.candidate.origin == Origin::Syntax {
            return candidate.origin == Origin::Syntax
                && is_within(&project.dir, &pick.candidate.dir);
        }

        // A command that cannot be followed may well do the work of every member.
        if pick.candidate.doubt.is_some()
            && pick.project.map(|it| &it.dir) == workspace
            && workspace.is_some()
        {
            return true;
        }

        let mut checks = pick.candidate.effects.checks();
        checks.any(|work| {
            let is_for_workspace = project.is_of("node") && Some(&work.dir) == workspace;
            work.family == Some(&project.family.name)
                && (work.dir == project.dir || is_for_workspace)
        })
    })
}

impl Pick<'_> {
    fn into_table(self, sources: &Sources, projects: &Projects) -> Table {
        let Self { candidate, .. } = self;

        let (name, paths) = match self.project {
            None => (candidate.run.clone(), Vec::new()),
            Some(project) => {
                let mut name = project.family.name.clone();
                if !project.dir.is_root() {
                    name += &format!(" in {}", project.dir.text());
                }
                (name, paths::of(sources, projects, project, candidate))
            }
        };
        Table {
            name,
            candidate: candidate.clone(),
            paths,
            obstacle: self.obstacle,
        }
    }
}
