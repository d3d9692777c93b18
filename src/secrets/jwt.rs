//! Finds JSON Web Tokens, and reads their claims to see whether they are secret.

use std::ops::Range;

use bstr::ByteSlice;
use serde_json::{Map, Value};

use super::randomness::{is_placeholder, reads_as_words};
use super::runs::{is_base64_url, skip_while, starts_word};
use super::secret::Secret;
use super::state::ScanState;
use super::{base64, kinds};

/// Every token starts with this, which is `{"` in base64.
const PREFIX: &str = "eyJ";
const SHORTEST_TOKEN: usize = 48;
const SHORTEST_SIGNATURE: usize = 20;
/// Only this many occurrences of the prefix are tried in one run.
const MAX_CANDIDATES: usize = 16;

/// Returns the first offset in `run` at which a token could start.
pub fn start_in(text: &[u8], run: &Range<usize>) -> Option<usize> {
    if run.len() < SHORTEST_TOKEN {
        return None;
    }

    text[run.clone()]
        .find_iter(PREFIX)
        .take(MAX_CANDIDATES)
        .map(|offset| run.start + offset)
        .find(|&start| starts_word(text, start))
}

/// Reports the token at `start`, if there is one and it is neither public nor a placeholder.
pub fn find(state: &mut ScanState<'_>, start: usize) {
    let Some(token) = Jwt::parse(state.text, start) else {
        return;
    };
    if token.is_public() || !token.has_real_signature() {
        state.claim(token.span);
        return;
    }

    let is_service_key = token.claim("role") == Some("service_role");
    let doubt = if token.has_expired() {
        Some("it has expired")
    } else if token.is_bare() && !is_service_key && !state.source.holds_credentials {
        Some("it has no issuer and no dates, so it may be a sample")
    } else {
        None
    };

    let secret = if is_service_key {
        Secret::new(
            "supabase",
            "Supabase service role key",
            state.text,
            token.span,
        )
    } else {
        Secret::new(kinds::JWT, "JSON Web Token", state.text, token.span)
    };
    state.report(secret.with_doubt(doubt));
}

/// A `Jwt` is a parsed token. It does not derive `Debug`, because it holds the signature.
struct Jwt<'a> {
    span: Range<usize>,
    claims: Map<String, Value>,
    signature: &'a [u8],
}

impl<'a> Jwt<'a> {
    /// Parses `HEADER.PAYLOAD.SIGNATURE` at `start`. The signature may be missing.
    fn parse(text: &'a [u8], start: usize) -> Option<Self> {
        let end = skip_while(text, start, |byte| is_base64_url(byte) || byte == b'.');
        let mut segments = text[start..end].split(|&byte| byte == b'.');
        let header = segments.next()?;
        let payload = segments.next()?;
        let signature = segments.next().unwrap_or_default();

        decode_object(header)?;
        let claims = decode_object(payload)?;
        let length = header.len() + ".".len() + payload.len() + ".".len() + signature.len();
        Some(Self {
            span: start..end.min(start + length),
            claims,
            signature,
        })
    }

    fn claim(&self, name: &str) -> Option<&str> {
        self.claims.get(name).and_then(Value::as_str)
    }

    /// Returns whether this is Supabase's browser key or demo key, or the sample from jwt.io.
    fn is_public(&self) -> bool {
        self.claim("role") == Some("anon")
            || self.claim("iss") == Some("supabase-demo")
            || self.claim("sub") == Some("1234567890")
    }

    fn has_real_signature(&self) -> bool {
        self.signature.len() >= SHORTEST_SIGNATURE
            && !is_placeholder(self.signature)
            && !reads_as_words(self.signature, 75)
    }

    /// Returns when the token expires, in seconds since the Unix epoch.
    fn expiry(&self) -> Option<f64> {
        self.claims.get("exp").and_then(Value::as_f64)
    }

    #[expect(
        clippy::cast_precision_loss,
        reason = "the time in seconds fits in 52 bits"
    )]
    fn has_expired(&self) -> bool {
        self.expiry()
            .is_some_and(|expiry| expiry < jiff::Timestamp::now().as_second() as f64)
    }

    /// Returns whether the token has no issuer and no dates.
    fn is_bare(&self) -> bool {
        self.expiry().is_none()
            && !self.claims.contains_key("iss")
            && !self.claims.contains_key("iat")
    }
}

fn decode_object(segment: &[u8]) -> Option<Map<String, Value>> {
    serde_json::from_slice(&base64::decode(segment)).ok()
}

#[cfg(test)]
mod tests {
    use crate::secrets::samples::jwt;
    use crate::secrets::testing::{assert_clean, assert_finds};

    const PATHS: [&str; 2] = ["app.js", ".env.example"];

    #[test]
    fn the_claims_decide_the_kind_and_the_severity() {
        for (claims, expected) in [
            (
                r#"{"iss":"supabase","role":"service_role","exp":9999999999}"#,
                "error supabase",
            ),
            (r#"{"sub":"7","exp":9999999999}"#, "error jwt"),
            (r#"{"sub":"7","iat":1700000000}"#, "error jwt"),
            (r#"{"sub":"7","exp":1000000000}"#, "warning jwt"),
        ] {
            for path in PATHS {
                assert_finds(path, &format!("API_KEY={}", jwt(claims)), expected);
            }
        }
    }

    #[test]
    fn public_and_demo_tokens_are_not_reported() {
        for claims in [
            r#"{"iss":"supabase","role":"anon","exp":9999999999}"#,
            r#"{"iss":"supabase-demo","role":"service_role"}"#,
            r#"{"sub":"1234567890","iat":1516239022}"#,
        ] {
            for path in PATHS {
                assert_clean(path, &format!("API_KEY={}", jwt(claims)));
            }
        }
    }

    #[test]
    fn a_token_with_no_issuer_or_dates_is_an_error_only_in_a_credential_file() {
        let token = jwt(r#"{"sub":"7"}"#);

        assert_finds("app.js", &token, "warning jwt");
        assert_finds(".env", &token, "error jwt");
    }
}
