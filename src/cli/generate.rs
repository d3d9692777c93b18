//! `steward generate`: files for shells, `man` and editors, made from the definitions that steward itself reads.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::print::{self, Format, WriteArgs};
use crate::config;
use crate::engine::Verdict;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::setup::InstallSummary;
use crate::text::count;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the completions for a shell
    Completions {
        /// The shell to complete in
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command
    Man {
        /// The folder to write to, such as ~/.local/share/man/man1
        dir: PathBuf,
        #[command(flatten)]
        write: WriteArgs,
    },
    /// Print the JSON Schema of steward.toml
    Schema,
}

impl Command {
    pub fn format(&self) -> Format {
        if let Self::Man { write, .. } = self {
            write.format
        } else {
            Format::Text
        }
    }
}

fn plan_pages(command: &clap::Command, folder: &std::path::Path, plan: &mut Plan) -> Result<()> {
    let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut text)?;
    plan.set(&folder.join(page.get_filename()), Entry::file(text, PLAIN))?;
    command
        .get_subcommands()
        .try_for_each(|below| plan_pages(below, folder, plan))
}

pub fn run(command: &Command, mut steward: clap::Command) -> Result<Verdict> {
    match command {
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut steward, "steward", &mut script);
            print::to_runner(&String::from_utf8(script)?);
        }
        Command::Man { dir, write } => {
            let (mut steward, folder, mut plan) = (
                steward.disable_help_subcommand(true),
                std::path::absolute(dir)?,
                Plan::default(),
            );
            steward.build();
            plan_pages(&steward, &folder, &mut plan)?;
            let done = format!(
                "wrote {} in {}",
                count(plan.paths().count(), "page"),
                dir.display()
            );
            return write.carry_out(&folder, &plan, &InstallSummary::default(), &done, json!({}));
        }
        Command::Schema => print::to_stdout(&format!("{:#}\n", config::schema())),
    }
    Ok(Verdict::Pass)
}
