//! An agent hears of a forbidden line right after the edit that wrote it.

use std::collections::BTreeSet;

use anyhow::Result;
use bstr::ByteSlice;

use super::Site;
use crate::checks;
use crate::engine::{self, Options};
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::Repo;
use crate::hooks::shell::Call;
use crate::output::brief;
use crate::scope::local;

pub fn in_edits(site: &mut Site, edited: &[&RepoPath], calls: &[Call]) -> Result<Option<String>> {
    let (mut governed, mut is_suspect) = (BTreeSet::new(), false);
    for &path in edited {
        let rules = site.rule_set.governing(path)?;
        let bans = rules
            .iter()
            .filter_map(|rule| rule.enforcement.as_ref())
            .flat_map(|demands| &demands.forbid);
        let regexes: Vec<_> = bans.filter_map(|ban| ban.regex().ok()).collect();
        if !regexes.is_empty() {
            let text = site
                .disk
                .real(path)
                .and_then(|real| site.disk.text(&real))
                .unwrap_or_default();
            is_suspect = is_suspect
                || text
                    .as_bytes()
                    .lines()
                    .any(|line| regexes.iter().any(|regex| regex.is_match(line)));
            governed.insert(path);
        }
    }
    if governed.is_empty() {
        return Ok(None);
    }
    // The engine knows what is new and what is accepted. It costs a snapshot, so it is asked only about a suspect.
    let mut report = None;
    if is_suspect {
        let mut repo = Repo::at(site.disk.root())?;
        let has_committed = calls.iter().any(Call::commits);
        let scope = local::latest_work(&mut repo, checks::catalog(), has_committed)?;
        report = Some(engine::check(
            &repo,
            &scope,
            &Options::choosing(&["rules/forbidden".into()], &[]),
        )?);
    }
    let told = &mut site.session.notes()?.forbidden;
    let mut news = BTreeSet::new();
    for path in governed {
        let findings = report
            .iter()
            .flat_map(|report| &report.findings)
            .filter(|found| found.path.as_ref() == Some(path));
        let now: Vec<_> = findings
            .map(|finding| finding.fingerprint.clone())
            .collect();
        let before = told
            .insert(path.to_string(), now.clone())
            .unwrap_or_default();
        let times =
            |list: &[String], one: &String| list.iter().filter(|other| *other == one).count();
        news.extend(
            now.iter()
                .collect::<BTreeSet<_>>()
                .into_iter()
                .filter(|one| times(&now, one) > times(&before, one))
                .cloned(),
        );
    }
    told.retain(|_, fingerprints| !fingerprints.is_empty());
    let is_news = |finding: &Finding| news.contains(&finding.fingerprint);
    let listed = report
        .filter(|_| !news.is_empty())
        .map(|report| brief::render(&report, is_news));
    Ok(listed.map(|listed| {
        format!("steward found lines in this edit that a rule forbids. A push would report them.\n{listed}")
    }))
}
