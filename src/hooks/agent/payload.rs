//! The hook's input as JSON, within limits. What cannot be read is still told apart from what holds nothing.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::text;

const LARGEST: usize = 16 << 20;
/// More is read than kept, since a host may take a closed pipe for a hook that failed, and let the call through.
const DRAINED: u64 = 256 << 20;
/// A value takes up to a hundred times more room than its text.
const MOST_VALUES: usize = 250_000;
const MOST_FIELDS: usize = 100;

pub enum Unread {
    /// With the limit that it is past.
    Excess(&'static str),
    Malformed(String),
}

struct Recorder<R> {
    input: R,
    kept: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        if self.kept.len() <= LARGEST {
            self.kept.extend(&buffer[..length]);
        }
        Ok(length)
    }
}

/// Stops at the end of the first JSON value, since some hosts never close the pipe.
fn receive(input: impl Read) -> Vec<u8> {
    let mut recorder = Recorder {
        input: input.take(DRAINED),
        kept: Vec::new(),
    };
    let mut input = BufReader::new(&mut recorder);
    let mark = input
        .fill_buf()
        .ok()
        .and_then(encoding_rs::Encoding::for_bom);
    input.consume(mark.map_or(0, |(_, length)| length));
    if mark.is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8) {
        let _ = io::copy(&mut input, &mut io::sink());
    } else {
        let _ = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(input));
    }
    recorder.kept
}

/// The object that `text` opens with.
pub fn parse(text: &str) -> Result<Value, Unread> {
    if memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes())
        .nth(MOST_VALUES)
        .is_some()
    {
        return Err(Unread::Excess("250,000 commas and brackets"));
    }
    let first = |text: &str| Map::deserialize(&mut serde_json::Deserializer::from_str(text));
    // A JavaScript host can send half of an emoji, which is no valid text.
    match first(text).or_else(|_| first(&text.replace("\\ud", "\\uf").replace("\\uD", "\\uf"))) {
        Ok(object) => Ok(object.into()),
        Err(error) if error.to_string().starts_with("recursion limit") => {
            Err(Unread::Excess("127 levels of nesting"))
        }
        Err(_) => Err(Unread::Malformed(text.to_owned())),
    }
}

/// The payload; or its outline, which tells whom to answer, with why there is no more.
pub fn read(input: impl Read) -> (Value, Option<Unread>) {
    let bytes = receive(input);
    let text = text::decode(&bytes);
    match if bytes.len() > LARGEST {
        Err(Unread::Excess("16 MiB"))
    } else {
        parse(&text)
    } {
        Ok(payload) => (payload, None),
        Err(unread) => {
            let mut outline = Map::new();
            let _ =
                serde_json::Deserializer::from_str(&text).deserialize_map(Outline(&mut outline));
            (outline.into(), Some(unread))
        }
    }
}

/// Gathers the keys at the top, and their values where those are text, up to the first fault.
struct Outline<'m>(&'m mut Map<String, Value>);

impl<'de> Visitor<'de> for Outline<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some((key, value)) = fields
            .next_entry::<String, &RawValue>()?
            .filter(|_| self.0.len() < MOST_FIELDS)
        {
            self.0
                .insert(key, serde_json::from_str::<String>(value.get()).ok().into());
        }
        Ok(())
    }
}
