//! Editable installs of the project in Python environments that were not lent to the build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::dependencies::Lender;
use crate::fs::path::children;
use crate::text;

const PYTHON_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// The environments that `script` could use: active ones, those on the path, and those that tools keep by themselves.
fn environments(script: &str) -> BTreeSet<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let programs = script
        .split_whitespace()
        .map(Path::new)
        .filter(|word| word.is_absolute())
        .filter_map(Path::parent)
        .map(Path::to_owned);
    let search_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(programs)
        .collect();
    let mut found: BTreeSet<_> = search_path
        .iter()
        .filter_map(|bin| bin.parent())
        .map(Path::to_owned)
        .collect();
    found.extend(
        ["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"]
            .into_iter()
            .filter_map(variable),
    );
    if let Some(home) = env::home_dir() {
        found.insert(home.join(".local"));
        found.extend(children(&home.join(".pyenv/versions")));
    }
    found
}

/// The files through which `environment` may have a project installed from its folder.
fn pointers(environment: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let name = |path: &PathBuf| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let libraries = children(&environment.join("lib"))
        .into_iter()
        .filter(move |library| name(library).starts_with("python"));
    let files = libraries
        .flat_map(|library| ["site-packages", "dist-packages"].map(|name| library.join(name)))
        .flat_map(|folder| children(&folder));
    files.filter(move |file| {
        let name = name(file);
        name.ends_with(".pth")
            || name.ends_with(".egg-link")
            || (name.contains("editable") && name.ends_with(".py"))
    })
}

/// Steward cannot edit such an environment. It puts `site` ahead of an install from this or another worktree, and names the install.
pub fn redirect_installs(
    own: Option<&Lender>,
    others: &[Lender],
    site: &Path,
    command: &mut Command,
    script: &str,
) -> Option<String> {
    let lenders: Vec<_> = own.into_iter().chain(others).collect();
    let is_lent =
        |environment: &PathBuf| own.is_some_and(|own| own.repointed(environment) != *environment);
    let mut ahead = Vec::new();
    let mut install = None;
    for file in environments(script)
        .iter()
        .filter(|environment| !lenders.is_empty() && !is_lent(environment))
        .flat_map(|environment| pointers(environment))
    {
        // A `.pth` file lists folders to search. A finder module names the packages in them.
        let is_finder = file.extension().is_some_and(|extension| extension == "py");
        let bytes = fs::read(&file).unwrap_or_default();
        for named in text::decode(&bytes)
            .split(['\n', '\r', '\'', '"'])
            .map(Path::new)
        {
            // Worktrees can be nested, and the innermost is the one meant.
            let holder = lenders
                .iter()
                .filter(|lender| named.starts_with(lender.disk()))
                .max_by_key(|lender| lender.disk().as_os_str().len());
            let Some(holder) =
                holder.filter(|holder| !named.starts_with(site) || holder.disk().starts_with(site))
            else {
                continue;
            };
            let moved = holder.repointed(named);
            let is_project = PYTHON_FILES.iter().any(|name| moved.join(name).exists());
            ahead.push(
                moved
                    .parent()
                    .filter(|_| is_finder && !is_project)
                    .unwrap_or(&moved)
                    .to_owned(),
            );
            install.get_or_insert_with(|| {
                format!(
                    "{} installs the project from {}",
                    file.display(),
                    holder.disk().display()
                )
            });
        }
    }
    let inherited = env::var_os("PYTHONPATH");
    ahead.extend(
        inherited
            .iter()
            .flat_map(env::split_paths)
            .map(|folder| own.map_or(folder.clone(), |own| own.repointed(&folder))),
    );
    if let (Some(_), Ok(search_path)) = (&install, env::join_paths(ahead)) {
        command.env("PYTHONPATH", search_path);
    }
    install
}
