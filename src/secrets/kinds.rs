//! Lists the kinds of secret, each of which is a finding's code.

use super::library::LIBRARY;
use crate::finding::{Code, Severity};

/// This kind is a password in a URL, or in a JDBC or ADO connection string.
pub const CONNECTION_URL: &str = "connection-url";
/// This kind is a value with no vendor's prefix, which is assigned to a credential's name.
pub const GENERIC: &str = "generic";
/// This kind is a signed JSON Web Token.
pub const JWT: &str = "jwt";
/// This kind is a private key in PEM, OpenSSH, PGP, PuTTY or JWK format.
pub const PRIVATE_KEY: &str = "private-key";
/// This kind is an encrypted key store, which the `secrets` check recognises by its file name.
const KEY_STORE: &str = "key-store";

/// Returns every built-in kind of secret. A kind that has several patterns is repeated.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    let found_by_code = [CONNECTION_URL, GENERIC, JWT, KEY_STORE, PRIVATE_KEY];
    let found_by_pattern = LIBRARY.patterns.iter().map(|pattern| pattern.kind.as_str());
    found_by_code.into_iter().chain(found_by_pattern)
}

/// Returns the code of a kind of secret. Its findings are errors, or warnings where there is doubt.
pub fn code(kind: &str) -> Code {
    Code::from_data(format!("secrets/{kind}"), Severity::Error).sometimes(Severity::Warning)
}
