//! This module moves the map of Yarn's Plug'n'Play, which finds packages by relative paths.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

/// Yarn writes the map into one of these files.
const MAP_FILES: [&str; 2] = [".pnp.cjs", ".pnp.data.json"];

/// A location starts by climbing, either with `../` or with the number in a virtual folder.
static CLIMB: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?<key>"packageLocation": ")(?:(?<steps>(?:\.\./)+)|(?<virtual>\./\.yarn/__virtual__/[^/"]+/)(?<count>\d+)/)"#,
    )
    .expect("the pattern is valid")
});

/// Returns whether the file at `path` is such a map.
pub fn is_map(path: &Path) -> bool {
    MAP_FILES.iter().any(|name| path.ends_with(name))
}

/// Returns the `content` of the map in `project` as it must be in `copy`, to reach the same cache.
pub fn relocate(content: &[u8], project: &Path, copy: &Path) -> Vec<u8> {
    // The copy climbs to the top of the file system, and goes down to where the original got to.
    let steps_to_top = copy.ancestors().count() - 1;
    let folder_after = |steps: usize| {
        let folder = project.ancestors().nth(steps).unwrap_or(Path::new(""));
        let names = folder
            .iter()
            .skip(1)
            .map(|name| format!("{}/", name.display()));
        names.collect::<String>()
    };

    let relocated = CLIMB.replace_all(content, |found: &Captures<'_>| {
        let text_of = |name| {
            found
                .name(name)
                .map(|part| String::from_utf8_lossy(part.as_bytes()))
        };
        let count = text_of("count").and_then(|count| count.parse::<usize>().ok());

        let climb = match (text_of("steps"), text_of("virtual"), count) {
            (Some(steps), ..) => {
                "../".repeat(steps_to_top) + &folder_after(steps.matches('/').count())
            }
            // A virtual folder counts from `.yarn`, so up to one step stays inside the project.
            (_, Some(folder), Some(count @ 2..)) => {
                format!("{folder}{}/{}", steps_to_top + 1, folder_after(count - 1))
            }
            _ => return found[0].to_vec(),
        };
        [&found["key"], climb.as_bytes()].concat()
    });
    relocated.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_location_outside_the_project_moves() {
        for (location, expected) in [
            ("../../cache/a.zip/", "../../../../users/cache/a.zip/"),
            ("./packages/a/", "./packages/a/"),
            (
                "./.yarn/__virtual__/a-1/3/cache/a.zip/",
                "./.yarn/__virtual__/a-1/5/users/cache/a.zip/",
            ),
            (
                "./.yarn/__virtual__/a-1/1/packages/a/",
                "./.yarn/__virtual__/a-1/1/packages/a/",
            ),
        ] {
            let line = |location| format!(r#""packageLocation": "{location}","#).into_bytes();

            let moved = relocate(
                &line(location),
                Path::new("/users/src/app"),
                Path::new("/a/b/c/app"),
            );

            assert_eq!(moved, line(expected), "{location}");
        }
    }
}
