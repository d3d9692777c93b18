//! Carrying `.gitleaks.toml` over into `steward.toml`.

use std::collections::BTreeMap;
use std::fmt::Write;

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::InstallSummary;
use super::starter::{list, read, string};

use crate::checks;
use crate::finding::Finding;
use crate::secrets::{self, Pattern, Source};
use crate::text;

/// Several times the size of gitleaks' own rules.
const LARGEST: usize = 512 << 10;

type Unknown = BTreeMap<String, IgnoredAny>;

/// gitleaks reads keys in any letter case, so they are lowered before these types see them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    extend: BTreeMap<String, serde_json::Value>,
    rules: Vec<Rule>,
    allowlist: Option<Allowlist>,
    allowlists: Vec<Allowlist>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    id: String,
    regex: Option<String>,
    secretgroup: Option<usize>,
    entropy: Option<f64>,
    path: Option<String>,
    keywords: Vec<String>,
    allowlist: Option<Allowlist>,
    allowlists: Vec<Allowlist>,
    required: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Allowlist {
    description: Option<String>,
    condition: String,
    commits: Vec<String>,
    paths: Vec<String>,
    regextarget: String,
    regexes: Vec<String>,
    stopwords: Vec<String>,
    targetrules: Vec<String>,
}

struct Import<'a> {
    toml: String,
    custom_kinds: Vec<String>,
    allowances: usize,
    account: &'a mut InstallSummary,
}

/// The tables to add to `steward.toml`. What cannot be carried over is listed in `account`.
pub fn import(root: &Path, account: &mut InstallSummary) -> Result<String> {
    let mut import = Import {
        toml: String::new(),
        custom_kinds: Vec::new(),
        allowances: 0,
        account,
    };

    if let Some(source) = read(root, ".gitleaks.toml")? {
        let parsed = match source.len() {
            0..=LARGEST => {
                toml_edit::de::from_str(&source).map_err(|error| error.message().to_owned())
            }
            _ => Err(
                "it is over the limit of 512 KiB; split it, or write its rules in steward.toml"
                    .into(),
            ),
        };
        match parsed.and_then(|value| {
            serde_json::from_value(lower_keys(value)).map_err(|error| error.to_string())
        }) {
            Ok(settings) => import.settings(settings)?,
            Err(reason) => import.leave(&format!("any of it, as it cannot be read: {reason}")),
        }
    }
    Ok(import.toml)
}

fn lower_keys(value: serde_json::Value) -> serde_json::Value {
    match value {
        serde_json::Value::Object(table) => table
            .into_iter()
            .map(|(key, value)| (key.to_lowercase(), lower_keys(value)))
            .collect(),
        serde_json::Value::Array(items) => items.into_iter().map(lower_keys).collect(),
        other => other,
    }
}

