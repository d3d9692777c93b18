//! A rule's globs, matched as its host matches them. No host's dialect is globset's own, so each is translated.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};

use super::Format;
use crate::fs::path::RepoPath;

/// For one rule, after its braces are expanded.
const MOST_GLOBS: usize = 1000;
/// For all of them together. Past some size they cannot be compiled.
const MOST_BYTES: usize = 32 << 10;

/// One glob with no braces, in globset's dialect and anchored at the rule's base.
struct Term {
    /// An index into `written`.
    source: usize,
    glob: String,
    is_negated: bool,
    /// Claude's dialect matches folders too. With a final `/` it matches them alone.
    is_folder_only: bool,
    /// It ended in `/**`, so its author meant a folder.
    means_folder: bool,
}

pub struct Patterns {
    format: Format,
    base: RepoPath,
    pub written: Vec<String>,
    terms: Vec<Term>,
    /// The written globs that cannot be parsed, each with the reason.
    pub faults: Vec<(String, String)>,
    set: OnceLock<GlobSet>,
}

/// Splits at the commas that are outside braces and brackets.
fn split(text: &str) -> Vec<&str> {
    let (mut depth, mut is_escaped) = (0_usize, false);
    let is_separator = |c: char| {
        match c {
            _ if std::mem::take(&mut is_escaped) => return false,
            '\\' => is_escaped = true,
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

/// The globs of one value. Where it was not valid YAML, it still has its brackets and quotes.
fn items(value: &str) -> Vec<String> {
    let value = value.trim();
    let listed = value
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let value = listed
        .filter(|inner| inner.contains(['*', '/']) && !inner.contains(']'))
        .unwrap_or(value);
    let items = value
        .lines()
        .flat_map(split)
        .map(|item| item.trim().trim_matches(['"', '\'']));
    items
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

pub(super) fn listed(values: &[String]) -> Vec<String> {
    values.iter().flat_map(|value| items(value)).collect()
}

/// The first pair of braces that is not escaped.
fn first_group(glob: &str) -> Option<(usize, usize)> {
    let (mut open, mut depth, mut bytes) = (0, 0, glob.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', 0) => (open, depth) = (at, 1),
            (b'{', _) => depth += 1,
            (b'}', 1) => return Some((open, at)),
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// None if that would make more than `limit` globs.
fn expand(glob: &str, limit: usize) -> Option<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![glob.to_owned()]);
    while let Some(glob) = pending.pop() {
        match first_group(&glob) {
            Some((open, close)) => pending.extend(
                (split(&glob[open + 1..close]).iter().rev())
                    .map(|choice| format!("{}{choice}{}", &glob[..open], &glob[close + 1..])),
            ),
            None => done.push(glob),
        }
        (done.len() + pending.len() <= limit).then_some(())?;
    }
    Some(done)
}

impl Term {
    /// None for a glob that the host takes to match nothing.
    fn new(format: Format, source: usize, written: &str) -> Option<Self> {
        let (is_negated, glob) = written
            .strip_prefix('!')
            .map_or((false, written), |glob| (true, glob));
        let anywhere = |glob: &str| {
            if glob.contains('/') {
                glob.to_owned()
            } else {
                format!("**/{glob}")
            }
        };
        let term = |glob| Self {
            source,
            glob,
            is_negated,
            is_folder_only: false,
            means_folder: false,
        };
        let term = match format {
            Format::Claude => {
                let bare = glob.strip_suffix("/**").unwrap_or(glob);
                let name = bare.strip_suffix('/').unwrap_or(bare);
                (!written.starts_with('#') && !name.is_empty()).then_some(())?;
                let anchored = name
                    .strip_prefix('/')
                    .map_or_else(|| anywhere(name), str::to_owned);
                Self {
                    is_folder_only: name != bare,
                    means_folder: name != glob,
                    ..term(anchored)
                }
            }
            Format::Copilot if is_negated => return None,
            Format::Copilot => term(anywhere(glob.trim_start_matches("./"))),
            Format::Cursor | Format::Kiro => {
                let bare = glob.trim_start_matches("./").trim_start_matches('/');
                let bare = if bare.ends_with('/') {
                    format!("{bare}**")
                } else {
                    bare.to_owned()
                };
                term(if format == Format::Kiro && !glob.contains('/') {
                    anywhere(&bare)
                } else {
                    bare
                })
            }
        };
        Some(term)
    }

    fn compile(&self, format: Format) -> Result<Glob, globset::Error> {
        let mut glob = self.glob.clone();
        // To globset, a negated class may match the separator.
        for opening in ["[!", "[^"]
            .into_iter()
            .filter(|opening| self.glob.contains(opening))
        {
            glob = glob
                .replace(opening, &format!("{opening}/"))
                .replace(&format!("{opening}/-"), &format!("{opening}-/"));
        }
        GlobBuilder::new(&glob)
            .literal_separator(true)
            .backslash_escape(true)
            .case_insensitive(format == Format::Claude)
            .build()
    }

    /// Its longest plain run, in lower case. Most paths lack it, and then no regex is built or run.
    fn clue(&self) -> String {
        let plain = self.glob.split(['[', '\\']).next().unwrap_or_default();
        plain
            .split(['*', '?', '/'])
            .max_by_key(|run| run.len())
            .unwrap_or_default()
            .to_ascii_lowercase()
    }
}

/// Many paths, laid out so that a glob's clue is sought in all of them at once.
pub struct Listing {
    paths: Vec<RepoPath>,
    lower: Vec<u8>,
    ends: Vec<usize>,
}

impl Listing {
    pub fn new(paths: Vec<RepoPath>) -> Self {
        let (mut lower, mut ends) = (Vec::new(), Vec::new());
        for path in &paths {
            lower.extend(path.bytes().iter().map(u8::to_ascii_lowercase).chain([0]));
            ends.push(lower.len());
        }
        Self { paths, lower, ends }
    }
}

impl Patterns {
    pub fn new(format: Format, base: &RepoPath, values: &[String]) -> Self {
        let written = listed(values);
        let (mut terms, mut faults) = (Vec::new(), Vec::new());
        let mut bytes = 0;
        for (source, glob) in written.iter().enumerate() {
            let Some(expanded) = expand(glob, MOST_GLOBS - terms.len()) else {
                faults.push((
                    glob.clone(),
                    format!("its braces make the rule more than {MOST_GLOBS} globs"),
                ));
                continue;
            };
            bytes += expanded
                .iter()
                .map(String::len)
                .sum::<usize>()
                .max(glob.len());
            if bytes > MOST_BYTES {
                faults.push((
                    glob.clone(),
                    "it makes the rule more than 32 KiB of globs".into(),
                ));
                break;
            }
            let own: Vec<_> = expanded
                .iter()
                .filter_map(|glob| Term::new(format, source, glob))
                .collect();
            let may_fail = |term: &&Term| term.glob.contains(['[', '{', '}', '\\']);
            match own
                .iter()
                .filter(may_fail)
                .find_map(|term| term.compile(format).err())
            {
                Some(error) => faults.push((glob.clone(), error.kind().to_string())),
                None => terms.extend(own),
            }
        }
        Self {
            format,
            base: base.clone(),
            written,
            terms,
            faults,
            set: OnceLock::new(),
        }
    }

    /// The same with one of its written globs alone.
    pub fn only(&self, written: &str) -> Self {
        Self::new(self.format, &self.base, &[written.to_owned()])
    }

    /// Whether the host takes these for no condition at all.
    pub fn is_everything(&self) -> bool {
        self.written
            .iter()
            .all(|glob| glob == "**" || (glob == "**/**" && self.format == Format::Claude))
    }

    /// The written glob that makes the rule apply to `path`, which is relative to the repository's root.
    pub fn matching(&self, path: &RepoPath) -> Option<&str> {
        let lower = path.lower();
        let inner = path
            .below(&self.base)
            .filter(|_| self.terms.iter().any(|term| lower.contains(&term.clue())))?;
        let set = self.set.get_or_init(|| {
            let globs = self
                .terms
                .iter()
                .filter_map(|term| term.compile(self.format).ok());
            GlobSet::new(globs).unwrap_or_default()
        });
        let decides = |path: &RepoPath, is_folder: bool| {
            let terms = set
                .matches(path.as_path())
                .into_iter()
                .map(|index| &self.terms[index]);
            terms
                .rev()
                .find(|term| is_folder || !term.is_folder_only)
                .filter(|term| !term.is_negated)
        };
        let term = match self.format {
            // As in a .gitignore, nothing below a matched folder can be taken back out.
            Format::Claude => inner
                .folders()
                .find_map(|folder| decides(&RepoPath::new(folder), true))
                .or_else(|| decides(&inner, false)),
            // Cursor does not say what a nested rule's globs are relative to, and people write both.
            _ => decides(&inner, false).or_else(|| decides(path, false)),
        };
        term.map(|term| &*self.written[term.source])
    }

    /// The paths of `listing` that match, in order.
    pub fn among<'l>(&self, listing: &'l Listing) -> impl Iterator<Item = &'l RepoPath> {
        let mut is_candidate = vec![false; listing.paths.len()];
        for clue in self.terms.iter().map(Term::clue) {
            if clue.is_empty() {
                is_candidate.fill(true);
                break;
            }
            memchr::memmem::find_iter(&listing.lower, &clue)
                .for_each(|at| is_candidate[listing.ends.partition_point(|end| *end <= at)] = true);
        }
        listing
            .paths
            .iter()
            .zip(is_candidate)
            .filter(|(path, is_candidate)| *is_candidate && self.matching(path).is_some())
            .map(|(path, _)| path)
    }

    /// Whether a glob takes files back out, which not every host can say.
    pub fn has_negation(&self) -> bool {
        self.terms.iter().any(|term| term.is_negated)
    }

    /// Globs in the dialect of `target`, for a rule at the root, that match the same files.
    pub fn translated(&self, target: Format) -> Vec<String> {
        let base = if self.base.is_root() {
            String::new()
        } else {
            format!("{}/", globset::escape(&self.base.text()))
        };
        let mut globs: Vec<String> = Vec::new();
        for term in self
            .terms
            .iter()
            .filter(|term| !term.is_negated || target == Format::Claude)
        {
            let name = term.glob.rsplit('/').next().unwrap_or_default();
            let forms = match self.format {
                Format::Claude if term.means_folder => vec![format!("{}/**", term.glob)],
                Format::Claude if matches!(name, "*" | "**") => {
                    vec![format!(
                        "{}**/*",
                        term.glob
                            .strip_suffix(name)
                            .unwrap_or_default()
                            .trim_end_matches("**/")
                    )]
                }
                Format::Claude
                    if !name
                        .trim_start_matches('.')
                        .trim_end_matches(".d")
                        .contains('.') =>
                {
                    vec![term.glob.clone(), format!("{}/**", term.glob)]
                }
                _ => vec![term.glob.clone()],
            };
            for form in forms {
                let is_from_root = self.format == Format::Cursor && form.starts_with(&base);
                let glob = if is_from_root {
                    form
                } else {
                    format!("{base}{form}")
                };
                let would_float =
                    !glob.strip_suffix("/**").unwrap_or(&glob).contains('/') && glob != "**";
                let anchor = if target == Format::Claude && would_float {
                    "/"
                } else {
                    ""
                };
                // Hosts split a value at every comma.
                let glob = format!(
                    "{}{anchor}{}",
                    if term.is_negated { "!" } else { "" },
                    glob.replace(',', "?")
                );
                globs.extend((!globs.contains(&glob)).then_some(glob));
            }
        }
        globs
    }
}
