//! Links a package's manifest to the files that it runs, exports and ships.

use super::linker::Linker;
use super::modules::Modules;
use super::paths::{is_module, join};
use super::patterns::is_glob;
use super::project::{Package, Written};
use super::resolver::first_found;
use super::search::Start;
use super::summary::HOLE;
use crate::analysis::file_set::FileId;
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

const EVERYTHING: &str = "./*";

/// A bundle whose name matches no source is usually built from one of these.
const USUAL_MAINS: [&str; 4] = ["src/index", "src/main", "index", "lib/index"];
const USUAL_BINS: [&str; 4] = ["src/cli", "src/bin", "src/index", "src/main"];

/// These commands run or build the files that they are given, so their globs count.
const RUNNERS: [&str; 16] = [
    "node",
    "tsx",
    "ts-node",
    "bun",
    "deno",
    "nodemon",
    "mocha",
    "ava",
    "tap",
    "tape",
    "esbuild",
    "tsup",
    "tsdown",
    "rollup",
    "parcel",
    "cucumber-js",
];

/// These commands do not use the files that they are given.
const NON_USERS: [&str; 9] = [
    "eslint",
    "prettier",
    "biome",
    "oxlint",
    "oxfmt",
    "stylelint",
    "rm",
    "rimraf",
    "echo",
];

/// Returns the links from the manifest of `package`.
pub fn of(package: &Package, modules: &Modules<'_>) -> Vec<Link> {
    let mut entries = Entries {
        package,
        modules,
        linker: Linker::new(modules, package.manifest),
    };

    entries.link_main();
    for bin in &package.bins {
        if !entries.link_file(bin) {
            entries.link_usual(&USUAL_BINS);
        }
    }
    entries.link_subpaths();
    entries.link_shipped();

    for setting in &package.tool_settings {
        if setting.text.contains('/') && !is_glob(&setting.text) {
            entries.link_word(&setting.text, setting.offset);
        }
    }
    for script in &package.scripts {
        entries.link_script(script);
    }
    entries.linker.links
}

struct Entries<'a> {
    package: &'a Package,
    modules: &'a Modules<'a>,
    linker: Linker<'a>,
}

