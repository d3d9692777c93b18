//! Defines the JSON that the steps of `steward forest` print.
//!
//! A prescription and a probe are printed as the state stores them, which is a released format too.
//! The types that quote the records do not derive `Debug`, because that is file content.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::analysis::near_duplicates::NearDuplicates;
use crate::forest::canopy::Canopy;
use crate::forest::coppice::{CoppiceReview, ReviewedSuspect};
use crate::forest::greenwood::PlantingAdvice;
use crate::forest::records::{CurrentSeason, CycleStep, ForestryState, Prescription, Probe};
use crate::forest::revival::RevivalStatus;
use crate::forest::undergrowth::Undergrowth;
use crate::output::forest::RecordChanges;
use crate::secrets::Redactor;

/// `ForestryJson` holds the fields of one forestry command, followed by what it wrote to the
/// records.
#[derive(Serialize)]
pub struct ForestryJson<'a> {
    #[serde(flatten)]
    body: Value,
    dry_run: bool,
    changed: &'a [String],
    diff: Option<&'a str>,
}

impl<'a> ForestryJson<'a> {
    /// Joins a command's own fields with its `changes`.
    pub fn new(body: impl Serialize, changes: &'a RecordChanges) -> Result<Self> {
        let mut body = serde_json::to_value(body)?;
        redact_before_escaping(&mut body);

        Ok(Self {
            body,
            dry_run: changes.is_dry_run(),
            changed: &changes.paths,
            diff: changes.diff.as_deref(),
        })
    }
}

/// Redacts each string that JSON will escape.
///
/// Printing redacts the whole document, but misses a secret that follows an escape such as `\n`.
fn redact_before_escaping(value: &mut Value) {
    match value {
        Value::String(text) if text.contains(needs_escape) => {
            *text = Redactor::default().redact(text);
        }
        Value::Array(items) => items.iter_mut().for_each(redact_before_escaping),
        Value::Object(fields) => fields.values_mut().for_each(redact_before_escaping),
        _ => {}
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || c == '"' || c == '\\'
}

/// `PrescribeJson` is the result of `steward forest prescribe`.
#[derive(Serialize)]
pub struct PrescribeJson {
    /// This is null if no prescription is recorded.
    pub prescription: Option<Prescription>,
}

/// `CanopyJson` is the result of `steward forest canopy`.
#[derive(Serialize)]
pub struct CanopyJson<'a> {
    season: &'static str,
    prescription: Option<Prescription>,
    branch: Option<&'a str>,
    unpushed: usize,
    release_branch: Option<&'a str>,
    branches: Vec<UnpromotedJson<'a>>,
    gates: &'a [&'static str],
    health: Vec<HealthJson<'a>>,
    churn: Vec<ChurnJson<'a>>,
    load_bearing: Vec<LoadBearingJson<'a>>,
    suspects: &'a [String],
    archived: Vec<String>,
}

#[derive(Debug, Serialize)]
struct UnpromotedJson<'a> {
    name: &'a str,
    unpromoted: usize,
}

#[derive(Debug, Serialize)]
struct HealthJson<'a> {
    name: &'a str,
    status: &'static str,
    output: &'a str,
}

#[derive(Debug, Serialize)]
struct ChurnJson<'a> {
    path: &'a str,
    commits: usize,
}

#[derive(Debug, Serialize)]
struct LoadBearingJson<'a> {
    path: &'a str,
    referrers: usize,
}

impl<'a> CanopyJson<'a> {
    /// Returns the JSON form of `canopy`, with what `state` adds to it.
    pub fn new(canopy: &'a Canopy, state: &ForestryState, season: &CurrentSeason) -> Self {
        let branches = canopy.branches.unpromoted.iter();
        let branches = branches.map(|(name, &unpromoted)| UnpromotedJson { name, unpromoted });
        let health = canopy.health.iter().map(|result| HealthJson {
            name: &result.name,
            status: result.status.name(),
            output: &result.output,
        });
        let churn = canopy.churn.iter().map(|file| ChurnJson {
            path: &file.path,
            commits: file.count,
        });
        let load_bearing = canopy.load_bearing.iter().map(|file| LoadBearingJson {
            path: &file.path,
            referrers: file.count,
        });

        Self {
            season: season.name(),
            prescription: state.prescription(),
            branch: canopy.branch.as_deref(),
            unpushed: canopy.unpushed_commits,
            release_branch: canopy.branches.release.as_deref(),
            branches: branches.collect(),
            gates: &canopy.gates,
            health: health.collect(),
            churn: churn.collect(),
            load_bearing: load_bearing.collect(),
            suspects: &canopy.suspects,
            archived: state.suspects(),
        }
    }
}

/// `CoppiceJson` is the result of `steward forest coppice`.
#[derive(Serialize)]
pub struct CoppiceJson<'a> {
    suspects: Vec<SuspectJson<'a>>,
    retired: &'a [String],
    unarchived: &'a [String],
}

#[derive(Serialize)]
struct SuspectJson<'a> {
    name: &'a str,
    status: &'static str,
    archived: Option<&'a str>,
    tracked: bool,
    revive_if: &'a str,
    conditions: Vec<ConditionJson<'a>>,
}

