//! Choosing the rules to hand over, and fitting them into one answer.

use std::sync::Arc;

use anyhow::Result;

use super::touches::Touch;
use super::{BUDGET, Site};
use crate::analysis::rules::Rule;
use crate::fs::path::RepoPath;
use crate::hooks::agent::request::Request;
use crate::secrets::Redactor;
use crate::text::{printable, shorten};

/// Kept free for the names of the rules that do not fit.
const NAMES_ROOM: usize = 900;

struct Match {
    rule: Arc<Rule>,
    /// Shared by a rule, its copies, and any twin in another format.
    content_hash: String,
    /// The file that it came for, and the glob.
    cause: Option<(RepoPath, String)>,
    is_edit: bool,
    is_loaded_by_host: bool,
}

fn matches(request: &Request, site: &Site, touches: &[(&RepoPath, &Touch)]) -> Result<Vec<Match>> {
    let mut found: Vec<Match> = Vec::new();
    let at_root = site.rule_set.at(&RepoPath::default())?;
    let mut add = |rule: &Arc<Rule>, cause, touch: Option<&Touch>, rules: &[Arc<Rule>]| {
        let is_edit = touch.is_some_and(|touch| touch.is_edit);
        let is_loaded_by_host =
            rule.format.is_read_by(request.host) && touch.is_none_or(|touch| touch.is_seen_by_host);
        if let Some(known) = found.iter_mut().find(|known| known.rule.path == rule.path) {
            (known.is_edit, known.is_loaded_by_host) = (
                known.is_edit | is_edit,
                known.is_loaded_by_host | is_loaded_by_host,
            );
        } else if !rule.body().is_empty() {
            let source = rules
                .iter()
                .find(|source| Some(&source.path) == rule.copy_of.as_ref())
                .unwrap_or(rule);
            found.push(Match {
                rule: rule.clone(),
                content_hash: source.content_hash(),
                cause,
                is_edit,
                is_loaded_by_host,
            });
        }
    };
    for (path, touch) in touches {
        let rules = site.rule_set.above(path)?;
        for rule in rules.iter().filter(|rule| !rule.is_always_loaded()) {
            if let Some(glob) = rule.loads_for(path) {
                let glob = glob.map_or_else(|| format!("{}/**", rule.base), str::to_owned);
                add(rule, Some(((*path).clone(), glob)), Some(touch), &rules);
            }
        }
    }
    // A host that has only its own always-loaded rules needs no notes kept.
    if at_root
        .iter()
        .any(|rule| !rule.format.is_read_by(request.host))
    {
        at_root
            .iter()
            .filter(|rule| rule.is_always_loaded())
            .for_each(|rule| add(rule, None, None, &at_root));
    }
    Ok(found)
}

/// `room` is in bytes. With no touches, these are the rules that apply always.
pub fn hand_over(
    request: &Request,
    site: &mut Site,
    touches: &[(&RepoPath, &Touch)],
    room: usize,
) -> Result<Option<String>> {
    let found = matches(request, site, touches)?;
    if found.is_empty() {
        return Ok(None);
    }
    let heard = &mut site.session.notes()?.rules;
    heard.extend(
        found
            .iter()
            .filter(|found| found.is_loaded_by_host)
            .map(|found| found.content_hash.clone()),
    );
    // The host may yet load its own rule on a read that it sees, so short of an edit that is left to it.
    let is_left_to_host = |this: &Match| {
        !this.is_edit
            && found.iter().any(|twin| {
                twin.content_hash == this.content_hash && twin.rule.format.is_read_by(request.host)
            })
    };
    let (mut text, mut omitted) = (String::new(), Vec::new());
    for found in found
        .iter()
        .filter(|found| found.rule.copy_of.is_none() && !is_left_to_host(found))
    {
        if heard.contains(&found.content_hash) {
            continue;
        }
        let why = match &found.cause {
            Some((path, glob)) => format!("applies to {path}, by `{glob}`"),
            None => "applies everywhere".into(),
        };
        let heading = printable(&format!(
            "This repository's rule {} {why}:",
            found.rule.path
        ));
        let whole = Redactor::default().redact(&format!(
            "{heading}\n{}\n\n",
            found.rule.body().replace("\r\n", "\n")
        ));
        let fits = text.len() + whole.len() + NAMES_ROOM <= room;
        // One that could fit in a later answer is kept for it.
        if fits || whole.len() + NAMES_ROOM > BUDGET {
            heard.insert(found.content_hash.clone());
        }
        if fits {
            text += &whole
        } else {
            omitted.push(printable(&shorten(&found.rule.path.to_string(), 150)))
        }
    }
    if !omitted.is_empty() {
        let mut spent = 0;
        let named = omitted.iter().take_while(|name| {
            spent += name.len() + 2;
            spent + 150 <= NAMES_ROOM
        });
        let named: Vec<_> = named.cloned().collect();
        let rest = omitted.len() - named.len();
        let rest = if rest > 0 {
            format!(", and {rest} more that `steward rules for PATH` lists")
        } else {
            String::new()
        };
        text += &format!(
            "These rules apply too, and are left out for length: {}{rest}.",
            named.join(", ")
        );
    }
    Ok((!text.is_empty()).then(|| text.trim_end().to_owned()))
}
