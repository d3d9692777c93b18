//! This module parses YAML frontmatter as people write it. This is the only module that names
//! serde_yaml.
//!
//! Frontmatter is only ever read into typed structs. Those skip unknown keys without expanding
//! their aliases, which could otherwise take any amount of memory.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeOwned, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::weight::Weight;
use crate::{config, text};

/// No more frontmatter than this is parsed, as the parser's time is quadratic in the nesting.
const MAX_BYTES: usize = 8 << 10;
const TOO_LARGE: &str = "it is over the limit of 8 KiB";

/// No larger settings file is parsed, for the same reason.
const MAX_FILE_BYTES: usize = 4 * MAX_BYTES;

/// A file that is read whole, such as a workflow, may have this many bytes and opening brackets.
const MAX_WHOLE_FILE_BYTES: usize = 256 << 10;
const MAX_BRACKETS: usize = 4000;

/// Its aliases may expand it to this many bytes.
const MAX_WEIGHT: usize = 16 << 20;

/// A `Document` is a text that has been split into its frontmatter, if any, and its body.
#[derive(Default)]
pub struct Document<'t> {
    /// These are the lines between the two `---`.
    yaml: &'t str,
    entries: Vec<YamlEntry<'t>>,
    /// This is the line of the first `---`, or 0 if there is no frontmatter.
    fence_line: usize,
    is_unclosed: bool,
    /// This says why frontmatter that is there cannot be seen, such as the way the file is encoded.
    pub illegibility: Option<&'static str>,
    /// This text follows the frontmatter. It is the whole text if the frontmatter is never closed.
    pub body: &'t str,
}

/// A `YamlKey` is a top-level key of the frontmatter.
#[derive(Clone, Copy, Debug)]
pub struct YamlKey<'t> {
    /// This is the key without any quotes.
    pub name: &'t str,
    /// The key is on this line of the file, counted from 1.
    pub line: usize,
}

/// A `Flaw` is something wrong with a file's frontmatter. Its line is counted in the file, from 1.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(test, derive(Debug))]
pub enum Flaw {
    /// A value needs quotes. Some hosts read it all the same.
    Unquoted { key: String, line: usize },
    /// No host can read the frontmatter.
    Broken { reason: String, line: usize },
}

/// A `Recovered` holds as much as can be read of what the author meant, and the worst flaw.
pub struct Recovered<T> {
    /// This holds the keys that could be read. The others have their defaults.
    pub value: T,
    /// This is `None` if the frontmatter is sound.
    pub flaw: Option<Flaw>,
}

/// A `YamlError` says why some YAML cannot be read, and on which line of the file.
pub struct YamlError {
    /// This is the parser's message, reworded for the file's author.
    pub reason: String,
    /// The error is on this line of the file, counted from 1.
    pub line: usize,
}

impl<'t> Document<'t> {
    /// Splits `text`. No YAML is parsed yet.
    pub fn new(text: &'t str) -> Self {
        let mut document = Self::split(text).unwrap_or_else(|| Self {
            body: text,
            ..Self::default()
        });
        // In UTF-16 with no byte order mark, a NUL may come before the first dash.
        if text.trim_start_matches('\0').starts_with('-') {
            document.illegibility = text::find_encoding_problem(text);
        }
        document
    }

