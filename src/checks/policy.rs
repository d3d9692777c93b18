//! `policy`: changes that make the gate let more through.

use anyhow::Result;

use super::rules::weakening;
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::AllowanceUse;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::RawFinding;
use crate::checks::outcome::Skip;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::{
    AllowIndex, BranchRules, Build, CommitRules, Config, FILE, Globs, Level, Policy, Reading,
};
use crate::finding::{Code, codes};
use crate::finding::{Finding, Severity, check_of};
use crate::fs::path::RepoPath;
use crate::scope::pull_request::{Approval, LABEL};
use crate::scope::{Kind, Update};

codes! {
    check = "policy";

    /// A change makes the gate let more through.
    WEAKENED = Code::warning("policy/weakened");

    /// An `[[allow]]` entry accepts nothing any more.
    UNUSED_ALLOW = Code::warning("policy/unused-allow");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};

const REVIEW: &str = "if this is meant, have a person review it; otherwise undo it";

pub struct PolicyCheck;

impl Check for PolicyCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    /// The change that turns this check off is the one it must not miss.
    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        update.tree.is_none().then(|| Skip::routine("no new tip"))
    }

    fn review(
        &self,
        context: &Context<'_, '_>,
        ledger: &AllowanceUse<'_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let repo = context.repo;
        let file = RepoPath::new(FILE);
        for tip in context.tips() {
            let (index, update, tree) = (tip.index, tip.update, tip.tree.id);
            let of_rules = weakening::loosenings(context, tip)?;
            let waived: Vec<_> = ledger
                .waived
                .iter()
                .filter(|raised| raised.update == index)
                .collect();
            let mut bases = tip.bases.iter().map(|base| base.id).collect::<Vec<_>>();
            if bases.is_empty() {
                bases.push(repo.empty_tree());
            }
            let blobs = Policy::blobs(repo, tree)?;
            if waived.is_empty()
                && of_rules.is_empty()
                && bases
                    .iter()
                    .any(|&base| Policy::blobs(repo, base).is_ok_and(|theirs| theirs == blobs))
            {
                continue;
            }
            let new =
                Policy::in_tree(repo, context.catalog, tree, Reading::Lenient, "the new tip")?;
            let olds: Vec<_> = bases
                .iter()
                .map(|&base| {
                    Policy::in_tree(repo, context.catalog, base, Reading::Lenient, "a base")
                        .unwrap_or_default()
                })
                .collect();

            // What one base already has was loosened by someone else.
            let mut loosened = loosenings(&olds[0].config, &new.config);
            for old in &olds[1..] {
                let also = loosenings(&old.config, &new.config);
                loosened.retain(|this| also.contains(this));
            }
            let edits = loosened
                .into_iter()
                .map(|(what, line)| weakened(&what, &what).at(&file, line))
                .chain(
                    of_rules
                        .iter()
                        .map(|(rule, what)| weakened(what, what).at(rule, None)),
                )
                .map(|finding| finding.in_commit(update.tip_commit()));
            let is_new = |raised: &&&RawFinding| {
                if raised.has_allow_comment() {
                    raised.waiver == crate::checks::outcome::Waiver::NewComment
                } else {
                    !olds
                        .iter()
                        .any(|old| old.gitleaks_ignore.accepts(&raised.finding, false))
                }
            };
            let waivers = waived.into_iter().filter(is_new).map(
                |RawFinding {
                     finding: hidden,
                     waiver,
                     ..
                 }| {
                    let by = if *waiver != crate::checks::outcome::Waiver::None {
                        "an allow comment"
                    } else {
                        "a new entry in .gitleaksignore"
                    };
                    let finding =
                        weakened(&hidden.fingerprint, &format!("{by} hides {}", hidden.code));
                    Finding {
                        path: hidden.path.clone(),
                        line: hidden.line,
                        commit: hidden.commit.clone(),
                        ..finding
                    }
                },
            );
            for finding in edits.chain(waivers) {
                let says = |policy: &Policy| {
                    let is_accepted = policy
                        .config
                        .allow
                        .iter()
                        .any(|allow| allow.accepts(&finding, &Default::default()));
                    policy
                        .config
                        .severity_of(&WEAKENED, Severity::Warning)
                        .filter(|_| !is_accepted)
                };
                if let Some(severity) = olds.iter().map(says).min().flatten().max(says(&new)) {
                    let (severity, help) = match &update.pr_context.approval {
                        Approval::Own => (severity, finding.help.clone()),
                        Approval::Held => (
                            severity,
                            format!(
                                "it takes effect once someone with write access approves this commit, or sets the label `{LABEL}`"
                            ),
                        ),
                        Approval::Backed(why) => (
                            Severity::Note,
                            format!("nothing; it is in effect, as {why}"),
                        ),
                    };
                    let finding = Finding {
                        severity,
                        help,
                        ..finding
                    };
                    outcome.findings.push(RawFinding {
                        is_final: true,
                        ..RawFinding::new(index, finding)
                    });
                }
            }
        }
        // In CI such an entry is rarely the change's doing, and a pull request may have deleted it already.
        for crate::checks::outcome::UnusedAllow {
            update: index,
            allow,
        } in ledger
            .unused
            .iter()
            .filter(|_| !matches!(context.scope.kind, Kind::PullRequest | Kind::Landed))
        {
            let what = allow.describe();
            let help = match (
                context.scope.kind,
                &allow.fingerprint,
                allow.code.as_deref().map(check_of),
            ) {
                (Kind::Push | Kind::WorkingTree | Kind::Revision, Some(_), Some("secrets")) => {
                    "delete the entry, or set `in-history = true` if `--history` still needs it"
                }
                _ => "delete the entry",
            };
            let message = format!("the allowance for {what} accepts nothing now");
            let finding = Finding::new(UNUSED_ALLOW, what.as_bytes(), message, help.into());
            outcome.emit(*index, finding.at(&file, Some(allow.line)));
        }
        Ok(())
    }
}

