//! Finds the files that a path means, when it lacks an extension or names what a build writes.

use foldhash::HashMap;

use super::listed_modules::ListedModules;
use super::paths::{join, module_stem};
use super::project::Project;
use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;

/// React Native picks among files such as `Button.ios.tsx` and `Button.web.tsx`.
const PLATFORMS: [&str; 6] = ["ios", "android", "native", "web", "windows", "macos"];

/// tshy builds a file such as `path-cjs.cts` in place of `path.ts`, for one of these.
const DIALECTS: [&str; 4] = ["cjs", "browser", "deno", "workerd"];

/// Builds usually write to these folders, or to one of them inside another.
const BUILD_FOLDERS: [&str; 16] = [
    "dist", "build", "lib", "out", "output", "bin", "bundle", "compiled", "esm", "cjs", "es",
    "umd", "commonjs", "module", "types", "typings",
];

/// Builds usually read these folders of a package.
pub const SOURCE_FOLDERS: [&str; 5] = ["src", "source", "lib", "src/lib", ""];

/// `Modules` finds a tree's modules by their paths without extensions.
pub struct Modules<'a> {
    /// These are the tree's files.
    pub files: &'a FileSet<'a>,
    /// These are its packages and configurations.
    pub project: &'a Project,
    /// These are the modules that its data files list.
    pub listed: ListedModules,
    by_stem: HashMap<String, Vec<FileId>>,
    /// This has each stem under its last name, and an index file's under its folder's name.
    stems_by_name: HashMap<String, Vec<RepoPath>>,
    /// This has the path that each symbolic link leads to.
    link_targets: HashMap<RepoPath, RepoPath>,
}

impl<'a> Modules<'a> {
    /// Indexes the modules among `files`.
    pub fn new(files: &'a FileSet<'a>, project: &'a Project) -> anyhow::Result<Self> {
        let mut by_stem: HashMap<String, Vec<FileId>> = HashMap::default();
        let mut link_targets = HashMap::default();
        for id in files.ids() {
            let path = files.path(id);
            if files.file(id).is_link
                && let Some(target) = files.text(id)?
                && let Some(target) = join(&path.parent(), &target)
            {
                link_targets.insert(path.clone(), target);
            }

            let text = path.text();
            let Some(stem) = module_stem(&text) else {
                continue;
            };
            by_stem.entry(stem.to_owned()).or_default().push(id);
            if let Some(shared) = stem_for_all_platforms(stem, &text) {
                by_stem.entry(shared.to_owned()).or_default().push(id);
            }
        }

        let mut stems_by_name: HashMap<String, Vec<RepoPath>> = HashMap::default();
        let mut stems: Vec<&String> = by_stem.keys().collect();
        stems.sort_unstable();
        for stem in stems {
            let stem = stem.strip_suffix("/index").unwrap_or(stem);
            let namesakes = stems_by_name.entry(last_name(stem));
            namesakes.or_default().push(RepoPath::new(stem));
        }

        Ok(Self {
            files,
            project,
            listed: ListedModules::default(),
            by_stem,
            stems_by_name,
            link_targets,
        })
    }

    /// Returns the files that an import of `path` may get. Which one it gets depends on the tool.
    pub fn at(&self, path: &RepoPath) -> Vec<FileId> {
        let found = self.stored_at(path);
        if !found.is_empty() || self.link_targets.is_empty() {
            return found;
        }

        let through_link = path.ancestors().find_map(|folder| {
            let target = self.link_targets.get(&folder)?;
            moved(path, &folder, target)
        });
        through_link.map_or(found, |real| self.stored_at(&real))
    }

    /// Works like [`Self::at`], but adds the sources of `path` if a build writes it.
    pub fn at_or_built_into(&self, path: &RepoPath) -> Vec<FileId> {
        let mut found = self.at(path);
        let is_in_dist = path.folders().any(|name| name == b"dist");
        if !found.is_empty() && !is_in_dist {
            return found;
        }

        let sources = self.source_paths(path);
        // A bundle's name may say more than its source's, as in `cart.esm.min.js`.
        let plain = sources
            .iter()
            .map(|it| it.parent().join(it.stem().as_bytes()));
        let mut candidates = sources.iter().cloned().chain(plain).map(|it| self.at(&it));
        found.extend(candidates.find(|it| !it.is_empty()).unwrap_or_default());
        found
    }

