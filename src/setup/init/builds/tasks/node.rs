//! This module finds the scripts that a package manager, or a runner such as Turborepo, would run.

use serde_json::Value;

use super::arguments::Arguments;
use super::task::{Meaning, Provider, Task};
use crate::fs::path::RepoPath;
use crate::setup::init::builds::files::resolve;
use crate::setup::init::builds::packages::{Package, Selection};
use crate::setup::init::builds::shell::OnError;
use crate::setup::init::builds::sources::Sources;
use crate::setup::project_files::MANIFEST;
use crate::text::shell_quote;

const FOLDER_OPTIONS: [&str; 4] = ["--prefix", "-C", "--dir", "--cwd"];
const FILTER_OPTIONS: [&str; 5] = ["--filter", "-F", "--workspace", "--scope", "--include"];
const ALL_MEMBERS_OPTIONS: [&str; 4] = ["-r", "--recursive", "--workspaces", "-ws"];
const OTHER_VALUED_OPTIONS: [&str; 5] = [
    "--workspace-concurrency",
    "--concurrency",
    "--exclude",
    "--jobs",
    "--reporter",
];

/// A package manager never takes one of these for a script's name.
const OWN_COMMANDS: [&str; 12] = [
    "install", "i", "ci", "add", "publish", "pack", "audit", "dlx", "config", "set", "cache",
    "store",
];

/// Returns what a call of the package manager `manager` means in `dir`.
pub fn of_manager(
    sources: &Sources,
    manager: &str,
    words: &[String],
    dir: &RepoPath,
) -> Option<Meaning> {
    // To pnpm, `-w` is a switch that means the workspace's root.
    let short_filter: &[&str] = if manager == "npm" { &["-w"] } else { &[] };
    let filter_options = [&FILTER_OPTIONS, short_filter].concat();
    let valued = [&FOLDER_OPTIONS[..], &filter_options, &OTHER_VALUED_OPTIONS].concat();
    let arguments = Arguments::parse(words, &valued);

    let dir = resolve(dir, arguments.value(&FOLDER_OPTIONS).unwrap_or("."))?;
    let mut filters = arguments.values(&filter_options);
    let mut is_for_members = arguments.has(&ALL_MEMBERS_OPTIONS);
    let operands = match arguments.operands.as_slice() {
        ["workspace", member, rest @ ..] => {
            filters.push(member);
            rest
        }
        ["workspaces", "foreach", rest @ ..] | ["workspaces", rest @ ..] => {
            is_for_members = true;
            rest
        }
        all => all,
    };

    let name = match (manager, operands) {
        (_, ["run" | "run-script" | "exec" | "x", name, ..]) => *name,
        ("npm", ["test" | "t", ..]) => "test",
        ("npm", _) | ("bun", ["test" | "build", ..]) | (_, []) => return Some(Meaning::Itself),
        (_, [name, ..]) if OWN_COMMANDS.contains(name) => return Some(Meaning::Itself),
        (_, [name, ..]) => *name,
    };
    let is_exec = matches!(operands[0], "exec" | "x");
    let from_name = &words[words.iter().position(|word| word == name).unwrap_or(0)..];

    let package = sources.packages.around(&dir)?;
    let selected = if is_for_members || !filters.is_empty() {
        select_members(sources, package, &filters)?
    } else {
        vec![package]
    };

    let passed_on = from_name.iter().skip_while(|word| *word != "--").skip(1);
    let passed_on: Vec<&String> = passed_on.collect();
    let tasks = scripts(&selected, name, &passed_on);
    if !tasks.is_empty() && !is_exec {
        return Some(Meaning::Tasks(tasks));
    }
    if arguments.has(&["--if-present"]) {
        return Some(Meaning::Tasks(Vec::new()));
    }

    // Any other name is that of a program, or to Bun that of a file.
    if manager == "bun" && name.contains('.') {
        return Some(Meaning::Itself);
    }
    Some(Meaning::Wraps {
        words: from_name.to_vec(),
        dir: match selected.as_slice() {
            [only] if !filters.is_empty() => only.dir.clone(),
            _ => dir,
        },
        provider: Some(Provider::NodeModules),
    })
}

