//! `steward memory` stores and searches what a repository remembers.

use std::io::{self, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::print::{self, OutputFormat};
use crate::analysis::disk::Disk;
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::memory::entries::{HANDOFF, KINDS, MemoryEntry, NOTE, RedactedEntry, SECTION};
use crate::memory::handoff::HandoffParts;
use crate::memory::import::{Import, ProjectChoice};
use crate::memory::{BusyTimeout, Memory, SCHEMA_VERSION, WriteMode, format_time, sections};
use crate::output::json;
use crate::output::json::memory::{
    AddedEntry, Forgotten, FoundEntry, ImportResult, KindCount, MemoryChange, MemoryStats,
    SearchResults,
};
use crate::output::memory::{render_diff, render_results, render_stats};
use crate::scope::short_name;
use crate::secrets::Redactor;
use crate::text::{self, printable};

/// This is more than an entry may hold, so a longer input is refused rather than cut.
const MAX_STDIN_BYTES: u64 = 1 << 20;

/// These are the arguments of `steward memory`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: MemoryCommand,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    pub format: OutputFormat,
}

#[derive(clap::Subcommand)]
enum MemoryCommand {
    /// Store a note, a decision, a plan, a handoff or a lesson, with any secret taken out
    Add(AddArgs),
    /// Search the entries and the agents' instruction files. With no TEXT, list the newest entries
    Search(SearchArgs),
    /// Print the whole memory as JSON
    Export,
    /// Add the entries of an export, or of MemStack's database
    Import(ImportArgs),
    /// Erase entries by their ids, or a lesson from the gates by its code
    Forget(ForgetArgs),
    /// Count what is stored
    Stats,
}

#[derive(clap::Args)]
struct AddArgs {
    /// The text to store, or - to read it from standard input
    #[arg(
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present_any = ["done", "next", "blockers"]
    )]
    words: Option<String>,

    // Text that is not quoted arrives as several arguments.
    #[arg(hide = true)]
    more_words: Vec<String>,

    /// The kind of entry. The default is note, or handoff if --done, --next or --blockers is given
    #[arg(long, value_parser = KINDS, ignore_case = true)]
    kind: Option<String>,

    /// What was finished
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    done: Option<String>,

    /// What comes next
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    next: Option<String>,

    /// What stands in the way
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    blockers: Option<String>,

    #[command(flatten)]
    write: DryRunArgs,
}

#[derive(clap::Args)]
struct SearchArgs {
    /// A question, or any words to look for
    #[arg(value_name = "TEXT", allow_hyphen_values = true)]
    words: Option<String>,

    // Text that is not quoted arrives as several arguments.
    #[arg(hide = true)]
    more_words: Vec<String>,

    /// Show only entries of this kind
    #[arg(long, value_parser = [&KINDS[..], &[SECTION]].concat(), ignore_case = true)]
    kind: Option<String>,

    /// Show at most this many entries
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
}

#[derive(Debug, clap::Args)]
struct ImportArgs {
    /// A file that `steward memory export` printed, or a memstack.db
    file: PathBuf,

    /// The MemStack project to import, or all. The default is the one with this repository's name
    #[arg(long, value_name = "NAME")]
    project: Option<String>,

    #[command(flatten)]
    write: DryRunArgs,
}

#[derive(Debug, clap::Args)]
struct ForgetArgs {
    /// An id that `steward memory search` shows, or a code such as commit/format
    #[arg(required = true, value_name = "ID | CODE")]
    names: Vec<String>,

    #[command(flatten)]
    write: DryRunArgs,
}

