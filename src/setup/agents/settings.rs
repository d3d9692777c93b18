//! Adds steward's entries to a host's settings file, and takes them out again.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::attribution::Choice;
use super::empties::{Empties, EmptyPlace};
use super::extent::GATE_ONLY_FLAG;
use super::groups::{self, members};
use super::json_edit::JsonEditor;
use crate::config::HookExtent;
use crate::hosts::{self, Attribution, AttributionSetting, COMMAND, EntryScope, Host, ToolKind};

const ROOT: &[&str] = &[];
/// Some hosts need this key at the top of their settings.
const VERSION: &str = "version";
const RETRY: &str = "fix it, and run this again";

/// `EntryOptions` say which entries to write.
#[derive(Clone, Copy, Debug, Default)]
pub struct EntryOptions {
    pub scope: EntryScope,
    /// With `None`, the settings keep the extent that they have.
    pub extent: Option<HookExtent>,
}

/// Returns `source` with current entries. `source` is `None` if there is no file yet.
pub fn add(
    host: Host,
    source: Option<&str>,
    options: EntryOptions,
    empties: &mut Empties,
) -> Result<String> {
    let mut file = SettingsFile::open(host, source.unwrap_or_default(), empties)?;
    let extent = match options.extent {
        Some(extent) => extent,
        None => HookExtent::found_in(host, &file.json.get(ROOT)?),
    };
    let template = JsonEditor::new(template(host, options.scope, extent));
    let wanted = template.get(ROOT)?;

    file.prepare_root(source, &wanted[VERSION])?;
    for list in groups::list_paths(&wanted) {
        let event = list[list.len() - 1];
        if extent.includes(host, event) {
            file.make_list(&list)?;
            file.put_group(&list, template.get(&list)?[0].take())?;
        } else if file.remove_entries(&list)? {
            file.remove_if_empty(&list)?;
        }
    }
    Ok(file.json.finish())
}

/// Returns the keys that [`add`] took out of steward's entries, when it made `new` from `old`.
pub fn removed_keys(host: Host, old: &str, new: &str) -> BTreeSet<String> {
    let parse = |text: &str| host.facts().settings.parse(text.as_bytes());
    let (Ok(old), Ok(new)) = (parse(old), parse(new)) else {
        return BTreeSet::new();
    };

    let mut removed = BTreeSet::new();
    for path in groups::list_paths(&new) {
        let old_list = path.iter().fold(&old, |value, key| &value[key]);
        let new_list = path.iter().fold(&new, |value, key| &value[key]);
        let Some(entry) = groups::stewards_entries(new_list).next() else {
            continue;
        };

        let old_entries = groups::stewards_entries(old_list).filter_map(Value::as_object);
        for (key, value) in old_entries.flatten() {
            if hosts::prevents_waiting(key, value) && entry[key] != *value {
                removed.insert(key.clone());
            }
        }
    }
    removed
}

/// Returns `source` with an empty attribution for commits, unless the user has chosen one. Also
/// returns the choice that `source` had made.
pub fn clear_attribution(
    host: Host,
    setting: &AttributionSetting,
    source: &str,
    empties: &mut Empties,
) -> Result<(String, Choice)> {
    let mut file = SettingsFile::open(host, source, empties)?;
    let choice = Choice::in_settings(&file.json.get(ROOT)?, setting);
    if choice == Choice::Unset {
        file.add_attribution(setting)?;
    }
    Ok((file.json.finish(), choice))
}

/// Returns `source` without steward's entries, or `None` if steward made the file.
pub fn remove(host: Host, source: &str, empties: &mut Empties) -> Result<Option<String>> {
    let mut file = SettingsFile::open(host, source, empties)?;
    file.remove_added_attribution()?;
    let settings = file.json.get(ROOT)?;

    let mut is_hooks_gone = false;
    for list in groups::list_paths(&settings).into_iter().rev() {
        if file.remove_entries(&list)? && file.remove_if_empty(&list)? {
            is_hooks_gone = list == ["hooks"] || file.remove_if_empty(&["hooks"])?;
        }
    }

    file.remove_added_version(is_hooks_gone)?;
    let lists = groups::list_paths(&settings);
    for path in lists.iter().map(Vec::as_slice).chain([&["hooks"], ROOT]) {
        if file.empties.take(EmptyPlace::OneLine(host, path)).is_some() {
            file.json.join(path)?;
        }
    }
    file.close_after_removal()
}