    /// Returns the stylesheets that Sass or Less finds at `path`, which may lack its extension.
    pub fn stylesheets_at(&self, path: &RepoPath) -> Vec<FileId> {
        let name = path.name();
        let stems = [
            format!("{name}"),
            format!("_{name}"),
            format!("{name}/_index"),
            format!("{name}/index"),
        ];
        let extensions: &[&str] = match &*path.lower_extension() {
            "scss" | "sass" | "less" | "css" => &[""],
            "" => &[".scss", ".sass", ".less", ".css"],
            _ => &[".scss"],
        };

        let folder = path.parent();
        let names = stems
            .iter()
            .flat_map(|stem| extensions.iter().map(move |end| format!("{stem}{end}")));
        names
            .filter_map(|name| self.files.find(&folder.join(name.as_bytes())))
            .collect()
    }

    /// Returns where the source of `path` may be, if a build writes it. The likeliest comes first.
    pub fn source_paths(&self, path: &RepoPath) -> Vec<RepoPath> {
        let mut sources = Vec::new();
        for output in path.ancestors() {
            let folders = self.project.sources_of(&output).iter();
            sources.extend(folders.filter_map(|folder| moved(path, &output, folder)));
        }

        let text = path.text();
        let names: Vec<&str> = text.split('/').collect();
        let package = self.project.package_folder(&path.parent());
        let depth = if package.is_root() {
            0
        } else {
            package.components().count()
        };
        let Some(first) = (depth..names.len()).find(|&index| is_build_folder(names[index])) else {
            return sources;
        };

        let owner = RepoPath::new(names[..first].join("/"));
        let count = names[first..]
            .iter()
            .take_while(|name| is_build_folder(name))
            .count();
        for skipped in 1..=count {
            let rest = names[first + skipped..].join("/");
            for folder in SOURCE_FOLDERS {
                // Only a package is built from the folder that holds its output.
                if !folder.is_empty() || owner == package {
                    sources.extend(join(&owner, &format!("{folder}/{rest}")));
                }
            }
        }
        sources
    }

    /// Returns the paths in `folder`, without extensions, of the modules that end with `tail`.
    ///
    /// Letter case is ignored, as it is on the disks of most laptops.
    pub fn ending_with(&self, tail: &str, folder: &RepoPath) -> Vec<RepoPath> {
        let tail = module_stem(tail).unwrap_or(tail);
        let tail = tail.strip_suffix("/index").unwrap_or(tail);

        let namesakes = self
            .stems_by_name
            .get(&last_name(tail))
            .into_iter()
            .flatten();
        let matching = namesakes.filter(|stem| stem.ends_with(tail) && stem.is_below(folder));
        matching.cloned().collect()
    }

    fn stored_at(&self, path: &RepoPath) -> Vec<FileId> {
        let text = path.text();
        let with_stem = |stem: &str| self.by_stem.get(stem).into_iter().flatten().copied();
        let exact = self.files.find(path);

        let mut found = Vec::from_iter(exact);
        found.extend(with_stem(&text));
        found.extend(with_stem(&path.join(b"index").text()));

        if let Some(stem) = module_stem(&text) {
            // `cart.js` is also how TypeScript names `cart.ts` and `cart.d.ts`.
            let is_typed = |id| self.files.path(id).lower_extension().contains("ts");
            let is_meant = |&id: &FileId| exact.is_none() || (text.ends_with("js") && is_typed(id));
            found.extend(with_stem(stem).filter(is_meant));
        } else if found.is_empty() {
            let data = [format!("{text}.json"), format!("{text}/index.json")];
            found.extend(
                data.iter()
                    .filter_map(|it| self.files.find(&RepoPath::new(it))),
            );
        }
        found
    }
}

/// Returns where `path`, which is at or below `from`, would be if `from` were `to`.
fn moved(path: &RepoPath, from: &RepoPath, to: &RepoPath) -> Option<RepoPath> {
    join(to, &path.strip_folder(from).unwrap_or_default().text())
}

/// Returns the stem that imports use, if the module at `path` serves only one platform.
fn stem_for_all_platforms<'s>(stem: &'s str, path: &str) -> Option<&'s str> {
    let (separator, names) = if path.ends_with(".cts") || path.ends_with(".mts") {
        ('-', &DIALECTS[..])
    } else {
        ('.', &PLATFORMS[..])
    };
    let (shared, platform) = stem.rsplit_once(separator)?;
    names.contains(&platform).then_some(shared)
}

fn is_build_folder(name: &str) -> bool {
    BUILD_FOLDERS.contains(&name.trim_start_matches('.')) || name.starts_with("dist-")
}

/// Returns the last name of `path`, in lower case.
fn last_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase()
}
