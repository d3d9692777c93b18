//! Which files are skills, agents or commands, going by where they are.

use foldhash::{HashMap, HashSet};

use super::Kind;
use super::plugins::Plugin;
use crate::analysis::conventions;
use crate::analysis::tree::File;
use crate::fs::path::RepoPath;

const HOST_FOLDERS: [&str; 9] = [
    ".claude",
    ".agents",
    ".codex",
    ".gemini",
    ".github",
    ".cursor",
    ".kiro",
    ".opencode",
    ".windsurf",
];
/// What is in these supports a skill or a command, and is none itself.
const SUPPORT_FOLDERS: [&str; 6] = [
    "assets",
    "references",
    "reference",
    "resources",
    "scripts",
    "shared",
];
/// Pages about a collection. One whose name is in capitals, such as `CLAUDE.md`, is one too.
const NOTES: [&str; 3] = ["readme", "template", "index"];
const MANUALS: [&str; 6] = ["docs", "doc", "site", "website", "translations", "i18n"];

/// The host's own folder that `path` is in, if any.
pub fn host_folder(path: &RepoPath) -> Option<&'static str> {
    let mut hidden = path
        .bytes()
        .split(|byte| *byte == b'/')
        .filter(|name| name.starts_with(b"."));
    hidden.find_map(|name| {
        HOST_FOLDERS
            .into_iter()
            .find(|host| host.as_bytes() == name)
    })
}

pub fn is_skill_file(path: &RepoPath) -> bool {
    path.ends_with("skill.md")
        || (path.ends_with("prompt.md") && path.parent().parent().name() == "skills")
}

/// Whether a change to `path` could change the inventory. It errs towards yes.
pub fn may_be_listed(path: &RepoPath) -> bool {
    let is_collection = |folder: &[u8]| {
        ["agents", "commands", "prompts", "skills"]
            .iter()
            .any(|name| folder.ends_with(name.as_bytes()))
    };
    is_skill_file(path) || is_collection(path.bytes()) || path.folders().any(is_collection)
}

/// How sure its place makes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Confidence {
    Certain,
    /// It is one if its frontmatter says so.
    IfDescribed,
    /// The host takes it for documentation unless it has a name.
    IfNamed,
}

pub struct Places<'a> {
    skill_folders: HashSet<RepoPath>,
    plugin_roots: HashSet<&'a RepoPath>,
    pointed_to: HashMap<&'a RepoPath, Kind>,
    /// Those of them that hold agents or commands.
    pointed_to_others: HashSet<&'a [u8]>,
}

impl<'a> Places<'a> {
    pub fn new(files: &[File], plugins: &'a [Plugin]) -> Self {
        let pointers = plugins.iter().flat_map(|plugin| &plugin.points_to);
        Self {
            skill_folders: files
                .iter()
                .filter(|file| file.path.ends_with("skill.md"))
                .map(|file| file.path.parent())
                .collect(),
            plugin_roots: plugins
                .iter()
                .filter_map(|plugin| plugin.root.as_ref())
                .collect(),
            pointed_to_others: pointers
                .clone()
                .filter(|(kind, _)| *kind != Kind::Skill)
                .map(|(_, path)| path.bytes())
                .collect(),
            pointed_to: pointers.map(|(kind, path)| (path, *kind)).collect(),
        }
    }

    /// The root of the innermost plugin that holds `path`.
    pub fn plugin_of(&self, path: &RepoPath) -> Option<RepoPath> {
        let mut folders: Vec<_> = path.folders().map(RepoPath::new).collect();
        folders.insert(0, RepoPath::default());
        folders
            .into_iter()
            .rfind(|folder| self.plugin_roots.contains(folder))
    }

    pub fn kind_of(&self, path: &RepoPath) -> Option<(Kind, Confidence)> {
        let found = if is_skill_file(path) {
            self.skill(path)
        } else {
            self.other(path)
        }?;
        let folder = path.parent();
        let is_pointed_to =
            self.pointed_to.contains_key(path) || self.pointed_to.contains_key(&folder);
        let is_page = folder
            .parent()
            .text()
            .split('/')
            .take_while(|name| Kind::named(name).is_none())
            .any(|name| MANUALS.contains(&name));
        // A group may be called `test`, but one called `examples` holds samples.
        let is_sample = match found.0 {
            Kind::Skill => conventions::holds_samples(&folder),
            _ => {
                conventions::holds_samples(&folder.parent())
                    || conventions::is_pattern_name(&folder.name())
            }
        };
        (is_pointed_to || !(is_page || is_sample)).then_some(found)
    }

