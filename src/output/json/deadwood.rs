//! Defines the JSON that `steward deadwood` prints.

use serde::Serialize;

use crate::analysis::usage::UsageComponent;

/// `DeadwoodJson` holds the classed files and folders.
#[derive(Debug, Serialize)]
pub struct DeadwoodJson<'a> {
    components: Vec<ClassedPathJson<'a>>,
}

#[derive(Debug, Serialize)]
struct ClassedPathJson<'a> {
    path: String,
    kind: &'static str,
    class: &'static str,
    evidence: &'a [String],
}

impl<'a> DeadwoodJson<'a> {
    /// Returns the JSON form of `components`.
    pub fn new(components: &'a [UsageComponent]) -> Self {
        let components = components.iter().map(|component| ClassedPathJson {
            path: component.path.to_string(),
            kind: component.kind.name(),
            class: component.class.name(),
            evidence: &component.evidence,
        });
        Self {
            components: components.collect(),
        }
    }
}
