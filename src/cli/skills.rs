//! This module runs `steward skills`, which lists the inventory and tries a prompt on the skills.

use anyhow::{Result, ensure};

use super::print::{self, OutputFormat};
use crate::analysis::inventory::{Inventory, InventoryKind};
use crate::analysis::triggers::SkillMatch;
use crate::analysis::{Analysis, triggers};
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::output::json::skills::{InventoryJson, SkillMatchesJson};
use crate::text::count;

/// No more skills than this are shown for one prompt.
const MAX_MATCHES: usize = 10;

/// These are the arguments of `steward skills`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    pub format: OutputFormat,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the skills, agents, commands, rules, hooks and plugins
    List,
    /// Show which skills a prompt's words would trigger, and why
    Match {
        /// The prompt
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
    },
}

/// Runs a subcommand of `steward skills` on the working tree, or in a bare repository on `HEAD`.
pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let tree = if repo.root().is_some() {
        repo.working_tree()?
    } else {
        repo.tree_of(repo.resolve_commit("HEAD")?)?
    };
    let inventory = Analysis::new(&repo).inventory(tree)?;

    match &args.command {
        Command::List => list(&inventory, args.format),
        Command::Match { words } => show_matches(&repo, &inventory, &words.join(" "), args.format),
    }
}

fn list(inventory: &Inventory, format: OutputFormat) -> Result<Verdict> {
    print::report(
        format,
        &render_inventory(inventory),
        InventoryJson::from(inventory),
    )
}

fn show_matches(
    repo: &Repo,
    inventory: &Inventory,
    prompt: &str,
    format: OutputFormat,
) -> Result<Verdict> {
    ensure!(
        !prompt.trim().is_empty(),
        "TEXT is empty; give the words of a prompt"
    );
    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Strict)?;

    let mut matches = triggers::match_prompt(
        inventory.of(InventoryKind::Skill),
        prompt,
        &policy.config.skills.owners,
    );
    matches.truncate(MAX_MATCHES);

    print::report(
        format,
        &render_matches(&matches),
        SkillMatchesJson::from(matches.as_slice()),
    )
}

fn render_inventory(inventory: &Inventory) -> String {
    let mut rows = Vec::new();
    for kind in InventoryKind::ALL {
        for component in inventory.of(kind) {
            rows.push([
                kind.singular().to_owned(),
                component.name.clone(),
                component.path.to_string(),
            ]);
        }
    }

    let totals = InventoryKind::ALL.map(|kind| count(inventory.of(kind).len(), kind.singular()));
    let mut text = print::table(&rows) + &totals.join(", ");

    let mirrors = inventory.mirrors.len();
    let deprecated = inventory.deprecated.len();
    if mirrors + deprecated + inventory.samples > 0 {
        let samples = count(inventory.samples, "sample");
        text += &format!("; not counted: {mirrors} mirrored, {deprecated} deprecated, {samples}");
    }
    text + "\n"
}

fn render_matches(matches: &[SkillMatch<'_>]) -> String {
    if matches.is_empty() {
        return "no skill's name, triggers or description has these words\n".to_owned();
    }
    let rows: Vec<_> = matches
        .iter()
        .map(|found| {
            [
                found.skill.name.clone(),
                found.skill.path.to_string(),
                found.reasons.join("; "),
            ]
        })
        .collect();
    print::table(&rows)
}
