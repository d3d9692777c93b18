//! `grove`: whether a change leaves the repository coherent, where no other check asks that.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::conventions;
use crate::analysis::file_role::FileRole;
use crate::analysis::history::History;
use crate::analysis::references::{Reference, extract};
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, UsageGraph};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Globs;
use crate::finding::Finding;
use crate::finding::{Code, codes};
use crate::forest::records::{ARCHIVE, Archive, Pairing, STATE, State};
use crate::fs::path::RepoPath;
use crate::text::listed;

codes! {
    check = "grove";

    /// Nothing refers to a new file.
    UNCONNECTED = Code::warning("grove/unconnected");

    /// Something still refers to a removed file.
    GAP = Code::warning("grove/gap");

    /// The change left a file that nothing refers to.
    ORPHAN = Code::warning("grove/orphan");

    /// The docs did not follow a change to the code.
    DOCS = Code::warning("grove/docs");

    /// The forestry records are unreadable, or disagree with each other or with the tree.
    RECORDS = Code::warning("grove/records");

    /// The work went beyond its prescription.
    PRESCRIPTION = Code::warning("grove/prescription");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::OnRequest,
    identity: Identity::Place,
    suggests_allow: false,
};

/// A commit that writes more files than this ties none of them to another.
const WIDEST_COMMIT: usize = 12;
const FEWEST_TOGETHER: usize = 3;

pub struct GroveCheck;

impl Check for GroveCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let (state, mut findings) = records(tip)?;
            if !tip.is_unchanged() {
                let (stand, bases) = usage::usage_graphs(context.analysis, tip)?;
                findings.extend(unconnected(tip, &stand, &bases));
                findings.extend(gaps(tip, &stand, &bases)?);
                for orphan in if bases.is_empty() {
                    Vec::new()
                } else {
                    usage::orphaned(tip, &stand, &bases)?
                } {
                    let help = "remove it, or connect it again; `steward deadwood` says more";
                    findings.push(finding(
                        ORPHAN,
                        &orphan.path,
                        orphan.evidence.join("; "),
                        help,
                    ));
                }
                findings.extend(lagging_docs(tip)?);
                findings.extend(off_prescription(tip, &state)?);
            }
            findings.into_iter().try_for_each(|finding| {
                outcome.emit_at_tip(
                    tip,
                    finding,
                    crate::checks::outcome::Origin::pre_existing_if(false),
                )
            })?;
        }
        Ok(())
    }
}

fn finding(code: Code, path: &RepoPath, message: String, help: &str) -> Finding {
    let identity = format!(
        "{path}\0{}",
        message.replace(|c: char| c.is_ascii_digit(), "")
    );
    Finding::new(code, identity.as_bytes(), message, help.into()).at(path, None)
}