/// Returns a settings file that holds steward's entries and nothing else.
pub fn template(host: Host, scope: EntryScope, extent: HookExtent) -> String {
    let facts = host.facts();
    let mut template = facts.settings.entries(scope);

    if extent == HookExtent::GateOnly {
        template = template.replace(COMMAND, &format!("{COMMAND} {GATE_ONLY_FLAG}"));

        // Only the memory needs to hear of subagents.
        for tool in facts.payload.other_tools {
            if tool.kind == ToolKind::Delegate {
                template = template.replace(&format!("|{}", tool.name), "");
            }
        }
    }
    template
}

/// A `SettingsFile` is a host's settings while they are being edited.
struct SettingsFile<'a> {
    host: Host,
    json: JsonEditor,
    empties: &'a mut Empties,
}

impl<'a> SettingsFile<'a> {
    /// Fails if the host itself could not read `source`.
    fn open(host: Host, source: &str, empties: &'a mut Empties) -> Result<Self> {
        let parsed = host.facts().settings.parse(source.as_bytes());
        parsed.map_err(|why| anyhow!("{why}; {RETRY}"))?;

        let is_blank = source.trim().is_empty();
        let json = JsonEditor::new(if is_blank { "{}\n" } else { source });
        Ok(Self {
            host,
            json,
            empties,
        })
    }

    /// Records what an uninstall must give back, and adds `version` if the host needs one.
    fn prepare_root(&mut self, source: Option<&str>, version: &Value) -> Result<()> {
        let host = self.host;
        let had_json = source.is_some_and(|source| !source.trim().is_empty());
        if had_json {
            self.prepare_container(ROOT)?;
        } else if let Some(blank) = source {
            self.empties.remember(EmptyPlace::SettingsFile(host), blank);
        }
        if self.has_only_version()? {
            self.empties.remember(EmptyPlace::LoneVersion(host), "");
        }

        if !version.is_null() && self.json.get(&[VERSION])?.is_null() {
            self.json.insert(ROOT, VERSION, version)?;
            if had_json {
                self.empties.remember(EmptyPlace::MissingVersion(host), "");
            }
        }
        Ok(())
    }

    /// Makes sure that there is a list at `list`, and an object at each step on the way.
    fn make_list(&mut self, list: &[&str]) -> Result<()> {
        for (depth, key) in list.iter().enumerate() {
            let parent = &list[..depth];
            let path = &list[..=depth];
            let is_list = path.len() == list.len();

            let Some(found) = self.json.get(parent)?.get(key).cloned() else {
                let empty = if is_list { json!([]) } else { json!({}) };
                self.json.insert(parent, key, &empty)?;
                continue;
            };

            let name = path.join(".");
            if is_list {
                ensure!(found.is_array(), "its `{name}` is not a list; {RETRY}");
            } else {
                ensure!(found.is_object(), "its `{name}` is not an object; {RETRY}");
            }
            self.prepare_container(path)?;
        }
        Ok(())
    }

    /// Makes `wanted`, with the user's changes, the one group of steward's in `list`.
    fn put_group(&mut self, list: &[&str], mut wanted: Value) -> Result<()> {
        let present = self.json.get(list)?;
        let installed: Vec<&Value> = members(&present)
            .iter()
            .filter(|group| groups::has_stewards_entry(group))
            .collect();

        if let Some(own) = installed.iter().find(|it| groups::is_stewards_group(it)) {
            wanted = groups::with_users_changes(self.host, wanted, own);
        } else if let Some(entry) = groups::stewards_entries(&present).next()
            && wanted["hooks"].is_array()
        {
            // The entry shares its group, whose matcher and other keys are not for steward.
            let mut own = wanted.clone();
            own["hooks"] = json!([entry]);
            wanted = groups::with_users_changes(self.host, wanted, &own);
        }

        if installed == [&wanted] {
            return Ok(());
        }
        self.remove_entries(list)?;
        self.json.push(list, &wanted)
    }

