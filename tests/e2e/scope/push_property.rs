//! This test pushes random histories. Steward must check exactly what the remote does not have.
//!
//! Every commit has a secret of its own, so the findings list the commits that were checked.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::GITHUB;
use crate::support::{Repo, tokens};

const HISTORIES: u64 = 6;
const PUSHES_PER_HISTORY: usize = 7;
const BRANCHES: [&str; 4] = ["master", "one", "two", "three"];

/// A commit's number of parents is drawn from this list, so that most have one.
const PARENT_COUNTS: [usize; 9] = [0, 1, 1, 1, 1, 1, 2, 2, 3];

/// A report abbreviates an id to this many digits.
const SHORT_ID: usize = 10;

/// A `RandomHistory` is a repository that grows at random.
struct RandomHistory {
    repo: Repo,
    random: Rng,
    /// These are the ids of all commits, oldest first.
    commits: Vec<String>,
}

impl RandomHistory {
    fn new(seed: u64) -> Self {
        let repo = Repo::empty();
        repo.run("steward install");
        Self {
            repo,
            random: Rng::with_seed(seed),
            commits: Vec::new(),
        }
    }

    /// Adds a few commits, with one run of `git fast-import`. No ref is left pointing at them.
    fn grow(&mut self) {
        // Until they have ids, the new commits are known by their marks: `:1`, `:2` and so on.
        let mut known = self.commits.clone();
        let mut stream = String::new();
        for number in 1..=self.random.usize(1..6) {
            let mark = format!(":{number}");
            stream += &self.random_commit(&mark, &known);
            known.push(mark);
        }
        stream += "reset refs/scratch\n";

        self.repo.write("../stream", stream);
        let ids = self.repo.run("git fast-import --quiet < ../stream");
        self.commits.extend(ids.lines().map(str::to_owned));
    }

    /// Returns the input that has `git fast-import` make one commit and print its id.
    fn random_commit(&mut self, mark: &str, known: &[String]) -> String {
        let parent_count = PARENT_COUNTS[self.random.usize(..PARENT_COUNTS.len())];
        let parents = self.random.choose_multiple(newest(known, 6), parent_count);
        let mut parent_lines = String::new();
        for parent in parents {
            let keyword = if parent_lines.is_empty() {
                "from"
            } else {
                "merge"
            };
            parent_lines.extend([keyword, " ", parent, "\n"]);
        }

        let mut content = tokens::github();
        let mut message = "clean".to_owned();
        if self.random.bool() {
            std::mem::swap(&mut content, &mut message);
        }

        // Some clocks are wrong, so a commit can be older than its parents.
        let mut date = 1_700_000_000 + known.len() * 100;
        if self.random.u8(..5) == 0 {
            date -= self.random.usize(..5000);
        }

        let file = self.random.u8(..3);
        format!(
            "reset refs/scratch\n\
             commit refs/scratch\n\
             mark {mark}\n\
             committer Tester <tester@example.invalid> {date} +0000\n\
             data <<END\n{message}\nEND\n\
             {parent_lines}\
             deleteall\n\
             M 100644 inline f{file}\n\
             data <<END\n{content}\nEND\n\n\
             get-mark {mark}\n"
        )
    }

    /// Returns the arguments of a push of up to three refs.
    fn random_push(&mut self, round: usize) -> String {
        let by_path = self.random.u8(..4) == 0;
        let remote = if by_path { "../origin.git" } else { "origin" };

        let mut arguments = vec![remote.to_owned()];
        let ref_count = self.random.usize(1..4);
        for branch in self.random.choose_multiple(BRANCHES, ref_count) {
            arguments.push(self.random_refspec(branch, round));
        }
        arguments.join(" ")
    }

    /// Returns a refspec that deletes or moves `branch`, or that pushes a new tag.
    fn random_refspec(&mut self, branch: &str, round: usize) -> String {
        let commit = self.random.choice(newest(&self.commits, 8)).unwrap();
        let tag = format!("{branch}-{round}");

        match self.random.u8(..8) {
            0 if branch != "master" => format!(":refs/heads/{branch}"),
            1 => format!("{commit}:refs/tags/{tag}"),
            2 => {
                self.repo.run(&format!("git tag -a -m m {tag} {commit}"));
                tag
            }
            _ => format!("+{commit}:refs/heads/{branch}"),
        }
    }

    /// Pushes with no hook, and returns all the commits that the remote then has.
    fn publish(&self, arguments: &str) -> BTreeSet<String> {
        // The fetch brings the tracking refs up to date after a push by path.
        let ids = self.repo.run(&format!(
            "git push -q --no-verify {arguments} &&
             git fetch -q --prune --no-tags origin &&
             git -C ../origin.git rev-list --all"
        ));
        ids.lines().map(|id| id[..SHORT_ID].to_owned()).collect()
    }
}

fn newest(commits: &[String], count: usize) -> &[String] {
    &commits[commits.len().saturating_sub(count)..]
}

/// Returns the commits in which `report` found a secret.
fn reported_commits(report: &str) -> BTreeSet<String> {
    let mut commits = BTreeSet::new();
    for line in report.lines().filter(|line| line.starts_with(GITHUB)) {
        let (_, commit) = line.split_once(" in ").unwrap();
        commits.insert(commit[..SHORT_ID].to_owned());
    }
    commits
}

#[test]
fn every_commit_that_the_remote_gains_is_checked_and_none_that_it_had() {
    let mut total_gained = 0;
    let mut total_skipped = 0;

    for number in 0..HISTORIES {
        let seed = tokens::seed() * 1000 + number;
        let mut history = RandomHistory::new(seed);
        let mut before = BTreeSet::new();

        for round in 0..PUSHES_PER_HISTORY {
            history.grow();
            let arguments = history.random_push(round);

            let dry_run = history.repo.sh(&format!("git push --dry-run {arguments}"));
            let checked = reported_commits(&dry_run.stderr);
            let after = history.publish(&arguments);
            let gained = &after - &before;

            let context = format!("seed {seed}, push {round}: {arguments}\n{}", dry_run.stderr);
            let missed = &gained - &checked;
            assert!(missed.is_empty(), "missed {missed:?} with {context}");
            let repeated = &checked & &before;
            assert!(repeated.is_empty(), "repeated {repeated:?} with {context}");

            total_gained += gained.len();
            total_skipped += before.len();
            before = after;
        }
    }

    assert!(
        total_gained > 30 && total_skipped > 30,
        "the histories are too thin to show anything"
    );
}
