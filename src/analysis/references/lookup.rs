//! Finds what a written path means, when the folder that it starts from is not known.

use foldhash::HashMap;

use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// If more things than this fit a path by its end, the path tells nothing.
pub const MAX_MATCHES: usize = 30;
/// If more things than this have one name, only a path that leads straight to one of them counts.
const MAX_NAMESAKES: usize = 1000;

/// A `Lookup` holds files, modules or folders by their paths and by their last names.
#[derive(Debug)]
pub struct Lookup<T> {
    by_path: HashMap<RepoPath, Vec<T>>,
    by_name: HashMap<String, Vec<(RepoPath, T)>>,
}

/// A `Found` says how well a written path fits, and what it fits.
#[derive(Debug, PartialEq)]
pub enum Found<T> {
    /// The path leads to these from the file's own folder, or from one above it.
    Near(Vec<T>),
    /// These end as the path does.
    ByEnd(Vec<T>),
    /// These have the path's last name, in other folders than it says. There may be none.
    ByName(Vec<T>),
}

impl<T: Copy> FromIterator<(RepoPath, T)> for Lookup<T> {
    fn from_iter<I: IntoIterator<Item = (RepoPath, T)>>(items: I) -> Self {
        let mut by_path: HashMap<_, Vec<T>> = HashMap::default();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (path, item) in items {
            by_path.entry(path.clone()).or_default().push(item);
            let name = path.name().into_owned();
            by_name.entry(name).or_default().push((path, item));
        }
        Self { by_path, by_name }
    }
}

impl Lookup<FileId> {
    /// Holds every file of `set` by its path.
    pub fn of_files(set: &FileSet<'_>) -> Self {
        set.ids().map(|id| (set.path(id).clone(), id)).collect()
    }

    /// Holds the source files of `set` by the paths by which they are imported.
    pub fn of_modules(set: &FileSet<'_>) -> Self {
        let sources = set.ids().filter(|&id| language::is_source(set.path(id)));
        let modules = sources.map(|id| (without_extension(set.path(id)), id));
        modules.collect()
    }
}

impl<T: Copy> Lookup<T> {
    /// Returns whether anything has the name with which `written` ends.
    pub fn knows_name(&self, written: &str) -> bool {
        self.by_name.contains_key(last_name(written))
    }

    /// Returns what `written` may mean in the file at `from`.
    pub fn find(&self, from: &RepoPath, written: &str) -> Found<T> {
        let Some(namesakes) = self.by_name.get(last_name(written)) else {
            return Found::ByName(Vec::new());
        };
        if let Some(near) = self.find_near(from, written) {
            return Found::Near(near.to_vec());
        }
        if namesakes.len() > MAX_NAMESAKES {
            return Found::ByName(Vec::new());
        }

        // `/app/lib/a.py` in a container is `lib/a.py` here, and a site's `/a.png` is `public/a.png`.
        let tail = without_leading_dots(written);
        let tail_path = RepoPath::new(tail);
        let fitting = namesakes
            .iter()
            .filter(|(path, _)| path.ends_with(tail) || tail_path.ends_with(&path.text()));
        let by_end = within_limit(fitting);
        if by_end.is_empty() {
            Found::ByName(within_limit(namesakes.iter()))
        } else {
            Found::ByEnd(by_end)
        }
    }

    /// Returns what `written` leads to from the nearest folder above `from` where it leads anywhere.
    pub fn find_near(&self, from: &RepoPath, written: &str) -> Option<&[T]> {
        from.parent().ancestors().find_map(|folder| {
            let path = folder.join(written.as_bytes()).normalised()?;
            self.by_path.get(&path).map(Vec::as_slice)
        })
    }
}

/// Returns what follows the last slash of `written`.
pub fn last_name(written: &str) -> &str {
    written.rsplit('/').next().unwrap_or_default()
}

/// Returns the path by which the source file at `path` is imported.
pub fn without_extension(path: &RepoPath) -> RepoPath {
    let text = path.text();
    RepoPath::new(text.rsplit_once('.').map_or(&*text, |(stem, _)| stem))
}

fn without_leading_dots(mut written: &str) -> &str {
    while let Some((first, rest)) = written.split_once('/')
        && matches!(first, "" | "." | "..")
    {
        written = rest;
    }
    written
}

fn within_limit<'i, T: Copy + 'i>(items: impl Iterator<Item = &'i (RepoPath, T)>) -> Vec<T> {
    let found: Vec<T> = items.map(|&(_, item)| item).take(MAX_MATCHES + 1).collect();
    if found.len() > MAX_MATCHES {
        return Vec::new();
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find<'p>(paths: &[&'p str], from: &str, written: &str) -> Found<&'p str> {
        let lookup: Lookup<_> = paths.iter().map(|&one| (RepoPath::new(one), one)).collect();
        lookup.find(&RepoPath::new(from), written)
    }

    #[test]
    fn the_nearest_file_of_a_name_wins() {
        let paths = ["run.sh", "ops/run.sh", "web/run.sh"];

        let from_ops = find(&paths, "ops/ci/job", "run.sh");
        assert_eq!(from_ops, Found::Near(vec!["ops/run.sh"]));
        let from_lib = find(&paths, "lib/job", "run.sh");
        assert_eq!(from_lib, Found::Near(vec!["run.sh"]));
    }

    #[test]
    fn a_path_fits_by_its_end_in_either_direction() {
        let paths = ["kit/lib/a.sh"];
        let find = |written| find(&paths, "job", written);

        assert_eq!(find("/app/kit/lib/a.sh"), Found::ByEnd(paths.to_vec()));
        assert_eq!(find("../lib/a.sh"), Found::ByEnd(paths.to_vec()));
        assert_eq!(find("web/a.sh"), Found::ByName(paths.to_vec()));
    }

    #[test]
    fn a_name_that_many_distant_files_have_means_none_of_them() {
        let paths: Vec<_> = (0..31).map(|n| format!("kit{n}/run.sh")).collect();
        let paths: Vec<_> = paths.iter().map(String::as_str).collect();

        let few = &paths[..30];
        assert_eq!(find(few, "job", "run.sh"), Found::ByEnd(few.to_vec()));
        assert_eq!(find(&paths, "job", "run.sh"), Found::ByName(Vec::new()));
    }
}
