//! Runs the commands in a host's settings, as the host would.

use serde_json::Value;

use super::agent::payload;
use super::output::Output;
use super::repo::Repo;

/// After this, a shell command finds git and the system's tools, but not steward.
pub const WITHOUT_STEWARD: &str = r#"export PATH="$(dirname "$(command -v git)"):/usr/bin:/bin";"#;

/// Returns each event in a host's `settings`, with its first entry.
pub fn entries(settings: &str) -> Vec<(String, Value)> {
    let settings: Value = serde_json::from_str(settings).unwrap();

    let mut entries = Vec::new();
    for (event, groups) in settings["hooks"].as_object().unwrap() {
        let entry = groups.pointer("/0/hooks/0").unwrap_or(&groups[0]);
        entries.push((event.clone(), entry.clone()));
    }
    entries
}

/// Returns the entry in `settings` for `event`, which is named in any letter case.
pub fn entry_for(settings: &str, event: &str) -> Value {
    let mut entries = entries(settings).into_iter();
    let found = entries.find(|(name, _)| name.eq_ignore_ascii_case(event));
    found.unwrap().1
}

/// Returns the command of `entry` for a POSIX shell.
pub fn for_sh(entry: &Value) -> &str {
    let command = entry.get("bash").unwrap_or(&entry["command"]);
    command.as_str().unwrap()
}

/// Returns the command of `entry` for PowerShell.
pub fn for_powershell(entry: &Value) -> &str {
    let own = entry.get("powershell").or(entry.get("commandWindows"));
    own.unwrap_or(&entry["command"]).as_str().unwrap()
}

impl Repo {
    /// Runs an entry's `command` on the recorded payload `name`. The shell code `runner` starts it,
    /// as `sh -c` does.
    pub fn run_entry(&self, runner: &str, command: &str, name: &str) -> Output {
        self.write("../payload", payload(self, name).to_string());
        self.write("../entry", command);
        self.sh(&format!(
            r#"{runner} "$(cat "$HOME/../entry")" < "$HOME/../payload""#
        ))
    }
}