#[derive(Serialize)]
struct ConditionJson<'a> {
    text: &'a str,
    met: Option<bool>,
    due: Option<String>,
}

impl<'a> CoppiceJson<'a> {
    /// Returns the JSON form of `review`.
    pub fn new(review: &'a CoppiceReview) -> Self {
        Self {
            suspects: review.suspects.iter().map(SuspectJson::new).collect(),
            retired: &review.retired,
            unarchived: &review.unarchived,
        }
    }
}

impl<'a> SuspectJson<'a> {
    fn new(suspect: &'a ReviewedSuspect) -> Self {
        let entry = &suspect.entry;
        let status = match suspect.revival.status() {
            RevivalStatus::Due => "due",
            RevivalStatus::Dormant => "dormant",
            RevivalStatus::Undecided => "judgement",
        };
        let archived = match entry.archived.as_str() {
            "" => None,
            date => Some(date),
        };
        let conditions = suspect.revival.alternatives.iter().flatten();
        let conditions = conditions.map(|condition| ConditionJson {
            text: &condition.text,
            met: condition.is_met,
            due: condition.due.map(|day| day.to_string()),
        });

        Self {
            name: &entry.name,
            status,
            archived,
            tracked: suspect.is_tracked,
            revive_if: &entry.conditions,
            conditions: conditions.collect(),
        }
    }
}

/// `UndergrowthJson` is the result of `steward forest undergrowth wild`.
#[derive(Debug, Serialize)]
pub struct UndergrowthJson<'a> {
    near_copies: Vec<PairJson>,
    look_alikes: Vec<PairJson>,
    namesakes: &'a [Vec<String>],
}

#[derive(Debug, Serialize)]
struct PairJson {
    paths: [String; 2],
    percent: u8,
    shared_lines: usize,
}

impl<'a> UndergrowthJson<'a> {
    /// Returns the JSON form of `undergrowth`.
    pub fn new(undergrowth: &'a Undergrowth) -> Self {
        Self {
            near_copies: undergrowth.near_copies.iter().map(PairJson::new).collect(),
            look_alikes: undergrowth.look_alikes.iter().map(PairJson::new).collect(),
            namesakes: &undergrowth.namesakes,
        }
    }
}

impl PairJson {
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a percentage is between 0 and 100"
    )]
    fn new(pair: &NearDuplicates) -> Self {
        Self {
            paths: pair.paths.each_ref().map(ToString::to_string),
            percent: pair.percent().round() as u8,
            shared_lines: pair.shared_lines,
        }
    }
}

/// `ProbesJson` is the result of `steward forest undergrowth probe`.
#[derive(Serialize)]
pub struct ProbesJson<'a> {
    probes: Vec<ProbeJson<'a>>,
}

#[derive(Serialize)]
struct ProbeJson<'a> {
    #[serde(flatten)]
    probe: &'a Probe,
    overrun: bool,
}

impl<'a> ProbesJson<'a> {
    /// Returns the JSON form of `probes`.
    pub fn new(probes: &'a [Probe]) -> Self {
        let probes = probes.iter().map(|probe| ProbeJson {
            probe,
            overrun: probe.is_overrun(),
        });
        Self {
            probes: probes.collect(),
        }
    }
}

/// `GreenwoodJson` is the result of `steward forest greenwood`.
#[derive(Debug, Serialize)]
pub struct GreenwoodJson<'a> {
    path: String,
    season: &'static str,
    allowed: bool,
    objections: &'a [String],
    cautions: &'a [String],
}

impl<'a> GreenwoodJson<'a> {
    /// Returns the JSON form of `advice`.
    pub fn new(advice: &'a PlantingAdvice) -> Self {
        Self {
            path: advice.path.to_string(),
            season: advice.season.name(),
            allowed: advice.is_allowed(),
            objections: &advice.objections,
            cautions: &advice.cautions,
        }
    }
}

/// `MyceliumJson` is the result of `steward forest mycelium`.
#[derive(Serialize)]
pub struct MyceliumJson<'a> {
    season: &'static str,
    why: &'a str,
    source: &'static str,
    sessions: u64,
    growth_since_deadwood: u64,
    last_runs: LastRunsJson<'a>,
    suspects: Vec<String>,
    notes: Vec<&'a str>,
}

/// Each is a time or null, unless someone wrote another value into the state.
#[derive(Serialize)]
struct LastRunsJson<'a> {
    canopy: &'a Value,
    deadwood: &'a Value,
    coppice: &'a Value,
    grove: &'a Value,
}

impl<'a> MyceliumJson<'a> {
    /// Returns the JSON form of `state`.
    pub fn new(state: &'a ForestryState, current: &'a CurrentSeason) -> Self {
        Self {
            season: current.name(),
            why: &current.reason,
            source: current.source.name(),
            sessions: state.session_count(),
            growth_since_deadwood: current.growth(),
            last_runs: LastRunsJson {
                canopy: state.last_run(CycleStep::Canopy),
                deadwood: state.last_run(CycleStep::Deadwood),
                coppice: state.last_run(CycleStep::Coppice),
                grove: state.last_run(CycleStep::Grove),
            },
            suspects: state.suspects(),
            notes: state.notes(),
        }
    }
}