    /// Takes steward's entries out of `list`, also from the groups that it shares with others.
    /// Returns whether there were any.
    fn remove_entries(&mut self, list: &[&str]) -> Result<bool> {
        let present = self.json.get(list)?;

        // Going backwards keeps the indexes valid.
        for (index, group) in members(&present).iter().enumerate().rev() {
            let index = index.to_string();
            let group_path = [list, &[&index]].concat();
            if groups::is_stewards_group(group) {
                self.json.remove(&group_path)?;
                continue;
            }

            for (position, entry) in members(&group["hooks"]).iter().enumerate().rev() {
                if groups::is_stewards_entry(entry) {
                    let position = position.to_string();
                    let entry_path = [&group_path[..], &["hooks", &position]].concat();
                    self.json.remove(&entry_path)?;
                }
            }
        }
        Ok(members(&present).iter().any(groups::has_stewards_entry))
    }

    fn add_attribution(&mut self, setting: &AttributionSetting) -> Result<()> {
        let [object, key] = setting.path;
        if self.json.get(&[object])?.is_object() {
            self.prepare_container(&[object])?;
            self.json.insert(&[object], key, &json!(""))?;
        } else {
            self.json.insert(ROOT, object, &json!({ key: "" }))?;
        }

        let place = EmptyPlace::MissingAttribution(self.host);
        self.empties.remember(place, "");
        Ok(())
    }

    /// Removes the attribution that an install added, unless the user has changed it since.
    fn remove_added_attribution(&mut self) -> Result<()> {
        let Attribution::Project(setting) = &self.host.facts().install.attribution else {
            return Ok(());
        };

        let was_added = self.empties.take(EmptyPlace::MissingAttribution(self.host));
        if was_added.is_some() && self.json.get(&setting.path)? == "" {
            self.json.remove(&setting.path)?;
            self.remove_if_empty(&setting.path[..1])?;
        }
        Ok(())
    }

    /// Records how the container at `path` is written, and makes room in it for a new member.
    fn prepare_container(&mut self, path: &[&str]) -> Result<()> {
        if let Some(blank) = self.json.blank_text(path)? {
            let place = EmptyPlace::Container(self.host, path);
            self.empties.remember(place, &blank);
        } else if !self.json.get(path)?.to_string().contains(COMMAND) && self.json.spread(path)? {
            self.empties
                .remember(EmptyPlace::OneLine(self.host, path), "");
        }
        Ok(())
    }

    /// Removes the container at `path` if it is empty, and returns whether it did. One that was
    /// empty before the install gets its old text back instead.
    fn remove_if_empty(&mut self, path: &[&str]) -> Result<bool> {
        if self.json.blank_text(path)?.is_none() {
            return Ok(false);
        }
        if let Some(blank) = self.empties.take(EmptyPlace::Container(self.host, path)) {
            self.json.set_blank_text(path, &blank)?;
            return Ok(false);
        }

        self.json.remove(path)?;
        Ok(true)
    }

    fn has_only_version(&self) -> Result<bool> {
        let root = self.json.get(ROOT)?;
        Ok(root
            .as_object()
            .is_some_and(|root| root.len() == 1 && root.contains_key(VERSION)))
    }

    /// Removes `version` if an install added it, or if it is all that is left of steward's file.
    fn remove_added_version(&mut self, is_hooks_gone: bool) -> Result<()> {
        let was_added = self.empties.take(EmptyPlace::MissingVersion(self.host));
        let was_alone = self.empties.take(EmptyPlace::LoneVersion(self.host));

        let is_stewards = was_added.is_some() && !self.json.get(&[VERSION])?.is_null();
        let is_leftover = is_hooks_gone && was_alone.is_none() && self.has_only_version()?;
        if is_stewards || is_leftover {
            self.json.remove(&[VERSION])?;
        }
        Ok(())
    }

