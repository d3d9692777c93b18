//! One skill, agent or command, as its file describes it.

use std::sync::Arc;

use serde::Deserialize;

use super::places::{self, Confidence};
use crate::analysis::conventions;
use crate::analysis::frontmatter::{Document, Flaw, Texts};
use crate::fs::path::RepoPath;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Skill,
    Agent,
    Command,
    Rule,
    Hook,
    Plugin,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Skill,
        Self::Agent,
        Self::Command,
        Self::Rule,
        Self::Hook,
        Self::Plugin,
    ];

    pub fn plural(self) -> &'static str {
        ["skills", "agents", "commands", "rules", "hooks", "plugins"][self as usize]
    }

    pub fn singular(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }

    /// `word` is in lower case, and singular or plural.
    pub fn named(word: &str) -> Option<Self> {
        let word = word.strip_suffix('s').unwrap_or(word);
        let word = if matches!(word, "subagent" | "sub-agent") {
            "agent"
        } else {
            word.trim_start_matches("slash-")
        };
        Self::ALL.into_iter().find(|kind| kind.singular() == word)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    name: Texts,
    description: Texts,
    when_to_use: Texts,
    deprecated: Texts,
    status: Texts,
    #[serde(
        alias = "replaced-by",
        alias = "replacedBy",
        alias = "superseded_by",
        alias = "superseded-by"
    )]
    replaced_by: Texts,
}

/// No host reads these, so a shape that is not expected here is no flaw.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    triggers: Texts,
    deprecated: Texts,
}

#[derive(Deserialize)]
struct Metadata {
    metadata: Extras,
}

#[derive(Clone)]
pub struct Component {
    pub kind: Kind,
    /// What it declares, or else what its file is called.
    pub name: String,
    pub path: RepoPath,
    pub text: Arc<str>,
    /// The root of the plugin that it belongs to.
    pub plugin: Option<RepoPath>,
    pub has_name: bool,
    pub description: String,
    /// From a `triggers:` key.
    pub triggers: Vec<String>,
    /// From `metadata.triggers`, which lists topics more than phrases.
    pub keywords: Vec<String>,
    pub flaw: Option<Flaw>,
    pub is_deprecated: bool,
    pub replaced_by: Option<String>,
}

fn listed(texts: &Texts) -> Vec<String> {
    let items = texts
        .0
        .iter()
        .flat_map(|text| text.split(if texts.0.len() == 1 { ',' } else { '\n' }));
    items
        .map(|item| item.trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect()
}

impl Component {
    /// One that has no frontmatter to read.
    pub fn bare(kind: Kind, name: String, path: &RepoPath) -> Self {
        Self {
            kind,
            name,
            path: path.clone(),
            text: Arc::default(),
            plugin: None,
            has_name: false,
            description: String::new(),
            triggers: Vec::new(),
            keywords: Vec::new(),
            flaw: None,
            is_deprecated: false,
            replaced_by: None,
        }
    }

    /// None if the file turns out to be documentation.
    pub fn read(
        kind: Kind,
        confidence: Confidence,
        path: &RepoPath,
        text: Arc<str>,
    ) -> Option<Self> {
        let document = Document::new(&text);
        let (keys, flaw) = document.read::<Keys>();
        let has = |key| document.line_of(key).is_some();
        let miscased = document
            .keys()
            .find(|(key, _)| key.eq_ignore_ascii_case("name"));
        let miscased = miscased
            .filter(|_| kind == Kind::Agent && confidence == Confidence::IfNamed && !has("name"));
        let flaw = miscased
            .map(|(key, line)| Flaw::Broken {
                reason: format!("`{key}:` is written `name:`"),
                line,
            })
            .or(flaw);
        match confidence {
            _ if document.illegibility.is_some() || miscased.is_some() => {}
            Confidence::IfDescribed if !has("name") && !has("description") => return None,
            Confidence::IfNamed if !has("name") => return None,
            _ => {}
        }
        let own = document
            .read_key::<Extras>("triggers")
            .and_then(Result::ok)
            .unwrap_or_default();
        let has_extras = document
            .line_with("triggers")
            .or_else(|| document.line_with("deprecated"))
            .is_some();
        let metadata = has_extras
            .then(|| document.read_key::<Metadata>("metadata")?.ok())
            .flatten()
            .map(|keys| keys.metadata)
            .unwrap_or_default();
        let description = [keys.description.joined(), keys.when_to_use.joined()]
            .join(" ")
            .trim()
            .to_owned();
        let is_deprecated = !["", "false", "no"]
            .contains(&&*keys.deprecated.joined().to_lowercase())
            || metadata.deprecated.is_true()
            || keys.status.joined().eq_ignore_ascii_case("deprecated")
            || description
                .trim_start_matches(|c: char| !c.is_alphabetic())
                .split_at_checked(10)
                .is_some_and(|(first, rest)| {
                    first == "DEPRECATED"
                        || (first.eq_ignore_ascii_case("deprecated")
                            && !rest.trim_start().starts_with(char::is_alphabetic))
                })
            || conventions::is_retired(&if places::is_skill_file(path) {
                path.parent()
            } else {
                path.clone()
            });
        let bare = Self::bare(kind, String::new(), path);
        let declared = Some(keys.name.joined()).filter(|name| !name.is_empty());
        Some(Self {
            has_name: declared.is_some(),
            name: declared
                .filter(|_| kind != Kind::Command)
                .unwrap_or_else(|| bare.stem()),
            triggers: listed(&own.triggers),
            keywords: listed(&metadata.triggers),
            replaced_by: Some(keys.replaced_by.joined())
                .filter(|replacement| !replacement.is_empty()),
            text: text.clone(),
            description,
            flaw,
            is_deprecated,
            ..bare
        })
    }

    /// What its folder or file is called.
    pub fn stem(&self) -> String {
        let name = self.path.name();
        match &*name.to_lowercase() {
            "skill.md" | "prompt.md" | "command.md" | "agent.md" => {
                self.path.parent().name().into()
            }
            _ => name.split('.').next().unwrap_or_default().into(),
        }
    }

    /// Both ways in which people name it, as slugs.
    pub fn slugs(&self) -> [String; 2] {
        [
            conventions::slug(&self.name),
            conventions::slug(&self.stem()),
        ]
    }

    pub fn host_folder(&self) -> Option<&'static str> {
        places::host_folder(&self.path)
    }

    /// Names and triggers compete only among components that are loaded together.
    pub fn namespace(&self) -> (Option<&RepoPath>, Option<String>) {
        match self.host_folder() {
            Some(host) => (
                None,
                self.path
                    .text()
                    .split_once(host)
                    .map(|(project, _)| project.to_owned())
                    .filter(|project| !project.is_empty()),
            ),
            None => (self.plugin.as_ref().filter(|root| !root.is_root()), None),
        }
    }

    pub fn line_of(&self, key: &str) -> Option<usize> {
        Document::new(&self.text).line_of(key)
    }
}
