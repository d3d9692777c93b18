//! Telling a generated value from one that a person typed.

use bstr::ByteSlice;

/// For each letter, those that often follow it in English and in identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdgilmnprstuvy",
    "aeiloruy",
    "acehiklortu",
    "aeiou",
    "acdeflmnprstvwxy",
    "aeiloru",
    "aehinru",
    "aeiot",
    "abcdefglmnoprstvz",
    "es",
    "ei",
    "adeilostuy",
    "abeimopy",
    "acdegiost",
    "bcdfgklmnoprstuvw",
    "aehiloprtu",
    "u",
    "acdegimnorstuvy",
    "acehiopstuwy",
    "aehiorstuy",
    "bcelmnprst",
    "aei",
    "aehio",
    "apt",
    "eops",
    "e",
];

/// The same, with one bit for each follower.
const FOLLOWER_BITS: [u32; 26] = {
    let mut bits = [0; 26];
    let mut letter = 0;
    while letter < 26 {
        let mut rest = FOLLOWERS[letter].as_bytes();
        while let [follower, others @ ..] = rest {
            bits[letter] |= 1 << (*follower - b'a');
            rest = others;
        }
        letter += 1;
    }
    bits
};

const PLACEHOLDER_WORDS: [&str; 14] = [
    "example",
    "redacted",
    "changeme",
    "change_me",
    "change-me",
    "placeholder",
    "replaceme",
    "notarealkey",
    "notasecret",
    "insecure",
    "goeshere",
    "mysecret",
    "supersecret",
    "password",
];
/// Too short to trust inside random text, so these count only as a whole word.
const SHORT_PLACEHOLDER_WORDS: [&str; 9] = [
    "your", "here", "dummy", "fake", "sample", "insert", "replace", "todo", "mock",
];

/// Whether neighbouring characters go together as they do in words. About one pair in six does in random text.
pub fn reads_as_words(value: &[u8], percent: usize) -> bool {
    let (mut pairs, mut common) = (0, 0);
    for pair in value.windows(2) {
        let starts_word = pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let [first, second] = [pair[0].to_ascii_lowercase(), pair[1].to_ascii_lowercase()];
        if first.is_ascii_alphanumeric() && second.is_ascii_alphanumeric() {
            pairs += if starts_word { 1 } else { 2 };
            if !starts_word
                && first.is_ascii_lowercase()
                && second.is_ascii_lowercase()
                && FOLLOWER_BITS[usize::from(first - b'a')] & (1 << (second - b'a')) != 0
            {
                common += 2;
            }
        }
    }
    common * 100 >= pairs * percent
}

/// Mostly repeats and counting, such as `xxxxxxxx`, `abcdef123456` or `a1b2c3d4`.
fn is_filler(value: &[u8]) -> bool {
    let value: Vec<u8> = value
        .iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .map(u8::to_ascii_lowercase)
        .collect();
    let mut covered = vec![false; value.len()];
    // Each character is compared with the one `stride` back, which finds `abab` and `abc123abc123` too.
    for (stride, step, shortest) in [
        (1, 0, 3),
        (1, 1, 2),
        (1, -1, 4),
        (2, 0, 4),
        (2, 1, 4),
        (3, 0, 5),
        (4, 0, 5),
        (6, 0, 6),
        (8, 0, 6),
        (10, 0, 6),
        (16, 0, 8),
    ] {
        let mut streak = 0;
        for at in stride..value.len() {
            let (earlier, this) = (value[at - stride], value[at]);
            let follows = i16::from(this) - i16::from(earlier) == step
                || (step == 1 && (earlier, this) == (b'9', b'0'));
            streak = if follows { streak + 1 } else { 0 };
            if streak == shortest {
                covered[at + 1 - streak - stride..=at].fill(true);
            }
            covered[at] |= streak > shortest;
        }
    }
    covered.iter().filter(|&&covered| covered).count() * 100 >= value.len() * 55
}

/// Whether the value itself says that it stands for another. Words near it say nothing.
pub fn is_placeholder(value: &[u8]) -> bool {
    let lower = value.to_ascii_lowercase();
    let mut words = value
        .split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|word| word.len() < 8);
    let is_stock = |word: &[u8]| {
        SHORT_PLACEHOLDER_WORDS
            .iter()
            .any(|stock| word == stock.as_bytes() || word == stock.to_uppercase().as_bytes())
    };
    PLACEHOLDER_WORDS
        .iter()
        .any(|word| lower.contains_str(word))
        || words.any(is_stock)
        || ["xxxxxxx", "...", "***"]
            .iter()
            .any(|blank| lower.contains_str(blank))
        || ["YOUR", "123e4567-e89b-", "550e8400-e29b-"]
            .iter()
            .any(|stock| value.starts_with(stock.as_bytes()))
        || is_filler(value)
}

/// Whether a value with nothing else to mark it looks generated.
pub fn is_opaque(value: &[u8]) -> bool {
    let class = |byte: &u8| {
        [
            byte.is_ascii_lowercase(),
            byte.is_ascii_uppercase(),
            byte.is_ascii_digit(),
        ]
    };
    let is_switch = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric) && class(&pair[0]) != class(&pair[1])
    };
    let switches = value.windows(2).filter(is_switch).count();
    let longest_word = value
        .split(|byte| !byte.is_ascii_alphanumeric())
        .map(<[u8]>::len)
        .max()
        .unwrap_or(0);
    let is_mixed = switches >= 3 && switches * 6 >= value.len();
    let is_one_long_word = longest_word >= 24 && value.iter().any(u8::is_ascii_alphabetic);
    (is_mixed || is_one_long_word) && !reads_as_words(value, 52) && !is_placeholder(value)
}

/// Shannon entropy, in bits for each character.
pub fn entropy(value: &[u8]) -> f64 {
    let mut counts = [0_u32; 256];
    value
        .iter()
        .for_each(|&byte| counts[usize::from(byte)] += 1);
    let shares = counts
        .iter()
        .filter(|&&count| count > 0)
        .map(|&count| f64::from(count) / value.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