fn weakened(identity: &str, message: &str) -> Finding {
    Finding::new(WEAKENED, identity.as_bytes(), message.into(), REVIEW.into())
}

/// Each way in which `new` lets through what `old` would not, with its line where that is known.
fn loosenings(old: &Config, new: &Config) -> Vec<(String, Option<usize>)> {
    let mut found = Vec::new();
    found.extend(added(&old.bots, &new.bots).map(|bot| format!("`{bot}` is now an exempt bot")));
    found.extend(
        added(&new.files.deny.written, &old.files.deny.written)
            .map(|glob| format!("`{glob}` is no longer denied")),
    );
    found.extend(
        (new.files.max_size.0 > old.files.max_size.0).then(|| "`max-size` is raised".into()),
    );
    found.extend(
        (new.rules.max_lines > old.rules.max_lines).then(|| "`max-lines` is raised".into()),
    );
    found.extend(
        (old.push.ask_remote && !new.push.ask_remote).then(|| "`ask-remote` is turned off".into()),
    );
    found.extend(
        added(&new.secrets.pattern, &old.secrets.pattern)
            .map(|pattern| format!("the pattern {} is changed or removed", pattern.kind)),
    );
    found.extend(
        old.build
            .iter()
            .filter_map(|build| of_build(build, &new.build)),
    );
    found.extend(
        added(&new.count, &old.count)
            .map(|count| format!("the count of {} is changed or removed", count.name)),
    );
    found.extend(of_severity(old, new));
    match (&old.commit, &new.commit) {
        (Some(_), None) => found.push("[commit] is removed".into()),
        (Some(old), Some(new)) => found.extend(of_commit(old, new)),
        _ => {}
    }
    match (&old.branch, &new.branch) {
        (Some(_), None) => found.push("[branch] is removed".into()),
        (Some(old), Some(new)) => found.extend(of_branch(old, new)),
        _ => {}
    }
    let known = AllowIndex::of(&old.allow);
    let allowances = new
        .allow
        .iter()
        .filter(|allow| !known.any(allow.fingerprint.as_deref(), |known| allow.is_within(known)));
    let allowances = allowances.map(|allow| {
        (
            format!("a new allowance accepts {}", allow.describe()),
            Some(allow.line),
        )
    });
    found
        .into_iter()
        .map(|what| (what, None))
        .chain(allowances)
        .collect()
}

