//! `links/broken`: a link to a file that is not there.

use anyhow::Result;
use bstr::ByteSlice;
use percent_encoding::percent_decode_str;

use super::codes;
use super::{Advice, Dead, PathHistory, Source, Way, anchors};
use crate::analysis::conventions::{self, slug};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Place;
use crate::checks::tip_findings::Instance;
use crate::finding::Fix;
use crate::fs::path::RepoPath;
use crate::git::Item;

/// The file part of a link as it is written, and its anchor. None for a link out of the repository, or a placeholder.
pub(super) fn split(target: &str) -> Option<(&str, Option<&str>)> {
    let (file, anchor) = target
        .split_once('#')
        .map_or((target, None), |(file, anchor)| (file, Some(anchor)));
    let file = file.split('?').next().unwrap_or_default();
    let is_placeholder = target.contains(['{', '}', '<', '>', '$', '*', '[', '|', '…', '"'])
        || ["...", "path/to", "XXX", "YYYY", "NNN"]
            .iter()
            .any(|mark| file.contains(mark));
    let is_elsewhere = file.contains(':')
        || file.starts_with(['~', '@'])
        || file.starts_with("//")
        || file.starts_with("www.");
    (!is_placeholder && !is_elsewhere).then_some((file, anchor))
}

/// As a path from the root, which may still hold `..`.
pub(super) fn joined(source: &Source<'_, '_>, file: &str) -> RepoPath {
    let decoded: Vec<u8> = percent_decode_str(file).collect();
    match decoded.strip_prefix(b"/") {
        Some(from_root) => RepoPath::new(from_root),
        None if file.is_empty() => source.path.clone(),
        None => source.path.parent().join(&decoded),
    }
}

