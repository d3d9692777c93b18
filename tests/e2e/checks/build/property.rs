//! This test pushes random commits from random dirty trees, with random edits during the build.
//! Steward's verdict must be that of a fresh clone.

use fastrand::Rng;

use super::{FAILED, with_build};
use crate::support::{Repo, tokens};

const REPOSITORIES: u64 = 4;
const PUSHES_PER_REPOSITORY: usize = 14;
const BRANCHES: [&str; 2] = ["one", "two"];
const FILES: [&str; 4] = ["main.src", "lib/a.src", "lib/b.src", "generator.src"];

/// This needs `main.src` and a generated file, and fails on any bad source that it finds by `LIST`.
/// Its first run lets the user act just before and just after it reads the tree.
const BUILD: &str = r"
    meanwhile() { if test -e $HOME/$1; then (cd $HOME/../work; sh $HOME/$1) || true; rm $HOME/$1; fi; }
    meanwhile before
    result=pass
    if test -e generator.src; then mkdir -p out && touch out/made; fi
    test -e main.src -a -e out/made || result=fail
    for file in $(LIST); do
        grep -q good $file || result=fail
    done
    meanwhile after
    test $result = pass
";

const LISTERS: [&str; 2] = ["find . -name '*.src'", "git ls-files '*.src'"];

/// This is the user's way to mend every file.
const MEND_ALL: &str = "mkdir -p lib; for file in main.src lib/a.src lib/b.src generator.src; do echo good > $file; done";

/// A `RandomUser` works in one repository.
struct RandomUser {
    repo: Repo,
    random: Rng,
}

impl RandomUser {
    /// Returns a command that mends, breaks or removes a file, or that mends them all.
    fn edit(&mut self) -> String {
        let file = self.random.choice(FILES).unwrap();
        match self.random.u8(..6) {
            0 => format!("rm -f {file}"),
            1 | 2 => format!("mkdir -p lib; echo bad! > {file}"),
            3 => format!("mkdir -p lib; echo good > {file}"),
            _ => MEND_ALL.to_owned(),
        }
    }

    /// Makes a commit on one of the branches, perhaps after a check, and returns that branch.
    fn commit(&mut self, round: usize) -> &'static str {
        let branch = self.random.choice(BRANCHES).unwrap();
        let start = if self.random.bool() { MEND_ALL } else { "true" };
        let edit = self.edit();
        self.repo.run(&format!(
            "git switch -q {branch}; {start}; {edit}; echo {round} > a.txt"
        ));

        if self.random.u8(..3) == 0 {
            self.repo.sh("steward check --only build; rm -rf out");
        }
        self.repo.commit_all("feat: change");
        branch
    }

    /// Leaves the working tree in any state, and plans what happens to it during the build.
    fn get_in_the_way(&mut self) -> String {
        let edit = self.edit();
        let now = match self.random.u8(..9) {
            0 => edit,
            1 => format!("{edit}; git add -A"),
            2 => format!("git switch -q master; {edit}"),
            3 => format!("git ls-files | xargs git update-index --assume-unchanged; {edit}"),
            _ => "true".to_owned(),
        };

        let edit = self.edit();
        let (before, after) = match self.random.u8(..5) {
            0 => (edit.as_str(), "true"),
            1 => (MEND_ALL, "true"),
            2 => (MEND_ALL, "git reset -q --hard; git clean -fdq"),
            3 => ("git switch -q master", "git switch -q -"),
            _ => ("true", "true"),
        };

        self.repo.run(&now);
        self.repo.write("../home/before", before);
        self.repo.write("../home/after", after);
        format!("now: {now}\nbefore: {before}\nafter: {after}")
    }

    /// Puts the working tree back. Its outputs go too, as a build in place cannot tell them from its own.
    fn tidy_up(&self) {
        self.repo.run(
            "git ls-files | xargs git update-index --no-assume-unchanged &&
             git reset -q --hard && git clean -fdxq && rm -f $HOME/before $HOME/after",
        );
    }
}

#[test]
fn the_verdict_is_that_of_a_fresh_clone() {
    let mut passes = 0;
    let mut blocks = 0;

    for (number, lister) in (0..REPOSITORIES).zip(LISTERS.iter().cycle()) {
        let seed = tokens::seed() * 1000 + number;
        let repo = with_build("sh $HOME/build", "");
        repo.write("../home/build", BUILD.replace("LIST", lister));
        repo.write(".gitignore", "out/\n");
        repo.run(MEND_ALL);
        repo.settle();
        repo.run("git branch one && git branch two");
        let mut user = RandomUser {
            repo,
            random: Rng::with_seed(seed),
        };

        for round in 0..PUSHES_PER_REPOSITORY {
            let branch = user.commit(round);
            let in_fresh_clone = user.repo.sh(&format!(
                "rm -rf ../fresh && git clone -qb {branch} . ../fresh && cd ../fresh && sh $HOME/build"
            ));

            let story = user.get_in_the_way();
            let push = user.repo.sh(&format!("git push --dry-run origin {branch}"));
            user.tidy_up();

            let should_pass = in_fresh_clone.code == Some(0);
            let expected = if should_pass { "steward: ok" } else { FAILED };
            assert!(
                push.text().contains(expected),
                "seed {seed}, push {round}\n{story}\n{}",
                push.text()
            );
            passes += usize::from(should_pass);
            blocks += usize::from(!should_pass);
        }
    }

    assert!(
        passes >= 8 && blocks >= 8,
        "{passes} passes and {blocks} blocks show too little"
    );
}
