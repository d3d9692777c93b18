//! A large generated repository beside one a tenth its size, to see how each cost grows.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::lab::{Lab, Sample, heading, race, row};
use crate::{history, push};

/// Commits, files, skills and branches.
const FULL: [usize; 4] = [50_000, 100_000, 2000, 5000];
const LINES: [&str; 11] = [
    "git archive HEAD",
    "steward check",
    "steward check --all",
    "steward skills list",
    "steward rules list",
    "steward deadwood",
    "steward grove",
    "steward forest canopy",
    "steward forest undergrowth",
    history::FLOOR,
    "steward check --history",
];

fn module(file: usize) -> String {
    format!(
        "src/area{}/part{}/module{file}",
        file / 1000,
        file / 50 % 20
    )
}

fn add(stream: &mut impl Write, path: &str, text: &str) -> Result<()> {
    Ok(write!(
        stream,
        "M 100644 inline {path}\ndata {}\n{text}\n",
        text.len()
    )?)
}

/// Each module imports two others, so that there is a graph of references to follow.
fn add_module(stream: &mut impl Write, file: usize, files: usize, version: usize) -> Result<()> {
    let imports = [(file + 1) % files, file / 2]
        .map(|other| format!("import {}\n", module(other).replace('/', ".")));
    let line = |line| {
        format!(
            "value_{line} = settings.lookup({file}, {})\n",
            if line == version % 20 { version } else { 0 }
        )
    };
    add(
        stream,
        &format!("{}.py", module(file)),
        &(imports.concat() + &(0..20).map(line).collect::<String>()),
    )
}

fn add_pages(stream: &mut impl Write, files: usize, skills: usize) -> Result<()> {
    let mut readme = format!(
        "# Generated\n\nThis repository has {skills} skills. Run `main.py`.\n\n## Skills\n\n"
    );
    for skill in 0..skills {
        let front = format!(
            "---\nname: task{skill}\ndescription: Use when asked to \"run job{skill}\".\n---\n"
        );
        let (next, source) = ((skill + 1) % skills, module(skill * files / skills));
        let body = format!(
            "# Task {skill}\n\nRead `{source}.py`, then [go on](../task{next}/SKILL.md#task-{next}).\n"
        );
        add(
            stream,
            &format!("skills/task{skill}/SKILL.md"),
            &(front + &body),
        )?;
        readme += &format!("- [task{skill}](skills/task{skill}/SKILL.md)\n");
    }
    for area in 0..files / 1000 {
        add(
            stream,
            &format!(".claude/rules/area{area}.md"),
            &format!("---\npaths: [\"src/area{area}/**\"]\n---\nBe careful.\n"),
        )?;
    }
    add(
        stream,
        "main.py",
        &format!("import {}\n", module(0).replace('/', ".")),
    )?;
    add(stream, "README.md", &readme)
}

fn generate(lab: &Lab, [commits, files, skills, branches]: [usize; 4]) -> Result<PathBuf> {
    let (folder, mut random) = (lab.folder()?, fastrand::Rng::with_seed(1));
    let mut stream = BufWriter::new(File::create(folder.join("stream"))?);
    for commit in 1..=commits {
        let committer = format!(
            "Tester <tester@example.invalid> {} +0000",
            1_600_000_000 + commit * 60
        );
        write!(
            stream,
            "commit refs/heads/main\nmark :{commit}\ncommitter {committer}\ndata <<END\nfeat: step {commit}\nEND\n"
        )?;
        let changed = if commit == 1 {
            (0..files).collect()
        } else {
            vec![random.usize(..files), random.usize(..files)]
        };
        changed
            .into_iter()
            .try_for_each(|file| add_module(&mut stream, file, files, commit))?;
        if commit == 1 {
            add_pages(&mut stream, files, skills)?;
        }
    }
    for branch in 0..branches {
        writeln!(
            stream,
            "reset refs/heads/topic/{branch}\nfrom :{}",
            random.usize(1..=commits)
        )?;
    }
    stream.flush()?;
    lab.sh(
        &folder,
        "git init -q --bare; git fast-import --quiet < stream; rm stream; git repack -adfq; git pack-refs --all",
    )?;
    Ok(folder)
}

/// One cell for each row of the table: its seconds, and its words.
fn measure(lab: &Lab, size: [usize; 4]) -> Result<Vec<(f64, String)>> {
    let source = generate(lab, size)?;
    let clones = [
        push::prepare(lab, &source, push::NO_HOOK)?,
        push::prepare(lab, &source, push::STEWARD)?,
    ];
    lab.sh(&clones[1], "sleep 1; git status")?;
    let whole = race(&LINES, 3, |line, _| history::scan(lab, &clones[1], line))?;
    let small = race(&clones, 11, |work, round| {
        push::push_once(lab, work, "main", &format!("added{round}"))
    })?;
    let branch = race(&clones, 11, |work, round| {
        push::push_once(
            lab,
            work,
            &format!("new{round}"),
            &format!("branched{round}"),
        )
    })?;
    let [edit, removal] =
        ["echo More. >> skills/task#/SKILL.md", "git rm -q added#.js"].map(|change| {
            race(&clones, 11, |work, round| {
                lab.sh(
                    work,
                    &format!("{}; git add -u", change.replace('#', &round.to_string())),
                )?;
                push::push_once(lab, work, "main", &format!("{}{round}", change.len()))
            })
        });
    let alone = |sample: &Sample| {
        (
            sample.seconds,
            format!("{:.2} s, {:.0} MB", sample.seconds, sample.megabytes),
        )
    };
    let added = |pair: Vec<Sample>| {
        let (bare, sealed) = (pair[0].seconds, pair[1].seconds);
        (
            sealed,
            format!("{:+.0} ms ({:.2}×)", (sealed - bare) * 1e3, sealed / bare),
        )
    };
    Ok(whole
        .iter()
        .map(alone)
        .chain([small, branch, edit?, removal?].map(added))
        .collect())
}

pub fn table(lab: &Lab) -> Result<()> {
    let [commits, files, skills, branches] = FULL;
    heading(
        &format!(
            "{files} files, {commits} commits, {skills} skills and {branches} branches; a push shows what steward adds"
        ),
        &["Run", "A tenth", "Full size", "Growth"],
    );
    let pushes = [
        "A small push",
        "The same, to a new branch",
        "One that edits a skill",
        "One that removes a file",
    ];
    let names = LINES
        .iter()
        .map(|line| format!("`{line}`"))
        .chain(pushes.map(str::to_owned));
    for ((name, tenth), full) in names
        .zip(measure(lab, FULL.map(|number| number / 10))?)
        .zip(measure(lab, FULL)?)
    {
        row([name, tenth.1, full.1, format!("{:.1}×", full.0 / tenth.0)]);
    }
    Ok(())
}