fn unconnected(tip: &Tip<'_>, stand: &UsageGraph<'_>, bases: &[UsageGraph<'_>]) -> Vec<Finding> {
    let is_new = |path: &&RepoPath| bases.iter().all(|base| !base.natures.contains_key(*path));
    let has_verdict = |path: &&RepoPath| {
        tip.update
            .config()
            .forest
            .verdict
            .iter()
            .any(|verdict| verdict.paths.matches(path))
    };
    let needs_one = |path: &&RepoPath| {
        stand.natures[*path].needs_reference() || stand.natures[*path] == FileRole::Script
    };
    let new = stand
        .unreferenced(&HashSet::default())
        .into_iter()
        .filter(is_new)
        .filter(needs_one)
        .filter(|path| !has_verdict(path));
    let help = "import it, run it from somewhere or name it in the docs; if it is an entry point, list it in `[forest] roots`";
    new.map(|path| {
        finding(
            UNCONNECTED,
            path,
            "it is new, and nothing in use refers to it".into(),
            help,
        )
    })
    .collect()
}

/// Code and settings that still refer to a removed file. Pages are the `links` check's, and an ignored file may still be there.
fn gaps(tip: &Tip<'_>, stand: &UsageGraph<'_>, bases: &[UsageGraph<'_>]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let lost = tip.lost()?;
    for base in bases {
        let referrers: std::collections::BTreeSet<_> = lost
            .iter()
            .flat_map(|gone| base.graph.referrers(gone))
            .collect();
        for referrer in referrers
            .into_iter()
            .filter(|path| !conventions::is_markdown(path))
        {
            let mut references =
                extract(referrer, &tip.tree.text_at(referrer)?.unwrap_or_default());
            references.retain(Reference::is_certain);
            let dead = references
                .iter()
                .filter(|one| stand.graph.index.resolve(referrer, one).is_empty());
            let mut gone: Vec<_> = dead
                .flat_map(|one| base.graph.index.resolve(referrer, one))
                .filter(|path| !tip.tree.is_ignored(path).unwrap_or(false))
                .map(ToString::to_string)
                .collect();
            gone.sort();
            gone.dedup();
            let message = || {
                format!(
                    "it still refers to {}, which this change removes",
                    listed(&gone)
                )
            };
            findings.extend((!gone.is_empty()).then(|| {
                finding(
                    GAP,
                    referrer,
                    message(),
                    "remove the reference, or point it at the successor",
                )
            }));
        }
    }
    Ok(findings)
}

/// The pages that have changed with a file most times that it has, and did not this time.
fn lagging_docs(tip: &Tip<'_>) -> Result<Vec<Finding>> {
    let (touched, Some(base)) = (tip.touched()?, tip.bases.first()) else {
        return Ok(Vec::new());
    };
    let history = History::read(base, &tip.update.baselines()[..1])?;
    let mut findings = Vec::new();
    for path in touched
        .iter()
        .filter(|path| !conventions::is_markdown(path))
    {
        let edits: Vec<_> = history
            .writes_of(path)
            .filter(|step| step.written.len() <= WIDEST_COMMIT)
            .take(20)
            .collect();
        let mut together: HashMap<&RepoPath, usize> = HashMap::default();
        for page in edits
            .iter()
            .flat_map(|step| &step.written)
            .filter(|page| conventions::is_markdown(page) && !conventions::is_record(page))
        {
            *together.entry(page).or_default() += 1;
        }
        for (page, times) in together
            .into_iter()
            .filter(|(_, times)| *times >= FEWEST_TOGETHER && times * 10 >= edits.len() * 7)
        {
            if touched.binary_search(page).is_err() && tip.tree.has(page.bytes())? {
                let message = format!(
                    "it changed with {path} in {times} of that file's last {} commits, and not this time",
                    edits.len()
                );
                findings.push(finding(
                    DOCS,
                    page,
                    message,
                    "see whether it still tells the truth",
                ));
            }
        }
    }
    findings.sort_by(|a, b| (&a.path, &a.message).cmp(&(&b.path, &b.message)));
    findings.dedup_by(|a, b| a.path == b.path);
    Ok(findings)
}

pub fn records(tip: &Tip<'_>) -> Result<(State, Vec<Finding>)> {
    let [state_path, archive_path] = [STATE, ARCHIVE].map(RepoPath::new);
    let archive = Archive::new(&tip.tree.text_at(&archive_path)?.unwrap_or_default());
    let state = match tip
        .tree
        .text_at(&state_path)?
        .map(|text| State::parse(&text))
        .transpose()
    {
        Ok(state) => state.unwrap_or_default(),
        Err(error) => {
            return Ok((
                State::default(),
                vec![finding(
                    RECORDS,
                    &state_path,
                    format!("{error:#}"),
                    "mend it, or restore it from git",
                )],
            ));
        }
    };
    let (suspects, entries) = (state.suspects(), archive.entries());
    let mut findings = Vec::new();
    let pairing = Pairing::of(&entries, &suspects);
    for suspect in &suspects {
        let (message, help) = match pairing.entry_for(suspect) {
            None => (
                format!("{suspect} is a suspect here, and has no entry in {ARCHIVE}"),
                "add one with `steward deadwood --archive --path PATH`",
            ),
            Some(entry) if entry.is_retired => (
                format!("{suspect} is a suspect here, and is retired in {ARCHIVE}"),
                "run `steward forest coppice --retire PATH`",
            ),
            Some(_) => continue,
        };
        findings.push(finding(RECORDS, &state_path, message, help));
    }
    for entry in entries
        .iter()
        .filter(|entry| !entry.is_retired && !pairing.is_suspect(entry))
    {
        let message = format!(
            "{} is archived here, and is no suspect in {STATE}",
            entry.name
        );
        findings.push(Finding {
            line: Some(entry.line),
            ..finding(
                RECORDS,
                &archive_path,
                message,
                "add it with `steward deadwood --archive --path PATH`, or promote it",
            )
        });
    }
    Ok((state, findings))
}

fn off_prescription(tip: &Tip<'_>, state: &State) -> Result<Vec<Finding>> {
    let Some(prescription) = state.prescription() else {
        return Ok(Vec::new());
    };
    let mut touched = tip.touched()?.to_vec();
    touched.retain(|path| ![STATE, ARCHIVE].contains(&&*path.text()));
    let those = |is_off: &dyn Fn(&RepoPath) -> bool| {
        touched
            .iter()
            .filter(|path| is_off(path))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut off = Vec::new();
    for excluded in &prescription.not_today {
        // Prose is left to judgement, but the paths in it are held to.
        let named = excluded
            .split([' ', ',', '`'])
            .filter(|word| word.contains(['/', '.', '*']) || *word == excluded);
        let globs = Globs::try_from(
            named
                .map(|word| word.trim_end_matches('.').to_owned())
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>(),
        )
        .unwrap_or_default();
        off.push((
            those(&|path| globs.matches(path)),
            format!("what the prescription left for another day, \"{excluded}\""),
        ));
    }
    if let Some(planned) = Globs::try_from(prescription.files.clone())
        .ok()
        .filter(|globs| !globs.written.is_empty())
    {
        let is_named = |path: &RepoPath| off.iter().any(|(paths, _)| paths.contains(path));
        let others = those(&|path| {
            !planned.matches(path) && !is_named(path) && !conventions::is_markdown(path)
        });
        off.push((others, "files that the prescription does not list".into()));
    }
    let report = |(paths, what): (Vec<RepoPath>, String)| {
        let message = format!(
            "the change touches {what}: {}",
            listed(&paths.iter().map(ToString::to_string).collect::<Vec<_>>())
        );
        Some(finding(
            PRESCRIPTION,
            paths.first()?,
            message,
            "leave that for another change, or record a new prescription",
        ))
    };
    Ok(off.into_iter().filter_map(report).collect())
}
