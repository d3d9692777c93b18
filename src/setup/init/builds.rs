//! This module finds how a project builds, and drafts the `[[build]]` tables.
//!
//! What it looks for is listed in `rules/builds.toml`.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use crate::config::{FILE, toml};
use crate::fs::path::{RepoPath, list_folder};
use crate::setup::summary::InstallSummary;
use crate::text;

/// A project in one of these folders is not the repository's product.
const SIDE_FOLDERS: [&str; 14] = [
    "docs",
    "doc",
    "examples",
    "example",
    "samples",
    "test",
    "tests",
    "fixtures",
    "templates",
    "vendor",
    "third_party",
    "node_modules",
    "fuzz",
    "archive",
];

const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

const EXAMPLE_TABLE: &str = r#"
# A push is blocked unless each of these commands passes on the pushed tree.
# [[build]]
# run = "make test"
"#;

/// Returns a table for each build that is found outside the `ignored` folders, or else an example.
pub fn draft(root: &Path, ignored: &[RepoPath], summary: &mut InstallSummary) -> String {
    warn_of_broken_manifest(root, summary);

    let builds = find_builds(root, ignored);
    if builds.is_empty() {
        summary.note(format!(
            "build: none found; add a [[build]] to {FILE} to have one run"
        ));
        return EXAMPLE_TABLE.to_owned();
    }

    for build in &builds {
        summary.note(build.describe());
    }
    let tables: Vec<String> = builds.iter().map(FoundBuild::to_table).collect();
    format!(
        "\n# A push is blocked unless this passes on the pushed tree.\n{}",
        tables.join("\n")
    )
}

#[derive(Debug)]
struct FoundBuild {
    /// The family is the kind of project, such as `cargo`.
    family: String,
    run: String,
    /// This glob starts at `dir`.
    paths: Option<String>,
    /// This is empty for the root.
    dir: String,
    /// This is the name of the file that showed the build.
    file: String,
}

impl FoundBuild {
    fn to_table(&self) -> String {
        let Self {
            family, run, dir, ..
        } = self;

        let mut table = String::from("[[build]]\n");
        let mut glob = self.paths.clone();
        if dir.is_empty() {
            table += &toml::line("name", family);
            table += &toml::line("run", run);
        } else {
            table += &toml::line("name", format!("{family} in {dir}"));
            table += &toml::line("run", run);
            table += &toml::line("dir", dir);
            let inside = self.paths.as_deref().unwrap_or("**");
            glob = Some(format!("{}/{inside}", globset::escape(dir)));
        }

        if let Some(glob) = glob {
            table += &toml::line("paths", toml::list([glob]));
        }
        table
    }

    fn describe(&self) -> String {
        let source = Path::new(&self.dir).join(&self.file);
        let source = source.display();

        // Python's command is too long to show.
        if self.family == "python" {
            format!("build: a syntax check of the changed Python files, from {source}")
        } else {
            format!("build: `{}`, from {source}", self.run)
        }
    }
}

/// `BuildRecipes` are the content of `rules/builds.toml`, which explains each key.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct BuildRecipes {
    node_scripts: Vec<String>,
    build: Vec<BuildRecipe>,
}

#[derive(Debug, Deserialize)]
struct BuildRecipe {
    family: String,
    files: Vec<String>,
    holds: Option<String>,
    #[serde(default)]
    beside: Vec<String>,
    run: String,
    paths: Option<String>,
    #[serde(default)]
    fallback: bool,
}

impl BuildRecipes {
    fn load() -> Self {
        toml_edit::de::from_str(include_str!("../../../rules/builds.toml"))
            .expect("the tests load the file")
    }

    /// Returns the builds in the folder `dir`, with at most one of each family.
    fn find_in(&self, root: &Path, dir: &str) -> Vec<FoundBuild> {
        let mut builds = Vec::new();
        for recipe in &self.build {
            let is_superseded =
                has_family(&builds, &recipe.family) || (recipe.fallback && !builds.is_empty());
            if !is_superseded {
                builds.extend(self.try_recipe(recipe, root, dir));
            }
        }
        builds
    }

    fn try_recipe(&self, recipe: &BuildRecipe, root: &Path, dir: &str) -> Option<FoundBuild> {
        let folder = root.join(dir);
        let (file, bytes) = recipe
            .files
            .iter()
            .find_map(|file| Some((file, fs::read(folder.join(file)).ok()?)))?;
        let content = text::decode(&bytes);
        if !recipe.accepts(&content) || !recipe.has_companion(&folder, root) {
            return None;
        }

        let run = if recipe.family == "node" {
            self.node_command(&content, &recipe.run)?
        } else {
            recipe.run.clone()
        };
        Some(FoundBuild {
            family: recipe.family.clone(),
            run,
            paths: recipe.paths.clone(),
            dir: dir.to_owned(),
            file: file.clone(),
        })
    }

    /// Returns the command that runs the best script of a `package.json`, if it has one.
    fn node_command(&self, manifest: &str, default_manager: &str) -> Option<String> {
        let package: Value = serde_json::from_str(manifest).ok()?;

        let manager = package["packageManager"]
            .as_str()
            .and_then(|versioned| versioned.split('@').next())
            .filter(|name| PACKAGE_MANAGERS.contains(name))
            .unwrap_or(default_manager);
        let script = self
            .node_scripts
            .iter()
            .find(|name| package["scripts"][name].as_str().is_some_and(can_pass))?;
        Some(format!("{manager} run {script}"))
    }
}

