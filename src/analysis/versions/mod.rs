//! This module reads the versions that a repository's manifests declare, and compares them.

mod declaration;
mod formats;
mod number;
mod rules;

pub use declaration::{Declaration, Role, declarations, is_manifest, version_in};
pub use formats::parse_json;
pub use number::{Version, find_versions};
pub use rules::RULES;
