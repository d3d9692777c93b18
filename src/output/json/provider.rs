//! These types are the JSON that `steward provider list` prints.

use serde::Serialize;

/// A `ProviderList` has the providers that are on in this clone, sorted by name.
#[derive(Serialize)]
pub struct ProviderList {
    pub providers: Vec<ListedProvider>,
}

/// A `ListedProvider` is one provider.
#[derive(Serialize)]
pub struct ListedProvider {
    pub name: String,
    /// The provider runs at these events.
    pub on: Vec<String>,
    /// This is its shell command, without any secret.
    pub run: String,
    /// This is its timeout as it was typed, or null for the default.
    pub timeout: Option<String>,
}
