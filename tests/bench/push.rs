//! `git push` of one small commit to a local remote.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::lab::{GITLEAKS, Lab, Sample, heading, name_of, race, row};

const ROUNDS: usize = 31;

pub const NO_HOOK: &str = "true";
pub const STEWARD: &str = "steward init && git add -A && git commit -qm 'chore: adopt steward'";

/// Each hook manager runs gitleaks and committed, which is the nearest that the peers come to steward's checks.
fn setups(lab: &Lab) -> Vec<(&'static str, String)> {
    let range = "$PRE_COMMIT_FROM_REF..$PRE_COMMIT_TO_REF";
    let hook = |id, entry| {
        format!(
            "{{id: {id}, name: {id}, language: system, always_run: true, pass_filenames: false, stages: [pre-push], entry: sh -c \"{entry}\"}}"
        )
    };
    let hooks = [
        hook("gitleaks", format!("{GITLEAKS} --log-opts={range}")),
        hook("committed", format!("committed {range}")),
    ]
    .join(", ");
    let pre_commit =
        format!("echo 'repos: [{{repo: local, hooks: [{hooks}]}}]' > .pre-commit-config.yaml");
    let commands = format!(
        "gitleaks: {{run: {GITLEAKS} --log-opts=origin/main..HEAD}}, committed: {{run: committed origin/main..HEAD}}"
    );
    let lefthook =
        format!("echo 'pre-push: {{parallel: true, commands: {{{commands}}}}}' > lefthook.yml");
    let managers = [
        ("prek", &pre_commit, "install -t pre-push"),
        ("lefthook", &lefthook, "install"),
        ("pre-commit", &pre_commit, "install -t pre-push"),
    ];
    let usable = managers.into_iter().filter(|(manager, ..)| {
        [manager, "gitleaks", "committed"]
            .iter()
            .all(|program| lab.has(program))
    });
    let style =
        "printf 'style = \"conventional\"\\nsubject_capitalized = false\\n' > committed.toml";
    let peers = usable.map(|(manager, config, install)| {
        (
            manager,
            format!(
                "{config}; {style}; git add -A; git commit -qm 'chore: hooks'; {manager} {install}"
            ),
        )
    });
    [
        ("no hook", NO_HOOK.to_owned()),
        ("steward", STEWARD.to_owned()),
    ]
    .into_iter()
    .chain(peers)
    .collect()
}

/// A clone of `source`, with a remote of its own and `setup` applied.
pub fn prepare(lab: &Lab, source: &Path, setup: &str) -> Result<PathBuf> {
    let folder = lab.folder()?;
    let cloned = lab
        .command(&folder, "git")
        .args(["clone", "-q", "--no-local", "--bare"])
        .arg(source)
        .arg("remote.git")
        .status()?;
    ensure!(cloned.success(), "cannot clone {}", source.display());
    lab.sh(&folder, "git clone -q --no-local remote.git work")?;
    let work = folder.join("work");
    lab.sh(
        &work,
        &format!("git checkout -qB main; {setup}; git push -qf --no-verify origin main"),
    )?;
    Ok(work)
}

/// Commits a new file of 30 lines, and times its push.
pub fn push_once(lab: &Lab, work: &Path, branch: &str, name: &str) -> Result<Sample> {
    let line = |number| {
        format!("export const configuredValue{number} = computeDefaultValue('{name}', {number});\n")
    };
    std::fs::write(
        work.join(format!("{name}.js")),
        (0..30).map(line).collect::<String>(),
    )?;
    // `[Project] text` and `area: text` repositories each get a subject in their own form.
    let policy = std::fs::read_to_string(work.join("steward.toml")).unwrap_or_default();
    let subject = if policy.contains("formats = [\"bracketed\"]") {
        "[Bench] Add a file"
    } else {
        "feat: add a file"
    };
    lab.sh(
        work,
        &format!("git add {name}.js; git -c core.hooksPath=/dev/null commit -qm '{subject}'"),
    )?;
    let sample = lab.measure(
        work,
        &format!("git push -q origin HEAD:refs/heads/{branch}"),
    )?;
    ensure!(
        sample.code == Some(0),
        "a push from {} was refused",
        work.display()
    );
    Ok(sample)
}

pub fn table(lab: &Lab, repositories: &[PathBuf]) -> Result<()> {
    let setups = setups(lab);
    let columns: Vec<_> = ["Repository"]
        .into_iter()
        .chain(setups.iter().map(|(name, _)| *name))
        .collect();
    heading(
        &format!("One small commit pushed; median of {ROUNDS}"),
        &columns,
    );
    for repository in repositories {
        let clones = setups
            .iter()
            .map(|(_, setup)| prepare(lab, repository, setup))
            .collect::<Result<Vec<_>>>()?;
        let samples = race(&clones, ROUNDS, |work, round| {
            push_once(lab, work, "main", &format!("added{round}"))
        })?;
        let cell = |sample: &Sample| {
            format!(
                "{:.1} ms ({:.2}×)",
                sample.seconds * 1e3,
                sample.seconds / samples[0].seconds
            )
        };
        row([name_of(repository)]
            .into_iter()
            .chain(samples.iter().map(cell)));
    }
    Ok(())
}
