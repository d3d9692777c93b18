//! A summary is what one file says about others, before any of it is resolved.

use std::sync::Arc;

/// In a name that code works out, this stands for a part that only running the code would give.
pub const HOLE: &str = "*";

/// A longer text is no path.
pub const MAX_PATH_BYTES: usize = 300;

/// A file with more references than this counts as one that could not be parsed.
const MAX_REFERENCES: usize = 20_000;

/// Returns `path` without the [`HOLE`] that stands for the folder at which it starts, if it has one.
pub fn without_unknown_start(path: &str) -> &str {
    path.strip_prefix("*/").unwrap_or(path)
}

/// A `Summary` depends on a file's text and extension alone, so it serves every tree.
#[derive(Debug, Default)]
pub struct Summary {
    /// These are the names and paths that may lead to other files.
    pub references: Vec<Reference>,
    /// The file configures these aliases for a bundler or a test runner.
    pub aliases: Vec<Alias>,
    /// This says how the file is used.
    pub role: Role,
    /// This says whether the file has a syntax that the parser rejects.
    pub is_unparsed: bool,
}

/// A `Role` says how a source file comes to be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// It does nothing until it is imported.
    #[default]
    Module,
    /// It does its work when it is run.
    Program,
    /// It declares types that the compiler applies to the whole project.
    Ambient,
}

/// A `Reference` is a name or a path, which may hold [`HOLE`]s.
#[derive(Debug)]
pub struct Reference {
    /// A path that code builds from its own folder starts with `./`.
    pub text: String,
    /// It starts at this byte of the file.
    pub offset: usize,
    /// This says what the code does with it.
    pub form: Form,
}

/// A `Form` says what code does with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// It imports the module.
    Module,
    /// It loads the address, in which a bare name is relative, as in HTML and CSS.
    Address,
    /// It imports what matches the glob, except what matches one of these.
    Glob { except: Arc<[String]> },
    /// It imports the files of the folder whose paths match `filter`, as `require.context` does.
    Context { is_deep: bool, filter: String },
    /// It lists the folder, or the files that match the glob.
    Listing,
    /// It gives the path or glob to a setting that takes entry points.
    Entry,
    /// It gives the path to a setting that takes folders.
    Folder,
    /// It builds the path.
    Built,
    /// It holds the path as a string.
    Written,
}

/// An `Alias` makes the names that match `name` stand for `target`. Both may hold one [`HOLE`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// Imports use this name.
    pub name: String,
    /// They get this path.
    pub target: String,
}

impl Summary {
    /// Adds a reference.
    pub fn add(&mut self, form: Form, text: impl Into<String>, offset: usize) {
        let text = text.into();
        if text.len() > MAX_PATH_BYTES {
            return;
        }
        if self.references.len() == MAX_REFERENCES {
            self.is_unparsed = true;
            return;
        }

        self.references.push(Reference { text, offset, form });
    }

    /// Adds what a part of the file says. The part starts at byte `start`.
    pub fn absorb(&mut self, part: Self, start: usize) {
        for reference in part.references {
            self.add(reference.form, reference.text, start + reference.offset);
        }
        self.is_unparsed |= part.is_unparsed;
    }

    /// Returns the references of one form.
    pub fn of_form(&self, form: Form) -> impl Iterator<Item = &Reference> {
        self.references.iter().filter(move |it| it.form == form)
    }

    /// Returns whether the file imports a name whose start only running it would give.
    pub fn is_loader(&self) -> bool {
        self.of_form(Form::Module)
            .any(|it| it.text.starts_with(HOLE))
    }
}

impl Alias {
    /// Returns the aliases by which `name`, and each path below it, stand for `target`.
    pub fn with_subpaths(name: &str, target: &str) -> [Self; 2] {
        let name = name.trim_end_matches(['/', '$']);
        [
            Self::new(name, target),
            Self::new(&format!("{name}/{HOLE}"), &format!("{target}/{HOLE}")),
        ]
    }

    /// Returns the aliases that a regular expression such as `^@/(.*)$` gives, with `$1` in `target`.
    pub fn from_regex(regex: &str, target: &str) -> Vec<Self> {
        let name = regex
            .trim_start_matches('^')
            .replace("(.*?)", HOLE)
            .replace("(.*)", HOLE)
            .replace("(.+)", HOLE)
            .replace('\\', "");
        let target = target.replace("<rootDir>", ".").replace("$1", HOLE);

        if name.contains(HOLE) {
            return vec![Self::new(name.trim_end_matches('$'), &target)];
        }
        Self::with_subpaths(&name, &target).into()
    }

    /// Makes an alias for exactly the names that match `name`.
    pub fn new(name: &str, target: &str) -> Self {
        Self {
            name: name.to_owned(),
            target: target.to_owned(),
        }
    }

    /// Returns what `specifier` stands for, if this alias applies to it.
    pub fn apply(&self, specifier: &str) -> Option<String> {
        let Some((start, end)) = self.name.split_once(HOLE) else {
            return (self.name == specifier).then(|| self.target.clone());
        };
        let middle = specifier.strip_prefix(start)?.strip_suffix(end)?;
        Some(self.target.replace(HOLE, middle))
    }
}
