//! This module reads the jobs of GitHub Actions that run for a push or a pull request.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::job::{Job, Step, has_provisions, is_set, strings};
use crate::analysis::frontmatter::yaml_to_json;
use crate::fs::path::RepoPath;
use crate::parallel;
use crate::setup::init::builds::files::{Files, resolve};
use crate::setup::init::builds::shell::UNKNOWN;

const FOLDER: &str = ".github/workflows";
const MAX_WORKFLOWS: usize = 200;

/// A job is read for at most this many folders of its matrix.
const MAX_MATRIX_VALUES: usize = 20;

/// A condition with one of these in it holds only for a release, a schedule, a failure or a platform.
#[rustfmt::skip]
const NARROWING_WORDS: &[&str] = &[
    "refs/tags", "'tag'", "== 'schedule'", "== 'workflow_dispatch'", "== 'release'", "== 'windows", "== 'macos",
];

static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\$\{\{(.*?)\}\}").expect("the tests compile it"));

/// Returns the jobs of the workflows among `files`, and adds each that is not valid to `unread`.
pub fn jobs(files: &Files, unread: &mut Vec<RepoPath>) -> Vec<Job> {
    let folder = RepoPath::new(FOLDER);
    let mut paths = files.below(&folder).to_vec();
    paths.retain(|it| it.parent() == folder && ["yml", "yaml"].contains(&&*it.lower_extension()));
    paths.truncate(MAX_WORKFLOWS);

    let mut workflows = Vec::new();
    for (path, parsed) in paths
        .iter()
        .zip(parallel::map(&paths, |it| read(files, it)))
    {
        match parsed {
            Some(workflow) => workflows.push((path, workflow)),
            None => unread.push(path.clone()),
        }
    }

    let mut called = Vec::new();
    for (_, workflow) in workflows.iter().filter(|(_, it)| runs_for_changes(it)) {
        let uses = jobs_of(workflow).filter_map(|job| job["uses"].as_str());
        called.extend(uses.filter_map(|path| resolve(&RepoPath::default(), path)));
    }

    let all_files = files.below(&RepoPath::default()).iter();
    let folder_names = all_files.flat_map(|it| it.components().rev().skip(1));
    let folder_names: HashSet<&[u8]> = folder_names.collect();

    let mut jobs = Vec::new();
    for (path, workflow) in &workflows {
        if !runs_for_changes(workflow) && !called.contains(path) {
            continue;
        }
        for job in jobs_of(workflow) {
            for variable in matrix_folders(&folder_names, job) {
                let reader = JobReader {
                    files,
                    workflow,
                    job,
                    variable,
                };
                jobs.push(Job {
                    file: (*path).clone(),
                    steps: reader.steps(),
                });
            }
        }
    }
    jobs
}

fn read(files: &Files, path: &RepoPath) -> Option<Value> {
    yaml_to_json(&files.text(path)?)
}

fn jobs_of(workflow: &Value) -> impl Iterator<Item = &Value> {
    let jobs = workflow["jobs"].as_object().into_iter().flatten();
    jobs.map(|(_, job)| job)
}

fn runs_for_changes(workflow: &Value) -> bool {
    let triggers = &workflow["on"];
    let push = &triggers["push"];
    let is_for_tags_only =
        is_set(&push["tags"]) && !is_set(&push["branches"]) && !is_set(&push["branches-ignore"]);

    let has = |event| triggers.get(event).is_some() || strings(triggers).contains(&event);
    has("pull_request") || has("merge_group") || (has("push") && !is_for_tags_only)
}