    /// Returns the top-level keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = YamlKey<'t>> {
        self.entries.iter().map(|entry| entry.key)
    }

    /// Returns whether the frontmatter has this top-level key.
    pub fn has_key(&self, name: &str) -> bool {
        self.line_of(name).is_some()
    }

    /// Returns the line of a top-level key.
    pub fn line_of(&self, name: &str) -> Option<usize> {
        self.keys().find(|key| key.name == name).map(|key| key.line)
    }

    /// Returns the first line of the frontmatter that holds `words`.
    pub fn line_with(&self, words: &str) -> Option<usize> {
        let index = self.yaml.lines().position(|line| line.contains(words))?;
        Some(self.fence_line + 1 + index)
    }

    /// Reads as much of the frontmatter as can be read.
    pub fn read<T: DeserializeOwned + Default>(&self) -> Recovered<T> {
        if let Some(reason) = self.illegibility {
            return Recovered::broken(T::default(), reason, 1);
        }
        if self.is_unclosed {
            return Recovered::broken(self.salvage(), "it has no closing `---`", self.fence_line);
        }

        let recovered = if self.yaml.len() > MAX_BYTES {
            Recovered::broken(self.salvage(), TOO_LARGE, self.fence_line)
        } else {
            self.parse()
        };
        if self.fence_line > 1 {
            let reason = "its `---` is not on the first line";
            return Recovered::broken(recovered.value, reason, self.fence_line);
        }
        recovered
    }

    /// Reads one key, whatever is wrong with the others. `T` must have a field for that key.
    pub fn read_key<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, YamlError> {
        let Some(entry) = self.entries.iter().find(|entry| entry.key.name == name) else {
            return Ok(None);
        };
        if entry.text.len() > MAX_BYTES {
            return Err(YamlError {
                reason: TOO_LARGE.into(),
                line: entry.key.line,
            });
        }

        let error = match entry.parse() {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };

        // On its own, an entry lacks the anchors that other keys set.
        let may_use_anchor = entry.text.contains('*');
        if may_use_anchor
            && self.yaml.len() <= MAX_BYTES
            && let Ok(value) = serde_yaml::from_str(self.yaml)
        {
            return Ok(Some(value));
        }
        Err(error)
    }

    /// Returns `None` if `text` has no frontmatter.
    fn split(text: &'t str) -> Option<Self> {
        let trimmed = text.trim_start();
        let first_line = trimmed.split_inclusive('\n').next()?;
        if !is_fence(first_line) {
            return None;
        }
        let fence_line = text::line_number_at(text.as_bytes(), text.len() - trimmed.len());

        let rest = &trimmed[first_line.len()..];
        let lines = rest.split_inclusive('\n');
        let length = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
        let (yaml, from_closing_fence) = rest.split_at(length);
        let entries = split_entries(yaml, fence_line + 1);

        // A page may open with a horizontal rule, and then what follows is prose.
        let is_prose = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
        if entries.is_empty() && yaml.lines().any(is_prose) {
            return None;
        }

        let is_unclosed = from_closing_fence.is_empty();
        let body = match from_closing_fence.split_once('\n') {
            Some((_, body)) => body,
            None if is_unclosed => text,
            None => "",
        };
        Some(Self {
            yaml,
            entries,
            fence_line,
            is_unclosed,
            illegibility: None,
            body,
        })
    }

    /// Parses the frontmatter as it is, or else with quotes added, or else one key at a time.
    fn parse<T: DeserializeOwned + Default>(&self) -> Recovered<T> {
        if self.entries.is_empty() {
            return Recovered::sound(T::default());
        }
        let whole_error = match serde_yaml::from_str(self.yaml) {
            Ok(value) => return Recovered::sound(value),
            Err(error) => YamlError::new(&error, self.fence_line),
        };

        let mut faulty = Vec::new();
        let mut repaired = String::new();
        for entry in &self.entries {
            if parses::<T>(entry.text) {
                repaired += entry.text;
            } else {
                repaired += &entry.with_quoted_value();
                faulty.push(entry);
            }
        }
        if let Some(first) = faulty.first()
            && let Ok(value) = serde_yaml::from_str(&repaired)
        {
            let flaw = Some(Flaw::Unquoted {
                key: first.key.name.into(),
                line: first.key.line,
            });
            return Recovered { value, flaw };
        }

        // Blame the first entry that quotes do not repair, rather than one that they do.
        let error = faulty
            .iter()
            .filter(|entry| !parses::<T>(&entry.with_quoted_value()))
            .find_map(|entry| entry.parse::<T>().err())
            .unwrap_or(whole_error);
        Recovered::broken(self.salvage(), &error.reason, error.line)
    }

    /// Reads the keys that can be read one at a time, up to [`MAX_BYTES`] in all.
    fn salvage<T: DeserializeOwned + Default>(&self) -> T {
        let mut seen = HashSet::new();
        let mut bytes = 0;
        let mut readable = String::new();
        for entry in &self.entries {
            if bytes + entry.text.len() > MAX_BYTES {
                continue;
            }
            bytes += entry.text.len();
            if !seen.insert(entry.key.name) {
                continue;
            }

            let forms = [
                entry.text.to_owned(),
                entry.with_quoted_value(),
                entry.with_quoted_items(),
            ];
            if let Some(form) = forms.iter().find(|form| parses::<T>(form)) {
                readable += form;
            }
        }
        serde_yaml::from_str(&readable).unwrap_or_default()
    }
}

