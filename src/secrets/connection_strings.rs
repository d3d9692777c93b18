//! Finds the passwords in URLs, and in JDBC and ADO connection strings.

use std::ops::Range;

use bstr::ByteSlice;

use super::kinds;
use super::markers::{Marker, MarkerKind};
use super::randomness::{is_opaque, is_placeholder, is_reference};
use super::runs::{head, is_base64_url, is_name, skip_back_while, skip_while};
use super::secret::Secret;
use super::state::ScanState;

/// A connection string is read this far to each side of its marker.
const REACH: usize = 512;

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
/// Manuals use these in place of a password.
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
/// These domains lead to the user's own machine, or are reserved for manuals and tests.
const RESERVED_DOMAINS: [&str; 8] = [
    "localhost",
    "host.docker.internal",
    "example",
    "example.com",
    "example.org",
    "example.net",
    "test",
    "invalid",
];
/// The host of an ADO string follows the first of these that occurs in it.
const HOST_KEYS: [&str; 5] = [
    "server=tcp:",
    "server=",
    "data source=tcp:",
    "data source=",
    "host=",
];
const USER_KEYS: [&str; 4] = ["user id=", "username=", "user=", "uid="];

/// Reports the password of the connection string at each of `markers`.
pub fn find(state: &mut ScanState<'_>, markers: &[Marker]) {
    for marker in markers {
        let login = match marker.kind {
            MarkerKind::Url => parse_url(state.text, &marker.span),
            MarkerKind::PasswordParameter => parse_parameters(state.text, &marker.span),
            MarkerKind::Pem | MarkerKind::Putty | MarkerKind::JsonWebKey => None,
        };
        if let Some(login) = login {
            check_password(state, login);
        }
    }
}

/// A `Login` is what a connection string says. It does not derive `Debug`, as it is file content.
struct Login<'a> {
    user: &'a [u8],
    password: Range<usize>,
    host: &'a [u8],
    is_http: bool,
}

fn check_password(state: &mut ScanState<'_>, login: Login<'_>) {
    const SHORTEST_GENERATED: usize = 8;
    const SHORTEST_CHOSEN: usize = 6;

    let password = &state.text[login.password.clone()];
    if is_stand_in(password, login.user) || is_local(login.host) {
        state.claim(login.password);
        return;
    }

    let characters = without_percent_escapes(password);
    let is_generated = characters.len() >= SHORTEST_GENERATED && is_opaque(&characters);
    let mut doubt = None;
    if !is_generated && !state.source.holds_credentials {
        // A password that a person chose is as real as any, but manuals are full of invented ones.
        let has_digit = characters.iter().any(u8::is_ascii_digit);
        if login.is_http || !has_digit || password.len() < SHORTEST_CHOSEN {
            return;
        }
        doubt = Some("the password looks chosen by hand, perhaps as a sample");
    }

    let name = "password in a connection string";
    let secret = Secret::new(kinds::CONNECTION_URL, name, state.text, login.password);
    state.report(secret.with_doubt(doubt));
}

/// Drops each escape such as `%2F`, whose digits would make a word look generated.
fn without_percent_escapes(password: &[u8]) -> Vec<u8> {
    let mut parts = password.split_str("%");
    let mut characters = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        characters.extend(part.iter().skip(2));
    }
    characters
}

/// Parses `scheme://user:password@host`, or a git URL with a token in the user's place.
/// `marker` is the `://`.
fn parse_url<'a>(text: &'a [u8], marker: &Range<usize>) -> Option<Login<'a>> {
    const SHORTEST_GIT_TOKEN: usize = 20;

    let text = head(text, marker.end + REACH);
    let start = marker.end;
    let path_start = skip_while(text, start, |byte| {
        byte.is_ascii_graphic() && !b"/\"'`\\".contains(&byte)
    });
    let at_sign = start + text[start..path_start].rfind_byte(b'@')?;
    let is_http = scheme_before(text, marker.start)?.starts_with("http");
    let host = name_at(text, at_sign + 1);

    let (user, password) = match text[start..at_sign].split_once_str(":") {
        Some((user, password)) if is_user_name(user) => (user, at_sign - password.len()..at_sign),
        None if is_http
            && at_sign - start >= SHORTEST_GIT_TOKEN
            && is_git_remote(host, &text[path_start..]) =>
        {
            (&b""[..], start..at_sign)
        }
        _ => return None,
    };
    Some(Login {
        user,
        password,
        host,
        is_http,
    })
}

