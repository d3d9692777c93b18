//! Follows Ruby's `require`, and the constants by which an autoloader finds a file.

use std::sync::LazyLock;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::found::Imports;
use super::parsing::{ParseCache, Written, files_ending_with, matching_glob, scripts_run_by};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::language::is_source;
use crate::analysis::link::LinkKind;
use crate::fs::path::RepoPath;

/// Files whose paths end with one of these hold Ruby.
const SOURCE_ENDINGS: [&str; 13] = [
    ".rb",
    ".rake",
    ".ru",
    ".gemspec",
    ".erb",
    ".haml",
    ".slim",
    ".jbuilder",
    ".builder",
    ".thor",
    "Rakefile",
    "Gemfile",
    "Guardfile",
];

/// A name that more files than this share says too little to be followed to all of them.
const MAX_NAMESAKES: usize = 64;

/// This matches a statement that loads files, up to the end of its line.
static LOADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)(?:require[a-z_]*|autoload|load|Dir)[ (\[.].*")
        .expect("the pattern is valid")
});

/// This matches a constant, with the modules that it is written in.
static CONSTANT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b[A-Z]\w*(?:::[A-Z]\w*)*").expect("the pattern is valid"));

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {
    cache: ParseCache<Source>,
}

/// A `Source` is what one Ruby file says, before any name is resolved.
#[derive(Default)]
struct Source {
    /// These are the strings in statements that load files.
    required: Vec<Written>,
    /// These are the constants, each once and in the form that [`fold`] gives.
    constants: Vec<Written>,
    is_program: bool,
}

impl Reader {
    /// Reads the Ruby files and gems among `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let mut by_stem: HashMap<String, Vec<FileId>> = HashMap::default();
        for id in files_ending_with(files, &[".rb"]) {
            by_stem
                .entry(fold(&files.path(id).stem()))
                .or_default()
                .push(id);
        }
        if by_stem.is_empty() {
            return Ok(Imports::default());
        }

        let mut ids = files_ending_with(files, &SOURCE_ENDINGS);
        ids.extend(scripts_run_by(files, &["ruby"])?);
        ids.sort_unstable();
        ids.dedup();
        let parsed = self.cache.parse(files, &ids, Source::parse)?;

        let mut imports = Imports::default();
        for (id, source) in &parsed.sources {
            for path in &source.required {
                link_required(files, *id, path, &mut imports);
            }
            for constant in &source.constants {
                link_constant(files, &by_stem, *id, constant, &mut imports);
            }
            if source.is_program && is_source(files.path(*id)) {
                imports.programs.push(*id);
            }
        }
        for gem in files_ending_with(files, &[".gemspec"]) {
            link_gem(files, gem, &mut imports);
        }
        imports.unparsed = parsed.unread;
        Ok(imports)
    }
}

/// Returns the paths that `text` requires.
pub fn required_paths(text: &str) -> Vec<String> {
    let required = Source::parse(text).required.into_iter();
    required.map(|path| path.text).collect()
}

impl Source {
    fn parse(text: &str) -> Self {
        let mut source = Self::default();
        let mut defines = false;
        let mut seen = HashSet::default();

        let mut end = 0;
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let code = line.trim_start();
            if code.starts_with('#') && !code.starts_with("#{") {
                continue;
            }

            let lists_other_files = |statement: &str| {
                statement.starts_with("Dir")
                    && !statement.contains(".rb")
                    && !statement.contains("require")
            };
            if let Some(statement) = LOADING.find(line)
                && !lists_other_files(statement.as_str())
            {
                source
                    .required
                    .extend(quoted_path(statement.as_str(), start + statement.start()));
            }

            // The name that a line defines is no use of it.
            let is_definition = code.starts_with("class ") || code.starts_with("module ");
            defines |= is_definition || code.starts_with("def ");
            for constant in CONSTANT.find_iter(line).skip(usize::from(is_definition)) {
                if seen.insert(constant.as_str()) {
                    let path = fold(&constant.as_str().replace("::", "/"));
                    source
                        .constants
                        .push(Written::new(&path, start + constant.start()));
                }
            }
        }

        let has_guard =
            text.contains("__FILE__") && (text.contains("$0") || text.contains("$PROGRAM_NAME"));
        source.is_program =
            text.starts_with("#!") || has_guard || text.contains("ARGV") || !defines;
        source
    }
}

/// Joins the strings of a `statement` as `File.join` does. What is interpolated becomes `*`.
fn quoted_path(statement: &str, start: usize) -> Option<Written> {
    static INTERPOLATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"#\{[^}]*\}").expect("the pattern is valid"));

    let offset = start + statement.find(['"', '\''])? + 1;
    let code = INTERPOLATION.replace_all(statement, "*");
    let code = code.split([';', '#']).next().unwrap_or_default();
    let code = code.split(" if ").next()?.split(" unless ").next()?;
    let strings: Vec<&str> = code.split(['"', '\'']).skip(1).step_by(2).collect();

    // An interpolation at the start is a folder such as `__dir__`.
    let path = strings.join("/");
    Some(Written::new(
        path.trim_start_matches("*/").trim_start_matches('/'),
        offset,
    ))
}

