//! Words what reaches a file, or fails to. Each sentence claims only what the graph shows.

use anyhow::Result;

use super::graph::{DeadFiles, UsageGraph};
use super::hold::Hold;
use super::names::is_emblem;
use super::packages::is_shipped;
use super::reach::{Reach, Way};
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::references::is_listing;
use crate::text::{join_with_and, line_number_at};

/// This is said of a file whose name no other file has, in any spelling.
pub const NOTHING_REFERS_TO_IT: &str = "nothing refers to it";
/// This is said of one whose name is found only as an ordinary word, or as that of another file.
pub const NO_PATH_LEADS_TO_IT: &str = "no import or path leads to it";

/// Evidence names this many files, and counts the rest.
const MAX_NAMED_FILES: usize = 3;
/// Evidence gives this many steps of a chain. `--why` gives them all.
const MAX_CHAIN_STEPS: usize = 8;

/// Lists the first few of `items` in words, and counts the rest.
pub fn list_files(items: &[impl ToString]) -> String {
    let named = items.iter().take(MAX_NAMED_FILES);
    let mut listed: Vec<String> = named.map(ToString::to_string).collect();
    if items.len() > MAX_NAMED_FILES {
        listed.push(format!("{} more", items.len() - MAX_NAMED_FILES));
    }
    join_with_and(&listed)
}

/// Says what refers to the file `id`, which nothing in use reaches, and why each does not count.
pub fn describe_referrers(usage: &UsageGraph<'_>, id: FileId) -> String {
    let mut links = usage.references.links_to(id).to_vec();
    let has_vague_links = !links.is_empty();
    links.retain(|link| !link.kind.is_vague());
    links.dedup_by_key(|link| link.from);
    links.sort_by_key(|link| (link.kind, language::is_page(usage.path(link.from))));

    if links.is_empty() {
        // A name such as `index.js` is written in many places, and is not searched for.
        let has_common_name = language::stands_for_folder(usage.path(id));
        if has_vague_links || has_common_name || usage.references.is_spelled_elsewhere(id) {
            return NO_PATH_LEADS_TO_IT.to_owned();
        }
        return NOTHING_REFERS_TO_IT.to_owned();
    }

    let referrers: Vec<String> = links
        .iter()
        .map(|&link| name_referrer(usage, link))
        .collect();
    let verb = if links.len() == 1 { "refers" } else { "refer" };
    format!("only {} {verb} to it", list_files(&referrers))
}

fn name_referrer(usage: &UsageGraph<'_>, link: Link) -> String {
    let path = usage.path(link.from);
    let is_unused = usage
        .holds_on(link.to)
        .any(|(held, _)| held.from == link.from);

    if usage.role(link.from) == FileRole::Test {
        format!("the test {path}")
    } else if link.kind == LinkKind::Comment {
        format!("a comment in {path}")
    } else if link.kind == LinkKind::Exclusion {
        format!("an exclusion in {path}")
    } else if is_listing(path) {
        format!("the list in {path}")
    } else if is_unused {
        format!("the unused {path}")
    } else if language::is_page(path) {
        format!("the page {path}")
    } else {
        path.to_string()
    }
}

/// Says by which chain the file `id`, which is surely in use, is reached.
pub(super) fn describe_chain(usage: &UsageGraph<'_>, reach: &Reach, id: FileId) -> String {
    if let Some((Way::Describes(file), _)) = reach.way_to(id) {
        let file = usage.path(file);
        return format!("it is the README of a folder in which {file} is in use");
    }

    let mut chain: Vec<FileId> = reach.way_back(id).take(MAX_CHAIN_STEPS + 2).collect();
    if chain.len() == 1 {
        return describe_start(usage, id);
    }

    let is_cut = chain.len() > MAX_CHAIN_STEPS + 1;
    chain.truncate(MAX_CHAIN_STEPS + 1);
    let mut steps: Vec<String> = chain.iter().map(|&id| usage.path(id).to_string()).collect();
    if is_cut {
        steps.push("…".to_owned());
    }
    steps.reverse();
    format!("it is reached by {}", steps.join(" → "))
}

