//! Editable installs of the project in Python environments that are outside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::lending::Lender;
use crate::text;

const PYTHON_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The environments that `script` could use: active ones, those on the path, and those that tools keep by themselves.
fn environments(script: &str) -> BTreeSet<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let programs = script
        .split_whitespace()
        .map(Path::new)
        .filter(|word| word.is_absolute())
        .filter_map(Path::parent)
        .map(Path::to_owned);
    let search_path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).chain(programs).collect();
    let mut found: BTreeSet<_> = search_path.iter().filter_map(|bin| bin.parent()).map(Path::to_owned).collect();
    found.extend(["VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"].into_iter().filter_map(variable));
    if let Some(home) = env::home_dir() {
        found.insert(home.join(".local"));
        found.extend(children(&home.join(".pyenv/versions")));
    }
    found
}

/// Steward cannot edit such an environment. It puts the checkout ahead of the install, and names the install.
pub fn redirect_outside_installs(lender: &Lender, command: &mut Command, script: &str) -> Option<String> {
    let outside = environments(script).into_iter().filter(|environment| lender.repointed(environment) == *environment);
    let libraries = outside
        .flat_map(|environment| children(&environment.join("lib")))
        .filter(|library| library.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python")));
    let is_pointer = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".pth") || name.ends_with(".egg-link") || (name.contains("editable") && name.ends_with(".py"))
    };
    let pointers = libraries
        .flat_map(|library| ["site-packages", "dist-packages"].map(|name| library.join(name)))
        .flat_map(|folder| children(&folder))
        .filter(is_pointer);
    let installs: Vec<_> = pointers
        .filter_map(|file| Some((fs::read(&file).ok().filter(|text| lender.is_named_in(text))?, file)))
        .collect();
    let (_, first) = installs.first()?;

    let mut ahead = Vec::new();
    for (text, file) in &installs {
        // A `.pth` file lists folders to search. A finder module names the packages in them.
        let is_finder = file.extension().is_some_and(|extension| extension == "py");
        for named in
            text::decode(text).split(['\n', '\r', '\'', '"']).filter(|word| lender.is_named_in(word.as_bytes()))
        {
            let moved = lender.repointed(Path::new(named));
            let is_project = PYTHON_FILES.iter().any(|name| moved.join(name).exists());
            ahead.push(moved.parent().filter(|_| is_finder && !is_project).unwrap_or(&moved).to_owned());
        }
    }
    ahead.extend(env::var_os("PYTHONPATH").iter().flat_map(env::split_paths).map(|folder| lender.repointed(&folder)));
    if let Ok(search_path) = env::join_paths(ahead) {
        command.env("PYTHONPATH", search_path);
    }
    Some(format!("{} installs the project from there", first.display()))
}