#[derive(Debug, clap::Args)]
struct DryRunArgs {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Runs `steward memory`.
pub fn run(args: &Args) -> Result<Verdict> {
    // A lenient reading may skip a custom pattern, and that pattern's secrets would then be stored.
    let reading = match args.command {
        MemoryCommand::Add(_) | MemoryCommand::Import(_) => Strictness::Strict,
        _ => Strictness::Lenient,
    };
    let repo = Repo::discover()?;
    let policy = Policy::on_disk(&repo, checks::catalog(), reading)?;
    let runner = MemoryRunner {
        repo,
        redactor: Redactor::for_storing(policy.config.secrets.pattern),
        format: args.format,
    };

    match &args.command {
        MemoryCommand::Add(args) => runner.add(args)?,
        MemoryCommand::Search(args) => runner.search(args)?,
        MemoryCommand::Export => runner.export()?,
        MemoryCommand::Import(args) => runner.import(args)?,
        MemoryCommand::Forget(args) => runner.forget(args)?,
        MemoryCommand::Stats => runner.stats()?,
    }
    Ok(Verdict::Pass)
}

/// A `MemoryRunner` holds what every subcommand needs.
struct MemoryRunner {
    repo: Repo,
    redactor: Redactor,
    format: OutputFormat,
}

impl MemoryRunner {
    fn add(&self, args: &AddArgs) -> Result<()> {
        let kind = args.kind();
        let typed = args.read_text()?;
        let branch = self.repo.head_branch();
        let entry = MemoryEntry {
            branch: branch.map(|name| short_name(&name).to_owned()),
            ..MemoryEntry::new(&kind, &typed)
        };
        let entry = RedactedEntry::new(entry, &self.redactor)?;
        let text = entry.text();

        let mode = args.write.mode();
        let insertion = self.open_for(mode)?.add(&entry, mode)?;

        let id = insertion.id;
        let mut summary = if insertion.is_new {
            format!("stored {kind} {id}")
        } else {
            format!("already had {kind} {id}")
        };
        if count_redactions(text) > count_redactions(&typed) {
            summary += ", with a secret taken out";
        }

        let new_text = if insertion.is_new { text } else { "" };
        let diff = args.write.dry_run.then(|| render_diff('+', new_text));
        let kind = &kind;
        self.print_change(&summary, diff, AddedEntry { id, kind, text });
        Ok(())
    }

    fn search(&self, args: &SearchArgs) -> Result<()> {
        let memory = self.open()?;
        let mut unstored = memory.friction_lessons()?;
        if let Some(root) = self.repo.root() {
            unstored.extend(sections::read(&Disk::new(root)));
        }

        let question = join_words(args.words.as_ref(), &args.more_words);
        let kind = args.kind.as_deref().map(str::to_lowercase);
        let mut found = memory.search(&question, kind.as_deref(), unstored, args.limit)?;
        for entry in &mut found {
            entry.text = self.redactor.redact(&entry.text);
        }

        let entries = found.iter().map(to_found_entry).collect();
        self.print(&render_results(&found), SearchResults { entries });
        Ok(())
    }

    fn export(&self) -> Result<()> {
        print::to_stdout(&json::versioned(self.open()?.export()?));
        Ok(())
    }

    fn import(&self, args: &ImportArgs) -> Result<()> {
        let own_project = self.repo.project_name();
        let project = match args.project.as_deref() {
            Some("all") => ProjectChoice::All,
            Some(name) => ProjectChoice::Named(name),
            None => ProjectChoice::Named(&own_project),
        };
        let import = Import::read(&args.file, project, &self.redactor)
            .with_context(|| format!("nothing was imported from {}", args.file.display()))?;

        let mode = args.write.mode();
        let new_entries = self.open_for(mode)?.import(&import, mode)?;

        let result = ImportResult {
            imported: new_entries.len(),
            known: import.entries.len() - new_entries.len(),
            other_projects: &import.other_projects,
        };
        let mut summary = format!(
            "imported {}, and had {} already",
            result.imported, result.known
        );
        if !result.other_projects.is_empty() {
            let others = printable(&text::join_with_and(result.other_projects));
            summary += &format!("; left out {others}, which you can import with --project");
        }

        let added = new_entries
            .iter()
            .map(|entry| render_diff('+', entry.text()));
        let diff = args.write.dry_run.then(|| added.collect());
        self.print_change(&summary, diff, result);
        Ok(())
    }

    fn forget(&self, args: &ForgetArgs) -> Result<()> {
        let mut names = args.names.clone();
        names.sort();
        names.dedup();

        let texts = self.open()?.forget(&names, args.write.mode())?;

        let summary = format!("forgot {}", printable(&text::join_with_and(&names)));
        let removed = texts
            .iter()
            .map(|text| render_diff('-', &self.redactor.redact(text)));
        let diff = args.write.dry_run.then(|| removed.collect());
        self.print_change(&summary, diff, Forgotten { forgotten: &names });
        Ok(())
    }

