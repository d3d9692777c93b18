//! Finds the files that a tool loads by convention, going by the data in `rules/frameworks/`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use super::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;
use crate::parallel;

/// The more particular conventions come first, because the report names the first that applies.
const DATA: [&str; 4] = [
    include_str!("../../rules/frameworks/javascript.toml"),
    include_str!("../../rules/frameworks/python.toml"),
    include_str!("../../rules/frameworks/others.toml"),
    include_str!("../../rules/frameworks/general.toml"),
];

/// The files of these names describe a package, and list the packages that it depends on.
pub const MANIFESTS: [&str; 13] = [
    "package.json",
    "deno.json",
    "deno.jsonc",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "Pipfile",
    "Cargo.toml",
    "go.mod",
    "Gemfile",
    "composer.json",
    "pubspec.yaml",
];

static FRAMEWORKS: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    let parse = |data| toml_edit::de::from_str::<Frameworks>(data).expect("the tests load them");
    let files = DATA.into_iter().map(parse);
    files.flat_map(|file| file.framework).collect()
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Frameworks {
    #[serde(default)]
    framework: Vec<Framework>,
}

/// A `Framework` is one convention of one tool. `rules/frameworks/README.md` describes each field.
#[derive(Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Framework {
    name: String,
    evidence: Option<String>,
    marks: Vec<String>,
    dependencies: Vec<String>,
    loads: Vec<String>,
    may_load: Vec<String>,
    holding: Vec<String>,
}

/// A `Loading` says that a tool takes a file by its name or its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// This tool loads the file.
    Always(&'static Framework),
    /// This tool loads the file if something asks for it.
    OnDemand(&'static Framework),
}

/// Returns what loads each of `files` that some convention covers.
pub fn find_loaded(files: &FileSet<'_>) -> Result<HashMap<FileId, Loading>> {
    let signs = Signs::read(files)?;
    let frameworks: &'static [Framework] = &FRAMEWORKS;
    let by_framework = parallel::try_map(frameworks, |framework| {
        framework.find_loaded(files, &signs.folders_of(framework))
    })?;

    let mut loaded = HashMap::default();
    for (id, loading) in by_framework.into_iter().flatten() {
        let first = loaded.entry(id).or_insert(loading);
        if let (Loading::OnDemand(_), Loading::Always(_)) = (*first, loading) {
            *first = loading;
        }
    }
    Ok(loaded)
}

impl Framework {
    /// Returns the evidence for a file that the convention covers. `verb` is such as "may load".
    pub fn evidence(&self, verb: &str) -> String {
        match &self.evidence {
            Some(evidence) => evidence.clone(),
            None => format!("{} {verb} it", self.name),
        }
    }

    /// Returns the files that the convention covers, given the `folders` in which it holds.
    fn find_loaded(
        &'static self,
        files: &FileSet<'_>,
        folders: &BTreeSet<RepoPath>,
    ) -> Result<Vec<(FileId, Loading)>> {
        let mut loaded = Vec::new();
        if folders.is_empty() {
            return Ok(loaded);
        }
        let always = compile(&self.loads);
        let on_demand = compile(&self.may_load);

        for folder in folders {
            for id in files.below(folder) {
                let inside = files.path(id).strip_folder(folder).unwrap_or_default();
                let loading = if always.is_match(inside.as_path()) {
                    Loading::Always(self)
                } else if on_demand.is_match(inside.as_path()) {
                    Loading::OnDemand(self)
                } else {
                    continue;
                };

                if self.fits_text(files, id)? {
                    loaded.push((id, loading));
                }
            }
        }
        Ok(loaded)
    }

    fn fits_text(&self, files: &FileSet<'_>, id: FileId) -> Result<bool> {
        if self.holding.is_empty() {
            return Ok(true);
        }
        let text = files.text(id)?.unwrap_or_default();
        Ok(self.holding.iter().any(|wanted| text.contains(wanted)))
    }
}

fn compile(globs: &[String]) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = GlobBuilder::new(glob)
            .literal_separator(true)
            .case_insensitive(true)
            .empty_alternates(true)
            .build();
        set.add(glob.expect("the tests compile every glob"));
    }
    set.build().expect("the tests compile every glob")
}

/// `Signs` holds what can show that a tool is used in some folder.
#[derive(Debug)]
struct Signs {
    /// This holds each name of a file or folder, with each folder that has it, sorted.
    names: Vec<(String, RepoPath)>,
    /// This holds the folder of each manifest, with the words of that manifest in lower case.
    manifests: Vec<(RepoPath, HashSet<String>)>,
}