fn added<'a, T: PartialEq>(old: &'a [T], new: &'a [T]) -> impl Iterator<Item = &'a T> {
    new.iter().filter(|item| !old.contains(item))
}

fn of_severity(old: &Config, new: &Config) -> Vec<String> {
    let only_warns = |name: &str| {
        matches!(
            check_of(name),
            "debug" | "policy" | "skills" | "links" | "deadwood" | "grove"
        ) || matches!(
            name,
            "files/large"
                | "build/unisolated"
                | "rules/no-match"
                | "rules/too-long"
                | "drift/index"
        )
    };
    let level = |config: &Config, name: &str| {
        config
            .level(name)
            .unwrap_or(Level(Some(if only_warns(name) {
                Severity::Warning
            } else {
                Severity::Error
            })))
    };
    let names: std::collections::BTreeSet<_> =
        old.severity.keys().chain(new.severity.keys()).collect();
    let lowered = names
        .into_iter()
        .filter(|name| level(new, name) < level(old, name));
    lowered
        .map(|name| {
            format!(
                "{name} is lowered to {}",
                level(new, name).0.map_or("off", Severity::name)
            )
        })
        .collect()
}

fn of_build(old: &Build, builds: &[Build]) -> Option<String> {
    let is_narrowed = |old: &Option<Globs>, new: &Option<Globs>| {
        new.as_ref().is_some_and(|new| {
            old.as_ref()
                .is_none_or(|old| added(&new.written, &old.written).next().is_some())
        })
    };
    let what = match builds
        .iter()
        .find(|new| new.run == old.run && new.dir == old.dir)
    {
        Some(new) if is_narrowed(&old.paths, &new.paths) => "runs for fewer paths",
        Some(new) if is_narrowed(&old.branches, &new.branches) => "runs on fewer branches",
        Some(_) => return None,
        None if builds.iter().any(|new| {
            new.dir == old.dir
                && new.run.starts_with(&format!("{} && ", old.run))
                && !new.run.contains(['|', ';'])
        }) =>
        {
            return None;
        }
        None if builds.iter().any(|new| new.name() == old.name()) => "runs another command",
        None => "is removed",
    };
    Some(format!("the build `{}` {what}", old.name()))
}

fn of_commit(old: &CommitRules, new: &CommitRules) -> Vec<String> {
    let is_banned = |trailer: &&String| {
        new.forbid_trailers
            .iter()
            .any(|kept| kept.eq_ignore_ascii_case(trailer))
    };
    let mut found: Vec<_> = old
        .forbid_trailers
        .iter()
        .filter(|trailer| !is_banned(trailer))
        .map(|trailer| format!("the trailer {trailer} is no longer forbidden"))
        .collect();
    let has_more_formats = new.accepts_any_subject()
        || added(old.formats(), new.formats()).next().is_some()
        || (new.pattern.is_some() && new.pattern != old.pattern)
        || (old.project.is_some() && new.project != old.project)
        || added(&old.types, &new.types).next().is_some();
    found.extend(
        (has_more_formats && !old.accepts_any_subject())
            .then(|| "[commit] accepts more subjects".into()),
    );
    found.extend((new.max_subject > old.max_subject).then(|| "`max-subject` is raised".into()));
    found.extend((new.since > old.since).then(|| "`since` exempts later commits".into()));
    found
}

fn of_branch(old: &BranchRules, new: &BranchRules) -> Vec<String> {
    let changes = [
        (old.work != new.work, "the work branch is renamed"),
        (old.release != new.release, "the release branch is renamed"),
        (
            old.review && !new.review,
            "a promotion no longer needs a review",
        ),
        (
            new.review_agent.is_some() && new.review_agent != old.review_agent,
            "another agent may approve a promotion",
        ),
        (
            !old.squash && new.squash,
            "squashed promotions are now accepted",
        ),
        (
            added(&old.hotfix.written, &new.hotfix.written)
                .next()
                .is_some(),
            "more hotfix branches are accepted",
        ),
    ];
    changes
        .into_iter()
        .filter(|(is_made, _)| *is_made)
        .map(|(_, what)| what.to_owned())
        .collect()
}
