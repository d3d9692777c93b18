//! The self-checks that some vendors build into their tokens.

use serde::Deserialize;

use super::encoded;

const DIGITS_FIRST: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const LETTERS_FIRST: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checksum {
    /// GitHub and npm: 30 characters, then their CRC-32 in six.
    Crc32Base62,
    /// GitLab: the last seven characters are the CRC-32 of all before them.
    Crc32Base36,
    /// crates.io: 31 characters, then their XOR.
    XorBase62,
    Bech32,
    /// Discord: the first segment is an account number, in base64.
    NumericId,
}

impl Checksum {
    /// `body` is the part of `token` after its anchor.
    pub fn holds(self, token: &[u8], body: &[u8]) -> bool {
        match self {
            Self::Crc32Base62 => body.get(..36).is_some_and(|body| {
                let digit = |byte: &u8| {
                    DIGITS_FIRST
                        .iter()
                        .position(|known| known == byte)
                        .unwrap_or(0) as u64
                };
                body[30..]
                    .iter()
                    .fold(0, |sum, byte| sum * 62 + digit(byte))
                    == u64::from(crc32fast::hash(&body[..30]))
            }),
            Self::Crc32Base36 => token.split_last_chunk::<7>().is_some_and(|(signed, sum)| {
                u32::from_str_radix(&String::from_utf8_lossy(sum), 36)
                    == Ok(crc32fast::hash(signed))
            }),
            Self::XorBase62 => body.get(..32).is_some_and(|body| {
                LETTERS_FIRST[usize::from(body[..31].iter().fold(0, |sum, byte| sum ^ byte)) % 62]
                    == body[31]
            }),
            Self::Bech32 => str::from_utf8(token).is_ok_and(|token| bech32::decode(token).is_ok()),
            Self::NumericId => {
                let id = memchr::memchr(b'.', token)
                    .filter(|dot| (23..=28).contains(dot))
                    .map(|dot| encoded::decode(&token[..dot]));
                id.is_some_and(|id| id.len() >= 17 && id.iter().all(u8::is_ascii_digit))
            }
        }
    }
}