/// Returns what a call of Turborepo or Lerna means, which runs scripts in a workspace's members.
pub fn of_workspace_runner(sources: &Sources, words: &[String], dir: &RepoPath) -> Option<Meaning> {
    let valued = [&FILTER_OPTIONS[..], &OTHER_VALUED_OPTIONS].concat();
    let arguments = Arguments::parse(words, &valued);
    if arguments.has(&["--affected", "--since"]) {
        return Some(Meaning::opaque(&arguments.operands));
    }
    let package = sources.packages.around(dir)?;
    let members = select_members(sources, package, &arguments.values(&FILTER_OPTIONS))?;

    let settings = sources.files.text(&package.dir.join(b"turbo.json"));
    let settings = settings
        .and_then(|text| parse_jsonc(&text))
        .unwrap_or_default();

    // The list grows by what each task depends on, until it is complete.
    let mut names = arguments.operands.clone();
    let mut tasks = Vec::new();
    let mut next = 0;
    while let Some(&name) = names.get(next) {
        next += 1;
        match name.strip_prefix("//#") {
            Some(name) => tasks.extend(scripts(&[package], name, &[])),
            None => tasks.extend(scripts(&members, name.rsplit('#').next()?, &[])),
        }

        let lists = ["tasks", "pipeline"].map(|key| &settings[key][name]["dependsOn"]);
        for needed in lists.into_iter().filter_map(Value::as_array).flatten() {
            let needed = needed.as_str()?.trim_start_matches('^');
            if !names.contains(&needed) {
                names.push(needed);
            }
        }
    }
    Some(Meaning::Tasks(tasks))
}

/// Returns what a call of `run-s` or `npm-run-all` means, whose operands are globs of script names.
pub fn of_script_runner(sources: &Sources, words: &[String], dir: &RepoPath) -> Option<Meaning> {
    let package = sources.packages.around(dir)?;

    let mut tasks = Vec::new();
    for operand in Arguments::parse(words, &["--max-parallel"]).operands {
        let words = shlex::split(operand)?;
        let (pattern, passed_on) = words.split_first()?;
        let passed_on: Vec<&String> = passed_on.iter().collect();

        // A `*` stops at a colon, as it does at a slash in a path.
        let selection = Selection::new(&[pattern.replace(':', "/")]);
        for name in package.script_names() {
            if selection.matches(&[&name.replace(':', "/")]) {
                tasks.extend(scripts(&[package], name, &passed_on));
            }
        }
    }
    Some(Meaning::Tasks(tasks))
}

/// Returns what a call of `concurrently` means, whose operands are commands.
pub fn of_concurrently(words: &[String], dir: &RepoPath) -> Meaning {
    let valued = ["-n", "--names", "-c", "--prefix-colors", "-p", "--prefix"];
    let commands = Arguments::parse(words, &valued).operands.into_iter();
    let commands = commands.map(|command| match command.split_once(':') {
        Some(("npm" | "pnpm" | "yarn" | "bun", pattern)) => format!("run-s {pattern}"),
        _ => command.to_owned(),
    });

    let script = commands.map(|it| format!("({it})")).collect::<Vec<_>>();
    Meaning::Wraps {
        words: vec!["sh".into(), "-c".into(), script.join(" && ")],
        dir: dir.clone(),
        provider: None,
    }
}

/// Returns the members that `filters` select, or `None` if a filter cannot be followed.
fn select_members<'a>(
    sources: &'a Sources,
    package: &'a Package,
    filters: &[&str],
) -> Option<Vec<&'a Package>> {
    if let [name] = filters
        && let Some(member) = sources.packages.member_named(package, name)
    {
        return Some(vec![member]);
    }

    let mut members = sources.packages.members_around(package);
    if filters.is_empty() {
        // Turborepo also works in a repository of one package.
        if members.is_empty() {
            members.push(package);
        }
        return Some(members);
    }

    let mut globs = Vec::new();
    for filter in filters {
        let glob = filter.trim_start_matches("...").trim_end_matches("...");
        globs.push(glob.trim_matches(['{', '}', '^']));
    }
    if globs.iter().all(|glob| glob.starts_with('!')) {
        globs.push("*");
    }

    let selection = Selection::new(&globs);
    members.retain(|member| {
        let unscoped = member.name().rsplit('/').next().unwrap_or_default();
        let path = member.dir.relative_to(&package.dir);
        selection.matches(&[member.name(), unscoped, &path])
    });
    (!members.is_empty()).then_some(members)
}

/// Returns the script `name` of each of `packages`, with the scripts that run before and after it.
fn scripts(packages: &[&Package], name: &str, passed_on: &[&String]) -> Vec<Task> {
    let mut tasks = Vec::new();
    for package in packages {
        let Some(script) = package.script(name) else {
            continue;
        };
        let mut script = script.to_owned();
        for word in passed_on {
            script += &format!(" {}", shell_quote(word));
        }

        let hook = |prefix: &str| package.script(&format!("{prefix}{name}")).map(String::from);
        let scripts = [hook("pre"), Some(script), hook("post")];
        tasks.push(Task {
            file: package.dir.join(MANIFEST.as_bytes()),
            name: name.to_owned(),
            dir: package.dir.clone(),
            needs: Vec::new(),
            scripts: scripts.into_iter().flatten().collect(),
            on_error: OnError::GoOn,
        });
    }
    tasks
}

fn parse_jsonc(text: &str) -> Option<Value> {
    let parsed = jsonc_parser::parse_to_ast(text, &<_>::default(), &<_>::default());
    Some(parsed.ok()?.value?.into())
}