    /// Returns the text. If no setting is left, returns what was there before the install.
    fn close_after_removal(mut self) -> Result<Option<String>> {
        let blank_file = self.empties.take(EmptyPlace::SettingsFile(self.host));
        let blank_root = self.empties.take(EmptyPlace::Container(self.host, ROOT));

        if self.json.blank_text(ROOT)?.is_some() {
            let Some(blank) = blank_root else {
                return Ok(blank_file);
            };
            self.json.set_blank_text(ROOT, &blank)?;
        }
        Ok(Some(self.json.finish()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::SettingsForm;

    const THEIRS: &str =
        r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lwc agent hook"}]}"#;

    fn hosts_with_entries() -> impl Iterator<Item = Host> {
        let hosts = Host::ALL.into_iter();
        hosts.filter(|host| host.facts().settings.form == SettingsForm::Json)
    }

    fn install(host: Host, source: Option<&str>, extent: Option<HookExtent>) -> Result<String> {
        let options = EntryOptions {
            scope: EntryScope::Project,
            extent,
        };
        add(host, source, options, &mut Empties::default())
    }

    /// Asserts that a second install changes nothing, and that an uninstall restores `source`.
    /// Returns the installed text.
    #[track_caller]
    fn round_trip(host: Host, source: Option<&str>) -> String {
        let options = EntryOptions::default();
        let mut empties = Empties::default();

        let installed = add(host, source, options, &mut empties).unwrap();
        let again = add(host, Some(&installed), options, &mut empties).unwrap();
        assert_eq!(again, installed);

        let removed = remove(host, &installed, &mut empties).unwrap();
        assert_eq!(removed.as_deref(), source);
        assert_eq!(empties, Empties::default());
        installed
    }

    #[test]
    fn an_empty_file_comes_back_as_it_was_for_every_host() {
        for host in hosts_with_entries() {
            for source in [None, Some(""), Some("{}"), Some("{\n}\n")] {
                round_trip(host, source);
            }
        }
    }

    #[test]
    fn the_rest_of_the_file_stays_byte_for_byte() {
        let spread = format!(
            "{{\n\t\"n\": 1.50,\n\t\"hooks\": {{\n\t\t\"PreToolUse\": [\n\t\t\t{THEIRS}\n\t\t],\
             \n\t\t\"Stop\": []\n\t}}\n}}\n"
        );
        for source in [
            "",
            "{}",
            "{\n}\n",
            r#"{"hooks": {}}"#,
            r#"{"hooks":{"PreToolUse":[ ]},"a":"\u00e9"}"#,
            &spread,
            spread.trim_end(),
            &spread.replace('\n', "\r\n"),
        ] {
            let installed = round_trip(Host::Claude, Some(source));

            let settings: Value = serde_json::from_str(&installed).unwrap();
            let own_group = members(&settings["hooks"]["PreToolUse"]).last().unwrap();
            assert_eq!(members(&own_group["hooks"]).len(), 1);
            assert_eq!(installed.contains(THEIRS), source.contains(THEIRS));
        }
    }

    #[test]
    fn comments_and_the_version_stay_as_they_were() {
        let commented = "{\n  // Ours.\n  \"theme\": \"dark\" // Too.\n}\n";
        round_trip(Host::Gemini, Some(commented));

        let unversioned = r#"{"hooks": {"stop": [{"command": "x"}]}}"#;
        round_trip(Host::Cursor, Some(unversioned));
        round_trip(Host::Cursor, Some(r#"{"version": 1}"#));
    }

    #[test]
    fn settings_that_the_host_could_not_read_are_an_error() {
        for (host, source, message) in [
            (Host::Codex, "{ // comment\n}", "not valid JSON"),
            (Host::Codex, r#"{"hooks": []}"#, "`hooks` is not an object"),
            (Host::Kiro, r#"{"hooks": {}}"#, "`hooks` is not a list"),
            (Host::Gemini, r#"{"a": 1 "b": 2}"#, "not valid JSON"),
        ] {
            let error = install(host, Some(source), None).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn a_later_install_keeps_the_extent() {
        for host in hosts_with_entries() {
            for extent in [HookExtent::GateOnly, HookExtent::NoPrompt, HookExtent::All] {
                let installed = install(host, None, Some(extent)).unwrap();

                assert_eq!(install(host, Some(&installed), None).unwrap(), installed);
            }
        }
    }

    #[test]
    fn the_gate_alone_does_not_hear_of_prompts_or_subagents() {
        let all = install(Host::Claude, None, None).unwrap();

        let gate_only = install(Host::Claude, Some(&all), Some(HookExtent::GateOnly)).unwrap();

        for name in ["UserPromptSubmit", "SubagentStop", "|Agent", "|Task"] {
            assert!(all.contains(name) && !gate_only.contains(name), "{name}");
        }
    }
}
