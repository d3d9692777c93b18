//! Finds the names of Python modules outside imports: in settings, commands, pages and strings.

use std::sync::LazyLock;

use regex::Regex;

use super::tokens::{is_name_byte, leading_name};

/// A longer run of letters and dots is data, not a name.
const MAX_NAME_LENGTH: usize = 200;

/// This matches what puts a module's name after it: `python -m`, a page's directive, or an import.
static INTRODUCTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)\B-m(?:["']?,\s*["']?|\s+(?:- )?)|::: |automodule:: |from [\w.]+ import (?:\([\w\s,]*|[\w, ]*)|import "#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A `Mention` is a dotted name that may start with a module's.
pub struct Mention {
    pub name: String,
    pub offset: usize,
    pub form: Form,
}

/// A `Form` is the way in which a [`Mention`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// It is run, as in `python -m a`.
    Run,
    /// It is imported or documented, as in `import a` and `::: a`.
    Imported,
    /// It has an object after a colon, as in `a:app`. The name holds both, joined by a dot.
    Object,
    /// It is only a dotted name, such as `a.b.Class`.
    Dotted,
}

/// Returns the mentions in `text` whose names `may_be_module` accepts.
pub fn find(text: &str, may_be_module: impl Fn(&str) -> bool) -> Vec<Mention> {
    let mut mentions = Vec::new();
    find_introduced(text, &may_be_module, &mut mentions);
    find_dotted(text, &may_be_module, &mut mentions);
    mentions
}

fn find_introduced(text: &str, may_be_module: impl Fn(&str) -> bool, found: &mut Vec<Mention>) {
    for introduction in INTRODUCTION.find_iter(text) {
        let words = introduction.as_str();
        let (offset, names) = match words.split_once(" import ") {
            Some((_, names)) => (introduction.start() + "from ".len(), names),
            None => (introduction.end(), ""),
        };
        let before = text[..introduction.start()].trim_end_matches([' ', '\t']);
        let is_in_sentence = before.ends_with(char::is_alphanumeric);
        if words == "import " && is_in_sentence {
            continue;
        }

        let module = leading_name(&text[offset..]).trim_end_matches('.');
        if module.len() > MAX_NAME_LENGTH || !may_be_module(module) {
            continue;
        }

        let form = if words.starts_with("-m") {
            Form::Run
        } else {
            Form::Imported
        };
        let mut push = |name| found.push(Mention { name, offset, form });
        push(module.to_owned());
        for item in names.trim_start_matches('(').split(',') {
            if let Some(name) = item.split_whitespace().next() {
                push(format!("{module}.{name}"));
            }
        }
    }
}

fn find_dotted(text: &str, may_be_module: impl Fn(&str) -> bool, found: &mut Vec<Mention>) {
    let bytes = text.as_bytes();
    let is_ascii_name_byte = |byte: &&u8| byte.is_ascii() && is_name_byte(**byte);
    let run_end = |from: usize| from + bytes[from..].iter().take_while(is_ascii_name_byte).count();

    let mut end = 0;
    while let Some(length) = memchr::memchr2(b'.', b':', &bytes[end..]) {
        let separator = end + length;
        let offset = separator
            - bytes[end..separator]
                .iter()
                .rev()
                .take_while(is_ascii_name_byte)
                .count();
        end = run_end(separator + 1);

        let name = text[offset..end].trim_end_matches(['.', ':']);
        let has_parts = offset + name.len() > separator;
        if !has_parts || name.len() > MAX_NAME_LENGTH || !may_be_module(&text[offset..separator]) {
            continue;
        }

        let (name, form) = if name.contains(':') {
            (name.replace(':', "."), Form::Object)
        } else if bytes.get(end) == Some(&b':') && run_end(end + 1) > end + 1 {
            let start = end + 1;
            end = run_end(start);
            (format!("{name}.{}", &text[start..end]), Form::Object)
        } else {
            (name.to_owned(), Form::Dotted)
        };
        found.push(Mention { name, offset, form });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mentions(text: &str) -> Vec<(String, Form)> {
        let found = find(text, |name| name.starts_with("kit"));
        found.into_iter().map(|one| (one.name, one.form)).collect()
    }

    #[test]
    fn each_way_to_name_a_module_is_found() {
        for (text, name, form) in [
            ("python -m kit --fast", "kit", Form::Run),
            ("[\"-m\",\n \"kit\"]", "kit", Form::Run),
            ("::: kit", "kit", Form::Imported),
            (
                "from kit import (\n  a as b,\n  feed)",
                "kit.feed",
                Form::Imported,
            ),
            ("uvicorn kit:app", "kit.app", Form::Object),
            ("run = 'kit.cli:main'", "kit.cli.main", Form::Object),
            ("见kit.feed.Reader.", "kit.feed.Reader", Form::Dotted),
        ] {
            assert!(mentions(text).contains(&(name.to_owned(), form)), "{text}");
        }
    }

    #[test]
    fn a_word_at_the_end_of_a_sentence_is_no_name() {
        assert_eq!(
            mentions("Use the kit. A kit: it helps. See my.kit.feed"),
            []
        );
    }
}
