//! Describes a page whose references are being checked, and the references themselves.

use std::sync::{Arc, OnceLock};

use anyhow::Result;

use crate::analysis::conventions;
use crate::analysis::inventory::places;
use crate::analysis::markdown::{MarkdownPage, has_too_much_markup};
use crate::analysis::rules::{RuleFormat, copies};
use crate::analysis::staleness::{self, Mention};
use crate::analysis::tree::Tree;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Code, Finding, Fix};
use crate::fs::path::RepoPath;
use crate::git::{TreeItem, TreeListing};

/// A page of reference with more bytes than this was mostly pasted from another project's manual.
const MAX_OWN_REFERENCE: usize = 50_000;

/// An `Unresolved` is a reference in a page that leads to nothing in its tree.
pub struct Unresolved {
    /// This is the reference as the page has it. That of a link to a file lacks its `#anchor`.
    pub written: String,
    /// This is where it starts in the page.
    pub offset: usize,
    /// This says how the page refers to it.
    pub kind: ReferenceKind,
}

/// A `ReferenceKind` is the way in which a page refers to something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// It is a link, and the file is missing.
    Link,
    /// It is a link to a page that exists, and the heading is missing.
    Anchor,
    /// It is the address of this repository on the web, and the file is missing.
    OwnUrl,
    /// It is a path in prose or in code.
    Mention,
    /// It is an entry of a drawn folder tree. Its whole path is on no one line.
    Drawn,
}

impl ReferenceKind {
    /// Returns whether the page only names a path, and does not link to it.
    pub fn is_named_path(self) -> bool {
        matches!(self, Self::Mention | Self::Drawn)
    }
}

/// A `DeadReference` is what is reported about a dead reference.
pub struct DeadReference {
    /// This is the code of the finding.
    pub code: Code,
    /// This says what is wrong.
    pub message: String,
    /// This says what to do about it.
    pub help: String,
    /// This is what `--fix` writes in place of the reference.
    pub replacement: Option<String>,
    /// This is what it has in common with the references of other kinds to the same thing.
    pub missing: Option<Cause>,
    /// This key is equal for copies of one problem.
    pub group: String,
    /// This key stands for the commit that broke it. Without one, the page is taken for the cause.
    pub cause: Option<String>,
}

/// A `ParentFolder` is a folder above a page, from which a path in the page may start.
pub struct ParentFolder {
    /// This is its path from the root of the repository.
    pub path: RepoPath,
    /// These are the files and folders in it.
    pub entries: Arc<TreeListing>,
}

/// A `SourcePage` is a page in one tree.
pub struct SourcePage<'a, 'r> {
    /// This is the tree that has the page.
    pub tree: &'a Tree<'r>,
    /// This is the page's path in that tree.
    pub path: RepoPath,
    /// This is the page's decoded text.
    pub text: Arc<str>,
    /// These are the folders above it, from the nearest to the root.
    pub parents: Vec<ParentFolder>,
    /// This is the folder of the skill that it is part of.
    pub skill: Option<RepoPath>,
    parsed: OnceLock<MarkdownPage>,
}

impl<'a, 'r> SourcePage<'a, 'r> {
    /// Opens the page at `path`. Returns `None` if there is none, or if its references are not its own.
    pub fn open(tree: &'a Tree<'r>, path: &RepoPath) -> Result<Option<Self>> {
        // The target of a symbolic link is checked under its own path.
        let Some(file) = tree.file(path)?.filter(|file| file.path == *path) else {
            return Ok(None);
        };
        let text = tree.text(file.blob)?;
        let text = text.filter(|text| !has_too_much_markup(text));

        let parents = parent_folders(tree, path)?;
        let skill = parents
            .iter()
            .find(|parent| !parent.path.is_root() && parent.entries.get(b"SKILL.md").is_some())
            .map(|parent| parent.path.clone());
        let source = Self {
            tree,
            path: path.clone(),
            text: text.unwrap_or_default(),
            parents,
            skill,
            parsed: OnceLock::new(),
        };

        let is_exempt = source.is_copy_of_rule()
            || source.is_skill_asset()
            || source.is_pasted_manual()
            || conventions::reads_as_record(&source.text);
        Ok((!is_exempt).then_some(source))
    }