/// Returns the text before the body: the frontmatter with both of its `---` lines, or nothing.
pub fn header(text: &str) -> &str {
    &text[..text.len() - Document::new(text).body.len()]
}

/// Returns `text` as one YAML string in double quotes.
pub fn quoted(text: &str) -> String {
    // Every JSON string is a YAML string too.
    serde_json::Value::from(text).to_string()
}

/// Parses another tool's settings file. Returns `None` if it is large, or is not a `T`.
pub fn parse_yaml_file<T: DeserializeOwned>(source: &str) -> Option<T> {
    if source.len() > MAX_FILE_BYTES {
        return None;
    }
    serde_yaml::from_str(source).ok()
}

/// Parses a whole YAML file, with its aliases and merge keys. Returns `None` if it is broken or huge.
pub fn yaml_to_json(source: &str) -> Option<serde_json::Value> {
    if source.len() > MAX_WHOLE_FILE_BYTES || source.matches(['[', '{']).count() > MAX_BRACKETS {
        return None;
    }
    let Weight(weight) = serde_yaml::from_str(source).ok()?;
    if weight > MAX_WEIGHT {
        return None;
    }

    let mut value: serde_yaml::Value = serde_yaml::from_str(source).ok()?;
    value.apply_merge().ok()?;
    serde_json::to_value(value).ok()
}

/// A `StringList` is a value that hosts accept either as one string or as a list of strings.
#[derive(Clone, Default)]
pub struct StringList(pub Vec<String>);

impl StringList {
    /// Returns the strings joined by commas.
    pub fn joined(&self) -> String {
        self.0.join(", ").trim().to_owned()
    }

    /// Returns whether the value is `true` or `yes`, in any letter case.
    pub fn is_true(&self) -> bool {
        matches!(self.joined().to_lowercase().as_str(), "true" | "yes")
    }
}

impl<'de> Deserialize<'de> for StringList {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StringListVisitor)
    }
}

struct StringListVisitor;

impl<'de> Visitor<'de> for StringListVisitor {
    type Value = StringList;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, or a list of texts")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<StringList, E> {
        Ok(StringList(vec![text.into()]))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<StringList, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<StringList, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<StringList, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_unit<E: de::Error>(self) -> Result<StringList, E> {
        Ok(StringList::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<StringList, A::Error> {
        let mut strings = Vec::new();
        let mut bytes = 0;
        while let Some(item) = items.next_element::<Option<String>>()? {
            let Some(string) = item else {
                continue;
            };
            // Aliases let a short list repeat a long string many times.
            bytes += string.len();
            if bytes > MAX_BYTES {
                return Err(de::Error::custom(
                    "its repeats take it over the limit of 8 KiB",
                ));
            }
            strings.push(string);
        }
        Ok(StringList(strings))
    }
}

impl<T> Recovered<T> {
    fn sound(value: T) -> Self {
        Self { value, flaw: None }
    }

    fn broken(value: T, reason: &str, line: usize) -> Self {
        let reason = reason.to_owned();
        let flaw = Some(Flaw::Broken { reason, line });
        Self { value, flaw }
    }
}

impl YamlError {
    /// Rewords the parser's error about YAML that has `lines_above` lines of the file before it.
    fn new(error: &serde_yaml::Error, lines_above: usize) -> Self {
        let message = error.to_string();
        let reason = if message.contains("alias") || message.contains("anchor") {
            // Nearly always this is a glob, and no alias was meant.
            "a value that starts with `*` needs quotes".into()
        } else {
            config::reword(message.split(" at line ").next().unwrap_or_default())
        };
        let line = lines_above + error.location().map_or(1, |location| location.line());
        Self { reason, line }
    }
}

/// `YamlEntry` is one top-level key, with every line up to the next.
struct YamlEntry<'t> {
    key: YamlKey<'t>,
    text: &'t str,
}

impl YamlEntry<'_> {
    fn parse<T: DeserializeOwned>(&self) -> Result<T, YamlError> {
        serde_yaml::from_str(self.text).map_err(|error| YamlError::new(&error, self.key.line - 1))
    }

