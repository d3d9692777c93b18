//! Decides what it takes to keep agents from adding a co-author trailer that the policy forbids.

use serde_json::Value;

use crate::checks::commit::generated::CO_AUTHOR;
use crate::config::Config;
use crate::hosts::{Attribution, AttributionSetting, Host};
use crate::setup::summary::InstallSummary;
use crate::text;

/// A `Choice` is what a host's settings say about the trailer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Unset,
    WithTrailer,
    WithoutTrailer,
}

impl Choice {
    /// Reads the choice from a host's `settings`.
    pub fn in_settings(settings: &Value, setting: &AttributionSetting) -> Self {
        let [object, key] = setting.path;
        let values = [
            &settings[object][key],
            &settings[object],
            &settings[setting.older_switch],
        ];

        let chosen = values
            .into_iter()
            .find(|value| !value.is_null() && !value.is_object());
        match chosen {
            None => Self::Unset,
            Some(Value::Bool(true)) => Self::WithTrailer,
            Some(Value::String(text))
                if text.to_lowercase().contains(&CO_AUTHOR.to_lowercase()) =>
            {
                Self::WithTrailer
            }
            Some(_) => Self::WithoutTrailer,
        }
    }
}

/// Returns whether `config` forbids the trailer that hosts add.
pub fn forbids_co_authors(config: &Config) -> bool {
    let mut keys = config.commit.iter().flat_map(|it| &it.forbid_trailers);
    keys.any(|key| key.trim_matches([' ', ':']).eq_ignore_ascii_case(CO_AUTHOR))
}

/// Says what became of the trailer in the settings of `host`, which had made the `earlier` choice.
pub fn describe_setting(host: Host, earlier: Choice, summary: &mut InstallSummary) {
    let name = host.name();
    let file = host.facts().project.settings;
    match earlier {
        Choice::Unset => summary.note(format!("{name}: {file} now turns {CO_AUTHOR} off")),
        Choice::WithTrailer => summary.warn(format!(
            "{file} asks {name} for the {CO_AUTHOR} trailer, which the policy forbids; \
             take that setting out, and run `steward install`"
        )),
        Choice::WithoutTrailer => {}
    }
}

/// Names those of `hosts` whose attribution a project cannot set.
pub fn describe_hosts_without_setting(hosts: &[Host], summary: &mut InstallSummary) {
    let mut others = Vec::new();
    for host in hosts {
        match host.facts().install.attribution {
            Attribution::Project(_) => {}
            Attribution::Personal(setting) => summary.note(format!(
                "{}: no project setting turns {CO_AUTHOR} off; each person can set {setting} to false",
                host.name()
            )),
            Attribution::Unasked => others.push(host.name()),
        }
    }

    if !others.is_empty() {
        summary.note(format!(
            "{}: no project setting turns {CO_AUTHOR} off; the gate refuses a commit that has it",
            text::join_with_and(&others)
        ));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_most_exact_setting_is_the_choice() {
        let setting = AttributionSetting {
            path: ["credit", "commit"],
            older_switch: "old",
        };

        for (settings, choice) in [
            (json!({ "credit": { "pr": "" } }), Choice::Unset),
            (json!({ "credit": false }), Choice::WithoutTrailer),
            (json!({ "old": false }), Choice::WithoutTrailer),
            (json!({ "old": true }), Choice::WithTrailer),
            (
                json!({ "old": true, "credit": { "commit": "Assisted" } }),
                Choice::WithoutTrailer,
            ),
            (
                json!({ "credit": { "commit": "co-authored-by: A" } }),
                Choice::WithTrailer,
            ),
        ] {
            let found = Choice::in_settings(&settings, &setting);
            assert_eq!(found, choice, "{settings}");
        }
    }
}
