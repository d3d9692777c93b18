//! Sets up the repository that most tests of `drift` start from.

use crate::support::{Output, Repo};

/// These are the names of the six skills.
pub const SKILLS: [&str; 6] = ["alpha", "beta", "gamma", "delta", "epsilon", "zeta"];

/// Returns a repository with six skills, which are not yet committed.
pub fn repo_with_six_skills() -> Repo {
    let repo = Repo::new();
    for name in SKILLS {
        repo.skill(&format!("skills/{name}"));
    }
    repo
}

/// Runs only the `drift` check, with JSON output.
pub fn drift(repo: &Repo, arguments: &str) -> Output {
    repo.check(&format!("--only drift {arguments}"))
}
