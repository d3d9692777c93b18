//! Defines a word of a command, after the shell has expanded it.

/// A `Word` is one argument, as far as its value can be known before the command runs.
///
/// Neither it nor what holds it derives `Debug`, because it may be the value of a secret variable.
#[derive(Clone, Default, PartialEq)]
pub struct Word {
    /// This is the value. A part that is not known stays as it was written, such as `$NAME`.
    /// One that is [derived](Self::derived) from other values has the form `$[…]`.
    pub text: String,
    /// This is true if the program will get exactly `text`.
    pub is_known: bool,
}

impl Word {
    /// Makes a word whose value is `text`.
    pub fn known(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_known: true,
        }
    }

    /// Makes a word that was written as `text`, and whose value cannot be known.
    pub fn unknown(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_known: false,
        }
    }

    /// Makes an unknown word that holds nothing but what is in `operands`, as `${NAME#v}` does.
    ///
    /// It reads `$[OPERANDS]`, so that a check can still see what may end up in it.
    pub(super) fn derived(operands: &[Self]) -> Self {
        let text = Self::joined(operands).text;

        // An operand that is unknown but shows no expansion may have any other value.
        let is_in_doubt = |word: &Self| !word.is_known && !word.text.contains(['$', '`']);
        if operands.iter().any(is_in_doubt) {
            return Self::unknown(format!("$({text})"));
        }
        Self::unknown(format!("$[{text}]"))
    }

    /// Joins `words` with spaces. The result is known if all of them are.
    pub(super) fn joined(words: &[Self]) -> Self {
        Self::joined_with(words, " ")
    }

    /// Joins `words` with `separator`. The result is known if all of them are.
    pub(super) fn joined_with(words: &[Self], separator: &str) -> Self {
        let texts: Vec<&str> = words.iter().map(Self::as_str).collect();
        Self {
            text: texts.join(separator),
            is_known: words.iter().all(|word| word.is_known),
        }
    }

    /// Returns the text, whether it is known or not.
    pub(super) fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns whether the word starts with a dash.
    pub(super) fn is_option(&self) -> bool {
        self.text.starts_with('-')
    }

    /// Makes a word of `text`, which is a part of this one and so is known only if this one is.
    pub fn part(&self, text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_known: self.is_known,
        }
    }

    /// Returns the name and the value, if the word has the form `NAME=value`.
    pub(super) fn assignment(&self) -> Option<(String, Self)> {
        let (name, value) = self.text.split_once('=')?;

        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if name.is_empty() || !name.bytes().all(is_name_byte) {
            return None;
        }
        Some((name.to_owned(), self.part(value)))
    }

    /// Returns whether the word names steward's package, as `npx git-steward@1.0` and
    /// `uvx git_steward==1.0` do. The package has a command of that name too.
    pub(super) fn is_stewards_package(&self) -> bool {
        let name = self.program_name().split(['@', '=', '<', '>', '~']).next();
        name.is_some_and(|name| name.replace('_', "-") == env!("CARGO_PKG_NAME"))
    }

    /// Returns the program that the word names, without its folder, `.exe` or `.cmd`.
    pub(super) fn program_name(&self) -> &str {
        let name = self.text.rsplit(['/', '\\']).next().unwrap_or_default();
        match name.rsplit_once('.') {
            Some((stem, end)) if matches!(&*end.to_ascii_lowercase(), "exe" | "cmd") => stem,
            _ => name,
        }
    }
}
