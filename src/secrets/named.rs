//! Values with no prefix, known by the name that they are assigned to.

use std::ops::Range;

use bstr::ByteSlice;

use super::credential_files::declares_kind;
use super::patterns::LIBRARY;
use super::randomness::{is_opaque, is_placeholder, reads_as_words};
use super::runs::{SHORTEST_TOKEN, extent, extent_back, is_base64, is_base64_url};
use super::{Scan, Secret, encoded, shaped};

/// In a file that exists to hold credentials; elsewhere, `SHORTEST_TOKEN`.
pub const SHORTEST_PASSWORD: usize = 8;
const LONGEST_VALUE: usize = 512;
const LOOK_BACK: usize = 120;

const PASSWORD_WORDS: [&str; 5] = ["password", "passwd", "pwd", "pass", "passphrase"];
const SECRET_WORDS: [&str; 12] = [
    "token",
    "secret",
    "apikey",
    "apitoken",
    "authtoken",
    "accesstoken",
    "secretkey",
    "credential",
    "credentials",
    "auth",
    "authorization",
    "pat",
];
/// A `key` is usually a map's or a keyboard's. These words make it a credential.
const KEY_KINDS: [&str; 16] = [
    "api",
    "secret",
    "access",
    "private",
    "auth",
    "client",
    "master",
    "admin",
    "service",
    "signing",
    "encryption",
    "account",
    "app",
    "subscription",
    "role",
    "consumer",
];
const TRAILING_WORDS: [&str; 11] = [
    "prod",
    "production",
    "staging",
    "dev",
    "live",
    "base",
    "value",
    "old",
    "new",
    "hex",
    "b64",
];
const HARMLESS_WORDS: [&str; 22] = [
    "recaptcha",
    "hcaptcha",
    "turnstile",
    "public",
    "pub",
    "publishable",
    "anon",
    "page",
    "next",
    "continuation",
    "cursor",
    "csrf",
    "xsrf",
    "sync",
    "site",
    "idempotency",
    "hashed",
    "encrypted",
    "example",
    "fake",
    "dummy",
    "mock",
];

pub struct Assignment {
    value: Range<usize>,
    /// None when no name was read, but a credential is spoken of just before. That is enough only with a vendor's name and shape.
    is_password: Option<bool>,
}

fn is_name(byte: u8) -> bool {
    is_base64_url(byte) || byte == b'.'
}

/// The name that ends `before`, whether an operator follows it, and what precedes it.
fn last_name(before: &[u8]) -> (&[u8], &[u8], &[u8]) {
    let operator_end = extent_back(before, before.len(), |byte| b" \t\"'`\\*".contains(&byte));
    let operator_start = extent_back(before, operator_end, |byte| b"=:>,(|?".contains(&byte));
    let name_end = extent_back(before, operator_start, |byte| {
        b" \t\"'`\\*]".contains(&byte)
    });
    let name_start = extent_back(before, name_end, is_name);
    (
        &before[..name_start],
        &before[name_start..name_end],
        &before[operator_start..operator_end],
    )
}

