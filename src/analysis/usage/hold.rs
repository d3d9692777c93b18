//! Decides whether a link puts its target to use.

use anyhow::Result;

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::file_role::{FileRole, Start};
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::references::{ReferenceGraph, is_listing, line_at};
use crate::fs::path::RepoPath;

/// A line of a page that starts with one of these words shows how to use a module.
const USING_WORDS: [&str; 13] = [
    "import", "from", "use", "python", "python3", "uv", "node", "npx", "tsx", "bun", "deno",
    "ruby", ":::",
];

/// A table, a log or a catalogue of translations runs nothing that it names.
const TABLE_EXTENSIONS: [&str; 9] = [
    "csv", "tsv", "jsonl", "log", "patch", "diff", "xlf", "po", "pot",
];

/// A module with one of these is kept for the imports of earlier users.
const SHIM_WORDS: [&str; 4] = ["deprecat", "backward", "__getattr__", "import *"];

/// A `Hold` says how surely a link puts its target to use, if its source is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// The target may be in use.
    Loose,
    /// The target is in use.
    Firm,
}

/// Returns those of the links from the file `from` that can put a file to use.
pub fn holding_links(
    references: &ReferenceGraph<'_>,
    roles: &[FileRole],
    from: FileId,
) -> Result<Vec<(Link, Hold)>> {
    let links = references.links_from(from);
    if links.is_empty() {
        return Ok(Vec::new());
    }

    let holder = Holder::new(references, roles, from);
    let mut holding = Vec::new();
    for &link in links {
        if let Some(hold) = holder.hold(link)? {
            holding.push((link, hold));
        }
    }
    Ok(holding)
}

/// A `Voice` says how a file speaks of other files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Voice {
    /// It lists them, dead or alive.
    Listing,
    /// It is a page or data that tells how things were or might be, such as a changelog or a plan.
    Record,
    /// It is any other page.
    Page,
    /// It is code or settings, which act on what they name.
    Code,
}

impl Voice {
    fn of(path: &RepoPath, role: FileRole) -> Self {
        if is_listing(path) || role == FileRole::Start(Start::Policy) {
            return Self::Listing;
        }
        if role == FileRole::Start(Start::Host) && language::is_page(path) {
            return Self::Page;
        }

        let is_data = role == FileRole::Other && !language::is_source(path);
        let is_prose = language::is_page(path) || (is_data && path.lower_extension() == "txt");
        let is_sample_data =
            role == FileRole::Sample && matches!(&*path.lower_extension(), "json" | "txt" | "snap");
        let is_table = TABLE_EXTENSIONS.contains(&path.lower_extension().as_str());
        let is_record = (is_prose || is_data) && conventions::is_plainly_record(path);

        if is_sample_data || is_table || is_record {
            Self::Record
        } else if is_prose {
            Self::Page
        } else {
            Self::Code
        }
    }
}

/// A `Holder` is a file whose links are being weighed.
struct Holder<'a> {
    references: &'a ReferenceGraph<'a>,
    roles: &'a [FileRole],
    role: FileRole,
    voice: Voice,
}

impl<'a> Holder<'a> {
    fn new(references: &'a ReferenceGraph<'a>, roles: &'a [FileRole], id: FileId) -> Self {
        let path = references.files.path(id);
        let role = roles[id.index()];

        let voice = Voice::of(path, role);
        Self {
            references,
            roles,
            role,
            voice,
        }
    }

