//! `steward memory`.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::print::{self, Format};
use crate::analysis::disk::Disk;
use crate::checks;
use crate::config::{Policy, Reading};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::memory::entries::{Entry, KINDS, Storable};
use crate::memory::transfer::Load;
use crate::memory::{self, Memory, Timeout, handoff, memstack, search};
use crate::output::json;
use crate::scope::short_name;
use crate::secrets::Redactor;
use crate::text::{self, count, printable, shorten};

const LARGEST_IMPORT: u64 = 256 << 20;
/// Of each result, in a terminal.
const SHOWN_LINES: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true, global = true)]
    pub format: Format,
}

#[derive(clap::Args)]
struct Addition {
    /// What to remember, or - for standard input
    #[arg(value_name = "TEXT", allow_hyphen_values = true, required_unless_present_any = ["done", "next", "blockers"])]
    words: Option<String>,

    #[arg(hide = true)]
    more_words: Vec<String>,

    /// By default a note, or a handoff if it has --done, --next or --blockers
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
}

#[derive(clap::Args)]
struct DryRun {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store a note, a decision, a plan, a handoff or a lesson. Secrets are taken out
    Add {
        #[command(flatten)]
        addition: Addition,
        #[command(flatten)]
        run: DryRun,
    },
    /// Rank the entries, and the sections of CLAUDE.md and AGENTS.md. With no TEXT, list the newest entries
    Search {
        /// A question, or any words
        #[arg(value_name = "TEXT", allow_hyphen_values = true)]
        words: Option<String>,
        #[arg(hide = true)]
        more_words: Vec<String>,
        /// Only entries of this kind
        #[arg(long, value_parser = [&KINDS[..], &["section"]].concat(), ignore_case = true)]
        kind: Option<String>,
        /// How many to show
        #[arg(long, value_name = "N", default_value_t = 10)]
        limit: usize,
    },
    /// Print the whole memory as JSON
    Export,
    /// Add the entries of an export, or of MemStack's database
    Import {
        /// What `steward memory export` printed, or a memstack.db
        file: PathBuf,
        /// MemStack's project to take, or all. By default, the one named as this repository is
        #[arg(long, value_name = "NAME")]
        project: Option<String>,
        #[command(flatten)]
        run: DryRun,
    },
    /// Erase entries by their ids, or a gate's lesson by its code
    Forget {
        /// An id that `steward memory search` shows, or a code such as commit/format
        #[arg(required = true, value_name = "ID | CODE")]
        names: Vec<String>,
        #[command(flatten)]
        run: DryRun,
    },
    /// Count what is stored
    Stats,
}

struct Desk {
    repo: Repo,
    redactor: Redactor,
    format: Format,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    // A pattern that is passed over would let its secrets be stored.
    let is_storing = matches!(args.command, Command::Add { .. } | Command::Import { .. });
    let policy = Policy::on_disk(
        &repo,
        checks::catalog(),
        if is_storing {
            Reading::Strict
        } else {
            Reading::Lenient
        },
    )?;
    let desk = Desk {
        repo,
        redactor: Redactor::for_storing(policy.config.secrets.pattern),
        format: args.format,
    };
    match &args.command {
        Command::Add { addition, run } => desk.add(addition, run.dry_run),
        Command::Search {
            words,
            more_words,
            kind,
            limit,
        } => desk.search(
            &[words.as_slice(), more_words].concat().join(" "),
            kind.as_ref().map(|kind| kind.to_lowercase()),
            *limit,
        ),
        Command::Export => {
            print::to_stdout(&json::versioned(desk.memory(false)?.export()?));
            Ok(())
        }
        Command::Import { file, project, run } => {
            desk.import(file, project.as_deref(), run.dry_run)
        }
        Command::Forget { names, run } => desk.forget(names, run.dry_run),
        Command::Stats => desk.stats(),
    }
    .map(|()| Verdict::Pass)
}

fn marked(mark: char, text: &str) -> String {
    text.lines()
        .map(|line| format!("{mark}{}\n", printable(line)))
        .collect()
}

