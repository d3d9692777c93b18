//! Generated histories, to see how the cost grows.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::lab::{Lab, heading, race, row};
use crate::{history, push, survey};

/// Commits, files and branches: a base, then each made ten times larger in turn.
const SIZES: [[usize; 3]; 4] = [[2000, 2000, 500], [20_000, 2000, 500], [2000, 20_000, 500], [2000, 2000, 5000]];

fn generate(lab: &Lab, [commits, files, branches]: [usize; 3]) -> Result<PathBuf> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut stream = String::new();
    for commit in 1..=commits {
        let when = 1_600_000_000 + commit * 60;
        write!(
            stream,
            "commit refs/heads/main\nmark :{commit}\ncommitter Tester <tester@example.invalid> {when} +0000\ndata <<END\nfeat: step {commit}\nEND\n"
        )?;
        for file in if commit == 1 { (0..files).collect() } else { vec![random.usize(..files), random.usize(..files)] }
        {
            write!(stream, "M 100644 inline src/{}/{}/module{file}.py\ndata <<END\n", file % 30, file / 30 % 30)?;
            for line in 0..40 {
                writeln!(
                    stream,
                    "computed_value_{line} = configuration.lookup_setting({file}, {})",
                    if line == commit % 40 { commit } else { 0 }
                )?;
            }
            stream.push_str("END\n");
        }
    }
    for branch in 0..branches {
        writeln!(stream, "reset refs/heads/topic/{branch}\nfrom :{}", random.usize(1..=commits))?;
    }
    let folder = lab.folder()?;
    std::fs::write(folder.join("stream"), stream)?;
    lab.sh(
        &folder,
        "git init -q --bare; git fast-import --quiet < stream; rm stream; git repack -adfq; git pack-refs --all",
    )?;
    Ok(folder)
}

pub fn table(lab: &Lab) -> Result<()> {
    heading(
        "Generated histories; a push shows what steward adds to it",
        &["Commits", "Files", "Branches", "`--history`", "Small push", "New branch"],
    );
    let mut sources = Vec::new();
    for size in SIZES {
        let source = generate(lab, size)?;
        let scan = race(&[history::STEWARD], 5, |line, _| history::scan(lab, &source, line))?[0];
        let clones = [push::prepare(lab, &source, push::NO_HOOK)?, push::prepare(lab, &source, push::STEWARD)?];
        let small = race(&clones, 21, |work, round| push::push_once(lab, work, "main", &format!("added{round}")))?;
        let branch = race(&clones, 21, |work, round| {
            push::push_once(lab, work, &format!("new{round}"), &format!("branched{round}"))
        })?;
        let added = [small, branch].map(|pair| {
            format!("{:+.0} ms ({:.2}×)", (pair[1].seconds - pair[0].seconds) * 1e3, pair[1].seconds / pair[0].seconds)
        });
        row(size
            .map(|number| number.to_string())
            .into_iter()
            .chain([format!("{:.2} s, {:.0} MB", scan.seconds, scan.megabytes)])
            .chain(added));
        sources.push(source);
    }
    // A survey reads one branch, so the last size is the first again.
    survey::table(lab, &sources[..SIZES.len() - 1])
}
