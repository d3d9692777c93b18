//! A finding keeps its fingerprint, so a stored allowance still accepts it.

use super::fixtures::RELEASES;
use crate::support::{Output, Repo};

/// Runs the checks that have recorded findings, including those that run only on request.
fn check(repo: &Repo) -> Output {
    let checks =
        "secrets,files,debug,policy,rules,skills,drift,links,commit,branch,build,deadwood,grove";
    repo.check(&format!("--only {checks}"))
}

/// Returns each finding as `CODE FINGERPRINT`.
fn fingerprints(output: &Output) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in output.findings() {
        let code = finding["code"].as_str().unwrap();
        let fingerprint = finding["fingerprint"].as_str().unwrap();
        lines.push(format!("{code} {fingerprint}"));
    }
    lines
}

#[test]
fn the_same_findings_have_the_same_fingerprints() {
    for release in RELEASES {
        for project in ["faulty", "neglected", "misrouted"] {
            let found = fingerprints(&check(&release.project(project)).exits(1));

            for recorded in release.read(&format!("findings/{project}.txt")).lines() {
                assert!(
                    found.iter().any(|line| line == recorded),
                    "{project} lost {recorded}: {found:#?}"
                );
            }
        }
    }
}

#[test]
fn stored_allowances_still_accept_their_findings() {
    for release in RELEASES {
        let repo = release.project("faulty");
        release.restore("allowances", &repo);

        let output = check(&repo).exits(0);
        let found = fingerprints(&output);
        let recorded = release.read("findings/faulty.txt");

        for finding in recorded.lines() {
            assert!(
                !found.iter().any(|line| line == finding),
                "{finding} is no longer accepted"
            );
        }
        assert_eq!(output.json()["accepted"], recorded.lines().count());
    }
}
