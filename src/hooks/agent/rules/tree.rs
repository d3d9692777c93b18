//! This module pairs one working tree's rules with what the session has been told of them.

use std::path::Path;

use crate::analysis::disk::Disk;
use crate::analysis::rules::RuleSet;
use crate::hooks::agent::request::HookRequest;
use crate::hooks::agent::session::Session;

/// A `RuleTree` is a working tree whose rules may be delivered. It caches file content, so it has
/// no `Debug`.
pub struct RuleTree {
    pub disk: Disk,
    pub rule_set: RuleSet<'static>,
    pub session: Session,
}

impl RuleTree {
    /// Returns the working tree at `root`. Nothing is read until it is needed.
    pub fn new(request: &HookRequest, root: &Path) -> Self {
        let disk = Disk::new(root);
        Self {
            rule_set: RuleSet::on_disk(disk.clone()),
            disk,
            session: Session::new(root, &request.context_id()),
        }
    }
}
