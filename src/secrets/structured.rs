//! Private keys and connection strings, known by the structure around them.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;

use super::named::is_reference;
use super::randomness::{is_opaque, is_placeholder, reads_as_words};
use super::runs::{self, extent, extent_back, is_base64, is_base64_url};
use super::{Scan, Secret};

const MARKS: [&str; 9] = [
    "PRIVATE KEY",
    "Private-Lines:",
    "\"kty",
    "://",
    "assword=",
    "ASSWORD=",
    "Pwd=",
    "pwd=",
    "PWD=",
];
static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(MARKS)
        .expect("the marks are few and short")
});

const SHORTEST_KEY: usize = 64;
const LONGEST_KEY: usize = 32 * 1024;
const LONGEST_LINK: usize = 512;

const SCHEMES: [&str; 17] = [
    "postgres",
    "postgresql",
    "mysql",
    "mariadb",
    "mssql",
    "sqlserver",
    "mongodb",
    "redis",
    "rediss",
    "amqp",
    "amqps",
    "http",
    "https",
    "ftp",
    "sftp",
    "smtp",
    "smtps",
];
const STOCK_PASSWORDS: [&str; 26] = [
    "pass",
    "passwd",
    "pwd",
    "pw",
    "secret",
    "token",
    "key",
    "apikey",
    "admin",
    "root",
    "user",
    "guest",
    "test",
    "testing",
    "dev",
    "postgres",
    "mysql",
    "redis",
    "mongo",
    "foo",
    "bar",
    "baz",
    "xxx",
    "hunter",
    "x-oauth-basic",
    "p@ssw0rd",
];

pub fn warm_up() {
    LazyLock::force(&FINDER);
}

/// Reports private keys, and returns the marks at which a password may follow.
pub fn find_keys(scan: &mut Scan<'_>) -> Vec<Range<usize>> {
    let mut links = Vec::new();
    for mark in FINDER.find_iter(scan.text) {
        let key = match mark.pattern().as_usize() {
            0 => pem(scan.text, mark.range()),
            1 => key_lines(
                scan.text,
                extent(scan.text, mark.end(), |byte| {
                    byte == b' ' || byte.is_ascii_digit()
                }),
                40,
            ),
            2 => json_web_key(scan.text, mark.start()),
            _ => {
                links.push(mark.range());
                continue;
            }
        };
        match key {
            Some((span, body)) if is_placeholder_key(&body) => scan.excuse(span),
            Some((span, value)) => scan.report(Secret {
                value,
                ..Secret::new("private-key", "private key", scan.text, span)
            }),
            None => {}
        }
    }
    links
}

fn is_placeholder_key(body: &[u8]) -> bool {
    // Real keys start with fixed headers and runs of zeros, so only the middle is judged.
    let middle = &body[body.len() / 2..body.len().min(body.len() / 2 + 200)];
    (is_placeholder(middle) && !middle.contains_str("AAAA"))
        || reads_as_words(middle, 75)
        || middle.iter().all(|&byte| byte == middle[0])
}

fn pem(text: &[u8], label: Range<usize>) -> Option<(Range<usize>, Vec<u8>)> {
    let opening = extent_back(text, label.start, |byte| {
        byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' '
    });
    let after = label.end
        + if text[label.end..].starts_with(b" BLOCK") {
            6
        } else {
            0
        };
    if !text[opening..].trim_start().starts_with(b"BEGIN ")
        || !text[after..].trim_start().starts_with(b"----")
    {
        return None;
    }
    let start = extent(text, after, |byte| matches!(byte, b'-' | b' '));
    let plain = key_lines(text, start, SHORTEST_KEY);
    let plain_length = plain.as_ref().map_or(0, |(_, value)| value.len());
    let (body, value) = decorated_key_lines(text, start)
        .filter(|(_, value)| value.len() > plain_length)
        .or(plain)?;
    Some((opening..body.end, value))
}

/// A key whose lines each carry other text, such as a log's prefix or an `echo`. Only its closing line bounds it.
fn decorated_key_lines(text: &[u8], start: usize) -> Option<(Range<usize>, Vec<u8>)> {
    let window = &text[start..text.len().min(start + LONGEST_KEY)];
    let inside = &window[..window
        .find("PRIVATE KEY")
        .filter(|&next| window[next.saturating_sub(20)..next].contains_str("--END "))?];
    let is_full_line = |run: &Range<usize>| {
        (60..=76).contains(&run.len()) && inside[run.clone()].iter().all(|&byte| is_base64(byte))
    };
    let lines: Vec<_> = runs::of(inside, 60)
        .filter(is_full_line)
        .map(|run| &inside[run])
        .collect();
    (lines.len() >= 2).then(|| (start..start + inside.len(), lines.concat()))
}