/// Says why steward cannot tell whether the file `id` is in use.
pub(super) fn describe_doubt(usage: &UsageGraph<'_>, reach: &Reach, id: FileId) -> Vec<String> {
    if let Some((Way::Link(link), _)) = reach.way_to(id) {
        let from = usage.path(link.from);
        let action = describe_action(link.kind);
        let is_sure_link = usage.holds(link.from).contains(&(link, Hold::Firm));

        let doubt = if usage.role(link.from) == FileRole::Test {
            "it may be there for tests alone".to_owned()
        } else if is_sure_link {
            format!("{from} itself may not be in use")
        } else {
            "that may not be a use".to_owned()
        };
        return vec![format!("steward cannot tell: {from} {action}, but {doubt}")];
    }

    let doubt = match usage.role(id) {
        FileRole::OnDemand(tool) => tool.evidence("may load"),
        FileRole::Sample => "it is among examples, templates or fixtures".to_owned(),
        FileRole::Script => "someone may run it by hand".to_owned(),
        FileRole::Page => "someone may read it".to_owned(),
        FileRole::Asset if is_emblem(usage.path(id)) => "another site may show it".to_owned(),
        FileRole::Asset => "it may be too new to be used yet".to_owned(),
        FileRole::Module if is_shipped(usage, id) => {
            "its library ships it, so another project may import it".to_owned()
        }
        FileRole::Module => "it knows no entry point for this package".to_owned(),
        _ => "it does not know what loads this kind of file".to_owned(),
    };
    vec![
        describe_referrers(usage, id),
        format!("steward cannot tell: {doubt}"),
    ]
}

/// Returns a line for each step from a start to the file `id`, or none if it is not surely in use.
pub fn explain_chain(usage: &UsageGraph<'_>, id: FileId) -> Result<Vec<String>> {
    let reach = Reach::trace(usage, &DeadFiles::default());
    let mut lines = Vec::new();

    for step in reach.way_back(id) {
        let path = usage.path(step);
        match reach.way_to(step) {
            Some((Way::Link(link), Hold::Firm)) => {
                let action = describe_action(link.kind);
                lines.push(format!("{path}: {} {action}", place_of(usage, link)?));
            }
            Some((_, Hold::Firm)) => {
                lines.push(format!("{path}: {}", describe_chain(usage, &reach, step)));
            }
            _ => {}
        }
    }
    lines.reverse();
    Ok(lines)
}

fn describe_start(usage: &UsageGraph<'_>, id: FileId) -> String {
    match usage.role(id) {
        FileRole::Start(start) => start.evidence(),
        _ => "it is a test".to_owned(),
    }
}

fn describe_action(kind: LinkKind) -> &'static str {
    match kind {
        LinkKind::Import => "imports it",
        LinkKind::Entry => "declares it as an entry point",
        LinkKind::Pattern => "takes it in by a pattern, or as part of a package",
        LinkKind::Path => "names it",
        LinkKind::Shipped => "ships it for others to import",
        LinkKind::Computed => "loads names that it works out as it runs",
        LinkKind::Folder => "names its folder",
        LinkKind::Name => "has a name like its own",
        LinkKind::Comment => "names it in a comment",
        LinkKind::Exclusion => "excludes it",
    }
}

/// Returns the path of the file that holds `link`, with the line if it is known.
fn place_of(usage: &UsageGraph<'_>, link: Link) -> Result<String> {
    let path = usage.path(link.from);
    let (Some(offset), Some(text)) = (link.offset, usage.files().text(link.from)?) else {
        return Ok(path.to_string());
    };

    let line = line_number_at(text.as_bytes(), offset.min(text.len()));
    Ok(format!("{path}:{line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_of_files_is_cut_short() {
        let paths = ["a", "b", "c", "d", "e"];

        assert_eq!(list_files(&paths[..3]), "a, b and c");
        assert_eq!(list_files(&paths), "a, b, c and 2 more");
    }
}
