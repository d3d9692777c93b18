//! What an agent should know before its first step.

use std::io::Read;

use anyhow::Result;
use serde_json::json;

use super::HookContext;
use super::page::Page;
use crate::analysis::disk::Disk;
use crate::checks::commit::subject;
use crate::config;
use crate::forest::records::{STATE, State};
use crate::fs::path::RepoPath;
use crate::memory::breadcrumb::Trail;
use crate::memory::{self, Memory};
use crate::setup::{self, Hook};
use crate::text::{self, count, listed};

/// In bytes.
const ROOM: usize = 4200;
const LESSONS: usize = 3;
const SESSION_STATE: &str = ".claude/context/session-state.md";
/// Far more than is shown, so that a secret at the cut is still whole when it is redacted.
const READ: u64 = 32 << 10;

/// The branch, and what the policy expects.
pub fn policy(scene: &HookContext<'_>, page: &mut Page<'_>) {
    let (branch, head) = (scene.branch(), scene.repo.head().ok().flatten());
    let at = head.map_or("with no commit yet".into(), |head| format!("at {head}"));
    page.line(
        "Branch",
        &format!("{}, {at}", branch.as_deref().unwrap_or("none (detached)")),
    );
    let Some(config) = scene.config else {
        return page.line(
            "Policy",
            "steward.toml cannot be read, so pushes are blocked; `steward check` says why",
        );
    };
    if let Some(rules) = &config.branch {
        let (work, release, review) = (
            &rules.work,
            &rules.release,
            if rules.review {
                ", after an approval"
            } else {
                ""
            },
        );
        let here = if branch.as_ref() == Some(release) {
            ". This is the release branch, so a commit made here cannot be pushed"
        } else {
            ""
        };
        page.line(
            "Branch policy",
            &format!(
                "work goes on {work}, and {release} moves only by `steward promote`{review}{here}"
            ),
        );
    }
    let format = config.commit.as_ref().map_or("any".into(), |rules| {
        let form = if rules.accepts_any_subject() {
            "any subject".into()
        } else {
            subject::expected(rules)
        };
        let trailers = if rules.forbid_trailers.is_empty() {
            String::new()
        } else {
            format!("; no {} trailer", rules.forbid_trailers.join(" or "))
        };
        format!("{form}; at most {} characters{trailers}", rules.max_subject)
    });
    page.line("Commit format", &format);
    if !config.build.is_empty() {
        page.line(
            "A push runs",
            &listed(
                &config
                    .build
                    .iter()
                    .map(|build| format!("`{}`", build.run))
                    .collect::<Vec<_>>(),
            ),
        );
    }
}

fn forestry(disk: &Disk, page: &mut Page<'_>) {
    let Some(text) = disk
        .real(&RepoPath::new(STATE))
        .and_then(|path| disk.text(&path))
    else {
        return page.line("Season", State::default().season().0.name());
    };
    let Ok(state) = State::parse(&text) else {
        return page.leave_out(&format!("{STATE}, which cannot be read"));
    };
    page.line("Season", state.season().0.name());
    if let Some(one) = state.prescription() {
        let not_today = if one.not_today.is_empty() {
            String::new()
        } else {
            format!(". Not today: {}", one.not_today.join("; "))
        };
        page.line(
            "Prescription",
            &format!("{}. Done when: {}{not_today}", one.what, one.done_when),
        );
    }
}

fn last_session(at: i64, trail: &Trail) -> String {
    let some = |total: usize, noun: &str, first: &[String]| {
        let more = if total > first.len() { "; …" } else { "" };
        if first.is_empty() {
            count(total, noun)
        } else {
            format!("{} ({}{more})", count(total, noun), first.join("; "))
        }
    };
    let findings = trail
        .finding_count
        .map_or("its findings were not looked for".into(), |total| {
            some(total, "open finding", &trail.findings)
        });
    let place = trail
        .branch
        .as_deref()
        .or(trail.head.as_deref())
        .unwrap_or("no branch");
    format!(
        "{} on {place}\n{}\n{findings}",
        memory::date(at),
        some(trail.commit_count, "commit", &trail.commits)
    )
}

fn remembered(scene: &HookContext<'_>, memory: &Memory, page: &mut Page<'_>) -> Result<()> {
    let (taught, own) = (
        memory.friction_lessons()?,
        memory.latest("lesson", LESSONS)?,
    );
    taught
        .iter()
        .take(LESSONS)
        .for_each(|lesson| page.line("Lesson", &lesson.text));
    own.iter()
        .for_each(|lesson| page.entry("Lesson", lesson, 250));
    let more =
        taught.len().saturating_sub(LESSONS) + memory.count("lesson")?.saturating_sub(own.len());
    if more > 0 {
        page.leave_out(&format!(
            "{} (`steward memory search --kind lesson`)",
            count(more, "more lesson")
        ));
    }
    memory
        .latest("handoff", 1)?
        .iter()
        .for_each(|handoff| page.entry("Last handoff", handoff, 600));
    if let Some((at, trail)) = memory.trail(scene.root)? {
        page.quote("Last session", &last_session(at, &trail), 600);
    }
    Ok(())
}

fn session_state(disk: &Disk) -> Option<String> {
    let (folder, name) = SESSION_STATE.rsplit_once('/')?;
    let found = config::find_on_disk(&disk.root().join(folder), name).ok()??;
    let path = disk.root().join(
        disk.real(&RepoPath::within(disk.root(), &found)?)?
            .as_path(),
    );
    let mut top = Vec::new();
    path.is_file()
        .then(|| std::fs::File::open(path).ok())??
        .take(READ)
        .read_to_end(&mut top)
        .ok()?;
    Some(text::decode(&top).into_owned())
}

pub fn block(scene: &HookContext<'_>) -> Option<String> {
    let (mut page, disk, repo) = (
        scene.page("STEWARD_READINESS", ROOM),
        Disk::new(scene.root),
        scene.repo,
    );
    std::thread::scope(|threads| {
        // Each of these takes about as long as all the rest.
        threads.spawn(crate::secrets::warm_up);
        let is_live = threads.spawn(|| setup::is_live(repo, Hook::PrePush));
        let _ = super::session_end::note_start(scene);
        let has_gate = !scene.request.host.gates(scene.root).is_empty();
        policy(scene, &mut page);
        let git = if is_live.join().unwrap_or(false) {
            "is live"
        } else {
            "is NOT known to be live (`steward doctor` tests it, and `steward install` adds it)"
        };
        page.line(
            "Gates",
            &format!(
                "git's pre-push hook {git}; this host's gate is {}",
                if has_gate {
                    "installed"
                } else {
                    "not installed"
                }
            ),
        );
    });
    forestry(&disk, &mut page);
    scene.remember(&mut page, |memory, page| remembered(scene, memory, page));
    session_state(&disk)
        .iter()
        .for_each(|top| page.quote(SESSION_STATE, top, 900));
    scene.consult(
        "start",
        json!({ "source": scene.request.source }),
        &mut page,
    );
    page.finish()
}