/// Returns the known scheme that ends at `end`. It may name a driver, as `postgresql+asyncpg` does.
fn scheme_before(text: &[u8], end: usize) -> Option<&'static str> {
    let start = skip_back_while(text, end, |byte| {
        byte.is_ascii_alphanumeric() || byte == b'+'
    });
    let scheme = text[start..end].to_ascii_lowercase();
    scheme
        .split_str("+")
        .find_map(|part| SCHEMES.into_iter().find(|known| part.ends_with_str(known)))
}

/// Returns whether `user` could be a user's name, an email address or an expansion.
fn is_user_name(user: &[u8]) -> bool {
    user.iter()
        .all(|&byte| is_base64_url(byte) || b".%@+${}".contains(&byte))
}

fn is_git_remote(host: &[u8], after_host: &[u8]) -> bool {
    let path = &after_host[..skip_while(after_host, 0, |byte| byte.is_ascii_graphic())];
    path.contains_str(".git") || path.contains_str("/_git/") || host.starts_with(b"git")
}

/// Parses `jdbc:driver://host/db?password=…` or `Server=host;Password=…`.
/// `marker` ends with the password's `=`.
fn parse_parameters<'a>(text: &'a [u8], marker: &Range<usize>) -> Option<Login<'a>> {
    let key_start = skip_back_while(text, marker.end - 1, |byte| byte.is_ascii_alphabetic());
    let separator = text[..key_start].trim_end_with(|c| c == ' ').last();
    if !matches!(separator, Some(b';' | b'&' | b'?' | b',')) {
        return None;
    }

    let span = enclosing_string(text, key_start..marker.end);
    let string = &text[span.clone()];
    let lower = string.to_ascii_lowercase();
    let is_jdbc = lower.contains_str("jdbc:") && lower.contains_str("://");
    let host_keys: &[&str] = if is_jdbc { &["://"] } else { &HOST_KEYS };
    let host = name_at(string, offset_after(&lower, host_keys)?);
    let user = offset_after(&lower, &USER_KEYS).map(|start| name_at(string, start));

    let terminators: &[u8] = if is_jdbc { b";\\<&}" } else { b";\\<" };
    let end = skip_while(&text[..span.end], marker.end, |byte| {
        byte.is_ascii_graphic() && !terminators.contains(&byte)
    });
    Some(Login {
        user: user.unwrap_or_default(),
        password: marker.end..end,
        host,
        is_http: false,
    })
}

/// Widens `span` to the nearest quote or line break on each side.
fn enclosing_string(text: &[u8], span: Range<usize>) -> Range<usize> {
    let is_inside = |byte: u8| !b"\"'`\r\n".contains(&byte);
    let offset = span.start.saturating_sub(REACH);
    let start = offset + skip_back_while(&text[offset..], span.start - offset, is_inside);
    start..skip_while(head(text, span.end + REACH), span.end, is_inside)
}

/// Returns the offset just after the first of `keys` that occurs in `string`.
fn offset_after(string: &[u8], keys: &[&str]) -> Option<usize> {
    keys.iter()
        .find_map(|key| Some(string.find(key)? + key.len()))
}

fn name_at(text: &[u8], start: usize) -> &[u8] {
    &text[start..skip_while(text, start, is_name)]
}

/// Returns whether `password` only shows where the real one goes.
fn is_stand_in(password: &[u8], user: &[u8]) -> bool {
    let is_template = password.find_byteset("{}<>[]").is_some();
    // A real password may end with `$`, or start with an escape such as `%40`.
    let only_resembles_expansion =
        password.ends_with(b"$") || matches!(password, [b'%', b'2'..=b'7', ..]);

    is_template
        || (is_reference(password) && !only_resembles_expansion)
        || password.eq_ignore_ascii_case(user)
        || is_stock_password(password)
        || is_placeholder(password)
}

