//! `steward skills`.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::print::{self, Format};
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::{Analysis, triggers};
use crate::checks;
use crate::config::{Policy, Reading};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::text::count;

const MOST_MATCHES: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    pub format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the skills, agents, commands, rules, hooks and plugins
    List,
    /// Show which skills a prompt's words would wake, and why
    Match {
        /// The prompt
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
    },
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let tree = if repo.root().is_some() {
        repo.working_tree()?
    } else {
        repo.tree_of(repo.resolve_commit("HEAD")?)?
    };
    let inventory = Analysis::new(&repo).inventory(tree)?;
    let Command::Match { words } = &args.command else {
        return list(&inventory, args.format);
    };
    let prompt = words.join(" ");
    ensure!(
        !prompt.trim().is_empty(),
        "TEXT is empty; give the words of a prompt"
    );
    let owners = Policy::on_disk(&repo, checks::catalog(), Reading::Strict)?
        .config
        .skills
        .owners;
    let mut woken = triggers::waking(inventory.of(Kind::Skill), &prompt, &owners);
    woken.truncate(MOST_MATCHES);
    let rows: Vec<_> = woken
        .iter()
        .map(|one| {
            [
                one.skill.name.clone(),
                one.skill.path.to_string(),
                one.why.join("; "),
            ]
        })
        .collect();
    let entry = |one: &triggers::Waking<'_>| json!({ "name": one.skill.name, "path": one.skill.path.to_string(), "why": one.why });
    let text = if rows.is_empty() {
        "no skill's name, triggers or description has these words\n".into()
    } else {
        print::table(&rows)
    };
    print::report(
        args.format,
        &text,
        json!({ "matches": woken.iter().map(entry).collect::<Vec<_>>() }),
    )
}

fn list(inventory: &Inventory, format: Format) -> Result<Verdict> {
    let entries = |components: &[Component]| -> Value {
        components
            .iter()
            .map(|one| json!({ "name": one.name, "path": one.path.to_string() }))
            .collect()
    };
    let all = Kind::ALL.iter().flat_map(|&kind| inventory.of(kind));
    let rows: Vec<_> = all
        .map(|one| {
            [
                one.kind.singular().to_owned(),
                one.name.clone(),
                one.path.to_string(),
            ]
        })
        .collect();
    let mut text = print::table(&rows)
        + &Kind::ALL
            .map(|kind| count(inventory.of(kind).len(), kind.singular()))
            .join(", ");
    let (mirrors, deprecated) = (inventory.mirrors.len(), inventory.deprecated.len());
    if mirrors + deprecated + inventory.samples > 0 {
        text += &format!(
            "; not counted: {mirrors} mirrored, {deprecated} deprecated, {}",
            count(inventory.samples, "sample")
        );
    }
    let mut fields: serde_json::Map<String, serde_json::Value> = Kind::ALL
        .into_iter()
        .map(|kind| (kind.plural().to_owned(), entries(inventory.of(kind))))
        .collect();
    fields.insert("deprecated".into(), entries(&inventory.deprecated));
    print::report(format, &(text + "\n"), fields)
}