/// `apiKey`, `API_KEY` and `api-key` all give `api` and `key`. Digits are dropped.
fn words_of(name: &[u8]) -> Vec<String> {
    let mut words = vec![String::new()];
    for (at, &byte) in name.iter().enumerate() {
        let after_lower = at > 0 && name[at - 1].is_ascii_lowercase();
        let before_lower = name.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if !byte.is_ascii_alphabetic()
            || (byte.is_ascii_uppercase() && (after_lower || before_lower))
        {
            words.push(String::new());
        }
        if let (true, Some(word)) = (byte.is_ascii_alphabetic(), words.last_mut()) {
            word.push(char::from(byte.to_ascii_lowercase()));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether `name` is a credential's, and if so whether it is a password's.
fn classify(name: &[u8]) -> Option<bool> {
    let words = words_of(name);
    let is = |word: &String, list: &[&str]| list.contains(&word.as_str());
    let end = words.iter().rposition(|word| !is(word, &TRAILING_WORDS))?;
    let (last, earlier) = (&words[end], &words[..end]);
    let is_shouted = !earlier.is_empty() && !name.iter().any(u8::is_ascii_lowercase);
    let is_key = last == "key"
        && earlier.last().is_some_and(|kind| {
            is(kind, &KEY_KINDS) || (is_shouted && kind != "cache" && kind != "gpg")
        });
    let is_password = is(last, &PASSWORD_WORDS);
    let is_harmless = earlier.iter().any(|word| is(word, &HARMLESS_WORDS))
        && !words.iter().any(|word| word == "secret");
    ((is_key || is_password || is(last, &SECRET_WORDS)) && !is_harmless).then_some(is_password)
}

/// Reads back from a run to see whether it is assigned to a credential's name.
pub fn assignment(scan: &Scan<'_>, run: &Range<usize>) -> Option<Assignment> {
    let text = scan.text;
    // A query string goes on after the value, and so does a sentence.
    let is_query = run.start > 0 && text[run.start - 1] == b'=' && !scan.source.holds_credentials;
    let end = if is_query {
        extent(&text[..run.end], run.start, |byte| byte != b'&')
    } else {
        run.end
    };
    let value =
        run.start..end - usize::from(text[..end].ends_with(b".") && !text[..end].ends_with(b"..."));
    // Names and calls outnumber values a thousand to one, so the cheapest tests come first.
    if value.is_empty()
        || value.len() > LONGEST_VALUE
        || matches!(text.get(run.end), Some(b'(' | b'['))
        || !looks_mixed(&text[value.clone()])
    {
        return None;
    }
    let before = &text[run.start.saturating_sub(LOOK_BACK)..run.start];
    let is_password = name_before(before, scan.source.holds_credentials);
    let is_spoken_of = || {
        let words = before[before.len().saturating_sub(60)..].to_ascii_lowercase();
        ["key", "token", "secret", "client("]
            .iter()
            .any(|word| words.contains_str(word))
    };
    let could_be_plain_token = (24..=64).contains(&value.len())
        && text[value.clone()]
            .iter()
            .all(|&byte| is_base64(byte) || is_base64_url(byte));
    (is_password.is_some() || (could_be_plain_token && is_spoken_of()))
        .then_some(Assignment { value, is_password })
}

/// Whether `before` ends by assigning to a credential's name, and if so whether that is a password's.
fn name_before(before: &[u8], holds_credentials: bool) -> Option<bool> {
    let is_quoted = matches!(before, [.., b'"' | b'\'']);
    // A formatter moves a long value to the next line.
    let unwrapped = before[..before.len() - usize::from(is_quoted)].trim_end();
    let (rest, name, operator) = last_name(
        if matches!(unwrapped, [.., b'=' | b':']) && (is_quoted || before.ends_with(b" ")) {
            unwrapped
        } else {
            before
        },
    );
    let is_one_of = |names: &[&str]| {
        names
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known.as_bytes()))
    };
    let follows = |words: &[&str]| {
        words
            .iter()
            .any(|word| rest.trim_end().ends_with(word.as_bytes()))
    };
    match operator {
        b"" if is_one_of(&["bearer", "basic"])
            || (is_one_of(&["token", "bot"]) && classify(last_name(rest).1).is_some()) =>
        {
            Some(false)
        }
        b"" if name.starts_with(b"--")
            || holds_credentials
            || follows(&["#define", "ENV", "setx", "setenv", " set"]) =>
        {
            classify(name)
        }
        b"" | b"::" | b"|" | b"?" => None,
        b"," | b"(" | b"||" | b"??" if !is_quoted => None,
        // `token: str = …`, `const KEY: &str = …` and `var token string = …`
        b"=" if is_one_of(&["str", "string"]) => {
            classify(last_name(rest.trim_end_with(|c| c == '&').trim_end_with(|c| c == ' ')).1)
        }
        // `name: API_KEY`, then `value: …`; or Terraform's `variable "api_key" {`, then `default = …`
        _ if is_one_of(&["value", "default"]) => {
            classify(last_name(rest.trim_end_with(|c| c.is_whitespace() || c == '{')).1)
        }
        // `API key: …`
        _ if is_one_of(&["key"]) && rest.ends_with(b" ") => {
            classify(&[last_name(rest).1, b" key"].concat())
        }
        _ => classify(name),
    }
}

/// Has a digit, or changes case more often than a name does, or is one long word.
fn looks_mixed(value: &[u8]) -> bool {
    value.iter().any(u8::is_ascii_digit)
        || value
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .count()
            * 8
            >= value.len()
        || (value.len() >= 24 && value.iter().all(u8::is_ascii_alphabetic))
}

pub fn find(scan: &mut Scan<'_>, assignments: Vec<Assignment>) {
    if assignments.is_empty() || declares_kind(scan.text, "SealedSecret") {
        return;
    }
    let text = scan.text;
    for Assignment {
        value: span,
        is_password: named,
    } in assignments
    {
        let (value, is_password) = (&text[span.clone()], named == Some(true));
        let vendor = shaped::vendor_of(scan, &span);
        // With no name to go by, forty hex digits are a commit's id.
        if named.is_none()
            && (vendor.is_none() || (value.len() == 40 && value.iter().all(u8::is_ascii_hexdigit)))
        {
            continue;
        }
        let fits_alphabet = is_password
            || scan.source.holds_credentials
            || value
                .iter()
                .all(|&byte| is_base64(byte) || is_name(byte) || byte == b'~');
        let is_long_enough = value.len() >= SHORTEST_TOKEN
            || (scan.source.holds_credentials && value.len() >= SHORTEST_PASSWORD);
        if !fits_alphabet
            || !is_long_enough
            || !scan.is_free(&span)
            || is_public(value)
            || is_reference(value)
        {
            continue;
        }
        // A vendor's name and shape are evidence already, so the value need only not be plainly typed.
        let is_vendors = vendor.is_some()
            && named.is_some()
            && !is_placeholder(value)
            && !reads_as_words(value, 66);
        if !is_vendors && !hides_opaque(value) {
            continue;
        }
        let span = span.start..extent(text, span.end, |byte| byte == b'=');
        let secret = match vendor.filter(|_| span.len() == value.len()) {
            Some(vendor) => Secret::new(&vendor.kind, &vendor.name, text, span),
            None => Secret::new(
                "generic",
                if is_password {
                    "password"
                } else {
                    "value assigned to a credential's name"
                },
                text,
                span,
            )
            .doubted((!scan.source.holds_credentials).then_some("it has no vendor's prefix")),
        };
        scan.report(secret);
    }
}

fn is_public(value: &[u8]) -> bool {
    let is_twilio_id = matches!(value, [b'A', b'C', id @ ..] | [b'S', b'K', id @ ..] if id.len() == 32 && id.iter().all(u8::is_ascii_hexdigit));
    is_twilio_id
        || value.ends_with(b".apps.googleusercontent.com")
        || LIBRARY
            .public_prefixes
            .iter()
            .any(|prefix| value.starts_with(prefix.as_bytes()))
}

/// An expansion, a path, or a password hash: each stands for the secret and is not it.
pub fn is_reference(value: &[u8]) -> bool {
    let is_file = [
        ".json", ".p8", ".p12", ".pem", ".pfx", ".key", ".crt", ".jks", ".txt", ".yml", ".yaml",
    ]
    .iter()
    .any(|ending| value.ends_with(ending.as_bytes()));
    let is_path =
        is_file || (value.starts_with(b"/") && !value.iter().all(|&byte| is_base64(byte)));
    let is_hash = value.contains(&b'$')
        && ["md5", "sha", "pbkdf2", "argon2", "bcrypt", "scrypt"]
            .iter()
            .any(|name| value.starts_with(name.as_bytes()));
    is_path
        || is_hash
        || [
            "$",
            "%",
            "./",
            "../",
            "~/",
            "//",
            "process.env",
            "os.environ",
        ]
        .iter()
        .any(|start| value.starts_with(start.as_bytes()))
        || value.ends_with(b"$")
}

/// Base64 makes any word look random, so a value that decodes to text is judged by that text.
fn hides_opaque(value: &[u8]) -> bool {
    let decoded = encoded::decode(value);
    if !encoded::is_text(&decoded) || value.iter().all(u8::is_ascii_hexdigit) {
        return is_opaque(value);
    }
    // Basic authentication and Docker both encode `user:password`.
    decoded.split_str(":").any(|part| is_opaque(part.trim()))
}
