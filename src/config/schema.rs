//! The JSON Schema of `steward.toml`. Keys and their comments come from the types that read them.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use super::{Class, Config, Format, Globs, Level, Moment, Size, Span};
use crate::secrets::Pattern;

/// For the values that are read from a string or a list.
macro_rules! written_as {
    ($($type:ty: $schema:tt,)*) => {$(
        impl JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

written_as! {
    Globs: { "type": "array", "items": { "type": "string" }, "description": "Globs from the repository's root. `*` stops at `/`." },
    Pattern: { "type": "string", "description": "A regular expression, in the syntax of Rust's regex crate." },
    Span: { "type": "string", "examples": ["90s", "10m"] },
    Size: { "type": "string", "examples": ["500 KB", "5 MB"] },
    Moment: { "type": "string", "examples": ["2026-12-25T12:00:00Z"] },
    Level: { "enum": (Level::all().map(|(name, _)| name)) },
    Format: { "enum": (Format::ALL.map(Format::name)) },
    Class: { "enum": (Class::ALL.map(|class| class.name().to_lowercase())) },
}

/// TOML has no null: a key is there or it is not.
fn without_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
        let only = types.swap_remove(0);
        schema.insert("type".into(), only);
    }
    if schema.get("default").is_some_and(Value::is_null) {
        schema.remove("default");
    }
}

/// Draft 7, which is the newest that editors' TOML plugins all read.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings
        .with_transform(RecursiveTransform(without_null))
        .into_generator()
        .into_root_schema_for::<Config>()
        .into()
}
