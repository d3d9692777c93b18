//! The `steward.toml` that `init` writes.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use toml_edit::{Array, Value};

use super::{BranchWish, InstallSummary, branches, detect, gitguard, gitleaks};
use crate::analysis::Analysis;
use crate::checks;
use crate::checks::drift;
use crate::config::{self, FILE, Format, Policy, Reading, USUAL_TYPES};
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::git::Repo;
use crate::text;

pub(super) fn string(text: &str) -> Value {
    text.into()
}

pub(super) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> Array {
    items
        .into_iter()
        .map(|item| string(item.as_ref()))
        .collect()
}

/// Plans a policy that fits the repository. One that exists is kept, and gains `[branch]` only when that is asked for.
pub fn write_starter(
    repo: &Repo,
    wish: &BranchWish,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let root = repo.require_root()?;
    let (existing, rules) = (
        Policy::on_disk(repo, checks::catalog(), Reading::Strict)?,
        branches::choose(repo, wish)?,
    );
    if existing.has_file {
        let is_growing = wish.is_wanted && rules.is_some() && existing.config.branch.is_none();
        account.notes.push(format!(
            "kept the {FILE} that is there{}",
            if is_growing {
                ", and added [branch]"
            } else {
                ""
            }
        ));
        return match rules.filter(|_| wish.is_wanted) {
            Some(_) if existing.config.branch.is_some() => {
                account
                    .warnings
                    .push(format!("{FILE} has a [branch] already; edit it there"));
                Ok(())
            }
            Some(rules) => config::edit(root, checks::catalog(), plan, |bytes| {
                Ok(config::append_text(
                    bytes,
                    branches::table(repo, &rules, account).trim_start(),
                ))
            }),
            None => Ok(()),
        };
    }
    let mut toml = String::from(
        "# What steward checks before a push. Secrets, private files and conflict markers need no setting.\n",
    );
    toml += "# `steward explain` describes each check.\n";
    commit_table(repo, &mut toml, account)?;
    toml.extend(rules.map(|rules| branches::table(repo, &rules, account)));
    build_tables(repo, root, &mut toml, account)?;
    count_tables(repo, &mut toml, account)?;
    toml += &gitguard::import(root, account)?;
    toml += &gitleaks::import(root, account)?;
    config::parse(&toml, checks::catalog()).with_context(|| {
        format!(
            "the {FILE} that steward drafted is faulty, which is a bug; write one by hand and run `steward install`"
        )
    })?;
    plan.set(&root.join(FILE), Entry::file(toml, PLAIN))
}

fn commit_table(repo: &Repo, toml: &mut String, account: &mut InstallSummary) -> Result<()> {
    let habits = detect::habits(repo)?;
    if !habits.bots.is_empty() {
        writeln!(
            toml,
            "\nbots = {} # exempt from the commit format, never from secrets",
            list(&habits.bots)
        )?;
    }
    toml.push_str("\n[commit]\n");
    let form = |format: &Format| {
        if *format == Format::Conventional {
            "`type(scope): text`"
        } else {
            "`[Project] text`"
        }
    };
    let forms: Vec<_> = habits
        .formats
        .iter()
        .map(form)
        .chain(habits.pattern.map(|_| "`area: text`"))
        .collect();
    if !habits.formats.is_empty() {
        writeln!(
            toml,
            "formats = {} # {}; [] accepts any subject",
            list(habits.formats.iter().map(|format| format.name())),
            forms.join(" or ")
        )?;
    }
    if let Some(pattern) = habits.pattern {
        writeln!(toml, "pattern = '{pattern}' # `area: text`")?;
    }
    if !habits.extra_types.is_empty() {
        writeln!(
            toml,
            "types = {}",
            list(
                USUAL_TYPES
                    .into_iter()
                    .chain(habits.extra_types.iter().map(String::as_str))
            )
        )?;
    }
    if habits.long_subject > 100 {
        writeln!(
            toml,
            "max-subject = {}",
            habits.long_subject.next_multiple_of(20)
        )?;
    }
    let why = match (habits.has_evidence, habits.sample) {
        (true, sample) => format!("as in the last {}", text::count(sample, "commit")),
        (false, 0 | 1) => "as there is no history to go by".into(),
        (false, _) => "as history shows no format; set `formats = []` to accept any subject".into(),
    };
    account
        .notes
        .push(format!("commit subjects: {}, {why}", forms.join(" or ")));
    if habits.co_authored == 0 {
        toml.push_str("forbid-trailers = [\"Co-Authored-By\"]\n");
        account
            .notes
            .push("Co-Authored-By: forbidden, as recent commits do not use it".into());
    } else {
        account.notes.push(format!(
            "Co-Authored-By: allowed, as it is in {}",
            text::count(habits.co_authored, "recent commit")
        ));
    }
    let since = start_of_policy(repo)?;
    writeln!(
        toml,
        "since = {since} # commits authored up to then predate these rules"
    )?;
    account.notes.push(format!(
        "commits authored up to {since} keep their messages"
    ));
    Ok(())
}

