//! Runs `steward deadwood`, and makes assertions on the classes that it gives.

use serde::Deserialize;

use crate::support::Repo;

/// A file of one of these classes needs a look.
const FLAGGED_CLASSES: [&str; 3] = ["DIVERGENT", "SUSPECT", "DEADWOOD"];

/// A `Scan` is the JSON of one run. Its assertions return it, so that they can be chained.
#[derive(Debug, Deserialize)]
pub struct Scan {
    components: Vec<Component>,
}

#[derive(Debug, Deserialize)]
struct Component {
    class: String,
    kind: String,
    path: String,
    evidence: Vec<String>,
}

/// Runs `steward deadwood` on the working tree.
#[track_caller]
pub fn scan(repo: &Repo) -> Scan {
    scan_of(repo, "")
}

/// Runs `steward deadwood` on a revision or a range.
#[track_caller]
pub fn scan_of(repo: &Repo, revisions: &str) -> Scan {
    let output = repo.sh(&format!("steward deadwood {revisions} --format json"));
    serde_json::from_value(output.exits(0).json()).unwrap()
}

impl Scan {
    /// Asserts that exactly these components need a look. Each is written as `CLASS PATH`.
    #[track_caller]
    pub fn flags(self, expected: &[&str]) -> Self {
        let flagged: Vec<String> = self
            .components
            .iter()
            .filter(|one| FLAGGED_CLASSES.contains(&one.class.as_str()))
            .map(|one| format!("{} {}", one.class, one.path))
            .collect();

        assert_eq!(flagged, expected);
        self
    }

    /// Asserts that there is a component `CLASS KIND PATH` whose evidence holds `words`.
    #[track_caller]
    pub fn explains(self, component: &str, words: &str) -> Self {
        let is_explained = self.components.iter().any(|one| {
            component == format!("{} {} {}", one.class, one.kind, one.path)
                && one.evidence.iter().any(|line| line.contains(words))
        });

        assert!(is_explained, "expected {component}: {words}\n{self:#?}");
        self
    }
}

/// Adds `commits` commits that change only `tick.txt`, so that every other file gets older.
pub fn age(repo: &Repo, commits: usize) {
    // One `git fast-import` is much faster than a `git commit` for each.
    let mut stream = "reset refs/heads/master\nfrom refs/heads/master^0\n".to_owned();
    for number in 0..commits {
        stream += &format!(
            "commit refs/heads/master\n\
             committer Tester <tester@example.invalid> now\n\
             data <<END\nchore: tick\nEND\n\
             M 644 inline tick.txt\n\
             data <<END\n{number}\nEND\n"
        );
    }

    repo.write("../ticks", stream);
    repo.run("git fast-import --quiet --date-format=now < ../ticks && git reset -q --hard");
}