    fn stats(&self) -> Result<()> {
        let memory = self.open()?;
        let mut kinds = Vec::new();
        for kind in KINDS {
            let count = memory.count(kind)?;
            kinds.push(KindCount { kind, count });
        }

        let stats = MemoryStats {
            entries: kinds.iter().map(|kind| kind.count).sum(),
            kinds,
            gate_lessons: memory.friction_lessons()?.len(),
            bytes: memory.size(),
            path: Memory::path(&self.repo).to_string_lossy().into_owned(),
            schema: SCHEMA_VERSION,
        };
        self.print(&render_stats(&stats), &stats);
        Ok(())
    }

    /// Opens the memory without creating its file.
    fn open(&self) -> Result<Memory> {
        Memory::open_or_empty(&self.repo, BusyTimeout::Command)
    }

    /// Opens the memory to add to it. A dry run creates no file.
    fn open_for(&self, mode: WriteMode) -> Result<Memory> {
        match mode {
            WriteMode::Commit => Memory::open_or_create(&self.repo, BusyTimeout::Command),
            WriteMode::DryRun => self.open(),
        }
    }

    /// Prints `text` or `fields`, which are both already redacted.
    fn print(&self, text: &str, fields: impl Serialize) {
        match self.format {
            OutputFormat::Text => print::to_stdout(text),
            OutputFormat::Json => print::to_stdout(&json::versioned(fields)),
        }
    }

    /// Prints what a subcommand changed. Only a dry run has a `diff`, which replaces the summary.
    fn print_change(&self, summary: &str, diff: Option<String>, result: impl Serialize) {
        let text = match &diff {
            Some(diff) => format!("{diff}steward: dry run, nothing changed\n"),
            None => format!("steward: {summary}\n"),
        };
        let change = MemoryChange {
            result,
            dry_run: diff.is_some(),
            diff,
        };
        self.print(&text, change);
    }
}

impl AddArgs {
    fn kind(&self) -> String {
        if let Some(kind) = &self.kind {
            return kind.to_lowercase();
        }

        let parts = [&self.done, &self.next, &self.blockers];
        let is_handoff = parts.into_iter().flatten().any(|part| !part.is_empty());
        if is_handoff { HANDOFF } else { NOTE }.to_owned()
    }

    /// Returns the entry's text, from the arguments or from standard input.
    fn read_text(&self) -> Result<String> {
        // The text may start with a hyphen, so clap takes a mistyped flag for text.
        if let Some(first) = &self.words
            && first.starts_with("--")
            && !first.contains(' ')
        {
            bail!("`steward memory add` has no such flag; see its --help");
        }

        let mut words = join_words(self.words.as_ref(), &self.more_words);
        if words == "-" {
            words = read_stdin()?;
        }

        let parts = HandoffParts {
            opening: &words,
            done: self.done.as_deref().unwrap_or_default(),
            next: self.next.as_deref().unwrap_or_default(),
            blockers: self.blockers.as_deref().unwrap_or_default(),
            artifacts: "",
        };
        Ok(parts.to_text())
    }
}

impl DryRunArgs {
    fn mode(&self) -> WriteMode {
        if self.dry_run {
            WriteMode::DryRun
        } else {
            WriteMode::Commit
        }
    }
}

fn join_words(first: Option<&String>, rest: &[String]) -> String {
    let words: Vec<&str> = first.into_iter().chain(rest).map(String::as_str).collect();
    words.join(" ")
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(MAX_STDIN_BYTES)
        .read_to_end(&mut bytes)
        .context("cannot read standard input")?;
    Ok(text::decode(&bytes).into_owned())
}

fn count_redactions(text: &str) -> usize {
    text.matches("[redacted]").count()
}

fn to_found_entry(entry: &MemoryEntry) -> FoundEntry<'_> {
    FoundEntry {
        id: entry.id,
        kind: &entry.kind,
        text: &entry.text,
        created: entry.created.map(format_time),
        branch: entry.branch.as_deref(),
        source: entry.source.as_deref(),
    }
}
