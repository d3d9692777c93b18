//! These tests install steward from its packages, and hold a release's files to `Cargo.toml`.

mod cloud;
mod npm;
mod pre_commit;
mod registry;
mod release;
mod user;
mod wheel;
