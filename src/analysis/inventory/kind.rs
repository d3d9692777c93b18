//! This module defines the kinds of thing that an inventory lists.

/// An `InventoryKind` says what a component is. Components are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum InventoryKind {
    /// A skill is a folder of instructions that the model picks by their description.
    Skill,
    /// An agent is a subagent's definition.
    Agent,
    /// A command is a prompt that a person calls by name.
    Command,
    /// A rule holds instructions that are loaded always, or for some paths.
    Rule,
    /// A hook is a command that a host runs on some event.
    Hook,
    /// A plugin bundles other components under one manifest.
    Plugin,
}

impl InventoryKind {
    /// This lists every kind, in order.
    pub const ALL: [Self; 6] = [
        Self::Skill,
        Self::Agent,
        Self::Command,
        Self::Rule,
        Self::Hook,
        Self::Plugin,
    ];

    /// These kinds have a file each, whose frontmatter describes them.
    pub const DESCRIBED: [Self; 3] = [Self::Skill, Self::Agent, Self::Command];

    /// Returns the word for several, which is also the usual name of their folder.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Agent => "agents",
            Self::Command => "commands",
            Self::Rule => "rules",
            Self::Hook => "hooks",
            Self::Plugin => "plugins",
        }
    }

    /// Returns the word for one.
    pub fn singular(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }

    /// Returns the kind that a word in lower case names, in the singular or the plural.
    pub fn named(word: &str) -> Option<Self> {
        let singular = match word.strip_suffix('s').unwrap_or(word) {
            "subagent" | "sub-agent" => "agent",
            other => other.trim_start_matches("slash-"),
        };
        Self::ALL
            .into_iter()
            .find(|kind| kind.singular() == singular)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_named_in_the_usual_ways() {
        assert_eq!(InventoryKind::named("skills"), Some(InventoryKind::Skill));
        assert_eq!(
            InventoryKind::named("sub-agents"),
            Some(InventoryKind::Agent)
        );
        assert_eq!(
            InventoryKind::named("slash-command"),
            Some(InventoryKind::Command)
        );
        assert_eq!(InventoryKind::named("tools"), None);
    }
}
