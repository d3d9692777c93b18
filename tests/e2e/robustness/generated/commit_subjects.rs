//! The `commit` check accepts exactly the subjects that the conventional grammar allows.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::Value;

use super::generator::Generator;
use super::results::assert_same_set;
use crate::support::{CONVENTIONAL, Repo};

/// This is the grammar of a conventional subject, for the types that are generated here.
const GRAMMAR: &str = r"^(?i:feat|fix)(\( *[^() ][^()]*\))?!?: +\S";

/// Returns a subject in which each part may be right or wrong.
fn any_subject(random: &mut Generator) -> String {
    let kind = random.pick(&["feat", "fix", "Fix", "feat", "fixes", "é", "[a]"]);
    let scope = random.pick(&["", "", "(ui)", "(a b/é)", "()", "( )", "(a", "(a)(b)"]);
    let breaking = random.pick(&["", "", "!", "!!"]);
    let separator = random.pick(&[": ", ": ", ": ", ":", " : ", " "]);
    let description = random.pick(&["x", "Add it", "a: b", "(é)", "日本語 text"]);
    [kind, scope, breaking, separator, description].concat()
}

/// Makes `branch` with one commit for each subject, and returns the subjects by commit id.
fn commit_each(repo: &Repo, branch: &str, subjects: &BTreeSet<String>) -> BTreeMap<String, String> {
    // One `git fast-import` is far quicker than hundreds of `git commit`.
    let mut stream = format!("reset refs/heads/{branch}\nfrom refs/heads/master\n");
    for subject in subjects {
        stream += &format!(
            "commit refs/heads/{branch}\n\
             committer T <t@example.invalid> 1 +0000\n\
             data <<END\n{subject}\nEND\n"
        );
    }
    repo.write("../stream", stream);

    let ids = repo.run(&format!(
        "git fast-import --quiet < ../stream && git rev-list --reverse master..{branch}"
    ));
    assert_eq!(ids.lines().count(), subjects.len());
    ids.lines()
        .map(str::to_owned)
        .zip(subjects.clone())
        .collect()
}

/// Returns the subject that the help of `finding` suggests, if it suggests one.
fn suggested_subject(finding: &Value) -> Option<String> {
    let (_, rest) = finding["help"].as_str()?.split_once("say, \"")?;
    let (subject, _) = rest.split_once('"')?;
    Some(subject.to_owned())
}

#[test]
fn subjects_are_checked_by_the_grammar_and_every_suggestion_passes() {
    let repo = Repo::with(CONVENTIONAL);
    let mut random = Generator::new();
    let subjects: BTreeSet<_> = (0..300).map(|_| any_subject(&mut random)).collect();

    let grammar = Regex::new(GRAMMAR).unwrap();
    let mut malformed = subjects.clone();
    malformed.retain(|subject| !grammar.is_match(subject));

    let subject_of = commit_each(&repo, "typed", &subjects);
    let findings = repo.check("--only commit master..typed").findings();
    let refused = findings
        .iter()
        .map(|finding| subject_of[finding["commit"].as_str().unwrap()].clone())
        .collect();
    assert_same_set(&refused, &malformed);

    let suggestions = findings.iter().filter_map(suggested_subject).collect();
    commit_each(&repo, "suggested", &suggestions);
    repo.check("--only commit master..suggested").finds(&[]);

    // The test proves little unless it saw many suggestions, and many good subjects.
    assert!(suggestions.len() > 20);
    assert!(subjects.len() - refused.len() > 10);
}
