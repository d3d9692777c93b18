//! Follows Python's imports, its manifests' entry points, and the dotted names in any other file.

mod linker;
mod mentions;
mod modules;
mod project;
mod source;
#[cfg(test)]
mod tests;
mod tokens;

use anyhow::Result;
use foldhash::HashSet;

use self::linker::Linker;
use self::modules::{Importer, Modules, Search, path_of_name};
use self::project::Project;
use self::source::{Source, Work};
use super::found::Imports;
use super::parsing::{ParseCache, Parsed, files_ending_with, scripts_run_by};
use crate::analysis::conventions;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::language::is_media;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;
use crate::parallel;

/// Files with these extensions hold data, whose dotted words start nothing.
const DATA_EXTENSIONS: [&str; 9] = [
    "lock", "csv", "tsv", "jsonl", "map", "css", "scss", "po", "snap",
];

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {
    cache: ParseCache<Source>,
}

impl Reader {
    /// Reads the Python files and manifests among `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let module_files = files_ending_with(files, &[".py", ".pyi", ".pyx", ".pyw"]);
        if module_files.is_empty() {
            return Ok(Imports::default());
        }

        let mut source_files = scripts_run_by(files, &["python", "uv run"])?;
        source_files.extend(&module_files);
        source_files.sort_unstable();
        let parsed = self.cache.parse(files, &source_files, Source::parse)?;

        let projects = project::find(files)?;
        let modules = Modules::new(
            files,
            &module_files,
            &declared_roots(files, &projects, &parsed),
        );
        let tree = PythonTree {
            files,
            modules: &modules,
            parsed: &parsed,
            script_folders: script_folders(files, &parsed),
            walkers: parsed
                .sources
                .iter()
                .filter_map(|(_, source)| source.walkers())
                .flatten()
                .collect(),
        };

        let mut imports = Imports::default();
        let all: Vec<FileId> = files.ids().collect();
        imports.links = parallel::try_map(&all, |&id| tree.links_of(id))?.concat();
        for project in &projects {
            imports.links.extend(tree.links_of_project(project)?);
        }

        let sources = parsed.sources.iter().map(|(id, _)| *id);
        imports.programs = sources.filter(|&id| tree.is_program(id)).collect();
        imports.unparsed.clone_from(&parsed.unread);
        Ok(imports)
    }
}

/// Returns the path, without an extension, of each module that `text` may import.
pub fn imported_paths(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for import in Source::parse(text).imports {
        paths.push(path_of_name(&import.module.text));
        paths.extend(import.members().map(|member| path_of_name(&member.text)));
    }
    paths
}

/// A `PythonTree` holds all that is known of the Python in one tree.
struct PythonTree<'a, 'r> {
    files: &'a FileSet<'r>,
    modules: &'a Modules<'a, 'r>,
    parsed: &'a Parsed<Source>,
    script_folders: HashSet<RepoPath>,
    /// These functions may load all the modules of a package that they are given.
    walkers: HashSet<&'a String>,
}

impl<'a, 'r> PythonTree<'a, 'r> {
    fn is_program(&self, id: FileId) -> bool {
        let path = self.files.path(id);
        match self.parsed.get(id).map(|source| source.work) {
            _ if path.ends_with("__main__.py") => true,
            Some(Work::Program) => true,
            Some(Work::Statements) => !self.modules.is_package(&path.parent()),
            Some(Work::None) | None => false,
        }
    }

    fn linker(&self, id: FileId) -> Linker<'a, 'r> {
        let has_script = || self.script_folders.contains(&self.files.path(id).parent());
        let search = match self.parsed.get(id) {
            Some(source) if source.edits_search_path => Search::Anywhere,
            Some(_) if has_script() => Search::OwnFolder,
            _ => Search::Usual,
        };
        Linker::new(
            self.files,
            self.modules,
            self.parsed,
            Importer { id, search },
        )
    }

    /// Returns the links from any one file to Python modules.
    fn links_of(&self, id: FileId) -> Result<Vec<Link>> {
        let mut linker = self.linker(id);
        if let Some(source) = self.parsed.get(id) {
            linker.link_source(source, &self.walkers);
            return Ok(linker.finish());
        }

        let path = self.files.path(id);
        if !conventions::is_markdown(path) {
            linker.link_data_package();
        }

        let is_data = is_media(path) || DATA_EXTENSIONS.contains(&path.lower_extension().as_str());
        if !is_data
            && !path.ends_with("pyproject.toml")
            && let Some(text) = self.files.text(id)?
            && !text.contains('\0')
        {
            linker.link_text(&text, 0);
        }
        Ok(linker.finish())
    }

    /// Returns the links from a project's manifests to its entries and to the modules that it ships.
    fn links_of_project(&self, project: &Project) -> Result<Vec<Link>> {
        let mut links = Vec::new();
        for (manifest, entry) in &project.entries {
            let mut linker = self.linker(*manifest);
            linker.link_entry(&entry.text, entry.offset);
            links.extend(linker.finish());
        }

        let mut linker = self.linker(project.manifest);
        for setting in &project.settings {
            linker.link_text(&setting.text, setting.offset);
        }
        links.extend(linker.finish());

        let installed = project.installed(self.files);
        let is_library = project.is_library(self.files, &installed)?;
        for (to, path) in installed {
            let depth = path.folders().count();
            let kind = match &*path.name() {
                "__main__.py" if depth == 1 => LinkKind::Entry,
                "py.typed" => LinkKind::Entry,
                "__init__.py" if depth == 1 && (is_library || project.is_built) => LinkKind::Entry,
                _ if is_library && is_public(&path) => LinkKind::Shipped,
                _ => continue,
            };
            links.push(Link {
                from: project.manifest,
                to,
                kind,
                offset: None,
            });
        }
        Ok(links)
    }
}

/// Returns whether no name in the path of a module starts with the underscore that marks it private.
fn is_public(path: &RepoPath) -> bool {
    path.components()
        .all(|name| !name.starts_with(b"_") || name.starts_with(b"__"))
}

/// Returns the folders that hold a script which is started by its path.
fn script_folders(files: &FileSet<'_>, parsed: &Parsed<Source>) -> HashSet<RepoPath> {
    let programs = parsed
        .sources
        .iter()
        .filter(|(_, source)| source.work == Work::Program);
    programs.map(|(id, _)| files.path(*id).parent()).collect()
}

/// Returns the folders that manifests, or edits of `sys.path`, put on the search path.
fn declared_roots(
    files: &FileSet<'_>,
    projects: &[Project],
    parsed: &Parsed<Source>,
) -> HashSet<RepoPath> {
    let mut roots = HashSet::default();
    roots.insert(RepoPath::new("src"));
    for project in projects {
        roots.insert(project.folder.clone());
        roots.extend(project.roots.iter().chain(&project.test_roots).cloned());
    }

    // An edit builds its path from the file's own, so each folder above may be where it starts.
    for (id, source) in &parsed.sources {
        for added in &source.search_paths {
            let bases = files
                .path(*id)
                .folders()
                .map(RepoPath::new)
                .chain([RepoPath::default()]);
            let folders = bases.filter_map(|base| base.join(added.as_bytes()).normalised());
            roots.extend(folders.filter(|folder| files.has_folder(folder)));
        }
    }
    roots
}
