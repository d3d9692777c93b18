//! Finds the mistakes in `steward.toml` that its types do not rule out.

use std::collections::HashSet;

use semver::{Version, VersionReq};
use toml_edit::{Item, Table};

use super::allow::Allow;
use super::build::Build;
use super::error::{Mistake, or_upgrade, span_of};
use super::tables::Config;
use crate::finding::{Catalog, Code};
use crate::secrets;

/// Checks that this steward is at least as new as the `min-version` of `document`.
pub(super) fn min_version(document: &Table) -> Result<(), Mistake> {
    const OURS: &str = env!("CARGO_PKG_VERSION");

    let Some(item) = document.get("min-version") else {
        return Ok(());
    };
    let malformed = || {
        Mistake::at(
            item.span(),
            "`min-version` is a version in quotes, like \"0.1\"",
        )
    };

    let typed = item.as_str().ok_or_else(malformed)?;
    let typed = typed.trim().trim_start_matches('v');
    let requirement = VersionReq::parse(&format!(">={typed}")).map_err(|_| malformed())?;

    if Version::parse(OURS).is_ok_and(|ours| requirement.matches(&ours)) {
        return Ok(());
    }
    let message = format!(
        "this repository needs steward {typed} or later, and this is {OURS}; upgrade steward"
    );
    Err(Mistake::at(item.span(), message))
}

/// Returns the first mistake in `config`. The `document` that it was read from gives the places.
pub(super) fn tables(config: &Config, document: &Table, catalog: &Catalog) -> Result<(), Mistake> {
    let patterns = &config.secrets.pattern;
    let custom_codes: Vec<Code> = patterns
        .iter()
        .map(|pattern| secrets::code(&pattern.kind))
        .collect();

    severities(document, catalog, &custom_codes)?;
    allowances(&config.allow, document, catalog, &custom_codes)?;

    for (index, pattern) in patterns.iter().enumerate() {
        located(
            pattern.validate(),
            nth(child(&document["secrets"], "pattern"), index),
        )?;
    }
    for (index, count) in config.count.iter().enumerate() {
        located(count.validate(), &document["count"][index])?;
    }
    for (index, verdict) in config.forest.verdict.iter().enumerate() {
        located(
            verdict.validate(),
            nth(child(&document["forest"], "verdict"), index),
        )?;
    }
    for (index, entry) in config.build.iter().enumerate() {
        build(entry, &document["build"][index])?;
    }
    if let Some(commit) = &config.commit {
        located(commit.validate(), &document["commit"])?;
    }
    if let Some(branch) = &config.branch {
        located(branch.validate(), &document["branch"])?;
    }
    versions(config, document)
}

fn versions(config: &Config, document: &Table) -> Result<(), Mistake> {
    for (index, rule) in config.version.iter().enumerate() {
        let entry = &document["version"][index];
        if let Err((key, message)) = rule.validate() {
            return Err(Mistake::at(span_of(child(entry, key)), message));
        }
        if config.branch.is_none() {
            return Err(Mistake::at(
                span_of(entry),
                "a [[version]] needs [branch] to say which branch is released; \
                 with one branch, add [branch] with `trunk = \"main\"`",
            ));
        }
    }
    Ok(())
}

/// Returns the part of `item` at `key`. Serde also reads a table from a list of its values, which
/// has no keys, and then the whole of `item` is the nearest place.
fn child<'a>(item: &'a Item, key: &str) -> &'a Item {
    item.get(key).unwrap_or(item)
}

/// Returns the entry of `list` at `index`, or else `list` itself as the nearest place.
fn nth(list: &Item, index: usize) -> &Item {
    list.get(index).unwrap_or(list)
}

/// Turns an error message into a mistake at `item`.
fn located(result: Result<(), impl Into<String>>, item: &Item) -> Result<(), Mistake> {
    result.map_err(|message| Mistake::at(span_of(item), message))
}

fn severities(document: &Table, catalog: &Catalog, custom_codes: &[Code]) -> Result<(), Mistake> {
    let Some(table) = document.get("severity").and_then(Item::as_table_like) else {
        return Ok(());
    };

    for (name, level) in table.iter() {
        if let Err(message) = catalog.validate(&name.to_lowercase(), custom_codes) {
            let key_span = table.key(name).and_then(toml_edit::Key::span);
            return Err(Mistake::at(key_span.or(level.span()), or_upgrade(&message)));
        }
    }
    Ok(())
}

fn allowances(
    allowances: &[Allow],
    document: &Table,
    catalog: &Catalog,
    custom_codes: &[Code],
) -> Result<(), Mistake> {
    // Thousands of entries may name the same few codes, so each is looked up once.
    let mut seen = HashSet::new();

    for (index, allow) in allowances.iter().enumerate() {
        let entry = &document["allow"][index];
        if let Some(code) = &allow.code
            && seen.insert(code)
        {
            let known = catalog.validate(code, custom_codes);
            located(known.map_err(|it| or_upgrade(&it)), child(entry, "code"))?;
        }
        located(allow.validate(), entry)?;
    }
    Ok(())
}

fn build(build: &Build, entry: &Item) -> Result<(), Mistake> {
    if build.run.trim().is_empty() {
        return Err(Mistake::at(
            child(entry, "run").span(),
            "`run` is empty; give a command, or remove this [[build]]",
        ));
    }

    if build.at.is_empty() {
        return Err(Mistake::at(
            child(entry, "at").span(),
            "`at` is empty, so the build would never run; list \"commit\", \"push\" or both",
        ));
    }

    let has_parent_step = build.dir.split(['/', '\\']).any(|name| name == "..");
    let has_drive = build.dir.get(1..2) == Some(":");
    if has_parent_step || has_drive || build.dir.starts_with(['/', '\\']) {
        return Err(Mistake::at(
            child(entry, "dir").span(),
            "`dir` is a folder inside the repository, relative to its root",
        ));
    }
    Ok(())
}
