//! Verifies the checksums that some vendors build into their tokens.

use serde::Deserialize;

use super::base64;

const DIGITS_FIRST: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const LETTERS_FIRST: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// A `Checksum` is a way in which a token proves that it was not made up.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Checksum {
    /// GitHub and npm follow 30 characters with their CRC-32, in six characters.
    Crc32Base62,
    /// GitLab ends a token with the CRC-32 of all that precedes it, in seven characters.
    Crc32Base36,
    /// crates.io follows 31 characters with their XOR.
    XorBase62,
    /// An age key is valid Bech32.
    Bech32,
    /// Discord starts a token with an account number, in base64.
    NumericId,
}

impl Checksum {
    /// Returns whether `token` passes. `body` is the part of the token after its anchor.
    pub fn is_valid(self, token: &[u8], body: &[u8]) -> bool {
        match self {
            Self::Crc32Base62 => has_crc32_base62(body),
            Self::Crc32Base36 => has_crc32_base36(token),
            Self::XorBase62 => has_xor_base62(body),
            Self::Bech32 => str::from_utf8(token).is_ok_and(|token| bech32::decode(token).is_ok()),
            Self::NumericId => has_numeric_id(token),
        }
    }
}

fn has_crc32_base62(body: &[u8]) -> bool {
    let (Some(random), Some(digits)) = (body.get(..30), body.get(30..36)) else {
        return false;
    };

    let mut sum = 0;
    for &digit in digits {
        let value = memchr::memchr(digit, DIGITS_FIRST).unwrap_or(0);
        sum = sum * 62 + value as u64;
    }
    sum == u64::from(crc32fast::hash(random))
}

fn has_crc32_base36(token: &[u8]) -> bool {
    let Some((covered, digits)) = token.split_last_chunk::<7>() else {
        return false;
    };
    u32::from_str_radix(&String::from_utf8_lossy(digits), 36) == Ok(crc32fast::hash(covered))
}

fn has_xor_base62(body: &[u8]) -> bool {
    let Some([random @ .., digit]) = body.first_chunk::<32>() else {
        return false;
    };
    let sum = random.iter().fold(0, |sum, byte| sum ^ byte);
    LETTERS_FIRST[usize::from(sum) % LETTERS_FIRST.len()] == *digit
}

fn has_numeric_id(token: &[u8]) -> bool {
    const FEWEST_DIGITS: usize = 17;

    let Some(encoded_length @ 23..=28) = memchr::memchr(b'.', token) else {
        return false;
    };
    let id = base64::decode(&token[..encoded_length]);
    id.len() >= FEWEST_DIGITS && id.iter().all(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples::make;

    #[test]
    fn a_checksum_fails_when_the_token_is_changed_or_cut() {
        for (checksum, recipe) in [
            (Checksum::Crc32Base62, "{an:30}{crc32-base62}"),
            (Checksum::Crc32Base36, "{an:30}{crc32-base36}"),
            (Checksum::XorBase62, "{an:31}{xor-base62}"),
            (Checksum::Bech32, "{age-key}"),
            (Checksum::NumericId, "{snowflake}.{url:6}"),
        ] {
            let mut token = make(recipe).into_bytes();
            assert!(checksum.is_valid(&token, &token), "{checksum:?}");
            assert!(!checksum.is_valid(&token[..5], &token[..5]), "{checksum:?}");

            token[0] ^= 0b100;
            assert!(!checksum.is_valid(&token, &token), "{checksum:?}");
        }
    }
}
