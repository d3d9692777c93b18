//! This is what `steward init` and `steward install` add to the JSON of a command that writes.

use serde::Serialize;

/// An `InstallStatus` says whether the installed hooks take effect.
#[derive(Debug, Serialize)]
pub struct InstallStatus {
    /// This says whether git will run the hooks. This is null under `--user`, which installs none.
    pub active: Option<bool>,
}
