//! The words of a file that may refer to another. It errs towards finding one, since a missed reference is a false alarm.

use crate::analysis::conventions;
use crate::fs::path::RepoPath;
use crate::text::path_runs;

/// A longer run of path characters is data.
const LONGEST_NAME: usize = 200;

/// The languages whose imports are read. A file in any other is never called unused.
#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Python,
    Script,
    Ruby,
    Go,
}

impl Language {
    pub fn of(path: &RepoPath) -> Option<Self> {
        let extension = path.lower_extension();
        [Self::Rust, Self::Python, Self::Script, Self::Ruby, Self::Go]
            .into_iter()
            .find(|language| language.extensions().contains(&&*extension))
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Rust => &["rs"],
            Self::Python => &["py"],
            Self::Script => &[
                "ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "vue", "svelte",
            ],
            Self::Ruby => &["rb", "rake"],
            Self::Go => &["go"],
        }
    }

    pub fn is_media(path: &RepoPath) -> bool {
        [
            "png", "jpg", "jpeg", "gif", "svg", "webp", "ico", "pdf", "mp3", "mp4", "wav", "zip",
        ]
        .contains(&&*path.lower_extension())
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// A file or a folder, from any folder above, or by the end of its path.
    Path(String),
    /// A module's path, which lacks its suffix.
    Module(String),
    /// A word that may mean a module or a folder.
    Guess(String),
    /// A web address, which may end with the path of a file here.
    Address(String),
}