/// The base64 lines from `start` on, however they are broken: by newlines, escapes, spaces, or quotes and commas.
fn key_lines(text: &[u8], start: usize, shortest: usize) -> Option<(Range<usize>, Vec<u8>)> {
    let text = &text[..text.len().min(start + LONGEST_KEY)];
    let (mut body, mut end, mut at) = (Vec::new(), start, start);
    let mut is_first_line_read = false;
    while at < text.len() && !text[at..].starts_with(b"--") {
        let word = at..extent(text, at, is_base64);
        at = match text[at..] {
            [b'\\', b'n' | b'r' | b't', ..] => at + 2,
            [b'&', b'#', ..] => extent(text, at, |byte| byte != b';') + 1,
            [b'+', b' ' | b'\r' | b'\n' | b'"', ..]
            | [b'/', b'/', b' ', ..]
            | [b'/', b' ', ..]
            | [b'b', b'"' | b'\'', ..] => at + 1,
            _ if word.is_empty()
                && (b" \t\r\n\"'`\\,=#*>.".contains(&text[at])
                    && !text[at..].starts_with(b"...")) =>
            {
                at + 1
            }
            _ if !is_first_line_read && is_header(&text[at..]) => {
                extent(text, at, |byte| !matches!(byte, b'\n' | b'\\'))
            }
            _ if word.len() >= 32 || (is_first_line_read && !word.is_empty()) => {
                is_first_line_read = true;
                body.extend(&text[word.clone()]);
                end = word.end;
                if word.len() < 32 {
                    break;
                }
                word.end
            }
            _ => break,
        };
    }
    // The first line of an OpenSSH key is the same for everyone, and an ellipsis shows a key cut short.
    let is_cut = body.len() < 200 && text[at.min(text.len())..].starts_with(b"...");
    (body.len() >= shortest
        && !is_cut
        && !(body.starts_with(b"b3BlbnNzaC1rZXktdjE") && body.len() < 100))
        .then_some((start..end, body))
}

fn is_header(line: &[u8]) -> bool {
    [
        "Proc-Type:",
        "DEK-Info:",
        "Version:",
        "Comment:",
        "Charset:",
    ]
    .iter()
    .any(|name| line.starts_with(name.as_bytes()))
}

/// The `d` member of the object that has `kty`.
fn json_web_key(text: &[u8], mark: usize) -> Option<(Range<usize>, Vec<u8>)> {
    let from = mark.saturating_sub(4096);
    let start = from + text[from..mark].rfind_byte(b'{').unwrap_or(0);
    let object = &text[start..extent(&text[..text.len().min(mark + 4096)], mark, |byte| {
        byte != b'}'
    })];
    let name = object.find("\"d\"").or_else(|| object.find("\"d\\\""))?;
    let value = extent(text, start + name + 2, |byte| b"\\\": \t".contains(&byte));
    let span = value..extent(text, value, is_base64_url);
    (span.len() >= 40).then(|| (span.clone(), text[span].to_vec()))
}

pub fn find_passwords(scan: &mut Scan<'_>, marks: &[Range<usize>]) {
    for mark in marks {
        let link = if scan.text[mark.start] == b':' {
            url(scan.text, mark)
        } else {
            parameters(scan.text, mark)
        };
        let Some(Link {
            user,
            password,
            host,
            is_web,
        }) = link
        else {
            continue;
        };
        let value = &scan.text[password.clone()];
        if is_stand_in(value, user) || is_local(host) {
            scan.excuse(password);
            continue;
        }
        // A password that a person chose is as real as any, but documentation is full of invented ones.
        let unescaped: Vec<u8> = value
            .split_str("%")
            .enumerate()
            .flat_map(|(index, part)| part.iter().skip(2 * index.min(1)))
            .copied()
            .collect();
        let is_generated = unescaped.len() >= 8 && is_opaque(&unescaped);
        let is_plain_word = unescaped.iter().all(|byte| !byte.is_ascii_digit()) || value.len() < 6;
        if !is_generated && (is_plain_word || is_web) && !scan.source.holds_credentials {
            continue;
        }
        let doubt = (!is_generated && !scan.source.holds_credentials)
            .then_some("the password looks chosen by hand, perhaps as a sample");
        scan.report(
            Secret::new(
                "connection-url",
                "password in a connection string",
                scan.text,
                password,
            )
            .doubted(doubt),
        );
    }
}

struct Link<'a> {
    user: &'a [u8],
    password: Range<usize>,
    host: &'a [u8],
    is_web: bool,
}

fn host_at(text: &[u8], start: usize) -> &[u8] {
    &text[start..extent(text, start, |byte| is_base64_url(byte) || byte == b'.')]
}