    /// Returns the entry with a value that starts on the key's line in quotes.
    ///
    /// This is how a lenient host reads a value that is not valid YAML.
    fn with_quoted_value(&self) -> String {
        let value = self.text.split_once(':').map_or("", |(_, value)| value);
        let on_key_line = value.lines().next().unwrap_or_default().trim();
        if on_key_line.is_empty() || on_key_line.starts_with(['|', '>']) {
            return self.text.to_owned();
        }

        let lines = value.lines().map(str::trim);
        let lines: Vec<&str> = lines.filter(|line| !line.starts_with('#')).collect();
        let value = quoted(lines.join(" ").trim());
        format!("{}{}: {value}\n", indent_of(self.text), self.key.name)
    }

    /// Returns the entry with each item of its list in quotes.
    fn with_quoted_items(&self) -> String {
        let indent = indent_of(self.text);
        let mut yaml = String::new();
        for line in self.text.lines() {
            yaml += &match line.trim().strip_prefix("- ") {
                Some(item) if item.starts_with(['"', '\'']) => format!("{indent}  - {item}\n"),
                Some(item) => format!("{indent}  - {}\n", quoted(item.trim())),
                None => format!("{line}\n"),
            };
        }
        yaml
    }
}

/// Splits `yaml`, which starts on line `first_line` of its file, at each top-level key.
fn split_entries(yaml: &str, first_line: usize) -> Vec<YamlEntry<'_>> {
    // All of the frontmatter may be indented alike.
    let indent = yaml
        .lines()
        .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .map_or("", indent_of);

    let mut entries = Vec::new();
    let mut entry_start = 0;
    let mut line_start = 0;
    for (index, text) in yaml.split_inclusive('\n').enumerate() {
        if let Some(name) = parse_key(text.strip_prefix(indent).unwrap_or(text)) {
            let line = first_line + index;
            let key = YamlKey { name, line };
            entries.push(YamlEntry { key, text });
            entry_start = line_start;
        } else if let Some(entry) = entries.last_mut() {
            entry.text = &yaml[entry_start..line_start + text.len()];
        }
        line_start += text.len();
    }
    entries
}

/// Returns the key that `line` starts with.
fn parse_key(line: &str) -> Option<&str> {
    let (key, _) = line.split_once(':')?;
    let key = key.trim_end().trim_matches(['"', '\'']);
    let is_key = key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'));
    is_key.then_some(key)
}

