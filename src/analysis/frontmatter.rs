//! YAML frontmatter as people write it. This is the only place that names serde_yaml.
//!
//! It is read into typed structs alone, which skip unknown keys without expanding their aliases.

use std::fmt;

use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};

/// The YAML parser's time grows with the square of the nesting.
pub const LARGEST: usize = 8 << 10;

pub struct Document<'t> {
    entries: Vec<Entry<'t>>,
    yaml: &'t str,
    /// The line before the first of `yaml`.
    opening: usize,
    is_unclosed: bool,
    /// Why frontmatter that is there cannot be seen.
    pub illegibility: Option<&'static str>,
    pub body: &'t str,
}

/// One top-level key, with every line up to the next.
struct Entry<'t> {
    key: &'t str,
    line: usize,
    text: &'t str,
}

#[derive(Clone)]
pub enum Flaw {
    /// A value needs quotes. Some hosts read it all the same.
    Unquoted { key: String, line: usize },
    /// No host reads it.
    Broken { reason: String, line: usize },
}

impl<'t> Document<'t> {
    pub fn new(text: &'t str) -> Self {
        let illegibility = text
            .trim_start_matches('\0')
            .starts_with('-')
            .then(|| crate::text::illegibility(text))
            .flatten();
        let absent = Self {
            entries: Vec::new(),
            yaml: "",
            opening: 0,
            is_unclosed: false,
            illegibility,
            body: text,
        };
        let is_fence = |line: &str| line.trim_end() == "---";
        let start = text.trim_start();
        let Some(first) = start
            .split_inclusive('\n')
            .next()
            .filter(|line| is_fence(line))
        else {
            return absent;
        };
        let opening = text[..text.len() - start.len()].matches('\n').count() + 1;
        let rest = &start[first.len()..];
        let length: usize = rest
            .split_inclusive('\n')
            .take_while(|line| !is_fence(line))
            .map(str::len)
            .sum();
        let (yaml, after) = rest.split_at(length);
        let entries = entries(yaml, opening + 1);
        // A page may open with a horizontal rule.
        if entries.is_empty()
            && !yaml
                .lines()
                .all(|line| line.trim().is_empty() || line.starts_with('#'))
        {
            return absent;
        }
        let body = if after.is_empty() {
            text
        } else {
            after.split_once('\n').map_or("", |(_, body)| body)
        };
        Self {
            entries,
            yaml,
            opening,
            is_unclosed: after.is_empty(),
            illegibility,
            body,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = (&'t str, usize)> {
        self.entries.iter().map(|entry| (entry.key, entry.line))
    }

    pub fn line_of(&self, key: &str) -> Option<usize> {
        self.keys()
            .find(|(found, _)| *found == key)
            .map(|(_, line)| line)
    }

    /// The first line of the frontmatter that holds `words`.
    pub fn line_with(&self, words: &str) -> Option<usize> {
        self.yaml
            .lines()
            .position(|line| line.contains(words))
            .map(|at| self.opening + 1 + at)
    }

    /// As much as can be read of what the author meant, and the gravest flaw.
    pub fn read<T: DeserializeOwned + Default>(&self) -> (T, Option<Flaw>) {
        let broken = |reason: &str, line| {
            Some(Flaw::Broken {
                reason: reason.into(),
                line,
            })
        };
        if let Some(reason) = self.illegibility {
            return (T::default(), broken(reason, 1));
        }
        let (value, flaw) = if self.yaml.len() > LARGEST || self.is_unclosed {
            (
                self.salvage(),
                broken("it is over the limit of 8 KiB", self.opening),
            )
        } else {
            self.read_whole()
        };
        match () {
            () if self.is_unclosed => (value, broken("it has no closing `---`", self.opening)),
            () if self.opening > 1 => (
                value,
                broken("its `---` is not on the first line", self.opening),
            ),
            () => (value, flaw),
        }
    }

    fn read_whole<T: DeserializeOwned + Default>(&self) -> (T, Option<Flaw>) {
        if self.entries.is_empty() {
            return (T::default(), None);
        }
        let error = match serde_yaml::from_str(self.yaml) {
            Ok(value) => return (value, None),
            Err(error) => error,
        };
        let faulty: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| !parses::<T>(entry.text))
            .collect();
        let mended = |entry: &Entry<'_>| match faulty.iter().any(|other| other.line == entry.line) {
            true => entry.with_quotes(),
            false => entry.text.to_owned(),
        };
        let source: String = self.entries.iter().map(mended).collect();
        if let (Ok(value), Some(first)) = (serde_yaml::from_str(&source), faulty.first()) {
            return (
                value,
                Some(Flaw::Unquoted {
                    key: first.key.into(),
                    line: first.line,
                }),
            );
        }
        let (error, above) = (faulty
            .iter()
            .filter(|entry| !parses::<T>(&entry.with_quotes())))
        .find_map(|entry| Some((serde_yaml::from_str::<T>(entry.text).err()?, entry.line - 1)))
        .unwrap_or((error, self.opening));
        let line = above + error.location().map_or(1, |place| place.line());
        (
            self.salvage(),
            Some(Flaw::Broken {
                reason: reason_of(&error),
                line,
            }),
        )
    }