impl Desk {
    /// Only a write makes the file.
    fn memory(&self, is_writing: bool) -> Result<Memory> {
        if is_writing {
            return Memory::open_or_create(&self.repo, Timeout::Command);
        }
        Memory::open(&self.repo, Timeout::Command)?.map_or_else(Memory::scratch, Ok)
    }

    /// All that it is given is redacted already.
    fn tell(&self, text: &str, fields: Value) {
        print::to_stdout(&if self.format == Format::Json {
            json::versioned(fields)
        } else {
            text.to_owned()
        });
    }

    /// `diff` is given for a dry run.
    fn done(&self, said: &str, diff: Option<String>, mut fields: Value) {
        let text = diff.as_ref().map_or(format!("steward: {said}\n"), |diff| {
            format!("{diff}steward: dry run, nothing changed\n")
        });
        (fields["dry_run"], fields["diff"]) = (diff.is_some().into(), diff.into());
        self.tell(&text, fields);
    }

    fn add(&self, addition: &Addition, dry_run: bool) -> Result<()> {
        let mut words = [addition.words.as_slice(), &addition.more_words]
            .concat()
            .join(" ");
        let is_flag = addition
            .words
            .as_ref()
            .is_some_and(|first| first.starts_with("--") && !first.contains(' '));
        ensure!(
            !is_flag,
            "`steward memory add` has no such flag; see its --help"
        );
        if words == "-" {
            let mut bytes = Vec::new();
            std::io::stdin()
                .take(1 << 20)
                .read_to_end(&mut bytes)
                .context("cannot read standard input")?;
            words = text::decode(&bytes).into_owned();
        }
        let [done, next, blockers] = [&addition.done, &addition.next, &addition.blockers]
            .map(|part| part.as_deref().unwrap_or_default());
        let usual = if [done, next, blockers].concat().is_empty() {
            "note"
        } else {
            "handoff"
        };
        let kind = addition.kind.as_deref().unwrap_or(usual).to_lowercase();
        let typed = handoff::compose(&[
            ("", &words),
            ("Done: ", done),
            ("Next: ", next),
            ("Blockers: ", blockers),
        ]);
        let branch = self
            .repo
            .head_branch()
            .map(|name| short_name(&name).to_owned());
        let entry = Storable::new(
            Entry {
                kind: kind.clone(),
                text: typed.clone(),
                branch,
                ..Entry::default()
            },
            &self.redactor,
        )?;
        let (id, is_new) = self.memory(!dry_run)?.add(&entry, dry_run)?;
        let is_redacted =
            entry.text().matches("[redacted]").count() > typed.matches("[redacted]").count();
        let said = format!(
            "{} {kind} {id}{}",
            if is_new { "stored" } else { "already had" },
            if is_redacted {
                ", with a secret taken out"
            } else {
                ""
            }
        );
        self.done(
            &said,
            dry_run.then(|| marked('+', if is_new { entry.text() } else { "" })),
            json!({ "id": id, "kind": kind, "text": entry.text() }),
        );
        Ok(())
    }

    fn search(&self, asked: &str, kind: Option<String>, limit: usize) -> Result<()> {
        let memory = self.memory(false)?;
        let mut others = memory.friction_lessons()?;
        others.extend(
            self.repo
                .root()
                .map(|root| search::sections(&Disk::new(root)))
                .unwrap_or_default(),
        );
        let mut found = memory.search(asked, kind.as_deref(), others, limit)?;
        found
            .iter_mut()
            .for_each(|entry| entry.text = self.redactor.redact(&entry.text));
        let shown = |Entry {
                         id,
                         kind,
                         text,
                         created,
                         source,
                         ..
                     }: &Entry| {
            let marks = [
                Some(kind.clone()),
                id.map(|id| id.to_string()),
                created.map(memory::date),
                source.clone(),
            ];
            let lines: Vec<_> = text
                .lines()
                .filter(|line| !line.trim().is_empty())
                .collect();
            let body: String = lines
                .iter()
                .take(SHOWN_LINES)
                .map(|line| format!("  {}\n", printable(&shorten(line, 300))))
                .collect();
            let more = if lines.len() > SHOWN_LINES {
                "  … `--format json` has the rest\n"
            } else {
                ""
            };
            format!(
                "{}\n{body}{more}",
                printable(&marks.into_iter().flatten().collect::<Vec<_>>().join("  "))
            )
        };
        let field = |Entry {
                         id,
                         kind,
                         text,
                         created,
                         branch,
                         source,
                     }: &Entry| json!({ "id": id, "kind": kind, "text": text, "created": created.map(|at| memory::moment(at).to_string()), "branch": branch, "source": source });
        let text = if found.is_empty() {
            "nothing matches\n".into()
        } else {
            found.iter().map(shown).collect::<String>()
        };
        self.tell(
            &text,
            json!({ "entries": found.iter().map(field).collect::<Vec<_>>() }),
        );
        Ok(())
    }

