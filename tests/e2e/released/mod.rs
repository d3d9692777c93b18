//! What each release printed and stored still holds. README.md describes the fixtures.

mod fingerprints;
mod fixtures;
mod installation;
mod json;
mod names;
mod records;