impl Signs {
    fn read(files: &FileSet<'_>) -> Result<Self> {
        let paths = files.ids().map(|id| files.path(id).clone());
        let entries = paths.chain(files.folders().iter().cloned());
        let mut names: Vec<_> = entries
            .map(|path| (path.name().into_owned(), path.parent()))
            .collect();
        names.sort_unstable();

        let mut manifests = Vec::new();
        for &id in MANIFESTS.iter().flat_map(|name| files.named(name)) {
            let text = files.text(id)?.unwrap_or_default();
            let words = text.split(|c: char| !c.is_alphanumeric() && !"@/._-".contains(c));
            let words = words.map(str::to_lowercase).collect();
            manifests.push((files.path(id).parent(), words));
        }
        Ok(Self { names, manifests })
    }

    /// Returns the folders in which the convention of `framework` holds.
    fn folders_of(&self, framework: &Framework) -> BTreeSet<RepoPath> {
        if framework.marks.is_empty() && framework.dependencies.is_empty() {
            return BTreeSet::from([RepoPath::default()]);
        }

        let mut folders = BTreeSet::new();
        for mark in &framework.marks {
            folders.extend(self.folders_with(mark).cloned());
        }
        for dependency in &framework.dependencies {
            let dependency = dependency.to_lowercase();
            for (folder, words) in &self.manifests {
                if words.contains(&dependency) {
                    folders.insert(folder.clone());
                }
            }
        }
        folders
    }

    fn folders_with<'s>(&'s self, mark: &'s str) -> impl Iterator<Item = &'s RepoPath> {
        let wildcard = mark.split_once('*');
        let start = wildcard.map_or(mark, |(start, _)| start);
        let is_mark = move |name: &str| match wildcard {
            Some((_, end)) => name[start.len()..].ends_with(end),
            None => name == mark,
        };

        let first = self.names.partition_point(|(name, _)| &**name < start);
        self.names[first..]
            .iter()
            .take_while(move |(name, _)| name.starts_with(start))
            .filter(move |(name, _)| is_mark(name))
            .map(|(_, folder)| folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the paths that `framework` loads among `files`, with a `?` for those on demand.
    fn loaded(framework: &str, files: &[(&str, &str)]) -> Vec<String> {
        let framework: &Framework = Box::leak(toml_edit::de::from_str(framework).unwrap());
        let files = FileSet::sample(files);
        let folders = Signs::read(&files).unwrap().folders_of(framework);

        let found = framework.find_loaded(&files, &folders).unwrap();
        let described = found.into_iter().map(|(id, loading)| match loading {
            Loading::Always(_) => files.path(id).to_string(),
            Loading::OnDemand(_) => format!("{}?", files.path(id)),
        });
        described.collect()
    }

    #[test]
    fn every_convention_has_a_name_and_globs_that_compile() {
        for framework in FRAMEWORKS.iter() {
            let globs = compile(&framework.loads).len() + compile(&framework.may_load).len();
            assert!(!framework.name.is_empty() && globs > 0, "{framework:?}");
        }
    }

    #[test]
    fn a_convention_holds_only_beside_a_mark_or_a_manifest_that_names_the_tool() {
        let framework = r#"
            marks = ["kit.config.*"]
            dependencies = ["kit"]
            loads = ["{src/,}pages/*"]
            may-load = ["public/**"]
        "#;
        let files = [
            ("a/kit.config.ts", ""),
            ("a/Pages/home.ts", ""),
            ("a/pages/parts/menu.ts", ""),
            ("a/public/art/logo.png", ""),
            ("b/package.json", r#"{"dependencies": {"kit": "1"}}"#),
            ("b/src/pages/home.ts", ""),
            ("c/package.json", r#"{"dependencies": {"kit-icons": "1"}}"#),
            ("c/pages/home.ts", ""),
        ];

        assert_eq!(
            loaded(framework, &files),
            [
                "a/Pages/home.ts",
                "a/public/art/logo.png?",
                "b/src/pages/home.ts"
            ]
        );
    }

    #[test]
    fn a_convention_can_ask_for_a_text() {
        let framework = "loads = ['**/*.py']\nholding = ['revision =']";
        let files = [("db/one.py", "revision = 1"), ("db/two.py", "")];

        assert_eq!(loaded(framework, &files), ["db/one.py"]);
    }
}
