//! Reads what one Python file imports, defines and does.

use foldhash::{HashMap, HashSet};

use super::tokens::{leading_name, tokenize};
use crate::analysis::imports::parsing::{Token, TokenKind, Written};

/// These functions load a module whose name or path is a string.
const LOADERS: [&str; 10] = [
    "import_module",
    "__import__",
    "import_string",
    "import_object",
    "load_object",
    "load_module",
    "load_source",
    "run_module",
    "spec_from_file_location",
    "SourceFileLoader",
];

/// These functions list the modules of a package.
const WALKERS: [&str; 3] = ["iter_modules", "walk_packages", "find_modules"];

/// These functions list the files of a folder.
const LISTERS: [&str; 6] = ["glob", "rglob", "iterdir", "listdir", "scandir", "walk"];

/// A string that holds one of these puts a module's name or path together.
const TEMPLATES: [&str; 4] = ["}.{", "}.py", "%s.%s", "%s.py"];

/// A call of one of these at the top level shows a program, even inside a package.
const PROGRAM_CALLS: [&str; 6] = ["main", "print", "sys.exit", "asyncio.run", "setup", "cli"];

/// A module calls into these at its top level to prepare itself, which is no work of its own.
const PREPARATIONS: [&str; 6] = [
    "logging",
    "logger",
    "warnings",
    "sys.path",
    "load_dotenv",
    "os.environ",
];

/// An edit of `sys.path` is read for at most this many tokens.
const MAX_EDIT_TOKENS: usize = 60;

/// A `Source` is what one Python file says, before any name is resolved.
#[derive(Default)]
pub struct Source {
    pub imports: Vec<Import>,
    /// These are the strings, except docstrings and those that are plainly sentences.
    pub strings: Vec<Written>,
    /// The top level defines these names.
    definitions: HashSet<String>,
    /// The file takes these names from other modules.
    imported: HashSet<String>,
    /// The file lists the modules of the packages that it knows by these names.
    pub walked: Vec<Written>,
    /// The file gives each of these imported functions something that may be a package.
    pub handovers: Vec<Handover>,
    /// The last call that lists modules or files starts at this byte.
    pub walk_offset: Option<usize>,
    /// A call at this byte loads a module of the file's own package, as in `"." + name`.
    pub sibling_load: Option<usize>,
    /// This says whether the file loads modules by names that it works out.
    pub loading: Loading,
    /// The file adds to `sys.path`.
    pub edits_search_path: bool,
    /// These are the strings of each line that does so, joined as a path.
    pub search_paths: Vec<String>,
    /// This says whether the file does something when it is run.
    pub work: Work,
}

/// An `Import` is `import module`, or `from module import names`.
pub struct Import {
    /// A relative name starts with dots.
    pub module: Written,
    pub names: Vec<Written>,
}

impl Import {
    /// Returns each of the `names` in full, as it would be written if it were a module.
    pub fn members(&self) -> impl Iterator<Item = Written> {
        let module = &self.module.text;
        let separator = if module.ends_with('.') { "" } else { "." };
        self.names.iter().map(move |name| Written {
            text: format!("{module}{separator}{}", name.text),
            offset: name.offset,
        })
    }
}

/// A `Handover` is a call such as `load_all(plugins)`, `load_all("a.b")` or `load_all(__name__)`.
pub struct Handover {
    pub function: String,
    /// This is the argument's full name. It is `.` for the file's own package.
    pub package: Written,
}

/// `Loading` says how freely a file loads modules as it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loading {
    /// It loads only what its imports name.
    #[default]
    Static,
    /// It has a table of names, such as `__all__`, which may hold its package's modules.
    Table,
    /// It hands a loader a name that it works out.
    Computed,
    /// It also has a template for such a name or path, as in `f"{package}.{name}"`.
    Composed,
    /// It lists the modules of a package.
    Walk,
}

/// `Work` says how plainly a file is meant to be run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// It only defines things.
    #[default]
    None,
    /// Its top level has a call or a loop, as some modules' do too.
    Statements,
    /// It has a shebang or a main guard, or its top level calls something such as `main`.
    Program,
}

