//! This module describes where a host finds skills, agents, commands and plugins, and what makes it
//! pass over one.

/// The Agent Skills specification allows a name this many characters.
pub const SPEC_MAX_NAME_CHARS: usize = 64;
/// The Agent Skills specification allows a description this many characters.
pub const SPEC_MAX_DESCRIPTION_CHARS: usize = 1024;

/// `ComponentFacts` describe a host's skills, agents, commands and plugins.
#[derive(Debug)]
pub struct ComponentFacts {
    /// These are the collections in the host's folder that differ from the common layout, which is
    /// Markdown files in `agents` and `commands`.
    pub collections: &'static [Collection],
    /// This is `None` if it is not known what makes the host pass over a skill.
    pub skills: Option<SkillLoading>,
    /// This is `None` if it is not known what makes the host pass over an agent.
    pub agents: Option<AgentLoading>,
    /// This folder of a plugin holds its `plugin.json` or `marketplace.json`, where the folder is
    /// not named in the common way, `.NAME-plugin`.
    pub plugin_manifest_folder: Option<&'static str>,
    /// A file of this name makes its folder an extension of the host.
    pub extension_manifest: Option<&'static str>,
}

/// A `Collection` is a subfolder of a host's folder, with one kind of file in it.
#[derive(Debug)]
pub struct Collection {
    pub folder: &'static str,
    pub extension: &'static str,
    pub kind: ComponentKind,
    /// This says whether the host takes a file for documentation unless its frontmatter has a name.
    pub needs_name: bool,
}

/// A `ComponentKind` is what the files of a [`Collection`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComponentKind {
    Agent,
    Command,
}

/// `SkillLoading` is what a host demands of a skill. Every host demands the name `SKILL.md`.
#[derive(Debug)]
pub struct SkillLoading {
    /// The host loads skills from `skills` in each of these folders.
    pub folders: &'static [&'static str],
    pub yaml: YamlReader,
    pub needs_description: bool,
    /// This says whether the host drops a skill that has no `name:`, in place of using its
    /// folder's.
    pub needs_name: bool,
    pub max_name_chars: Option<usize>,
    pub max_description_chars: Option<usize>,
    /// This says whether the host finds a skill whose folder is not directly in `skills`.
    pub finds_grouped: bool,
}

/// A `YamlReader` says how much a host forgives in a skill's frontmatter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YamlReader {
    /// The host loads the skill even if the frontmatter cannot be read.
    Forgiving,
    /// The host accepts a value that lacks its quotes, but drops a skill for any other error.
    AcceptsUnquoted,
    /// The host drops the skill unless the frontmatter is valid YAML.
    Strict,
}

/// `AgentLoading` is what a host demands of an agent, besides readable frontmatter and a
/// description.
#[derive(Debug)]
pub struct AgentLoading {
    /// This says whether the host drops an agent that has no `name:`, in place of using its file's.
    pub needs_name: bool,
    pub is_valid_name: fn(&str) -> bool,
    /// This says whether an agent that is in no host's folder, such as a plugin's, is meant for
    /// this host.
    pub loads_plugin_agents: bool,
}
