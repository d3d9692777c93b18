//! This module tells a command's options from its operands.

/// `Arguments` are the words that follow a program's name.
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// Each option has its value, which is empty if it takes none.
    options: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
    /// These are the words from the first operand on, options included.
    pub from_first_operand: &'a [String],
}

impl<'a> Arguments<'a> {
    /// Reads `words`, up to any `--` after an operand. The options in `valued` take the next word.
    pub fn parse(words: &'a [String], valued: &[&str]) -> Self {
        let mut arguments = Self::default();
        let mut rest = words.iter().enumerate();
        while let Some((index, word)) = rest.next() {
            if word == "--" && !arguments.operands.is_empty() {
                break;
            }

            if !word.starts_with('-') {
                if arguments.operands.is_empty() {
                    arguments.from_first_operand = &words[index..];
                }
                arguments.operands.push(word);
            } else if valued.contains(&word.as_str()) {
                let value = rest.next().map_or("", |(_, value)| value);
                arguments.options.push((word, value));
            } else {
                let option = word.split_once('=').unwrap_or((word, ""));
                arguments.options.push(option);
            }
        }
        arguments
    }

    /// Returns the value of each option that has one of `names`.
    pub fn values(&self, names: &[&str]) -> Vec<&'a str> {
        let options = self.options.iter();
        let wanted = options.filter(|(name, _)| names.contains(name));
        wanted.map(|&(_, value)| value).collect()
    }

    /// Returns the last value of the option that has one of `names`.
    pub fn value(&self, names: &[&str]) -> Option<&'a str> {
        self.values(names).pop()
    }

    /// Returns whether an option has one of `names`.
    pub fn has(&self, names: &[&str]) -> bool {
        self.value(names).is_some()
    }
}