impl Source {
    /// Reads `text`, which need not be valid Python.
    pub fn parse(text: &str) -> Self {
        let mut source = Self::default();
        if text.starts_with("#!") {
            source.work = Work::Program;
        }

        let tokens = tokenize(text);
        for (position, token) in tokens.iter().enumerate() {
            let (before, after) = (&tokens[..position], &tokens[position + 1..]);
            match token.kind {
                TokenKind::String => source.read_string(text, token),
                TokenKind::Word if token.text == "import" => source.read_import(before, after),
                TokenKind::Word => {
                    source.read_word(token, after);
                    if token.offset == 0 || text.as_bytes()[token.offset - 1] == b'\n' {
                        source.read_top_level(token, after);
                    }
                }
                TokenKind::Mark => {}
            }
        }

        source.handovers = handovers(&source.imports, &tokens);

        // A loader that lists a folder finds its modules there, as `pkgutil` does.
        if source.loading == Loading::Computed && source.walk_offset.is_some() {
            source.loading = Loading::Walk;
        }
        let is_template =
            |string: &Written| TEMPLATES.iter().any(|part| string.text.contains(part));
        if source.loading == Loading::Computed && source.strings.iter().any(is_template) {
            source.loading = Loading::Composed;
        }
        source
    }

    /// Returns whether the file has no code, as many an `__init__.py` has none.
    pub fn is_blank(&self) -> bool {
        self.imports.is_empty() && self.definitions.is_empty()
    }

    /// Returns the names that the file defines, if it loads all the modules of some package.
    pub fn walkers(&self) -> Option<&HashSet<String>> {
        (self.loading == Loading::Walk).then_some(&self.definitions)
    }

    /// Returns whether the module defines or imports `name`.
    pub fn has(&self, name: &str) -> bool {
        self.definitions.contains(name) || self.imported.contains(name)
    }

    fn read_string(&mut self, text: &str, token: &Token<'_>) {
        let before = &text[..token.offset];
        let opening = before.strip_suffix("\"\"\"").or(before.strip_suffix("'''"));
        let is_docstring = opening.is_some_and(|code| {
            let code = code.trim_end_matches(['r', ' ', '\t']);
            code.is_empty() || code.ends_with('\n')
        });
        if is_docstring {
            return;
        }

        if token.text == "__main__"
            && before
                .trim_end_matches(['"', '\'', ' ', '='])
                .ends_with("__name__")
        {
            self.work = Work::Program;
        }

        // A command or a program has one of these, where a sentence has neither.
        let is_sentence = token.text.contains(' ')
            && !["-m ", "import ", ":"]
                .iter()
                .any(|sign| token.text.contains(sign));
        if !token.text.is_empty() && !is_sentence {
            self.strings.push(token.written());
        }
    }

    fn read_import(&mut self, before: &[Token<'_>], after: &[Token<'_>]) {
        let names = imported_names(after);
        if let [.., keyword, module] = before
            && keyword.is("from")
        {
            self.imported
                .extend(names.iter().map(|name| name.text.clone()));
            let module = module.written();
            self.imports.push(Import { module, names });
            return;
        }

        for module in names {
            let names = Vec::new();
            self.imports.push(Import { module, names });
        }
    }

    fn read_word(&mut self, token: &Token<'_>, after: &[Token<'_>]) {
        let word = token.text;
        if word.starts_with("sys.path") || word.ends_with("addsitedir") {
            self.edits_search_path = true;
            self.search_paths.extend(path_in_line(after));
        }
        if word == "__all__" || word == "__getattr__" || word.starts_with("lazy") {
            self.loading = self.loading.max(Loading::Table);
        }
        if let Some(package) = word.strip_suffix(".__path__") {
            self.walked.push(Written::new(package, token.offset));
        }

        let [open, arguments @ ..] = after else {
            return;
        };
        if !open.is("(") {
            return;
        }

        let function = word.rsplit('.').next().unwrap_or(word);
        if WALKERS.contains(&function) {
            self.loading = Loading::Walk;
            self.walk_offset = Some(token.offset);
        } else if LISTERS.contains(&function) {
            self.walk_offset = Some(token.offset);
        } else if LOADERS.contains(&function) {
            self.read_load(function, arguments);
        }
    }

    /// Reads the `arguments` of a call of one of the [`LOADERS`].
    fn read_load(&mut self, function: &str, arguments: &[Token<'_>]) {
        let mut arguments = arguments.iter().filter(|token| !token.is("\n"));
        let (Some(name), Some(next)) = (arguments.next(), arguments.next()) else {
            return;
        };

        if ["import_module", "__import__"].contains(&function)
            && name.kind == TokenKind::String
            && leading_name(name.text) == name.text
            && (next.is(")") || next.is(","))
        {
            self.imports.push(Import {
                module: name.written(),
                names: Vec::new(),
            });
            return;
        }

        self.loading = self.loading.max(Loading::Computed);
        if [".", "__name__", "__package__"].contains(&name.text) && next.is("+") {
            self.sibling_load = Some(name.offset);
        }
    }

    /// Reads a statement whose `first` word is at the start of a line.
    fn read_top_level(&mut self, first: &Token<'_>, after: &[Token<'_>]) {
        let Some(second) = after.first() else {
            return;
        };

        let mut work = Work::None;
        match first.text {
            "def" | "class" => self.define(second),
            "async" => self.define(after.get(1).unwrap_or(second)),
            "for" | "while" | "with" | "raise" => work = Work::Statements,
            "if" | "elif" | "else" | "try" | "except" | "finally" | "assert" | "del" => {}
            _ if second.is("=") || second.is(":") => self.define(first),
            name if second.is("(") && PROGRAM_CALLS.contains(&name) => work = Work::Program,
            name if second.is("(") && !PREPARATIONS.iter().any(|start| name.starts_with(start)) => {
                work = Work::Statements;
            }
            _ => {}
        }
        self.work = self.work.max(work);
    }

    fn define(&mut self, name: &Token<'_>) {
        self.definitions.insert(name.text.to_owned());
    }
}

