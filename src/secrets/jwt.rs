//! JSON Web Tokens, judged by their claims.

use std::ops::Range;

use bstr::ByteSlice;
use serde_json::{Map, Value};

use super::randomness::{is_placeholder, reads_as_words};
use super::runs::{extent, is_base64_url, starts_word};
use super::{Scan, Secret, encoded};

const SHORTEST: usize = 48;
const SHORTEST_SIGNATURE: usize = 20;

/// Where in `run` a token could start.
pub fn start_in(text: &[u8], run: &Range<usize>) -> Option<usize> {
    if run.len() < SHORTEST {
        return None;
    }
    let candidates = text[run.clone()]
        .find_iter("eyJ")
        .map(|offset| run.start + offset);
    candidates.take(16).find(|&start| starts_word(text, start))
}

pub fn find(scan: &mut Scan<'_>, start: usize) {
    let text = scan.text;
    let end = extent(text, start, |byte| is_base64_url(byte) || byte == b'.');
    let mut segments = text[start..end].split(|&byte| byte == b'.');
    let (Some(header), Some(payload)) = (segments.next(), segments.next()) else {
        return;
    };
    let signature = segments.next().unwrap_or_default();
    let object =
        |segment| serde_json::from_slice::<Map<String, Value>>(&encoded::decode(segment)).ok();
    let (Some(_), Some(claims)) = (object(header), object(payload)) else {
        return;
    };
    let span = start..end.min(start + header.len() + payload.len() + signature.len() + 2);

    let claim = |name: &str| claims.get(name).and_then(Value::as_str);
    let is_public = claim("role") == Some("anon")
        || claim("iss") == Some("supabase-demo")
        || claim("sub") == Some("1234567890");
    if is_public
        || signature.len() < SHORTEST_SIGNATURE
        || is_placeholder(signature)
        || reads_as_words(signature, 75)
    {
        return scan.excuse(span);
    }
    let is_service_key = claim("role") == Some("service_role");
    let doubt = match claims.get("exp").and_then(Value::as_f64) {
        Some(expiry) if expiry < jiff::Timestamp::now().as_second() as f64 => {
            Some("it has expired")
        }
        None if !is_service_key
            && !scan.source.holds_credentials
            && claims.get("iss").or(claims.get("iat")).is_none() =>
        {
            Some("it has no issuer and no dates, so it may be a sample")
        }
        _ => None,
    };
    let (kind, name) = if is_service_key {
        ("supabase", "Supabase service role key")
    } else {
        ("jwt", "JSON Web Token")
    };
    scan.report(Secret::new(kind, name, text, span).doubted(doubt));
}