    fn skill(&self, path: &RepoPath) -> Option<(Kind, Confidence)> {
        let folder = path.parent();
        let supports_another = folder.folders().map(RepoPath::new).any(|above| {
            SUPPORT_FOLDERS.contains(&&*above.name())
                && self.skill_folders.contains(&above.parent())
        });
        let confidence = match &*path.name() {
            _ if supports_another => return None,
            "SKILL.md" => Confidence::Certain,
            _ if path.ends_with("prompt.md") && self.skill_folders.contains(&folder) => {
                return None;
            }
            _ if folder.parent().text().contains("skills") => Confidence::Certain,
            _ => {
                return self
                    .other(path)
                    .or(Some((Kind::Skill, Confidence::IfNamed)));
            }
        };
        Some((Kind::Skill, confidence))
    }

    fn other(&self, path: &RepoPath) -> Option<(Kind, Confidence)> {
        // Most files are in no collection, and must cost little.
        let is_collection = |folder: &[u8]| {
            [
                "agents",
                "commands",
                "prompts",
                "deprecated",
                "archive",
                "archived",
            ]
            .iter()
            .any(|name| folder.ends_with(name.as_bytes()))
                || self.pointed_to_others.contains(folder)
        };
        path.folders()
            .chain([path.bytes()])
            .any(is_collection)
            .then_some(())?;
        let extension = path.lower_extension();
        matches!(&*extension, "md" | "toml" | "json").then_some(())?;
        let text = path.text();
        let stem = path.name().split('.').next().unwrap_or_default().to_owned();
        let is_shouted = !stem.contains(char::is_lowercase)
            && stem.contains(char::is_uppercase)
            && !matches!(&*stem, "COMMAND" | "AGENT");
        let is_note = NOTES.contains(&&*stem.to_lowercase()) || is_shouted || stem.starts_with('_');
        if let Some(&kind) = self
            .pointed_to
            .get(path)
            .filter(|kind| **kind != Kind::Skill)
        {
            return Some((kind, Confidence::Certain));
        }
        let (folder, found) = path
            .folders()
            .map(RepoPath::new)
            .filter(|_| !is_note)
            .find_map(|folder| {
                let home = folder.parent();
                let is_plugin = self.plugin_roots.contains(&home);
                let host = HOST_FOLDERS.into_iter().find(|host| *host == home.name());
                let is_own = is_plugin
                    || host.is_some()
                    || home.is_root()
                    || home.parent().name() == "plugins";
                let sure = if is_plugin || host.is_some() {
                    Confidence::Certain
                } else {
                    Confidence::IfDescribed
                };
                let found = match (&*folder.name(), host, &*extension) {
                    // Older collections keep a flat file for each skill, and retire it as one.
                    ("skills", _, "md") if is_own && conventions::is_retired(path) => {
                        (Kind::Skill, Confidence::IfNamed)
                    }
                    ("agents", Some(".claude"), "md") => (Kind::Agent, Confidence::IfNamed),
                    ("agents", Some(".kiro"), "json") | ("agents", Some(".codex"), "toml") => {
                        (Kind::Agent, sure)
                    }
                    ("agents", _, "md") if is_own && path.parent() != folder => {
                        (Kind::Agent, Confidence::IfDescribed)
                    }
                    ("agents", _, "md") if is_own => (Kind::Agent, sure),
                    ("commands", Some(".gemini"), "toml")
                    | ("prompts", Some(".github" | ".codex"), "md") => (Kind::Command, sure),
                    ("commands", _, "md") if is_own => (Kind::Command, sure),
                    (_, _, "md") => (
                        *self
                            .pointed_to
                            .get(&folder)
                            .filter(|kind| **kind != Kind::Skill)?,
                        Confidence::IfDescribed,
                    ),
                    _ => return None,
                };
                Some((folder, found))
            })?;
        let mut inner = text.get(folder.bytes().len()..)?.split('/');
        (!inner.any(|name| SUPPORT_FOLDERS.contains(&name))).then_some(found)
    }
}
