//! Finds credentials in bytes, offline, and redacts them from text.
//!
//! Nearly every credential is an unbroken run of sixteen or more characters. The scanner skips
//! through the text to those runs and looks closely only at them. Start reading at [`scanner`],
//! which calls one module for each way of recognising a credential.

mod assignments;
mod base64;
mod checksums;
mod connection_strings;
mod credential_files;
mod custom;
mod encryption;
mod erase;
mod jwt;
mod kinds;
mod library;
mod markers;
mod names;
mod pattern;
mod plain_passwords;
mod private_keys;
mod randomness;
mod redact;
mod runs;
#[cfg(test)]
pub mod samples;
mod scanner;
mod secret;
mod state;
mod suspects;
#[cfg(test)]
mod testing;
mod unescaped;
mod utf16;
mod vendor_tokens;

pub use credential_files::holds_credentials;
pub use custom::CustomPattern;
pub use encryption::Encryption;
pub use erase::{Eraser, PLACEHOLDER, is_only_placeholders};
pub use kinds::{code, kinds};
pub use pattern::Pattern;
pub use plain_passwords::{Secrecy, plain_passwords};
pub use redact::{MASK, Redactor};
pub use scanner::{scan, warm_up};
pub use secret::Secret;
pub use state::ScanSource;
