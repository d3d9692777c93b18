//! Reads `pyproject.toml`, `setup.cfg` and `setup.py`: the roots, the entries, and what is shipped.

use std::collections::BTreeMap;

use anyhow::Result;
use toml_edit::{Document, Item, Value};

use super::mentions::{self, Form};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::imports::parsing::Written;
use crate::fs::path::RepoPath;

/// The manifests of one folder are read in this order.
const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

/// The strings below these keys are entry points.
const ENTRY_KEYS: [&str; 4] = ["scripts", "gui-scripts", "entry-points", "plugins"];

/// The strings below these keys are folders that hold the packages which are built.
const ROOT_KEYS: [&str; 6] = [
    "where",
    "from",
    "package-dir",
    "sources",
    "python-source",
    "module-root",
];

/// The strings below these keys name the packages and modules which are built.
const PACKAGE_KEYS: [&str; 5] = [
    "packages",
    "py-modules",
    "include",
    "only-include",
    "module-name",
];

/// These tools name a module to exempt it from a check, which does not use it.
const CHECKERS: [&str; 8] = [
    "mypy",
    "ruff",
    "coverage",
    "pyright",
    "pylint",
    "isort",
    "ty",
    "importlinter",
];

/// Build tools leave these folders out when they discover packages.
const UNSHIPPED_FOLDERS: [&str; 9] = [
    "tests",
    "test",
    "docs",
    "doc",
    "examples",
    "scripts",
    "tools",
    "benchmarks",
    "ci",
];

/// In `setup.py` and `setup.cfg`, a setting's value is looked for in this many bytes after its name.
const SETTING_BYTES: usize = 80;

/// A `Project` is a folder with a Python manifest.
pub struct Project {
    /// This is the first of the folder's manifests.
    pub manifest: FileId,
    pub folder: RepoPath,
    /// These folders inside the project hold its packages.
    pub roots: Vec<RepoPath>,
    /// These folders are on the search path only while tests run.
    pub test_roots: Vec<RepoPath>,
    /// These are the entry points, each as a dotted name with the manifest that declares it.
    pub entries: Vec<(FileId, Written)>,
    /// These are the other strings of `pyproject.toml`, which may name modules.
    pub settings: Vec<Written>,
    /// The manifests say how to build the project, so it can be installed.
    pub is_built: bool,
    /// The manifests give these names to the project and its packages.
    names: Vec<String>,
    is_private: bool,
    has_commands: bool,
}

/// Returns the projects among `files`.
pub fn find(files: &FileSet<'_>) -> Result<Vec<Project>> {
    let mut projects = BTreeMap::new();
    for name in MANIFESTS {
        for &id in files.named(name) {
            let Some(text) = files.text(id)? else {
                continue;
            };
            // Many a module and script is called `setup.py` too.
            if name == "setup.py" && !text.contains("setuptools") && !text.contains("distutils") {
                continue;
            }

            let folder = files.path(id).parent();
            let project = projects
                .entry(folder.clone())
                .or_insert_with(|| Project::new(id, folder));
            project.is_private |= text.contains("Private :: ");
            if name == "pyproject.toml" {
                project.read_pyproject(&text);
            } else {
                project.is_built |= name == "setup.py" || text.contains("[options");
                project.read_setup(id, &text);
            }
        }
    }

    let mut projects: Vec<Project> = projects.into_values().collect();
    for project in &mut projects {
        let Project { roots, folder, .. } = project;
        roots.retain(|root| root != folder && files.has_folder(root));
        roots.retain(|root| files.find_in(root, "__init__.py").is_none());
        roots.sort();
        roots.dedup();
    }
    Ok(projects)
}

impl Project {
    fn new(manifest: FileId, folder: RepoPath) -> Self {
        Self {
            manifest,
            roots: vec![folder.join(b"src")],
            folder,
            test_roots: Vec::new(),
            entries: Vec::new(),
            settings: Vec::new(),
            names: Vec::new(),
            is_built: false,
            is_private: false,
            has_commands: false,
        }
    }

    /// Returns the modules that are installed with the project, each with its path from its root.
    pub fn installed(&self, files: &FileSet<'_>) -> Vec<(FileId, RepoPath)> {
        let mut installed = Vec::new();
        for id in files.below(&self.folder) {
            let path = files.path(id);
            if !path.bytes().ends_with(b".py")
                && !path.bytes().ends_with(b".pyi")
                && !path.ends_with("py.typed")
            {
                continue;
            }

            if let Some(inside) = self.roots.iter().find_map(|root| path.strip_folder(root)) {
                installed.push((id, inside));
            } else if let Some(inside) = path.strip_folder(&self.folder)
                && self.installs_from_own_folder(files, &inside)
            {
                installed.push((id, inside));
            }
        }
        installed
    }

    fn installs_from_own_folder(&self, files: &FileSet<'_>, inside: &RepoPath) -> bool {
        let top = inside
            .folders()
            .next()
            .map_or_else(|| inside.clone(), RepoPath::new);
        let name = top.lower_stem();
        let is_package = files
            .find_in(&self.folder, &format!("{top}/__init__.py"))
            .is_some();
        self.names.contains(&name) || (is_package && !UNSHIPPED_FOLDERS.contains(&name.as_str()))
    }