/// Returns the calls of imported functions whose first argument may be a package.
fn handovers(imports: &[Import], tokens: &[Token<'_>]) -> Vec<Handover> {
    let mut full_names = HashMap::default();
    for import in imports {
        full_names.insert(import.module.text.as_str(), import.module.text.clone());
        for (name, member) in import.names.iter().zip(import.members()) {
            full_names.insert(name.text.as_str(), member.text);
        }
    }

    let mut handovers = Vec::new();
    for [function, open, argument] in tokens.array_windows() {
        if !open.is("(") || !full_names.contains_key(function.text) {
            continue;
        }
        let package = match argument.text {
            name if argument.kind == TokenKind::String && leading_name(name) == name => Some(name),
            "__name__" | "__package__" | "__path__" | "__file__" => Some("."),
            name => full_names.get(name).map(String::as_str),
        };
        handovers.extend(package.map(|package| Handover {
            function: function.text.to_owned(),
            package: Written::new(package, argument.offset),
        }));
    }
    handovers
}

/// Joins the strings in the first line of `tokens`, as `root / "a" / "b"` does.
fn path_in_line(tokens: &[Token<'_>]) -> Option<String> {
    let line = tokens
        .iter()
        .take(MAX_EDIT_TOKENS)
        .take_while(|token| !token.is("\n"));
    let strings = line.filter(|token| token.kind == TokenKind::String);
    let names: Vec<&str> = strings.map(|token| token.text).collect();
    (!names.is_empty()).then(|| names.join("/"))
}

/// Returns the names that follow `import`, without those that `as` gives them.
fn imported_names(tokens: &[Token<'_>]) -> Vec<Written> {
    let is_in_parentheses = tokens.first().is_some_and(|token| token.is("("));

    let mut names = Vec::new();
    let mut expects_name = true;
    for token in &tokens[usize::from(is_in_parentheses)..] {
        match token.kind {
            TokenKind::Word if token.text == "import" => break,
            TokenKind::Word if expects_name => {
                names.push(token.written());
                expects_name = false;
            }
            TokenKind::Word => {}
            _ if token.is(",") => expects_name = true,
            _ if token.is("\n") && is_in_parentheses => {}
            _ => break,
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn imports(code: &str) -> Vec<String> {
        let describe = |import: &Import| {
            let names = import.names.iter().map(|name| format!(" {}", name.text));
            import.module.text.clone() + &names.collect::<Vec<_>>().concat()
        };
        Source::parse(code).imports.iter().map(describe).collect()
    }

    #[test]
    fn an_import_is_read_wherever_it_stands() {
        assert_eq!(imports("import x.y as z, w  # v, u"), ["x.y", "w"]);
        assert_eq!(
            imports("try: import a; from ..b import c as d\n"),
            ["a", "..b c"]
        );
        assert_eq!(
            imports("from .import (  # (sorted)\r\n x,\r\n y)\nz, w"),
            [". x y"]
        );
        assert_eq!(imports("import x, \\\r\n    y\nz, w"), ["x", "y"]);
        assert_eq!(imports("importlib.import_module(\n'a.b')"), ["a.b"]);
    }

    #[test]
    fn strings_and_comments_import_nothing() {
        assert!(imports("'''\nimport a\n'''\n# import b\nx = 'import c'").is_empty());
    }

    #[test]
    fn a_program_is_told_from_a_module() {
        let work = |code| Source::parse(code).work;

        assert_eq!(
            work("if __name__ == '__main__':\n    run()\n"),
            Work::Program
        );
        assert_eq!(work("rows = load()\nplot(rows)\n"), Work::Statements);
        assert_eq!(
            work("logging.basicConfig()\ndef run():\n    print(1)\n"),
            Work::None
        );
    }
}