/// Returns each value of a variable of the matrix that names folders, or else one empty entry.
fn matrix_folders<'a>(
    folder_names: &HashSet<&[u8]>,
    job: &'a Value,
) -> Vec<Option<(String, &'a str)>> {
    let names_a_folder = |value: &&str| {
        let name = value.trim_end_matches('/').rsplit('/').next();
        name.is_some_and(|name| folder_names.contains(name.as_bytes()))
    };

    let text = job.to_string();
    for (key, values) in job["strategy"]["matrix"].as_object().into_iter().flatten() {
        let variable = format!("matrix.{key}");
        let mut values = strings(values);
        values.truncate(MAX_MATRIX_VALUES);

        let is_platform = job["runs-on"].to_string().contains(&variable);
        if !is_platform && text.contains(&variable) && values.first().is_some_and(names_a_folder) {
            let entries = values.into_iter().map(|it| Some((variable.clone(), it)));
            return entries.collect();
        }
    }
    vec![None]
}

/// A `JobReader` reads one job, for one value of its matrix.
#[derive(Debug)]
struct JobReader<'a> {
    files: &'a Files,
    workflow: &'a Value,
    job: &'a Value,
    /// This is the name of a variable of the matrix, and its value.
    variable: Option<(String, &'a str)>,
}

impl JobReader<'_> {
    fn steps(&self) -> Vec<Step> {
        let written = self.job["steps"].as_array().into_iter().flatten();
        let is_gate = is_required(self.job) && self.runs_like_a_laptop();

        let mut steps = Vec::new();
        for step in written {
            let is_gate = is_gate && is_required(step);
            steps.extend(self.step(step, is_gate));

            // The steps of the repository's own actions are the job's too.
            let action = self.local_action(step).unwrap_or_default();
            for inner in action["runs"]["steps"].as_array().into_iter().flatten() {
                steps.extend(self.step(inner, is_gate && is_required(inner)));
            }
        }
        steps
    }

    fn step(&self, step: &Value, is_gate: bool) -> Option<Step> {
        let setting = |key: &str| {
            let [job, workflow] = [self.job, self.workflow].map(|it| &it["defaults"]["run"]);
            [step, job, workflow].iter().find_map(|it| it[key].as_str())
        };
        if setting("shell").is_some_and(|it| !it.starts_with("bash") && !it.starts_with("sh")) {
            return None;
        }

        let dir = self.expand(setting("working-directory").unwrap_or("."));
        let parts = [step, self.job, self.workflow];
        Some(Step {
            script: self.expand(step["run"].as_str()?),
            dir: resolve(&RepoPath::default(), &dir)?,
            is_gate,
            has_provisions: parts.iter().any(|part| has_provisions(part, "env")),
        })
    }

    fn local_action(&self, step: &Value) -> Option<Value> {
        let folder = resolve(&RepoPath::default(), step["uses"].as_str()?)?;
        let file = self
            .files
            .first_of(&folder, &["action.yml", "action.yaml"])?;
        read(self.files, &file)
    }

    /// Returns false for a job that is only for Windows, or for a compiler that is not released.
    fn runs_like_a_laptop(&self) -> bool {
        let is_windows = self.job["runs-on"].to_string().contains("windows");
        let mut steps = self.job["steps"].as_array().into_iter().flatten();
        let is_nightly = steps.any(|step| {
            let names = [&step["uses"], &step["with"]["toolchain"]];
            names.iter().any(|it| it.to_string().contains("nightly"))
        });
        !is_windows && !is_nightly
    }

    fn expand(&self, text: &str) -> String {
        let expanded = EXPRESSION.replace_all(text, |found: &Captures<'_>| {
            match (found[1].trim(), &self.variable) {
                (name, Some((variable, value))) if name == variable => *value,
                _ => UNKNOWN,
            }
        });
        expanded.into_owned()
    }
}

/// Returns whether a job or a step runs for an ordinary change, and must pass.
fn is_required(part: &Value) -> bool {
    let condition = part["if"].to_string().to_lowercase();
    let is_off = condition.trim_matches(['"', '$', '{', '}', ' ']) == "false";
    let is_after_failure = condition.contains("failure()") && !condition.contains("success()");
    let is_narrow = NARROWING_WORDS.iter().any(|it| condition.contains(it));

    // An expression usually excuses only one entry of a matrix.
    let is_excused = part["continue-on-error"] == true || part["continue-on-error"] == "true";
    !is_off && !is_after_failure && !is_narrow && !is_excused
}
