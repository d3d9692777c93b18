//! Writes and removes steward's plugin, for a host that has no hook entries.
//!
//! A plugin that the user has edited is theirs, and is never changed.

use super::settings::{self, EntryOptions};
use crate::config::HookExtent;
use crate::hosts::{EntryScope, Host, plugin};
use crate::setup::summary::InstallSummary;

/// Returns the current plugin, in place of the `existing` one at `file`.
pub fn add(
    host: Host,
    file: &str,
    existing: Option<&str>,
    options: EntryOptions,
    summary: &mut InstallSummary,
) -> String {
    let Some(existing) = existing else {
        return render(
            host,
            options.scope,
            options.extent.unwrap_or(HookExtent::All),
        );
    };
    let Some(digest) = plugin::unedited_digest(existing) else {
        return keep(file, existing, summary);
    };

    let extent = options.extent.unwrap_or_else(|| {
        let found = host.facts().settings.parse(existing.as_bytes());
        HookExtent::found_in(host, &found.unwrap_or_default())
    });
    let wanted = render(host, options.scope, extent);

    // A plugin that says the same stays as its formatter has laid it out.
    if plugin::unedited_digest(&wanted) == Some(digest) {
        return existing.to_owned();
    }
    wanted
}

/// Returns what is left of the `existing` plugin at `file` after an uninstall.
pub fn remove(file: &str, existing: &str, summary: &mut InstallSummary) -> Option<String> {
    match plugin::unedited_digest(existing) {
        Some(_) => None,
        None => Some(keep(file, existing, summary)),
    }
}

fn keep(file: &str, existing: &str, summary: &mut InstallSummary) -> String {
    summary.warn(format!(
        "{file} has edits, so it was kept; to have steward's own, delete it and run \
         `steward install`"
    ));
    existing.to_owned()
}

fn render(host: Host, scope: EntryScope, extent: HookExtent) -> String {
    let mut code = settings::template(host, scope, extent);
    for event in host.facts().payload.events {
        // The template lists each event on a line of its own.
        if !extent.includes(host, event.name) {
            code = code.replace(&format!("\n  \"{}\",", event.name), "");
        }
    }
    plugin::stamped(&code)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn install(existing: Option<&str>, extent: Option<HookExtent>) -> String {
        let options = EntryOptions {
            scope: EntryScope::Project,
            extent,
        };
        add(
            Host::OpenCode,
            "",
            existing,
            options,
            &mut InstallSummary::default(),
        )
    }

    #[test]
    fn a_later_install_keeps_the_extent_unless_it_is_given_another() {
        let all = install(None, None);

        for extent in [HookExtent::GateOnly, HookExtent::NoPrompt] {
            let narrower = install(Some(&all), Some(extent));

            assert!(!narrower.contains("\n  \"chat.message\","));
            assert_eq!(install(Some(&narrower), None), narrower);
            assert_eq!(install(Some(&narrower), Some(HookExtent::All)), all);
        }
    }
}