/// Git's dates are whole seconds. This picks one that every existing commit is within, and every later commit is past.
fn start_of_policy(repo: &Repo) -> Result<Timestamp> {
    let tips = repo
        .refs("refs/heads/")?
        .into_iter()
        .map(|branch| branch.id)
        .chain(repo.head()?);
    let now = Timestamp::now();
    let is_second_in_use = tips
        .filter_map(|tip| repo.commit(tip).ok())
        .any(|commit| commit.authored == now.as_second());
    if is_second_in_use {
        // Git reads a coarser clock, which lags by a few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(
            1020 - u64::from(now.subsec_millisecond().unsigned_abs()),
        ));
    }
    Ok(Timestamp::from_second(
        now.as_second() - i64::from(!is_second_in_use),
    )?)
}

fn build_tables(
    repo: &Repo,
    root: &Path,
    toml: &mut String,
    account: &mut InstallSummary,
) -> Result<()> {
    let builds = detect::builds(repo, root)?;
    let manifest = std::fs::read(root.join("package.json")).ok();
    if let Some(Err(error)) =
        manifest.map(|bytes| serde_json::from_str::<serde_json::Value>(&text::decode(&bytes)))
    {
        account.warnings.push(format!(
            "package.json is not valid JSON ({error}), so its scripts were not read"
        ));
    }
    if builds.is_empty() {
        toml.push_str("\n# A push is blocked unless each of these commands passes on the pushed tree.\n# [[build]]\n# run = \"make test\"\n");
        account.notes.push(format!(
            "build: none found; add a [[build]] to {FILE} to have one run"
        ));
    }
    for (index, build) in builds.iter().enumerate() {
        let comment = if index == 0 {
            "# A push is blocked unless this passes on the pushed tree.\n"
        } else {
            ""
        };
        writeln!(
            toml,
            "\n{comment}[[build]]\nname = {}\nrun = {}",
            string(&build.name),
            string(&build.run)
        )?;
        if !build.dir.is_empty() {
            writeln!(
                toml,
                "dir = {}\npaths = {}",
                string(&build.dir),
                list([format!("{}/**", globset::escape(&build.dir))])
            )?;
        }
        let what = if build.name.starts_with("python") {
            "a syntax check of the Python files".into()
        } else {
            format!("`{}`", build.run)
        };
        account
            .notes
            .push(format!("build: {what}, from {}", build.source));
    }
    Ok(())
}

fn count_tables(repo: &Repo, toml: &mut String, account: &mut InstallSummary) -> Result<()> {
    // A snapshot needs a repository of its own to hold it.
    let mut snapshot = Repo::at(repo.require_root()?)?;
    let tree = snapshot.working_tree()?;
    for (name, glob) in drift::sure_counts(&Analysis::new(&snapshot), tree)? {
        writeln!(
            toml,
            "\n[[count]] # a wrong number of {name} in the docs is an error\nname = {}\npaths = {}",
            string(name),
            list([&glob])
        )?;
        account
            .notes
            .push(format!("count: {name}, from {glob}, as the docs state it"));
    }
    Ok(())
}

/// A text file at the root, in any letter case.
pub(super) fn read(root: &Path, name: &str) -> Result<Option<String>> {
    let bytes = config::find_on_disk(root, name)?
        .map(std::fs::read)
        .transpose()
        .with_context(|| format!("cannot read {name}"))?;
    Ok(bytes.map(|bytes| text::decode(&bytes).into_owned()))
}