    fn hold(&self, link: Link) -> Result<Option<Hold>> {
        let target = self.roles[link.to.index()];

        let hold = match link.kind {
            _ if self.voice == Voice::Listing => None,
            LinkKind::Exclusion => None,
            LinkKind::Import | LinkKind::Entry => Some(Hold::Firm),
            // A leftover lies among other files by accident, so only its own path keeps it.
            LinkKind::Path if matches!(target, FileRole::Leftover(_)) => self.hold_leftover(link),
            _ if matches!(target, FileRole::Leftover(_)) => None,
            LinkKind::Shipped if self.is_shipped_unannounced(link.to)? => None,
            LinkKind::Pattern | LinkKind::Shipped => Some(Hold::Firm),
            LinkKind::Computed => Some(Hold::Loose),
            _ if self.voice == Voice::Record && target.is_code() => None,
            _ if target == FileRole::Module => self.hold_module(link)?,
            LinkKind::Path => Some(Hold::Firm),
            LinkKind::Folder if self.is_linters_settings(link.from) => None,
            LinkKind::Folder if self.only_describes_asset(link) => None,
            LinkKind::Folder | LinkKind::Name | LinkKind::Comment => Some(Hold::Loose),
        };
        Ok(hold)
    }

    /// Python ships every module, so one that no code, test or page names may not be meant for use.
    fn is_shipped_unannounced(&self, id: FileId) -> Result<bool> {
        let files = &self.references.files;
        let mut links = self.references.links_to(id).iter();
        if files.path(id).lower_extension() != "py" || links.any(|link| !link.kind.is_vague()) {
            return Ok(false);
        }

        let text = files.text(id)?.unwrap_or_default().to_ascii_lowercase();
        Ok(!SHIM_WORDS.iter().any(|word| text.contains(word)))
    }

    /// A linter's settings name a module or a folder mostly in order to exempt it.
    fn is_linters_settings(&self, id: FileId) -> bool {
        let name = self.references.files.path(id).name();
        self.role.is_loaded() && WORDS.forestry.linters.is_in(&name)
    }

    /// A page that describes a folder shows none of its pictures, but a skill may use its own.
    fn only_describes_asset(&self, link: Link) -> bool {
        let files = &self.references.files;
        let (folder, asset) = (files.path(link.from).parent(), files.path(link.to));

        let is_for_agents = self.role == FileRole::Start(Start::Host);
        let is_own = is_for_agents && !folder.is_root() && asset.is_below(&folder);
        self.voice != Voice::Code && language::is_asset(asset) && !is_own
    }

    /// Code that names a report or a cache writes it far more often than it reads it.
    fn hold_leftover(&self, link: Link) -> Option<Hold> {
        let path = self.references.files.path(link.to);
        let is_shown = self.voice != Voice::Code && language::is_media(path);
        let is_read_by_test = self.role == FileRole::Test;
        (is_shown || is_read_by_test).then_some(Hold::Firm)
    }

    /// Writing about a module does not run it, so most mentions of one hold nothing.
    fn hold_module(&self, link: Link) -> Result<Option<Hold>> {
        if self.voice == Voice::Code {
            return Ok(match link.kind {
                LinkKind::Path if self.is_linters_settings(link.from) => Some(Hold::Loose),
                LinkKind::Path => Some(Hold::Firm),
                LinkKind::Comment => None,
                _ if self.role == FileRole::Test => None,
                _ => Some(Hold::Loose),
            });
        }

        let is_in_front_page = self.role == FileRole::Start(Start::FrontPage);
        let is_held = (is_in_front_page && link.kind == LinkKind::Path) || self.shows_use(link)?;
        Ok(is_held.then_some(Hold::Loose))
    }

    /// Returns whether the line of `link` imports or runs its target, as a page's example does.
    fn shows_use(&self, link: Link) -> Result<bool> {
        let Some(offset) = link.offset else {
            return Ok(false);
        };
        let text = self.references.files.text(link.from)?.unwrap_or_default();
        let line = line_at(&text, offset);

        let mut pieces = line.split('`');
        let starts_with_use = pieces.any(|piece| {
            let code = piece.trim_start_matches(['$', '>', '}', ' ', '\t']);
            let first_word = code.split(' ').next().unwrap_or_default();
            USING_WORDS.contains(&first_word) && code.len() > first_word.len() + 1
        });
        Ok(starts_with_use || line.contains("require(") || line.contains("automodule::"))
    }
}
