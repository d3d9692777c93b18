//! Random histories and pushes: the commits that steward judges are the ones that the remote gains.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::support::{Repo, tokens};

const HISTORIES: u64 = 6;
const PUSHES: usize = 7;
const BRANCHES: [&str; 4] = ["master", "one", "two", "three"];

/// Every commit has a secret of its own, in a file or its message, so the findings list the commits that were judged.
fn grow(repo: &Repo, random: &mut fastrand::Rng, commits: &mut Vec<String>) {
    let mut script = String::new();
    let mut known = commits.clone();
    for index in 0..random.usize(1..6) {
        let recent = &known[known.len().saturating_sub(6)..];
        let wanted = [0, 1, 1, 1, 1, 1, 2, 2, 3][random.usize(..9)];
        let parents: String = random
            .choose_multiple(recent, wanted)
            .iter()
            .flat_map(|parent| [" -p ", parent])
            .collect();
        let (content, message) = if random.bool() {
            (tokens::github(), "m".into())
        } else {
            ("c".into(), tokens::github())
        };
        // Some clocks are wrong.
        let date = 1_700_000_000 + known.len() * 100
            - if random.u8(..5) == 0 {
                random.usize(..5000)
            } else {
                0
            };
        let tree = format!(
            "$(printf '100644 blob %s\\tf{}\\n' $(echo {content} | git hash-object -w --stdin) | git mktree)",
            random.u8(..3)
        );
        writeln!(
            script,
            "c{index}=$(GIT_COMMITTER_DATE='{date} +0000' git commit-tree{parents} -m {message} {tree}); echo $c{index}"
        )
        .unwrap();
        known.push(format!("$c{index}"));
    }
    commits.extend(repo.run(&script).lines().map(str::to_owned));
}

fn refspecs(repo: &Repo, random: &mut fastrand::Rng, commits: &[String], round: usize) -> String {
    let count = random.usize(1..4);
    let mut specs = Vec::new();
    for branch in random.choose_multiple(BRANCHES, count) {
        let commit = &commits[commits.len() - 1 - random.usize(..commits.len().min(8))];
        specs.push(match random.u8(..8) {
            0 if branch != "master" => format!(":refs/heads/{branch}"),
            1 => format!("{commit}:refs/tags/light-{round}-{branch}"),
            2 => repo.run(&format!(
                "git tag -a -m m tag-{round}-{branch} {commit} && echo tag-{round}-{branch}"
            )),
            _ => format!("+{commit}:refs/heads/{branch}"),
        });
    }
    specs.join(" ")
}

#[test]
fn every_commit_that_the_remote_gains_is_judged() {
    let (mut gained_in_all, mut spared_in_all) = (0, 0);
    for seed in (0..HISTORIES).map(|history| tokens::seed() * 1000 + history) {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Repo::empty();
        repo.run("steward install");
        let on_remote = || -> BTreeSet<String> {
            repo.at("origin.git")
                .run("git rev-list --all")
                .lines()
                .map(|id| id[..10].to_owned())
                .collect()
        };
        let mut commits = Vec::new();
        for round in 0..PUSHES {
            grow(&repo, &mut random, &mut commits);
            let remote = if random.u8(..4) == 0 {
                "../origin.git"
            } else {
                "origin"
            };
            let arguments = format!("{remote} {}", refspecs(&repo, &mut random, &commits, round));
            let before = on_remote();
            let report = repo.sh(&format!("git push --dry-run {arguments}")).stderr;
            let blamed = report
                .lines()
                .filter(|line| line.starts_with("error secrets/github"));
            let judged: BTreeSet<_> = blamed
                .map(|line| line.split(" in ").nth(1).unwrap()[..10].to_owned())
                .collect();
            repo.publish(&arguments);
            repo.run("git fetch -q --prune --no-tags origin");
            let gained = &on_remote() - &before;

            assert!(
                gained.is_subset(&judged),
                "seed {seed}, push {round} ({arguments}) missed {:?}\n{report}",
                &gained - &judged
            );
            assert!(
                judged.is_disjoint(&before),
                "seed {seed}, push {round} ({arguments}) blamed {:?}\n{report}",
                &judged & &before
            );
            gained_in_all += gained.len();
            spared_in_all += before.len();
        }
    }
    assert!(
        gained_in_all > 30 && spared_in_all > 30,
        "the histories are too thin to show anything"
    );
}