impl Entries<'_> {
    fn link_main(&mut self) {
        let package = self.package;
        let exported = package.exports.iter().filter(|(name, _)| name == ".");
        let mains: Vec<_> = package
            .mains
            .iter()
            .chain(exported.map(|(_, it)| it))
            .collect();

        let mut has_source = false;
        for main in &mains {
            has_source |= self.link_file(main) && !main.text.ends_with(".d.ts");
        }

        if mains.is_empty() {
            // Node's default is `index.js`, and most other tools' is `src/index`.
            self.link_usual(&["index"]);
            self.link_usual(&["src/index"]);
        } else if !has_source {
            self.link_usual(&USUAL_MAINS);
        }
    }

    fn link_subpaths(&mut self) {
        for (name, target) in &self.package.exports {
            if !target.text.contains(HOLE) {
                if name != "." && !self.link_file(target) {
                    self.link_usual(&[&format!("src/{name}")]);
                }
            } else if self.package.is_published {
                // Every importer of a private package is in the tree, and has a link of its own.
                self.link_wildcard(name, target);
            }
        }
    }

    fn link_wildcard(&mut self, name: &str, target: &Written) {
        if target.text == EVERYTHING && !self.package.files.is_empty() {
            return;
        }
        let pattern = target.text.replace(".d.ts", ".js");
        let found = self.linker.search.holes(&pattern, true, Start::Path);

        // `./*` opens the package up, but declares no file in particular.
        let kind = if name == EVERYTHING {
            LinkKind::Shipped
        } else {
            LinkKind::Entry
        };
        self.linker.link(found, kind, Some(target.offset));
    }

    /// Links what a published package ships, except code that other projects cannot import.
    fn link_shipped(&mut self) {
        let package = self.package;
        if !package.is_published {
            return;
        }

        let exports_all = package.exports.iter().any(|(_, it)| it.text == EVERYTHING);
        let is_open = exports_all || (package.exports.is_empty() && package.bins.is_empty());
        let mut code_folders = vec![package.folder.join(b"src"), package.folder.join(b"lib")];
        for link in &self.linker.links {
            code_folders.push(self.modules.files.path(link.to).parent());
        }
        code_folders.retain(|folder| *folder != package.folder);
        code_folders.sort();
        code_folders.dedup();

        for pattern in package.files.iter().filter(|it| !it.text.starts_with('!')) {
            let mut found = self.shipped_by(&pattern.text);
            found.retain(|&id| {
                let path = self.modules.files.path(id);
                is_open || !is_module(path) || !code_folders.iter().any(|it| path.is_below(it))
            });
            self.linker
                .link(found, LinkKind::Shipped, Some(pattern.offset));
        }
    }

    fn shipped_by(&mut self, pattern: &str) -> Vec<FileId> {
        let files = self.modules.files;
        let fixed = pattern.split(['*', '{']).next().unwrap_or_default();
        let Some(path) = join(&self.package.folder, fixed) else {
            return Vec::new();
        };
        if !is_glob(pattern) {
            return files
                .find(&path)
                .into_iter()
                .chain(files.below(&path))
                .collect();
        }

        // The sources of what is built are not themselves shipped.
        let mut found = self.linker.search.glob(pattern, Start::Path);
        found.retain(|&id| files.path(id).bytes().starts_with(path.bytes()));
        found
    }

    fn link_script(&mut self, script: &Written) {
        let mut folder = String::new();
        let mut start = script.offset;
        for command in script.text.split(['&', '|', ';']) {
            let words = words(command, start);
            start += command.len() + 1;

            let has = |names: &[&str]| words.iter().any(|(word, _)| names.contains(word));
            if let [("cd", _), (target, _)] = words[..] {
                folder = format!("{folder}{target}/");
                continue;
            }
            if has(&NON_USERS) {
                continue;
            }

            let is_run = has(&RUNNERS);
            let mut previous = "";
            for &(word, offset) in &words {
                let is_path = is_module(&RepoPath::new(word)) || (is_run && word.contains('/'));
                let is_node_argument = matches!(previous, "node" | "tsx" | "ts-node" | "nodemon");
                let is_idle_glob = is_glob(word) && (!is_run || previous.starts_with("--"));
                if (is_path || is_node_argument) && (!is_idle_glob || previous == "--test") {
                    self.link_word(&format!("{folder}{word}"), offset);
                }
                previous = word;
            }
        }
    }

    fn link_word(&mut self, word: &str, offset: usize) {
        let found = if is_glob(word) || word.starts_with('<') {
            self.linker.search.entries(word)
        } else {
            self.files_at(word)
        };
        self.linker.link(found, LinkKind::Entry, Some(offset));
    }

    /// Links the file at `path`, or its source, and returns whether there is one.
    fn link_file(&mut self, path: &Written) -> bool {
        let found = self.files_at(&path.text);
        let is_found = !found.is_empty();
        self.linker.link(found, LinkKind::Entry, Some(path.offset));
        is_found
    }

    fn link_usual(&mut self, paths: &[&str]) {
        let found = first_found(paths, |path| self.files_at(path));
        self.linker.link(found, LinkKind::Entry, None);
    }

    fn files_at(&self, path: &str) -> Vec<FileId> {
        first_found(join(&self.package.folder, path), |path| {
            self.modules.at_or_built_into(&path)
        })
    }
}

/// Returns the words of a command that starts at byte `start`, each with its offset.
fn words(command: &str, mut start: usize) -> Vec<(&str, usize)> {
    let mut words = Vec::new();
    for word in command.split([' ', '"', '\'', '=']) {
        if !word.is_empty() {
            words.push((word, start));
        }
        start += word.len() + 1;
    }
    words
}
