//! Recognises encrypted files and encrypted values, by their content.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::base64;
use super::runs::is_base64;
use crate::text;

/// These open the binary files of git-crypt, age and OpenSSL.
const BINARY_OPENINGS: [&str; 3] = ["\0GITCRYPT\0", "age-encryption.org/v1\n-> ", "Salted__"];

/// These open the files of OpenSSL and of Laravel, which are nothing but base64.
const BASE64_OPENINGS: [&str; 2] = ["U2FsdGVkX1", "eyJpdiI6"];

/// This matches a line that assigns a value of sops, dotenvx or dotenv-vault.
static ENCRYPTED_ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = r#"(?:export +|- +)?["']?[\w.-]+["']? *[=:] *["']?"#;
    let sops = r"ENC\[AES256_GCM,data:[^\]\s]*,tag:";
    let dotenvx = "encrypted:[A-Za-z0-9+/]{64}";
    let vault = r#"DOTENV_VAULT_\w+="?[A-Za-z0-9+/]{32}"#;
    Regex::new(&format!(
        r"(?m-u)^[ \t]*(?:{name}(?:(?u:{sops})|{dotenvx})|{vault})"
    ))
    .expect("the tests compile it")
});

/// `Encryption` says how much of a file is known to be ciphertext.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encryption {
    /// The whole file is ciphertext that is written as text.
    Armored,
    /// The file opens as binary ciphertext, whose end cannot be told.
    Binary,
    /// Some of the file's values are encrypted. Others may be plain.
    Values,
}

impl Encryption {
    /// Returns how the file that holds `bytes` is encrypted, if it is.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let is_binary = BINARY_OPENINGS.iter().any(|it| bytes.starts_with_str(it));
        if is_binary || is_pgp_ciphertext(bytes) {
            return Some(Self::Binary);
        }

        let text = text::decode(bytes);
        if is_armored(text.trim()) {
            return Some(Self::Armored);
        }
        ENCRYPTED_ASSIGNMENT.is_match(&text).then_some(Self::Values)
    }
}

/// Returns whether `value` is, or starts, a value that sops, dotenvx or Ansible has encrypted.
pub fn is_encrypted_value(value: &[u8]) -> bool {
    let openings = ["ENC[", "encrypted:", "!vault"];
    openings.iter().any(|it| value.starts_with_str(it))
}

/// Returns whether `span` of `text` is the ciphertext in a value of sops, which can look like any key.
pub fn is_sops_ciphertext(text: &[u8], span: &Range<usize>) -> bool {
    text[..span.start].ends_with(b"ENC[AES256_GCM,data:")
        && text[span.end..]
            .trim_start_with(|c| c == '=')
            .starts_with(b",iv:")
}

fn is_armored(text: &str) -> bool {
    let between = |label: &str| {
        let rest = text.strip_prefix(&format!("-----BEGIN {label}-----"))?;
        rest.strip_suffix(&format!("-----END {label}-----"))
    };

    if let Some(body) = between("AGE ENCRYPTED FILE") {
        return is_all_base64(body);
    }
    if let Some(body) = between("PGP MESSAGE") {
        // A message that is only signed has the same armor, so its first packet decides.
        let is_header = |line: &&str| line.trim().is_empty() || line.contains(": ");
        let lines: Vec<&str> = body.lines().skip_while(is_header).collect();
        let opening = lines.first().and_then(|line| line.get(..8));
        let opening = base64::decode(opening.unwrap_or_default().as_bytes());
        return is_pgp_ciphertext(&opening) && lines.iter().all(|line| is_all_base64(line));
    }
    if text.starts_with("$ANSIBLE_VAULT;") {
        let mut digits = text.lines().skip(1).flat_map(|line| line.trim().bytes());
        return digits.all(|byte| byte.is_ascii_hexdigit());
    }
    BASE64_OPENINGS.iter().any(|it| text.starts_with(it)) && is_all_base64(text)
}

/// Returns whether each line of `text` is base64. An `=` can only pad a line, or start a checksum.
fn is_all_base64(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.trim().trim_matches('='));
    lines.all(|line| line.bytes().all(|byte| byte != b'=' && is_base64(byte)))
}

/// Returns whether `bytes` open with an OpenPGP packet that holds an encrypted session key.
fn is_pgp_ciphertext(bytes: &[u8]) -> bool {
    // The tag says that the key is for a recipient or a passphrase. A length and a version follow.
    matches!(
        bytes,
        [0x84 | 0x8c, _, 3..=6, ..]
            | [0x85, _, _, 3..=6, ..]
            | [0xc1 | 0xc3, 0..=127, 3..=6, ..]
            | [0xc1, 192..=223, _, 3..=6, ..]
    )
}

#[cfg(test)]
mod tests {
    use super::Encryption::{Armored, Binary, Values};
    use super::*;

    fn armor(label: &str, body: &str) -> String {
        format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
    }

    #[test]
    fn binary_ciphertext_is_known_by_its_opening() {
        for opening in [
            &b"\0GITCRYPT\0"[..],
            b"age-encryption.org/v1\n-> X25519 ",
            b"\x8c\x0d\x04\x09",
            b"\x85\x01\x0c\x03",
        ] {
            assert_eq!(Encryption::of(opening), Some(Binary));
        }
        assert_eq!(Encryption::of("é=1".as_bytes()), None);
    }

    #[test]
    fn armor_counts_only_if_nothing_plain_is_in_it_or_after_it() {
        for text in [
            armor("AGE ENCRYPTED FILE", "YWdl\nYQ=="),
            armor("PGP MESSAGE", "Version: 1\n\njA0ECQMC\n=abcd"),
            "$ANSIBLE_VAULT;1.1;AES256\n3132\n6162\n".to_owned(),
            "U2FsdGVkX1abcd\nabcd==\n".to_owned(),
        ] {
            let of = |text: String| Encryption::of(text.as_bytes());

            assert_eq!(of(text.replace('\n', "\r\n")), Some(Armored), "{text}");
            assert_eq!(of(format!("\u{feff}{text}")), Some(Armored), "{text}");
            assert_eq!(of(format!("{text}A=b\n")), None, "{text}");
        }

        let only_signed = armor("PGP MESSAGE", "\nowGbwMvM");
        assert_eq!(Encryption::of(only_signed.as_bytes()), None);
    }

    #[test]
    fn an_encrypted_value_counts_only_where_it_is_assigned() {
        let sops = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]";
        let long = "Ab1/".repeat(20);
        for text in [
            format!("A={sops}"),
            format!("{{\n\t\"data\": \"{sops}\""),
            format!("export A=\"encrypted:{long}\""),
            format!("DOTENV_VAULT_CI=\"{long}\""),
        ] {
            assert_eq!(Encryption::of(text.as_bytes()), Some(Values), "{text}");
        }

        for text in [format!("# A={sops}"), "A=encrypted:no".to_owned()] {
            assert_eq!(Encryption::of(text.as_bytes()), None, "{text}");
        }
    }
}
