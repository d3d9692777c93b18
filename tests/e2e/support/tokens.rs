//! Made-up credentials, generated from the recipes in `rules/secrets.toml` and others like them.

use std::cell::RefCell;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};

const DIGITS: &str = "0123456789";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";

thread_local!(static RANDOM: RefCell<fastrand::Rng> = RefCell::new(fastrand::Rng::with_seed(seed())));

/// `STEWARD_TEST_SEED` tries other values.
pub fn seed() -> u64 {
    std::env::var("STEWARD_TEST_SEED").map_or(1, |seed| seed.parse().unwrap())
}

fn alphabet(name: &str) -> String {
    match name {
        "an" => [DIGITS, UPPER, LOWER].concat(),
        "url" => [DIGITS, UPPER, LOWER, "-_"].concat(),
        "b64" => [DIGITS, UPPER, LOWER, "+/"].concat(),
        "b58" => alphabet("an").replace(['0', 'O', 'I', 'l'], ""),
        "b32" => [UPPER, "234567"].concat(),
        "letters" => [UPPER, LOWER].concat(),
        "lower" => [DIGITS, LOWER].concat(),
        "hex" => [DIGITS, "abcdef"].concat(),
        "dig" => DIGITS.into(),
        _ => panic!("no alphabet is called {name}"),
    }
}

pub fn bytes(length: usize) -> Vec<u8> {
    RANDOM.with_borrow_mut(|random| (0..length).map(|_| random.u8(..)).collect())
}

fn in_base(mut number: u32, digits: &str, width: usize) -> String {
    let mut written = vec![b'0'; width];
    for place in written.iter_mut().rev() {
        *place = digits.as_bytes()[number as usize % digits.len()];
        number /= u32::try_from(digits.len()).unwrap();
    }
    String::from_utf8(written).unwrap()
}

/// Fills each `{alphabet:length}` and checksum of a recipe. With `is_blank`, random parts are one repeated character.
fn expand(recipe: &str, is_blank: bool) -> String {
    let mut made = String::new();
    let mut rest = recipe;
    while let Some((literal, tail)) = rest.split_once('{') {
        let (part, tail) = tail.split_once('}').unwrap();
        made += literal;
        let last = |length: usize| &made.as_bytes()[made.len() - length..];
        made += &match (part, part.split_once(':')) {
            (_, Some((name, length))) => {
                let alphabet = alphabet(name);
                let blank = ['x', 'X', '0']
                    .into_iter()
                    .find(|&blank| alphabet.contains(blank))
                    .unwrap();
                let pick = |_| {
                    if is_blank {
                        blank
                    } else {
                        RANDOM.with_borrow_mut(|random| {
                            random.choice(alphabet.bytes()).unwrap().into()
                        })
                    }
                };
                (0..length.parse().unwrap()).map(pick).collect()
            }
            ("uuid", _) => expand("{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}", is_blank),
            ("snowflake", _) => URL_SAFE_NO_PAD.encode(expand("1{dig:18}", false)),
            ("crc32-base62", _) if is_blank => "xxxxxx".into(),
            ("crc32-base36", _) if is_blank => "xxxxxxx".into(),
            ("xor-base62", _) if is_blank => "x".into(),
            ("age-key", _) if is_blank => format!("AGE-SECRET-KEY-1{}", "X".repeat(58)),
            ("crc32-base62", _) => in_base(crc32fast::hash(last(30)), &alphabet("an"), 6),
            ("crc32-base36", _) => in_base(crc32fast::hash(made.as_bytes()), &alphabet("lower"), 7),
            ("xor-base62", _) => in_base(
                last(31).iter().fold(0, |sum, byte| sum ^ byte).into(),
                &[UPPER, LOWER, DIGITS].concat(),
                1,
            ),
            ("age-key", _) => bech32::encode_upper::<bech32::Bech32>(
                bech32::Hrp::parse("age-secret-key-").unwrap(),
                &bytes(32),
            )
            .unwrap(),
            _ => panic!("no recipe part is called {part}"),
        };
        rest = tail;
    }
    made + rest
}

pub fn make(recipe: &str) -> String {
    expand(recipe, false)
}

pub fn placeholder(recipe: &str) -> String {
    expand(recipe, true)
}

pub fn github() -> String {
    make("ghp_{an:30}{crc32-base62}")
}

pub fn base64(bytes: impl AsRef<[u8]>) -> String {
    STANDARD.encode(bytes)
}

pub fn wrapped(text: &str, width: usize, newline: &str) -> String {
    text.as_bytes()
        .chunks(width)
        .map(|line| str::from_utf8(line).unwrap())
        .collect::<Vec<_>>()
        .join(newline)
}

pub fn pem(label: &str, newline: &str) -> String {
    format!(
        "-----BEGIN {label}-----{newline}{}{newline}-----END {label}-----",
        wrapped(&base64(bytes(600)), 64, newline)
    )
}

pub fn jwt(claims: &str) -> String {
    [
        br#"{"alg":"HS256","typ":"JWT"}"#,
        claims.as_bytes(),
        &bytes(32),
    ]
    .map(|part| URL_SAFE_NO_PAD.encode(part))
    .join(".")
}
