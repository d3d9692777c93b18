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
    reached_from: Option<String>,
    cluster: Option<String>,
    set_aside: bool,
}

impl<'a> DeadwoodJson<'a> {
    /// Returns the JSON form of `components`.
    pub fn new(components: &'a [UsageComponent]) -> Self {
        let components = components.iter().map(|component| ClassedPathJson {
            path: component.path.to_string(),
            kind: component.kind.name(),
            class: component.class.name(),
            evidence: &component.evidence,
            reached_from: component.reached_from.as_ref().map(ToString::to_string),
            cluster: component.cluster.as_ref().map(ToString::to_string),
            set_aside: component.is_set_aside,
        });
        Self {
            components: components.collect(),
        }
    }
}
