//! This module hands an agent the few memories that bear on a prompt.

use super::context::HookContext;
use super::providers;
use crate::providers::ProviderEvent;

const MAX_BLOCK_BYTES: usize = 2000;
const MAX_ENTRIES: usize = 3;
const MAX_ENTRY_BYTES: usize = 550;

/// Returns the block for `prompt`, or `None` if neither the memory nor a provider has anything.
pub fn recall(context: &HookContext<'_>, prompt: &str) -> Option<String> {
    let mut block = context.new_block("STEWARD_MEMORY", MAX_BLOCK_BYTES);

    context.add_from_memory(&mut block, |memory, block| {
        let recalled = memory.recall(prompt)?;
        tracing::info!("entries that bear on the prompt: {}", recalled.len());

        for entry in recalled.iter().take(MAX_ENTRIES) {
            block.entry(&format!("A stored {}", entry.kind), entry, MAX_ENTRY_BYTES);
        }
        if recalled.len() > MAX_ENTRIES {
            block.leave_out("weaker matches, which `steward memory search` finds");
        }
        Ok(())
    });

    let prompt = prompt.to_owned();
    providers::add_output(context, ProviderEvent::Prompt { prompt }, &mut block);
    block.finish()
}