fn parses<T: DeserializeOwned>(yaml: &str) -> bool {
    serde_yaml::from_str::<T>(yaml).is_ok()
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == "---"
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches(' ').len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Keys {
        name: StringList,
        paths: StringList,
    }

    fn read(text: &str) -> Recovered<Keys> {
        Document::new(text).read()
    }

    #[track_caller]
    fn assert_broken(text: &str, words: &str, expected_line: usize) {
        let Some(Flaw::Broken { reason, line }) = read(text).flaw else {
            panic!("{text:?} should be broken");
        };
        assert!(reason.contains(words), "{reason}");
        assert_eq!(line, expected_line, "{reason}");
    }

    #[test]
    fn the_body_starts_after_the_closing_fence() {
        assert_eq!(Document::new("---\r\nname: a\r\n--- \r\nBody").body, "Body");
        assert_eq!(Document::new("---\nname: a\n---").body, "");
        assert_eq!(header("---\n# none\n---\nBody"), "---\n# none\n---\n");
    }

    #[test]
    fn a_horizontal_rule_opens_no_frontmatter() {
        let text = "---\n\nSome prose.\n\n---\n";

        assert_eq!(Document::new(text).body, text);
        assert_eq!(read(text).flaw, None);
    }

    #[test]
    fn only_top_level_keys_are_listed_however_far_all_are_indented() {
        let document = Document::new("---\n  name: a\n  meta:\n    inner: b\n  'paths': c\n---\n");

        assert!(
            document
                .keys()
                .map(|key| key.name)
                .eq(["name", "meta", "paths"])
        );
        assert_eq!(document.line_of("paths"), Some(5));
        assert_eq!(document.line_with("inner"), Some(4));
    }

    #[test]
    fn a_value_that_needs_quotes_is_read_as_plain_text() {
        let recovered = read("---\npaths: a\nname: Use when: tests\n  fail\n---\n");

        assert_eq!(recovered.value.name.joined(), "Use when: tests fail");
        let key = "name".to_owned();
        assert_eq!(recovered.flaw, Some(Flaw::Unquoted { key, line: 3 }));
    }

    #[test]
    fn broken_frontmatter_is_reported_with_its_line() {
        assert_broken("---\nname: a\nText.\n", "no closing", 1);
        assert_broken("\n---\nname: a\n---\n", "first line", 2);
        assert_broken(
            "---\nname: a: b\npaths:\n  - *.rs\n---\n",
            "needs quotes",
            4,
        );
        assert_broken("---\rname: a\r---\r", "carriage returns", 1);
        assert_broken(
            &format!("---\npaths: {}\n---\n", "[".repeat(100_000)),
            "8 KiB",
            1,
        );
    }

    #[test]
    fn what_broken_frontmatter_meant_is_salvaged() {
        let keys = read("---\nname: a\nname: b\npaths:\n  - *.rs\n  - 'c'\n---\n").value;

        assert_eq!(keys.name.0, ["a"]);
        assert_eq!(keys.paths.0, ["*.rs", "c"]);
    }

    #[test]
    fn one_key_is_read_beside_a_broken_one_or_through_an_anchor() {
        for text in [
            "---\nname: [\npaths: a\n---\n",
            "---\nname: &x a\npaths: *x\n---\n",
        ] {
            let keys = Document::new(text).read_key::<Keys>("paths");

            assert_eq!(keys.ok().flatten().unwrap().paths.0, ["a"]);
        }
    }

    #[test]
    fn aliases_cannot_multiply_a_list_past_the_limit() {
        let yaml = format!(
            "name: &x {}\npaths: [{}]",
            "a".repeat(1000),
            "*x, ".repeat(9)
        );

        assert!(parse_yaml_file::<Keys>(&yaml).is_none());
    }

    #[test]
    fn a_whole_file_is_read_with_its_merges_unless_aliases_make_it_huge() {
        let value = yaml_to_json("a: &a {on: 1}\nb: {<<: *a, 2: !tag [c]}").unwrap();
        assert_eq!(value["b"]["on"], 1);

        let huge = format!("a: &a {}\nb: [{}]", "a".repeat(99_000), "*a, ".repeat(999));
        assert_eq!(yaml_to_json(&huge), None);
        assert_eq!(yaml_to_json("a: ["), None);
    }

    #[test]
    fn scalars_of_any_type_are_strings() {
        let keys = read("---\nname: Yes\npaths: 12\n---\n").value;

        assert!(keys.name.is_true());
        assert_eq!(keys.paths.0, ["12"]);
    }
}
