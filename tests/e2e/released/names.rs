//! The commands, flags, codes and keys of each release still exist.

use super::fixtures::RELEASES;
use crate::support::Repo;

#[test]
fn every_command_and_flag_is_still_accepted() {
    let repo = Repo::empty();

    // A final `--help` stops the command from running, but the words before it are still parsed.
    for unknown in [
        "no-such-command",
        "check --no-such-flag",
        "check --format no-such-value",
    ] {
        repo.sh(&format!("steward {unknown} --help")).exits(2);
    }

    for release in RELEASES {
        for invocation in release.read("commands.txt").lines() {
            repo.sh(&format!("steward {invocation} --help")).exits(0);
        }
    }
}

#[test]
fn every_code_is_still_listed_and_explained() {
    let repo = Repo::empty();
    let listing = repo.sh("steward explain --format json").exits(0).json();
    let listed = listing["codes"].as_array().unwrap();

    for release in RELEASES {
        for code in release.read("codes.txt").lines() {
            assert!(listed.contains(&code.into()), "{code} is no longer listed");

            let page = repo
                .sh(&format!("steward explain {code} --format json"))
                .exits(0)
                .json();
            assert_ne!(page["explanation"].as_str().unwrap(), "", "{code}");
        }
    }
}

#[test]
fn every_key_is_still_accepted() {
    for release in RELEASES {
        let repo = release.project("start");
        let policy = release.read("every-key.toml");

        repo.write("steward.toml", &policy);
        assert_eq!(
            repo.check("--only secrets").exits(0).status_of("secrets"),
            "passed"
        );

        // An unknown key is refused, so none of the keys above was merely ignored.
        repo.write("steward.toml", format!("no-such-key = 1\n{policy}"));
        repo.check("--only secrets").exits(2).says("no-such-key");
    }
}
