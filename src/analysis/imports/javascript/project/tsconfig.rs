//! Reads `tsconfig.json` and `jsconfig.json`, with the configurations that they extend.

use anyhow::Result;
use foldhash::HashSet;
use jsonc_parser::ast::Object;

use super::json;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::imports::javascript::paths::join;
use crate::analysis::imports::javascript::summary::{Alias, HOLE};
use crate::analysis::versions::parse_json;
use crate::fs::path::RepoPath;

/// One configuration is read with at most this many that it extends.
const MAX_EXTENDED: usize = 16;

/// A `TsConfig` holds the options that decide where a module is. Its paths start at the root.
#[derive(Debug, Default)]
pub struct TsConfig {
    base_url: Option<RepoPath>,
    /// These are `paths`, with the folder of the configuration that sets them.
    paths: Option<(RepoPath, Vec<Alias>)>,
    /// The compiler writes to this folder.
    pub out_dir: Option<RepoPath>,
    /// It mirrors this folder there.
    pub root_dir: Option<RepoPath>,
    /// It extends or references these files itself, each of which is named at an offset.
    pub needed: Vec<(FileId, usize)>,
    /// This says whether it includes files that are outside its own folder.
    pub reaches_out: bool,
}

/// Returns whether a file of this name configures TypeScript.
pub fn is_tsconfig(name: &str) -> bool {
    name.ends_with(".json") && (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
}

impl TsConfig {
    /// Reads the configuration `id`. `locate` finds the file that an `extends` in a folder names.
    pub fn read(
        files: &FileSet<'_>,
        id: FileId,
        locate: impl Fn(&RepoPath, &str) -> Option<FileId>,
    ) -> Result<Self> {
        let own_folder = files.path(id).parent();
        let mut config = Self::default();
        let mut seen = HashSet::default();
        let mut pending = vec![id];

        // The first file that sets an option wins, so the last of several bases is read first.
        while let Some(next) = pending.pop() {
            if seen.len() > MAX_EXTENDED || !seen.insert(next) {
                continue;
            }
            let text = files.text(next)?.unwrap_or_default();
            let Some(root) = parse_json(&text) else {
                continue;
            };

            let folder = files.path(next).parent();
            let bases = json::strings_at(&root, "extends");
            pending.extend(bases.iter().filter_map(|base| locate(&folder, &base.text)));
            if next == id {
                for name in bases.iter().chain(&json::strings_at(&root, "references")) {
                    let found = locate(&folder, &name.text).filter(|&found| found != id);
                    config
                        .needed
                        .extend(found.map(|found| (found, name.offset)));
                }
                let included = json::strings_at(&root, "include");
                config.reaches_out = included.iter().any(|path| path.text.starts_with("../"));
            }
            if let Some(options) = root.get_object("compilerOptions") {
                config.inherit(options, &folder, &own_folder);
            }
        }
        Ok(config)
    }

    /// Takes from `options`, which are written in `folder`, those that are not yet set.
    fn inherit(&mut self, options: &Object<'_>, folder: &RepoPath, own_folder: &RepoPath) {
        let expand = |path: &str| {
            path.replace(
                "${configDir}",
                &format!("./{}", own_folder.relative_to(folder)),
            )
        };
        let folder_at = |key| join(folder, &expand(&json::text(options, key)?));

        self.base_url = self.base_url.take().or_else(|| folder_at("baseUrl"));
        self.out_dir = self.out_dir.take().or_else(|| folder_at("outDir"));
        self.root_dir = self.root_dir.take().or_else(|| folder_at("rootDir"));

        if self.paths.is_none() && options.get("paths").is_some() {
            let pairs = json::pairs_at(options, "paths").into_iter();
            let aliases = pairs.map(|(name, target)| Alias::new(&name, &expand(&target.text)));
            self.paths = Some((folder.clone(), aliases.collect()));
        }
    }

    /// Returns the aliases, each with the folder at which its target starts.
    pub fn aliases(&self) -> Vec<(RepoPath, Alias)> {
        let mut aliases = Vec::new();
        if let Some((folder, paths)) = &self.paths {
            let base = self.base_url.as_ref().unwrap_or(folder);
            aliases.extend(paths.iter().map(|alias| (base.clone(), alias.clone())));
        }
        if let Some(base) = &self.base_url {
            aliases.push((base.clone(), Alias::new(HOLE, HOLE)));
        }
        aliases
    }
}
