//! This module moves the map of Yarn's Plug'n'Play, which finds packages by relative paths.

use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Yarn writes the map into one of these files.
const MAP_FILES: [&str; 2] = [".pnp.cjs", ".pnp.data.json"];

/// A location may start by climbing, either with `../` or with the number in a virtual folder.
static LOCATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x)
        "packageLocation":\ "
        (?: (?<steps>(?:\.\./)+) | (?<virtual>\./\.yarn/__virtual__/[^/"]+/) (?<count>\d+)/ )
        (?<rest>[^"]*)"#,
    )
    .expect("the pattern is valid")
});

/// Returns whether the file at `path` is such a map.
pub fn is_map(path: &Path) -> bool {
    MAP_FILES.iter().any(|name| path.ends_with(name))
}

/// Returns the `content` of the map in `project` as it must be in `copy`, to reach the same cache.
pub fn relocate(content: &str, project: &Path, copy: &Path) -> String {
    let relocated = LOCATION.replace_all(content, |found: &Captures<'_>| {
        let rest = &found["rest"];
        let count = found
            .name("count")
            .and_then(|count| count.as_str().parse::<usize>().ok());

        let location = match (found.name("steps"), count) {
            (Some(steps), _) => {
                let route = Route::between(copy, project, steps.len() / "../".len(), rest);
                "../".repeat(route.steps_up) + &route.rest
            }
            // A virtual folder counts from `.yarn`, so up to one step stays inside the project.
            (None, Some(count @ 2..)) => {
                let route = Route::between(copy, project, count - 1, rest);
                format!("{}{}/{}", &found["virtual"], route.steps_up + 1, route.rest)
            }
            (None, _) => return found[0].to_owned(),
        };
        format!(r#""packageLocation": "{location}"#)
    });
    relocated.into_owned()
}

/// A `Route` is the shortest relative path to a package. Yarn compares these as text.
struct Route {
    steps_up: usize,
    rest: String,
}

impl Route {
    /// Returns the route from `copy` to what `project` reaches by `steps_up` and then `rest`.
    fn between(copy: &Path, project: &Path, steps_up: usize, rest: &str) -> Self {
        let target = project
            .ancestors()
            .nth(steps_up)
            .unwrap_or(project)
            .join(rest);
        let copy = names_in(copy);
        let target = names_in(&target);

        let pairs = copy.iter().zip(&target);
        let shared = pairs.take_while(|(one, other)| one == other).count();
        Self {
            steps_up: copy.len() - shared,
            rest: target[shared..]
                .iter()
                .map(|name| name.clone() + "/")
                .collect(),
        }
    }
}

/// Returns the names in `path`. To Yarn, a drive is a folder at the top, as in `/C:/app`.
fn names_in(path: &Path) -> Vec<String> {
    let names = path.components().filter(|name| *name != Component::RootDir);
    names
        .map(|name| name.as_os_str().display().to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_outside_the_project_takes_the_shortest_way_from_the_copy() {
        let project = Path::new("/users/src/app");
        let copy = Path::new("/users/a/b/app");

        for (location, expected) in [
            ("../../cache/a.zip/", "../../../cache/a.zip/"),
            ("../../../opt/a.zip/", "../../../../opt/a.zip/"),
            ("../../a/c/", "../../c/"),
            ("./packages/a/", "./packages/a/"),
            (
                "./.yarn/__virtual__/a-1/3/cache/a.zip/",
                "./.yarn/__virtual__/a-1/4/cache/a.zip/",
            ),
            (
                "./.yarn/__virtual__/a-1/1/packages/a/",
                "./.yarn/__virtual__/a-1/1/packages/a/",
            ),
        ] {
            let line = |location| format!(r#""packageLocation": "{location}","#);

            assert_eq!(relocate(&line(location), project, copy), line(expected));
        }
    }
}
