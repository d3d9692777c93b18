//! This module finds the settings that send a tool's outputs to a folder outside the project.

use std::path::{Path, PathBuf};
use std::{env, fs};

use toml_edit::DocumentMut;

use crate::checks::build::ignored::{LISTS, OutputVariable};
use crate::config::Build;
use crate::fs::path::resolve_folders;
use crate::text;

/// Cargo reads either of these in a folder of its settings.
const CARGO_FILES: [&str; 2] = ["config", "config.toml"];

/// Yields the name of each variable whose tool would write outside `root`, if `build` ran there.
pub fn leading_out(root: &Path, build: &Build) -> impl Iterator<Item = &'static str> {
    let variables = LISTS.output_variables.iter();
    variables
        .filter(|variable| leads_out(variable, root, build))
        .map(|variable| variable.name.as_str())
}

/// Returns whether `build`, run in `root`, could take another clone's outputs for its own.
pub fn shares_outputs(root: &Path, build: &Build) -> bool {
    let folder = root.join(build.folder().as_path());
    let has_file = |name: &String| folder.join(name).exists() || root.join(name).exists();

    LISTS.output_variables.iter().any(|variable| {
        variable.manifest.as_ref().is_some_and(has_file) && leads_out(variable, root, build)
    })
}

fn leads_out(variable: &OutputVariable, root: &Path, build: &Build) -> bool {
    let folder = root.join(build.folder().as_path());
    let outputs = match env::var_os(&variable.name) {
        Some(value) => Some(folder.join(value)),
        None => cargo_setting(variable, &folder),
    };
    outputs.is_some_and(|outputs| !resolve_folders(&outputs).starts_with(root))
}

/// Returns the folder that Cargo's settings give in place of `variable`, to a command in `folder`.
fn cargo_setting(variable: &OutputVariable, folder: &Path) -> Option<PathBuf> {
    let key = variable.cargo_setting.as_ref()?;
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));

    let nearest_first = folder.ancestors().map(|folder| folder.join(".cargo"));
    nearest_first.chain(cargo_home).find_map(|settings| {
        let bytes = CARGO_FILES
            .iter()
            .find_map(|name| fs::read(settings.join(name)).ok())?;
        let document: DocumentMut = text::decode(&bytes).parse().ok()?;
        let value = document.get("build")?.get(key)?.as_str()?;

        // With either of these placeholders, each project has a folder of its own already.
        if value.contains("{workspace-root}") || value.contains("{workspace-path-hash}") {
            return Some(folder.to_owned());
        }
        Some(settings.parent()?.join(value))
    })
}