    /// The keys that can be read one at a time.
    fn salvage<T: DeserializeOwned + Default>(&self) -> T {
        let (mut seen, mut spent) = (std::collections::HashSet::new(), 0);
        let readable = self.entries.iter().filter(|entry| {
            let fits = spent + entry.text.len() <= LARGEST;
            spent += if fits { entry.text.len() } else { 0 };
            fits && seen.insert(entry.key)
        });
        let source: String = readable
            .filter_map(|entry| entry.forms().find(|form| parses::<T>(form)))
            .collect();
        serde_yaml::from_str(&source).unwrap_or_default()
    }

    /// One key's value, whatever is wrong with the others. `T` has a field for it.
    pub fn read_key<T: DeserializeOwned>(&self, key: &str) -> Option<Result<T, (String, usize)>> {
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        if entry.text.len() > LARGEST {
            return Some(Err(("it is over the limit of 8 KiB".into(), entry.line)));
        }
        // Alone, it lacks the anchors that other keys set.
        let in_whole = || {
            (self.yaml.len() <= LARGEST && entry.text.contains('*'))
                .then(|| serde_yaml::from_str(self.yaml).ok())?
        };
        Some(
            serde_yaml::from_str(entry.text)
                .or_else(|error| in_whole().ok_or(error))
                .map_err(|error| {
                    (
                        reason_of(&error),
                        entry.line - 1 + error.location().map_or(1, |place| place.line()),
                    )
                }),
        )
    }
}

fn parses<T: DeserializeOwned>(yaml: &str) -> bool {
    serde_yaml::from_str::<T>(yaml).is_ok()
}

fn reason_of(error: &serde_yaml::Error) -> String {
    let message = error.to_string();
    let reason = message.split(" at line ").next().unwrap_or_default();
    if message.contains("alias") || message.contains("anchor") {
        "a value that starts with `*` needs quotes".into()
    } else {
        crate::config::reword(reason)
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

fn entries(yaml: &str, first_line: usize) -> Vec<Entry<'_>> {
    let mut starts = Vec::new();
    let mut at = 0;
    // All of it may be indented alike.
    let first = yaml
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
    let indent = first.map_or("", indent_of);
    for (index, line) in yaml.split_inclusive('\n').enumerate() {
        let key = line
            .strip_prefix(indent)
            .unwrap_or(line)
            .split_once(':')
            .map(|(key, _)| key.trim_end().trim_matches(['"', '\'']));
        let is_key = |key: &&str| {
            key.starts_with(char::is_alphabetic)
                && key
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        starts.extend(key.filter(is_key).map(|key| (key, first_line + index, at)));
        at += line.len();
    }
    let ends = starts
        .iter()
        .skip(1)
        .map(|(_, _, at)| *at)
        .chain([yaml.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(&(key, line, start), end)| Entry {
            key,
            line,
            text: &yaml[start..end],
        })
        .collect()
}

/// `text` as one YAML string. JSON's strings are YAML's too.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Entry<'_> {
    /// With a value that starts on the key's line taken as plain text, as Claude Code takes it.
    fn with_quotes(&self) -> String {
        let value = self.text.split_once(':').map_or("", |(_, value)| value);
        if value
            .lines()
            .next()
            .is_none_or(|first| first.trim().is_empty() || first.trim().starts_with(['|', '>']))
        {
            return self.text.to_owned();
        }
        let lines: Vec<_> = value
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with('#'))
            .collect();
        format!(
            "{}{}: {}\n",
            indent_of(self.text),
            self.key,
            quoted(lines.join(" ").trim())
        )
    }

    fn with_quoted_items(&self) -> String {
        let indent = indent_of(self.text);
        let item = |line: &str| match line
            .trim()
            .strip_prefix("- ")
            .filter(|item| !item.starts_with(['"', '\'']))
        {
            Some(item) => format!("{indent}  - {}\n", quoted(item.trim())),
            None if line.trim().starts_with("- ") => format!("{indent}  {}\n", line.trim()),
            None => format!("{line}\n"),
        };
        self.text.lines().map(item).collect()
    }

    fn forms(&self) -> impl Iterator<Item = String> {
        [
            self.text.to_owned(),
            self.with_quotes(),
            self.with_quoted_items(),
        ]
        .into_iter()
    }
}

/// A value that hosts take as one string or as a list of them.
#[derive(Clone, Default)]
pub struct Texts(pub Vec<String>);

impl Texts {
    pub fn joined(&self) -> String {
        self.0.join(", ").trim().to_owned()
    }

    pub fn is_true(&self) -> bool {
        ["true", "yes"].contains(&self.joined().to_lowercase().as_str())
    }
}

struct TextsVisitor;

impl<'de> Visitor<'de> for TextsVisitor {
    type Value = Texts;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, or a list of texts")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Texts, E> {
        Ok(Texts(vec![text.into()]))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Texts, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Texts, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Texts, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Texts, E> {
        Ok(Texts::default())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Texts, A::Error> {
        let (mut texts, mut bytes) = (Vec::new(), 0);
        while let Some(item) = items.next_element::<Option<String>>()? {
            bytes += item.as_ref().map_or(0, String::len);
            if bytes > LARGEST {
                return Err(de::Error::custom(
                    "its repeats take it over the limit of 8 KiB",
                ));
            }
            texts.extend(item);
        }
        Ok(Texts(texts))
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextsVisitor)
    }
}

/// Another tool's small settings file. None if it is not a `T`.
pub fn yaml_file<T: DeserializeOwned>(source: &str) -> Option<T> {
    (source.len() <= 4 * LARGEST).then(|| serde_yaml::from_str(source).ok())?
}
