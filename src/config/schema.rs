//! Generates the JSON Schema of `steward.toml` from the types that read it, and their doc comments.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::bots::Bots;
use super::build::Moment;
use super::commit::{Case, Judged, SubjectFormat};
use super::forest::Class;
use super::git_hook::GitHook;
use super::globs::Globs;
use super::install::{HookExtent, HostName};
use super::tables::Config;
use super::values::{Cutoff, Level, Size, Timeout};
use crate::hosts::Host;
use crate::secrets::Pattern;

/// Returns the schema in draft 7, which is the newest that every editor's TOML plugin reads.
pub fn schema() -> Value {
    SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .with_transform(RecursiveTransform(remove_null))
        .into_generator()
        .into_root_schema_for::<Config>()
        .into()
}

/// Removes the `null` that an `Option` adds to a schema, because TOML has no such value.
fn remove_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        let only_type = types.swap_remove(0);
        schema.insert("type".into(), only_type);
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}

/// Implements `JsonSchema` for types that are parsed from a string or a list. A derived schema
/// would describe their fields instead of how they are written.
macro_rules! written_as {
    ($($type:ty: $schema:tt,)*) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

written_as! {
    Globs: {
        "type": "array",
        "items": { "type": "string" },
        "description": "Globs match from the repository's root, and `*` stops at `/`."
    },
    Pattern: {
        "type": "string",
        "description": "This is a regular expression, in the syntax of Rust's regex crate."
    },
    Bots: { "type": "array", "items": { "type": "string" } },
    Timeout: { "type": "string", "examples": ["90s", "10m"] },
    Size: { "type": "string", "examples": ["500 KB", "5 MB"] },
    Cutoff: { "type": "string", "examples": ["2026-12-25T12:00:00Z"] },
    GitHook: { "enum": (GitHook::ALL.map(GitHook::name)) },
    HostName: { "enum": (Host::ALL.map(Host::name)) },
    HookExtent: { "enum": (HookExtent::ALL.map(HookExtent::name)) },
    Level: { "enum": (Level::ALL.map(Level::name)) },
    Moment: { "enum": (Moment::ALL.map(Moment::name)) },
    Judged: { "enum": (Judged::ALL.map(Judged::name)) },
    Case: { "enum": (Case::ALL.map(Case::name)) },
    SubjectFormat: { "enum": (SubjectFormat::ALL.map(SubjectFormat::name)) },
    Class: { "enum": (Class::ALL.map(|class| class.name().to_lowercase())) },
}
