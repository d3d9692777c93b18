//! This module reads the subjects that git and the forges give to a merge.

/// Returns the branch that a merge's subject says was merged, without the name of a remote or owner.
pub fn merged_branch(subject: &str) -> Option<&str> {
    if let Some(rest) = subject.strip_prefix("Merge branch '") {
        return Some(rest.split_once('\'')?.0);
    }
    if let Some(rest) = subject.strip_prefix("Merge remote-tracking branch '") {
        let (_remote, branch) = rest.split_once('\'')?.0.split_once('/')?;
        return Some(branch);
    }

    // GitHub writes `Merge pull request #7 from OWNER/BRANCH`.
    if let Some(rest) = subject.strip_prefix("Merge pull request #") {
        let (_owner, branch) = rest.split_once(" from ")?.1.split_once('/')?;
        return branch.split_whitespace().next();
    }

    // Bitbucket writes `Merged in BRANCH (pull request #7)`.
    subject
        .strip_prefix("Merged in ")?
        .split_whitespace()
        .next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_wording_names_the_branch() {
        for subject in [
            "Merge branch 'release/1.2'",
            "Merge branch 'release/1.2' into 'main'",
            "Merge remote-tracking branch 'origin/release/1.2'",
            "Merge pull request #7 from shop/release/1.2",
            "Merged in release/1.2 (pull request #7)",
        ] {
            assert_eq!(merged_branch(subject), Some("release/1.2"), "{subject}");
        }
    }

    #[test]
    fn other_words_name_none() {
        for subject in ["Merge tag 'v1'", "Merge the release", "Merge branch 'open"] {
            assert_eq!(merged_branch(subject), None, "{subject}");
        }
    }
}