/// `scheme://user:password@host`, or a token in the user's place.
fn url<'a>(text: &'a [u8], mark: &Range<usize>) -> Option<Link<'a>> {
    let text = &text[..text.len().min(mark.end + LONGEST_LINK)];
    let end = extent(text, mark.end, |byte| {
        byte.is_ascii_graphic() && !b"/\"'`\\".contains(&byte)
    });
    let at_sign = mark.end + text[mark.end..end].rfind_byte(b'@')?;
    let scheme = text[extent_back(text, mark.start, |byte| {
        byte.is_ascii_alphanumeric() || byte == b'+'
    })..mark.start]
        .to_ascii_lowercase();
    let scheme = scheme.split_str("+").find_map(|part| {
        SCHEMES
            .iter()
            .find(|known| part.ends_with(known.as_bytes()))
    })?;
    let host = host_at(text, at_sign + 1);
    let is_web = scheme.starts_with("http");
    let Some(colon) = text[mark.end..at_sign].find_byte(b':') else {
        let path = &text[end..extent(text, end, |byte| byte.is_ascii_graphic())];
        let is_git = is_web
            && at_sign - mark.end >= 20
            && (path.contains_str(".git")
                || path.contains_str("/_git/")
                || host.starts_with(b"git"));
        return is_git.then_some(Link {
            user: b"",
            password: mark.end..at_sign,
            host,
            is_web,
        });
    };
    let user = &text[mark.end..mark.end + colon];
    let is_user = user
        .iter()
        .all(|&byte| is_base64_url(byte) || b".%@+${}".contains(&byte));
    is_user.then_some(Link {
        user,
        password: mark.end + colon + 1..at_sign,
        host,
        is_web,
    })
}

/// `jdbc:driver://host/db?password=…` and `Server=host;Password=…`.
fn parameters<'a>(text: &'a [u8], mark: &Range<usize>) -> Option<Link<'a>> {
    let name = extent_back(text, mark.end - 1, |byte| byte.is_ascii_alphabetic());
    if !matches!(
        text[..name].trim_end_with(|c| c == ' ').last(),
        Some(b';' | b'&' | b'?' | b',')
    ) {
        return None;
    }
    let is_inside = |byte: u8| !b"\"'`\r\n".contains(&byte);
    let from = name.saturating_sub(LONGEST_LINK);
    let start = from + extent_back(&text[from..], name - from, is_inside);
    let string = &text[start
        ..extent(
            &text[..text.len().min(mark.end + LONGEST_LINK)],
            mark.end,
            is_inside,
        )];
    let lower = string.to_ascii_lowercase();
    let after = |keys: &[&str]| {
        keys.iter()
            .find_map(|key| Some(lower.find(key)? + key.len()))
    };
    let jdbc_host = after(&["jdbc:"]).and_then(|_| after(&["://"]));
    let host = jdbc_host.or_else(|| {
        after(&[
            "server=tcp:",
            "server=",
            "data source=tcp:",
            "data source=",
            "host=",
        ])
    })?;
    let user = after(&["user id=", "username=", "user=", "uid="])
        .map_or(&b""[..], |at| host_at(string, at));
    let end = extent(&text[..start + string.len()], mark.end, |byte| {
        byte.is_ascii_graphic()
            && !b";\\<".contains(&byte)
            && (jdbc_host.is_none() || !b"&}".contains(&byte))
    });
    Some(Link {
        user,
        password: mark.end..end,
        host: host_at(string, host),
        is_web: false,
    })
}

fn is_stand_in(password: &[u8], user: &[u8]) -> bool {
    let lower = password.to_ascii_lowercase();
    let stem = lower.trim_end_with(|c| c.is_ascii_digit() || c == '!');
    let stem = ["my", "db", "test", "dev"]
        .iter()
        .find_map(|start| stem.strip_prefix(start.as_bytes()))
        .unwrap_or(stem)
        .trim_start_with(|c| c == '_' || c == '-');
    password.find_byteset("{}<>[]").is_some()
        || is_reference(password)
            && !password.ends_with(b"$")
            && !matches!(password, [b'%', b'2'..=b'7', ..])
        || password.eq_ignore_ascii_case(user)
        || stem.is_empty()
        || STOCK_PASSWORDS.iter().any(|stock| stem == stock.as_bytes())
        || is_placeholder(password)
}

/// A host that only its own machine, its own containers or a manual can reach.
fn is_local(host: &[u8]) -> bool {
    let host = host.trim_end_with(|c| c == '.').to_ascii_lowercase();
    let is_under = |domain: &str| {
        host.strip_suffix(domain.as_bytes())
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(b"."))
    };
    let reserved = [
        "localhost",
        "host.docker.internal",
        "example",
        "example.com",
        "example.org",
        "example.net",
        "test",
        "invalid",
    ];
    !host.contains(&b'.')
        || host.starts_with(b"127.")
        || host == b"0.0.0.0"
        || reserved.into_iter().any(is_under)
}