fn kind_of(id: &str) -> String {
    id.to_lowercase()
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

impl Import<'_> {
    fn leave(&mut self, what: &str) {
        self.account
            .warnings
            .push(format!("not carried over from .gitleaks.toml: {what}"));
    }

    fn settings(&mut self, settings: Settings) -> Result<()> {
        for key in settings
            .unknown
            .keys()
            .filter(|key| !matches!(key.as_str(), "title" | "description" | "minversion"))
        {
            self.leave(&format!("the key `{key}`"));
        }
        for (key, value) in settings
            .extend
            .iter()
            .filter(|(key, _)| *key != "usedefault")
        {
            self.leave(&format!("[extend] {key} = {value}"));
        }
        for rule in &settings.rules {
            self.rule(rule)?;
        }
        for rule in &settings.rules {
            for allowlist in rule.allowlist.iter().chain(&rule.allowlists) {
                self.allowlist(allowlist, std::slice::from_ref(&rule.id))?;
            }
        }
        for allowlist in settings.allowlist.iter().chain(&settings.allowlists) {
            self.allowlist(allowlist, &allowlist.targetrules)?;
        }
        if let Err(fault) = crate::config::parse(&self.toml, checks::catalog()) {
            self.toml.clear();
            self.leave(&format!(
                "any of it, as steward.toml cannot hold it ({fault})"
            ));
            return Ok(());
        }
        let (patterns, allowances) = (
            text::count(self.custom_kinds.len(), "pattern"),
            text::count(self.allowances, "allowance"),
        );
        self.account.notes.push(format!(
            "secrets: {patterns} and {allowances} from .gitleaks.toml"
        ));
        Ok(())
    }

    fn usable(&mut self, regex: &str, owner: &str) -> bool {
        let fault = match Pattern::try_from(regex.to_owned()) {
            Ok(pattern) => pattern
                .is_match(b"")
                .then(|| "it matches everything".to_owned()),
            Err(reason) => Some(reason),
        };
        fault
            .map(|fault| self.leave(&format!("a pattern of {owner}, as {fault}")))
            .is_none()
    }

    fn rule(&mut self, rule: &Rule) -> Result<()> {
        let (kind, owner) = (kind_of(&rule.id), format!("the rule `{}`", rule.id));
        let Some(regex) = rule
            .regex
            .as_ref()
            .filter(|_| !kind.is_empty() && rule.required.is_none())
        else {
            if rule.required.is_some() {
                self.leave(&format!("{owner}, which needs a second match nearby"));
            } else if rule.path.is_some() {
                self.leave(&format!(
                    "{owner}, which matches only a path; list it as a glob in [files] deny"
                ));
            } else if rule.allowlist.is_none() && rule.allowlists.is_empty() {
                self.leave(&format!("{owner}, which has no id or no regex of its own"));
            }
            return Ok(());
        };
        if !self.usable(regex, &owner)
            || rule.path.as_ref().is_some_and(|path| {
                Pattern::try_from(path.clone()).is_err() && !self.usable(path, &owner)
            })
        {
            return Ok(());
        }
        writeln!(
            self.toml,
            "\n[[secrets.pattern]]\nkind = {}\nregex = {}",
            string(&kind),
            string(regex)
        )?;
        let groups = Pattern::try_from(regex.clone()).map_or(0, |pattern| pattern.captures_len());
        let optional = [
            rule.secretgroup
                .filter(|group| (1..groups).contains(group))
                .map(|group| format!("group = {group}\n")),
            (!rule.keywords.is_empty()).then(|| format!("keywords = {}\n", list(&rule.keywords))),
            rule.path
                .as_ref()
                .map(|path| format!("path-regex = {}\n", string(path))),
            rule.entropy
                .map(|entropy| format!("entropy = {entropy:?}\n")),
        ];
        self.toml.extend(optional.into_iter().flatten());
        self.custom_kinds.push(kind);
        Ok(())
    }

    /// A custom rule keeps its id. gitleaks' own ids start with the vendor, as steward's kinds do.
    fn code_for(&mut self, id: &str) -> Option<String> {
        let id = kind_of(id);
        let renamed = [("gcp-api", "google-api"), ("huggingface", "hugging-face")]
            .iter()
            .find(|(theirs, _)| id.starts_with(theirs))
            .map(|(_, ours)| *ours);
        let built_in = || {
            renamed.or_else(|| {
                secrets::kinds()
                    .filter(|kind| format!("{id}-").starts_with(&format!("{kind}-")))
                    .max_by_key(|kind| kind.len())
            })
        };
        let kind = if self.custom_kinds.contains(&id) {
            Some(id.as_str())
        } else {
            built_in()
        };
        let code = kind.map(|kind| format!("secrets/{kind}"));
        if code.is_none() {
            self.leave(&format!(
                "the allowlist of `{id}`, as steward has no such kind"
            ));
        }
        code
    }

    fn allowlist(&mut self, allowlist: &Allowlist, rules: &[String]) -> Result<()> {
        let codes: Vec<_> = if rules.is_empty() {
            vec!["secrets".into()]
        } else {
            rules.iter().filter_map(|id| self.code_for(id)).collect()
        };
        let reason = allowlist
            .description
            .as_deref()
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map_or("from .gitleaks.toml".into(), |text| {
                format!("{text} (from .gitleaks.toml)")
            });
        let target = if allowlist.regextarget.is_empty() || allowlist.regextarget == "secret" {
            "value-regex"
        } else {
            "line-regex"
        };
        let is_all = ["and", "&&"].contains(&allowlist.condition.to_lowercase().as_str());

        // A pattern that spells out a secret would put that secret in steward.toml; its fingerprint does the same job.
        let secrets_in =
            |regex: &String| secrets::scan(regex.replace('\\', "").as_bytes(), Source::default());
        let (literal, regexes): (Vec<_>, Vec<_>) = allowlist
            .regexes
            .iter()
            .partition(|regex| !secrets_in(regex).is_empty());
        let (literal_words, stopwords): (Vec<_>, Vec<_>) = allowlist
            .stopwords
            .iter()
            .partition(|word| !secrets_in(word).is_empty());
        let fingerprint = |secret: secrets::Secret| {
            Finding::new(
                secrets::code(&secret.kind),
                &secret.value,
                String::new(),
                String::new(),
            )
            .fingerprint
        };
        let fingerprints: Vec<_> = literal
            .into_iter()
            .chain(literal_words)
            .flat_map(secrets_in)
            .map(|secret| {
                format!(
                    "fingerprint = \"{}\"\nin-history = true\n",
                    fingerprint(secret)
                )
            })
            .collect();

        let mut any_of = |key: &str, patterns: Vec<String>| {
            let usable: Vec<_> = patterns
                .into_iter()
                .filter(|pattern| self.usable(pattern, "an allowlist"))
                .collect();
            let joined = if usable.len() == 1 {
                usable[0].clone()
            } else {
                usable
                    .iter()
                    .map(|pattern| format!("(?:{pattern})"))
                    .collect::<Vec<_>>()
                    .join("|")
            };
            (!usable.is_empty()).then(|| format!("{key} = {}\n", string(&joined)))
        };
        let by_path = any_of("path-regex", allowlist.paths.clone());
        let mut by_value = Vec::from_iter(any_of(target, regexes.into_iter().cloned().collect()));
        by_value.extend(fingerprints);
        let by_word = any_of(
            "value-regex",
            stopwords
                .iter()
                .map(|word| format!("(?i){}", regex::escape(word)))
                .collect(),
        );
        let commits: Vec<_> = allowlist
            .commits
            .iter()
            .filter(|id| {
                (7..=64).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
            })
            .collect();
        if commits.len() < allowlist.commits.len() {
            self.leave("an allowlist's commit that is not a commit id");
        }
        let by_commit = (!commits.is_empty()).then(|| format!("commits = {}\n", list(commits)));

        let entries: Vec<String> = if is_all {
            let is_whole = by_path.is_some() != allowlist.paths.is_empty()
                && by_commit.is_some() != allowlist.commits.is_empty()
                && by_value.is_empty() == allowlist.regexes.is_empty()
                && (allowlist.stopwords.is_empty()
                    || (by_word.is_some() && (by_value.is_empty() || target == "line-regex")));
            if !is_whole {
                self.leave(
                    "an allowlist whose conditions must all hold, as not all of them can be stated",
                );
                return Ok(());
            }
            let shared: String = [by_path, by_word, by_commit]
                .into_iter()
                .flatten()
                .collect();
            if by_value.is_empty() {
                vec![shared]
            } else {
                by_value
                    .iter()
                    .map(|value| format!("{shared}{value}"))
                    .collect()
            }
        } else {
            by_path
                .into_iter()
                .chain(by_value)
                .chain(by_word)
                .chain(by_commit)
                .collect()
        };
        for code in &codes {
            for conditions in entries.iter().filter(|conditions| !conditions.is_empty()) {
                write!(
                    self.toml,
                    "\n[[allow]]\ncode = {}\n{conditions}reason = {}\n",
                    string(code),
                    string(&reason)
                )?;
                self.allowances += 1;
            }
        }
        Ok(())
    }
}