impl Reference {
    /// Any reference keeps a file in use, but only a certain one is a fault once the file is gone.
    pub fn is_certain(&self) -> bool {
        match self {
            Self::Path(written) => written.trim_end_matches('/').contains(['.', '/']),
            Self::Module(_) => true,
            Self::Guess(_) | Self::Address(_) => false,
        }
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// `..a.b` as `../a/b`.
fn python_module(dotted: &str) -> String {
    let name = dotted.trim_start_matches('.');
    let up = match dotted.len() - name.len() {
        0 => String::new(),
        dots => format!("./{}", "../".repeat(dots - 1)),
    };
    up + &name.replace('.', "/")
}

fn python_imports(text: &str, found: &mut Vec<Reference>) {
    let mut lines = text.lines().map(str::trim);
    while let Some(line) = lines.next() {
        let (package, names) = match (
            line.strip_prefix("from ")
                .and_then(|rest| rest.split_once(" import")),
            line.strip_prefix("import "),
        ) {
            (Some((package, names)), _) if package.len() < LONGEST_NAME => {
                (Some(python_module(package.trim())), names)
            }
            (_, Some(names)) => (None, names),
            _ => continue,
        };
        let code = |line: &str| {
            line.split('#')
                .next()
                .unwrap_or_default()
                .trim_end()
                .to_owned()
        };
        let mut names = code(names);
        let mut is_open = names.contains('(') && !names.contains(')');
        while is_open || names.ends_with('\\') {
            let Some(next) = lines.next().map(code) else {
                break;
            };
            is_open = (is_open || next.contains('(')) && !next.contains(')');
            names.truncate(names.trim_end_matches('\\').len());
            names.extend([" ", &next]);
        }
        for name in names.split(',').filter_map(|item| {
            item.split(|c| !is_name_part(c))
                .find(|word| !word.is_empty())
        }) {
            let module = package.as_ref().map_or_else(
                || python_module(name),
                |package| format!("{}/{name}", package.trim_end_matches('/')),
            );
            found.push(Reference::Module(module));
        }
        found.extend(package.map(Reference::Module));
    }
}

fn rust_modules(path: &RepoPath, text: &str, found: &mut Vec<Reference>) {
    let stem = path.name().trim_end_matches(".rs").to_owned();
    for line in text.lines().filter(|line| line.contains("mod ")) {
        let name = line
            .split_once("mod ")
            .and_then(|(_, rest)| rest.split_once(';'))
            .map(|(name, _)| name.trim().trim_start_matches("r#"));
        // A module's children are beside it if it is a crate's root or a `mod.rs`, and below it otherwise.
        found.extend(
            name.iter()
                .flat_map(|name| [format!("./{name}"), format!("./{stem}/{name}")])
                .map(Reference::Module),
        );
        // One that is declared inside an inline module is further down.
        found.extend(
            name.filter(|_| line.starts_with(' '))
                .map(|name| Reference::Module(name.to_owned())),
        );
    }
}

fn ruby_requires(text: &str, found: &mut Vec<Reference>) {
    let lines = text
        .lines()
        .filter(|line| line.trim_start().starts_with("require"));
    found.extend(
        lines
            .filter_map(|line| line.split(['"', '\'']).nth(1))
            .map(|name| Reference::Module(name.into())),
    );
}

/// Ruby finds `FooBar` in `foo_bar.rb` by itself.
fn ruby_constants(text: &str, found: &mut Vec<Reference>) {
    let is_definition = |line: &&str| {
        (line.trim_start().starts_with("class ") || line.trim_start().starts_with("module "))
            && !line.contains('<')
    };
    for constant in text
        .lines()
        .filter(|line| !is_definition(line))
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
    {
        if constant.starts_with(char::is_uppercase) && constant.contains(char::is_lowercase) {
            let snake: String = constant
                .chars()
                .flat_map(|c| {
                    [
                        c.is_uppercase().then_some('_'),
                        Some(c.to_ascii_lowercase()),
                    ]
                })
                .flatten()
                .collect();
            found.push(Reference::Guess(snake[1..].to_owned()));
        }
    }
}

pub fn extract(path: &RepoPath, text: &str) -> Vec<Reference> {
    let (mut found, is_prose) = (Vec::new(), conventions::is_markdown(path));
    if text.as_bytes()[..text.len().min(8000)].contains(&0) {
        return found;
    }
    let language = Language::of(path);
    for (at, run) in path_runs(text).filter(|(_, run)| (3..LONGEST_NAME).contains(&run.len())) {
        if run.starts_with("//") {
            found.push(Reference::Address(run.to_owned()));
            continue;
        }
        let (before, after) = (&text[..at], &text[at + run.len()..]);
        found.push(Reference::Path(run.trim_start_matches('/').to_owned()));
        let is_quoted = before
            .trim_end_matches(['@', '~', '#'])
            .ends_with(['"', '\'', '`', '(']);
        if run.contains('/') && (is_quoted || !is_prose) {
            let is_import = match language {
                Some(Language::Script) => run.starts_with('.'),
                Some(Language::Go) => !run.starts_with('/'),
                _ => false,
            };
            let kind = if is_quoted && is_import {
                Reference::Module
            } else {
                Reference::Guess
            };
            found.push(kind(run.trim_start_matches('/').to_owned()));
        } else if !run.contains('/')
            && (is_quoted
                || before.ends_with("-m ")
                || before.ends_with("= ")
                || after.starts_with(':'))
        {
            // `python -m a.b`, `"a.b:app"`, `"a.b.Class"`.
            let modules = [
                Some(run),
                run.rsplit_once('.')
                    .map(|(module, _)| module)
                    .filter(|module| module.contains('.')),
            ];
            found.extend(
                modules
                    .into_iter()
                    .flatten()
                    .map(|module| Reference::Guess(python_module(module))),
            );
        }
    }
    // A bare name in quotes: `require "kit"`, `StaticFiles("static")`, `"server:app"`.
    let quoted = text
        .split(['"', '\''])
        .filter(|_| !is_prose)
        .map(|word| word.split(':').next().unwrap_or_default());
    for name in quoted.filter(|word| {
        (3..60).contains(&word.len())
            && word
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
    }) {
        found.push(Reference::Guess(name.to_owned()));
    }
    found.extend(
        text.split(" -m ")
            .skip(1)
            .filter_map(|rest| rest.split(|c| !is_name_part(c)).next())
            .map(|name| Reference::Module(python_module(name))),
    );
    match language {
        Some(Language::Python) => python_imports(text, &mut found),
        Some(Language::Rust) => rust_modules(path, text, &mut found),
        Some(Language::Ruby) => {
            ruby_requires(text, &mut found);
            ruby_constants(text, &mut found);
        }
        _ => {}
    }
    found.sort_unstable();
    found.dedup();
    found
}
