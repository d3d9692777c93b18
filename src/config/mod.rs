//! `steward.toml`, resolved once: checks get compiled globs and patterns, not strings.

mod allow;
mod count;
mod edit;
mod forest;
mod gitleaks_ignore;
mod load;
mod loosening;
mod parse;
mod schema;
mod values;

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

pub use allow::{Allow, AllowIndex, Evidence};
pub use count::Count;
pub use edit::{append_tables, append_text, edit};
pub use forest::{Class, Forest, Health};
pub use gitleaks_ignore::GitleaksIgnore;
pub use load::{FILE, Policy, Reading, find_on_disk};
pub use loosening::{Loosening, loosenings};
pub use parse::{parse, reword};
pub use schema::schema;
pub use values::{Format, Globs, Level, Moment, Size, Span};

use crate::finding::{Severity, check_of};
use crate::git::Commit;
use crate::secrets::{CustomPattern, Pattern};
use crate::text::without_number;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "steward.toml")]
pub struct Config {
    /// The oldest steward that may read this file, such as "0.1".
    min_version: Option<String>,
    /// Authors, by name or email, who are exempt from subject rules and couplings.
    pub bots: Vec<String>,
    /// Rules for commit messages.
    pub commit: Option<CommitRules>,
    /// A work branch, and a release branch that moves only by promotion.
    pub branch: Option<BranchRules>,
    /// Commands that must pass on the pushed tree.
    pub build: Vec<Build>,
    /// Private and large files.
    pub files: FileRules,
    /// More kinds of secret.
    pub secrets: SecretRules,
    /// How a push learns what its destination has.
    pub push: PushRules,
    /// Budgets for instruction files.
    pub rules: RuleLimits,
    /// Who owns a contested trigger.
    pub skills: SkillRules,
    /// What the deadwood and grove reports should know.
    pub forest: Forest,
    /// Numbers that the docs must get right.
    pub count: Vec<Count>,
    /// For a check or a code. A code outranks its check.
    pub severity: BTreeMap<String, Level>,
    /// Accepted findings.
    pub allow: Vec<Allow>,
}

impl Config {
    /// What `[severity]` sets for a code: its own entry, or else its check's.
    pub fn level(&self, code: &str) -> Option<Level> {
        self.severity
            .get(code)
            .or_else(|| self.severity.get(check_of(code)))
            .copied()
    }

    /// None when the code is off.
    pub fn severity_of(&self, code: &crate::finding::Code, default: Severity) -> Option<Severity> {
        self.level(code.as_str())
            .map_or(Some(default), |level| level.0)
    }

    /// Whether the check is off, and none of its codes is turned back on.
    pub fn is_off(&self, check: &str) -> bool {
        self.level(check) == Some(Level(None))
            && self
                .severity
                .iter()
                .all(|(name, level)| check_of(name) != check || level.0.is_none())
    }

    pub fn is_bot(&self, commit: &Commit) -> bool {
        self.names_bot(&commit.author) || self.names_bot(&commit.email)
    }

    pub fn names_bot(&self, name: &str) -> bool {
        self.bots.iter().any(|bot| bot.eq_ignore_ascii_case(name))
    }

    /// The branches that hold finished work.
    pub fn is_protected(&self, reference: &str) -> bool {
        self.protected_branches()
            .iter()
            .any(|name| reference.strip_prefix("refs/heads/") == Some(name))
    }

    pub fn protected_branches(&self) -> [&str; 2] {
        self.branch
            .as_ref()
            .map_or(["main", "master"], |branch| [&branch.work, &branch.release])
    }
}

pub const USUAL_TYPES: [&str; 11] = [
    "feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore", "revert",
];

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CommitRules {
    /// The forms that a subject may have. An empty list accepts any.
    formats: Option<Vec<Format>>,
    /// The types of a conventional subject.
    pub types: Vec<String>,
    /// The only name allowed between a bracketed subject's brackets.
    pub project: Option<String>,
    /// What a subject may match instead.
    pub pattern: Option<Pattern>,
    /// Keys that no line of a message may start with.
    pub forbid_trailers: Vec<String>,
    /// In characters.
    pub max_subject: usize,
    /// Commits authored up to then are exempt.
    pub since: Option<Moment>,
}

impl Default for CommitRules {
    fn default() -> Self {
        let types = USUAL_TYPES.map(str::to_owned).to_vec();
        Self {
            formats: None,
            types,
            project: None,
            pattern: None,
            forbid_trailers: Vec::new(),
            max_subject: 100,
            since: None,
        }
    }
}

impl CommitRules {
    /// A pattern of the user's own replaces the two formats, unless they are listed too.
    pub fn formats(&self) -> &[Format] {
        match (&self.formats, &self.pattern) {
            (Some(formats), _) => formats,
            (None, Some(_)) => &[],
            (None, None) => &[Format::Conventional, Format::Bracketed],
        }
    }

    pub fn accepts_any_subject(&self) -> bool {
        self.formats().is_empty() && self.pattern.is_none()
    }
}

#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct BranchRules {
    /// The branch that work goes on.
    pub work: String,
    /// The branch that work is promoted to.
    pub release: String,
    /// Whether a promotion needs an approval.
    pub review: bool,
    /// The subagent whose READY is an approval.
    pub review_agent: Option<String>,
    /// Whether a promotion may be squashed.
    pub squash: bool,
    /// Branches that may also be merged into the release branch.
    pub hotfix: Globs,
}

impl BranchRules {
    pub fn promotion_subject(&self, description: &str, source: &str) -> String {
        format!("merge: {description} {source}->{}", self.release)
    }

    /// The branch that a promotion's subject says it came from. GitHub may have added its number.
    pub fn promoted_from<'a>(&self, subject: &'a str) -> Option<&'a str> {
        let words = without_number(subject)
            .strip_prefix("merge: ")?
            .strip_suffix(self.release.as_str())?
            .strip_suffix("->")?;
        words
            .rsplit_once(' ')
            .filter(|(description, _)| !description.trim_matches(['[', ']', ' ']).is_empty())
            .map(|(_, source)| source)
    }
}

impl Default for BranchRules {
    fn default() -> Self {
        Self {
            work: "dev".into(),
            release: "master".into(),
            review: false,
            review_agent: None,
            squash: false,
            hotfix: Globs::default(),
        }
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// By default, the command.
    name: Option<String>,
    /// Run through sh, in the tree being judged.
    pub run: String,
    /// The folder to run in. By default, the root.
    #[serde(default)]
    pub dir: String,
    /// Run only when one of these changes.
    pub paths: Option<Globs>,
    /// Run only for these branches.
    pub branches: Option<Globs>,
    /// By default, 10 minutes.
    timeout: Option<Span>,
}

impl Build {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.run)
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(Duration::from_mins(10), |span| span.0)
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FileRules {
    /// More private files.
    pub deny: Globs,
    /// By default, 5 MB.
    pub max_size: Size,
}

impl Default for FileRules {
    fn default() -> Self {
        Self {
            deny: Globs::default(),
            max_size: Size(5_000_000),
        }
    }
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SecretRules {
    /// The repository's own patterns.
    pub pattern: Vec<CustomPattern>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PushRules {
    /// Ask the remote what it has on every push, and never trust tracking refs.
    pub ask_remote: bool,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleLimits {
    /// The budget of a `CLAUDE.md` or `AGENTS.md`.
    pub max_lines: usize,
}

impl Default for RuleLimits {
    fn default() -> Self {
        Self { max_lines: 150 }
    }
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SkillRules {
    /// For a trigger phrase that several skills claim, the one that it belongs to.
    pub owners: BTreeMap<String, String>,
}
