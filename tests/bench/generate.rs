//! This module generates a repository of any size, which is the same in every run.
//!
//! It writes a stream for `git fast-import`, since making each commit with git would take hours.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;

use crate::sandbox::Sandbox;

const FILES_PER_AREA: usize = 1000;
const FILES_PER_PART: usize = 50;
const PARTS_PER_AREA: usize = FILES_PER_AREA / FILES_PER_PART;
const LINES_PER_MODULE: usize = 20;
const START_TIME: usize = 1_600_000_000;
const SECONDS_BETWEEN_COMMITS: usize = 60;

/// A `Size` says how much a generated repository holds.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub commits: usize,
    pub files: usize,
    pub skills: usize,
    pub branches: usize,
}

impl Size {
    /// Returns a tenth of this size.
    pub fn tenth(self) -> Self {
        Self {
            commits: self.commits / 10,
            files: self.files / 10,
            skills: self.skills / 10,
            branches: self.branches / 10,
        }
    }
}

/// Makes a bare repository of `size`, and returns its folder.
pub fn repository(sandbox: &Sandbox, size: Size) -> Result<PathBuf> {
    let folder = sandbox.new_folder()?;
    let mut generator = Generator {
        stream: BufWriter::new(File::create(folder.join("stream"))?),
        size,
        random: fastrand::Rng::with_seed(1),
    };
    generator.write_history()?;

    sandbox.sh(
        &folder,
        "git init -q --bare; git fast-import --quiet < stream; rm stream
         git repack -adfq; git pack-refs --all",
    )?;
    Ok(folder)
}

struct Generator {
    stream: BufWriter<File>,
    size: Size,
    random: fastrand::Rng,
}

impl Generator {
    /// Writes a first commit with every file, later ones that edit two each, and then the branches.
    fn write_history(&mut self) -> io::Result<()> {
        let Size {
            commits,
            files,
            branches,
            ..
        } = self.size;

        self.start_commit(1)?;
        for file in 0..files {
            self.add_module(file, 1)?;
        }
        self.add_pages()?;

        for commit in 2..=commits {
            self.start_commit(commit)?;
            for _ in 0..2 {
                let file = self.random.usize(..files);
                self.add_module(file, commit)?;
            }
        }

        for branch in 0..branches {
            let commit = self.random.usize(1..=commits);
            writeln!(
                self.stream,
                "reset refs/heads/topic/{branch}\nfrom :{commit}"
            )?;
        }
        self.stream.flush()
    }

    fn start_commit(&mut self, number: usize) -> io::Result<()> {
        let time = START_TIME + number * SECONDS_BETWEEN_COMMITS;

        writeln!(self.stream, "commit refs/heads/main\nmark :{number}")?;
        writeln!(
            self.stream,
            "committer Tester <tester@example.invalid> {time} +0000"
        )?;
        writeln!(self.stream, "data <<END\nfeat: step {number}\nEND")
    }

    /// Adds a module that imports two others, so that there is a graph of references to follow.
    fn add_module(&mut self, file: usize, version: usize) -> io::Result<()> {
        let mut text = import_of((file + 1) % self.size.files) + &import_of(file / 2);

        let changed_line = version % LINES_PER_MODULE;
        for line in 0..LINES_PER_MODULE {
            let value = if line == changed_line { version } else { 0 };
            text += &format!("value_{line} = settings.lookup({file}, {value})\n");
        }
        self.add_file(&format!("{}.py", module_path(file)), &text)
    }

    /// Adds the skills, a rule for each area, the entry point, and a README that lists the skills.
    fn add_pages(&mut self) -> io::Result<()> {
        let Size { files, skills, .. } = self.size;

        let mut readme = format!(
            "# Generated\n\nThis repository has {skills} skills. Run `main.py`.\n\n## Skills\n\n"
        );
        for skill in 0..skills {
            self.add_skill(skill)?;
            readme += &format!("- [task{skill}](skills/task{skill}/SKILL.md)\n");
        }
        for area in 0..files / FILES_PER_AREA {
            let rule = format!("---\npaths: [\"src/area{area}/**\"]\n---\nBe careful.\n");
            self.add_file(&format!(".claude/rules/area{area}.md"), &rule)?;
        }

        self.add_file("main.py", &import_of(0))?;
        self.add_file("README.md", &readme)
    }

    /// Adds a skill that names one module, and links to the next skill.
    fn add_skill(&mut self, skill: usize) -> io::Result<()> {
        let Size { files, skills, .. } = self.size;
        let module = module_path(skill * files / skills);
        let next = (skill + 1) % skills;

        let text = format!(
            "---\nname: task{skill}\ndescription: Use when asked to \"run job{skill}\".\n---\n\
             # Task {skill}\n\n\
             Read `{module}.py`, then [go on](../task{next}/SKILL.md#task-{next}).\n"
        );
        self.add_file(&format!("skills/task{skill}/SKILL.md"), &text)
    }

    fn add_file(&mut self, path: &str, text: &str) -> io::Result<()> {
        let length = text.len();
        writeln!(self.stream, "M 100644 inline {path}\ndata {length}\n{text}")
    }
}

/// Returns the path of the module with the number `file`, without its extension.
fn module_path(file: usize) -> String {
    let area = file / FILES_PER_AREA;
    let part = file / FILES_PER_PART % PARTS_PER_AREA;
    format!("src/area{area}/part{part}/module{file}")
}

fn import_of(file: usize) -> String {
    format!("import {}\n", module_path(file).replace('/', "."))
}