impl BuildRecipe {
    fn accepts(&self, content: &str) -> bool {
        let Some(pattern) = &self.holds else {
            return true;
        };
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(content))
    }

    /// Returns whether one of the other files that the recipe needs, such as a lock file, is there.
    fn has_companion(&self, folder: &Path, root: &Path) -> bool {
        let exists = |name| folder.join(name).exists() || root.join(name).exists();
        self.beside.is_empty() || self.beside.iter().any(exists)
    }
}

/// Returns the builds at the root, and those one folder down whose family the root lacks.
fn find_builds(root: &Path, ignored: &[RepoPath]) -> Vec<FoundBuild> {
    let recipes = BuildRecipes::load();
    let mut builds = recipes.find_in(root, "");

    let mut nested = Vec::new();
    for dir in project_folders(root, ignored) {
        nested.extend(recipes.find_in(root, &dir));
    }
    // A Makefile in a subfolder is seldom a project of its own.
    nested.retain(|build| build.family != "make" && !has_family(&builds, &build.family));

    builds.extend(nested);
    builds
}

/// Returns the names of the root's folders that may hold a part of the product.
fn project_folders(root: &Path, ignored: &[RepoPath]) -> Vec<String> {
    let mut names = Vec::new();
    for folder in list_folder(root) {
        if !folder.is_dir() || folder.is_symlink() || folder.join(".git").exists() {
            continue;
        }

        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_side_folder =
            name.starts_with(['.', '_']) || SIDE_FOLDERS.contains(&name.to_lowercase().as_str());
        let is_ignored = ignored.iter().any(|path| path.bytes() == name.as_bytes());
        if !is_side_folder && !is_ignored {
            names.push(name.into_owned());
        }
    }
    names
}

fn has_family(builds: &[FoundBuild], family: &str) -> bool {
    builds.iter().any(|build| build.family == family)
}

/// Returns false for the failing placeholder that `npm init` writes, and for a script with no end.
fn can_pass(script: &str) -> bool {
    !script.contains("no test specified") && !script.contains("--watch")
}

fn warn_of_broken_manifest(root: &Path, summary: &mut InstallSummary) {
    if let Ok(bytes) = fs::read(root.join("package.json"))
        && let Err(error) = serde_json::from_str::<Value>(&text::decode(&bytes))
    {
        summary.warn(format!(
            "package.json is not valid JSON ({error}), so its scripts were not read"
        ));
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    const PACKAGE: &str = r#"{"scripts": {"build": "tsc", "test": "jest"}}"#;

    fn project(files: &[(&str, &str)]) -> TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, content) in files {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        root
    }

    fn commands(files: &[(&str, &str)]) -> Vec<String> {
        let builds = find_builds(project(files).path(), &[RepoPath::new("out")]);
        builds.into_iter().map(|build| build.run).collect()
    }

    #[test]
    fn a_cargo_workspace_is_built_once_and_whole() {
        let files = [
            ("Cargo.toml", "\u{feff}[workspace]\r\n"),
            ("cli/Cargo.toml", ""),
        ];
        assert_eq!(commands(&files), ["cargo build --workspace"]);
    }

    #[test]
    fn make_is_only_a_fallback_and_runs_only_a_known_target() {
        let with_cargo = [("Cargo.toml", "[package]\n"), ("Makefile", "build:\n")];
        assert_eq!(commands(&with_cargo), ["cargo build"]);

        let with_broken_package = [
            ("package.json", "not JSON"),
            ("Makefile", "deploy:\nall: deploy\n"),
        ];
        assert_eq!(commands(&with_broken_package), ["make all"]);

        assert!(commands(&[("Makefile", "deploy:\nbuild := out\n")]).is_empty());
        assert!(commands(&[("tools/Makefile", "build:\n")]).is_empty());
    }

    #[test]
    fn the_package_manager_comes_from_the_manifest_or_the_lock_file() {
        let yarn = r#"{"packageManager": "yarn@4.0.0", "scripts": {"test": "jest"}}"#;
        let locked = [("package.json", PACKAGE), ("pnpm-lock.yaml", "")];

        assert_eq!(commands(&[("package.json", PACKAGE)]), ["npm run build"]);
        assert_eq!(commands(&locked), ["pnpm run build"]);
        assert_eq!(commands(&[("package.json", yarn)]), ["yarn run test"]);
    }

    #[test]
    fn a_script_that_cannot_pass_is_not_run() {
        for manifest in [
            r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
            r#"{"scripts": {"build": "tsc --watch"}}"#,
        ] {
            assert!(commands(&[("package.json", manifest)]).is_empty());
        }
    }

    #[test]
    fn go_and_python_each_get_one_command() {
        let found = commands(&[
            ("go.mod", "module shop\n"),
            ("pyproject.toml", ""),
            ("requirements.txt", ""),
        ]);

        assert_eq!(found.len(), 2);
        assert!(found[0].starts_with("go build"));
        assert!(found[1].contains("python3"));
    }

    #[test]
    fn a_project_in_a_subfolder_runs_there_unless_the_folder_is_an_aside_or_ignored() {
        let root = project(&[
            ("go.mod", ""),
            ("web/package.json", PACKAGE),
            ("Examples/package.json", PACKAGE),
            ("out/package.json", PACKAGE),
        ]);
        let mut summary = InstallSummary::default();

        let tables = draft(root.path(), &[RepoPath::new("out")], &mut summary);

        insta::assert_snapshot!(tables.trim(), @r#"
        # A push is blocked unless this passes on the pushed tree.
        [[build]]
        name = "go"
        run = "go build -o /dev/null ./..."

        [[build]]
        name = "node in web"
        run = "npm run build"
        dir = "web"
        paths = ["web/**"]
        "#);
    }
}
