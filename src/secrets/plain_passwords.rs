//! Finds the passwords in a file of settings that a person chose, and that do not look generated.
//!
//! The scanner leaves these alone, because in most files they cannot be told from ordinary words.

use super::encryption::is_encrypted_value;
use super::erase::PLACEHOLDER;
use super::names::{Credential, Separator, credential_before};
use super::randomness::{is_placeholder, is_reference};

/// A value that has one of these words is for a developer's machine, or asks to be replaced.
#[rustfmt::skip]
const TELLING_WORDS: &[&str] = &[
    "test", "testing", "dev", "development", "local", "localhost", "ci", "demo", "mock", "fake", "dummy",
    "insecure", "unsafe", "not", "change", "changethis", "changeit", "replace", "todo",
];

/// A value of nothing but these words is a switch, or a default that everyone knows.
#[rustfmt::skip]
const STOCK_WORDS: &[&str] = &[
    "true", "false", "yes", "no", "on", "off", "null", "none", "default",
    "password", "pass", "secret", "key", "my", "app", "db", "user", "root", "admin", "guest",
    "postgres", "mysql", "mariadb", "mongo", "redis", "rabbitmq", "minio", "minioadmin",
];

const SHORTEST_PASSWORD: usize = 4;
const SHORTEST_TOKEN: usize = 8;

/// Returns the offset of each line of `text` that gives a credential's name a value of its own.
pub fn plain_passwords(text: &str) -> Vec<usize> {
    let mut offsets = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        if assigns_password(line) {
            offsets.push(offset);
        }
        offset += line.len();
    }
    offsets
}

fn assigns_password(line: &str) -> bool {
    let Some(operator) = line.find(['=', ':']) else {
        return false;
    };
    let (target, rest) = line.split_at(operator + 1);

    // A password that is commented out is still there, but a sentence of a comment assigns nothing.
    let name = target[..operator].trim_start_matches(['#', ' ', '\t', '-']);
    let name = name.strip_prefix("export ").unwrap_or(name).trim();
    if name.contains(' ') || (line.trim_start().starts_with('#') && target.ends_with(':')) {
        return false;
    }
    let Some(credential) = credential_before(target.as_bytes(), Separator::Operator) else {
        return false;
    };

    let value = unquoted(rest.trim());
    if !is_own_value(value) {
        return false;
    }
    if credential == Credential::Password || name.to_lowercase().contains("secret") {
        return value.len() >= SHORTEST_PASSWORD;
    }

    // A name such as `SORT_KEY` is often no credential's, so more is asked of its value.
    value.len() >= SHORTEST_TOKEN
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Returns the value at the start of `text`, without its quotes or a comment after it.
fn unquoted(text: &str) -> &str {
    for quote in ['"', '\'', '`'] {
        if let Some(inside) = text.strip_prefix(quote) {
            return inside.split(quote).next().unwrap_or_default();
        }
    }
    if text.starts_with("# ") {
        return "";
    }
    text.split(" #").next().unwrap_or_default().trim()
}

/// Returns whether `value` is neither a stand-in for a secret nor a well-known default.
fn is_own_value(value: &str) -> bool {
    let bytes = value.as_bytes();
    let is_stand_in =
        value.starts_with(['<', '{', '[']) || value.contains("://") || value == PLACEHOLDER;
    if is_stand_in || is_encrypted_value(bytes) || is_reference(bytes) || is_placeholder(bytes) {
        return false;
    }

    let lower = value.to_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        return !"1234567890".starts_with(value);
    }
    !words.iter().any(|word| TELLING_WORDS.contains(word))
        && !words.iter().all(|word| STOCK_WORDS.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_that_a_person_chose_is_found() {
        for line in [
            "DB_PASSWORD=hunter2",
            "export SMTP_PASS = 'Summer 2024!' # mail",
            "# DB_PASSWORD=marmalade",
            "JWT_SECRET=\"purple-walrus\"",
            "  \"password\": \"marmalade\",",
            "API_KEY=walrus2024",
        ] {
            assert_eq!(plain_passwords(&format!("A=1\r\n{line}")), [5], "{line}");
        }
    }

    #[test]
    fn a_default_or_a_stand_in_is_no_password() {
        for line in [
            "DB_PASSWORD=",
            "DB_PASSWORD= # ask for it",
            "DB_PASSWORD=postgres",
            "DB_PASSWORD=password123",
            "DB_PASSWORD=123456",
            "DB_PASSWORD=${OTHER}",
            "DB_PASSWORD=op://shop/db/password",
            "DB_PASSWORD=<ask>",
            "DB_PASSWORD=REMOVED_SECRET",
            "JWT_SECRET=only-for-local-use",
            "PASSWORD_MIN_LENGTH=twelve",
            "SORT_KEY=created_at",
            "USE_AUTH=true",
            "# Password: ask the team",
        ] {
            assert!(plain_passwords(line).is_empty(), "{line}");
        }
    }
}
