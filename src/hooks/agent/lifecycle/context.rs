//! This module holds what the answer to any lifecycle event needs.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::block::ContextBlock;
use crate::config::Config;
use crate::git::Repo;
use crate::hooks::agent::request::HookRequest;
use crate::hooks::agent::session::Session;
use crate::memory::{BusyTimeout, Memory};
use crate::scope::short_name;
use crate::secrets::Redactor;

/// Steward's own work for one event may take this long. Providers get their time on top.
pub const TIMEOUT: Duration = Duration::from_secs(3);

/// A `HookContext` is one lifecycle event, with the repository that it happens in.
pub struct HookContext<'a> {
    pub request: &'a HookRequest,
    pub repo: &'a Repo,
    /// This is the root of the working tree.
    pub root: &'a Path,
    /// This is `None` if `steward.toml` cannot be read.
    pub config: Option<&'a Config>,
    pub redactor: &'a Redactor,
    /// This asks to keep the host waiting that much longer.
    pub extend_deadline: &'a dyn Fn(Duration),
}

impl<'a> HookContext<'a> {
    /// Starts a block between the tags `<tag>` and `</tag>`, whose body takes `max_bytes`.
    pub fn new_block(&self, tag: &'static str, max_bytes: usize) -> ContextBlock<'a> {
        ContextBlock::new(tag, max_bytes, self.redactor)
    }

    /// Returns the short name of the branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        let full_name = self.repo.head_branch()?;
        Some(short_name(&full_name).to_owned())
    }

    /// Returns the notes of the whole session, which outlast a compaction and include subagents.
    pub fn session(&self) -> Session {
        Session::new(self.root, &format!("life/{}", self.request.session_id))
    }

    /// Lets `add` fill `block` from the memory, if there is a memory.
    ///
    /// If the memory cannot be read, the block says so and keeps everything else.
    pub fn add_from_memory(
        &self,
        block: &mut ContextBlock<'_>,
        add: impl FnOnce(&Memory, &mut ContextBlock<'_>) -> Result<()>,
    ) {
        let result = match Memory::open(self.repo, BusyTimeout::Hook) {
            Ok(Some(memory)) => add(&memory, block),
            Ok(None) => Ok(()),
            Err(error) => Err(error),
        };

        if let Err(error) = result {
            tracing::info!("the memory is left out: {error:#}");
            block.leave_out("the memory, which cannot be read (`steward doctor` says why)");
        }
    }
}