    /// Returns whether other projects import the `installed` modules.
    ///
    /// A project with commands is an application, unless it publishes its types or its README
    /// shows how to import it.
    pub fn is_library(
        &self,
        files: &FileSet<'_>,
        installed: &[(FileId, RepoPath)],
    ) -> Result<bool> {
        if self.is_private {
            return Ok(false);
        }
        if (self.is_built && !self.has_commands)
            || installed.iter().any(|(_, path)| path.ends_with("py.typed"))
        {
            return Ok(true);
        }

        let tops = installed
            .iter()
            .filter_map(|(_, path)| path.components().next());
        let tops: foldhash::HashSet<String> = tops.map(|top| RepoPath::new(top).stem()).collect();
        let is_own = |name: &str| name.split('.').next().is_some_and(|top| tops.contains(top));
        for name in [
            "README.md",
            "README.rst",
            "README.txt",
            "README",
            "readme.md",
            "Readme.md",
        ] {
            if let Some(readme) = files.find_in(&self.folder, name)
                && let Some(text) = files.text(readme)?
                && mentions::find(&text, is_own)
                    .iter()
                    .any(|one| one.form == Form::Imported)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_pyproject(&mut self, text: &str) {
        let Ok(document) = Document::parse(text) else {
            // What cannot be read may still name modules, and may be a library.
            self.settings.push(Written::new(text, 0));
            self.is_built = true;
            return;
        };

        let setting = |keys: &[&str]| {
            keys.iter()
                .try_fold(document.as_item(), |item, key| item.get(key))
        };
        let is_off = |keys: &[&str]| setting(keys).and_then(Item::as_bool) == Some(false);
        self.is_private |=
            is_off(&["tool", "uv", "package"]) || is_off(&["tool", "poetry", "package-mode"]);
        self.is_built |=
            setting(&["build-system"]).is_some() || setting(&["tool", "setuptools"]).is_some();

        // The parser limits how deeply values nest.
        if let Ok(root) = document.as_item().clone().into_value() {
            self.read_value(&root, &mut Vec::new());
        }
    }

    fn read_value<'v>(&mut self, value: &'v Value, keys: &mut Vec<&'v str>) {
        match value {
            Value::String(string) => {
                let offset = string.span().map_or(0, |span| span.start + 1);
                self.read_string(keys, Written::new(string.value(), offset));
            }
            Value::Array(items) => items.iter().for_each(|item| self.read_value(item, keys)),
            Value::InlineTable(table) => {
                for (key, item) in table {
                    keys.push(key);
                    self.read_value(item, keys);
                    keys.pop();
                }
            }
            _ => {}
        }
    }

    fn read_string(&mut self, keys: &[&str], string: Written) {
        let is_under = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(key));
        let path = self.folder.join(string.text.as_bytes()).normalised();

        match keys {
            ["tool", tool, ..] if CHECKERS.contains(tool) && !is_under(&["plugins"]) => {}
            ["project", "name"] | ["tool", "poetry", "name"] => self.add_name(&string.text),
            ["project", key, ..] | ["tool", "poetry" | "flit", key, ..]
                if ENTRY_KEYS.contains(key) =>
            {
                self.has_commands |= key.ends_with("scripts") || is_under(&["console_scripts"]);
                let name = string.text.split([' ', '[']).next().unwrap_or_default();
                self.entries.push((
                    self.manifest,
                    Written::new(&name.replace(':', "."), string.offset),
                ));
            }
            [.., "pythonpath"] => self.test_roots.extend(path),
            _ if is_under(&ROOT_KEYS) => self.roots.extend(path),
            _ if is_under(&PACKAGE_KEYS) => {
                // Hatch lists each package by its path, as in `lib/kit`.
                if keys.contains(&"hatch") && keys.contains(&"packages") {
                    self.roots.extend(path.map(|path| path.parent()));
                }
                self.add_name(&string.text);
            }
            _ => self.settings.push(string),
        }
    }

    /// Reads `setup.py` or `setup.cfg`, which write the same settings in much the same way.
    fn read_setup(&mut self, id: FileId, text: &str) {
        self.has_commands |= text.contains("console_scripts") || text.contains("gui_scripts");
        for mention in mentions::find(text, |_| true) {
            if mention.form == Form::Object {
                self.entries
                    .push((id, Written::new(&mention.name, mention.offset)));
            }
        }

        let values = |setting: &str| {
            let start = text
                .find(setting)
                .map_or(text.len(), |at| at + setting.len());
            let end = text.floor_char_boundary(start + SETTING_BYTES);
            let words =
                text[start..end].split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
            words.filter(|word| !word.is_empty())
        };
        for setting in ["package_dir", "find_packages(", "where"] {
            let folder = values(setting)
                .next()
                .map(|word| self.folder.join(word.as_bytes()));
            self.roots
                .extend(folder.and_then(|folder| folder.normalised()));
        }
        for name in values("name").take(1).chain(values("py_modules")) {
            self.add_name(name);
        }
    }

    fn add_name(&mut self, name: &str) {
        let top = name.split(['.', '*', '/']).next().unwrap_or(name);
        self.names.push(top.to_lowercase().replace('-', "_"));
    }
}