/// Returns the form in which `HTMLParser` and `html_parser` are the same.
fn fold(name: &str) -> String {
    name.to_ascii_lowercase().replace('_', "")
}

fn link_required(files: &FileSet<'_>, from: FileId, required: &Written, imports: &mut Imports) {
    let path = required.text.trim_end_matches(".rb");
    let offset = Some(required.offset);
    if path.is_empty() || required.text == "*" {
        return;
    }

    // `File.expand_path("../a", __FILE__)` starts at the file itself.
    let own = files.path(from);
    let above = own
        .folders()
        .map(RepoPath::new)
        .chain([RepoPath::default()]);
    let mut bases = vec![own.parent(), own.clone()];
    bases.extend(above.flat_map(|folder| [folder.join(b"lib"), folder]));

    if let Some(file) = bases
        .iter()
        .find_map(|base| files.find_in(base, &format!("{path}.rb")))
    {
        imports.link(from, [file], LinkKind::Import, offset);
        return;
    }

    // The search path may hold any other folder.
    let name = format!("{}.rb", path.rsplit('/').next().unwrap_or(path));
    let namesakes = files.named(&name).iter().copied().take(MAX_NAMESAKES);
    let matches = namesakes.filter(|&id| files.path(id).ends_with(&format!("{path}.rb")));
    imports.link(from, matches, LinkKind::Computed, offset);

    // A helper such as `require_all` takes a folder.
    let glob = if path.contains('*') {
        format!("{path}.rb")
    } else {
        format!("{path}/*.rb")
    };
    let mut matches = bases.iter().map(|base| matching_glob(files, base, &glob));
    let nearest = matches.find(|matches| !matches.is_empty());
    imports.link(
        from,
        nearest.unwrap_or_default(),
        LinkKind::Computed,
        offset,
    );
}

/// Links to the files of a constant such as `shop/cart`, and of the modules that it is written in.
fn link_constant(
    files: &FileSet<'_>,
    by_stem: &HashMap<String, Vec<FileId>>,
    from: FileId,
    constant: &Written,
    imports: &mut Imports,
) {
    let mut outer = None;
    for name in constant.text.split('/') {
        let namesakes = by_stem.get(name).map_or(&[][..], Vec::as_slice);
        let is_in_outer = |id: &FileId| {
            outer.is_some_and(|outer| fold(&files.path(*id).parent().name()) == outer)
        };

        let mut found: Vec<FileId> = namesakes.iter().copied().filter(is_in_outer).collect();
        if found.is_empty() {
            found.extend(namesakes.iter().take(MAX_NAMESAKES));
        }
        let kind = if found.len() == 1 {
            LinkKind::Import
        } else {
            LinkKind::Computed
        };
        imports.link(from, found, kind, Some(constant.offset));
        outer = Some(name);
    }
}

/// Links a gem's manifest to the files that `require` finds by one word, and to the rest of `lib`.
fn link_gem(files: &FileSet<'_>, manifest: FileId, imports: &mut Imports) {
    let lib = files.path(manifest).parent().join(b"lib");
    for id in files.below(&lib) {
        let kind = if files.path(id).parent() == lib {
            LinkKind::Entry
        } else {
            LinkKind::Shipped
        };
        imports.link(manifest, [id], kind, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(code: &str) -> Vec<String> {
        let set = FileSet::sample(&[
            ("app/main.rb", code),
            ("app/cart.rb", ""),
            ("lib/html_parser.rb", ""),
            ("lib/shop/price.rb", ""),
            ("lib/tax/price.rb", ""),
        ]);
        Reader::default()
            .read(&set)
            .unwrap()
            .targets(&set, "app/main.rb")
    }

    #[test]
    fn a_file_is_required_by_its_path_or_by_a_glob() {
        assert_eq!(targets("require_relative 'cart' # 'x'"), ["app/cart.rb"]);
        assert_eq!(
            targets("autoload :Rate, \"tax/price\""),
            ["lib/tax/price.rb"]
        );
        assert_eq!(
            targets("Dir[\"#{__dir__}/../lib/shop/*.rb\"].each"),
            ["lib/shop/price.rb"]
        );
    }

    #[test]
    fn a_constant_is_a_use_unless_it_is_being_defined() {
        assert_eq!(targets("class Cart < HTMLParser"), ["lib/html_parser.rb"]);
        assert_eq!(targets("Shop::Price.new"), ["lib/shop/price.rb"]);
        assert!(targets("  # Cart").is_empty());
    }
}