/// Returns whether `password` is a stock password, perhaps decorated as in `my_secret123!`.
fn is_stock_password(password: &[u8]) -> bool {
    let lower = password.to_ascii_lowercase();
    let word = lower.trim_end_with(|c| c.is_ascii_digit() || c == '!');
    let unprefixed = ["my", "db", "test", "dev"]
        .iter()
        .find_map(|prefix| word.strip_prefix(prefix.as_bytes()));
    let stem = unprefixed
        .unwrap_or(word)
        .trim_start_with(|c| c == '_' || c == '-');

    stem.is_empty() || STOCK_PASSWORDS.iter().any(|stock| stem == stock.as_bytes())
}

/// Returns whether `host` can be reached only from its own machine or containers, or not at all.
fn is_local(host: &[u8]) -> bool {
    let host = host.trim_end_with(|c| c == '.').to_ascii_lowercase();
    if !host.contains(&b'.') || host.starts_with(b"127.") || host == b"0.0.0.0" {
        return true;
    }

    RESERVED_DOMAINS.iter().any(|domain| {
        let subdomain = host.strip_suffix(domain.as_bytes());
        matches!(subdomain, Some([] | [.., b'.']))
    })
}

#[cfg(test)]
mod tests {
    use crate::secrets::samples::make;
    use crate::secrets::testing::{assert_clean, assert_finds};

    const PATHS: [&str; 2] = ["app.py", ".env.example"];

    /// Puts a generated password in the place of `@P`.
    fn with_password(template: &str) -> String {
        template.replace("@P", &make("a7{an:22}"))
    }

    #[test]
    fn a_generated_password_for_a_real_host_is_an_error() {
        let templates = [
            "postgres://app:@P@db.shop.io:5432/shop",
            "postgresql+asyncpg://app:@P@db.shop.io/shop",
            "mongodb+srv://app:@P@cluster.shop.io",
            "rediss://:@P@cache.shop.io",
            "amqps://app:@P@10.1.2.3",
            "https://deploy:@P@git.shop.io/shop.git",
            "https://@P@git.shop.io/shop.git",
            "jdbc:mysql://db.shop.io/shop?user=app&password=@P&ssl=true",
            "Server=tcp:db.shop.io,1433;User Id=app;Password=@P;",
        ];
        for template in templates {
            for path in PATHS {
                assert_finds(path, &with_password(template), "error connection-url");
            }
        }
    }

    #[test]
    fn local_hosts_and_stand_ins_are_not_reported() {
        let templates = [
            "postgres://app:@P@localhost/shop",
            "postgres://app:@P@127.0.0.1/shop",
            "postgres://app:@P@db:5432/shop",
            "postgres://app:@P@host.docker.internal/shop",
            "postgres://app:@P@db.example.com/shop",
            "Server=localhost;Password=@P;",
            "postgres://shop:shop@db.shop.io",
            "postgres://app:password@db.shop.io",
            "postgres://app:secret123@db.shop.io",
            "postgres://app:${DB_PASSWORD}@db.shop.io",
            "postgres://app:$PASS@db.shop.io",
            "postgres://app:<password>@db.shop.io",
            "postgres://app:[YOUR-PASSWORD]@db.shop.io",
            "postgres://app:%s@db.shop.io",
            "https://registry.shop.io:8443/@scope/name",
        ];
        for template in templates {
            for path in PATHS {
                assert_clean(path, &with_password(template));
            }
        }
    }

    #[test]
    fn a_password_that_a_person_chose_is_a_warning() {
        let url = make("mysql://app:winter{dig:4}@db.shop.io");

        assert_finds("README.md", &url, "warning connection-url");
    }

    #[test]
    fn escapes_do_not_make_a_password_look_generated() {
        assert_clean("README.md", "https://user:he%2F%2Fo@index.shop.io");
    }
}
