//! This module tells dependencies from build outputs among the files that git ignores.
//!
//! The lists of names are in `rules/ignored-folders.toml`.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

/// Node keeps its packages in folders of this name.
pub const NODE_MODULES: &str = "node_modules";

/// Python keeps its packages in folders of this name.
pub const SITE_PACKAGES: &str = "site-packages";

/// Inside a folder of dependencies, these may hold what was compiled from the files on disk.
const CACHES: [&str; 5] = ["__pycache__", ".cache", ".vite", ".vite-temp", ".tmp"];

#[derive(Debug, Deserialize)]
struct NameLists {
    dependencies: Vec<String>,
    outputs: Vec<String>,
    manifests: Vec<String>,
}

static NAMES: LazyLock<NameLists> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../../rules/ignored-folders.toml"))
        .expect("the tests load the lists")
});

/// Returns the last part of `path`, or an empty string if it has none.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Returns whether `folder` holds installed dependencies.
pub fn holds_dependencies(folder: &Path) -> bool {
    is_listed(&NAMES.dependencies, folder) || is_python_environment(folder)
}

/// Returns whether `path` is a file or folder that a build makes.
pub fn is_output(path: &Path) -> bool {
    let name = file_name(path);
    NAMES
        .outputs
        .iter()
        .any(|pattern| match pattern.strip_prefix('*') {
            Some(ending) => name.ends_with(ending),
            None => *pattern == name,
        })
}

/// Returns whether `path` is a file that may declare a dependency on a sibling folder.
pub fn is_manifest(path: &Path) -> bool {
    is_listed(&NAMES.manifests, path)
}

/// Returns whether `path`, which is among the dependencies, is a tool's cache.
pub fn is_cache(path: &Path) -> bool {
    CACHES.contains(&&*file_name(path))
}

/// Returns whether `folder`, which is among the dependencies, may have links or paths to the project.
///
/// Such a folder holds packages or launchers, and is not itself one package.
pub fn may_point_to_project(folder: &Path) -> bool {
    let name = file_name(folder);
    let parent = folder.parent().unwrap_or(folder);

    match &*file_name(parent) {
        NODE_MODULES => name == ".bin" || name.starts_with('@'),
        "vendor" => true,
        "lib" | "Lib" => {
            name.starts_with("python") || name.starts_with("pypy") || name == SITE_PACKAGES
        }
        _ if name == SITE_PACKAGES => true,
        _ => matches!(&*name, "bin" | "lib" | "Lib" | "Scripts") && is_python_environment(parent),
    }
}

fn is_listed(names: &[String], path: &Path) -> bool {
    let name = file_name(path);
    names.iter().any(|listed| *listed == name)
}

fn is_python_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_is_known_by_its_name_or_its_ending() {
        for path in ["target", "app/dist", "logs/run.log"] {
            assert!(is_output(Path::new(path)), "{path}");
        }
        for path in ["targets", "dist/local.cfg", "catalog"] {
            assert!(!is_output(Path::new(path)), "{path}");
        }
    }

    #[test]
    fn a_python_environment_is_known_by_its_contents() {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path().join("bin");
        assert!(!holds_dependencies(folder.path()));
        assert!(!may_point_to_project(&bin));

        std::fs::write(folder.path().join("pyvenv.cfg"), "").unwrap();

        assert!(holds_dependencies(folder.path()));
        assert!(may_point_to_project(&bin));
    }

    #[test]
    fn a_folder_of_packages_may_point_to_the_project_but_a_package_does_not() {
        for folder in [
            "node_modules/.bin",
            "node_modules/@shop",
            "vendor/composer",
            "env/lib/python3.12",
            "env/lib/python3.12/site-packages",
        ] {
            assert!(may_point_to_project(Path::new(folder)), "{folder}");
        }
        for folder in ["node_modules/react", "site-packages/flask"] {
            assert!(!may_point_to_project(Path::new(folder)), "{folder}");
        }
    }
}