    /// With the projects that were left out.
    fn load(&self, file: &Path, project: Option<&str>) -> Result<(Load, Vec<String>)> {
        ensure!(
            std::fs::metadata(file)?.len() <= LARGEST_IMPORT,
            "it is over 256 MiB; split it"
        );
        let bytes = std::fs::read(file)?;
        if !memstack::is_database(&bytes) {
            return Ok((
                Load::of_export(&text::decode(&bytes), &self.redactor)?,
                Vec::new(),
            ));
        }
        let (entries, left) = memstack::read(file, project, &self.repo.project_name())?;
        Ok((
            Load::of(entries, &self.redactor)?,
            left.iter().map(|name| self.redactor.redact(name)).collect(),
        ))
    }

    fn import(&self, file: &Path, project: Option<&str>, dry_run: bool) -> Result<()> {
        let (load, left) = self
            .load(file, project)
            .with_context(|| format!("nothing was imported from {}", file.display()))?;
        let is_new = self.memory(!dry_run)?.import(&load, dry_run)?;
        let new: Vec<_> = load
            .entries
            .iter()
            .zip(is_new)
            .filter_map(|(entry, is_new)| is_new.then_some(entry))
            .collect();
        let known = load.entries.len() - new.len();
        let others = if left.is_empty() {
            String::new()
        } else {
            format!(
                "; left out {}, which --project takes",
                printable(&text::listed(&left))
            )
        };
        let diff = dry_run.then(|| new.iter().map(|entry| marked('+', entry.text())).collect());
        self.done(
            &format!("imported {}, and had {known} already{others}", new.len()),
            diff,
            json!({ "imported": new.len(), "known": known, "other_projects": left }),
        );
        Ok(())
    }

    fn forget(&self, names: &[String], dry_run: bool) -> Result<()> {
        let names: Vec<_> = names
            .iter()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect();
        let gone = self.memory(false)?.forget(&names, dry_run)?;
        let diff = dry_run.then(|| {
            gone.iter()
                .map(|text| marked('-', &self.redactor.redact(text)))
                .collect()
        });
        self.done(
            &format!("forgot {}", printable(&text::listed(&names))),
            diff,
            json!({ "forgotten": names }),
        );
        Ok(())
    }

    fn stats(&self) -> Result<()> {
        let (memory, path) = (self.memory(false)?, Memory::path(&self.repo));
        let counts = KINDS
            .iter()
            .map(|kind| Ok((*kind, memory.count(kind)?)))
            .collect::<Result<Vec<_>>>()?;
        let taught = memory.friction_lessons()?.len();
        let each: Vec<_> = counts
            .iter()
            .map(|(kind, number)| count(*number, kind))
            .collect();
        let text = format!(
            "{}, and {} from the gates\n{} in {}\n",
            each.join(", "),
            count(taught, "lesson"),
            bytesize::ByteSize(memory.size()),
            printable(&path.to_string_lossy())
        );
        let kinds: serde_json::Map<_, _> = counts
            .iter()
            .map(|(kind, number)| ((*kind).to_owned(), (*number).into()))
            .collect();
        let total: usize = counts.iter().map(|(_, number)| number).sum();
        self.tell(&text, json!({ "entries": total, "kinds": kinds, "gate_lessons": taught, "bytes": memory.size(), "path": path.to_string_lossy(), "schema": memory::VERSION }));
        Ok(())
    }
}
