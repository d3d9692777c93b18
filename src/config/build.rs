//! Defines `[[build]]`, a command that must pass on the pushed tree.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::Globs;
use super::values::Timeout;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);

/// A `[[build]]` table gives one command that must pass on the pushed tree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// Names the build in reports. The default is the command.
    pub(super) name: Option<String>,
    /// This command runs through sh, in the tree that is being checked.
    pub run: String,
    /// Names the folder to run in. The default is the root.
    #[serde(default)]
    pub dir: String,
    /// The build runs only when one of these files changes.
    pub paths: Option<Globs>,
    /// The build runs only for these branches.
    pub branches: Option<Globs>,
    /// Limits how long the command may run. The default is 10 minutes.
    pub(super) timeout: Option<Timeout>,
}

impl Build {
    /// Returns the name that reports use.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.run)
    }

    /// Returns how long the command may run.
    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0)
    }
}
