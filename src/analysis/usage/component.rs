//! A component is a file or a folder, with the class that the evidence gives it.

use crate::analysis::inventory::InventoryKind;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// `UsageComponent` is a file or a folder, with its class and the reasons for it.
#[derive(Debug)]
pub struct UsageComponent {
    /// This is the path, which for a folder ends with `/`.
    pub path: RepoPath,
    /// This says what sort of thing it is.
    pub kind: UsageKind,
    /// The class says how far it is in use.
    pub class: Class,
    /// Each of these is a reason for the class.
    pub evidence: Vec<String>,
    /// If it is surely in use and is no start, this file comes before it on the way from a start.
    pub reached_from: Option<RepoPath>,
    /// If it is flagged along with other files, this file or folder stands for them all.
    pub cluster: Option<RepoPath>,
    /// This says whether its class comes from the forestry records.
    pub is_set_aside: bool,
}

impl UsageComponent {
    /// Makes a component with the class and the evidence of `assessment`.
    pub(super) fn new(path: RepoPath, kind: UsageKind, assessment: Assessment) -> Self {
        Self {
            path,
            kind,
            class: assessment.class,
            evidence: assessment.evidence,
            reached_from: None,
            cluster: None,
            is_set_aside: false,
        }
    }

    /// Returns whether it is a folder, which stands for files that are components too.
    pub fn is_folder(&self) -> bool {
        self.kind == UsageKind::Folder
    }

    /// Returns the evidence on one line.
    pub fn evidence_line(&self) -> String {
        self.evidence.join("; ")
    }
}

/// `UsageKind` says what sort of thing a component is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UsageKind {
    /// It is a file of no other kind.
    File,
    /// It is a file that someone may run by hand.
    Script,
    /// It is a folder whose files are all suspect, or worse.
    Folder,
    /// It is something that an agent's host loads, such as a skill or a hook.
    Hosted(InventoryKind),
}

impl UsageKind {
    /// Returns the word that the JSON uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Script => "script",
            Self::Folder => "folder",
            Self::Hosted(kind) => kind.singular(),
        }
    }
}

/// `Assessment` is a class, with the reasons for it.
#[derive(Debug)]
pub(super) struct Assessment {
    /// The class says how far it is in use.
    pub class: Class,
    /// Each of these is a reason for the class.
    pub evidence: Vec<String>,
}

impl Assessment {
    /// Makes an assessment from its class and its evidence.
    pub fn new(class: Class, evidence: impl Into<Vec<String>>) -> Self {
        Self {
            class,
            evidence: evidence.into(),
        }
    }

    /// Adds `evidence`, if there is any.
    pub fn with(mut self, evidence: Option<String>) -> Self {
        self.evidence.extend(evidence);
        self
    }
}

/// Returns the components of `class`, without the files that a folder among `components` holds.
pub fn outermost(components: &[UsageComponent], class: Class) -> Vec<&UsageComponent> {
    let folders: Vec<&UsageComponent> = components.iter().filter(|one| one.is_folder()).collect();
    let is_in_a_folder = |file: &UsageComponent| {
        let path = file.path.bytes();
        folders.iter().any(|one| path.starts_with(one.path.bytes()))
    };

    components
        .iter()
        .filter(|one| one.class == class && (one.is_folder() || !is_in_a_folder(one)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_stands_for_its_files_whatever_their_class() {
        let component = |path: &str, kind, class| {
            UsageComponent::new(RepoPath::new(path), kind, Assessment::new(class, []))
        };
        let components = [
            component("old/", UsageKind::Folder, Class::Suspect),
            component("old/a.py", UsageKind::File, Class::Suspect),
            component("old/b.orig", UsageKind::File, Class::Deadwood),
            component("older.py", UsageKind::File, Class::Suspect),
        ];

        let suspects = outermost(&components, Class::Suspect);

        let paths: Vec<_> = suspects.iter().map(|one| one.path.to_string()).collect();
        assert_eq!(paths, ["old/", "older.py"]);
        assert!(outermost(&components, Class::Deadwood).is_empty());
    }
}