    /// Returns the page's structure. It is parsed on first use, which most pages never come to.
    pub fn page(&self) -> &MarkdownPage {
        self.parsed
            .get_or_init(|| MarkdownPage::parse(self.text.clone()))
    }

    /// Returns the line that has `reference`.
    pub fn line_of(&self, reference: &Unresolved) -> &str {
        self.page().line(reference.offset)
    }

    /// Returns `reference` as a mention whose line history may prove stale.
    pub fn mention<'m>(&'m self, reference: &'m Unresolved) -> Mention<'m> {
        let written = match reference.kind {
            ReferenceKind::Drawn => reference.written.rsplit('/').next().unwrap_or_default(),
            _ => &reference.written,
        };
        Mention {
            path: &self.path,
            page: self.page(),
            offset: reference.offset,
            written,
        }
    }

    /// Returns whether it is the main file of a skill.
    pub fn is_skill_file(&self) -> bool {
        self.path.ends_with("skill.md")
    }

    /// Returns its path from the folder of its skill, if it is part of one.
    pub fn path_in_skill(&self) -> Option<RepoPath> {
        self.path.strip_folder(self.skill.as_ref()?)
    }

    /// Returns whether it is a changelog or the like, whose links nobody repairs.
    pub fn is_history(&self) -> bool {
        // A skill may be named like a changelog, so only the path inside it counts.
        conventions::is_history(self.path_in_skill().as_ref().unwrap_or(&self.path))
    }

    /// Returns whether it is written to be read in other people's projects, whose paths it may name.
    pub fn is_for_other_projects(&self) -> bool {
        let is_in_shipped_skill = self.skill.is_some() && places::host_folder(&self.path).is_none();
        is_in_shipped_skill || staleness::is_for_other_projects(&self.path)
    }

    /// Makes the finding for `reference`, with a fix if `dead` has a replacement.
    pub fn report(&self, reference: &Unresolved, dead: DeadReference) -> Instance {
        let Unresolved {
            written, offset, ..
        } = reference;
        let line = self.page().line_number(*offset);
        let span = self.page().line_span(*offset);

        let identity = format!("{}\0{written}", self.path);
        let mut finding = Finding::new(dead.code, identity.as_bytes(), dead.message, dead.help)
            .at(&self.path, Some(line));
        finding.cause = dead.missing;

        // The parser undoes escapes, so a link's target may not be in the text as it is.
        if let Some(after) = dead.replacement
            && self.text[*offset..].starts_with(written)
        {
            finding.fixes.push(Fix::Text {
                path: self.path.clone(),
                line,
                lead: self.text[span.start..*offset].to_owned(),
                before: written.clone(),
                after,
            });
        }

        Instance {
            finding,
            group: dead.group,
            cause: dead.cause.or_else(|| Some(self.path.to_string())),
        }
    }

    /// The original of a rule that steward copied for another host is checked instead.
    fn is_copy_of_rule(&self) -> bool {
        RuleFormat::locate(&self.path).is_some() && copies::has_mark(&self.text)
    }

    /// What a skill has among its assets is to be copied into another project.
    fn is_skill_asset(&self) -> bool {
        let skill = self.skill.as_ref();
        skill.is_some_and(|skill| self.path.is_below(&skill.join(b"assets")))
    }

    fn is_pasted_manual(&self) -> bool {
        self.text.len() > MAX_OWN_REFERENCE
            && (self.path.parent().lower_text().contains("reference")
                || self.path.lower_name().starts_with("llms"))
    }
}

/// Returns the folders above `path`, from the nearest to the root.
fn parent_folders(tree: &Tree<'_>, path: &RepoPath) -> Result<Vec<ParentFolder>> {
    let mut entries = tree.folder(tree.id)?;
    let mut parents = vec![ParentFolder {
        path: RepoPath::default(),
        entries: entries.clone(),
    }];

    for path in path.folders().map(RepoPath::new) {
        if let Some(TreeItem::Folder(id)) = entries.get(path.name().as_bytes()) {
            entries = tree.folder(id)?;
            parents.push(ParentFolder {
                path,
                entries: entries.clone(),
            });
        }
    }
    parents.reverse();
    Ok(parents)
}