/// Where a site generator, or an agent, would find it all the same.
fn is_found_otherwise(source: &Source<'_, '_>, file: &str) -> Result<bool> {
    let page = joined(source, file)
        .text()
        .trim_end_matches('/')
        .trim_end_matches(".html")
        .to_owned();
    let mut others: Vec<_> = [".md", ".mdx", "/index.md"]
        .iter()
        .map(|suffix| RepoPath::new(format!("{page}{suffix}")))
        .collect();
    others.extend(source.skill.iter().map(|skill| skill.join(file.as_bytes())));
    others.extend(
        (source.skill.is_some() || source.path.text().starts_with('.'))
            .then(|| RepoPath::new(file)),
    );
    for other in others {
        if source.tree.has(other.bytes())? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_local_link(text: &str) -> bool {
    ["](", "]: ", "href=", "src="].iter().any(|mark| {
        let mut targets = text
            .as_bytes()
            .find_iter(mark)
            .map(|at| text[at + mark.len()..].trim_start_matches(['"', '\'', '<']));
        targets.any(|target| !target.starts_with("http"))
    })
}

pub(super) fn unresolved(source: &Source<'_, '_>) -> Result<Vec<Dead>> {
    let mut dead = Vec::new();
    let own_path = source
        .skill
        .as_ref()
        .and_then(|skill| source.path.below(skill));
    if !has_local_link(&source.text)
        || conventions::is_history(own_path.as_ref().unwrap_or(&source.path))
    {
        return Ok(dead);
    }
    for link in &source.page().links {
        let Some((file, anchor)) = split(&link.target) else {
            continue;
        };
        match (source.tree.resolve(joined(source, file).bytes())?, anchor) {
            (Place::Missing, _) if !is_found_otherwise(source, file)? => {
                dead.push(Dead {
                    written: file.to_owned(),
                    at: link.at,
                    way: Way::Link,
                });
            }
            (Place::Found(path, Item::File(blob)), Some(anchor))
                if conventions::is_markdown(&path)
                    && if path == source.path {
                        anchors::is_missing(source.page(), anchor)
                    } else {
                        anchors::is_missing(&*source.tree.page(blob)?, anchor)
                    } =>
            {
                dead.push(Dead {
                    written: link.target.clone(),
                    at: link.at,
                    way: Way::Anchor,
                });
            }
            _ => {}
        }
    }
    Ok(dead)
}

/// The one file that the link names but for its letter case, or for how far up it goes.
fn lookalike(source: &Source<'_, '_>, target: &RepoPath, file: &str) -> Result<Option<RepoPath>> {
    let decoded = percent_decode_str(file)
        .decode_utf8_lossy()
        .replace('\\', "/");
    let tail = decoded.trim_start_matches(['.', '/']).trim_end_matches('/');
    let tail = if decoded.trim_end_matches('/').ends_with(&format!(".{tail}")) {
        &format!(".{tail}")
    } else {
        tail
    };
    if let Some(found) = source.tree.in_any_case(target)? {
        return Ok(Some(found));
    }
    let mut found = Vec::new();
    for folder in [RepoPath::default()]
        .into_iter()
        .chain(source.path.folders().map(RepoPath::new))
    {
        let candidate = folder.join(tail.as_bytes());
        found.extend(
            (source.tree.has(candidate.bytes())? && candidate != source.path).then_some(candidate),
        );
    }
    if found.is_empty()
        && !source.is_for_others()
        && !conventions::WORDS.common_names.is_in(&target.name())
    {
        found = source.tree.ending_with(tail)?;
    }
    // A bare `README.md` is in too many places to guess at.
    Ok(found
        .pop()
        .filter(|_| found.is_empty() && (tail.contains('/') || !source.is_for_others())))
}

pub(super) fn check(
    tip: &Tip<'_>,
    source: &Source<'_, '_>,
    dead: &Dead,
) -> Result<Option<Instance>> {
    let file = &dead.written;
    let Some(target) = joined(source, file).normalised() else {
        return Ok(None);
    };
    if source.tree.is_ignored(&target)? {
        return Ok(None);
    }
    let fate = PathHistory::of(tip, &target)?;
    let mut now = fate.now.clone();
    if fate.by.is_none() {
        // The page may be what moved.
        let from_former = tip
            .past()?
            .former_path(&source.path)?
            .and_then(|former| former.parent().join(file.as_bytes()).normalised());
        now = match from_former {
            Some(meant) if source.tree.has(meant.bytes())? => Some(meant),
            Some(meant) => tip.past()?.successor(&meant)?,
            None => None,
        };
        now = if now.is_some() {
            now
        } else {
            lookalike(source, &target, file)?
        };
        // With no history behind it, a site's route or a bare word is no file, and a skill's sample names the reader's files.
        let has_suffix = target.name().contains('.')
            && !["html", "com", "org", "io", "net"].contains(&&*target.lower_extension());
        let is_route = file.starts_with('/')
            || !(has_suffix || (file.ends_with('/') && file.starts_with('.')) || now.is_some());
        let is_promised = ["(planned", "coming soon", "(future"]
            .iter()
            .any(|words| source.page().line(dead.at).to_lowercase().contains(words));
        if is_route || is_promised || (now.is_none() && is_readers_file(source, &target)?) {
            return Ok(None);
        }
    }
    let label = now
        .as_ref()
        .map(|now| new_label(source, dead, &target, now))
        .transpose()?
        .flatten();
    let replacement = now.map(|now| {
        let relative = if file.starts_with('/') {
            format!("/{now}")
        } else {
            now.relative_to(&source.path.parent())
        };
        let start = if file.starts_with("./") && !relative.starts_with("../") {
            "./"
        } else {
            ""
        };
        let relative = crate::text::link_target(&relative);
        format!(
            "{start}{relative}{}",
            if file.ends_with('/') { "/" } else { "" }
        )
    });
    let help = replacement
        .as_ref()
        .map_or("correct the link, or remove it".into(), |path| {
            format!("link to `{path}`; `steward check --fix` does that")
        });
    let message = format!("links to `{file}`, which {fate}");
    // Each skill that lacks its own `LICENSE.txt` has the same fault.
    let is_own_file =
        source.path.ends_with("skill.md") && !file.trim_start_matches("./").contains('/');
    let group = if is_own_file {
        file.trim_start_matches("./").to_owned()
    } else {
        target.to_string()
    };
    // A page that was copied from elsewhere in the repository has lost its neighbours, and so have those copied with it.
    let tail = file.trim_start_matches(['.', '/']);
    let is_copied = tail.contains('/') && !source.tree.ending_with(tail)?.is_empty();
    let cause = fate.cause().or_else(|| {
        source
            .path
            .folders()
            .next()
            .filter(|_| is_copied)
            .map(|top| RepoPath::new(top).to_string())
    });
    let mut instance = source.finding(
        codes::BROKEN,
        dead,
        message,
        Advice {
            help,
            replacement,
            group,
            cause,
        },
    );
    let is_mended = !instance.finding.fixes.is_empty();
    instance.finding.fixes.extend(label.filter(|_| is_mended));
    Ok(Some(instance))
}

/// A label that is the old path, or a renamed skill's old name, is as stale as its link.
fn new_label(
    source: &Source<'_, '_>,
    dead: &Dead,
    was: &RepoPath,
    now: &RepoPath,
) -> Result<Option<Fix>> {
    let (line, span) = source.page().line_at(dead.at);
    let opened = source.text[span.start..dead.at]
        .strip_suffix("](")
        .and_then(|before| before.rsplit_once('['));
    let Some((lead, marked)) = opened else {
        return Ok(None);
    };
    let label = marked.trim_matches(['`', '*']);
    let mut names = vec![
        (was.to_string(), now.to_string()),
        (dead.written.clone(), now.relative_to(&source.path.parent())),
    ];
    names.push((was.name().into(), now.name().into()));
    let skill = |path: &RepoPath| {
        if path.ends_with("skill.md") {
            path.parent()
        } else {
            path.clone()
        }
    };
    let declared = source.tree.text_at(&skill(now).join(b"SKILL.md"))?;
    if declared.is_some_and(|text| {
        !text.lines().any(|line| {
            line.strip_prefix("name:")
                .is_some_and(|name| slug(name) == slug(label))
        })
    }) {
        names.push((skill(was).name().into(), skill(now).name().into()));
    }
    let renamed = names.into_iter().find(|(before, after)| {
        before == label && before != after && !after.contains(['[', ']', '`'])
    });
    let lead = format!("{lead}[{}", &marked[..marked.find(label).unwrap_or(0)]);
    Ok(renamed.map(|(before, after)| Fix::Text {
        path: source.path.clone(),
        line,
        lead,
        before,
        after,
    }))
}

/// A skill's supporting pages often hold samples of the pages that it writes, whose links are into no folder of its own.
fn is_readers_file(source: &Source<'_, '_>, target: &RepoPath) -> Result<bool> {
    let Some(skill) = source
        .skill
        .as_ref()
        .filter(|_| !source.path.ends_with("skill.md"))
    else {
        return Ok(false);
    };
    let is_project_file = [
        "contributing",
        "license",
        "changelog",
        "code_of_conduct",
        "security",
        "readme",
    ]
    .contains(&target.lower_name().split('.').next().unwrap_or_default());
    Ok(target.is_below(skill)
        && (is_project_file
            || !source.tree.has(target.parent().bytes())?
            || !conventions::is_markdown(target)))
}
